"""Painting labels with Pillow."""

from PIL import Image, ImageDraw

from converter.drawing.fonts import font_at, runs_of
from converter.drawing.marks import BASELINE_DROP, HALO_WIDTH, Labels

_SMALLEST_PX = 4


def paint_labels(image: Image.Image, labels: Labels) -> None:
    """Paint labels whose places and size are in pixels. Those too small to read are left out."""
    if labels.size < _SMALLEST_PX:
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
