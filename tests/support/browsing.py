"""A person at the page, with a mouse, a finger or a keyboard. The page's clock stands still unless a test runs it."""

import os
import shutil

from playwright.sync_api import expect

LAPTOP, PHONE = {"width": 1366, "height": 657}, {"width": 390, "height": 700}
SIDEWAYS = {"width": 667, "height": 320}
LOOK_MS = 510  # after this long, a control that has just appeared takes a press
PATIENCE_MS = 240_000  # an agent may have to be compiled first
_NO_NETWORK = "--disable-quic --disable-background-networking --disable-component-update --disable-sync"

expect.set_options(timeout=PATIENCE_MS)


def launch(playwright):
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    return playwright.chromium.launch(executable_path=path, args=["--disable-gpu", *_NO_NETWORK.split()])


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def table(page):
    return page.locator("main.table")


def idle(page):
    """Waits until the server has answered all that the page has asked."""
    expect(page.locator("body")).to_have_attribute("data-requests", "0")


def let_pass(page, ms=LOOK_MS):
    idle(page)
    page.clock.run_for(ms)
    idle(page)


def press(page, control):
    """Looks at a control, or the button of that name, and then clicks it."""
    control = button(page, control) if isinstance(control, str) else control
    expect(control).to_be_visible()
    let_pass(page)
    control.click()
    idle(page)


def moves(page):
    idle(page)
    return int(table(page).get_attribute("data-moves"))


def wait_for(page, *states):
    """Lets time pass until the table is in one of these states."""
    idle(page)
    for _ in range(200):
        if (state := table(page).get_attribute("data-state")) in states:
            return state
        let_pass(page, 1000)
    raise AssertionError(f"the table stays in the state {state}")


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def spot(page, cell):
    """The middle of a cell of the big island, such as "c4", on the screen."""
    point = [("abcdefgh".index(cell[0]) + 0.5) * 100, (int(cell[1]) - 0.5) * 100]
    return page.locator(".board > svg").evaluate(
        "(svg, at) => { const { x, y } = new DOMPoint(...at).matrixTransform(svg.getScreenCTM()); return [x, y] }",
        point,
    )


def place_by_mouse(page):
    page.mouse.move(*middle(page.locator(".reach:not(.turned)").first))
    expect(page.locator(".status.fitting")).to_be_visible()
    page.mouse.down()
    page.mouse.up()


def place_by_touch(page):
    button(page, "Turn").tap()
    page.touchscreen.tap(*middle(page.locator(".reach").last))
    button(page, "Place").tap()


def place_by_keyboard(page):
    for key in ("r", "m", "ArrowRight", "n", "Enter"):
        page.keyboard.press(key)


def take_turn(page, place):
    """Waits for the person's turn and places a card; False once the game is over. A forced strike needs no help."""
    if wait_for(page, "aiming", "over") == "over":
        return False
    let_pass(page)
    before = moves(page)
    assert out_of_sight(page) == []
    place(page)
    expect(table(page)).to_have_attribute("data-moves", str(before + 1))
    return True


def out_of_sight(page):
    """The parts of the table that reach outside the window."""
    parts = ".bar a, .facts, .board, .status, .card, .button, .tip, .advice, .goal, .rival"
    return page.locator(parts).evaluate_all(
        """(parts) => parts.filter((part) => {
          const { left, top, right, bottom } = part.getBoundingClientRect();
          return left < 0 || top < 0 || right > innerWidth + 0.5 || bottom > innerHeight + 0.5;
        }).map((part) => part.className)"""
    )
