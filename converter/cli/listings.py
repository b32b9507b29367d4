"""`vttgrid scenes`, `rules` and `formats`: what there is."""

from pathlib import Path

import click

from converter.cli.flags import PATH, command, flags_of
from converter.cli.terminal import FAILED, answer, complain, emit, say, showing_progress
from converter.options import ReadOptions


@command("vttgrid scenes my-module.zip")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=PATH)
@flags_of(ReadOptions, only="scene")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with the files that were passed over.")
def scenes(sources: tuple[Path, ...], scene: tuple[str, ...], as_json: bool) -> None:
    """List the scenes in folders, packs, modules, worlds and zips."""
    from converter.outputs.report import Listing
    from converter.sources import find_scenes

    with showing_progress(True):
        listing = Listing(find_scenes(sources, scene or ()))
    if as_json:
        emit(listing.json_bytes())
    else:
        answer(listing.lines())
        say([listing.totals()])
    for failure in listing.failures:
        complain(failure.error)
    if listing.failures:
        raise click.exceptions.Exit(FAILED)


@command("vttgrid rules genesys > mine.toml")
@click.argument("name", required=False)
def rules(name: str | None) -> None:
    """List the rule sets, or print one's file to copy and change."""
    from converter.games import rule_file, rule_set_lines

    if name:
        emit(rule_file(name).encode("utf-8"))
    else:
        answer(rule_set_lines())


@command("vttgrid formats")
def formats() -> None:
    """List the formats that can be read and written."""
    from converter.readers import READERS
    from converter.writers import WRITERS

    answer(["Read (--from):", *(f"  {reader.name:<18} {reader.title}" for reader in READERS)])
    answer(["Written (--to):", *(f"  {one.name:<18} {one.title} ({one.suffixes[0]})" for one in WRITERS)])
