"""The short cuts of sight must give what testing every copy of every line exactly gives."""

import random
from itertools import combinations

import numpy as np
import pytest
import shapely

import converter
from converter.engine.sight import grid as views
from converter.engine.sight import lines, obstacles
from converter.engine.sight.points import SightPoints
from converter.geometry import walls_from
from converter.geometry.barriers import Barriers
from converter.geometry.buckets import WallBuckets
from converter.geometry.fans import Eyes, Fan, WallsInView, sides_seen
from converter.geometry.horizon import Horizon
from converter.model.cells import Box
from converter.model.scene import Wall
from tests.random_maps import cluttered, hilly
from tests.support import foundry, scene_of


def special_walls(seed, columns, rows, walls, figures):
    """Limited and one-way walls, which an inch map cannot have."""
    rng, source = random.Random(seed), cluttered(seed, columns, rows, walls, figures)
    ends = [[round(value * 100) for point in wall["points"][:2] for value in point] for wall in source["walls"]]
    tokens = [
        {"name": one["name"], "x": one["at"][0] // 1 * 100, "y": one["at"][1] // 1 * 100} for one in source["figures"]
    ]
    drawn = [{"c": one, "sight": rng.choice([10, 10, 20]), "dir": rng.choice([0, 1, 2])} for one in ends]
    return foundry(columns, rows, walls=drawn, tokens=tokens)


@pytest.mark.parametrize("rules", ["genesys", "fabula", "dnd5e", "pf2e"])
@pytest.mark.parametrize("grid", ["square", "hex-rows"])
@pytest.mark.parametrize("maker", [cluttered, hilly, special_walls])
def test_short_cuts_change_no_answer(monkeypatch, rules, grid, maker):
    scene = scene_of(maker(len(rules + grid), 16, 12, walls=12, figures=10))

    def answers():
        board = converter.annotate(scene, rules, grid=grid, repair=False)
        return [(one.sight.tolist(), one.targets) for one in board.tokens]

    monkeypatch.setattr(lines, "_FEWEST_FOR_SHADOWS", 0)
    quick = answers()
    monkeypatch.setattr(views, "_MOST_VIEWERS_AT_ONCE", 1)
    monkeypatch.setattr(obstacles, "_MARGIN_CELLS", 100)  # which leaves every line in doubt
    assert quick == answers()


@pytest.mark.parametrize("grid", ["square", "hex-rows", "hex-columns"])
def test_just_the_corners_in_line_with_two_of_a_cell_are_suspected(grid):
    fight = converter.Encounter(scene_of(cluttered(1, 12, 9, walls=0, figures=1)), grid=grid)
    layout = fight.layers.answers(fight.scene).battle.layout
    cells, eyes = np.arange(layout.grid.count), layout.grid.corners(layout.grid.index_of((4, 4)))
    x, y = (layout.grid.corners(cells) - eyes[:, None, None]).T
    areas = np.array([x[one] * y[other] - y[one] * x[other] for one, other in combinations(range(len(x)), 2)])
    suspected = SightPoints(layout, False, False).may_line_up(eyes[:, None], 0 * cells, cells)
    assert np.array_equal(suspected.T, (np.abs(areas) < 1e-6).any(axis=0))


@pytest.mark.parametrize("distance", [5, 100, 2000])
def test_rounding_decides_no_line_that_ends_just_beside_a_short_far_wall(distance):
    rng = np.random.default_rng(distance)
    angles = np.linspace(0, 6, 300)
    middles = distance * np.column_stack([np.cos(angles), np.sin(angles)])
    halves = rng.uniform(-0.03, 0.03, middles.shape)
    walls = Barriers(walls_from(np.hstack([middles - halves, middles + halves])))
    eye, ends = np.zeros((1, 2)), (middles + rng.uniform(-0.02, 0.02, (10, *middles.shape))).reshape(-1, 2)
    eyes, chosen = Eyes(eye[None], 1024), np.arange(len(angles))[None]
    sides = sides_seen(walls.segments[None], eye[None, None], np.zeros((1, 1)))
    in_view, fan = WallsInView(eyes, walls.blockers, chosen, sides, 0.003, None), Fan(eyes, chosen[:, :1], ends)
    is_open = ~fan.are_in(in_view.shadows).ravel()
    doubtful, _ = in_view.past(fan, None, is_open)
    is_sure = ~np.isin(np.arange(len(ends)), doubtful)
    assert is_sure.sum() > 100 and np.array_equal(is_open[is_sure], ~walls.blocks(0 * ends, ends)[is_sure])


def test_a_horizon_shows_the_very_point_of_its_eye(monkeypatch):
    monkeypatch.setattr("converter.geometry.horizon._LEAST_SAVING_CELLS", 0)
    eye = np.array([[10.0, 10.0]])
    assert Horizon(eye, np.array([[9.0, 11, 11, 11]]), Box(0, 0, 40, 40)).may_show(eye, 0).all()


def test_two_limited_walls_that_meet_in_a_narrow_point_stop_a_line_beside_it():
    spike = [{"c": [1000, 95, 1000 + lean, 400], "sight": 10} for lean in (0, 1)]
    tokens = [{"name": name, "x": x, "y": 100} for name, x in (("A", 0), ("B", 1900))]
    assert converter.annotate(scene_of(foundry(20, 4, walls=spike, tokens=tokens))).tokens[0].targets[0].sight == "none"


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("others", [0, 200])
def test_of_several_creatures_on_a_line_the_nearest_is_named(order, others):
    row = [("A", 0, 0), ("Near", 3, 0), ("Far", 6, 0), ("B", 9, 0)][::order]
    elsewhere = [(f"T{number}", number % 20, 5 + number // 20) for number in range(others)]
    tokens = [{"name": name, "x": x * 100, "y": y * 100} for name, x, y in row + elsewhere]
    fight = converter.Encounter(scene_of(foundry(20, 15, tokens=tokens)))
    assert next(one for one in fight.token("A").targets if one.name == "B").screened_by == ("Near",)


def test_whoever_is_named_as_a_screen_stands_between_the_two():
    board = converter.annotate(scene_of(cluttered(1, 20, 20, walls=0, figures=40)))
    boxes = {one.token.name: shapely.box(*one.cell, *np.add(one.cell, one.size)) for one in board.tokens}
    named = [(one.token.name, to.name, name) for one in board.tokens for to in one.targets for name in to.screened_by]
    assert len(named) > 500
    assert all(boxes[a].union(boxes[b]).convex_hull.intersects(boxes[screen]) for a, b, screen in named)


@pytest.mark.parametrize("walls", [3, 30, 600])
@pytest.mark.parametrize("step", [1, 0.001])
def test_walls_in_buckets_stop_the_lines_that_shapely_says_they_meet(walls, step):
    rng = np.random.default_rng(walls)
    firsts = rng.uniform(-1, 21, (walls, 2))
    segments = np.round(np.hstack([firsts, firsts + rng.uniform(-3, 3, (walls, 2))]) / step) * step
    ways = rng.choice([None, None, "left", "right"], walls)
    barriers = Barriers(Wall((a, b), (c, d), one_way=way) for (a, b, c, d), way in zip(segments, ways, strict=True))
    barriers = barriers.subset((segments[:, :2] != segments[:, 2:]).any(axis=1))
    starts, ends = np.round(rng.uniform(0, 20, (2, 3000, 2)) / step) * step
    starts, ends = (points[(starts != ends).any(axis=1)] for points in (starts, ends))
    found = WallBuckets(barriers.blockers, Box(0, 0, 20, 20)).blocks(starts, ends)
    assert found.any() and np.array_equal(found, barriers.blocks(starts, ends))


@pytest.mark.parametrize("grid", ["square", "hex-rows", "hex-columns"])
@pytest.mark.parametrize(("width", "height"), [(1, 1), (2, 2), (5, 5), (1, 2), (6, 1), (4, 5), (8, 7), (2, 9)])
def test_no_part_of_a_creature_casts_a_shadow_on_another(grid, width, height):
    scene = scene_of(foundry(30, 30, tokens=[{"name": "A", "x": 900, "y": 900, "width": width, "height": height}]))
    fight = converter.Encounter(scene, grid=grid)
    crowd = obstacles.Crowd(fight.layers.answers(fight.scene).battle)
    prisms, owners = crowd.parts(True)
    farthest = np.linalg.norm(prisms.corners.reshape(-1, 1, 2) - prisms.middles, axis=2).max(axis=0)
    assert (farthest + prisms.radii < crowd.widths[owners]).all()
