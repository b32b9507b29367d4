"""Foundry VTT scenes, versions 0.6 to 14. Each field is read by its shape, never by a version number."""

from converter import limits
from converter.files.document import Document
from converter.files.fields import Fields
from converter.model.scene import Origin, Picture, Scene
from converter.model.words import count_of, listed
from converter.readers.foundry.canvas import canvas_of
from converter.readers.foundry.levels import level_of
from converter.readers.foundry.lights import read_lights
from converter.readers.foundry.terrain import read_terrain
from converter.readers.foundry.tokens import read_tokens
from converter.readers.foundry.walls import read_walls
from converter.readers.options import ReadOptions

_DECORATIONS = {"tiles": "tile", "drawings": "drawing", "notes": "note", "sounds": "sound", "templates": "template"}


def read(document: Document, options: ReadOptions) -> Scene:
    top = Fields(document.value)
    if isinstance(top["walls"].value, list):
        limits.enforce(len(top["walls"].value), limits.WALLS, "walls")
    canvas = canvas_of(top)
    level = level_of(top, options.level)
    picture_path = level.picture or top.within("background", "src").text() or top["img"].text()
    _note_decorations(top)
    return Scene(
        name=top["name"].text().strip() or document.stem,
        extent=canvas.extent,
        source={"format": "foundry", "grid": canvas.grid} | ({"level": level.name} if level.name else {}),
        cell=canvas.cell,
        scale="stated" if canvas.scale_stated else "assumed",
        pixels_per_cell=canvas.cell_px,
        walls=tuple(read_walls(top, canvas, level)),
        areas=tuple(read_terrain(top, canvas, level)),
        lights=tuple(read_lights(top, canvas, level)),
        tokens=tuple(read_tokens(top, canvas, level)),
        picture=Picture(picture_path) if picture_path else None,
        warnings=tuple(top.notices),
        origin=Origin(foundry=document.value),
    )


def _note_decorations(top: Fields) -> None:
    counts = [
        count_of(len(top[key].value), noun)
        for key, noun in _DECORATIONS.items()
        if isinstance(top[key].value, list) and top[key].value
    ]
    if counts:
        message = f"Not part of a board, and kept only from Foundry to Foundry: {listed(counts)}."
        top.warn("decorations-ignored", message)
