"""A floor's art: its background, foreground and tiles as Foundry stacks them, less what is overhead.

None of this has been compared with a running Foundry.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast, get_args

from converter import limits
from converter.errors import InputError
from converter.files.fields import Fields
from converter.files.finding import is_gms_version
from converter.model.cells import Point
from converter.model.placement import Fit, FitMode, Placement, Tile
from converter.model.scene import Picture
from converter.readers.common import RGB, colour_of
from converter.readers.foundry.canvas import Canvas, Level, build_of, elevation_of, levels_in

_ANCHORS_SINCE = (14, 349)
_USUAL_COLOUR = "#999999"
_USUAL_FOREGROUND_CELLS = 4  # above the ground
_MOST_ASPECT = 10_000
_SCENES_OWN, _TILES = 0, 1  # at one elevation, they are drawn in this order


class _StackedTile(NamedTuple):
    depth: tuple[float, int, float]  # its elevation, _SCENES_OWN or _TILES, and its `sort`, formerly `z`
    tile: Tile
    entry: Fields | None = None  # in the scene's `tiles`


def picture_of(top: Fields, canvas: Canvas, level: Level) -> Picture | None:
    stack = _stack(top, canvas, level)
    background = (level.stored.within("background", "src") or top.within("background", "src") or top["img"]).text()
    picture = Picture(background, placement=moved_art(level.stored, canvas)) if background else Picture()
    is_upstairs = level.id is None and level.floor != 0  # the Levels module draws such floors with tiles
    if (is_upstairs or not background) and (main := _main_tile(stack, canvas, level)):
        picture = Picture(main.path, placement=main.placement.unless_filling(canvas.extent))

    def is_gms_map(tile: Tile) -> bool:
        """Some scenes have both versions, one on the other."""
        has_another = picture.path and not is_gms_version(picture.path)
        return bool(has_another and is_gms_version(tile.path) and tile.placement.share_covered(canvas.extent))

    tiles = [tile._replace(hidden=True) if is_gms_map(tile) else tile for _, tile, _ in stack]
    colour = _colour(level.stored.within("background", "color") or top["backgroundColor"]) or _USUAL_COLOUR
    picture = picture._replace(colour=colour).with_tiles(tiles, canvas.extent)
    return picture if any(picture) else None


def stored_tiles(top: Fields, canvas: Canvas, level: Level) -> Iterator[tuple[Fields, Tile]]:
    """The entries of the scene's `tiles` that are part of a floor's art."""
    return ((entry, tile) for _, tile, entry in _stack(top, canvas, level) if entry)


def moved_art(level: Fields, canvas: Canvas) -> Placement | None:
    """From version 14, a level can shift, scale and turn its pictures against the walls."""
    textures, extent = level.within("textures"), canvas.extent
    x, y = (textures.within(key).number(0) / canvas.cell_px for key in ("offsetX", "offsetY"))
    at = extent.left + extent.width / 2 + x, extent.top + extent.height / 2 + y
    size, rotation = _scaled((extent.width, extent.height), textures), textures.within("rotation").number(0)
    return Placement.anchored(at, _anchor(textures), *size, rotation).unless_filling(extent)


def places_by_anchor(top: Fields) -> bool:
    """Whether a tile's or rectangle's position is that of its anchor, and not of its corner."""
    return bool(top["levels"].value) or build_of(top) >= _ANCHORS_SINCE


def _main_tile(stack: Sequence[_StackedTile], canvas: Canvas, level: Level) -> Tile | None:
    """Of the floor's own that cover the map: the players' version, the widest, and then the lowest."""
    own = (tile for depth, tile, entry in stack if entry and not tile.hidden and level.holds(entry, depth[0], depth[0]))
    shares = {tile: share for tile in own if (share := tile.placement.share_covered(canvas.extent))}
    return min(shares, key=lambda tile: (is_gms_version(tile.path), -round(shares[tile], 1)), default=None)


def _stack(top: Fields, canvas: Canvas, level: Level) -> list[_StackedTile]:
    """From the lowest. What lies at the floor's top or higher is part of the floor above, if there is one."""
    floors = sorted(levels_in(top.quiet), key=lambda one: one.floor) if level.name else []
    below = [floor for floor in floors if floor.floor < level.floor]
    has_ceiling = level.id is None or any(floor.floor > level.floor for floor in floors)
    ceiling = level.top if has_ceiling and level.top > level.floor else math.inf

    def with_its_floor(layer: _StackedTile) -> _StackedTile:
        if layer.tile.floor or not below or layer.depth[0] >= level.floor:
            return layer
        floor = next((one for one in reversed(below) if one.floor <= layer.depth[0]), below[0])
        return layer._replace(tile=layer.tile._replace(floor=floor.name))

    # Version 14 shows the background and foreground of each lower level that is listed, without its tiles.
    in_view = [one.value for one in level.stored.within("visibility", "levels")]
    stack = [*_scenes_pictures(top, canvas, level), *_tiles(top, canvas, level)]
    for floor in (one for one in below if one.id and one.id in in_view):
        seen = _scenes_pictures(top, canvas, floor)
        stack += (_StackedTile((depth[0], _SCENES_OWN, -1), tile._replace(floor=floor.name)) for depth, tile, _ in seen)
    return [with_its_floor(one) for one in sorted(stack, key=lambda one: one.depth) if one.depth[0] < ceiling]


def _scenes_pictures(top: Fields, canvas: Canvas, level: Level) -> Iterator[_StackedTile]:
    """Its background and its foreground, which from version 14 are a level's."""
    stored, extent = level.stored, canvas.extent
    background = stored.within("background") if stored.within("background", "src") else top.within("background")
    bottom = stored.within("elevation", "bottom") or top.within("flags", "levels", "backgroundElevation")
    is_bottomless = stored and not bottom
    bottom_height = -math.inf if is_bottomless else bottom.bound() or 0
    foreground = stored.within("foreground")
    pictures = (
        (background.within("src") or top["img"], background, bottom_height),
        (foreground.within("src") or top["foreground"], foreground, _foreground_height(top, canvas, level)),
    )
    placement = moved_art(stored, canvas) or Placement.filling(extent)
    fit = _fit(stored.within("textures"), (extent.width, extent.height), _anchor(stored.within("textures")))
    for path, texture, elevation in pictures:
        if path and isinstance(path.value, str):
            tile = Tile(path.text(), placement, _tint(texture.within("tint")), fit=fit)
            yield _StackedTile((elevation, _SCENES_OWN, 0), tile)


def _foreground_height(top: Fields, canvas: Canvas, level: Level) -> float:
    stated = (level.stored.within("elevation", "top") or top["foregroundElevation"]).bound()
    return level.floor + _USUAL_FOREGROUND_CELLS * canvas.cell.size if stated is None else stated


def _tiles(top: Fields, canvas: Canvas, level: Level) -> Iterator[_StackedTile]:
    stored, by_anchor = top.quiet["tiles"].entries(), places_by_anchor(top)
    limits.enforce(len(stored), limits.TILES, "tiles")
    overhead_height = _foreground_height(top, canvas, level)
    for entry in stored:
        try:
            stated = elevation_of(entry)
            elevation = overhead_height * entry["overhead"].flag() if stated is None else stated
            if _is_in_view(entry, elevation, level) and (tile := _tile(entry, canvas, by_anchor)):
                yield _StackedTile((elevation, _TILES, (entry["sort"] or entry["z"]).number(0)), tile, entry)
        except InputError:  # a mangled tile is no reason to refuse a map
            top.warn("tile-unreadable", "A tile with an unusable place, size or setting was left out of the art.")


def _is_in_view(entry: Fields, elevation: float, level: Level) -> bool:
    """To a token on the floor, for whom a roof fades."""
    module, occlusion = entry.within("flags", "levels"), entry.within("occlusion")
    if level.id and not level.holds(entry):
        return False
    if level.name and elevation < level.floor:
        return not module.within("isBasement").flag()
    is_overhead = entry["overhead"].flag()  # up to version 11, when fading was the default
    fades = occlusion.within("modes").value or occlusion.within("mode").number(is_overhead) or entry["roof"].flag()
    if level.name:  # the Levels module's floors are overhead tiles themselves
        return not (fades and elevation > level.floor)
    is_raised = elevation > (level.stored.within("elevation", "bottom").bound() or 0)
    is_a_storey = is_raised and module.within("rangeTop").bound() is not None
    return not (is_a_storey or (fades and (is_raised or is_overhead)))


def _tile(entry: Fields, canvas: Canvas, by_anchor: bool) -> Tile | None:
    """None if nothing of it shows on the map."""
    texture, rotation = entry.within("texture"), entry["rotation"].number(0)
    path, alpha = (texture["src"] or entry["img"]).text(), min(entry["alpha"].number(1), 1)
    x, y = canvas.point(entry["x"].number(0), entry["y"].number(0))
    width, height = (entry[key].number(0) / canvas.cell_px for key in ("width", "height"))
    at, anchor = ((x, y), _anchor(texture)) if by_anchor else ((x + abs(width) / 2, y + abs(height) / 2), (0.5, 0.5))
    placement = Placement.anchored(at, anchor, *_scaled((width, height), texture), rotation)
    if not (path and alpha > 0 and placement.width and placement.height):
        return None
    if not sum(map(abs, (*placement.at, *placement[1:3]))) <= limits.COORDINATE_CELLS:
        raise entry.error("is far too large, or too far off")
    tint, fit = _tint(texture["tint"] or entry["tint"]), _fit(texture, (width, height), anchor)
    is_on_the_map = fit or placement.area_within(canvas.extent)  # a fitted picture may reach beyond its box
    return Tile(path, placement, tint, alpha, entry["hidden"].flag(), fit) if is_on_the_map else None


def _scaled(size: Point, texture: Fields) -> Point:
    return size[0] * texture.within("scaleX").number(1), size[1] * texture.within("scaleY").number(1)


def _anchor(texture: Fields) -> Point:
    return texture.within("anchorX").number(0.5), texture.within("anchorY").number(0.5)


def _fit(texture: Fields, size: Point, anchor: Point) -> Fit | None:
    mode, aspect = texture.within("fit").value, min(max(abs(size[0] / size[1]), 1 / _MOST_ASPECT), _MOST_ASPECT)
    return Fit(cast(FitMode, mode), aspect, anchor) if mode in get_args(FitMode) else None


def _colour(stored: Fields) -> str | None:
    return colour_of(str(stored.value), RGB)


def _tint(stored: Fields) -> str | None:
    return None if (colour := _colour(stored)) == "#ffffff" else colour
