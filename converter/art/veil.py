"""Painting over the art where players must not see it, before any writer has it."""

from PIL import Image, ImageChops, ImageDraw, ImageStat

from converter.art.pixels import in_colour, redrawn
from converter.files.pictures import Art
from converter.model.placement import Placement
from converter.model.scene import Area, Scene

_PAST_THE_EDGE_PX = 2  # since a pixel there has some of each side
_SAMPLED_PX = 12


def veiled(scene: Scene, art: Art) -> Art:
    """A new picture, which lies on the map as the art does. An `open` area of the veil takes the colour round it."""
    image, extent = in_colour(art.decoded()), scene.extent
    placement = scene.picture and scene.picture.placement
    if not (placement and placement.width and placement.height):
        placement = Placement.filling(extent)

    def stencil_of(area: Area, beyond_px: int) -> Image.Image:
        stencil = Image.new("1", image.size)
        pen = ImageDraw.Draw(stencil)
        for ring in (area.points, *area.holes):
            pixels = [(x * image.width, y * image.height) for x, y in map(placement.shares_at, ring)]
            pen.polygon(pixels, ring is area.points)
            pen.line([*pixels, *pixels[:2]], 1, 2 * beyond_px + 1, "curve")
        return stencil

    for area in scene.veil:
        image.paste("black", mask=stencil_of(area, _PAST_THE_EDGE_PX))
    for area in (one for one in scene.veil if one.kind == "open"):
        patch = stencil_of(area, _PAST_THE_EDGE_PX)
        if (around := ImageChops.logical_xor(stencil_of(area, _SAMPLED_PX), patch)).getbbox():
            image.paste(tuple(ImageStat.Stat(image, around).median), mask=patch)
    return redrawn(art, image)
