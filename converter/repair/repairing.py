"""The repairs in order, each with its warning."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from converter import progress
from converter.model.board import Board
from converter.model.cells import Cell, Point, midpoint
from converter.model.notices import PLACES_KEPT, Notice
from converter.raster.layout import Layout, lay_out
from converter.repair.connections import Connections
from converter.repair.doors import give_doors_edges
from converter.repair.enlargement import enlargement_of, shrunk_walls
from converter.repair.gaps import bridge_over, gaps_in, noticeable
from converter.repair.passages import reopen_passages
from converter.repair.seals import seal_of
from converter.repair.spots import SpotFinder

_UNDONE = "enlargement-undone"


def repaired(layout: Layout, gap_cells: float, with_warnings: bool = True) -> Layout:
    """Close the gaps up to `gap_cells` wide, reopen sealed passages and give doors their edges."""
    if not layout.walls:
        return layout
    progress.report("closing gaps")
    if bridges := tuple(map(bridge_over, gaps_in(layout.walls, layout.rim, gap_cells))):
        layout = replace(layout, bridges=bridges)
    closed = [midpoint(bridge.a, bridge.b) for bridge in noticeable(bridges)]
    standing, notices = _standing_points(layout)
    message = f"A gap of up to {gap_cells:g} cell between walls was closed; --gap sets the width."
    warnings = (*_notice("gap-closed", message, closed), *notices, *_enlargement_hint(layout))
    layout = replace(layout, standing=standing) if standing else layout
    return layout.warned(warnings) if with_warnings else layout


def unenlarged(layout: Layout) -> Layout:
    """Shrink the walls that the grid uses, if they are clearly enlarged."""
    fit = enlargement_of(layout.scene)
    if fit is None:
        message = "No enlargement fits these walls, so --undo-enlargement changed nothing."
        return layout.warned([Notice("enlargement-not-found", message)])
    message = f"The walls' enlargement by {fit.factor - 1:.1%} was undone for the grid; the picture keeps it."
    return replace(layout, shrunk=shrunk_walls(layout.scene, fit.factor)).warned([Notice(_UNDONE, message)])


def undone_enlargement(board: Board) -> float | None:
    """The factor by which a board's grid has its scene's walls shrunk, if it has."""
    fit = enlargement_of(board.scene) if any(notice.code == _UNDONE for notice in board.warnings) else None
    return fit.factor if fit else None


def layout_of(board: Board) -> Layout:
    """The repaired layout that a board was made from."""
    factor = undone_enlargement(board)
    shrunk = None if factor is None else shrunk_walls(board.scene, factor)
    return replace(lay_out(board.scene), bridges=board.bridges, standing=board.standing, shrunk=shrunk)


def _standing_points(layout: Layout) -> tuple[dict[Cell, Point], list[Notice]]:
    connections = Connections(layout)
    finder = SpotFinder(connections)
    passages = list(reopen_passages(connections, finder))
    doors = list(give_doors_edges(connections, finder))
    standing = {cell: at for moves in (*passages, *(moves for _, moves in doors)) for cell, at in moves.items()}
    return standing, [
        *_notice(
            "passage-reopened",
            "A passage that the grid would have sealed was kept open by moving where tokens stand in it.",
            [next(iter(moves.values())) for moves in passages],
        ),
        *_notice(
            "door-fitted",
            "A door that no step went through was put on the grid by moving where tokens stand beside it.",
            [midpoint(door.a, door.b) for door, _ in doors],
        ),
        *_notice(
            "passage-sealed",
            "A passage is too narrow or crooked for the grid and stays sealed; `vttgrid check` says more.",
            [seal_of(connections, cut_off) for cut_off in connections.cut_off()],
        ),
    ]


def _enlargement_hint(layout: Layout) -> Iterator[Notice]:
    if layout.shrunk is None and (fit := enlargement_of(layout.scene)) and fit.is_clear:
        yield Notice(
            "walls-enlarged",
            f"The walls are enlarged by {fit.factor - 1:.1%}, as Dungeon Alchemist's are, and drift off the grid; "
            "--undo-enlargement puts them back on it.",
        )


def _notice(code: str, message: str, places: Sequence[Point]) -> Iterator[Notice]:
    if places:
        yield Notice(code, message, tuple(places[:PLACES_KEPT]), len(places))
