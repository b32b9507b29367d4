"""Writing inch maps."""

from dataclasses import replace

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests.support import FIXTURES, figure, foundry, plan, scene_of
from tests.writers.exporting import read_file, rendered, wall


def text_of(source):
    return rendered(source, "inch").data.decode()


def test_an_inch_map_comes_back_whole():
    ford = read_file(FIXTURES / "ford.yaml")
    assert scene_of(text_of(ford)) == ford


@pytest.mark.parametrize(("distance", "units", "inches"), [(5, "ft", 2), (1.5, "m", 2), (10, "ft", 4), (1, "", 2)])
def test_the_table_has_the_maps_length(distance, units, inches):
    source = foundry(walls=[wall(1, 0, 0, 400, 0), wall(2, 400, 0, 400, 400)])
    source["grid"] |= {"distance": distance, "units": units}
    text = text_of(source)
    assert yaml.safe_load(text)["table"] == {"width": inches, "height": inches}
    assert f"  - {{points: [[0, 0], [{inches}, 0], [{inches}, {inches}]]}}\n" in text


@given(st.one_of(st.sampled_from(["no", "1e3", "a: b", "#x", "'", "\x85"]), st.text(min_size=1)))
def test_any_name_stays_text(name):
    scene = replace(scene_of(plan(2, 2)), name=name)
    assert yaml.safe_load(text_of(scene))["name"] == name


def test_a_figure_that_moves_gets_a_name_of_its_own():
    moves = [{"figure": "Other", "path": [[3, 3]]}]
    scene = scene_of(plan(4, 4, figures=[figure("Orc", 0, 0), figure("Other", 1, 1)], moves=moves))
    back = scene_of(text_of(replace(scene, tokens=tuple(token._replace(name="Orc") for token in scene.tokens))))
    assert ([token.name for token in back.tokens], back.moves) == (["Orc", "Orc (2)"], scene.moves)
