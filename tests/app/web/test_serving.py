"""Starting and stopping the server."""

import os
import re
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import httpx
import pytest

import silvergold_env as sg
from silvergold_app.commands.play import play
from silvergold_app.web import serving
from tavern import COMMAND, ENVIRONMENT, deal, send


def test_a_taken_default_port_gives_way(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setattr(serving, "DEFAULT_PORT", port)
        with serving.listen(None) as listener:
            assert listener.getsockname()[0] == "127.0.0.1"
            assert listener.getsockname()[1] != port


def test_a_taken_chosen_port_is_an_error_and_leaves_no_copy_of_a_loaded_game(tmp_path):
    sg.Game(seed=1).save(tmp_path / "game.json")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(ValueError, match=f"cannot listen on port {port}"):
            play(load=tmp_path / "game.json", port=port, browser=False, saves=tmp_path / "games")
    assert list((tmp_path / "games").iterdir()) == []


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl+C to one process")
def test_neither_a_dropped_request_nor_ctrl_c_during_a_move_prints_an_error(tmp_path):
    command = [*COMMAND, "play", "--no-browser", "--port=0", f"--saves={tmp_path}", "--opponent=tavern:Sleeper"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=ENVIRONMENT, **pipes) as process, ThreadPoolExecutor(1) as pool:
        try:
            address = re.search(r"http://\S+", process.stdout.readline()).group()
            client = httpx.Client(base_url=address, timeout=None, trust_env=False)
            with socket.create_connection(("127.0.0.1", urlsplit(address).port)) as dropped:
                dropped.sendall(b"POST /api/games HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 9\r\n\r\n{")
                view = deal(client, "tavern:Sleeper", None)
            answer = pool.submit(send, client, view, "advance")
            assert process.stdout.readline() == "thinking\n"
            process.send_signal(signal.SIGINT)
            _, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 0
    assert not re.search("Traceback|error", errors, re.IGNORECASE), errors
    assert answer.result().json()["kind"] == "offline"
    assert sg.Replay.load(tmp_path / f"{view['id']}.json").actions == ()
