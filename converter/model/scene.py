"""The scene: a map as drawn. Every position, length and height is continuous and in cells."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from converter.model.cells import Box, Point, Ring, midpoint
from converter.model.grid import Grid, block_form, squares_over
from converter.model.hex_grid import Hexes, HexGrid
from converter.model.lighting import Light, Lighting
from converter.model.notices import Guess, Notice, merged
from converter.model.origin import Origin, Source
from converter.model.placement import Placement, Tile
from converter.model.units import HEAD_FT, SQUARE_FT, TABLE_INCH_FT, Length, round_half_up
from converter.model.words import folded, plain

WallKind = Literal["wall", "door", "secret-door", "window", "curtain"]
WallSight = Literal["blocks", "passes", "limited", "proximity", "reverse-proximity"]
AreaKind = Literal["obstacle", "impassable", "difficult", "greater-difficult", "open", "ground"]
Side = Literal["friendly", "hostile", "neutral"]
Scale = Literal["stated", "assumed", "chosen"]  # by the source, by us, or by --cell
Pace = Literal["walk", "run"]

CIRCLE_SIDES = 64


class Wall(NamedTuple):
    """One straight segment. `movement` and `sight` are set only where they differ from its kind's."""

    a: Point
    b: Point
    kind: WallKind = "wall"
    open: bool = False
    locked: bool = False
    movement: Literal["blocks", "passes"] | None = None
    sight: WallSight | None = None
    threshold: float | None = None  # how near a proximity wall's viewer must be
    one_way: Literal["left", "right"] | None = None  # the side that it stops, going from a to b on screen
    top: float | None = None
    bottom: float | None = None
    object: bool = False  # the outline of a pillar or furniture
    cover: bool = False  # its top counts from the ground that it stands on
    light: WallSight | None = None  # set only where it treats light otherwise than sight
    light_threshold: float | None = None  # how near a light must be, where `light` is a kind of proximity
    id: str | None = None

    @property
    def is_door(self) -> bool:
        return self.kind in ("door", "secret-door")

    @property
    def can_be_opened(self) -> bool:
        """By anyone who comes to it."""
        return self.kind == "door" and not (self.open or self.locked)

    @property
    def stops_movement_when_shut(self) -> bool:
        return self.movement == "blocks" if self.movement else self.kind != "curtain"

    @property
    def sight_when_shut(self) -> WallSight:
        return self.sight or ("passes" if self.kind == "window" else "blocks")

    @property
    def as_light_finds_it(self) -> "Wall":
        """With its `sight` and `threshold` those of light."""
        if self.light is None:
            return self
        return self._replace(sight=self.light, threshold=self.light_threshold, light=None, light_threshold=None)

    @property
    def has_height(self) -> bool:
        return self.top is not None or self.bottom is not None

    @property
    def is_upside_down(self) -> bool:
        return self.top is not None and self.bottom is not None and self.top < self.bottom

    def reversed(self) -> "Wall":
        """The same wall from its other end."""
        return self._replace(
            a=self.b, b=self.a, one_way=self.one_way and ("left" if self.one_way == "right" else "right")
        )


SORT_OF_WALL = itemgetter(slice(2, -1))  # all but its ends and its id


class Circle(NamedTuple):
    center: Point
    radius: float

    def ring(self) -> Ring:
        """The polygon that stands in for the circle."""
        (x, y), step = self.center, math.tau / CIRCLE_SIDES
        return tuple(
            (x + self.radius * math.cos(side * step), y + self.radius * math.sin(side * step))
            for side in range(CIRCLE_SIDES)
        )


class Area(NamedTuple):
    """A polygon or a circle. Later areas lie on earlier ones; `ground` changes only the elevation."""

    kind: AreaKind
    points: Ring = ()  # not closed: the first point is not repeated
    holes: tuple[Ring, ...] = ()
    circle: Circle | None = None
    elevation: float | None = None
    height: float | None = None  # of an obstacle, above its elevation; None is endless
    name: str | None = None
    id: str | None = None
    cover: bool = False  # its height counts from the ground that it stands on
    secret: bool = False  # for the GM's eyes only
    air: bool = False  # the floor below shows through it; if it is impassable, it is open air

    @property
    def outline(self) -> Ring:
        return self.circle.ring() if self.circle else self.points


class Landing(NamedTuple):
    """One end of some stairs. Those that go both ways are two landings that lead to each other."""

    id: str
    points: Ring
    holes: tuple[Ring, ...] = ()
    leads_to: tuple[str, ...] = ()  # the ids of landings, on any floor
    kind: Literal["stairs", "teleport"] = "stairs"
    secret: bool = False
    name: str | None = None
    way_out: str | None = None  # in words, where it leads that is not on this map

    @property
    def outline(self) -> Ring:
        return self.points

    @property
    def box(self) -> Box:
        xs, ys = zip(*self.points, strict=True)
        return Box(min(xs), min(ys), max(xs), max(ys))

    @property
    def middle(self) -> Point:
        box = self.box
        return midpoint(box[:2], box[2:])


class Token(NamedTuple):
    id: str
    name: str
    at: Point  # its centre
    size: float = 1  # its longer side
    side: Side = "neutral"
    facing: float | None = None  # degrees clockwise from north
    elevation: float = 0  # 0 stands on whatever ground is there
    height: float | None = None
    hidden: bool = False
    dead: bool = False
    stats: Mapping[str, Any] = {}  # by stat name, or nested under a rule set's name
    secret: bool = False  # invisible, or of Foundry's secret disposition
    name_hidden: bool = False  # players see the token, but not what it is called
    proportions: Point = (1, 1)  # its width on the map to its height on the map
    light: Light | None = None

    @property
    def carried_light(self) -> Light | None:
        """In its place on the map. A hidden token gives none."""
        light = self.light
        return light and light._replace(at=self.at, facing=self.facing, hidden=light.hidden or self.hidden)

    @property
    def is_kept_from_players(self) -> bool:
        return self.hidden or self.secret

    @property
    def is_nameless_to_players(self) -> bool:
        """They know their own side's names."""
        return self.name_hidden and self.side != "friendly"

    @property
    def sides(self) -> Point:
        """From west to east, and from north to south. A token's facing does not turn them."""
        width, height = self.proportions
        if width == height:
            return self.size, self.size
        shorter = round(self.size * min(width, height) / max(width, height), 9)
        return (self.size, shorter) if width > height else (shorter, self.size)

    @property
    def form(self) -> int:
        """Its sides in whole cells, as a grid takes them."""
        return block_form(*(max(1, round_half_up(side)) for side in self.sides))

    def with_sides(self, width: float, height: float) -> "Token":
        return self._replace(size=max(width, height), proportions=(1, 1) if width == height else (width, height))

    def usual_height(self, cell_ft: float, least_ft: float = HEAD_FT) -> float:
        """As tall as it is wide. A cell longer than a square does not make a giant of the one who fills it."""
        return max(least_ft, min(self.sides) * min(cell_ft, SQUARE_FT)) / cell_ft

    def answers_to(self, name: str) -> bool:
        """Whether this is its id, or its name in any letter case."""
        return name == self.id or folded(name) == folded(self.name)


class Waypoint(NamedTuple):
    at: Point
    curve: int = 0  # which of the move's curves the way to here belongs to, from 1; 0 is straight
    route: bool = False  # the way to here is the cheapest round the walls


class Leg(NamedTuple):
    """A further part of a move, which starts a new turn."""

    path: tuple[Waypoint, ...]
    pace: Pace = "walk"
    face: float | None = None


class Move(NamedTuple):
    """A drawn move, from where its figure stands."""

    figure: str  # a token's id
    path: tuple[Waypoint, ...]
    pace: Pace = "walk"
    face: float | None = None
    then: tuple[Leg, ...] = ()

    @property
    def legs(self) -> list["Move"]:
        return [self._replace(then=()), *(Move(self.figure, *leg) for leg in self.then)]


def typed_move(figure: str, entry: Mapping[str, Any], locate: Callable[[Any], Point]) -> Move:
    """A move as people type it. A path has places, `{curve: [places]}` and `{to: place}`."""

    def leg(written: Mapping[str, Any]) -> Leg:
        path: list[Waypoint] = []
        curves = 0
        for step in written["path"]:
            if not isinstance(step, dict):
                path.append(Waypoint(locate(step)))
            elif "to" in step:
                path.append(Waypoint(locate(step["to"]), route=True))
            else:
                curves += 1
                path += (Waypoint(locate(place), curves) for place in step["curve"])
        return Leg(tuple(path), written.get("pace", "walk"), written.get("face"))

    return Move(figure, *leg(entry), then=tuple(map(leg, entry.get("then", ()))))


def move_as_typed(move: Move, write: Callable[[Any], Any]) -> dict[str, Any]:
    """The reverse of `typed_move`, without its figure. `write` gives each place."""

    def leg(one: Move) -> dict[str, Any]:
        path: list[Any] = []
        for (curve, is_route), stops in groupby(one.path, key=lambda stop: stop[1:]):
            places = [write(stop.at) for stop in stops]
            if curve:
                path.append({"curve": places})
            else:
                path += [{"to": place} for place in places] if is_route else places
        return {"pace": one.pace, "path": path} | ({} if one.face is None else {"face": plain(one.face, 9)})

    first, *others = map(leg, move.legs)
    return first | ({"then": others} if others else {})


class Picture(NamedTuple):
    """The map's art. It is carried along undecoded."""

    path: str | None = None  # as the source names it
    base64: str | None = None
    placement: Placement | None = None  # None fills the scene's extent
    tiles: tuple[Tile, ...] = ()  # if it is more than that one picture: all of it, from the lowest, that one included
    colour: str | None = None  # '#rrggbb', behind the tiles

    def main_tile(self, extent: Box) -> Tile:
        return Tile(self.path or "", self.placement or Placement.filling(extent))

    def is_just(self, tile: Tile, extent: Box) -> bool:
        """Whether a tile is the main picture, drawn as it is."""
        main = self.main_tile(extent)
        return tile._replace(placement=main.placement) == main and tile.placement.lies_on(main.placement)

    def with_tiles(self, tiles: Sequence[Tile], extent: Box) -> "Picture":
        if all(self.is_just(tile, extent) for tile in tiles):
            return self._replace(tiles=(), colour=None)
        return self._replace(tiles=tuple(tiles))


@dataclass(frozen=True)
class Scene:
    """A map as drawn, whatever format it came from. A building is its opening floor, which carries the others."""

    name: str
    extent: Box  # the map's picture or table; the board is the cells whose centres lie in it
    source: Source
    cell: Length = Length(SQUARE_FT, "ft")  # noqa: RUF009 - immutable
    scale: Scale = "stated"
    pixels_per_cell: float | None = None
    feet_per_inch: float = TABLE_INCH_FT
    walls: tuple[Wall, ...] = field(default=(), repr=False)
    areas: tuple[Area, ...] = field(default=(), repr=False)
    lights: tuple[Light, ...] = field(default=(), repr=False)
    tokens: tuple[Token, ...] = field(default=(), repr=False)
    moves: tuple[Move, ...] = field(default=(), repr=False)
    picture: Picture | None = field(default=None, repr=False)
    warnings: tuple[Notice, ...] = field(default=(), repr=False)
    merged_doors: tuple[Point, ...] = field(default=(), repr=False)  # where the source drew one twice
    veil: tuple[Area, ...] = field(default=(), repr=False)  # where players must not see the art; never stored
    origin: Origin = field(default_factory=Origin, repr=False, compare=False)
    hexes: Hexes | None = None  # None is squares. On hexes, the extent starts at (0, 0)
    lighting: Lighting = field(default=Lighting(), repr=False)
    light_walls: tuple[Wall, ...] = field(default=(), repr=False)  # which stop light and nothing else
    landings: tuple[Landing, ...] = field(default=(), repr=False)
    floor_elevation: float = 0  # in its building; every other height counts from this
    other_floors: tuple["Scene", ...] = field(default=(), repr=False)  # on the same grid; see `model.building`

    @property
    def floor(self) -> str:
        """Its name in its building, or nothing."""
        return self.source.level or ""

    @property
    def gms_floor(self) -> str:
        """Its name as the GM has it. The players' copy may give it another."""
        return self.origin.gms_floor or self.floor

    @cached_property
    def grid(self) -> Grid:
        return HexGrid.laid(self.hexes, self.extent) if self.hexes else self.squares

    @property
    def squares(self) -> Grid:
        """Its grid in a format that has no hexes."""
        return squares_over(self.extent)

    @property
    def columns(self) -> int:
        return self.grid.columns

    @property
    def rows(self) -> int:
        return self.grid.rows

    @property
    def has_own_grid(self) -> bool:
        """Whether the cells are the source's own squares."""
        return self.source.grid in (None, "square") and not self.hexes

    @property
    def cell_ft(self) -> float:
        """A cell's length in feet. One whose unit says nothing counts as a 5 ft square."""
        return self.cell.feet or SQUARE_FT

    @property
    def shining_lights(self) -> tuple[Light, ...]:
        """Those that are fixed to the map and alight."""
        return tuple(filter(self.lighting.turns_on, self.lights))

    def warned(self, *notices: Notice) -> "Scene":
        return replace(self, warnings=merged([*self.warnings, *notices]))

    def sure_of(self, guess: Guess) -> "Scene":
        """The GM has since said what this is, so it needs no warning."""
        return replace(self, warnings=tuple(notice for notice in self.warnings if notice.guess != guess))
