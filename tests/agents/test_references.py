"""An exception in the user's own code keeps its traceback, and a mistake of the user's has none."""

import pytest

import silvergold_agents
from silvergold_agents.arena import AgentError, play_match
from silvergold_agents.references import users_traceback


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("contestants:Raises", 'raise KeyError("no idea")'),
        ("contestants:Miscounts", "masks.reshape(7, 7)"),
        ("contestants:cannot_be_built", 'raise KeyError("no weights")'),
        ("contestants:refuses", 'raise ValueError("not today")'),
    ],
)
def test_the_traceback_of_an_agent_of_the_users_own_is_kept(name, line):
    with pytest.raises(AgentError) as raised:
        play_match([name, "random"], 2)
    assert line in users_traceback(raised.value)


def test_so_is_that_of_a_module_that_raises_as_it_is_imported(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "needs_more.py").write_text("import no_such_library\n")
    with pytest.raises(ValueError, match="cannot import") as raised:
        silvergold_agents.load("needs_more:Agent")
    assert 'needs_more.py", line 1' in users_traceback(raised.value)


@pytest.mark.parametrize("name", ["no_such_module:Agent", "contestants:Missing", "contestants:Illegal", "optimal"])
def test_a_mistake_has_no_traceback(name):
    with pytest.raises(ValueError) as raised:
        play_match([name, "random"], 2)
    assert users_traceback(raised.value) is None
