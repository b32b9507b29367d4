"""One scene, held open with its notes."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from secrets import token_hex
from typing import Any, NamedTuple

from converter.encounter import Encounter
from converter.encounter.setup import Setup
from converter.errors import InputError, blame
from converter.files.document import NOTES_SUFFIXES, Document
from converter.files.pictures import Art
from converter.files.saving import real_path
from converter.games import BUILT_IN, built_in, rules_in
from converter.model.notices import Notice
from converter.model.rules import RuleSet
from converter.model.scene import Scene
from converter.notes import Notes, settings, terrain, tokens, walls
from converter.notes.draft import Draft
from converter.notes.file import NotesFile
from converter.options import DEFAULT_RULES, ReadOptions, Reveal
from converter.pictures.svg import SvgPen
from converter.readers import read_scene
from converter.workbench.inch_saving import save_into_inch_map
from converter.workbench.mends import mend
from converter.writers.art import find_art, laid_on_map

_MOST_RULE_FILES = 20
_FILE_ACTIONS = ("undo", "redo", "save", "take_theirs", "keep_mine")
_CHANGES: dict[str, Callable[..., None]] = {
    change.__name__: change
    for change in (
        *(settings.set_game, settings.set_board, settings.line_up_picture),
        *(tokens.add_tokens, tokens.place_tokens, tokens.set_tokens, tokens.rename_token, tokens.remove_tokens),
        *(tokens.set_move, terrain.paint),
        *(walls.draw_wall, walls.erase_wall, walls.move_corners, walls.swing_door),
    )
}


class Company(NamedTuple):
    """What else is in a scene's file, and so shares its notes."""

    is_in_a_pack: bool
    has_a_namesake: bool

    def section_names(self, scene: Scene) -> tuple[str, ...]:
        """Those by which the notes can tell it from the rest, if they need to."""
        if self.has_a_namesake and scene.origin.id:
            return (scene.origin.id,)
        return (scene.name, scene.origin.id) if self.is_in_a_pack else ()


class Bench:
    def __init__(self, document: Document, level: str | None, company: Company, bounds: Path) -> None:
        assert document.file
        self.source, self.path = read_scene(document, ReadOptions(level=level)), document.file
        self._source_text = document.text if self.is_an_inch_map else ""
        self._section_names, self._bounds, self.id = company.section_names(self.source), bounds, token_hex(4)
        self._encounters: dict[tuple[str | None, bool, Reveal | None], Encounter] = {}
        self._art: dict[str, Art | Notice | None] = {}
        self.pen, self.exports = SvgPen(), dict[str, bytes]()
        self.grounds: list[tuple[object, dict[str, Any]]] = []  # as drawn, each with what it rests on
        self.file = NotesFile(self.path, bounds, self._accept)

    @property
    def revision(self) -> str:
        return self.id + sha256(self.file.text.encode(errors="replace")).hexdigest()[:16]

    @property
    def is_an_inch_map(self) -> bool:
        return self.source.source["format"] == "inch" and self.source.origin.root != self.path  # and is not zipped

    @property
    def needs_a_grid(self) -> bool:
        origin = self.source.origin
        return bool(origin.picture_px and not origin.grid_from and not self.file.notes.stated("picture", self.source))

    @property
    def defaults(self) -> dict[str, Any]:
        return self.file.notes.stated("defaults", self.source)

    def encounter(self, game: str | None = None, players: bool = False, reveal: Reveal | None = None) -> Encounter:
        """Under the notes' own game, or another of `games`."""
        if (key := (game, players, reveal)) not in self._encounters:
            if game and game not in self.games:
                raise InputError(f"There is no game called '{game}' here.")
            self._encounters[key] = self._encounter(self.file.notes, *key)
        return self._encounters[key]

    def draft(self) -> Draft:
        encounter, notes = self.encounter(), self.file.notes
        source, battle = (
            encounter.setup.ready_for_notes(self._on_some_grid, notes),
            encounter.layers.answers(encounter.scene).battle,
        )
        return Draft(notes, source, battle, encounter.setup.grid, self._section_names)

    def change(self, do: str, **how: Any) -> dict[str, Any]:
        """Returns what the page should now have chosen, if the change says."""
        if do in _FILE_ACTIONS:
            getattr(self.file, do)()
            return {}
        draft = self.draft()
        if do == "save_into_map" and self.is_an_inch_map:
            save_into_inch_map(self.path, self._source_text, self.source, draft, self.file)
            return {}
        if do == "mend":
            mend(self.encounter(), draft, **how)
        else:
            _CHANGES[do](draft, **how)
        self.file.change_to(draft.finished())
        chosen = [token.id for token in self.encounter().scene.tokens if token.name in draft.names_to_choose]
        return {"chosen": chosen} if chosen else {}

    @cached_property
    def games(self) -> dict[str, RuleSet]:
        """The built-in ones and the rule files beside the source, each as the notes would name it."""
        games = {name: built_in(name) for name in BUILT_IN}
        files = [one for one in sorted(self.path.parent.glob("*.toml")) if not one.name.endswith(NOTES_SUFFIXES)]
        for file in files[:_MOST_RULE_FILES]:
            with suppress(InputError):
                if real_path(file).is_relative_to(self._bounds):
                    games[file.name] = rules_in(Document.at(file))
        return games | {self.game: self.encounter().setup.rule_set}

    @property
    def game(self) -> str:
        rules = self.encounter().setup.rule_set
        return self.defaults.get("rules", DEFAULT_RULES) if rules.files else rules.name

    @property
    def art(self) -> Art | None:
        return self.found_art if isinstance(self.found_art, Art) else None

    @property
    def found_art(self) -> Art | Notice | None:
        if self.art_version not in self._art:
            self._art = {self.art_version: self._art_on(self.encounter().scene)}
        return self._art[self.art_version]

    @property
    def art_version(self) -> str:
        """The notes can change the art only by undoing its enlargement."""
        return f"{self.id}{self.encounter().scene.source.get('enlargement', '')}"

    @staticmethod
    def _art_on(scene: Scene) -> Art | Notice | None:
        try:
            art = find_art(scene, None)
            if isinstance(art, Art):
                art.size_px  # noqa: B018 - raises if it is damaged
                return laid_on_map(scene, art)
            return art
        except InputError as error:
            return Notice("picture-missing", f"The map is drawn without its art: {error.cause}.")

    @cached_property
    def _on_some_grid(self) -> Scene:
        """A picture has the reader's stand-in for a grid until the GM lines one up."""
        return replace(self.source, origin=replace(self.source.origin, grid_from="name"))

    def _encounter(self, notes: Notes, game: str | None, players: bool, reveal: Reveal | None) -> Encounter:
        rules = game if game is None or game in BUILT_IN else self.path.with_name(game)
        setup = Setup(rules, notes=False, players=players, reveal=reveal)
        setup.held_notes = notes if notes.document.text else None
        encounter = Encounter(self._on_some_grid, setup)
        if self._encounters:
            encounter.share_layers(self._encounters[None, False, None])
        return encounter

    def _accept(self, notes: Notes) -> None:
        encounter = self._encounter(notes, None, False, None)
        with blame(self.source.origin.label):
            encounter.layers.answers(encounter.scene).board_for(())  # whatever cannot be shown must not be saved
        self._encounters = {(None, False, None): encounter}
