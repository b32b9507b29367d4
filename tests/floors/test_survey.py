"""The survey of a building."""

import json
from dataclasses import replace

import pytest

import converter
from converter.engine.battle import Probe
from converter.model.building import each_floor
from converter.model.scene import Landing, Wall
from tests.reference.buildings import GRIDS, air, box, building, floor, random_building, standing
from tests.support import run

GAMES = ["genesys", "13th-age", "fabula", "dnd5e", "pf1e", "pf2e", "cyno"]


def inn(stairs=((3, 3, 1, 1),), goes_up=True, foe=(8, 0), openings=(), kind="stairs"):
    """Ash is in the hall, and an orc in the cellar 10 ft below."""
    ups = [Landing(f"up{n}", box(*at), leads_to=(f"down{n}",) * goes_up, kind=kind) for n, at in enumerate(stairs)]
    downs = [Landing(f"down{n}", box(*at), leads_to=(f"up{n}",), kind=kind) for n, at in enumerate(stairs)]
    return building(
        floor("Hall", 0, tokens=[standing("Ash", 1, 3, "friendly")], landings=downs, areas=openings),
        floor("Cellar", -2, tokens=[standing("Orc", *foe, "hostile")] if foe else [], landings=ups),
    )


def survey(scene, rules="dnd5e", side="friendly"):
    return converter.Encounter(scene, rules).survey(side)


def words(scene, side="friendly"):
    return converter.annotate(scene, "dnd5e").survey(side).lines


def test_the_other_floors_are_under_floors_and_exposure_counts_from_all(tmp_path):
    scene = inn(openings=[air(0, 0, 3, 3)])
    found = survey(scene, side="hostile")
    (cellar,) = found["floors"]
    assert list(cellar) == ["name", "exposure", "ambush", "chokepoints"]
    assert (cellar["name"], cellar["exposure"]) == ("Cellar", ["1" * 9] * 7)
    assert "1" not in "".join(found["exposure"])
    assert survey(inn(openings=[air(4, 0, 5, 2)]), side="hostile")["exposure"][0] == "1" * 9
    converter.write(scene, tmp_path / "inn.board.json")
    result = run("survey", tmp_path / "inn.board.json", "--side", "hostile", "--rules", "dnd5e", "--json")
    assert json.loads(result.stdout) == found


def test_an_ambush_comes_up_the_stairs():
    """Of 30 ft, the stairs take 10 and the step to Ash's side 5."""
    (cellar,) = survey(inn())["floors"]
    assert cellar["ambush"] == [[column, row] for row in range(7) for column in range(7)]
    assert words(inn())[0].startswith("The friendly side can be ambushed from Cellar/D4")
    assert "one move from Ash (Hall/B4)" in words(inn())[2]


@pytest.mark.parametrize("rules", GAMES)
def test_no_ambush_comes_up_stairs_that_only_go_down(rules):
    assert [3, 3] in survey(inn(), rules)["floors"][0]["ambush"]
    assert survey(inn(goes_up=False), rules)["floors"][0]["ambush"] == []


@pytest.mark.parametrize("rules", GAMES)
@pytest.mark.parametrize("width", [1, 2, 3])
def test_the_only_stairs_are_a_chokepoint_however_wide(rules, width):
    found = survey(inn([(3, 3, width, width)]), rules)
    cells = [[column, row] for row in range(3, 3 + width) for column in range(3, 3 + width)]
    assert (found["chokepoints"], found["floors"][0]["chokepoints"]) == (cells, cells)


def test_the_words_name_the_stairs_and_each_floor_marks_them():
    assert words(inn())[-1] == (
        "Chokepoint 1: the stairs from Hall/D4 to Cellar/D4. With Cellar/D4 blocked, there is no way round."
    )
    assert "the teleport from Hall/" in words(inn([(3, 3, 2, 2)], kind="teleport"))[-1]
    for board in converter.annotate(inn(), "dnd5e").every_floor:
        found = board.survey("friendly")
        assert (found.floor, [(one.number, one.cells) for one in found.narrows]) == (
            board.scene.floor,
            [(1, ((3, 3),))],
        )


def test_stairs_with_others_beside_them_are_no_chokepoint():
    found = survey(inn([(3, 3, 1, 1), (3, 5, 1, 1)]))
    assert (found["chokepoints"], found["floors"][0]["chokepoints"]) == ([], [])


def test_a_door_on_another_floor_is_named_with_its_floor():
    scene = inn()
    walls = Wall((6, 0), (6, 3)), Wall((6, 3), (6, 4), "door"), Wall((6, 4), (6, 7))
    scene = replace(scene, other_floors=(replace(scene.other_floors[0], walls=walls),))
    assert words(scene)[0].endswith("the stairs from Hall/D4 to Cellar/D4 and the door at Cellar/G4.")


def test_the_way_jumps_where_a_path_would():
    """The orc's floor is reached only from a roof across a gap."""
    scene = building(
        floor(
            "Street", 0, tokens=[standing("Ash", 0, 0, "friendly")], landings=[Landing("a", box(1, 3), leads_to=("b",))]
        ),
        floor(
            "Roofs",
            2,
            areas=[air(4, 0, 1, 7)],
            landings=[Landing("b", box(1, 3)), Landing("c", box(7, 3), leads_to=("d",))],
        ),
        floor("Tower", 4, tokens=[standing("Orc", 0, 0, "hostile")], landings=[Landing("d", box(7, 3))]),
    )
    assert converter.Encounter(scene, "dnd5e").measure("Ash", "Orc")["path"]["jumps"]
    assert "the stairs from Roofs/H4 to Tower/H4" in words(scene)[0]


def test_the_command_gives_no_advice_to_a_side_that_is_all_on_another_floor(tmp_path):
    converter.write(inn(), tmp_path / "inn.board.json")
    assert "--token" not in run("survey", tmp_path / "inn.board.json", "--side", "hostile").stderr
    assert "--token" in run("survey", tmp_path / "inn.board.json", "--side", "neutral").stderr


def test_a_side_with_no_token_and_a_floor_that_is_all_air_are_no_error():
    scene = building(floor("Hall", 0), floor("Sky", 2, areas=[air(0, 0, 9, 7)]))
    assert words(scene)[0] == "With no friendly token there is nobody to ambush, and the map has no chokepoint."
    assert survey(inn(foe=None), side="hostile")["floors"][0]["exposure"] == ["0" * 9] * 7


@pytest.mark.parametrize("seed", range(6))
def test_ambush_cells_are_those_from_which_a_search_forwards_engages_one_of_the_side(seed):
    """With no doors, which one move as `reach` has it does not open."""
    scene = each_floor(
        random_building(seed, 7, 5, GRIDS[seed % 3]),
        lambda one: replace(one, walls=tuple(wall for wall in one.walls if not wall.is_door)),
    )
    encounter = converter.Encounter(scene, GAMES[seed])
    for board in encounter.board().every_floor:
        found, taken = board.survey("friendly"), {cell for one in board.tokens for cell in one.cells}
        battle = encounter.layers.answers(board.scene).battle
        unseen = map(board.grid.cell_of, (battle.layout.passable & (found.exposure == 0)).ravel().nonzero()[0])
        for cell in set(unseen) - taken:
            game = encounter.layers.answers(board.scene, (Probe("", cell),)).game
            *others, ambusher = game.battle.creatures
            engaged = game.reachable(ambusher, game.reaches(ambusher))
            assert (cell in found.ambush) == any(engaged[one.index] for one in others if one.token.side == "friendly")
