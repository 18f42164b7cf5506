"""A model of Stable-Baselines3 or sb3-contrib as an agent."""

import io
import zipfile
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.common.vec_env import VecNormalize

from silvergold_agents.interface import likeliest, refuse_empty_masks
from silvergold_agents.networks.devices import find_device
from silvergold_agents.references import users_code
from silvergold_env.engine.bits import CELLS
from silvergold_env.engine.observation.versions import LAYOUTS, OBSERVATION_SHAPES
from silvergold_env.engine.state import ACTIONS
from silvergold_env.game.turn_reader import reader_for
from silvergold_env.io import fields

_PLANES, _MASK = "observation", "action_mask"
# Playing needs none of these, and they hold pickled functions, which only the same Python can read.
_SCHEDULES = dict.fromkeys(("learning_rate", "lr_schedule", "clip_range", "clip_range_vf", "exploration_schedule"))


def _arranged(planes: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Observations as a space of this shape holds them: as they are, with channels last, or flat."""
    is_channels_last = len(shape) == 3 and shape != planes.shape[1:]
    return np.moveaxis(planes, 1, -1) if is_channels_last else planes.reshape(len(planes), *shape)


def _game_of(space: Any) -> tuple[int, tuple[int, ...]]:
    """The players, and the shape of the planes, that a space stands for. Its bounds show any scaling or reordering."""
    if isinstance(space, spaces.Box):
        for layout, shapes in zip(LAYOUTS, OBSERVATION_SHAPES, strict=True):
            for players, shape in shapes.items():
                high = np.repeat([plane.high for plane in layout.observation_planes(players)], CELLS).reshape(1, *shape)
                if high.size == space.high.size and np.array_equal(_arranged(high, space.shape)[0], space.high):
                    return players, shape
    raise ValueError(
        f"its observations are a {type(space).__name__} of shape {space.shape}, and not this game's planes as they "
        "are, with channels last or flat. "
        "Write an agent that changes the planes as your wrappers did, and calls `predict`"
    )


class SB3Agent:
    """Plays the allowed move of the highest logit or Q-value, also for a model that was trained without masks."""

    def __init__(self, policy: BasePolicy, normalizer: VecNormalize | None = None) -> None:
        kinds = (MaskableActorCriticPolicy, ActorCriticPolicy)
        has_values = hasattr(policy, "q_net") or hasattr(policy, "quantile_net")
        if isinstance(policy, RecurrentActorCriticPolicy) or not (isinstance(policy, kinds) or has_values):
            raise ValueError(f"an agent needs logits or Q-values, and no memory: {type(policy).__name__} will not do")
        if policy.action_space != spaces.Discrete(ACTIONS):
            raise ValueError(f"its actions are {policy.action_space}, and this game's are Discrete({ACTIONS})")
        space = policy.observation_space
        self._takes_mask = isinstance(space, spaces.Dict) and _MASK in space.spaces
        self._is_dict = isinstance(space, spaces.Dict) and set(space.spaces) - {_MASK} == {_PLANES}
        self._space: Any = space[_PLANES] if self._is_dict else space  # type: ignore[index]
        self.players, self._shape = _game_of(self._space)
        self._policy, self._normalizer = policy, normalizer

    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        observations, masks = reader_for(None, movers_only=True)(observations, masks)
        if observations.shape[1:] != self._shape:
            raise ValueError(
                f"the model was trained with {self.players} player(s), on planes of shape {self._shape}, and cannot "
                f"read {observations.shape[1:]}"
            )
        allowed = masks != 0
        refuse_empty_masks(allowed.any(axis=1))
        if not len(masks):
            return np.empty(0, np.int64)
        inputs: Any = _arranged(observations, self._space.shape)
        if self._is_dict:
            inputs = {_PLANES: inputs} | ({_MASK: allowed.view(np.int8)} if self._takes_mask else {})
        if self._normalizer is not None:
            inputs = self._normalizer.normalize_obs(inputs)
        with users_code():
            return likeliest(np.where(allowed, self._preferences(inputs, allowed), -np.inf))

    def _preferences(self, inputs: Any, allowed: np.ndarray) -> np.ndarray:
        policy: Any = self._policy
        was_training = policy.training
        policy.set_training_mode(False)
        try:
            with torch.no_grad():
                tensors = policy.obs_to_tensor(inputs)[0]
                if isinstance(policy, MaskableActorCriticPolicy):
                    values = policy.get_distribution(tensors, allowed).distribution.logits  # type: ignore[union-attr]
                elif isinstance(policy, ActorCriticPolicy):
                    values = policy.get_distribution(tensors).distribution.logits  # type: ignore[union-attr]
                else:
                    values = policy.q_net(tensors) if hasattr(policy, "q_net") else policy.quantile_net(tensors).mean(1)
        finally:
            policy.set_training_mode(was_training)
        return values.cpu().numpy()


def _refuse_if_normalized(last_observations: Any) -> None:
    """A model keeps the last observations that it learned from, but not what its wrappers did to them."""
    planes = last_observations.get(_PLANES) if isinstance(last_observations, dict) else last_observations
    if planes is not None and (np.mod(planes, 1) != 0).any():
        raise ValueError(
            "it was trained on normalised observations, and their statistics are not in the model. Load it with its "
            "VecNormalize as `env`, and pass it to `silvergold_agents.from_sb3`"
        )


def agent_of_model(model: Any) -> SB3Agent:
    if isinstance(model, BasePolicy):
        return SB3Agent(model)
    if not isinstance(getattr(model, "policy", None), BasePolicy):
        raise ValueError(f"from_sb3 takes a Stable-Baselines3 model or policy, not {fields.quote(model)}")
    normalizer = model.get_vec_normalize_env()
    if normalizer is None or not normalizer.norm_obs:
        _refuse_if_normalized(model._last_obs)
        return SB3Agent(model.policy)
    return SB3Agent(model.policy, normalizer)


def agent_of_zip(data: bytes, players: int, device: str) -> SB3Agent:
    """Unpickles the zip. Only its policy is built: an algorithm's `load` would reseed the global generators."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        raise ValueError("it is cut off, or is not a zip that Stable-Baselines3 saved")
    found_device = find_device(device)
    try:
        saved, weights, _ = load_from_zip_file(io.BytesIO(data), custom_objects=_SCHEDULES, device=found_device)
    except ImportError as error:
        raise ValueError(f"it needs the code that it was trained with: {error}") from None
    if not saved or "policy" not in weights:
        raise ValueError("it is a zip, but not a model that Stable-Baselines3 saved")
    if missing := [key for key in ("policy_class", "policy_kwargs", "observation_space") if key not in saved]:
        raise ValueError(f"its {missing[0]} cannot be unpickled here: it needs the code that it was trained with")
    _refuse_if_normalized(saved.get("_last_obs"))
    with torch.random.fork_rng(devices=[]), users_code():
        policy = saved["policy_class"](
            saved["observation_space"], saved["action_space"], lambda _: 0.0, **saved["policy_kwargs"]
        )
    policy.load_state_dict(weights["policy"])
    agent = SB3Agent(policy.to(found_device))
    if agent.players != players:
        raise ValueError(f"it was trained with {agent.players} player(s), and cannot read the planes of {players}")
    return agent
