"""Writing Universal VTT."""

import json
import math
import zipfile
from base64 import b64decode
from dataclasses import replace
from itertools import pairwise

import pytest
import shapely

from converter.errors import InputError
from converter.model.origin import Origin
from converter.writers import uvtt as writer
from converter.writers.losses import OWLBEAR
from tests.support import CORPUS, foundry, needs_corpus, patch, plan, run, saved, scene_of, uvtt, xy
from tests.writers.exporting import (
    embedded,
    first_red_x,
    image_in,
    noise,
    picture,
    read_file,
    rendered,
    wall,
    warned,
    written,
)


def test_art_that_fits_keeps_its_bytes_and_the_origin_goes():
    art = picture(400, 400, "JPEG")
    document = written(uvtt(origin=(2, 2), line_of_sight=[xy((4, 2), (4, 4), (9, 4))], image=embedded(art)), "uvtt")
    assert b64decode(document["image"]) == art
    assert document["line_of_sight"] == [xy((2, 0), (2, 2), (4, 2))]


def test_a_picture_of_a_fractional_cell_size_is_resized_to_whole_cells(tmp_path):
    (tmp_path / "art.png").write_bytes(picture(4096, 208, red_from_x=round(4096 * 58 / 59)))
    document = written(uvtt(59, 3, line_of_sight=[xy((58, 0), (58, 3))]), "uvtt", image=tmp_path / "art.png")
    image, cell_px = image_in(document), document["resolution"]["pixels_per_grid"]
    assert (cell_px, image.size) == (69, (59 * 69, 3 * 69))
    assert abs(first_red_x(image) - document["line_of_sight"][0][0]["x"] * cell_px) <= 1


@pytest.mark.parametrize("offset", [-70, -30, 0, 12, 60])
def test_an_offset_does_not_shift_walls_against_the_art(tmp_path, offset):
    (tmp_path / "art.png").write_bytes(picture(860, 600, red_from_x=2 * (200 + offset)))
    background = {"src": "worlds/w/art.png", "offsetX": offset}
    source = foundry(4, 3, width=430, background=background, walls=[wall(1, 200, 0, 200, 300)])
    document = written(read_file(saved(tmp_path / "map.json", source)), "uvtt")
    assert document["resolution"]["pixels_per_grid"] == 200
    assert first_red_x(image_in(document)) == document["line_of_sight"][0][0]["x"] * 200


def test_the_picture_is_found_inside_a_module_zip(tmp_path):
    art = picture(400, 400)
    with zipfile.ZipFile(tmp_path / "m.zip", "w") as archive:
        archive.writestr("m-main/icons/old inn.png", picture(4, 4))
        archive.writestr("m-main/maps/Old Inn.png", art)
    scene = scene_of(foundry(background={"src": "modules/m/maps/old%20inn.png"}))
    document = written(replace(scene, origin=Origin(tmp_path / "m.zip", tmp_path / "m.zip")), "uvtt")
    assert b64decode(document["image"]) == art


def test_a_picture_outside_the_given_folder_is_not_read(tmp_path):
    (tmp_path / "private.png").write_bytes(picture(400, 400))
    source = saved(tmp_path / "maps" / "map.json", foundry(background={"src": "../private.png"}))
    assert {"picture-missing", "plan-drawn"} <= set(warned(rendered(read_file(source), "uvtt")))


def test_a_damaged_picture_is_one_sentence():
    with pytest.raises(InputError, match="damaged or cut off"):
        rendered(uvtt(image=embedded(picture(800, 800)[:200])), "uvtt", cell_px=50)


def test_a_secret_door_is_wall_in_the_lines_and_on_the_plan():
    line = [wall(1, 200, 0, 200, 100), wall(2, 200, 200, 200, 100, door=2), wall(3, 200, 200, 200, 400)]
    secret, solid = (written(foundry(walls=walls), "uvtt") for walls in (line, [wall(1, 200, 0, 200, 400)]))
    assert secret["portals"] == []
    assert secret["image"] == solid["image"] != written(foundry(), "uvtt")["image"]


def test_foundry_to_uvtt_and_back_keeps_positions_and_lists_the_losses():
    walls = [
        wall(1, 100, 103, 307, 103, dir=1),
        wall(2, 307, 103, 307, 200, door=1),
        wall(3, 307, 200, 307, 300, door=2),
        wall(4, 307, 300, 100, 333, sight=0),
    ]
    source = foundry(walls=walls, lights=[{"x": 155, "y": 222, "config": {"dim": 20}}], tokens=[{"name": "Ash"}])
    lost = warned(rendered(source, "uvtt"))
    assert "1 secret door" in lost["lost-secret-doors"] and "1 token" in lost["lost-tokens"] and "lost-one-way" in lost
    document = written(source, "uvtt")
    door = document["portals"][0]
    assert (door["position"], door["rotation"]) == ({"x": 3.07, "y": 1.515}, pytest.approx(math.pi / 2))
    back = written(document)
    kinds = {tuple(entry["c"]): (entry["door"], entry["sight"]) for entry in back["walls"]}
    assert [kinds[tuple(entry["c"])] for entry in walls] == [(0, 20), (1, 20), (0, 20), (0, 0)]
    assert (back["lights"][0]["x"], back["lights"][0]["y"], back["lights"][0]["config"]["dim"]) == (155, 222, 20)


def test_walls_beyond_the_map_are_counted():
    assert "1 wall" in warned(rendered(foundry(walls=[wall(1, -50, 0, -50, 400)]), "uvtt"))["walls-off-map"]


def test_an_outer_wall_in_the_strip_that_is_cut_off_still_closes_the_map():
    ring = [(10, 10), (420, 10), (425, 200), (380, 390), (10, 390), (10, 10)]
    walls = [wall(number, *a, *b) for number, (a, b) in enumerate(pairwise(ring))]
    result = rendered(foundry(width=430, walls=walls), "uvtt")
    (line,) = json.loads(result.data)["line_of_sight"]
    assert line[0] == line[-1] and max(point["x"] for point in line) == 4 and "walls-off-map" not in warned(result)
    assert {"x": 4, "y": pytest.approx(3.055556)} in line  # the part inside has not moved


@needs_corpus
def test_a_real_jail_stays_closed():
    jail = read_file(CORPUS / "foundry/v13-export-jail.json")
    lines = [[(at["x"], at["y"]) for at in line] for line in written(jail, "uvtt", cell_px=10)["line_of_sight"]]
    walls = shapely.MultiLineString(lines)
    assert all(walls.intersects(shapely.LineString([(18.5, y + 0.5), (20, y + 0.5)])) for y in range(2, 14))


@pytest.mark.parametrize(("how", "closed", "lines"), [("portals", [False], 0), ("doors", [True], 0), ("walls", [], 1)])
@pytest.mark.parametrize("to", ["uvtt", "owlbear"])
def test_the_gm_can_choose_what_a_window_becomes(to, how, closed, lines):
    result = rendered(foundry(walls=[wall(1, 0, 100, 100, 100, sight=0)]), to, windows_as=how)
    document = json.loads(result.data)
    assert ([portal["closed"] for portal in document["portals"]], len(document["line_of_sight"])) == (closed, lines)
    assert ("lost-windows" in warned(result)) == (how != "portals")


@pytest.mark.parametrize(("to", "portals"), [("uvtt", 4), ("owlbear", 0), ("maptool", 0), ("planarally", 0)])
def test_a_pits_edge_is_see_through_only_where_that_stops_a_token(to, portals):
    document = written(plan(4, 4, areas=[patch("impassable", 1, 1)]), to)
    assert (len(document["portals"]), len(document["line_of_sight"])) == (portals, not portals)


@pytest.mark.parametrize(("to", "closed"), [("uvtt", [True]), ("owlbear", [False]), ("maptool", [])])
def test_an_open_door_stays_open_where_it_can(to, closed):
    document = written(foundry(walls=[wall(1, 0, 100, 100, 100, door=1, ds=1)]), to)
    assert [portal["closed"] for portal in document["portals"]] == closed


@pytest.mark.parametrize(("how", "key"), [(None, "line_of_sight"), ("objects", "objects_line_of_sight")])
def test_the_gm_can_choose_what_an_outline_becomes(how, key):
    pillar = xy((1, 1), (2, 1), (2, 2), (1, 1))
    assert written(uvtt(objects_line_of_sight=[pillar]), "uvtt", objects_as=how)[key] == [pillar]


def test_a_wall_that_met_the_pictures_edge_meets_it_when_that_is_padded():
    (line,) = written(foundry(width=360, walls=[wall(1, 0, 200, 360, 200)]), "uvtt")["line_of_sight"]
    assert line[-1] == {"x": 4, "y": 2}


@pytest.mark.parametrize("limit", [{"pixels": 90_000}, {"bytes": 30_000}])
def test_a_picture_is_shrunk_to_what_the_program_takes(monkeypatch, limit):
    monkeypatch.setitem(writer.PICTURE_LIMITS, OWLBEAR, most := writer.PictureLimit(**limit))
    result = rendered(uvtt(image=embedded(noise(400, 400))), "owlbear")
    document = json.loads(result.data)
    image, cell_px = image_in(document), document["resolution"]["pixels_per_grid"]
    assert image.size == (4 * cell_px, 4 * cell_px) and 20 < cell_px < 100
    assert len(b64decode(document["image"])) <= most.bytes and image.width * image.height <= most.pixels
    assert "too large for Owlbear Rodeo" in warned(result)["picture-reduced"]


def test_baked_lighting_and_a_lights_own_intensity_come_back():
    environment = {"baked_lighting": True, "ambient_light": "ff6e6e6e"}
    light = {"position": xy((1, 1))[0], "range": 4, "intensity": 2.5}
    source = uvtt(environment=environment, lights=[light], image=embedded(picture(400, 400)))
    document = written(source, "uvtt")
    assert (document["environment"], document["lights"][0]["intensity"]) == (environment, 2.5)
    assert not written(source | {"image": ""}, "uvtt")["environment"]["baked_lighting"]


def test_planarally_gets_the_only_suffix_that_it_takes_and_its_own_steps(tmp_path):
    result = run("convert", saved(tmp_path / "a.json", foundry()), "--to", "planarally", "-o", f"{tmp_path}/")
    assert (tmp_path / "a.dd2vtt").exists() and "open Extra and click Apply" in result.stderr
