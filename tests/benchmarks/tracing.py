"""Tracing a picture of 4,000 by 3,000 beside converting it to a PNG: `python -m tests.benchmarks tracing`."""

from itertools import product

from PIL import Image, ImageDraw

SIZE_PX = 4000, 3000


def rooms(cell_px):
    """A mottled floor with grid lines, and a room with a door every ten cells."""
    mottle = Image.effect_noise((SIZE_PX[0] // 8, SIZE_PX[1] // 8), 12).resize(SIZE_PX)
    image = Image.blend(mottle.convert("RGB"), Image.new("RGB", SIZE_PX, "tan"), 0.5)
    pen, (across, down) = ImageDraw.Draw(image), (range(0, px, cell_px) for px in SIZE_PX)
    for line in (*((x, 0, x, SIZE_PX[1]) for x in across), *((0, y, SIZE_PX[0], y) for y in down)):
        pen.line(line, "dimgrey")
    for x, y in product(across[1::10], down[1::10]):
        pen.rectangle((x, y, x + 8 * cell_px, y + 7 * cell_px), outline="black", width=cell_px // 5)
        pen.rectangle((x + cell_px, y, x + 2 * cell_px, y + cell_px // 5), "sienna")
    return image


def tracing_against_drawing(folder):
    from tests.benchmarks.__main__ import compared, row, vttgrid

    for cell_px in (100, 50, 25):
        rooms(cell_px).save(file := folder / "map.jpg", quality=90)
        drawing = vttgrid("convert", file, "--cell", f"{cell_px}px", "-o", folder / "map.png", "--force")
        title = f"Tracing 4,000 by 3,000 px in cells of {cell_px}, against converting it to a PNG"
        row(title, *compared(vttgrid("trace", file, "--json"), drawing, 3), "10x time, 1,500 MB", memory=True)
