"""`vttgrid measure`."""

from pathlib import Path
from typing import Any

import click

from converter.cli import flags as shared
from converter.cli.terminal import answer, emit, say, showing_progress
from converter.errors import UsageError

_EXAMPLE = """\b
Example:
  vttgrid measure fight.json Ash Ogre --rules genesys --rules dnd5e
"""
_RULES_HELP = "A rule set or a rule file; give several to compare them. Default: genesys."


@click.command(epilog=_EXAMPLE)
@click.argument("source", metavar="INPUT", type=shared.PATH)
@click.argument("start", metavar="FROM")
@click.argument("end", metavar="TO")
@click.option("--rules", metavar="NAME|FILE", multiple=True, help=_RULES_HELP)
@click.option("--via", metavar="CELL", multiple=True, help="Make the path go through this cell.")
@click.option("--also", metavar="NAME", multiple=True, help="A further target of the same attack or spell.")
@click.option("--burst", metavar="RADIUS", help="Say who is caught in a burst at TO, such as 20ft.")
@click.option("--area", metavar="NAME", help="Likewise for a game's own area: group, small, large or huge.")
@click.option("--json", "as_json", is_flag=True, help="Print the answer as JSON.")
@click.option("--picture", type=shared.PATH, metavar="FILE", help="Also draw the answer, as .png or .svg.")
@shared.image_flag
@shared.setup_flags
@shared.reading_flags
@click.option("--force", is_flag=True, help="Replace a picture that exists.")
@click.option("-q", "--quiet", is_flag=True, help="Print no warnings.")
def measure(source: Path, start: str, end: str, **flags: Any) -> None:
    """Answer one question: distance, band, sight and why, and the path with its cost.

    FROM and TO are each a token's name or a cell, such as F7 or 5,6.
    """
    from converter.files.json_layout import laid_out
    from converter.model.notices import merged
    from converter.pipeline import measuring
    from converter.pipeline.summary import warning_lines
    from converter.sources import one_scene

    if flags["burst"] and flags["area"]:
        raise UsageError("--burst and --area each give the area; keep one")
    asked = measuring.Asked(start, end, flags["via"], flags["also"], flags["burst"], flags["area"])
    reading, setups = shared.read_options(flags), shared.setups_from(flags)
    with showing_progress(not flags["quiet"]):
        found = measuring.measure(one_scene(source, flags["scenes"], reading.format), reading, setups, asked)
        lost = found[0].save_picture(flags["picture"], flags["image"], flags["force"]) if flags["picture"] else ()
    if flags["as_json"]:
        emit(laid_out([one.as_json() for one in found] if len(found) > 1 else found[0].as_json()))
    else:
        answer(line for one in found for line in one.lines())
    if not flags["quiet"]:
        say(
            warning_lines(
                merged([*dict.fromkeys(notice for one in found for notice in one.warnings_that_matter()), *lost])
            )
        )
