"""Adventures, modules, worlds and zips."""

import json
import shutil

import pytest

from converter import limits
from converter.errors import InputError
from converter.sources import find_scenes, one_scene
from converter.sources.actors import exported_actors
from converter.sources.found import Found
from tests.sources.packs import BOTH_SCENES, PACKS, contents, copied, errors, lines, names, passed_over, scenes, zipped
from tests.support import CORPUS, FIXTURES, foundry, needs_corpus, run, saved, uvtt


def agility(source):
    return one_scene(source, ["The Guardhouse"]).actors["ash0000000000001"]["system"]["characteristics"]["agility"]


def with_packs(module, *packs):
    saved(module / "module.json", {"id": "test", "packs": list(packs)})
    return module


def boards(source, out):
    assert run("convert", source, "-o", out, "--jobs", 1, "--maps", "none").exit_code == 0
    return contents(out)


@pytest.mark.parametrize("form", ["module", "module/module.json", "adventure", "scenes.db", "unpacked", "expanded"])
def test_every_form_holds_the_same_walls(form):
    walls = json.loads((FIXTURES / "guardhouse.json").read_text())["walls"]
    found = [(scene.name, [wall["c"] for wall in scene.document().value["walls"]]) for scene in scenes(PACKS / form)]
    assert sorted(found) == [
        ("Ruin [15x12]", [w["c"] for w in walls[:10]]),
        ("The Guardhouse", [w["c"] for w in walls]),
    ]


def test_tokens_get_the_actors_of_their_module_or_adventure():
    assert [agility(PACKS / form) for form in ("module", "adventure", "expanded")] == [4, 5, 5]
    assert one_scene(PACKS / "scenes.db", ["The Guardhouse"]).actors == {}


def test_a_scene_pack_gets_actors_from_an_adventure_in_its_module(tmp_path):
    module = copied("module", tmp_path)
    shutil.copytree(PACKS / "expanded", module / "packs/tale")
    with_packs(module, {"path": "packs/scenes", "type": "Scene"}, {"path": "packs/tale", "type": "Adventure"})
    assert [list(scene.document().actors) for scene in scenes(module)] == [["ash0000000000001"]] * 4


def test_a_damaged_pack_of_actors_is_reported_once_and_stops_no_scene(tmp_path):
    module = copied("module", tmp_path)
    (module / "packs/actors/000005.ldb").unlink()
    assert [one.name for one in find_scenes([module]) if isinstance(one, Found)] == BOTH_SCENES
    assert len(errors(module)) == 1


@pytest.mark.parametrize(
    "form", ["module", "module/packs/actors", "adventure", "expanded/Ash_Actor_ash0000000000001.json"]
)
def test_actors_are_read_from_any_container(form):
    assert [(actor["name"], actor["items"][0]["name"]) for actor in exported_actors(PACKS / form)] == [("Ash", "Sword")]


def test_a_source_without_actors_is_refused_as_actors():
    with pytest.raises(InputError, match=r"scenes\.db: holds no Foundry actor"):
        exported_actors(PACKS / "scenes.db")


@pytest.mark.parametrize("path", ["/packs/scenes", "./packs/scenes.db", "packs\\scenes", "Packs/Scenes/", None])
def test_a_manifest_may_spell_a_path_in_many_ways(tmp_path, path):
    assert (
        names(with_packs(copied("module", tmp_path), {"name": "scenes", "path": path, "entity": "Scene"}))
        == BOTH_SCENES
    )


def test_a_world_prefers_its_folder_to_a_stale_db(tmp_path):
    saved(tmp_path / "world.json", {"id": "world"})
    saved(tmp_path / "data/scenes.db", lines(foundry(name="Stale", _id="stale")))
    assert names(tmp_path) == ["Stale"]
    shutil.copytree(PACKS / "module/packs", tmp_path / "data", dirs_exist_ok=True)
    assert names(tmp_path) == BOTH_SCENES
    assert agility(tmp_path) == 4


def test_a_missing_scene_pack_is_an_error_but_a_missing_actor_pack_is_not(tmp_path):
    module = copied("module", tmp_path)
    shutil.rmtree(module / "packs/actors")
    assert names(module) == BOTH_SCENES
    shutil.rmtree(module / "packs/scenes")
    assert "the pack 'packs/scenes' is missing" in errors(module)[0]


def test_a_modules_loose_maps_are_found_but_not_the_unpacked_copies_of_its_scenes(tmp_path):
    module = copied("module", tmp_path)
    shutil.copytree(PACKS / "unpacked", module / "packs/_source")
    saved(module / "maps/extra.dd2vtt", uvtt())
    saved(module / "lang/en.json", '{"A": "a comma too many",}')
    assert names(module) == [*BOTH_SCENES, "extra"]
    shutil.rmtree(module / "packs/scenes")
    assert sorted(names(module)) == sorted([*BOTH_SCENES, "extra"])


def test_a_broken_manifest_is_an_error_but_its_packs_are_still_found(tmp_path):
    manifest = saved(copied("module", tmp_path) / "module.json", '{"packs": [')
    assert [one.name for one in find_scenes([manifest.parent]) if isinstance(one, Found)] == BOTH_SCENES
    (error,) = errors(manifest.parent)
    assert error.startswith(f"{manifest}: line 1")


def test_a_manifest_cannot_lead_out_of_its_module(tmp_path):
    copied("adventure", tmp_path)
    module = with_packs(tmp_path / "module", {"path": "../adventure", "type": "Adventure"})
    assert "leads out of its folder" in errors(module)[0]
    assert "is missing" in errors(with_packs(module, {"path": str(tmp_path / "adventure"), "type": "Adventure"}))[0]


def test_an_expanded_adventure_needs_its_parts_and_cannot_reach_outside(tmp_path):
    saved(tmp_path / "outside.json", foundry())
    for path, cause in (("../outside.json", "leads out of its folder"), ("gone.json", "'gone.json' is missing")):
        adventure = saved(tmp_path / "in/tale.json", {"_id": "a", "name": "Tale", "scenes": [path]})
        assert cause in errors(adventure)[0]


def test_a_mangled_scene_is_never_dropped_in_silence(tmp_path):
    held = [foundry(name="Whole", _id="a"), {"name": "Mangled", "_id": "b"}]
    adventure = saved(tmp_path / "tale.json", {"_id": "c", "scenes": held})
    result = run("convert", adventure, "-o", tmp_path / "out", "--jobs", 1)
    assert (result.exit_code, f"error: {adventure} (Mangled): " in result.stderr) == (1, True)
    assert passed_over(saved(tmp_path / "maps.db", lines(*held))) == ["maps.db (Mangled)"]


def test_a_json_list_of_scenes_is_a_pack(tmp_path):
    assert names(saved(tmp_path / "scenes.json", [foundry(name="A"), foundry(name="B")])) == ["A", "B"]


@pytest.mark.parametrize("top", ["", "guardhouse-main/", "guardhouse\\", "../../"])
def test_a_zipped_module_is_read_in_place(tmp_path, top):
    members = {top + name: data for name, data in contents(PACKS / "module").items()}
    archive = zipped(tmp_path / "module.zip", members | {"__MACOSX/._module.json": b"\0\5"})
    found = [(scene.name, scene.folders, scene.document().root) for scene in scenes(archive)]
    assert found == [(name, (), archive) for name in BOTH_SCENES]
    assert agility(archive) == 4
    assert list(tmp_path.iterdir()) == [archive]


def test_a_zip_of_loose_maps_keeps_its_folders(tmp_path):
    zipped(tmp_path / "set.zip", {"a/cave.dd2vtt": uvtt(), "b/cave.dd2vtt": uvtt(), "read me.txt": "Thanks!"})
    zipped(tmp_path / "music.zip", {"a.ogg": b"OggS", "b.ogg": b"OggS"})
    assert [scene.folders for scene in scenes(tmp_path)] == [("set", "a"), ("set", "b")]
    assert passed_over(tmp_path) == ["music.zip", "read me.txt"]


def test_a_cut_off_zip_fails_even_in_a_folder(tmp_path):
    archive = zipped(tmp_path / "module.zip", contents(PACKS / "module"))
    archive.write_bytes(archive.read_bytes()[:2000])
    (error,) = errors(tmp_path)
    assert error.startswith(f"{archive}: the zip is damaged or incomplete")


def test_a_zip_past_the_limit_is_refused_but_its_unread_music_does_not_count(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_ZIP_BYTES", 50_000)
    assert names(zipped(tmp_path / "a.zip", contents(PACKS / "module") | {"song.ogg": bytes(99_000)})) == BOTH_SCENES
    assert "past the limit of 50,000" in errors(zipped(tmp_path / "b.zip", {"map.json": "{" + " " * 99_000}))[0]


def without_decorations(data):
    """The Adventure's copy of each scene has a journal pin, which the pack's lacks."""
    board = json.loads(data)
    for holder in (board, board["scene"]):
        holder["warnings"] = [warning for warning in holder["warnings"] if warning["code"] != "decorations-ignored"]
    return board


@needs_corpus
def test_a_real_pack_and_its_adventure_give_the_same_boards(tmp_path):
    pack, adventure = (
        {name: without_decorations(data) for name, data in boards(source, tmp_path / source.name).items()}
        for source in (CORPUS / "foundry/v12-old-school", CORPUS / "foundry/v12-old-school-adventure")
    )
    assert len(pack) == 5
    assert pack == adventure


@needs_corpus
def test_a_real_world_has_the_same_walls_in_versions_8_and_9(tmp_path):
    old, new = (
        {name: json.loads(data)["scene"]["walls"] for name, data in boards(source, tmp_path / source.stem).items()}
        for source in (CORPUS / "foundry/v08-sky-isles.db", CORPUS / "foundry/v09-sky-isles.db")
    )
    assert len(old) == 9
    assert old == new
