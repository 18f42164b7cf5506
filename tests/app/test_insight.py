"""What an agent thinks, and the user's own runs."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import silvergold_agents
import silvergold_env as sg
from silvergold_agents.model_file import ModelFile
from silvergold_agents.network import IslandNetwork
from silvergold_agents.networks.loading import model_file
from silvergold_app.insight import look_inside
from silvergold_app.roster import Roster
from tabletop import after, covering, player, position, typed_game
from tavern import deal, load, ok, play_out, send, server, with_people

FORMATS = Path(__file__).parents[1] / "formats"


def test_a_policys_shading_is_the_chance_that_its_move_covers_each_cell():
    game = after(0, seed=3)
    observation, mask = game.observe(game.to_move), game.action_mask()
    agent = silvergold_agents.load("ppo-v0")
    policy = agent.action_probabilities(observation[None], mask[None])[0]
    assert policy[mask == 1].sum() == pytest.approx(1) and policy.argmax() == agent.act(observation[None], mask[None])
    seen = look_inside(Roster(["ppo-v0"]), "ppo-v0", game)
    covers = {action: game.cells(action) for action in game.legal_actions()}
    expected = [sum(policy[action] for action in covers if cell in covers[action]) for cell in range(64)]
    assert seen.cells == pytest.approx(expected) and sum(0.01 < likely < 0.99 for likely in expected) > 1
    assert [(move.action, move.chance, move.score) for move in seen.moves] == agent.analyse(observation, mask)
    assert seen.samples is None


@pytest.mark.parametrize(("agent", "analyses"), [("master", True), ("search", True), ("greedy", False)])
def test_any_other_agent_is_asked_again_and_again(agent, analyses):
    game = typed_game(player("aa../...."), player("a./..", goals={"moon": 1}), deck=["I2"])
    seen = look_inside(Roster([agent]), agent, game)
    assert np.flatnonzero(seen.cells).tolist() == [0, 1] and seen.samples > 1
    assert (seen.moves[0].action, seen.moves[0].probability) == (covering(game, "a1 b1"), 1)
    assert seen.moves[0].chance == (pytest.approx(1, abs=0.05) if analyses else None)


def test_masters_moves_are_listed_likeliest_first_and_shade_what_it_then_plays(tmp_path):
    client = server(tmp_path)
    view = deal(client, "master", "master")
    seen = ok(client.get(f"/api/games/{view['id']}/insight/0"))
    likely = [move["probability"] for move in seen["moves"]]
    assert likely == sorted(likely, reverse=True) and likely[0] >= 1 / seen["samples"]
    assert all(move["chance"] is not None for move in seen["moves"])
    assert all(seen["cells"][cell] > 0 for cell in ok(send(client, view, "advance"))["log"][0]["cells"])


def test_equal_cards_in_two_hand_slots_are_one_move():
    game = typed_game(player("aa", hand=["I2", "I2"]), player("aa"), drawn="X5", hand_rule="choose")
    assert [move.probability for move in look_inside(Roster(["random"]), "random", game).moves] == [pytest.approx(1)]


def test_where_people_play_it_waits_for_the_review_and_shows_only_their_own_turns(tmp_path):
    client = server(tmp_path)
    view = load(client, with_people(position(player("aa"), player("aaa")), 0))
    path = f"/api/games/{view['id']}/insight"
    assert client.get(f"{path}/0", params={"agent": "greedy"}).json()["kind"] == "unfinished"
    play_out(client, view)
    assert ok(client.get(f"{path}/0", params={"agent": "greedy"}))["moves"][0]["cells"] == [0, 1]
    assert client.get(f"{path}/1").status_code == 400
    assert "is on offer" in client.get(f"{path}/0", params={"agent": "contestants:First"}).json()["message"]


@pytest.fixture
def client(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return server(tmp_path / "games", runs=Path("runs"))


def offered_runs(client):
    return [agent["name"] for agent in ok(client.get("/api/options"))["agents"] if agent["run"]]


def test_a_run_is_on_offer_from_when_it_has_a_model_and_nothing_beside_it_is(client):
    Path("runs/starting").mkdir(parents=True)
    shutil.copytree(FORMATS / "run-1", "elsewhere")
    assert offered_runs(client) == []
    shutil.copytree(FORMATS / "run-1", "runs/mine")
    assert offered_runs(client) == ["runs/mine"]
    assert ok(send(client, deal(client, "runs/mine", None), "advance"))["moves"] == 1
    for name in ("elsewhere", "runs/../elsewhere", "runs/mine@contestants:First"):
        assert "is on offer" in client.post("/api/games", json={"seats": [{"agent": name}]}).json()["message"]


def test_a_run_of_the_island_network_shows_its_own_policy_and_a_value(client):
    (folder := Path("runs/planes")).mkdir(parents=True)
    model_file(IslandNetwork(), [(2, sg.Rules())]).save(folder / "model.safetensors")
    start = position(player("aa../...."), player("a./..", goals={"moon": 1}), deck=["I2"])
    view = load(client, with_people(start, agent="runs/planes"))
    seen = ok(client.get(f"/api/games/{view['id']}/insight/0"))
    assert seen["samples"] is None and sum(seen["cells"]) == pytest.approx(2)
    assert 0 <= seen["moves"][0]["chance"] <= 1
    assert seen["moves"][0]["cells"] == ok(send(client, view, "advance"))["log"][0]["cells"]


def test_a_run_with_its_own_network_causes_no_import(client, tmp_path):
    (tmp_path / "trapdoor.py").write_text("open('sprung', 'w')")
    (folder := Path("runs/own")).mkdir(parents=True)
    ModelFile("own", {}, {"network": "trapdoor:Net"}, [(2, sg.Rules())]).save(folder / "model.safetensors")
    refusal = client.post("/api/games", json={"seats": [{}, {"agent": offered_runs(client)[0]}]}).json()
    assert refusal["kind"] == "agent_unfit" and "never causes an import" in refusal["message"]
    assert not Path("sprung").exists()
