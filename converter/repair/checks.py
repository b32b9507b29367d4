"""What `check` finds wrong with a map: its grid, rooms, doors, stairs, walls and tokens.

Walls do not say which side of them is rock, so a space counts as used only when something shows
that it is: a door, stairs, a light or a token.
"""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import shapely

from converter.geometry import Bools, Floats, Ints, connected_parts, norm, parts_among, segments_of
from converter.geometry.barriers import Barriers
from converter.messages import remedy
from converter.model.cell_names import cell_name
from converter.model.cells import Cell, Point, midpoint
from converter.model.grid import Grid, sides_of
from converter.model.notices import SEVERITIES, Finding
from converter.model.scene import Scene, Token, Wall
from converter.model.words import count_of, listed, plain
from converter.raster.ground import air_of, cells_in_air
from converter.raster.heights import layout_for, stance_of
from converter.raster.landings import cells_of_landing
from converter.raster.layout import Layout, has_step
from converter.raster.placement import Footing, cells_of_lights, is_on_board, place, vantage_cell
from converter.repair.cache import RepairCache
from converter.repair.enlargement import enlargement_of
from converter.repair.gaps import (
    HAIRLINE_CELLS,
    ROUNDING_CELLS,
    WIDEST_GAP_CELLS,
    Gap,
    bridges_over,
    gaps_on,
    noticeable,
)
from converter.repair.leaks import Leak, leaks_through
from converter.repair.mended import without_duplicates
from converter.repair.passages import shares_an_edge
from converter.repair.rooms import Connections, CutOff, seal_of

_OFFSETS = np.linspace(-0.49, 0.5, 100)
_TOLERANCE_CELLS = 0.04
_LEAST_SHIFT_CELLS = 0.1
_SHORTEST_WALL_CELLS = 0.5
# The walls agree on an offset when this share of their length has it, on this many different lines.
_AGREEING_SHARE, _FEWEST_LINES = 0.75, 2

_SMALLEST_ROOM_CELLS = 6  # anything less is more often a pillar
_WHOLE_MAP_SHARE = 0.25
_RECTANGULAR_ENOUGH = 0.9  # the share of its bounding box that a built room fills, and rock seldom does

_SAMPLES = np.linspace(0.1, 0.9, 9)[:, None]  # shares of a door's length
_ON_A_WALL_CELLS = 0.05
_DOORSTEP_CELLS = 0.3
_LOOSE_CELLS = 0.5
_LEDGE_CELLS = 1

_WRITE_MENDED = "Every export for a VTT removes them."

# How much would go wrong at the table. A gap's depends on what gets through it, and a hairline's is a third of that.
_HARMS = {
    "passage-sealed": 40,
    "door-on-wall": 30,
    "walls-enlarged": 30,
    "grid-shifted": 30,
    "duplicate-door": 20,
    "door-off-grid": 20,
    "stairs-blocked": 20,
    "door-to-nowhere": 15,
    "token-in-wall": 10,
    "room-closed": 5,
    "token-trapped": 4,
    "token-off-board": 3,
    "door-alone": 2,
    "duplicate-wall": 1,
}
_LEAKS: dict[Leak, tuple[int, str]] = {
    "steps": (50, " Tokens can walk through it."),
    "rooms": (12, " It lies between two rooms."),
    "space": (6, ""),
    "wall": (3, ""),
    "nothing": (0, " Nothing shows through it."),
}


class Inspection:
    """What several checks need to know of one map. Its arrays of cells are flat."""

    def __init__(self, scene: Scene, layout: Layout, cache: RepairCache | None) -> None:
        self.scene, self.layout, self.raster, self.grid = scene, layout, layout.raster, layout.grid
        raster = layout.raster
        self.connections = Connections(raster, cache)
        # The part of the grid that each cell is in. A one-way wall does not divide it.
        self.part_doors_open, self.part_doors_shut = (
            parts_among(self.grid, raster.passable, raster.unwalled(stopping)).ravel()
            for stopping in (~raster.is_door, np.ones_like(raster.is_door))
        )
        self.placements = [
            layout.kept(place, token.at, token.form) if is_on_board(scene, token.at) else None for token in scene.tokens
        ]
        self.token_cells = np.array([self.grid.index_of(one.cell) for one in self.placements if one], dtype=np.int64)
        lit = cells_of_lights(self.grid, scene.lights)
        self.light_cells = lit[raster.passable.flat[lit]]
        self.door_cells = np.concatenate(  # on either side of a door's edges
            [
                cells[raster.is_door[crossings.wall] & self.connections.unwalled[side].flat[crossings.cell]]
                for side, crossings in raster.crossings.items()
                for cells in (crossings.cell, crossings.beyond)
            ]
        )
        self.air = air_of(scene.areas)
        under = (cells_of_landing(self.grid, landing) for landing in scene.landings)
        self.landing_cells = [cells[raster.passable.flat[cells]] for cells in under]  # where one can stand on each
        self.used_cells = np.concatenate([self.door_cells, self.token_cells, self.light_cells, *self.landing_cells])

    @cached_property
    def cells_beside_air(self) -> Ints:
        """Those from which someone could fly off, and so on to them."""
        grid, raster = self.grid, self.raster
        if self.air.is_empty:
            return np.zeros(0, dtype=np.int64)
        in_air = cells_in_air(grid, self.scene.areas)
        flying = raster.without_pits
        steps = flying.straight_steps(~flying.is_door)
        return np.flatnonzero(np.any([steps[way] & grid.beside(in_air, way) for way in steps], axis=0))

    def point_of(self, cell: int) -> Point:
        return self.raster.point_of(self.grid.cell_of(cell))


def findings_in(scene: Scene, layout: Layout, cache: RepairCache | None = None) -> tuple[Finding, ...]:
    """Worst first. Findings of one severity and code are together: by their harm, then from the top of the map down."""
    inspection = Inspection(scene, layout, cache)
    checks = grid_findings, room_findings, door_findings, stairs_findings, wall_findings, token_findings
    found = [
        one._replace(cell=one.at and scene.grid.cell_at(one.at), harm=_HARMS.get(one.code, one.harm))
        for check in checks
        for one in check(inspection)
    ]
    found.sort(key=lambda one: (SEVERITIES.index(one.severity), -one.harm, (one.cell or ())[::-1]))
    kinds = list(dict.fromkeys(one[:2] for one in found))
    return tuple(sorted(found, key=lambda one: kinds.index(one[:2])))


def grid_findings(inspection: Inspection) -> Iterator[Finding]:
    layout = inspection.layout
    if (fit := enlargement_of(inspection.scene)) and fit.is_clear:
        advice = remedy("undo-enlargement", "Add --undo-enlargement to put them back on it.")
        yield Finding("walls-enlarged", "doubt", f"{fit.words}.", advice)
        return
    if not inspection.scene.has_own_grid:
        return  # the cells are ours, so the walls owe them nothing
    segments = segments_of([wall for wall in layout.drawn if not wall.object])
    across, down = _offset(segments), _offset(segments[:, [1, 0, 3, 2]])
    if across is None or down is None:
        return
    shifts = [
        f"{plain(abs(offset), 2)} cell {words[offset > 0]}"
        for offset, words in ((across, ("left of", "right of")), (down, ("above", "below")))
        if abs(offset) >= _LEAST_SHIFT_CELLS
    ]
    if shifts:
        message = f"The grid seems shifted: most walls lie {listed(shifts)} its lines."
        advice = "If the picture's own squares are off too, shift the grid where the map was made."
        yield Finding("grid-shifted", "doubt", message, advice)


def _offset(segments: Floats) -> float | None:
    """How far right of the grid lines the upright walls lie, if they agree."""
    width, height = np.abs(segments[:, 2:] - segments[:, :2]).T
    upright = (width <= _TOLERANCE_CELLS) & (height >= _SHORTEST_WALL_CELLS)
    x, line = np.unique(np.round(segments[upright][:, ::2].mean(axis=1), 2), return_inverse=True)
    length = np.bincount(line, weights=height[upright], minlength=len(x))
    misses = np.abs((x - _OFFSETS[:, None] + 0.5) % 1 - 0.5)
    best = (np.minimum(misses, 2 * _TOLERANCE_CELLS) * length).sum(axis=1).argmin()
    agrees = misses[best] <= _TOLERANCE_CELLS
    lines = set(np.round(x[agrees] - _OFFSETS[best]).tolist())
    if len(lines) < _FEWEST_LINES or length[agrees].sum() < _AGREEING_SHARE * length.sum():
        return None
    return float(_OFFSETS[best])


def room_findings(inspection: Inspection) -> Iterator[Finding]:
    if not inspection.layout.walls:
        return
    cut_offs = inspection.connections.cut_off()
    yield from _sealed_passages(inspection, cut_offs)
    sealed = [cell for cut_off in cut_offs for cell in (cut_off.cells[0], cut_off.main_cell)]
    yield from _closed_rooms(inspection, np.array(sealed, dtype=np.int64))
    yield from _moved_points(inspection)


def _sealed_passages(inspection: Inspection, cut_offs: list[CutOff]) -> Iterator[Finding]:
    if not cut_offs:
        return
    likeliest = inspection.grid.index_of(vantage_cell(inspection.raster, inspection.scene.lights))
    used = np.append(inspection.used_cells, likeliest)
    used_rooms = set(inspection.connections.room.flat[used].tolist())
    for cut_off in cut_offs:
        first, main = (cell_name(inspection.grid.cell_of(cell)) for cell in (cut_off.cells[0], cut_off.main_cell))
        message = (
            f"A passage is too narrow or crooked for straight steps, and cuts "
            f"{count_of(len(cut_off.cells), 'cell')} at {first} off from {main}."
        )
        at = seal_of(inspection.connections, cut_off)
        if inspection.air.dwithin(shapely.Point(at), _LEDGE_CELLS):
            advice = "It runs beside open air, so it may be an eave or a ledge. If not, widen it."
            yield Finding("passage-sealed", "note", message, advice, at)
        elif cut_off.room in used_rooms:
            advice = (
                "Widen it, or let tokens through by hand"
                + remedy("cell", ", or give a smaller --cell")
                + remedy("no-repair", ". If you gave --no-repair, leave it out.")
            )
            yield Finding("passage-sealed", "fault", message, advice, at)
        else:
            advice = "No door, light or token is there, so it may be inside rock. If not, widen it."
            yield Finding("passage-sealed", "note", message, advice, at)


def _closed_rooms(inspection: Inspection, sealed_cells: Ints) -> Iterator[Finding]:
    layout, part = inspection.layout, inspection.part_doors_open
    sizes = np.bincount(part[layout.passable.ravel()], minlength=len(part))

    def holds(cells: Ints) -> Bools:
        return np.bincount(part[cells], minlength=len(part)) > 0

    ways_in = inspection.door_cells, *inspection.landing_cells, inspection.cells_beside_air, _open_rim_cells(inspection)
    closed = (sizes > 0) & ~holds(np.concatenate([*ways_in, sealed_cells]))
    has_token = holds(inspection.token_cells)
    # Where there are no doors, as in a cave, the largest enclosure may be the map itself.
    largest = np.argmax(sizes * closed)
    has_every_token = has_token[largest] and has_token.sum() == 1
    if not len(inspection.door_cells) and (has_every_token or sizes[largest] >= _WHOLE_MAP_SHARE * len(part)):
        closed[largest] = False
    is_roomlike = holds(inspection.light_cells) | _is_rectangular(layout.grid, part, sizes)
    advice = "Unless it is rock or a pit, give it a door or stairs."
    for room in np.flatnonzero(closed & (has_token | (is_roomlike & (sizes >= _SMALLEST_ROOM_CELLS)))).tolist():
        message = f"A room of {count_of(sizes[room], 'cell')} has no way in"
        if has_token[room]:
            yield Finding(
                "room-closed", "doubt", f"{message}, yet a token is there.", advice, inspection.point_of(room)
            )
        else:
            yield Finding("room-closed", "note", f"{message}.", advice, inspection.point_of(room))


def _open_rim_cells(inspection: Inspection) -> Ints:
    """The cells from which someone could walk off the map, and so on to it."""
    grid, open_cells = inspection.grid, []
    for way in grid.straight:
        cells = np.flatnonzero(grid.on_map & ~grid.beside(grid.on_map, way))
        points = inspection.raster.points[cells]
        open_cells.append(cells[~inspection.connections.walls.separates(points, points + grid.heading(way))])
    return np.concatenate(open_cells)


def _is_rectangular(grid: Grid, part: Ints, sizes: Ints) -> Bools:
    """By part: whether it all but fills its bounding box, and is more than one cell wide."""
    spans = []
    for position, spacing in zip(grid.centres(np.arange(grid.count)).T, grid.spacing, strict=True):
        low, high = np.full(grid.count, position.max()), np.zeros(grid.count)
        np.minimum.at(low, part, position)
        np.maximum.at(high, part, position)
        spans.append(high - low + spacing)
    fills = sizes * grid.cell_area >= _RECTANGULAR_ENOUGH * spans[0] * spans[1]
    return np.asarray(fills & (np.minimum(*spans) > 1.25))


def _moved_points(inspection: Inspection) -> Iterator[Finding]:
    """One note for each group of moved cells that touch."""
    grid = inspection.grid
    moved = np.zeros(grid.shape, dtype=bool)
    moved.flat[list(map(grid.index_of, inspection.raster.standing))] = True
    group = parts_among(grid, moved, dict.fromkeys(grid.directions, moved))
    for first, size in zip(*np.unique(group[moved], return_counts=True), strict=True):
        message = f"Tokens stand off centre in {count_of(size, 'cell')}, to keep a passage or a door usable."
        yield Finding(
            "standing-moved", "note", message, "Nothing needs doing.", inspection.point_of(first), is_a_repair=True
        )


def door_findings(inspection: Inspection) -> Iterator[Finding]:
    dividers, connections = inspection.raster.dividers, inspection.connections
    doors = connections.doors()
    if not len(doors):
        return
    segments = dividers.segments[doors]
    # A door over a window is a shutter, and one over a one-way or a low wall has its uses too.
    solid = Barriers(wall for wall in connections.walls.walls if wall.sight_when_shut == "blocks" and not wall.one_way)
    states = _is_on_a_wall(segments, solid), _faces_a_wall(segments, solid), _stands_alone(inspection, doors)
    for door, on_a_wall, faces_a_wall, alone in zip(doors.tolist(), *states, strict=True):
        at = midpoint(*dividers.walls[door][:2])
        if on_a_wall:
            message = "A door lies on a solid wall, so opening it does nothing."
            yield Finding("door-on-wall", "fault", message, "Cut the wall where the door is.", at)
        elif faces_a_wall:
            advice = "If it is meant to be used, open the wall behind it."
            yield Finding("door-to-nowhere", "doubt", "A door opens straight on to a wall.", advice, at)
        elif not connections.edges_of[door] and not shares_an_edge(connections, door):
            advice = "Move it to a grid line" + remedy("cell", ", or give a smaller --cell.")
            yield Finding("door-off-grid", "doubt", "No step on the grid goes through a door.", advice, at)
        elif alone:
            advice = "Tokens can walk round it. If it is meant to bar the way, join it to the walls."
            yield Finding("door-alone", "note", "A door stands in the open, joined to no wall.", advice, at)


def _along(segments: Floats) -> Floats:
    """Points along each door."""
    return segments[:, None, :2] + (segments[:, 2:] - segments[:, :2])[:, None] * _SAMPLES


def _is_on_a_wall(segments: Floats, solid: Barriers) -> Bools:
    # The walls beside a very short door must not be taken to cover it.
    reach = np.minimum(_ON_A_WALL_CELLS, norm(segments[:, 2:] - segments[:, :2]) / 4).repeat(len(_SAMPLES))
    covered = np.zeros(len(reach), dtype=bool)
    points = np.asarray(shapely.points(_along(segments).reshape(-1, 2)))
    covered[solid.tree.query(points, predicate="dwithin", distance=reach)[0]] = True
    return np.asarray(covered.reshape(len(segments), -1).all(axis=1))


def _faces_a_wall(segments: Floats, solid: Barriers) -> Bools:
    along = segments[:, 2:] - segments[:, :2]
    outward = (along[:, ::-1] * (1, -1) / norm(along)[:, None] * _DOORSTEP_CELLS).repeat(len(_SAMPLES), axis=0)
    points = _along(segments).reshape(-1, 2)
    blocked = np.array([solid.separates(points, points + outward * side) for side in (1, -1)])
    return np.asarray(blocked.reshape(2, len(segments), -1).all(axis=2).any(axis=0))


def _stands_alone(inspection: Inspection, doors: Ints) -> Bools:
    """Whether no other wall, nor the rim, comes near."""
    dividers, rim = inspection.raster.dividers, inspection.raster.rim
    lines = dividers.lines[doors]
    near, _ = dividers.tree.query(lines, predicate="dwithin", distance=_LOOSE_CELLS)
    alone: Bools = np.bincount(near, minlength=len(doors)) == 1
    return alone & ~shapely.dwithin(lines, shapely.box(*rim).exterior, _LOOSE_CELLS)


def stairs_findings(inspection: Inspection) -> Iterator[Finding]:
    if not (landings := inspection.scene.landings):
        return
    part = inspection.part_doors_open
    sizes, open_to_air = np.bincount(part), np.bincount(part[inspection.cells_beside_air], minlength=len(part)) > 0
    parts = [np.unique(part[cells]) for cells in inspection.landing_cells]
    landings_in = np.bincount(np.concatenate(parts), minlength=len(part))
    for landing, cells, own in zip(landings, inspection.landing_cells, parts, strict=True):
        noun = "A teleport is" if landing.kind == "teleport" else "Stairs are"
        if not len(cells):
            message, advice = f"{noun} where nobody can stand.", "Move that end to open floor."
        elif sizes[own].sum() == len(cells) and (landings_in[own] == 1).all() and not open_to_air[own].any():
            message, advice = f"{noun} walled in.", "Unless it is a closet or a cell, give that end a door, or move it."
        else:
            continue
        yield Finding("stairs-blocked", "doubt", message, advice, landing.middle)


def wall_findings(inspection: Inspection) -> Iterator[Finding]:
    layout = inspection.layout
    yield from _gaps(inspection)
    yield from _duplicates(layout, inspection.scene)
    for wall in layout.drawn:
        if wall.a == wall.b:
            yield Finding("zero-length-wall", "note", "A wall has no length.", _WRITE_MENDED, wall.a)


def _gaps(inspection: Inspection) -> Iterator[Finding]:
    layout, scene, part = inspection.layout, inspection.scene, inspection.part_doors_shut
    gaps = [
        gap
        for gap in gaps_on(layout.raster, WIDEST_GAP_CELLS)
        if gap.width >= ROUNDING_CELLS and (gap.is_suspicious or _is_in_a_barrier(gap))
    ]
    bridges, is_used = noticeable(layout.raster.bridges), np.zeros(len(part), dtype=bool)
    is_used[part[inspection.used_cells]] = True
    leaks = leaks_through([*bridges_over(gaps, ()), *bridges], layout.with_doors(open=False), part, is_used)
    found = [*(_open_gap(gap, scene) for gap in gaps), *(_closed_gap(bridge, scene) for bridge in bridges)]
    are_slips = [*(gap.is_suspicious for gap in gaps), *(True for _ in bridges)]
    for finding, leak, is_a_slip in zip(found, leaks, are_slips, strict=True):
        if not is_a_slip and leak != "steps":  # a loosely drawn hedge matters only where tokens walk through it
            continue
        harm, words = _LEAKS[leak]
        if leak == "nothing":
            finding = finding._replace(severity="note", is_a_repair=finding.severity == "repaired")
        elif leak == "steps":
            finding = finding._replace(severity="fault")
        elif finding.code != "gap-wide":
            harm //= 3
        yield finding._replace(message=finding.message + words, harm=harm)


def _open_gap(gap: Gap, scene: Scene) -> Finding:
    beyond = "the next wall" if gap.other else "the map's edge"
    message = f"A {_noun(gap)} stops {_width_words(gap.width, scene)} short of {beyond}."
    if gap.width <= HAIRLINE_CELLS:
        hint = remedy("no-repair", ", or let repair close the gap: leave out --no-repair and --gap.")
        advice = "Join the walls" + hint
        return Finding("gap-open", "fault", message, advice, gap.middle, gap=gap[:2])
    hint = remedy("gap", f", or close such gaps with --gap {WIDEST_GAP_CELLS}.")
    advice = "Unless it is a slit, join the walls" + hint
    return Finding("gap-wide", "doubt", message, advice, gap.middle, gap=gap[:2])


def _closed_gap(bridge: Wall, scene: Scene) -> Finding:
    message = f"A gap of {_width_words(math.dist(bridge.a, bridge.b), scene)} was closed on the grid."
    advice = f"Such gaps can leak light in your VTT. {_WRITE_MENDED}"
    return Finding("gap-closed", "repaired", message, advice, midpoint(bridge.a, bridge.b), gap=bridge[:2])


def _is_in_a_barrier(gap: Gap) -> bool:
    return all(wall.stops_movement_when_shut for wall in filter(None, (gap.wall, gap.other)))


def _noun(gap: Gap) -> str:
    return gap.wall.kind.replace("-", " ")


def _width_words(width_cells: float, scene: Scene) -> str:
    pixels = width_cells * (scene.pixels_per_cell or 0)
    return f"{plain(width_cells)} cell" + (f" ({pixels:.0f} px)" if pixels >= 1 else "")


def _duplicates(layout: Layout, scene: Scene) -> Iterator[Finding]:
    _, repeats = without_duplicates(wall for wall in layout.drawn if wall.a != wall.b)
    advice = f"Opening one leaves the other shut, so delete the spare ones. {_WRITE_MENDED}"
    for at in scene.merged_doors:
        yield Finding("duplicate-door", "repaired", "A door or window drawn twice was read as one.", advice, at)
    for wall in repeats:
        at = midpoint(wall.a, wall.b)
        if wall.is_door:
            yield Finding("duplicate-door", "fault", "A door is drawn twice.", advice, at)
        else:
            yield Finding("duplicate-wall", "note", "A wall is drawn twice.", _WRITE_MENDED, at)


def token_findings(inspection: Inspection) -> Iterator[Finding]:
    for token, placement in zip(inspection.scene.tokens, inspection.placements, strict=True):
        if placement is None:
            advice = "Move it on to the map, unless it is waiting there on purpose."
            yield Finding("token-off-board", "note", f"'{token.name}' is off the map.", advice, token.at)
        elif trouble := _trouble_standing(inspection, token, placement):
            yield Finding("token-in-wall", "doubt", f"'{token.name}' {trouble}.", "Move it to open floor.", token.at)
        elif token.form > 1 and _is_trapped(inspection, placement.cell, placement.form):
            width, height = sides_of(token.form)
            size = f"{width} cells across" if width == height else f"{width} by {height} cells"
            message = f"'{token.name}', {size}, is too large for every way out of its room."
            advice = "Widen a way out, or let it squeeze through by hand."
            yield Finding("token-trapped", "note", message, advice, token.at)


def _trouble_standing(inspection: Inspection, token: Token, on_foot: Footing) -> str | None:
    stance = stance_of(token, inspection.layout, on_foot.cell, on_foot.form, inspection.scene.cell_ft)
    layout = layout_for(inspection.layout, stance)
    placement = layout.kept(place, token.at, token.form)
    block = layout.grid.footprint(placement.cell, placement.form)
    if layout.ground.solid.flat[block].any():
        return "stands inside an obstacle"
    if not placement.fits:
        return "does not fit between the walls"
    if len(layout.movement.tree.query(shapely.Point(token.at), predicate="dwithin", distance=_ON_A_WALL_CELLS)):
        return "stands on a wall"
    return None


def _is_trapped(inspection: Inspection, cell: Cell, form: int) -> bool:
    """Whether it can use no door, and misses a door or most of the floor that a small token could reach."""
    index, parts = inspection.grid.index_of(cell), inspection.layout.with_doors(open=True).kept(_roaming_parts, form)
    covered = inspection.grid.under_footprints(parts == parts.flat[index], form).ravel()
    room = inspection.part_doors_shut == inspection.part_doors_shut[index]
    reach = int((inspection.part_doors_open == inspection.part_doors_open[index]).sum())
    return not (covered & ~room).any() and bool(reach > room.sum() or reach > 2 * covered.sum())


def _roaming_parts(layout: Layout, form: int) -> Ints:
    steps = layout.steps("soft", form) * layout.unbroken(form)  # or a footprint astride a wall would join its sides
    return connected_parts(layout.grid, {way: has_step(steps, way) for way in layout.grid.directions})
