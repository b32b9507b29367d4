"""One run lists all that is wrong in a typed file, each fault with its line."""

import json
import re

import pytest

import converter
from tests.support import FIXTURES, plan, run, saved

INCH_MAP = """\
table: {width: 24, height: 18}
walls:
  - {kind: dor, open: true, points: [[1, 1], [2, 2]]}  # wrong
  - {points: [[1, 1], [2, x]]}  # wrong
  - {points: [[1, 1], [2, 2]]}
  - {points: [[1, 1], [2, 2]], open: true}  # wrong
  - {pionts: [[1, 1], [2, 2]]}  # wrong
  - {kind: window, points: [[1, 1], [2, 2]], cover: true}  # wrong
figures:
  - {name: Ash, at: [3,25, 4]}  # wrong
  - {name: Bree, at:F7}  # wrong
  - name: Cy
    at: [5, 5]
    colour: red  # wrong
    stats:
      agilty: 3  # wrong
      Speed: fast  # wrong
      dnd5e:
        sped: 30  # wrong
moves:
  - {figure: Ash, path: [[1, 1]]}
  - {figure: Cy, pace: sprint, path: [[1, 1]]}  # wrong
"""
NOTES = """\
defaults:
  rules: pathfinder  # wrong
  scale: big  # wrong
tokens:
  Wolf:
    at: ZZ  # wrong
    side: evil  # wrong
    stats: {brwn: 2}  # wrong
  Skeleton: {count: 4}  # wrong
terrain:
  - {cells: A1, kind: mud}  # wrong
  - {cells: "1A!", kind: difficult}  # wrong
dors: []  # wrong
scenes:
  Ambush at the ford:
    cell: wide  # wrong
    walls:
      - {points: [[1, 1]]}  # wrong
      - {points: [[1, 1], [2, 2]], height: 3 furlongs}  # wrong
"""
TOML_NOTES = """\
[tokens."Old Tom"]
side = "evil"  # wrong
[[terrain]]
cells = "A1"
kind = "difficult"
[[terrain]]  # wrong
cells = "A2"
[[terrain]]
cells = [
  "A3",
]
kind = "mud"  # wrong
[[terrain]]
name = "x = 1"
cells = "?"  # wrong
kind = "open"
"""
RULES = """\
extends = "genesys"
titel = "x"  # wrong
[options]
hieghts = false  # wrong
dead-tokens = "perhaps"  # wrong
[stats.luck]
default = "many"  # wrong
[movement]
corners = "round"  # wrong
allowance = {stat = "sped"}  # wrong
[bands.short]
up_to = "far"  # wrong
"""
FORD = FIXTURES / "ford.yaml"


def lines_blamed(result, file):
    pattern = rf"error: {re.escape(str(file))}: line (\d+), .*"
    return [int(re.fullmatch(pattern, line)[1]) for line in result.stderr.splitlines()]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "name", "use"),
    [
        (INCH_MAP, "a.yaml", []),
        (NOTES, "a.notes.yaml", [FORD, "--notes"]),
        (TOML_NOTES, "a.notes.toml", [FORD, "--notes"]),
        (RULES, "a.toml", [FORD, "--rules"]),
    ],
    ids=["inch map", "notes", "notes in TOML", "rules"],
)
def test_each_wrong_line_is_listed_once_and_no_other(text, name, use, line_end, tmp_path):
    (file := tmp_path / name).write_bytes(text.replace("\n", line_end).encode())
    wrong = [number for number, line in enumerate(text.splitlines(), 1) if line.endswith("# wrong")]
    for result in (run("validate", file), run("convert", *use, file)):
        assert (result.exit_code, lines_blamed(result, file)) == (1, wrong)


def test_a_batch_and_the_library_list_them_too(tmp_path):
    file = saved(tmp_path / "in/a.yaml", INCH_MAP)
    saved(tmp_path / "in/b.json", plan(4, 4))
    for command in (["convert", "-o", tmp_path / "out"], ["check"]):
        assert len(lines_blamed(run(*command, file.parent, "-q", "--jobs", 1), file)) == INCH_MAP.count("# wrong")
    with pytest.raises(converter.InputError) as caught:
        converter.read(file)
    assert (caught.value.place, len(str(caught.value).splitlines())) == ("line 3, walls[0].kind", 9)


def test_a_flood_of_faults_is_cut_short(tmp_path):
    for wall in ({"points": []}, {"points": [[0, 0], [1, 1]], "open": True}):
        said = run("validate", saved(tmp_path / "a.json", json.dumps(plan(4, 4, [wall] * 500), indent=1))).stderr
        assert (len(said.splitlines()), said.endswith("may have more faults; mend these, and try again\n")) == (
            51,
            True,
        )


def test_a_line_break_in_a_key_starts_no_line_of_its_own(tmp_path):
    assert len(run("validate", saved(tmp_path / "a.json", plan(4, 4) | {"a\nb": 1})).stderr.splitlines()) == 1
