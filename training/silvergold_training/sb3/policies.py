"""Our network as a policy for sb3-contrib's `MaskablePPO`."""

import dataclasses
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from silvergold_agents.features.masks import masks_of
from silvergold_agents.model_file import ModelFile
from silvergold_agents.networks.placement import MoveScores, PlacementNetwork, score_moves, weights_of
from silvergold_env.engine.observation.versions import OBSERVATION_SHAPES
from silvergold_env.engine.state import ACTIONS
from silvergold_env.game.rules import Rules, RulesLike
from silvergold_env.io import files

_ADAM = {"eps": 1e-5, "betas": (0.9, 0.99), "fused": True}


class PlacementPolicy(MaskableActorCriticPolicy):
    """`MaskablePPO(PlacementPolicy, env)`. It works on the allowed moves alone, never on all 2,049.

    `policy_kwargs` may give `rules` (needed only if they have shapes of their own, or for `export`), and either the
    `settings` of a `PlacementNetwork` or a `network` of your own.
    """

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
    ) -> None:
        if observation_space.shape not in OBSERVATION_SHAPES[0].values():
            raise ValueError(
                f"PlacementPolicy needs Silver & Gold's planes unchanged, not the space {observation_space}"
            )
        super().__init__(observation_space, action_space, lr_schedule, optimizer_class=optimizer_class)
        self.rules = Rules.load(rules)
        self.network = PlacementNetwork(self.rules, **(settings or {})) if network is None else network
        self._arguments = {"rules": self.rules, "settings": settings, "network": network}
        self.optimizer_kwargs = optimizer_kwargs or (_ADAM if optimizer_class is torch.optim.Adam else {})
        self.optimizer = optimizer_class(self.parameters(), lr=lr_schedule(1), **self.optimizer_kwargs)  # type: ignore[call-arg]

    def _build(self, lr_schedule: Schedule) -> None:
        """The stock layers are not wanted."""

    def _get_constructor_parameters(self) -> dict[str, Any]:
        spaces_ = {"observation_space": self.observation_space, "action_space": self.action_space}
        optimizer = {"optimizer_class": self.optimizer_class, "optimizer_kwargs": self.optimizer_kwargs}
        return {**spaces_, "lr_schedule": self._dummy_schedule, **self._arguments, **optimizer}

    def _score(self, observations: Any, masks: Any) -> MoveScores:
        if masks is None:
            masks = masks_of(torch.as_tensor(observations).cpu().numpy(), self.rules)
        return score_moves(
            self.network, observations, (masks if isinstance(masks, Tensor) else np.asarray(masks)).reshape(-1, ACTIONS)
        )

    @staticmethod
    def _choose(scores: MoveScores, log_probabilities: Tensor, deterministic: bool) -> np.ndarray:
        # The Gumbel trick. The noise is bounded, so a move of probability 0 is never chosen.
        noise = 0 if deterministic else -torch.rand(len(log_probabilities)).clamp_min(1e-20).log().neg().log()
        return scores.best(log_probabilities.detach().cpu() + noise)

    def _value_to_learn(self, scores: MoveScores, taken: np.ndarray) -> Tensor:
        return scores.values()

    def forward(self, obs: Any, deterministic: bool = False, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        scores = self._score(obs, action_masks)
        log_probabilities = scores.log_probabilities()
        chosen = self._choose(scores, log_probabilities, deterministic)
        return scores.actions[chosen], scores.values()[:, None], log_probabilities[chosen]

    def evaluate_actions(self, obs: Any, actions: Tensor, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        scores = self._score(obs, action_masks)
        log_probabilities = scores.log_probabilities()
        taken = np.flatnonzero((scores.actions == actions.index_select(0, scores.games)).cpu())
        if len(taken) != scores.size:
            raise ValueError("an action to evaluate is not among those that its mask allows")
        entropy = -scores.sum_by_game(log_probabilities.exp() * log_probabilities)
        return self._value_to_learn(scores, taken)[:, None], log_probabilities[taken], entropy

    def predict_values(self, obs: Any) -> Tensor:
        return self._score(obs, None).values()[:, None]

    def _predict(self, observation: Any, deterministic: bool = False, action_masks: Any = None) -> Tensor:
        return self(observation, deterministic, action_masks)[0]

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        logits = self._score(obs, action_masks).all_logits()
        return self.action_dist.proba_distribution(logits)

    def export(self, path: files.PathLike) -> None:
        """Save the network as a model file, which `silvergold_agents.load` and the arena open."""
        players = next(n for n, shape in OBSERVATION_SHAPES[0].items() if shape == self.observation_space.shape)
        save_model(self.network, path, players, self.rules)


def save_model(network: nn.Module, path: files.PathLike, players: int = 2, rules: RulesLike | None = None) -> None:
    """Save a network that was trained for this table as a model file, which `silvergold_agents.load` opens.

    `rules` are by default a `PlacementNetwork`'s own, or else the standard ones.
    """
    own = network.rules if isinstance(network, PlacementNetwork) else "standard"
    rules = Rules.load(own if rules is None else rules)
    model_file(network, [(rules.check_players(players), rules)]).save(path)


def model_file(network: nn.Module, tables: list[tuple[int, Rules]], reference: str | None = None) -> ModelFile:
    """`reference` is how the user named a network of their own."""
    if reference is None and type(network) is PlacementNetwork:
        return ModelFile("placement", weights_of(network), dataclasses.asdict(network.settings), tables)
    reference = reference or f"{type(network).__module__}:{type(network).__qualname__}"
    return ModelFile("own", weights_of(network), {"network": reference}, tables)
