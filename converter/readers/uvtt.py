"""Universal VTT, as Dungeondraft, Dungeon Alchemist, Arkenforge and DungeonFog export it."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise

from converter import limits
from converter.files.document import Document
from converter.files.fields import Fields
from converter.messages import remedy
from converter.model.cells import Box, Point, midpoint
from converter.model.lighting import Light, Lighting
from converter.model.notices import PLACES_KEPT
from converter.model.origin import Source
from converter.model.scene import Picture, Scene, Wall
from converter.model.transform import clipped
from converter.model.words import truth_of
from converter.options import ReadOptions
from converter.readers.common import ARGB, colour_of, note_ignored_object

_KNOWN_VERSION = re.compile(r"0\.[23]0*|1(\.0*)?")
# Dungeondraft's outlines stop up to 0.008 cell short of where they began.
_OUTLINE_CLOSES_WITHIN = 0.02
_SAME_PORTAL_DIGITS = 3
_PICTURE_PATH = re.compile(r".{1,1000}\.\w{3,4}")  # base64 has no dots


def read(document: Document, options: ReadOptions) -> Scene:
    top = Fields(document.value)
    resolution = top["resolution"]
    origin = resolution["map_origin"].point() if resolution["map_origin"] else (0.0, 0.0)
    size = resolution["map_size"]
    # Grid lines lie on whole coordinates, so a fractional origin shifts the picture against them.
    extent = Box(*origin, origin[0] + size["x"].positive(), origin[1] + size["y"].positive())
    version = top["format"].text() if top["format"] else None
    if version is not None and not _KNOWN_VERSION.fullmatch(version):
        top.warn("unknown-version", f"Universal VTT format {version[:20]} is unknown; it was read as 0.3.")
    walls = [Wall(a, b) for line in top["line_of_sight"] for a, b in pairwise(_points(line))]
    walls += _object_outlines(top["objects_line_of_sight"], options)
    limits.enforce(len(walls), limits.WALLS, "walls")
    portals, merged_doors = _portals(top["portals"], extent, options)
    return Scene(
        name=document.stem,
        extent=extent,
        source=Source("uvtt", version),
        scale="assumed",
        pixels_per_cell=resolution["pixels_per_grid"].positive() if resolution["pixels_per_grid"] else None,
        walls=_on_the_map(walls + portals, extent, top),
        merged_doors=tuple(merged_doors[:PLACES_KEPT]),
        lights=tuple(_lights(top["lights"], extent)),
        lighting=_lighting(top.within("environment")),
        picture=_picture(top["image"]),
        warnings=tuple(top.notices),
    )


def _lighting(environment: Fields) -> Lighting:
    tint = colour_of(str(environment.within("ambient_light").value), ARGB)
    return Lighting.tinted(tint, bool(truth_of(environment.within("baked_lighting").value)))


def _points(line: Fields) -> list[Point]:
    return [point.point() for point in line]


def _object_outlines(outlines: Fields, options: ReadOptions) -> Iterator[Wall]:
    for outline in outlines:
        points = _points(outline)
        if len(points) > 3 and math.dist(points[0], points[-1]) <= _OUTLINE_CLOSES_WITHIN:
            points[-1] = points[0]
        if options.objects == "ignore":
            note_ignored_object(outline)
        else:
            yield from (Wall(a, b, options.objects, object=True) for a, b in pairwise(points))


def _portals(portals: Fields, extent: Box, options: ReadOptions) -> tuple[list[Wall], list[Point]]:
    """Each portal once, and the places of those that were drawn twice."""
    merged_doors = []
    by_ends: dict[frozenset[Point], Wall] = {}
    for portal in portals:
        bounds = _points(portal["bounds"])
        if len(bounds) < 2:
            portal.warn("portal-without-ends", "A portal without two ends was left out.")
            continue
        wall = Wall(bounds[0], bounds[-1], "door")
        shown_part = clipped(wall, extent)
        at = shown_part and midpoint(shown_part.a, shown_part.b)
        ends = frozenset((round(x, _SAME_PORTAL_DIGITS), round(y, _SAME_PORTAL_DIGITS)) for x, y in wall[:2])
        closed = portal["closed"].flag(True)
        if at and ends in by_ends:
            portal.warn("duplicate-portal", "A duplicate portal was merged with the one beneath it.", at)
            merged_doors.append(at)
        if ends in by_ends and not closed:
            continue
        if not closed and portal["open_door"].flag():  # a key of our own
            wall = wall._replace(open=True)
        elif not closed:
            kind = options.portals.replace("-", " ")
            wall = wall._replace(kind="window" if kind == "window" else "door", open=kind == "open door")
            if at:
                hint = remedy("portals", "; --portals chooses window, open-door or door.")
                message = f"A portal that lets light through was read as {'an' if wall.open else 'a'} {kind}" + hint
                portal.warn("portal-kind-guessed", message, at)
        by_ends[ends] = wall
    return list(by_ends.values()), merged_doors


def _on_the_map(walls: list[Wall], extent: Box, top: Fields) -> tuple[Wall, ...]:
    kept = []
    for wall in walls:
        if part := clipped(wall, extent):
            kept.append(part)
        else:
            _note_outside(top)
    return tuple(kept)


def _lights(lights: Fields, extent: Box) -> Iterator[Light]:
    for light in lights:
        if not light["position"]:
            light.warn("light-without-place", "A light without a position was left out.")
            continue
        x, y = light["position"].point()
        radius = max(light["range"].number(0), 0)
        beyond = math.hypot(max(extent.left - x, x - extent.right, 0), max(extent.top - y, y - extent.bottom, 0))
        if beyond > radius:
            _note_outside(light)
            continue
        yield Light(
            at=(x, y),
            bright=radius / 2,
            dim=radius,
            color=colour_of(light["color"].text(), ARGB),
            intensity=max(light["intensity"].number(1), 0),
            shadows=light["shadows"].flag(True),
        )


def _note_outside(entry: Fields) -> None:
    entry.warn("outside-map", "A wall, portal or light outside the picture was left out.")


def _picture(image: Fields) -> Picture | None:
    if not image or not isinstance(image.value, str):
        return None
    if _PICTURE_PATH.fullmatch(image.value):
        return Picture(path=image.text())
    return Picture(base64=image.value)
