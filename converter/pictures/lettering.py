"""Text on a picture: finding a font for it, and room for it on the map.

Latin text is set in Bitstream Vera, which comes with ReportLab, so it looks the same on every computer.
Other scripts need one of the computer's own fonts.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from importlib.resources import files
from itertools import groupby
from typing import NamedTuple

from PIL import ImageFont

from converter.model.cells import Box, Point, grown
from converter.model.units import Length

# Windows, macOS and Linux in turn. Pillow looks for them in each system's font folders.
_SYSTEM_FONTS = (
    *("segoeui.ttf", "msyh.ttc", "YuGothM.ttc", "malgun.ttf", "Nirmala.ttf", "Nirmala.ttc", "LeelawUI.ttf"),
    *("seguisym.ttf", "Arial Unicode.ttf", "Hiragino Sans GB.ttc", "AppleSDGothicNeo.ttc"),
    *("DejaVuSans.ttf", "NotoSans-Regular.ttf", "NotoSansCJK-Regular.ttc", "wqy-microhei.ttc", "FreeSerif.ttf"),
)
_PROBE_PX = 64
_NO_SUCH_CHARACTER = "\U0010fffd"

_LINE_HEIGHT, _PADDING = 1.2, 0.1  # in text sizes
_CENTRES_TRIED = 12

Placed = list[tuple[Point, str]]


class FontRun(NamedTuple):
    """A stretch of text that one font file can draw."""

    text: str
    font: str


@cache
def bundled_font(bold: bool) -> str:
    return str(files("reportlab") / "fonts" / ("VeraBd.ttf" if bold else "Vera.ttf"))


@lru_cache(maxsize=64)
def font_at(file: str, size_px: float) -> ImageFont.FreeTypeFont:
    # Not every Pillow has the shaping engine, so the bundled font does without it.
    is_bundled = file in (bundled_font(True), bundled_font(False))
    return ImageFont.truetype(file, size_px, layout_engine=ImageFont.Layout.BASIC if is_bundled else None)


def height_words(cells: float, cell: Length) -> str:
    """'+10 ft'."""
    return f"{'+' if cells > 0 else ''}{Length(cells * cell.size, one_line(cell.unit, 12))}"


def one_line(text: str, most: int = 200) -> str:
    """A user's text without line breaks or control characters, cut to a length."""
    spaced = "".join(" " if unicodedata.category(letter) in ("Cc", "Cs", "Cn") else letter for letter in text)
    line = " ".join(unicodedata.normalize("NFC", spaced).split())
    return line if len(line) <= most else line[: most - 1].rstrip() + "…"


def runs_of(text: str, bold: bool) -> list[FontRun]:
    """The text in one font if any has all of it. A letter that none has loses its accents, or becomes '?'."""
    if font := _font_for(text, bold):
        return [FontRun(text, font)]
    letters = "".join(letter if _font_for(letter, bold) else _stand_in(letter) for letter in text)
    by_font = groupby(letters, key=lambda letter: _font_for(letter, bold) or bundled_font(bold))
    return [FontRun("".join(run), font) for font, run in by_font]


def can_draw(text: str) -> bool:
    return all(_font_for(letter, bold=False) for letter in text)


def text_width(text: str, size: float, bold: bool = False) -> float:
    """The room to leave for a text. It ignores the computer's own fonts, so that a layout is the same everywhere."""
    return size * sum(_advance(letter, bold) for letter in text)


@cache
def _advance(letter: str, bold: bool) -> float:
    if _has(bundled_font(bold), letter):
        return font_at(bundled_font(bold), _PROBE_PX).getlength(letter) / _PROBE_PX
    return 1 if unicodedata.east_asian_width(letter) in "WF" else 0.7


def _stand_in(letter: str) -> str:
    if unicodedata.category(letter) in ("Mn", "Cf"):
        return ""
    return unicodedata.normalize("NFKD", letter).encode("ascii", "ignore").decode() or "?"


def _font_for(text: str, bold: bool) -> str | None:
    return next((file for file in _font_files(bold) if all(_has(file, letter) for letter in text)), None)


def _font_files(bold: bool) -> Iterator[str]:
    yield bundled_font(bold)
    yield from filter(None, map(_installed, _SYSTEM_FONTS))


@cache
def _installed(name: str) -> str | None:
    try:
        return str(ImageFont.truetype(name).path)
    except OSError:
        return None


@cache
def _has(file: str, letter: str) -> bool:
    """A font draws the same box for every character that it lacks."""
    font = font_at(file, _PROBE_PX)
    return letter == " " or bytes(font.getmask(letter)) != bytes(font.getmask(_NO_SUCH_CHARACTER))


@dataclass
class Lettering:
    """The room that is left for labels. `size` is that of an ordinary one."""

    board: Box
    size: float
    taken: list[Box] = field(default_factory=list)  # by labels, and by what they should not cover
    written: list[Box] = field(default_factory=list)  # by the letters of labels

    def copy(self) -> "Lettering":
        return replace(self, taken=list(self.taken), written=list(self.written))

    def at(self, lines: Sequence[str], spots: Iterable[Point]) -> Placed:
        """Claim the first of the spots that has room for some lines of text. With no room, nothing is placed."""
        width, height = self._measured(lines)
        for x, y in spots:
            left = max(min(x - width / 2, self.board.right - width), self.board.left)
            top = max(min(y - height / 2, self.board.bottom - height), self.board.top)
            box = Box(left, top, left + width, top + height)
            if not any(_overlap(box, other) for other in self.taken):
                self.taken.append(box)
                self.written.append(grown(box, -self.size * _PADDING))
                step = height / len(lines)
                return [((left + width / 2, top + (index + 0.5) * step), line) for index, line in enumerate(lines)]
        return []

    def beside(self, lines: Sequence[str], centres: Sequence[Point], radius: float) -> Placed:
        """Claim room below, above or to one side of the first of some round things that has any."""
        width, height = self._measured(lines)
        return self.at(lines, _around(centres[:_CENTRES_TRIED], radius + width / 2, radius + height / 2))

    def covers(self, box: Box) -> bool:
        """Whether a label has been written over any of it."""
        return any(_overlap(box, other) for other in self.written)

    def _measured(self, lines: Sequence[str]) -> tuple[float, float]:
        width = max(text_width(line, self.size, bold=True) for line in lines)
        return width + self.size * 2 * _PADDING, len(lines) * self.size * _LINE_HEIGHT


def _around(centres: Iterable[Point], across: float, down: float) -> Iterator[Point]:
    for x, y in centres:
        for right, below in ((0, 1), (0, -1), (1, 0), (-1, 0), (0.6, 1), (-0.6, 1), (0.6, -1), (-0.6, -1)):
            yield x + right * across, y + below * down


def _overlap(one: Box, other: Box) -> bool:
    return one.left < other.right and other.left < one.right and one.top < other.bottom and other.top < one.bottom
