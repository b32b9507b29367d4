"""Foundry multiplies the costs of regions that lie on each other."""

from random import Random

import numpy as np
import pytest
import shapely

from converter.raster.ground import NUDGE
from tests.support import board_of, codes, foundry

SIZE = 5
TWICE_THE_COST = {"type": "modifyMovementCost", "system": {"difficulties": {"walk": 2}}}


@pytest.mark.parametrize("count", [3, 4, 7, 12])
def test_ground_is_greater_difficult_just_where_two_lie_and_adjoining_sides_leave_no_slivers(count):
    random = Random(count)
    for _ in range(25):
        drawn = shapely.polygons([[random.choices(range(SIZE + 1), k=2) for _ in range(3)] for _ in range(count)])
        triangles = drawn[shapely.area(drawn) > 0]
        outlines = [(shapely.get_coordinates(one)[:3] * 100).ravel().tolist() for one in triangles]
        regions = [{"shapes": [{"type": "polygon", "points": one}], "behaviors": [TWICE_THE_COST]} for one in outlines]
        board = board_of(foundry(SIZE, SIZE, regions=regions))
        x, y = np.meshgrid(*(np.arange(SIZE) + 0.5 + nudge for nudge in NUDGE))
        layers = shapely.contains_xy(triangles[:, None, None], x, y).sum(axis=0)
        assert board["terrain"] == ["".join(".~^"[min(number, 2)] for number in row) for row in layers]
        assert not {"area-mended", "area-empty"} & set(codes(board))
