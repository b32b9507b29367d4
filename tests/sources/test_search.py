"""Searching folders, and picking scenes."""

import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from converter.cli.listings import scenes as scenes_command
from converter.errors import InputError
from converter.files.document import Document
from converter.sources import one_scene
from tests.sources.packs import BOTH_SCENES, PACKS, errors, names, passed_over
from tests.support import foundry, plan, run, saved, uvtt

needs_posix = pytest.mark.skipif(os.name == "nt", reason="Windows has no such files for an ordinary user")


def test_what_is_not_a_map_is_passed_over(tmp_path):
    others = {
        "README.md": "table: {width: 3}",
        "cave.notes.yaml": "walls: []\ntokens: []\ngrid: 1",
        "cave.png": "not even a picture",
        "house.toml": 'extends = "genesys"',
        "licence.txt": "Use: freely: or\n\tnot",
        "package.json": {"name": "x"},
    }
    for name, value in others.items():
        saved(tmp_path / name, value)
    saved(tmp_path / ".git/hidden.json", foundry())
    saved(tmp_path / "cave.DD2VTT", uvtt())
    saved(tmp_path / "deep/er/no extension", plan(3, 3))
    assert names(tmp_path) == ["cave", "no extension"]
    assert passed_over(tmp_path) == list(others)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("cut.json", json.dumps(foundry())[:40]),
        ("cut.dd2vtt", json.dumps(uvtt())[:40]),
        ("empty.uvtt", ""),
        ("page.dd2vtt", "<html>Please sign in</html>"),
        ("junk.json", "{not json"),
        ("slip.yaml", "table: {width: 3, height: 3\nwalls: []"),
    ],
)
def test_a_broken_map_in_a_folder_is_a_failure(tmp_path, name, text):
    file = saved(tmp_path / name, text)
    (error,) = errors(tmp_path)
    assert error.startswith(f"{file}: ")


def test_a_named_source_without_a_map_is_a_failure(tmp_path):
    assert "holds no scene" in errors(tmp_path)[0]
    assert "is not a map" in errors(saved(tmp_path / "package.json", {"name": "x"}))[0]
    assert "no such file" in errors(tmp_path / "absent.json")[0]


def test_a_source_named_twice_is_read_once(tmp_path):
    assert names(saved(tmp_path / "a.uvtt", uvtt()), tmp_path, tmp_path / "." / "a.uvtt") == ["a"]


@needs_posix
def test_loops_of_links_and_pipes_do_not_hold_up_a_search(tmp_path):
    saved(tmp_path / "a.uvtt", uvtt())
    (tmp_path / "again").symlink_to(tmp_path)
    (tmp_path / "self.json").symlink_to("self.json")
    os.mkfifo(tmp_path / "pipe.json")
    assert names(tmp_path) == ["a"]


@needs_posix
def test_a_pack_can_be_piped_in():
    reading, writing = os.pipe()
    os.write(writing, (PACKS / "scenes.db").read_bytes())
    os.close(writing)
    assert names(Path(f"/dev/fd/{reading}")) == BOTH_SCENES
    os.close(reading)


@needs_posix
def test_a_manifest_cannot_follow_a_link_out_of_its_module(tmp_path):
    saved(tmp_path / "module.json", {"packs": [{"path": "maps", "type": "Scene"}]})
    (tmp_path / "maps").symlink_to(PACKS / "adventure")
    assert "leads out of its folder" in errors(tmp_path)[0]


@pytest.mark.parametrize("pattern", ["Ruin [15x12]", "ruin [15X12]", "ruin000000000001", "ru?n*", "*[15x12]"])
def test_a_scene_is_picked_by_name_id_or_pattern(pattern):
    assert names(PACKS / "module", patterns=[pattern]) == ["Ruin [15x12]"]


def test_a_pattern_that_matches_nothing_is_a_failure_with_a_suggestion():
    (error,) = errors(PACKS / "module", patterns=["Ruin*", "The Gardhouse"])
    assert "'The Gardhouse'" in error
    assert "did you mean 'The Guardhouse'?" in error


def test_one_scene_lists_the_scenes_when_there_are_several():
    with pytest.raises(InputError, match=r"has 2 scenes.*--scene: The Guardhouse and Ruin"):
        one_scene(PACKS / "module")
    assert one_scene(PACKS / "module", ["ruin*"]).root == PACKS / "module"


def test_from_overrules_what_a_named_file_seems_to_be(tmp_path):
    file = saved(tmp_path / "bare.json", {"width": 400, "height": 400})
    assert run("convert", file).exit_code == 1
    assert run("convert", file, "--from", "foundry").exit_code == 0


def test_the_scenes_command_lists_names_ids_and_failures(tmp_path):
    listed = CliRunner().invoke(scenes_command, [str(PACKS / "module")])
    assert listed.stdout.splitlines()[1].split()[:3] == ["The", "Guardhouse", "guardhouse000001"]
    listed = CliRunner().invoke(scenes_command, [str(PACKS / "scenes.db"), str(tmp_path / "absent"), "--json"])
    answer = json.loads(listed.stdout)
    assert [scene["name"] for scene in answer["scenes"]] == BOTH_SCENES
    assert (listed.exit_code, len(answer["failed"])) == (1, 1)


def test_a_large_file_is_not_held_as_text_once_it_is_parsed(tmp_path):
    document = Document.at(saved(tmp_path / "big.uvtt", uvtt(image="A" * 3_000_000)))
    assert len(document.value["image"]) == 3_000_000
    assert "text" not in vars(document)


ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("map.YML", "name: Ford: east\n", "line 1: is not valid YAML"),
        ("map.toml", "name = Ford\n", "is not valid TOML"),
        ("map.txt", ALIAS_BOMB, "YAML aliases, past the limit"),
        ("letter.txt", "name: Ford: east\n", "is not a map"),
    ],
)
def test_a_named_file_that_does_not_parse_gets_the_real_cause(tmp_path, name, text, words):
    with pytest.raises(InputError, match=f"{name}: .*{words}"):
        one_scene(saved(tmp_path / name, text))
    saved(tmp_path / "cave.json", foundry())
    assert errors(tmp_path) == []


def test_a_universal_vtt_is_read_only_once(tmp_path, monkeypatch):
    source, read = saved(tmp_path / "map.dd2vtt", uvtt(image="A" * 200_000)), []
    monkeypatch.setattr(Document, "read_bytes", lambda document: read.append(document.file) or source.read_bytes())
    assert (run("convert", source).exit_code, read) == (0, [source])


@pytest.mark.parametrize("indent", [0, 2, "\t"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_one_indented_scene_converts_under_the_name_of_a_pack(tmp_path, indent, encoding):
    (tmp_path / "scenes.db").write_text(json.dumps(foundry(name="Inn"), indent=indent), encoding, newline="\r\n")
    assert names(tmp_path / "scenes.db") == names(tmp_path) == ["Inn"]
    saved(tmp_path / "module.json", {"packs": [{"type": "Scene", "path": "scenes.db"}]})
    assert names(tmp_path) == ["Inn"]


@pytest.mark.parametrize("manifest", [{"packs": []}, {"id": "no-packs"}, None])
@pytest.mark.parametrize("start", ["{\n  // strict\n", "/* settings */\n{"])
def test_settings_with_comments_and_a_trailing_comma_are_passed_over(tmp_path, manifest, start):
    saved(tmp_path / "inn.json", foundry())
    saved(tmp_path / "tsconfig.json", start + '"compilerOptions": {"moduleResolution": "node",},\n}\n')
    if manifest:
        saved(tmp_path / "module.json", manifest)
    assert run("convert", tmp_path).exit_code == 0 and "tsconfig.json" in passed_over(tmp_path)


def test_a_map_with_a_trailing_comma_is_still_reported(tmp_path):
    saved(tmp_path / "inn.json", json.dumps(foundry())[:-1] + ",}")
    assert "stray comma" in errors(tmp_path)[0]
