"""Helpers for the tests of `vttgrid build`. Paths count from the current folder."""

import json
from pathlib import Path

from tests.sources.packs import contents
from tests.support import run, saved

BOARDS = '{output = "boards/"}'
PICTURES = '{to = "svg", output = "pictures/"}'


def write_project(*outputs, sources='"maps/"', more=""):
    listed = ", ".join(outputs or (BOARDS, PICTURES))
    return saved(Path("vttgrid.toml"), f"sources = {sources}\noutputs = [{listed}]\n{more}")


def build(*arguments, status=0):
    """What it said."""
    result = run("build", *arguments, "--jobs", 1)
    assert (result.exit_code, result.stdout) == (status, ""), result.stderr
    return result.stderr.replace("\\", "/")


def board(name):
    return json.loads(Path(f"boards/{name}.board.json").read_bytes())


def shown_files(folder=Path()):
    """Without the record."""
    return {name: data for name, data in contents(folder).items() if "-record" not in name}
