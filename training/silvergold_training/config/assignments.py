"""Dotted keys, which reach into a section or into the rules, as in `--set KEY=VALUE`."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from silvergold_env.game.rules import Rules
from silvergold_env.io import fields, files
from silvergold_training.config.base import plain
from silvergold_training.config.network import Network


def read_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """`KEY=VALUE` texts as a mapping, each value read as YAML."""
    settings = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals or not key.strip():
            raise ValueError(f"--set takes KEY=VALUE, such as ppo.learning_rate=3e-4, not {fields.quote(assignment)}")
        with fields.within(key):
            settings[key.strip()] = files.parse_yaml(value)
    return settings


def assign(data: dict[str, Any], settings: Mapping[str, Any]) -> None:
    """Change a training config's data. Outer keys come first, so that none undoes a key inside it."""
    for dotted in sorted(settings, key=lambda dotted: (dotted.count("."), not dotted.lower().endswith(".kind"))):
        *outer, key = dotted.split(".")
        place, path = data, ""
        for part in outer:
            name = fields.match(part, place) or part
            path += f".{name.strip().lower()}"
            place[name] = _opened(path, place.get(name), place, data)
            if not isinstance(place := place[name], dict):
                raise ValueError(f"{dotted}: {part} has no keys inside it")
        name = fields.match(key, place) or key
        if (path, name) == (".network", "kind") and not fields.match(settings[dotted], [str(place.get(name))]):
            place.clear()  # they were the settings of another network
        place[name] = settings[dotted]


def _opened(path: str, value: Any, parent: Mapping[str, Any], data: Mapping[str, Any]) -> Any:
    """A setting that was left out or has a short form, with the keys inside it."""
    if path in (".rules", ".evaluation.rules"):
        trained = data.get("rules", "standard")
        rules = value or (trained[0] if isinstance(trained, list) and trained else trained)
        with fields.within("rules"):
            return rules if isinstance(rules, dict | list) and rules is value else _own_keys(Rules.load(rules))
    if value is None and path.endswith(("rules.deck", "rules.goals")):
        return Rules(goal_rule=parent.get("goal_rule", "cover")).to_dict()[path.rpartition(".")[2]]
    if path == ".network" and isinstance(value, str):
        return {"kind": value}
    return {} if value is None else value


def _own_keys(rules: Rules) -> dict[str, Any]:
    """The keys that a rules file needs. The others follow the `goal_rule`, also if that is changed."""
    usual = Rules(goal_rule=rules.goal_rule).to_dict() | {"goal_rule": None}
    return {key: value for key, value in rules.to_dict().items() if repr(value) != repr(usual[key])}  # order counts


def is_in(key: str, section: str) -> bool:
    return f"{key}.".startswith(f"{section}.")


def is_among(section: str, keys: Collection[str]) -> bool:
    return any(is_in(key, section) for key in keys)


def nested(flat: Mapping[str, Any], write_rules: Callable[[Rules], Any]) -> dict[str, Any]:
    def written(value: Any) -> Any:
        if isinstance(value, tuple):
            return written(value[0]) if len(value) == 1 else [written(item) for item in value]
        if isinstance(value, Rules):
            return write_rules(value)
        return plain(value.to_dict() if isinstance(value, Network) else value)

    data: dict[str, Any] = {}
    for dotted, value in flat.items():
        outer, _, key = dotted.rpartition(".")
        (data.setdefault(outer, {}) if outer else data)[key] = written(value)
    return data
