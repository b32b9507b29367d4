"""`measure`: one question about a map, under one rule set or several."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from converter.edits.tokens import enforce_on_board, only_token_named, parse_placing
from converter.engine.battle import Battle
from converter.engine.board import assembled
from converter.engine.creatures import VANTAGE_NAME, Creature
from converter.engine.games import game_for
from converter.errors import InputError, UsageError, blame, choices
from converter.files.document import Document
from converter.model.cells import Cell, cell_at, cell_name, parse_cell
from converter.model.notices import Notice, merged
from converter.model.scene import Scene
from converter.model.stored import as_json, notice_to_json
from converter.model.transform import same_place
from converter.model.units import Length, parse_quantity
from converter.model.words import folded
from converter.pipeline.conversion import save_rendered
from converter.pipeline.setup import Setup
from converter.pipeline.stages import Stages
from converter.questions.answer import Answer, Question, answer
from converter.questions.areas import area_names
from converter.questions.wording import answer_lines
from converter.raster.vantage import vantage_cell
from converter.readers import read_scene
from converter.readers.options import ReadOptions
from converter.writers.board import target_to_json
from converter.writers.registry import stem_of, writer_for
from converter.writers.request import Highlight, Request, WriteOptions

_ROUTINE_CODES = ("decorations-ignored", "inert-wall", "outside-map", "gap-closed", "passage-reopened", "door-fitted")


class Asked(NamedTuple):
    """The question as it was typed."""

    start: str
    end: str
    via: Sequence[str] = ()
    also: Sequence[str] = ()
    burst: str | None = None
    area: str | None = None


class Measurement:
    """The answer under one rule set."""

    def __init__(self, stages: Stages, asked: Asked, named_on: Scene) -> None:
        """Cell names count on `named_on`, so that they are the same place under every rule set."""
        self.stages, self._named_on = stages, named_on
        start = self._place(asked.start, None)
        places = [start, *(self._place(text, start) for text in (asked.end, *asked.also))]
        self.battle = Battle(stages.layout, stages.rules, [place for place in places if isinstance(place, tuple)])
        self.game = game_for(self.battle, with_maps=True)
        viewer, other, *also = self._creatures(places)
        if viewer is other or viewer in also:
            raise InputError(f"'{viewer.name}' is at both ends of the question; name two different tokens or cells")
        through = [self._cell(text) for text in asked.via]
        radius = None if asked.burst is None else _radius_cells(asked.burst, self.battle)
        self.question = Question(viewer, other, through, also, radius, asked.area and asked.area.lower())
        self.answer: Answer = answer(self.game, self.question)

    @property
    def warnings(self) -> tuple[Notice, ...]:
        return merged([*self.stages.scene.warnings, *self.stages.layout.warnings, *self.battle.warnings])

    def warnings_that_matter(self) -> list[Notice]:
        """Without those of repairs that worked, of ignored decorations, and of other tokens' stats."""
        at = self.question.viewer.token.at
        return [
            notice
            for notice in self.warnings
            if notice.code not in _ROUTINE_CODES and (notice.code != "stat-defaulted" or at in notice.places)
        ]

    def lines(self) -> list[str]:
        viewer, other = self.question.viewer, self.question.other
        rules = self.stages.rules.in_force
        any_door_shut = any(wall.is_door and not wall.open for wall in self.stages.scene.walls)
        lines = answer_lines(self.answer, rules, other.synthetic or not self.game.moves_on_grid, any_door_shut)
        return [f"{_label(viewer)} to {_label(other)}, under {rules.title}:", *(f"  {line}" for line in lines)]

    def as_json(self) -> dict[str, Any]:
        rules, found = self.stages.rules.in_force, self.answer
        ends = {
            key: {"id": None if one.synthetic else one.token.id, "name": one.name, "cell": one.cell}
            for key, one in (("from", self.question.viewer), ("to", self.question.other))
        }
        target = {key: value for key, value in target_to_json(found.target).items() if key not in ("id", "name")}
        units = {"distance_unit": rules.distance_unit, "movement_unit": rules.movement_unit}
        entry: dict[str, Any] = as_json(
            {"rules": {"name": rules.name, "options": dict(rules.options), **units}, **ends, **target}
            | {key: value for key, value in found._asdict().items() if key != "target"}
        )
        return entry | {"warnings": [notice_to_json(notice) for notice in self.warnings]}

    def save_picture(self, output: Path, image: Path | None, force: bool) -> tuple[Notice, ...]:
        """Draw the answer. Returns what the picture could not show."""
        writer, found, viewer = writer_for(None, output), self.answer, self.question.viewer
        if writer.name not in ("png", "svg"):
            raise UsageError(f"--picture '{output}' must end in .png or .svg")
        board = assembled(self.game, [viewer.index], with_moves=False)
        highlight = Highlight(
            viewer=viewer.token.id,
            target=self.question.other.token.id,
            caption=f"{viewer.name} to {self.question.other.name}: {found.target.summary}",
            path=tuple(found.path["cells"]) if found.path else (),
            shot_from=found.clear_shot["cell"] if found.clear_shot and found.target.sight != "clear" else None,
            area=tuple((column, row) for column, row in found.area["cells"]) if found.area else (),
        )
        options = WriteOptions(
            image=image, show=(viewer.token.id,), layers=("cover",), players=self.stages.setup.players
        )
        rendered = writer.render(
            Request(board.scene, board.rules, lambda: board, options, stem_of(output, writer), highlight)
        )
        save_rendered(rendered, output, force)
        return rendered.warnings

    def _place(self, text: str, start: str | Cell | None) -> str | Cell:
        """A token's id or, failing that, a cell. A cell stands for the one token on it, unless that is the start."""
        scene = self.stages.scene
        if token := only_token_named(scene, text):
            return token.id
        if not scene.tokens and folded(text) == folded(VANTAGE_NAME):
            return vantage_cell(self.stages.layout)
        if parse_cell(text) is None:
            names = [token.name for token in scene.tokens]
            advice = choices(text, names) if names else "the map has no tokens, so give a cell like F7 or 5,6"
            raise InputError(f"'{text}' is neither a token nor a cell; {advice}")
        cell = self._cell(text)
        standing_there = [token for token in scene.tokens if token.size < 1.5 and cell_at(token.at) == cell]
        return standing_there[0].id if len(standing_there) == 1 and standing_there[0].id != start else cell

    def _cell(self, text: str) -> Cell:
        if (cell := parse_cell(text)) is None:
            raise UsageError(f"'{text}' is not a cell; write it like F7 or 5,6")
        return _same_cell(cell, self._named_on, self.stages.scene)

    def _creatures(self, places: Sequence[str | Cell]) -> list[Creature]:
        by_id = {one.token.id: one for one in self.battle.creatures}
        probes = (one for one in self.battle.creatures if one.synthetic)
        for token in self.stages.scene.tokens:
            if token.id in places and token.id not in by_id:
                raise InputError(f"'{token.name}' is off the map; put it on with --token \"{token.name}@CELL\"")
        return [by_id[place] if isinstance(place, str) else next(probes) for place in places]


def measure(document: Document, reading: ReadOptions, setups: Sequence[Setup], asked: Asked) -> list[Measurement]:
    """The answer under each setup's rule set. Cells are named on the first one's board."""
    source = read_scene(document, reading)
    with blame(document.label):
        first = Stages(source, setups[0])
        others = [Stages(source, _tokens_placed_alike(source, setup, first.scene)) for setup in setups[1:]]
        measurements = [Measurement(stages, asked, first.scene) for stages in (first, *others)]
    known = [name for one in measurements for name in area_names(one.question.viewer)]
    if asked.area and asked.area.lower() not in known:
        advice = choices(asked.area, known) if known else "use --burst with a radius, like 20ft"
        raise UsageError(f"--area '{asked.area}' is not an area of these rules; {advice}")
    return measurements


def _label(creature: Creature) -> str:
    return creature.name if creature.synthetic else f"{creature.name} ({cell_name(creature.cell)})"


def _same_cell(cell: Cell, on: Scene, wanted: Scene) -> Cell:
    enforce_on_board(on, cell)
    column, row = cell_at(same_place((cell[0] + 0.5, cell[1] + 0.5), on, wanted))
    return min(max(column, 0), wanted.columns - 1), min(max(row, 0), wanted.rows - 1)


def _tokens_placed_alike(source: Scene, setup: Setup, named_on: Scene) -> Setup:
    """A rule set that splits cells must still get each --token in the same place."""
    if not setup.tokens:
        return setup
    scene = Stages(source, replace(setup, tokens=())).scene
    tokens = (
        f"{name}@{cell_name(_same_cell(cell, named_on, scene))}:{side or ''}"
        for name, cell, side in map(parse_placing, setup.tokens)
    )
    return replace(setup, tokens=tuple(tokens))


def _radius_cells(text: str, battle: Battle) -> float:
    """A length, or a bare number in the rule set's own unit."""
    try:
        size, unit = parse_quantity(text)
    except ValueError as problem:
        raise UsageError(f"--burst '{text}' {problem}; write it like 20ft") from None
    feet, settings = Length(size, unit).feet, battle.rules.settings
    if size < 0 or (feet is None and unit and not settings.distance_unit.startswith(unit)):
        raise UsageError(f"--burst '{text}' needs a radius in ft, m or {settings.distance_unit}, like 20ft")
    if feet is None:
        return size / battle.units_per_cell
    return feet / (battle.units_per_cell * settings.unit_ft if settings.unit_ft else battle.layout.scene.cell_ft)
