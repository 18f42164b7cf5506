"""What the server refuses, and what it survives."""

import errno
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import silvergold_env as sg
from silvergold_app.web import guards, store
from silvergold_app.web.server import GAMES_A_PAGE, api
from tavern import TOKEN, Ponderer, deal, first_action, kept, ok, play_out, saved, send, server


@pytest.fixture
def client(tmp_path):
    return server(tmp_path / "games")


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "127.0.0.1.example.test:8052"},
        {"Host": "example.test:8052", "Origin": "http://example.test:8052"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:9999"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(client, headers):
    assert client.get("/", headers=headers).status_code == 403
    assert client.post("/api/games", json={"seats": [{}]}, headers=headers).status_code == 403
    assert kept(client) == []


@pytest.mark.parametrize("host", ["127.0.0.1:8052", "localhost:9000"])
def test_its_own_page_is_served_and_may_load_nothing_from_elsewhere(client, host):
    response = client.get("/", headers={"Host": host, "Origin": f"http://{host}"})
    assert "<title>Silver &amp; Gold</title>" in response.text
    assert "default-src 'self'" in response.headers["Content-Security-Policy"]


@pytest.fixture
def trap(tmp_path, monkeypatch):
    """An agent's name whose import would leave a mark."""
    (tmp_path / "trapdoor.py").write_text(f"open({str(tmp_path / 'sprung')!r}, 'w')\nfrom contestants import First\n")
    monkeypatch.syspath_prepend(tmp_path)
    yield "trapdoor:First"
    assert not (tmp_path / "sprung").exists()


def test_a_request_can_pick_only_an_agent_on_offer(client, trap, tmp_path):
    over = play_out(client, deal(client, "greedy"))
    for agent in (trap, str(tmp_path), ["greedy"]):
        for refused in (
            client.post("/api/games", json={"seats": [{}, {"agent": agent}]}),
            send(client, over, "rematch", agent=agent),
            send(client, over, "model", agent=agent, seat=0),
        ):
            assert refused.status_code == 400
            assert "is on offer" in refused.json()["message"]


def test_medium_stands_in_for_an_agent_that_a_file_names(client, trap):
    view = ok(client.post("/api/games/file", json=sg.Replay(sg.Game(seed=1), [], [trap, "greedy"]).to_dict()))
    assert [seat["standIn"] for seat in view["seats"]] == [True, False]
    assert ok(send(client, view, "advance"))["moves"] == 1
    assert saved(client, view).players == (trap, "greedy-v0")
    assert ok(send(client, view, "rematch"))["seats"][0]["level"] == "medium"


def test_an_agent_from_the_command_line_is_on_offer(tmp_path):
    client = server(tmp_path, ["contestants:Last"])
    view = ok(send(client, deal(client, "contestants:Last", None), "advance"))
    assert saved(client, view).actions == (sg.Game(seed=7).legal_actions()[-1],)


def test_rules_are_never_read_from_a_path(client, tmp_path):
    path = tmp_path / "rules.yaml"
    path.write_text("hand_rule: choose\n")
    assert client.post("/api/games", json={"seats": [{}], "rules": str(path)}).status_code == 400
    assert client.post("/api/games", json={"seats": [{}], "rules": {"land": 60}}).status_code == 400
    assert client.post("/api/games/file", json=sg.Game(seed=1).to_dict() | {"rules": str(path)}).status_code == 400


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "'seats' is missing"),
        ({"seats": [{}] * 5}, "1 to 4 entries"),
        ({"seats": [{"name": "a\x1b[2J"}]}, "printable"),
        ({"seats": [{}], "seed": "lucky"}, "seed must be a whole number"),
        ({"seats": [{}], "first": 1}, "the seat that begins"),
        ([], "must be a mapping"),
    ],
)
def test_a_bad_new_game_is_refused_with_its_cause(client, body, cause):
    refused = client.post("/api/games", json=body)
    assert refused.status_code == 400
    assert cause in refused.json()["message"]


def test_a_bad_file_is_refused_with_its_cause(client):
    replay = sg.Replay(sg.Game(seed=1), [], ["a", "b"]).to_dict()
    for sent, cause in (
        ({"content": b'{"format": 1, "sta'}, "cut off"),
        ({"content": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"}, "not a text file"),
        ({"content": '{"players": ["Zoë"]}'.encode("latin-1")}, "save the file as UTF-8"),
        ({"json": replay | {"actions": [sg.STRIKE]}}, "move 1"),
        ({"json": replay | {"format": 99}}, "newer release"),
        ({"json": replay | {"details": {"people": [2]}}}, "a person's seat"),
        ({"json": replay | {"details": {"undone": [sg.STRIKE]}}}, "undone: move 1"),
    ):
        assert cause in client.post("/api/games/file", **sent).json()["message"]
    assert kept(client) == []


def test_a_body_has_a_limit_also_when_it_does_not_declare_its_length(client):
    body = b" " * (guards.MOST_BODY_BYTES + 1)
    assert client.post("/api/games/file", content=body).status_code == 413
    assert client.post("/api/games", content=iter([body[:100], body[100:]])).status_code == 413


@pytest.mark.parametrize("given", ["", "Bearer ", f"Bearer {TOKEN[:-1]}", "Bearer é".encode()])
def test_no_route_answers_without_the_token(client, given):
    view = deal(client)
    for route in api.routes:
        address = route.path.format(key=view["id"], index=0)
        refused = client.request(*route.methods, address, json={"revision": 0}, headers={"Authorization": given})
        assert (refused.status_code, refused.json()["kind"]) == (403, "token"), address
    assert [game["id"] for game in kept(client)] == [view["id"]]


def test_every_game_is_kept_and_a_page_of_the_list_opens_only_its_own(client, tmp_path, monkeypatch):
    first = tmp_path / "games" / f"{play_out(client, deal(client))['id']}.json"
    for number in range(130):
        shutil.copy2(first, first.with_stem(f"{number:016x}"))
    newest, opened, load = deal(client), [], sg.Replay.load
    monkeypatch.setattr(sg.Replay, "load", lambda path: opened.append(path) or load(path))
    client = server(tmp_path / "games")
    pages = [ok(client.get("/api/games"))]
    assert (pages[0]["games"][0]["id"], pages[0]["older"]) == (newest["id"], 132 - GAMES_A_PAGE)
    assert len(ok(client.get("/api/record"))) == 1 and len(opened) == GAMES_A_PAGE
    ok(client.delete(f"/api/games/{newest['id']}"))
    while pages[-1]["next"]:
        pages.append(ok(client.get("/api/games", params={"before": pages[-1]["next"]})))
    listed = [game["id"] for page in pages for game in page["games"]]
    assert len(listed) == len(set(listed)) == 132


def test_a_request_sent_many_times_at_once_makes_one_move(client):
    view = deal(client, "greedy", "greedy")
    with ThreadPoolExecutor(6) as pool:
        statuses = sorted(pool.map(lambda _: send(client, view, "advance").status_code, range(6)))
    assert statuses == [200] + [409] * 5
    assert len(saved(client, view).actions) == 1


def test_a_stale_tab_cannot_move_even_after_an_undo_brings_its_position_back(client):
    stale = deal(client)
    ok(send(client, ok(send(client, stale, "move", action=first_action(stale))), "undo"))
    assert send(client, stale, "move", action=first_action(stale)).json()["kind"] == "stale"


def test_two_servers_that_share_a_folder_see_each_others_moves(client, tmp_path):
    view, other = deal(client), server(tmp_path / "games")
    ok(send(other, view, "move", action=first_action(view)))
    assert send(client, view, "move", action=first_action(view)).json()["kind"] == "stale"


def test_a_thinking_agent_holds_up_no_other_game(tmp_path):
    with server(tmp_path, ["tavern:Ponderer"]) as client, ThreadPoolExecutor(1) as pool:  # one event loop for all
        slow = deal(client, "tavern:Ponderer", None)
        answer = pool.submit(send, client, slow, "advance")
        try:
            assert Ponderer.thinking.wait(120)
            assert ok(send(client, deal(client, "greedy", None), "advance"))["moves"] == 1
            assert ok(client.get(f"/api/games/{slow['id']}")) == slow
            assert not answer.done()
        finally:
            Ponderer.may_answer.set()
        assert ok(answer.result())["moves"] == 1


@pytest.mark.parametrize(("agent", "cause"), [("contestants:Illegal", "illegal"), ("contestants:Raises", "no idea")])
def test_a_faulty_agent_is_named_and_the_game_is_kept(tmp_path, capsys, agent, cause):
    client = server(tmp_path, [agent])
    view = deal(client, agent, None)
    message = send(client, view, "advance").json()["message"]
    assert agent in message
    assert cause in message
    assert ('contestants.py", line' in capsys.readouterr().err) == (cause == "no idea")
    assert ok(client.get(f"/api/games/{view['id']}")) == view


def test_a_move_that_cannot_be_written_is_not_made(client, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    view = deal(client)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert "No space left" in send(client, view, "move", action=first_action(view)).json()["message"]
    assert ok(client.get(f"/api/games/{view['id']}")) == view


def test_a_damaged_game_is_listed_and_a_foreign_file_is_left_alone(client, tmp_path):
    view = deal(client)
    strays = [tmp_path / "games" / name for name in ("0123456789abcdef.json", "notes.json")]
    for stray in strays:
        stray.write_text("{")
    games = {game["id"]: game for game in kept(client)}
    assert games.keys() == {view["id"], "0123456789abcdef"} and "cut off" in games["0123456789abcdef"]["cause"]
    assert ok(client.get("/api/record")) == []
    assert client.get("/api/games/0123456789abcdef").json()["kind"] == "damaged"
    assert client.delete("/api/games/notes").status_code == 404
    assert all(stray.exists() for stray in strays)
    ok(client.delete("/api/games/0123456789abcdef"))
    assert len(kept(client)) == 1


@pytest.mark.parametrize("content", [b"", b"\x89PNG\r\n", b"[1]", b"{}", b"land: 60", b'{"format": 1, "players": 2}'])
def test_a_file_of_another_kind_is_called_no_saved_game(client, content):
    refusal = client.post("/api/games/file", content=content).json()
    assert refusal["kind"] == "not_a_game" and refusal["message"].startswith("it is not a saved game")


def test_the_latest_deleted_games_can_be_restored(client, monkeypatch):
    monkeypatch.setattr(store, "MOST_DELETED", 2)
    views = [deal(client) for _ in range(3)]
    for view in views:
        ok(client.delete(f"/api/games/{view['id']}"))
    assert kept(client) == []
    assert [client.post(f"/api/games/{view['id']}/restore").status_code for view in views] == [404, 200, 200]
    assert ok(client.get(f"/api/games/{views[2]['id']}")) == views[2]
