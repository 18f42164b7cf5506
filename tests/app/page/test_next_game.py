"""Every way from one game into another, up to the agent's first move in it."""

import pytest
from playwright.sync_api import expect

import silvergold_env as sg
from browsing import button, let_pass, moves, place_by_keyboard, press, table, take_turn, wait_for
from tabletop import player, position
from tavern import load, with_people

pytestmark = pytest.mark.browser

# A win in one move. The games that follow it are dealt by the same rules, and last at most four moves.
TINY = {"deck": {"I2": 10}, "goals": {"star": 2}, "land": 12}
WON = with_people(position(player("aa"), player("aaa"), deck=[]) | {"rules": TINY}, 0)


def finish(page):
    while take_turn(page, place_by_keyboard):
        pass
    let_pass(page, 2400)
    expect(page.locator("dialog.result")).to_be_visible()


def check_that_the_agent_begins(page):
    expect(table(page)).to_have_attribute("data-state", "agent")
    let_pass(page, 750)
    assert moves(page) == 1


def test_five_games_in_a_row_from_the_result_dialog_alone(visit):
    page, games = visit(WON), set()
    for name in ("Take on Medium", *["Play again"] * 4, None):
        finish(page)
        games.add(page.url)
        if name:
            let_pass(page, 1000)
            page.locator("dialog").get_by_role("button", name=name).click()
            expect(page.locator("dialog")).to_have_count(0)
    assert len(games) == 6
    expect(page.locator("dialog")).to_contain_text("Medium")


@pytest.mark.parametrize("way", ["table", "review"])
def test_play_again_outside_the_dialog(visit, way):
    page = visit(WON)
    take_turn(page, place_by_keyboard)
    if way == "review":
        press(page, page.get_by_role("link", name="Review"))
        expect(page.locator(".voyage")).to_be_visible()
    press(page, "Play again")
    check_that_the_agent_begins(page)


def test_an_address_or_the_back_button_leads_out_of_any_dialog(visit, client):
    page = visit(with_people(position(player("aa"), player("aa")), 1))
    other = load(client, sg.Replay(sg.Game(seed=1), [], ["greedy", "Ann"], {"people": [1]}).to_dict())
    button(page, "How to play").click()
    page.evaluate("(id) => { location.hash = `#/game/${id}` }", other["id"])
    expect(page.locator("dialog")).to_have_count(0)
    check_that_the_agent_begins(page)
    press(page, "Moves")
    page.go_back()
    expect(page.locator("dialog")).to_have_count(0)
    check_that_the_agent_begins(page)
    assert wait_for(page, "aiming")
