"""Whole games in which every press that makes a move is doubled. Chromium is driven by Playwright, and Firefox, which
Playwright cannot drive as it is released, by Selenium. That needs `firefox` and `geckodriver` on the PATH."""

import itertools
import shutil
import time

import pytest
from selenium import webdriver
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput

import silvergold_env as sg
from browsing import LAPTOP, LOOK_MS, PATIENCE_MS, PHONE, let_pass
from silvergold_app.move_report import must_strike
from tavern import deal, ok, saved

pytestmark = [pytest.mark.browser, pytest.mark.slow]

GAPS_MS = 0, 120, 250
TABLE = """(() => {
  const find = (selector) => document.querySelector(selector);
  const middle = (selector) => {
    const box = find(selector)?.getBoundingClientRect();
    return box && [Math.round(box.x + box.width / 2), Math.round(box.y + box.height / 2)];
  };
  return find("main.table") && document.body.dataset.requests === "0" && {
    ...find("main.table").dataset,
    address: location.href,
    ghost: find(".ghost.legal")?.dataset.cells ?? null,
    hand: Boolean(find(".card.face:not(.drawn)")),
    justChanged: Boolean(find("main.table [aria-disabled]")),
    mayStrike: !find(".do-strike").disabled,
    result: Boolean(find("dialog.result[open]")),
    alert: find("#alert details")?.textContent ?? "",
    at: { n: middle(".do-next"), s: middle(".do-strike"), Enter: middle(".do-place"), go: middle(".notice button") },
  };
})()"""


class Chromium:
    def __init__(self, page):
        self.page, self.evaluate = page, page.evaluate

    def wait(self, ms):
        let_pass(self.page, ms)

    def press(self, means, key, point, gap=None):
        for pause in (0,) if gap is None else (gap, 0):
            if means == "keys":
                self.page.keyboard.press(key)
            else:
                (self.page.mouse.click if means == "mouse" else self.page.touchscreen.tap)(*point)
            if pause:
                self.wait(pause)


class Firefox:
    def __init__(self, driver):
        self.driver = driver

    def evaluate(self, script):
        return self.driver.execute_script(f"return {script}")

    def wait(self, ms):
        time.sleep(ms / 1000)

    def press(self, means, key, point, gap=None):
        actions = ActionBuilder(self.driver, PointerInput("touch" if means == "touch" else "mouse", means), duration=0)
        key = webdriver.Keys.ENTER if key == "Enter" else key
        for pause in (0,) if gap is None else (gap / 1000, 0):
            if means == "keys":
                actions.key_action.key_down(key).key_up(key).pause(pause)
            else:
                actions.pointer_action.move_to_location(*point).pointer_down().pointer_up().pause(pause)
        actions.perform()


@pytest.fixture(scope="module")
def firefox():
    program, driver = shutil.which("firefox") or shutil.which("firefox-esr"), shutil.which("geckodriver")
    if not (program and driver):
        pytest.skip("Firefox and geckodriver are not both on the PATH")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        yield browser


def play_hastily(hands, means, shared):
    """Gives the cells of each move that was meant, which for a strike are none."""

    def look(ms=0):
        hands.wait(ms)
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not (seen := hands.evaluate(TABLE)):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        assert (seen["alert"], seen["address"]) == ("", address or seen["address"])
        return seen

    address = None
    address, meant, gaps = look()["address"], [], itertools.cycle(GAPS_MS)
    while not (seen := look(LOOK_MS + 100))["result"]:
        at, state = seen["at"], seen["state"]
        assert state == "aiming" or not (shared and seen["hand"])
        if seen["justChanged"]:
            continue
        if state == "pass":
            hands.press(means, "c", at["go"], next(gaps))
        elif state == "strike":
            hands.press(means, "Enter", at["go"], next(gaps))
        elif state == "aiming":
            key = "s" if seen["mayStrike"] and len(meant) % 2 else "Enter"
            if key == "Enter":
                hands.press(means, "n", at["n"])
            meant.append(look()["ghost"] if key == "Enter" else "")
            hands.press(means, key, at[key], next(gaps))
        if state in ("strike", "aiming") and shared:
            assert not look(LOOK_MS)["hand"]
    assert look(LOOK_MS)["result"]
    return meant


def counted(client):
    rows = ok(client.get("/api/record"))
    return {ending: sum(row[ending] for row in rows) for ending in ("won", "tied", "lost", "assisted")}


@pytest.mark.parametrize("seats", [(None, "casual"), (None, None)], ids=["against-medium", "shared"])
@pytest.mark.parametrize("means", ["mouse", "touch", "keys"])
@pytest.mark.parametrize("engine", ["chromium", "firefox"])
def test_a_hasty_game_has_no_unmeant_move_no_wrong_hand_and_a_true_record(
    request, address, client, engine, means, seats
):
    view, record = deal(client, *seats, rules="standard" if engine == "chromium" else "custom"), counted(client)
    if engine == "chromium":
        hands = Chromium(request.getfixturevalue("visit")(viewport=PHONE if means == "touch" else LAPTOP))
        hands.page.goto(f"{address}#/game/{view['id']}")
    else:
        hands = Firefox(request.getfixturevalue("firefox"))
        hands.driver.get("about:blank")
        hands.driver.set_window_size(*(PHONE if means == "touch" else LAPTOP).values())
        hands.driver.get(f"{address}#/game/{view['id']}")
    meant = play_hastily(hands, means, shared=seats[1] is None)
    replay = saved(client, view)
    assert meant == [
        " ".join(map(sg.cell_name, game.cells(action)))
        for game, action in zip(replay.positions(), replay.actions, strict=False)
        if seats[game.to_move] is None and not must_strike(game)
    ]
    if seats[1]:
        record[{(0,): "won", (0, 1): "tied", (1,): "lost"}[tuple(replay.final().winners())]] += 1
    assert counted(client) == record
