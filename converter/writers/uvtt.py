"""Universal VTT, in the narrow form that every known importer takes."""

import math
from base64 import b64encode
from dataclasses import replace
from typing import Any

from converter.files.json_layout import laid_out
from converter.files.pictures import Art
from converter.files.schema import validate
from converter.model.cells import Box, Point, midpoint
from converter.model.notices import Notice
from converter.model.scene import Light, Wall
from converter.model.transform import clipped
from converter.model.words import count_of, plain
from converter.writers import Rendered, Request
from converter.writers.art import fitted, own_cell_px, plain_plan, plan_cell_px, stretch_warnings
from converter.writers.losses import UVTT, losses
from converter.writers.walls import chained, chosen_walls

_DIGITS = 6
_ADVICE = "Import it with your VTT's Universal VTT importer; the picture is inside the file."


def render(request: Request) -> Rendered:
    scene, warnings = request.scene, list[Notice]()
    chosen = chosen_walls(request, warnings)
    warnings += losses(replace(scene, walls=chosen), UVTT)
    walls = _inside(chosen, scene.squares.box, warnings)
    art, cell_px = _picture(request, chosen, warnings)
    solid = (Wall(wall.a, wall.b) for wall in walls if not _is_portal(wall))
    document = {
        "format": 0.3,
        "resolution": {
            "map_origin": _xy((0, 0)),
            "map_size": _xy(scene.squares.box[2:]),
            "pixels_per_grid": cell_px,
        },
        # Objects go here too, since some importers ignore their own list.
        "line_of_sight": [[_xy(run[0].a), *(_xy(wall.b) for wall in run)] for run in chained(solid)],
        "objects_line_of_sight": [],
        "portals": [_portal(wall) for wall in walls if _is_portal(wall) and wall.a != wall.b],
        "environment": {"baked_lighting": False, "ambient_light": "ffffffff"},
        "lights": [_light(light) for light in scene.lights if not light.hidden],
        "image": b64encode(art.data).decode(),
    }
    validate(document, "uvtt-output")
    return Rendered(laid_out(document), warnings=tuple(warnings), advice=(_ADVICE,))


def _picture(request: Request, walls: tuple[Wall, ...], warnings: list[Notice]) -> tuple[Art, int]:
    scene, options = request.scene, request.options
    if art := request.art(warnings):
        warnings += stretch_warnings(scene, art.size_px)
        cell_px = options.cell_px or own_cell_px(scene, art)
        return fitted(scene, art, cell_px, warnings), cell_px
    cell_px = options.cell_px or plan_cell_px(scene)
    return plain_plan(replace(scene, walls=walls), cell_px, warnings), cell_px


def _inside(walls: tuple[Wall, ...], box: Box, warnings: list[Notice]) -> list[Wall]:
    parts = [clipped(wall, box) for wall in walls]
    if outside := parts.count(None):
        warnings.append(Notice("walls-off-map", f"{count_of(outside, 'wall')} beyond the map's cells: left out."))
    return list(filter(None, parts))


def _is_portal(wall: Wall) -> bool:
    return wall.kind in ("door", "window")


def _xy(point: Point) -> dict[str, float]:
    return {"x": plain(point[0], _DIGITS), "y": plain(point[1], _DIGITS)}


def _portal(wall: Wall) -> dict[str, Any]:
    """Most importers make a window of `closed: false`, so an open door is written shut, to stay a door."""
    return {
        "position": _xy(midpoint(wall.a, wall.b)),
        "bounds": [_xy(wall.a), _xy(wall.b)],
        "rotation": plain(math.atan2(wall.b[1] - wall.a[1], wall.b[0] - wall.a[0]), _DIGITS),
        "closed": wall.kind == "door",
        "freestanding": False,
    }


def _light(light: Light) -> dict[str, Any]:
    return {
        "position": _xy(light.at),
        "range": plain(max(light.dim, light.bright), _DIGITS),
        "intensity": plain(light.intensity, _DIGITS),
        "color": "ff" + (light.color or "#ffffff").removeprefix("#"),
        "shadows": light.shadows,
    }
