"""Starting the server, and opening its page."""

import contextlib
import socket
import sys
import threading
import webbrowser

import uvicorn

from silvergold_app.web.server import Offer, create_app

HOST = "127.0.0.1"
DEFAULT_PORT = 8052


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


def serve(offer: Offer, port: int | None, open_browser: bool, game: str | None = None) -> None:
    """Serve until Ctrl+C. The socket listens before its address is shown, so the first request cannot be early."""
    with listen(port) as listener:
        # Connections inherit this. Without it, each reply on a kept connection waits 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address = f"http://{HOST}:{listener.getsockname()[1]}/" + (f"#/game/{game}" if game else "")
        print(f"Silver & Gold is at {address}", flush=True)
        print("Games are kept as you play. Press Ctrl+C to stop.", file=sys.stderr)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        config = uvicorn.Config(create_app(offer), log_level="warning", ws="none", timeout_graceful_shutdown=2)
        threading.Thread(target=_warm_up, args=[offer], daemon=True).start()
        with contextlib.suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
