"""Playing games to their end, all at once, with one batched `act` for each agent and move."""

import itertools
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from silvergold_agents.interface import Agent
from silvergold_agents.references import describe_exception, users_code
from silvergold_env import Game, GameBatch, Rules
from silvergold_env.envs.answers import WrongAnswer, read_answer
from silvergold_env.game.rules import RulesLike

NO_MOVE = -1


class AgentError(ValueError):
    """An agent raised, or gave an action that is not legal."""


class Played(NamedTuple):
    """What `play_games` found."""

    scores: np.ndarray  # (games, players): final scores, by seat
    actions: np.ndarray  # (games, moves of the longest game), and -1 after a game's end
    moves: np.ndarray  # (agents,): how many moves each agent made
    seconds: np.ndarray  # (agents,): the time inside its `act`


def _ask(agent: Agent, batch: GameBatch, rows: np.ndarray) -> tuple[np.ndarray, float]:
    """The agent's checked actions for some games of a batch, and the seconds that it took."""
    observations, masks = batch.observations[rows], batch.masks[rows]
    started = time.perf_counter()
    try:
        with users_code():
            actions = np.asarray(agent.act(observations, masks))
    except (Exception, SystemExit) as error:
        cause = f"it raised {describe_exception(error)}"
        row = next((row for row in rows if _raises_alone(agent, batch, row)), None)
        if row is None:
            row, cause = rows[0], f"{cause}, when asked about this game and {len(rows) - 1} more"
        raise WrongAnswer(cause, row) from error
    seconds = time.perf_counter() - started
    return read_answer(actions, batch, rows), seconds


def _raises_alone(agent: Agent, batch: GameBatch, row: int) -> bool:
    try:
        agent.act(batch.observations[[row]], batch.masks[[row]])
    except (Exception, SystemExit):
        return True
    return False


def _read_seating(seating: ArrayLike | None, batch: GameBatch, agents: int) -> np.ndarray:
    shape = len(batch), batch.players
    if seating is None and agents != batch.players:
        raise ValueError(f"games of {batch.players} need an agent for each seat, not {agents}")
    seating = np.broadcast_to(np.arange(agents), shape) if seating is None else np.asarray(seating)
    if seating.shape != shape or not np.isin(seating, range(agents)).all():
        raise ValueError(f"seating must have shape {shape}, and hold agents' numbers from 0 to {agents - 1}")
    return seating


def play_games(
    games: Sequence[Game],
    agents: Sequence[Agent],
    seating: ArrayLike | None = None,
    *,
    names: Sequence[str] | None = None,
    seeds: Sequence[int] | None = None,
) -> Played:
    """Play copies of these games to their end.

    Args:
        games: Games with the same players and rules.
        agents: Objects with `act`.
        seating: For each game and seat, the number of the agent that sits there. Without it, agent i holds seat i.
        names: The agents' names, for the message of an `AgentError`.
        seeds: The games' seeds, for the same message.
    """
    batch = GameBatch.from_games(games, threads=1, illegal_move="raise")
    seating = _read_seating(seating, batch, len(agents))
    every_game, playing = np.arange(len(batch)), np.ones(len(batch), bool)
    scores = np.zeros((len(batch), batch.players), np.int32)
    moves, seconds = np.zeros(len(agents), np.int64), np.zeros(len(agents))
    history: list[np.ndarray] = []
    while playing.any():
        movers = seating[every_game, batch.to_move]
        actions = np.full(len(batch), NO_MOVE, np.int16)
        for number, agent in enumerate(agents):
            rows = np.flatnonzero(playing & (movers == number))
            if not len(rows):
                continue
            try:
                actions[rows], spent = _ask(agent, batch, rows)
            except WrongAnswer as fault:
                row = fault.row
                name = type(agent).__name__ if names is None else names[number]
                game = f"game {row}" if seeds is None else f"the deal with seed {seeds[row]}"
                raise AgentError(
                    f"agent {name!r} failed at move {len(history) + 1} of {game}, in seat {batch.to_move[row]}: {fault}"
                ) from fault.__cause__
            moves[number] += len(rows)
            seconds[number] += spent
        batch.step(actions, where=playing)
        history.append(actions)
        scores[batch.done] = batch.final_scores[batch.done]
        playing &= ~batch.done
    return Played(scores, np.stack(history, axis=1), moves, seconds)


def rotations(players: int, deals: range) -> np.ndarray:
    """(deals, rotations, seats): which place of a line-up sits where. On each deal, every place gets every seat.

    Rotating keeps who follows whom, so successive deals go through all the orders around the table.
    """
    orders = [(0, *rest) for rest in itertools.permutations(range(1, players))]
    rotated = np.array([[np.roll(order, shift) for shift in range(players)] for order in orders])
    return rotated[np.array(deals, int) % len(orders)]


def by_place(scores: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Scores by game and seat, as (deals, rotations, places of the line-up)."""
    return np.take_along_axis(scores.reshape(places.shape), places.argsort(axis=-1), axis=-1)


def deal_games(seeds: Sequence[int], players: int, rules: Rules) -> dict[str, Any]:
    """The `games` and `seeds` arguments of `play_games`, with each deal once for every rotation."""
    deals = [Game(players, rules, seed) for seed in seeds]
    return {
        "games": [deal for deal in deals for _ in range(players)],
        "seeds": [seed for seed in seeds for _ in range(players)],
    }


def play_deals(agents: Sequence[Agent], seeds: Sequence[int], rules: RulesLike = "standard") -> np.ndarray:
    """Final scores (deals, rotations, agents) of one agent for each seat, with the seats rotated on every deal.

    Args:
        agents: An object with `act` for each seat.
        seeds: The deals, such as those of `evaluation_seeds`.
        rules: A preset's name, a YAML file, a mapping or a `Rules`.
    """
    players = len(agents)
    deals = deal_games(seeds, players, Rules.load(rules))
    places = rotations(players, range(len(seeds)))
    return by_place(play_games(agents=agents, seating=places.reshape(-1, players), **deals).scores, places)
