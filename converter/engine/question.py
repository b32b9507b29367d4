"""One question about two places on a map, answered as plain data and in table language."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from converter import progress
from converter.engine.annotating import targets_of
from converter.engine.areas import AreaAsked, area_details, area_words
from converter.engine.battle import Creature, Probe
from converter.engine.game import Game, door_words, obstruction_words
from converter.engine.game_rules import Details
from converter.engine.naming import CellNames
from converter.engine.sight.floors import obstruction_between
from converter.engine.sight.walls import Obstruction
from converter.engine.verdict import TurnFindings
from converter.model.board import Target
from converter.model.building import floors_of
from converter.model.cells import Cell
from converter.model.words import listed


class Question(NamedTuple):
    viewer: Creature
    other: Creature
    through: Sequence[Probe] = ()
    also: Sequence[Creature] = ()  # further targets of the same attack or spell
    area: AreaAsked | None = None


class Answer(NamedTuple):
    verdict: str
    target: Target
    in_the_way: list[Details]
    path: Details | None
    barred_by: list[Details]  # the locked or secret doors, or the secret stairs, without which there is no path
    clear_shot: Details | None
    area: Details | None
    together: Details | None

    @property
    def shot_from(self) -> Cell | None:
        """The nearest cell with a clear shot, for one who has none where it stands."""
        return self.clear_shot["cell"] if self.clear_shot and not self.has_a_clear_shot else None

    @property
    def shot_floor(self) -> str | None:
        """Where the way to that takes stairs."""
        return self.clear_shot.get("floor") if self.clear_shot else None

    @property
    def has_a_clear_shot(self) -> bool:
        return self.target.sight == "clear" and self.clear_shot is not None and not self.clear_shot["cost"]


def answer_to(question: Question, game: Game, names: CellNames) -> Answer:
    viewer, other = question.viewer, question.other
    progress.report("working out sight and reach")
    pairs = targets_of(game, viewer, game.view(viewer, False), game.reaches(viewer))
    described = dict(zip((one for one, _ in pairs), game.describe_targets(viewer, pairs), strict=True))
    target, together = described[other], None
    if question.also:
        group = [(one, described[one]) for one in (other, *question.also)]
        together = {"targets": [{"name": one.name, "summary": entry.summary} for one, entry in group]}
        together |= game.group_details(viewer, group)
    in_the_way: list[Details] = [{"kind": "creature", "name": name} for name in target.screened_by]
    if target.sight != "clear":
        hiding = (
            obstruction_between(game, viewer, other) if other.visits else game.sight.obstruction(viewer, other, target)
        )
        in_the_way[:0] = [_obstruction_details(hiding, names)] if hiding else []
    progress.report("looking for a way")
    path = game.way_to(viewer, other, question.through)
    barred_by = [] if path else _latches(question, game, names)
    progress.report("looking for a clear shot")
    if (clear_shot := game.way_to_clear_shot(viewer, other)) and "stairs" in clear_shot:
        clear_shot["floor"] = clear_shot["stairs"][-1]["to"]["floor"]
    area = question.area and area_details(game, question.area, viewer, other, described)
    if area:
        verdict = area_words(area, game, names)
    else:
        why_not = "" if path else _barred_words(barred_by) or _hindrance_words(question, game)
        verdict = TurnFindings(game, names, viewer, other, target, path, clear_shot, why_not).verdict()
    return Answer(verdict, target, in_the_way, path, barred_by, clear_shot, area, together)


def answer_lines(question: Question, answer: Answer, game: Game, names: CellNames) -> Iterator[str]:
    target, path, purpose = answer.target, answer.path, game.purpose_words(question.other)
    yield answer.verdict
    yield f"{target.summary}{', as the doors stand' if path and 'doors' in path else ''}."
    if answer.in_the_way:
        yield f"In the way: {listed([_obstruction_words(entry) for entry in answer.in_the_way])}."
    if path is None and game.battle.has_heights and _is_overhead(question.other, question.viewer):
        yield f"There is no way to {purpose} from the ground."
    elif path is None:
        yield f"There is no way to {purpose}{_barred_words(answer.barred_by)}."
    elif path["cost"] or "flight" in path or "doors" in path:
        cells = names.along(path)
        yield f"To {purpose}: {game.price_words(path)}, {'by' if cells[1:] else 'at'} {' '.join(cells)}."
        yield from game.path_lines(path, names)
    if not answer.has_a_clear_shot:
        what = "shot" if game.shoots(question.viewer) else "view"
        yield f"Nearest clear {what}: {_shot_words(answer.clear_shot, game, names)}."
    yield from game.target_lines(target.details, names)
    if answer.together:
        yield from (f"{entry['name']}: {entry['summary']}." for entry in answer.together["targets"][1:])
        yield from game.group_lines(answer.together)


def _latches(question: Question, game: Game, names: CellNames) -> list[Details]:
    floors = floors_of(game.battle.scene)
    is_latched = any(wall.is_door and not (wall.open or wall.can_be_opened) for one in floors for wall in one.walls)
    if game.battle.scene.origin.for_players or not (
        is_latched or any(end.secret for one in floors for end in one.landings)
    ):
        return []
    entries: list[Details] = []
    for floor, at, door in game.latches(question.viewer, question.other, question.through):
        kind = "secret-stairs" if door is None else "secret" if door.kind == "secret-door" else "locked"
        entries.append({"kind": kind, "cell": names.on(floor).at(at)} | ({"a": door.a, "b": door.b} if door else {}))
    return entries


def _barred_words(latches: Sequence[Details]) -> str:
    doors = listed([f"the {one['kind']} door at {one['cell']}" for one in latches if "a" in one])
    stairs = listed([f"the secret stairs at {one['cell']}" for one in latches if "a" not in one])
    deeds = listed([f"{verb} {what}" for verb, what in (("opening", doors), ("finding", stairs)) if what])
    return deeds and f" without {deeds}"


def _hindrance_words(question: Question, game: Game) -> str:
    """Why there is no way, where the walls alone would leave one."""
    viewer, other, through = question[:3]
    alone = game.with_only(viewer, other)
    if alone.way_to(viewer, other, through):
        return ": others block the way"
    small = replace(viewer, form=1, footprint=game.grid.footprints(game.grid.index_of(viewer.cell)))
    return ": it is too large to fit through" if viewer.size > 1 and alone.way_to(small, other, through) else ""


def _shot_words(shot: Details | None, game: Game, names: CellNames) -> str:
    if shot is None:
        return "none can be reached"
    opening = f", opening {door_words(shot['doors'], names)}" if "doors" in shot else ""
    if not shot["cost"]:
        return f"from where it stands{opening or ', by turning'}"
    return f"from {names.in_entry(shot)}, for {game.price_words(shot)}{opening}"


def _is_overhead(other: Creature, viewer: Creature) -> bool:
    is_aloft = not other.visits and other.elevation > other.ground + viewer.cells_high
    return other.settings.flies and not viewer.settings.flies and is_aloft


def _obstruction_details(hiding: Obstruction, names: CellNames) -> Details:
    wall, kind, (x, y), floor = hiding
    entry: Details = {"kind": kind, "cell": names.on(floor).at((x, y))} | ({"floor": floor} if floor else {})
    if wall:
        entry |= {"a": wall.a, "b": wall.b} | ({"id": wall.id} if wall.id else {})
    return entry


def _obstruction_words(entry: Details) -> str:
    if entry["kind"] == "creature":
        return str(entry["name"])
    return f"{obstruction_words(entry['kind'])} at {entry['cell']}"
