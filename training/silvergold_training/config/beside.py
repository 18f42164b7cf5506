"""The files that a config finds beside itself: rules, and the copies of agents that a run keeps."""

import re
from collections.abc import Mapping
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


def with_rules_beside(data: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """A rules file that a config names is looked for beside the config, and then in the current folder."""

    def located(rules: Any) -> Any:
        if isinstance(rules, list):
            return [located(item) for item in rules]
        is_beside = isinstance(rules, str) and not fields.match(rules, PRESETS) and (folder / rules).is_file()
        return folder / rules if is_beside else rules

    def with_rules_located(key: Any, value: Any) -> Any:
        if fields.match(key, ["evaluation"]) and isinstance(value, Mapping):
            return with_rules_beside(value, folder)
        return located(value) if fields.match(key, ["rules"]) else value

    return {key: with_rules_located(key, value) for key, value in data.items()}
