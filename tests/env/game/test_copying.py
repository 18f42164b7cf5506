"""An object that is copied or unpickled is whole, and shares nothing with the original."""

import copy
import pickle

import numpy as np
import pytest

import silvergold_env as sg
from silvergold_env.sb3 import SilverGoldVecEnv


def through_read_only_buffers(value):
    """As Dask and joblib send it."""
    buffers = []
    data = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    return pickle.loads(data, buffers=[bytes(buffer.raw()) for buffer in buffers])


def through_shared_buffers(value):
    buffers = []
    return pickle.loads(pickle.dumps(value, protocol=5, buffer_callback=buffers.append), buffers=buffers)


def step_batch(batch):
    batch.step(batch.masks.argmax(axis=1))
    return batch.observations.copy()


def step_aec(env):
    if not env.agents:
        env.reset()
    seen, _, over, *_ = last = env.last()
    env.step(None if over else seen["action_mask"].argmax())
    return last


def step_parallel(env):
    if not env.agents:
        env.reset()
    return env.step(dict.fromkeys(env.agents, env.unwrapped.game.legal_actions()[0]))


def step_single(env):
    return env.reset() if env.game.is_over else env.step(env.action_masks().argmax())


def step_vector(envs):
    return envs.step(envs.action_masks().argmax(axis=1))[:3]


STEPPED = {
    "batch": (lambda: sg.GameBatch(4), step_batch),
    "aec": (sg.env, step_aec),
    "parallel": (sg.parallel_env, step_parallel),
    "single": (sg.SilverGoldGymEnv, step_single),
    "vector": (lambda: sg.SilverGoldVectorEnv(4, max_episode_steps=20), step_vector),
    "sb3": (lambda: SilverGoldVecEnv(4), step_vector),
}
DUPLICATES = [copy.copy, copy.deepcopy, through_read_only_buffers, through_shared_buffers]


@pytest.mark.parametrize("duplicate", DUPLICATES)
@pytest.mark.parametrize(("make", "step"), STEPPED.values(), ids=STEPPED)
def test_a_copy_and_then_its_original_play_the_same_games(make, step, duplicate):
    original = make()
    original.reset()
    step(original)
    twin = duplicate(original)
    np.testing.assert_equal([step(twin) for _ in range(60)], [step(original) for _ in range(60)])


class Annotated(sg.Game):
    def __init__(self):
        super().__init__(seed=0)
        self.notes = ["dealt"]


@pytest.mark.parametrize("duplicate", [sg.Game.clone, copy.deepcopy, copy.copy])
def test_a_copy_of_a_game_keeps_what_a_subclass_added(duplicate):
    game = Annotated()
    twin = duplicate(game)
    assert (type(twin), twin.notes, twin.to_dict()) == (Annotated, ["dealt"], game.to_dict())
    assert twin.notes is not game.notes


def test_a_copy_of_a_replay_has_its_own_details():
    replay = sg.Replay(sg.Game(), [], ["me", "you"], {"notes": []})
    copy.copy(replay).details["notes"].append("changed")
    assert replay.details == {"notes": []}
