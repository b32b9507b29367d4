"""What the GM changes in a scene. An edit is a small value, whoever made it, and applying it gives a new scene."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse
from typing import Any, NamedTuple, Protocol, cast, get_args

from converter import limits
from converter.errors import InputError, UsageError, choices
from converter.messages import flag
from converter.model.building import all_tokens, floor_and_place, floor_of, floors_of, on_floor, place_on
from converter.model.cell_names import cell_name
from converter.model.cells import Cell, Point
from converter.model.grid import Grid
from converter.model.places import Inches, Place, named_by_cell, parse_place, split_name_and_cell
from converter.model.scene import Area, Move, Scene, Side, Token, Wall
from converter.model.transform import enforce_counts, enforce_size, normalised
from converter.model.words import encodable, folded, listed, same_word


class Edit(Protocol):
    def apply(self, scene: Scene) -> Scene: ...


class OnFloor(NamedTuple):
    """An edit of one floor of a building. None is the one on top."""

    floor: str | None
    edit: Edit

    def apply(self, scene: Scene) -> Scene:
        return self.edit.apply(scene) if self.floor is None else on_floor(scene, self.floor, self.edit.apply)


class PutToken(NamedTuple):
    """In place of the token with its id, or after the rest. Its stats are in their exact form.

    It is put on the floor that is on top, and taken from any other.
    """

    token: Token

    def apply(self, scene: Scene) -> Scene:
        if floor_of(scene, self.token.id) not in (None, scene.floor):
            scene = RemoveToken(self.token.id).apply(scene)
        scene = replace(scene, tokens=tuple({token.id: token for token in (*scene.tokens, self.token)}.values()))
        limits.enforce(len(all_tokens(scene)), limits.TOKENS, "tokens")
        return scene


class PlaceToken(NamedTuple):
    """Move the token of this name or id, or add one."""

    name: str
    place: Place  # its first cell, or its centre in inches
    side: Side | None = None
    sides: Point | None = None  # its size across and down
    stats: Mapping[str, Any] | None = None  # in their exact form
    floor: str | None = None  # None is the one on top

    def apply(self, scene: Scene) -> Scene:
        token = only_token_named(scene, self.name) or new_token(scene, self.name)
        token = with_stats(token.with_sides(*self.sides) if self.sides else token, self.stats or {})
        enforce_size(token)
        if isinstance(self.place, Inches):
            at = self.place.point_on(scene)
        else:
            enforce_on_board(scene, self.place)
            at = scene.grid.centre(self.place, form_of(scene.grid, token.at, token.form))
        return OnFloor(self.floor, PutToken(token._replace(at=at, side=self.side or token.side))).apply(scene)


class RemoveMoves(NamedTuple):
    figure: str  # a token's id

    def apply(self, scene: Scene) -> Scene:
        return replace(scene, moves=tuple(move for move in scene.moves if move.figure != self.figure))


class RemoveToken(NamedTuple):
    """With its moves, from whichever floor it is on."""

    id: str

    def apply(self, scene: Scene) -> Scene:
        if (floor := floor_of(scene, self.id)) not in (None, scene.floor):
            return OnFloor(floor, self).apply(scene)
        tokens = tuple(token for token in scene.tokens if token.id != self.id)
        return RemoveMoves(self.id).apply(replace(scene, tokens=tokens))


class Draw(NamedTuple):
    """Add walls, paint ground or draw moves. Those that the scene already has are not doubled."""

    walls: tuple[Wall, ...] = ()
    areas: tuple[Area, ...] = ()
    moves: tuple[Move, ...] = ()

    def apply(self, scene: Scene) -> Scene:
        exact = normalised(replace(scene, lights=(), tokens=(), **self._asdict()))
        added = {key: getattr(exact, key) for key in self._fields if getattr(self, key)}
        kept = {key: tuple(filterfalse(set(new).__contains__, getattr(scene, key))) for key, new in added.items()}
        drawn = replace(scene, **{key: kept[key] + new for key, new in added.items()})
        enforce_counts(drawn)
        return drawn


def parse_placing(text: str) -> PlaceToken:
    """`NAME@[FLOOR/]CELL[:SIDE]`."""
    name, _, rest = encodable(text).rpartition("@")
    floor, rest = floor_and_place(rest)
    place_text, _, side_text = rest.partition(":")
    if (place := parse_place(place_text)) is None or not name.strip():
        raise UsageError(
            flag("token") + f" '{text}' should be NAME@CELL, like Ash@F7, Ogre@5,6:hostile or Bree@10in,2in"
        )
    side = same_word(side_text, get_args(Side))
    if side_text and side is None:
        raise UsageError(
            flag("token") + f" '{text}': '{side_text}' is not a side; {choices(side_text, get_args(Side))}"
        )
    return PlaceToken(name.strip(), place, cast(Side | None, side), floor=floor or None)


def tokens_named(scene: Scene, name: str) -> list[Token]:
    """On any floor: by id, else by exact name, else by name in any letter case, else as NAME@CELL."""
    tokens = all_tokens(scene)
    return (
        [token for token in tokens if token.id == name]
        or [token for token in tokens if token.name == name]
        or [token for token in tokens if folded(token.name) == folded(name)]
        or named_by_cell(tokens, name, scene)
    )


def only_token_named(scene: Scene, name: str) -> Token | None:
    """The one token with this name or id, if any; several is an error."""
    matches = tokens_named(scene, name)
    if len(matches) > 1:
        raise InputError(namesakes_words(scene, matches))
    if not matches and (pair := split_name_and_cell(name)) and (others := tokens_named(scene, pair[0])):
        raise InputError(f"no '{pair[0]}' stands on {cell_name(pair[2])}; choose from {_ways_to_name(scene, others)}")
    return matches[0] if matches else None


def namesakes_words(scene: Scene, namesakes: Sequence[Token]) -> str:
    ways = _ways_to_name(scene, namesakes)
    return f"{len(namesakes)} tokens are named '{namesakes[0].name}'; name one by its cell or its id: {ways}"


def _ways_to_name(scene: Scene, tokens: Sequence[Token]) -> str:
    ids = {token.id for token in tokens}
    places = (
        (one, place_on(floor.floor if scene.other_floors else None, scene.grid.name_at(one.at)))
        for floor in floors_of(scene)
        for one in floor.tokens
        if one.id in ids
    )
    return listed([f"{one.name}@{place} ({one.id})" for one, place in places], 12)


def enforce_on_board(scene: Scene, cell: Cell) -> None:
    if not scene.grid.holds(cell):
        last = scene.columns - 1, scene.rows - 1
        raise InputError(
            f"the cell {cell_name(cell)} is off the board, which runs from A1 (0,0) to "
            f"{cell_name(last)} ({last[0]},{last[1]})"
        )
    if scene.hexes and not scene.grid.is_on_map(cell):
        raise InputError(f"the hex {cell_name(cell)} has its centre off the map; give one beside it")


def form_of(grid: Grid, at: Point, block: int) -> int:
    """Of a token that stands here, so that it lies the same way round when it is moved."""
    return grid.by_first_cell(*grid.nearest_footprint(at, block))[1] if block > 1 else block


def new_token(scene: Scene, name: str, reserved_ids: Iterable[str] = ()) -> Token:
    """A one-cell token with an id of its own, not yet placed."""
    ids = {token.id for token in all_tokens(scene)}.union(reserved_ids)
    return Token(next(f"added-{n}" for n in range(1, len(ids) + 2) if f"added-{n}" not in ids), name, (0, 0))


def with_stats(token: Token, stats: Mapping[str, Any]) -> Token:
    """The token with these stats in place of any that it had under the same names."""
    return token._replace(stats=_merged_stats(token.stats, stats))


def _merged_stats(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(old)
    for key, value in new.items():
        earlier = merged.pop(same_word(key, old) or key, None)
        merged[key] = _merged_stats(earlier, value) if isinstance(earlier, dict) and isinstance(value, dict) else value
    return merged
