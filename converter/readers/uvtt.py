"""Universal VTT, as Dungeondraft, Dungeon Alchemist, Arkenforge and DungeonFog export it."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from converter import limits
from converter.files.document import Document
from converter.files.fields import Fields
from converter.messages import remedy
from converter.model.cells import Box, Point, holds, midpoint
from converter.model.lighting import Light, Lighting
from converter.model.notices import PLACES_KEPT
from converter.model.origin import Source
from converter.model.scene import Picture, Scene, Wall
from converter.model.transform import clipped
from converter.model.words import truth_of
from converter.options import ReadOptions
from converter.readers.common import ARGB, colour_of, enforce_light_count, note_ignored_object, reaches, usable_radius

_KNOWN_VERSION = re.compile(r"0\.[23]0*|1(\.0*)?")
# Dungeondraft's outlines stop up to 0.008 cell short of where they began.
_OUTLINE_CLOSES_WITHIN = 0.02
_SAME_PORTAL_DIGITS = 3
_NO_COLOUR = re.compile(r"|#?00[0-9a-f]{6}")  # scripts write a transparent one where they have none
_PICTURE_PATH = re.compile(r".{1,1000}\.\w{3,4}")  # base64 has no dots


def read(document: Document, options: ReadOptions) -> Scene:
    top = Fields(document.value)
    enforce_light_count(top["lights"])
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
    kept_walls, lights = _on_the_map(walls + portals, extent, top), tuple(_lights(top["lights"], extent))
    return Scene(
        name=document.stem,
        extent=extent,
        source=Source("uvtt", version),
        scale="assumed",
        pixels_per_cell=resolution["pixels_per_grid"].positive() if resolution["pixels_per_grid"] else None,
        walls=kept_walls,
        light_walls=tuple(_shading_from_outside(walls + portals, lights, extent)),
        merged_doors=tuple(merged_doors[:PLACES_KEPT]),
        lights=lights,
        lighting=_lighting(top.within("environment")),
        picture=_picture(top["image"]),
        warnings=tuple(top.notices),
    )


def _lighting(environment: Fields) -> Lighting:
    written, tint = str(environment.within("ambient_light").value or "").strip().lower(), None
    if not _NO_COLOUR.fullmatch(written) and not (tint := colour_of(written, ARGB)):
        environment.warn("light-guessed", "The ambient light is not a colour, so the map was read as bright.")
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


def _shading_from_outside(walls: Sequence[Wall], lights: Sequence[Light], extent: Box) -> Iterator[Wall]:
    """The parts that were cut off, where they may keep a light that is outside a cropped picture from shining in."""
    outside = [light for light in lights if light.shadows and not holds(extent, light.at)]
    if not outside:
        return
    reach = max(light.radius for light in outside)
    xs, ys = zip(*(light.at for light in outside), strict=True)
    lit = Box(min(xs) - reach, min(ys) - reach, max(xs) + reach, max(ys) + reach)
    for wall in walls:
        if wall.sight_when_shut == "blocks" and not wall.open and clipped(wall, lit):
            kept = clipped(wall, extent)
            for a, b in ((wall.a, kept.a), (kept.b, wall.b)) if kept else (wall[:2],):
                if math.dist(a, b) > _OUTLINE_CLOSES_WITHIN:
                    yield Wall(a, b, "curtain", sight="passes", light="blocks")


def _lights(entries: Fields, extent: Box) -> Iterator[Light]:
    for entry in entries:
        if not entry["position"]:
            entry.warn("light-without-place", "A light without a position was left out.")
            continue
        radius = usable_radius(entry["range"].number(0), entry.notices)
        bright = usable_radius(entry["bright_range"].number(radius / 2), entry.notices)  # a key of our own
        light = Light(
            at=entry["position"].point(),
            bright=min(bright, radius),
            dim=radius,
            color=colour_of(entry["color"].text(), ARGB),
            intensity=max(entry["intensity"].number(1), 0),
            shadows=entry["shadows"].flag(True),
        )
        if reaches(light, extent):
            yield light
        else:
            _note_outside(entry)


def _note_outside(entry: Fields) -> None:
    entry.warn("outside-map", "A wall, portal or light outside the picture was left out.")


def _picture(image: Fields) -> Picture | None:
    if not image or not isinstance(image.value, str):
        return None
    if _PICTURE_PATH.fullmatch(image.value):
        return Picture(path=image.text())
    return Picture(base64=image.value)
