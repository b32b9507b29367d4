"""A repair that draws on earlier ones finds just what a first one would."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

from converter.encounter import Encounter
from converter.model.scene import Area, Circle, Wall
from converter.raster.layout import Layout
from converter.repair import passages, rooms, trials
from tests.support import plan, scene_of

COLUMNS, ROWS = 36, 12


def warren(chance):
    """A row of chambers, joined by tunnels that are too narrow for the grid."""
    middles = np.column_stack([np.arange(3, COLUMNS, 5), chance.uniform(3, ROWS - 3, 7)])
    tunnels = shapely.LineString(middles).buffer(0.28, quad_segs=1)
    floor = shapely.union_all([*shapely.buffer(shapely.points(middles), 1.6, quad_segs=2), tunnels])
    return scene_of(plan(COLUMNS, ROWS, [shapely.get_coordinates(floor).round(3).tolist()]))


def changed(scene, near, chance):
    a, b = map(tuple, (near + chance.uniform(-1.2, 1.2, (2, 2))).round(2).tolist())
    change = chance.choice(["wall", "door", "erase", "pit"])
    if change == "pit":
        return replace(scene, areas=(*scene.areas, Area("impassable", circle=Circle(a, 0.4))))
    if change == "erase":
        gone = chance.integers(len(scene.walls))
        return replace(scene, walls=scene.walls[:gone] + scene.walls[gone + 1 :])
    return replace(scene, walls=(*scene.walls, Wall(a, b, str(change))))


def repairs(encounter, scene):
    layout, warnings = encounter.layers.layout(scene)
    return layout.raster.standing, warnings


@pytest.mark.parametrize(("seed", "grid"), list(enumerate(["square", "square", "hex-rows", "hex-columns"])))
def test_after_any_changes_the_repairs_are_those_of_a_fresh_map(seed, grid):
    chance = np.random.default_rng(seed)
    held_open = Encounter(warren(chance), grid=grid)
    scene = held_open.scene
    moved = list(repairs(held_open, scene)[0].values())
    for _ in range(10):
        scene = changed(scene, chance.choice([*moved, chance.uniform(0, (COLUMNS, ROWS))]), chance)
        assert repairs(held_open, scene) == repairs(Encounter(scene), scene)
        layout = held_open.layers.layout(scene)[0]
        unshared = Layout(replace(layout.raster), layout.drawn, layout.bridges)
        assert (layout.edges, layout.steps("soft").tolist()) == (unshared.edges, unshared.steps("soft").tolist())


def test_a_wall_at_one_end_of_a_map_costs_no_search_at_the_other(monkeypatch):
    held_open = Encounter(warren(np.random.default_rng(0)))
    scene, searched, outlined = held_open.scene, [], []
    assert min(repairs(held_open, scene)[0])[0] < 10
    visit, floor_of = passages._SpotSearch._visit, rooms._floor_of
    monkeypatch.setattr(passages._SpotSearch, "_visit", lambda self, cell: searched.append(cell) or visit(self, cell))
    monkeypatch.setattr(rooms, "_floor_of", lambda tile, walls: outlined.append(tile) or floor_of(tile, walls))
    repairs(held_open, replace(scene, walls=(*scene.walls, Wall((35, 0.5), (35, 1)))))
    assert [tile.left for tile in outlined] == [32]
    assert not searched
    x, y = min(repairs(held_open, scene)[0].values())
    repairs(held_open, replace(scene, walls=(*scene.walls, Wall((x, y + 0.4), (x, y + 0.5)))))
    assert searched


def test_a_wall_that_stops_no_step_costs_no_trial(monkeypatch):
    held_open = Encounter(warren(np.random.default_rng(0)))
    scene, before = held_open.scene, repairs(held_open, held_open.scene)
    monkeypatch.delattr(trials, "_Trial")
    assert before[0] and repairs(held_open, replace(scene, walls=(*scene.walls, Wall((2, 0.7), (2, 1.2))))) == before
