"""Starting the server, and opening its page."""

import contextlib
import logging
import signal
import socket
import sys
import threading
import time
import webbrowser

import uvicorn

from silvergold_app.session import Session
from silvergold_app.web.server import Offer, create_app

HOST = "127.0.0.1"
DEFAULT_PORT = 8052
_POLL_SECONDS = 0.5
_GRACE_SECONDS = 2  # that a request may still take after Ctrl+C


def listen(port: int | None) -> socket.socket:
    """A socket on the port that was asked for; or else on the default one, or any free one if that is taken."""
    try:
        return socket.create_server((HOST, DEFAULT_PORT if port is None else port))
    except OSError as error:
        if port is not None:
            cause = (error.strerror or "").partition(" (")[0]
            raise ValueError(f"cannot listen on port {port} ({cause}): leave out --port to get a free one") from None
    return socket.create_server((HOST, 0))


def _warm_up(offer: Offer) -> None:
    offer.visited.wait()  # any sooner, and it would slow the page's own files down
    offer.roster.warm_up()


def _run_until_interrupted(server: uvicorn.Server, listener: socket.socket) -> None:
    # The routes' threads are daemons because this one is, so an agent that is still thinking cannot hold up the exit.
    serving = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        # As uvicorn does in the main thread. A shell's background job would otherwise ignore SIGINT.
        for number in (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ():
            stack.callback(signal.signal, number, signal.signal(number, signal.default_int_handler))
        serving.start()
        while serving.is_alive():
            time.sleep(_POLL_SECONDS)  # on Windows, Ctrl+C interrupts a sleep but not a join
    server.should_exit = True
    with contextlib.suppress(KeyboardInterrupt):
        serving.join(_GRACE_SECONDS + 1)


def serve(offer: Offer, port: int | None, open_browser: bool, loaded: Session | None = None) -> None:
    """Serve until Ctrl+C. The socket listens before its address is shown, so the first request cannot be early."""
    with listen(port) as listener:
        # Connections inherit this. Without it, each reply on a kept connection waits 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        game = loaded and offer.store.add(loaded)  # only now, so that a busy port leaves no copy behind
        address = f"http://{HOST}:{listener.getsockname()[1]}/" + (f"#/game/{game}" if game else "")
        print(f"Silver & Gold is at {address}", flush=True)
        print("Games are kept as you play. Press Ctrl+C to stop.", file=sys.stderr)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        config = uvicorn.Config(
            create_app(offer), log_level="warning", ws="none", timeout_graceful_shutdown=_GRACE_SECONDS
        )
        # A move that Ctrl+C cuts short is simply not made, which is no error.
        logging.getLogger("uvicorn.error").addFilter(lambda record: "graceful shutdown" not in record.getMessage())
        threading.Thread(target=_warm_up, args=[offer], daemon=True).start()
        _run_until_interrupted(uvicorn.Server(config), listener)
