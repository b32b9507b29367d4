"""`vttgrid trace`: the grid and the walls in a plain picture."""

from pathlib import Path
from typing import Any

import click

from converter.cli.flags import PATH, command, flags_of, options_given
from converter.cli.terminal import emit, say, showing_progress
from converter.options import ReadOptions


@command("vttgrid trace battlemap.jpg", "vttgrid trace battlemap.jpg --cell 70px --json")
@click.argument("picture", type=PATH)
@click.option("--cell", metavar="70px", help="A cell's size in the picture. Default: from the lines printed on it.")
@flags_of(ReadOptions, only="size")
@click.option("--json", "as_json", is_flag=True, help="Write nothing, and print the grid and the walls in pixels.")
@click.option("-q", "--quiet", is_flag=True, help="Print no summary, warnings or progress.")
def trace(picture: Path, cell: str | None, as_json: bool, quiet: bool, **flags: Any) -> None:
    """Find the grid and the walls in a picture, and add them to the notes beside it.

    What the notes have is kept, their grid too, and no wall is added along one that is there.
    """
    from converter.files.json_layout import laid_out
    from converter.outputs.trace import PictureTrace

    with showing_progress(not quiet):
        traced = PictureTrace(picture, cell, options_given(ReadOptions, flags))
        result = traced.as_json() if as_json else traced.save()
    if isinstance(result, dict):
        emit(laid_out(result))
    if not quiet:
        say([*([] if as_json else result), *(f"warning: {words}" for words in traced.warnings)])
