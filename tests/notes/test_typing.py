"""Notes and project files as people type them: the clean file's result, or a message that names the cause."""

import shutil

import pytest

from converter.errors import InputError
from converter.notes import tokens
from converter.project.file import Project
from tests.notes.buildings import Desk, by_floor, noted, notes_for, picture, told
from tests.support import FIXTURES, saved

TOO_LONG = "x" * 300


def contents(scene):
    keys = "floor_elevation", "tokens", "lights", "lighting", "areas", "landings"
    return {name: [getattr(floor, key) for key in keys] for name, floor in by_floor(scene).items()}


@pytest.fixture
def inn(tmp_path):
    picture(tmp_path / "maps/new.png")
    return shutil.copy(FIXTURES / "inn.json", tmp_path / "inn.json")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r'floors: [{map: "maps\new.png"}]', "line 1, floors.0..map: .* single quotes"),
        ("ambient: night", "'night' is not allowed; choose from"),
        ("lights: [{at: Cellar/F5, floor: Gallery}]", "another floor than the rest of its entry"),
        ("tokens: {Ash: {at: Cellar/F5, floor: Gallery}}", "another floor than the rest of its entry"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(text, cause, inn):
    with pytest.raises(InputError, match=cause):
        noted(inn, text)


CLEAN = """\
floors: [{name: Bob's room, map: maps/new.png, elevation: -30}]  # Zoë's
ambient: dark
tokens:
  Ash: {at: Bob's room/C3, hidden: true}
lights: [{at: Cellar/F5, bright: 7.5, lit: false}]
terrain: [{cells: Cellar/F5, kind: difficult}]
stairs: [{from: F3, to: Cellar/F5}]
"""


@pytest.mark.parametrize(
    ("changes", "encoding"),
    [
        ({"\n": "\r\n"}, "utf-8-sig"),
        ({"\n": "\r\n"}, "utf-16"),
        ({"Ash": "\u201cAsh\u201d", "dark": "\u201cdark\u201d", "maps/new.png": "\u201cmaps/new.png\u201d"}, "cp1252"),
        ({"at: Bob's": "at: Bob\u2019s", "-30": "\u201330 ft"}, "utf-8"),
        ({"Cellar/F5": "cellar\\f5", "7.5": '"7,5 feet"', "false": "no", "true": "On"}, "utf-8"),
    ],
)
def test_a_typed_file_is_as_the_clean_one_before_and_after_a_change(changes, encoding, inn):
    notes_for(twin := shutil.copy(inn, inn.with_name("twin.json")), CLEAN)
    clean, typed = Desk(twin), CLEAN
    for old, new in changes.items():
        typed = typed.replace(old, new)
    notes_for(inn, "").write_bytes(typed.encode(encoding))
    desk = Desk(inn)
    assert contents(desk.scene) == contents(clean.scene)
    for one in (desk, clean):
        one.do("Bob's room", tokens.set_tokens, {one.id_of("Ash"): {"dead": True}})
    assert contents(desk.scene) == contents(clean.scene) and "# Zoë's" in desk.text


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
