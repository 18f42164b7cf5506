import numpy as np
import pytest

from own_training import tiny
from runs import metrics, outcome
from silvergold_training import train
from silvergold_training.run.torch_state import own_torch_state
from silvergold_training.run.trainer import trainer_of

LEAGUE = {"self": 1, "pool": 4, "random": 2, "heuristic": 1}


def test_a_league_shares_out_the_games_by_weight_and_a_list_evenly():
    for opponent, expected in (LEAGUE, [2, 8, 2, 4]), (list(LEAGUE), [4, 4, 4, 4]):
        (group,) = trainer_of(tiny(opponent=opponent)).games.groups
        assert [list(group.opponents).count(name) for name in ("self", "pool", "heuristic", "random")] == expected


def test_the_share_against_each_is_logged_and_a_stopped_league_resumes_bit_for_bit(tmp_path):
    config = tiny(opponent=LEAGUE, steps=1600, **{"pool.pfsp": 2, "pool.size": 3, "ppo.learning_rate": 1e-4})
    through = train(config, tmp_path / "through", quiet=True)
    logged = {
        name: np.mean([float(row[key]) for row in metrics(through) if row[key]])
        for name in ("pool", "random-v0", "heuristic-v0")
        for key in [f"train/share/{name}"]
    }
    assert logged["heuristic-v0"] < logged["pool"] < logged["random-v0"]
    run = train(config, tmp_path / "run", quiet=True, callback=lambda progress: progress.steps < 800)
    assert outcome(train(out=run, resume=True, quiet=True)) == outcome(through)


@pytest.mark.parametrize(("power", "expected"), [(0, [1 / 3] * 3), (2, [16 / 21, 4 / 21, 1 / 21])])
def test_pfsp_favours_the_past_selves_that_the_learner_loses_to(power, expected):
    trainer = trainer_of(tiny(opponent="pool", **{"pool.size": 3, "pool.pfsp": power}))
    league = trainer.league
    for steps in (0, 160, 320):
        league.begin_rollout(steps, 0, trainer.network)
    of_one_worker = {"pool 0": [9.5, 49], "pool 160": [29.5, 49], "pool 320": [39.5, 49]}
    assert league.end_rollout([of_one_worker] * 2) == {"share/pool": pytest.approx(78.5 / 147)}
    assert league.chances() == pytest.approx(expected, abs=0.005)
    picks = [league.begin_rollout(320, seed, trainer.network) or league.opponent_for("pool") for seed in range(600)]
    assert [picks.count(name) / 600 for name in of_one_worker] == pytest.approx(expected, abs=0.06)


def test_a_game_keeps_its_past_self_to_the_end():
    with own_torch_state(1):
        trainer = trainer_of(tiny(opponent={"pool": 1}, **{"pool.every": 1, "pool.size": 9, "ppo.moves": 5}))
        trainer.iterate()
        trainer.iterate()
    going_on = ~trainer.rollout.done.any(axis=0)
    assert going_on.any() and set(trainer.games.groups[0].opponents[going_on]) == {"pool 0"}
    assert len(trainer.league.pool) == 2
