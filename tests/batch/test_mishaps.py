"""A full disk, a closed pipe, Ctrl-C or a kill leaves whole files, and no traceback."""

import errno
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from converter.errors import OutputError
from converter.files.saving import save
from tests.sources.packs import PACKS, contents, lines
from tests.support import FIXTURES, ROOT, foundry, run, saved

needs_posix = pytest.mark.skipif(os.name == "nt", reason="it needs signals, or a device that is always full")


def started(*arguments, **options):
    command = [sys.executable, "-m", "converter", "convert", *map(str, arguments)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=ROOT, **options)


def heed_ctrl_c():
    """A suite that runs as a background job ignores Ctrl-C, and the commands that it starts would inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def failing_with(error):
    def fail(*_):
        raise error

    return fail


def test_a_full_disk_leaves_the_old_outputs(tmp_path, monkeypatch):
    saved(tmp_path / "The Guardhouse.board.json", "old")
    monkeypatch.setattr(os, "fsync", failing_with(OSError(errno.ENOSPC, "No space left on device")))
    result = run("convert", PACKS / "module", "-o", tmp_path, "--force", "--jobs", 1)
    assert (result.exit_code, result.stderr.count("No space left")) == (1, 2)
    assert contents(tmp_path) == {"The Guardhouse.board.json": b"old"}


def test_an_interrupt_while_writing_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    old = saved(tmp_path / "a.json", "old")
    monkeypatch.setattr(os, "fsync", failing_with(KeyboardInterrupt()))
    with pytest.raises(KeyboardInterrupt):
        save({old: b"new"}, force=True)
    assert contents(tmp_path) == {"a.json": b"old"}


def test_files_that_belong_together_are_written_all_or_none(tmp_path):
    picture = saved(tmp_path / "a.png", "mine")
    with pytest.raises(OutputError, match=r"a\.png: already exists"):
        save({tmp_path / "a.xml": b"new", picture: b"new"})
    assert contents(tmp_path) == {"a.png": b"mine"}


def test_an_input_is_known_under_another_name(tmp_path):
    source = saved(tmp_path / "a.json", "mine")
    (tmp_path / "b.json").hardlink_to(source)
    with pytest.raises(OutputError, match="is an input"):
        save({tmp_path / "b.json": b"new"}, force=True, inputs=[source])


@needs_posix
def test_a_closed_pipe_is_silent():
    reading, writing = os.pipe()
    os.close(reading)
    with started(FIXTURES / "ford.yaml", stdout=writing) as process:
        os.close(writing)
        assert (process.stderr.read(), process.wait()) == ("", 1)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no device that is always full")
def test_a_full_standard_output_is_one_sentence():
    with Path("/dev/full").open("wb") as full, started(FIXTURES / "ford.yaml", stdout=full) as process:
        (line,) = process.stderr.read().splitlines()
    assert (process.returncode, line.startswith("error: standard output cannot be written")) == (1, True)


@needs_posix
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_stopped_batch_leaves_whole_files_and_no_workers(tmp_path, stop):
    pack = saved(tmp_path / "many.db", lines(*(foundry(60, 60, name=str(n), _id=str(n)) for n in range(500))))
    with started(pack, "-o", tmp_path / "out", "--jobs", 2, start_new_session=True, preexec_fn=heed_ctrl_c) as process:
        while not (line := process.stderr.readline()).startswith("[3/"):
            assert line
        # A terminal sends Ctrl-C to the workers too; a kill reaches only the main process.
        (os.killpg if stop == "SIGINT" else os.kill)(process.pid, getattr(signal, stop))
        _, said = process.communicate(timeout=60)  # the workers share this pipe, so it closes when they end
    assert process.returncode != 0
    assert "Traceback" not in said
    files = contents(tmp_path / "out")
    boards = [json.loads(data) for name, data in files.items() if name.endswith(".board.json")]
    assert 3 <= len(boards) < 500
    if stop != "SIGKILL":
        assert (len(files), "--skip-existing" in said) == (len(boards), True)
