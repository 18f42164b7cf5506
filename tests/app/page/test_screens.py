"""Every size of window, both languages, and people who cannot see the page."""

import json
import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import silvergold_env as sg
from browsing import (
    PHONE,
    SIDEWAYS,
    button,
    idle,
    let_pass,
    moves,
    out_of_sight,
    place_by_keyboard,
    press,
    spot,
    wait_for,
)
from tabletop import player, position
from tavern import FIELD, with_people

pytestmark = pytest.mark.browser

LAST_MOVE = position(player("aa../....", hand=["I2"]), player("a./..", goals={"moon": 1}), deck=[])
WINDOWS = (1920, 970), (1366, 657), (1120, 600), (1024, 700), (820, 900), (800, 400), (667, 320), (360, 640)


@pytest.mark.parametrize("locale", ["en", "fa"])
def test_a_table_of_four_fits_every_window_with_a_lesson_and_labels_every_control(visit, locale):
    page = visit([None, "greedy", "casual", "ppo"], locale=locale, rules="standard")
    page.evaluate("localStorage.setItem('lessons', '[\"place\"]')")
    page.reload()
    expect(page.locator(".tip p")).to_be_visible()
    for width, height in WINDOWS:
        page.set_viewport_size({"width": width, "height": height})
        assert out_of_sight(page) == [], (width, height)
        assert page.locator(".board").bounding_box()["width"] > 250, (width, height)
    assert re.findall(r"- (?:button|link|img|application)(?! \").*", page.locator("body").aria_snapshot()) == []


@pytest.mark.parametrize("viewport", [PHONE, SIDEWAYS], ids=["upright", "sideways"])
def test_neither_a_tip_nor_a_hint_nor_the_end_moves_the_island_or_a_button(visit, viewport):
    def places():
        expect(page.locator(".button:active")).to_have_count(0)  # a tapped button stays sunk for a moment
        assert out_of_sight(page) == []
        return [part.bounding_box() for part in page.locator(".board, .controls .button").all()]

    page = visit(LAST_MOVE, viewport)
    bare = places()
    page.evaluate("localStorage.setItem('lessons', '[\"place\"]')")
    page.reload()
    expect(page.locator(".tip p")).to_be_visible()
    assert places() == bare
    button(page, "Hint").tap()
    expect(page.locator(".advice").first).to_be_visible()
    assert places() == bare
    let_pass(page)
    button(page, "Place").tap()
    expect(button(page, "Play again")).to_be_visible()
    assert places() == bare


SMALL_TEXT = """(parts) => parts.filter((part) => {
  const hasText = [...part.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
  const size = parseFloat(getComputedStyle(part).fontSize) * (part.getScreenCTM?.().a ?? 1);
  return hasText && part.checkVisibility() && !part.closest(".spoken") && size < 11.5;
}).map((part) => part.outerHTML)"""


def overlap(page, one, other):
    a, b = (page.locator(selector).first.bounding_box() for selector in (one, other))
    sides = ("x", "width"), ("y", "height")
    return all(a[start] < b[start] + b[size] and b[start] < a[start] + a[size] for start, size in sides)


@pytest.mark.parametrize("locale", ["en", "fa"])
def test_on_a_phone_all_text_can_be_read_and_hints_leave_the_rival_in_sight_and_close(visit, locale):
    page = visit(with_people(FIELD, agent="ppo"), PHONE, locale=locale)
    place = page.locator(".controls").bounding_box()
    page.keyboard.press("v")
    expect(page.locator(".likelihood").first).to_be_visible()
    assert page.locator(".controls").bounding_box() == pytest.approx(place, abs=1)
    assert page.locator("#screen *").evaluate_all(SMALL_TEXT) == out_of_sight(page) == []
    page = visit(FIELD, PHONE, locale=locale)
    for _ in range(2):
        press(page, page.locator(".do-hint"))
        assert page.locator("#screen *").evaluate_all(SMALL_TEXT) == []
        assert [
            part for part in (".rival .chart", ".rival .score", ".board") if overlap(page, ".aside .hints", part)
        ] == []
        press(page, page.locator(".hints .button"))
        expect(page.locator(".advice, .advised")).to_have_count(0)


def test_no_banner_lies_over_the_island(visit):
    page = visit(position(*[player("abc/d..", hand=["X5"] * 2)] * 3, drawn="I3", deck=["I3"] * 9))
    place_by_keyboard(page)
    wait_for(page, "aiming", "strike")
    expect(page.locator(".headline p")).to_have_count(3)
    for width, height in WINDOWS:
        page.set_viewport_size({"width": width, "height": height})
        assert not overlap(page, ".headline", ".board"), (width, height)


def test_persian_runs_right_to_left_but_the_island_does_not(visit):
    page = visit(FIELD)
    button(page, "فارسی").click()
    expect(page.locator("html")).to_have_attribute("dir", "rtl")
    page.reload()
    expect(page.get_by_role("status")).to_contain_text("نوبت شماست")
    assert spot(page, "a1")[0] < spot(page, "b1")[0] < page.locator(".own").bounding_box()["x"]
    for key, code in (("د", "KeyN"), ("Enter", "Enter")):  # as a Persian keyboard sends them
        page.locator(".board").dispatch_event("keydown", {"key": key, "code": code})
    expect(page.locator(".board .piece")).to_have_count(1)


def test_both_languages_have_every_phrase_with_the_same_blanks(visit):
    page = visit()
    english, persian = (
        {key: sorted(re.findall(r"{\w+}", text)) for key, text in json.loads(words).items()}
        for words in (
            page.evaluate("async (code) => JSON.stringify((await import(`./js/words/${code}.js`)).default)", code)
            for code in ("en", "fa")
        )
    )
    assert english == persian
    assert {f"preset.{name}" for name in sg.PRESETS} < set(english)


def test_errors_are_in_persian_on_the_persian_page(visit, complaints):
    page = visit(locale="fa")
    alert = page.get_by_role("alert")
    page.locator("[inputmode=numeric]").fill("lucky")
    page.locator("[type=submit]").click()
    expect(alert).to_contain_text("شمارهٔ چینش")
    assert not re.search("[a-z]", alert.inner_text())
    page.locator("[type=file]").set_input_files({"name": "a.png", "mimeType": "image/png", "buffer": b"\x89PNG"})
    expect(alert).to_contain_text("این فایل یک بازی")
    assert not re.search("[a-z]", alert.inner_text())
    assert ["400" in complaints.pop() for _ in range(2)] == [True, True]


def reload_and_change_language(page):
    """Yields after a reload, and again after a change of language."""
    page.reload()
    expect(page.locator("main")).to_be_visible()
    yield
    button(page, "فارسی").click()
    expect(button(page, "English")).to_be_visible()
    yield


def test_a_pause_outlasts_a_reload_and_a_change_of_language(visit):
    page = visit(["greedy", "greedy"])
    button(page, "Pause").click()
    for _ in reload_and_change_language(page):
        let_pass(page, 3000)
        assert moves(page) == 0


def test_a_hint_outlasts_them_and_is_counted_once(visit, client):
    page = visit(FIELD)
    button(page, "Hint").click()
    press(page, page.locator(".advice").nth(1))
    cells = page.locator(".ghost").get_attribute("data-cells")
    for _ in reload_and_change_language(page):
        expect(page.locator(".advice").nth(1)).to_have_attribute("aria-pressed", "true")
        expect(page.locator(".ghost")).to_have_attribute("data-cells", cells)
    assert client.get(page.url.replace("#/game", "api/games")).json()["hints"] == 1


def test_the_place_in_a_review_outlasts_them(visit):
    page = visit(LAST_MOVE, PHONE)
    place_by_keyboard(page)
    press(page, page.get_by_role("link", name="Review"))
    press(page, page.locator(".stop").first)
    page.locator(".model").scroll_into_view_if_needed()
    scrolled = page.evaluate("scrollY")
    page.reload()
    expect(page.locator(".detail .comparison")).to_be_visible()
    assert page.evaluate("scrollY") == scrolled > 0
    button(page, "فارسی").click()
    expect(page.locator(".detail .comparison")).to_contain_text("نوبت")


@pytest.mark.parametrize("locale", ["en", pytest.param("fa", marks=pytest.mark.slow)])
def test_axe_finds_no_fault_on_any_screen(visit, locale):
    def check(selector):
        expect(page.locator(selector).first).to_be_visible()
        idle(page)
        found = Axe().run(page).response["violations"]
        assert {each["id"]: [node["html"][:120] for node in each["nodes"]] for each in found} == {}, selector

    page = visit(LAST_MOVE, locale=locale)
    page.clock.resume()
    page.keyboard.press("h")
    check(".advice")
    page.locator(".bar .button:has(.icon-rules)").click()
    check("dialog.rules")
    page.keyboard.press("Escape")
    expect(page.locator(".do-place")).to_be_enabled()
    page.keyboard.press("Enter")
    check("dialog.result")
    page.keyboard.press("Escape")
    page.keyboard.press("l")
    check("dialog.moves")
    page.keyboard.press("Escape")
    page.locator(".notice a").click()
    page.locator(".button:has(.icon-insight)").click()
    check(".thoughts .advice")
    page.locator(".home").click()
    check(".kept table")
