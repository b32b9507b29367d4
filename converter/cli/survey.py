"""`vttgrid survey`: what a map holds for one side."""

from pathlib import Path
from typing import Any

import click

from converter.cli.flags import PATH, command, flags_of, options_given
from converter.cli.terminal import answer, emit, say, showing_progress
from converter.options import BoardOptions, ReadOptions, WriteOptions


@command("vttgrid survey fight.json", "vttgrid survey fight.json --side hostile --picture survey.png")
@click.argument("source", metavar="INPUT", type=PATH)
@flags_of(WriteOptions, only="side")
@click.option("--json", "as_json", is_flag=True, help="Print the survey as JSON.")
@click.option("--picture", type=PATH, metavar="FILE", help="Also draw the survey, as .png or .svg.")
@flags_of(BoardOptions, but="maps players reveal")
@flags_of(ReadOptions)
@flags_of(WriteOptions, only="force")
@click.option("-q", "--quiet", is_flag=True, help="Print no warnings.")
def survey(source: Path, **flags: Any) -> None:
    """Find what one side sees, where it can be ambushed from, and the chokepoints between it and its foes.

    Until both sides have tokens, the chokepoints are the map's own busiest narrow places.
    A building is surveyed whole; --token Ash@Cellar/F7 puts a token on that floor.
    """
    from converter.encounter import Encounter
    from converter.encounter.setup import Setup
    from converter.files.json_layout import laid_out
    from converter.outputs.floors import warnings_by_floor
    from converter.outputs.single import write_survey
    from converter.outputs.summary import warning_lines
    from converter.sources import one_scene

    reading, setup = options_given(ReadOptions, flags), options_given(Setup, flags)
    with showing_progress(not flags["quiet"]):
        encounter = Encounter.of_document(one_scene(source, reading.scene, reading.format), reading, setup)
        found, picture = encounter.survey_for(flags["side"]), flags["picture"]
        drawing = WriteOptions(image=reading.image, side=found.side, force=flags["force"])
        lost = write_survey(encounter, picture, drawing) if picture else ()
    if flags["as_json"]:
        emit(laid_out(found.as_json()))
    else:
        answer([found.lines[0], *(f"  {line}" for line in found.lines[1:])])
    if not flags["quiet"]:
        warnings = encounter.layers.answers(encounter.scene).warnings_for_any_question()
        say(warning_lines([*warnings_by_floor(warnings), *lost], encounter.scene.grid))
        if not any(floor.exposure.any() for floor in (found, *found.other_floors)):
            say([f'To put a token on that side, add --token "NAME@CELL:{found.side}"; or choose another --side.'])
