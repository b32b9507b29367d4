"""The pictures' layers as the page takes them."""

from collections.abc import Iterable, Sequence
from typing import Any

from converter.model.cells import Box, grown
from converter.pictures.layers import SWATCH, Layer, keys_of
from converter.pictures.svg import SvgPen, view_box


def grouped(pen: SvgPen, layers: Iterable[Layer]) -> str:
    return "".join(f'<g data-layer="{layer.name}">{pen.elements(layer.marks)}</g>' for layer in layers)


def cut_to_box(pen: SvgPen, layer: Layer, box: Box) -> str:
    x, y, width, height = (view := view_box(box)).split()
    return f'<svg x="{x}" y="{y}" width="{width}" height="{height}" viewBox="{view}">{grouped(pen, [layer])}</svg>'


def legend_of(pen: SvgPen, layers: Sequence[Layer]) -> list[dict[str, str]]:
    box = view_box(grown(SWATCH, 0.08))
    return [{"meaning": key.meaning, "svg": pen.elements(key.marks), "box": box} for key in keys_of(layers)]


def overlay_of(pen: SvgPen, layers: Sequence[Layer], over_walls: Sequence[Layer] = ()) -> dict[str, Any]:
    """With the pen's patterns, of which these layers may have been the first to need some."""
    return {
        "svg": grouped(pen, layers),
        "overWalls": grouped(pen, over_walls),
        "legend": legend_of(pen, [*layers, *over_walls]),
        "definitions": pen.definitions(),
    }
