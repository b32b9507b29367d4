"""A plain picture: a map with no walls, whose grid has to be given or found."""

import math
import re
from base64 import b64encode
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple
from unicodedata import normalize
from urllib.parse import unquote

from converter.errors import InputError
from converter.files.document import Document
from converter.files.pictures import art_in, has_shape
from converter.model.cells import Box, Point
from converter.model.notices import Notice
from converter.model.origin import Origin, PlainPicture, Source
from converter.model.scene import Picture, Scene
from converter.model.units import SQUARE_FT
from converter.options import ReadOptions

_NUMBER, _GAP = r"\d{1,3}(?:[.,]\d{1,2})?(?!\d)", r"[\s_.=-]*"
_FEET = r"(?:ft|feet|')"
_UNIT = rf'(?:{_GAP}(?:{_FEET}|inches|inch|in|"|squares|sq|cells|tiles|wide|w|high|h))?'
_TIMES_SIGN = r"[x*\u00d7\u0445\u2715\u2716]"
_TIMES = rf"(?:{_TIMES_SIGN}|by)"
# Each sits in a look-ahead, so that 'v2.30x20' gives 30 as well as 2.30.
_SIZES = (
    rf"(?<!\d)(?=(?P<across>{_NUMBER}){_UNIT}{_GAP}{_TIMES}{_GAP}[wh]?(?P<down>{_NUMBER})(?P<rest>.*))",
    rf"(?<!\d)(?=(?P<across>{_NUMBER}) ?w(?:ide)?,?{_GAP}(?P<down>{_NUMBER}) ?(?:h|tall)(?P<rest>))",
    rf"(?<!\d)(?=(?P<down>{_NUMBER}) ?h(?:igh)?,?{_GAP}(?P<across>{_NUMBER}) ?w(?P<rest>))",
    rf"(?=w(?:idth)?{_GAP}(?P<across>{_NUMBER}),?{_GAP}h(?:eight)?{_GAP}(?P<down>{_NUMBER})(?P<rest>.*))",
    rf"(?=h(?:eight)?{_GAP}(?P<down>{_NUMBER}),?{_GAP}w(?:idth)?{_GAP}(?P<across>{_NUMBER})(?P<rest>.*))",
)
_BARE_PAIR = r"(?<![\d.])(?=([1-9]\d{0,2}(?:\.\d)?)[\s_,\u2013-]+([1-9]\d{0,2}(?:\.\d)?)(?!\d|\s?p[xp]|\s?dpi))"
_DATE_OR_TIME = r"(?<!\d)((19|20)\d\d([-_. ]\d\d?){2}|(\d\d?[-_. ]){2}(19|20)\d\d|\d\d(-\d\d){2})(?!\d)"
_PER_CELL = r"(?:pp[isgct]|dpi)"
_CELL_PX = (
    rf"(?<!\d)([1-9]\d{{1,2}}){_GAP}{_PER_CELL}",
    rf"(?<![a-z]){_PER_CELL}{_GAP}([1-9]\d{{1,2}})(?!\d)",
    rf"(?<!\d)([1-9]\d{{1,2}}){_GAP}{_TIMES}{_GAP}\1{_GAP}(?:px|pixel)",
    rf"(?<!\d)(?<!\d{_TIMES_SIGN})([1-9]\d{{1,2}}){_GAP}(?:px|pixel)",
)
_SMALLEST_CELL_PX = 4  # a size that gives less is in pixels
_MOST_CELLS, _SMALLEST_SURE_CELL_PX = 200, 16  # and so is a larger one, unless its cells are this big
_LEAST_SURE_CELLS = 4  # along each side, since two small bare numbers are more often a level and a room
_FEWEST_CELLS_BY_PX = 3  # along each side, since '800px' is more often the picture's width
_MOST_STRETCH = 0.1  # a size that is further from the picture's shape is that of something else


class NamedSizes(NamedTuple):
    """All that a file's name may say of its grid. The picture decides among them."""

    stated: list[Point]  # in cells: 30x20
    hinted: list[Point]  # 30_20
    cells_px: list[int]  # 70ppi

    @classmethod
    def of(cls, stem: str) -> "NamedSizes":
        name = normalize("NFKC", unquote(stem)).casefold()
        stated = [size for form in _SIZES for match in re.finditer(form, name) for size in _readings(match)]
        hinted = [(float(a), float(b)) for a, b in re.findall(_BARE_PAIR, re.sub(_DATE_OR_TIME, "/", name))]
        return cls(stated, hinted, [int(px) for form in _CELL_PX for px in re.findall(form, name)])

    def cells(self, size_px: tuple[int, int]) -> Point | None:
        """Columns and rows: a size that has the picture's shape either way round, a cell's pixels, or a near size."""

        def is_in_cells(size: Point, is_sure: bool) -> bool:
            cell_px = max(size_px) / max(size)
            if is_sure and max(size) <= _MOST_CELLS:
                return cell_px >= _SMALLEST_CELL_PX
            return cell_px >= _SMALLEST_SURE_CELL_PX and min(size) >= _LEAST_SURE_CELLS

        def misfit(size: Point) -> float:
            return round(abs(math.log(size_px[0] / size[0] / (size_px[1] / size[1]))), 3)

        def best_first(sizes: list[Point]) -> list[Point]:
            either_way = (*sizes, *((rows, columns) for columns, rows in sizes))
            return sorted(either_way, key=lambda size: (round(size_px[0] / size[0]) not in self.cells_px, misfit(size)))

        stated = best_first([size for size in self.stated if is_in_cells(size, True)])
        hinted = best_first([size for size in self.hinted if is_in_cells(size, False)])
        choices = chain(
            (size for size in stated if has_shape(size_px, *size)),
            ((size_px[0] / px, size_px[1] / px) for px in self.cells_px if min(size_px) / px >= _FEWEST_CELLS_BY_PX),
            (size for size in hinted if has_shape(size_px, *size)),
            (size for size in stated if misfit(size) <= _MOST_STRETCH),
        )
        return next(choices, None)


def _readings(match: re.Match[str]) -> Iterator[Point]:
    """The last number with its decimals and without, since '30x20.2' may be a second version."""
    if re.match(rf"{_GAP}(px|pixel)", match["rest"]):
        return
    per_cell = SQUARE_FT if re.match(rf"{_GAP}{_FEET}(?![a-z])", match["rest"]) else 1
    across, down = (float(match[side].replace(",", ".")) for side in ("across", "down"))
    yield from ((across / per_cell, rows / per_cell) for rows in (down, down // 1) if min(across, rows) >= 1)


def read(document: Document, options: ReadOptions) -> Scene:
    """With no size, its longer side is 30 cells until the notes or `--cell` say more."""
    on_disk = document.file if document.data is None else None
    if (art := art_in(on_disk or document.read_bytes())) is None:
        raise InputError("is not a whole picture; save or copy it again")
    width, height = art.size_px
    size = options.size or NamedSizes.of(document.stem).cells(art.size_px)
    columns, rows = size or (30 * width / max(width, height), 30 * height / max(width, height))
    picture = PlainPicture(art.size_px, "flag" if options.size else "name" if size else None, art.content)
    warnings = []
    if not has_shape(art.size_px, columns, rows):
        message = f"The picture, {width} by {height} px, was stretched to {columns:g} by {rows:g} cells."
        warnings.append(Notice("picture-stretched", message, guess="grid"))
    return Scene(
        name=document.stem,
        extent=Box(0, 0, columns, rows),
        source=Source("picture"),
        scale="assumed",
        pixels_per_cell=width / columns,
        picture=Picture(on_disk.name) if on_disk else Picture(base64=b64encode(art.data).decode()),
        warnings=tuple(warnings),
        origin=Origin(plain_picture=picture),
    )
