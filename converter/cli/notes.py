"""`vttgrid notes`."""

from pathlib import Path
from typing import Any

import click

from converter.cli import flags as shared
from converter.cli.terminal import emit, say

_EXAMPLE = """\b
Example:
  vttgrid notes map.dd2vtt --rules fabula
"""


@click.command(epilog=_EXAMPLE)
@click.argument("source", metavar="INPUT", type=shared.PATH)
@click.option("-o", "--output", metavar="OUT", help="A file, or - to print. Default: NAME.notes.yaml beside INPUT.")
@shared.rules_flag
@shared.cell_flag
@shared.reading_flags
@click.option("--force", is_flag=True, help="Replace a notes file that exists.")
def notes(source: Path, output: str | None, **flags: Any) -> None:
    """Write a starter notes file for a map: stats, sides, terrain and doors to fill in."""
    from converter.pipeline.setup import Setup
    from converter.pipeline.starter import save_starter, starter_for

    setup = Setup(rules=flags["rules"], cell=flags["cell"], notes=False)
    setup.check()
    starter = starter_for(source, flags["scenes"], shared.read_options(flags), setup)
    if output == "-":
        emit(starter.data)
    else:
        say([f"Wrote {save_starter(starter, Path(output) if output else None, flags['force'])}"])
