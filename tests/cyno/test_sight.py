"""Sight by ruler. Ash looks along the middle row of a strip of table, at Bree 8 cells away."""

import numpy as np
import pytest

from tests.cyno.tables import game_of
from tests.support import board_of, figure, foundry, patch, plan, target, token

EYE_LEVEL = {"eye-level": True}


def strip(walls=(), areas=(), between=(), ash=None, bree=None):
    return plan(9, 3, walls, [figure("Ash", 0, 1) | (ash or {}), figure("Bree", 8, 1) | (bree or {}), *between], areas)


def bree_in(table, options=None):
    return target(board_of(table, "cyno", options=options), "Ash", "Bree")


def wall(x, height=None, **more):
    return {"points": [[x, 0], [x, 3]], "height": height, **more}


def test_a_figure_sees_90_degrees_forward_edges_included():
    board = board_of(plan(5, 5, figures=[figure("Ash", 2, 2, facing=0)]), "cyno")
    assert token(board, "Ash")["sight"] == [".....", "x...x", "xx.xx", "xxxxx", "xxxxx"]


def test_a_figure_with_no_facing_sees_all_round():
    assert token(board_of(plan(3, 3, figures=[figure("Ash", 1, 1)]), "cyno"), "Ash")["sight"] == ["..."] * 3


@pytest.mark.parametrize("options", [{}, EYE_LEVEL])
def test_a_figure_that_faces_off_the_table_sees_only_its_own_cell(options):
    table = plan(3, 1, figures=[{"name": "Ash", "at": [0, 0], "facing": 315}], areas=[patch("open", 1, 0, elevation=5)])
    assert token(board_of(table, "cyno", options=options), "Ash")["sight"] == [".xx"]


def test_a_rule_file_that_only_names_the_game_gets_the_texts_view(tmp_path):
    rules = tmp_path / "bare.toml"
    rules.write_text('name = "bare"\ntitle = "Bare"\ngame = "cyno"\n[bands.anywhere]\nmeaning = "Anywhere."\n')
    assert target(board_of(strip(ash={"facing": 44}), rules), "Ash", "Bree")["sight"] == "none"
    assert target(board_of(strip(ash={"facing": 45}), rules), "Ash", "Bree")["sight"] == "clear"


def test_a_clear_ruler_is_given_for_drawing():
    bree = bree_in(strip())
    assert (bree["lines"], bree["seen_from"], bree["seen"]) == (1, [0.5, 1.5], [[8.5, 1.5]])
    assert bree["summary"] == "Within a walk, 4 inches, in clear sight"


def test_the_summary_says_why_a_target_is_unseen():
    assert bree_in(strip(ash={"facing": 0}))["summary"].endswith("out of sight: outside the field of view")
    screened = bree_in(strip(between=[figure("Orc", 4, 1)]))
    assert (screened["screened_by"], screened["summary"].split(": ")[1]) == (["Orc"], "behind Orc")


@pytest.mark.parametrize(
    ("table", "sight"),
    [
        (strip([wall(4)]), "none"),
        (strip([wall(4, 5.9)]), "clear"),
        (strip([wall(4, 6)]), "none"),
        (strip([wall(4, kind="window")]), "clear"),
        (strip([wall(4, kind="curtain")]), "none"),
        (strip([wall(4, kind="door", open=True)]), "clear"),
        (strip([wall(2, 5)], bree={"height": 3}), "clear"),
        (strip([wall(7, 5)], bree={"height": 3}), "none"),
        (strip([wall(4, 10)], ash={"elevation": 10}), "clear"),
        (strip([wall(7, 10)], ash={"elevation": 10}), "none"),
        (strip([{"points": [[2, 1.5], [7, 1.5]], "height": 5}]), "clear"),
        (strip(areas=[patch("obstacle", 4, 1)]), "none"),
        (strip(areas=[patch("obstacle", 4, 1, height=1) | {"height": 4}]), "clear"),
        (strip(areas=[patch("impassable", 4, 1)]), "clear"),
    ],
)
def test_what_has_a_height_blocks_only_where_it_reaches_the_ruler(table, sight):
    assert bree_in(table)["sight"] == sight


@pytest.mark.parametrize(
    ("areas", "walls", "sight"),
    [
        ([patch("ground", 3, 0, 2, 3, elevation=10)], [], "none"),  # a knoll between
        ([patch("ground", 3, 0, 2, 3, elevation=4)], [], "clear"),  # 4 ft, though its cells round to 5
        ([patch("ground", 3, 0, 2, 3, elevation=10), patch("open", 2, 1, 4)], [], "clear"),  # a cutting through it
        ([patch("ground", 0, 0, 9, 3, elevation=10)], [], "clear"),
        ([patch("ground", 0, 0, 1, 3, elevation=10)], [wall(4, 10)], "clear"),
        ([patch("ground", 0, 0, 7, 3, elevation=20)], [], "none"),  # far back from the brink
        ([patch("ground", 8, 0, 1, 3, elevation=-10)], [], "none"),  # in a trench
    ],
)
def test_the_ground_lifts_figures_and_hides_them(areas, walls, sight):
    assert bree_in(strip(walls, areas))["sight"] == sight


@pytest.mark.parametrize(
    ("orc", "options", "sight"),
    [
        ({"at": [4.5, 1.99]}, {}, "none"),
        ({"at": [4.5, 2]}, {}, "clear"),  # the ruler grazes its base
        ({"at": [4.5, 2.4], "base": 2}, {}, "none"),
        ({"at": [8.3, 1.5]}, {}, "clear"),  # on the target's own spot
        ({"height": 4}, {}, "clear"),
        ({"elevation": 10}, {}, "clear"),
        ({"hidden": True}, {}, "none"),
        ({"hidden": True}, {"hidden-tokens": False}, "clear"),
        ({"dead": True}, {}, "clear"),
        ({"dead": True}, {"dead-tokens": True}, "none"),
    ],
)
def test_other_figures_block_as_cylinders(orc, options, sight):
    assert bree_in(strip(between=[figure("Orc", 4, 1) | orc]), options)["sight"] == sight


def test_the_sight_map_shows_a_figures_own_cell_and_the_shadow_behind_it():
    board = board_of(plan(6, 1, figures=[figure("Ash", 0, 0), figure("Orc", 3, 0)]), "cyno")
    assert token(board, "Ash")["sight"] == ["....xx"]


def test_figures_on_one_spot_are_not_hidden_by_one_that_stands_elsewhere():
    figures = [figure("Ash", 1, 1), figure("Bree", 1, 1), figure("Cole", 7, 7), figure("Orc", 4, 2)]
    assert bree_in(plan(9, 9, figures=figures))["sight"] == "clear"


def test_a_ruler_that_ends_on_the_rim_of_a_base_is_not_blocked_by_it():
    for x, y in np.random.default_rng(0).uniform(0, 2, (20, 2)).round(2).tolist():
        figures = [figure("Ash", x, y), figure("Orc", 7.3, 7.4), figure("Bree", 7, 7)]
        assert bree_in(plan(9, 9, figures=figures))["sight"] == "clear"


@pytest.mark.parametrize(
    ("walls", "sight", "lines"),
    [
        ([], "clear", 4),
        ([wall(7, 3)], "cover", 3),
        ([wall(8, 5.5)], "cover", 1),
        ([{"points": [[8, 0], [8, 1.55]]}], "cover", 1),
        ([wall(7)], "none", 0),
    ],
)
def test_at_eye_level_part_of_a_figure_is_cover(walls, sight, lines):
    board = board_of(strip(walls), "cyno", options=EYE_LEVEL)
    bree = target(board, "Ash", "Bree")
    assert (bree["sight"], bree["lines"]) == (sight, lines)
    assert token(board, "Ash")["sight"][1][8] == {"clear": ".", "cover": "c", "none": "x"}[sight]


def test_a_shoulder_does_not_show_through_a_wall():
    table = strip([[[0, 1.55], [9, 1.55]]], bree={"at": [8.5, 1.6]})
    assert bree_in(table, EYE_LEVEL)["sight"] == "none"


def across(x, **fields):
    return {"c": [x, 0, x, 300], **fields}


def foundry_strip(walls):
    tokens = [{"name": "Ash", "x": 0, "y": 100, "rotation": 270}, {"name": "Bree", "x": 800, "y": 100, "rotation": 90}]
    return foundry(9, 3, walls=walls, tokens=tokens)


def heights(bottom, top):
    return {"wall-height": {"bottom": bottom, "top": top}}


@pytest.mark.parametrize(
    ("walls", "there", "back"),
    [
        ([across(400, dir=1)], "clear", "none"),
        ([across(400, sight=10)], "clear", "clear"),
        ([across(400, sight=10), across(500, sight=10)], "none", "none"),
        ([across(400, sight=10), across(500, sight=10, flags=heights(0, 3))], "clear", "clear"),
        ([{"c": [400, 0, 400, 150], "sight": 10}, {"c": [400, 150, 400, 300], "sight": 10}], "clear", "clear"),
        ([across(200, sight=30, threshold={"sight": 10})], "clear", "none"),
        ([across(200, sight=40, threshold={"sight": 10})], "none", "clear"),
        ([across(400, flags=heights(7, None))], "clear", "clear"),
        ([across(400, flags=heights(5, 7))], "none", "none"),
    ],
)
def test_foundrys_walls_keep_their_meaning(walls, there, back):
    board = board_of(foundry_strip(walls), "cyno")
    assert (target(board, "Ash", "Bree")["sight"], target(board, "Bree", "Ash")["sight"]) == (there, back)
    game = game_of(foundry_strip(walls))
    ash, bree = game.battle.creatures
    assert game.sight.may_see(ash, bree, np.array([9, 10]))[0] == (there == "clear")


@pytest.mark.parametrize("options", [{}, EYE_LEVEL])
def test_seeing_from_other_cells_agrees_with_standing_there(options):
    def table(**ash):
        walls = [{"points": [[6, 0.3], [6, 1.9]], "height": 8}]
        return strip(walls, [patch("ground", 0, 0, 1, 1, elevation=15)], [figure("Orc", 5, 2)], ash)

    game = game_of(table(facing=270), **options)
    sees = game.sight.may_see(*game.battle.creatures[:2], np.arange(27)).tolist()
    places = ([column + 0.5, row + 0.5] for row in range(3) for column in range(9))
    moved = (game_of(table(at=at), **options) for at in places)
    assert sees == [one.view(one.battle.creatures[0], False).sightings[1].sight == "clear" for one in moved]
    assert set(sees) == {True, False}


def test_the_wall_in_the_way_can_be_named():
    game = game_of(strip([wall(3, 2), wall(6, kind="curtain")]))
    assert game.sight.obstruction(*game.battle.creatures, None).kind == "curtain"
