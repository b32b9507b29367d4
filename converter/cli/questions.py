"""`vttgrid measure` and `vttgrid check`: questions about a map."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from converter.cli.flags import PATH, Flags, command, flags_of, jobs_flag, options_given
from converter.cli.terminal import FAILED, FAULTS_FOUND, answer, emit, error_lines, say, showing_progress
from converter.options import DEFAULT_RULES, BoardOptions, ReadOptions, WriteOptions

if TYPE_CHECKING:
    from converter.outputs.checking import Checked

_RULES_HELP = f"A rule set or a rule file; give several to compare them. Default: the notes', or {DEFAULT_RULES}."
_AREA_HELP = (
    "Say who is caught at TO by burst:20ft, cone:15ft, line:100ft or cube:15ft, "
    "or by a game's own area: group, small, large or huge."
)


@command("vttgrid measure fight.json Ash Ogre --rules genesys --rules dnd5e")
@click.argument("source", metavar="INPUT", type=PATH)
@click.argument("start", metavar="FROM")
@click.argument("end", metavar="TO")
@click.option("--rules", "games", metavar="NAME|FILE", multiple=True, help=_RULES_HELP)
@click.option("--via", metavar="CELL", multiple=True, help="Make the path go through this cell: F7 or Cellar/F7.")
@click.option("--also", metavar="NAME", multiple=True, help="A further target of the same attack or spell.")
@click.option("--area", metavar="SHAPE:SIZE", help=_AREA_HELP)
@click.option("--burst", metavar="RADIUS", help="Short for --area burst:RADIUS.")
@click.option("--spreads", is_flag=True, help="The area goes round corners, as a fireball does.")
@click.option("--json", "as_json", is_flag=True, help="Print the answer as JSON.")
@click.option("--picture", type=PATH, metavar="FILE", help="Also draw the answer, as .png or .svg.")
@flags_of(BoardOptions, but="rules maps reveal")
@flags_of(ReadOptions)
@flags_of(WriteOptions, only="force")
@click.option("-q", "--quiet", is_flag=True, help="Print no warnings.")
def measure(source: Path, **flags: Any) -> None:
    """Answer one question: distance, band, sight and why, and the path with its cost.

    FROM and TO are each a token's name, a cell such as F7 or 5,6, or a place in inches such as 10in,2in.
    Cellar/F7 is a cell on that floor.
    """
    from converter.encounter.comparing import encounters_for, setups_for
    from converter.encounter.measuring import Asked, measurements
    from converter.files.json_layout import laid_out
    from converter.model.notices import merged
    from converter.outputs.single import write_answer
    from converter.outputs.summary import warning_lines
    from converter.readers import read_scene
    from converter.sources import one_scene

    reading = options_given(ReadOptions, flags)
    setups = setups_for(flags["games"] or [None], options_given(BoardOptions, flags))
    with showing_progress(not flags["quiet"]):
        scene = read_scene(one_scene(source, reading.scene, reading.format), reading)
        found = measurements(encounters_for(scene, setups), Asked(*(flags[name] for name in Asked._fields)))
        drawing = WriteOptions(image=reading.image, force=flags["force"])
        lost = write_answer(found[0], flags["picture"], drawing) if flags["picture"] else ()
    if flags["as_json"]:
        emit(laid_out([one.as_json() for one in found] if len(found) > 1 else found[0].as_json()))
    else:
        answer(line for one in found for line in one.lines())
    if not flags["quiet"]:
        warnings = dict.fromkeys(notice for one in found for notice in one.warnings_that_matter())
        say(warning_lines(merged([*warnings, *lost]), found[0].scene.grid))


@command("vttgrid check map.dd2vtt", 'vttgrid check my-module.zip --scene "Cellar*" --json')
@click.argument("sources", metavar="INPUT...", nargs=-1, required=True, type=PATH)
@click.option("--json", "as_json", is_flag=True, help="Print every finding as JSON.")
@click.option("--all", "lists_all", is_flag=True, help="List every finding, the harmless ones too.")
@flags_of(BoardOptions, but="maps reveal")
@flags_of(ReadOptions, but="image")
@jobs_flag
@click.option("--strict", is_flag=True, help="Count notes, and warnings from reading, as faults too.")
@click.option("-q", "--quiet", is_flag=True, help="Print only the scenes that have faults.")
def check(sources: tuple[Path, ...], **flags: Any) -> None:
    """Find gaps, sealed passages and other faults of maps.

    The exit status is 0 when every map is sound, 3 when one has a fault, and 1 when an input fails.
    """
    from converter.files.json_layout import indented
    from converter.outputs.checking import report_to_json

    results, failures = _checked(sources, flags)
    say(line for _, error in failures for line in error_lines(error))
    if flags["as_json"]:
        emit(indented(report_to_json(results, failures, flags["strict"])))
    else:
        _print(results, len(failures), flags)
    if failures or not all(checked.is_sound(flags["strict"]) for checked in results):
        raise click.exceptions.Exit(FAILED if failures else FAULTS_FOUND)


def _checked(sources: tuple[Path, ...], flags: Flags) -> tuple[list[Checked], list[tuple[str, str]]]:
    """The results in the order in which the scenes were found, and each failure's source and sentence."""
    from converter import progress
    from converter.encounter.setup import Setup
    from converter.outputs import checking
    from converter.outputs.inventory import inventory_of
    from converter.outputs.joined import pass_over_joined
    from converter.outputs.workers import run_each
    from converter.sources import find_scenes

    reading = options_given(ReadOptions, flags)
    setup = options_given(Setup, flags)
    outcomes = {}
    work = partial(checking.check, reading=reading, setup=setup)
    with (
        showing_progress(not flags["quiet"]),
        inventory_of(find_scenes(sources, reading.scene, reading.format)) as inventory,
    ):
        if setup.notes is True:
            pass_over_joined(inventory)
        for outcome in run_each(inventory, work, flags["jobs"]):
            outcomes[outcome.scene] = outcome
            if len(outcomes) < len(inventory.scenes):
                progress.report("checking scenes", len(outcomes), len(inventory.scenes))
    ordered = [outcomes[scene] for scene in inventory.scenes]
    failures = [(failure.label, str(failure.error)) for failure in inventory.failures]
    failures += [(outcome.scene.label, outcome.error) for outcome in ordered if outcome.value is None]
    return [outcome.value for outcome in ordered if outcome.value], failures


def _print(results: list[Checked], failures: int, flags: Flags) -> None:
    from converter.outputs.checking import harmless_lines, report_lines, totals_line, worst_first

    several, strict, lists_all = len(results) + failures > 1, flags["strict"], flags["lists_all"]
    with_notes = lists_all or strict or not several
    for checked in worst_first(results):
        if not (checked.is_sound(strict) and flags["quiet"]):
            answer(report_lines(checked, checked.source if several else checked.name, strict, lists_all, with_notes))
    if several and not flags["quiet"]:
        answer(() if with_notes else harmless_lines(results))
        say([totals_line(results, failures, strict)])
