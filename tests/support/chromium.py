"""Finding a Chromium that Playwright can start. Run this file to install one if there is none."""

import functools
import os
import shutil
import subprocess
import sys

from playwright.sync_api import Error, sync_playwright

ADVICE = (
    "No Chromium could be started. Install one (on Debian: sudo apt-get install chromium; elsewhere: python -m "
    "playwright install --with-deps chromium), or set CHROMIUM to the path of Chromium, Chrome or Edge."
)
_PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
_QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
_APT = (["apt-get", "update"], ["apt-get", "install", "--yes", "chromium", "fonts-noto-core"])
_SECONDS = 600  # for one command of an installation


def find():
    """The path of a browser that starts, or None. Being on the PATH is not enough: Ubuntu has a stub there."""
    with sync_playwright() as playwright:
        usual = [*map(shutil.which, _PROGRAMS), playwright.chromium.executable_path]
        for path in [os.environ["CHROMIUM"]] if os.environ.get("CHROMIUM") else filter(None, usual):
            try:
                playwright.chromium.launch(executable_path=path, args=_QUIET.split()).close()
            except Error:
                continue
            return path
    return None


found = functools.cache(find)


def _ways_to_install():
    """Lists of commands: the system's packages where no password is needed, then Playwright's download."""
    if shutil.which("apt-get") and os.geteuid() == 0:
        yield _APT
    elif shutil.which("apt-get") and shutil.which("sudo"):
        yield [["sudo", "--non-interactive", *command] for command in _APT]
    yield [[sys.executable, "-m", "playwright", "install", "chromium"]]


def _succeeds(command):
    print("Getting Chromium:", *command, flush=True)
    options = {"env": os.environ | {"DEBIAN_FRONTEND": "noninteractive"}, "stdin": subprocess.DEVNULL}
    try:
        subprocess.run(command, capture_output=True, check=True, timeout=_SECONDS, **options)
    except subprocess.SubprocessError:
        print("  That failed. Run it by hand to see why.")
        return False
    return True


def install():
    """Whether there is a browser afterwards. One that the user named is never replaced."""
    ways = () if os.environ.get("CHROMIUM") else _ways_to_install()
    return bool(find()) or any(all(map(_succeeds, commands)) and find() for commands in ways)


if __name__ == "__main__" and not install():
    print("There is no browser, so the tests that need one will be left out.")
