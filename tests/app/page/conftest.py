"""One server for all of the page's tests. Every test also fails on any error in the browser's console."""

import secrets
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from browsing import LAPTOP, PATIENCE_MS, idle, launch, table
from silvergold_app.seating import read_replay
from tavern import SHORT_RULES, client_of, deal, load, running_server

FORMATS = Path(__file__).parents[2] / "formats"


@pytest.fixture(scope="session")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("play")
    (folder / "short.yaml").write_text(SHORT_RULES)
    shutil.copytree(FORMATS / "run-1", folder / "runs" / "mine")
    with running_server(folder / "games", "--port", 0, "--rules", "short.yaml") as address:
        yield address


@pytest.fixture
def client(address):
    with client_of(address) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def complaints():
    complaints = []
    yield complaints
    assert complaints == []


def afresh(game):
    """A position or a replay, as a game that the server has never seen."""
    replay = read_replay(game).to_dict()
    return replay | {"details": replay["details"] | {"identity": secrets.token_hex(8)}}


@pytest.fixture
def visit(browser, address, complaints):
    """Opens the start screen, or a position or replay, or a game that `deal` would make from a list of seats."""
    contexts = []

    def visit(game=None, viewport=LAPTOP, address=address, locale="en", tips=False, **options):
        touch = viewport is not LAPTOP
        context = browser.new_context(
            viewport=viewport, locale=locale, has_touch=touch, is_mobile=touch, reduced_motion="reduce"
        )
        contexts.append(context)
        if not tips:
            context.add_init_script("if (location.host) localStorage.lessons ??= '[]'")
        context.clock.install(time=0)
        context.clock.pause_at(86_400)
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.stack))
        page.on("request", lambda request: address.partition("?")[0] in request.url or complaints.append(request.url))
        if game is None:
            page.goto(address)
            expect(page.locator("form")).to_be_visible()
        else:
            with client_of(address) as client:
                view = load(client, afresh(game)) if isinstance(game, dict) else deal(client, *game, **options)
            page.goto(f"{address}#/game/{view['id']}")
            expect(table(page)).to_be_visible()
        idle(page)
        return page

    yield visit
    for context in contexts:
        context.close()
