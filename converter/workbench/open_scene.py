"""One scene with all its floors, held open with its source's notes, and turned to one floor."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from secrets import token_hex
from typing import Any

from converter.encounter import Encounter
from converter.encounter.answers import Answers
from converter.encounter.setup import Setup
from converter.errors import InputError, VttgridError, blame
from converter.files.digests import digest_of_data
from converter.files.document import Document
from converter.files.notes_names import NOTES_SUFFIXES
from converter.files.pictures import Art
from converter.files.saving import real_path
from converter.games import BUILT_IN, built_in, rules_in
from converter.model.building import all_tokens, floors_of, opened_on
from converter.model.rules import RuleSet
from converter.model.scene import Scene
from converter.notes.applying import new_draft
from converter.notes.document import Notes
from converter.notes.draft import Draft, Siblings
from converter.notes.file import NotesFile
from converter.notes.identity import is_numbered
from converter.options import DEFAULT_RULES, ReadOptions, Reveal
from converter.readers import read_scene
from converter.workbench.art import KeptArt, ShownArt, grid_printed_on
from converter.workbench.words import fault_words

_MOST_RULE_FILES = 20


class OpenScene:
    def __init__(self, scene_id: str, document: Document, siblings: Siblings, file: NotesFile) -> None:
        self.source, self.file, self.path = read_scene(document, ReadOptions()), file, file.source
        self._scene_id, self.floor = scene_id, self.source.floor
        self._siblings, self._id = siblings, token_hex(4)
        self._encounters: dict[tuple[str | None, bool, Reveal | None], Encounter] = {}
        self._ready: Scene | None = None
        self._fits: dict[str, tuple[object, Scene]] = {}
        self._joined_stamps: list[object] = []
        self.kept_art = KeptArt()
        self.notes, self.fault = file.notes_in(""), ""  # the last that fitted the map, and why the file's do not

    @property
    def address(self) -> dict[str, str]:
        return {"scene": self._scene_id, "level": self.floor}

    @property
    def floors(self) -> list[str]:
        return [floor.floor for floor in floors_of(self.building().scene)]

    def turn_to(self, floor: str | None, players: bool = False) -> None:
        """Or to the opening floor, if that one is gone or is kept from the players."""
        self.floor = _floor_in(self.building(players=players).scene, floor).gms_floor

    @property
    def versions(self) -> dict[str, str]:
        """The page sends some back with a change, which is refused if they are out of date.

        `revision` changes with anything, `frame` with the grid, and `roster` with what numbered ids stand for.
        """
        scene = self.building().scene
        numbered = [token[:3] for token in all_tokens(self.source) if is_numbered(token.id)]
        added = sorted(token[:2] for token in all_tokens(scene) if token.id.startswith("added-"))
        ends = [(landing.id, landing.points) for floor in floors_of(scene) for landing in floor.landings]
        return {
            "revision": self._id + digest_of_data(self.file.now.data) + self.floor,
            "frame": str((scene.extent, scene.hexes)),
            "level": self.floor,
            "roster": digest_of_data(repr((numbered, added, ends)).encode()),
        }

    @property
    def is_an_inch_map(self) -> bool:
        return self.source.source.format == "inch" and self.source.origin.root != self.path  # and is not zipped

    @property
    def needs_a_grid(self) -> bool:
        return self.scene.floor in self.floors_without_a_grid

    @property
    def floors_without_a_grid(self) -> list[str]:
        """A joined picture has the first map's only if it is of the very same size."""
        building = self.building().scene
        guessed = (one for one in floors_of(building) for notice in one.warnings if notice.code == "floor-grid-guessed")
        return [building.floor] * self._lacks_a_grid(self.notes) + [floor.floor for floor in guessed]

    @property
    def fits_its_inch_map(self) -> bool:
        """That format has no floors, stairs or open air."""
        scene = self.scene
        has_more = scene.other_floors or scene.landings or any(area.air for area in scene.areas)
        return self.is_an_inch_map and not has_more

    @property
    def defaults(self) -> dict[str, Any]:
        return self.notes.stated("defaults", self.source)

    @property
    def floor_as_read(self) -> Scene:
        return replace(opened_on(self.ready_for_notes, self.scene.floor), other_floors=())

    @property
    def ready_for_notes(self) -> Scene:
        """The building with its joined floors, and none of the notes' entries."""
        self._ready = self._ready or self.building().setup.ready_for_notes(self._on_some_grid(self.notes), self.notes)
        return self._ready

    @cached_property
    def actor_stats(self) -> dict[str, dict[str, Any]]:
        """By token, those that its Foundry actor gives it, which the notes may overrule."""
        own = {token.id: token.stats for token in all_tokens(self.source)}
        return {
            token.id: {name: value for name, value in token.stats.items() if own[token.id].get(name) != value}
            for token in (all_tokens(self.ready_for_notes) if own else ())
            if token.id in own
        }

    def building(self, game: str | None = None, players: bool = False, reveal: Reveal | None = None) -> Encounter:
        """On its opening floor, under the notes' own game or another of `games`."""
        if (key := (game, players, reveal)) not in self._encounters:
            if game and game not in self.games:
                raise InputError(f"There is no game called '{game}' here.")
            self._encounters[key] = self._encounter(self.notes, *key)
        return self._encounters[key]

    def encounter(self) -> Encounter:
        """The GM's, on this floor."""
        return self.building().on_floor(self.scene.floor)

    def answers(self, game: str | None = None, players: bool = False) -> Answers:
        """This floor's. All floors' are worked out together, so turning to another costs little."""
        building = self.building(game, players)
        return building.layers.answers(building.scene).on_floor(_floor_in(building.scene, self.floor).floor)

    @property
    def scene(self) -> Scene:
        return self.answers().battle.scene

    def draft(self) -> Draft:
        setup = self.building().setup
        source = self._on_some_grid(self.notes)

        def ready(notes: Notes) -> Scene:
            return self.ready_for_notes if notes is self.notes else setup.ready_for_notes(source, notes)

        return new_draft(self.notes, ready, self.answers().battle, setup.grid, self._siblings)

    def refresh(self) -> None:
        with self.file.held():
            self._follow_file()

    def _follow_file(self) -> None:
        """Whatever is wrong with the notes, the map opens."""
        try:
            if self._encounters and self._joined_stamps != _stamps_of_joined(self.building().scene, self.file):
                self._accept(self.file.notes)
                self._id, self.kept_art = token_hex(4), KeptArt()
            if self.file.notes is not self.notes:
                self._accept(self.file.notes)
            self.fault = ""
        except VttgridError as error:
            self.fault = fault_words(error)
            if not self._encounters:
                self._accept(self.notes)

    @cached_property
    def games(self) -> dict[str, RuleSet]:
        """The built-in ones and the rule files beside the source, each as the notes would name it."""
        games = {name: built_in(name) for name in BUILT_IN}
        files = [one for one in sorted(self.path.parent.glob("*.toml")) if not one.name.endswith(NOTES_SUFFIXES)]
        for file in files[:_MOST_RULE_FILES]:
            with suppress(InputError):
                if real_path(file).is_relative_to(self.file.bounds):
                    games[file.name] = rules_in(Document.at(file))
        return games | {self.game: self.building().setup.rule_set}

    @property
    def game(self) -> str:
        rules = self.building().setup.rule_set
        return self.defaults.get("rules", DEFAULT_RULES) if rules.files else rules.name

    @property
    def art(self) -> Art | None:
        return self.art_for(players=False).art

    def art_for(self, players: bool) -> ShownArt:
        """The page draws the players' veil over the GM's art. That will not do for tiles, which may be hidden."""
        has_tiles = self.scene.picture and self.scene.picture.tiles
        return self.kept_art.of(self.answers(players=players and bool(has_tiles)).battle.scene)

    def _lacks_a_grid(self, notes: Notes) -> bool:
        picture = self.source.origin.plain_picture
        return bool(picture and not (picture.grid_from or notes.stated("picture", self.source) or self._has_sure_lines))

    @cached_property
    def _has_sure_lines(self) -> bool:
        grid = grid_printed_on(self.source)
        return bool(grid and grid.sure)

    def _on_some_grid(self, notes: Notes) -> Scene:
        """A picture with no sure grid has the reader's stand-in until the GM lines one up."""
        if not self._lacks_a_grid(notes):
            return self.source
        origin = self.source.origin
        picture = origin.plain_picture and origin.plain_picture._replace(grid_from="name")
        return replace(self.source, origin=replace(origin, plain_picture=picture))

    def _encounter(self, notes: Notes, game: str | None, players: bool, reveal: Reveal | None) -> Encounter:
        rules = game if game is None or game in BUILT_IN else self.path.with_name(game)
        its_options = notes.stated("defaults", self.source).get("other_options", {}).get(game, {})
        setup = Setup(rules, options=its_options, notes=False, players=players, reveal=reveal)
        setup.held_notes, setup.held_fits = notes if notes.document.text else None, self._fits
        encounter = Encounter(self._on_some_grid(notes), setup)
        if self._encounters:
            encounter.share_layers(self._encounters[None, False, None])
        return encounter

    def _accept(self, notes: Notes) -> None:
        encounter = self._encounter(notes, None, False, None)
        with blame(self.source.origin.label):
            encounter.layers.answers(encounter.scene).board_for(())  # whatever cannot be shown must not be saved
        self.notes, self._encounters, self._ready = notes, {(None, False, None): encounter}, None
        self._joined_stamps = _stamps_of_joined(encounter.scene, self.file)


def _floor_in(building: Scene, level: str | None) -> Scene:
    return next((floor for floor in building.other_floors if floor.gms_floor == level), building)


def stamp_of(file: Path | None) -> object:
    """It changes when the file does."""
    if file is None or not file.is_file():
        return None
    status = file.stat()
    return status.st_mtime_ns, status.st_size


def _stamps_of_joined(building: Scene, notes: NotesFile) -> list[object]:
    """They change when a joined map or its own notes do."""
    files = (file for floor in floors_of(building) if floor.origin.is_joined for file in floor.origin.also_read)
    return [stamp_of(file) for file in dict.fromkeys(files) if file != notes.path]
