"""A building's board."""

import json
from dataclasses import replace

import pytest

import converter
from converter import limits
from converter.errors import InputError
from converter.model.building import joined
from converter.model.scene import Landing
from converter.writers.board import board_to_json
from tests.floors.test_ways import ASH, ORC, house, stairs
from tests.reference.buildings import GRIDS, box, building, floor, random_building
from tests.support import FIXTURES, scene_of


@pytest.mark.parametrize(("seed", "rules"), list(enumerate(["genesys", "13th-age", "fabula", "cyno", "dnd5e", "pf2e"])))
def test_a_board_holds_every_floor_and_gives_the_same_bytes_again(tmp_path, seed, rules):
    scene = random_building(seed, grid=GRIDS[seed % 3], large=True, heights=seed % 2, dark=seed > 2)
    first, second = tmp_path / "first.json", tmp_path / "second.json"
    converter.write(converter.annotate(scene, rules), first)
    converter.write(converter.annotate(converter.read(first), rules), second)
    board = json.loads(first.read_bytes())
    assert first.read_bytes() == second.read_bytes()
    assert (board["version"], board["floor"]) == (3, scene.floor)
    assert [one["name"] for one in board["floors"]] == [one.floor for one in scene.other_floors]


def test_stairs_are_listed_once_with_their_cells():
    board = board_to_json(converter.annotate(house(ends=stairs("main", box(4, 0, 1, 2), name="Back stairs")), "dnd5e"))
    cells = [[4, 0], [4, 1]]
    ends = {"from": {"floor": "Hall", "cells": cells}, "to": {"floor": "Upper", "cells": cells}}
    assert board["stairs"] == [{"kind": "stairs", **ends, "cost": 10, "name": "Back stairs"}]


def test_only_a_building_with_no_token_has_a_vantage():
    def names(scene):
        return [[one.token.name for one in board.tokens] for board in converter.annotate(scene).every_floor]

    assert names(house()) == [["Vantage"], []]
    assert names(house([], [ORC])) == [[], ["Orc"]]


def test_stairs_that_lead_nowhere_are_kept_and_warned_of():
    lost = Landing("lost", box(1, 1), leads_to=("gone",))
    board = converter.annotate(floor(None, 0, landings=[lost, Landing("out", box(3, 3), way_out="Crypt")]))
    assert [(one.code, one.places) for one in board.warnings] == [("stairs-lead-nowhere", ((1.5, 1.5),))]
    assert [one.id for one in scene_of(board_to_json(board)).landings] == ["lost", "out"]
    assert board_to_json(board)["version"] == 1


def test_floors_at_one_height_are_both_kept_and_warned_of():
    board = converter.annotate(house([ASH], [ORC], height=0))
    assert "'Hall' and 'Upper' are at one height" in board.warnings[0].message
    assert board.tokens[0].targets[0].sight == "none"
    assert len(board.floors) == 1


def test_a_building_past_the_limit_is_refused():
    floors = [floor(f"Floor {number}", number) for number in range(limits.FLOORS + 1)]
    with pytest.raises(InputError, match="101 floors, past the limit of 100"):
        building(*floors)
    with pytest.raises(InputError, match="cells on all its floors"):
        building(*(floor(name, 0, 1500, 1500) for name in "AB"))
    wide = stairs("wide", box(0, 0, 600, 600))
    with pytest.raises(InputError, match="1,440,000 cells at the ends of its stairs"):
        building(*(floor(end.id, 0, 600, 600, landings=[end]) for end in wide))


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda board: board["floors"][0].update(name="hall"), "two floors have the name"),
        (lambda board: board["floors"][0]["grid"].update(columns=3), "different grids"),
        (lambda board: board["floors"][0]["scene"]["tokens"][0].update(id="Ash"), "two tokens have the id 'Ash'"),
        (lambda board: board["floors"][0].pop("scene"), "scene"),
        (lambda board: board.update(floors=7), "floors"),
        (lambda board: board.update(version=4), "4.*3"),
    ],
)
def test_a_damaged_board_is_refused_with_the_cause(damage, words):
    board = json.loads(json.dumps(board_to_json(converter.annotate(house([ASH], [ORC])))))
    damage(board)
    with pytest.raises(InputError, match=words):
        scene_of(board)


def test_a_floor_has_its_buildings_name():
    assert joined(floor("Hall", 0), [replace(floor("Upper", 2), name="Other")]).other_floors[0].name == "Building"


def test_a_stored_board_of_version_3_still_opens_whole():
    stored = json.loads((file := FIXTURES / "version-3/inn.board.json").read_bytes())
    again = json.loads(json.dumps(board_to_json(converter.annotate(converter.read(file), maps="none"))))
    assert [one["scene"] for one in (again, *again["floors"])] == [one["scene"] for one in (stored, *stored["floors"])]
    assert again["stairs"] == stored["stairs"]


def test_stored_notes_of_version_2_still_join_a_floor_and_draw_stairs():
    fight = converter.Encounter(converter.read(FIXTURES / "inn.json"), notes=FIXTURES / "version-2/inn.notes.yaml")
    (taken,) = fight.measure("Rat", "Loft/F3")["path"]["stairs"]
    assert (taken["from"]["floor"], taken["to"], taken["cost"]) == ("Gallery", {"floor": "Loft", "cell": [5, 2]}, 2)
