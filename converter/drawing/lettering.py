"""Placing labels on the map so that they stay on it and off each other."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from converter.drawing.fonts import text_width
from converter.model.cells import Point
from converter.model.scene import Box

_LINE_HEIGHT = 1.2
_CENTRES_TRIED = 12

Placed = list[tuple[Point, str]]


@dataclass
class Lettering:
    """The room that is left for labels. `size` is that of an ordinary one."""

    board: Box
    size: float
    taken: list[Box] = field(default_factory=list)

    def copy(self) -> "Lettering":
        return replace(self, taken=list(self.taken))

    def at(self, lines: Sequence[str], spots: Iterable[Point]) -> Placed:
        """Claim the first of the spots that has room for some lines of text. With no room, nothing is placed."""
        width, height = self._measured(lines)
        for x, y in spots:
            left = max(min(x - width / 2, self.board.right - width), self.board.left)
            top = max(min(y - height / 2, self.board.bottom - height), self.board.top)
            box = Box(left, top, left + width, top + height)
            if not any(_overlap(box, other) for other in self.taken):
                self.taken.append(box)
                step = height / len(lines)
                return [((left + width / 2, top + (index + 0.5) * step), line) for index, line in enumerate(lines)]
        return []

    def beside(self, lines: Sequence[str], centres: Sequence[Point], radius: float) -> Placed:
        """Claim room below, above or to one side of the first of some round things that has any."""
        width, height = self._measured(lines)
        return self.at(lines, _around(centres[:_CENTRES_TRIED], radius + width / 2, radius + height / 2))

    def _measured(self, lines: Sequence[str]) -> tuple[float, float]:
        width = max(text_width(line, self.size, bold=True) for line in lines)
        return width + self.size * 0.2, len(lines) * self.size * _LINE_HEIGHT


def _around(centres: Iterable[Point], across: float, down: float) -> Iterator[Point]:
    for x, y in centres:
        for right, below in ((0, 1), (0, -1), (1, 0), (-1, 0), (0.6, 1), (-0.6, 1), (0.6, -1), (-0.6, -1)):
            yield x + right * across, y + below * down


def _overlap(one: Box, other: Box) -> bool:
    return one.left < other.right and other.left < one.right and one.top < other.bottom and other.top < one.bottom
