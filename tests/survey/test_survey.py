"""Surveys of maps small enough to work out by eye, and the command, the pictures and the players' copy."""

import json

import pytest

import converter
from tests.support import FIXTURES, figure, patch, plan, run, saved, scene_of, uvtt, xy

ASH, ORC = figure("Ash", 1, 3, "friendly"), figure("Orc", 12, 3, "hostile")
GAMES = ["genesys", "13th-age", "fabula", "dnd5e", "pf1e", "pf2e", "cyno"]


def two_rooms(figures=(ASH, ORC), width=1, **door):
    """A wall runs between columns G and H, with an opening from row 4 down."""
    walls = [[[7, 0], [7, 3]], [[7, 3 + width], [7, 8]]]
    return plan(14, 8, walls + [{"points": [[7, 3], [7, 3 + width]], **door}] * bool(door), figures)


def survey(source, game="dnd5e", side="friendly", **options):
    return converter.Encounter(scene_of(source), game, **options).survey_for(side)


def places(found):
    return [narrow.words for narrow in found.narrows]


@pytest.mark.parametrize("game", GAMES)
def test_a_shut_door_is_the_one_chokepoint_between_two_rooms(game):
    found = survey(two_rooms(kind="door"), game)
    assert {cell[1] for cell in found.chokepoints} == {3} and {(6, 3), (7, 3)} <= set(found.chokepoints)
    assert places(found) == ["the door at H4"] and found.narrows[0].at == (7, 3.5)
    assert found.lines[0].endswith("the way to its foes narrows at the door at H4.")
    assert found.lines[-1].endswith("there is no way round.")


@pytest.mark.parametrize("door", [{"kind": "door", "locked": True}, {"kind": "secret-door"}])
def test_a_locked_or_secret_door_is_no_way(door):
    found = survey(two_rooms([figure("Ash", 5, 3, "friendly"), ORC], **door))
    assert found.chokepoints == found.ambush == () and found.lines[0].endswith("it has no way to its foes.")


@pytest.mark.parametrize(("width", "cells"), [(2, {(6, 3), (6, 4), (7, 3), (7, 4)}), (3, set())])
def test_two_cells_side_by_side_are_a_chokepoint_and_three_are_not(width, cells):
    assert set(survey(two_rooms(width=width), "genesys").chokepoints) == cells


def test_a_corridor_is_named_once():
    rock = [patch("obstacle", 3, 0, 8, 3), patch("obstacle", 3, 4, 8, 4)]
    found = survey(plan(14, 8, [], [figure("Ash", 0, 3, "friendly"), figure("Orc", 13, 3, "hostile")], rock))
    assert found.chokepoints == tuple((column, 3) for column in range(2, 12))
    assert places(found) == ["the passage from C4 to L4"]


@pytest.mark.parametrize(("second_row", "named"), [(6, []), (19, ["the gap at H4"])])
def test_a_bridge_is_a_chokepoint_if_the_next_one_doubles_the_way(second_row, named):
    river = [patch("impassable", 7, 0, 1, 3), patch("impassable", 7, 4, 1, second_row - 4)]
    found = survey(plan(14, second_row + 1, [], [ASH, ORC], river))
    assert bool(found.chokepoints) == bool(named) and (not named or places(found) == named)
    assert not named or found.lines[-1].endswith("the way round is about 115 ft longer.")


@pytest.mark.parametrize("grid", ["square", "hex-rows"])
@pytest.mark.parametrize("game", ["genesys", "fabula"])
def test_the_cells_round_a_token_in_the_open_are_no_chokepoints(game, grid):
    for column, row in ((2, 2), (2, 0), (3, 1), (6, 5)):
        figures = [figure("Ash", 0, 0, "friendly"), figure("Orc", column, row, "hostile")]
        assert survey(plan(7, 6, [], figures), game, grid=grid).chokepoints == ()


@pytest.mark.parametrize(("game", "farthest"), [("dnd5e", 10), ("pf2e", None), ("genesys", None), ("cyno", 13)])
def test_an_ambush_comes_through_a_door_only_where_that_leaves_the_move(game, farthest):
    found = survey(two_rooms([figure("Ash", 3, 3, "friendly", facing=90)], kind="door"), game)
    assert max((column for column, _ in found.ambush if column >= 7), default=None) == farthest
    assert not any(found.exposure[row, column] for column, row in found.ambush)


def test_under_cyno_a_figure_is_ambushed_from_one_run_behind_unless_it_flies():
    ash = figure("Ash", 50, 1, "friendly", facing=90)
    encounter = converter.Encounter(scene_of(plan(60, 3, [], [ash])), "cyno")
    columns = [column for column, row in encounter.survey_for("friendly").ambush if row == 1]
    assert columns == list(range(columns[0], 50))
    assert [encounter.measure((columns[0] - back, 1), "Ash")["path"]["turns"] for back in (0, 1)] == [1, 2]
    assert survey(plan(60, 3, [], [ash | {"elevation": 30}]), "cyno").ambush == ()


def test_exposure_stops_at_nine_and_leaves_out_the_dead():
    crowd = [figure(f"F{row}", 0, row, "friendly") for row in range(10)]
    assert survey(plan(3, 10, [], crowd), "13th-age").as_json()["exposure"] == ["999"] * 10
    assert survey(plan(3, 2, [], [crowd[0], crowd[1] | {"dead": True}])).as_json()["exposure"] == ["111"] * 2


@pytest.mark.parametrize("figures", [[], [ASH], [ORC]])
@pytest.mark.parametrize("grid", ["square", "hex-columns"])
def test_until_both_sides_are_placed_the_chokepoints_are_the_maps_own(figures, grid):
    found = survey(two_rooms(figures, kind="door"), grid=grid)
    assert [narrow.at for narrow in found.narrows] == [pytest.approx((7, 3.5), abs=0.6)]
    assert "the map narrows most at the door" in found.lines[0]
    assert found.exposure.any() == (figures == [ASH])


def test_where_the_sides_have_met_the_maps_narrow_places_are_named_but_are_no_chokepoints():
    found = survey(two_rooms([ASH, figure("Orc", 4, 6, "hostile"), ORC], kind="door"))
    assert found.chokepoints == () and places(found) == ["the door at H4"]
    assert found.lines[0].endswith("parts it from its foes, though the map narrows at the door at H4.")
    assert found.lines[-1].startswith("Narrow place 1:")


@pytest.mark.parametrize(("lit", "is_first"), [((1.5, 20.5, 26.5, 45.5), True), ((10.5, 14.5, 33.5, 37.5), False)])
def test_on_a_map_that_is_lit_throughout_a_dark_passage_counts_for_little(lit, is_first):
    walls = [xy((x, top), (x, top + 2)) for x in (12, 24, 36) for top in (0, 3)]
    lights = [{"position": xy((x, 2.5))[0], "range": 3} for x in lit]
    narrows = (
        converter.Encounter(scene_of(uvtt(48, 5, line_of_sight=walls, lights=lights))).survey_for("friendly").narrows
    )
    assert (narrows[0].words in ("the gap at X3", "the gap at Y3")) == is_first


def test_the_rock_between_rooms_has_no_chokepoints():
    """Two pockets of rock meet in a gap between the room and a sealed vault."""
    room, vault = [[4, 0], [4, 9], [16, 9], [16, 0]], [[4, 14], [4, 10], [16, 10], [16, 14]]
    inner = [[[10, 0], [10, 4]], {"points": [[10, 4], [10, 5]], "kind": "door"}, [[10, 5], [10, 9]]]
    assert places(survey(plan(20, 14, [room, vault, *inner]))) == ["the door at K5"]


@pytest.mark.parametrize(
    "source",
    [plan(1, 1), plan(3, 3, areas=[patch("obstacle", 0, 0, 3, 3)]), plan(1, 1, [], [figure("Ash", 0, 0, "friendly")])],
)
@pytest.mark.parametrize("game", ["genesys", "cyno"])
def test_a_map_with_nothing_to_find_says_so(source, game):
    found = survey(source, game)
    assert found.ambush == found.chokepoints == () and found.lines[0].endswith("the map has no chokepoint.")


def test_the_command_prints_one_sentence_first_or_the_json(tmp_path):
    file = saved(tmp_path / "map.json", two_rooms([figure("Ash", 5, 3, "friendly"), ORC], kind="door"))
    assert run("survey", file, "--rules", "dnd5e").stdout.splitlines() == [
        "The friendly side can be ambushed from H4, and the way to its foes narrows at the door at H4.",
        "  Ash sees 56 cells.",
        "  Ambush from H4, or 47 more cells round it: unseen, and one move from Ash (F4).",
        "  Chokepoint 1: the door at H4. With G4 blocked, there is no way round.",
    ]
    printed = json.loads(run("survey", file, "--side", "hostile", "--json").stdout)
    assert printed == {"exposure": ["0" * 7 + "1" * 7] * 8, "ambush": [], "chokepoints": [[6, 3], [7, 3]]}


def test_the_layers_are_drawn_only_when_asked_for_and_never_for_players(tmp_path):
    source, picture = FIXTURES / "guardhouse.json", tmp_path / "survey.svg"
    assert run("survey", source, "--picture", picture).exit_code == 0
    assert all(words in picture.read_text("utf-8") for words in ("Seen by 2", "Ambush: unseen", "Chokepoint"))
    drawn = run("convert", source, "--to", "svg", "--layers", "exposure,walls", "--side", "hostile").stdout
    assert "Seen by 1" in drawn and "The hostile side" in drawn and "Cells that block it" not in drawn
    assert "mbush" not in run("convert", source, "--to", "svg").stdout
    refused = run("convert", source, "--to", "svg", "--layers", "ambush", "--players")
    assert refused.exit_code == 2 and "for the GM alone" in refused.stderr and not refused.stdout


def test_the_players_copy_has_no_survey_and_a_side_must_be_one():
    scene = scene_of(two_rooms())
    assert converter.annotate(scene, players=True).survey is None
    with pytest.raises(converter.UsageError, match="for the GM alone"):
        converter.Encounter(scene, players=True).survey_for("friendly")
    with pytest.raises(converter.UsageError, match="not a side"):
        converter.Encounter(scene).survey_for("ours")
