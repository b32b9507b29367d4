"""Everything that a user can choose, declared once. Each field is a flag of the commands and a keyword of the library.

Its type says what sort of flag: a `Literal` lists its choices, a `bool` is a switch, and a `Path` names a file.
"""

import errno
import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, Field, dataclass, field, fields
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

from converter.errors import InputError, UsageError, VttgridError, choices, shown
from converter.messages import flag

DEFAULT_RULES = "genesys"
VIEW_LAYERS = ("bands", "cover", "reach")
SURVEY_LAYERS = ("exposure", "ambush", "chokepoints")
LAYERS = (*VIEW_LAYERS, "light", "moves", "walls", "tokens", "repairs", *SURVEY_LAYERS)

GridChoice = Literal["square", "source", "hex-rows", "hex-columns"]
Reveal = Literal["public", "all", "reachable", "seen"]
AnyPath = str | PathLike[str]
Function = TypeVar("Function", bound=Callable[..., Any])


def option(default: Any, meaning: str = "", metavar: str = "", **more: Any) -> Any:
    """`more` may have:

    - `parse`, which takes what was given to the field's type, or raises a `UsageError`;
    - `many`, for a flag that can be repeated, and a keyword that takes one value or several;
    - `flag`, where that is not the field's name;
    - `off`, the meaning of a `--no-` flag that makes it false.
    """
    return field(default=default, metadata={"meaning": meaning, "metavar": metavar, **more})


def choices_of(one: Field[Any]) -> dict[str, Any]:
    """By their words. It has none unless its type is a `Literal`, or that or None."""
    literals = (kind for kind in (one.type, *get_args(one.type)) if get_origin(kind) is Literal)
    return {str(choice): choice for literal in literals for choice in get_args(literal)}


def key_values(given: Iterable[Any]) -> dict[str, Any]:
    """From a mapping or from `KEY=VALUE`. A key alone turns its option on."""
    if isinstance(given, Mapping):
        return {str(key): value for key, value in given.items()}
    return {key.strip(): value if sign else "true" for key, sign, value in (text.partition("=") for text in given)}


def file_path(given: AnyPath, refusal: type[VttgridError] = InputError) -> Path:
    """Refuses a name that no file can have, on which even `Path.is_file` may raise. The file need not exist."""
    path = Path(given)
    try:
        path.stat()
    except ValueError:
        raise refusal(f"{shown(str(path))} has a character that no file's name can have; check it") from None
    except OSError as error:
        if error.errno == errno.ENAMETOOLONG or len(path.name) > 255:  # Windows calls it missing
            raise refusal(f"{shown(str(path))} is too long to be a file's name; check it") from None
    return path


def _gap_cells(given: Any) -> float:
    from converter.model.units import number_of

    try:
        cells = number_of(given) if isinstance(given, str) else given
    except ValueError as problem:
        raise UsageError(flag("gap") + f" '{given}' {problem}; give it in cells, like 0.05") from None
    if not 0 <= cells <= 0.45:
        raise UsageError(flag("gap") + f" {cells} must be from 0 to 0.45 cells")
    return float(cells)


def _size_cells(given: Any) -> tuple[float, float]:
    """From '30x20' or a pair."""
    from converter.model.units import number_of

    try:
        columns, rows = map(number_of, re.split(r"[x\u00d7*]|by", given.lower()) if isinstance(given, str) else given)
    except (ValueError, TypeError):
        columns = rows = 0
    if min(columns, rows) < 1:
        raise UsageError(flag("size") + f" '{given}' should be the cells across and then down, like 30x20")
    return columns, rows


def _without_none(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(name for name in names if name.lower() != "none")


def _layers(given: str | Iterable[str]) -> tuple[str, ...]:
    text = given if isinstance(given, str) else ",".join(given)
    layers = _without_none(re.findall(r"[^\s,;]+", text.lower()))
    for layer in layers:
        if layer not in LAYERS:
            raise UsageError(f"'{layer}' is not a layer; {choices(layer, LAYERS)}")
    return layers


def _crop(given: str) -> str:
    from converter.model.building import floor_and_place, place_on
    from converter.model.cell_names import corners_of_range

    floor, cells = floor_and_place(str(given).strip())
    if (cells := cells.lower()) != "tokens" and not corners_of_range(cells):
        raise UsageError(flag("crop") + f" '{given}' should be two opposite corners, like A1:M20, or the word tokens")
    return place_on(floor, cells)


def _door_colour(given: str) -> str:
    from PIL.ImageColor import getrgb

    colour = re.sub(r"^(?=[0-9a-f]{6}$)", "#", given.strip().lower())  # a shell takes # for a comment
    try:
        getrgb("black" if colour == "none" else colour)
    except ValueError:
        raise UsageError(
            flag("door-colour") + f" '{given}' is not a colour; give one like red or ff0000, or none"
        ) from None
    return colour


def _cell_px(given: int) -> int:
    if not 4 <= given <= 1000:
        raise UsageError(f"a cell of {given} pixels cannot be drawn; give from 4 to 1,000")
    return given


@dataclass
class Options:
    """Takes values as they are typed or as a program would pass them, and makes them exact. None is the default."""

    def __post_init__(self) -> None:
        for one in fields(self):
            given = getattr(self, one.name)
            value = one.default if given is None else given
            try:
                setattr(self, one.name, None if value is None else _exact(one, value))
            except (TypeError, AttributeError):
                form = one.metadata["metavar"] or "True or False"
                raise UsageError(f"{one.name} cannot be this {type(given).__name__}; it takes {form}") from None


def _exact(one: Field[Any], value: Any) -> Any:
    """Raises TypeError or AttributeError for a value of the wrong type."""
    from converter.model.words import same_word, truth_of

    if one.metadata.get("many") and not isinstance(value, Mapping):
        value = (value,) if isinstance(value, str | PathLike) else tuple(value)
    if allowed := choices_of(one):
        if (word := same_word(str(value), allowed)) is None:
            raise UsageError(f"{one.name}={value!r} is not allowed; {choices(str(value), allowed)}")
        return allowed[word]
    if "parse" in one.metadata:
        return one.metadata["parse"](value)
    if one.metadata.get("many"):
        return tuple(map(_text, value))
    if bool in (one.type, *get_args(one.type)):
        if (truth := truth_of(value)) is None:  # else force="no" would replace a file
            raise TypeError
        return truth
    return _text(value) if str in get_args(one.type) and not isinstance(value, PathLike) else value


def _text(value: Any) -> str:
    """A floor or a scene may be given by its number."""
    if not isinstance(value, str | int | float | PathLike):
        raise TypeError
    return str(value)


@dataclass(kw_only=True)
class _ArtOptions(Options):
    """What reading and writing both take."""

    image: Path | None = option(
        None,
        "The map's picture, where the source has none.",
        "FILE",
        parse=lambda path: file_path(path) if path else None,
    )


@dataclass(kw_only=True)
class ReadOptions(_ArtOptions):
    """How a source is read."""

    format: str | None = option(None, "The input's format, if its content misleads.", "FORMAT", flag="--from")
    scene: tuple[str, ...] = option((), "Pick from a pack by name, id or pattern.", "NAME", many=True)
    level: str | None = option(None, "Read only this floor, by name or number. Default: all of them.", "NAME")
    size: tuple[float, float] | None = option(None, "A plain picture's size in cells.", "30x20", parse=_size_cells)
    portals: Literal["window", "open-door", "door"] = option("window", "What Universal VTT's see-through portals are.")
    objects: Literal["wall", "curtain", "window", "ignore"] = option(
        "wall", "What the outlines of pillars and furniture are."
    )
    door_colour: str | None = option(
        None, "The colour of a Roll20 page's door lines: red, #ff0000 or none.", "COLOUR", parse=_door_colour
    )


@dataclass
class BoardOptions(Options):
    """How a scene becomes a board."""

    rules: AnyPath | None = option(
        None, f"One that `vttgrid rules` lists, or a rule file. Default: the notes', or {DEFAULT_RULES}.", "NAME|FILE"
    )
    _: KW_ONLY
    options: Mapping[str, Any] = option(
        (), "Change an option of the rule set.", "KEY=VALUE", flag="--option", many=True, parse=key_values
    )
    grid: GridChoice | None = option(None, "The cells' shape. Default: the notes', or else the source's own.")
    cell: str | None = option(None, "Lay a grid of this cell size: 5ft, 1.5m, 1in or 70px.", "LENGTH")
    scale: str | None = option(None, "What one of the source's own cells measures: 10ft or 3m.", "LENGTH")
    doors: Literal["as-saved", "open", "closed"] = option("as-saved", "Open or shut every door.")
    ambient: Literal["bright", "dim", "dark"] | None = option(
        None, "The light where no lamp or torch reaches. Default: the notes', or else the map's own."
    )
    tokens: tuple[str, ...] = option(
        (), "Add a token, or move one, to F7, Cellar/F7 or 10in,2in.", "NAME@CELL[:SIDE]", flag="--token", many=True
    )
    notes: Path | bool = option(
        True,
        "A notes file. Default: NAME.notes.yaml beside the input.",
        "FILE",
        off="Ignore the notes file beside the input.",
        parse=lambda notes: notes if isinstance(notes, bool) else file_path(notes),
    )
    actors: tuple[Path, ...] = option(
        (), "Foundry actors to take stats from.", "PATH", many=True, parse=lambda paths: tuple(map(file_path, paths))
    )
    repair: bool = option(True, off="Take the geometry exactly as drawn.")
    gap: float = option(0.05, "Close gaps up to this wide.", "CELLS", parse=_gap_cells)
    undo_enlargement: bool | None = option(
        None,
        "Shrink a Dungeon Alchemist map back onto its grid even where the fit is not clear.",
        off="Leave such a map enlarged.",
    )
    players: bool | None = option(
        None,
        "Leave out all that players must not know. A PDF mat does so unasked.",
        off="Make a mat the GM's own copy.",
    )
    reveal: Reveal | None = option(
        None,
        "With --players, show the whole map, where the friendly tokens could walk, or what they see now. "
        "Default: public, which is all but secret rooms and unseen foes.",
    )
    maps: tuple[str, ...] | None = option(
        None, "Give only these tokens range, sight and reach maps.", "NAME|none", many=True, parse=_without_none
    )


@dataclass(kw_only=True)
class WriteOptions(_ArtOptions):
    """How a result is written. Each writer reads only its own."""

    to: str | None = option(None, "One of `vttgrid formats`. Default: from the output's name.", "FORMAT")
    walls: Literal["mended", "drawn", "grid"] = option(
        "mended", "Walls for a VTT: with gaps closed, as drawn, or on cell edges."
    )
    windows_as: Literal["portals", "walls", "doors"] | None = option(
        None, "What windows and the edges of pits become in Universal VTT. Default: what suits the program."
    )
    objects_as: Literal["walls", "objects"] | None = option(
        None, "What outlines of furniture become there. Default: what suits the program."
    )
    show: tuple[str, ...] = option((), "Draw this token's bands, cover and reach.", "NAME", many=True)
    layers: tuple[str, ...] | None = option(
        None, f"What to draw, of {', '.join(LAYERS)}. Default: what suits the output.", "LIST", parse=_layers
    )
    side: Literal["friendly", "hostile", "neutral"] = option("friendly", "Whom a survey is for.")
    crop: str | None = option(
        None,
        "Draw only these cells, or those round the tokens. Cellar/A1:M20 is of that floor alone.",
        "A1:M20|tokens",
        parse=_crop,
    )
    draw_as: Literal["drawings", "regions"] = option("drawings", "How --show appears in Foundry.")
    foundry_version: Literal[12, 13, 14] | None = option(
        None, "The Foundry version to write for. Default: 13, or 14 for a building."
    )
    foundry_path: str | None = option(None, "Where the picture will be inside Foundry.", "PATH")
    cell_px: int | None = option(None, "A cell's size in a picture.", "PIXELS", parse=_cell_px)
    paper: Literal["a4", "letter"] = option("a4", "The paper for a PDF.")
    force: bool = option(False, "Replace an output that exists.")


def with_keywords(kind: type[Options]) -> Callable[[Function], Function]:
    """Show a function's `**options` by name, to `help` and to editors."""

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        named = {name: one for name, one in signature.parameters.items() if one.kind != one.VAR_KEYWORD}
        added = (one for name, one in inspect.signature(kind).parameters.items() if name not in named)
        vars(function)["__signature__"] = signature.replace(parameters=[*named.values(), *added])
        return function

    return decorate
