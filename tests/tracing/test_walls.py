"""From the network's chances to walls, with chances made from known lines; then the real network on plain drawings."""

import math
from itertools import pairwise

import numpy as np
import pytest
import shapely
from PIL import Image, ImageDraw

from converter import progress
from converter.tracing import network
from converter.tracing.walls import find_walls

CELL_PX = 40
ROOM = [(2, 2), (10, 2), (10, 8), (2, 8), (2, 2)]


def in_cells(found):
    return [(wall.kind, [(x / CELL_PX, y / CELL_PX) for x, y in wall.points]) for wall in found]


def segments(found, kind="wall"):
    return {tuple(sorted(ends)) for one, points in found if one == kind for ends in pairwise(points)}


def shape(found, *kinds):
    return shapely.MultiLineString([points for kind, points in found if not kinds or kind in kinds])


def ridges(lines, size, spread=0.16):
    rows, columns = np.mgrid[: size[1] * 8, : size[0] * 8]
    away = shapely.distance(shapely.points((columns + 0.5) / 8, (rows + 0.5) / 8), shapely.MultiLineString(lines))
    return np.nan_to_num(np.exp(-((away / spread).clip(0, 9) ** 2) / 2)).astype(np.float32)


@pytest.fixture
def traced(monkeypatch):
    def traced(walls, doors=(), windows=(), faint=(), size=(13, 11), corner_px=(0, 0)):
        wall, door, window = (ridges(some, size) * 0.9 for some in ([*walls, *doors, *windows], doors, windows))
        near = ridges([*walls, *doors, *windows], size, 0.3) * 0.95
        wall, near = (np.maximum(one, ridges(faint, size) * 0.3) for one in (wall, near))
        chances = np.stack([wall, door, window, near])
        monkeypatch.setattr(network, "chances", lambda *_: chances)
        return in_cells(find_walls(Image.new("RGB", (size[0] * CELL_PX, size[1] * CELL_PX)), CELL_PX, corner_px))

    return traced


def test_a_room_is_one_line_of_four_walls_on_the_grid(traced):
    found = traced([[(x + 0.06, y - 0.05) for x, y in ROOM]])
    assert len(found) == 1
    assert segments(found) == segments([("wall", ROOM)])


def test_grid_lines_go_by_the_corner(traced):
    found = traced([[(x + 0.3, y + 0.45) for x, y in ROOM]], corner_px=(10, 20))
    assert segments(found) == segments([("wall", [(x + 0.25, y + 0.5) for x, y in ROOM])])


@pytest.mark.parametrize(("shift", "corner_px"), [(0.4, (0, 0)), (0.1, None)])
def test_a_wall_off_the_grid_lines_stays_on_the_art(traced, shift, corner_px):
    room = [(x + shift, y + shift) for x, y in ROOM]
    found = traced([room], corner_px=corner_px)
    assert len(segments(found)) == 4
    assert shapely.hausdorff_distance(shape(found), shapely.LineString(room)) < 0.07


def test_walls_run_on_through_their_junctions(traced):
    walls = [ROOM, [(6, 2), (6, 8)], [(2, 5), (10, 5)]]
    assert segments(traced(walls)) == segments([("wall", wall) for wall in walls])


def test_doors_and_windows_fill_their_gaps(traced):
    doors, windows = [[(4, 2), (5, 2)], [(6, 4), (6, 6)]], [[(10, 4), (10, 5)]]
    found = traced([ROOM, [(6, 2), (6, 8)]], doors, windows)
    for kind, wanted in (("door", doors), ("window", windows)):
        assert segments(found, kind) == segments([(kind, ends) for ends in wanted], kind)
    assert sorted(room.area for room in shapely.polygonize(shapely.get_parts(shapely.node(shape(found)))).geoms) == [
        24,
        24,
    ]
    assert shape(found).length == pytest.approx(34)


def test_what_may_be_a_door_or_a_window_is_a_door(traced):
    opening = [(4, 2), (5, 2)]
    assert [kind for kind, _ in traced([ROOM], [opening], [[(3.9, 2), (5.1, 2)]])] == ["wall", "door"]


def test_a_small_gap_is_closed_and_an_archway_is_not(traced):
    found = traced([[(6, 2), (10, 2), (10, 8), (7, 8)], [(5, 8), (2, 8), (2, 2), (5.4, 2)]])
    assert shape(found).covers(shapely.LineString([(2, 2), (10, 2)]))
    assert shape(found).distance(shapely.Point(6, 8)) > 0.7


def test_a_wall_that_stops_short_reaches_the_next_or_the_edge(traced):
    found = traced([ROOM, [(6, 2), (6, 7.3)], [(10, 5), (12.4, 5)]])
    assert {((6, 2), (6, 8)), ((10, 5), (13, 5))} <= segments(found)


@pytest.mark.parametrize("end", [(12.9, 9), (12.7, 10), (11, 10.9), (9, 10.6)])
def test_a_slanting_wall_leaves_no_crack_at_the_edge(traced, end):
    ((_, points),) = traced([[(6, 5), end]])
    assert any(x == 13 or y == 11 for x, y in points)


def test_scraps_spurs_and_faint_lines_are_no_walls(traced):
    found = traced([ROOM, [(5, 5), (5.5, 5)], [(7, 2), (7, 2.25)]], faint=[[(3, 4), (9, 4)], [(4, 2), (4, 8)]])
    assert segments(found) == segments([("wall", ROOM)])


def test_a_faint_stretch_of_a_clear_wall_is_kept(traced):
    found = traced([[(7, 2), *ROOM[1:], (4, 2)]], faint=[[(4, 2), (7, 2)]])
    assert segments(found) == segments([("wall", ROOM)])


def test_a_cave_is_closed_and_curved(traced):
    cave = [
        (6.5 + (4 + math.sin(3 * a) / 2) * math.cos(a), 5.5 + 4 * math.sin(a)) for a in np.linspace(0, math.tau, 99)
    ]
    ((_, points),) = found = traced([cave])
    assert points[0] == points[-1]
    assert len(points) < 30
    assert shapely.hausdorff_distance(shape(found), shapely.LineString(cave)) < 0.25


@pytest.mark.parametrize("degrees", [2, 7, 20, 45])
def test_a_turned_house_is_not_forced_square(traced, degrees):
    walls = shapely.affinity.rotate(shapely.MultiLineString([ROOM, *([(x, 2), (x, 8)] for x in (4, 6, 8))]), degrees)
    found = traced([line.coords for line in shapely.affinity.translate(walls, 0.5, 0.5).geoms])
    assert shapely.hausdorff_distance(shape(found), shapely.affinity.translate(walls, 0.5, 0.5), 0.1) < 0.3
    assert len(segments(found)) <= 16


@pytest.mark.parametrize("seed", range(6))
def test_any_chances_give_walls_of_some_length_inside_the_picture(monkeypatch, seed):
    noise = np.random.default_rng(seed).random((4, 4 * seed + 1, 30), np.float32)
    chances = np.stack([np.asarray(Image.fromarray(one).resize((120, 16 * seed + 4), 2)) for one in noise])
    monkeypatch.setattr(network, "chances", lambda *_: chances)
    for kind, points in in_cells(find_walls(Image.new("RGB", (600, 80 * seed + 20)), CELL_PX, (0, 0))):
        assert kind == "wall" or len(points) == 2
        assert all(a != b for a, b in pairwise(points))
        assert shapely.box(0, 0, 15, 2 * seed + 0.5).covers(shapely.LineString(points))


def drawing(size=(13, 11), rooms=((2, 2),), paper=(214, 200, 170)):
    """Rooms of 8 by 6, each with a door, a table and a rug, under a grid."""
    image = Image.new("RGB", (size[0] * CELL_PX, size[1] * CELL_PX), paper)
    pen = ImageDraw.Draw(image, "RGBA")
    for x, y in rooms:
        for (left, top, right, bottom), fill, outline in (
            ((-0.12, -0.12, 8.12, 6.12), (45, 42, 40), None),
            ((0.12, 0.12, 7.88, 5.88), (190, 160, 115), None),
            ((3, -0.13, 4, 0.13), (190, 160, 115), None),
            ((3, -0.09, 4, 0.09), (140, 85, 35), "black"),
            ((1.2, 2.3, 3.4, 3.3), (120, 80, 45), "black"),
            ((4.5, 1.5, 6.8, 4.6), (150, 40, 40), (200, 170, 60)),
        ):
            pen.rectangle([side * CELL_PX for side in (x + left, y + top, x + right, y + bottom)], fill, outline)
    for at in range(0, max(image.size), CELL_PX):
        pen.line([(at, 0), (at, image.height)], (0, 0, 0, 60))
        pen.line([(0, at), (image.width, at)], (0, 0, 0, 60))
    return image


def test_the_network_finds_a_room_and_its_door_but_no_table_rug_or_grid():
    found = in_cells(find_walls(drawing(), CELL_PX, (0, 0)))
    assert shapely.union_all(shape(found)).equals(shapely.LineString(ROOM))
    assert shapely.hausdorff_distance(shape(found, "door"), shapely.LineString([(5, 2), (6, 2)])) < 0.2


def test_a_room_across_two_tiles_is_whole(monkeypatch):
    monkeypatch.setattr(network, "_TILE_PX", 128)
    found = in_cells(find_walls(drawing(), CELL_PX, (0, 0)))
    assert shapely.union_all(shape(found)).equals(shapely.LineString(ROOM))


@pytest.mark.parametrize("paper", ["white", "black", (90, 130, 60)])
def test_an_open_field_has_no_walls(paper):
    assert find_walls(drawing(rooms=(), paper=paper), CELL_PX, (0, 0)) == []


def test_a_picture_smaller_than_a_cell_has_no_walls():
    assert find_walls(Image.new("RGB", (1, 3)), CELL_PX, (0, 0)) == []


def test_a_listener_can_stop_it():
    def stop(stage, done, total):
        if done:
            raise InterruptedError(stage)

    with pytest.raises(InterruptedError, match="finding walls"), progress.reported_to(stop):
        find_walls(drawing(), CELL_PX, (0, 0))
