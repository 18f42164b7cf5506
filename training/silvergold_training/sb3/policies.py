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

from silvergold_agents.model_file import Objective
from silvergold_agents.moves.masks import masks_of
from silvergold_agents.networks.loading import build_network, model_file
from silvergold_agents.networks.move_scores import MoveScores
from silvergold_agents.networks.scoring import score_moves
from silvergold_env.engine.observation.versions import OBSERVATION_SHAPES
from silvergold_env.engine.state import ACTIONS, GOAL_RULES, HAND_RULES
from silvergold_env.game.rules import Rules, RulesLike
from silvergold_env.game.turn_reader import read_masks, reader_for
from silvergold_env.io import files
from silvergold_training.run.progress import OBJECTIVE
from silvergold_training.run.torch_state import ADAM

_PLAYERS: dict[Any, int] = {shape: players for players, shape in OBSERVATION_SHAPES[0].items()}


def _rules_of(observation_space: spaces.Space, given: RulesLike | None) -> Rules:
    """Our environments put their rules in their observation space. A wrapper may have made another."""
    played = getattr(observation_space, "rules", None)
    rules = Rules.load(given or played or "standard")
    if played and rules != Rules.load(played):
        raise ValueError("the rules in policy_kwargs are not those of the environment: leave them out")
    return rules


def _refuse_nan(gradient: Tensor) -> None:
    """It is called before the optimiser steps, so the weights are still good."""
    if not gradient.isfinite().all():
        raise ValueError(
            "the loss is not finite: look at the rewards and the learning rate"
            if len(gradient) > 1
            else "the advantages of a minibatch of one cannot be normalised: let batch_size divide n_steps * n_envs"
        )


class _AllowedMovesPolicy(MaskableActorCriticPolicy):
    """A policy that works on the allowed moves alone, never on all 2,049."""

    _kind: str

    def __init__(
        self,
        observation_space: spaces.Space,
        action_space: spaces.Space,
        lr_schedule: Schedule,
        rules: RulesLike | None = None,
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
            raise ValueError(
                f"{name} needs Silver & Gold's planes unchanged, with no stacked frames and no mask in them, "
                f"not a {type(observation_space).__name__} of shape {observation_space.shape}"
            )
        super().__init__(observation_space, action_space, lr_schedule, optimizer_class=optimizer_class)
        self.rules = _rules_of(observation_space, rules)
        self._last_learned: Tensor | None = None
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
        scores = score_moves(self.network, planes, masks)
        if scores.logits.isnan().any():
            raise ValueError("the network gave a logit of NaN: its weights have diverged")
        return scores

    def forward(self, obs: Any, deterministic: bool = False, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        scores = self._score(obs, action_masks)
        chosen = scores.argmax(scores.logits.detach()) if deterministic else scores.sample()
        return scores.actions[chosen], scores.values()[:, None], scores.log_probabilities()[chosen]

    def evaluate_actions(self, obs: Any, actions: Tensor, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        scores = self._score(obs, action_masks)
        _, log_probabilities, entropies = scores.evaluate(actions)
        if log_probabilities.requires_grad:
            log_probabilities.register_hook(_refuse_nan)
            self._last_learned = obs
        return scores.values()[:, None], log_probabilities, entropies

    def predict_values(self, obs: Any) -> Tensor:
        return self._score(obs, None).values()[:, None]

    def _predict(self, observation: Any, deterministic: bool = False, action_masks: Any = None) -> Tensor:
        return self(observation, deterministic, action_masks)[0]

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        return self.action_dist.proba_distribution(self._score(obs, action_masks).all_logits())

    def export(self, path: files.PathLike) -> None:
        """Save the network as a model file, which `silvergold_agents.load` and the arena open."""
        rules = self.rules
        if self._last_learned is not None:  # `set_env` and `load` change the environment, and tell the policy nothing
            reader = reader_for(rules)
            goals, hand = min(reader.rules_shown(reader.observations(self._last_learned.cpu().numpy())))
            if (GOAL_RULES[goals], HAND_RULES[hand]) != (rules.goal_rule, rules.hand_rule):
                raise ValueError(
                    f"it was built for other rules, and last learned under goal_rule {GOAL_RULES[goals]} and hand_rule "
                    f"{HAND_RULES[hand]}: name them in save_model(model.policy.network, path, players, rules)"
                )
        save_model(self.network, path, self.players, rules)


class IslandPolicy(_AllowedMovesPolicy):
    """`MaskablePPO(IslandPolicy, env)` learns from the planes alone.

    `policy_kwargs` may give either the `settings` of an `IslandNetwork` or a `network` of your own. The `rules` are
    the environment's, and are needed there only behind a wrapper that makes another observation space.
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
    players: int | None = None,
    rules: RulesLike | None = None,
    objective: Mapping[str, float] | None = None,
) -> None:
    """Save a network as a model file, which `silvergold_agents.load` opens.

    Args:
        network: One of ours, or your own.
        path: The file to write.
        players: The size of the games that it was trained on. By default it is the network's own `players`, or else 2.
        rules: Their rules. By default they are those that it was built with, or else the standard ones.
        objective: What its value predicts, which `+search` must know: so much for each point of `score` and for the
            `outcome`, and perhaps the discount `gamma`. A callback's `progress.network` knows its own.
    """
    inner = getattr(network, "_orig_mod", network)  # what `torch.compile` wrapped
    built_with = (part.rules for part in inner.modules() if isinstance(getattr(part, "rules", None), Rules))
    rules = Rules.load(next(built_with, "standard") if rules is None else rules)  # type: ignore[arg-type]
    players = getattr(inner, "players", 2) if players is None else players
    model = model_file(inner, [(rules.check_players(players), rules)])
    known = getattr(inner, OBJECTIVE, None)
    dataclasses.replace(model, objective=known if objective is None else Objective.read(objective)).save(path)
