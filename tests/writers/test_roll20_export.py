"""A picture and text for Roll20's UniversalVTTImporter."""

import json

import pytest

import converter
from tests.support import foundry, run, saved, uvtt, xy
from tests.writers.exporting import embedded, ends, picture, rendered, written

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


def test_outlines_are_objects_unless_they_are_asked_for_as_walls():
    source = uvtt(objects_line_of_sight=[PILLAR])
    usual, as_walls = written(source, "roll20"), written(source, "roll20", objects_as="walls")
    assert (usual["line_of_sight"], usual["objects_line_of_sight"]) == ([], [PILLAR])
    assert (as_walls["line_of_sight"], as_walls["objects_line_of_sight"]) == ([PILLAR], [])
    assert "Object Transparent" in rendered(source, "roll20").advice[-1]


@pytest.mark.parametrize("to", ["roll20", "uvtt"])
@pytest.mark.parametrize(("bright", "intensity"), [(0, 0.5), (10, 0.75), (20, 1), (30, 2), (40, 3)])
def test_a_lights_intensity_gives_roll20_its_bright_radius(to, bright, intensity):
    source = foundry(lights=[{"x": 50, "y": 50, "config": {"dim": 40, "bright": bright, "alpha": 0.05}}])
    assert [(light["range"], light["intensity"]) for light in written(source, to)["lights"]] == [(8, intensity)]
