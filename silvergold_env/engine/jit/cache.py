"""Compiled kernels on disk. A copy that is stale, damaged or cannot be written costs a recompile and no more."""

import contextlib
import functools
import hashlib
import importlib.util
import pickle
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import serialize
from numba.core.caching import FunctionCache

# Parsing the modules would slow every start, and a false match only makes one more file count.
_IMPORT = re.compile(r"^[ \t]*(?:from +([\w.]+) +)?import +(\([^)]*\)|(?:.*\\\r?\n)*.*)", re.MULTILINE)
_CHECKSUM_BYTES = hashlib.sha256().digest_size


class KernelCache(FunctionCache):
    """Numba's own cache watches only the kernel's file, and trusts whatever bytes it finds."""

    _cache_file: "_CheckedFiles"

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        del self._cache_file  # if a later Numba has none, this raises, and the kernel goes uncached
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, _digest(function.__module__))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except OSError as error:
            _say_once(
                f"silvergold: cannot keep compiled code in {self.cache_path} ({error.strerror}), so the next run "
                "compiles again. NUMBA_CACHE_DIR names another folder."
            )


@functools.cache
def _say_once(message: str) -> None:
    print(message, file=sys.stderr)


class _CheckedFiles:
    """A file for each signature of a kernel. It begins with a checksum of its contents and of the kernel's sources."""

    def __init__(self, folder: str, name: str, sources: bytes) -> None:
        self._folder, self._name, self._sources = Path(folder), name, sources

    def _path(self, key: Any) -> Path:
        return self._folder / f"{self._name}.{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.nbc"

    def _checksum(self, contents: bytes) -> bytes:
        return hashlib.sha256(self._sources + contents).digest()

    def load(self, key: Any) -> Any:
        with contextlib.suppress(OSError):
            data = self._path(key).read_bytes()
            if data[:_CHECKSUM_BYTES] == self._checksum(data[_CHECKSUM_BYTES:]):
                return pickle.loads(data[_CHECKSUM_BYTES:])
        return None

    def save(self, key: Any, compiled: Any) -> None:
        contents = serialize.dumps(compiled)
        self._path(key).write_bytes(self._checksum(contents) + contents)


@functools.cache
def _digest(name: str) -> bytes:
    """A hash of Numba's version, and of all that a module imports from its own package or ours, at any depth."""
    module = sys.modules[name]
    sources, pending = {}, [(Path(module.__file__ or ""), module.__package__ or "")]
    while pending:
        path, package = pending.pop()
        if path not in sources:
            sources[path], imported = _read_module(path, package)
            pending += imported
    return hashlib.sha256(repr((numba.__version__, numba.config.BOUNDSCHECK, *sources.values())).encode()).digest()


@functools.cache
def _read_module(path: Path, package: str) -> tuple[str, list[tuple[Path, str]]]:
    """A module's hash, and the file and package of each module that it imports."""
    source, names = path.read_bytes(), []
    for origin, listed in _IMPORT.findall(source.decode(errors="replace")):
        with contextlib.suppress(ImportError):  # prose that looks like a relative import
            origin = origin and importlib.util.resolve_name(origin, package)
            names += [origin, *(f"{origin}.{name}".lstrip(".") for name in re.findall(r"[\w.]+", listed))]
    ours = (name for name in names if name.startswith("silvergold_") or name.split(".")[0] == package.split(".")[0])
    return hashlib.sha256(source).hexdigest(), list(filter(None, map(_find, ours)))


@functools.cache
def _find(name: str) -> tuple[Path, str] | None:
    """A module's file and package, whether or not it has been imported yet."""
    top, *inner = name.split(".")
    for folder in getattr(sys.modules.get(top), "__path__", ()):
        if inner and (path := Path(folder, *inner[:-1], f"{inner[-1]}.py")).is_file():
            return path, name.rpartition(".")[0]
        if (path := Path(folder, *inner, "__init__.py")).is_file():
            return path, name
    return None
