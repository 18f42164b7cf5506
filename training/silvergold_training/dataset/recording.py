"""Playing the games of a dataset, and laying them out as episodes."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import gymnasium
import minari
import numpy as np
from gymnasium import spaces
from minari.data_collector import EpisodeBuffer

from silvergold_agents import Agent, resolve
from silvergold_agents.references import users_code
from silvergold_env import Rules, __version__, observation_space
from silvergold_env.game.seeds import agent_seed, derive_seed
from silvergold_training.dataset.store import write_dataset

_GAMES_AT_ONCE = 200
_NO_LIMIT = 10**6  # of a game's moves, since d3rlpy needs a number


def _game(env: gymnasium.Env, agent: Agent, seed: int) -> EpisodeBuffer:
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


def _joined(number: int, games: Sequence[Any], moves: slice, seen: slice) -> EpisodeBuffer:
    """Some of the moves and observations of games that follow each other. Only the last has its final observation."""
    planes, masks = (
        np.concatenate([*(game.observations[key][:-1] for game in games), games[-1].observations[key][-1:]])[seen]
        for key in ("observation", "action_mask")
    )
    columns: dict[str, Any] = {
        key: np.concatenate([getattr(game, key) for game in games])[moves]
        for key in ("actions", "rewards", "terminations", "truncations")
    }
    infos: Any = {"action_mask": masks.astype(np.uint8)}
    return EpisodeBuffer(number, observations=planes.astype(np.uint8), infos=infos, **columns)


def _flattened(batches: Iterable[Sequence[EpisodeBuffer]], games: int) -> Iterator[list[EpisodeBuffer]]:
    """All the games in one episode, as D4RL has them, and the very last move in a second.

    d3rlpy joins the episodes with their final observations left in, so with an episode for each game it would pair
    moves with the wrong observations. TorchRL needs those final observations, and two episodes.
    """
    for batch in batches:
        games -= len(batch)
        yield [_joined(0, batch, slice(None if games else -1), slice(-1))]
    yield [_joined(1, batch, slice(-1, None), slice(-2, None))]


def record_dataset(
    name: str,
    agent: str,
    games: int,
    seed: int,
    rules: Rules,
    options: Mapping[str, Any],
    flat: bool,
    progress: Callable[[int, int], None],
) -> minari.MinariDataset:
    """Games from the agent's seat. `options` are the environment's. A failure leaves no dataset."""
    player, opponent = resolve(agent), resolve(options["opponent"])
    env_id = f"silvergold_env:SilverGold-v{rules.version}"
    # Minari keeps the options as JSON.
    kept = {**options, "rules": rules.preset or rules.to_dict(), "illegal_move": "raise", "opponent": opponent.name}
    played: dict[str, Any] = kept | {"opponent": opponent, "mask_in_observation": True}
    env = gymnasium.make(env_id, _NO_LIMIT if flat else None, **played)
    assert env.spec is not None
    spec = dataclasses.replace(env.spec, kwargs=env.spec.kwargs | kept | {"mask_in_observation": not flat})
    mover = player(options["players"], rules, agent_seed(seed))

    def batches() -> Iterator[list[EpisodeBuffer]]:
        for first in range(0, games, _GAMES_AT_ONCE):
            numbers = range(first, min(first + _GAMES_AT_ONCE, games))
            yield [_game(env, mover, derive_seed(seed, "dataset", number)) for number in numbers]
            progress(numbers.stop, games)

    about = {
        "algorithm_name": player.name,
        "description": f"{games} games of {player.name}, by silvergold {__version__} with seed {seed}.",
        "agent_digest": player.digest,
        "opponent_digest": opponent.digest,
    }
    high = observation_space(options["players"], rules.version).high.astype(np.uint8)  # TorchRL has no int8
    seen = spaces.Box(0, high, dtype=np.uint8) if flat else env.observation_space
    episodes = _flattened(batches(), games) if flat else batches()
    return write_dataset(name, episodes, (seen, env.action_space), spec, about)
