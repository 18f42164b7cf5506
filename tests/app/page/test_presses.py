"""A press counts only for the control that the player could see when they began it."""

import pytest
from playwright.sync_api import expect

from browsing import LAPTOP, PHONE, button, idle, let_pass, middle, moves, press, spot, take_turn, wait_for
from tabletop import player, position
from tavern import FIELD, with_people

pytestmark = pytest.mark.browser

STRIKE_OR_HAND = position(player("aa../....", hand=["I2"]), drawn="X5", deck=["X5"] * 9)
CRAMPED, ROOMY = player("aa", hand=["X5"]), player("aa../bb..", hand=["O4"])


def hand_is_shown(page):
    idle(page)
    return page.locator(".card.face:not(.drawn)").count() > 0


def placed(page):
    idle(page)
    return [piece.get_attribute("data-cells") for piece in page.locator(".board .piece").all()]


@pytest.mark.parametrize("viewport", [LAPTOP, PHONE], ids=["mouse", "touch"])
def test_no_late_press_on_go_on_shows_the_next_persons_hand(visit, viewport):
    page = visit(with_people(position(CRAMPED, ROOMY, drawn="O4"), 0, 1), viewport)
    go_on = middle(button(page, "Go on"))
    press(page, "Go on")
    for _ in range(3):
        (page.mouse.click if viewport is LAPTOP else page.touchscreen.tap)(*go_on)
        page.keyboard.press("Enter")
        assert not hand_is_shown(page)
        let_pass(page)
    page.keyboard.press("c")
    assert hand_is_shown(page)


def test_show_my_cards_takes_no_press_until_it_has_been_seen(visit):
    page = visit(with_people(position(ROOMY, ROOMY), 0, 1))
    press(page, "Show my cards")
    for key in ("n", "Enter"):
        page.keyboard.press(key)
    wait_for(page, "pass")
    page.keyboard.press("c")
    page.mouse.move(*middle(button(page, "Show my cards")))
    page.mouse.down()
    let_pass(page)
    page.mouse.up()
    assert not hand_is_shown(page)


def test_on_a_shared_screen_a_forced_strike_waits_and_one_press_takes_a_run_of_them(visit):
    page = visit(with_people(position(CRAMPED, ROOMY, drawn="O4", deck=["T4", "O4", "I2", "I2"]), 0, 1))
    let_pass(page, 10_000)
    page.keyboard.press("c")
    assert (moves(page), hand_is_shown(page)) == (0, False)
    expect(page.locator(".notice")).to_contain_text("No room: Player 1")
    page = visit(with_people(position(CRAMPED, CRAMPED, drawn="O4", deck=["O4", "O4", "I2", "I2"]), 0, 1))
    expect(page.locator(".notice")).to_contain_text("2 for Player 1 and 1 for Player 2")
    press(page, "Go on")
    assert (moves(page), hand_is_shown(page)) == (3, False)
    expect(page.locator(".notice")).to_contain_text("Over to Player 2")


@pytest.mark.parametrize("means", ["mouse", "keys"])
def test_a_double_press_on_undo_or_redo_acts_once_and_says_what_went(visit, means):
    def twice(name, key):
        let_pass(page)
        for _ in range(2):
            page.mouse.click(*middle(button(page, name))) if means == "mouse" else page.keyboard.press(key)
            let_pass(page, 150)

    page = visit(with_people(position(ROOMY, ROOMY), 0, 1))
    for _ in range(2):
        press(page, "Show my cards")
        take_turn(page, lambda page: [page.keyboard.press(key) for key in ("n", "Enter")])
    twice("Undo", "u")
    assert moves(page) == 1
    expect(page.locator(".headline")).to_contain_text("Player 2: the drawn I2 on a1 b1")
    press(page, "Undo")
    twice("Redo", "y")
    assert (moves(page), hand_is_shown(page)) == (1, False)


def test_a_double_click_saves_once_and_turns_twice(visit):
    page, asked = visit(FIELD), []
    page.on("request", lambda request: request.url.endswith("/file") and asked.append(request))
    with page.expect_download():
        button(page, "Save").dblclick()
    page.mouse.move(*spot(page, "a2"))
    let_pass(page)
    button(page, "Turn").dblclick()
    expect(page.locator(".ghost")).to_have_attribute("data-cells", "a1 b1 b2")
    idle(page)
    assert len(asked) == 1


@pytest.mark.parametrize("aimed", [True, False])
def test_a_late_hint_moves_no_aimed_shape_and_takes_no_enter(visit, aimed):
    page, held = visit(FIELD), []
    page.route("**/hint", lambda route: held.append(route))
    with page.expect_request("**/hint"):
        page.keyboard.press("h")
    for key in ["n", "ArrowRight", "ArrowRight", "ArrowDown"] * aimed:
        page.keyboard.press(key)
    expect(page.locator(".hints .working")).to_be_visible()
    held[0].continue_()
    expect(page.locator(".advised")).to_have_count(1)
    page.keyboard.press("Enter")
    assert placed(page) == ["c2 c3 d3"] * aimed


def test_a_double_tap_on_strike_is_one_strike_and_undo_never_becomes_one(visit):
    page = visit(STRIKE_OR_HAND, PHONE)
    strike, undo = (middle(button(page, name)) for name in ("Strike", "Undo"))
    for _ in range(2):
        page.touchscreen.tap(*strike)
        let_pass(page, 200)
    assert moves(page) == 1
    for _ in range(3):
        page.touchscreen.tap(*undo)
        let_pass(page)
    assert moves(page) == 0


def test_a_held_key_acts_once(visit):
    def hold(key):
        for _ in range(3):
            page.keyboard.down(key)
            let_pass(page)
        page.keyboard.up(key)

    page = visit(STRIKE_OR_HAND)
    hold("s")
    hold("s")
    assert moves(page) == 2
    hold("u")
    assert moves(page) == 1


@pytest.mark.parametrize("last", ["Place", "Step"])
def test_no_press_after_the_last_move_hides_the_result(visit, last):
    page = visit(with_people(position(ROOMY, ROOMY, deck=[]), *[0] * (last == "Place")), PHONE)
    address, point = page.url, middle(button(page, last))
    page.keyboard.press("n")
    for _ in range(8):
        page.touchscreen.tap(*point)
        page.keyboard.press("Enter")
        let_pass(page, 450)
    expect(page.locator("dialog.result")).to_be_visible()
    assert page.url == address


def test_a_double_press_does_not_go_through_to_what_its_first_half_uncovers(visit):
    page = visit()
    for _ in range(2):
        press(page, "Add a seat")
    let_pass(page)
    page.mouse.dblclick(*middle(button(page, "Remove seat 2")))
    expect(page.locator(".seat")).to_have_count(3)
    page.mouse.dblclick(*middle(button(page, "How to play")))
    expect(page.locator("dialog.rules")).to_be_visible()
    button(page, "Close").focus()
    for _ in range(2):
        page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_have_count(0)


@pytest.mark.parametrize("control", ["Hint", "Next fit", "Hand, O4"])
def test_enter_places_after_a_click_on_a_button(visit, control):
    page = visit(FIELD)
    page.keyboard.press("n")
    press(page, control)
    let_pass(page)
    cells = page.locator(".ghost.legal").get_attribute("data-cells")
    page.keyboard.press("Enter")
    assert placed(page) == [cells]


@pytest.mark.parametrize("aimed_by", ["key", "resting"])
def test_the_mouse_on_its_way_to_place_leaves_the_shape_where_it_was(visit, aimed_by):
    page = visit(FIELD)
    page.mouse.move(*spot(page, "a2"))
    if aimed_by == "key":
        page.keyboard.press("n")
    let_pass(page)
    cells = page.locator(".ghost.legal").get_attribute("data-cells")
    page.mouse.move(*middle(button(page, "Place")), steps=12)
    button(page, "Place").click()
    assert placed(page) == [cells]


def test_a_click_on_a_hinted_cell_plays_the_hint_and_a_double_click_elsewhere_only_aims(visit):
    page = visit(FIELD)
    press(page, "Hint")
    let_pass(page)
    cells = page.locator(".ghost.legal").get_attribute("data-cells")
    page.mouse.dblclick(*spot(page, next(cell for cell in ("d3", "a1") if cell not in cells)))
    assert placed(page) == []
    assert page.locator(".ghost").get_attribute("data-cells") != cells
    press(page, "Hint")
    for cell in cells.split():
        page.mouse.move(*spot(page, cell), steps=3)
    page.mouse.click(*spot(page, cell))
    assert placed(page) == [cells]


def test_nothing_moves_behind_a_dialog(visit):
    page = visit(position(CRAMPED, ROOMY, drawn="O4"))
    for move, delay in enumerate((2600, 750)):
        press(page, "How to play")
        let_pass(page, 3500)
        assert moves(page) == move
        page.keyboard.press("Escape")
        expect(page.locator("dialog")).to_have_count(0)
        let_pass(page, delay)
        assert moves(page) == move + 1
