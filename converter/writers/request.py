"""What a writer is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from converter.model.board import Board, RulesInForce
from converter.model.cells import Cell
from converter.model.notices import Notice
from converter.model.scene import Scene


class WriteOptions(NamedTuple):
    """What a user can say about the output. Each writer reads only its own."""

    image: Path | None = None
    walls: Literal["drawn", "mended", "grid"] = "drawn"
    foundry_version: int = 13
    foundry_path: str | None = None  # the picture's folder or path inside Foundry
    show: tuple[str, ...] = ()  # the tokens whose annotations are drawn
    layers: tuple[str, ...] = ("bands", "cover", "reach", "moves")
    draw_as: Literal["drawings", "regions"] = "drawings"
    cell_px: int | None = None
    paper: Literal["a4", "letter"] = "a4"
    players: bool = False


class Highlight(NamedTuple):
    """The answer to one question, for a picture to show."""

    viewer: str  # a token's id
    target: str  # likewise
    caption: str
    path: tuple[Cell, ...] = ()
    shot_from: Cell | None = None  # the nearest cell with a clear shot
    area: tuple[Cell, ...] = ()  # a burst's cells


@dataclass(frozen=True)
class Request:
    scene: Scene
    rules: RulesInForce
    board: Callable[[], Board]  # worked out on the first call, so call it only if it is needed
    options: WriteOptions
    stem: str  # the output's name without its suffix, for naming files beside it
    highlight: Highlight | None = None


@dataclass(frozen=True)
class Rendered:
    data: bytes
    beside: Mapping[str, bytes] = field(default_factory=dict)  # other files, by name
    warnings: tuple[Notice, ...] = ()  # what this format could not hold
    advice: tuple[str, ...] = ()  # lines for the summary, such as how to import it
    thumbnail: bytes | None = None  # a small picture, for a batch's index page
