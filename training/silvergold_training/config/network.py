"""The `network` of a config."""

import dataclasses
import json
from collections.abc import Collection, Mapping
from typing import Any

from silvergold_agents.kinds import KINDS, OWN, Kind
from silvergold_env.io import fields, files
from silvergold_training.config.base import guessed, text


@dataclasses.dataclass(frozen=True)
class Network:
    name: str  # of one of our kinds, or module:Class
    settings: Mapping[str, Any]  # all of them, if the kind is ours

    @property
    def reference(self) -> str | None:
        """The name of a network of the user's own."""
        return self.name if ":" in self.name else None

    @property
    def kind(self) -> Kind:
        return OWN if self.reference else KINDS[self.name]

    def agent_name(self, path: files.PathLike) -> str:
        """That of a model with this network."""
        return f"{path}@{self.reference}" if self.reference else str(path)

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.name, **self.settings}


def read_network(value: Any, default: Mapping[str, Any], kinds: Collection[str]) -> Network:
    """From a kind, or from a mapping of `kind` and its settings. Settings alone change those of the default."""
    if isinstance(value, Network):
        value = value.to_dict()
    given = {"kind": value} if isinstance(value, str) else fields.mapping({} if value is None else value, "it")
    settings = {text(key, "a key"): item for key, item in given.items()}
    if not fields.match("kind", settings):
        _refuse_placement_keys(settings, default["kind"])
        settings = {key: item for key, item in default.items() if not fields.match(key, settings)} | settings
    name = text(settings.pop(str(fields.match("kind", settings))), "kind")
    if ":" in name:
        try:
            return Network(name, json.loads(json.dumps(guessed(settings), allow_nan=False)))
        except (TypeError, ValueError) as error:
            raise ValueError(f"its settings are stored, so give numbers, text and lists ({error})") from None
    if fields.match(name, KINDS) and not fields.match(name, kinds):
        raise ValueError(f"this algorithm cannot train the kind {name!r}; choose from {', '.join(kinds)}, module:Class")
    name = fields.choice(name, "kind", [*kinds, "module:Class"])
    return Network(name, KINDS[name].read_settings(settings))


def _refuse_placement_keys(given: Mapping[str, Any], default_kind: str) -> None:
    for key in KINDS["placement"].read_settings({}).keys() - KINDS[default_kind].read_settings({}).keys():
        if fields.match(key, given):
            raise ValueError(
                f"{key} is a setting of the placement network, and the default is now {default_kind}: "
                "add `kind: placement`"
            )
