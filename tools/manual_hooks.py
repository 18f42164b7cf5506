"""Hooks for MkDocs. The README and the changelog become pages, as does each file outside docs/ that a page links to.

So the same links work in the repository and in the built manual.
"""

import posixpath
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).parents[1]
_FROM_THE_ROOT = {"README.md": "index.md", "CHANGELOG.md": "changelog.md"}
_LINK = re.compile(r"(?<=\]\()[\w./-]+(?=(?:#[^)]*)?\))")
_FENCE = "`" * 5  # longer than any in a file that is shown


def _target(page: str, link: str) -> str:
    """From the repository's root."""
    folder = "" if page in _FROM_THE_ROOT.values() else posixpath.join("docs", posixpath.dirname(page))
    return posixpath.normpath(posixpath.join(folder, link))


def _in_the_manual(target: str) -> str:
    if target in _FROM_THE_ROOT:
        return _FROM_THE_ROOT[target]
    return target.removeprefix("docs/") if target.startswith("docs/") else f"source/{target.lstrip('.')}.md"


def _listing(target: str) -> str:
    path = ROOT / target
    if path.is_dir():
        text = "\n".join(sorted(file.name for file in path.iterdir() if file.name != "__pycache__"))
    else:
        text = path.read_text("utf-8")
    return f"---\nsearch:\n  exclude: true\n---\n# `{target}`\n\n{_FENCE}{path.suffix[1:]}\n{text}\n{_FENCE}\n"


def on_files(files: Files, config: MkDocsConfig) -> None:
    for source, name in _FROM_THE_ROOT.items():
        files.append(File.generated(config, name, abs_src_path=str(ROOT / source)))
    pages = files.documentation_pages()
    for target in {_target(page.src_uri, link) for page in pages for link in _LINK.findall(page.content_string)}:
        if _in_the_manual(target).startswith("source/") and (ROOT / target).exists():
            files.append(File.generated(config, _in_the_manual(target), content=_listing(target)))


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, files: Files) -> str:
    name = page.file.src_uri
    if name.startswith("source/"):
        return markdown
    folder = posixpath.dirname(name) or "."
    return _LINK.sub(lambda link: posixpath.relpath(_in_the_manual(_target(name, link[0])), folder), markdown)
