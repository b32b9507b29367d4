"""LevelDB packs. The fixtures were written by Foundry's own packing tool."""

import json
import random

import pytest

from converter.errors import InputError
from converter.sources.entries import DiskEntry
from converter.sources.leveldb import Database
from tests.fuzz.leveldb import damaged, outcome_of
from tests.sources.packs import BOTH_SCENES, PACKS, contents, copied, errors, names, scenes
from tests.support import FIXTURES, run


def without_keys(value):
    if isinstance(value, dict):
        return {key: without_keys(item) for key, item in value.items() if key != "_key"}
    return [without_keys(item) for item in value] if isinstance(value, list) else value


def test_children_are_joined_as_foundrys_own_tool_joins_them():
    unpacked = {scene.id: without_keys(scene.document().value) for scene in scenes(PACKS / "unpacked")}
    ours = {scene.id: scene.document().value for scene in scenes(PACKS / "module/packs/scenes")}
    assert ours == unpacked
    record, original = ours["guardhouse000001"], json.loads((FIXTURES / "guardhouse.json").read_text())
    assert (record["walls"], record["regions"]) == (original["walls"], original["regions"])
    assert record["tokens"][0]["delta"]["items"][0]["name"] == "Rope"


def test_the_newest_write_wins_and_a_leftover_table_revives_nothing():
    assert b"!scenes!deleted" in (PACKS / "history/000005.ldb").read_bytes()
    whole, ruin = scenes(PACKS / "history")
    assert (whole.name, ruin.name) == ("The Guardhouse", "Renamed ruin")
    assert len(ruin.document().value["walls"]) == 10
    assert ruin.document().warnings == ()


def test_a_prefix_gives_exactly_its_keys():
    database = Database(DiskEntry(PACKS / "history"))
    everything = dict(database.items())
    for prefix in {key[:length] for key in everything for length in (8, 14, 31)} | {b" ", b"~"}:
        assert dict(database.items(prefix)) == {key: item for key, item in everything.items() if key.startswith(prefix)}


def test_a_pack_is_left_exactly_as_it_was(tmp_path):
    pack = copied("history", tmp_path)
    assert run("convert", pack, "-o", tmp_path / "out", "--jobs", 1).exit_code == 0
    assert contents(pack) == contents(PACKS / "history")


@pytest.mark.parametrize("name", ["CURRENT", "MANIFEST-000011", "000010.ldb"])
@pytest.mark.parametrize("harm", ["delete", "cut", "flip"])
def test_a_damaged_pack_is_an_error_that_names_the_file(tmp_path, name, harm):
    file = copied("history", tmp_path) / name
    data = file.read_bytes()
    file.unlink()
    if harm != "delete":
        file.write_bytes(data[:-9] if harm == "cut" else data[:8] + bytes([data[8] ^ 1]) + data[9:])
    (error,) = errors(file.parent)
    assert f"the pack is damaged: {name} " in error


@pytest.mark.parametrize("at", [0, 5, 100, 32_768 + 6, 40_000, -3])
def test_a_changed_byte_in_the_log_is_an_error(tmp_path, at):
    log = copied("history", tmp_path) / "000012.log"
    data = bytearray(log.read_bytes())
    data[at] ^= 4
    log.write_bytes(data)
    assert "000012.log" in errors(log.parent)[0]


def test_a_wrong_length_does_not_pass_for_a_torn_record(tmp_path):
    log = copied("history", tmp_path) / "000012.log"
    data = bytearray(log.read_bytes())
    data[2 * 32_768 + 5] ^= 0x40
    log.write_bytes(data)
    assert "wrong length" in errors(log.parent)[0]


def test_a_change_cut_short_by_a_crash_is_left_out_with_a_warning(tmp_path):
    log = copied("history", tmp_path) / "000012.log"
    log.write_bytes(log.read_bytes()[:-10])
    assert names(log.parent) == BOTH_SCENES
    board = json.loads(run("convert", log.parent, "--scene", "Ruin*").stdout)
    assert "000012.log ends in the middle" in {w["code"]: w["message"] for w in board["warnings"]}["pack-unfinished"]


def test_a_missing_log_is_a_warning(tmp_path):
    pack = copied("history", tmp_path)
    (pack / "000012.log").unlink()
    assert all("000012.log is missing" in scene.document().warnings[0].message for scene in scenes(pack))


def test_a_wall_that_is_listed_but_not_stored_is_a_warning(monkeypatch):
    items = Database.items
    monkeypatch.setattr(
        Database, "items", lambda *given: (i for i in items(*given) if b".wall000000000001" not in i[0])
    )
    document = scenes(PACKS / "module")[0].document()
    assert len(document.value["walls"]) == 21
    assert [(notice.code, notice.times) for notice in document.warnings] == [("pack-part-missing", 1)]


def test_a_current_file_with_windows_line_ends_is_read(tmp_path):
    pack = copied("adventure", tmp_path)
    (pack / "CURRENT").write_bytes(b"MANIFEST-000006\r\n")
    assert names(pack) == BOTH_SCENES


def test_a_current_file_cannot_name_a_file_elsewhere(tmp_path):
    pack = copied("adventure", tmp_path)
    (pack / "MANIFEST-000006").rename(tmp_path / "MANIFEST-000006")
    (pack / "CURRENT").write_bytes(b"../MANIFEST-000006\n")
    with pytest.raises(InputError, match="CURRENT names no manifest"):
        Database(DiskEntry(pack))


def test_the_files_of_a_pack_stand_for_the_pack_once():
    assert names(*(PACKS / "adventure").iterdir()) == BOTH_SCENES


def test_random_damage_never_changes_the_scenes_in_silence():
    files, chance = contents(PACKS / "module/packs/scenes"), random.Random(1)
    outcomes = [outcome_of(damaged(files, chance, resealed=False), files) for _ in range(150)]
    assert "refused" in outcomes
    assert "changed" not in outcomes
