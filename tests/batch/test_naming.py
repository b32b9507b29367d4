"""The names of a batch's outputs."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pathvalidate import is_valid_filename

from converter.outputs import naming
from converter.outputs.naming import output_names, safe_name
from converter.writers.foundry import module


class Scene(SimpleNamespace):
    __hash__, __eq__ = object.__hash__, object.__eq__


def named(*stems, reserved=()):
    scenes = [Scene(stem=stem, folders=()) for stem in stems]
    return list(output_names(scenes, reserved).values())


@pytest.mark.parametrize(
    ("name", "safe"),
    [
        ("Höhle v1.2", "Höhle v1.2"),
        ("洞窟", "洞窟"),
        ('Act 1: "Who?"', "Act 1_ _Who__"),
        ("../../up", "_.._up"),
        ("C:\\Windows", "C__Windows"),
        ("con", "con_"),
        ("CONIN$", "CONIN$_"),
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
    paths = [Path("out", f"{name}.board.json") for name in named(*stems)]
    assert len({path.name.casefold() for path in paths}) == len(stems)
    assert all(path.parent == Path("out") and is_valid_filename(path.name, "universal") for path in paths)


def test_a_scene_keeps_the_name_that_it_had_and_no_other_gets_it():
    new, old = Scene(stem="Cave", folders=("a",)), Scene(stem="cave", folders=("a",))
    names = output_names([new, old], reserved=["a/cave-2"], kept={old: "a/cave"})
    assert list(names.values()) == ["a/Cave-3", "a/cave"]


def test_numbering_namesakes_looks_at_each_name_a_few_times(monkeypatch):
    looked_at = []
    monkeypatch.setattr(naming, "name_key", lambda name: looked_at.append(name) or name)
    assert named(*["Cave"] * 500)[-1] == "Cave-500"
    assert len(looked_at) <= 6 * 500


def test_ids_for_a_modules_namesakes_take_a_few_tries_each(monkeypatch):
    tried, id_from = [], module.id_from
    monkeypatch.setattr(module, "id_from", lambda key: tried.append(key) or id_from(key))
    module.Module("maps", [module.SceneSource("Cave")] * 500)
    assert 500 <= len(tried) <= 3 * 500
