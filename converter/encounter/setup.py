"""The options of a board, loaded, and the changes that they make to a scene before any edit."""

from __future__ import annotations

from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from converter.edits import parse_placing
from converter.edits.cell_size import (
    fitted_to_squares,
    parse_cell_size,
    parse_scale,
    with_cell,
    with_grid,
    with_guess_replaced,
    with_picture_grid,
    with_scale,
)
from converter.edits.players import with_known_doors
from converter.edits.walls import SetEveryDoor
from converter.errors import Faults, InputError, UsageError, blame, gathering
from converter.files.document import Document
from converter.files.notes_names import may_be_for, name_for_notes, notes_beside, notes_left_behind
from converter.games import belong_to_another_game, built_in_named, load_rules
from converter.games.stats import with_checked_stats
from converter.messages import flag, remedy
from converter.model.building import alone, each_floor, floors_of, opened_on
from converter.model.notices import Notice
from converter.model.scene import Scene
from converter.model.units import Length
from converter.model.words import encodable, folded, listed
from converter.options import DEFAULT_RULES, BoardOptions
from converter.repair.enlargement import without_enlargement
from converter.sources.actors import exported_actors
from converter.writers import Writer

if TYPE_CHECKING:
    from converter.notes.document import Notes


class Setup(BoardOptions):
    """Options with all that they name loaded, so that a wrong one is refused before any map is read."""

    held_notes: Notes | None = None  # in place of a file, for notes that are being changed
    held_fits: dict[str, tuple[object, Scene]] | None = None  # by map, so that such a change fits no enlargement again

    def __post_init__(self) -> None:
        super().__post_init__()
        # Notes may yet name the game whose options these are.
        self._options_wait = self.rules is None and bool(self.notes) and belong_to_another_game(self.options)
        self.rule_set = load_rules(self.rules, None if self._options_wait else self.options)
        self.cell_size = parse_cell_size(self.cell) if self.cell else None
        self.source_cell_size = parse_scale(self.scale) if self.scale else None
        self.exported_actors = [actor for path in self.actors for actor in exported_actors(path)]
        self.placings = list(map(parse_placing, self.tokens))

    @property
    def side_files(self) -> list[Path]:
        """Those that the options name."""
        return [file for file in (self.notes, *self.actors, *self.rule_set.files) if isinstance(file, Path)]

    def for_writer(self, writer: Writer | None) -> Setup:
        """With `players` settled, where the output settles it."""
        if writer and writer.for_players(self.players) and not self.players:
            setup = copy(self)
            setup.players = True
            return setup
        if self.reveal not in (None, "all") and not self.players:
            raise UsageError(flag("reveal") + f" {self.reveal} is for a handout" + remedy("players", "; add --players"))
        return self

    def applied_to(self, scene: Scene) -> tuple[Setup, Scene]:
        """The options in force for a scene, which its notes may add to, and the scene as they change it."""
        file, left_behind = self.notes if isinstance(self.notes, Path) else None, []
        try:
            if self.notes is True and (source := scene.origin.file) and not (file := notes_beside(source)):
                left_behind = [] if scene.origin.is_a_board else notes_left_behind(source)
        except OSError as error:
            hint = remedy("notes", "; --notes names one.")
            message = f"The map's folder cannot be searched for a notes file ({error.strerror})" + hint
            scene = scene.warned(Notice("notes-not-searched", message))
        notes = self.held_notes
        if file:
            from converter.notes.document import Notes

            notes = Notes.in_document(Document.at(file))
        with gathering(notes.typed.faults if notes else ()) as faults:
            setup = self._with_defaults(notes, scene, faults)
            scene = setup._apply_without(left_behind, scene) if left_behind else setup.apply(scene, notes)
        if scene.hexes:
            setup = copy(setup)
            setup.rule_set = setup.rule_set.on_hexes()
        return setup, scene

    def _apply_without(self, left_behind: list[Path], scene: Scene) -> Scene:
        """Notes that may be this map's are not used, but a handout still keeps their secrets."""
        from converter.notes.applying import with_secrets_of
        from converter.notes.document import Notes

        source = scene.origin.file or Path()
        names, wanted = listed([encodable(file.name) for file in left_behind]), encodable(name_for_notes(source).name)
        words = f"notes in {names} belong to no map, and were not used; if for this one, rename them {wanted}"
        try:
            scene = self.apply(scene, None)
        except InputError as error:  # they may have had its grid
            raise InputError(error.message + f". The {words}") if scene.origin.plain_picture else error from None
        for file in (file for file in left_behind if self.players and may_be_for(file, source)):
            scene = with_secrets_of(scene, Notes.in_document(Document.at(file)), self.rule_set, self.grid)
        return scene.warned(Notice("notes-left-behind", f"The {words}."))

    def _with_defaults(self, notes: Notes | None, scene: Scene, faults: Faults) -> Setup:
        """What was not chosen is as the notes have it. Their options hold only under their own game."""
        if not (notes and (defaults := notes.stated("defaults", scene))):
            if self._options_wait:
                self.rule_set.with_options(self.options)  # refuses them
            return self
        setup = copy(self)
        named = str(self.rules), defaults.get("rules", DEFAULT_RULES)
        if self.rules is None or len({built_in_named(one) or folded(one) for one in named}) == 1:
            with faults.noted():
                setup.rule_set = notes.rules_named(defaults, self.options)
        setup.grid = self.grid or defaults.get("grid")
        with faults.noted():
            setup.source_cell_size = self.source_cell_size or notes.scale_named(defaults)
        if self.undo_enlargement is None:
            setup.undo_enlargement = defaults.get("undo_enlargement")
        return setup

    def ready_for_notes(self, as_read: Scene, notes: Notes | None, outer: frozenset[object] = frozenset()) -> Scene:
        """With the maps that they join to it. `outer` are those of a building that it is itself being joined to."""
        scene = with_picture_grid(as_read, notes.stated("picture", as_read) if notes else None, self.cell_size)
        scene = each_floor(scene, partial(with_guess_replaced, cell=self.cell_size))
        if self.undo_enlargement or (self.undo_enlargement is None and self.repair and not scene.origin.is_a_board):
            scene = self._without_enlargement(scene)
        if self.source_cell_size:
            scene = each_floor(scene, partial(with_scale, cell=self.source_cell_size))
        scene = each_floor(scene, self._with_actors)
        if notes:
            from converter.notes.joining import with_joined_maps

            scene = with_joined_maps(scene, as_read, notes, self._joined_map, outer)
        return scene if outer else _told_once_of_actors(scene)

    def _without_enlargement(self, scene: Scene) -> Scene:
        fits, label = {} if self.held_fits is None else self.held_fits, scene.origin.label
        rests_on = scene, [floor.origin for floor in floors_of(scene)], self.undo_enlargement
        if label not in fits or fits[label][0] != rests_on:
            fits[label] = rests_on, without_enlargement(scene, only_if_clear=not self.undo_enlargement)
        return fits[label][1]

    def _joined_map(self, scene: Scene, notes: Notes | None, cell: Length | None, outer: frozenset[object]) -> Scene:
        """As its own notes have it. `cell` is the length of its cell, unless they say."""
        from converter.notes.applying import with_notes

        setup = copy(self)
        setup.grid, setup.source_cell_size, setup.options, setup._options_wait = None, None, {}, False
        with gathering(notes.typed.faults if notes else ()) as faults, blame(scene.origin.label):
            setup = setup._with_defaults(notes, scene, faults)
            setup.source_cell_size = setup.source_cell_size or cell
            scene = setup.ready_for_notes(scene, notes, outer)
            return with_notes(scene, notes, setup.rule_set, setup.grid) if notes else scene

    def _with_actors(self, floor: Scene) -> Scene:
        if floor.tokens or self.exported_actors:
            from converter.edits.actors import with_actor_stats

            floor = with_actor_stats(floor, self.exported_actors)
        return replace(floor, origin=replace(floor.origin, also_read=(*floor.origin.also_read, *self.actors)))

    def apply(self, scene: Scene, notes: Notes | None) -> Scene:
        """The changes that the options ask for, in the order in which they apply."""
        as_read, level = _with_the_floors_needed(scene, notes)
        scene = self.ready_for_notes(as_read, notes)
        if notes:
            from converter.notes.applying import with_notes

            scene = with_notes(scene, notes, self.rule_set, self.grid)
        if level:
            scene = alone(opened_on(scene, _floor_asked_for(scene, level)))
        scene = each_floor(scene, self._on_its_grid)
        for placing in self.placings:
            scene = placing.apply(scene)
        return each_floor(scene, self._ready_for_play)

    def _on_its_grid(self, floor: Scene) -> Scene:
        floor = with_grid(floor, self.grid)
        if self.cell_size:
            floor = with_cell(floor, self.cell_size)
        if not floor.hexes or self.grid not in (None, "source"):  # a hex that is kept cannot be split into hexes
            floor = fitted_to_squares(floor, self.rule_set.settings.square_ft)
        return floor

    def _ready_for_play(self, floor: Scene) -> Scene:
        if self.ambient:
            floor = replace(floor, lighting=floor.lighting.turned(self.ambient))
        if self.doors != "as-saved":
            are_open = self.doors == "open"
            floor = with_known_doors(floor, open=are_open) if self.players else SetEveryDoor(are_open).apply(floor)
        return with_checked_stats(floor, self.rule_set)


def _told_once_of_actors(scene: Scene) -> Scene:
    """Actors are unmatched only if no floor has a token for them."""
    told = [[one for one in floor.warnings if one.code == "actors-unmatched"] for floor in floors_of(scene)]

    def silent(floor: Scene) -> Scene:
        return replace(floor, warnings=tuple(one for one in floor.warnings if one.code != "actors-unmatched"))

    if not scene.other_floors:
        return scene
    return each_floor(scene, silent).warned(*(told[0] if all(told) else ()))


def _with_the_floors_needed(scene: Scene, notes: Notes | None) -> tuple[Scene, str | None]:
    """The map that the notes apply to, and any floor that is still to be picked from it after that."""
    if not (asked := scene.origin.floor_asked):
        return scene, None
    from converter.notes.building import speaks_of_floors

    if notes and speaks_of_floors(notes.data):
        was_picked = scene.floor and not (scene.other_floors or asked.refusal)
        return asked.read_all(), scene.floor if was_picked else asked.text
    if asked.refusal:
        raise asked.refusal
    return scene, asked.text if scene.other_floors else None


def _floor_asked_for(scene: Scene, text: str) -> str:
    """By its name, or its number from the lowest."""
    names = [floor.floor for floor in floors_of(scene)]
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    return by_number[text] if text in by_number and text not in names else text
