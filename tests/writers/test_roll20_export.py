"""A picture and text for Roll20's UniversalVTTImporter."""

import json

import pytest

import converter
from tests.support import foundry, patch, plan, run, saved, uvtt, xy
from tests.writers.exporting import embedded, ends, noise, picture, rendered, written

PILLAR = xy((1, 1), (2, 1), (2, 2), (1, 1))


def test_the_picture_and_the_text_are_two_files(tmp_path):
    art = picture(400, 400, "JPEG")
    source = saved(tmp_path / "inn.dd2vtt", uvtt(line_of_sight=[xy((2, 0), (2, 4))], image=embedded(art)))
    result = run("convert", source, "--to", "roll20", "-o", f"{tmp_path}/")
    text = (tmp_path / "inn.roll20.txt").read_text("utf-8")
    assert (tmp_path / "inn.roll20.jpg").read_bytes() == art
    assert "image" not in json.loads(text) and not set(text) & set("<>&%\\ \n")  # the importer strips or decodes these
    assert all(words in result.stderr for words in ("4 by 4 cells", "inn.roll20.jpg", "GM Notes", "!uvtt"))
    assert ends(converter.read(tmp_path / "inn.roll20.txt")) == [[(2, 0), (2, 4)]]
    assert "1 scene;" in run("scenes", tmp_path).stderr


def test_a_pillar_stops_sight_unless_it_is_asked_for_as_an_object():
    source = uvtt(objects_line_of_sight=[PILLAR])
    usual, as_objects = written(source, "roll20"), written(source, "roll20", objects_as="objects")
    assert (usual["line_of_sight"], usual["objects_line_of_sight"]) == ([PILLAR], [])
    assert (as_objects["line_of_sight"], as_objects["objects_line_of_sight"]) == ([], [PILLAR])
    assert "Object Transparent" in rendered(source, "roll20", objects_as="objects").advice[-1]


def test_a_pits_edge_and_a_low_wall_are_objects_and_only_a_window_can_be_opened():
    walls = [{"points": [[3, 0], [3, 1]], "height": 3}, {"points": [[3, 2], [3, 3]], "kind": "window"}]
    document = written(plan(4, 4, walls, areas=[patch("impassable", 1, 1)]), "roll20")
    assert [len(document[key]) for key in ("line_of_sight", "objects_line_of_sight", "portals")] == [0, 2, 1]


def test_a_picture_of_more_than_20_mb_is_brought_under_it(tmp_path):
    (tmp_path / "art.png").write_bytes(noise(2600, 2600))
    result = rendered(uvtt(), "roll20", image=tmp_path / "art.png")
    assert len(result.beside["out.roll20.jpg"]) < 20e6 < (tmp_path / "art.png").stat().st_size


@pytest.mark.parametrize(
    ("source", "is_on"),
    [
        (foundry(globalLight=True, lights=[{"x": 50, "y": 50, "config": {"dim": 40}}]), True),
        (foundry(environment={"globalLight": {"enabled": True}}), True),
        (foundry(environment={"darknessLevel": 1, "globalLight": {"enabled": True, "darkness": {"max": 0.5}}}), False),
        (foundry(), True),
        (foundry(darkness=1), False),
        (foundry(tokenVision=False), True),
        (uvtt(), True),
        (uvtt(lights=[{"position": xy((1, 1))[0], "range": 4}]), True),
        (uvtt(environment={"ambient_light": "ff202020"}), False),
    ],
)
def test_the_steps_say_whether_to_turn_daylight_on(source, is_on):
    (step,) = (step for step in rendered(source, "roll20").advice if "Daylight Mode" in step)
    assert ("Daylight Mode on" in step) == is_on


@pytest.mark.parametrize(("grid", "name"), [("hex-rows", "Hex (V)"), ("hex-columns", "Hex (H)")])
def test_the_steps_name_roll20s_hexes(grid, name):
    assert name in rendered(plan(4, 4), "roll20", setup={"grid": grid}).advice[2]


@pytest.mark.parametrize("to", ["roll20", "uvtt"])
@pytest.mark.parametrize(("bright", "intensity"), [(0, 0.5), (10, 0.75), (20, 1), (30, 2), (40, 3)])
def test_a_lights_intensity_gives_roll20_its_bright_radius(to, bright, intensity):
    source = foundry(lights=[{"x": 50, "y": 50, "config": {"dim": 40, "bright": bright, "alpha": 0.05}}])
    assert [(light["range"], light["intensity"]) for light in written(source, to)["lights"]] == [(8, intensity)]
