"""`vttgrid check`."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from converter.cli import flags as shared
from converter.cli.terminal import FAILED, FAULTS_FOUND, answer, emit, say, showing_progress

if TYPE_CHECKING:
    from converter.pipeline.checking import Checked

_EXAMPLES = """\b
Examples:
  vttgrid check map.dd2vtt
  vttgrid check my-module.zip --scene "Cellar*" --json
"""


@click.command(epilog=_EXAMPLES)
@click.argument("sources", metavar="INPUT...", nargs=-1, required=True, type=shared.PATH)
@click.option("--json", "as_json", is_flag=True, help="Print every finding as JSON.")
@shared.rules_flag
@shared.setup_flags
@shared.reading_flags
@click.option("-j", "--jobs", type=click.IntRange(1), metavar="N", help="Scenes at a time. Default: one for each core.")
@click.option("--strict", is_flag=True, help="Count notes, and warnings from reading, as faults too.")
@click.option("-q", "--quiet", is_flag=True, help="Print only the scenes that have faults.")
def check(sources: tuple[Path, ...], **flags: Any) -> None:
    """Find gaps, sealed passages and other faults of maps.

    The exit status is 0 when every map is sound, 3 when one has a fault, and 1 when an input fails.
    """
    from converter.batch.report import json_bytes
    from converter.pipeline.check_report import report_to_json

    results, failures = _checked(sources, flags)
    say(f"error: {error}" for _, error in failures)
    if flags["as_json"]:
        emit(json_bytes(report_to_json(results, failures, flags["strict"])))
    else:
        _print(results, len(failures), flags)
    if failures or not all(checked.is_sound(flags["strict"]) for checked in results):
        raise click.exceptions.Exit(FAILED if failures else FAULTS_FOUND)


def _checked(sources: tuple[Path, ...], flags: shared.Flags) -> tuple[list[Checked], list[tuple[str, str]]]:
    """The results in the order in which the scenes were found, and each failure's source and sentence."""
    from converter import progress
    from converter.batch.running import run_each
    from converter.batch.survey import surveyed
    from converter.pipeline import checking
    from converter.sources import find_scenes

    reading = shared.read_options(flags)
    work = partial(checking.check, reading=reading, setup=shared.setup_from(flags))
    outcomes = {}
    with (
        showing_progress(not flags["quiet"]),
        surveyed(find_scenes(sources, flags["scenes"], reading.format)) as survey,
    ):
        for outcome in run_each(survey, work, flags["jobs"]):
            outcomes[outcome.scene] = outcome
            if len(outcomes) < len(survey.scenes):
                progress.report("checking scenes", len(outcomes), len(survey.scenes))
    ordered = [outcomes[scene] for scene in survey.scenes]
    failures = [(failure.label, str(failure.error)) for failure in survey.failures]
    failures += [(outcome.scene.label, outcome.error) for outcome in ordered if outcome.value is None]
    return [outcome.value for outcome in ordered if outcome.value], failures


def _print(results: list[Checked], failures: int, flags: shared.Flags) -> None:
    from converter.pipeline.check_report import report_lines, totals_line, worst_first

    several = len(results) + failures > 1
    for checked in worst_first(results):
        is_sound = checked.is_sound(flags["strict"])
        if not (is_sound and flags["quiet"]):
            lines = list(report_lines(checked, checked.source if several else checked.name, flags["strict"]))
            answer(lines[:1] if is_sound and several else lines)
    if several and not flags["quiet"]:
        say([totals_line(results, failures, flags["strict"])])
