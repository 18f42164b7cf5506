"""Recording an agent's games as a Minari dataset, for offline learning."""

import itertools
import re
import shutil
import warnings
from collections.abc import Callable
from typing import Any

import gymnasium
import minari
import numpy as np
from minari.data_collector import EpisodeBuffer
from minari.storage import get_dataset_path

import silvergold_agents
from silvergold_agents.references import users_code
from silvergold_env import Rules, __version__
from silvergold_env.game.seeds import agent_seed, derive_seed
from silvergold_env.io import fields

_GAMES_AT_ONCE = 200


def _episode(env: gymnasium.Env, agent: silvergold_agents.Agent, seed: int) -> EpisodeBuffer:
    seen, actions, rewards, is_over = [env.reset(seed=seed)[0]], [], [], False
    while not is_over:
        with users_code():
            [action] = agent.act(seen[-1]["observation"][None], seen[-1]["action_mask"][None])
        observation, reward, is_over, _, _ = env.step(action)
        seen.append(observation)
        actions.append(int(action))
        rewards.append(reward)
    return EpisodeBuffer(
        seed=seed,
        observations={key: np.stack([each[key] for each in seen]) for key in seen[0]},
        actions=actions,
        rewards=rewards,
        terminations=[False] * (len(actions) - 1) + [True],
        truncations=[False] * len(actions),
    )


def unused_name(agent: str) -> str:
    stem = re.sub(r"[^a-z0-9]+", "-", agent.lower()).strip("-")[-60:] or "agent"
    names = (f"silvergold/{stem}-v{version}" for version in itertools.count())
    return next(name for name in names if not get_dataset_path(name).exists())


def record_dataset(
    name: str, agent: str, games: int, seed: int, rules: Rules, options: dict[str, Any], progress: Callable[[int], None]
) -> minari.MinariDataset:
    """An episode for each game, from the agent's seat. `options` are the environment's. A failure leaves no dataset."""
    if not re.fullmatch(r"(\w[\w-]+/)*[\w-]+-v\d+", name):
        raise ValueError(f"a dataset's name looks like silvergold/mine-v0, and {fields.quote(name)} does not")
    if (folder := get_dataset_path(name)).exists():
        raise ValueError(f"the dataset {name} exists already, in {folder}: choose another --name")
    stored_rules = rules.preset or rules.to_dict()  # Minari keeps the environment's options as JSON
    env = gymnasium.make(
        f"silvergold_env:SilverGold-v{rules.version}",
        rules=stored_rules,
        mask_in_observation=True,
        illegal_move="raise",
        **options,
    )
    player = silvergold_agents.load(agent, options["players"], rules, agent_seed(seed))
    about = {"algorithm_name": agent, "description": f"Games of {agent}, by silvergold {__version__} with seed {seed}."}
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", r"`\w+` is set to None")  # an author and a link are the user's to add
            dataset = minari.create_dataset_from_buffers(name, [], env, jpeg_encoding=False, **about)
        for first in range(0, games, _GAMES_AT_ONCE):
            numbers = range(first, min(first + _GAMES_AT_ONCE, games))
            dataset.update_dataset_from_buffer(
                [_episode(env, player, derive_seed(seed, "dataset", n)) for n in numbers]
            )
            progress(len(numbers))
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return dataset
