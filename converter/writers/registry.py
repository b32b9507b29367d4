"""The formats that can be written."""

from dataclasses import replace
from importlib import import_module
from pathlib import PurePath
from typing import NamedTuple

from converter.errors import UsageError, choices
from converter.model.words import same_word
from converter.writers.request import Rendered, Request


class Writer(NamedTuple):
    name: str
    title: str
    module: str  # under converter.writers, with `render(request) -> Rendered`
    suffixes: tuple[str, ...]  # the first is given to files that we name
    needs_file: bool = False  # binary, or more than one file, so never sent to standard output

    def render(self, request: Request) -> Rendered:
        rendered: Rendered = import_module(f"converter.writers.{self.module}").render(request)
        return replace(rendered, inputs=request.inputs())


WRITERS = (
    Writer("board", "vttgrid board", "board", (".board.json", ".json")),
    Writer("foundry", "Foundry VTT scene, for Import Data", "foundry", (".foundry.json",)),
    Writer("uvtt", "Universal VTT, for Roll20, MapTool and Owlbear", "uvtt", (".dd2vtt", ".uvtt", ".df2vtt")),
    Writer("fantasy-grounds", "Fantasy Grounds picture and sidecar", "fantasy_grounds", (".xml",), needs_file=True),
    Writer("inch", "inch map, for the table", "inch_map", (".yaml", ".yml")),
    Writer("png", "picture", "png", (".png",), needs_file=True),
    Writer("svg", "scalable picture", "svg", (".svg",)),
    Writer("html", "prep sheet that works offline", "html", (".html", ".htm")),
    Writer("pdf", "mat to print at table scale", "pdf", (".pdf",), needs_file=True),
)


def writer_for(name: str | None, output: PurePath | None = None) -> Writer:
    """The writer that is named, or else the one that the output's suffix shows, or else the board's."""
    names = [writer.name for writer in WRITERS]
    if name:
        if (known := same_word(name, names)) is None:
            raise UsageError(f"'{name}' is not a format that can be written; {choices(name, names)}")
        return WRITERS[names.index(known)]
    if output is None or not output.suffix:
        return WRITERS[0]
    matches = [(suffix, one) for one in WRITERS for suffix in one.suffixes if output.name.lower().endswith(suffix)]
    if not matches:
        raise UsageError(f"cannot tell a format from the name '{output.name}'; add --to and {choices('', names)}")
    return max(matches, key=lambda match: len(match[0]))[1]


def stem_of(output: PurePath, writer: Writer) -> str:
    """The output's name without the writer's suffix, or else without its last one."""
    own = [suffix for suffix in writer.suffixes if output.name.lower().endswith(suffix)]
    return (output.name[: -len(max(own, key=len))] if own else "") or output.stem
