"""JSON that is nearly all one embedded picture, parsed without running the parser over the picture."""

import json
import re
from typing import Any

_PICTURE_KEY = re.compile(rb'"image"\s*:\s*"')
_BULKY_BYTES = 100_000
_STAND_IN = "\0picture"


def parse_around_picture(data: bytes) -> dict[str, Any] | None:
    """What `json.loads` would give, or None where anything is unusual and the plain way must decide."""
    key = _PICTURE_KEY.search(data) if len(data) > _BULKY_BYTES else None
    if key is None:
        return None
    start, end = key.end(), data.find(b'"', key.end())
    if end - start < _BULKY_BYTES or data.find(b"\\", start, end) >= 0:
        return None
    try:
        value = json.loads((data[:start] + rb"\u0000picture" + data[end:]).decode("utf-8-sig"))
        if not isinstance(value, dict) or value.get("image") != _STAND_IN:
            return None
        return value | {"image": str(memoryview(data)[start:end], "ascii")}
    except (ValueError, RecursionError):
        return None
