import json

import pytest

from converter.errors import InputError
from tests.readers.makers import MAKERS, lines, warned
from tests.support import scene_of

TEXT = (MAKERS / "dungeon-alchemist.txt").read_text(encoding="utf-8")


def test_walls_stand_on_their_feet_not_their_tops():
    scene = scene_of(TEXT)
    assert (scene.columns, scene.rows, scene.pixels_per_cell, scene.scale) == (6, 4, 150, "assumed")
    assert lines(scene, "wall") == [((2, 0), (2, 1)), ((2, 3), (2, 4)), ((4, 1), (5, 1))]
    assert lines(scene, "door") == [((2, 1), (2, 2))]
    assert lines(scene, "window") == [((2, 2), (2, 3))]


def test_a_lights_colour_has_its_alpha_last():
    (light,) = scene_of(TEXT).lights
    assert (light.at, light.bright, light.dim, light.color) == ((1, 1), 2, 4, "#ffaa55")


def test_the_command_may_be_missing_and_the_size_a_pair():
    bare = json.loads(TEXT.partition(" ")[2]) | {"grid": {"x": 6, "y": 4}}
    assert scene_of(bare) == scene_of(TEXT)


def test_objects_follow_their_option():
    scene = scene_of(TEXT, objects="ignore")
    assert not any(wall.object for wall in scene.walls)
    assert warned(scene) == {"objects-ignored"}


def test_a_paste_that_was_cut_short_is_called_incomplete():
    with pytest.raises(InputError, match="incomplete"):
        scene_of(TEXT[:300])
