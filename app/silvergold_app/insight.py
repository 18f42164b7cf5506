"""What an agent thinks of a position: where it is likely to place a card, its best moves, and what it expects."""

import collections
from typing import NamedTuple

import numpy as np

from silvergold_agents.interface import Agent, Analyst
from silvergold_app.roster import BEST_MOVES, Roster, advise, ask, blaming
from silvergold_env import ACTIONS, Game, decode_action
from silvergold_env.engine.bits import CELLS
from silvergold_env.engine.state import DRAWN_SLOT
from silvergold_env.game.words import card_of

_SEARCHES, _QUESTIONS = 6, 48


class Candidate(NamedTuple):
    """`chance` and `score` are as in `Advice`, and None for an agent that cannot analyse."""

    action: int
    probability: float
    chance: float | None = None
    score: float | None = None


class Insight(NamedTuple):
    cells: list[float]  # the probability that the agent's move covers each
    moves: list[Candidate]  # the likeliest first, and among equals the one that it prefers
    samples: int | None  # how often the agent was asked, unless it has probabilities of its own


def look_inside(roster: Roster, name: str, game: Game, seed: int = 0) -> Insight:
    agent = roster.build(name, game, seed)
    with blaming(name):
        probabilities, samples = _probabilities(roster, name, agent, game)
        cells = np.zeros(CELLS)
        alike: dict[tuple, float] = collections.defaultdict(float)
        actions: dict[tuple, int] = {}
        for action in np.flatnonzero(probabilities * game.action_mask()).tolist():
            cells[game.cells(action)] += probabilities[action]
            alike[effect := _effect(game, action)] += float(probabilities[action])
            actions.setdefault(effect, action)
        advice = (
            {_effect(game, each.action): each for each in advise(agent, game)} if isinstance(agent, Analyst) else {}
        )
        moves = []
        for effect in sorted(advice | actions, key=lambda each: -alike[each])[:BEST_MOVES]:
            if isinstance(agent, Analyst):
                action, chance, score = advice.get(effect) or advise(agent, game, only=actions[effect])[0]
                moves.append(Candidate(int(action), alike[effect], float(chance), float(score)))
            else:
                moves.append(Candidate(actions[effect], alike[effect]))
    return Insight(cells.tolist(), moves, samples)


def _probabilities(roster: Roster, name: str, agent: Agent, game: Game) -> tuple[np.ndarray, int | None]:
    """A policy network's own. For any other agent, the share of its answers when it is asked again and again."""
    if policy := getattr(agent, "action_probabilities", None):
        return policy(game.observe(game.to_move)[None], game.action_mask()[None])[0], None
    if isinstance(agent, Analyst):  # a search gives one answer for each seed, and takes a while
        others = (roster.build(name, game, seed) for seed in range(1, _SEARCHES))
        answers = np.concatenate([ask(each, game) for each in (agent, *others)])
    else:
        answers = ask(agent, game, _QUESTIONS)
    return np.bincount(answers, minlength=ACTIONS) / len(answers), len(answers)


def _effect(game: Game, action: int) -> tuple:
    """The same for two actions that only take equal cards from different hand slots."""
    placement = decode_action(action)
    return (card_of(game, placement.slot), placement.slot == DRAWN_SLOT, *game.cells(action)) if placement else ()
