"""`vttgrid convert`."""

from __future__ import annotations

from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from converter.cli.flags import PATH, Flags, command, flags_of, jobs_flag, options_given
from converter.cli.terminal import FAILED, answer, counting_scenes, emit, error_lines, say, showing_progress
from converter.errors import UsageError
from converter.options import BoardOptions, ReadOptions, WriteOptions

if TYPE_CHECKING:
    from converter.outputs.conversion import Conversion
    from converter.outputs.plan import Output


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
    from converter.outputs.conversion import Conversion
    from converter.outputs.destination import destinations
    from converter.outputs.inventory import inventory_of
    from converter.outputs.joined import pass_over_joined
    from converter.outputs.making import Job
    from converter.outputs.save import Saver
    from converter.sources import find_scenes

    if flags["maps"]:  # a token that is drawn needs its maps
        flags["maps"] += flags["show"]
    reading, setup = options_given(ReadOptions, flags), options_given(Setup, flags)
    writing = options_given(WriteOptions, flags)
    if str(flags["report"]) == "-" and (not output or "-" in output or flags["dry_run"]):
        raise UsageError("--report - needs standard output to itself; give -o and no --dry-run, or name a file")
    side_files = (*filter(None, [flags["notes"], flags["report"]]), *flags["actors"])
    places = destinations(sources, output, to, side_files, setup.players)

    def reason_to_skip(path: Path) -> str | None:
        return next(filter(None, [place.reason_to_skip(path) for place in places]), None)

    with ExitStack() as stack:
        with showing_progress(not flags["quiet"]):
            discoveries = find_scenes(sources, reading.scene, reading.format, reason_to_skip)
            inventory = stack.enter_context(inventory_of(discoveries))
        if setup.notes is True:
            pass_over_joined(inventory)
        say(line for failure in inventory.failures for line in error_lines(str(failure.error)))
        originals = (file for place in places for file in place.originals)
        saver = Saver(inventory, [*setup.side_files, *filter(None, [writing.image])], originals)
        conversion = Conversion(inventory, saver, writing.force, flags["skip_existing"])
        outputs = [place.output_for(inventory) for place in places]
        for one in outputs:
            own_setup = setup.for_writer(one.writer) if inventory.scenes else setup
            job = Job(one.writer, reading, own_setup, writing, flags["strict"], flags["preview"])
            conversion.plan(one, dict.fromkeys(inventory.scenes, job), flags["jobs"])
        _work_through(conversion, outputs, flags)
    _report(conversion, outputs, flags["report"])


def _work_through(conversion: Conversion, outputs: list[Output], flags: Flags) -> None:
    from converter.outputs.report import plan_line

    if not flags["dry_run"] and any(output.is_batch for output in outputs):
        _convert_batches(conversion, any(output.writer.gathers for output in outputs), flags)
    said = set[str]()
    for output in outputs:
        if flags["dry_run"]:
            answer(map(plan_line, conversion.pretend(output)))
        elif not output.is_batch:
            with showing_progress(not flags["quiet"]):
                conversion.make_alone(output, emit)
        remarks = _remarks(conversion, output, flags)
        say(line for line in remarks if output.is_batch or line not in said)  # one map is summed up once
        said.update(remarks)
        if not flags["dry_run"]:
            conversion.save_index(output)


def _convert_batches(conversion: Conversion, has_a_module: bool, flags: Flags) -> None:
    import signal

    from converter.outputs.workers import handled_by

    conversion.take_up_batches()
    done, total = 0, len(conversion.to_do)
    try:
        with (
            handled_by(signal.SIGTERM, signal.default_int_handler),  # as Ctrl-C, so that a draft is cleared away
            counting_scenes(total, not flags["quiet"]) as advance,
            closing(conversion.scenes_made(flags["jobs"])) as scenes,
        ):
            for rows in scenes:
                done += 1
                errors = dict.fromkeys(line for row in rows for line in error_lines(row.error))
                preview = (*rows[0].summary.lines, "") if rows[0].summary and flags["preview"] else ()
                advance(rows[0].name, errors or preview)
    except KeyboardInterrupt:
        outcome = "the module was not written" if has_a_module else "add --skip-existing to carry on"
        say([f"Stopped after {done:,} of {total:,} scenes; {outcome}."])
        raise


def _remarks(conversion: Conversion, output: Output, flags: Flags) -> list[str]:
    from converter.outputs.report import advice_lines, lone_lines, table_lines, totals_line

    rows, inventory = conversion.rows_of(output), conversion.inventory
    totals = totals_line(rows, inventory.passed_over, output.path if output.is_batch else None)
    if output.is_batch and not flags["quiet"]:
        steps = conversion.steps.get(output, ())
        return [totals] if flags["dry_run"] else ["", *table_lines(rows), *advice_lines(rows), *steps, totals]
    if not output.is_batch and (flags["preview"] or not flags["quiet"]):
        return lone_lines(rows, totals if inventory.passed_over and inventory.scenes else "")
    return []


def _report(conversion: Conversion, outputs: list[Output], path: Path | None) -> None:
    from converter.outputs.report import report_bytes

    # A broken source is listed once.
    rows = [row for output in outputs for row in conversion.rows_of(output) if output is outputs[0] or row.output]
    if str(path) == "-":
        emit(report_bytes(rows, conversion.inventory.passed_over))
    elif path:
        conversion.save_report(rows, path)
    if any(row.error for row in rows):
        raise click.exceptions.Exit(FAILED)
