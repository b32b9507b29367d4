"""The GM's changes to a scene, in the order in which they apply."""

from dataclasses import replace
from pathlib import Path

from converter.edits.actors import with_actor_stats
from converter.edits.cell_size import fitted_to_squares, parse_cell_size, parse_scale, with_cell, with_scale
from converter.edits.doors import with_doors
from converter.edits.notes import notes_beside, with_notes
from converter.edits.players import for_players
from converter.edits.tokens import parse_placing, with_placing
from converter.model.notices import Notice
from converter.model.scene import Scene
from converter.model.transform import settled
from converter.pipeline.setup import Setup
from converter.rules.rule_set import RuleSet, is_about_a_square
from converter.rules.stats import with_checked_stats


def edited(scene: Scene, setup: Setup) -> Scene:
    rules = setup.rule_set
    if setup.scale:
        scene = with_scale(scene, parse_scale(setup.scale))
    scene = with_actor_stats(scene, setup.exported_actors)
    scene = replace(scene, origin=replace(scene.origin, also_read=(*scene.origin.also_read, *setup.actors)))
    if notes := _notes_file(scene, setup):
        scene = with_notes(scene, notes, rules)
    if setup.cell:
        scene = with_cell(scene, parse_cell_size(setup.cell))
    scene = fitted_to_squares(scene, rules.settings.square_ft)
    for text in setup.tokens:
        scene = with_placing(scene, parse_placing(text))
    if setup.players:
        scene = for_players(scene)
    scene = with_checked_stats(with_doors(scene, setup.doors), rules)
    return settled(scene) if setup.tokens else scene


def _notes_file(scene: Scene, setup: Setup) -> Path | None:
    if isinstance(setup.notes, Path):
        return setup.notes
    return notes_beside(scene.origin.file) if setup.notes and scene.origin.file else None


def scale_warnings(scene: Scene, rules: RuleSet) -> list[Notice]:
    """What the rule set has to guess about the length of a cell."""
    square_ft, cell = rules.settings.square_ft, scene.cell
    if cell.feet is None:
        cause = f"The map's unit, '{cell.unit}', is no length for a fight" if cell.unit else "The map has no unit"
        return [Notice("scale-guessed", f"{cause}, so cells are counted as squares; --scale gives their length.")]
    if scene.scale == "assumed" and rules.settings.unit_ft:
        return [Notice("scale-guessed", f"The map has no scale, so a cell is {cell}; --scale changes that.")]
    if square_ft and not is_about_a_square(cell) and scene.scale != "chosen":
        message = f"A step is {cell}, not the game's {square_ft} ft; --cell {square_ft}ft lays its squares on the map."
        return [Notice("cell-not-a-square", message)]
    return []
