"""A building loses no floor, whatever it is written as."""

import json
import shutil
from pathlib import Path

import pytest

import converter
from converter.outputs.naming import floor_stems
from converter.writers import WRITERS
from tests.building.projects import build, write_project
from tests.sources.packs import contents, names
from tests.support import FIXTURES, foundry, run, saved, uvtt
from tests.writers.exporting import picture

INN = FIXTURES / "inn.json"
FLOORS = ["inn - Cellar", "inn - Gallery", "inn"]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def convert(*arguments):
    return run("convert", *arguments, "--jobs", 1, "--cell-px", 8)


def files(folder="out"):
    return sorted(contents(Path(folder)))


def inn(without=""):
    scene = json.loads(INN.read_bytes())
    scene["levels"] = [level for level in scene["levels"] if level["name"] != without]
    return saved(Path("maps/inn.json"), scene)


def tokens_in(path):
    return sorted(token.name for token in converter.read(path).tokens)


@pytest.mark.parametrize("writer", [one for one in WRITERS if not one.gathers], ids=lambda one: one.name)
def test_a_format_holds_every_floor_or_has_a_file_for_each(writer):
    result, suffix = convert(INN, "-o", "out/", "--to", writer.name), writer.suffixes[0]
    stems = ["inn"] if writer.name in ("board", "html", "foundry") else FLOORS
    assert [name for name in files() if name.endswith(suffix)] == [stem + suffix for stem in stems]
    assert result.stderr.count("Wrote ") == len(stems)


def test_each_file_has_its_own_floor_and_ends_as_the_named_one_does():
    convert(INN, "-o", "out/inn.YML")
    assert [tokens_in(f"out/{stem}.YML") for stem in FLOORS] == [["Rat"], ["Archer"], ["Ash", "Bree"]]


def test_the_library_writes_them_from_a_scene_or_its_board():
    scene = converter.read(INN)
    lost = converter.write(scene, "a/inn.yaml"), converter.write(converter.annotate(scene), "b/inn.yaml")
    assert (contents(Path("a")), lost[0]) == (contents(Path("b")), lost[1])
    assert files("a") == [f"{stem}.yaml" for stem in FLOORS]


def test_an_earlier_foundry_gets_a_scene_for_each_floor():
    convert(INN, "-o", "out/inn.foundry.json", "-o", "m.zip", "--foundry-version", 13)
    assert [tokens_in(f"out/{stem}.foundry.json") for stem in FLOORS] == [["Rat"], ["Archer"], ["Ash", "Bree"]]
    scenes = list(converter.read_all("m.zip"))
    assert sorted(len(scene.tokens) for scene in scenes) == [1, 1, 2]
    assert len(set(names(Path("m.zip")))) == len({scene.origin.id for scene in scenes}) == 3


def test_standard_output_takes_one_floor_or_a_format_that_holds_them_all():
    refused = convert(INN, "--to", "uvtt")
    assert (refused.exit_code, refused.stdout, "--level: Cellar, Ground and Gallery" in refused.stderr) == (2, "", True)
    assert convert(INN, "--to", "uvtt", "--level", "cellar").exit_code == convert(INN).exit_code == 0


def test_a_crop_that_names_a_floor_draws_that_one():
    convert(INN, "-o", "out/part.svg", "--crop", "Cellar/A1:G6")
    assert (files(), b"Rat" in Path("out/part.svg").read_bytes()) == (["part.svg"], True)


def test_floors_get_names_that_windows_allows_and_tells_apart():
    stems = floor_stems("Inn", ["1/2", "1:2", "../up", "attic", "Attic.", "é" * 99], taken=["inn - ATTIC"])
    wanted = ["1_2", "1_2-2", "_up", "attic-2", "Attic-3", "é" * 25]
    assert list(stems.values()) == [f"Inn - {name}" for name in wanted]


def test_a_floor_gives_way_to_a_scene_that_has_its_files_name():
    inn(), saved(Path("maps/Inn - cellar.json"), foundry(7))
    assert convert("maps", "-o", "out", "--to", "inch").exit_code == 0
    assert (tokens_in("out/inn - Cellar-2.yaml"), tokens_in("out/Inn - cellar.yaml")) == (["Rat"], [])


def test_a_resumed_batch_does_not_take_a_floors_file_for_a_new_scenes():
    inn(), saved(Path("maps/cave.json"), foundry())
    convert("maps", "-o", "out", "--to", "inch")
    saved(Path("maps/inn - Cellar.json"), foundry(7))
    for converted in (1, 0):
        assert f"Converted {converted} " in convert("maps", "-o", "out", "--to", "inch", "--skip-existing").stderr
        assert (tokens_in("out/inn - Cellar.yaml"), tokens_in("out/inn - Cellar-2.yaml")) == (["Rat"], [])


@pytest.mark.parametrize("missing", FLOORS)
@pytest.mark.parametrize("is_a_batch", [False, True])
def test_skipping_what_exists_writes_a_missing_floor_and_leaves_the_others(missing, is_a_batch):
    command = (inn(), *[FIXTURES / "crypt.dd2vtt"] * is_a_batch, "-o", "out/", "--to", "inch", "--skip-existing")
    convert(*command)
    wanted = contents(Path("out")) | {f"{stem}.yaml": b"mine" for stem in FLOORS if stem != missing}
    for stem in FLOORS:
        Path(f"out/{stem}.yaml").write_text("mine")
    Path(f"out/{missing}.yaml").unlink()
    result = convert(*command)
    assert (result.exit_code, contents(Path("out"))) == (0, wanted)
    assert "Converted 1 scene" in result.stderr if is_a_batch else result.stderr.count("Wrote") == 1
    assert "already there" in convert(*command).stderr


@pytest.mark.parametrize(("key", "name"), [("Floors", "Vault.json"), ("floors", "Vault%201.json"), ("floors", "pack")])
def test_a_joined_map_gets_no_handout_of_its_own_however_it_is_named(key, name):
    saved(Path("maps/hall.json"), foundry())
    if name == "pack":
        shutil.copytree(FIXTURES / "packs/module/packs/scenes", "maps/pack")
    else:
        saved(Path("maps", name), foundry(name="Vault"))
    joined, *others = (scene.name for scene in converter.read_all(Path("maps", name)))
    saved(Path("maps/hall.notes.yaml"), f"{key}: [{{map: {name}, scene: '{joined}'}}]")
    assert convert("maps", "-o", "out", "--report", "report.json").exit_code == 0
    report = json.loads(Path("report.json").read_bytes())
    assert len(report["scenes"]) == 1 + len(others) and "is a floor of" in str(report["passed_over"])


def test_floors_are_written_all_or_none_and_never_over_an_input():
    mine = saved(Path("out/inn - Cellar.yaml"), "tokens: {}")
    assert (convert(INN, "-o", "out/inn.yaml").exit_code, files()) == (1, [mine.name])
    assert "is an input" in convert(INN, "-o", "out/inn.yaml", "--force", "--notes", mine).stderr
    assert (convert(INN, "-o", "out/inn.yaml", "--force").exit_code, tokens_in(mine)) == (0, ["Rat"])


def test_a_floors_picture_is_replaced_only_if_we_wrote_it():
    scene = json.loads(INN.read_bytes())
    for level in scene["levels"]:
        level["background"] = {"src": "art.png"}
    command, beside = (saved(Path("inn.json"), scene), "-o", "out/inn.xml", "--force"), Path("out/inn - Cellar.png")
    for width in (120, 240):
        Path("art.png").write_bytes(picture(width, width * 5 // 6))
        assert convert(*command).exit_code == 0
    beside.write_bytes(picture(9, 9))
    assert ("did not write" in convert(*command).stderr, beside.read_bytes()) == (True, picture(9, 9))


def test_floors_written_among_the_maps_are_not_maps_on_the_next_run():
    inn(), saved(Path("maps/cave.json"), foundry())
    convert("maps", "-o", "maps", "--to", "roll20")
    assert "Converted 2 scenes" in convert("maps", "-o", "out").stderr


def test_the_summary_and_the_report_tell_of_every_floor():
    said = convert(INN, "-o", "inn.dd2vtt", "--report", "report.json").stderr
    assert "21 walls, 4 doors" in said and "4 tokens" in said
    assert "3 floors, from the lowest: Cellar, Ground and Gallery. It opens on Ground." in said
    assert "stairs between Cellar and Ground; stairs between Ground and Gallery." in said
    assert "warning: Ground: Universal VTT cannot hold 2 tokens" in said
    assert (said.count("There is no picture"), "warning: There is no picture" in said) == (1, True)
    (row,) = json.loads(Path("report.json").read_bytes())["scenes"]
    outputs = {floor["name"]: floor["output"] for floor in row["floors"]}
    assert outputs == {"Cellar": "inn - Cellar.dd2vtt", "Ground": "inn.dd2vtt", "Gallery": "inn - Gallery.dd2vtt"}


def test_check_finds_a_fault_on_another_floor_and_names_it():
    scene = json.loads(INN.read_bytes())
    cellar = next(level["_id"] for level in scene["levels"] if level["name"] == "Cellar")
    scene["walls"] += [{"c": ends, "levels": [cellar]} for ends in ([300, 300, 500, 300], [502, 300, 700, 300])]
    source = saved(Path("inn.json"), scene)
    (checked,) = json.loads(run("check", source, "--json").stdout)["scenes"]
    assert [one["floor"] for one in checked["findings"] if one["code"] == "gap-closed"] == ["Cellar"]
    assert "\n  Cellar:\n" in run("check", source).stdout


def test_a_build_remakes_a_deleted_floor_keeps_a_changed_one_and_lists_one_that_is_gone():
    inn(), write_project('{to = "inch", output = "out/"}'), build()
    (cellar := Path("out/inn - Cellar.yaml")).unlink()
    assert ("Made 1 output" in build(), tokens_in(cellar), "Nothing was made" in build()) == (True, ["Rat"], True)
    inn(without="Gallery")
    assert "Left out/inn - Gallery.yaml" in build()
    cellar.write_text("mine"), inn()
    assert ("Kept out/inn - Cellar.yaml" in build(), cellar.read_text()) == (True, "mine")


def test_a_build_moves_a_floor_aside_for_a_new_scene_of_its_name():
    inn(), write_project('{to = "inch", output = "out/"}'), build()
    saved(Path("maps/inn - Cellar.json"), foundry(7)), build()
    assert (tokens_in("out/inn - Cellar-2.yaml"), tokens_in("out/inn - Cellar.yaml")) == (["Rat"], [])


def test_a_joined_picture_is_no_map_of_its_own_that_lacks_a_grid():
    for name in ("Inn - ground 4x4.png", "Inn - upper.png", "Cave 4x4.png"):
        saved(Path("maps", name), "").write_bytes(picture(40, 40))
    saved(Path("maps/Inn - ground 4x4.notes.yaml"), "floors: [{name: Ground}, {name: Upper, map: Inn - upper.png}]")
    assert convert("maps", "-o", "out", "--to", "uvtt").exit_code == 0
    assert files() == ["Cave 4x4.dd2vtt", "Inn - ground 4x4 - Upper.dd2vtt", "Inn - ground 4x4.dd2vtt"]
    assert "2 scenes: 2 sound" in run("check", "maps", "--jobs", 1).stderr
    assert "Inn - upper.png: is a picture" in convert("maps", "-o", "plain", "--no-notes").stderr


def test_of_two_maps_that_join_each_other_one_is_converted():
    for name, other in ("ab", "ba"):
        saved(Path(f"maps/{name}.json"), foundry(name=name))
        saved(Path(f"maps/{name}.notes.yaml"), f"floors: [{{name: {name}}}, {{name: {other}, map: {other}.json}}]")
    convert("maps", "-o", "out/", "--to", "inch")
    assert files() == ["a - b.yaml", "a.yaml"]


def test_a_floors_file_never_replaces_the_map_that_was_joined():
    saved(Path("ground.json"), foundry())
    upper = saved(Path("Inn - Upper.dd2vtt"), uvtt())
    saved(Path("ground.notes.yaml"), f"floors: [{{name: Ground}}, {{name: Upper, map: {upper}}}]")
    before, result = contents(Path()), convert("ground.json", "-o", "Inn.dd2vtt", "--force")
    assert ("is an input" in result.stderr, contents(Path())) == (True, before)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("upper.json", json.dumps(foundry(walls=[{"c": [0, 100, 400, 100]}])).encode()),
        ("upper.notes.yaml", b"tokens: {Owl: {at: B2}}"),
        ("upper.png", picture(40, 40)),
    ],
    ids=["the map", "its notes", "its art"],
)
def test_a_build_follows_what_a_joined_floor_is_made_of(name, data):
    saved(Path("maps/inn.json"), foundry()), saved(Path("maps/up/upper.json"), foundry())
    saved(Path("maps/inn.notes.yaml"), "floors: [{name: Ground}, {name: Upper, map: up/upper.json}]")
    write_project('{to = "svg", output = "out/"}'), build()
    before = Path("out/inn - Upper.svg").read_bytes()
    assert (files(), "Nothing was made" in build()) == (["inn - Upper.svg", "inn.svg"], True)
    Path("maps/up", name).write_bytes(data), build()
    assert Path("out/inn - Upper.svg").read_bytes() != before


def test_a_build_follows_a_tile():
    tiles = [{"x": 0, "y": 0, "width": 200, "height": 200, "texture": {"src": "tiles/rug.png"}}]
    saved(Path("maps/cave.json"), foundry(tiles=tiles)), Path("maps/tiles").mkdir()
    write_project('{to = "uvtt", output = "out/"}', sources='"maps/cave.json"')
    made = set()
    for red_from_x in (2, 6):
        build(), made.add(Path("out/cave.dd2vtt").read_bytes())
        Path("maps/tiles/rug.png").write_bytes(picture(8, 8, red_from_x=red_from_x))
    build(), made.add(Path("out/cave.dd2vtt").read_bytes())
    assert (len(made), "Nothing was made" in build()) == (3, True)


def test_the_summary_names_the_floors_that_have_tokens_where_the_opening_one_has_none():
    flags = {"levels": {"sceneLevels": [[0, 9, "Ground"], [10, 19, "Upper"], [0, 19, "Stairwell"]]}}
    source = saved(Path("tower.json"), foundry(flags=flags, tokens=[{"name": "Owl", "elevation": 10}]))
    assert "No token is on Ground; they are on Upper." in convert(source, "-o", "tower.board.json").stderr
