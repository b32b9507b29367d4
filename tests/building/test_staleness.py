"""A build redoes all that is out of date, and nothing else."""

import json
import os
import shutil
from pathlib import Path

import pytest

import converter
from converter.encounter import answers, layers
from converter.outputs import making
from tests.building.projects import BOARDS, PICTURES, board, build, shown_files, write_project
from tests.sources.packs import contents, lines, zipped
from tests.support import FIXTURES, foundry, run, saved
from tests.writers.exporting import picture

CAVE, CRYPT = ["cave.board.json", "cave.svg"], ["crypt.board.json", "crypt.svg"]
ASH = {"name": "Ash", "x": 0, "y": 0, "actorId": "a"}


def actor(agility):
    return {"_id": "a", "name": "Ash", "system": {"characteristics": {"agility": {"value": agility}}}}


@pytest.mark.parametrize("to", ["board", "html", "png", "fantasy-grounds", "foundry", "roll20", "foundry-module"])
def test_it_makes_what_convert_would(to, project, worked_on):
    shutil.copy(FIXTURES / "crypt.dd2vtt", "maps/tomb.dd2vtt")
    write_project(f'{{to = "{to}", output = "out/", cell-px = 20}}', more='doors = "open"')
    build()
    run("convert", "maps", "--to", to, "-o", "other/out/", "--cell-px", 20, "--doors", "open", "--jobs", 1)
    assert contents(Path("out")) == contents(Path("other/out"))
    assert (len(worked_on()), build().startswith("Nothing was made"), worked_on()) == (3, True, [])


def test_nothing_is_redone_for_a_touch_a_comment_a_move_or_another_current_folder(project, worked_on, monkeypatch):
    saved(Path("house.toml"), 'extends = "genesys"')
    write_project(more='rules = "house.toml"')
    assert (build().endswith("Made 4 outputs.\n"), worked_on()) == (True, CAVE + CRYPT)
    before = contents(project)
    assert (build(), contents(project)) == ("Nothing was made; 4 up to date.\n", before)
    os.utime("maps/cave.json", (1, 1))
    write_project(PICTURES, BOARDS, more='rules = "./house.toml"  # ours')
    monkeypatch.chdir(project.parent)
    build(shutil.copytree(project, "elsewhere"))
    assert worked_on() == []


def test_a_change_of_the_same_size_and_time_is_seen(project, worked_on):
    build(), worked_on()
    times = (status := Path("maps/cave.json").stat()).st_atime_ns, status.st_mtime_ns
    os.utime(saved(Path("maps/cave.json"), foundry(6, name="Cave")), ns=times)
    build()
    assert (worked_on(), board("cave")["grid"]["columns"]) == (CAVE, 6)


@pytest.mark.parametrize(
    ("name", "versions", "stale"),
    [
        ("maps/cave.notes.yaml", [b"tokens: {A: {at: A1}}", b"tokens: {A: {at: B1}}"], CAVE),
        ("maps/Cave.PNG", [picture(8, 8), picture(8, 8, red_from_x=4)], ["cave.svg"]),
        ("maps/art/floor.webp", [picture(10, 8, "WEBP"), picture(10, 8, "WEBP", 4)], ["crypt.svg"]),
        ("maps/unrelated.txt", [b"a", b"b"], []),
    ],
)
def test_a_side_file_counts_when_it_comes_changes_and_goes(name, versions, stale, project, worked_on):
    saved(Path("maps/crypt.json"), foundry(5, background={"src": "worlds/w/art/floor.webp"}))
    Path("maps/art").mkdir()
    build(), worked_on()
    first = shown_files()
    for data in (*versions, None):
        Path(name).write_bytes(data) if data else Path(name).unlink()
        build()
        assert worked_on() == stale
    assert shown_files() == first


@pytest.mark.parametrize("named_by", ["project", "notes"])
def test_a_rule_file_counts_with_those_that_it_extends(named_by, project, worked_on):
    saved(Path("maps/house.toml"), 'extends = "base.toml"')
    if named_by == "notes":
        saved(Path("maps/cave.notes.yaml"), "defaults: {rules: house.toml}")
    else:
        write_project(more='[scenes.Cave]\nrules = "maps/house.toml"')
    for game in ("genesys", "dnd5e"):
        worked_on(), saved(Path("maps/base.toml"), f'extends = "{game}"'), build()
    assert (worked_on(), board("cave")["rules"]["distance_unit"]) == (CAVE, "ft")


@pytest.mark.parametrize("key", ["actors", "notes", "image"])
def test_a_file_that_the_project_names_counts(key, project, worked_on):
    versions = {
        "actors": [json.dumps(actor(agility)).encode() for agility in (2, 4)],
        "notes": [b"", b"tokens: {Ash: {side: hostile}}"],
        "image": [picture(8, 8), picture(9, 9)],
    }
    write_project(more=f'[scenes.Cave]\n{key} = "maps/side"')
    for data in versions[key]:
        worked_on(), Path("maps/side").write_bytes(data), build()
    assert worked_on() == CAVE


def test_an_option_counts_where_it_holds_and_our_version_everywhere(project, worked_on, monkeypatch):
    build(), worked_on()
    write_project(BOARDS, PICTURES.replace("}", ", players = true}"))
    assert (build(), worked_on())[1] == ["cave.svg", "crypt.svg"]
    write_project(BOARDS, PICTURES.replace("}", ", players = true}"), more='[scenes."cr*"]\ndoors = "open"')
    assert (build(), worked_on())[1] == CRYPT
    monkeypatch.setattr(converter, "__version__", "9")
    assert (build(), worked_on())[1] == CAVE + CRYPT


def test_each_scene_of_a_zipped_module_counts_alone_with_its_own_art_and_actors(project, worked_on):
    def module(width=4, agility=2, art_px=8):
        packs = [{"type": "Scene", "path": "scenes.db"}, {"type": "Actor", "path": "actors.db"}]
        cave = foundry(width, name="cave", _id="1")
        crypt = foundry(name="crypt", _id="2", tokens=[ASH], background={"src": "modules/m/crypt.png"})
        files = {"scenes.db": lines(cave, crypt), "actors.db": lines(actor(agility)), "crypt.png": picture(art_px, 8)}
        zipped(Path("m.zip"), {"module.json": {"id": "m", "title": "M", "packs": packs}, **files})
        return (build(), worked_on())[1]

    write_project(sources='"m.zip"')
    assert (module(), module()) == (CAVE + CRYPT, [])
    assert (module(5), module(5, 3), module(5, 3, 9)) == (CAVE, CRYPT, ["crypt.svg"])


def test_in_a_packs_notes_one_scenes_part_counts_for_that_scene_alone(project, worked_on):
    def after(notes):
        saved(Path("a.notes.yaml"), notes)
        return (build(), worked_on())[1]

    saved(Path("a.db"), lines(foundry(name="cave", _id="id1"), foundry(name="crypt", _id="id2")))
    write_project(sources='"a.db"')
    rat = "{tokens: {Rat: {at: A1}}}"
    assert (after("scenes: {}"), after(f"scenes: {{Cave: {rat}}}")) == (CAVE + CRYPT, CAVE)
    assert (after(f"scenes: {{Cave: {rat}, id2: {rat}}}"), after(f"# all\n{rat}")) == (CRYPT, CAVE + CRYPT)
    saved(Path("a.notes.yaml"), f"{rat[:-1]}, scenes: {{Cave: {{tokns: 1}}}}}}")
    assert build(status=1).count("error: ") == 2


def test_art_that_arrives_while_its_map_is_being_made_is_seen_next_time(project, worked_on, monkeypatch):
    converted = making.converted

    def overtaken(encounter, document, order):
        result = converted(encounter, document, order)
        if order.path.name == "cave.svg":
            Path("maps/cave.png").write_bytes(picture(8, 8))
        return result

    monkeypatch.setattr(making, "converted", overtaken)
    build(), worked_on(), build()
    assert (worked_on(), b"<image" in Path("pictures/cave.svg").read_bytes()) == (["cave.svg"], True)


def test_a_map_is_read_and_annotated_once_for_all_its_outputs(project, monkeypatch):
    calls = []

    def counted(module, name):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given: calls.append(name) or real(*given))

    counted(making, "scene_being_checked"), counted(answers, "annotate_creature"), counted(layers, "repaired")
    outputs = [f'{{to = "{to}", output = "out/"}}' for to in ("board", "svg", "png", "foundry")]
    write_project(*outputs, sources='"maps/cave.json"')
    build()
    assert sorted(calls) == ["annotate_creature", "repaired", "scene_being_checked"]


def test_the_index_stays_whole_when_one_sheet_is_redone(project, worked_on):
    write_project('{to = "html", output = "prep/"}')
    build(), worked_on()
    saved(Path("maps/crypt.json"), foundry(walls=[{"c": [x, 0, x, 400]} for x in (100, 120)], tokens=[ASH]))
    build()
    run("convert", "maps", "--to", "html", "-o", "other", "--jobs", 1)
    assert (worked_on(), contents(Path("prep"))) == (["crypt.html"], contents(Path("other")))


def test_several_cores_make_the_same_files(project):
    other = shutil.copytree(project, project.with_name("other"))
    said = run("build", other, "--jobs", 2).stderr
    assert (build() != "", shown_files(), "[2/2]" in said, said.count("Made ")) == (True, shown_files(other), True, 1)
