"""Layers: marks that are switched on and off together, with their entries in the legend."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from converter.model.cells import Box, Point, corners
from converter.pictures import palette
from converter.pictures.marks import Fill, Mark, Polygon, Stroke
from converter.pictures.shapes import outlines

Part = TypeVar("Part")
Look = Callable[[Sequence[Part]], list[Mark]]  # how some lines, polygons or points of one kind are drawn

# The room for a sample in the legend, and the usual samples.
SWATCH = Box(0, 0, 1.6, 1)
SWATCH_MIDDLE: Point = (0.8, 0.5)
WHOLE_SWATCH: Polygon = [corners(SWATCH)]


class Key(NamedTuple):
    """One entry of the legend. Its marks lie in `SWATCH`."""

    meaning: str
    marks: Sequence[Mark]


class Layer(NamedTuple):
    name: str
    marks: Sequence[Mark] = ()
    keys: Sequence[Key] = ()


def keys_of(layers: Sequence[Layer]) -> list[Key]:
    """The legend for some layers, with each meaning once."""
    return list({key.meaning: key for layer in layers for key in layer.keys}.values())


def symbol(meaning: str, look: Look[Part], parts: Sequence[Part], sample: Part) -> Layer:
    """Some things of one kind, with a sample of them for the legend. It is empty if there are none."""
    return Layer("", look(parts), [Key(meaning, look([sample]))]) if parts else Layer("")


def joined(name: str, *layers: Layer) -> Layer:
    """One layer of several, the first of them lowest."""
    return Layer(name, [mark for layer in layers for mark in layer.marks], keys_of(layers))


def colour_key(meaning: str, colour: str, opacity: float = 1) -> Key:
    """The swatch has a rim, since its colour may be the paper's."""
    return Key(
        meaning, [Fill([WHOLE_SWATCH], colour, opacity), Stroke(outlines([WHOLE_SWATCH]), palette.FAINT_INK, 0.035)]
    )
