"""Text and pictures."""

import io
import sys

import numpy as np
import pytest
from PIL import ImageFont

import silvergold_env as sg
from silvergold_env import render
from silvergold_env.game.rules import SYMBOLS
from silvergold_env.render import island, stencils
from silvergold_env.render.scene import read_scene
from tabletop import PLAYERS, after, covering, player, position, positions_of, small_rules, typed_game


def grey(game, **options):
    return render.picture(game, **options).convert("L").tobytes()


both_views = pytest.mark.parametrize("show", [render.text, grey])


def test_the_text_of_a_small_game():
    game = typed_game(player("aab/b.b", ["L3", None, "O4"]), drawn="I2", deck=["T4", "I3", "I2"])
    game.play(covering(game, "a1 b1"))
    assert render.text(game, names=["me"], highlight=[1]).splitlines() == [
        "me to move  |  deck 1",
        "",
        "me: -1 (to move)",
        "  a b c d e f g h  strikes 0",
        "1 # @ ^ ~ ~ ~ ~ ~  * star     2/2   +2",
        "2 ^ . ^ ~ ~ ~ ~ ~  ^ triangle 0/3   -3",
        *(f"{row} ~ ~ ~ ~ ~ ~ ~ ~" for row in range(3, 9)),
        "",
        "drawn: I3  1: L3    2: T4    3: O4",
        "# # #      #        # # #    # #",
        "           # #        #      # #",
    ]


def test_the_heading_follows_the_last_round_to_a_shared_win():
    game, headings = typed_game(player("aa"), player("aa"), player("aaa")), []
    for _ in range(3):
        game.play(covering(game, "a1 b1"))
        headings.append(render.text(game, names=["A", "B", "C"]).split("  |")[0])
    assert headings == ["Last round: B to move", "Last round: C to move", "Game over: A and B share the win"]


@pytest.mark.parametrize("players", PLAYERS)
@pytest.mark.parametrize("rules", ["standard", "collect", small_rules()])
def test_frames_keep_one_size_that_suits_video_and_each_move_shows(players, rules):
    frames = [render.picture(game) for game in positions_of(sg.Game(players, rules, seed=1))]
    ((width, height),) = {frame.size for frame in frames}
    assert width % 16 == height % 16 == 0
    assert len({hash(frame.tobytes()) for frame in frames}) == len(frames)


@both_views
def test_a_seat_sees_its_own_hand_and_only_the_size_of_the_others(show):
    first, second, shorter = (
        typed_game(player("aa", ["I2"]), player("aa", hand)) for hand in (["O4", "X5"], ["T4", "I3"], ["O4"])
    )
    assert show(first, seat=0) == show(second, seat=0) != show(shorter, seat=0)
    assert show(first, seat=1) != show(second, seat=1)
    assert show(first) != show(second)


@both_views
def test_everything_public_shows_without_colour(show):
    seats = [player("aa."), player("a.a"), player("aa.."), player("aa.", strikes=1), player("aa.", goals={"moon": 2})]
    games = [typed_game(seat) for seat in seats] + [typed_game(seats[0], drawn="O4"), typed_game(seats[0], deck=[])]
    assert len({show(game) for game in games}) == len(games)


def test_the_outlines_of_placed_shapes_show():
    across, down = ([["a1", "b1"], ["a2", "b2"]], [["a1", "a2"], ["b1", "b2"]])
    pictures = {grey(sg.Game.from_dict(position(player("..a/..") | {"placed": placed}))) for placed in (across, down)}
    assert len(pictures) == 2


def test_every_symbol_has_an_outline_of_its_own():
    symbols = [(name, 0) for name in SYMBOLS] + [("mine", goal) for goal in range(8)]
    masks = [np.array(island.symbol(name, goal, 24)[0]) > 127 for name, goal in symbols]
    for index, mask in enumerate(masks):
        assert all((mask ^ other).sum() > 30 for other in masks[:index])


def test_the_highlight_lies_on_the_island_of_the_last_mover():
    for moves, last_mover in ((1, 0), (3, 2), (99, after(99, players=3).to_move)):
        scene = read_scene(after(moves, players=3), None, None, [5])
        assert [seat for seat, shown in enumerate(scene.seats) if shown.highlight] == [last_mover]


def test_each_mode_of_the_environment_shows_the_last_move(capsys):
    shown, action = {}, sg.Game(seed=0).legal_actions()[0]
    for mode in ("ansi", "rgb_array", "human"):
        env = sg.env(render_mode=mode)
        env.reset(seed=0)
        env.step(action)
        shown[mode] = capsys.readouterr().out if mode == "human" else env.render()
    cells = sg.Game(seed=0).cells(action)
    assert shown["ansi"] == render.text(env.game, highlight=cells)
    assert shown["human"].split() == (render.text(sg.Game(seed=0)) + "\n" + shown["ansi"]).split()
    assert np.array_equal(shown["rgb_array"], render.picture(env.game, highlight=cells))


def test_rendering_without_a_mode_warns():
    with pytest.warns(UserWarning, match="no render_mode"):
        assert render.render(after(0), None) is None


def test_names_stay_text_on_any_terminal(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii"))
    render.render(after(0), "human", names=["\x1b[2Jwiped\n", "طلا" * 500])
    printed = sys.stdout.buffer.getvalue().decode()
    assert "[2Jwiped to move" in printed
    assert "\x1b" not in printed
    assert max(map(len, printed.splitlines())) <= 80


def test_any_name_is_drawn_with_no_system_font(monkeypatch):
    truetype = ImageFont.truetype

    def built_in_only(font, *args, **options):
        if isinstance(font, str):
            raise OSError("cannot open resource")
        return truetype(font, *args, **options)

    monkeypatch.setattr(ImageFont, "truetype", built_in_only)
    stencils._font.cache_clear()
    assert grey(after(0), names=["Zoë " * 1000, ""]) != grey(after(0))
    stencils._font.cache_clear()


@pytest.mark.parametrize(
    ("options", "message"),
    [({"names": ["one"]}, "names must have 2"), ({"seat": 2}, "seat must be"), ({"highlight": [64]}, "from 0 to 63")],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        render.picture(after(0), **options)
