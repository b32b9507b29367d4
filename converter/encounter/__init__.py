"""One map held open: the options, the edits, and the layers that its answers come from."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast, get_args

from converter import progress
from converter.edits import Edit, OnFloor, PlaceToken, RemoveToken, only_token_named
from converter.edits.walls import DoorState, SetDoor
from converter.encounter.arguments import (
    NAME,
    PLACES,
    SCENE,
    TEXT,
    Kind,
    checked,
    pair_of_numbers,
    side_from,
    size_from,
    stats_from,
)
from converter.encounter.setup import Setup
from converter.errors import UsageError, blame, choices
from converter.files.document import Document
from converter.model.board import Board, BoardToken, indices_named
from converter.model.building import all_tokens, each_floor, floors_of, opened_on, source_id_of, split_floor
from converter.model.cell_names import cell_from
from converter.model.cells import Cell, Point
from converter.model.notices import SEVERITIES, Finding
from converter.model.places import Place, place_in
from converter.model.scene import Scene, Side, Token
from converter.model.words import encodable, same_word
from converter.options import AnyPath, BoardOptions, ReadOptions, with_keywords
from converter.readers import scene_being_checked

if TYPE_CHECKING:
    from converter.encounter.layers import Layers
    from converter.encounter.revealing import PlayersCopy
    from converter.model.survey import Survey


class Encounter:
    """A map held open, so that a question after a small change costs only what that change disturbed.

    A cell is written as "F7" or (5, 6), and a token may also be put at "10in,2in". "Cellar/F7" is on that floor.
    A change that fails leaves the encounter as it was.
    """

    @checked(scene=SCENE)
    @with_keywords(BoardOptions)
    def __init__(self, scene: Scene, rules: AnyPath | Setup | None = None, **options: Any) -> None:
        asked = rules if isinstance(rules, Setup) else Setup(rules, **options).for_writer(None)
        with blame(scene.origin.label):
            self.setup, scene = asked.applied_to(scene)
        self._history, self._undone = [scene], list[Scene]()
        self._players_copy: tuple[Scene, PlayersCopy] | None = None

    @classmethod
    def of_document(cls, document: Document, reading: ReadOptions, setup: Setup) -> "Encounter":
        progress.report("reading")
        with scene_being_checked(document, reading) as scene:
            return cls(scene, setup)

    @property
    def scene(self) -> Scene:
        """The map with every change so far or, for players, as much of that as they may know."""
        return self.players_copy.scene if self.setup.players else self.whole_scene

    @property
    def whole_scene(self) -> Scene:
        """Changes are made to this, so that a foe appears when the party rounds a corner."""
        return self._history[-1]

    @property
    def players_copy(self) -> "PlayersCopy":
        from converter.encounter.revealing import players_copy

        if not (self._players_copy and self._players_copy[0] is self.whole_scene):
            with self._blamed():
                self._players_copy = self.whole_scene, players_copy(self.whole_scene, self.layers, self.setup)
        return self._players_copy[1]

    def on_floor(self, name: str) -> "Encounter":
        """As it now stands, with this floor on top. What either works out serves both."""
        other = copy(self)
        with self._blamed():
            other._history, other._undone = [opened_on(self.whole_scene, name)], []
        other.layers = self.layers
        if self.setup.players:  # what is secret does not depend on the floor that is on top
            other._players_copy = other.whole_scene, self.players_copy.opened_on(other.whole_scene.floor)
        return other

    def share_layers(self, other: "Encounter") -> None:
        """Draw on what another encounter of the same map has worked out, and add to it."""
        self.layers.kept = other.layers.kept

    def apply(self, edit: Edit) -> None:
        with self._blamed():
            self._history.append(edit.apply(self.whole_scene))
        self._undone.clear()

    @checked(name=NAME, side=TEXT, stats=Kind(Mapping | None, "a dictionary of stats by name"))
    def add_token(
        self,
        name: str,
        cell: str | Cell,
        side: Side | None = None,
        size: float | Point | None = None,
        stats: Mapping[str, Any] | None = None,
        *,
        weapons: Sequence[str | Mapping[str, Any]] | None = None,
    ) -> None:
        """Put a new token on a cell, or move the one of that name there, as an entry of the notes does."""
        if not (name := encodable(name).strip()):
            raise UsageError("a token needs a name")
        side = side_from(side) if side else None
        written = {**(stats or {}), **({} if weapons is None else {"weapons": weapons})}
        sides = None if size is None else size_from(size)
        exact_stats = stats_from(written, name, self.setup.rule_set)
        floor, place = self._place(cell)
        self.apply(PlaceToken(name, place, side, sides, exact_stats, floor))

    @checked(name=NAME)
    def move_token(self, name: str, cell: str | Cell) -> None:
        floor, place = self._place(cell)
        self.apply(PlaceToken(self._id_of(name), place, floor=floor))

    @checked(name=NAME)
    def remove_token(self, name: str) -> None:
        self.apply(RemoveToken(self._id_of(name)))

    @checked()
    def set_door(self, place: str | Point, state: DoorState) -> None:
        """Change the door that touches a cell or, given a fraction, lies at that very point."""
        if (known := same_word(str(state), get_args(DoorState))) is None:
            raise UsageError(f"'{state}' is not a state for a door; {choices(str(state), get_args(DoorState))}")
        if (point := pair_of_numbers(place)) and any(one % 1 for one in point):
            self.apply(SetDoor(point, cast(DoorState, known)))
        else:
            with self._blamed():
                floor, cell = split_floor(place, self.whole_scene)
            at = (grid := self.whole_scene.grid).centre(cell_from(cell))
            self.apply(OnFloor(floor, SetDoor(at, cast(DoorState, known), outline=grid.outline(at))))

    @checked()
    def undo(self) -> bool:
        """Take back the last change, and say whether there was one."""
        if is_possible := len(self._history) > 1:
            self._undone.append(self._history.pop())
        return is_possible

    @checked()
    def redo(self) -> bool:
        """Make the last undone change again, and say whether there was one."""
        if is_possible := bool(self._undone):
            self._history.append(self._undone.pop())
        return is_possible

    @checked(name=NAME)
    def token(self, name: str) -> BoardToken:
        """That token of the board. No other's answers are worked out."""
        with self._blamed():
            answers = self.layers.answers(self.scene)
            token = self._named(name, self.scene, answers.tokens)
            index = answers.tokens.index(token)
            return answers.token(index, index in answers.mapped(self.setup.maps))

    @checked()
    def board(self) -> Board:
        """The same as a fresh annotation of the scene as it now is."""
        with self._blamed():
            if self.setup.players:
                return self.players_copy.board(self.layers, self.setup)
            board = self.layers.answers(self.scene).board(self.setup.maps)
        return board if self.setup.players is False else replace(board, players_copy=self._for_players().board)

    @checked(via=PLACES, also=PLACES, area=TEXT)
    def measure(
        self,
        start: str | Cell,
        end: str | Cell,
        *,
        via: Iterable[str | Cell] = (),
        also: Iterable[str | Cell] = (),
        burst: str | None = None,
        area: str | None = None,
        spreads: bool = False,
    ) -> dict[str, Any]:
        """What `vttgrid measure --json` prints."""
        from converter.encounter.measuring import Asked, measurements

        return measurements([self], Asked(start, end, via, also, burst, area, spreads))[0].as_json()

    @checked()
    def survey(self, side: Side = "friendly") -> dict[str, Any]:
        """What `vttgrid survey --json` prints."""
        return self.survey_for(side).as_json()

    def survey_for(self, side: str) -> "Survey":
        known_side = side_from(side)
        if self.setup.players:
            raise UsageError("a survey is for the GM alone, so the players' copy has none")
        with self._blamed():
            return self.layers.answers(self.scene).survey(known_side)

    @checked()
    def check(self) -> tuple[Finding, ...]:
        """What `vttgrid check` finds, worst first. Nothing is annotated, so the time does not grow with the tokens."""
        found = (one for floor in floors_of(self.scene) for one in self.check_floor(floor.floor))
        return tuple(sorted(found, key=lambda finding: SEVERITIES.index(finding.severity)))

    def check_floor(self, name: str | None = None) -> tuple[Finding, ...]:
        """By default the one on top."""
        from converter.repair.checks import findings_in

        with self._blamed():
            scene = self.scene if name is None else opened_on(self.scene, name)
            layout, _ = self.layers.layout(scene)
            progress.report("checking")
            floor = scene.floor if scene.other_floors else ""
            findings = findings_in(scene, layout, self.layers.repair_cache(scene))
            return tuple(finding._replace(floor=floor) for finding in findings)

    @cached_property
    def layers(self) -> "Layers":
        """Imported late, since a conversion that lays no grid needs no numpy."""
        from converter.encounter.layers import Layers

        return Layers(self.setup)

    def _for_players(self) -> "Encounter":
        """As it now stands, whatever is changed later."""
        other, scene = copy(self), self.whole_scene
        if self.setup.doors == "open":  # which has opened the secret ones too
            scene = each_floor(scene, _with_secret_doors_shut)
        other.setup, other._history = copy(self.setup), [scene]
        other.setup.players = True
        return other

    def _place(self, written: str | Cell) -> tuple[str | None, Place]:
        with self._blamed():
            return place_in(self.whole_scene, written)

    def _id_of(self, name: str) -> str:
        """In the whole scene. Players know some tokens by other names and ids."""
        if self.setup.players:
            with self._blamed():
                if token := only_token_named(self.scene, name):
                    return source_id_of(token, self.scene)
        return self._named(name, self.whole_scene, all_tokens(self.whole_scene)).id

    def _named(self, name: str, scene: Scene, among: Sequence[Token]) -> Token:
        with self._blamed():
            token = only_token_named(scene, name)
            return token if token and token in among else among[indices_named(among, [name], scene)[0]]

    def _blamed(self) -> AbstractContextManager[None]:
        return blame(self.whole_scene.origin.label)


def _with_secret_doors_shut(scene: Scene) -> Scene:
    walls = (wall._replace(open=False) if wall.kind == "secret-door" else wall for wall in scene.walls)
    return replace(scene, walls=tuple(walls))
