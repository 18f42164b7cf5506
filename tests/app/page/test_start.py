"""The start screen: the form, the kept games and the record."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from browsing import button, idle, let_pass, middle, press, table
from silvergold_app.web.server import GAMES_A_PAGE
from tavern import FIELD, deal, running_server

pytestmark = pytest.mark.browser

FORMATS = Path(__file__).parents[2] / "formats"


@pytest.fixture(scope="module")
def old_games(tmp_path_factory):
    """A server with two games that release 0.1.0 kept, four copies of the finished one, and a damaged one."""
    folder = tmp_path_factory.mktemp("old") / "games"
    shutil.copytree(FORMATS / "kept-games-1", folder)
    for digit in "1234":
        shutil.copy(folder / "bffe7f59b17b8a2b.json", folder / f"{digit * 16}.json")
    (folder / f"{'0' * 16}.json").write_text("{")
    (folder.parent / "third.yaml").write_text("first_player: 2")
    with running_server(folder, "--port", 0, "--rules", "third.yaml", "--players", 3) as address:
        yield address


def test_every_kept_game_is_listed_and_a_double_click_deletes_one_which_can_be_undone(visit, old_games):
    page = visit(address=old_games)
    rows, record = page.locator(".kept li"), page.locator(".kept tr").last.locator("th, td")
    count = rows.count()
    assert page.locator(".kept ul").evaluate("(list) => list.scrollHeight <= list.clientHeight")
    expect(rows.filter(has_text="This kept game is damaged")).to_have_count(1)
    finished = rows.filter(has_text="Finished")
    expect(finished).to_have_count(5)
    assert finished.first.locator(".names > *").all_inner_texts() == ["You: 3", "Easy: 3"]
    expect(finished.first).to_contain_text("Your own")
    expect(record).to_have_text(["Easy", "0", "1", "0", "0"])
    for undone in (True, False):
        bin = finished.first.get_by_role("button", name="Delete this game")
        bin.scroll_into_view_if_needed()
        point = middle(bin)
        let_pass(page)
        for _ in range(2):
            page.mouse.click(*point)
            let_pass(page, 200)
        if undone:
            press(page, "Undo")
        page.reload()
        expect(rows).to_have_count(count if undone else count - 1)
    expect(record).to_have_text(["Easy", "0", "1", "0", "0"])


@pytest.mark.parametrize(("first", "removed", "begins"), [(None, 3, 0), ("2", 3, 0), ("2", 2, 1)])
def test_a_game_begins_whichever_seat_is_removed(visit, old_games, first, removed, begins):
    page = visit(address=old_games)
    if first:
        page.get_by_label("Who begins").select_option(first)
    press(page, f"Remove seat {removed}")
    expect(page.get_by_label("Who begins")).to_have_value(str(begins))
    press(page, "Set sail")
    expect(table(page)).to_have_attribute("data-state", "agent" if begins else "aiming")


def test_a_run_in_the_runs_folder_is_offered_as_a_rival(visit):
    page = visit()
    page.get_by_role("radio", name="runs/mine").click()
    press(page, "Set sail")
    expect(page.locator(".rival h2")).to_contain_text("runs/mine")


def test_a_wrong_file_is_called_no_saved_game_and_a_faulty_one_says_why(visit, complaints):
    page = visit()
    for content, words in ((b'{"name": "x"}', "not a saved game"), (b'{"format": 1, "start": 1}', "fault")):
        page.locator("[type=file]").set_input_files({"name": "a.json", "mimeType": "text/plain", "buffer": content})
        expect(page.get_by_role("alert")).to_contain_text(words)
        idle(page)
        assert "400" in complaints.pop()


def test_older_games_come_a_page_at_a_time(visit, client):
    for _ in range(GAMES_A_PAGE + 1):
        deal(client, None)
    page = visit()
    expect(page.locator(".kept li")).to_have_count(GAMES_A_PAGE)
    press(page, page.get_by_role("button", name="Show older games"))
    links = page.locator(".kept li a").evaluate_all("(links) => links.map((link) => link.hash)")
    assert len(set(links)) == len(links) > GAMES_A_PAGE


def test_the_page_needs_the_token_once_and_takes_it_out_of_the_address(visit, address, complaints):
    page = visit()
    assert "token" not in page.url and page.context.cookies() == []
    page.reload()
    expect(page.locator("form")).to_be_visible()
    page.evaluate("localStorage.clear()")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("open the whole address")
    assert "403" in complaints.pop()


def test_a_failed_save_says_so(visit, client, complaints):
    page = visit(FIELD)
    client.delete(page.url.replace("#/game", "api/games"))
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("The game was not saved. That game is no longer kept.")
    assert "404" in complaints.pop()
