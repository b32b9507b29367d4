"""Painting marks on PDF pages, each with only the marks that touch it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from itertools import compress
from typing import Final

import numpy as np
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.pdfgen.pathobject import PDFPathObject

from converter.model.cells import Box, Point, corners, grown
from converter.pictures.lettering import bundled_font, runs_of, text_width
from converter.pictures.marks import (
    BASELINE_DROP,
    HALO_WIDTH,
    Discs,
    Fill,
    Labels,
    Line,
    Mark,
    Stroke,
    parts_of,
    with_parts,
)
from converter.pictures.pixels import paint_labels
from converter.pictures.shapes import around, bounds_of, hatch_lines
from converter.pictures.sheet import Backdrop

POINTS_PER_INCH = 72
_FONTS = {False: "vttgrid-regular", True: "vttgrid-bold"}
_ART = "art"
_ROUND = 1
_STROKE_TEXT: Final = 1
_LETTER_PX = 64


class PdfPainter:
    """Pages whose y runs down, as the drawing's does."""

    def __init__(self, page_in: tuple[float, float], title: str) -> None:
        for bold, name in _FONTS.items():
            if name not in pdfmetrics.getRegisteredFontNames():
                pdfmetrics.registerFont(TTFont(name, bundled_font(bold)))
        self._buffer, self._height_in = BytesIO(), page_in[1]
        size = page_in[0] * POINTS_PER_INCH, page_in[1] * POINTS_PER_INCH
        self._canvas = Canvas(self._buffer, size, invariant=True, pageCompression=True)
        self._canvas.setTitle(title)
        self._canvas.setCreator("vttgrid")
        self._canvas.setViewerPreference("PrintScaling", "None")

    def end_page(self) -> None:
        self._canvas.showPage()

    def finished(self) -> bytes:
        self._canvas.save()
        return self._buffer.getvalue()

    @contextmanager
    def showing(self, box: Box, corner_in: Point, inches_per_unit: float) -> Iterator[None]:
        """Put a box of the drawing on the page, with its top-left at this corner, and hide what lies outside it."""
        canvas, scale = self._canvas, inches_per_unit * POINTS_PER_INCH
        with self._saved():
            canvas.translate(corner_in[0] * POINTS_PER_INCH, (self._height_in - corner_in[1]) * POINTS_PER_INCH)
            canvas.scale(scale, -scale)
            canvas.translate(-box.left, -box.top)
            canvas.clipPath(self._path([corners(box)]), stroke=0)
            canvas.setLineCap(_ROUND)
            canvas.setLineJoin(_ROUND)
            yield

    def paint_art(self, backdrop: Backdrop) -> None:
        """The art is stored once, however many pages show it."""
        canvas = self._canvas
        if not canvas.hasForm(_ART):
            canvas.beginForm(_ART, *map(round, grown(backdrop.box, 1)))
            self._image(ImageReader(BytesIO(backdrop.jpeg())), backdrop.box)
            canvas.endForm()
        canvas.doForm(_ART)

    def paint(self, marks: Iterable[Mark], window: Box) -> None:
        """Patterns are drawn only across `window`."""
        for mark in marks:
            with self._saved():
                match mark:
                    case Fill():
                        self._fill(mark, window)
                    case Stroke():
                        self._stroke(mark)
                    case Discs():
                        self._canvas.setFillColor(mark.colour)
                        for x, y in mark.centres:
                            self._canvas.circle(x, y, mark.radius, stroke=0, fill=1)
                    case Labels():
                        for at, text in mark.texts:
                            self._label(mark, at, text)

    @contextmanager
    def _saved(self) -> Iterator[None]:
        self._canvas.saveState()
        yield
        self._canvas.restoreState()

    def _path(self, lines: Iterable[Line]) -> PDFPathObject:
        path = self._canvas.beginPath()
        for first, *rest in lines:
            path.moveTo(*first)
            for point in rest:
                path.lineTo(*point)
        return path

    def _fill(self, fill: Fill, window: Box) -> None:
        """ReportLab fills and clips by the even-odd rule, which leaves holes empty."""
        rings = [ring for polygon in fill.polygons for ring in polygon]
        if not rings:
            return
        if fill.hatch:
            self._canvas.clipPath(self._path(rings), stroke=0)
            lines, dash = hatch_lines(fill.hatch, window)
            self._stroke(Stroke(lines, fill.colour, fill.hatch.width, fill.opacity, dash))
        else:
            self._canvas.setFillColor(fill.colour, fill.opacity)
            self._canvas.drawPath(self._path(rings), stroke=0, fill=1)

    def _stroke(self, stroke: Stroke) -> None:
        if stroke.lines:
            self._canvas.setStrokeColor(stroke.colour, stroke.opacity)
            self._canvas.setLineWidth(stroke.width)
            self._canvas.setDash(list(stroke.dash or ()))
            self._canvas.drawPath(self._path(stroke.lines))

    def _label(self, labels: Labels, at: Point, text: str) -> None:
        runs = runs_of(text, labels.bold)
        if any(run.font != bundled_font(labels.bold) for run in runs):
            self._pictured_label(labels, at, text)
            return
        canvas = self._canvas
        write = canvas.drawCentredString if labels.centred else canvas.drawString
        with self._saved():
            canvas.translate(at[0], at[1] + labels.size * BASELINE_DROP)
            canvas.scale(labels.size / _LETTER_PX, -labels.size / _LETTER_PX)
            canvas.setFont(_FONTS[labels.bold], _LETTER_PX)
            if labels.halo:
                with self._saved():
                    canvas.setStrokeColor(labels.halo)
                    canvas.setLineWidth(2 * HALO_WIDTH * _LETTER_PX)
                    write(0, 0, runs[0].text, mode=_STROKE_TEXT)
            canvas.setFillColor(labels.colour)
            write(0, 0, runs[0].text)

    def _pictured_label(self, labels: Labels, at: Point, text: str) -> None:
        """ReportLab cannot embed every kind of font or join Arabic letters, so Pillow draws other scripts."""
        width, height = round(text_width(text, 1.3 * _LETTER_PX, labels.bold)) + _LETTER_PX, 2 * _LETTER_PX
        anchor = width / 2 if labels.centred else _LETTER_PX / 2, height / 2
        picture = Image.new("RGBA", (width, height), (labels.halo or labels.colour) + "00")
        paint_labels(picture, labels._replace(texts=[(anchor, text)], size=_LETTER_PX))
        scale = labels.size / _LETTER_PX
        left, top = at[0] - anchor[0] * scale, at[1] - anchor[1] * scale
        self._image(ImageReader(picture), Box(left, top, left + width * scale, top + height * scale))

    def _image(self, image: ImageReader, box: Box) -> None:
        with self._saved():
            self._canvas.translate(box.left, box.bottom)
            self._canvas.scale(1, -1)
            self._canvas.drawImage(image, 0, 0, box.width, box.height, mask="auto")


class MarkIndex:
    """Finds the parts of some marks that touch a window."""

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
            return [around(centre, mark.radius) for centre in mark.centres]
        case Labels():
            return [around(at, text_width(text, mark.size) + mark.size) for at, text in mark.texts]
