"""One question about two places on a map, answered as plain data and in table language."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from converter import progress
from converter.engine.battle import Battle, Creature, Probe
from converter.engine.game import Details, Game, obstruction_words, targets_of
from converter.engine.naming import CellNames
from converter.geometry import Bools, Ints, distinct
from converter.geometry.barriers import Barriers
from converter.model.board import Target
from converter.model.cells import Box, Cell, Point, grown
from converter.model.words import listed, measure_of, plain
from converter.raster.heights import Stance, banks_of, layout_for

WHOLE_MAP, GROUP = "huge", "group"

_OFF_THE_LINE = 0.002
_MOST_CELLS_SHOWN = 14


class Question(NamedTuple):
    viewer: Creature
    other: Creature
    through: Sequence[Probe] = ()
    also: Sequence[Creature] = ()  # further targets of the same attack or spell
    burst_cells: float | None = None
    area: str | None = None


class Answer(NamedTuple):
    target: Target
    in_the_way: list[Details]
    path: Details | None
    clear_shot: Details | None
    area: Details | None
    together: Details | None

    @property
    def path_cells(self) -> tuple[Cell, ...]:
        return tuple(self.path["cells"]) if self.path else ()

    @property
    def shot_from(self) -> Cell | None:
        """The nearest cell with a clear shot, for one who has none where it stands."""
        return self.clear_shot["cell"] if self.clear_shot and self.target.sight != "clear" else None


def answer_to(question: Question, game: Game, names: CellNames) -> Answer:
    viewer, other = question.viewer, question.other
    progress.report("working out sight and reach")
    pairs = targets_of(game, viewer, game.view(viewer, False), game.reach(viewer)[0])
    described = dict(zip((one for one, _ in pairs), game.describe_targets(viewer, pairs), strict=True))
    target, together = described[other], None
    if question.also:
        group = [(one, described[one]) for one in (other, *question.also)]
        together = {"targets": [{"name": one.name, "summary": entry.summary} for one, entry in group]}
        together |= game.group_details(viewer, group)
    in_the_way: list[Details] = [{"kind": "creature", "name": name} for name in target.screened_by]
    if target.sight != "clear" and (hiding := game.wall_in_the_way(viewer, other, target)):
        wall, kind, (x, y) = hiding
        entry = {"kind": kind, "cell": names.at((x, y))}
        in_the_way.insert(0, entry | {"a": wall.a, "b": wall.b} | ({"id": wall.id} if wall.id else {}))
    progress.report("looking for a way")
    path = game.way_to(viewer, other, question.through)
    progress.report("looking for a clear shot")
    clear_shot = game.way_to_clear_shot(viewer, other)
    return Answer(target, in_the_way, path, clear_shot, _area(game, question, described), together)


def area_names(viewer: Creature) -> list[str]:
    """The areas that the viewer's game has names for."""
    data = viewer.settings.data
    squares = [*data["areas"], WHOLE_MAP] if "areas" in data else []
    return squares + [GROUP] * ("group_radius" in data.get("actions", {}))


def _area(game: Game, question: Question, described: Mapping[Creature, Target]) -> Details | None:
    battle, grid, (viewer, other), name = game.battle, game.grid, question[:2], question.area
    entry: Details = {"name": name}
    if question.burst_cells is not None:
        entry = {"name": "burst", "radius": plain(question.burst_cells * battle.units_per_cell)}
        spread = _best_burst(game, viewer, other, question.burst_cells)
    elif name not in area_names(viewer):
        return None
    elif name == GROUP:
        spread = _best_burst(game, viewer, other, viewer.action("group_radius") / battle.units_per_cell)
    else:
        cells = np.arange(grid.count)
        if name != WHOLE_MAP:
            size = viewer.settings.data["areas"][name]
            cells = grid.footprint(tuple(grid.positions_at(grid.centre(other.cell, other.form), size).tolist()), size)
        spread = _Spread(None, cells, _caught_in(battle, cells))
    caught = []
    for creature in (battle.creatures[index] for index in spread.caught):
        target = described.get(creature)
        distance, band = (target.distance, target.band) if target else (0, battle.rules.bands[0].name)
        caught.append({"id": creature.token.id, "name": creature.name, "distance": distance, "band": band})
    cells = spread.cells[grid.on_map.flat[spread.cells]]
    return entry | {"origin": spread.origin, "caught": caught, "cells": grid.cells_of(cells).tolist()}


class _Spread(NamedTuple):
    origin: Point | None  # of a burst
    cells: Ints
    caught: Ints  # the creatures' indices


def _best_burst(game: Game, viewer: Creature, target: Creature, radius_cells: float) -> _Spread:
    """From whichever corner of the target catches most of the viewer's foes, and then fewest of the rest."""
    battle, grid, layout, units = game.battle, game.grid, game.battle.layout, game.battle.units_per_cell
    # A burst crosses pits and what is lower than the target's head, but not other walls, windows or ground.
    among = layout_for(layout, Stance(0.01, altitude=target.head - 0.01)) if battle.has_heights else layout
    walls, centre = among.for_mover(flies=True).movement, battle.centre_of(target)
    if battle.has_heights and game.counts_height:
        walls = Barriers([*walls.walls, *(bank for bank in layout.kept(banks_of) if (bank.top or 0) >= target.head)])

    def burst_from(origin: Point) -> _Spread:
        cells = grid.cells_in(grid.window(grown(Box(*origin, *origin), int(radius_cells) + 1))).ravel()
        cells = cells[game.burst_distances(viewer, origin, cells) <= radius_cells + 1e-9]
        start = origin + (centre - origin) * _OFF_THE_LINE  # on the target's side of any wall at that corner
        start = centre if walls.parts(centre[None], start[None])[0] else start
        cells = cells[~walls.bars(np.broadcast_to(start, (len(cells), 2)), layout.points[cells])]
        covered, owners = battle.occupied
        flat = game.burst_distances(viewer, origin, covered) * units
        is_near = game.slant(viewer, flat, battle.height_gaps(target, owners)) <= (radius_cells + 1e-9) * units
        return _Spread(origin, cells, _caught_in(battle, cells, is_near))

    def score(burst: _Spread) -> tuple[bool, int, int]:
        return target.index in burst.caught, battle.enemies_of(viewer)[burst.caught].sum(), -len(burst.caught)

    origins = grid.corners(grid.index_of(target.cell), target.form).tolist()
    return max((burst_from((x, y)) for x, y in origins), key=score)


def _caught_in(battle: Battle, area: Ints, is_near: Bools | bool = True) -> Ints:
    """`is_near` is for each pair of `battle.occupied`."""
    cells, owners = battle.occupied
    caught = distinct(owners[np.isin(cells, area) & is_near])
    return caught[battle.counting[caught]]


def answer_lines(question: Question, answer: Answer, game: Game, names: CellNames) -> Iterator[str]:
    target, purpose = answer.target, game.purpose_words(question.other)
    yield f"{target.summary}."
    if answer.in_the_way:
        yield f"In the way: {listed([_obstruction_words(entry) for entry in answer.in_the_way])}."
    if answer.path is None and game.battle.has_heights and _is_overhead(question.other, question.viewer):
        yield f"There is no way to {purpose} from the ground."
    elif answer.path is None:
        any_door_shut = any(wall.is_door and not wall.open for wall in game.battle.scene.walls)
        yield f"There is no way to {purpose}{' with the doors as they are; try --doors open' * any_door_shut}."
    elif answer.path["cost"] or "flight" in answer.path:
        cells = names.along(answer.path)
        if len(cells) > _MOST_CELLS_SHOWN:
            cells = [*cells[: _MOST_CELLS_SHOWN - 3], "...", *cells[-2:]]
        yield f"To {purpose}: {game.price_words(answer.path)}, {'by' if cells[1:] else 'at'} {' '.join(cells)}."
        yield from game.path_lines(answer.path, names)
    if target.sight != "clear":
        shot, what = answer.clear_shot, "shot" if game.shoots(question.viewer) else "view"
        where = f"from {names.of(shot['cell'])}, for {game.price_words(shot)}" if shot else "none can be reached"
        yield f"Nearest clear {what}: {'from where it stands, by turning' if shot and not shot['cost'] else where}."
    yield from game.target_lines(target.details, names)
    if answer.area:
        yield _area_words(answer.area, game, names)
    if answer.together:
        yield from (f"{entry['name']}: {entry['summary']}." for entry in answer.together["targets"][1:])
        yield from game.group_lines(answer.together)


def _is_overhead(other: Creature, viewer: Creature) -> bool:
    return other.settings.flies and not viewer.settings.flies and other.elevation > other.ground + viewer.cells_high


def _obstruction_words(entry: Details) -> str:
    if entry["kind"] == "creature":
        return str(entry["name"])
    return f"{obstruction_words(entry['kind'])} at {entry['cell']}"


def _area_words(area: Details, game: Game, names: CellNames) -> str:
    unit = game.battle.rules.settings.distance_unit
    what = f"A burst of {measure_of(area['radius'], unit)}" if "radius" in area else f"A {area['name']} area"
    where = f" from {names.corner_words(area['origin'])}" if area["origin"] else ""
    caught = [f"{entry['name']} ({entry['band']})" for entry in area["caught"]]
    return f"{what}{where} catches {listed(caught, most=30) or 'nobody'}."
