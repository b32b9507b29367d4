"""Painting tiles on a picture, one at a time, in memory that follows the picture's size."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from PIL import Image, ImageColor

from converter import progress
from converter.art.pixels import in_colour
from converter.errors import InputError
from converter.files.pictures import Art, Header
from converter.model.cells import Box, overlap
from converter.model.placement import Tile

_STRIP_PIXELS = 1_000_000
_LEAST_KEPT_PIXELS = 4_000_000
_SAME_PX = 0.01


class FoundTile(NamedTuple):
    tile: Tile
    header: Header  # of its file


class TilePainter:
    """A file that a later layer needs is kept decoded, as long as all that are kept are no larger than the picture."""

    def __init__(
        self, image: Image.Image, extent: Box, layers: Sequence[FoundTile], art_at: Callable[[str], Art | None]
    ) -> None:
        """`image` is RGB, and fills `extent`."""
        self._image, self._extent, self._art_at = image, extent, art_at
        self._cell_px = image.width / extent.width, image.height / extent.height
        self._uses_left = Counter((one.tile.path, self._needed_size_px(one)) for one in layers)
        self._kept: dict[tuple[str, tuple[int, int]], Image.Image | None] = {}
        self._room_pixels = max(image.width * image.height, _LEAST_KEPT_PIXELS)

    def paint(self, layer: FoundTile) -> bool:
        """False if its file is damaged."""
        tile, source = layer.tile, self._source(layer.tile.path, self._needed_size_px(layer))
        if source is None:
            return False
        box = overlap(tile.placement.box, self._extent)
        left, top = map(math.floor, self._in_px(box.left, box.top))
        right, bottom = map(math.ceil, self._in_px(box.right, box.bottom))
        rows = max(_STRIP_PIXELS // max(right - left, 1), 1)
        for first in range(top, bottom, rows):
            progress.report("drawing the tiles")
            strip = self._placed(source, tile, (left, first), (max(right - left, 1), min(rows, bottom - first)))
            if tile.tint or tile.alpha < 1:
                shares = (*(value / 255 for value in ImageColor.getrgb(tile.tint or "white")), tile.alpha)
                strip = strip.point([round(value * share) for share in shares for value in range(256)])
            self._image.paste(strip, (left, first), strip)
        return True

    def _in_px(self, x: float, y: float) -> tuple[float, float]:
        return (x - self._extent.left) * self._cell_px[0], (y - self._extent.top) * self._cell_px[1]

    def _placed(self, source: Image.Image, tile: Tile, corner: tuple[int, int], size: tuple[int, int]) -> Image.Image:
        """What the tile puts in a box of the picture's pixels, in RGBA."""

        def in_source(x_px: float, y_px: float) -> tuple[float, float]:
            point = self._extent.left + x_px / self._cell_px[0], self._extent.top + y_px / self._cell_px[1]
            across, down = tile.placement.shares_at(point)
            return across * source.width, down * source.height

        (left, top), (width, height) = corner, size
        start, across, down = in_source(left, top), in_source(left + width, top), in_source(left, top + height)
        x, y = round(start[0]), round(start[1])
        if max(map(math.dist, (start, across, down), ((x, y), (x + width, y), (x, y + height)))) < _SAME_PX:
            return source.crop((x, y, x + width, y + height)).convert("RGBA")
        rows = [((across[i] - start[i]) / width, (down[i] - start[i]) / height, start[i]) for i in (0, 1)]
        turned = source.transform(size, Image.Transform.AFFINE, (*rows[0], *rows[1]), Image.Resampling.BILINEAR)
        return turned.convert("RGBA")

    def _needed_size_px(self, layer: FoundTile) -> tuple[int, int]:
        """The file's own, halved while that leaves it as sharp as it is drawn, so that sampling skips no detail."""
        placement, (width, height) = layer.tile.placement, layer.header.size_px

        def halved(own_px: int, cells: float) -> int:
            drawn_px = max(abs(cells) * self._cell_px[0], 1)
            return math.ceil(own_px / (1 << max(int(math.log2(own_px / drawn_px) + _SAME_PX), 0)))

        return halved(width, placement.width), halved(height, placement.height)

    def _source(self, path: str, size_px: tuple[int, int]) -> Image.Image | None:
        key, pixels = (path, size_px), math.prod(size_px)
        if key in self._kept:
            source = self._kept.pop(key)
            self._room_pixels += pixels
        else:
            source = self._decoded(path, size_px)
        self._uses_left[key] -= 1
        if self._uses_left[key] and pixels <= self._room_pixels:
            self._kept[key] = source
            self._room_pixels -= pixels
        return source

    def _decoded(self, path: str, size_px: tuple[int, int]) -> Image.Image | None:
        """Its colours are multiplied by its alpha, or those of its clear parts would bleed into its edges."""
        try:
            if not (art := self._art_at(path)):
                return None
            width, height = art.header.size_px
            image = in_colour(art.decoded(max(size_px[0] / width, size_px[1] / height)))
        except InputError:
            return None
        image = image.convert("RGBa")
        return image if image.size == size_px else image.resize(size_px, Image.Resampling.BOX)
