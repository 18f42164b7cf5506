"""The one way in for files that users type or pass, and the one way out for files that we store."""

import codecs
import json
import os
import secrets
import shlex
import subprocess
import time
from pathlib import Path
from typing import Any, ClassVar, TypeAlias

import yaml

from silvergold_env.io.fields import quote, within

PathLike: TypeAlias = str | os.PathLike[str]

MAX_TEXT_BYTES = 4 * 2**20
MAX_DEPTH = 32
MAX_VALUES = 100_000  # in a YAML file, with its aliases written out
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5)  # seconds

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def expanded(path: PathLike) -> Path:
    """A path with `~` written out. `Path.expanduser` would raise for a name such as `~draft.yaml`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def as_typed(path: PathLike) -> str:
    """A path as it would be typed in a command."""
    return subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(os.fspath(path))


def read_bytes(path: PathLike, limit: int) -> bytes:
    try:
        with expanded(path).open("rb") as file:
            # Python sets aside all the bytes that are asked for. A pipe has no size, and gets the limit for text.
            data = file.read(min(limit, max(os.fstat(file.fileno()).st_size, MAX_TEXT_BYTES)) + 1)
    except OSError as error:
        raise ValueError(f"cannot read it: {error.strerror}") from None
    if len(data) > limit:
        raise ValueError(f"it is larger than the limit of {limit // 2**20} MB")
    return data


def decode(data: bytes) -> str:
    """Text saved as UTF-8 or UTF-16, with or without a byte-order mark."""
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)), "utf-8-sig")
    if encoding == "utf-8-sig" and b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        return data.decode(encoding).replace("\u00a0", " ").rstrip("\x1a")
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise ValueError(f"line {line} is not UTF-8 or UTF-16 text: save the file as UTF-8") from None


def _without_repeats(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    found = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"key {quote(key)} is given twice")
        found[key] = value
    return found


def _check_size(value: Any, most_values: float) -> None:
    pending, seen = [(value, 0)], 0
    while pending:
        item, depth = pending.pop()
        if depth > MAX_DEPTH:
            raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
        children = item.values() if isinstance(item, dict) else item if isinstance(item, list) else ()
        seen += len(children)
        if seen > most_values:
            raise ValueError(f"it holds more than {most_values:,} values, counting aliases")
        pending.extend((child, depth + 1) for child in children)


def parse_json(text: str) -> Any:
    if not text.strip():
        raise ValueError("not valid JSON: it is empty")
    try:
        value = json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        cause = "it is cut off" if error.pos >= len(text.rstrip()) or "Unterminated" in error.msg else error.msg
        raise ValueError(f"not valid JSON at line {error.lineno}, column {error.colno}: {cause}") from None
    except RecursionError:
        raise ValueError(f"it is nested more than {MAX_DEPTH} deep") from None
    _check_size(value, MAX_TEXT_BYTES)
    return value


class _TextLoader(yaml.BaseLoader):
    """Leaves every value as text for its key's reader, since YAML's own guesses (`no`, `3e-4`, `010`) surprise."""

    _NULLS: ClassVar = ("", "~", "null", "Null", "NULL")
    _values = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self._values += 1
        if self._values > MAX_VALUES:
            raise ValueError(f"it holds more than {MAX_VALUES:,} values")
        return super().compose_node(parent, index)

    def construct_scalar(self, node: Any) -> Any:
        return None if node.style is None and node.value in self._NULLS else node.value

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        pairs = self.construct_pairs(node, deep=True)
        for key, _ in pairs:
            if not isinstance(key, str):
                raise ValueError(f"a key near line {node.start_mark.line + 1} is not a name")
        return _without_repeats(pairs)


def parse_yaml(text: str) -> Any:
    """Mappings, lists, strings and None. No tag builds an object."""
    try:
        value = yaml.load(text.expandtabs(2), _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ValueError(f"not valid YAML{line}: {error.problem}") from None
    except OverflowError:
        raise ValueError("not valid YAML: an escape names no character") from None
    except yaml.YAMLError:
        raise ValueError("not valid YAML: it holds control characters") from None
    except RecursionError:
        raise ValueError(f"it is nested more than {MAX_DEPTH} deep") from None
    _check_size(value, MAX_VALUES)
    return value


def read_json(path: PathLike) -> Any:
    with within(path):
        return parse_json(decode(read_bytes(path, MAX_TEXT_BYTES)))


def read_yaml(path: PathLike) -> Any:
    with within(path):
        text = decode(read_bytes(path, MAX_TEXT_BYTES))
        if not text.strip():  # as a failed save leaves it
            raise ValueError("it is empty; for every default, write {}")
        return parse_yaml(text)


def _replace(partial: Path, path: Path) -> None:
    """Windows refuses while any program has the file open, and readers and virus scanners do so for moments."""
    for pause in _PAUSES:
        try:
            partial.replace(path)
            return
        except PermissionError:
            time.sleep(pause)
    partial.replace(path)


def write_atomically(path: PathLike, data: bytes | str) -> None:
    """Replace a file whole or not at all, also if the disk fills or the process dies."""
    path = expanded(path)
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data.encode() if isinstance(data, str) else data)
            file.flush()
            os.fsync(file.fileno())
        _replace(partial, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def write_json(path: PathLike, value: Any) -> None:
    write_atomically(path, json.dumps(value, indent=1, ensure_ascii=False) + "\n")
