"""The one sentence that answers a GM first: can it get there and hit him this turn?"""

from typing import NamedTuple

import numpy as np

from converter.engine.battle import Creature
from converter.engine.game import Game, door_words, flights_on
from converter.engine.game_rules import Details
from converter.engine.naming import CellNames
from converter.engine.perceiving import can_target, perceived_from
from converter.model.board import UNSEEN, Target
from converter.model.words import count_of, listed

_BY_WORDS = {"stairs": "the stairs at {}", "teleport": "the teleport at {}", "jump": "a jump at {}", "flight": "air"}


class TurnFindings(NamedTuple):
    """What has been found out about one creature's turn against another."""

    game: Game
    names: CellNames
    viewer: Creature
    other: Creature
    target: Target
    path: Details | None
    clear_shot: Details | None
    why_not: str  # what follows 'cannot get there'

    def verdict(self) -> str:
        viewer, other = self.viewer, self.other
        is_attack = not (viewer.synthetic or other.synthetic or viewer.is_ally_of(other))
        fights = is_attack and self.game.melee_reach(viewer) > 0
        blow, shot = self._blow() if fights else None, self._shot() if is_attack else None
        if blow and (not shot or (self.path and self.path["moves"] == 0)):
            return f"{viewer.name} can {blow}."
        if shot:
            return f"{viewer.name} can {shot}{', or close in and attack' * bool(blow)}."
        return f"{self._subject} {self._getting_there(fights)}."

    @property
    def _subject(self) -> str:
        return f"Someone at {self.viewer.name}" if self.viewer.synthetic else self.viewer.name

    def _blow(self) -> str | None:
        path, name = self.path, self.other.name
        if path is None:
            return None
        if path["moves"] == 0:
            return f"attack {name} without moving{self._unseen(path)}"
        if self._leaves_an_attack(path):
            deed = f"{opening} and attack {name}" if (opening := self._opening(path)) else f"reach {name} and attack"
            return f"{deed} this turn{self._by(path)}{self._unseen(path)}"
        return f"charge {name} this turn" if self.game.can_charge(self.viewer, self.target, path) else None

    def _shot(self) -> str | None:
        """Nothing is claimed of one whose weapons are not known."""
        target, shot, name = self.target, self.clear_shot, self.other.name
        heights = np.array([self.other.elevation - self.viewer.elevation])
        in_range = self.game.in_range(self.viewer, np.array([float(target.slant_distance)]), heights)
        if in_range is None:
            return None
        if in_range[0] and can_target(self.viewer, target):
            return f"shoot {name} without moving{self._unseen()}"
        if shot and self._leaves_an_attack(shot):
            first = self._opening(shot) or f"move to {self.names.in_entry(shot)}"
            return f"{first} and shoot {name} this turn{self._by(shot)}{self._unseen(shot)}"
        return None

    def _getting_there(self, fights: bool) -> str:
        path, name = self.path, self.other.name
        if path is None or (turns := path["fewest_turns"]) is None:
            return f"cannot get to {name}{self.why_not}"
        if turns == 0:
            return f"is already {'at' if self.other.synthetic else 'beside'} {name}"
        if turns > 1:
            return f"needs {count_of(turns, 'turn')} to get to {name}{self._by(path)}"
        return f"can get to {name} this turn{self.game.pace_words(path)}{self._by(path)}{', but not attack' * fights}"

    def _leaves_an_attack(self, way: Details) -> bool:
        return way["moves"] is not None and way["moves"] <= self.viewer.settings.moves_with_attack

    def _unseen(self, way: Details | None = None) -> str:
        """For an attack from the end of a way, or from where it stands."""
        game, cell = self.game, way["cells"][-1] if way else self.viewer.cell
        if way and "stairs" in way:
            game = game.floors[way["stairs"][-1]["to"]["floor"]]
        if way and "doors" in way:  # which let light through
            game = game.among(game.battle.layout.unlatched)
        viewer, other = game.battle.arrived(self.viewer), game.twin(self.other)
        (perceived,) = perceived_from(game, viewer, other, np.array([game.grid.index_of(cell)]))
        return ", blind in the dark" * bool(perceived == UNSEEN)

    def _opening(self, way: Details) -> str:
        """For a way that is nothing but opening a door."""
        return f"open {door_words(way['doors'], self.names)}" if "doors" in way and not way["cost"] else ""

    def _by(self, way: Details) -> str:
        taken = [_BY_WORDS[one["kind"]].format(self.names.in_entry(one["from"])) for one in flights_on(way)]
        doors = [door_words(way["doors"], self.names)] if "doors" in way and way["cost"] else []
        return f", by {listed([*dict.fromkeys(taken), *doors])}" if taken or doors else ""
