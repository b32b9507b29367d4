"""What is laid over the map: drawn moves, the working behind an answer, and rings round faults."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby, islice
from typing import Any

import shapely

from converter.model.board import Board, BoardMove, BoardToken, Perceived, Target, Trace
from converter.model.building import stretches
from converter.model.cells import Box, Cell, Point, corners, grown, midpoint
from converter.model.grid import Grid
from converter.model.notices import Finding
from converter.model.words import count_of, measure_of
from converter.pictures import palette
from converter.pictures.floors import every_token, floor_away, ghost_layer
from converter.pictures.layers import SWATCH_MIDDLE, WHOLE_SWATCH, Key, Layer, Look, joined, symbol
from converter.pictures.lettering import Lettering
from converter.pictures.light import how_ill_seen, tag_layer
from converter.pictures.marks import Discs, Fill, Hatch, Labels, Line, Mark, Polygon, Stroke
from converter.pictures.shapes import around, closed, facing_of, lines_of, outlines, polygons_of, regular, toward
from converter.pictures.tokens import chosen_layer
from converter.writers import Highlight

Details = Mapping[str, Any]  # a part of an answer

_MOVE_SAMPLE: Line = [(0.1, 0.5), (1.35, 0.5)]
_SIGHT_SAMPLE: Line = [(0.15, 0.5), (1.4, 0.5)]

_MOST_RINGS = 300  # of each kind
_FINDING_LOOKS = {
    "repaired": ("Repaired", palette.BLUE, "R"),
    "doubt": ("Worth a look", palette.VIOLET, "?"),
    "fault": ("Fault", palette.VERMILION, "!"),
}


def arrow(lines: Sequence[Line], colour: str) -> list[Mark]:
    """Lines with a head at the end of the last."""
    heads = [[regular(line[-1], 0.24, 3, facing_of(*line[-2:]))] for line in lines[-1:]]
    casing = [Stroke(lines, palette.WHITE, 0.19), Stroke(outlines(heads), palette.WHITE, 0.09)]
    return [*casing, Stroke(lines, colour, 0.1), Fill(heads, colour)]


def cross(at: Point) -> list[Mark]:
    ends = regular(at, 0.26, 4, 45)
    strokes = [ends[::2], ends[1::2]]
    return [Stroke(strokes, palette.WHITE, 0.2), Stroke(strokes, palette.VERMILION, 0.11)]


def footprints(grid: Grid, centres: Iterable[Point], colour: str) -> list[Mark]:
    """A smaller cell inside each cell of a path, once however often the path comes through it."""
    cells = [[grid.outline(centre, inset=0.2)] for centre in dict.fromkeys(centres)]
    return [Fill(cells, colour, 0.24), Stroke(outlines(cells), colour, 0.025, 0.8)]


def _stop(spot: Point, turns: Sequence[int], colour: str) -> list[Mark]:
    """A disc with the number of a turn. Several end in one cell when they are spent on turning or climbing."""
    is_a_run = len(turns) > 2 and turns[-1] - turns[0] == len(turns) - 1
    text = f"{turns[0]}-{turns[-1]}" if is_a_run else ",".join(map(str, turns))
    number = Labels([(spot, text)], colour, min(0.34, 0.8 / len(text)), bold=True)
    return [Discs([spot], colour, 0.31), Discs([spot], palette.WHITE, 0.25), number]


def price_words(move: BoardMove, board: Board) -> list[str]:
    """The price as drawn, and under a game of squares the price on the grid. The last is that of the board's game."""
    inches = measure_of(move.cost_in, "inches")
    pace = f"Then {move.move.pace}" if move.leg > 1 else move.move.pace.capitalize()
    words = [f"{pace}: {inches}, {count_of(move.turns, 'turn')}"]
    if move.slowed_from and move.grid:  # the turns that are marked are not Cyno's
        words.append("Tires to a walk")
    elif move.slowed_from:
        words[0] += f", walking from turn {move.slowed_from}"
    if move.grid and move.cells_end_early:
        words.append("Grid: no way through")
    elif move.grid:
        turns = "" if move.grid.turns is None else f", {count_of(move.grid.turns, 'turn')}"
        words.append(f"Grid: {measure_of(move.grid.cost, board.rules.movement_unit)}{turns}")
    return words


def room_for_moves(board: Board) -> list[Box]:
    """What labels should keep off."""
    stops = (board.grid.centre(cell) for move in board.moves for cell in move.stops)
    cells = (board.grid.centre(cell) for move in board.moves for cell in move.cells)
    return [Box(x - 0.7, y - 0.7, x + 0.5, y + 0.5) for x, y in stops] + [around(at, 0.3) for at in cells]


def move_layer(board: Board, lettering: Lettering) -> Layer:
    """Each move's way and its price."""
    ways, sides = way_layer(board, lettering.board), {token.id: token.side for token in board.scene.tokens}
    prices = []
    for move in board.moves:
        colour = palette.SIDES[sides[move.move.figure]]
        spots = [board.grid.centre(cell) for cell in move.cells[::-1]]
        texts = lettering.beside(price_words(move, board), spots, 0.6)
        prices.append(Labels(texts, colour, lettering.size * 0.9, bold=True, halo=palette.WHITE))
    return ways._replace(marks=[*ways.marks, *prices])


def way_layer(board: Board, within: Box) -> Layer:
    if not board.moves:
        return Layer("moves")
    grid, sides = board.grid, {token.id: token.side for token in board.scene.tokens}
    marks: list[Mark] = []
    ending: dict[tuple[int, Cell, str], list[int]] = {}  # by move, cell and colour, the turns that end there
    for index, move in enumerate(board.moves):
        colour = palette.SIDES[sides[move.move.figure]]
        drawn = shapely.linestrings([*move.line, move.line[-1]])
        lines = lines_of(shapely.clip_by_rect(shapely.remove_repeated_points(drawn), *grown(within, 0.1)))
        marks += [*footprints(grid, map(grid.centre, move.cells), colour), *arrow(lines, colour)]
        marks += cross(move.line[-1]) if move.blocked else []
        for turn, cell in enumerate(move.stops, move.first_turn):
            ending.setdefault((index - move.leg, cell, colour), []).append(turn)
    for (_, cell, colour), turns in ending.items():
        # A turn's number sits at a corner of its cell, to leave the line and its head in view.
        marks += _stop(toward(grid.centre(cell), 315, 0.5), turns, colour)
    return Layer("moves", marks, _keys(grid, any(move.blocked for move in board.moves)))


def _keys(grid: Grid, any_blocked: bool) -> list[Key]:
    return [
        Key("Move as drawn", arrow([_MOVE_SAMPLE], palette.FAINT_INK)),
        Key("Its cells", footprints(grid, [(0.4, 0.5), (1.2, 0.5)], palette.FAINT_INK)),
        Key("End of a turn", _stop(SWATCH_MIDDLE, [1], palette.FAINT_INK)),
        *([Key("Stopped by a wall", cross(SWATCH_MIDDLE))] if any_blocked else []),
    ]


def _clear(lines: Sequence[Line]) -> list[Mark]:
    eyes = Discs(list(dict.fromkeys(line[0] for line in lines)), palette.VIOLET, 0.11)
    return [Stroke(lines, palette.WHITE, 0.13), Stroke(lines, palette.VIOLET, 0.06), eyes]


def _dim(lines: Sequence[Line]) -> list[Mark]:
    return [Stroke(lines, palette.WHITE, 0.13), Stroke(lines, palette.VIOLET, 0.06, dash=(0.5, 0.16))]


def _too_dark(lines: Sequence[Line]) -> list[Mark]:
    return [Stroke(lines, palette.NIGHT, 0.09, dash=(0.1, 0.3)), Stroke(lines, palette.WHITE, 0.04, dash=(0.1, 0.3))]


def _screened(lines: Sequence[Line]) -> list[Mark]:
    return [Stroke(lines, palette.WHITE, 0.13), Stroke(lines, palette.EARTH, 0.08, dash=(0, 0.16))]


def _blocked(lines: Sequence[Line]) -> list[Mark]:
    return [Stroke(lines, palette.WHITE, 0.12), Stroke(lines, palette.VERMILION, 0.06, dash=(0.2, 0.2))]


def _in_the_way(lines: Sequence[Line]) -> list[Mark]:
    return [Stroke(lines, palette.WHITE, 0.26), Stroke(lines, palette.VERMILION, 0.16)]


# Lines that nothing stops, by how the light lets their target be seen.
_OPEN_LINES: dict[Perceived | None, tuple[str, Look[Line]]] = {
    None: ("Clear sight line", _clear),
    "dimly": ("Sight line to one seen dimly", _dim),
    "unseen": ("Open line, but too dark to see", _too_dark),
}


def sight_line_layer(
    viewer: BoardToken, other: BoardToken, target: Target, trace: Trace, tokens: Iterable[BoardToken]
) -> Layer:
    """The lines that the rules judged and, unless the sight is clear, what is in their way."""
    if target.floor is not None:
        return _between_floors(viewer, other, target)
    rings = [closed(regular(one.centre, min(one.sides) * 0.62, 24)) for one in tokens if one.token.id in trace.screens]

    def drawn(meaning: str, look: Look[Line], lines: Sequence[Line]) -> Layer:
        return symbol(meaning, look, lines, _SIGHT_SAMPLE)

    in_the_way = drawn("In the way", _in_the_way, [*trace.walls, *rings])
    if target.sight == "none":
        judged = [*trace.clear, *trace.screened, *trace.walled] or [(viewer.centre, other.centre)]
        return joined("answer", in_the_way, drawn("No sight line", _blocked, judged))
    clear = drawn(*_OPEN_LINES[how_ill_seen(target)], trace.clear)
    if target.sight == "clear":
        return joined("answer", clear)
    walled = drawn("Line stopped by a wall", _blocked, trace.walled)
    screened = drawn("Line stopped by a creature", _screened, trace.screened)
    return joined("answer", in_the_way, walled, screened, clear)


def _between_floors(viewer: BoardToken, other: BoardToken, target: Target) -> Layer:
    """It slants, so it may cross a wall that it passes over or under. Without sight, nothing is drawn."""

    def look(lines: Sequence[Line]) -> list[Mark]:
        return [Stroke(lines, palette.VIOLET, 0.15), Stroke(lines, palette.WHITE, 0.07)]

    lines: list[Line] = [] if target.sight == "none" else [[viewer.centre, other.centre]]
    meaning = "Open line" if how_ill_seen(target) == "unseen" else "Sight line"
    return joined("answer", symbol(f"{meaning} between floors", look, lines, _SIGHT_SAMPLE))


def _centre_at(grid: Grid, cell: Cell, placed: BoardToken) -> Point:
    """Where a token's centre would be if it stood at this cell."""
    (x, y), (from_x, from_y) = grid.centre(cell), grid.centre(placed.cell)
    return placed.centre[0] + x - from_x, placed.centre[1] + y - from_y


def _vault_signs(spots: Sequence[Point]) -> list[Mark]:
    """An arch over a post."""
    arches = [[toward((x, y + 0.09), facing, 0.17) for facing in range(-90, 91, 20)] for x, y in spots]
    posts = [[(x, y + 0.04), (x, y + 0.15)] for x, y in spots]
    return [*_badges(spots), Stroke([*arches, *posts], palette.GREEN, 0.055)]


def _door_signs(spots: Sequence[Point]) -> list[Mark]:
    leaves = [[corners(Box(x - 0.1, y - 0.16, x + 0.1, y + 0.16))] for x, y in spots]
    handles = Discs([(x + 0.04, y + 0.01) for x, y in spots], palette.WHITE, 0.03)
    return [*_badges(spots), Fill(leaves, palette.GREEN), handles]


def _badges(spots: Sequence[Point]) -> list[Mark]:
    return [Discs(spots, palette.GREEN, 0.31), Discs(spots, palette.WHITE, 0.26)]


def _vault_spot(grid: Grid, drawn: Sequence[tuple[Details, Line]], cell: Cell) -> Point:
    """Halfway through the step into its cell or, on a way that keeps to no cells, as near to that cell as it comes."""
    for part, line in drawn:
        cells = [(column, row) for column, row in part["cells"]]
        if "points" not in part and (step := cells.index(cell) if cell in cells else 0):
            return midpoint(line[step - 1], line[step])
    lines = shapely.MultiLineString([line for _, line in drawn])
    spot = lines.interpolate(lines.project(shapely.Point(grid.centre(cell))))
    return spot.x, spot.y


def _stretches(way: Details, start_floor: str) -> list[tuple[str, Details]]:
    """A path cut at its stairs into ones that each keep to a floor."""
    if not way.get("stairs"):
        return [(start_floor, way)]
    cut: list[tuple[str, Details]] = []
    points = iter(way.get("points", ()))  # as many as the cells
    for floor, cells in stretches(way, start_floor):
        drawn = {"points": list(islice(points, len(cells)))} if "points" in way else {}
        cut.append((floor, {"cells": cells, **drawn}))
    return cut


def floors_visited(way: Details | None, start_floor: str) -> list[str]:
    """In order, and each once."""
    return list(dict.fromkeys(floor for floor, _ in _stretches(way or {}, start_floor)))


def _leaps(lines: Sequence[Line]) -> list[Mark]:
    return [Stroke(lines, palette.WHITE, 0.19), Stroke(lines, palette.GREEN, 0.1, dash=(0.12, 0.2))]


def _corner_of(grid: Grid, at: Point, side: int) -> Point:
    """At the top left or right, to leave the stairs' own sign in view, but never off the map."""
    room = grown(grid.box, -0.27)
    return min(max(at[0] + 0.42 * side, room.left), room.right), max(at[1] - 0.42, room.top)


def _onward_signs(numbered: Sequence[tuple[Point, str]]) -> list[Mark]:
    spots = [at for at, _ in numbered]
    numbers = Labels(numbered, palette.WHITE, 0.34, bold=True)
    return [Discs(spots, palette.WHITE, 0.29), Discs(spots, palette.GREEN, 0.25), numbers]


def _path_layers(
    grid: Grid, way: Details | None, placed: BoardToken, floor: str, start_floor: str
) -> tuple[Layer, Layer]:
    """The lines on one floor, and a sign wherever the path vaults, opens a door, or breaks off and goes on."""
    if way is None:
        return Layer("answer"), Layer("answer")
    marks: list[Mark] = []
    drawn: list[tuple[Details, Line]] = []
    onward = []
    parts = _stretches(way, start_floor)
    for number, part in ((number, part) for number, (name, part) in enumerate(parts) if name == floor):
        if "points" in part:
            line, steps = [(x, y) for (x, y), _ in groupby(part["points"])], []
        else:
            line = [_centre_at(grid, cell, placed) for cell in part["cells"]]
            steps = footprints(grid, map(grid.centre, part["cells"]), palette.GREEN)
        if len(line) > 1:
            marks += [*steps, *arrow([line], palette.GREEN)]
            drawn.append((part, line))
        onward += [(_corner_of(grid, line[0], -1), str(number))] if number else []
        onward += [(_corner_of(grid, line[-1], 1), str(number + 1))] if number + 1 < len(parts) else []

    def on_this_floor(key: str) -> list[Details]:
        return [one for one in way.get(key, ()) if one.get("floor", start_floor) == floor]

    vaults = [_vault_spot(grid, drawn, tuple(vault["cell"])) for vault in on_this_floor("vaults") if drawn]
    doors = [midpoint(door["a"], door["b"]) for door in on_this_floor("doors")]
    jumps = (one for one in way.get("jumps", ()) if one["from"]["floor"] == floor)
    leaps: list[Line] = [[_centre_at(grid, one[end]["cell"], placed) for end in ("from", "to")] for one in jumps]
    keys = [Key("Path", arrow([_SIGHT_SAMPLE], palette.GREEN))] if marks else []
    return Layer("answer", marks, keys), joined(
        "answer",
        symbol("Jump over open air", _leaps, leaps, _SIGHT_SAMPLE),
        symbol("Goes over", _vault_signs, vaults, SWATCH_MIDDLE),
        symbol("Opens a door", _door_signs, doors, SWATCH_MIDDLE),
        symbol("The path goes on at the same number", _onward_signs, onward, (SWATCH_MIDDLE, "1")),
    )


def path_layer(grid: Grid, way: Details | None, placed: BoardToken, floor: str = "", start_floor: str = "") -> Layer:
    """The way that a token goes from the floor that it stands on, as far as that lies on `floor`."""
    return joined("answer", *_path_layers(grid, way, placed, floor, start_floor))


def shot_layer(grid: Grid, cell: Cell | None, placed: BoardToken) -> Layer:
    def sights(at: Point) -> list[Mark]:
        ticks = [[toward(at, facing, 0.14), toward(at, facing, 0.46)] for facing in range(0, 360, 90)]
        lines = [closed(regular(at, 0.32)), *ticks]
        return [Stroke(lines, palette.WHITE, 0.15), Stroke(lines, palette.VIOLET, 0.07)]

    if cell is None:
        return Layer("answer")
    return Layer("answer", sights(_centre_at(grid, cell, placed)), [Key("Nearest clear view", sights(SWATCH_MIDDLE))])


def _area_tint(polygons: Sequence[Polygon], is_rimmed: bool) -> list[Mark]:
    dots = Fill(polygons, palette.VERMILION, 0.7, Hatch((45,), 0.354, 0.07, dash=0))
    return [Fill(polygons, palette.ORANGE, 0.36), dots, *(_area_rim(polygons) if is_rimmed else [])]


def _area_rim(polygons: Sequence[Polygon]) -> list[Mark]:
    return [Stroke(outlines(polygons), palette.WHITE, 0.14, 0.8), Stroke(outlines(polygons), palette.VERMILION, 0.07)]


def _caught(rings: Sequence[Line]) -> list[Mark]:
    return [Stroke(rings, palette.INK, 0.2), Stroke(rings, palette.ORANGE, 0.13)]


def _caught_friends(rings: Sequence[Line]) -> list[Mark]:
    return [Stroke(rings, palette.INK, 0.2), Stroke(rings, palette.WHITE, 0.13, dash=(0.08, 0.22))]


def _stars(spots: Sequence[Point]) -> list[Mark]:
    stars = [[[toward(at, 45 * point, 0.09 if point % 2 else 0.27) for point in range(8)]] for at in spots]
    return [Stroke(outlines(stars), palette.WHITE, 0.08), Fill(stars, palette.INK)]


def area_layers(grid: Grid, area: Details | None, tokens: Iterable[BoardToken]) -> tuple[Layer, Layer]:
    """What goes under the walls, the ground that an area covers, and what goes over the tokens: whom it catches."""
    if area is None:
        return Layer("answer"), Layer("answer")
    true_shape = area.get("outline")
    cells = polygons_of(grid.shape_of(area["cells"])) if area["cells"] else []
    if true_shape is None:
        ground = _area_tint(cells, True)
    else:
        ground = [*_area_tint(true_shape if area["reading"] == "by-touch" else cells, False), *_area_rim(true_shape)]
    is_friend = {one["id"]: one["relation"] in ("friend", "caster") for one in area["caught"]}
    caught = [placed for placed in tokens if placed.token.id in is_friend]
    foes = [_ring_round(one) for one in caught if not is_friend[one.token.id]]
    friends = [_ring_round(one) for one in caught if is_friend[one.token.id]]
    ring = closed(regular(SWATCH_MIDDLE, 0.4))
    return Layer("answer", ground, [Key("Area", _area_tint([WHOLE_SWATCH], True))]), joined(
        "answer",
        symbol("Caught", _caught, foes, ring),
        symbol("Friend caught", _caught_friends, friends, ring),
        symbol("Its origin", _stars, [area["origin"]] if area["origin"] else [], SWATCH_MIDDLE),
    )


def _ring_round(placed: BoardToken) -> Line:
    (x, y), (width, height) = placed.centre, placed.sides
    scale = 0.75 if len(placed.cells) < width * height else 1  # a large one on hexes is drawn smaller
    circle = regular((0, 0), 0.5)
    return closed([(x + across * (width * scale + 0.2), y + down * (height * scale + 0.2)) for across, down in circle])


def floors_in(highlight: Highlight, board: Board) -> list[str]:
    """Those that an answer is about: the viewer's, those that its path visits, the target's and a clear shot's."""
    floor_of = {one.token.id: floor.scene.floor for floor in board.every_floor for one in floor.tokens}
    visited = floors_visited(highlight.path, floor_of[highlight.viewer])
    return list(dict.fromkeys([*visited, floor_of[highlight.target], highlight.shot_floor or visited[0]]))


def answer_layers(board: Board, highlight: Highlight, lettering: Lettering) -> tuple[list[Layer], list[Layer], Layer]:
    """On the floor on top: those that go under the walls, those that go over them, and the one over the tokens."""
    grid, floor, by_id = board.grid, board.scene.floor, {placed.token.id: placed for placed in every_token(board)}
    viewer, other = by_id[highlight.viewer], by_id[highlight.target]
    start_floor, end_floor = ((floor_away(board, one) or board).scene.floor for one in (viewer, other))
    area = highlight.area if highlight.area and highlight.area.get("floor", start_floor) == floor else None
    ground, caught = area_layers(grid, area, board.tokens)
    path, signs = _path_layers(grid, highlight.path, viewer, floor, start_floor)
    lines = []
    if floor in (start_floor, end_floor) and highlight.area is None:  # sight lines would hide what walls do to an area
        traces = board.traces(highlight.viewer, [highlight.target]) if start_floor == end_floor else {}
        targets = (one for one in viewer.targets if one.id == highlight.target)
        lines += [sight_line_layer(viewer, other, one, traces.get(one.id, Trace()), board.tokens) for one in targets]
    if floor in (start_floor, end_floor):
        lines.append(ghost_layer(board, [viewer, other], lettering))
    shot = shot_layer(grid, highlight.shot_from if floor == (highlight.shot_floor or start_floor) else None, viewer)
    chosen = chosen_layer([viewer] if floor == start_floor else [], board.scene)
    return [ground], [*lines, path, chosen], joined("answer", shot, caught, signs, tag_layer(board, [viewer]))


def _rings(places: Sequence[Point], colour: str, sign: str, radius: float) -> list[Mark]:
    rings = [closed(regular(place, radius, 24)) for place in places]
    badges = [toward(place, 45, radius) for place in places]
    return [
        Stroke(rings, palette.WHITE, radius * 0.26),
        Stroke(rings, colour, radius * 0.13),
        Discs(badges, colour, radius * 0.42),
        Labels([(badge, sign) for badge in badges], palette.WHITE, radius * 0.62, bold=True),
    ]


def ring_layers(findings: Sequence[Finding], radius: float) -> list[Layer]:
    """Round the repairs, and round the faults with the worst painted last. No other note gets a ring."""

    def ringed(severity: str) -> Layer:
        meaning, colour, sign = _FINDING_LOOKS[severity]
        places = [
            one.at for one in findings if one.at and ("repaired" if one.is_a_repair else one.severity) == severity
        ]
        key = Key(meaning, _rings([(0.8, 0.55)], colour, sign, 0.45))
        return Layer("", _rings(places[:_MOST_RINGS], colour, sign, radius), [key]) if places else Layer("")

    return [joined("repairs", ringed("repaired")), joined("faults", ringed("doubt"), ringed("fault"))]
