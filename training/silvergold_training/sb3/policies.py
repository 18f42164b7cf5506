"""Our networks as policies for sb3-contrib's `MaskablePPO`."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from silvergold_agents.frozen.placement_v0.network import PlacementNetwork
from silvergold_agents.interface import read_masks, reader_for
from silvergold_agents.island.network import IslandNetwork
from silvergold_agents.model_file import Objective
from silvergold_agents.moves.masks import masks_of
from silvergold_agents.networks.loading import build_network, model_file
from silvergold_agents.networks.move_scores import MoveScores
from silvergold_agents.networks.scoring import score_moves
from silvergold_env.engine.observation.versions import OBSERVATION_SHAPES
from silvergold_env.engine.state import ACTIONS
from silvergold_env.game.rules import Rules, RulesLike
from silvergold_env.io import files
from silvergold_training.run.learner import ADAM

_PLAYERS: dict[Any, int] = {shape: players for players, shape in OBSERVATION_SHAPES[0].items()}


class _AllowedMovesPolicy(MaskableActorCriticPolicy):
    """A policy that works on the allowed moves alone, never on all 2,049."""

    _kind: str

    def __init__(
        self,
        observation_space: spaces.Space,
        action_space: spaces.Space,
        lr_schedule: Schedule,
        rules: RulesLike = "standard",
        settings: dict[str, Any] | None = None,
        network: nn.Module | None = None,
        optimizer_class: type[torch.optim.Optimizer] = torch.optim.Adam,
        optimizer_kwargs: dict[str, Any] | None = None,
        **others: Any,
    ) -> None:
        name = type(self).__name__
        if "use_sde" in others:  # which only the algorithms without masks pass
            raise ValueError(f"{name} needs masks: train it with sb3_contrib.MaskablePPO, and not with PPO or A2C")
        if others:
            raise ValueError(
                f"{name} has its own layers, and takes no {' or '.join(others)}. "
                "To size them, pass policy_kwargs={'settings': {'width': 64}}"
            )
        if observation_space.shape not in _PLAYERS:
            raise ValueError(f"{name} needs Silver & Gold's planes unchanged, not the space {observation_space}")
        super().__init__(observation_space, action_space, lr_schedule, optimizer_class=optimizer_class)
        self.rules = Rules.load(rules)
        self.network = (
            build_network(self._kind, settings or {}, self.players, self.rules) if network is None else network
        )
        self._arguments = {"rules": self.rules, "settings": settings, "network": network}
        self.optimizer_kwargs = optimizer_kwargs or (ADAM if optimizer_class is torch.optim.Adam else {})
        self.optimizer = optimizer_class(self.parameters(), lr=lr_schedule(1), **self.optimizer_kwargs)  # type: ignore[call-arg]

    @property
    def players(self) -> int:
        return _PLAYERS[self.observation_space.shape]

    def _build(self, lr_schedule: Schedule) -> None:
        """The stock layers are not wanted."""

    def _get_constructor_parameters(self) -> dict[str, Any]:
        spaces_ = {"observation_space": self.observation_space, "action_space": self.action_space}
        optimizer = {"optimizer_class": self.optimizer_class, "optimizer_kwargs": self.optimizer_kwargs}
        return {**spaces_, "lr_schedule": self._dummy_schedule, **self._arguments, **optimizer}

    def _score(self, observations: Any, masks: Any) -> MoveScores:
        """Without masks, or with masks that allow everything, the legal moves are allowed.

        With `use_masking=False`, sb3-contrib plays with no masks but learns with masks of ones. The two must agree.
        """
        planes = torch.as_tensor(observations).cpu().numpy()
        try:
            planes = reader_for(self.rules).observations(planes)
        except ValueError as error:
            raise ValueError(f"{error}. With VecNormalize, pass norm_obs=False") from None
        if masks is not None:
            masks = read_masks(torch.as_tensor(masks).cpu().numpy().reshape(-1, ACTIONS), len(planes))
        if masks is None or masks[0].all():
            masks = masks_of(planes, self.rules)
        return score_moves(self.network, planes, masks)

    def forward(self, obs: Any, deterministic: bool = False, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        scores = self._score(obs, action_masks)
        chosen = scores.argmax(scores.logits.detach()) if deterministic else scores.sample()
        return scores.actions[chosen], scores.values()[:, None], scores.log_probabilities()[chosen]

    def evaluate_actions(self, obs: Any, actions: Tensor, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        scores = self._score(obs, action_masks)
        _, log_probabilities, entropies = scores.evaluate(actions)
        return scores.values()[:, None], log_probabilities, entropies

    def predict_values(self, obs: Any) -> Tensor:
        return self._score(obs, None).values()[:, None]

    def _predict(self, observation: Any, deterministic: bool = False, action_masks: Any = None) -> Tensor:
        return self(observation, deterministic, action_masks)[0]

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        return self.action_dist.proba_distribution(self._score(obs, action_masks).all_logits())

    def export(self, path: files.PathLike) -> None:
        """Save the network as a model file, which `silvergold_agents.load` and the arena open."""
        save_model(self.network, path, self.players, self.rules)


class IslandPolicy(_AllowedMovesPolicy):
    """`MaskablePPO(IslandPolicy, env)` learns from the planes alone.

    `policy_kwargs` may give `rules` (needed only if they have shapes of their own, or for `export`), and either the
    `settings` of an `IslandNetwork` or a `network` of your own.
    """

    _kind = "island"


class PlacementPolicy(_AllowedMovesPolicy):
    """`MaskablePPO(PlacementPolicy, env)` learns from hand-made features.

    `policy_kwargs` are those of `IslandPolicy`, with the `settings` of a `PlacementNetwork`.
    """

    _kind = "placement"


def save_model(
    network: nn.Module,
    path: files.PathLike,
    players: int = 2,
    rules: RulesLike | None = None,
    objective: Mapping[str, float] | None = None,
) -> None:
    """Save a network as a model file, which `silvergold_agents.load` opens.

    Args:
        network: One of ours, or your own.
        path: The file to write.
        players: The size of the games that it was trained on.
        rules: Their rules. By default they are those that our networks were built with, or else the standard ones.
        objective: What its value predicts, which `+search` must know: so much for each point of `score` and for the
            `outcome`, and perhaps the discount `gamma`.
    """
    inner = getattr(network, "_orig_mod", network)  # what `torch.compile` wrapped
    own = inner.rules if isinstance(inner, PlacementNetwork | IslandNetwork) else "standard"
    rules = Rules.load(own if rules is None else rules)
    model = model_file(inner, [(rules.check_players(players), rules)])
    dataclasses.replace(model, objective=None if objective is None else Objective.read(objective)).save(path)
