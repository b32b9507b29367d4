"""A file as people really save or type it reads like a clean one, or the message names the cause."""

import codecs
import json

import pytest

from converter.errors import InputError
from converter.files.syntax import parse
from tests.support import FIXTURES, board_of, run, saved, scene_of

CLEAN = """name: Höhle
table: {width: 6, height: 4.5}
walls:
  - {kind: secret-door, points: [[1, 1], [1, 2]], open: false, height: 3}
figures:
  - {name: Ash, at: [2.25, 1.25], side: friendly, stats: {speed: 6.25, dexterity: 8}}
"""
AS_TOML = """name = "Höhle"
[table]
width = 6
height = 4.5
[[walls]]
kind = "secret-door"
points = [[1, 1], [1, 2]]
height = 3
[[figures]]
name = "Ash"
at = [2.25, 1.25]
side = "friendly"
stats = {speed = 6.25, dexterity = 8}
"""
AS_JSON = json.dumps(
    {
        "name": "Höhle",
        "table": {"width": "6", "height": 4.5},
        "feet_per_inch": None,
        "walls": [{"kind": "secret-door", "points": [[1, 1], [1, 2]], "height": 3}],
        "figures": [
            {"name": "Ash", "at": [2.25, 1.25], "side": "friendly", "stats": {"speed": "6,25", "dexterity": 8.0}}
        ],
    },
    indent="\t",
)


@pytest.mark.parametrize(
    "text",
    [
        AS_TOML,
        AS_JSON,
        "# A comment\n---\n" + CLEAN,
        CLEAN.replace("width: 6", 'width: 6"').replace("4.5", "4.5 in").replace("height: 3", "height: 3 ft"),
        CLEAN.replace("secret-door", "Secret Door").replace("friendly", "FRIENDLY").replace("table", "Table"),
        CLEAN.replace("dexterity: 8", "Dexterity: d8").replace("false", "No").replace("6.25", '"6,25"'),
        f"```yaml\n{CLEAN}```\n",
        f"\n```\n{AS_JSON}\n```",
        CLEAN.replace(": ", ":\xa0").replace("  -", "\xa0\xa0-"),
        AS_TOML.replace(" = ", "\xa0=\xa0").replace("\n", "\r"),
        CLEAN.replace("friendly", "\uff46riendly").replace("height: 3", "height: 3 \uff46\uff54"),
        CLEAN + "areas:\nmoves: null\n",
    ],
)
def test_other_spellings_give_the_same_board(text):
    assert board_of(text) == board_of(CLEAN)


SAVINGS = {
    "mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "utf-16-bare": lambda text: text.encode("utf-16-le"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize(
    "text",
    [CLEAN, AS_TOML, (FIXTURES / "guardhouse.json").read_text("utf-8").replace("Bree", "Zoë")],
    ids=["yaml", "toml", "foundry"],
)
def test_other_encodings_give_the_same_bytes(text, saving, tmp_path):
    odd = tmp_path / "Ünï cödé" / "MY MAP.TXT"
    odd.parent.mkdir()
    odd.write_bytes(SAVINGS[saving](text))
    assert run("convert", odd).stdout == run("convert", saved(tmp_path / "clean.yaml", text)).stdout != ""


@pytest.mark.parametrize("name", ["No", "007", "1.10", "1e3", "2024-01-01", "12:30", "on"])
def test_a_yaml_name_stays_as_typed(name):
    assert scene_of(CLEAN.replace("name: Ash", f"name: {name}")).tokens[0].name == name


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN.replace("[2.25, 1.25]", "[2,25, 1,25]"), r"line 6, figures\[0\]\.at: .* decimal comma"),
        (CLEAN.replace("6.25", "6,25"), "line 6.*decimal comma"),
        (CLEAN.replace("width: 6", 'width: "1,000"'), "line 2.*decimals or thousands"),
        (CLEAN + "name: Again\n", "line 7: the key 'name' is repeated"),
        (CLEAN + "Name: Again\n", "line 7.*'name' is repeated"),
        (AS_JSON.replace('"feet_per_inch"', '"name"'), "line 7: the key 'name' is repeated"),
        (AS_TOML.replace("height = 4.5", "width = 4.5"), "line 4.*repeated"),
        (CLEAN.replace("figures", "figurs"), "line 5.*did you mean 'figures'"),
        (CLEAN.replace("secret-door", "dor"), "line 4.*did you mean 'door'"),
        (CLEAN.replace("width: 6", "width: 6 cm"), "should be in inches"),
        (CLEAN.replace("width: 6", "width: .nan"), "is not a number"),
        (CLEAN.replace("  - {kind", "\t- {kind"), "line 4.*spaces, not tabs"),
        (CLEAN.replace("dexterity: 8", "dexterty: 8"), "stats of 'Ash'.*did you mean 'dexterity'"),
        (CLEAN.replace("dexterity: 8", "dexterity: d7"), "choose from 6, 8, 10, 12"),
        (CLEAN + "moves: [{figure: Ahs, path: [[1, 1]]}]", "line 7.*did you mean 'Ash'"),
        (CLEAN + "areas: [{kind: open}]", "'points' is missing"),
        (CLEAN + "version: 2\n", "version 2 inch map.*up to version 1"),
        (CLEAN.replace("[2.25, 1.25]", "[1e14, 1]"), "limit of 1,000,000"),
        (CLEAN.replace("table", "tabel"), "line 2.*did you mean 'table'"),
        (CLEAN.replace("side: friendly", "facing: east"), "is not a number of degrees"),
        ("// mine\n" + AS_JSON, "line 1.*not valid JSON.*comment"),
        ("", "is empty"),
        ("[1, 2]", "not a map"),
        ('{"table": ' + "[" * 50_000, "nested deeper|incomplete"),
        ("table: " + "[" * 500 + "]" * 500, "nested deeper than the limit of 100"),
    ],
)
def test_the_message_names_the_cause(text, words):
    with pytest.raises(InputError, match=words):
        board_of(text)


def test_yaml_anchors_work_but_cannot_multiply_without_end():
    shared = CLEAN.replace("stats: {", "stats: &fast {") + "  - {name: Bo, at: [3, 3], stats: {<<: *fast, speed: 2}}\n"
    assert scene_of(shared).tokens[1].stats == {"speed": "2", "dexterity": "8"}
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))
    with pytest.raises(InputError, match="YAML aliases"):
        scene_of(CLEAN + bomb)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("“Ash”: {name: \u2018Kel\u2019s, too\u2019, at: [„F7“]}", {"Ash": {"name": "Kel\u2019s, too", "at": ["F7"]}}),
        ("a:\r\n  - “Ash” # “so”\r\n  - “Bo”\r\n", {"a": ["Ash", "Bo"]}),
        ("name = “Ash”", {"name": "Ash"}),
        ("a: \"Ash, “Red”, Orc\"\nb: 'x: “y”, z'", {"a": "Ash, “Red”, Orc", "b": "x: “y”, z"}),
        (
            "a: Ash “Red”\nb: “Red” Ash\nc: “Red” or “Blue”",
            {"a": "Ash “Red”", "b": "“Red” Ash", "c": "“Red” or “Blue”"},
        ),
    ],
)
def test_curly_quotes_round_a_whole_key_or_value_are_quotes(typed, meant):
    assert parse(typed, typed=True) == meant


def test_a_programs_curly_quotes_are_text():
    assert parse("name: “The Pit”") == {"name": "“The Pit”"}


@pytest.mark.parametrize(
    ("slip", "advice"),
    [
        (CLEAN.replace("[[1, 1], [1, 2]]", "[1, 1, 1, 2]"), "each point needs brackets of its own"),
        (CLEAN.replace("- {kind", "{kind"), "start each entry with '- '"),
    ],
)
def test_a_list_of_the_wrong_shape_is_one_fault(slip, advice):
    with pytest.raises(InputError, match=advice) as caught:
        scene_of(slip)
    assert not caught.value.others
