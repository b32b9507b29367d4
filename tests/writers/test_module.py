"""Any inputs as one Foundry module."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import converter
from converter.sources.entries import DiskEntry
from converter.sources.leveldb import Database
from converter.writers.foundry.pack import pack_files
from tests.sources.packs import PACKS, contents, lines, scenes, zipped
from tests.support import FIXTURES, figure, foundry, plan, run, saved, uvtt, xy
from tests.writers.exporting import embedded, picture

FOUNDRY_CLI = os.environ.get("VTTGRID_FOUNDRY_CLI")  # the `fvtt` command of @foundryvtt/foundryvtt-cli
needs_foundry_cli = pytest.mark.skipif(not FOUNDRY_CLI, reason="VTTGRID_FOUNDRY_CLI does not name the fvtt command")
ART = picture(400, 400, red_from_x=100)


@pytest.fixture
def maps(tmp_path):
    folder = tmp_path / "maps"
    saved(folder / "Höhle #1.dd2vtt", uvtt(line_of_sight=[xy((1, 0), (1, 3))], image=embedded(ART)))
    saved(folder / "act 2/night/ford.yaml", (FIXTURES / "ford.yaml").read_text("utf-8"))
    shutil.copytree(PACKS / "module", folder / "bought")
    shutil.copytree(FIXTURES / "campaign", folder / "campaign")
    return folder


def built(source, output, *flags, exit_code=0):
    result = run("convert", source, "--to", "foundry-module", "-o", output, "--jobs", 1, *flags)
    assert result.exit_code == exit_code, result.stderr
    return result


def records(module):
    return {scene.name: scene.document().value for scene in scenes(module)}


def file_at(module, path):
    assert path.startswith(f"modules/{module.name}/")
    return (module.parent / unquote(path).removeprefix("modules/")).read_bytes()


def test_it_holds_a_manifest_every_scene_its_art_and_a_thumbnail(maps, tmp_path):
    module = tmp_path / "my-maps"
    assert "Move the folder my-maps into Foundry's Data/modules" in built(maps, module).stderr
    manifest, by_name = json.loads((module / "module.json").read_text("utf-8")), records(module)
    assert (manifest["id"], manifest["compatibility"]["minimum"]) == ("my-maps", "13.341")
    assert [(pack["type"], pack["path"]) for pack in manifest["packs"]] == [("Scene", "packs/scenes")]
    assert set(by_name) == {"Höhle #1", "Ambush at the ford", "The Guardhouse", "Ruin [15x12]", "The Cell"}
    assert file_at(module, by_name["Höhle #1"]["background"]["src"]) == ART
    for name in ("Ambush at the ford", "The Cell"):
        assert Image.open(BytesIO(file_at(module, by_name[name]["background"]["src"]))).format == "PNG"
    assert {Image.open(BytesIO(file_at(module, one["thumb"]))).size for one in by_name.values()} == {(300, 100)}


@pytest.mark.parametrize("version", [12, 13, 14])
@pytest.mark.parametrize("name", ["module", "module.zip"])
def test_it_is_read_back_to_the_same_boards(maps, tmp_path, name, version):
    def boards(source):
        found = (converter.annotate(scene, repair=False) for scene in converter.read_all(source))
        return {
            board.scene.name: (
                board.steps[board.terrain == 0].tolist(),
                [(one.token.name, one.cell, one.sight.tolist(), one.reach) for one in board.tokens],
            )
            for board in found
        }

    saved(maps / "act 2/night/ford.yaml", plan(6, 4, [[[3, 0], [3, 3]]], [figure("Ash", 1, 1), figure("Imp", 4, 1)]))
    built(maps, tmp_path / name, "--foundry-version", version)
    assert boards(tmp_path / name) == boards(maps)


def test_folders_mirror_the_sources_and_its_packs(maps, tmp_path):
    folders = [{"_id": "a", "name": "Inns"}, {"_id": "b", "name": "Poor", "folder": "a"}]
    saved(maps / "world/world.json", {"id": "w"})
    saved(maps / "world/data/folders.db", lines(*folders))
    saved(maps / "world/data/scenes.db", lines(foundry(name="Inn", _id="inn", folder="b")))
    saved(maps / "a/b/c/d/deep.json", foundry(name="Deep"))
    saved(maps / "tale.json", {"_id": "t", "folders": folders, "scenes": [foundry(name="Tavern", folder="a")]})
    built(maps, tmp_path / "out")
    assert {scene.name: scene.filed_under for scene in scenes(tmp_path / "out")} == {
        "Höhle #1": (),
        "Ambush at the ford": ("act 2", "night"),
        "The Guardhouse": ("bought",),
        "Ruin [15x12]": ("bought",),
        "The Cell": ("campaign", "Act One"),
        "Inn": ("world", "Inns", "Poor"),
        "Deep": ("a", "b", "c / d"),
        "Tavern": ("tale", "Inns"),
    }


def test_ids_and_paths_are_stable_when_maps_change_move_or_are_added(maps, tmp_path):
    def marks():
        return {name: (one["_id"], one["background"]["src"]) for name, one in records(tmp_path / "out").items()}

    built(maps, tmp_path / "out")
    before, maps = marks(), maps.rename(tmp_path / "moved")
    saved(maps / "Höhle #1.dd2vtt", uvtt(image=embedded(picture(400, 400))))
    saved(maps / "A new one.dd2vtt", uvtt())
    assert "--force" in built(maps, tmp_path / "out", exit_code=1).stderr and marks() == before
    built(maps, tmp_path / "out", "--force")
    assert marks().items() > before.items() and before["The Guardhouse"][0] == "guardhouse000001"
    assert records(tmp_path / "out")["Höhle #1"]["walls"] == []


def test_namesakes_and_copies_all_arrive(tmp_path):
    sources = [saved(tmp_path / folder / "cave.json", foundry(_id="cave000000000001")) for folder in "abc"]
    assert run("convert", *sources, "-o", tmp_path / "out.zip").exit_code == 0
    assert len({scene.id for scene in scenes(tmp_path / "out.zip")}) == 3


@pytest.mark.parametrize("name", ["out", "out.zip"])
def test_the_same_inputs_give_the_same_bytes_on_any_number_of_cores(maps, tmp_path, name):
    built(maps, tmp_path / "one" / name)
    built(maps, tmp_path / "two" / name, "--jobs", 2)
    built(maps, tmp_path / "two" / name)
    assert contents(tmp_path / "one") == contents(tmp_path / "two")


def test_one_bad_map_is_reported_and_the_rest_arrive(maps, tmp_path):
    saved(maps / "cut.dd2vtt", '{"resolution": {')
    saved(maps / "wide.json", foundry(tokens=[{"width": "wide"}]))
    result = built(maps, tmp_path / "out.zip", exit_code=1)
    assert "cut.dd2vtt" in result.stderr and "wide.json" in result.stderr and len(records(tmp_path / "out.zip")) == 5
    built(maps / "wide.json", tmp_path / "none", exit_code=1)
    assert not (tmp_path / "none").exists()


def test_a_scenes_other_files_come_too_and_each_only_once(tmp_path):
    scene = foundry(
        background={"src": "worlds/w/maps/Inn%20day.webm"},
        tiles=[{"texture": {"src": "worlds/w/maps/roof.png"}}, {"texture": {"src": "modules/bought/barrel.png"}}],
        tokens=[{"texture": {"src": "icons/svg/mystery-man.svg"}}, {"texture": {"src": "worlds/w/secret.txt"}}],
        sounds=[{"path": "worlds/w/rain.ogg"}],
    )
    files = {"maps/Inn day.webm": b"film", "maps/Roof.png": ART, "rain.ogg": b"drip", "secret.txt": b"key"}
    manifest = {"packs": [{"type": "Scene", "path": "scenes.db"}]}
    pack = lines(scene | {"_id": "a"}, scene | {"_id": "b", "name": "Night"})
    source = zipped(tmp_path / "w.zip", files | {"module.json": manifest, "scenes.db": pack})
    assert "Foundry already has modules/bought" in built(source, tmp_path / "out").stderr
    record = records(tmp_path / "out")["Night"]
    paths = record["background"]["src"], record["tiles"][0]["texture"]["src"], record["sounds"][0]["path"]
    assert [file_at(tmp_path / "out", path) for path in paths] == [b"film", ART, b"drip"]
    assert len(list((tmp_path / "out/art").iterdir())) == 3
    assert record["tokens"][0]["texture"]["src"] == "icons/svg/mystery-man.svg"


def test_a_scene_with_levels_makes_the_module_need_its_build_of_14(tmp_path):
    levels = [{"_id": f"level0000000000{number}", "name": str(number)} for number in (1, 2)]
    saved(tmp_path / "maps/a.json", foundry(levels=levels))
    assert "Foundry 14.364 or later" in built(tmp_path / "maps", tmp_path / "out").stderr
    saved(tmp_path / "maps/b.json", foundry(levels=levels, _stats={"coreVersion": "14.370"}))
    built(tmp_path / "maps", tmp_path / "out", "--force")
    manifest = json.loads((tmp_path / "out/module.json").read_text("utf-8"))
    assert manifest["compatibility"] == {"minimum": "14.370", "verified": "14"}


@pytest.mark.parametrize("version", [13, 14])
def test_teleports_lead_to_the_scenes_of_the_module(tmp_path, version):
    def region(name, target):
        teleport = {"type": "teleportToken", "system": {"destination": target}}
        return {"_id": name * 16, "name": name, "shapes": [], "behaviors": [teleport]}

    def uuid(scene_id, name):
        return f"Scene.{scene_id}.Region.{name * 16}"

    def targets(record):
        systems = (one["behaviors"][0]["system"] for one in record["regions"])
        return [system.get("destination") or system["destinations"][0] for system in systems]

    inn, cellar, elsewhere = "i" * 16, "c" * 16, uuid("e" * 16, "E")
    regions = [region("A", uuid(inn, "B")), region("B", uuid(cellar, "C"))]
    saved(tmp_path / "maps/inn.json", foundry(name="Inn", regions=regions))
    for name, own_id in ("Cellar", cellar), ("A flooded cellar", "f" * 16):
        stats = {"coreVersion": "13.341", "exportSource": {"uuid": f"Scene.{own_id}"}}
        saved(tmp_path / f"maps/{name}.json", foundry(name=name, _stats=stats, regions=[region("C", elsewhere)]))
    assert "Keep Document IDs" in built(tmp_path / "maps", tmp_path / "out", "--foundry-version", version).stderr
    found = records(tmp_path / "out")
    assert targets(found["Inn"]) == [uuid(found["Inn"]["_id"], "B"), uuid(found["Cellar"]["_id"], "C")]
    assert targets(found["Cellar"]) == [elsewhere]


def test_a_name_that_cannot_be_an_id_gives_one(maps, tmp_path):
    assert "Rename the folder Märchen maps! to marchen-maps." in built(maps, tmp_path / "Märchen maps!.zip").stderr


def open_in_foundry(module):
    """What LevelDB leaves of a pack that it has opened: the same records, in other files."""
    pack = module / "packs/scenes"
    (pack / "000003.log").rename(pack / "000005.log")
    (pack / "MANIFEST-000002").rename(pack / "MANIFEST-000004")
    for name, text in {"CURRENT": "MANIFEST-000004\n", "LOCK": "", "LOG": "opened"}.items():
        (pack / name).write_bytes(text.encode())


def edit_in_foundry(module):
    shutil.rmtree(module / "packs/scenes")
    shutil.copytree(PACKS / "history", module / "packs/scenes")


@pytest.fixture
def project(tmp_path):
    """A project whose output is the module `out`, built once. Its one map has been changed since."""
    saved(tmp_path / "maps/cave.json", foundry(name="Cave"))
    saved(tmp_path / "vttgrid.toml", 'sources = ["maps"]\n[[outputs]]\nto = "foundry-module"\noutput = "out"')
    assert run("build", tmp_path).exit_code == 0
    saved(tmp_path / "maps/cave.json", foundry(name="Grotto"))
    return tmp_path


def rebuilds(project):
    convert = "convert", project / "maps", "--to", "foundry-module", "-o", project / "out", "--force"
    return {"convert": convert, "build": ("build", project), "forced build": ("build", project, "--force")}


def test_a_rebuild_clears_what_foundry_or_a_kill_left_and_nothing_else(maps, tmp_path):
    module = tmp_path / "out"
    built(maps, module)
    fresh, mine = contents(module), {"art/mine.txt": b"a", "art/map.png.part": b"a", ".vttgrid-notes.part": b"a"}
    open_in_foundry(module)
    for name in (*mine, *(f"{folder}/.vttgrid-77-0.part" for folder in (".", "art", "thumbnails", "packs/scenes"))):
        saved(module / name, "a")
    built(maps, module, "--force")
    assert contents(module) == fresh | mine


@pytest.mark.parametrize("way", ["convert", "forced build"])
def test_force_keeps_a_copy_of_a_compendium_that_was_edited(project, way):
    module = project / "out"
    for number in 1, 2:
        edit_in_foundry(module)
        assert f"scenes-edited-{number}" in run(*rebuilds(project)[way]).stderr
        assert contents(module / f"packs/scenes-edited-{number}") == contents(PACKS / "history")
        assert list(records(module)) == ["Grotto"]
    assert run("convert", module / "packs/scenes-edited-1", "-o", project / "recovered.zip", "--jobs", 1).exit_code == 0
    assert records(project / "recovered.zip").keys() == records(PACKS / "history").keys()


def test_a_build_renews_a_compendium_that_foundry_has_only_opened(project):
    open_in_foundry(project / "out")
    assert "Made 1 output." in run("build", project).stderr and list(records(project / "out")) == ["Grotto"]
    open_in_foundry(project / "out")
    assert "Nothing was made; 1 up to date." in run("build", project).stderr


def test_a_build_keeps_a_compendium_that_was_edited(project):
    edit_in_foundry(project / "out")
    before = contents(project / "out")
    assert "scenes, which has been changed" in run("build", project).stderr and contents(project / "out") == before


HOLD_THE_LOCK = """import fcntl, sys
lock = open(sys.argv[1] + "/LOCK", "w")
fcntl.lockf(lock, fcntl.LOCK_EX)
print(flush=True)
sys.stdin.read()"""
OPEN_THE_PACK = """const pack = new (require("classic-level").ClassicLevel)(process.argv[1]);
pack.open().then(() => { console.log(); process.stdin.on("end", () => pack.close()).resume(); });"""


@pytest.mark.parametrize(
    "holder",
    [
        pytest.param((sys.executable, "-c", HOLD_THE_LOCK), marks=pytest.mark.skipif(os.name == "nt", reason="fcntl")),
        pytest.param(("node", "-e", OPEN_THE_PACK), marks=needs_foundry_cli),
    ],
    ids=["a lock", "the LevelDB that Foundry uses"],
)
def test_a_pack_that_foundry_has_open_is_left_as_it_is(project, holder):
    module, beside_its_packages = project / "out", FOUNDRY_CLI and Path(FOUNDRY_CLI).parent
    command = [*holder, module / "packs/scenes"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=beside_its_packages) as opened:
        assert opened.stdout.readline()
        before = {name: data for name, data in contents(module).items() if "LOG" not in name}
        for arguments in rebuilds(project).values():
            result = run(*arguments)
            assert result.exit_code == 1 and "close Foundry" in result.stderr
            assert contents(module).items() >= before.items()
    assert run("build", project).exit_code == 0 and list(records(module)) == ["Grotto"]
    assert [path.name for path in (module / "packs").iterdir()] == ["scenes"]


@pytest.mark.parametrize("output", ["bought", "bought.zip", "."])
def test_another_makers_module_or_an_input_is_never_replaced(maps, output):
    shutil.make_archive(maps / "bought", "zip", maps, "bought")
    before = contents(maps)
    result = run("convert", maps, "--to", "foundry-module", "-o", maps / output, "--force")
    assert result.exit_code and contents(maps) == before


def test_foundrys_folder_of_modules_is_not_made_a_module(maps, tmp_path):
    assert "add a name" in built(maps, tmp_path / "Data/modules", exit_code=1).stderr


def test_a_path_that_foundry_would_refuse_is_left_out(tmp_path):
    assert "would refuse 'map.psd'" in built(saved(tmp_path / "a.json", foundry(img="map.psd")), tmp_path / "m").stderr
    assert records(tmp_path / "m")["Test"]["background"]["src"] is None


def test_our_own_module_is_not_rebuilt_from_itself(maps, tmp_path):
    built(maps, tmp_path / "out")
    before = contents(tmp_path / "out")
    built(tmp_path / "out/packs/scenes", tmp_path / "out", "--force", "--doors", "open", exit_code=2)
    assert contents(tmp_path / "out") == before


@pytest.mark.parametrize("name", ["out", "out.zip"])
def test_a_module_inside_its_source_is_not_taken_for_a_map(maps, name):
    built(maps, maps / name)
    built(maps, maps / name)
    assert len(records(maps / name)) == 5


@pytest.mark.parametrize("flags", [[], ["-o", "out", "--skip-existing"]])
def test_wrong_usage(flags):
    assert run("convert", FIXTURES / "ford.yaml", "--to", "foundry-module", *flags).exit_code == 2


def test_the_library_writes_a_module_of_one_scene(tmp_path):
    converter.write(converter.read(FIXTURES / "crypt.dd2vtt"), tmp_path / "crypt.zip")
    assert "module.json" in zipfile.ZipFile(tmp_path / "crypt.zip").namelist()
    assert list(records(tmp_path / "crypt.zip")) == ["crypt"]


@settings(max_examples=30)
@given(st.lists(st.integers(32_680, 32_730) | st.integers(0, 70_000), max_size=4))
def test_records_of_any_length_come_back_from_the_pack(tmp_path_factory, lengths):
    folder, documents = (
        tmp_path_factory.mktemp("pack"),
        [{"_id": str(at), "a": "x" * n} for at, n in enumerate(lengths)],
    )
    for name, pieces in pack_files(("scenes", one) for one in documents).items():
        (folder / name).write_bytes(b"".join(pieces))
    assert [json.loads(value) for _, value in Database(DiskEntry(folder)).items()] == documents


@needs_foundry_cli
def test_foundrys_own_tool_unpacks_it(maps, tmp_path):
    def without_keys(value):
        """Its tool adds each part's key, and an empty value for each kind of part that is absent."""
        if isinstance(value, dict):
            return {key: without_keys(one) for key, one in value.items() if key != "_key" and one not in ([], None)}
        return list(map(without_keys, value)) if isinstance(value, list) else value

    old_token = {"actorData": {"items": [{"name": "Rod", "effects": [{"label": "Lit"}]}]}}
    saved(maps / "long.json", foundry(tokens=[old_token], flags={"a": {"b": "x" * 100_000}}))
    module = tmp_path / "out"
    built(maps, module)
    ours = records(module)
    command = [FOUNDRY_CLI, "package", "unpack", "scenes", "--in", module / "packs", "--out", tmp_path / "unpacked"]
    subprocess.run(command, check=True, env=os.environ | {"XDG_DATA_HOME": str(tmp_path)})
    assert len(ours) == 6 and without_keys(records(tmp_path / "unpacked")) == without_keys(ours)
    assert list(module.glob("packs/scenes/*.ldb")) and records(module) == ours  # LevelDB has now made tables of it


def test_a_players_module_does_not_carry_the_art_of_a_secret_room(tmp_path):
    walls, tokens = [{"c": [100, 0, 100, 400], "door": 2}], [{"name": "Ash", "x": 0, "y": 0, "disposition": 1}]
    source = saved(tmp_path / "a.json", foundry(background={"src": "map.png"}, walls=walls, tokens=tokens))
    (tmp_path / "map.png").write_bytes(ART)
    built(source, tmp_path / "out", "--players")
    (art,) = (tmp_path / "out/art").iterdir()
    red, green, _ = Image.open(art).convert("RGB").getpixel((300, 200))
    assert red - green < 50
