"""The files that a config finds beside itself: rules, and the copies of agents that a run keeps."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from silvergold_env.game.rules import PRESETS
from silvergold_env.io import fields

# The name of an agent whose file lies beside a run's config: its prefix, the file, its digest and its suffixes.
KEPT_AGENT = re.compile(r"(sb3:|)(agents/[\w.-]*-([0-9a-f]{12})\.(?:safetensors|zip))(.*)")


def kept_in(folder: Path, name: str) -> str:
    """An agent's name, in which a file that a run keeps is that in `folder`."""
    kept = KEPT_AGENT.fullmatch(name)
    return f"{kept[1]}{folder.absolute() / kept[2]}{kept[4]}" if kept else name


def with_rules_beside(data: Any, sections: Sequence[str], folder: Path) -> dict[str, Any]:
    """A rules file that one of these sections names is looked for beside the config, and then in the current folder."""

    def located(key: Any, value: Any) -> Any:
        if isinstance(value, list):
            return [located(key, item) for item in value]
        if not fields.match(key, ("rules", "test_rules")):
            return {inner: located(inner, item) for inner, item in value.items()} if isinstance(value, dict) else value
        is_a_path = isinstance(value, str) and not fields.match(value, PRESETS)
        return folder / value if is_a_path and os.path.isfile(folder / value) else value  # noqa: PTH113 (never raises)

    settings = fields.mapping(data, "a config")
    return {key: located(key, value) if fields.match(key, sections) else value for key, value in settings.items()}
