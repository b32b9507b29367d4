"""The walls that a VTT gets: those that `--walls` chooses, as the nearest things there that play the same."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import compress, pairwise

import numpy as np
import shapely

from converter.geometry import Floats, lines_from, segments_of, sides_of
from converter.model.board import Board, Edge
from converter.model.cells import Box, Point, corners, grown, overlap
from converter.model.notices import Notice
from converter.model.scene import Scene, Wall
from converter.model.transform import clipped
from converter.model.words import count_of
from converter.raster import all_shut
from converter.raster.ground import ground_of
from converter.raster.heights import Uprights, layout_for, walker
from converter.raster.landings import footings_in
from converter.repair import layout_of
from converter.repair.gaps import ROUNDING_CELLS, WIDEST_GAP_CELLS, Gap, bridges_over, gaps_in, noticeable
from converter.repair.mended import mended_walls
from converter.repair.ways import in_the_way
from converter.writers import Request
from converter.writers.losses import (
    FOUNDRY,
    INCH,
    UNIVERSAL,
    air_lost,
    is_off_map,
    losses,
    stairs_lost,
    stand_ins,
    wall_features,
)

_ALONG_CELLS = 0.02  # a little more than rounding to whole pixels moves a wall
_BEYOND_THE_PICTURE_CELLS = 0.25  # an outer wall is often drawn a little outside it
_LEAST_BEND_CELLS = 0.005
_MENDING_ROUNDS = 3  # a bridge's own end can have a gap to a further wall


def walls_for(request: Request, target: str, warnings: list[Notice]) -> tuple[Wall, ...]:
    """They part the cells that the scene parts for a walker, and no others. All that the target loses is warned of."""
    scene, options = with_landings_floored(request.scene), request.options
    drawn, bridges = _chosen(scene, request, warnings, has_areas=target == INCH)
    source = (*scene.walls, *bridges)
    keeps_ground = target == INCH or (target == FOUNDRY and scene.origin.foundry and not request.for_players)
    if not keeps_ground and any(area.elevation for area in scene.areas):
        heights = ground_of(scene.grid, scene.areas).heights
        drawn, bridges = _on_flat_ground(drawn, scene, heights), _on_flat_ground(bridges, scene, heights)
        scene = replace(scene, areas=tuple(area._replace(elevation=None) for area in scene.areas))
    if target != FOUNDRY:
        drawn = _with_doors_for_one_way_routes(drawn, bridges, scene)
    features = wall_features(scene.cell_ft, options.windows_as)
    walls, bridges = stand_ins(drawn, features, target, warnings), stand_ins(bridges, features, target, [])
    warnings += losses(request.scene, target)
    warnings += air_lost(scene, "A Foundry scene of one floor" if target == FOUNDRY else target)
    if target != FOUNDRY:
        warnings += stairs_lost(scene, target)
    if options.walls == "mended":
        walls = list(mended_walls(walls, bridges))
    if target in UNIVERSAL:
        walls = _on_whole_cells(walls, scene, warnings)
    if options.walls == "mended":
        rim = scene.squares.box if target in UNIVERSAL else _rim(scene)
        walls = list(_without_new_gaps(tuple(walls), rim, source, scene))
    light_stoppers = (
        () if target == FOUNDRY else (Wall(*wall[:2]) for wall in scene.light_walls if is_off_map(wall, scene))
    )
    return (*walls, *light_stoppers)


def with_landings_floored(scene: Scene) -> Scene:
    """Open air is fenced in like a pit, which must not shut off a landing that lies in it."""
    floored = (area._replace(air=False) for area in footings_in(scene))
    return replace(scene, areas=(*scene.areas, *floored))


def _chosen(
    scene: Scene, request: Request, warnings: list[Notice], *, has_areas: bool
) -> tuple[Sequence[Wall], Sequence[Wall]]:
    """The walls, and the bridges over their gaps. A target without areas gets outlines of obstacles and pits."""
    if request.options.walls == "grid":
        warnings += _details_lost_on_edges(scene)
        return _on_cell_edges(request.board(), scene), ()
    walls = scene.walls if has_areas else (*scene.walls, *_outlines(scene))
    return walls, request.bridges() if request.options.walls == "mended" else ()


def _on_flat_ground(walls: Sequence[Wall], scene: Scene, heights: Floats) -> list[Wall]:
    """Heights count from the ground beside each wall. One that stops only those below it becomes one-way."""
    uprights = Uprights(walls, scene.grid, heights)
    stops = uprights.stop(walker(scene.cell_ft))
    is_one_way = stops[:, 0] != stops[:, 1]
    grounds = np.where(is_one_way, (uprights.grounds * stops).sum(axis=1), uprights.grounds.max(axis=1))
    spans = (uprights.spans - grounds[:, None]).tolist()
    flat = []
    for wall, (bottom, top), (left, right) in zip(uprights.walls, spans, stops.tolist(), strict=True):
        if wall.has_height:
            bottom, top = (height if math.isfinite(height) else None for height in (bottom, top))
            side = wall.one_way or (None if left == right else "left" if left else "right")
            wall = wall._replace(bottom=bottom, top=top, cover=False, one_way=side)
        flat.append(wall)
    return flat


def _with_doors_for_one_way_routes(walls: Sequence[Wall], bridges: Sequence[Wall], scene: Scene) -> Sequence[Wall]:
    """Where one-way walls lead there and back again, two-way ones would cut the route."""
    one_way = [wall for wall in walls if wall.one_way and wall.stops_movement_when_shut and not wall.is_door]
    needed = in_the_way(one_way, [*walls, *bridges], scene)
    return [wall._replace(kind="door") if wall in needed else wall for wall in walls] if needed else walls


def _rim(scene: Scene) -> Box:
    return overlap(scene.extent, scene.grid.box)


def _without_new_gaps(walls: tuple[Wall, ...], rim: Box, source: tuple[Wall, ...], scene: Scene) -> tuple[Wall, ...]:
    """Close gaps that matter only now that a hedge or a railing has become a wall, unless one is the only way."""

    def gaps_among(walls: Sequence[Wall], rim: Box) -> list[Gap]:
        return [gap for gap in gaps_in(all_shut(walls), rim, WIDEST_GAP_CELLS) if gap.is_suspicious]

    @cache
    def ends_left_open() -> set[Point]:
        return {end for gap in gaps_among(source, _rim(scene)) if gap.width >= ROUNDING_CELLS for end in gap[:2]}

    if (walls, rim) == (source, _rim(scene)) and not any(wall.object for wall in walls):
        return walls
    for _ in range(_MENDING_ROUNDS):
        plain = [wall._replace(object=False) if wall.object else wall for wall in walls]
        bridges = bridges_over([gap for gap in gaps_among(plain, rim) if gap.end not in ends_left_open()], plain)
        needed = in_the_way([one for one in noticeable(bridges) if one.stops_movement_when_shut], walls, scene)
        if not (wanted := [bridge for bridge in bridges if bridge not in needed]):
            break
        walls = mended_walls(walls, wanted)
    return walls


def _on_whole_cells(walls: Sequence[Wall], scene: Scene, warnings: list[Notice]) -> list[Wall]:
    """The picture is cut or padded to whole cells. A wall at its edge or in a lost strip still closes the map."""
    board, extent = scene.squares.box, scene.extent
    both = Box(*map(min, board[:2], extent[:2]), *map(max, board[2:], extent[2:]))
    parts = [clipped(wall, grown(both, _BEYOND_THE_PICTURE_CELLS)) for wall in walls]
    if outside := parts.count(None):
        warnings.append(Notice("walls-off-map", f"{count_of(outside, 'wall')} beyond the map's cells: left out."))
    inside = [piece for part in parts if part for piece in _pressed_into(board, part)]
    by_end = {end: wall for wall in inside for end in wall[:2]} if both != extent else {}
    onward = ((wall, end, _across_the_padding(end, extent, board)) for end, wall in by_end.items())
    return inside + [_extension(wall, end, edge) for wall, end, edge in onward if end != edge]


def _extension(wall: Wall, end: Point, edge: Point) -> Wall:
    return Wall(end, edge, "wall" if wall.is_door else wall.kind)


def _pressed_into(box: Box, wall: Wall) -> list[Wall]:
    """Its part inside the box stays where it is. A door stays one leaf."""
    a, b = ((min(max(x, box.left), box.right), min(max(y, box.top), box.bottom)) for x, y in wall[:2])
    inner = None if wall.is_door else clipped(wall, box)
    bends = [at for at in (inner[:2] if inner else ()) if min(math.dist(at, a), math.dist(at, b)) > _LEAST_BEND_CELLS]
    return [wall._replace(a=start, b=end) for start, end in pairwise([a, *bends, b]) if start != end]


def _across_the_padding(end: Point, picture: Box, board: Box) -> Point:
    within = grown(picture, -ROUNDING_CELLS)
    x, y = (
        board[axis] if end[axis] < within[axis] else board[axis + 2] if end[axis] > within[axis + 2] else end[axis]
        for axis in (0, 1)
    )
    return x, y


def chained(walls: Iterable[Wall]) -> list[list[Wall]]:
    """Runs of like walls, each starting where the last ended. Walls of no length are left out."""
    runs: list[list[Wall]] = []
    for wall in walls:
        if wall.a == wall.b:
            continue
        last = runs[-1][-1] if runs else None
        if last and last.b == wall.a and not wall.is_door and last[2:-1] == wall[2:-1]:  # all but ends and id
            runs[-1].append(wall)
        else:
            runs.append([wall])
    return runs


def railings_among(walls: Iterable[Wall]) -> set[Wall]:
    """The windows that nobody opens: low walls, and runs such as a fence or the edge of a pit."""
    windows = [wall for wall in walls if wall.kind == "window"]
    windows_at = Counter(end for wall in windows for end in wall[:2])
    return {wall for wall in windows if wall.object or wall.has_height or windows_at[wall.a] + windows_at[wall.b] > 2}


def _outlines(scene: Scene) -> list[Wall]:
    """Walls round obstacles and windows round pits, except where the map already has such a wall there."""
    if not any(area.kind in ("obstacle", "impassable") for area in scene.areas):
        return []
    ground = ground_of(scene.grid, scene.areas)
    whole = [wall for wall in scene.walls if not (wall.one_way or wall.bottom or wall.sight or wall.movement)]
    outlines = [
        outline
        for kind, outlines in (("wall", ground.obstacle_outlines), ("window", ground.pit_outlines))
        for outline in _uncovered(outlines, [wall for wall in whole if wall.kind == kind or _is_plain(wall)], scene)
    ]
    # Nobody enters an obstacle, even one that is no higher than the ground beside it.
    uprights = Uprights(outlines, scene.grid, ground.heights)
    sunken = set(uprights.whole[~uprights.stop(walker(scene.cell_ft)).all(axis=1)].tolist())
    return [Wall(*wall[:2], "window") if index in sunken else wall for index, wall in enumerate(outlines)]


def _is_plain(wall: Wall) -> bool:
    """A full wall, such as an upper floor's outer one, which needs no fence beside it."""
    return wall.kind == "wall" and wall.top is None


def _uncovered(outlines: Sequence[Wall], walls: Sequence[Wall], scene: Scene) -> list[Wall]:
    """The outlines that lie neither along these walls nor along the map's edge."""
    lines = lines_from(segments_of(outlines))
    there = lines_from(np.vstack([segments_of(walls), sides_of(scene.extent)]))
    near = np.unique(shapely.STRtree(there).query(lines, "dwithin", _ALONG_CELLS)[1])
    band = shapely.union_all(shapely.buffer(there[near], _ALONG_CELLS, quad_segs=2))
    shapely.prepare(band)
    return list(compress(outlines, ~shapely.covers(band, lines)))


def _on_cell_edges(board: Board, scene: Scene) -> tuple[Wall, ...]:
    """The board's edges hold only what parts cells for a walker, so curtains are laid on edges of their own."""

    def edges_of(board: Board) -> tuple[Edge, ...]:
        return layout_for(layout_of(board), walker(scene.cell_ft)).edges

    has_air = any(area.air for area in board.scene.areas)  # `scene` has less of it, where landings were floored
    edges = edges_of(replace(board, scene=scene)) if has_air else board.edges
    walls = [Wall(edge.a, edge.b, edge.kind, edge.open, one_way=edge.one_way) for edge in edges]
    if curtains := tuple(wall._replace(kind="wall") for wall in board.scene.walls if wall.kind == "curtain"):
        alone = replace(board, scene=replace(board.scene, walls=curtains, areas=()), bridges=())
        walls += (Wall(edge.a, edge.b, "curtain", one_way=edge.one_way) for edge in edges_of(alone))
    return (*walls, *_out_to_the_edge(walls, board.scene)) if board.scene.hexes else tuple(walls)


def _out_to_the_edge(walls: Sequence[Wall], scene: Scene) -> Iterator[Wall]:
    """Hexes leave notches along the map's edge, through which a VTT would let tokens round a wall's end."""
    grid, (left, top, right, bottom) = scene.grid, scene.extent
    by_end = {end: wall for wall in walls for end in wall[:2] if left < end[0] < right and top < end[1] < bottom}
    around = grid.positions_at(np.reshape(list(by_end), (-1, 1, 2)) + np.multiply(corners(Box(-1, -1, 1, 1)), 0.1))
    for ((x, y), wall), cells in zip(by_end.items(), around.tolist(), strict=True):
        if not all(grid.is_on_map((column, row)) for column, row in cells):
            edge = min([(left, y), (right, y), (x, top), (x, bottom)], key=partial(math.dist, (x, y)))
            yield _extension(wall, (x, y), edge)


def _details_lost_on_edges(scene: Scene) -> list[Notice]:
    count = sum(any((wall.locked, wall.sight, wall.light, wall.movement, wall.has_height)) for wall in scene.walls)
    message = f"On cell edges, {count_of(count, 'wall')} lost a lock, a height, or special sight or light."
    return [Notice("walls-simplified", message)] if count else []
