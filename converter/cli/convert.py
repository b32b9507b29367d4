"""`vttgrid convert`."""

from __future__ import annotations

from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from converter.cli.flags import PATH, Flags, command, flags_of, given, jobs_flag
from converter.cli.terminal import FAILED, answer, counting_scenes, emit, error_lines, say, showing_progress
from converter.errors import UsageError
from converter.options import BoardOptions, ReadOptions, WriteOptions

if TYPE_CHECKING:
    from converter.outputs.making import Job
    from converter.outputs.plan import OutputPlan
    from converter.outputs.report import Row
    from converter.outputs.run import Batch
    from converter.outputs.save import Saver
    from converter.outputs.sharing import Survey


@command(
    "vttgrid convert map.dd2vtt -o map.board.json -o map.jpg --token Ash@F7",
    "vttgrid convert my-module.zip maps/ -o out/ --to foundry",
    "vttgrid convert maps/ -o my-maps.zip --to foundry-module",
)
@click.argument("sources", metavar="INPUT...", nargs=-1, required=True, type=PATH)
@click.option("-o", "--output", metavar="OUT", multiple=True, help="A file or a folder. Default: standard output.")
@click.option("--to", metavar="FORMAT", multiple=True, help="One of `vttgrid formats`. Default: from OUT's name.")
@flags_of(BoardOptions)
@flags_of(ReadOptions, but="image")
@flags_of(WriteOptions, but="to")
@click.option("--preview", is_flag=True, help="Draw the board in text, with the summary.")
@click.option("--skip-existing", is_flag=True, help="Leave out the scenes whose output exists, to resume a batch.")
@click.option("--dry-run", is_flag=True, help="List what would be converted, and to where.")
@click.option("--report", type=PATH, metavar="FILE", help="Write the table of scenes as JSON; - prints it.")
@jobs_flag
@click.option("--strict", is_flag=True, help="Fail a scene, and write nothing for it, if it has any warning.")
@click.option("-q", "--quiet", is_flag=True, help="Print no summary.")
def convert(sources: tuple[Path, ...], output: tuple[str, ...], to: tuple[str, ...], **flags: Any) -> None:
    """Put maps on a grid and write boards, VTT scenes or pictures.

    An INPUT is a map, a folder, a zip, a Foundry pack, module or world, or a Fantasy Grounds campaign.
    Repeat -o for several outputs, with one --to for all of them or one for each.
    """
    from converter.encounter.setup import Setup
    from converter.outputs.making import Job
    from converter.outputs.plan import destinations
    from converter.outputs.save import Saver
    from converter.outputs.sharing import surveyed
    from converter.sources import find_scenes

    if flags["maps"]:  # a token that is drawn needs its maps
        flags["maps"] += flags["show"]
    reading, setup = ReadOptions(**given(ReadOptions, flags)), Setup(**given(Setup, flags))
    writing = WriteOptions(**given(WriteOptions, flags))
    if str(flags["report"]) == "-" and (not output or "-" in output or flags["dry_run"]):
        raise UsageError("--report - needs standard output to itself; give -o and no --dry-run, or name a file")
    side_files = (*filter(None, [flags["notes"], flags["report"]]), *flags["actors"])
    targets = destinations(sources, output, to, side_files, setup.players)

    def reason_to_skip(path: Path) -> str | None:
        return next(filter(None, [target.reason_to_skip(path) for target in targets]), None)

    with ExitStack() as stack:
        with showing_progress(not flags["quiet"]):
            survey = stack.enter_context(surveyed(find_scenes(sources, reading.scene, reading.format, reason_to_skip)))
        say(line for failure in survey.failures for line in error_lines(str(failure.error)))
        originals = (file for target in targets for file in target.originals)
        saver = Saver(survey, [*setup.side_files, *filter(None, [writing.image])], originals)
        plans = [target.plan(survey) for target in targets]
        batches = []
        for plan in plans:
            own_setup = setup.for_writer(plan.writer) if plan.outputs else setup
            job = Job(plan.writer, reading, own_setup, writing, flags["strict"], flags["preview"], plan.index)
            batches.append(_batch(survey, plan, job, saver, flags))
        rows, said = list["Row"](), set[str]()
        for batch in batches:
            own_rows = _worked_through(batch, flags)
            rows += (row for row in own_rows if batch is batches[0] or row.output)  # a broken source is listed once
            remarks = _remarks(batch, own_rows, flags)
            say(line for line in remarks if batch.plan.folder or line not in said)  # one map is summed up once
            said.update(remarks)
            if batch.plan.index and not flags["dry_run"]:
                batch.save_index(own_rows, batch.plan.index)
    _report(batches[0], rows, flags["report"])
    if any(row.error for row in rows):
        raise click.exceptions.Exit(FAILED)


def _batch(survey: Survey, plan: OutputPlan, job: Job, saver: Saver, flags: Flags) -> Batch:
    from converter.outputs.run import Batch

    if job.writer.gathers:
        if flags["skip_existing"]:
            raise UsageError("a module is written whole, so --skip-existing cannot resume it; --force rebuilds it")
        from converter.outputs.module_batch import ModuleBatch

        return ModuleBatch(survey, plan, job, saver, False)
    if flags["skip_existing"]:
        from converter.outputs.resuming import with_earlier_names

        plan = with_earlier_names(plan, survey, job, flags["jobs"])
    return Batch(survey, plan, job, saver, flags["skip_existing"])


def _worked_through(batch: Batch, flags: Flags) -> list[Row]:
    from converter.outputs.report import plan_line, worst_first

    rows = list(batch.rows_without_work())
    if flags["dry_run"]:
        rows += batch.planned_rows()
        answer(plan_line(row) for row in rows if not row.error)
    elif batch.plan.folder:
        rows += _convert_several(batch, flags)
    elif batch.to_do:
        with showing_progress(not flags["quiet"]):
            rows.append(batch.lone_row(emit))
    return worst_first(rows)


def _convert_several(batch: Batch, flags: Flags) -> list[Row]:
    import signal

    from converter.outputs.sharing import handled_by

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
                advance(row.name, error_lines(row.error) or preview)
    except KeyboardInterrupt:
        outcome = "the module was not written" if batch.job.writer.gathers else "add --skip-existing to carry on"
        say([f"Stopped after {len(rows):,} of {len(batch.to_do):,} scenes; {outcome}."])
        raise
    return rows


def _remarks(batch: Batch, rows: list[Row], flags: Flags) -> list[str]:
    from converter.outputs.report import advice_lines, lone_lines, table_lines, totals_line

    totals = totals_line(rows, batch.survey.passed_over, batch.plan.folder)
    if batch.plan.folder and not flags["quiet"]:
        details = () if flags["dry_run"] else ("", *table_lines(rows), *advice_lines(rows), *batch.last_steps)
        return [*details, totals]
    if not batch.plan.folder and (flags["preview"] or not flags["quiet"]):
        return lone_lines(rows, totals if batch.survey.passed_over and batch.survey.scenes else "")
    return []


def _report(batch: Batch, rows: list[Row], path: Path | None) -> None:
    from converter.outputs.report import report_bytes

    if str(path) == "-":
        emit(report_bytes(rows, batch.survey.passed_over))
    elif path:
        batch.save_report(rows, path)
