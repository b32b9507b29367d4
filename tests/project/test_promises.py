"""What has been released keeps working: names, flags, JSON keys and stored files."""

import inspect
import json

import click

import converter
from converter.cli import commands
from converter.games import BUILT_IN, built_in
from converter.readers import READERS
from converter.writers import WRITERS
from tests.project.schema_keys import keys_of, present_keys, promised_keys
from tests.support import FIXTURES, ROOT, run

SURFACE = ROOT / "tests/project/public_surface.txt"
STORED = FIXTURES / "version-1"
ENCOUNTER_CALLS = "add_token move_token remove_token set_door undo redo token board measure survey check"
ATTRIBUTES = {
    "Scene": "name columns rows cell walls areas lights tokens moves warnings floor other_floors",
    "Board": "scene rules terrain elevation steps edges standing tokens moves warnings floors",
}


def keys_in(value):
    if isinstance(value, dict):
        yield from (key for key in value if key != "options")
    for inner in [one for key, one in value.items() if key != "options"] if isinstance(value, dict) else value:
        yield from keys_in(inner) if isinstance(inner, dict | list) else ()


def surface(folder):
    """Everything public, as {heading: words}."""
    found = {
        "library": converter.__all__,
        "read": [one.name for one in READERS],
        "write": [one.name for one in WRITERS],
    }
    for name in ("read", "read_all", "annotate", "trace", "write", "Encounter"):
        found[f"converter.{name}"] = inspect.signature(getattr(converter, name)).parameters
    for name in ENCOUNTER_CALLS.split():
        found[f"Encounter.{name}"] = inspect.signature(getattr(converter.Encounter, name)).parameters
    board = converter.annotate(converter.read(FIXTURES / "ford.yaml"))
    for instance in (board.scene, board):
        name = type(instance).__name__
        found[f"converter.{name}"] = [word for word in ATTRIBUTES[name].split() if hasattr(instance, word)]
    for name, command in commands.commands.items():
        found[f"vttgrid {name}"] = [
            flag for one in command.params if isinstance(one, click.Option) for flag in one.opts
        ]
    for name in BUILT_IN:
        found[f"rules {name}"] = [*built_in(name).options, *built_in(name).stats]
    guardhouse, report = FIXTURES / "guardhouse.json", folder / "report.json"
    question = "Ash", "Ogre", "--also", "Bree", "--burst", "20ft", "--rules", "fabula", "--rules", "cyno"
    for name, *arguments in (
        ("measure", guardhouse, *question),
        ("check", guardhouse),
        ("scenes", FIXTURES / "packs/module"),
    ):
        found[f"{name} --json"] = keys_in(json.loads(run(name, *arguments, "--json").stdout))
    run("convert", guardhouse, FIXTURES / "ford.yaml", "-o", folder / "out", "--report", report)
    found["convert --report"] = keys_in(json.loads(report.read_text("utf-8")))
    return {heading: set(words) for heading, words in found.items()}


def test_the_public_surface_is_as_listed(tmp_path):
    """Never take a word from the list. Add one only when it is meant to be kept for ever."""
    listed = {}
    for line in SURFACE.read_text("utf-8").splitlines():
        heading, _, words = line.partition(":")
        listed.setdefault(heading, set()).update(words.split())
    assert surface(tmp_path) == listed


def test_each_key_of_our_formats_keeps_its_place_and_its_type():
    promised, present = promised_keys(), present_keys()
    assert promised - present == set()
    assert present - promised == set(), "if these are to be kept for ever, run `python -m tests.project.schema_keys`"


def test_a_key_that_moves_or_changes_its_type_is_noticed():
    def keys(**properties):
        return keys_of({"properties": properties, "$defs": {"wall": {"properties": {"top": {"type": "number"}}}}}, "a")

    wall, promise = {"$ref": "#/$defs/wall"}, ("a.walls[].top", "number")
    assert promise in keys(walls={"items": wall})
    assert promise not in keys(walls={}, doors={"items": wall})
    assert promise not in keys(walls={"items": {"properties": {"top": {"type": "string"}}}})


def test_each_version_1_file_is_valid():
    files = sorted(STORED.iterdir())
    kinds = [line.rpartition("a valid ")[2] for line in run("validate", *files).stdout.splitlines()]
    assert sorted(kinds) == ["board", "inch map", "notes file", "project file", "rule file"]


def test_version_1_files_still_give_the_stored_board():
    stored = json.loads((STORED / "keep.board.json").read_text("utf-8"))
    for source in ("keep.yaml", "keep.board.json"):
        board = json.loads(run("convert", STORED / source, "--rules", STORED / "house.toml").stdout)
        for key in ("name", "grid", "scene", "terrain", "elevation", "steps"):
            assert board[key] == stored[key]
        assert [one["allowance"] for one in board["tokens"]] == [7, 5, 5]
