import copy
import pickle

import numpy as np
import pytest

import silvergold_agents
from tabletop import after


def through_read_only_buffers(agent):
    """As Dask and other users of pickle's protocol 5 deliver an object."""
    buffers = []
    data = pickle.dumps(agent, 5, buffer_callback=buffers.append)
    return pickle.loads(data, buffers=[bytes(buffer.raw()) for buffer in buffers])


@pytest.mark.parametrize("name", ["random", "greedy", "casual", "heuristic", "ppo", "search", "master"])
def test_a_copy_of_an_agent_plays_alike_and_leaves_the_original_alone(name):
    games = [after(moves) for moves in ([25] if name in ("search", "master") else range(20))]
    turns = np.stack([game.observe(game.to_move) for game in games]), np.stack([game.action_mask() for game in games])
    agent, expected = silvergold_agents.load(name, seed=3), silvergold_agents.load(name, seed=3).act(*turns).tolist()
    copies = [
        copy.copy(agent),
        copy.deepcopy(agent),
        pickle.loads(pickle.dumps(agent)),
        through_read_only_buffers(agent),
    ]
    assert [each.act(*turns).tolist() for each in [*copies, agent]] == [expected] * 5
