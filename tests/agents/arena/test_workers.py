import multiprocessing
import os
import socket

import distributed
import pytest

import silvergold_env as sg
from contestants import DiesOnce
from silvergold_agents.arena import AgentError, cluster, play_match
from silvergold_agents.network import PlacementNetwork
from silvergold_agents.networks.loading import model_file
from silvergold_agents.references import users_traceback

AGENTS = ["greedy", "random", "heuristic"]
GAMES = 60


def repeatable(match):
    return {**match.to_dict(), "timings": None, "scores": [table.scores.tolist() for table in match.tables]}


@pytest.fixture(scope="module")
def expected():
    return repeatable(play_match(AGENTS, GAMES))


@pytest.fixture(scope="module")
def scheduler():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as local:
        yield local.scheduler_address


@pytest.fixture(params=["pool", "cluster"])
def elsewhere(request):
    return {"workers": 2} if request.param == "pool" else {"scheduler": request.getfixturevalue("scheduler")}


def test_the_table_is_the_same_wherever_it_is_played(expected, elsewhere):
    assert repeatable(play_match(AGENTS, GAMES, **elsewhere)) == expected


def test_the_table_is_the_same_when_a_worker_dies_in_mid_match(expected, elsewhere, tmp_path):
    trigger, counts = tmp_path / "die", []

    def progress(played, total):
        counts.append(played)
        if len(counts) == 3:
            trigger.touch()

    agents = {"greedy": DiesOnce(trigger), "random": "random", "heuristic": "heuristic"}
    unnamed = [
        each | {"agent": None, "digest": None} if each["name"] == "greedy" else each for each in expected["agents"]
    ]
    assert repeatable(play_match(agents, GAMES, progress=progress, **elsewhere)) == expected | {"agents": unnamed}
    assert not trigger.exists(), "no worker died"
    assert counts == list(range(0, 3 * GAMES + 1, 2))


def test_workers_do_not_read_the_clients_rules_file_or_write_its_replays(scheduler, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # the workers stay in another folder
    (tmp_path / "mine.yaml").write_text("hand_rule: choose\n")
    match = play_match(["greedy", "random"], 4, rules="mine.yaml", scheduler=scheduler, replays="games")
    assert repeatable(match) == repeatable(play_match(["greedy", "random"], 4, rules="choose"))
    assert len(list((tmp_path / "games").iterdir())) == 4


@pytest.mark.slow
def test_a_model_file_travels_to_the_workers(scheduler, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model_file(PlacementNetwork(), [(2, sg.Rules())]).save("mine.safetensors")
    agents = ["mine.safetensors", "greedy"]
    assert repeatable(play_match(agents, 8, scheduler=scheduler)) == repeatable(play_match(agents, 8))


def test_an_agents_error_comes_back_from_a_worker(elsewhere):
    with pytest.raises(AgentError, match=r"agent 'contestants:Illegal' failed at move [12] of the deal") as raised:
        play_match(["random", "contestants:Illegal"], 8, **elsewhere)
    assert any(str(seed) in str(raised.value) for seed in sg.evaluation_seeds(4))


def test_a_users_traceback_comes_back_from_a_cluster(scheduler):
    with pytest.raises(AgentError) as raised:
        play_match(["random", "contestants:Miscounts"], 8, scheduler=scheduler)
    assert "masks.reshape(7, 7)" in users_traceback(raised.value)


def test_an_error_does_not_wait_for_the_other_workers():
    before = set(multiprocessing.active_children())
    with pytest.raises(AgentError, match="KeyError") as raised:
        play_match(["contestants:Endless", "contestants:Raises"], 1, players=1, workers=2)
    assert set(multiprocessing.active_children()) <= before
    assert 'raise KeyError("no idea")' in users_traceback(raised.value)


def test_pool_workers_have_one_thread_and_the_parent_keeps_its_settings(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "7")
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    before = dict(os.environ)
    seen = []  # Numba raises at any compile that finds its variable changed
    play_match(["contestants:OneThread"], 4, workers=2, progress=lambda *_: seen.append(dict(os.environ)))
    assert all(each == before for each in [*seen, dict(os.environ)])


@pytest.mark.slow
def test_an_agent_that_always_crashes_ends_the_match(elsewhere):
    with pytest.raises(ChildProcessError, match="An agent may be crashing"):
        play_match(["contestants:Crashes"], 4, **elsewhere)


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(ConnectionError, match=f"cannot reach a Dask scheduler at '{address}'"):
            play_match(["random"], 4, scheduler=address)


def test_an_address_without_a_port_is_refused_at_once():
    with pytest.raises(ValueError, match="looks like tcp://HOST:8786"):
        play_match(["random"], 4, scheduler="127.0.0.1")
