import copy
import json
import random
import tomllib

import pytest
from jsonschema import Draft202012Validator

from converter.files.schema import passes_quickly, schema_named, validate
from converter.games import BUILT_IN, built_in_text
from tests.support import FIXTURES, ROOT, run, saved


@pytest.fixture(scope="module")
def board():
    return json.loads(run("convert", FIXTURES / "ford.yaml").stdout)


@pytest.mark.parametrize("file", sorted((ROOT / "schemas").glob("*.json")), ids=lambda file: file.name)
def test_each_schema_is_a_described_draft_2020_12_schema(file):
    schema = json.loads(file.read_text("utf-8"))
    Draft202012Validator.check_schema(schema)
    assert schema["$schema"].endswith("2020-12/schema") and schema["description"]


@pytest.mark.parametrize("name", [*BUILT_IN, "base"])
def test_each_built_in_rule_file_passes_its_schema(name):
    assert Draft202012Validator(schema_named("rules")).is_valid(tomllib.loads(built_in_text(name)))


@pytest.mark.parametrize("game", BUILT_IN)
def test_every_games_board_passes_jsonschema_itself(game):
    written = json.loads(run("convert", FIXTURES / "guardhouse.json", "--rules", game).stdout)
    assert Draft202012Validator(schema_named("board")).is_valid(written)


@pytest.mark.parametrize(
    ("spoil", "place"),
    [
        (lambda board: board.pop("steps"), "'steps' is missing"),
        (lambda board: board.update(version=4), "version 4 board, and this vttgrid reads up to version 3"),
        (lambda board: board.update(version=2), "'shape' is missing"),
        (lambda board: board["grid"].update(shape="hex-rows"), "hexes need version 2"),
        (lambda board: board.update(extra=1), "'extra' is not a known key"),
        (lambda board: board["terrain"].pop(), "terrain: should have 24 rows"),
        (lambda board: board["terrain"].__setitem__(0, "?" * 36), "terrain[0]"),
        (lambda board: board["steps"].__setitem__(0, "ff"), "steps: should have"),
        (lambda board: board["tokens"][0]["targets"][0].update(sight="dim"), "targets[0].sight"),
        (lambda board: board["tokens"][0]["targets"][0].update(band="near"), "targets"),
        (lambda board: board["tokens"][0]["targets"].pop(), "every other token"),
        (lambda board: board["tokens"][0].update(cell=[99, 0]), "off the grid"),
        (lambda board: board["scene"]["walls"][0].update(kind="moat"), "scene.walls[0].kind"),
    ],
)
def test_a_wrong_board_fails(board, spoil, place, tmp_path):
    wrong = copy.deepcopy(board)
    spoil(wrong)
    result = run("validate", saved(tmp_path / "good.json", board), saved(tmp_path / "wrong.json", wrong))
    assert (result.exit_code, "a valid board" in result.stdout) == (1, True)
    assert "wrong.json" in result.stderr and place in result.stderr


def test_the_fast_path_agrees_with_jsonschema(board):
    small = board | {
        "tokens": [board["tokens"][0] | {"reach": [[1, 2, 3]]}],
        "edges": board["edges"][:2],
        "elevation": [[0]],
    }
    authority, rng, verdicts = Draft202012Validator(schema_named("board")), random.Random(1), []
    for _ in range(60):
        changed = node = copy.deepcopy(small)
        while True:
            key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
            if not (node[key] and isinstance(node[key], dict | list) and rng.random() < 0.85):
                break
            node = node[key]
        node[key] = rng.choice([None, -1, 1.5, 2, 2.0, "", "wall", [], {}, True, [1, 2]])
        verdicts.append(authority.is_valid(changed))
        assert passes_quickly(changed, "board") == verdicts[-1]
    assert True in verdicts and False in verdicts


def test_jsonschema_has_the_last_word(board, monkeypatch):
    monkeypatch.setattr("converter.files.schema.passes_quickly", lambda value, name: False)
    assert validate(board, "board") is None


@pytest.mark.parametrize("name", ["notes", "project"])
def test_each_key_that_a_gm_types_is_described(name):
    schema = schema_named(name)

    def is_described(key):
        return "description" in key or ("$ref" in key and is_described(schema["$defs"][key["$ref"].split("/")[-1]]))

    def undescribed(node):
        if isinstance(node, dict) and node.get("additionalProperties") is False:
            yield from (key for key, inner in node["properties"].items() if not is_described(inner))
        for inner in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
            yield from undescribed(inner)

    assert list(undescribed(schema)) == []
