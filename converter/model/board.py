"""The board: a scene on its grid, annotated under one rule set. Arrays are indexed [row, column]."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from converter.errors import InputError, choices
from converter.model.briefing import Briefing
from converter.model.building import Stairs, floor_named
from converter.model.cells import Box, Cell, Point
from converter.model.grid import Grid, sides_of
from converter.model.lighting import Brightness
from converter.model.notices import Notice
from converter.model.places import named_by_cell
from converter.model.scene import Move, Scene, Side, Token, Wall, WallKind
from converter.model.survey import Survey

Line = tuple[Point, Point]

# The values in a terrain array, and their marks in a board file.
OPEN, DIFFICULT, GREATER_DIFFICULT, IMPASSABLE = range(4)
TERRAIN_MARKS = ".~^#"

# The values in a sight array, likewise.
CLEAR, COVER, UNSEEN = range(3)
SIGHT_MARKS = ".cx"
Sight = Literal["clear", "cover", "none"]
SIGHT_NAMES: tuple[Sight, ...] = ("clear", "cover", "none")

# The values in a light array, which index `BRIGHTNESSES`, and their marks.
BRIGHT, DIM, DARK = range(3)
LIGHT_MARKS = ".dx"

# The values in an array of what a viewer makes out. The last is `UNSEEN`.
PLAINLY, DIMLY = range(2)
Perceived = Literal["plainly", "dimly", "unseen"]
PERCEIVED_NAMES: tuple[Perceived, ...] = ("plainly", "dimly", "unseen")

# The values in a weapon ring's map.
IN_RANGE, TOO_CLOSE, TOO_FAR, TOO_HIGH, TOO_LOW = range(5)
RING_WORDS = ("in range", "too close", "too far", "too high", "too low")


class Band(NamedTuple):
    name: str
    meaning: str = ""


class RulesInForce(NamedTuple):
    """What a reader of the board needs to know of its rule set."""

    name: str
    title: str
    options: Mapping[str, Any]
    distance_unit: str
    movement_unit: str
    bands: tuple[Band, ...]
    square_ft: float | None = None  # a cell's length, where the rule set fixes it


class Edge(NamedTuple):
    """A rasterised wall: a straight run of cell edges between two corners."""

    a: Point
    b: Point
    kind: WallKind
    open: bool = False
    one_way: Literal["left", "right"] | None = None


class Target(NamedTuple):
    """How one token stands towards another."""

    id: str
    name: str
    distance: float  # flat
    slant_distance: float  # with height counted in, as the band is judged
    band: str
    engaged: bool
    sight: Sight
    lines: int
    height_difference: float = 0  # how far the target is above the viewer, in the distance's unit
    degree: str | None = None  # of cover, in games that grade it
    screened_by: tuple[str, ...] = ()  # the names of the creatures in the way
    behind: str | None = None  # what hides it by its height, such as 'low-wall' or 'ledge'
    seen_from: Point | None = None  # where the clear lines start
    seen: tuple[Point, ...] = ()  # where they end
    reachable: bool = False  # whether one move can end engaged with it
    floor: str | None = None  # where that is not the viewer's
    light: Brightness | None = None  # this and the next are None on a board where all is bright
    perceived: Perceived | None = None
    summary: str = ""  # all of this in the game's words
    details: Mapping[str, Any] = {}  # what only this game has, as JSON


class Trace(NamedTuple):
    """The lines by which one token's sight of another was judged, for a picture to draw."""

    clear: tuple[Line, ...] = ()
    screened: tuple[Line, ...] = ()  # stopped only by a creature
    walled: tuple[Line, ...] = ()
    walls: tuple[Line, ...] = ()  # the pieces of wall or bank that are in the way
    screens: tuple[str, ...] = ()  # the ids of the creatures that are


class WeaponRing(NamedTuple):
    """Where one weapon reaches, walls or no walls."""

    name: str
    least: float
    most: float
    map: NDArray[np.uint8]  # of indices into `RING_WORDS`


@dataclass(frozen=True)
class BoardToken:
    """A token on its cells. The three maps are None when they were not asked for."""

    token: Token
    cell: Cell  # its first, by row and then column
    size: int  # its longer side
    centre: Point  # of its cells
    elevation: int
    allowance: float  # how far one move goes
    range: NDArray[np.uint8] | None
    sight: NDArray[np.uint8] | None
    reach: tuple[tuple[int, int, float], ...] | None
    targets: tuple[Target, ...]
    synthetic: bool = False
    details: Mapping[str, Any] = field(default_factory=dict)
    rings: tuple[WeaponRing, ...] = ()
    cells: tuple[Cell, ...] = ()  # all that it covers, in that order
    perceives: NDArray[np.uint8] | None = None  # with `sight`, where the board has `light`: PLAINLY, DIMLY or UNSEEN
    elsewhere: Mapping[str, "BoardToken"] = field(default_factory=dict)  # with its maps of other floors, by name

    @property
    def sides(self) -> tuple[int, int]:
        """In whole cells, from west to east and from north to south."""
        return sides_of(self.token.form)

    @property
    def is_long(self) -> bool:
        return min(self.sides) < self.size

    def ground_in_reach(self, grid: Grid) -> dict[Cell, float]:
        """Each other cell that any part of it can end one move on, with the least cost of covering it."""
        if self.size == 1 or not self.reach:
            return {(column, row): cost for column, row, cost in self.reach or ()}
        stops = sorted(self.reach, key=lambda stop: -stop[2])  # the cheapest come last, and so are kept
        firsts = grid.centres([grid.index_of(stop[:2]) for stop in stops])
        own = grid.centres(list(map(grid.index_of, self.cells)))
        covered = grid.positions_at(firsts[:, None] + (own - own[0])).tolist()
        costs = {(x, y): stop[2] for stop, cells in zip(stops, covered, strict=True) for x, y in cells}
        return {cell: costs[cell] for cell in sorted(costs.keys() - set(self.cells)) if grid.holds(cell)}


class GridPrice(NamedTuple):
    cost: float
    turns: int | None  # None when some step costs more than a whole turn


@dataclass(frozen=True)
class BoardMove:
    """One leg of a drawn move, priced in inches of 10 ft and laid on the grid."""

    move: Move
    figure: str  # the token's name
    length_in: float
    turning_in: float
    turns: int
    line: tuple[Point, ...]  # the drawn line as far as it gets
    blocked: bool  # whether it ends at a wall, or for want of a route
    cells: tuple[Cell, ...]
    stops: tuple[Cell, ...]  # where each turn of the game in force ends
    grid: GridPrice | None
    cells_end_early: bool  # no chain of steps can follow all of the line
    details: Mapping[str, Any] = field(default_factory=dict)
    leg: int = 1
    first_turn: int = 1  # the number of the turn that ends at the first of `stops`
    slowed_from: int | None = None  # the turn at the table, counted over all the legs, from which a runner must walk
    climbing_in: float = 0  # up and down, over what it vaults

    @property
    def cost_in(self) -> float:
        return self.length_in + self.turning_in + self.climbing_in


class BoardStairs(NamedTuple):
    stairs: Stairs
    cells: tuple[Cell, ...]
    to_cells: tuple[Cell, ...]
    cost: float


class Part(NamedTuple):
    """Some of a map."""

    cells: NDArray[np.bool_]
    shape: BaseGeometry  # which follows the walls where they run through cells
    box: Box  # what a picture of it takes in


def _untraced(token_id: str, among: Collection[str]) -> Mapping[str, Trace]:
    return {}


def _nowhere(token_id: str) -> Sequence[Cell]:
    return ()


def indices_named(tokens: Sequence[Token], names: Iterable[str], scene: Scene) -> list[int]:
    """The index of each token that has one of these names or ids, in the order named."""
    chosen: list[int] = []
    for name in names:
        matches = [index for index, token in enumerate(tokens) if token.answers_to(name)]
        if not (matches := matches or list(map(tokens.index, named_by_cell(tokens, name, scene)))):
            raise InputError(f"has no token '{name}' on the board; {choices(name, (token.name for token in tokens))}")
        chosen += matches
    return list(dict.fromkeys(chosen))


@dataclass(frozen=True, repr=False, eq=False)
class Board:
    """A scene on its grid, with range, reach and cover under one rule set."""

    scene: Scene
    rules: RulesInForce
    terrain: NDArray[np.uint8]
    elevation: NDArray[np.int32]
    steps: NDArray[np.uint8]
    edges: tuple[Edge, ...]
    standing: Mapping[Cell, Point]
    bridges: tuple[Wall, ...]  # the short walls with which repair closed gaps
    tokens: tuple[BoardToken, ...]
    moves: tuple[BoardMove, ...]
    warnings: tuple[Notice, ...]
    details: Mapping[str, Any] = field(default_factory=dict)
    light: NDArray[np.uint8] | None = None  # None where all is bright
    floors: tuple["Board", ...] = ()  # the others of a building, from the lowest
    stairs: tuple[BoardStairs, ...] = ()  # of all floors
    # The rest is private, and for pictures.
    band_titles: tuple[str, ...] = ()  # in the game's words
    move_words: tuple[str, ...] = ("one move",)  # likewise: one move, then two, up to a whole turn
    traces: Callable[[str, Collection[str]], Mapping[str, Trace]] = _untraced  # from a token to some others, by ids
    whole_turn: Callable[[str], Sequence[Cell]] = _nowhere  # by a token's id, the positions that a whole turn reaches
    survey: Callable[[Side], Survey] | None = None  # never on the players' board
    briefing: Callable[[str, str], Briefing] | None = None  # from one token to another, by ids; not for players
    part: Part | None = None  # all that is left of the map, where the rest has been cut away
    players_copy: Callable[[], "Board"] | None = None  # for a mat, unless the GM has said whose board this is

    @property
    def grid(self) -> Grid:
        return self.scene.grid

    @property
    def box(self) -> Box:
        return self.part.box if self.part else self.grid.box

    @property
    def shown(self) -> NDArray[np.bool_]:
        """The map of the cells that have not been cut away."""
        return self.part.cells if self.part else np.ones(self.grid.shape, dtype=bool)

    @property
    def every_floor(self) -> list["Board"]:
        """From the lowest."""
        return sorted((self, *self.floors), key=lambda board: (board.scene.floor_elevation, board.scene.floor))

    def on_floor(self, name: str) -> "Board":
        """The same building with this floor on top."""
        if (name := floor_named(self.scene, name)) == self.scene.floor:
            return self
        boards = {board.scene.floor: replace(board, floors=()) for board in self.every_floor}
        return replace(boards.pop(name), floors=tuple(boards.values()), players_copy=self.players_copy)

    def __repr__(self) -> str:
        return f"<Board {self.scene.name!r}, {self.scene.columns} by {self.scene.rows}, {self.rules.name}>"

    def tokens_named(self, names: Iterable[str]) -> list[BoardToken]:
        """On any floor."""
        tokens = [token for board in (self, *self.floors) for token in board.tokens]
        return [tokens[index] for index in indices_named([one.token for one in tokens], names, self.scene)]
