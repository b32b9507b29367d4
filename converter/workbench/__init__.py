"""The workbench: a map in the browser, worked on with the mouse. Its routes and modules are private.

The page asks for a change; `notes` writes it; the notes give a new `Encounter`; `view` draws that.
"""

import logging
import secrets
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from waitress.server import create_server

from converter.errors import UsageError
from converter.messages import remedy
from converter.workbench.server import LOOPBACK, application
from converter.workbench.shelf import Shelf

_USUAL_PORTS = range(28750, 28760)


def serve(paths: Sequence[Path], port: int, when_ready: Callable[[str], None]) -> None:
    """Runs until Ctrl-C. `when_ready` is given the page's address."""
    key = secrets.token_urlsafe(16)
    app = application(Shelf(*paths), key)
    logging.getLogger("waitress").setLevel(logging.ERROR)
    listening = _socket_on(port)
    server: Any = create_server(app, sockets=[listening], threads=8)
    when_ready(f"http://{LOOPBACK}:{listening.getsockname()[1]}/?key={key}")
    server.run()


def _socket_on(port: int) -> socket.socket:
    """A browser keeps unsent changes by port, so a workbench that is started again tries for the one that it had."""
    for usual in () if port else _USUAL_PORTS:
        with suppress(OSError):
            return socket.create_server((LOOPBACK, usual))
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise UsageError(
            f"port {port} cannot be used ({error.strerror})" + remedy("port", "; leave out --port to get a free one")
        ) from None
