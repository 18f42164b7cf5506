"""`Rules.version` selects the observation's layout, and a new version is a file beside the old one."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium
import pettingzoo
import pytest

import silvergold_env as sg

MANUAL = Path(__file__).parents[3] / "docs/extending.md"
CHECKS = """
import gymnasium, numpy as np, pettingzoo, silvergold_env as sg
assert not sg.__file__.startswith({original!r})
old, new = (sg.Game(rules=sg.Rules(version=version), seed=0) for version in (0, 1))
for game in (old, new):
    game.play(game.legal_actions()[0])
assert old.observe(0).tobytes().hex() == {released!r}
assert [plane.name for plane in sg.observation_planes(2, version=1)][26:] == ["shared_table", "frontier"]
assert (new.observe(0)[:27] == old.observe(0)).all() and 0 < new.observe(0)[27].sum() < 13
assert new.state() in sg.state_space(2, version=1) and (new.state()[:28] == new.observe(0)).all()
assert (new.state()[28:] == old.state()[27:]).all()
assert sg.Game.from_observation(new.observe(1), new.rules).legal_actions() == new.legal_actions()
assert (sg.Game.from_dict(new.to_dict()).observe(0) == new.observe(0)).all()
for version, planes in ((0, 27), (1, 28)):
    assert pettingzoo.make("aec", f"silvergold/silver_gold-v{{version}}").state_space.shape[0] == planes + 6
    envs = gymnasium.make_vec(f"SilverGold-v{{version}}", 3, rules="choose", opponent="greedy")
    observations, infos = envs.reset(seed=0)
    for _ in range(30):
        observations, *_, infos = envs.step(infos["action_mask"].argmax(axis=1))
        assert observations.shape[1] == planes and observations in envs.observation_space
        assert (observations[0] == envs.game(0).observe(int(infos["seat"][0]))).all()
try:
    gymnasium.make("SilverGold-v0", rules=new.rules)
except ValueError as error:
    print(error)
"""


def test_an_id_names_its_version_and_an_unknown_one_is_refused():
    assert gymnasium.make("SilverGold-v0").spec.kwargs["version"] == 0
    assert pettingzoo.make("aec", "silvergold/silver_gold-v0").unwrapped.rules.version == 0
    with pytest.raises(ValueError, match="version 99 of the rules is from a newer release"):
        sg.env(version=99)
    with pytest.raises(ValueError, match="version must be"):
        sg.observation_space(2, version=99)


@pytest.mark.slow
def test_the_manuals_second_version_works_beside_the_first(tmp_path):
    source = Path(sg.__file__).parent
    package = shutil.copytree(source, tmp_path / source.name, ignore=shutil.ignore_patterns("__pycache__"))
    folder = package / "engine/observation"
    (folder / "v1.py").write_text(re.search(r'```py\n("""Version 1.*?)```', MANUAL.read_text("utf-8"), re.DOTALL)[1])
    listed = (folder / "versions.py").read_text().replace("import v0", "import v0, v1").replace("(v0,)", "(v0, v1)")
    (folder / "versions.py").write_text(listed)
    game = sg.Game(seed=0)
    game.play(game.legal_actions()[0])
    program = CHECKS.format(original=str(source), released=game.observe(0).tobytes().hex())
    variables = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert done.stdout == "the rules are version 1, and the environment is -v0\n", done.stderr
