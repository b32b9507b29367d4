"""Windows' ways with files. Other systems are made to act them out."""

import errno
import os
from pathlib import Path

import pytest

from converter import errors
from converter.errors import OutputError
from converter.files import saving
from tests.support import FIXTURES, run, saved

FORD = FIXTURES / "ford.yaml"


@pytest.fixture(autouse=True)
def as_on_windows(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for module in (errors, saving):
        monkeypatch.setattr(module, "ON_WINDOWS", True)


@pytest.fixture
def held(monkeypatch):
    """The files that another program has open, by name."""
    streams, replace = {}, Path.replace

    def replace_unless_held(source, target):
        if streams.keys() & {source.name, target.name}:
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(source, target)

    if os.name != "nt":
        monkeypatch.setattr(Path, "replace", replace_unless_held)
        monkeypatch.setattr(Path, "rename", replace_unless_held)
    yield streams
    for stream in streams.values():
        stream.close()


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("CON", "name CON"),
        ("aux.board.json", "name AUX"),
        ("nul.json", "name NUL"),
        ("Com1 .json", "name COM1"),
        ("prn/", "name PRN"),
        ("Level 1: Crypt.json", "no : in"),
        ('out"', 'no " in'),  # what cmd.exe makes of "out\"
    ],
)
def test_a_name_that_would_lose_the_output_is_refused(output, cause, tmp_path):
    result = run("convert", FORD, "-o", output)
    assert (result.exit_code, cause in result.stderr, list(tmp_path.iterdir())) == (1, True, [])


@pytest.mark.parametrize("output", ["console.json", "my con.json", "com10.json", "D&D 100% (é)/地.json"])
def test_names_that_only_look_like_those_are_written(output):
    assert (run("convert", FORD, "-o", output).exit_code, Path(output).is_file()) == (0, True)


def test_while_one_file_is_held_open_none_of_its_set_is_replaced(held, tmp_path):
    scene, picture = saved(tmp_path / "a.json", "old"), saved(tmp_path / "a.png", "old")
    held["a.json"] = scene.open()
    with pytest.raises(OutputError, match=r"a\.json.*no other program holds"):
        saving.save({scene: b"new", picture: b"new"}, force=True)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"a.json": "old", "a.png": "old"}


def test_a_file_that_is_held_for_a_moment_is_waited_for(held, tmp_path, monkeypatch):
    file = saved(tmp_path / "a.json", "old")
    held["a.json"] = file.open()
    monkeypatch.setattr(saving.time, "sleep", lambda _: held.pop("a.json").close())
    saving.save({file: b"new"}, force=True)
    assert file.read_text() == "new"


def test_a_path_past_the_limit_is_not_called_missing(monkeypatch):
    def refuse(folder, **_):
        raise FileNotFoundError(errno.ENOENT, "The system cannot find the path specified", str(folder))

    deep = Path("a" * 130, "b" * 130, "ford.json")
    monkeypatch.setattr(Path, "mkdir", refuse)
    assert "path is too long" in run("convert", FORD, "-o", deep).stderr
    assert "path is too long" in run("convert", deep).stderr
    assert "no such file" in run("convert", "ford.json").stderr
