"""One floor of one scene, held open with its source's notes."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from secrets import token_hex
from typing import Any

from converter.art.find import find_art
from converter.art.place import laid_on_map
from converter.encounter import Encounter
from converter.encounter.setup import Setup
from converter.errors import InputError, VttgridError, blame
from converter.files.digests import digest_of_data
from converter.files.document import Document, read_file
from converter.files.notes_names import NOTES_SUFFIXES, notes_left_behind
from converter.files.pictures import Art
from converter.files.saving import real_path
from converter.games import BUILT_IN, built_in, rules_in
from converter.model.notices import Notice
from converter.model.rules import RuleSet
from converter.model.scene import Scene
from converter.notes import Notes, lights, moves, settings, terrain, tokens, walls
from converter.notes.draft import Company, Draft, forget_stale
from converter.notes.file import NotesFile
from converter.notes.identity import is_numbered
from converter.options import DEFAULT_RULES, ReadOptions, Reveal
from converter.pictures.marks import Layer
from converter.pictures.svg import SvgPen
from converter.readers import read_scene
from converter.workbench.inch_saving import save_into_inch_map
from converter.workbench.mends import mend
from converter.workbench.words import fault_words, without_places

_MOST_RULE_FILES = 20
_MOST_OFFERS = 3
_CHANGES: dict[str, Callable[..., list[str] | None]] = {
    change.__name__: change
    for change in (
        *(settings.set_game, settings.set_board, settings.line_up_picture, forget_stale),
        *(tokens.add_tokens, tokens.place_tokens, tokens.set_tokens, tokens.rename_token, tokens.remove_tokens),
        *(moves.set_moves, terrain.paint, walls.draw_wall, walls.erase_wall, walls.move_corners, walls.swing_door),
        *(lights.set_ambient, lights.add_light, lights.change_light, lights.remove_light),
    )
}


class Bench:
    def __init__(self, scene_id: str, document: Document, level: str | None, company: Company, file: NotesFile) -> None:
        self.source, self.file, self.path = read_scene(document, ReadOptions(level=level)), file, file.source
        self.address = {"scene": scene_id, "level": self.source.source.level}
        self.title, self.older_notes = "", list[Path]()  # of a map that was dropped
        self._source_text = document.text if self.is_an_inch_map else ""
        self._company, self.id = company, token_hex(4)
        self._encounters: dict[tuple[str | None, bool, Reveal | None], Encounter] = {}
        self._art: dict[str, Art | Notice | None] = {}
        self.pen, self.exports = SvgPen(), dict[str, bytes]()
        self.grounds: list[tuple[object, dict[str, Any]]] = []  # as drawn, each with what it rests on
        self.shades: dict[object, tuple[Layer, str]] = {}  # likewise the blocks of the last shade
        self.notes, self.fault = file.notes_in(""), ""  # the last that fitted the map, and why the file's do not

    @property
    def marks(self) -> dict[str, str]:
        """Each changes with what it names: anything at all; what places count in; whom numbered ids stand for."""
        scene = self.encounter().scene
        numbered = [token[:3] for token in self.source.tokens if is_numbered(token.id)]
        added = sorted(token[:2] for token in scene.tokens if token.id.startswith("added-"))
        return {
            "revision": self.id + digest_of_data(self.file.now.data),
            "frame": str((scene.extent, scene.hexes)),
            "roster": digest_of_data(repr((numbered, added)).encode()),
        }

    @property
    def is_an_inch_map(self) -> bool:
        return self.source.source.format == "inch" and self.source.origin.root != self.path  # and is not zipped

    @property
    def needs_a_grid(self) -> bool:
        picture = self.source.origin.plain_picture
        return bool(picture and not picture.grid_from and not self.notes.stated("picture", self.source))

    @property
    def defaults(self) -> dict[str, Any]:
        return self.notes.stated("defaults", self.source)

    @property
    def ready_for_notes(self) -> Scene:
        return self.encounter().setup.ready_for_notes(self._on_some_grid, self.notes)

    @cached_property
    def actor_stats(self) -> dict[str, dict[str, Any]]:
        """By token, those that its Foundry actor gives it, which the notes may overrule."""
        own = {token.id: token.stats for token in self.source.tokens}
        return {
            token.id: {name: value for name, value in token.stats.items() if own[token.id].get(name) != value}
            for token in (self.ready_for_notes.tokens if own else ())
        }

    def encounter(self, game: str | None = None, players: bool = False, reveal: Reveal | None = None) -> Encounter:
        """Under the notes' own game, or another of `games`."""
        if (key := (game, players, reveal)) not in self._encounters:
            if game and game not in self.games:
                raise InputError(f"There is no game called '{game}' here.")
            self._encounters[key] = self._encounter(self.notes, *key)
        return self._encounters[key]

    def draft(self) -> Draft:
        encounter = self.encounter()
        battle = encounter.layers.answers(encounter.scene).battle
        ready = partial(encounter.setup.ready_for_notes, self._on_some_grid)
        return Draft(self.notes, ready, battle, encounter.setup.grid, self._company)

    def refresh(self) -> None:
        with self.file.held():
            self._follow_file()

    def change(self, do: str, seen: Mapping[str, str] = {}, **how: Any) -> dict[str, Any]:
        """`seen` is what the change rests on, as the page had it. Gives tokens to choose, or a scene to go to."""
        with self.file.held():
            self._follow_file()
            if any(seen.get(key, now) != now for key, now in self.marks.items()):
                raise InputError("The map had changed meanwhile, so that was not done. Please do it again.")
            if do in ("undo", "redo", "save"):
                made = {"elsewhere": on} if (on := getattr(self.file, do)()) not in (None, self.address) else {}
            else:
                made = self._answer_offer(do, **how) if do in ("take", "decline") else self._change_notes(do, how)
            self._follow_file()
            return made

    @cached_property
    def _left_behind(self) -> dict[str, Path]:
        found = list(self.older_notes)
        with suppress(OSError):
            found[:0] = notes_left_behind(self.path)
        return {token_hex(4): file for file in found if not file.is_symlink()}

    @property
    def offers(self) -> dict[str, Path | None]:
        """Work that is not on the map: the workbench's own that was saved over, or notes that may be this map's."""
        if self.file.overwritten:
            return {"overwritten": None}
        return {} if self.file.now.data.strip() else dict(list(self._left_behind.items())[:_MOST_OFFERS])

    def _answer_offer(self, do: str, offer: str) -> dict[str, Any]:
        """The offer 'working' is of the last notes that fitted the map."""
        own = {"working": self.notes.document.text.encode(), "overwritten": self.file.overwritten}
        file = self.offers.get(offer)
        if do == "take" and (file or offer == "working" or own.get(offer)):
            self.file.restore(read_file(file) if file else own[offer], self.address)
            if file and file.parent == self.path.parent and not self.file.failure:
                file.unlink()  # it has only been renamed
        self._left_behind.pop(offer, None)
        if offer == "overwritten":
            self.file.let_go()
        return {}

    def _change_notes(self, do: str, how: dict[str, Any]) -> dict[str, Any]:
        if self.fault:
            raise InputError("Nothing can be changed until the notes are mended or set aside.")
        draft, chosen = self.draft(), None
        if do == "save_into_map" and self.is_an_inch_map:
            save_into_inch_map(self.path, self._source_text, self.source, draft, self.file)
            return {}
        with without_places():
            if do == "mend":
                mend(self.encounter(), draft, **how)
            else:
                chosen = _CHANGES[do](draft, **how)
            if (data := draft.finished()) != self.notes.data:
                self._accept(self.file.saying(data))
                self.file.change_to(self.notes, do, self.address)
        return {"chosen": chosen} if chosen else {}

    def _follow_file(self) -> None:
        """Whatever is wrong with the notes, the map opens."""
        try:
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
        return f"{self.id}{self.encounter().scene.source.enlargement or ''}"

    @staticmethod
    def _art_on(scene: Scene) -> Art | Notice | None:
        try:
            art = find_art(scene, None)
            if isinstance(art, Art):
                art.size_px  # noqa: B018 - raises if it is damaged
                return laid_on_map(scene, art)
            return art
        except InputError as error:
            return Notice("picture-missing", "The map is drawn without its art: " + error.message + ".")

    @cached_property
    def _on_some_grid(self) -> Scene:
        """A picture has the reader's stand-in for a grid until the GM lines one up."""
        origin = self.source.origin
        picture = origin.plain_picture and origin.plain_picture._replace(grid_from="name")
        return replace(self.source, origin=replace(origin, plain_picture=picture))

    def _encounter(self, notes: Notes, game: str | None, players: bool, reveal: Reveal | None) -> Encounter:
        rules = game if game is None or game in BUILT_IN else self.path.with_name(game)
        put_by = notes.stated("defaults", self.source).get("other_options", {}).get(game, {})
        setup = Setup(rules, options=put_by, notes=False, players=players, reveal=reveal)
        setup.held_notes = notes if notes.document.text else None
        encounter = Encounter(self._on_some_grid, setup)
        if self._encounters:
            encounter.share_layers(self._encounters[None, False, None])
        return encounter

    def _accept(self, notes: Notes) -> None:
        encounter = self._encounter(notes, None, False, None)
        with blame(self.source.origin.label):
            encounter.layers.answers(encounter.scene).board_for(())  # whatever cannot be shown must not be saved
        self.notes, self._encounters = notes, {(None, False, None): encounter}
