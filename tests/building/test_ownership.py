"""A build replaces what it wrote, and loses nothing else."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.building.projects import BOARDS, board, build, shown_files, write_project
from tests.sources.packs import contents, lines, names
from tests.support import FIXTURES, ROOT, foundry, saved
from tests.writers.exporting import picture

CAVE = Path("boards/cave.board.json")


def widen(name="cave", columns=9):
    saved(Path(f"maps/{name}.json"), foundry(columns, name=name))


def test_a_changed_output_is_kept_and_named_until_it_is_forced_or_deleted(project, worked_on):
    build(), saved(CAVE, "mine"), worked_on()
    kept = "Kept boards/cave.board.json, which has been changed"
    assert (kept in build("--quiet"), worked_on()) == (True, [])
    widen()
    assert (kept in build(), CAVE.read_text(), len(worked_on())) == (True, "mine", 2)
    assert (kept in build(), worked_on()) == (True, [])
    assert ("Kept" in build("--force"), board("cave")["grid"]["columns"]) == (False, 9)
    saved(CAVE, "mine again"), build(), CAVE.unlink(), worked_on(), build()
    assert (worked_on(), board("cave")["grid"]["columns"]) == ([CAVE.name], 9)


def test_a_file_that_it_never_wrote_is_kept_and_named_and_a_picture_even_with_force(project):
    saved(CAVE, "mine"), saved(drawing := Path("pictures/cave.svg"), "mine")
    for _ in range(2):
        assert (build().count("which this project did not write"), CAVE.read_text()) == (2, "mine")
    for _ in range(2):
        assert "never replaced" in build("--force", status=1)
    assert (board("cave")["name"], drawing.read_text()) == ("Cave", "mine")


def test_files_that_belong_together_are_kept_together(project):
    write_project('{to = "fantasy-grounds", output = "fg/", cell-px = 8}')
    build(), Path("fg/cave.png").write_bytes(picture(8, 8)), widen()
    before = contents(Path("fg"))
    assert ("Kept fg/cave.png" in build(), contents(Path("fg"))) == (True, before)
    build("--force")
    assert {name for name, data in contents(Path("fg")).items() if data != before[name]} == {"cave.xml", "cave.png"}


def test_two_outputs_that_want_one_file_do_not_take_turns(project):
    write_project('{to = "fantasy-grounds", output = "out/", cell-px = 8}', '{to = "png", output = "out/"}')
    said, first = build(status=1), shown_files()
    assert (said.count("would hold two"), build(status=1).count("would hold two"), shown_files()) == (2, 2, first)


def test_outputs_that_are_no_longer_made_are_listed_until_they_are_deleted(project):
    build(), Path("maps/cave.json").unlink(), write_project(BOARDS)
    before = shown_files()
    for _ in range(2):
        left = [line.split()[1].rstrip(",") for line in build("--force").splitlines() if line.startswith("Left")]
        assert (left, shown_files()) == ([CAVE.as_posix(), "pictures/cave.svg", "pictures/crypt.svg"], before)
    CAVE.unlink(), shutil.rmtree("pictures")
    assert build() == "Nothing was made; 1 up to date.\n"


@pytest.mark.parametrize(("name", "text"), [("cave.json", '{"walls": ['), ("cave.notes.yaml", "tokens: [")])
def test_a_broken_file_fails_alone_and_its_outputs_stay(name, text, project):
    write_project(BOARDS, '{to = "html", output = "prep/"}', '{output = "maps.zip"}')
    build()
    before = shown_files()
    saved(Path("maps", name), text), widen("crypt")
    said = build(status=1)
    assert (said.count("error: "), "Left" in said, "Kept maps.zip as it was" in said) == (1, False, True)
    assert all(shown_files()[one] == before[one] for one in (CAVE.as_posix(), "prep/cave.html", "maps.zip"))
    assert (board("crypt")["grid"]["columns"], "cave.html" in Path("prep/index.html").read_text()) == (9, True)
    assert "1 failed" in Path("prep/index.html").read_text()
    Path("maps", name).unlink(), widen(), build()
    assert "failed" not in Path("prep/index.html").read_text()
    assert shown_files()["maps.zip"] != before["maps.zip"]


def test_a_module_lacks_a_scene_only_until_that_is_mended(project):
    write_project('{to = "foundry-module", output = "my-maps"}')
    notes = saved(Path("maps/cave.notes.yaml"), "tokens: [")
    assert ("Data/modules" in build(status=1), names(Path("my-maps"))) == (True, ["Crypt"])
    notes.unlink(), build()
    assert sorted(names(Path("my-maps"))) == ["Cave", "Crypt"]


def test_a_namesake_keeps_its_output_whatever_comes_and_goes(project):
    def widths_after(*widths):
        saved(Path("a.db"), lines(*(foundry(width, name="Cave", _id=f"id{width}") for width in widths))), build()
        return [board(file.name.split(".")[0])["grid"]["columns"] for file in sorted(Path("boards").iterdir())]

    write_project(BOARDS, sources='"a.db"')
    assert (widths_after(5), widths_after(3, 5), widths_after(3), widths_after(2, 3)) == ([5], [3, 5], [3, 5], [3, 2])


@pytest.mark.parametrize("folder", ["out/", "maps/", "."])
def test_outputs_among_the_sources_are_not_taken_for_maps_or_art(folder, project, worked_on):
    Path("maps/cave.png").write_bytes(art := picture(8, 8))
    formats = ("board", "inch", "uvtt", "fantasy-grounds", "webp")
    outputs = (f'{{to = "{to}", output = "{folder}"}}' for to in formats)
    write_project(
        *outputs, '{to = "foundry-module", output = "module"}', sources='"maps"' if folder == "maps/" else '"."'
    )
    build(), worked_on()
    assert (build().startswith("Nothing was made; 11 up to date"), worked_on()) == (True, [])
    write_project(BOARDS, sources='"."')
    said = build()
    assert (len(worked_on()), "Left maps/cave.png" in said, Path("maps/cave.png").read_bytes()) == (2, False, art)


@pytest.mark.parametrize("flags", [(), ("--force",)])
def test_a_source_is_never_replaced(flags, project):
    before = shutil.copy(FIXTURES / "ford.yaml", Path("maps/ford.yaml")).read_bytes()
    write_project('{to = "inch", output = "maps/"}')
    for _ in range(2):
        assert ("is an input" in build(*flags, status=1), Path("maps/ford.yaml").read_bytes()) == (True, before)


@pytest.mark.parametrize(
    "damage",
    [
        Path.unlink,
        lambda file: file.write_bytes(b"junk" * 500),
        lambda file: file.write_bytes(file.read_bytes()[:5000]),
    ],
)
def test_a_lost_record_is_made_again_from_the_files(damage, project):
    build(), damage(Path(".vttgrid-record"))
    assert "Kept" not in build()
    widen(), build()
    assert board("cave")["grid"]["columns"] == 9


def test_a_record_from_a_later_release_is_refused(project):
    build()
    with closing(sqlite3.connect(".vttgrid-record")) as database:
        database.execute("PRAGMA user_version = 2")
    assert "version 2 record, and this vttgrid reads up to version 1" in build(status=1)


KILLED_AT_A_STEP = """
import os, sys
from pathlib import Path
from converter.cli import commands
from converter.project.record import Record
steps = int(sys.argv[1])
def fatal(real):
    def call(*given):
        global steps
        steps -= 1
        return real(*given) if steps else os._exit(9)
    return call
os.fsync, Path.replace, Record._put = map(fatal, (os.fsync, Path.replace, Record._put))
commands(["build", "--jobs", "1"])
"""


def test_after_a_kill_at_any_step_the_next_build_finishes_even_if_the_map_has_changed_again(project):
    write_project('{to = "fantasy-grounds", output = "fg/", cell-px = 4}', sources='"maps/cave.json"')
    build()
    finished, environment = shown_files(), os.environ | {"PYTHONPATH": str(ROOT)}
    for step in range(1, 20):
        widen()
        killed = subprocess.run(
            [sys.executable, "-c", KILLED_AT_A_STEP, str(step)], env=environment, capture_output=True
        )
        saved(Path("maps/cave.json"), foundry(4, name="Cave"))
        assert ("Kept" in build(), shown_files()) == (False, finished)
        if killed.returncode != 9:
            break
    assert (step, killed.returncode) == (8, 0)


@pytest.mark.skipif(os.name == "nt", reason="it needs signals")
@pytest.mark.parametrize("stop", ["SIGTERM", "SIGKILL"])
def test_a_stopped_build_is_carried_on_and_two_at_once_do_the_work_once(stop, project):
    saved(Path("a.db"), lines(*(foundry(30, 30, name=str(n), _id=str(n)) for n in range(150))))
    write_project(BOARDS, sources='"a.db"')

    def started():
        command = [sys.executable, "-m", "converter", "build", project, "--jobs", "2"]
        return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=ROOT)

    with started() as first:
        while not (line := first.stderr.readline()).startswith("[3/"):
            assert line
        first.send_signal(getattr(signal, stop))
        assert "Traceback" not in first.communicate(timeout=60)[1]
    done = len(list(Path("boards").glob("*.json")))
    with started() as second, started() as third:
        totals = sorted(one.communicate(timeout=120)[1].splitlines()[-1] for one in (second, third))
    assert totals == [f"Made {150 - done} outputs; {done} up to date.", "Nothing was made; 150 up to date."]
    assert len(contents(Path("boards"))) == 150
