"""The few lines that tell a GM what a conversion found, assumed and dropped."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from converter.model.board import Board, BoardMove
from converter.model.cell_names import cell_name
from converter.model.grid import Grid
from converter.model.notices import Finding, Notice
from converter.model.scene import Scene
from converter.model.words import count_of, listed, measure_of

_MOST_MOVES = 10
_MOST_OF_A_CODE = 3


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


def summarise(scene: Scene, board: Board | None, warnings: tuple[Notice, ...], advice: Sequence[str]) -> Summary:
    doors = sum(wall.is_door for wall in scene.walls)
    scale = f"{scene.cell}" + (" (assumed; --scale changes it)" if scene.scale == "assumed" else "")
    counts = [count_of(len(scene.walls) - doors, "wall"), count_of(doors, "door")]
    counts += [count_of(len(items), noun) for items, noun in ((scene.areas, "area"), (scene.lights, "light")) if items]
    counts.append(count_of(len(scene.tokens), "token"))
    counts += {"bright": [], "dim": ["in dim light"], "dark": ["in darkness"]}[scene.lighting.ambient]
    lines = [
        f"{scene.name}: {scene.grid.size_words} of {scale}" + (f", {board.rules.title}" if board else ""),
        "  " + ", ".join(counts),
    ]
    if scene.source.notes:
        lines.append(f"  Notes: {scene.source.notes}")
    lines += (
        f"  {line}" for line in (*(_board_lines(board) if board else ()), *warning_lines(warnings, scene.grid), *advice)
    )
    sizes = scene.grid, len(scene.walls) - doors, doors, len(scene.tokens)
    return Summary(scene.name, *sizes, warnings, tuple(lines), tuple(advice))


def warning_lines(warnings: Sequence[Notice], grid: Grid) -> Iterator[str]:
    """One line for each warning, with its count and cells, and no more than a few for any one code."""
    by_code: dict[str, list[Notice]] = {}
    for notice in warnings:
        by_code.setdefault(notice.code, []).append(notice)
    for code, notices in by_code.items():
        for notice in notices[:_MOST_OF_A_CODE]:
            cells = cells_of(notice, grid)
            where = f"at {listed(cells) if len(cells) <= 3 else ', '.join(cells[:3]) + ', ...'}" if cells else ""
            extra = ", ".join(filter(None, [f"{notice.times:,} times" if notice.times > 1 else "", where]))
            yield f"warning: {notice.message}" + (f" ({extra})" if extra else "")
        if len(notices) > _MOST_OF_A_CODE:
            yield f"warning: {len(notices) - _MOST_OF_A_CODE} more of this kind ({code})."


def cells_of(notice: Notice, grid: Grid) -> list[str]:
    """The names of the cells that a warning is about, each once."""
    return list(dict.fromkeys(map(grid.name_at, notice.places)))


def _board_lines(board: Board) -> Iterator[str]:
    if board.tokens[0].synthetic:
        scene = board.scene
        floors = [f"'{name}'" for name in scene.origin.floors.with_tokens if name != scene.source.level]
        yield (
            f"No token is on {'this floor' if floors else 'the map'}, so Vantage looks from "
            f"{cell_name(board.tokens[0].cell)}; place your own with --token NAME@CELL"
            + (f", or pick a floor that has some with --level: {listed(floors)}." if floors else ".")
        )
    yield from (move_words(move, board) for move in board.moves[:_MOST_MOVES])
    if len(board.moves) > _MOST_MOVES:
        yield f"{count_of(len(board.moves) - _MOST_MOVES, 'more move')}."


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
