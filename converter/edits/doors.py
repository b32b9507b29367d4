"""Opening or shutting every door."""

from dataclasses import replace
from typing import Literal

from converter.model.scene import Scene

Doors = Literal["as-saved", "open", "closed"]


def with_doors(scene: Scene, doors: Doors) -> Scene:
    """Secret and locked doors open with the rest."""
    if doors == "as-saved":
        return scene
    is_open = doors == "open"
    walls = (
        wall._replace(open=is_open, locked=wall.locked and not is_open) if wall.is_door else wall
        for wall in scene.walls
    )
    return replace(scene, walls=tuple(walls))
