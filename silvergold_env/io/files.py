"""The one way in for files that users type or pass, and the one way out for files that we store."""

import contextlib
import itertools
import json
import os
import re
import secrets
import shlex
import shutil
import subprocess
import time
from pathlib import Path
from typing import Any, ClassVar, TypeAlias

import yaml

from silvergold_env.io.fields import UNSEEN, as_seen, quote, within

PathLike: TypeAlias = str | os.PathLike[str]

MAX_TEXT_BYTES = 32 * 2**20
MAX_DEPTH = 32
MAX_VALUES = 100_000  # that aliases may make of a short YAML file; a longer one may hold one for each character
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5)  # seconds
_NEEDS_ESCAPE = re.compile(f"{UNSEEN.pattern}|[\ud800-\udfff]")  # what `decode` would change, or UTF-8 cannot hold
_THOUSANDS = re.compile(r"\d{1,3},0\d\d")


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
    """Text as it looks, from UTF-8, UTF-16 or UTF-32. The YAML parser alone would need a byte-order mark."""
    try:
        return as_seen(data.decode(json.detect_encoding(data))).rstrip("\x1a")
    except UnicodeDecodeError as error:
        if error.encoding == "utf-8" and b"\0" in data:
            raise ValueError("it is not a text file") from None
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
        children = item.values() if isinstance(item, dict) else item if isinstance(item, list | tuple) else ()
        seen += len(children)
        if seen > most_values:
            raise ValueError(f"it holds more than {most_values:,} values, counting aliases")
        pending.extend((child, depth + 1) for child in children)


def parse_json(text: str | bytes) -> Any:
    text = decode(text) if isinstance(text, bytes) else text
    if not text.strip():
        raise ValueError("not valid JSON: it is empty")
    try:
        value = json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        cause = "it is cut off" if error.pos >= len(text.rstrip()) or "Unterminated" in error.msg else error.msg
        raise ValueError(f"not valid JSON at line {error.lineno}, column {error.colno}: {cause}") from None
    except RecursionError:
        raise ValueError(f"it is nested more than {MAX_DEPTH} deep") from None
    _check_size(value, len(text))
    return value


class _TextLoader(yaml.BaseLoader):
    """Leaves every value as text for its key's reader, since YAML's own guesses (`no`, `3e-4`, `010`) surprise."""

    _NULLS: ClassVar = ("", "~", "null", "Null", "NULL")

    def scan_flow_scalar_non_spaces(self, double: bool, start_mark: Any) -> Any:
        try:
            return super().scan_flow_scalar_non_spaces(double, start_mark)
        except (OverflowError, ValueError):  # which of them `chr` raises depends on Python's version
            raise yaml.MarkedYAMLError(problem="an escape names no character", problem_mark=start_mark) from None

    def construct_sequence(self, node: Any, deep: bool = False) -> list[Any]:
        for first, second in itertools.pairwise(node.value if node.flow_style else ()):
            start, end = first.start_mark, second.end_mark
            if _THOUSANDS.fullmatch(start.buffer, start.pointer, max(end.pointer, start.pointer)):
                raise ValueError(
                    f"{first.value},{second.value} at line {start.line + 1} could be one number or two: "
                    "leave out the comma, or put a space after it"
                )
        return super().construct_sequence(node, deep)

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
        value = yaml.load(as_seen(text).expandtabs(2), _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ValueError(f"not valid YAML{line}: {error.problem}") from None
    except yaml.YAMLError:
        raise ValueError("not valid YAML: it holds control characters") from None
    except RecursionError:
        raise ValueError(f"it is nested more than {MAX_DEPTH} deep") from None
    _check_size(value, max(len(text), MAX_VALUES))
    return value


def read_json(path: PathLike) -> Any:
    with within(path):
        return parse_json(read_bytes(path, MAX_TEXT_BYTES))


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
    """Replace a file whole or not at all, also if the disk fills or the process dies. Links and modes stay."""
    path, data = expanded(path), data.encode() if isinstance(data, str) else data
    target = Path(os.path.realpath(path))
    partial = target.parent / f".{target.name[:40]}.{secrets.token_hex(4)}.partial"
    try:
        if path.exists() and not path.is_file():  # a pipe or a device, such as /dev/stdout
            path.write_bytes(data)
            return
        with partial.open("wb") as file:
            with contextlib.suppress(OSError):  # a new file, or a disk that knows no modes
                shutil.copymode(target, partial)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        _replace(partial, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def _readable(text: str, value: Any) -> bytes:
    """A file's bytes, unless they pass a limit of the readers."""
    _check_size(value, max(len(text), MAX_VALUES))
    if len(data := text.encode()) > MAX_TEXT_BYTES:
        raise ValueError(f"it would be larger than the limit of {MAX_TEXT_BYTES // 2**20} MB")
    return data


def json_bytes(value: Any) -> bytes:
    """JSON that `parse_json` reads back as it was."""
    text = json.dumps(value, indent=1, ensure_ascii=False) + "\n"
    return _readable(_NEEDS_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", text), value)


def write_json(path: PathLike, value: Any) -> None:
    with within(path):
        write_atomically(path, json_bytes(value))


def write_yaml(path: PathLike, value: Any) -> None:
    """Write a file that `read_yaml` can read, or refuse."""
    text = yaml.safe_dump(value, sort_keys=False, allow_unicode=True)
    with within(path):
        write_atomically(
            path, _readable(yaml.safe_dump(value, sort_keys=False) if UNSEEN.search(text) else text, value)
        )
