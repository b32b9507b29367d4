"""The workbench: a map in the browser, worked on with the mouse. Its routes and modules are private.

The page asks for a change; `changes` writes it into the notes; the notes give a new `Encounter`; `view` draws that.
"""

import logging
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any

from waitress.server import create_server

from converter.errors import UsageError
from converter.workbench.server import LOOPBACK, application
from converter.workbench.shelf import Shelf


def serve(path: Path | None, port: int, when_ready: Callable[[str], None]) -> None:
    """Runs until Ctrl-C. `when_ready` is given the page's address."""
    key = secrets.token_urlsafe(16)
    app = application(Shelf(path), key)
    logging.getLogger("waitress").setLevel(logging.ERROR)
    try:
        server: Any = create_server(app, host=LOOPBACK, port=port)
    except OSError as error:
        raise UsageError(f"port {port} cannot be used ({error.strerror}); leave out --port to get a free one") from None
    when_ready(f"http://{LOOPBACK}:{server.effective_port}/?key={key}")
    server.run()
