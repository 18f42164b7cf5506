"""Whatever the loaders are given, out comes a game that works or a `ValueError`."""

import contextlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

import silvergold_env as sg
from fuzzing import check, edited, efforts
from silvergold_env import render
from silvergold_env.io import files
from tabletop import after, positions_of

ROOT = Path(__file__).parents[3]
FORMATS = ROOT / "tests/formats"


def assert_works(game):
    for now in positions_of(game):
        assert now.state() in sg.state_space(now.players)
    assert sg.Game.from_dict(game.to_dict()).scores() == game.scores()
    assert "Game over" in render.text(game)


def game_by_rules(data):
    return sg.Game(2, sg.Rules.from_dict(data), seed=0)


def final_of_replay(data):
    return sg.Replay.from_dict(data).final()


@efforts
@pytest.mark.parametrize(
    ("sample", "load"),
    [
        (sg.Rules.load(FORMATS / "rules-0.yaml").to_dict(), game_by_rules),
        (sg.Rules.load(ROOT / "configs/rules/two-islands.yaml").to_dict(), game_by_rules),
        (sg.PRESETS["collect"].to_dict(), game_by_rules),
        (files.read_json(FORMATS / "position-1.json"), sg.Game.from_dict),
        (files.read_json(FORMATS / "game-1.json"), sg.Game.from_dict),
        (files.read_json(FORMATS / "replay-1.json"), final_of_replay),
    ],
    ids=["rules", "islands", "collect", "position", "game", "replay"],
)
def test_any_value_in_any_place(examples, sample, load):
    def loads_or_refuses(data):
        try:
            game = load(data)
        except ValueError:
            return
        assert_works(game)

    check(examples, edited(sample), loads_or_refuses)


@efforts
@pytest.mark.parametrize(("name", "load"), [("rules-0.yaml", sg.Rules.load), ("position-1.json", sg.Game.load)])
def test_any_bytes_in_any_place(examples, name, load, tmp_path):
    sample = (FORMATS / name).read_bytes()
    syntax = st.text("[]{}:,&*!|>%@`?-#'\"\\\n\t 0aUx", max_size=6).map(str.encode)

    def loads_or_refuses(edit):
        start, dropped, added = edit
        (tmp_path / name).write_bytes(sample[:start] + added + sample[start + dropped :])
        with contextlib.suppress(ValueError):
            load(tmp_path / name)

    edits = st.tuples(st.integers(0, len(sample)), st.integers(0, 20), st.binary(max_size=6) | syntax)
    check(examples, edits, loads_or_refuses)


@efforts
@pytest.mark.parametrize("rules", ["standard", "collect"])
def test_any_number_in_any_cell_of_an_observation(examples, rules):
    sample = after(6, rules=rules).observe(0)
    tables = [index for index, plane in enumerate(sg.observation_planes(2)) if plane.high > 1]

    def rebuilds_or_refuses(edit):
        planes = sample.copy()
        planes[edit[0]].flat[edit[1]] = edit[2]
        try:
            game = sg.Game.from_observation(planes, rules)
        except ValueError:
            return
        assert np.array_equal(game.observe(0), planes)
        assert_works(game)

    plane = st.sampled_from(tables) | st.integers(0, len(sample) - 1)
    check(
        examples, st.tuples(plane, st.integers(0, 63), st.integers(0, 3) | st.integers(-128, 127)), rebuilds_or_refuses
    )
