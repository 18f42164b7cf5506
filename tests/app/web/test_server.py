"""Playing through the server's routes."""

import copy
import itertools
import json
import re
import shutil
from pathlib import Path

import pytest

import silvergold_env as sg
from silvergold_app.roster import LEVELS
from silvergold_env.io import files
from tabletop import covering, player, position
from tavern import SHORT_RULES, deal, first_action, load, ok, play_on, play_out, saved, send, server, with_people

FORMATS = Path(__file__).parents[2] / "formats"


@pytest.fixture
def client(tmp_path):
    return server(tmp_path)


@pytest.mark.parametrize(
    ("rules", "agents"),
    [
        ("standard", [None, "ppo"]),
        ("rulebook", [None]),
        ("choose", ["casual", None, None]),
        ("collect", ["greedy", "ppo", None, "casual"]),
    ],
)
def test_every_view_of_a_whole_game_agrees_with_the_engine(client, rules, agents):
    views = list(play_on(client, deal(client, *agents, rules=rules)))
    replay = saved(client, views[-1])
    positions = list(replay.positions())
    assert replay.start.to_dict() == sg.Game(len(agents), rules, 7).to_dict()
    assert positions[-1].is_over
    for view in views:
        game = positions[view["moves"]]
        assert [seat["score"] for seat in view["seats"]] == game.scores()
        assert [sum(goal["points"] for goal in seat["goals"]) for seat in view["seats"]] == game.scores()
        assert (view["deck"], view["drawn"], view["winners"]) == (game.deck_size, game.drawn, game.winners())
        if turn := view["turn"]:
            assert [fit["action"] for fit in turn["placements"]] + [sg.STRIKE] * bool(turn["strike"]) == (
                game.legal_actions()
            )
            for fit in turn["placements"][::7]:
                shape = view["shapes"][[view["drawn"], *view["hand"]][fit["slot"]]][str(fit["orientation"])]
                assert [cell + fit["position"] for cell in shape["cells"]] == game.cells(fit["action"])


def test_the_levels_are_offered_and_medium_sits_at_the_first_table(client):
    options = ok(client.get("/api/options"))
    assert {agent["level"]: agent["name"] for agent in options["agents"]} == LEVELS
    assert all(re.fullmatch(r"\w+-v\d+", name) for name in LEVELS.values()), "records hold these names"
    assert options["seats"] == [{"agent": None}, {"agent": "casual-v0"}]


@pytest.mark.parametrize("agent", LEVELS.values())
@pytest.mark.parametrize("players", [1, 2, 3, 4])
def test_every_level_can_move_at_every_size_of_table(client, agent, players):
    view = deal(client, *[agent] * players)
    assert ok(send(client, view, "advance"))["moves"] == 1


def test_any_seat_can_begin_the_same_deal(client):
    first, second = (saved(client, deal(client, first=seat)).start.to_dict() for seat in (0, 1))
    assert second == first | {"to_move": 1}
    assert {deal(client, seed=str(seed), first="random")["toMove"] for seed in range(8)} == {0, 1}


def test_a_seed_from_the_command_line_deals_the_first_game_only(tmp_path):
    client = server(tmp_path, seed=2**64 - 1)
    first, second = (saved(client, deal(client, seed="")).start.to_dict() for _ in range(2))
    assert first == sg.Game(seed=2**64 - 1).to_dict() != second


def test_a_seed_may_be_typed_in_persian_digits(client):
    assert saved(client, deal(client, seed="۱۲")).details["seed"] == "12"


def test_a_view_is_the_same_whatever_the_hidden_cards_are(client):
    start = sg.Game(seed=3).to_dict()
    other = copy.deepcopy(start)
    other["players"][1]["hand"], other["deck"] = (
        start["deck"][:3],
        [*start["deck"][:2:-1], *start["players"][1]["hand"]],
    )
    assert other["players"][1]["hand"] != start["players"][1]["hand"]
    told = []
    for typed in (start, other):
        view = load(client, typed)
        path = f"/api/games/{view['id']}"
        asked_for_theirs = ok(client.get(path, params={"seat": 1}))
        preview = ok(client.get(f"{path}/preview", params=view["turn"]["placements"][0] | {"revision": 0}))
        told.append((view | {"id": 0}, asked_for_theirs | {"id": 0}, preview, ok(send(client, view, "hint"))))
    assert told[0] == told[1]


def test_only_the_saved_file_holds_the_seed(tmp_path):
    seed = "918273645546372819"
    client = server(tmp_path, rules=files.parse_yaml(SHORT_RULES), seed=int(seed))
    told = [ok(client.get("/api/options")), *play_on(client, deal(client, seed=None))]
    path = f"/api/games/{told[-1]['id']}"
    told += [ok(client.get(address)) for address in ("/api/games", f"{path}/review", f"{path}/review/0")]
    assert seed not in json.dumps(told)
    assert saved(client, told[1]).details["seed"] == seed


def test_people_who_share_the_screen_get_a_hand_only_on_asking_in_their_turn(client):
    view = deal(client, None, None)
    path, game = f"/api/games/{view['id']}", sg.Game(seed=7)
    assert (view["hand"], view["turn"]) == (None, None)
    assert ok(client.get(path, params={"seat": 1}))["hand"] is None
    view = ok(client.get(path, params={"seat": 0}))
    assert view["hand"] == game.hand(0)
    view = ok(send(client, view, "move", action=first_action(view)))
    assert (view["hand"], view["turn"]) == (None, None)
    assert ok(client.get(path, params={"seat": 1}))["hand"] == game.hand(1)


def test_a_watcher_sees_no_hand(client):
    view = deal(client, "greedy", "greedy")
    assert ok(client.get(f"/api/games/{view['id']}", params={"seat": 0}))["hand"] is None


def test_a_preview_says_what_a_move_does_or_why_it_is_illegal(client):
    view = load(client, position(player("aa~/b.b"), player("aa")))

    def preview(cell):
        query = {"revision": 0, "slot": 0, "orientation": 0, "position": sg.cell_number(cell)}
        return ok(client.get(f"/api/games/{view['id']}/preview", params=query))

    assert preview("b1") == {"objection": {"kind": "covers_sea", "cell": 2}}
    move = preview("a1")["move"]
    assert (move["gains"], move["completed"], move["points"]) == ([2, 0], [0], 4)


def test_an_illegal_move_says_why_and_changes_nothing(client):
    view = deal(client)
    refused = send(client, view, "move", action=sg.STRIKE)
    assert refused.status_code == 400
    assert "strike is not allowed" in refused.json()["message"]
    assert send(client, view, "advance").status_code == 400
    assert ok(client.get(f"/api/games/{view['id']}")) == view


def test_a_person_cannot_move_or_ask_about_an_agents_turn(client):
    view = deal(client, first=1)
    action = saved(client, view).start.legal_actions()[0]
    query = {"revision": 0, "slot": 1, "orientation": 0, "position": 27}
    assert send(client, view, "move", action=action).status_code == 400
    assert send(client, view, "hint").status_code == 400
    assert client.get(f"/api/games/{view['id']}/preview", params=query).status_code == 400


def test_undo_goes_back_past_replies_and_forced_strikes_and_marks_the_game(client):
    before = load(client, position(player("aa/../b"), player("aa../bb.."), deck=["I2", *["X5"] * 8]))
    assert (before["canUndo"], before["assisted"]) == (False, False)
    assert send(client, before, "undo").status_code == 400
    view = ok(send(client, before, "move", action=covering(saved(client, before).start, "a2 b2")))
    view = ok(send(client, view, "advance"))
    assert view["turn"]["placements"] == []
    view = ok(send(client, ok(send(client, view, "move", action=sg.STRIKE)), "undo"))
    assert view == before | {"assisted": True, "revision": 4, "canRedo": True}
    assert saved(client, view).details["assisted"] is True


def test_redo_makes_again_what_each_undo_took_back_until_another_move_is_made(client, tmp_path):
    start, _, middle, _, end = itertools.islice(play_on(client, deal(client)), 5)
    view = ok(send(client, ok(send(client, end, "undo")), "undo"))
    for earlier in (middle, end):
        view = ok(send(server(tmp_path), view, "redo"))
        assert (view["log"], view["canRedo"]) == (earlier["log"], earlier is middle)
    assert send(client, view, "redo").status_code == 400
    view = ok(send(client, ok(send(client, view, "undo")), "undo"))
    assert not ok(send(client, view, "move", action=start["turn"]["placements"][-1]["action"]))["canRedo"]


def test_a_hint_gives_three_legal_moves_with_chances_and_repeats(client):
    view = deal(client)
    hints = ok(send(client, view, "hint"))
    legal = {fit["action"] for fit in view["turn"]["placements"]}
    assert len({hint["action"] for hint in hints} & legal) == 3
    assert all(0 < hint["chance"] < 1 for hint in hints)
    assert ok(send(client, view, "hint")) == hints
    assert ok(client.get(f"/api/games/{view['id']}")) == view | {"hints": 2}


@pytest.fixture
def blunder(client):
    """One move each is left. Covering both stars would win, and the person covers plain land instead."""
    view = load(client, position(player("aa../...."), player("a./..", goals={"moon": 1}), deck=["I2"]))
    view = ok(send(client, view, "move", action=covering(saved(client, view).start, "c2 d2")))
    return play_out(client, view)


def test_a_review_shows_a_blunder_beside_the_winning_move(client, blunder):
    path = f"/api/games/{blunder['id']}/review"
    assert ok(client.get(path))["reviewed"] == [{"seat": 0, "moves": [0]}]
    verdict = ok(client.get(f"{path}/0"))
    assert (verdict["played"]["cells"], verdict["best"]["cells"]) == ([10, 11], [0, 1])
    assert verdict["chanceLost"] > 0.9
    assert verdict["pointsLost"] == pytest.approx(4, abs=0.5)
    assert client.get(f"{path}/1").status_code == 400, "the opponent's move would show its hand"


def test_trying_again_opens_an_assisted_copy_and_keeps_the_finished_game(client, blunder):
    view = ok(client.post(f"/api/games/{blunder['id']}/review/0/again"))
    assert (view["moves"], view["assisted"]) == (0, True)
    view = play_out(client, ok(send(client, view, "move", action=covering(saved(client, view).start, "a1 b1"))))
    assert view["winners"] == [0]
    verdict = ok(client.get(f"/api/games/{view['id']}/review/0"))
    assert (verdict["chanceLost"], verdict["pointsLost"]) == (0, 0)
    assert ok(client.get(f"/api/games/{blunder['id']}")) == blunder


def test_the_model_plays_the_same_deal(client, blunder):
    own = ok(send(client, blunder, "model", agent="master", seat=0))["island"]
    assert own["island"] == blunder["seats"][0]["island"]
    assert (own["score"], blunder["seats"][0]["score"]) == (2, -2)


def test_a_game_in_progress_has_no_review(client):
    view = deal(client)
    assert client.get(f"/api/games/{view['id']}/review").json()["kind"] == "unfinished"
    assert send(client, view, "model", agent="ppo", seat=0).json()["kind"] == "unfinished"


def test_a_rematch_is_a_new_deal_that_the_next_seat_begins(client):
    view = deal(client, rules="choose")
    again = ok(send(client, view, "rematch", agent=view["stronger"]["name"]))
    assert (again["toMove"], again["rules"], again["seats"][1]["level"]) == (1, view["rules"], "medium")
    assert again["seats"][0]["island"] != view["seats"][0]["island"]


def test_a_restarted_server_loses_no_game(tmp_path):
    client = server(tmp_path)
    view = deal(client)
    view = ok(send(client, ok(send(client, view, "move", action=first_action(view))), "advance"))
    restarted = server(tmp_path)
    assert [game["id"] for game in ok(restarted.get("/api/games"))["games"]] == [view["id"]]
    assert ok(restarted.get(f"/api/games/{view['id']}")) == view


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_saved_game_loads_as_it_was(client, encoding):
    view = ok(client.post("/api/games", json={"seats": [{"name": "سارا"}, {"agent": "casual"}]}))
    view = ok(send(client, view, "move", action=first_action(view)))
    text = client.get(f"/api/games/{view['id']}/file").text
    loaded = ok(client.post("/api/games/file", content=text.encode(encoding)))
    assert loaded == view | {"id": loaded["id"]} != view


@pytest.mark.parametrize("name", ["position-1.json", "replay-1.json", "played-1.json"])
def test_the_sample_files_load_and_play_to_the_end(client, name):
    view = ok(client.post("/api/games/file", content=(FORMATS / name).read_bytes()))
    assert play_out(client, view)["winners"]


def test_the_sample_of_a_played_game_keeps_its_people_and_its_marks(client):
    view = ok(client.post("/api/games/file", content=(FORMATS / "played-1.json").read_bytes()))
    assert [(seat["name"], seat["person"]) for seat in view["seats"]] == [("", True), ("greedy-v0", False)]
    assert (view["assisted"], view["hints"], view["moves"]) == (True, 1, 2)


@pytest.mark.parametrize("sample", ["kept-games-1", "kept-games-2", "kept-games-3"])
def test_games_kept_by_each_release_open_whole_and_play_on(tmp_path, sample):
    shutil.copytree(FORMATS / sample, tmp_path / "games")
    client = server(tmp_path / "games")
    for path in (FORMATS / sample).glob("*.json"):
        view, stored = ok(client.get(f"/api/games/{path.stem}")), sg.Replay.load(path)
        again = saved(client, view)
        assert (again.start.to_dict(), again.actions) == (stored.start.to_dict(), stored.actions)
        assert again.details.items() >= {key: value for key, value in stored.details.items() if key != "result"}.items()
        assert not any(seat["standIn"] for seat in view["seats"])
        assert play_out(client, view)["winners"]


@pytest.mark.parametrize(("more", "meant"), [({}, "ppo-v0"), ({"identity": "a"}, "ppo-v1")])
def test_a_stored_name_with_no_version_means_the_agent_of_its_release(client, more, meant):
    view = load(client, sg.Replay(sg.Game(seed=1), [], ["ppo", "Ann"], {"people": [1], "revision": 0} | more).to_dict())
    assert (view["seats"][0]["name"], view["seats"][0]["standIn"]) == (meant, False)


@pytest.mark.parametrize(("typed", "meant"), [("false", False), ("True", True), (False, False), (None, False)])
def test_a_files_mark_of_assistance_means_what_it_says(client, typed, meant):
    assert load(client, sg.Replay(sg.Game(), [], ["a", "b"], {"assisted": typed}).to_dict())["assisted"] is meant


@pytest.mark.parametrize("agent", ["casual", "greedy"])
def test_an_agent_replies_the_same_after_a_load_or_an_undo(client, agent):
    views = list(play_on(client, deal(client, None, agent)))
    whole = saved(client, views[-1])
    loaded = load(client, whole.to_dict() | {"actions": list(whole.actions[:6])})
    assert saved(client, play_out(client, loaded)).actions == whole.actions
    view = views[-1]
    while view["moves"] > 6:
        view = ok(send(client, view, "undo"))
    assert saved(client, play_out(client, view)).actions == whole.actions


def test_a_forced_strike_on_a_shared_screen_is_offered_without_a_hand(client):
    view = load(client, with_people(position(player("aa", hand=["X5"]), player("aa"), drawn="O4"), 0, 1))
    assert (view["hand"], view["turn"]["strike"], view["turn"]["placements"]) == (None, sg.STRIKE, [])


def test_another_seat_can_begin_where_the_rules_name_one_that_is_not_there(tmp_path):
    assert deal(server(tmp_path, rules={"first_player": 2}), first=1)["toMove"] == 1
