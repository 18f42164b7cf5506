"""The agents that a config names. Each is resolved once, and from then on the run holds the thing itself."""

import hashlib
import re
import sys
from collections.abc import Mapping
from pathlib import Path

from silvergold_agents.kinds import KINDS
from silvergold_agents.model_file import ModelFile
from silvergold_agents.registry import ResolvedAgent, imports_of, path_of, resolve
from silvergold_env.io import fields, files
from silvergold_training.config.beside import KEPT_AGENT, kept_in
from silvergold_training.config.config import Config
from silvergold_training.config.sections import POOL, SELF


class NamedAgents(dict[str, ResolvedAgent]):
    """Agents by the names that a run stores: ours with their versions, and a file as the copy that the run keeps.

    `files` holds those copies by their places in the run's folder. Any that it lacks is read from `folder`.
    """

    def __init__(self, folder: Path = Path(), files: Mapping[str, bytes] | None = None) -> None:
        self._folder, self.files = folder, dict(files or {})

    def __missing__(self, name: str) -> ResolvedAgent:
        kept = KEPT_AGENT.fullmatch(name)
        if kept and kept[2] not in self.files:
            with fields.within(path := self._folder / kept[2]):
                if _digest(data := files.read_bytes(path, sys.maxsize)) != kept[3]:
                    raise ValueError("it has changed since the run began")
            self.files[kept[2]] = data
        self[name] = resolve(kept_in(self._folder, name), data=self.files[kept[2]] if kept else None)
        return self[name]

    def resolved(self, config: Config, with_start: bool = True) -> Config:
        """The config as a run stores it. One that has a checkpoint no longer needs its start."""
        start = config.start_from if with_start else None
        places = {"opponent": config.league, "evaluation: opponents": config.evaluation.opponents.values()}
        stored: dict[str, str] = {}
        for key, names in places.items():
            with fields.within(key):
                stored |= {name: self._stored_name(name) for name in names if name not in (SELF, POOL)}
        if start is None:
            return config.with_agents(lambda name: stored.get(name, name))
        with fields.within("start_from"):
            needs_network = config.network.reference and path_of(start) and not imports_of(start)
            stored[start] = self._stored_name(f"{start}@{config.network.reference}" if needs_network else start)
            config = config.with_agents(lambda name: stored.get(name, name))
            return _fitted_to_start(config, self.start_of(config))

    def start_of(self, config: Config) -> ModelFile:
        agent = self[str(config.start_from)]
        if agent.model is None or agent.simulations:
            raise ValueError(f"{agent.name} has no weights" + " of its own" * bool(agent.simulations))
        return agent.model

    def _stored_name(self, name: str) -> str:
        agent = self[name]
        if KEPT_AGENT.fullmatch(name):
            return name
        stored = agent.name
        if data := agent.to_bytes():
            path = str(path_of(agent.name))
            stem = re.sub(r"-[0-9a-f]{12}$|[^\w.-]", "", Path(path).stem)[:40]
            place = f"agents/{stem}-{_digest(data)}.{'safetensors' if agent.model else 'zip'}"
            stored, self.files[place] = stored.replace(path, place, 1), data
        self[stored] = agent
        return stored


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def _fitted_to_start(config: Config, model: ModelFile) -> Config:
    """With the network that the model fits, unless the config chooses one. That must then fit too."""
    if config.leaves_network_to_its_start:
        if model.named_network:
            return config.changed({"network": {"kind": model.named_network, **model.settings.get("settings", {})}})
        kinds = config.learning.network_kinds
        fitting = [kind for kind in (model.kind, *kinds) if kind in kinds and KINDS[kind].can_start_from(model.kind)]
        if not fitting:
            raise ValueError(f"{config.algorithm} cannot go on from {model.name}, a model of the kind {model.kind!r}")
        known = KINDS[fitting[0]].read_settings({})
        settings = {key: value for key, value in model.settings.items() if key in known}
        return config.changed({"network": {"kind": fitting[0], **settings}})
    network = config.network
    if not network.reference and not network.kind.can_start_from(model.kind):
        meant_v0 = (model.name, network.name) == ("ppo-v1", "placement")
        step = ". A bare `ppo` is now the newest version: write ppo-v0" * meant_v0
        raise ValueError(f"the weights of {model.name} do not fit the network {network.name}{step}")
    ours = network.settings if model.kind == network.name else {}
    if changes := [f"--set network.{k}={v}" for k, v in model.settings.items() if ours.get(k, v) != v]:
        raise ValueError(f"its network is not the config's: add {' '.join(changes)}")
    return config
