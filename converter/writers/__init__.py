"""Writers turn a scene, or its board, into the bytes of a file. They never touch the disk themselves."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from converter.art import FloorArt
from converter.errors import InputError, UsageError, choices
from converter.files.digests import Data
from converter.messages import flag, remedy
from converter.model.board import Board, RulesInForce
from converter.model.building import floors_of, opened_on
from converter.model.cells import Cell
from converter.model.notices import Finding, Notice
from converter.model.scene import Scene, Wall
from converter.model.words import same_word
from converter.options import WriteOptions

_LARGE_PICTURE_PIXELS = 50_000_000


class Highlight(NamedTuple):
    """The answer to one question, for a picture to show."""

    viewer: str  # a token's id
    target: str  # likewise
    caption: str
    path: Mapping[str, Any] | None = None  # as in the answer
    shot_from: Cell | None = None  # the nearest cell with a clear shot
    area: Mapping[str, Any] | None = None  # likewise as in the answer
    floor: str = ""  # the viewer's
    shot_floor: str | None = None  # where the way to `shot_from` takes stairs


@dataclass(frozen=True)
class Request:
    scene: Scene
    rules: RulesInForce
    board: Callable[[], Board]  # worked out on the first call, so call it only if it is needed
    bridges: Callable[[], tuple[Wall, ...]]  # the board's, without working out the whole board
    options: WriteOptions
    stem: str  # the output's name without its suffix, for naming files beside it
    highlight: Highlight | None = None
    index: str | None = None  # the path from the output to the page that lists it
    art_files: list[Path] = field(default_factory=list)  # read so far, by it and by any copy that `replace` has made
    bridges_of: Callable[[Scene], tuple[Wall, ...]] | None = None  # any floor's, where `scene` is not the board's

    def on_floor(self, name: str) -> "Request":
        """The same for another floor of the building. A picture that the options give is not that floor's."""
        if name == self.scene.floor:
            return self
        board, options = cache(lambda: self.board().on_floor(name)), replace(self.options, image=None)
        scene = opened_on(self.scene, name) if self.bridges_of else board().scene
        bridges = cache(lambda: self.bridges_of(scene) if self.bridges_of else board().bridges)
        return replace(self, scene=scene, board=board, bridges=bridges, options=options)

    @property
    def for_players(self) -> bool:
        return self.scene.origin.for_players

    @cached_property
    def art(self) -> FloorArt:
        """Of the floor that `scene` is opened on."""
        return FloorArt(self.scene, self.options.image, self.art_files)

    def inputs(self) -> tuple[Path, ...]:
        """The files that have gone into the result so far."""
        maps = (file for floor in floors_of(self.scene) for file in (floor.origin.file, *floor.origin.also_read))
        return tuple(filter(None, [*maps, self.options.image, *self.art_files]))


class IndexCard(NamedTuple):
    """What a batch's index shows of a prep sheet."""

    title: str
    size_words: str
    troubles: tuple[Notice, ...]  # one for each that the sheet counts


@dataclass(frozen=True)
class Rendered:
    data: bytes
    beside: Mapping[str, bytes] = field(default_factory=dict)  # other files, by name
    warnings: tuple[Notice, ...] = ()  # what this format could not hold
    advice: tuple[str, ...] = ()  # lines for the summary, such as how to import it
    thumbnail: bytes | None = None  # a small picture, for a batch's index or a module's pack
    card: IndexCard | None = None
    findings: tuple[Finding, ...] = ()  # the faults that it shows, which rank it in a batch
    inputs: tuple[Path, ...] = ()  # the files that it was made from, which it must never replace
    also_needed: Mapping[str, Data] = field(default_factory=dict)  # the user's own files that `advice` names, by name
    # These two are filled in afterwards, not by the writer.
    stem: str = ""  # the request's
    other_floors: Mapping[str, "Rendered"] = field(default_factory=dict)  # by name, where each is a file of its own


class Writer(NamedTuple):
    name: str
    title: str
    module: str  # under converter, with `function(request) -> Rendered`
    suffixes: tuple[str, ...]  # the first is given to files that we name
    needs_file: bool = False  # binary, or more than one file, so never sent to standard output
    gathers: bool = False  # it renders a scene's part of one output for all scenes
    function: str = "render"

    @property
    def draws(self) -> bool:
        return self.module.startswith("pictures.")

    def holds_floors(self, options: WriteOptions) -> bool:
        """Whether one file holds a whole building. If not, it is given the floors one at a time."""
        if self.module.startswith("writers.foundry"):
            return options.foundry_version not in (12, 13)
        return self.name in ("board", "html")

    def for_players(self, asked: bool | None) -> bool:
        """A mat lies before the players, so it is their copy unless the GM has said that it is his."""
        return self.name == "pdf" if asked is None else asked

    def render(self, request: Request) -> Rendered:
        try:
            rendered: Rendered = getattr(import_module(f"converter.{self.module}"), self.function)(request)
        except MemoryError:
            if math.prod(size_px := request.art.size_so_far_px) < _LARGE_PICTURE_PIXELS:
                raise
            cause = "there is not enough memory for its picture of {:,} by {:,} px".format(*size_px)
            raise InputError(
                f"{cause}; close other programs" + remedy("image", ", or give a smaller one with --image")
            ) from None
        if request.options.crop and not self.draws:
            ignored = Notice(
                "crop-ignored", flag("crop") + f" is for pictures, so the {self.name} file has the whole map."
            )
            rendered = replace(rendered, warnings=(*rendered.warnings, ignored))
        return replace(rendered, inputs=(*rendered.inputs, *request.inputs()), stem=request.stem)


WRITERS = (
    Writer("board", "vttgrid board", "writers.board", (".board.json", ".json")),
    Writer("foundry", "Foundry VTT scene, for Import Data", "writers.foundry", (".foundry.json",)),
    Writer("foundry-module", "Foundry VTT module, to install", "writers.foundry.module", (".zip",), True, gathers=True),
    Writer("uvtt", "Universal VTT, for any other program", "writers.uvtt", (".dd2vtt", ".uvtt", ".df2vtt")),
    Writer("owlbear", "Universal VTT for Owlbear Rodeo", "writers.uvtt", (".dd2vtt",), function="render_owlbear"),
    Writer("maptool", "Universal VTT for MapTool", "writers.uvtt", (".dd2vtt",), function="render_maptool"),
    Writer("planarally", "Universal VTT for PlanarAlly", "writers.uvtt", (".dd2vtt",), function="render_planarally"),
    Writer("roll20", "Roll20 picture and text to paste", "writers.roll20", (".roll20.txt", ".txt"), needs_file=True),
    Writer(
        "fantasy-grounds", "Fantasy Grounds picture and sidecar", "writers.fantasy_grounds", (".xml",), needs_file=True
    ),
    Writer("inch", "inch map, for the table", "writers.inch_map", (".yaml", ".yml")),
    Writer("png", "picture", "pictures.pixels", (".png",), needs_file=True),
    Writer("jpeg", "picture, in a smaller file", "pictures.pixels", (".jpg", ".jpeg"), True, function="render_jpeg"),
    Writer("webp", "picture, in the smallest file", "pictures.pixels", (".webp",), True, function="render_webp"),
    Writer("svg", "scalable picture", "pictures.svg", (".svg",)),
    Writer("html", "prep sheet that works offline", "pictures.html", (".html", ".htm")),
    Writer("pdf", "mat to print at table scale", "pictures.pdf", (".pdf",), needs_file=True),
)


def writer_for(name: str | None, output: PurePath | None = None) -> Writer:
    """The writer that is named, or else the one that the output's suffix shows, or else the board's."""
    names = [writer.name for writer in WRITERS]
    if name:
        if (known := same_word(name, [*names, "jpg"])) is None:
            raise UsageError(f"'{name}' is not a format that can be written; {choices(name, names)}")
        return WRITERS[names.index(known.replace("jpg", "jpeg"))]
    if output is None or not output.suffix:
        return WRITERS[0]
    matches = [(suffix, one) for one in WRITERS for suffix in one.suffixes if output.name.lower().endswith(suffix)]
    if not matches:
        raise UsageError(
            f"cannot tell a format from the name '{output.name}'" + remedy("to", f"; add --to and {choices('', names)}")
        )
    return max(matches, key=lambda match: len(match[0]))[1]


def stem_of(output: PurePath, writer: Writer) -> str:
    """The output's name without the writer's suffix, or else without its last one."""
    own = [suffix for suffix in writer.suffixes if output.name.lower().endswith(suffix)]
    return (output.name[: -len(max(own, key=len))] if own else "") or output.stem
