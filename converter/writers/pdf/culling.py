"""Giving each page only the marks that touch it."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from converter.drawing.fonts import text_width
from converter.drawing.marks import Discs, Fill, Labels, Mark, Stroke, parts_of, with_parts
from converter.drawing.shapes import bounds_of, grown
from converter.model.scene import Box


class MarkIndex:
    def __init__(self, marks: Sequence[Mark]) -> None:
        self._marks = [(mark, np.array(_boxes(mark)).reshape(-1, 4).T) for mark in marks]

    def touching(self, window: Box) -> Iterator[Mark]:
        for mark, (left, top, right, bottom) in self._marks:
            touches = (left <= window.right) & (right >= window.left) & (top <= window.bottom) & (bottom >= window.top)
            if touches.any():
                yield with_parts(mark, list(compress(parts_of(mark), touches)))


def _boxes(mark: Mark) -> list[Box]:
    match mark:
        case Fill():
            return [bounds_of(polygon[:1]) for polygon in mark.polygons]
        case Stroke():
            return [grown(bounds_of([line]), mark.width) for line in mark.lines]
        case Discs():
            return [grown(Box(*centre, *centre), mark.radius) for centre in mark.centres]
        case Labels():
            return [grown(Box(*at, *at), text_width(text, mark.size) + mark.size) for at, text in mark.texts]
