"""A digest of the source code that decides a run, so that a kept run is reused only by the code that made it."""

import ast
import hashlib
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import silvergold_agents
import silvergold_env

_PACKAGES = {
    "silvergold_env": Path(silvergold_env.__file__).parent,
    "silvergold_agents": Path(silvergold_agents.__file__).parent,
    "silvergold_training": Path(__file__).parents[1],
}
# Every other file of ours counts. Redoing a run needlessly costs time, but reusing a stale one gives a wrong result.
_ONLY_SHOW_RESULTS = (
    "silvergold_env/render/",
    *(
        f"silvergold_training/benchmark/{name}.py"
        for name in ("figures", "published", "report", "report_tables", "statistics")
    ),
)
_INSTALLED = ("site-packages", "dist-packages")

_first_seen: dict[Path, tuple[object, str]] = {}


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(part.replace(b"\r\n", b"\n") for part in parts)).hexdigest()[:16]


def _our_files_digest() -> str:
    sources = {
        f"{package}/{file.relative_to(folder).as_posix()}": file
        for package, folder in _PACKAGES.items()
        for file in folder.rglob("*.py")
        if file.stem.isidentifier() and file.parent.name.isidentifier()  # not an editor's copy or lock
    }
    return _digest(
        file.read_bytes() for name, file in sorted(sources.items()) if not name.startswith(_ONLY_SHOW_RESULTS)
    )


_ours_as_imported = _our_files_digest()


def check_ours_unchanged() -> None:
    """Python imports a module once, so after an edit the file no longer says what would run."""
    if _ours_as_imported != _our_files_digest():
        raise ValueError("Silver & Gold's own source has changed since it was imported: restart this process")


def digest_for(reference: str, function: Callable[..., Any]) -> str:
    """Of our packages, and of the user's files behind a function. It is "" if that has no file, as in a notebook."""
    named = sys.modules[reference.partition(":")[0]]
    if not getattr(named, "__file__", None):
        return ""
    modules: dict[Path, ModuleType | None] = {}
    for module in (named, inspect.getmodule(function)):
        if module and getattr(module, "__file__", None):
            modules |= _with_neighbours(module)
    theirs = sorted(_file_digest(file, module) for file, module in modules.items())
    return _digest(part.encode() for part in [_ours_as_imported, *theirs])


def _with_neighbours(module: ModuleType) -> dict[Path, ModuleType | None]:
    """A module's file, and the files of the same project that it imports, directly or not."""
    file, name = Path(module.__file__ or ""), module.__spec__.name if module.__spec__ else "__main__"
    top = name.partition(".")[0]
    if top in _PACKAGES or top in sys.stdlib_module_names - {"__main__"}:
        return {}
    root = file.parents[name.count(".") + (file.stem == "__init__")]
    found: dict[Path, ModuleType | None] = {file: module}
    pending = [file]
    while pending:
        for parts in _imported_names(pending.pop(), root):
            if parts[0] in _PACKAGES or (root.name in _INSTALLED and parts[0] != top):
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
    digest = _digest([file.read_bytes()])
    if module is not None:
        spec, first = _first_seen.get(file, (None, digest))
        if spec is module.__spec__ and first != digest:  # reloading a module gives it a new spec
            raise ValueError(f"{file} has changed since it was imported: reload it, or restart this process")
        _first_seen[file] = module.__spec__, digest
    return digest
