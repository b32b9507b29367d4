"""`vttgrid scenes`."""

from pathlib import Path

import click

from converter.cli import flags as shared
from converter.cli.terminal import FAILED, answer, complain, emit, say, showing_progress

_EXAMPLE = """\b
Example:
  vttgrid scenes my-module.zip
"""


@click.command(epilog=_EXAMPLE)
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=shared.PATH)
@click.option("--scene", "patterns", metavar="NAME", multiple=True, help="List only this name, id or pattern.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with the files that were passed over.")
def scenes(sources: tuple[Path, ...], patterns: tuple[str, ...], as_json: bool) -> None:
    """List the scenes in folders, packs, modules, worlds and zips."""
    from converter.batch.listing import Listing
    from converter.sources import find_scenes

    with showing_progress(True):
        listing = Listing(find_scenes(sources, patterns))
    if as_json:
        emit(listing.json_bytes())
    else:
        answer(listing.lines())
        say([listing.totals()])
    for failure in listing.failures:
        complain(failure.error)
    if listing.failures:
        raise click.exceptions.Exit(FAILED)
