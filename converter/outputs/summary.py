"""The few lines that tell a GM what a conversion found, assumed and dropped."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from converter.model.board import Board, BoardMove
from converter.model.building import Stairs, all_tokens, floors_of, stairs_of
from converter.model.cell_names import cell_name
from converter.model.grid import Grid
from converter.model.notices import Finding, Notice
from converter.model.scene import Scene
from converter.model.words import count_of, listed, measure_of

_MOST_MOVES = 10
_MOST_OF_A_CODE = 3
_MOST_STAIRS = 8
_AMBIENT_WORDS = {"bright": "", "dim": "in dim light", "dark": "in darkness"}


class Summary(NamedTuple):
    """Small enough to send back from a worker."""

    name: str
    grid: Grid
    walls: int
    doors: int
    tokens: int
    warnings: tuple[Notice, ...]
    lines: tuple[str, ...]
    advice: tuple[str, ...]  # the writer's, which `lines` end with
    findings: tuple[Finding, ...] = ()  # only where the writer looked for faults
    floors: tuple[str, ...] = ()  # of a building, from the lowest


def summarise(scene: Scene, board: Board | None, warnings: tuple[Notice, ...], advice: Sequence[str]) -> Summary:
    """The counts are over all floors."""
    floors = floors_of(scene)
    doors = sum(wall.is_door for floor in floors for wall in floor.walls)
    walls, tokens = sum(len(floor.walls) for floor in floors) - doors, len(all_tokens(scene))
    areas, lights = sum(len(floor.areas) for floor in floors), sum(len(floor.lights) for floor in floors)
    counts = [count_of(walls, "wall"), count_of(doors, "door")]
    counts += [count_of(count, noun) for count, noun in ((areas, "area"), (lights, "light")) if count]
    counts.append(count_of(tokens, "token"))
    if len({floor.lighting.ambient for floor in floors}) == 1:
        counts += filter(None, [_AMBIENT_WORDS[scene.lighting.ambient]])
    scale = f"{scene.cell}" + (" (assumed; --scale changes it)" if scene.scale == "assumed" else "")
    title = f"{scene.name}: {scene.grid.size_words} of {scale}" + (f", {board.rules.title}" if board else "")
    details = [
        ", ".join(counts),
        *_building_lines(scene),
        *([f"Notes: {scene.source.notes}"] if scene.source.notes else []),
        *(_board_lines(board) if board else ()),
        *warning_lines(warnings, scene.grid, len(floors)),
        *advice,
    ]
    lines = title, *(f"  {line}" for line in details)
    names = tuple(floor.floor for floor in floors if scene.other_floors)
    return Summary(scene.name, scene.grid, walls, doors, tokens, warnings, lines, tuple(advice), floors=names)


def _building_lines(scene: Scene) -> Iterator[str]:
    floors, ways = floors_of(scene), Counter(map(_way_words, stairs_of(scene)))
    if scene.other_floors:
        is_lit_alike = len({floor.lighting.ambient for floor in floors}) == 1
        lit = ("" if is_lit_alike else _AMBIENT_WORDS[floor.lighting.ambient] for floor in floors)
        names = [floor.floor + (words and f" ({words})") for floor, words in zip(floors, lit, strict=True)]
        yield f"{len(floors)} floors, from the lowest: {listed(names, len(names))}. It opens on {scene.floor}."
    if not scene.tokens and (peopled := [floor.floor for floor in floors if floor.tokens]):
        yield f"No token is on {scene.floor}; they are on {listed(peopled)}."
    if ways:
        told = [way + (f" ({times} times)" if times > 1 else "") for way, times in ways.most_common(_MOST_STAIRS)]
        yield "Ways: " + "; ".join(told) + ("; and more." if len(ways) > _MOST_STAIRS else ".")
    elif scene.other_floors:
        yield "No stairs join them."


def _way_words(stairs: Stairs) -> str:
    kind = ("secret " if stairs.is_secret else "") + stairs.landing.kind
    if stairs.floor == stairs.to_floor:
        return kind + (stairs.floor and f" within {stairs.floor}")
    if stairs.both_ways:
        return f"{kind} between {stairs.floor} and {stairs.to_floor}"
    return f"{kind} from {stairs.floor} to {stairs.to_floor}"


def warning_lines(warnings: Sequence[Notice], grid: Grid, floors: int = 1) -> Iterator[str]:
    """One line for each warning, with its count and cells, and no more than a few a floor for any one code."""
    by_code: dict[str, list[Notice]] = {}
    for notice in warnings:
        by_code.setdefault(notice.code, []).append(notice)
    most = _MOST_OF_A_CODE * floors
    for code, notices in by_code.items():
        for notice in notices[:most]:
            cells = cells_of(notice, grid)
            where = f"at {listed(cells) if len(cells) <= 3 else ', '.join(cells[:3]) + ', ...'}" if cells else ""
            extra = ", ".join(filter(None, [f"{notice.times:,} times" if notice.times > 1 else "", where]))
            yield f"warning: {notice.message}" + (f" ({extra})" if extra else "")
        if len(notices) > most:
            yield f"warning: {len(notices) - most} more of this kind ({code})."


def cells_of(notice: Notice, grid: Grid) -> list[str]:
    """The names of the cells that a warning is about, each once."""
    return list(dict.fromkeys(map(grid.name_at, notice.places)))


def _board_lines(board: Board) -> Iterator[str]:
    for vantage in (token for token in board.tokens if token.synthetic):
        is_one_of_several = board.scene.floor and not board.floors
        yield (
            f"No token is on {'this floor' if is_one_of_several else 'the map'}, so Vantage looks from "
            f"{cell_name(vantage.cell)}; place your own with --token NAME@CELL"
            + (", or leave out --level for the whole building." if is_one_of_several else ".")
        )
    moves = [move for floor in board.every_floor for move in floor.moves]
    yield from (move_words(move, board) for move in moves[:_MOST_MOVES])
    if len(moves) > _MOST_MOVES:
        yield f"{count_of(len(moves) - _MOST_MOVES, 'more move')}."


def move_words(move: BoardMove, board: Board) -> str:
    """'Ash runs 8 inches in 1 turn; on the grid, 14 movement points in 3 turns.'"""
    words = "Then " if move.leg > 1 else ""
    words += f"{move.figure} {move.move.pace}s {measure_of(move.cost_in, 'inches')}"
    words += f" ({measure_of(move.turning_in, 'inches')} of turning)" if move.turning_in > 0.005 else ""
    words += f" in {count_of(move.turns, 'turn')}"
    words += f", out of endurance and walking from turn {move.slowed_from}" if move.slowed_from else ""
    if move.grid and move.cells_end_early:
        words += f"; on the grid it gets no farther than {cell_name(move.cells[-1])}"
    elif move.grid:
        words += f"; on the grid, {measure_of(move.grid.cost, board.rules.movement_unit)}"
        words += "" if move.grid.turns is None else f" in {count_of(move.grid.turns, 'turn')}"
    if vaults := move.details.get("vaults"):
        words += ", vaulting at " + listed([cell_name(vault["cell"]) for vault in vaults], 3)
    if climbs := move.details.get("climbs"):
        words += ", climbing " + listed([f"a {climb['kind']} to {cell_name(climb['cell'])}" for climb in climbs], 3)
    return words + "."
