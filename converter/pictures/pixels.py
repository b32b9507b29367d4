"""The drawing in pixels. Pillow has no smooth edges, so each shape is drawn large as a mask and then shrunk."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
from PIL import Image, ImageChops, ImageDraw

from converter import progress
from converter.files.pictures import marked
from converter.model.cells import Box, Point, corners, grown
from converter.model.notices import Notice
from converter.pictures import palette
from converter.pictures.lettering import font_at, runs_of
from converter.pictures.marks import (
    BASELINE_DROP,
    HALO_WIDTH,
    Dash,
    Discs,
    Fill,
    Hatch,
    Labels,
    Line,
    Mark,
    Polygon,
    Stroke,
)
from converter.pictures.shapes import around, bounds_of, hatch_lines
from converter.pictures.sheet import Sheet, font_warnings, sheet_for
from converter.writers import Rendered, Request

_MASK_PIXELS = 30_000_000
_MOST_ZOOM = 4
_FINEST_PATTERN_PX = 3
_SMALLEST_TEXT_PX = 4


def render(request: Request, suffix: str = ".png") -> Rendered:
    warnings: list[Notice] = []
    sheet, cell_px = sheet_for(request, 1, warnings)
    progress.report("drawing")
    data = marked(painted(sheet, cell_px), "drawing", suffix)
    return Rendered(data, warnings=(*warnings, *font_warnings(sheet.marks, sheet.title)))


render_jpeg, render_webp = partial(render, suffix=".jpg"), partial(render, suffix=".webp")


def painted(sheet: Sheet, cell_px: float) -> Image.Image:
    painter = PixelPainter(sheet.box, cell_px)
    painter.paint(Fill([[corners(box)] for box in sheet.maps], palette.FLOOR))
    for art, box in sheet.backdrops:
        left, top, right, bottom = (round(value) for corner in corners(box)[::2] for value in painter.pixel(corner))
        size = max(right - left, 1), max(bottom - top, 1)
        painter.image.paste(art.resize(size, Image.Resampling.BICUBIC), (left, top))
    for mark in sheet.marks:
        painter.paint(mark)
    return painter.image


class PixelPainter:
    def __init__(self, box: Box, cell_px: float) -> None:
        self.cell_px = cell_px
        # Whole pixels, so that every grid line is drawn alike.
        self.origin = math.ceil(-box.left * cell_px), math.ceil(-box.top * cell_px)
        width, height = self.pixel((box.right, box.bottom))
        self.image = Image.new("RGB", (math.ceil(width), math.ceil(height)), palette.WHITE)

    def pixel(self, point: Point) -> Point:
        return self.origin[0] + point[0] * self.cell_px, self.origin[1] + point[1] * self.cell_px

    def paint(self, mark: Mark) -> None:
        match mark:
            case Labels():
                placed = [(self.pixel(at), text) for at, text in mark.texts]
                paint_labels(self.image, mark._replace(texts=placed, size=mark.size * self.cell_px))
            case Discs():
                self.paint(Stroke([[centre] for centre in mark.centres], mark.colour, 2 * mark.radius))
            case Stroke() if mask := self._mask(mark.lines, mark.width):
                mask.stroke(mark.lines, mark.width, mark.dash)
                mask.print_on(self.image, mark.colour, mark.opacity)
            case Fill() if mask := self._mask([polygon[0] for polygon in mark.polygons], 0):
                self._fill(mask, mark)

    def _fill(self, mask: "Mask", mark: Fill) -> None:
        mask.fill(mark.polygons)
        hatch, opacity = mark.hatch, mark.opacity
        if hatch and hatch.spacing * self.cell_px < _FINEST_PATTERN_PX:
            opacity *= hatch.width / hatch.spacing
        elif hatch:
            pattern = self._pattern(hatch, mask, bounds_of(polygon[0] for polygon in mark.polygons))
            mask.image = ImageChops.darker(mask.image, pattern)
        mask.print_on(self.image, mark.colour, opacity)

    def _pattern(self, hatch: Hatch, mask: "Mask", box: Box) -> Image.Image:
        """A hatch across a box, the size of a mask. One that is alike in every cell is drawn once and repeated."""
        is_upright = all(angle % 90 == 0 for angle in hatch.angles)
        if not (is_upright and (1 / hatch.spacing).is_integer() and float(self.cell_px).is_integer()):
            return Mask(self, mask.window, mask.zoom).hatched(hatch, box)
        (left, top), side = mask.window[:2], int(self.cell_px)
        corner = (left - self.origin[0]) / side, (top - self.origin[1]) / side
        finer = _MOST_ZOOM // mask.zoom  # one cell can be drawn large even where the whole mask cannot
        one_cell = Mask(self, (left, top, left + side, top + side), mask.zoom * finer)
        tile = one_cell.hatched(hatch, around(corner, 2)).reduce(finer)
        more = (0, max(mask.image.height - tile.height, 0)), (0, max(mask.image.width - tile.width, 0))
        return Image.fromarray(np.pad(np.asarray(tile), more, "wrap")).crop((0, 0, *mask.image.size))

    def _mask(self, lines: Sequence[Line], width: float) -> "Mask | None":
        """A mask for the part of the picture that some lines touch, if any."""
        if not lines:
            return None
        (left, top), (right, bottom) = map(self.pixel, corners(grown(bounds_of(lines), width))[::2])
        left, top = max(math.floor(left) - 1, 0), max(math.floor(top) - 1, 0)
        right, bottom = min(math.ceil(right) + 1, self.image.width), min(math.ceil(bottom) + 1, self.image.height)
        if left >= right or top >= bottom:
            return None
        zoom = math.isqrt(_MASK_PIXELS // ((right - left) * (bottom - top)))
        return Mask(self, (left, top, right, bottom), min(max(zoom, 1), _MOST_ZOOM))


class Mask:
    """An enlarged stencil for a window of the picture. It takes cells."""

    def __init__(self, painter: PixelPainter, window: tuple[int, int, int, int], zoom: int) -> None:
        left, top, right, bottom = self.window = window
        self.zoom, self.scale = zoom, painter.cell_px * zoom
        self.origin = (painter.origin[0] - left) * self.zoom, (painter.origin[1] - top) * self.zoom
        self.image = Image.new("L", ((right - left) * self.zoom, (bottom - top) * self.zoom))
        self.pen = ImageDraw.Draw(self.image)

    def fill(self, polygons: Sequence[Polygon]) -> None:
        for outline, *holes in polygons:
            self.pen.polygon(self._pixels(outline), fill=255)
            for hole in holes:
                self.pen.polygon(self._pixels(hole), fill=0)

    def stroke(self, lines: Sequence[Line], width: float, dash: Dash | None) -> None:
        if dash and sum(dash) * self.scale >= _FINEST_PATTERN_PX * self.zoom:
            lines = [piece for line in lines for piece in _dashes(line, dash)]
        width_px = max(round(width * self.scale), self.zoom)
        radius = (width_px - 1) / 2
        for points in map(self._pixels, lines):
            self.pen.line(points, fill=255, width=width_px)
            for x, y in points if width_px > 2 else ():
                self.pen.ellipse((x - radius, y - radius, x + radius, y + radius), fill=255)

    def hatched(self, hatch: Hatch, box: Box) -> Image.Image:
        lines, dash = hatch_lines(hatch, box)
        self.stroke(lines, hatch.width, dash)
        return self.image

    def print_on(self, picture: Image.Image, colour: str, opacity: float) -> None:
        stencil = self.image.reduce(self.zoom)
        picture.paste(colour, self.window, stencil.point([round(level * opacity) for level in range(256)]))

    def _pixels(self, line: Line) -> list[Point]:
        return [(self.origin[0] + x * self.scale, self.origin[1] + y * self.scale) for x, y in line]


def _dashes(line: Line, dash: Dash) -> Iterator[Line]:
    reached = np.cumsum([0, *(math.dist(a, b) for a, b in pairwise(line))])
    starts = np.arange(0, reached[-1] + 1e-9, sum(dash))
    along = np.stack([starts, starts + dash[0]], axis=1)
    xs, ys = (np.interp(along, reached, values).tolist() for values in zip(*line, strict=True))
    return (list(zip(x, y, strict=True)) for x, y in zip(xs, ys, strict=True))


def paint_labels(image: Image.Image, labels: Labels) -> None:
    """Paint labels whose places and size are in pixels. Those too small to read are left out."""
    if labels.size < _SMALLEST_TEXT_PX:
        return
    pen = ImageDraw.Draw(image)
    halo_px = max(round(labels.size * HALO_WIDTH), 1) if labels.halo else 0
    for (x, y), text in labels.texts:
        runs = [(run.text, font_at(run.font, labels.size)) for run in runs_of(text, labels.bold)]
        if labels.centred:
            x -= sum(font.getlength(letters) for letters, font in runs) / 2
        baseline = round(y + labels.size * BASELINE_DROP)
        for letters, font in runs:
            pen.text((x, baseline), letters, labels.colour, font, "ls", stroke_width=halo_px, stroke_fill=labels.halo)
            x += font.getlength(letters)
