"""`measure`: one question about a map, under one rule set or several."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from converter.edits import enforce_on_board, only_token_named
from converter.encounter.layers import Layers
from converter.engine.areas import AreaAsked, area_names, is_a_shape, parse_area
from converter.engine.battle import VANTAGE_NAME, Battle, Creature, Probe
from converter.engine.naming import CellNames, nearest_cell
from converter.engine.question import Answer, Question, answer_lines, answer_to
from converter.errors import InputError, UsageError, blame, choices
from converter.messages import flag, remedy
from converter.model.board import Board
from converter.model.building import (
    all_tokens,
    floor_and_place,
    opened_on,
    place_on,
    source_id_of,
    split_floor,
)
from converter.model.cell_names import cell_name
from converter.model.cells import Cell
from converter.model.notices import Notice, kind_of, merged
from converter.model.places import Inches, Place, parse_place, place_from, place_in, place_name
from converter.model.scene import Scene
from converter.model.stored import as_json, notice_to_json
from converter.model.transform import same_place
from converter.model.words import folded, same_word
from converter.raster.placement import is_on_board, vantage_cell
from converter.raster.placement import place as footing_at
from converter.writers import Highlight
from converter.writers.board import target_to_json

Named = str | Cell  # a token's name, a cell, or a place in inches

_SAME_SPOT_CELLS = 1e-6


class OpenMap(Protocol):
    """All that a question needs of an `Encounter`."""

    @property
    def scene(self) -> Scene: ...

    @property
    def layers(self) -> Layers: ...


class Asked(NamedTuple):
    """The question as it was typed."""

    start: Named
    end: Named
    via: Iterable[Named] = ()
    also: Iterable[Named] = ()
    burst: str | None = None
    area: str | None = None
    spreads: bool = False


class _Places(NamedTuple):
    ends: list[str | Probe]  # the viewer, the target and any further ones; a token is its id
    through: list[Probe]


class Measurement:
    """The answer under one rule set."""

    def __init__(self, encounter: OpenMap, asked: Asked, first: "Measurement | None" = None) -> None:
        """Beside a `first`, it is about that one's tokens and places, and names the cells of that one's board."""
        self.scene, self._layers = encounter.scene, encounter.layers
        self._places = self._same_places_as(first) if first else self._places_in(asked)
        places, through = self._places
        answers = encounter.layers.answers(self.scene, tuple(one for one in places if isinstance(one, Probe)))
        indices = self._indices(places, answers.battle)
        self.answers = answers.on_floor(answers.battle.creatures[indices[0]].floor)
        self.battle = self.answers.battle
        viewer, other, *also = (self.battle.creatures[index] for index in indices)
        if viewer is other or viewer in also:
            raise InputError(f"'{viewer.name}' is at both ends of the question; name two different tokens or cells")
        self.question = Question(viewer, other, through, also, self._area_in(asked, (first or self).scene))
        self._shown: Question = (first or self).question
        known = dict(zip(_cells_in(self.question), _cells_in(self._shown), strict=True))
        self._names = CellNames.for_viewer(viewer, self.battle, (first or self).scene, known)
        self.answer = answer_to(self.question, self.answers.game, self._names)
        self.warnings = merged(self.answers.warnings([viewer]))

    def warnings_that_matter(self) -> Iterator[Notice]:
        """Without those of repairs that worked, of ignored decorations, and of other tokens' stats.

        Their places are on the first board.
        """
        for notice in self.warnings:
            when = kind_of(notice.code).in_measure
            if when == "always" or (when == "of-the-viewer" and self.question.viewer.token.at in notice.places):
                yield notice._replace(places=tuple(map(self._names.shown_point, notice.places)))

    def lines(self) -> list[str]:
        viewer, other = self._shown[:2]
        heading = (
            f"{_label(viewer, self.scene)} to {_label(other, self.scene)}, under {self.battle.rules.in_force.title}:"
        )
        lines = answer_lines(self.question, self.answer, self.answers.game, self._names)
        return [heading, *(f"  {line}" for line in lines)]

    def as_json(self) -> dict[str, Any]:
        rules, found = self.battle.rules.in_force, self.answer
        ends = {
            key: {"id": None if one.synthetic else one.token.id, "name": one.name, "cell": one.cell}
            | ({"floor": one.floor} if self.scene.other_floors else {})
            for key, one in (("from", self.question.viewer), ("to", self.question.other))
        }
        target = {key: value for key, value in target_to_json(found.target).items() if key not in ("id", "name")}
        units = {"distance_unit": rules.distance_unit, "movement_unit": rules.movement_unit}
        entry: dict[str, Any] = as_json(
            {"rules": {"name": rules.name, "options": dict(rules.options), **units}, **ends, **target}
            | {key: value for key, value in found._asdict().items() if key != "target"}
        )
        return entry | {"warnings": [notice_to_json(notice) for notice in self.warnings]}

    def to_draw(self) -> tuple[Board, Highlight]:
        """The viewer's board, and the answer to show on it."""
        board = self.answers.board((self.question.viewer.token.id,), with_moves=False)
        return board, _highlight_of(self.question, self.answer)

    def _area_in(self, asked: Asked, shown: Scene) -> AreaAsked | None:
        """None too for a name that this game lacks, since another that is compared may have it."""
        if asked.burst is None and asked.area is None:
            return None
        text = str(asked.area) if asked.burst is None else f"burst:{asked.burst}"
        if not (asked.area is None or is_a_shape(text) or same_word(text, area_names(self.battle.rules.settings))):
            return None
        is_a_token = isinstance(asked.end, str) and only_token_named(shown, asked.end)
        end = parse_place(split_floor(asked.end, shown)[1]) if isinstance(asked.end, str) and not is_a_token else None
        at = same_place(end.point_on(shown), shown, self.scene) if isinstance(end, Inches) else None
        return parse_area(text, self.battle, asked.spreads)._replace(at=at)

    def _places_in(self, asked: Asked) -> _Places:
        start = self._place(asked.start, None)
        others = (self._place(one, start) for one in (asked.end, *_several(asked.also)))
        return _Places([start, *others], [self._probe(*place_in(self.scene, one)) for one in _several(asked.via)])

    def _same_places_as(self, first: "Measurement") -> _Places:
        ids = {source_id_of(token, self.scene): token.id for token in all_tokens(self.scene)}
        ends: list[str | Probe] = []
        for end, one in zip(first._places.ends, _ends_of(first.question), strict=True):
            # Where the party sees a foe only under the first game, its place stands for it.
            probe = end if isinstance(end, Probe) else Probe(one.name, one.cell, one.token.at, one.floor)
            ends.append(ids.get(source_id_of(one.token, first.scene)) or self._same_probe(probe, first))
        return _Places(ends, [self._same_probe(probe, first) for probe in first._places.through])

    def _same_probe(self, probe: Probe, first: "Measurement") -> Probe:
        """On cells of another size it keeps to its own side of the walls, as a token does, or else stays in its pit."""
        if self.scene.cell == first.scene.cell:
            return probe
        floor = probe.floor or self.scene.floor
        shown = first.answers.on_floor(floor).battle.layout
        layout, _ = self._layers.layout(opened_on(self.scene, floor))
        at = same_place(probe.at or shown.raster.point_of(probe.cell), first.scene, self.scene)
        if probe.at or shown.passable[probe.cell[::-1]]:
            return probe._replace(cell=footing_at(layout, at, 1).cell, at=at)
        return probe._replace(cell=nearest_cell(at, self.scene))

    def _place(self, written: Named, start: str | Probe | None) -> str | Probe:
        """A token's id or, failing that, a probe. A place stands for the one token on it, unless that is the start."""
        scene, text = self.scene, written if isinstance(written, str) else place_name(place_from(written))
        if isinstance(written, str) and (token := only_token_named(scene, text)):
            return token.id
        tokens = all_tokens(scene)
        if folded(text) == folded(VANTAGE_NAME) and not any(is_on_board(scene, one.at) for one in tokens):
            cell = vantage_cell(self._layers.layout(scene)[0].raster, scene.lights)
            return Probe(cell_name(cell), cell, floor=scene.floor)
        if parse_place(floor_and_place(text)[1]) is None:
            names = [token.name for token in tokens]
            advice = choices(text, names) if names else "the map has no tokens"
            raise InputError(f"'{text}' is neither a token nor a cell like F7, 5,6 or 10in,2in; {advice}")
        probe = self._probe(*place_in(scene, text))
        tokens = list(opened_on(scene, probe.floor or scene.floor).tokens)
        if probe.at:
            there = [token for token in tokens if math.dist(token.at, probe.at) < _SAME_SPOT_CELLS]
        else:
            there = [token for token in tokens if token.size < 1.5 and scene.grid.cell_at(token.at) == probe.cell]
        return there[0].id if len(there) == 1 and there[0].id != start else probe

    def _probe(self, floor: str | None, place: Place) -> Probe:
        scene, floor = self.scene, floor or self.scene.floor
        name = place_on(floor if scene.other_floors else None, place_name(place))
        if isinstance(place, Inches):
            return Probe(name, nearest_cell(at := place.point_on(scene), scene), at, floor)
        enforce_on_board(scene, place)
        return Probe(name, place, floor=floor)

    def _indices(self, places: Sequence[str | Probe], battle: Battle) -> list[int]:
        by_id = {one.token.id: one.index for one in battle.creatures}
        probes = (one.index for one in battle.creatures if one.synthetic)
        for token in all_tokens(self.scene):
            if token.id in places and token.id not in by_id:
                raise InputError(
                    f"'{token.name}' is off the map" + remedy("token", f'; put it on with --token "{token.name}@CELL"')
                )
        return [by_id[place] if isinstance(place, str) else next(probes) for place in places]


def _highlight_of(question: Question, answer: Answer) -> Highlight:
    viewer, other = question.viewer, question.other
    caption = f"{answer.verdict}\n{viewer.name} to {other.name}: {answer.target.summary}"
    return Highlight(
        viewer.token.id,
        other.token.id,
        caption,
        answer.path,
        answer.shot_from,
        answer.area,
        viewer.floor,
        answer.shot_floor,
    )


def measurements(encounters: Sequence[OpenMap], asked: Asked) -> list[Measurement]:
    """The answer in each. Cells are named on the first one's board."""
    if asked.burst is not None and asked.area is not None:
        raise UsageError(flag("burst") + " and " + flag("area") + " each give the area; keep one")
    if asked.spreads and asked.burst is None and asked.area is None:
        raise UsageError(flag("spreads") + " is said of an area" + remedy("area", "; give one, like --area burst:20ft"))
    with blame(encounters[0].scene.origin.label):
        first = Measurement(encounters[0], asked)
        found = [first, *(Measurement(encounter, asked, first) for encounter in encounters[1:])]
    if asked.area is not None and not any(one.question.area for one in found):
        parse_area(str(asked.area), first.battle)  # which says what is wrong with it
    return found


def _several(places: Iterable[Named]) -> Iterable[Named]:
    """A lone name is a list of one, not of its letters."""
    return [places] if isinstance(places, str) else places


def _label(creature: Creature, scene: Scene) -> str:
    place = place_on(creature.floor if scene.other_floors else None, cell_name(creature.cell))
    return creature.name if creature.synthetic else f"{creature.name} ({place})"


def _ends_of(question: Question) -> list[Creature]:
    return [question.viewer, question.other, *question.also]


def _cells_in(question: Question) -> list[Cell]:
    """The viewer's is last, so that it gives its name to a cell that several share."""
    return [probe.cell for probe in question.through] + [one.cell for one in reversed(_ends_of(question))]
