"""The grid's arrays against plain geometry, with rows and columns shifted either way."""

import math
import random
from itertools import combinations, product

import numpy as np
import pytest
import shapely

from converter.geometry import cells_touched
from converter.model.cells import Box
from converter.model.hex_grid import Hexes, HexGrid
from tests.reference.grid import DIRECTIONS, PlainGrid

EXTENT = Box(0, 0, 9.6, 8.7)


@pytest.fixture(params=product(["hex-rows", "hex-columns"], ["odd", "even"]), ids="-".join)
def grids(request):
    grid = HexGrid.laid(Hexes(*request.param, (0.25, 0.375)), EXTENT)
    size = {"columns": grid.columns, "rows": grid.rows}
    return grid, PlainGrid({"grid": size | grid.hexes._asdict(), "scene": {"extent": EXTENT}})


def cells_of(grid, indices):
    return list(map(grid.cell_of, np.ravel(indices)))


def footprints_on(grid, count):
    """Some that fit, of every form."""
    rng = random.Random(count)
    forms = [form for size in (1, 2, 3, 4) for form in grid.forms(size)] * count
    return [grid.by_first_cell(grid.cell_of(rng.choice(np.flatnonzero(grid.fits(form)))), form) for form in forms]


def test_the_board_is_the_smallest_block_that_holds_the_map(grids):
    grid, plain = grids
    columns, rows = zip(*filter(plain.is_on_map, product(range(20), repeat=2)), strict=True)
    assert (max(columns) + 1, max(rows) + 1) == (grid.columns, grid.rows)
    assert cells_of(grid, np.flatnonzero(grid.on_map)) == list(filter(plain.is_on_map, plain.cells))


def test_neighbours_centres_and_corners(grids):
    grid, plain = grids
    everywhere, (points, shared) = np.arange(grid.count), grid.shared_corners()
    for way in grid.directions:
        others = [plain.neighbour(cell, DIRECTIONS[way]) for cell in plain.cells]
        expected = [grid.index_of(other) if grid.holds(other) else -1 for other in others]
        assert grid.neighbours(everywhere, way).tolist() == expected
        assert (grid.beside(everywhere.reshape(grid.shape) + 1, way) - 1).ravel().tolist() == expected
    assert np.array_equal(points[shared.T], grid.corners(everywhere))
    for cell, centre, corners in zip(plain.cells, grid.centres(everywhere), grid.corners(everywhere), strict=True):
        assert tuple(centre) == pytest.approx(plain.centre(cell)) == grid.centre(cell)
        assert shapely.Polygon(corners).symmetric_difference(plain.polygon(cell)).area < 1e-7


def test_a_point_of_the_map_is_in_the_nearest_of_its_hexes(grids):
    grid, plain = grids
    on_map = list(filter(plain.is_on_map, plain.cells))
    for point in np.random.default_rng(1).uniform(0, EXTENT[2:], (300, 2)).tolist():
        assert grid.cell_at(point) == min(on_map, key=lambda cell: math.dist(plain.centre(cell), point))


def test_windows_and_touched_cells_miss_nothing(grids):
    grid, plain = grids
    segments = np.random.default_rng(2).uniform(0, EXTENT[2:] * 2, (40, 4))
    touched = set(zip(*(part.tolist() for part in cells_touched(segments, grid, 0.01)), strict=True))
    for number, line in enumerate(shapely.linestrings(segments.reshape(-1, 2, 2))):
        window = cells_of(grid, grid.cells_in(grid.window(Box(*line.bounds))))
        for cell in plain.cells:
            assert (grid.index_of(cell), number) in touched or not plain.polygon(cell).dwithin(line, 0.009)
            assert cell in window or not plain.polygon(cell).intersects(line.envelope)


def test_footprints_are_compact_and_start_at_their_first_hex(grids):
    grid, plain = grids
    for cell, form in footprints_on(grid, 4):
        size, cells = form % 1024, cells_of(grid, grid.footprint(cell, form))
        assert len(cells) == (1, 3, 7, 12)[size - 1]
        assert cell == min(cells, key=lambda one: one[::-1])
        assert max(plain.steps_from([one])[other] for one in cells for other in cells) == size - 1
        whole = grid.shape_of(cells)
        assert whole.envelope.centroid.coords[0] == pytest.approx(grid.centre(cell, form))
        assert grid.by_first_cell(*grid.nearest_footprint(grid.centre(cell, form), size)) == (cell, form)
        parts = shapely.polygons(grid.convex_parts(grid.footprints([grid.index_of(cell)], form))[0])
        assert shapely.union_all(parts).symmetric_difference(whole).area < 1e-9


def test_distance_is_the_steps_between_the_nearest_hexes(grids):
    grid, plain = grids
    for pair in combinations(footprints_on(grid, 2), 2):
        ours, theirs = (cells_of(grid, grid.footprint(*one)) for one in pair)
        footprints = [grid.footprints(grid.index_of(cell), form) for cell, form in pair]
        steps = min(map(plain.steps_from(ours).get, theirs))
        near, far = map(grid.cell_of, grid.nearest_cells(*footprints))
        assert (grid.distance(*footprints), grid.overlap(*footprints)) == (steps, steps == 0)
        assert (near in ours, far in theirs, plain.steps_from([near])[far]) == (True, True, steps)


def test_maps_over_and_under_footprints(grids):
    grid, _ = grids
    values = np.random.default_rng(3).integers(1, 99, grid.shape)
    for cell, form in footprints_on(grid, 2):
        fitting = np.flatnonzero(grid.fits(form))
        covered = grid.covered(fitting, form)
        assert grid.on_map.flat[covered].all()
        assert np.array_equal(grid.over_footprints(values, np.maximum, form).flat[fitting], values.flat[covered].max(1))
        assert set(np.flatnonzero(grid.under_footprints(grid.fits(form), form))) == set(covered.flat)
        assert set(grid.covering(np.array([grid.index_of(cell)]), form)[1]) >= set(
            fitting[(covered == grid.index_of(cell)).any(axis=1)]
        )


def test_steps_to_goals_from_corners_and_towards_a_hex(grids):
    grid, plain = grids
    everywhere, goal = np.arange(grid.count), (4, 5)
    steps = plain.steps_from([goal])
    is_goal = everywhere.reshape(grid.shape) == grid.index_of(goal)
    assert grid.steps_to_nearest(is_goal).ravel().tolist() == list(map(steps.get, plain.cells))
    for corner in plain.corners(goal):
        around = plain.steps_from([cell for cell in plain.cells if math.dist(plain.centre(cell), corner) < 0.6])
        assert grid.cells_to(grid.centres(everywhere) - corner, [1]).tolist() == [
            around[cell] + 1 for cell in plain.cells
        ]
    for start in ((1, 1), (7, 5), (4, 1), (6, 7)):
        on_the_way = {
            cell for cell, count in plain.steps_from([start]).items() if (count, steps[cell]) == (2, steps[start] - 2)
        }
        found = cells_of(grid, grid.towards(np.array([grid.index_of(start)]), np.array([grid.index_of(goal)]), 2))
        assert on_the_way == {cell for cell in found if steps[cell] == steps[start] - 2}


def test_merged_hexes_keep_their_holes_and_islands(grids):
    grid, plain = grids
    cells = [cell for cell, steps in plain.steps_from([(4, 4)]).items() if steps in (0, 2, 3)]
    shape = grid.shape_of(cells)
    assert (shape.is_valid, len(shape.geoms), shape.area) == (True, 2, pytest.approx(31 * math.sqrt(3) / 2))
    assert grid.shape_of([]).is_empty
