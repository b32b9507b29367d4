"""The chat command that Dungeon Alchemist exports for Roll20: a word, then JSON in picture pixels.

It follows DungeonAlchemistImporter in Roll20/roll20-api-scripts, and has not been tried on a real file.
"""

from collections.abc import Iterator

from converter.files.document import Document
from converter.files.fields import Fields
from converter.files.syntax import parse
from converter.model.cells import Box, Point, midpoint
from converter.model.lighting import Light
from converter.model.origin import Source
from converter.model.scene import Scene, Wall, WallKind
from converter.options import ReadOptions
from converter.readers.common import RGBA, colour_of, enforce_light_count, note_ignored_object, usable_radius
from converter.readers.signs import ALCHEMIST_COMMAND

_KINDS: dict[float, WallKind] = {0: "wall", 1: "door", 2: "window", 4: "window"}  # 4 is a see-through barrier
_OBJECT = 3


def read(document: Document, options: ReadOptions) -> Scene:
    command = ALCHEMIST_COMMAND.match(document.text)
    # Spaces in the command's place keep a syntax error's column true.
    top = Fields(parse(document.text[command.end() :].rjust(len(document.text))) if command else document.value)
    enforce_light_count(top["lights"])
    cell_px = top["pixelsPerTile"].positive()
    return Scene(
        name=document.stem,
        extent=Box(0, 0, *_size(top["grid"])),
        source=Source("dungeon-alchemist", top["version"].text("1")),
        scale="assumed",
        pixels_per_cell=cell_px,
        walls=tuple(_walls(top["walls"], cell_px, options)),
        lights=tuple(_light(entry, cell_px) for entry in top["lights"]),
        warnings=tuple(top.notices),
    )


def _size(grid: Fields) -> Point:
    if not isinstance(grid.value, str):
        return grid["x"].positive(), grid["y"].positive()
    sizes = [size.positive() for size in Fields(grid.value.split(), grid.path)]
    if len(sizes) != 2:
        raise grid.error("should be the map's width and height in cells, like '30 20'")
    return sizes[0], sizes[1]


def _point(pixels: Fields, cell_px: float) -> Point:
    x, y = pixels.point()
    return x / cell_px, y / cell_px


def _walls(entries: Fields, cell_px: float, options: ReadOptions) -> Iterator[Wall]:
    for entry in entries:
        # The picture is in perspective: a wall's foot is on the grid, and its top leans outwards.
        ends = entry["wall3D"]["p1"], entry["wall3D"]["p2"]
        a, b = (_point(end["bottom"] or end["top"], cell_px) for end in ends)
        number = entry["type"].number(0)
        if a == b:
            entry.warn("wall-without-ends", "A wall without length was left out.")
        elif number != _OBJECT:
            if number not in _KINDS:
                entry.warn("unknown-wall-value", "A wall of an unknown type was read as a plain wall.", midpoint(a, b))
            kind = _KINDS.get(number, "wall")
            yield Wall(a, b, kind, open=kind == "door" and entry["open"].flag())
        elif options.objects == "ignore":
            note_ignored_object(entry)
        else:
            yield Wall(a, b, options.objects, object=True)


def _light(entry: Fields, cell_px: float) -> Light:
    radius = usable_radius(entry["range"].number(0), entry.notices) / cell_px
    return Light(
        at=_point(entry["position"], cell_px),
        bright=radius / 2,
        dim=radius,
        color=colour_of(entry["color"].text(), RGBA),
        intensity=max(entry["intensity"].number(1), 0),
    )
