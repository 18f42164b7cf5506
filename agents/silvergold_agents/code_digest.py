"""A digest of the user's source files behind `module:name`, so that a result is not taken for that of edited code."""

import ast
import contextlib
import hashlib
import inspect
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType

from silvergold_agents.references import import_named

_OURS = ("silvergold_env", "silvergold_agents", "silvergold_training")
_INSTALLED = ("site-packages", "dist-packages")

_first_seen: dict[Path, tuple[object, str]] = {}


def digest_of(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]


def note_as_imported(reference: str) -> None:
    """Import it. Python does that once, so after an edit the file no longer says what would run."""
    import_named(reference)
    module = sys.modules[reference.strip().partition(":")[0]]
    if file := getattr(module, "__file__", None):
        with contextlib.suppress(ValueError, OSError):  # only a digest would be wrong, and `code_digest` refuses then
            _file_digest(Path(file), module)


def code_digest(reference: str) -> str:
    """It is "" if the code has no file, as in a notebook."""
    found = import_named(reference)
    named = sys.modules[reference.strip().partition(":")[0]]
    if not getattr(named, "__file__", None):
        return ""
    modules: dict[Path, ModuleType | None] = {}
    for module in (named, inspect.getmodule(found)):
        if module and getattr(module, "__file__", None):
            modules |= _with_neighbours(module)
    return digest_of(sorted(_file_digest(file, module).encode() for file, module in modules.items()))


def _with_neighbours(module: ModuleType) -> dict[Path, ModuleType | None]:
    """A module's file, and the files of the same project that it imports, directly or not."""
    file, name = Path(module.__file__ or ""), module.__spec__.name if module.__spec__ else "__main__"
    top = name.partition(".")[0]
    if top in _OURS or top in sys.stdlib_module_names - {"__main__"}:
        return {}
    root = file.parents[name.count(".") + (file.stem == "__init__")]
    found: dict[Path, ModuleType | None] = {file: module}
    pending = [file]
    while pending:
        for parts in _imported_names(pending.pop(), root):
            if parts[0] in _OURS or (root.name in _INSTALLED and parts[0] != top):
                continue
            for other in (root.joinpath(*parts, "__init__.py"), root.joinpath(*parts).with_suffix(".py")):
                if other not in found and other.is_file():
                    found[other] = sys.modules.get(".".join(parts))
                    pending.append(other)
    return found


def _imported_names(file: Path, root: Path) -> Iterator[list[str]]:
    """The parts of every dotted name that may be a module which this file imports, lazily or not."""
    try:
        nodes = ast.walk(ast.parse(file.read_bytes()))
    except (SyntaxError, ValueError):  # a compiled extension, or a file that would fail only once it was imported
        return
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            base: list[str] = []
            if isinstance(node, ast.ImportFrom):
                base += file.relative_to(root).parts[: -node.level]  # nothing at level 0, which is an absolute import
                base += node.module.split(".") if node.module else []
            for alias in node.names:
                parts = base + alias.name.split(".")
                yield from (parts[: length + 1] for length in range(len(parts)) if parts[length] != "*")


def _file_digest(file: Path, module: ModuleType | None) -> str:
    digest = digest_of([file.read_bytes().replace(b"\r\n", b"\n")])
    if module is not None:
        spec, first = _first_seen.get(file, (None, digest))
        if spec is module.__spec__ and first != digest:  # reloading a module gives it a new spec
            raise ValueError(f"{file} has changed since it was imported: reload it, or restart this process")
        _first_seen[file] = module.__spec__, digest
    return digest
