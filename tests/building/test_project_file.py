"""The project file, as people type it."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.building.projects import BOARDS, board, build, shown_files, write_project
from tests.support import FIXTURES, foundry, plan, run, saved

DOOR = {"c": [100, 0, 100, 100], "door": 1}


def test_with_no_project_file_it_says_how_to_get_one_and_the_starter_builds(project):
    Path("vttgrid.toml").rename("vttgrid.toml.txt")
    assert "should have no .txt" in build(status=1)
    Path("vttgrid.toml.txt").unlink()
    assert "`vttgrid init` writes a starter" in build(status=1)
    assert "no such folder" in build("nowhere", status=1)
    assert run("init").exit_code == 0
    build()
    assert {"prep/index.html", "prep/maps/cave.html", "handouts/maps/crypt.png"} <= shown_files().keys()
    assert (run("init", "--rules", "5e").exit_code, run("init", "--rules", "5e", "--force").exit_code) == (1, 0)


def test_a_starter_elsewhere_names_its_sources_from_there_and_its_comments_are_valid(project):
    source = saved(Path("Tom's Höhlen/a.json"), foundry()).parent
    run("init", "week 1", "--source", source, "--rules", "D&D")
    file = Path("week 1/vttgrid.toml")
    saved(file, re.sub(r"(?m)^# (?=\[|\w+ = )", "", file.read_text("utf-8")))
    build(file)
    assert {"prep/a.html", "exports/a.dd2vtt", "my-maps.zip"} <= shown_files(file.parent).keys()
    assert "D&amp;D 5th edition" in Path("week 1/prep/a.html").read_text("utf-8")


def test_the_stored_sample_still_builds(tmp_path):
    folder = shutil.copytree(FIXTURES / "version-1", tmp_path / "stored")
    assert build(folder).endswith("Made 3 outputs.\n")
    result = json.loads((folder / "boards/keep.board.json").read_bytes())
    assert (result["rules"]["options"]["dead-tokens"], result["tokens"][-1]["name"]) == (True, "Bree")
    assert all(wall.get("open") for wall in result["scene"]["walls"] if "door" in wall["kind"])
    assert "Ogre" not in (folder / "handouts/keep.svg").read_text("utf-8")


def test_an_output_overrules_the_project_and_a_scene_both_while_tokens_and_options_add_up(project):
    more = """rules = "5e"
option = {heights = false}
token = "A@A1"
doors = "open"
[scenes."Cr*"]
doors = "open"
token = ["B@B1"]
option = "dead-tokens=true"
[scenes.cave]
rules = "pf2e"
[scenes.Cryp]
"""
    for name in ("cave", "crypt"):
        saved(Path(f"maps/{name}.json"), foundry(name=name.title(), walls=[DOOR]))
    write_project('{output = "boards", doors = "closed"}', more=more)
    assert """[scenes."Cryp"] fits no scene; did you mean 'Crypt'?""" in build()

    def facts(name):
        rules, scene = board(name)["rules"], board(name)["scene"]
        options = rules["options"]["heights"], rules["options"]["dead-tokens"]
        return rules["name"], *options, len(scene["tokens"]), scene["walls"][0].get("open", False)

    assert (facts("cave"), facts("crypt")) == (("pf2e", True, False, 1, False), ("dnd5e", False, True, 2, True))


def test_one_file_takes_one_scene(project):
    write_project('{output = "a.svg", scene = "cave"}', '{output = "b.svg"}', '{output = "c/", scene = "cavve"}')
    said = build(status=1)
    assert ("b.svg: is one file, and there are 2 scenes" in said, "did you mean 'Cave'" in said) == (True, True)
    assert [name for name in shown_files() if "/" not in name and name != "vttgrid.toml"] == ["a.svg"]


def test_flags_keep_their_names_and_their_loose_spellings(project):
    saved(Path("maps/cave.notes.yaml"), "tokens: {A: {at: A1}}")
    text = """\
Sources = ['maps\\c*.json']
No_Notes = "yes"
repair = false
FROM = "Foundry"
cell = "2.5 ft"
[outputs]
To = "Board"
output = 'boards\\'
"""
    Path("vttgrid.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    build()
    assert (board("cave")["scene"]["tokens"], board("crypt")["grid"]["columns"]) == ([], 10)


WRONG = """\
sources = ["maps\\new"]  # wrong
rules = "pathfinder"  # wrong
gap = 3  # wrong
force = true  # wrong
[[outputs]]
to = "pgn"  # wrong
output = "a/"
[[outputs]]
output = "b/"
rules = "cyno"
option = {diagonals = "none"}  # wrong
notes = "absent.yaml"  # wrong
[[outputs]]  # wrong
to = "png"
[[outputs]]
output = "map.gif"  # wrong
[[outputs]]
to = "foundry-module"
output = "."  # wrong
[[outputs]]
output = "b"  # wrong
[scenes."Crypt*"]
doors = "ajar"  # wrong
token = "Ash"  # wrong
"""


def test_every_fault_is_listed_with_its_line_before_anything_is_made(project):
    saved(Path("vttgrid.toml"), WRONG)
    before, wrong = shown_files(), [n for n, line in enumerate(WRONG.splitlines(), 1) if line.endswith("# wrong")]
    for said in (build(status=1), run("validate", "vttgrid.toml").stderr):
        assert [int(re.match(r"error: vttgrid.toml: line (\d+)", line)[1]) for line in said.splitlines()] == wrong
    assert shown_files() == before


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('version = 2\nsources = "maps"\nnew = 1', "version 2 project file, and this vttgrid reads up to version 1"),
        ('sources = ["C:\\Users\\me"]', "write a path with / in place of \\"),
        ("sources = \u201cmaps", "straight quotes"),
        ('sources = "maps"\noutputs = []', "needs at least 1"),
        ('[[outputs]]\noutput = "a/"\nsources = "maps"', "above the first heading"),
        ("", "is empty"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(text, words, project):
    saved(Path("vttgrid.toml"), text)
    assert words in run("build").stderr


def test_validate_knows_it_under_any_name_and_convert_passes_it_over(project):
    other = shutil.copy(write_project(BOARDS), "maps/other.toml")
    assert run("validate", "vttgrid.toml", other).stdout.count("a valid project file") == 2
    assert "`vttgrid build`" in run("convert", other).stderr
    saved(Path("a.json"), plan(4, 4))
    assert "Converted 3 scenes" in run("convert", ".", "-o", "out", "--jobs", 1).stderr
