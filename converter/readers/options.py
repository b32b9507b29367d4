"""What a user can say about how a source is read."""

from pathlib import Path
from typing import Literal, NamedTuple


class ReadOptions(NamedTuple):
    format: str | None = None
    level: str | None = None
    portals: Literal["window", "open-door", "door"] = "window"  # Universal VTT's `closed: false`
    objects: Literal["wall", "curtain", "window", "ignore"] = "wall"  # its object outlines
    image: Path | None = None  # for formats that take their size from their picture
