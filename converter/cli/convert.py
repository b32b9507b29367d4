"""`vttgrid convert`."""

from __future__ import annotations

from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from converter.cli.flags import PATH, Flags, command, flags_of, given, jobs_flag
from converter.cli.terminal import FAILED, answer, counting_scenes, emit, say, showing_progress
from converter.errors import UsageError
from converter.options import BoardOptions, ReadOptions, WriteOptions

if TYPE_CHECKING:
    from converter.batch.converting import Batch
    from converter.batch.report import Row


@command(
    "vttgrid convert map.dd2vtt -o map.board.json --token Ash@F7",
    "vttgrid convert my-module.zip maps/ -o out/ --to foundry",
    "vttgrid convert maps/ -o my-maps.zip --to foundry-module",
)
@click.argument("sources", metavar="INPUT...", nargs=-1, required=True, type=PATH)
@click.option("-o", "--output", metavar="OUT", help="A file or a folder. Default: standard output.")
@flags_of(BoardOptions)
@flags_of(ReadOptions, but="image")
@flags_of(WriteOptions)
@click.option("--preview", is_flag=True, help="Draw the board in text, with the summary.")
@click.option("--skip-existing", is_flag=True, help="Leave out the scenes whose output exists, to resume a batch.")
@click.option("--dry-run", is_flag=True, help="List what would be converted, and to where.")
@click.option("--report", type=PATH, metavar="FILE", help="Write the table of scenes as JSON; - prints it.")
@jobs_flag
@click.option("--strict", is_flag=True, help="Fail a scene, and write nothing for it, if it has any warning.")
@click.option("-q", "--quiet", is_flag=True, help="Print no summary.")
def convert(sources: tuple[Path, ...], output: str | None, **flags: Any) -> None:
    """Put maps on a grid and write boards, VTT scenes or pictures.

    An INPUT is a map, a folder, a zip, a Foundry pack, module or world, or a Fantasy Grounds campaign.
    """
    from converter.batch import surveyed
    from converter.batch.destination import Destination
    from converter.encounter.conversion import Job
    from converter.encounter.setup import Setup
    from converter.sources import find_scenes

    if flags["maps"]:  # a token that is drawn needs its maps
        flags["maps"] += flags["show"]
    reading, setup = ReadOptions(**given(ReadOptions, flags)), Setup(**given(Setup, flags))
    writing = WriteOptions(**given(WriteOptions, flags))
    if str(flags["report"]) == "-" and (output in (None, "-") or flags["dry_run"]):
        raise UsageError("--report - needs standard output to itself; give -o and no --dry-run, or name a file")
    side_files = (*filter(None, [flags["notes"], flags["report"]]), *flags["actors"])
    destination = Destination(sources, output, flags["to"], side_files)
    discoveries = find_scenes(sources, reading.scene, reading.format, destination.reason_to_skip)
    with ExitStack() as stack:
        with showing_progress(not flags["quiet"]):
            survey = stack.enter_context(surveyed(discoveries))
        say(f"error: {failure.error}" for failure in survey.failures)
        plan = destination.plan(survey)
        job = Job(plan.writer, reading, setup, writing, flags["strict"], flags["preview"])
        batch = _batch_kind(job.writer.gathers, flags)(survey, plan, job, flags["skip_existing"])
        rows = _worked_through(batch, flags)
    _finish(batch, rows, flags)


def _batch_kind(is_a_module: bool, flags: Flags) -> type[Batch]:
    from converter.batch.converting import Batch

    if not is_a_module:
        return Batch
    if flags["skip_existing"]:
        raise UsageError("a module is written whole, so --skip-existing cannot resume it; --force rebuilds it")
    from converter.batch.module import ModuleBatch

    return ModuleBatch


def _worked_through(batch: Batch, flags: Flags) -> list[Row]:
    from converter.batch.report import plan_line

    rows = list(batch.rows_without_work())
    if flags["dry_run"]:
        rows += batch.planned_rows()
        answer(plan_line(row) for row in rows if not row.error)
    elif batch.plan.folder:
        rows += _convert_several(batch, flags)
    elif batch.to_do:
        with showing_progress(not flags["quiet"]):
            rows.append(batch.lone_row(emit))
    return rows


def _convert_several(batch: Batch, flags: Flags) -> list[Row]:
    import signal

    from converter.batch import handled_by

    rows: list[Row] = []
    try:
        with (
            handled_by(signal.SIGTERM, signal.default_int_handler),  # as Ctrl-C, so that a draft is cleared away
            counting_scenes(len(batch.to_do), not flags["quiet"]) as advance,
            closing(batch.converted_rows(flags["jobs"])) as results,
        ):
            for row in results:
                rows.append(row)
                preview = (*row.summary.lines, "") if row.summary and flags["preview"] else ()
                advance(row.name, [f"error: {row.error}"] if row.error else preview)
    except KeyboardInterrupt:
        outcome = "the module was not written" if batch.job.writer.gathers else "add --skip-existing to carry on"
        say([f"Stopped after {len(rows):,} of {len(batch.to_do):,} scenes; {outcome}."])
        raise
    return rows


def _finish(batch: Batch, rows: list[Row], flags: Flags) -> None:
    from converter.batch.report import advice_lines, lone_lines, report_bytes, table_lines, totals_line, worst_first

    rows, folder = worst_first(rows), batch.plan.folder
    totals = totals_line(rows, batch.survey.passed_over, folder)
    if folder and not flags["quiet"]:
        say([totals] if flags["dry_run"] else ["", *table_lines(rows), *advice_lines(rows), *batch.last_steps, totals])
    elif not folder and (flags["preview"] or not flags["quiet"]):
        say(lone_lines(rows, totals if batch.survey.passed_over and batch.survey.scenes else ""))
    if str(flags["report"]) == "-":
        emit(report_bytes(rows, batch.survey.passed_over))
    elif flags["report"]:
        batch.save_report(rows, flags["report"])
    if batch.plan.index and not flags["dry_run"]:
        batch.save_index(rows, batch.plan.index)
    if any(row.error for row in rows):
        raise click.exceptions.Exit(FAILED)
