"""What a new user types on the command line."""

import json
import os
import subprocess
import sys

import pytest
from PIL import Image

from tests.sources.packs import PACKS, contents
from tests.support import FIXTURES, ROOT, figure, foundry, plan, run, saved

FORD = FIXTURES / "ford.yaml"
SPELLINGS = {
    "dnd5e": ["5e", "5E", "dnd", "D&D", "D&D 5e", "dnd-5e", "dnd5", "5th edition", "Dungeons & Dragons"],
    "pf1e": ["pf1", "Pathfinder 1e", "pathfinder1", "Pathfinder 1st edition"],
    "pf2e": ["PF2", "pathfinder2e", "Pathfinder 2", "pathfinder second edition"],
    "13th-age": ["13thage", "13th Age", "13a", "13th"],
    "fabula": ["Fabula Ultima", "fabula-ultima"],
    "cyno": ["Cyno's Role-Play", "cynos"],
}


@pytest.mark.parametrize("game", SPELLINGS)
def test_a_game_answers_to_its_usual_names(game, tmp_path):
    source = saved(tmp_path / "a.json", foundry())
    for spelling in SPELLINGS[game]:
        assert json.loads(run("convert", source, "--rules", spelling).stdout)["rules"]["name"] == game


def test_those_names_work_wherever_a_game_is_named(tmp_path):
    source = saved(tmp_path / "a.json", plan(9, 9, figures=[figure("Ash", 0, 0, stats={"5e": {"speed": 10}})]))
    saved(tmp_path / "a.notes.yaml", "defaults: {rules: house.toml}")
    saved(tmp_path / "house.toml", 'extends = "D&D 5e"')
    assert json.loads(run("convert", source).stdout)["tokens"][0]["allowance"] == 10
    assert run("rules", "5e").stdout == run("rules", "dnd5e").stdout


@pytest.mark.parametrize(("name", "advice"), [("pathfinder", "pf1e or pf2e"), ("4e", "choose from"), ("&", "choose")])
def test_a_name_that_leaves_the_game_in_doubt_is_refused(name, advice):
    result = run("convert", FORD, "--rules", name)
    assert (result.exit_code, advice in result.stderr) == (2, True)


@pytest.mark.parametrize(("name", "kind"), [("a.jpg", "JPEG"), ("a.JPEG", "JPEG"), ("a.webp", "WEBP")])
def test_a_jpeg_or_webp_is_the_same_picture_and_is_never_taken_for_art_or_a_map(name, kind, tmp_path):
    source = saved(tmp_path / "in/a.json", foundry())
    assert run("convert", source, "-o", tmp_path / "first.png", "-o", source.with_name(name)).exit_code == 0
    with Image.open(source.with_name(name)) as image, Image.open(tmp_path / "first.png") as exact:
        assert (image.format, image.size) == (kind, exact.size)
    run("convert", source, "-o", tmp_path / "second.png")
    assert (tmp_path / "second.png").read_bytes() == (tmp_path / "first.png").read_bytes()
    source.with_name(name).rename(source.with_name(f"4x4 {name}"))
    assert len(json.loads(run("scenes", source.parent, "--json").stdout)["scenes"]) == 1


def test_every_output_is_written_and_the_map_is_summed_up_once(tmp_path):
    result = run("convert", FORD, "-o", tmp_path / "a.json", "-o", tmp_path / "a.svg", "-o", "-")
    assert (sorted(contents(tmp_path)), contents(tmp_path)["a.json"]) == (["a.json", "a.svg"], result.stdout_bytes)
    assert (result.stderr.count("Wrote"), result.stderr.count("Ambush at the ford:")) == (2, 1)


def test_formats_go_with_outputs_in_order_or_into_one_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = "convert", PACKS / "module", "--jobs", 1
    run(*command, "--to", "inch", "-o", "a", "--to", "board", "-o", "b", "--report", "report.json")
    assert {name[0] + name[-4:] for name in contents(tmp_path)} == {"ayaml", "bjson", "rjson"}
    assert len(json.loads((tmp_path / "report.json").read_text())["scenes"]) == 4
    assert (run(*command, "--to", "inch", "--to", "board", "-o", "c/").exit_code, len(contents(tmp_path / "c"))) == (
        0,
        4,
    )
    assert run(*command, "--to", "inch", "--to", "board", "-o", "d.json").exit_code == 2
    assert run(*command, "--to", "inch", "--to", "board", "-o", "e", "-o", "f", "-o", "g").exit_code == 2


def test_one_output_does_not_replace_the_picture_of_another(tmp_path):
    result = run("convert", FORD, "-o", tmp_path / "a.xml", "-o", tmp_path / "a.png", "--force")
    assert (result.exit_code, "two of this run's outputs" in result.stderr) == (1, True)


TURNING = "\u202e\u202b\u2067\u200f\u061c"


def test_a_name_cannot_turn_the_terminals_text_round(tmp_path):
    figures = [figure(f"Ash{TURNING}", 0, 0), figure("Bree", 3, 3)]
    source = saved(tmp_path / f"in/a{TURNING}.json", plan(4, 4, figures=figures, name=f"Cave{TURNING}"))
    saved(tmp_path / f"in/b{TURNING}.dd2vtt", "{")
    for arguments in (
        ("convert", source, "--preview"),
        ("convert", source.parent, "-o", tmp_path / "out"),
        ("scenes", source.parent),
        ("check", source.parent),
        ("measure", source, "A1", "Bree"),
    ):
        result = run(*arguments)
        said = result.stderr if arguments[0] == "convert" else result.output
        assert said and set(said).isdisjoint(TURNING)


@pytest.mark.skipif(os.name != "posix", reason="it needs a pseudo-terminal")
def test_json_on_a_terminal_has_those_characters_escaped(tmp_path):
    source, (screen, terminal) = saved(tmp_path / "a.json", foundry(name=f"Cave{TURNING}")), os.openpty()
    command = [sys.executable, "-m", "converter", "scenes", source, "--json"]
    subprocess.run(command, stdout=terminal, cwd=ROOT, check=True)
    shown = os.read(screen, 10_000)
    os.close(screen), os.close(terminal)
    assert (shown.isascii(), json.loads(shown)["scenes"][0]["name"]) == (True, f"Cave{TURNING}")
