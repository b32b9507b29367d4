"""`vttgrid build --watch`, as a process of its own."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.building.projects import BOARDS, board, write_project
from tests.support import ROOT, foundry, saved


def wait_for(condition, log):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, log.read_text()
        time.sleep(0.05)


@pytest.mark.skipif(os.name == "nt", reason="it needs signals")
def test_it_rebuilds_on_each_save_survives_broken_files_and_ends_quietly(project):
    log, cave = Path("log.txt"), Path("maps/cave.json")  # its own words land in the folder that it watches

    def after_saving(file, value, words):
        start = len(log.read_text())
        saved(file, value)
        wait_for(lambda: words in log.read_text()[start:], log)

    command = [sys.executable, "-m", "converter", "build", project, "--watch", "--jobs", "1"]
    with log.open("w") as stream, subprocess.Popen(command, stderr=stream, cwd=ROOT) as process:
        try:
            wait_for(lambda: "Watching for changes" in log.read_text(), log)
            after_saving(cave, '{"name": "Cave", "wal', "incomplete")
            assert board("cave")["grid"]["columns"] == 4
            after_saving(cave, foundry(7), "Made 2 outputs; 2 up to date.")
            after_saving(Path("maps/cave.notes.yaml"), "tokens: {Rat: {at: B2}}", "Made 2 outputs")
            assert (board("cave")["grid"]["columns"], board("cave")["tokens"][0]["name"]) == (7, "Rat")
            after_saving(Path("vttgrid.toml"), "sources = [", "not valid TOML")

            outside = saved(project.parent / "other/den.json", foundry(3))
            write_project(BOARDS, sources='["maps", "../other"]')
            wait_for(Path("boards/den.board.json").exists, log)
            saved(outside, foundry(8))
            wait_for(lambda: board("den")["grid"]["columns"] == 8, log)
        finally:
            process.send_signal(signal.SIGTERM)
    said = log.read_text()
    assert (process.returncode, "Traceback" in said, said.count("incomplete")) == (0, False, 1)
