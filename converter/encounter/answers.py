"""The last layer: the tokens' answers, and the board that holds them."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress

import numpy as np

from converter import limits, progress
from converter.edits.players import party_of
from converter.engine.annotating import annotate_creature, placed_creature
from converter.engine.battle import Creature
from converter.engine.game import Game
from converter.engine.stairs import cells_paid
from converter.games import built_in
from converter.games.stats import unread_stats
from converter.geometry import Bytes, Ints
from converter.messages import remedy
from converter.model.board import (
    PERCEIVED_NAMES,
    PLAINLY,
    Board,
    BoardMove,
    BoardStairs,
    BoardToken,
    Trace,
    indices_named,
)
from converter.model.briefing import Briefing
from converter.model.building import Stairs, stairs_of
from converter.model.cells import Cell
from converter.model.notices import Notice, kind_of, merged
from converter.model.scene import Side
from converter.model.survey import Survey
from converter.raster.landings import cells_of_landing


class Answers:
    """One floor's answers, each worked out when it is first asked for. Its `tokens` are those of all floors."""

    def __init__(self, game: Game, earlier_warnings: Sequence[Notice], floors: Mapping[str, "Answers"]) -> None:
        self.battle, self.game, self._earlier_warnings, self._floors = game.battle, game, earlier_warnings, floors
        self.tokens = [creature.token for creature in self.battle.creatures]
        self._annotated: dict[tuple[int, bool], BoardToken] = {}
        self._whole_turns: dict[str, dict[str, Ints]] = {}
        self._surveys: dict[Side, Survey] = {}
        self._for_players = self.battle.scene.origin.for_players
        self._answered = {token.id for token in (party_of(self.tokens) if self._for_players else self.tokens)}

    def on_floor(self, name: str) -> "Answers":
        return self._floors.get(name, self)

    def token(self, index: int, with_maps: bool) -> BoardToken:
        creature = self.battle.creatures[index]
        if creature.visits:
            return self.on_floor(creature.floor).token(index, with_maps)
        if not (creature.token.id in self._answered or creature.synthetic):
            return self.placed(creature)
        if (index, with_maps) not in self._annotated:
            self._annotated[index, with_maps] = annotate_creature(self.game, creature, with_maps)
        return self._annotated[index, with_maps]

    def mapped(self, names: Iterable[str] | None) -> Collection[int]:
        """The indices of the tokens that get range, sight and reach maps. None names them all."""
        return range(len(self.tokens)) if names is None else set(indices_named(self.tokens, names, self.battle.scene))

    def warnings(self, viewers: Sequence[Creature]) -> list[Notice]:
        return [*self._earlier_warnings, *self.battle.warnings, *self.game.warnings(viewers)]

    def warnings_for_any_question(self) -> dict[str, list[Notice]]:
        """By floor, those that `measure` gives whomever it is asked about."""
        return {
            floor: [one for one in self.on_floor(floor).warnings(()) if kind_of(one.code).in_measure == "always"]
            for floor in self.game.floors
        }

    def board(self, maps: Iterable[str] | None, with_moves: bool = True) -> Board:
        battle, mapped = self.battle, self.mapped(maps)
        advice = remedy("maps", "; add --maps none, or --maps with the few tokens that matter")
        limits.enforce(len(mapped) * battle.grid.count, limits.TOKEN_MAP_CELLS, "cells in token maps", remedy=advice)
        for floor in self._floors.values() or [self]:
            floor._expect(mapped)
        indices = progress.counted("annotating tokens", range(len(self.tokens)))
        return self._building([self.token(index, index in mapped) for index in indices], with_moves)

    def board_for(self, ids: Collection[str]) -> Board:
        """With answers for these tokens alone. The rest only stand on their cells."""
        tokens = (
            self.token(one.index, True) if one.token.id in ids else self.placed(one) for one in self.battle.creatures
        )
        return self._building(list(tokens), True)

    def placed(self, creature: Creature) -> BoardToken:
        game = self.on_floor(creature.floor).game
        return placed_creature(game, game.twin(creature))

    def perceived_by(self, viewer: Creature) -> tuple[Sequence[int], Sequence[bool]]:
        """For each other creature, how well it is seen in its light, and whether any line reaches it."""
        home = self.on_floor(viewer.floor)
        if (annotated := home._annotated.get((viewer.index, True))) is None:
            view = home.game.view(home.game.twin(viewer), False)
            return view.perceived.tolist(), [one.sight != "none" for one in view.sightings]
        perceived = [PERCEIVED_NAMES.index(one.perceived or "plainly") for one in annotated.targets]
        in_sight = [one.sight != "none" for one in annotated.targets]
        perceived.insert(viewer.index, PLAINLY)
        in_sight.insert(viewer.index, True)
        return perceived, in_sight

    def traces(self, token_id: str, among: Collection[str]) -> dict[str, Trace]:
        """To the tokens with the ids `among`."""
        if (viewer := self._creature(token_id)).visits:
            return {}
        indices = np.flatnonzero(self.battle.is_here & [token.id in among for token in self.tokens])
        return {self.tokens[index].id: trace for index, trace in self.game.sight.traces(viewer, indices).items()}

    def whole_turn(self, token_id: str) -> list[Cell]:
        """On this floor, whichever it starts on."""
        home = self.on_floor(self._creature(token_id).floor)
        if token_id not in home._whole_turns:
            home._whole_turns[token_id] = home.game.whole_turns(home._creature(token_id))
        cells = home._whole_turns[token_id].get(self.battle.scene.floor, ())
        return [self.battle.grid.cell_of(int(cell)) for cell in cells]

    def survey(self, side: Side = "friendly") -> Survey:
        from converter.engine.survey import survey

        if side not in self._surveys:
            floors = list(self._floors.values()) or [self]
            known = {index: seen for floor in floors for index, seen in floor._perceived()}
            found = survey(self.game, side, known)
            for floor, own in zip(floors, found, strict=True):
                floor._surveys[side] = own._replace(other_floors=tuple(one for one in found if one is not own))
        return self._surveys[side]

    def briefing(self, viewer_id: str, target_id: str) -> Briefing:
        from converter.encounter.briefing import briefing_of

        return briefing_of(self.on_floor(self._creature(viewer_id).floor).game, viewer_id, target_id)

    def _expect(self, mapped: Collection[int]) -> None:
        here = compress(self.battle.creatures, self.battle.is_here)
        answered = (one for one in here if one.token.id in self._answered and one.index in mapped)
        if len(due := [one for one in answered if (one.index, True) not in self._annotated]) > 1:
            self.game.sight.expect(due)

    def _perceived(self) -> Iterator[tuple[int, Bytes]]:
        """The maps of what is UNSEEN that have been worked out, by creature."""
        for (index, _), token in self._annotated.items():
            if (seen := token.perceives if self.game.light else token.sight) is not None:
                yield index, seen

    def _creature(self, token_id: str) -> Creature:
        return next(one for one in self.battle.creatures if one.token.id == token_id)

    def _building(self, tokens: Sequence[BoardToken], with_moves: bool) -> Board:
        stairs = tuple(map(self._on_the_grid, stairs_of(self.battle.scene)))
        others = (one._board(tokens, stairs, with_moves) for one in self._floors.values() if one is not self)
        return replace(self._board(tokens, stairs, with_moves), floors=tuple(others))

    def _on_the_grid(self, stairs: Stairs) -> BoardStairs:
        here, there = (self.on_floor(name).battle for name in (stairs.floor, stairs.to_floor))
        cells, to_cells = (
            tuple(map(here.grid.cell_of, cells_of_landing(here.grid, landing).tolist()))
            for landing in (stairs.landing, stairs.to_landing)
        )
        return BoardStairs(stairs, cells, to_cells, cells_paid(stairs, here.scene, there.scene) * here.units_per_cell)

    def _board(self, tokens: Sequence[BoardToken], stairs: tuple[BoardStairs, ...], with_moves: bool) -> Board:
        battle = self.battle
        own = list(compress(battle.creatures, battle.is_here))
        scene, layout, rules = battle.scene, battle.layout, battle.rules
        moves, move_warnings = self._moves if with_moves and scene.moves else ((), [])
        warnings = merged([*self.warnings(own), *move_warnings, *unread_stats(scene, rules)])
        return Board(
            scene=scene,
            rules=rules.in_force,
            terrain=layout.ground.terrain,
            elevation=layout.ground.elevation,
            steps=battle.walking_layout.steps(rules.settings.corners),
            edges=battle.walking_layout.edges,
            standing=layout.raster.standing,
            bridges=layout.bridges,
            tokens=tuple(compress(tokens, battle.is_here)),
            stairs=stairs,
            moves=moves,
            warnings=tuple(one for one in warnings if not self._for_players or kind_of(one.code).for_players),
            details=self.game.board_details(),
            light=self.game.light.map if self.game.light else None,
            band_titles=tuple(self.game.band_title(band.name) for band in rules.bands),
            move_words=rules.settings.turn_moves,
            traces=self.traces,
            survey=None if self._for_players else self.survey,
            briefing=None if self._for_players else self.briefing,
            whole_turn=self.whole_turn,
        )

    @cached_property
    def _moves(self) -> tuple[tuple[BoardMove, ...], list[Notice]]:
        from converter.engine.moves import convert_moves

        return convert_moves(self.game, table_rules=built_in("cyno"))
