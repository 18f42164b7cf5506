"""Version 0 deals, shows and pays as it did when it was recorded."""

import pytest

import playthroughs
import silvergold_env as sg


@pytest.mark.parametrize("name", playthroughs.RECORDED)
def test_the_game_goes_as_recorded(name):
    assert playthroughs.record(name).splitlines() == (playthroughs.FOLDER / f"{name}.txt").read_text().splitlines()


def test_every_preset_has_a_recording():
    assert set(sg.PRESETS) <= set(playthroughs.RECORDED)
