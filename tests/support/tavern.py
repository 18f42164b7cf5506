"""Tables to play at: the server in this process or as the real command, and a player for its API."""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import httpx
from fastapi.testclient import TestClient

import silvergold_env as sg
from contestants import First
from silvergold_app.roster import FIRST_OPPONENT, Roster
from silvergold_app.seating import Occupant
from silvergold_app.web.server import Offer, create_app
from silvergold_app.web.store import Store
from tabletop import player, position

COMMAND = [sys.executable, "-m", "silvergold_app"]
_PATH = os.pathsep.join(filter(None, [str(Path(__file__).parent), os.environ.get("PYTHONPATH")]))
_STATE = tempfile.TemporaryDirectory()  # for the servers' token
ENVIRONMENT = os.environ | {"PYTHONPATH": _PATH, "PYTHONUTF8": "1", "XDG_STATE_HOME": _STATE.name}
TOKEN = "0123456789abcdef"
# A game of a few turns, in which a poor player still meets a forced strike.
SHORT_RULES = "deck: {I2: 4, L3: 4, O4: 3, S4: 3, X5: 2}\ngoals: {star: 3, moon: 4, heart: 5}\nland: 15\n"
FIELD = position(player("aa..~/b..../b....", hand=["O4", None, "X5"]), player("aa../bb.."), drawn="L3", deck=["I2"] * 9)


def with_people(start, *people, agent="greedy"):
    """A typed position as a replay, with people in these seats and an agent in the others."""
    names = [f"Player {seat + 1}" if seat in people else agent for seat in range(len(start["players"]))]
    return sg.Replay(sg.Game.from_dict(start), [], names, {"people": list(people)}).to_dict()


def server(folder, opponents=(), rules="standard", seed=None, runs=None):
    roster = Roster(opponents, runs)
    seats = [Occupant(), Occupant(next(iter(opponents), FIRST_OPPONENT), person=False)]
    offer = Offer(roster, Store(folder, roster), seats, sg.Rules.load(rules), TOKEN, seed)
    return TestClient(create_app(offer), base_url="http://127.0.0.1:8052", headers={"Authorization": f"Bearer {TOKEN}"})


@contextlib.contextmanager
def running_server(folder, *options):
    """Runs `silvergold play` beside the folder of its games, and gives the address that it prints."""
    command = [*COMMAND, "play", "--no-browser", "--saves", str(folder), *map(str, options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=ENVIRONMENT, cwd=folder.parent) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline()).group()
        finally:
            process.kill()


def client_of(address):
    """A client for the address that the command printed."""
    base, _, token = address.partition("#")[0].partition("?token=")
    return httpx.Client(base_url=base, headers={"Authorization": f"Bearer {token}"}, timeout=None, trust_env=False)


def kept(client):
    return ok(client.get("/api/games"))["games"]


def ok(response):
    assert response.status_code == 200, response.text
    return response.json()


def deal(client, *agents, seed="7", **options):
    """A new game with a seat for each agent's name, and a person for each None."""
    seats = [{"agent": agent} for agent in agents or (None, "greedy")]
    return ok(client.post("/api/games", json={"seats": seats, "seed": seed, **options}))


def load(client, data):
    return ok(client.post("/api/games/file", json=data))


def send(client, view, verb, **details):
    return client.post(f"/api/games/{view['id']}/{verb}", json={"revision": view["revision"], **details})


def first_action(view):
    return next((placement["action"] for placement in view["turn"]["placements"]), view["turn"]["strike"])


def play_on(client, view):
    """Yields every view from this one to the game's last. People play their lowest legal action."""
    while not view["over"]:
        yield view
        if view["turn"]:
            view = ok(send(client, view, "move", action=first_action(view)))
        elif view["seats"][view["toMove"]]["person"]:
            view = ok(client.get(f"/api/games/{view['id']}", params={"seat": view["toMove"]}))
        else:
            view = ok(send(client, view, "advance"))
    yield view


def play_out(client, view):
    *_, last = play_on(client, view)
    return last


def saved(client, view):
    return sg.Replay.from_dict(ok(client.get(f"/api/games/{view['id']}/file")))


class Ponderer(First):
    """Thinks until it is told to stop."""

    thinking, may_answer = threading.Event(), threading.Event()

    def act(self, observations, masks):
        self.thinking.set()
        assert self.may_answer.wait(120)
        return super().act(observations, masks)


class Sleeper(First):
    """Says that it is thinking, and never answers."""

    def act(self, observations, masks):
        print("thinking", flush=True)
        time.sleep(600)
