"""Telling maps from all else that a GM's folder holds."""

import json
import subprocess
import sys

import pytest

from converter import limits
from converter.errors import InputError, NotAMapError
from converter.files.archives import open_archive
from converter.files.document import Document
from converter.readers import reader_for
from tests.readers.makers import MAKERS, zip_of
from tests.support import FIXTURES, ROOT, foundry


def document(content):
    text = json.dumps(content) if isinstance(content, dict | list) else content
    return Document("test", "test", data=text if isinstance(text, bytes) else text.encode())


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("donjon.json", "donjon"),
        ("donjon.tsv", "donjon"),
        ("dungeon-alchemist.txt", "dungeon-alchemist"),
        ("roll20-betterr20.json", "roll20"),
        ("roll20-campaign.json", "roll20"),
        ("scrawl-first-version.ds", "dungeon-scrawl"),
        ("watabou.json", "watabou"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_format_is_told_from_its_content(file, name, encoding):
    saved = document((MAKERS / file).read_text(encoding="utf-8").encode(encoding))
    assert reader_for(saved).name == name
    assert (reader_for(saved).pages(saved) is not None) == (name == "roll20")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "a HEIC photo.*as PNG"),
        (b"\0\0\0\x18ftypmp42\0\0\0\0", "a video"),
        ("%!PS-Adobe-3.0 EPSF-3.0\n", "PostScript"),
        ('<?xml version="1.0"?><svg width="4"/>', "an SVG drawing"),
        ("%PDF-1.7\n", "a PDF"),
        ({"header": {"creation_build": "1.1"}, "world": {"width": 35}}, "Dungeondraft project.*Universal VTT"),
        ({"width": 4, "height": 4, "tilewidth": 32, "layers": []}, "Tiled"),
        ('<map width="4" tilewidth="32"></map>', "Tiled"),
        ({"formatName": "dexie", "formatVersion": 1, "data": {}}, "Owlbear"),
        ({"name": "Orc", "type": "npc", "prototypeToken": {"width": 1}, "items": []}, "Foundry actor.*Export Data"),
        ({"name": "Orc", "actorId": "a", "x": 0, "y": 0, "width": 1, "height": 1}, "Foundry token"),
        ({"texture": {}, "x": 0, "y": 0, "width": 100, "height": 100}, "Foundry tile"),
        ({"name": "Caves", "type": "Scene", "sorting": "a"}, "Foundry folder"),
        ({"name": "Lore", "pages": [{"name": "One"}], "flags": {}}, "Foundry journal"),
    ],
)
def test_a_known_format_is_named_with_what_to_give_instead(content, words):
    with pytest.raises(NotAMapError, match=words):
        reader_for(document(content))


@pytest.mark.parametrize(
    ("name", "members", "words"),
    [
        ("keep.rpmap", ["content.xml", "properties.xml"], "MapTool"),
        ("backup.ob2", ["manifest.json"], "Owlbear"),
        ("letter.zip", ["letter.txt"], "not a map"),
    ],
)
def test_other_programs_zips_are_named(tmp_path, name, members, words):
    with pytest.raises(NotAMapError, match=words):
        reader_for(Document.at(zip_of(tmp_path / name, dict.fromkeys(members, ""))))


@pytest.mark.parametrize(
    "content",
    [
        "Session 4: the party: rested.\n\tThen they left: north",
        "Walls: damp stone\nTable: oak, with a map on it: torn",
        "[Verse 1]\nThe road goes on",
        "{\\rtf1\\ansi Notes}",
        "Name\tHP\nOrc\tF\n",
        "kind: one\n---\nkind: two\n",
        "<html><body>Maps</body></html>",
        b"SQLite format 3\0\x10\0\x01",
        [1, 2, 3],
        {"table": "users"},
        {"figures": [{"caption": "A chart"}]},
        {"x": 0, "y": 0, "walls": True, "width": 3},
        {"name": "Level 1", "width": 2, "grid": [[0, 1]], "walls": [[0, 1]]},
        {"maps": [{"name": "Ford", "width": 4}]},
    ],
)
def test_a_stray_file_is_not_a_map(content):
    with pytest.raises(NotAMapError, match="is not a map"):
        reader_for(document(content))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("name: Ford\ntable: {width: 4, height: 4\nwalls: []", "not valid YAML"),
        ("table:\n\twidth: 4\n", "not tabs"),
        ("name: Ford: east\nTable:\n  Width: 4\n", "not valid YAML"),
        ("[table]\nwidth = 4 in\n", "not valid TOML"),
        (json.dumps(foundry())[:20], "incomplete"),
        (json.dumps(foundry())[:20] + "\0" * 50, "incomplete|not valid JSON"),
        ("", "empty"),
    ],
)
def test_a_broken_map_gets_its_own_error(content, words):
    with pytest.raises(InputError, match=words) as raised:
        reader_for(document(content))
    assert not isinstance(raised.value, NotAMapError)


@pytest.mark.parametrize(
    "text", ["tabel: {width: 4}\nwalls: [{points: [[0, 0], [1, 1]]}]", "Table: {Width: 4}", "table: 4x4\nfigures: []"]
)
def test_an_inch_map_with_a_slip_is_still_an_inch_map(text):
    assert reader_for(document(text)).name == "inch"


def test_recognising_the_usual_formats_imports_nothing_heavy():
    script = """
import sys
from pathlib import Path
before = set(sys.modules)
from converter.files.document import Document
from converter.readers import reader_for
for name in sys.argv[1:]:
    reader_for(Document.at(Path(name))).pages(Document.at(Path(name)))
print(*set(sys.modules) - before)
"""
    command = [sys.executable, "-c", script, FIXTURES / "guardhouse.json", FIXTURES / "crypt.dd2vtt"]
    imported = set(subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout.split())
    assert not imported & {"zipfile", "yaml"}
    assert {name.split(".")[2] for name in imported if name.startswith("converter.readers.")} == {"signs", "common"}


def _with_flag_set(data):
    flags = data.index(b"PK\x01\x02") + 8
    return data[:flags] + b"\x01" + data[flags + 1 :]


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda data: data[:50], "damaged or incomplete"),
        (lambda data: data[:36] + b"\xff\xff" + data[38:], "damaged or incomplete"),
        (_with_flag_set, "password"),
    ],
)
def test_a_bad_zip_is_explained(tmp_path, damage, words):
    data = damage(zip_of(tmp_path / "a.zip", {"map": "some text " * 20}).read_bytes())
    with pytest.raises(InputError, match=words), open_archive(data) as archive:
        archive.read("map")


def test_all_that_is_read_from_a_zip_counts_towards_one_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_ZIP_BYTES", 150)
    with open_archive(zip_of(tmp_path / "a.zip", {"in\\one": "x" * 100, "two": "x" * 100})) as archive:
        assert archive.read("in/one") == archive.read("in/one") == b"x" * 100
        with pytest.raises(InputError, match="past the limit of 150"):
            archive.read("two")
