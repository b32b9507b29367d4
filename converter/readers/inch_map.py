"""The inch map: a table plan typed by a person, in table inches and feet."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

from converter import limits
from converter.errors import Faults, choices
from converter.files.document import Document
from converter.files.syntax import KeyPath
from converter.files.typed import TypedFile, read_typed
from converter.geometry.levels import Levels
from converter.model.cells import Box, Point
from converter.model.heights import TypedHeights
from converter.model.lighting import Light, Lighting, typed_light
from converter.model.notices import Notice
from converter.model.origin import Origin, Source, TypedText
from converter.model.scene import Area, Circle, Move, Scene, Token, Wall, typed_move
from converter.model.units import SQUARE_FT, TABLE_INCH_FT
from converter.model.words import same_word
from converter.options import ReadOptions
from converter.readers.signs import least_typed_lights, least_typed_walls

Entry = Mapping[str, Any]


def read(document: Document, options: ReadOptions, faults: Faults) -> Scene:
    """An entry with a fault is added to `faults` and left out, so that the rest can be checked too."""
    limits.enforce(least_typed_walls(document.text), limits.WALLS, "walls and sides of outlines")
    limits.enforce(least_typed_lights(document.text), limits.LIGHTS, "lights")
    typed = read_typed(document, "inch-map", "inch map")
    plan = typed.data
    faults += typed.faults
    feet_per_inch = plan.get("feet_per_inch", TABLE_INCH_FT)
    table = _TableReader(feet_per_inch / SQUARE_FT, typed)
    tokens = faults.each(plan.get("figures", ()), table.token)
    areas = faults.each(plan.get("areas", ()), table.area)
    levels = Levels(areas)
    scene = Scene(
        name=plan.get("name") or document.stem,
        extent=Box(0, 0, *table.point((plan["table"]["width"], plan["table"]["height"]))),
        source=Source("inch", players_name=plan.get("players_name") or None),
        feet_per_inch=feet_per_inch,
        walls=faults.each(plan.get("walls", ()), partial(table.walls, levels)),
        areas=tuple(map(levels.raised_area, areas)),
        lights=tuple(map(table.light, plan.get("lights", ()))),
        lighting=Lighting().turned(plan.get("ambient", "bright")),
        tokens=tokens,
        moves=faults.each(plan.get("moves", ()), partial(table.move, tokens)),
        origin=Origin(typed=TypedText(typed.text, table.stats_paths)),
    )
    return replace(scene, warnings=tuple(_off_the_table(scene)))


def _off_the_table(scene: Scene) -> Iterator[Notice]:
    """What typing feet for inches gives."""
    _, _, right, bottom = scene.extent
    for points in (*(wall[:2] for wall in scene.walls), *(area.outline for area in scene.areas)):
        across, down = zip(*points, strict=True)
        if min(across) > right or min(down) > bottom or max(across) < 0 or max(down) < 0:
            yield Notice("off-the-table", "A wall or area lies wholly off the table; positions are in inches.")


def _cells(feet: float | None) -> float | None:
    return None if feet is None else feet / SQUARE_FT


class _TableReader:
    def __init__(self, cells_per_inch: float, typed: TypedFile) -> None:
        self.cells_per_inch = cells_per_inch
        self.typed = typed
        self.stats_paths: dict[str, KeyPath] = {}

    def point(self, inches: Sequence[float]) -> Point:
        return inches[0] * self.cells_per_inch, inches[1] * self.cells_per_inch

    def walls(self, levels: Levels, index: int, entry: Entry) -> Iterator[Wall]:
        wall = self._heights(entry, ("walls", index)).new_wall()
        line = [wall._replace(a=a, b=b) for a, b in pairwise(map(self.point, entry["points"]))]
        yield from levels.raised_walls(line)

    def area(self, index: int, entry: Entry) -> Iterator[Area]:
        circle = entry.get("circle")
        area = Area(
            kind=entry["kind"],
            points=tuple(map(self.point, entry.get("points", ()))),
            holes=tuple(tuple(map(self.point, hole)) for hole in entry.get("holes", ())),
            circle=circle and Circle(self.point(circle["center"]), circle["radius"] * self.cells_per_inch),
            name=entry.get("name"),
            secret=entry.get("hidden", False),
        )
        yield self._heights(entry, ("areas", index)).on_area(area)

    def light(self, entry: Entry) -> Light:
        return typed_light(entry, SQUARE_FT, self.point(entry["at"]))

    def token(self, index: int, figure: Entry) -> Iterator[Token]:
        base = figure.get("base")
        sides = self.point(base if isinstance(base, list) else (base, base)) if base else (1, 1)
        token_id = f"figure-{index + 1}"
        self.stats_paths[token_id] = self.typed.as_written(("figures", index, "stats"))
        yield Token(
            id=token_id,
            name=figure["name"],
            at=self.point(figure["at"]),
            side=figure.get("side", "neutral"),
            facing=figure.get("facing"),
            elevation=_cells(figure.get("elevation")) or 0,
            height=_cells(figure.get("height")),
            hidden=figure.get("hidden", False),
            dead=figure.get("dead", False),
            stats=figure.get("stats", {}),
            name_hidden=figure.get("name_hidden", False),
            light=typed_light(figure["light"], SQUARE_FT) if figure.get("light", "none") != "none" else None,
        ).with_sides(*sides)

    def move(self, tokens: Sequence[Token], index: int, entry: Entry) -> Iterator[Move]:
        name, names = entry["figure"], [token.name for token in tokens]
        known = name if name in names else same_word(name, names)
        if known is None and any(path[0] == "figures" for path in self.typed.cuts):
            return  # it may be the figure with the fault
        if known is None:
            raise self.typed.error(f"no figure is named '{name}'; {choices(name, names)}", ("moves", index, "figure"))
        if names.count(known) > 1:
            cause = f"{names.count(known)} figures are named '{name}'; give the one that moves its own name"
            raise self.typed.error(cause, ("moves", index, "figure"))
        yield typed_move(tokens[names.index(known)].id, entry, self.point)

    def _heights(self, entry: Entry, path: KeyPath) -> TypedHeights:
        return TypedHeights(
            entry,
            SQUARE_FT,
            lambda key: entry[key] / SQUARE_FT,
            lambda cause, key: self.typed.error(cause, (*path, key)),
        )
