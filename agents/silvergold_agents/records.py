"""Which features a model reads: what its file records, and the check against this copy of the code."""

from collections.abc import Mapping
from typing import Any

from silvergold_agents.afterstate.inputs import afterstate_v0, afterstate_v1
from silvergold_agents.frozen.placement_v0.settings import PlacementSettings
from silvergold_env.io import fields

_AFTERSTATE = {"afterstate-v0": afterstate_v0, "afterstate-v1": afterstate_v1}
# Files of the first release record nothing.
_UNRECORDED = {
    "placement": {"name": "placement-v0", "digest": "c410d8febed3"},
    "afterstate": {"name": "afterstate-v0", "digest": "c0ae57f1e7cf"},
}


def record_for(kind: str, settings: Mapping[str, Any]) -> dict[str, str] | None:
    """The features that this code gives a model, or None for a network that reads the planes."""
    if kind == "placement":
        return PlacementSettings.read(settings).feature_set.record
    if kind == "afterstate":
        return _AFTERSTATE[fields.choice(settings.get("features", "afterstate-v0"), "features", _AFTERSTATE)].RECORD
    return afterstate_v1.RECORD if kind == "afterstate-policy" else None


def check_record(recorded: Any, kind: str, settings: Mapping[str, Any]) -> None:
    """Refuse a model that was trained on other features than it would get here."""
    if (ours := record_for(kind, settings)) is None:
        return
    theirs = _UNRECORDED[kind] if recorded is None else fields.mapping(recorded, "features")
    if theirs.get("name") != ours["name"]:
        raise ValueError(f"it reads the features {fields.quote(theirs.get('name'))}, and would get {ours['name']!r}")
    if theirs.get("digest") != ours["digest"]:
        raise ValueError(
            f"the features {ours['name']!r} have been edited since it was trained. "
            "Restore them, and put the change in a new version"
        )
