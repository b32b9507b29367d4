"""Looking lines up among shadows is a short cut for crowds, and must give what casting them gives."""

import random

import numpy as np
import pytest
import shapely

import converter
from converter.engine.sight import obstacles
from converter.geometry.barriers import Barriers
from converter.geometry.buckets import WallBuckets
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


def answers(board):
    """Which of several creatures on one line is named may differ."""
    for one in board.tokens:
        yield one.sight.tolist(), [target._replace(screened_by=bool(target.screened_by)) for target in one.targets]


@pytest.mark.parametrize("rules", ["genesys", "fabula", "dnd5e", "pf2e"])
@pytest.mark.parametrize("grid", ["square", "hex-rows"])
@pytest.mark.parametrize("maker", [cluttered, hilly, special_walls])
def test_shadows_change_no_answer(monkeypatch, rules, grid, maker):
    source = maker(len(rules + grid), 16, 12, walls=12, figures=10)
    boards = []
    for fewest in (0, 10**9):
        monkeypatch.setattr(obstacles, "_FEWEST_FOR_SHADOWS", fewest)
        boards.append(converter.annotate(scene_of(source), rules, grid=grid, repair=False))
    assert list(answers(boards[0])) == list(answers(boards[1]))


def test_whoever_is_named_as_a_screen_stands_between_the_two(monkeypatch):
    monkeypatch.setattr(obstacles, "_FEWEST_FOR_SHADOWS", 0)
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
