"""The table says what happened, and what a model thinks."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from browsing import button, idle, let_pass, moves, place_by_keyboard, press, spot, table, take_turn, wait_for
from tabletop import player, position
from tavern import FIELD, running_server, with_people

pytestmark = pytest.mark.browser


def texts(page, selector):
    idle(page)
    return [re.sub("[\u2068\u2069]", "", text) for text in page.locator(selector).all_text_contents()]


def test_every_event_is_announced_once_for_each_seat_and_is_in_the_list_of_moves(visit):
    start = position(player("aab/..b"), player("aa", hand=["X5"] * 3), player("aa"), drawn="I3", deck=["I2"] * 5)
    page = visit(with_people(start, 0, 2))
    press(page, "Show my cards")
    place_by_keyboard(page)
    first = "Stars complete, worth 2! Earned a card."
    second = "Stars complete, worth 2! No card is earned, as the hand is now full. Every goal is complete. Last round!"
    third = "Stars complete, worth 2! Earned a card. Every goal is complete."
    wait_for(page, "pass")
    press(page, "Show my cards")
    place_by_keyboard(page)
    assert texts(page, ".headline p") == [f"Player 1: {first}", f"Easy: {second}", f"Player 3: {third}"]
    told = [
        f"Player 1: the drawn I3 on a1 b1 c1. Score +6. {first}",
        f"Easy: the drawn I2 on a1 b1. Score +4. {second}",
        f"Player 3: the drawn I2 on a1 b1. Score +4. {third}",
    ]
    assert texts(page, "[role=log] p") == told
    page.reload()
    press(page, "Moves")
    assert (texts(page, "dialog li"), texts(page, ".headline p")) == (told, [])


def test_the_last_move_is_announced_before_the_result_says_that_the_island_is_finished(visit):
    page = visit(position(player("aa")))
    place_by_keyboard(page)
    let_pass(page, 2000)
    assert texts(page, ".headline p") == ["Stars complete, worth 2! Earned a card. Every goal is complete."]
    expect(page.locator("dialog")).to_have_count(0)
    let_pass(page, 400)
    expect(page.locator("dialog")).to_contain_text("The island is finished")


def test_hints_say_which_card_they_mean_and_a_hint_to_strike_has_words(visit):
    page = visit(position(player("..", hand=["I2"], goals={"O4": 1}), drawn="X5", goal_rule="collect"))
    press(page, "Hint")
    assert sorted(texts(page, ".advice .source")) == ["Hand", "Strike"]
    press(page, page.locator(".advice", has_text="Strike"))
    expect(page.get_by_role("status")).to_contain_text("press Strike: discard X5")


def test_a_solo_review_says_which_card_was_meant_and_exactly_what_the_move_cost(visit):
    page = visit(position(player("aaa/...", hand=["I3"]), deck=[]))
    page.mouse.click(*spot(page, "a2"))
    press(page, page.get_by_role("link", name="Review"))
    card = page.locator(".costliest article")
    expect(card).to_contain_text("cost exactly 6 pts")
    assert texts(page, ".costliest figcaption small") == ["The drawn I2", "I3 from the hand"]
    expect(page.get_by_role("status")).to_contain_text("From turn 1 on, the figures are exact")


def test_how_to_play_follows_the_preset_on_the_start_screen(visit):
    page = visit()
    page.get_by_role("combobox", name="Rules").select_option("collect")
    press(page, "How to play")
    for words in ("Each goal is a shape and a number", "limit of a hand", "share the win", "Dashed land"):
        expect(page.locator("dialog")).to_contain_text(words)
    page.keyboard.press("Escape")
    page.get_by_role("combobox", name="Rules").select_option("rulebook")
    press(page, "How to play")
    expect(page.locator("dialog")).to_contain_text("only the drawn card is played")


def test_three_goals_at_once_say_how_many_cards_they_earn(visit):
    page = visit(position(player("abc/d..", hand=["X5"] * 2), drawn="I3"))
    place_by_keyboard(page)
    assert texts(page, ".headline p")[0].endswith("worth 1! Earned 1 of 3 cards, as the hand is now full.")


def test_a_watcher_sees_what_their_own_run_thinks_and_a_review_that_is_not_about_them(visit, client):
    start = position(player("aa../....", hand=["X5"] * 3), player("a./..", goals={"moon": 1}), deck=["I2"])
    page = visit(with_people(start, agent="runs/mine"))
    button(page, "Pause").click()
    for move in range(2):
        press(page, "Step" if move else "Thoughts")
        seen = client.get(page.url.replace("#/game", "api/games") + f"/insight/{move}").json()
        for made in range(2):
            if made:
                press(page, "Step")
            assert (moves(page), len(texts(page, ".board .piece"))) == (move + made, made)
            expect(page.locator(".own h2")).to_contain_text(f"({move + 1})")
            assert texts(page, ".board .likelihood") == [f"{likely:.0%}" for likely in seen["cells"] if likely >= 0.02]
            best = seen["moves"][0]
            assert texts(page, ".advice[aria-pressed=true] .figures > *") == [
                f"wins {best['chance']:.0%}",
                f"picks {best['probability']:.0%}",
            ]
    for words in ("to cover the cell", "the move that is selected", "this same model in every seat"):
        expect(page.locator(".legend")).to_contain_text(words)
    press(page, page.get_by_role("link", name="Review"))
    press(page, "See what a model thinks")
    expect(page.locator(".thoughts")).to_contain_text("how likely its network is")
    page.get_by_label("Whose thoughts").select_option(label="Easy")
    expect(page.locator(".thoughts")).to_contain_text("when asked 48 times")
    assert texts(page, ".thoughts .likelihood") == ["100%", "100%"]
    assert not re.search(r"\b(you|your|my|again from)\b", page.locator("main").inner_text(), re.IGNORECASE)


@pytest.mark.parametrize("chances", [(0.5, 0.6, 0.4), (0.6, 0.5, 0.4)])
def test_hints_and_thoughts_explain_a_first_move_that_does_not_show_the_highest_chance(visit, chances):
    def revalue(route):
        answer = route.fetch().json()
        for move, chance in zip(answer if isinstance(answer, list) else answer["moves"], chances, strict=True):
            move["chance"] = chance
        route.fulfill(json=answer)

    for game, control in ((FIELD, "Hint"), (with_people(FIELD, agent="ppo"), "Thoughts")):
        page = visit(game)
        page.route(re.compile("/hint$|/insight/"), revalue)
        button(page, control).click()
        expect(page.locator(".advice b")).to_have_text([f"wins {chance:.0%}" for chance in chances])
        assert ("rough estimate" in "".join(texts(page, ".hints"))) == (chances[0] < chances[1])


def test_an_error_goes_once_the_next_move_is_made(visit, complaints):
    page = visit(FIELD)
    page.route("**/move", lambda route: route.fulfill(status=500, json={"kind": "disk", "message": ""}), times=1)
    place_by_keyboard(page)
    expect(page.get_by_role("alert")).to_contain_text("The disk may be full")
    take_turn(page, place_by_keyboard)
    expect(page.get_by_role("alert")).to_be_hidden()
    assert "500" in complaints.pop()


def test_the_page_says_that_a_run_is_untrained_for_the_game_and_that_medium_plays_once_it_is_gone(visit, tmp_path):
    shutil.copytree(Path(__file__).parents[2] / "formats" / "run-1", tmp_path / "runs" / "mine")
    with running_server(tmp_path / "games", "--port", 0) as address:
        page = visit(["runs/mine"], address=address, rules="collect")
        expect(page.get_by_role("alert")).to_contain_text("was not trained for these rules with this many players")
        let_pass(page, 750)
        assert texts(page, ".own h2") == ["runs/mine"]
        shutil.rmtree(tmp_path / "runs")
        let_pass(page, 750)
        expect(page.get_by_role("alert")).to_contain_text("so Medium plays that seat")
        assert (moves(page), texts(page, ".own h2")) == (2, ["Medium for runs/mine"])


def test_each_tip_fits_its_turn_and_the_box_says_whether_tips_will_come(visit):
    def box():
        press(page, page.get_by_role("link", name="Start screen"))
        return page.get_by_label("Teach me")

    page = visit(position(player("aaaa/bbbb/cccc"), deck=["I2"] * 2), tips=True)
    take_turn(page, place_by_keyboard)
    expect(page.locator(".tip")).to_contain_text("must share an edge")
    press(page, "Got it")
    expect(page.locator(".tip p")).to_have_text(re.compile("M to mirror it.$"))
    for teaching in (False, True):
        expect(box()).to_be_checked(checked=not teaching)
        page.get_by_label("Teach me").set_checked(teaching)
        page.go_back()
        expect(table(page)).to_be_visible()
        expect(page.locator(".tip p")).to_have_count(int(teaching))
    assert "last move" not in page.locator("main").inner_text()
    take_turn(page, place_by_keyboard)
    for part in (".tip", ".status"):
        expect(page.locator(part)).to_contain_text("This is your last move")
    take_turn(page, place_by_keyboard)
    expect(box()).not_to_be_checked()


def test_a_solo_review_leaves_out_forced_strikes_and_marks_the_exact_part(visit):
    page = visit(position(player("aaaa"), deck=[*["X5"] * 3, "I2"]))
    while take_turn(page, place_by_keyboard):
        pass
    press(page, page.get_by_role("link", name="Review"))
    expect(page.get_by_role("status")).to_contain_text("Forced strikes are left out")
    assert (texts(page, ".stop small"), texts(page, ".voyage .exact")) == (["1", "5"], ["Exact"])
