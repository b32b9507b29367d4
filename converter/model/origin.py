"""Where a scene came from: its `Source`, which a board stores, and its `Origin`, which is kept only in memory."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from converter.model.cells import Box, Point


@dataclass(frozen=True)
class Source:
    """The format that a scene was read from, and what was done to it on the way."""

    format: str
    version: str | None = None
    grid: str | None = None  # the source's own word for its kind of grid; None is squares
    level: str | None = None  # the floor that was read, where it has several
    players_name: str | None = None
    enlargement: float | None = None  # the factor of one that has been undone
    notes: str | None = None  # the name of the notes file that was applied
    # A board's whole entry, so that it is written back in its order, with any keys that we do not know.
    as_stored: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)


class FloorAsked(NamedTuple):
    """One floor that the user wants alone. Notes that join floors, or lead from one to another, need them all first."""

    text: str
    read_all: Callable[[], Any]  # gives the scene with every floor
    refusal: Exception | None  # if the source has no such floor


class PlainPicture(NamedTuple):
    """A source that is nothing but a picture."""

    size_px: tuple[int, int]
    grid_from: Literal["flag", "name", "floor", "lines"] | None  # what gave it its grid, if anything has
    content: bytes | Path


class TypedText(NamedTuple):
    """A source that a person typed, so that a wrong stat can be told with its line."""

    text: str
    stats_paths: Mapping[str, tuple[str | int, ...]]  # by a token's id


@dataclass(frozen=True, eq=False)
class Origin:
    """What later steps need to know of a scene's file, such as where to look for its art."""

    # Where it was found
    file: Path | None = None
    root: Path | None = None  # the folder or zip that the user named; nothing outside it is read
    member: str = ""  # its path in `file`, if that is a zip
    label: str = ""  # how messages name it
    id: str = ""  # in its pack
    also_read: tuple[Path, ...] = ()  # notes, actor files and joined maps
    options: Any = None  # the `ReadOptions` that it was read with
    floor_asked: FloorAsked | None = None
    actors: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # found beside it, by id

    # What only some formats have
    is_a_board: bool = False  # whose scene is as the GM has had it, so nothing in it is moved unasked
    foundry: Mapping[str, Any] | None = None  # the whole record, so that writing back loses nothing
    source_floor: str = ""  # the name that its floor has in `foundry`, where it now has another
    plain_picture: PlainPicture | None = None
    typed: TypedText | None = None
    square_extent: Box | None = None  # of a VTT's scene that is on its own hexes, were it on that VTT's squares
    guessed_grid_at: Point | None = None  # with no cell size in the source: a grid point, from the extent's corner

    # Of a floor in a building that the notes make
    is_joined: bool = False  # it comes from another map than the opening one
    is_named_by_notes: bool = False
    covers: Box | None = None  # where its own map lay in the building's frame, before any change of cells

    # Of a players' copy
    for_players: bool = False  # its secrets are gone, and no writer may bring them back from `foundry`
    source_ids: Mapping[str, str] = field(default_factory=dict)  # of its tokens, which are numbered anew
    gms_floor: str = ""  # what the GM calls its floor, where others have gone and that has changed its name

    @property
    def path(self) -> Path | None:
        """Where the search for its art starts: its file, or its place in a zip, as in maps.zip/day/inn.xml."""
        return Path(f"{self.file}/{self.member}") if self.member else self.file
