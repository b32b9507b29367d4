"""Areas of effect: where one lies and whom it catches, as plain data and in a sentence."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from converter.engine.areas.asked import (
    BURST,
    CONE,
    CUBE,
    GROUP,
    LINE,
    SHAPES,
    WHOLE_MAP,
    AreaAsked,
    area_names,
    cells_of_feet,
    is_a_shape,
    parse_area,
    usual_areas,
    within_limit,
)
from converter.engine.areas.placing import AreaOfEffect, Placings, foes_and_friends, middle_of
from converter.engine.areas.shapes import SLACK_CELLS, Template
from converter.engine.battle import Battle, Creature
from converter.engine.game import Game
from converter.engine.game_rules import Details
from converter.engine.naming import CellNames
from converter.engine.sight.floors import has_line_to
from converter.errors import UsageError
from converter.geometry import Bools, Floats, Ints, headings_of, norm
from converter.geometry.polygons import polygons_in, rings_of
from converter.model.board import Target
from converter.model.cells import Point
from converter.model.rules import amount_of
from converter.model.words import listed, measure_of, plain

__all__ = [
    "SHAPES",
    "AreaAsked",
    "area_details",
    "area_names",
    "area_words",
    "is_a_shape",
    "lay_area",
    "parse_area",
    "usual_areas",
]

_LINE_WIDTH_FT = 5
_FOR_DRAGGING = ("near", "extent")
_MOST_NAMED = 30
_COMPASS = ("north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west")


def area_details(
    game: Game, asked: AreaAsked, viewer: Creature, other: Creature, described: Mapping[Creature, Target]
) -> Details | None:
    """The area of a question, with how far each that it catches is from the viewer. None if the game has no such."""
    if asked.name not in (*SHAPES, *area_names(viewer.settings)):
        return None
    area = lay_area(game, asked, viewer, target=other, at=asked.at)
    targets = {creature.token.id: target for creature, target in described.items()}
    for entry in area["caught"]:
        target = targets.get(entry["id"])
        entry["distance"], entry["band"] = (
            (target.distance, target.band) if target else (0, game.battle.rules.bands[0].name)
        )
    return {key: value for key, value in area.items() if key not in _FOR_DRAGGING}


def lay_area(
    game: Game,
    asked: AreaAsked,
    viewer: Creature | None,
    *,
    target: Creature | None = None,
    at: Point | None = None,
    near: Point | None = None,
    heading: float | None = None,
) -> Details:
    """Lay an area, with no work on sight or paths. Headings are in degrees clockwise from north.

    A burst or a cube is centred on `at`. A cone or a line leaves the viewer towards `at` or along `heading`; given
    both, or no viewer, it starts at `at`. An origin on a wall is on the side of `near`, or else of the viewer.
    With only a `target`, it is the best placing that catches that one.
    It lies on the floor of its `target`, or else on this game's.
    """
    if target and target.visits:
        game = game.floors[target.floor]
        viewer, target = viewer and game.twin(viewer), game.twin(target)
    battle = game.battle
    where = {"floor": battle.scene.floor} if viewer and viewer.visits else {}
    settings = viewer.settings if viewer else battle.rules.settings
    shape, size_cells = asked.name, within_limit(asked, battle).size_cells
    if shape == GROUP:
        radius = amount_of(
            settings.data["actions"]["group_radius"], viewer.stats if viewer else battle.rules.default_stats
        )
        shape, size_cells = BURST, radius / battle.units_per_cell
    if size_cells is None:
        return _named_square(game, asked.name, viewer, target, at) | where
    width_cells = cells_of_feet(_LINE_WIDTH_FT, battle)
    template = Template(shape, size_cells, width_cells, battle.grid, settings)
    area_round = partial(AreaOfEffect, game, template, asked.spreads, (viewer, target))
    area, placing = _placed(area_round, template, viewer, target, at, near, heading)
    (origin,), (heading,) = placing.origins.at, placing.headings
    cells = area.cells(placing)
    caught = area.catches(placing)[0]

    entry: Details = {"name": asked.name} | where
    if asked.size_cells is not None:
        entry["radius" if shape == BURST else "size"] = plain(size_cells * battle.units_per_cell)
    entry |= {"spreads": True} if asked.spreads else {}
    entry |= {"reading": template.reading, "origin": _point(origin), "near": _point(placing.origins.clear[0])}
    entry |= {"heading": plain(heading, 6)} if shape != BURST else {}
    entry["caught"] = _entries(battle, caught, viewer, target)
    if area.counts_height and (missed := area.catches(placing, with_heights=False)[0] & ~caught).any():
        entry["above_or_below"] = _entries(battle, missed, viewer, target)
    if target and at is None and target.counts and not caught[target.index]:
        entry["misses"] = target.name
    if viewer and not area.is_in_line(placing)[0]:
        entry["no_line_from"] = viewer.name
    entry["cells"] = battle.grid.cells_of(cells).tolist()
    entry["extent"] = np.round(origin + template.extent(heading), 3).tolist()
    if not template.is_counted:
        parts = polygons_in(area.ground(placing, cells))
        entry["outline"] = [[np.round(ring, 3).tolist() for ring in rings_of(part)] for part in parts]
    return entry


def _placed(
    area_round: Callable[[Floats, float], AreaOfEffect],
    template: Template,
    viewer: Creature | None,
    target: Creature | None,
    at: Point | None,
    near: Point | None,
    heading: float | None,
) -> tuple[AreaOfEffect, Placings]:
    middle = middle_of(template, viewer) if viewer else None
    if viewer and middle is not None and template.is_aimed:
        area = area_round(middle, viewer.size)
        if target and at is None and heading is None:
            return area, area.best(target)
        if at is not None and heading is None:
            aim, at = np.subtract(at, middle), None
            heading = float(headings_of(aim)) if norm(aim) > SLACK_CELLS else viewer.token.facing
        placing = area.aimed(viewer, np.array([heading or 0.0]))
        if at is None or math.dist(at, placing.origins.at[0]) < SLACK_CELLS:
            return area, placing
    if at is not None:
        origin = np.array(at, dtype=float)
        side = np.array(near, dtype=float) if near else origin if middle is None else middle
        area = area_round(origin, 0)
        return area, area.placed(origin, (heading or 0.0) % 360, side)
    if target is None or template.is_aimed:
        raise UsageError(f"a {template.shape} needs a place to start from")
    area = area_round(middle_of(template, target), template.radius_cells + target.size)
    return area, area.best(target)


def _named_square(game: Game, name: str, viewer: Creature | None, target: Creature | None, at: Point | None) -> Details:
    """A block of cells round a place, which no wall stops."""
    battle, grid, cells = game.battle, game.grid, np.arange(game.grid.count)
    if name != WHOLE_MAP:
        if not (middle := at or (target and grid.centre(target.cell, target.form))):
            raise UsageError(f"a {name} area needs a place")
        size = (viewer.settings if viewer else battle.rules.settings).data["areas"][name]
        cells = grid.footprint(tuple(grid.positions_at(middle, size).tolist()), size)
    covered, owners = battle.occupied
    caught = np.isin(np.arange(len(battle.creatures)), owners[np.isin(covered, cells)]) & battle.counting
    on_map: Ints = cells[grid.on_map.flat[cells]]
    entries = _entries(battle, caught, viewer, target)
    area = {
        "name": name,
        "reading": "counted",
        "origin": None,
        "caught": entries,
        "cells": grid.cells_of(on_map).tolist(),
    }
    if viewer and viewer.visits and target and not has_line_to(game, viewer, game.sight.heads[[target.index]])[0]:
        area["no_line_from"] = viewer.name
    return area


def _entries(battle: Battle, chosen: Bools, viewer: Creature | None, target: Creature | None) -> list[Details]:
    foes, friends = foes_and_friends(battle, viewer, target)
    entries = []
    for one in (battle.creatures[index] for index in np.flatnonzero(chosen)):
        relation = (
            "caster" if one is viewer else "foe" if foes[one.index] else "friend" if friends[one.index] else "other"
        )
        entries.append({"id": one.token.id, "name": one.name, "cell": one.cell, "relation": relation})
    return entries


def _point(point: Floats) -> Point:
    return plain(point[0], 9), plain(point[1], 9)


def area_words(area: Details, game: Game, names: CellNames) -> str:
    """'A burst of 20 ft from the top-left corner of F7 catches Orc and Ogre, but also Bree (a friend).'"""
    namesakes, floor = Counter(creature.name for creature in game.battle.creatures), ""
    if "floor" in area:
        names, floor = names.on(area["floor"])._replace(floor=None), f", on {area['floor']},"

    def named(entry: Details) -> str:
        notes = [names.of(entry["cell"])] * (namesakes[entry["name"]] > 1)
        notes += {"caster": ["the caster"], "friend": ["a friend"]}.get(entry["relation"], [])
        # Each of a group must be in range.
        notes += [entry["band"]] if area["name"] == GROUP and "band" in entry and entry["relation"] != "caster" else []
        return f"{entry['name']} ({', '.join(notes)})" if notes else str(entry["name"])

    own_side = [one for one in area["caught"] if one["relation"] in ("caster", "friend")]
    others = [one for one in area["caught"] if one not in own_side]
    first, second = (listed(list(map(named, some)), _MOST_NAMED) for some in (others, own_side))
    whom = f"{first}, but also {second}" if first and second else first or (second and f"only {second}") or "nobody"
    words = f"{_what_and_where(area, game, names)}{floor} catches {whom}"
    spared = area.get("above_or_below", [])
    if "misses" in area and all(one["name"] != area["misses"] for one in spared):
        words += f"; it cannot reach {area['misses']}"
    if spared:
        words += f"; it passes under or over {listed(list(map(named, spared)))}"
    if "no_line_from" in area:
        words += f"; {area['no_line_from']} has no clear line to that point"
    return f"{words}."


def _what_and_where(area: Details, game: Game, names: CellNames) -> str:
    name, size = area["name"], area.get("radius", area.get("size"))
    what = f"{name} of {measure_of(size, game.battle.rules.settings.distance_unit)}" if size else f"{name} area"
    what = f"A {'spreading ' * area.get('spreads', False)}{what}"
    if name in (CONE, LINE):
        heading = round(area["heading"]) % 360
        degrees = f" ({heading}°)" * bool(heading % 45)
        return f"{what} aimed {_COMPASS[round(heading / 45) % 8]}{degrees}"
    if area["origin"] is None:
        return what
    grid, shown = names.shown.grid, names.shown_point(area["origin"])
    is_a_centre = math.dist(grid.centre(grid.cell_at(shown)), shown) < SLACK_CELLS
    where = f"the middle of {names.at(area['origin'])}" if is_a_centre else names.corner_words(area["origin"])
    return f"{what} {'round' if name == CUBE else 'from'} {where}"
