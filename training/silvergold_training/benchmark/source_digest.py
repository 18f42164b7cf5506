"""A digest of the source code that decides a run, so that a kept run is reused only by the code that made it."""

from collections.abc import Iterable
from pathlib import Path

import silvergold_agents
import silvergold_env
from silvergold_agents.code_digest import code_digest, digest_of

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


def _our_files_digest() -> str:
    sources = {
        f"{package}/{file.relative_to(folder).as_posix()}": file
        for package, folder in _PACKAGES.items()
        for file in folder.rglob("*.py")
        if file.stem.isidentifier() and file.parent.name.isidentifier()  # not an editor's copy or lock
    }
    deciding = (file for name, file in sorted(sources.items()) if not name.startswith(_ONLY_SHOW_RESULTS))
    return digest_of(file.read_bytes().replace(b"\r\n", b"\n") for file in deciding)


_ours_as_imported = _our_files_digest()


def check_ours_unchanged() -> None:
    """Python imports a module once, so after an edit the file no longer says what would run."""
    if _ours_as_imported != _our_files_digest():
        raise ValueError("Silver & Gold's own source has changed since it was imported: restart this process")


def digest_for(references: Iterable[str]) -> str:
    """Of our packages and the user's files behind each `module:name`. It is "" if one has none, as in a notebook."""
    theirs = [code_digest(reference) for reference in references]
    return digest_of(part.encode() for part in [_ours_as_imported, *theirs]) if all(theirs) else ""
