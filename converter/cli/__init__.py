"""The command line. It parses, calls and prints; heavy modules are imported inside the commands."""

import os
from typing import Any

import click

from converter import __version__
from converter.cli.build import build, init
from converter.cli.convert import convert
from converter.cli.listings import formats, rules, scenes
from converter.cli.open import open as open_workbench
from converter.cli.own_files import notes, validate
from converter.cli.questions import check, measure
from converter.cli.survey import survey
from converter.cli.terminal import FAILED, WRONG_USAGE, complain
from converter.cli.trace import trace
from converter.cli.wildcards import expanding_paths
from converter.errors import UsageError, VttgridError

_EXAMPLE = """\b
Examples:
  vttgrid open map.dd2vtt
  vttgrid convert map.dd2vtt -o map.board.json
"""


class _Commands(click.Group):
    """Turns every failure into one sentence and an exit status."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A path in place of a command is opened. A bare word that names no file is taken for a mistyped command."""
        first = args[0] if args else "-"
        is_a_path = not first.startswith("-") and (os.path.lexists(first) or not {".", "/", "\\"}.isdisjoint(first))
        return super().parse_args(ctx, ["open", *args] if is_a_path and first not in self.commands else args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except VttgridError as error:
            complain(error)
            ctx.exit(WRONG_USAGE if isinstance(error, UsageError) else FAILED)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except Exception as error:
            if os.environ.get("VTTGRID_DEBUG"):
                raise
            complain(error)
            ctx.exit(FAILED)


@click.group(cls=_Commands, epilog=_EXAMPLE, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="vttgrid")
def commands() -> None:
    """Put tabletop maps on a grid, mark range, reach and cover, and move them between VTTs."""


for _command in (
    open_workbench,
    convert,
    build,
    measure,
    survey,
    check,
    trace,
    init,
    notes,
    scenes,
    validate,
    rules,
    formats,
):
    commands.add_command(expanding_paths(_command))
