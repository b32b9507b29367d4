"""`vttgrid notes` and `vttgrid validate`: the files that a GM types."""

from pathlib import Path
from typing import Any

import click

from converter.cli.flags import PATH, command, flags_of, options_given
from converter.cli.terminal import FAILED, answer, complain, emit, say
from converter.errors import InputError
from converter.options import BoardOptions, ReadOptions, WriteOptions


@command("vttgrid notes map.dd2vtt --rules fabula")
@click.argument("source", metavar="INPUT", type=PATH)
@click.option("-o", "--output", metavar="OUT", help="A file, or - to print. Default: NAME.notes.yaml beside INPUT.")
@flags_of(BoardOptions, only="rules grid cell")
@flags_of(ReadOptions, but="image")
@flags_of(WriteOptions, only="force")
def notes(source: Path, output: str | None, **flags: Any) -> None:
    """Write a starter notes file for a map: stats, sides, terrain and doors to fill in."""
    from converter.encounter.setup import Setup
    from converter.outputs.single import save_starter, starter_for

    setup = options_given(Setup, flags | {"notes": False})
    data, file = starter_for(source, options_given(ReadOptions, flags), setup)
    if output == "-":
        emit(data)
    else:
        say([f"Wrote {save_starter(data, file, Path(output) if output else None, flags['force'])}"])


@command("vttgrid validate map.board.json ford.yaml")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=PATH)
@flags_of(BoardOptions, only="rules")
@click.option("-q", "--quiet", is_flag=True, help="Print only what is wrong.")
def validate(files: tuple[Path, ...], rules: str | None, quiet: bool) -> None:
    """Check boards, inch maps, notes, rule files and project files."""
    from converter.games import load_rules
    from converter.project.validating import validate_file

    rule_set, all_valid = load_rules(rules), True
    for file in files:
        try:
            kind = validate_file(file, rule_set)
        except InputError as error:
            complain(error)
            all_valid = False
        else:
            answer([] if quiet else [f"{file}: a valid {kind}"])
    if not all_valid:
        raise click.exceptions.Exit(FAILED)
