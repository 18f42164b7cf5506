"""Starting and stopping the server."""

import os
import re
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

import silvergold_env as sg
from silvergold_app.commands.play import play
from silvergold_app.web import serving
from tavern import COMMAND, ENVIRONMENT, client_of, deal, ok, send


def test_a_taken_default_port_gives_way(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setattr(serving, "DEFAULT_PORT", port)
        with serving.listen(None) as listener:
            assert listener.getsockname()[0] == "127.0.0.1"
            assert listener.getsockname()[1] != port


def test_a_taken_chosen_port_is_an_error_and_leaves_no_copy_of_a_loaded_game(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    sg.Game(seed=1).save(tmp_path / "game.json")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(ValueError, match=f"cannot listen on port {port}"):
            play(load=tmp_path / "game.json", port=port, browser=False, saves=tmp_path / "games")
    assert list((tmp_path / "games").iterdir()) == []


def test_the_token_is_random_private_and_kept_unless_it_is_damaged(tmp_path):
    token, path = serving.kept_token(tmp_path / "one"), tmp_path / "one" / "token"
    assert serving.kept_token(tmp_path / "one") == token != serving.kept_token(tmp_path / "other")
    assert os.name == "nt" or path.stat().st_mode & 0o077 == 0
    path.write_text("")
    assert len(serving.kept_token(tmp_path / "one")) == len(token) >= 32


@pytest.mark.skipif(os.name == "nt", reason="the browser here is a shell command")
def test_the_browser_gets_the_token_from_a_private_file_and_not_from_its_arguments(tmp_path):
    command = [*COMMAND, "play", "--port=0", f"--saves={tmp_path / 'games'}"]
    environment = ENVIRONMENT | {"BROWSER": "echo %s", "HOME": str(tmp_path)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            address, opened = (process.stdout.readline().split()[-1] for _ in range(2))
            [file] = tmp_path.glob("*.html")
            assert opened == file.as_uri() and address in file.read_text() and file.stat().st_mode & 0o077 == 0
            ok(client_of(address).get("/api/options"))
        finally:
            process.terminate()
    assert not file.exists()


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl+C to one process")
def test_neither_a_dropped_request_nor_ctrl_c_during_a_move_prints_an_error(tmp_path):
    command = [*COMMAND, "play", "--no-browser", "--port=0", f"--saves={tmp_path}", "--opponent=tavern:Sleeper"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=ENVIRONMENT, **pipes) as process, ThreadPoolExecutor(1) as pool:
        try:
            address = re.search(r"http://\S+", process.stdout.readline()).group()
            client = client_of(address)
            with socket.create_connection(("127.0.0.1", urlsplit(address).port)) as dropped:
                headers = f"Host: 127.0.0.1\r\nAuthorization: {client.headers['Authorization']}\r\nContent-Length: 9"
                dropped.sendall(f"POST /api/games HTTP/1.1\r\n{headers}\r\n\r\n{{".encode())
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
