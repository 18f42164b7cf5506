"""Playing with search, and keeping what the search found."""

import functools
from typing import NamedTuple

import numpy as np

from silvergold_agents.model_file import Objective
from silvergold_agents.search.gumbel import GumbelSearch, SearchResult
from silvergold_agents.search.network_rollouts import NetworkRollouts, PolicyAndValue
from silvergold_env import ACTIONS, GameBatch
from silvergold_env.game.planning import rebuilt_records
from silvergold_training.alphazero.settings import AlphaZero
from silvergold_training.ppo.advantages import has_target, seat_advantages
from silvergold_training.run.games import TrainingGames


class Targets(NamedTuple):
    """Positions, with what the network should say of them."""

    observations: np.ndarray
    masks: np.ndarray
    policies: np.ndarray
    returns: np.ndarray
    has_return: np.ndarray  # a seat's last move has none, unless its game has ended


def _search(
    batch: GameBatch, network: PolicyAndValue, objective: Objective, settings: AlphaZero, rng: np.random.Generator
) -> SearchResult:
    """The search gets games that are rebuilt from the movers' observations, and so no hidden card."""
    logits, values = network(batch.observations, batch.masks), network.values(batch.observations, batch.masks)
    allowed, noise = np.isfinite(logits), np.zeros_like(logits)
    noise[allowed] = rng.gumbel(size=allowed.sum())
    roots, seeds = rebuilt_records(batch.observations, batch.rules, 0), rng.integers(2**63, size=len(batch), dtype="u8")
    simulate = functools.partial(NetworkRollouts(network, batch.rules, objective, settings.depth), roots, seeds)
    search = GumbelSearch(settings.considered, settings.simulations, settings.value_scale, settings.search_version)
    return search(logits, values, simulate, noise)


def self_play(
    games: TrainingGames, network: PolicyAndValue, objective: Objective, settings: AlphaZero, rng: np.random.Generator
) -> tuple[Targets, int]:
    """Make `settings.moves` moves in each game. Returns their targets, and the number of simulations.

    A return is the seat's λ-return, which bootstraps from the values that the search found at its later turns.
    """
    turns = settings.moves + 1, len(games)
    observations, masks = np.zeros((*turns, *games.observation_shape), np.int8), np.zeros((*turns, ACTIONS), np.int8)
    policies, values, seats = np.zeros((*turns, ACTIONS), np.float32), np.zeros(turns), np.zeros(turns, np.int64)
    rewards, done = np.zeros((settings.moves, len(games), games.players)), np.zeros((settings.moves, len(games)), bool)
    simulations = 0
    for move in range(settings.moves):
        games.write_turns(observations[move], masks[move], seats[move])
        found = [_search(group.batch, network, objective, settings, rng) for group in games.groups]
        actions, policies[move], values[move] = map(np.concatenate, zip(*(each[:3] for each in found), strict=True))
        simulations += sum(each.simulations for each in found)
        games.play(actions, rewards[move], done[move])
    games.write_turns(observations[-1], masks[-1], seats[-1])
    values[-1] = network.values(observations[-1], masks[-1])

    trace = objective.gamma, settings.td_lambda
    returns = values[:-1] + seat_advantages(rewards, values[:-1], seats[:-1], done, values[-1], seats[-1], *trace)
    columns = observations[:-1], masks[:-1], policies[:-1], returns.astype(np.float32), has_target(seats, done)
    return Targets(*(column.reshape(-1, *column.shape[2:]) for column in columns)), simulations
