"""Fantasy Grounds: a picture, and the XML sidecar that it reads with it.

Walls and doors lie where uvtt2fgu 1.5.1 puts them. Fantasy Grounds itself has not opened one of these sidecars.
"""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from converter.art.pixels import as_png_or_jpeg
from converter.art.place import fitted, stretch_warnings
from converter.art.plan import plain_plan, plan_cell_px
from converter.files.pictures import Art
from converter.files.replacing import receipt_for
from converter.model.cells import Box, Point
from converter.model.lighting import Light
from converter.model.notices import Notice
from converter.model.scene import Scene, Wall
from converter.readers.fantasy_grounds import HEX_GRID_TYPES
from converter.writers import Rendered, Request
from converter.writers.lights import carried_lights, commonest_ambient
from converter.writers.losses import FANTASY_GROUNDS, is_foliage
from converter.writers.walls import chained, railings_among, walls_for

_DIGITS = 6  # enough to keep a wall that runs through cell centres on its side of them
_DOOR_THICKNESS_CELLS = 0.2
_BRIGHT_FALLOFF, _DIM_FALLOFF = 0.75, 0.5
# With lighting off, all of a map shows. Dim is Fantasy Grounds' moonlight. These are the tags of a campaign's db.xml,
# and a sidecar's may be ignored, so the steps ask the GM to check.
_AMBIENTS = {
    "bright": (),
    "dim": ("<uselighting>on</uselighting>", "<ambient><on/><ambientcolor>#91c9e7ff</ambientcolor></ambient>"),
    "dark": ("<uselighting>on</uselighting>",),
}
_LIGHTING_STEPS = {
    "bright": "This map is lit all over, so leave its lighting off, or give it sunlight as its ambient light.",
    "dim": "This map is dimly lit all over, so check that its lighting is on, with moonlight as its ambient light.",
    "dark": "This map is dark but for its lights, so check that its lighting is on, with no ambient light.",
}
_LINE_FLAGS = {"wall": (), "curtain": ("allow_move",), "window": ("allow_vision",)}
_LEAF_FLAGS = {
    "door": ("toggleable", "single_sided", "counterclockwise"),
    "secret-door": ("toggleable", "hidden", "single_sided", "counterclockwise"),
    "window": ("toggleable", "allow_vision"),
}


class _PictureFrame(NamedTuple):
    """The picture, and the part of the scene that it fills."""

    box: Box
    width_px: int
    height_px: int

    @property
    def cell_px(self) -> Point:
        return self.width_px / self.box.width, self.height_px / self.box.height

    def point(self, at: Point) -> Point:
        """Pixels from the picture's centre, with y up."""
        across, down = self.cell_px
        return (at[0] - self.box.left) * across - self.width_px / 2, self.height_px / 2 - (at[1] - self.box.top) * down


def render(request: Request) -> Rendered:
    scene, warnings = request.scene, list[Notice]()
    walls = walls_for(request, FANTASY_GROUNDS, warnings)
    railings = railings_among(walls)
    art, box = _picture(request, walls, warnings)
    frame = _PictureFrame(box, *art.size_px)
    occluders = [_occluder(run, frame, is_railing=run[0] in railings) for run in chained(walls)]
    lights = [_light(light, scene, frame) for light in (*scene.lights, *carried_lights(scene))]
    ambient = commonest_ambient(scene)
    corner_x, corner_y = frame.point(_grid_corner(scene))
    # Only numbers, colours and fixed names are written, so nothing needs escaping.
    lines = [
        '<?xml version="1.0" encoding="utf-8"?>',
        '<root version="4.1" dataversion="20210302">',
        f"  <gridsize>{_numbers(frame.cell_px, digits=9)}</gridsize>",
        f"  <gridoffset>{_numbers((corner_x, -corner_y))}</gridoffset>",  # here alone y runs down, as users report
        *(f"  <gridtype>{name}</gridtype>" for name, shape in HEX_GRID_TYPES.items() if shape in (scene.hexes or ())),
        "  <occluders>",
        *(f"    <occluder><id>{n}</id>{occluder}</occluder>" for n, occluder in enumerate(occluders)),
        "  </occluders>",
        "  <lights>",
        *(f"    <light><id>{n}</id>{light}</light>" for n, light in enumerate(lights)),
        "  </lights>",
        *(f"  {line}" for line in _AMBIENTS[ambient]),
        f"  <!-- {receipt_for(art.data)} -->",
        "</root>\n",
    ]
    picture_name = request.stem + art.suffix
    advice = f"Copy it and {picture_name} into your campaign's images folder, then import the picture from Assets."
    steps = (advice, _LIGHTING_STEPS[ambient]) if lights or ambient != "bright" else (advice,)
    return Rendered("\n".join(lines).encode(), {picture_name: art.data}, tuple(warnings), steps)


def _grid_corner(scene: Scene) -> Point:
    """For the grid's offset. Any corner of a square will do; on hexes it is the corner that our reader expects."""
    if not scene.hexes:
        return 0, 0
    (x, y), (across, down) = scene.grid.centre((0, 0)), scene.hexes.lengthwise((0, 1 / math.sqrt(3)))
    return x + across, y + down


def _picture(request: Request, walls: tuple[Wall, ...], warnings: list[Notice]) -> tuple[Art, Box]:
    """The grid can be any size and start anywhere, so art is resampled only on request."""
    scene, cell_px = request.scene, request.options.cell_px
    art = request.art.whole(warnings)
    if art is None:
        return plain_plan(replace(scene, walls=walls), cell_px or plan_cell_px(scene), warnings), scene.squares.box
    warnings += stretch_warnings(scene, art.size_px)
    if cell_px:
        return as_png_or_jpeg(fitted(scene, art, cell_px, warnings)), scene.squares.box
    return as_png_or_jpeg(art), scene.extent


def _occluder(run: list[Wall], frame: _PictureFrame, *, is_railing: bool) -> str:
    wall = run[0]
    if wall.is_door or (wall.kind == "window" and not is_railing):
        points = _leaf(wall)
        flags = [*_LEAF_FLAGS[wall.kind], "closed", *["open"] * wall.open, *["locked"] * wall.locked]
    elif is_foliage(wall):
        points, flags = _terrain([wall.a, *(part.b for part in run)])
    else:
        points, flags = [wall.a, *(part.b for part in run)], list(_LINE_FLAGS[wall.kind])
    numbers = _numbers(number for point in points for number in frame.point(point))
    return f"<points>{numbers}</points>" + "".join(f"<{flag}/>" for flag in flags)


def _terrain(line: list[Point]) -> tuple[list[Point], list[str]]:
    """A ring is seen into from outside, so it has to run anticlockwise on screen, as its flag says."""
    if line[0] != line[-1]:
        return line, ["terrain", "allow_move"]
    is_clockwise = sum(ax * by - bx * ay for (ax, ay), (bx, by) in pairwise(line)) > 0
    return line[:0:-1] if is_clockwise else line[:-1], ["terrain", "allow_move", *_LEAF_FLAGS["secret-door"], "closed"]


def _leaf(wall: Wall) -> list[Point]:
    """A thin box round a wall, anticlockwise on screen, and always longer than it is thick."""
    (ax, ay), (bx, by) = wall.a, wall.b
    share = min(_DOOR_THICKNESS_CELLS / math.dist(wall.a, wall.b), 0.5) / 2
    dx, dy = (ay - by) * share, (bx - ax) * share
    return [(ax + dx, ay + dy), (bx + dx, by + dy), (bx - dx, by - dy), (ax - dx, ay - dy)]


def _light(light: Light, scene: Scene, frame: _PictureFrame) -> str:
    flags = [*["inverse"] * light.darkens, *["on"] * scene.lighting.turns_on(light)]
    return (
        f"<position>{_numbers(frame.point(light.at))}</position>"
        f"<color>#ff{(light.color or '#ffffff').removeprefix('#')}</color>"
        f"<range>{_numbers((light.bright, _BRIGHT_FALLOFF, light.radius, _DIM_FALLOFF))}</range>"
    ) + "".join(f"<{flag}/>" for flag in flags)


def _numbers(numbers: Iterable[float], digits: int = _DIGITS) -> str:
    return ",".join(f"{number:z.{digits}f}".rstrip("0").rstrip(".") for number in numbers)
