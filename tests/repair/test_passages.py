import json
import math

import numpy as np
import pytest
import shapely

from converter.raster.layout import has_step
from converter.repair import spots
from tests.repair.maps import box, door, encounter_of, layout_of, thin_corridor, warned
from tests.repair.oracle import leaks, sealed_passages
from tests.support import CORPUS, figure, needs_corpus, plan, run, saved


def test_a_corridor_between_the_centres_is_reopened_with_one_moved_point_for_each_cell_of_it():
    assert sealed_passages(layout_of(thin_corridor(), repair=False), "none") == 1
    layout = layout_of(thin_corridor())
    assert sealed_passages(layout, "none") == leaks(layout, "soft") == 0
    assert sorted(column for column, _ in layout.raster.standing) == [4, 5, 6, 7]
    assert all(tuple(map(math.floor, at)) == cell for cell, at in layout.raster.standing.items())
    assert warned(thin_corridor())["passage-reopened"].times == 1


@pytest.mark.parametrize(("width", "is_real"), [(0.5, True), (0.4, False)])
def test_a_passage_is_real_from_half_a_cell(width, is_real):
    assert bool(layout_of(thin_corridor(width)).raster.standing) == is_real


def test_a_drawn_move_and_a_token_use_the_reopened_corridor():
    figures = [figure("Ash", 2, 2) | {"at": [2.5, 3]}, figure("Rat", 0, 0) | {"at": [6.5, 3.1]}]
    board = encounter_of(thin_corridor(figures=figures, moves=[{"figure": "Ash", "path": [[9.5, 3]]}])).board()
    assert board.moves[0].cells[-1][0] == 9
    assert board.tokens[1].cell in board.standing


def test_a_repaired_board_is_reread_to_the_same_bytes(tmp_path):
    source = thin_corridor()
    source["walls"].append({"points": [[2, 1.02], [2.3, 2]]})
    first = run("convert", saved(tmp_path / "map.json", source)).stdout
    assert json.loads(first)["standing"] and json.loads(first)["bridges"]
    assert run("convert", saved(tmp_path / "map.board().json", first)).stdout == first


def test_a_passage_is_told_of_when_the_work_allowed_runs_out(monkeypatch):
    monkeypatch.setattr(spots, "_WORK_ALLOWED", 0)
    assert warned(thin_corridor())["passage-sealed"].times == 1


def test_a_passage_is_not_opened_at_the_cost_of_a_room():
    """The way east runs between two closets of one cell each, and could only be had by taking one's cell."""
    source = plan(5, 2, [box(2, 0, 3, 0.75), box(2, 1.25, 3, 2)])
    layout = layout_of(source)
    assert not layout.raster.standing
    assert warned(source)["passage-sealed"].times == 1


def door_edges(source, **setup):
    return [edge for edge in encounter_of(source, **setup).board().edges if edge.kind == "door"]


@pytest.mark.parametrize("doors", ["open", "closed"])
def test_a_door_between_the_centres_gets_an_edge(doors):
    source = plan(6, 6, [[[3, 0], [3, 2.8]], door([3, 2.8], [3, 3.2]), [[3, 3.2], [3, 6]]])
    assert door_edges(source, doors=doors, repair=False) == []
    (edge,) = door_edges(source, doors=doors)
    assert (edge.a[0], edge.open) == (3, doors == "open")
    layout = layout_of(source, doors=doors)
    assert warned(source, doors=doors)["door-fitted"].places == ((3, 3),)
    assert leaks(layout, "soft") == 0


def test_a_door_on_a_wall_never_overwrites_it():
    source = plan(6, 6, [[[3, 0], [3, 6]], door([3, 2], [3, 3])])
    assert door_edges(source) == []
    assert not layout_of(source).raster.standing


def test_a_map_on_the_grid_is_left_alone():
    source = plan(8, 8, [box(1, 1, 4, 4)[:-1], door([1, 4], [1, 1])])
    layout = layout_of(source)
    assert (layout.bridges, dict(layout.raster.standing), warned(source)) == ((), {}, {})


def outlined(floor):
    rings = shapely.get_rings(shapely.get_parts(floor.simplify(0.02)))
    return plan(18, 18, [shapely.get_coordinates(ring).round(3).tolist() for ring in rings])


def cave(seed):
    random = np.random.default_rng(seed)
    chambers = shapely.buffer(shapely.points(random.uniform(3, 15, (6, 2))), random.uniform(0.8, 2, 6), quad_segs=2)
    tunnels = shapely.buffer(shapely.linestrings(random.uniform(2, 16, (3, 3, 2))), random.uniform(0.15, 0.5, 3))
    return outlined(shapely.union_all([*chambers, *tunnels]))


def slanted_corridor(seed):
    random = np.random.default_rng(seed)
    angle = random.uniform(0, math.pi)
    ends = random.uniform(8.5, 9.5, 2) + np.outer((-5, 5), (math.cos(angle), math.sin(angle)))
    rooms = shapely.buffer(shapely.points(ends), 1.5, cap_style="square")
    return outlined(shapely.union_all([*rooms, shapely.LineString(ends).buffer(random.uniform(0.26, 0.6))]))


def steps_through_walls(layout):
    """Under hard corners every step is one straight line, which must meet no wall."""
    steps, walls = layout.steps("hard"), shapely.MultiLineString([wall[:2] for wall in layout.walls])
    lines = [
        layout.points[[cell, layout.grid.neighbours(cell, way)]]
        for way in range(4)
        for cell in np.flatnonzero(has_step(steps, way))
    ]
    return int(shapely.intersects(shapely.linestrings(lines), walls).sum())


@pytest.mark.parametrize("draw", [cave, slanted_corridor])
def test_random_maps_never_leak_and_get_their_passages_back(draw):
    sealed_before = sealed_after = 0
    for seed in range(10):
        plain, mended = (layout_of(draw(seed), repair=repair) for repair in (False, True))
        assert leaks(mended, "soft") == leaks(mended, "none") == steps_through_walls(mended) == 0, seed
        before, after = sealed_passages(plain, "none"), sealed_passages(mended, "none")
        assert after <= before, seed
        sealed_before, sealed_after = sealed_before + before, sealed_after + after
    assert sealed_before >= 10
    assert sealed_after <= sealed_before / 10


@needs_corpus
def test_a_real_cave_keeps_its_passages():
    source = (CORPUS / "uvtt" / "da-cave.dd2vtt").read_text(encoding="utf-8")
    plain, mended = (layout_of(source, doors="open", repair=repair) for repair in (False, True))
    assert (sealed_passages(plain, "none"), sealed_passages(mended, "none"), leaks(mended, "soft")) == (2, 0, 0)
