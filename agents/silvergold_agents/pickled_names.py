"""A stored Stable-Baselines3 zip pickles its policy and its `policy_kwargs`, naming each class by its module.

Stable-Baselines3 unpickles those itself, so the modules of the release that saved a zip must still import. They hold
classes and nothing else. When a class that a zip can hold moves, add its old place here.
"""

import pkgutil
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_PLACEMENT, _SETTINGS = (f"silvergold_agents.frozen.placement_v0.{name}" for name in ("network", "settings"))
_MOVED = {  # a module as a zip names it: where its classes are now
    "silvergold_env.rules": "silvergold_env.game.rules",
    "silvergold_training.policy": "silvergold_training.sb3.policies",
    "silvergold_agents.placement": _SETTINGS,
    "silvergold_agents.placement.inputs": _SETTINGS,
    "silvergold_agents.features": _SETTINGS,
    "silvergold_agents.features.placement_settings": _SETTINGS,
    "silvergold_agents.networks.placement": _PLACEMENT,
    "silvergold_agents.networks.island": "silvergold_agents.island.network",
    "silvergold_agents.networks.afterstate_policy": "silvergold_agents.afterstate.network",
}
_RENAMED = {"Settings": "PlacementSettings"}


class MovedModules:
    """An entry of `sys.meta_path`."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name in _MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        found = vars(pkgutil.resolve_name(_MOVED[module.__name__]))
        vars(module).update({name: each for name, each in found.items() if isinstance(each, type)})
        vars(module).update({old: found[new] for old, new in _RENAMED.items() if new in found})
