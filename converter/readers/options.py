"""What a user can say about how a source is read."""

from pathlib import Path
from typing import Literal, NamedTuple

Portals = Literal["window", "open-door", "door"]
Objects = Literal["wall", "curtain", "window", "ignore"]


class ReadOptions(NamedTuple):
    format: str | None = None
    level: str | None = None
    portals: Portals = "window"  # Universal VTT's `closed: false`
    objects: Objects = "wall"  # its object outlines
    image: Path | None = None  # for formats that take their size from their picture
