"""Which traced walls are new, beside those that a map has."""

import math
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from converter.notes.traced import new_walls
from tests.support import plan, scene_of

ROOM = [(2, 2), (10, 2), (10, 8), (2, 8), (2, 2)]


def new(traced, *drawn):
    board = scene_of(plan(14, 12, drawn))
    return new_walls(board, traced, board)


def as_drawn(lines):
    return [{"kind": kind, "points": points} for kind, points in lines]


def length(lines):
    return sum(math.dist(*ends) for _, points in lines for ends in pairwise(points))


@pytest.mark.parametrize("by", [(0, 0), (0.1, 0), (0.3, 0.3), (-0.35, 0.2)])
def test_a_room_that_was_nudged_is_not_added_again(by):
    assert new([("wall", ROOM)], [(x + by[0], y + by[1]) for x, y in ROOM]) == []


@pytest.mark.parametrize("kind", ["wall", "door", "window"])
def test_the_rest_of_a_line_ends_on_what_was_drawn_along_it(kind):
    drawn = {"kind": kind, "points": [(4.33, 2), (5.33, 2)]}
    assert new([("wall", ROOM[:3])], drawn) == [("wall", [(2, 2), (4.33, 2)]), ("wall", [(5.33, 2), (10, 2), (10, 8)])]


def test_the_rest_stays_on_the_art_and_steps_across():
    assert new([("wall", ROOM[:2])], [(2, 2.25), (5, 2.25)]) == [("wall", [(5, 2.25), (5, 2), (10, 2)])]


def test_a_wall_that_only_crosses_or_meets_it_takes_nothing():
    traced = [("wall", ROOM[:2]), ("door", [(3, 5), (3.6, 5)])]
    assert new(traced, [(5, 0), (5, 4)], [(3, 4), (3, 6)], [(3.6, 4), (3.6, 6)], [(10, 2), (12, 2)]) == traced


def test_a_door_meets_the_wall_that_stands_for_its_neighbour():
    traced = [("wall", [(2, 2), (5, 2)]), ("door", [(5, 2), (6, 2)])]
    assert new(traced, [(2, 2.2), (4.8, 2.2)]) == [("door", [(4.8, 2.2), (6, 2)])]


def test_a_door_that_he_has_walled_up_stays_so():
    assert new([("door", [(5, 2), (6.5, 2)])], [(2, 2), (6, 2)]) == []


points = st.tuples(*[st.integers(0, 600).map(lambda hundredths: hundredths / 100)] * 2)
some_lines = st.lists(st.lists(points, min_size=2, max_size=5, unique=True), min_size=1, max_size=4)


@given(some_lines, some_lines)
def test_nothing_is_added_twice(traced, drawn):
    traced = [("wall", line) for line in traced]
    assert length(new(traced, *drawn, *as_drawn(new(traced, *drawn)))) == 0
