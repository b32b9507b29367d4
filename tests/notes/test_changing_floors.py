"""What the workbench writes for a building."""

import shutil

import pytest

from converter.errors import InputError
from converter.model.building import floors_of
from converter.notes import floors, lights, moves, settings, stairs, terrain, tokens, walls
from converter.notes.draft import Siblings, forget_stale
from converter.raster.ground import air_of
from tests.notes.buildings import Desk, by_floor, notes_for, picture, standing, told, ways
from tests.support import FIXTURES, figure, foundry, plan, saved

TYPED = """\
# mine
floors: [{name: Hall}, {name: Loft, map: loft.json}]
tokens:
  Cat: {at: Loft/C3}  # purrs
  Owl@Loft/A1: {hidden: true}
  Rat: {at: B2, count: 2}
terrain: [{cells: "A1, Loft/B2:C2", kind: difficult}]
doors: [{at: Loft/D1, state: open}]
lights: [{at: Loft/B3}]
levels: {Loft: {lights: [{at: B3, lit: false}]}}
moves: [{figure: Cat, path: [Loft/C4]}]
stairs: [{from: D4, to: Loft}]
"""


@pytest.fixture
def inn(tmp_path):
    return Desk(shutil.copy(FIXTURES / "inn.json", tmp_path / "inn.json"))


@pytest.fixture
def pictures(tmp_path):
    picture(tmp_path / "Inn - upper.png")
    desk = Desk(picture(tmp_path / "Inn - ground [10x8].png"))
    desk.do("", tokens.add_tokens, "Ash", 1, (1.5, 1.5), True, "friendly", 1)
    desk.do("", walls.draw_wall, (0, 4), (3, 4), "wall")
    assert "version" not in desk.text
    desk.do("", floors.join_floor, "Inn - upper.png", own_name="Ground")
    return desk


@pytest.fixture
def typed(tmp_path):
    door = {"points": [[3, 0], [3, 1]], "kind": "door"}
    saved(tmp_path / "loft.json", plan(6, 6, [door], [figure("Owl", 0, 0)]))
    notes_for(source := saved(tmp_path / "hall.json", plan(6, 6, figures=[figure("Ash", 0, 0)])), TYPED)
    return Desk(source)


def on_its_own_map(scene):
    """All that is on each floor, counted from the corner of that floor's own map."""

    def things(floor):
        points = [
            *(one.at for one in (*floor.tokens, *floor.lights)),
            *(point for one in floor.walls for point in one[:2]),
            *(point for one in (*floor.areas, *floor.landings) if one.kind != "impassable" for point in one.points),
            *(stop.at for move in floor.moves for stop in move.path),
        ]
        left, top, *_ = floor.origin.covers
        states = [one.hidden for one in (*floor.tokens, *floor.lights)], [one.open for one in floor.walls]
        return sorted((round(x - left, 5), round(y - top, 5)) for x, y in points), states

    return list(map(things, floors_of(scene)))


def test_a_joined_floor_takes_every_change_and_the_first_keeps_its_entries(pictures):
    desk = pictures
    assert "version: 2" in desk.text and list(by_floor(desk.scene)) == ["Ground", "Upper"]
    desk.do("Upper", walls.draw_wall, (1, 1), (1, 3), "door")
    desk.do("Upper", terrain.paint, [(5, 5), (6, 5)], "open-air")
    desk.do("Upper", terrain.paint, [(6, 5)], "open")
    desk.do("Upper", tokens.add_tokens, "Ash", 1, (4.5, 4.5), True, "hostile", 1)
    desk.do("Ground", lights.set_ambient, "dark")
    desk.do("Ground", tokens.rename_token, desk.id_of("Ash"), "Bree")
    desk.do("Ground", walls.erase_wall, [(0, 4), (3, 4), "wall"])
    ground, upper = floors_of(desk.scene)
    assert (len(ground.walls), len(upper.walls), air_of(upper.areas).area) == (0, 1, 1) and "remove" not in desk.text
    assert (ground.lighting.ambient, upper.lighting.ambient) == ("dark", "bright")
    assert standing(desk.scene) == ["Ash 2@Upper/E5", "Bree@Ground/B2"]


@pytest.mark.parametrize("name", ["Ash", "Rat", "Archer", "Wolf"])
def test_a_token_goes_round_the_floors_with_all_that_it_has(inn, name):
    inn.do("Gallery", tokens.add_tokens, "Wolf", 1, (2.5, 2.5), True, "hostile", 1)
    own_id, floor = inn.id_of(name), next(one for one in standing(inn.scene) if name in one).split("@")[1][:-3]
    for number, to in enumerate(["Cellar", "Gallery", "Ground", "Cellar", "Ground", "Gallery"], 1):
        inn.do(floor, tokens.place_tokens, {own_id: (2.5, 1.5)}, True, to)
        floor, [token] = to, (one for one in by_floor(inn.scene)[to].tokens if one.id == own_id)
        assert token.stats.get("agility", 0) == number - 1
        inn.do(floor, tokens.set_tokens, {own_id: {"stats": {"agility": number}}})
        inn.do(floor, moves.set_moves, own_id, [{"path": [(4.5, 1.5)]}])
        inn.do(floor, tokens.place_tokens, {own_id: (3.5, 1.5)}, True)
        assert f"{name}@{to}/D2" in standing(inn.scene) and len(standing(inn.scene)) == 5
        assert [one.floor for one in floors_of(inn.scene) for _ in one.moves] == [to]
    inn.do(floor, tokens.remove_tokens, [own_id])
    assert len(standing(inn.scene)) == 4 and not told(inn.scene, "notes-unmatched")


def test_one_of_a_typed_group_changes_floors_alone(typed):
    typed.do("Hall", tokens.place_tokens, {typed.id_of("Rat 2"): (4.5, 4.5)}, True, "Loft")
    typed.do(
        "Loft", tokens.place_tokens, {typed.id_of("Cat"): (4.5, 4.5), typed.id_of("Owl"): (5.5, 5.5)}, True, "Hall"
    )
    assert standing(typed.scene) == ["Ash@Hall/A1", "Cat@Hall/E5", "Owl@Hall/F6", "Rat 1@Hall/B2", "Rat 2@Loft/E5"]
    assert not told(typed.scene, "notes-unmatched")


def test_stairs_are_drawn_changed_and_removed(pictures):
    desk = pictures
    desk.do("Upper", stairs.add_stairs, [(2, 3), (2, 2)], "Ground")
    assert ways(desk.scene) == ["Ground/C3 <> Upper/C3"]
    values = {"one_way": True, "secret": True, "name": "Chute", "cells": [(5, 5), (5, 5)]}
    desk.do("Ground", stairs.change_stairs, desk.scene.landings[0].id, values)
    assert ways(desk.scene) == ["Ground/F6 > Upper/C3"] and desk.scene.landings[0][5:7] == (True, "Chute")
    desk.do("Ground", stairs.remove_stairs, desk.scene.landings[0].id)
    assert "stairs" not in desk.text


def test_the_maps_own_stairs_are_changed_from_either_end(inn):
    low, high = by_floor(inn.scene)["Cellar"].landings[0].id, inn.scene.landings[0].id
    inn.do("Ground", stairs.change_stairs, high, {"secret": True, "one_way": True})
    inn.do("Cellar", stairs.change_stairs, low, {"secret": False, "cells": [(2, 2), (2, 2)]})
    assert "Ground/B2 > Cellar/C3" in ways(inn.scene) and not inn.scene.landings[0].secret
    inn.do("Ground", stairs.change_stairs, high, {"one_way": False})
    assert "Cellar/C3 <> Ground/B2" in ways(inn.scene) and not inn.scene.landings[0].secret
    inn.do("Cellar", stairs.remove_stairs, low)
    assert len(ways(inn.scene)) == 1 and not told(inn.scene, "notes-unmatched")


@pytest.mark.parametrize("by", [(2, 1), (-3, -1), (0.25, -0.5)])
def test_the_gms_work_stays_on_a_floor_that_is_shifted(typed, by):
    typed.do("Loft", walls.draw_wall, (1, 1), (1, 3), "wall")
    typed.do("Loft", tokens.set_tokens, {typed.id_of("Owl"): {"side": "hostile"}})
    typed.do("Hall", tokens.place_tokens, {typed.id_of("Ash"): (4.5, 4.5)}, True)
    before = on_its_own_map(typed.scene)
    for step in (by, (-by[0], -by[1])):
        typed.do("Hall", floors.shift_floor, "Loft", step)
        assert on_its_own_map(typed.scene) == before and not told(typed.scene, "notes-unmatched")
    assert "corner" not in typed.text and "# purrs" in typed.text


def test_a_renamed_floor_keeps_all_that_is_on_it(typed):
    typed.do("Loft", walls.draw_wall, (1, 1), (1, 3), "wall")
    before = on_its_own_map(typed.scene)
    typed.do("Loft", floors.change_floor, "Loft", name="1/2: <b>, up", elevation_ft=15)
    typed.do("Hall", floors.change_floor, "Hall", name="B1")
    assert on_its_own_map(typed.scene) == before and not told(typed.scene, "notes-unmatched")
    assert ways(typed.scene) == ["B1/D4 <> 1/2: <b>, up/D4"] and typed.scene.other_floors[0].floor_elevation == 3
    with pytest.raises(InputError, match="already"):
        typed.do("B1", floors.change_floor, "B1", name="1/2: <B>, up")


def test_a_floor_is_unjoined_and_leaves_no_loose_ends(typed):
    typed.do("Loft", tokens.add_tokens, "Bat", 1, (1.5, 4.5), True, "hostile", 1)
    typed.do("Loft", tokens.place_tokens, {typed.id_of("Bat"): (1.5, 4.5)}, True, "Hall")
    typed.do("Hall", tokens.place_tokens, {typed.id_of("Ash"): (4.5, 4.5)}, True, "Loft")
    typed.do("Hall", floors.shift_floor, "Loft", (-2, 0))
    typed.do("Loft", floors.unjoin_floor, "Loft")
    assert [one for one in standing(typed.scene) if "Rat 2" not in one] == ["Ash@/A1", "Bat@/B5", "Rat 1@/B2"]
    assert typed.scene.warnings == () and "Loft" not in typed.text and typed.scene.areas[0].points[0] == (0, 0)


def test_lining_up_either_picture_moves_no_work_on_the_art(pictures):
    desk = pictures
    desk.do("Upper", walls.draw_wall, (1, 1), (1, 3), "wall")
    desk.do("Upper", stairs.add_stairs, [(2, 2), (2, 2)], "Ground")
    desk.do("Ground", settings.line_up_picture, 10, [0, 0])
    assert [one.walls[0][:2] for one in floors_of(desk.scene)] == [((0, 8), (6, 8)), ((2, 2), (2, 6))]
    desk.do("Upper", settings.line_up_picture, 20, [0, 0])
    assert [one.walls[0][:2] for one in floors_of(desk.scene)] == [((0, 8), (6, 8)), ((1, 1), (1, 3))]
    assert ways(desk.scene) == ["Ground/E5 <> Upper/C3"]


def test_changes_on_a_board_of_other_cells(pictures):
    desk = pictures
    desk.do("Upper", settings.set_board, scale="10ft")
    desk.do("Upper", settings.set_game, "dnd5e")
    desk.do("Upper", stairs.add_stairs, [(3, 3), (3, 3)], "Ground")
    desk.do("Upper", floors.shift_floor, "Upper", (2, 0))
    assert (ways(desk.scene), desk.scene.columns) == (["Ground/D4 <> Upper/F4"], 22)


def test_what_cannot_be_joined_or_changed_is_refused(pictures, inn):
    for name, cause in (("gone.png", "no such file"), ("Inn - ground [10x8].png", "in this building already")):
        with pytest.raises(InputError, match=cause):
            pictures.do("Ground", floors.join_floor, name)
    with pytest.raises(InputError, match="from the map"):
        inn.do("Cellar", floors.change_floor, "Cellar", name="Vault")
    with pytest.raises(InputError, match="own floor"):
        inn.do("Cellar", floors.unjoin_floor, "Cellar")
    inn.do("Cellar", floors.change_floor, "Cellar", elevation_ft=-20)
    inn.do("Cellar", floors.join_floor, "Inn - upper.png", name="Pit", below=True)
    assert [one.floor_elevation for one in floors_of(inn.scene)] == [-6, -4, 0, 2]


def test_another_scene_of_the_pack_is_joined(tmp_path):
    scenes = [foundry(6, 6, name=name, _id=name * 4) for name in ("Hall", "Loft")]
    desk = Desk(saved(tmp_path / "pack.json", scenes), Siblings(is_in_a_pack=True), scene="Hall")
    desk.do("", floors.join_floor, None, scene="Loft" * 4, name="Loft", own_name="Hall")
    desk.do("Loft", stairs.add_stairs, [(1, 1), (1, 1)], "Hall")
    assert ways(desk.scene) == ["Hall/B2 <> Loft/B2"]


def test_entries_that_change_nothing_are_forgotten_on_every_floor(typed):
    source = typed.source.origin.file
    notes_for(source, TYPED.replace("Loft/D1", "Loft/F6").replace("Loft/B2:C2", "Attic/B3"))
    desk = Desk(source)
    assert len(told(desk.scene, "notes-unmatched")) == 2
    desk.do("Hall", forget_stale)
    assert not told(desk.scene, "notes-unmatched") and "doors" not in desk.text
