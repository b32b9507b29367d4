"""The names of a batch's outputs."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pathvalidate import is_valid_filename

from converter.batch.destination import output_paths, safe_name


class Scene(SimpleNamespace):
    __hash__, __eq__ = object.__hash__, object.__eq__


def named(*stems, reserved=()):
    scenes = [Scene(stem=stem, folders=()) for stem in stems]
    return [path.stem for path in output_paths(scenes, Path("out"), ".html", reserved).values()]


@pytest.mark.parametrize(
    ("name", "safe"),
    [
        ("Höhle v1.2", "Höhle v1.2"),
        ("洞窟", "洞窟"),
        ('Act 1: "Who?"', "Act 1_ _Who__"),
        ("../../up", "_.._up"),
        ("C:\\Windows", "C__Windows"),
        ("con", "con_"),
        ("NUL.old", "NUL_.old"),
        (" The end... ", "The end"),
        ("two\nlines", "two lines"),
        ("..", "scene"),
    ],
)
def test_names_are_safe_on_windows(name, safe):
    assert safe_name(name) == safe


def test_names_clash_in_any_letter_case_or_spelling_of_an_accent():
    assert named("Cave", "cave", "Caf\u00e9", "Cafe\u0301", "a?", "a*") == [
        "Cave",
        "cave-2",
        "Café",
        "Café-2",
        "a_",
        "a_-2",
    ]


def test_a_scene_keeps_a_name_that_numbering_would_have_taken():
    assert named("Cave", "Cave", "Cave-2") == ["Cave", "Cave-3", "Cave-2"]


def test_a_reserved_name_is_left_free():
    assert named("Index", reserved=["index"]) == ["Index-2"]


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(
    st.lists(
        st.text("aA./\\: -2\0\n*é\u202e", max_size=5)
        | st.sampled_from(["CON", "aux.", "COM1 .x"])
        | st.just("é" * 300),
        max_size=8,
    )
)
def test_any_names_give_valid_and_distinct_files_inside_the_folder(stems):
    paths = output_paths([Scene(stem=stem, folders=()) for stem in stems], Path("out"), ".board.json").values()
    assert len({path.name.casefold() for path in paths}) == len(stems)
    assert all(path.parent == Path("out") and is_valid_filename(path.name, "universal") for path in paths)
