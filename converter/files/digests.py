"""Telling content apart without keeping it."""

from collections.abc import Hashable
from pathlib import Path

Data = bytes | Path  # the content, or a file that holds it

_DIGITS = 32


def digest_of_data(data: Data) -> str:
    """Of some bytes or of a file. It is "" where there is no file."""
    from hashlib import file_digest, sha256

    if isinstance(data, bytes):
        return sha256(data).hexdigest()[:_DIGITS]
    try:
        if not data.is_file():
            return ""
        with data.open("rb") as stream:
            return file_digest(stream, "sha256").hexdigest()[:_DIGITS]
    except OSError:
        return "unreadable"


def version_of(data: Data) -> Hashable:
    """A key for a cache in memory. Unlike a digest it costs no reading, as Python keeps the hash of bytes."""
    if isinstance(data, bytes):
        return len(data), hash(data)
    try:
        status = data.stat()
    except OSError:  # reading it will say why
        return None
    return data.absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns


def size_of(data: Data) -> int:
    return data.stat().st_size if isinstance(data, Path) else len(data)
