"""The walls that a VTT gets, as `--walls` chooses them."""

from collections.abc import Iterable
from dataclasses import replace

from converter.model.board import Board
from converter.model.notices import Notice
from converter.model.scene import Scene, Wall
from converter.model.words import count_of
from converter.writers.request import Request


def chosen_walls(request: Request, warnings: list[Notice], *, outlines: bool = True) -> tuple[Wall, ...]:
    """`outlines` adds those of obstacles and pits, for a target that has no such areas."""
    if request.options.walls == "grid":
        warnings += _details_lost_on_edges(request.scene)
        return _on_cell_edges(request.board())
    walls = request.scene.walls
    if request.options.walls == "mended":
        from converter.repair.mended import mended_walls

        walls = tuple(mended_walls(request.board()))
    return (*walls, *_outlines(request.scene, walls)) if outlines else walls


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


def _outlines(scene: Scene, walls: Iterable[Wall]) -> list[Wall]:
    """Those that are not yet among `walls`, as they are in a file of ours that is converted again."""
    if not any(area.kind in ("obstacle", "impassable") for area in scene.areas):
        return []
    from converter.raster.ground import ground_of

    ground = ground_of(scene)
    outlines = [wall._replace(object=True) for wall in ground.obstacle_outlines + ground.pit_outlines]
    return _not_among(outlines, list(walls), 1 / (scene.pixels_per_cell or 100))


def _not_among(outlines: list[Wall], walls: list[Wall], pixel_cells: float) -> list[Wall]:
    import shapely

    from converter.geometry.barriers import Barriers

    full = [wall for wall in walls if wall.kind in ("wall", "window") and not wall.one_way]
    if not (full and outlines):
        return outlines
    wanted, there = Barriers(outlines), Barriers(full)
    outline, wall = there.tree.query(shapely.points(wanted.segments[:, :2]), "dwithin", 2 * pixel_cells)
    same_ends = (abs(wanted.segments[outline] - there.segments[wall]) <= pixel_cells).all(axis=1)
    pairs = zip(outline[same_ends].tolist(), wall[same_ends].tolist(), strict=True)
    written = {one for one, other in pairs if outlines[one].sight_when_shut == full[other].sight_when_shut}
    return [wall for index, wall in enumerate(outlines) if index not in written]


def _on_cell_edges(board: Board) -> tuple[Wall, ...]:
    """The board's edges hold only what parts cells for a walker, so curtains are laid on edges of their own."""
    from converter.raster.edges import rasterised_walls
    from converter.raster.layout import lay_out

    walls = [Wall(edge.a, edge.b, edge.kind, edge.open, one_way=edge.one_way) for edge in board.edges]
    curtains = tuple(wall._replace(kind="wall") for wall in board.scene.walls if wall.kind == "curtain")
    if curtains:
        layout = replace(lay_out(replace(board.scene, walls=curtains, areas=())), standing=board.standing)
        walls += (Wall(edge.a, edge.b, "curtain", one_way=edge.one_way) for edge in rasterised_walls(layout))
    return tuple(walls)


def _details_lost_on_edges(scene: Scene) -> list[Notice]:
    count = sum(
        bool(wall.locked or wall.sight or wall.movement or wall.top is not None or wall.bottom is not None)
        for wall in scene.walls
    )
    message = f"On cell edges, {count_of(count, 'wall')} lost a lock, a height or special sight."
    return [Notice("walls-simplified", message)] if count else []
