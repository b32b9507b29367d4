"""What a writer is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from converter.errors import UsageError, choices
from converter.files.pictures import Art
from converter.model.board import Board, RulesInForce
from converter.model.cells import Cell
from converter.model.findings import Finding
from converter.model.notices import Notice
from converter.model.scene import Scene
from converter.writers.art import FoundArt, find_art

LAYERS = ("bands", "cover", "reach", "moves")


class WriteOptions(NamedTuple):
    """What a user can say about the output. Each writer reads only its own."""

    image: Path | None = None
    walls: Literal["drawn", "mended", "grid"] = "drawn"
    foundry_version: int = 13
    foundry_path: str | None = None  # the picture's folder or path inside Foundry
    show: tuple[str, ...] = ()  # the tokens whose annotations are drawn
    layers: tuple[str, ...] = LAYERS
    draw_as: Literal["drawings", "regions"] = "drawings"
    cell_px: int | None = None
    paper: Literal["a4", "letter"] = "a4"
    players: bool = False

    def checked(self) -> "WriteOptions":
        """The same options, unless one has a value that no writer knows."""
        for layer in self.layers:
            if layer not in LAYERS:
                raise UsageError(f"'{layer}' is not a layer; {choices(layer, LAYERS)}")
        if self.foundry_version not in (12, 13, 14):
            raise UsageError(f"Foundry version {self.foundry_version} cannot be written; choose 12, 13 or 14")
        if self.cell_px is not None and not 4 <= self.cell_px <= 1000:
            raise UsageError(f"a cell of {self.cell_px} pixels cannot be drawn; give from 4 to 1,000")
        return self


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

    def art(self, warnings: list[Notice]) -> Art | None:
        """The map's picture. Once a writer has asked for it, its file is one of the `inputs`."""
        art, warning = self._found_art
        warnings += filter(None, [warning])
        return art

    def inputs(self) -> tuple[Path, ...]:
        """The files that have gone into the result so far."""
        art = self._found_art.art if "_found_art" in vars(self) else None
        origin = self.scene.origin
        return tuple(filter(None, [origin.file, *origin.also_read, self.options.image, art and art.file]))

    @cached_property
    def _found_art(self) -> FoundArt:
        return find_art(self.scene, self.options.image)


@dataclass(frozen=True)
class Rendered:
    data: bytes
    beside: Mapping[str, bytes] = field(default_factory=dict)  # other files, by name
    warnings: tuple[Notice, ...] = ()  # what this format could not hold
    advice: tuple[str, ...] = ()  # lines for the summary, such as how to import it
    thumbnail: bytes | None = None  # a small picture, for a batch's index page
    findings: tuple[Finding, ...] = ()  # the faults that it shows, which rank it in a batch
    inputs: tuple[Path, ...] = ()  # the files that it was made from, which it must never replace
