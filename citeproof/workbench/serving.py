"""Serve the workbench on this machine, to whoever has its address."""

import secrets
import socket
import sys
import threading
import zlib
from dataclasses import replace

import uvicorn

from citeproof.api.base import Workspace
from citeproof.library import Painter
from citeproof.store.history import Author
from citeproof.workbench.guard import Guard
from citeproof.workbench.routes import Routes
from citeproof_shared import __version__
from citeproof_shared.errors import UserError

_LOOPBACK = "127.0.0.1"
_USUAL_PORTS = range(20_000, 32_000)
"""No system hands these out by itself, and no browser blocks one."""
_ANY_FREE_PORT = 0
_SECRET_BYTES = 24
_SECONDS_TO_FINISH_CALLS = 5
_SECONDS_BETWEEN_THREAD_SWITCHES = 0.0002
"""A vote waits so long after each of its queries while another thread ranks. At Python's usual 5 ms, votes pile up."""


class Workbench:
    """A server for one reviewer. It listens from the moment that it is made, and answers once it is run."""

    def __init__(self, workspace: Workspace, reviewer: str, review_id: str | None) -> None:
        author = Author("workbench", f"citeproof {__version__} (workbench of {reviewer})", "workbench")
        workspace = replace(workspace, home=replace(workspace.home, author=lambda: author))
        self._socket = _listen(f"{workspace.home.folder}\n{reviewer}\n{review_id}")
        self._painter = Painter()
        _, port = self._socket.getsockname()
        host = f"{_LOOPBACK}:{port}"
        secret = secrets.token_hex(_SECRET_BYTES)
        self.address = f"http://{host}/{secret}/"
        """The address holds the secret, so it is only for the person's own terminal or browser."""
        config = uvicorn.Config(
            Guard(Routes(workspace, reviewer, review_id, self._painter).app(), host, secret),
            interface="asgi3",
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,  # It would hold the secret.
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH_CALLS,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Serve until the program is interrupted."""
        sys.setswitchinterval(_SECONDS_BETWEEN_THREAD_SWITCHES)
        try:
            self._server.run([self._socket])
        finally:
            self._painter.close()

    def start(self) -> None:
        """Serve in the background, for as long as the program runs."""
        threading.Thread(target=self.run, name="workbench", daemon=True).start()


def _listen(whose: str) -> socket.socket:
    """Listen on the port that this workbench had last time, if it is free.

    A browser keeps the votes that it could not save by port, so a restarted workbench then finds them.
    """
    usual_port = _USUAL_PORTS[zlib.crc32(whose.encode("utf-8", "replace")) % len(_USUAL_PORTS)]
    try:
        return _listen_on(usual_port)
    except OSError:
        pass
    try:
        return _listen_on(_ANY_FREE_PORT)
    except OSError as error:
        raise UserError(
            "workbench_unavailable",
            f"No port can be opened on {_LOOPBACK} ({error.strerror}). `citeproof share` needs none.",
        ) from error


def _listen_on(port: int) -> socket.socket:
    listener = socket.create_server((_LOOPBACK, port))
    # Its connections inherit this. Without it, a reply's body can wait 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
