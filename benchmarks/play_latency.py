"""How soon `silvergold play` shows its page, and how soon `ppo` answers a move. Needs the `dev` extra and Chromium."""

import contextlib
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

import httpx
from playwright.sync_api import sync_playwright

STARTS, GAMES = 5, 5
PAGE_TARGET_MS, ANSWER_TARGET_MS = 3000, 100
# Playwright's own waiting backs off to half a second between looks.
_UNTIL_THE_FORM_SHOWS = "async () => { while (!document.forms.length) await new Promise(requestAnimationFrame) }"
_NO_NETWORK = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


@contextlib.contextmanager
def server() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "silvergold_app", "play", "--no-browser", "--port", "0", "--saves", folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
            try:
                address = re.search(r"http://\S+", process.stdout.readline() if process.stdout else "")
                if address is None:
                    sys.exit("`silvergold play` did not start: run it by itself to see why")
                yield address.group()
            finally:
                process.kill()


def answer_times() -> list[float]:
    """From the page's request for a move to the reply, with the game written to disk in between."""
    times = []
    with server() as address, httpx.Client(timeout=600, trust_env=False) as client:
        page, _, token = address.partition("?token=")
        client.base_url, client.headers["Authorization"] = httpx.URL(f"{page}api"), f"Bearer {token}"

        def post(path: str, **body: object) -> dict:
            return client.post(path, json=body).raise_for_status().json()

        # A hint is the last thing that the server warms up, so after one it has nothing left to compile or load.
        post(f"/games/{post('/games', seats=[{}, {}])['id']}/hint", revision=0)
        for seed in range(GAMES):
            view = post("/games", seats=[{"agent": "ppo"}] * 2, seed=seed)
            while not view["over"]:
                start = time.perf_counter()
                view = post(f"/games/{view['id']}/advance", revision=view["revision"])
                times.append(1000 * (time.perf_counter() - start))
    return times


def page_times() -> list[float]:
    """From the command to a start screen that can be used, in a browser that is already running."""
    times = []
    with sync_playwright() as playwright:
        path = os.environ.get("CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=path, args=_NO_NETWORK)
        for _ in range(STARTS):
            with browser.new_page() as page:
                start = time.perf_counter()
                with server() as address:
                    page.goto(address)
                    page.evaluate(_UNTIL_THE_FORM_SHOWS)
                    times.append(1000 * (time.perf_counter() - start))
    return times


def main() -> None:
    rows = ("`ppo` answers", answer_times(), ANSWER_TARGET_MS), ("the page is ready", page_times(), PAGE_TARGET_MS)
    print("| until | median | slowest | target | samples |\n|---|---|---|---|---|")
    for name, times, target in rows:
        print(f"| {name} | {statistics.median(times):.0f} ms | {max(times):.0f} ms | {target} ms | {len(times)} |")
    sys.exit(any(max(times) > target for _, times, target in rows))


if __name__ == "__main__":
    main()
