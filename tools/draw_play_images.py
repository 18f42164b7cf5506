"""Takes the screenshots of play.md, and makes the README's GIF. It drives the page as the browser tests do."""

import io
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, Page, ViewportSize, sync_playwright

import silvergold_env as sg
from silvergold_app.animation import write_gif
from silvergold_app.roster import LEVELS, Roster
from silvergold_app.seating import Occupant
from silvergold_app.session import Session

DOCS = Path(__file__).parents[1] / "docs"
SEED = 11


def played(*levels: str) -> sg.Replay:
    session = Session.deal(Roster(), [Occupant(LEVELS[level], False) for level in levels], sg.Rules(), SEED)
    while not session.game.is_over:
        session.advance()
    return session.to_replay()


def keep(name: str, *screenshots: bytes) -> None:
    pictures = [Image.open(io.BytesIO(screenshot)) for screenshot in screenshots]
    step = pictures[0].width + 24
    sheet = Image.new("RGB", (step * len(pictures) - 24, pictures[0].height), "white")
    for place, picture in enumerate(pictures):
        sheet.paste(picture, (place * step, 0))
    sheet.save(DOCS / "images" / f"play-{name}.webp", quality=85)


def take_screenshots(browser: Browser, address: str, game: sg.Replay) -> None:
    def visit(
        viewport: ViewportSize, locale: str = "en", screen: str = "", moves: int | None = None, watch: bool = False
    ) -> Page:
        page = browser.new_page(viewport=viewport, locale=locale, has_touch=viewport is PHONE, reduced_motion="reduce")
        page.set_default_timeout(PATIENCE_MS)
        place = ""
        if screen:
            names, people = ([LEVELS["hard"], LEVELS["master"]], []) if watch else (["Player 1", game.players[1]], [0])
            data = sg.Replay(game.start, game.actions[:moves], names, {"people": people}).to_dict()
            place = f"#/{screen}/{load(client_of(address), data)['id']}"
        page.goto(address + place)
        page.locator("main").wait_for()
        return page

    def hinted(page: Page) -> bytes:
        page.keyboard.press("h")
        page.locator(".advice").first.wait_for()
        page.locator(".status .icon").wait_for()
        return page.screenshot()

    keep("start", visit(LAPTOP).screenshot())
    keep("table", hinted(visit(LAPTOP, screen="game", moves=14)))
    keep("phone", *(hinted(visit(PHONE, locale, "game", 14)) for locale in ("en", "fa")))
    watched = visit(LAPTOP, screen="game", moves=0, watch=True)
    for key in "pv":
        watched.keyboard.press(key)
    watched.locator(".advice").first.wait_for()
    keep("insight", watched.screenshot())
    review = visit(LAPTOP | {"height": 920}, screen="review")
    review.locator(".costliest h2").wait_for()
    keep("review", review.screenshot())


if __name__ == "__main__":
    sys.path.append(str(DOCS.parent / "tests" / "support"))
    from browsing import LAPTOP, PATIENCE_MS, PHONE, launch
    from tavern import client_of, load, running_server

    write_gif(played("hard", "master"), DOCS / "images" / "replay.gif")
    with (
        tempfile.TemporaryDirectory() as saves,
        running_server(Path(saves, "games"), "--port", 0) as at,
        sync_playwright() as driver,
    ):
        take_screenshots(launch(driver), at, played("medium", "medium"))
