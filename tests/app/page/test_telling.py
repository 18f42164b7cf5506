"""The table says what happened, and what a model thinks."""

import re

import pytest
from playwright.sync_api import expect

from browsing import button, idle, let_pass, moves, place_by_keyboard, press, spot, wait_for
from tabletop import player, position
from tavern import with_people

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
    second = "Stars complete, worth 2! The hand is full, so a card goes unearned. Every goal is complete. Last round!"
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


def test_a_watcher_sees_what_their_own_run_thinks_and_a_review_that_is_not_about_them(visit, client):
    start = position(player("aa../....", hand=["X5"] * 3), player("a./..", goals={"moon": 1}), deck=["I2"])
    page = visit(with_people(start, agent="runs/mine"))
    button(page, "Pause").click()
    for move in range(2):
        press(page, "Step" if move else "Thoughts")
        seen = client.get(page.url.replace("#/game", "api/games") + f"/insight/{move}").json()
        assert texts(page, ".board .likelihood") == [f"{likely:.0%}" for likely in seen["cells"] if likely >= 0.02]
        assert (
            f"runs/mine puts the chance of winning at {seen['moves'][0]['chance']:.0%}" in texts(page, ".insight p")[0]
        )
        expect(page.locator(".own h2")).to_contain_text(f"({move + 1})")
    press(page, "Step")
    assert moves(page) == 2
    press(page, page.get_by_role("link", name="Review"))
    press(page, "See what a model thinks")
    expect(page.locator(".thoughts")).to_contain_text("its network's probabilities")
    page.get_by_label("Whose thoughts").select_option(label="Easy")
    expect(page.locator(".thoughts")).to_contain_text("where Easy played")
    assert texts(page, ".thoughts .likelihood") == ["100%", "100%"]
    assert not re.search(r"\b(you|your|my|again from)\b", page.locator("main").inner_text(), re.IGNORECASE)
