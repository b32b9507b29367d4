"""Painting over the art where players must not see it, before any writer has it."""

from collections.abc import Sequence

import shapely
from PIL import Image, ImageChops, ImageDraw, ImageStat

from converter.art.pixels import in_colour, redrawn
from converter.files.pictures import Art
from converter.geometry.polygons import shape_of
from converter.model.placement import Placement, Tile
from converter.model.scene import Area, Picture, Scene

_PAST_THE_EDGE_PX = 2  # since a pixel there has some of each side
_SAMPLED_PX = 12
_TOUCHING_CELLS = 0.01


def veiled(scene: Scene, art: Art) -> Art:
    """A new picture, which lies on the map as the art does."""
    image, placement = in_colour(art.decoded()), scene.picture and scene.picture.placement
    if not (placement and placement.width and placement.height):
        placement = Placement.filling(scene.extent)
    paint_over(image, scene.veil, placement)
    return redrawn(art, image)


def unveiled_tiles(picture: Picture, veil: Sequence[Area]) -> list[Tile]:
    """The tiles that lie wholly outside the veil, and the main picture."""
    secret = shapely.union_all(list(map(shape_of, veil))).buffer(-_TOUCHING_CELLS)
    is_veiled = shapely.intersects(secret, shapely.polygons([tile.placement.outline for tile in picture.tiles]))
    return [
        tile for tile, veiled in zip(picture.tiles, is_veiled, strict=True) if tile.path == picture.path or not veiled
    ]


def paint_over(image: Image.Image, veil: Sequence[Area], placement: Placement) -> None:
    """In black, but an `open` area takes the colour round it."""

    def stencil_of(area: Area, beyond_px: int) -> Image.Image:
        stencil = Image.new("1", image.size)
        pen = ImageDraw.Draw(stencil)
        for ring in (area.points, *area.holes):
            pixels = [(x * image.width, y * image.height) for x, y in map(placement.shares_at, ring)]
            pen.polygon(pixels, ring is area.points)
            pen.line([*pixels, *pixels[:2]], 1, 2 * beyond_px + 1, "curve")
        return stencil

    for area in veil:
        image.paste("black", mask=stencil_of(area, _PAST_THE_EDGE_PX))
    for area in (one for one in veil if one.kind == "open"):
        patch = stencil_of(area, _PAST_THE_EDGE_PX)
        if (around := ImageChops.logical_xor(stencil_of(area, _SAMPLED_PX), patch)).getbbox():
            image.paste(tuple(ImageStat.Stat(image, around).median), mask=patch)
