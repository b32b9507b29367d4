"""The options of a board, loaded, and the changes that they make to a scene before any edit."""

from dataclasses import replace
from pathlib import Path

from converter.edits import SetEveryDoor, parse_placing
from converter.edits.actors import with_actor_stats
from converter.edits.cell_size import fitted_to_squares, parse_cell_size, parse_scale, with_cell, with_grid
from converter.edits.notes import with_notes, with_notes_beside
from converter.edits.players import for_players
from converter.games import load_rules
from converter.games.stats import with_checked_stats
from converter.model.scene import Scene
from converter.options import BoardOptions
from converter.sources.actors import exported_actors


class Setup(BoardOptions):
    """Options with all that they name loaded, so that a wrong one is refused before any map is read."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.rule_set = load_rules(self.rules, self.options)
        self.cell_size = parse_cell_size(self.cell) if self.cell else None
        self.source_cell_size = parse_scale(self.scale) if self.scale else None
        self.exported_actors = [actor for path in self.actors for actor in exported_actors(path)]
        self.placings = list(map(parse_placing, self.tokens))

    def apply(self, scene: Scene) -> Scene:
        """The changes that the options ask for, in the order in which they apply."""
        if self.source_cell_size:
            scene = replace(scene, cell=self.source_cell_size, scale="stated")
        scene = with_actor_stats(scene, self.exported_actors)
        scene = replace(scene, origin=replace(scene.origin, also_read=(*scene.origin.also_read, *self.actors)))
        if isinstance(self.notes, Path):
            scene = with_notes(scene, self.notes, self.rule_set, self.grid)
        elif self.notes and scene.origin.file:
            scene = with_notes_beside(scene, scene.origin.file, self.rule_set, self.grid)
        scene = with_grid(scene, self.grid)
        if self.cell_size:
            scene = with_cell(scene, self.cell_size)
        if not scene.hexes or self.grid not in (None, "source"):  # a hex that is kept cannot be split into hexes
            scene = fitted_to_squares(scene, self.rule_set.settings.square_ft)
        for placing in self.placings:
            scene = placing.apply(scene)
        if self.players:
            scene = for_players(scene)
        if self.doors != "as-saved":
            scene = SetEveryDoor(open=self.doors == "open").apply(scene)
        return with_checked_stats(scene, self.rule_set)
