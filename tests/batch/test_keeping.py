"""Running a command again, even with --force, loses nothing of the GM's."""

import base64
import json
import os
import stat

import pytest

from tests.sources.packs import contents, lines
from tests.support import FIXTURES, foundry, run, saved, uvtt
from tests.writers.exporting import picture


def convert(*arguments):
    return run("convert", *arguments, "--jobs", 1)


def with_art(path, side_px):
    return saved(path, uvtt(image=base64.b64encode(picture(side_px, side_px)).decode()))


def pack_of(folder, *widths):
    return saved(folder / "a.db", lines(*(foundry(width, name="Cave", _id=f"id{width}") for width in widths)))


def widths_in(folder):
    return {name.split(".")[0]: json.loads(data)["grid"]["columns"] for name, data in contents(folder).items()}


@pytest.mark.parametrize(
    ("before", "after", "written"),
    [
        ((5,), (3, 5), {"Cave": 5, "Cave-2": 3}),
        ((5, 6), (3, 6, 5), {"Cave": 5, "Cave-2": 6, "Cave-3": 3}),
        ((5, 6), (5, 6), {"Cave": 5, "Cave-2": 6}),
        ((5, 6), (7, 6), {"Cave": 5, "Cave-2": 6}),  # one has changed, and is skipped like any other
        ((5,), (3, 7), {"Cave": 5, "Cave-2": 3, "Cave-3": 7}),  # either may be the new one, so both are written
    ],
)
def test_a_resumed_batch_writes_a_new_namesake_and_leaves_the_old_its_name(before, after, written, tmp_path):
    convert(pack_of(tmp_path, *before), "-o", f"{tmp_path}/out/")
    for _ in range(2):
        assert convert(pack_of(tmp_path, *after), "-o", tmp_path / "out", "--skip-existing").exit_code == 0
        assert widths_in(tmp_path / "out") == written


def test_a_new_scene_whose_own_name_is_a_namesakes_number_is_written(tmp_path):
    convert(pack := pack_of(tmp_path, 5, 6), "-o", tmp_path / "out")
    convert(pack, saved(tmp_path / "Cave-2.json", foundry(9)), "-o", tmp_path / "out", "--skip-existing")
    assert widths_in(tmp_path / "out") == {"Cave": 5, "Cave-2": 6, "Cave-2-2": 9}


@pytest.mark.parametrize("to", ["foundry", "fantasy-grounds"])
def test_a_namesake_is_known_by_an_output_that_has_a_picture_beside_it(to, tmp_path):
    maps, out = [with_art(tmp_path / f"{side}/cave.dd2vtt", side) for side in (8, 16, 24)], tmp_path / "out"
    convert(*maps[1:], "-o", out, "--to", to)
    before = contents(out)
    convert(*maps, "-o", out, "--to", to, "--skip-existing")
    after = contents(out)
    assert (before.items() <= after.items(), len(after), after["cave-3.png"]) == (True, 6, picture(8, 8))


@pytest.mark.parametrize(
    ("name", "beside"), [("w.xml", "w.png"), ("w.txt", "w.roll20.png"), ("w.foundry.json", "w.png")]
)
def test_a_picture_beside_an_output_is_replaced_only_if_we_wrote_it(name, beside, tmp_path):
    command = tmp_path / "w.dd2vtt", "-o", tmp_path / name, "--force"
    for side_px in (8, 16):
        with_art(command[0], side_px)
        assert (convert(*command).exit_code, (tmp_path / beside).read_bytes()) == (0, picture(side_px, side_px))
    (tmp_path / beside).write_bytes(picture(9, 9))
    before, result = contents(tmp_path), convert(*command)
    assert (result.exit_code, "did not write" in result.stderr, contents(tmp_path)) == (1, True, before)


@pytest.mark.parametrize("suffix", ["png", "jpg", "webp", "svg", "pdf"])
def test_a_batch_in_its_own_folder_replaces_its_own_pictures_and_no_others(suffix, tmp_path):
    mine, ours = saved(tmp_path / f"a.{suffix}", "mine"), tmp_path / f"b.{suffix}"
    saved(tmp_path / "a.dd2vtt", uvtt())
    drawn = set()
    for columns in (4, 5):
        saved(tmp_path / "b.json", foundry(columns))
        result = convert(tmp_path, "-o", tmp_path, "--to", suffix, "--force", "--cell-px", 8)
        assert (result.exit_code, result.stderr.count("error:"), mine.read_text()) == (1, 1, "mine")
        drawn.add(ours.read_bytes())
    assert len(drawn) == 2


@pytest.mark.parametrize("flags", [["-o", "out.json", "--report"], ["--to", "board", "-o"]])
def test_art_that_the_output_has_no_use_for_is_not_replaced_either(flags, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.png").write_bytes(picture(8, 8))
    result = convert(saved(tmp_path / "s.json", foundry(background={"src": "a.png"})), *flags, "a.png", "--force")
    assert (result.exit_code, (tmp_path / "a.png").read_bytes()) == (1, picture(8, 8))


def test_a_report_does_not_replace_the_notes_even_in_a_dry_run(tmp_path):
    notes = saved(tmp_path / "mine.yaml", "tokens: {}")
    result = convert(FIXTURES / "ford.yaml", "--notes", notes, "--dry-run", "--report", notes, "--force")
    assert (result.exit_code, notes.read_text()) == (1, "tokens: {}")


def test_a_picture_that_is_named_is_replaced_by_a_picture(tmp_path):
    (old := tmp_path / "old.png").write_bytes(picture(8, 8))
    assert (convert(FIXTURES / "ford.yaml", "-o", old, "--force").exit_code, old.stat().st_size > 1000) == (0, True)


@pytest.mark.skipif(os.name != "posix", reason="Windows takes permissions from the folder")
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_a_replaced_file_keeps_its_permissions(mode, tmp_path):
    (old := saved(tmp_path / "a.json", "old")).chmod(mode)
    convert(FIXTURES / "ford.yaml", "-o", old, "--force")
    assert (old.read_text()[0], stat.S_IMODE(old.stat().st_mode)) == ("{", mode)
