"""Finding a font for a text.

Latin text is set in Bitstream Vera, which comes with ReportLab, so it looks the same on every computer.
Other scripts need one of the computer's own fonts.
"""

import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from itertools import groupby
from typing import NamedTuple

from PIL import ImageFont

# Windows, macOS and Linux in turn. Pillow looks for them in each system's font folders.
_SYSTEM_FONTS = (
    *("segoeui.ttf", "msyh.ttc", "YuGothM.ttc", "malgun.ttf", "Nirmala.ttf", "Nirmala.ttc", "LeelawUI.ttf"),
    *("seguisym.ttf", "Arial Unicode.ttf", "Hiragino Sans GB.ttc", "AppleSDGothicNeo.ttc"),
    *("DejaVuSans.ttf", "NotoSans-Regular.ttf", "NotoSansCJK-Regular.ttc", "wqy-microhei.ttc", "FreeSerif.ttf"),
)
_PROBE_PX = 64
_NO_SUCH_CHARACTER = "\U0010fffd"


class Run(NamedTuple):
    """A stretch of text that one font file can draw."""

    text: str
    font: str


def bundled_font(bold: bool) -> str:
    return str(files("reportlab") / "fonts" / ("VeraBd.ttf" if bold else "Vera.ttf"))


@lru_cache(maxsize=64)
def font_at(file: str, size_px: float) -> ImageFont.FreeTypeFont:
    # Not every Pillow has the shaping engine, so the bundled font does without it.
    is_bundled = file in (bundled_font(True), bundled_font(False))
    return ImageFont.truetype(file, size_px, layout_engine=ImageFont.Layout.BASIC if is_bundled else None)


def one_line(text: str, most: int = 200) -> str:
    """A user's text without line breaks or control characters, cut to a length."""
    spaced = "".join(" " if unicodedata.category(letter) in ("Cc", "Cs", "Cn") else letter for letter in text)
    line = " ".join(unicodedata.normalize("NFC", spaced).split())
    return line if len(line) <= most else line[: most - 1].rstrip() + "…"


def runs_of(text: str, bold: bool) -> list[Run]:
    """The text in one font if any has all of it. A letter that none has loses its accents, or becomes '?'."""
    if font := _font_for(text, bold):
        return [Run(text, font)]
    letters = "".join(letter if _font_for(letter, bold) else _stand_in(letter) for letter in text)
    by_font = groupby(letters, key=lambda letter: _font_for(letter, bold) or bundled_font(bold))
    return [Run("".join(run), font) for font, run in by_font]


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
