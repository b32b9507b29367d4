"""The page's map: every layer and every token's view as SVG groups, for the script to switch."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markupsafe import Markup

from converter.drawing.answers import sight_line_layer
from converter.drawing.drawing import VIEW_LAYERS, Drawing, View
from converter.drawing.frame import ruled
from converter.drawing.marks import SWATCH, Key, Layer, keys_of
from converter.drawing.shapes import grown
from converter.drawing.tokens import chosen_layer
from converter.drawing.viewers import has_maps
from converter.model.board import BoardToken
from converter.writers.backdrop import Backdrop
from converter.writers.pixels import jpeg_of
from converter.writers.png.painter import painted
from converter.writers.sheet import Sheet, marks_of
from converter.writers.svg import ROOT_STYLE, SvgPen, image_element, view_box

_THUMBNAIL_PX = 360
_RULER_SIZES_ACROSS = 70


class Group(NamedTuple):
    """Part of the map. It shows when its layer is on and its token or pair, if it has one, is chosen."""

    layer: str
    svg: Markup
    token: int | None = None
    pair: str | None = None


class Swatch(NamedTuple):
    meaning: str
    svg: Markup
    token: int | None


class Chart(NamedTuple):
    view_box: str
    board_box: str
    style: Markup
    groups: list[Group]
    rulers: Markup
    legend: list[Swatch]
    swatch_box: str
    definitions: Markup


def chart_of(drawing: Drawing, backdrop: Backdrop | None, tokens: Sequence[BoardToken], rings: Layer) -> Chart:
    pen = SvgPen()

    def groups(layers: Sequence[Layer], token: int | None = None, pair: str | None = None) -> Iterator[Group]:
        drawn = ((layer.name, pen.elements(layer.marks)) for layer in layers)
        return (Group(name, Markup(svg), token, pair) for name, svg in drawn if svg)

    def swatches(keys: Sequence[Key], token: int | None = None) -> list[Swatch]:
        return [Swatch(key.meaning, Markup(pen.elements(key.marks)), token) for key in keys]

    views = [drawing.view([one], VIEW_LAYERS) if has_maps(one) else View(over=[chosen_layer([one])]) for one in tokens]
    pairs = dict(_sight_lines(tokens))
    stack = [
        *([Group("art", Markup(image_element(backdrop)))] if backdrop else []),
        *groups(drawing.floor),
        *(group for index, view in enumerate(views) for group in groups(view.under, index)),
        *groups(drawing.walls),
        *(group for index, view in enumerate(views) for group in groups(view.over, index)),
        *groups([*drawing.figures, rings]),
        *(group for pair, layer in pairs.items() for group in groups([layer], pair=pair)),
    ]
    legend = [swatch for index, view in enumerate(views) for swatch in swatches(keys_of(view.under), index)]
    legend += swatches(keys_of([*drawing.stacked(View(), rings), *pairs.values()]))
    rulers = ruled(drawing.box, max(drawing.box.width, drawing.box.height) / _RULER_SIZES_ACROSS)
    return Chart(
        view_box=view_box(rulers.box),
        board_box=view_box(drawing.box),
        style=Markup(ROOT_STYLE),
        groups=stack,
        rulers=Markup(pen.elements(rulers.marks)),
        legend=legend,
        swatch_box=view_box(grown(SWATCH, 0.08)),
        definitions=Markup(pen.definitions()),
    )


def _sight_lines(tokens: Sequence[BoardToken]) -> Iterator[tuple[str, Layer]]:
    indices = {placed.token.id: index for index, placed in enumerate(tokens)}
    for index, viewer in enumerate(tokens):
        for target in viewer.targets:
            if (other := indices.get(target.id)) is not None:
                yield f"{index}-{other}", sight_line_layer(viewer, tokens[other], target)


def thumbnail_of(drawing: Drawing, backdrop: Backdrop | None) -> bytes:
    """A small JPEG of the map alone."""
    layers = [layer for layer in drawing.stacked(View()) if layer.name not in ("grid", "edges")]
    sheet = Sheet("", drawing.box, drawing.box, backdrop, marks_of(layers))
    return jpeg_of(painted(sheet, _THUMBNAIL_PX / max(drawing.box.width, drawing.box.height)))
