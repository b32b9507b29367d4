"""The heights that people type for walls and obstacles, in inch maps and in notes."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from converter.errors import InputError
from converter.model.scene import Area, Wall
from converter.model.units import COVER_FT


class TypedHeights(NamedTuple):
    """Those of one entry of a file."""

    entry: Mapping[str, Any]
    cell_ft: float
    cells: Callable[[str], float]  # the value of one of its keys
    error: Callable[[str, str], InputError]  # from a cause and a key

    def new_wall(self) -> Wall:
        """The entry's kind of wall, with no length yet."""
        entry = self.entry
        wall = Wall((0, 0), (0, 0), entry.get("kind", "wall"), entry.get("open", False), entry.get("locked", False))
        if (wall.open or wall.locked) and not wall.is_door:
            raise self.error("only a door can be open or locked; add `kind: door`", "open" if wall.open else "locked")
        return self.on_wall(wall)

    def on_wall(self, wall: Wall) -> Wall:
        """What the entry does not give stays as it was."""
        given = [key for key in ("height", "cover", "bottom") if key in self.entry]
        if "height" in given or "cover" in given:
            wall = wall._replace(top=self._height(), cover=self.entry.get("cover", False))
        if wall.cover and wall.sight_when_shut == "passes":
            raise self.error("a window hides nobody, so it gives no cover; make it a wall", "cover")
        if wall.cover and "bottom" in given:
            raise self.error("cover stands on the ground, so it has no `bottom`; take out either", "bottom")
        if "bottom" in given:
            wall = wall._replace(bottom=self.cells("bottom"))
        elif wall.cover:
            wall = wall._replace(bottom=None)
        if given and wall.is_upside_down:
            raise self.error("the wall's top is below its bottom; its `height` is where its top is", given[0])
        return wall

    def on_area(self, area: Area) -> Area:
        if (is_cover := self.entry.get("cover", False)) and area.kind != "obstacle":
            raise self.error(f"only an obstacle gives cover, not {area.kind} ground; write `kind: obstacle`", "cover")
        elevation = self.cells("elevation") if "elevation" in self.entry else None
        return area._replace(elevation=elevation, height=self._height(), cover=is_cover)

    def _height(self) -> float | None:
        if "height" not in self.entry:
            return COVER_FT / self.cell_ft if self.entry.get("cover") else None
        if (height := self.cells("height")) < 0:
            raise self.error("a height cannot be below 0", "height")
        return height
