"""Where documents wait for their turn: in memory, and in a temporary file once they are many."""

import pickle
from collections.abc import Callable
from functools import partial
from tempfile import SpooledTemporaryFile

from converter.errors import OutputError
from converter.files.document import Document
from converter.limits import too_deep

_MEMORY_BYTES = 32_000_000


class Shelf:
    def __init__(self) -> None:
        self._store = SpooledTemporaryFile(_MEMORY_BYTES, buffering=0)  # noqa: SIM115 - it lasts until `close`

    def put(self, document: Document) -> tuple[Callable[[], Document], int]:
        """Returns what fetches the document again, and how many bytes it takes."""
        try:
            data = pickle.dumps(document)
        except RecursionError:
            raise too_deep() from None
        start, rest = self._store.tell(), memoryview(data)
        try:
            while rest:
                rest = rest[self._store.write(rest) :]
        except OSError as error:
            raise OutputError(f"a temporary file cannot be written ({error.strerror}); free some disk space") from None
        return partial(self._fetch, start, len(data)), len(data)

    def close(self) -> None:
        self._store.close()

    def _fetch(self, start: int, size: int) -> Document:
        self._store.seek(start)
        document: Document = pickle.loads(self._store.read(size))
        return document
