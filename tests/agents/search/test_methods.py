import numpy as np

import silvergold_agents
import silvergold_env as sg
from silvergold_agents.outcomes import CHANCE, OUTCOMES
from silvergold_agents.search.determinization import determinize_all
from silvergold_agents.search.sequential_halving import sequential_halving
from silvergold_env.engine.state import GAME
from tabletop import after


def test_sequential_halving_ranks_on_common_deals_within_its_budget():
    rounds = []

    def simulate(actions, first, last):
        rounds.append((sorted(actions), first, last))
        totals = np.zeros((len(actions), OUTCOMES))
        totals[:, CHANCE] = actions / 10 * (last - first)
        return totals

    assert sequential_halving(simulate, np.array([3, 7, 1, 5, 2, 8, 4, 6]), 240, 0.0).tolist() == [*range(8, 0, -1)]
    assert rounds == [([*range(1, 9)], 0, 10), ([5, 6, 7, 8], 10, 30), ([7, 8], 30, 70)]


def test_determinizations_differ_and_each_looks_like_the_real_game():
    game = after(7, players=3)
    observation, deals = game.observe(game.to_move), np.zeros(20, GAME)
    turn = silvergold_agents.load("search", 3)._read(observation, game.action_mask())
    determinize_all(turn.root, turn.seed, 0, deals)
    assert len({deal["deck"].tobytes() for deal in deals}) == len(deals)
    assert all((sg.Game._of(deal, game.rules, None).observe(0) == observation).all() for deal in deals[:, None])
