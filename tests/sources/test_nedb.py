"""NeDB packs."""

import pytest

from converter.sources import packs
from tests.sources.packs import PACKS, errors, lines, names, passed_over, scenes
from tests.support import foundry, saved


def scene(name, scene_id):
    return foundry(name=name, _id=scene_id)


def test_a_later_line_replaces_or_deletes_an_earlier(tmp_path):
    text = lines(
        scene("Old", "a"),
        scene("Gone", "b"),
        scene("Back", "c"),
        {"$$indexCreated": {"fieldName": "name"}},
        {"$$deleted": True, "_id": "b"},
        {"$$deleted": True, "_id": "c"},
        scene("New", "a"),
        scene("Back again", "c"),
    )
    assert names(saved(tmp_path / "maps.db", text)) == ["New", "Back again"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\n\n"])
def test_a_pack_saved_by_an_editor_reads_the_same(tmp_path, encoding, line_end):
    records = [scene("Höhle", "a"), scene("Café", "b")]
    (tmp_path / "MAPS.DB").write_bytes(lines(*records).replace("\n", line_end).encode(encoding))
    assert [found.document().value for found in scenes(tmp_path / "MAPS.DB")] == records


def test_a_unicode_line_separator_in_a_name_does_not_end_the_line(tmp_path):
    assert names(saved(tmp_path / "maps.db", lines(scene("A\u2028B", "a")))) == ["A\u2028B"]


def test_a_cut_off_pack_is_an_error_with_its_line_and_not_a_shorter_list(tmp_path):
    pack = saved(tmp_path / "maps.db", lines(scene("A", "a"), scene("B", "b"))[:-30])
    (error,) = errors(tmp_path)
    assert error.startswith(f"{pack}: line 2: the pack is damaged or incomplete")


def test_a_pack_is_told_by_its_content_under_another_name(tmp_path):
    assert names(saved(tmp_path / "maps.json", lines(scene("A", "a"), scene("B", "b")))) == ["A", "B"]


def test_other_db_files_are_passed_over_in_a_folder_and_refused_by_name(tmp_path):
    saved(tmp_path / "maps.db", lines(scene("A", "a")))
    saved(tmp_path / "empty.db", "")
    items = saved(tmp_path / "items.db", lines({"_id": "a", "name": "Sword", "type": "weapon"}))
    (tmp_path / "Thumbs.db").write_bytes(b"\xd0\xcf\x11\xe0\0\0\0\x01" * 20)
    assert names(tmp_path) == ["A"]
    assert passed_over(tmp_path) == ["Thumbs.db", "empty.db", "items.db"]
    assert "is a pack without scenes" in errors(items)[0]


def test_a_large_pack_reads_like_a_small_one(monkeypatch):
    def records():
        return [scene.document().record for scene in scenes(PACKS / "scenes.db")]

    small = records()
    monkeypatch.setattr(packs, "_KEPT_PARSED_BYTES", 0)
    assert records() == small != []
