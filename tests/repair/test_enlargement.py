import numpy as np
import pytest

from converter.repair.enlargement import enlargement_of
from tests.repair.maps import encounter_of, enlarged_house, layout_of, warned
from tests.support import plan, run, saved, scene_of


@pytest.mark.parametrize("factor", [1.025, 1.048, 1.069])
def test_the_factor_is_fitted_and_the_flag_suggested(factor):
    assert enlargement_of(scene_of(enlarged_house(factor))).factor == pytest.approx(factor)
    assert "--undo-enlargement" in warned(enlarged_house(factor))["walls-enlarged"].message


def test_the_grid_gets_the_true_walls_and_the_scene_keeps_the_drawn_ones():
    encounter, true = encounter_of(enlarged_house(1.069), undo_enlargement=True), encounter_of(enlarged_house(1))
    assert encounter_of(enlarged_house(1.069)).board().edges != true.board().edges
    assert encounter.board().edges == true.board().edges
    assert encounter.board().scene.walls == scene_of(enlarged_house(1.069)).walls
    assert list(warned(enlarged_house(1.069), undo_enlargement=True)) == ["enlargement-undone"]


def test_a_wall_that_ran_off_the_map_still_reaches_its_edge():
    assert layout_of(enlarged_house(1.069), undo_enlargement=True).drawn[-1].b == pytest.approx((4, 14))


def test_rereading_does_not_shrink_twice(tmp_path):
    first = run("convert", saved(tmp_path / "map.json", enlarged_house(1.048)), "--undo-enlargement").stdout
    assert "enlargement-undone" in first
    assert run("convert", saved(tmp_path / "map.board().json", first), "--undo-enlargement").stdout == first


def test_the_flag_changes_nothing_where_nothing_fits():
    layout = layout_of(enlarged_house(1), undo_enlargement=True)
    assert layout.drawn == scene_of(enlarged_house(1)).walls
    assert list(warned(enlarged_house(1), undo_enlargement=True)) == ["enlargement-not-found"]


def test_walls_drawn_freehand_are_not_taken_for_enlarged():
    for seed in range(40):
        points = np.random.default_rng(seed).uniform(1, 19, (4 + seed, 2))
        assert enlargement_of(scene_of(plan(20, 20, [points.tolist()]))) is None, seed
