"""Whatever is written can be read, and saving changes nothing but a file's contents."""

import os
import stat

import pytest

import silvergold_env as sg
from silvergold_env.io import files

posix = pytest.mark.skipif(os.name != "posix", reason="links, modes and pipes differ on this system")
BOTH = pytest.mark.parametrize(
    ("write", "read"), [(files.write_json, files.read_json), (files.write_yaml, files.read_yaml)], ids=["json", "yaml"]
)


@BOTH
def test_any_text_comes_back_as_it_was_written(tmp_path, write, read):
    value = {"texts": ["no\u00a0break", "\u200fmarked", "tab\t", "null", "\udc80", "\u0637\u0644\u0627", "end\x1a"]}
    write(tmp_path / "file", value)
    assert read(tmp_path / "file") == value


@BOTH
def test_what_could_not_be_read_is_not_written(tmp_path, monkeypatch, write, read):
    write(path := tmp_path / "file", ["kept"])
    monkeypatch.setattr(files, "MAX_TEXT_BYTES", 1000)
    for value, cause in ((["x"] * 1000, "larger than the limit"), (eval("[" * 40 + "]" * 40), "nested more than")):
        with pytest.raises(ValueError, match=f"file: .*{cause}"):
            write(path, value)
    assert read(path) == ["kept"]


def test_a_replay_refuses_details_that_its_file_could_not_hold():
    with pytest.raises(ValueError, match=r"details .* nested more than"):
        sg.Replay(sg.Game(), [], ["me", "you"], {"deep": eval("[" * 32 + "]" * 32)})


def test_only_aliases_count_against_the_limit_of_values(monkeypatch):
    monkeypatch.setattr(files, "MAX_VALUES", 10)
    assert files.parse_yaml("- x\n" * 100) == ["x"] * 100
    with pytest.raises(ValueError, match="counting aliases"):
        files.parse_yaml("[&a [x,x,x,x,x,x,x,x,x], &b [*a,*a,*a,*a,*a], [*b,*b,*b,*b]]")


@pytest.mark.slow
def test_rules_and_games_with_tens_of_thousands_of_islands_are_read_back(tmp_path):
    island = sg.Game(seed=0).to_dict()["players"][0]["island"]
    files.write_yaml(tmp_path / "rules.yaml", (rules := sg.Rules(islands=[island] * 12_000)).to_dict())
    assert sg.Rules.load(tmp_path / "rules.yaml") == rules
    (game := sg.Game(rules=sg.Rules(islands=[island] * 40_000))).save(tmp_path / "game.json")
    assert sg.Game.load(tmp_path / "game.json").to_dict() == game.to_dict()


@posix
def test_saving_goes_through_a_link_and_keeps_the_mode(tmp_path):
    (tmp_path / "store").mkdir()
    link, target = tmp_path / "latest.json", tmp_path / "store/game.json"
    link.symlink_to("store/game.json")
    sg.Game(seed=0).save(link)
    target.chmod(0o640)
    sg.Game(seed=1).save(link)
    assert (link.is_symlink(), stat.S_IMODE(target.stat().st_mode)) == (True, 0o640)
    assert sg.Game.load(target).to_dict() == sg.Game(seed=1).to_dict()


@posix
def test_saving_to_a_pipe_writes_into_it(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        files.write_json(pipe, [1])
        assert (files.parse_json(reader.read()), pipe.is_fifo()) == ([1], True)


@posix
def test_a_name_of_the_greatest_length_can_be_saved(tmp_path):
    files.write_json(path := tmp_path / ("n" * 255), [1])
    assert files.read_json(path) == [1]
