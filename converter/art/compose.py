"""A floor's tiles as one picture: finding their files, and choosing the picture's size."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from PIL import Image

from converter import limits
from converter.art.paint import FoundTile, TilePainter
from converter.art.pixels import MOST_REDRAWN_PIXELS, USUAL_LONGEST_PX, USUAL_MOST_PIXELS, redrawn
from converter.art.plan import plan_cell_px
from converter.art.veil import paint_over
from converter.errors import InputError
from converter.files.finding import Finder
from converter.files.pictures import Art, Header, art_among
from converter.model.cells import Box
from converter.model.notices import Notice
from converter.model.placement import Placement, Tile
from converter.model.scene import Picture, Scene
from converter.model.words import count_of, listed

_MOST_PAINTED_PIXELS = 1_000_000_000  # about a minute's work
_HIDDEN_MAP_ALPHA = 0.5
_FEW_PROPS_SHARE = 0.1  # of the map


class Composition(NamedTuple):
    art: Art | None  # it fills the scene's extent, unless it is the main picture itself
    left_out: frozenset[str]  # the paths that give no picture
    files: tuple[Path, ...]
    warnings: tuple[Notice, ...]


def composed(scene: Scene, tiles: Sequence[Tile], main: Art | None) -> Composition:
    """`main` was found for the scene's main picture. It is given back where nothing else shows."""
    limits.enforce(len(tiles), limits.TILES, "tiles")
    picture, extent = scene.picture or Picture(), scene.extent
    main_tile = picture.main_tile(extent)
    if main and not picture.path:  # the source's namesake
        tiles = [main_tile, *tiles]
    files: list[Path] = []
    warnings: list[Notice] = []
    with Finder(scene.origin.path, scene.origin.root) as finder:

        def art_at(path: str) -> Art | None:
            art = main if path == main_tile.path else next(art_among(finder.files_named(path)), None)
            files.extend([art.file] if art and art.file else [])
            return art

        layers, lost = _layers_in_view(tiles, art_at, extent)
        if not layers or _is_mostly_lost(layers, lost, extent):
            art = None
        elif len(layers) == 1 and picture.is_just(layers[0].tile, extent):
            art = main
        else:
            image, damaged = _painted(scene, layers, art_at, warnings)
            art = redrawn(Art(b"", _widest(layers, extent).header.suffix, main.file if main else None), image)
            lost += damaged
    warnings += _left_out(scene, [tile for tile in lost if main or tile.path != main_tile.path])
    return Composition(art, frozenset(tile.path for tile in lost), tuple(dict.fromkeys(files)), tuple(warnings))


def _layers_in_view(
    tiles: Sequence[Tile], art_at: Callable[[str], Art | None], extent: Box
) -> tuple[list[FoundTile], list[Tile]]:
    """The tiles that show, and those that have no picture. What a solid picture of the map hides is in neither."""

    @cache
    def header_at(path: str) -> Header | None:
        with suppress(InputError):
            return art.header if (art := art_at(path)) else None
        return None

    layers, lost = list[FoundTile](), list[Tile]()
    for tile in reversed(tiles):
        if not (header := header_at(tile.path)):
            lost.append(tile)
            continue
        if tile.fit:
            tile = tile._replace(placement=tile.fit.applied(tile.placement, header.size_px), fit=None)
        if tile.hidden and tile.placement.share_covered(extent):  # the GM still has to see the map beneath it
            tile = tile._replace(alpha=tile.alpha * _HIDDEN_MAP_ALPHA)
        if tile.placement.width and tile.placement.height and tile.placement.area_within(extent):
            layers.append(FoundTile(tile, header))
        if header.is_opaque and tile.alpha == 1 and not tile.placement.unless_filling(extent):
            break
    return layers[::-1], lost[::-1]


def _is_mostly_lost(layers: Sequence[FoundTile], lost: Sequence[Tile], extent: Box) -> bool:
    """A few props without their map serve worse than a plan."""
    whole = extent.width * extent.height
    return _area([one.tile for one in layers], extent) < _FEW_PROPS_SHARE * whole and _area(lost, extent) >= whole / 2


def _painted(
    scene: Scene, layers: Sequence[FoundTile], art_at: Callable[[str], Art | None], warnings: list[Notice]
) -> tuple[Image.Image, list[Tile]]:
    """The picture, and the tiles whose files turned out to be damaged."""
    extent, picture = scene.extent, scene.picture or Picture()
    sizes_px = {one.tile.path: one.header.size_px for one in layers}
    limits.enforce(sum(map(math.prod, sizes_px.values())), limits.TILE_PIXELS, "pixels in its tiles' files")
    cell_px = _cell_px(scene, layers, warnings)
    size_px = max(round(extent.width * cell_px), 1), max(round(extent.height * cell_px), 1)
    image = Image.new("RGB", size_px, picture.colour or "black")
    painter, veils = TilePainter(image, extent, layers, art_at), {one.floor: one.veil for one in scene.other_floors}
    damaged: list[Tile] = []
    for floor, run in groupby(layers, lambda one: one.tile.floor):
        damaged += [layer.tile for layer in run if not painter.paint(layer)]
        paint_over(image, veils.get(floor, ()), Placement.filling(extent))
    paint_over(image, scene.veil, Placement.filling(extent))
    return image, damaged


def _cell_px(scene: Scene, layers: Sequence[FoundTile], warnings: list[Notice]) -> int:
    """The scene's own, or that of a sharper picture of the whole map. It is whole, so that no writer resamples it."""
    extent, cell_px = scene.extent, float(plan_cell_px(scene))
    tile, header = _widest(layers, extent)
    if tile.placement.share_covered(extent):
        most_pixels = min(max(USUAL_MOST_PIXELS, math.prod(header.size_px)), MOST_REDRAWN_PIXELS)
        longest_px = max(USUAL_LONGEST_PX, *header.size_px)
        most_px = min(math.sqrt(most_pixels / (extent.width * extent.height)), longest_px / max(scene.squares.shape))
        cell_px = max(cell_px, min(header.size_px[0] / abs(tile.placement.width), most_px))
    most_px = max(int(math.sqrt(_MOST_PAINTED_PIXELS / _area([one.tile for one in layers], extent))), 1)
    if round(cell_px) > most_px:
        message = f"So many tiles lie on one another that the art was drawn at {most_px} pixels a cell."
        warnings.append(Notice("picture-reduced", message))
    return min(round(cell_px), most_px)


def _widest(layers: Sequence[FoundTile], extent: Box) -> FoundTile:
    return max(layers, key=lambda one: round(one.tile.placement.area_within(extent), 3))


def _area(tiles: Sequence[Tile], extent: Box) -> float:
    return sum(tile.placement.area_within(extent) for tile in tiles)


def _left_out(scene: Scene, lost: Sequence[Tile]) -> list[Notice]:
    """The warning about missing tiles. One that shows through from another floor is counted on that floor."""
    pictures = {floor.floor: floor.picture for floor in scene.other_floors if floor.picture}
    theirs = {(floor, tile.path) for floor, picture in pictures.items() for tile in picture.tiles}
    theirs |= {(floor, picture.path or "") for floor, picture in pictures.items()}
    paths = [tile.path for tile in lost if (tile.floor, tile.path) not in theirs]
    names = list(dict.fromkeys(f"'{unquote(path).rpartition('/')[2][:80]}'" for path in paths))
    cause = "for want of a still picture that can be found and read"
    message = f"The art lacks {count_of(len(paths), 'tile')}, {cause}: {listed(names, 3)}."
    return [Notice("tiles-missing", message)] if paths else []
