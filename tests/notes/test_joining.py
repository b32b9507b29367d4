"""Separate maps that the notes make a building of."""

import json
import shutil
import zipfile

import pytest

import converter
from converter.art.find import find_art
from converter.model.building import building_warnings, floors_of, opened_on
from converter.model.cells import Box
from converter.raster.ground import air_of
from converter.sources import find_scenes
from tests.notes.buildings import by_floor, noted, notes_for, picture, standing, told, ways
from tests.support import FIXTURES, figure, foundry, plan, run, saved, uvtt, xy

UPPER = "floors: [{map: Inn - upper.png}]\nstairs: [{from: B2, to: Upper}]\n"


@pytest.fixture
def ground(tmp_path):
    picture(tmp_path / "Inn - upper.png", colour="red")
    return picture(tmp_path / "Inn - ground [10x8].png")


def heights_ft(scene):
    return {name: round(floor.floor_elevation * floor.cell_ft, 3) for name, floor in by_floor(scene).items()}


def colour_of(scene, floor):
    return find_art(opened_on(scene, floor), None).decoded().getpixel((0, 0))


def test_two_pictures_need_only_a_file_name(tmp_path):
    picture(tmp_path / "Inn - upper.png", colour="red")
    scene = noted(picture(tmp_path / "Inn - ground.png"), UPPER + "picture: {cell_px: 20, corner_px: [5, 5]}")
    assert (heights_ft(scene), ways(scene)) == ({"Ground": 0, "Upper": 10}, ["Ground/B2 <> Upper/B2"])
    assert [(one.warnings, one.areas, one.picture.placement) for one in floors_of(scene)] == [((), (), None)] * 2
    assert colour_of(scene, "Upper") == (255, 0, 0) != colour_of(scene, "Ground")


def test_floors_go_from_the_lowest_and_ten_feet_apart_unless_they_say(ground):
    floors = [{"name": name, "map": "inn - UPPER.png"} for name in ("Pit", "Cellar", "Hall", "Up", "Loft", "Roof")]
    floors[2], floors[4] = {"name": "Hall"}, floors[4] | {"elevation": "9 m"}
    scene = noted(ground, json.dumps({"floors": floors}))
    assert heights_ft(scene) == {"Pit": -20, "Cellar": -10, "Hall": 0, "Up": 10, "Loft": 29.528, "Roof": 39.528}
    level = noted(ground, "floors: [{map: Inn - upper.png, elevation: 0}]")
    assert [one.code for one in building_warnings(level)] == ["floors-at-one-height"]


def test_maps_of_other_sizes_and_scales_come_to_one_frame(ground):
    wall = {"c": [0, 100, 700, 100]}
    saved(ground.with_name("cave.json"), foundry(7, 2, walls=[wall], grid={"size": 100, "distance": 10, "units": "ft"}))
    saved(ground.with_name("tower.dd2vtt"), uvtt(2, 3, line_of_sight=[xy((0, 1), (2, 1))]))
    scene = noted(ground, "floors: [{map: cave.json}, {name: Hall}, {map: tower.dd2vtt, corner: C2}]")
    cave, hall, tower = floors_of(scene)
    assert (scene.extent, hall.areas, hall.picture.placement[:3]) == (Box(0, 0, 14, 8), (), ((5, 4), 10, 8))
    assert (cave.walls[0][:2], tower.walls[0][:2]) == (((0, 2), (14, 2)), ((2, 2), (4, 2)))
    assert [(area.kind, area.points[0], area.points[2]) for area in cave.areas] == [("obstacle", (0, 4), (14, 8))]
    assert air_of(tower.areas).area == 14 * 8 - 6 and not told(scene, "cells-renamed")


@pytest.mark.parametrize("grid", ["square", "hex-rows"])
def test_nothing_is_cut_off_at_the_top_or_the_left(tmp_path, grid):
    source = saved(tmp_path / "hall.json", plan(6, 6, figures=[figure("Ash", 0, 0)]))
    saved(tmp_path / "roof.json", plan(6, 6, figures=[figure("Owl", 0, 0)]))
    scene = noted(source, "floors: [{map: roof.json, corner: [-2, -1]}]", grid=grid)
    assert [floor.tokens[0].at for floor in floors_of(scene)] == [(2.5, 1.5), (0.5, 0.5)]
    assert scene.extent == Box(0, 0, 8, 7) and "now C2" in told(scene, "cells-renamed")[0]


def test_a_picture_of_another_size_is_given_a_grid_and_told_of(ground):
    picture(ground.with_name("Inn - upper.png"), cell_px=40)
    assert "40 px" in told(scene := noted(ground, UPPER), "floor-grid-guessed")[0] and scene.columns == 10
    scene = noted(ground, "floors: [{map: Inn - upper.png, picture: {cell_px: 20}}]")
    assert (scene.columns, told(scene, "floor-grid-guessed")) == (20, [])


def test_a_scale_is_that_of_all_the_floors_that_have_none(ground):
    notes_for(ground.with_name("Inn - upper.png"), "lights: [{at: A1, dim: 40}]")
    scene = noted(ground, UPPER, scale="10ft")
    assert (scene.columns, heights_ft(scene)["Upper"], by_floor(scene)["Upper"].lights[0].dim) == (10, 10, 4)


def test_a_joined_map_brings_its_notes_and_tokens(tmp_path):
    source = saved(tmp_path / "hall.json", plan(6, 6, figures=[figure("Ash", 0, 0)]))
    loft = saved(tmp_path / "up/loft.json", plan(3, 3, figures=[figure("Owl", 0, 0)]))
    notes_for(loft, "tokens: {Bat: {at: B1}}\nmoves: [{figure: Owl, path: [A2]}]")
    text = "floors: [{name: Hall}, {map: up\\loft.json, corner: C3}]\ntokens: {Cat: {at: A2}, Owl: {dead: true}}"
    scene = noted(source, text)
    assert standing(scene) == ["Ash@Hall/A1", "Bat@Loft/D3", "Cat@Hall/A2", "Owl@Loft/C3"]
    [upper] = scene.other_floors
    assert upper.tokens[0].dead and upper.moves[0].figure == upper.tokens[0].id != scene.tokens[0].id
    assert {loft, loft.with_name("loft.notes.yaml")} < set(scene.origin.also_read)
    before = loft.read_bytes()
    assert run("convert", source, "--to", "inch", "-o", loft, "--force").exit_code and loft.read_bytes() == before


def test_a_building_joins_a_building(tmp_path):
    source = shutil.copy(FIXTURES / "inn.json", tmp_path / "inn.json")
    saved(tmp_path / "twin.json", json.loads(source.read_text("utf-8")) | {"name": "Twin"})
    scene = noted(source, "floors: [{name: Above, map: twin.json}]")
    assert list(heights_ft(scene).items())[2:] == [("Gallery", 10), ("Cellar 2", 20), ("Above", 30), ("Gallery 2", 40)]
    assert "Cellar 2/B2 <> Above/B2" in ways(scene) and len(ways(scene)) == 4
    assert len(standing(noted(source, level="above"))) == 2


def test_maps_that_join_each_other_are_each_joined_once(ground):
    notes_for(ground.with_name("Inn - upper.png"), f'floors: [{{map: "{ground.name}"}}, {{name: Top}}]')
    scene = noted(ground, f'floors: [{{map: Inn - upper.png}}, {{name: Again, map: "{ground.name}"}}]')
    assert len(floors_of(scene)) == 2 and len(told(scene, "floor-not-joined")) == 2


@pytest.mark.parametrize("name", ["gone.png", "../secret.png", "link.png", "broken.json"])
def test_a_map_that_is_missing_or_outside_is_an_empty_floor(tmp_path, name):
    source = picture(tmp_path / "maps/Inn [10x8].png")
    source.with_name("link.png").symlink_to(picture(tmp_path / "secret.png"))
    saved(source.with_name("broken.json"), '{"walls": [')
    scene = noted(source, f"floors: [{{name: Up, map: {name}}}]\nstairs: [{{from: B2, to: Up}}]")
    assert name in told(scene, "floor-missing")[0] and len(ways(scene)) == 1
    assert find_art(opened_on(scene, "Up"), None) is None


@pytest.mark.parametrize("level", ["upper", "2"])
def test_a_joined_floor_is_asked_for_alone(ground, level):
    scene = noted(ground, UPPER + "tokens: {Cat: {at: A1}, Owl: {at: Upper/A1}}", level=level)
    assert (standing(scene), scene.other_floors, scene.landings[0].way_out) == (["Owl@Upper/A1"], (), "Ground")
    assert "has no floor 'Attic'" in run("convert", ground, "--level", "Attic").stderr


def test_a_board_of_the_building_is_not_joined_again_and_finds_its_art(tmp_path):
    source, board = picture(tmp_path / "Inn [10x8].png"), tmp_path / "Inn [10x8].board.json"
    picture(tmp_path / "more/loft.png", colour="red")
    first = noted(source, "floors: [{map: more/loft.png, corner: [-1, 0]}]\nstairs: [{from: B2, to: loft}]")
    converter.write(converter.annotate(converter.read(source)), board)
    again = noted(board, notes=source.with_name("Inn [10x8].notes.yaml"))
    assert (heights_ft(again), ways(again), again.extent) == (heights_ft(first), ways(first), first.extent)
    assert colour_of(again, "Loft") == (255, 0, 0) and not told(again, "floor-not-joined", "notes-unmatched")


def test_scenes_of_a_pack_and_files_of_a_zip_are_joined(tmp_path):
    pack = tmp_path / "pack.zip"
    with zipfile.ZipFile(pack, "w") as archive:
        archive.writestr("hall.json", json.dumps(foundry(10, 8, name="Hall")))
        archive.writestr("loft.json", json.dumps(foundry(10, 8, name="Loft")))
        archive.write(picture(tmp_path / "roof [10x8].png", colour="red"), "art/roof [10x8].png")
    notes_for(
        pack,
        """
scenes:
  Hall: {floors: [{name: Hall}, {scene: Loft}, {name: Roof, map: "art/roof [10x8].png"}], tokens: {Cat: {at: A1}}}
  Loft: {tokens: {Owl: {at: B2}}}
""",
    )
    scene = converter.Encounter(converter.read(pack, scene="Hall")).scene
    assert standing(scene) == ["Cat@Hall/A1", "Owl@Loft/B2"] and colour_of(scene, "Roof") == (255, 0, 0)


@pytest.mark.parametrize("name", ["Inn%20upper.png", "Inn #2 (100%).png", "\u00e9tage.png"])
def test_a_files_name_is_taken_as_it_is(ground, name):
    picture(ground.with_name(name), colour="blue")
    assert colour_of(noted(ground, json.dumps({"floors": [{"name": "Up", "map": name}]})), "Up") == (0, 0, 255)


def test_a_scene_of_a_modules_pack_is_joined(ground):
    shutil.copytree(FIXTURES / "packs/module", ground.with_name("module"))
    found = next(one for one in find_scenes([ground.with_name("module")]) if one.file.is_dir())
    entry = {"map": found.file.relative_to(ground.parent).as_posix(), "scene": found.name}
    scene = noted(ground, json.dumps({"floors": [entry]}))
    assert not told(scene, "floor-missing") and found.file / "CURRENT" in scene.origin.also_read


def test_hexes_lie_over_hexes(tmp_path):
    def hexes(name, rows):
        tokens = [{"_id": "a" * 16, "name": name, "x": 100, "y": 0}]
        return foundry(6, rows, name=name, tokens=tokens, grid={"type": 2, "size": 100, "distance": 5, "units": "ft"})

    source, _ = saved(tmp_path / "a.json", hexes("Hall", 6)), saved(tmp_path / "b.json", hexes("Loft", 9))
    own = noted(source)
    scene = noted(source, "floors: [{name: Hall}, {name: Loft, map: b.json, corner: A3}]")
    hall, loft = (floor.tokens[0].at for floor in floors_of(scene))
    assert (scene.hexes, hall) == (own.hexes, own.tokens[0].at) and scene.rows > own.rows
    assert scene.grid.cell_at(loft) == (own.grid.cell_at(hall)[0], own.grid.cell_at(hall)[1] + 2)
