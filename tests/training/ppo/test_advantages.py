import numpy as np
import pytest

from silvergold_training import has_target, seat_advantages


def one_game(rewards, values, seats, done, last_value, last_seat, **options):
    columns = (np.array(column)[:, None] for column in (rewards, values, seats, done))
    return seat_advantages(*columns, [last_value], [last_seat], **options)[:, 0]


def test_each_seat_is_credited_with_its_own_rewards_and_values():
    # Seat 0 makes the last move, and seat 1 must get its -1 all the same.
    rewards = [[0.1, 0], [0, 0.2], [0.3, 0], [0, 0], [1, -1]]
    found = one_game(
        rewards, [0.5, -0.4, 0.6, -0.2, 0.8], [0, 1, 0, 1, 0], [0, 0, 0, 0, 1], 9, 0, gamma=0.9, gae_lambda=0.5
    )
    move_4 = 1 - 0.8
    move_3 = -1 + 0.2
    move_2 = (0.3 + 0.9 * 0.8 - 0.6) + 0.45 * move_4
    move_1 = (0.2 + 0.9 * -0.2 + 0.4) + 0.45 * move_3
    move_0 = (0.1 + 0.9 * 0.6 - 0.5) + 0.45 * move_2
    assert found == pytest.approx([move_0, move_1, move_2, move_3, move_4])


def test_nothing_leaks_from_the_next_game():
    found = one_game([[0, 0], [1, -1], [5, 0], [7, 7]], [0, 0, 3, 3], [0, 1, 0, 1], [0, 1, 0, 1], 100, 0, gae_lambda=1)
    assert found == pytest.approx([1, -1, 5 + 7 - 3, 7 - 3])


def test_at_the_end_of_a_rollout_only_the_next_mover_has_a_value_to_go_by():
    rewards = [[1, 0, 0], [0, 2, 0], [0, 0, 3], [4, 0, 0]]
    found = one_game(rewards, [10, 20, 30, 40], [0, 1, 2, 0], [0] * 4, 50, 1, gae_lambda=1)
    assert found == pytest.approx([1 + 40 - 10, 2 + 50 - 20, 0, 0])


def test_a_move_has_a_target_if_its_seat_moves_again_or_its_game_ends():
    seats = np.array([[0, 1, 2, 0, 1], [0, 1, 2, 0, 1]]).T
    done = np.array([[0, 0, 0, 0], [0, 0, 1, 0]], bool).T
    assert has_target(seats, done).T.tolist() == [[True, True, False, False], [True, True, True, False]]


def test_with_one_seat_it_is_stable_baselines3s_gae():
    import torch
    from gymnasium import spaces
    from stable_baselines3.common.buffers import RolloutBuffer

    rng = np.random.default_rng(0)
    rewards, values, done, last = (
        rng.normal(size=(20, 3)),
        rng.normal(size=(20, 3)),
        rng.random((20, 3)) < 0.2,
        rng.normal(size=3),
    )
    buffer = RolloutBuffer(20, spaces.Discrete(2), spaces.Discrete(2), "cpu", gae_lambda=0.7, gamma=0.9, n_envs=3)
    buffer.rewards[:], buffer.values[:], buffer.episode_starts[1:] = rewards, values, done[:-1]
    buffer.compute_returns_and_advantage(torch.tensor(last), done[-1])
    found = seat_advantages(rewards[..., None], values, np.zeros((20, 3), int), done, last, np.zeros(3, int), 0.9, 0.7)
    np.testing.assert_allclose(found, buffer.advantages, atol=1e-5)


def test_wrong_shapes_and_seats_are_refused():
    with pytest.raises(ValueError, match=r"rewards must be \(moves, games, players\)"):
        one_game([0], [0], [0], [0], 0, 0)
    with pytest.raises(ValueError, match="seats must be integers from 0 to 1"):
        one_game([[0, 0]], [0], [2], [0], 0, 0)
