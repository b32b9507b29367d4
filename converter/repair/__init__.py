"""Finding a map's faults, mending them and reporting them. The grid is mended; the scene's walls stay as drawn."""

from converter.messages import remedy
from converter.model.board import Board
from converter.model.cells import midpoint
from converter.model.notices import Notice, notice_at
from converter.model.scene import Wall
from converter.raster import Raster, all_shut
from converter.raster.landings import ground_with_landings
from converter.raster.layout import Layout
from converter.repair.cache import RepairCache
from converter.repair.gaps import noticeable
from converter.repair.passages import give_doors_edges, reopen_passages
from converter.repair.rooms import Connections, seal_of
from converter.repair.spots import SpotFinder


def repaired(
    raster: Raster, bridges: tuple[Wall, ...], gap_cells: float, cache: RepairCache
) -> tuple[Raster, list[Notice]]:
    """Add the bridges over gaps, reopen sealed passages and give doors their edges."""
    raster = raster.with_bridges(bridges) if bridges else raster
    if not raster.barriers.walls:
        return raster, []
    connections = Connections(raster, cache)
    finder = SpotFinder(connections)
    passages = list(reopen_passages(connections, finder))
    doors = list(give_doors_edges(connections, finder))
    standing = {cell: at for moves in (*passages, *(moves for _, moves in doors)) for cell, at in moves.items()}
    notices = [
        *notice_at(
            "gap-closed",
            f"A gap of up to {gap_cells:g} cell between walls was closed" + remedy("gap", "; --gap sets the width."),
            [midpoint(bridge.a, bridge.b) for bridge in noticeable(bridges)],
        ),
        *notice_at(
            "passage-reopened",
            "A passage that the grid would have sealed was kept open by moving where tokens stand in it.",
            [next(iter(moves.values())) for moves in passages],
        ),
        *notice_at(
            "door-fitted",
            "A door that no step went through was put on the grid by moving where tokens stand beside it.",
            [midpoint(door.a, door.b) for door, _ in doors],
        ),
        *notice_at(
            "passage-sealed",
            "A passage is too narrow or crooked for the grid and stays sealed"
            + remedy("vttgrid check", "; `vttgrid check` says more."),
            [seal_of(connections, cut_off) for cut_off in connections.cut_off()],
        ),
    ]
    return raster.with_standing(standing) if standing else raster, notices


def layout_of(board: Board) -> Layout:
    """The repaired layout that a board was made from."""
    scene, drawn = board.scene, board.scene.walls
    ground = ground_with_landings(scene)
    raster = Raster(scene.grid, scene.extent, ground, all_shut(drawn), all_shut(board.bridges), board.standing)
    return Layout(raster, drawn, board.bridges)
