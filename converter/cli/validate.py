"""`vttgrid validate`."""

from pathlib import Path

import click

from converter.cli import flags as shared
from converter.cli.terminal import FAILED, answer, complain
from converter.errors import InputError

_EXAMPLE = """\b
Example:
  vttgrid validate map.board.json ford.yaml
"""


@click.command(epilog=_EXAMPLE)
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=shared.PATH)
@shared.rules_flag
@click.option("-q", "--quiet", is_flag=True, help="Print only what is wrong.")
def validate(files: tuple[Path, ...], rules: str, quiet: bool) -> None:
    """Check boards, inch maps, notes and rule files."""
    from converter.pipeline.validating import validate_file
    from converter.rules.loading import load_rules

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
