"""What lights a Fantasy Grounds map: its ambient light, and each layer's lights."""

from collections.abc import Callable, Iterator

from converter.files.markup import Node
from converter.model.cells import Point
from converter.model.lighting import Light, Lighting
from converter.model.notices import Notice
from converter.readers.common import ARGB, DARK, colour_of, lit_by, usable_radius
from converter.readers.fantasy_grounds.layers import MapLayer


def read_lighting(image: Node, warnings: list[Notice]) -> Lighting:
    """With lighting off, all of the map shows. The ambient colour's alpha is its strength."""
    if not image.flag("uselighting"):
        return Lighting()
    ambient = image.child("ambient")
    if not (ambient and ambient.flag("on")):
        return DARK
    if ambient.flag("useambientmask"):
        warnings.append(Notice("light-guessed", "The ambient light's mask was not read, so it falls on all the map."))
    written = ambient.text("ambientcolor").lstrip("#")
    colour = colour_of(written, ARGB)
    return lit_by(colour, strength=int(written[:-6] or "ff", 16) / 255) if colour else Lighting()


def read_lights(layer: MapLayer, in_cells: Callable[[Point], Point], warnings: list[Notice]) -> Iterator[Light]:
    for node in layer.node.children("lights", "light"):
        # A range is the bright radius, its fall-off, the dim radius and its fall-off.
        radii = [usable_radius(radius, warnings) for radius in node.numbers("range")[:4:2]] or [0]
        yield Light(
            at=in_cells(layer.drawn_at((node.points("position") or [(0, 0)])[0])),
            bright=radii[0],
            dim=max(radii),
            color=colour_of(node.text("color"), ARGB),
            hidden=layer.is_hidden or not node.flag("on"),
            darkens=node.flag("inverse"),
        )
