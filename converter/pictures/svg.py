"""The drawing as SVG. The prep sheet is built from the same elements."""

from base64 import b64encode
from collections.abc import Iterable
from html import escape
from itertools import pairwise

from converter.model.cells import Box, corners
from converter.model.notices import Notice
from converter.model.words import plain
from converter.pictures import palette
from converter.pictures.lettering import one_line
from converter.pictures.marks import BASELINE_DROP, HALO_WIDTH, Discs, Fill, Hatch, Labels, Line, Mark, Stroke, parts_of
from converter.pictures.sheet import Backdrop, sheet_for
from converter.writers import Rendered, Request

# Browsers set very small type badly, so a cell is many units.
UNITS_PER_CELL = 100
ART_ZOOM = 2.5  # how far a reader can zoom in before the art blurs
ROOT_STYLE = (
    "font-family=\"'Bitstream Vera Sans', 'DejaVu Sans', Verdana, sans-serif\" "
    'stroke-linecap="round" stroke-linejoin="round" fill-rule="evenodd"'
)


def render(request: Request) -> Rendered:
    warnings: list[Notice] = []
    sheet, cell_px = sheet_for(request, 1 if request.options.cell_px else ART_ZOOM, warnings)
    pen = SvgPen()
    floor = pen.elements([Fill([[corners(box)] for box in sheet.maps], palette.FLOOR)])
    marks = pen.elements(sheet.marks)  # before the definitions, which are of the patterns that these use
    size = f'width="{round(sheet.box.width * cell_px)}" height="{round(sheet.box.height * cell_px)}"'
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'{size} viewBox="{view_box(sheet.box)}" {ROOT_STYLE}>',
        f"<title>{escape(one_line(sheet.title))}</title>",
        pen.definitions(),
        floor,
        *map(image_element, sheet.backdrops),
        marks,
        "</svg>\n",
    ]
    return Rendered("\n".join(filter(None, parts)).encode(), warnings=tuple(warnings))


def view_box(box: Box) -> str:
    return " ".join(map(_units, (box.left, box.top, box.width, box.height)))


def data_address(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"


def image_element(backdrop: Backdrop) -> str:
    box = backdrop.box
    place = f'x="{_units(box.left)}" y="{_units(box.top)}" width="{_units(box.width)}" height="{_units(box.height)}"'
    return f'<image {place} preserveAspectRatio="none" xlink:href="{data_address(backdrop.jpeg())}"/>'


class SvgPen:
    """Turns marks into elements, and remembers the patterns that they refer to."""

    def __init__(self) -> None:
        self._patterns: dict[tuple[Hatch, int, str], str] = {}

    def elements(self, marks: Iterable[Mark]) -> str:
        return "\n".join(self._element(mark) for mark in marks if parts_of(mark))

    def definitions(self) -> str:
        """The patterns used so far."""
        return "<defs>" + "".join(_pattern(name, *look) for look, name in self._patterns.items()) + "</defs>"

    def _element(self, mark: Mark) -> str:
        match mark:
            case Fill():
                path = "".join(_path(ring) + "z" for polygon in mark.polygons for ring in polygon)
                paints = self._paints(mark)
                return "".join(f'<path fill="{paint}"{_opacity(mark.opacity)} d="{path}"/>' for paint in paints)
            case Stroke():
                dash = f' stroke-dasharray="{" ".join(map(_units, mark.dash))}"' if mark.dash else ""
                look = f'stroke="{mark.colour}" stroke-width="{_units(mark.width)}"{dash}{_opacity(mark.opacity)}'
                return f'<path fill="none" {look} d="{"".join(map(_path, mark.lines))}"/>'
            case Discs():
                radius = _units(mark.radius)
                discs = (f'<circle cx="{_units(x)}" cy="{_units(y)}" r="{radius}"/>' for x, y in mark.centres)
                return f'<g fill="{mark.colour}">{"".join(discs)}</g>'
            case Labels():
                return _labels(mark)

    def _paints(self, fill: Fill) -> list[str]:
        if fill.hatch is None:
            return [fill.colour]
        looks = [(fill.hatch, angle, fill.colour) for angle in fill.hatch.angles]
        return [f"url(#{self._patterns.setdefault(look, f'hatch-{len(self._patterns)}')})" for look in looks]


def _pattern(name: str, hatch: Hatch, angle: int, colour: str) -> str:
    side, middle = _units(hatch.spacing), hatch.spacing / 2
    half = hatch.spacing if hatch.dash is None else hatch.dash / 2
    line = f"M{_units(middle - half)} {_units(middle)}H{_units(middle + half)}"
    return (
        f'<pattern id="{name}" width="{side}" height="{side}" patternUnits="userSpaceOnUse" '
        f'patternTransform="rotate({angle})"><path d="{line}" stroke="{colour}" stroke-linecap="round" '
        f'stroke-width="{_units(hatch.width)}"/></pattern>'
    )


def _labels(labels: Labels) -> str:
    look = f'font-size="{_units(labels.size)}"'
    look += ' font-weight="bold"' if labels.bold else ""
    look += ' text-anchor="middle"' if labels.centred else ""
    if labels.halo:
        look += f' stroke="{labels.halo}" stroke-width="{_units(2 * HALO_WIDTH * labels.size)}" paint-order="stroke"'
    drop = labels.size * BASELINE_DROP
    texts = (f'<text x="{_units(x)}" y="{_units(y + drop)}">{escape(text)}</text>' for (x, y), text in labels.texts)
    return f'<g fill="{labels.colour}" {look}>{"".join(texts)}</g>'


def _path(line: Line) -> str:
    """Steps between whole units, which are short to write and add up without drift."""
    points = [(round(x * UNITS_PER_CELL), round(y * UNITS_PER_CELL)) for x, y in line]
    steps = ((x - last_x, y - last_y) for (last_x, last_y), (x, y) in pairwise(points))
    moves = (f"l{across} {down}" if across and down else f"v{down}" if down else f"h{across}" for across, down in steps)
    return f"M{points[0][0]} {points[0][1]}" + "".join(moves)


def _opacity(opacity: float) -> str:
    return "" if opacity == 1 else f' opacity="{opacity}"'


def _units(cells: float) -> str:
    return str(plain(cells * UNITS_PER_CELL, 1))
