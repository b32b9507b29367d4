"""Notes and project files as people type them: the clean file's result, or a message that names the cause."""

import shutil

import pytest

from converter.errors import InputError
from converter.project.file import Project
from tests.notes.buildings import noted, picture, told
from tests.support import FIXTURES, saved

TOO_LONG = "x" * 300


@pytest.fixture
def inn(tmp_path):
    picture(tmp_path / "maps/new.png")
    return shutil.copy(FIXTURES / "inn.json", tmp_path / "inn.json")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r'floors: [{map: "maps\new.png"}]', "line 1, floors.0..map: .* single quotes"),
        ("lights: [{at: Cellar/F5, floor: Gallery}]", "another floor than the rest of its entry"),
        ("tokens: {Ash: {at: Cellar/F5, floor: Gallery}}", "another floor than the rest of its entry"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(text, cause, inn):
    with pytest.raises(InputError, match=cause):
        noted(inn, text)


def test_a_map_is_named_as_windows_shows_it(inn):
    assert not told(noted(inn, r"floors: [{map: Maps\NEW.png}]"), "floor-missing")
    assert "with its ending" in told(noted(inn, "floors: [{map: maps/new}]"), "floor-missing")[0]


@pytest.mark.parametrize("key", ["sources", "notes", "image", "actors", "rules", "outputs.output"])
def test_a_projects_path_that_is_too_long_is_refused_by_its_line(key, tmp_path):
    keys = {"sources": ".", "outputs.output": "out/", key: TOO_LONG}
    file = saved(tmp_path / "vttgrid.toml", "".join(f"{key} = '{value}'\n" for key, value in keys.items()))
    with pytest.raises(InputError, match=rf"line \d, {key}: .* is too long"):
        Project(file)


def test_two_stars_in_a_sources_name_are_as_one(inn):
    assert Project(saved(inn.with_name("vttgrid.toml"), "sources = '**.json'\noutputs.output = 'o/'")).sources == [inn]
