"""Moving, scaling and cutting what is drawn, and the bounds that every scene keeps."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from converter import limits
from converter.errors import InputError
from converter.messages import remedy
from converter.model.building import enforce_floors, enforce_stairs
from converter.model.cells import Box, Point, Ring
from converter.model.grid import first_cell_from
from converter.model.hex_grid import LINE_SPACING, Hexes
from converter.model.lighting import Light
from converter.model.notices import Notice, merged
from converter.model.placement import Placement
from converter.model.scene import CIRCLE_SIDES, Circle, Picture, Scene, Token, Wall

# A scene is rounded as it will be stored, so that a reread board gives the same answers.
DIGITS = 9

# Exports round their coordinates, so a wall along the map's edge can lie a hair outside it.
_SLACK = 1e-4


def normalised(scene: Scene, factor: float = 1, about: Point = (0, 0)) -> Scene:
    """Scale a scene by `factor`, put its first cell at (0, 0), round it and hold it to the limits.

    The lines of squares through `about` stay where they are on the map. Hexes count from its corner.
    """
    enforce_counts(scene, factor)
    left, top = (
        edge * factor if scene.hexes else first_cell_from((edge - line) * factor) + line * factor
        for edge, line in zip(scene.extent, about, strict=False)
    )
    return _moved(scene, (factor, factor), (-left, -top), factor)


def fitted_into(scene: Scene, box: Box) -> Scene:
    """The map moved and stretched to fill a box. Sizes, heights and ranges are still so many cells."""
    across, down = box.width / scene.extent.width, box.height / scene.extent.height
    return _moved(scene, (across, down), (box.left - scene.extent.left * across, box.top - scene.extent.top * down), 1)


def _moved(scene: Scene, stretch: Point, shift: Point, factor: float) -> Scene:
    """Places are stretched and then shifted, and other lengths scaled by `factor`."""

    def point(at: Point) -> Point:
        x, y = at[0] * stretch[0] + shift[0], at[1] * stretch[1] + shift[1]
        if not abs(x) + abs(y) <= limits.COORDINATE_CELLS:
            raise InputError(
                f"something lies at ({x:.6g}, {y:.6g}) cells, more than the limit of "
                f"{limits.COORDINATE_CELLS:,} from the map; move or delete it"
            )
        return round(x, DIGITS) + 0.0, round(y, DIGITS) + 0.0

    def ring(points: Ring) -> Ring:
        return tuple(map(point, points))

    def length(cells: float) -> float:
        return stored_length(cells * factor)

    def bearing(degrees: float) -> float:
        return round(degrees % 360, DIGITS) % 360

    def circle(drawn: Circle) -> Circle:
        return Circle(point(drawn.center), stored_length(drawn.radius * stretch[0]))

    def rings(holes: Iterable[Ring]) -> tuple[Ring, ...]:
        return tuple(map(ring, holes))

    def breadth(cells: float) -> float:
        return max(length(cells), 0.001)

    def each(items: Iterable[Any], **changes: Callable[[Any], Any]) -> tuple[Any, ...]:
        """The items with these fields changed, where they are set."""
        return tuple(
            item._replace(**{key: how(old) for key, how in changes.items() if (old := getattr(item, key)) is not None})
            for item in items
        )

    def walls(drawn: Iterable[Wall]) -> tuple[Wall, ...]:
        return each(drawn, a=point, b=point, threshold=length, light_threshold=length, top=length, bottom=length)

    def scaled(light: Light) -> Light:
        least, most = light.darkness_range  # a board's is read as a list
        return light._replace(bright=length(light.bright), dim=length(light.dim), darkness_range=(least, most))

    def legs(moves: Iterable[Any]) -> tuple[Any, ...]:
        return each(moves, path=lambda path: each(path, at=point), face=bearing)

    def placed(placement: Placement) -> Placement:
        width, height = (stored_length(cells * by) for cells, by in zip(placement[1:3], stretch, strict=True))
        return Placement(point(placement.at), width, height, bearing(placement.rotation))

    def laid(picture: Picture) -> Picture:
        placement = picture.placement and placed(picture.placement)
        return picture._replace(placement=placement, tiles=each(picture.tiles, placement=placed))

    for token in scene.tokens:
        enforce_size(token, factor)
    result = replace(
        scene,
        extent=Box(*point(scene.extent[:2]), *point(scene.extent[2:])),
        pixels_per_cell=scene.pixels_per_cell and round(scene.pixels_per_cell / stretch[0], DIGITS),
        walls=walls(scene.walls),
        light_walls=walls(scene.light_walls),
        lighting=scene.lighting._replace(regions=each(scene.lighting.regions, points=ring, holes=rings)),
        areas=each(scene.areas, points=ring, holes=rings, circle=circle, elevation=length, height=length),
        veil=each(scene.veil, points=ring, holes=rings, circle=circle),
        lights=each(map(scaled, scene.lights), at=point, facing=bearing),
        tokens=each(
            each(scene.tokens, at=point, facing=bearing, proportions=tuple),
            size=breadth,
            elevation=length,
            height=length,
            light=scaled,
        ),
        moves=each(legs(scene.moves), then=legs),
        picture=scene.picture and laid(scene.picture),
        landings=each(scene.landings, points=ring, holes=rings, leads_to=tuple),
        floor_elevation=length(scene.floor_elevation),
        other_floors=tuple(_moved(floor, stretch, shift, factor) for floor in scene.other_floors),
        merged_doors=ring(scene.merged_doors),
        warnings=each(merged(scene.warnings), places=ring),
    )
    _enforce_a_cell(result)
    return result


def enforce_size(token: Token, factor: float = 1) -> None:
    limits.enforce(token.size * factor, limits.TOKEN_SIZE_CELLS, f"cells across token '{token.name}'")


def within_size_limit(tokens: Iterable[Token], warnings: list[Notice], factor: float = 1) -> Iterator[Token]:
    """A backdrop that was placed as a token is no reason to refuse a whole scene."""
    for token in tokens:
        if token.size * factor <= limits.TOKEN_SIZE_CELLS:
            yield token
        else:
            message = f"'{token.name}' is more than {limits.TOKEN_SIZE_CELLS} cells across, so it was left out."
            warnings.append(Notice("token-too-large", message))


def stored_length(cells: float) -> float:
    """Programs write huge heights and radii to mean 'endless'."""
    return round(max(-limits.COORDINATE_CELLS, min(cells, limits.COORDINATE_CELLS)), DIGITS)


def on_hexes(scene: Scene, hexes: Hexes | None) -> Scene:
    """A normalised scene on these hexes, or on squares. Most need nothing moved."""
    scene = replace(scene, hexes=hexes, other_floors=tuple(replace(one, hexes=hexes) for one in scene.other_floors))
    enforce_counts(scene)
    if scene.extent[:2] != (0, 0):
        return normalised(scene)
    _enforce_a_cell(scene)
    return scene


def _enforce_a_cell(scene: Scene) -> None:
    if scene.columns < 1 or scene.rows < 1 or (scene.hexes and not scene.grid.on_map.any()):
        raise InputError(
            "the map is smaller than one cell; check its size" + remedy("cell", ", or give a smaller --cell")
        )


def enforce_counts(scene: Scene, factor: float = 1) -> None:
    width, height = max(scene.extent.width * factor, 1), max(scene.extent.height * factor, 1)
    if scene.hexes:
        along, across = scene.hexes.lengthwise((width, height))
        width, height = along, across / LINE_SPACING
    limits.enforce(width * height, limits.CELLS, "cells", "check its size and its cell size")
    limits.enforce(
        max(map(abs, scene.extent)) * factor, limits.COORDINATE_CELLS, "cells between its origin and its edge"
    )
    limits.enforce(max(width, height), limits.SIDE_CELLS, "cells along one side", "check its size and its cell size")
    regions = scene.lighting.regions
    limits.enforce(len(scene.areas) + len(regions), limits.AREAS, "areas")
    sides = sum(CIRCLE_SIDES if area.circle else sum(map(len, (area.points, *area.holes))) for area in scene.areas)
    sides += sum(len(ring) for region in regions for ring in (region.points, *region.holes))
    sides += sum(len(ring) for landing in scene.landings for ring in (landing.points, *landing.holes))
    walls = len(scene.walls) + len(scene.light_walls)
    limits.enforce(walls + sides, limits.WALLS, "walls and sides of outlines" if sides else "walls")
    limits.enforce(len(scene.lights), limits.LIGHTS, "lights")
    limits.enforce(len(scene.tokens), limits.TOKENS, "tokens")
    points = [point for move in scene.moves for leg in move.legs for point in leg.path]
    limits.enforce(len(points), limits.MOVE_POINTS, "points in its moves")
    limits.enforce(sum(point.route for point in points), limits.MOVE_ROUTES, "`to` routes in its moves")
    enforce_floors(1 + len(scene.other_floors), width * height)
    enforce_stairs(scene, factor)
    for floor in scene.other_floors:
        enforce_counts(floor, factor)


def same_place(point: Point, on: Scene, wanted: Scene) -> Point:
    """A point of one scene, on another that is the same map with a different grid."""
    across, down = wanted.extent.width / on.extent.width, wanted.extent.height / on.extent.height
    x, y = (point[axis] - on.extent[axis] for axis in (0, 1))
    return wanted.extent.left + x * across, wanted.extent.top + y * down


def clipped(wall: Wall, box: Box) -> Wall | None:
    """The part of a wall inside a box, its edges included, or None if that is nothing or a point."""
    (ax, ay), (bx, by) = wall.a, wall.b
    left, top, right, bottom = box
    if left <= ax <= right and left <= bx <= right and top <= ay <= bottom and top <= by <= bottom:
        return wall
    enter, leave = 0.0, 1.0  # as shares of its length, by Liang and Barsky's method
    for start, end, low, high in ((ax, bx, left, right), (ay, by, top, bottom)):
        if abs(end - start) > _SLACK:
            near, far = sorted(((low - start) / (end - start), (high - start) / (end - start)))
            enter, leave = max(enter, near), min(leave, far)
        elif not low - _SLACK <= start <= high + _SLACK:
            return None
    if enter >= leave:
        return None
    a, b = (
        (min(max(ax + (bx - ax) * share, left), right), min(max(ay + (by - ay) * share, top), bottom))
        for share in (enter, leave)
    )
    return wall._replace(a=a, b=b)
