"""Maps that lie over each other, made the floors of one building: one frame, and no name or id twice."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count

from converter.model.building import each_floor, floors_of, joined
from converter.model.cell_names import cell_name
from converter.model.cells import Box, corners
from converter.model.notices import Notice
from converter.model.placement import Placement
from converter.model.scene import Area, Picture, Scene
from converter.model.transform import normalised, stored_length
from converter.model.words import folded

_SAME_EDGE_CELLS = 0.02
_NARROWEST_STRIP_CELLS = 0.5


def free_name(name: str, taken: Container[str]) -> str:
    return next(one for one in (f"{name} {n}" if n > 1 else name for n in count(1)) if folded(one) not in taken)


def as_floors(
    scene: Scene, name: str, elevation: float, others: Sequence[Scene], reserved_names: Iterable[str]
) -> Iterator[Scene]:
    """A joined map's floors, with names and ids that the `others` have not taken."""
    floors, names = floors_of(scene), {scene.floor: name}
    taken = set(map(folded, (*reserved_names, *(floor.floor for floor in others))))
    for floor in (one for one in floors if one.floor != scene.floor):
        names[floor.floor] = free_name(floor.floor, taken)
        taken.add(folded(names[floor.floor]))
    tokens = _free_ids(*([one.id for floor in some for one in floor.tokens] for some in (floors, others)))
    ends = _free_ids(*([one.id for floor in some for one in floor.landings] for some in (floors, others)))
    for floor in floors:
        tiles = (
            tile._replace(floor=tile.floor and names.get(tile.floor, "")) for tile in (floor.picture or Picture()).tiles
        )
        own_name = floor.origin.source_floor or ("" if floor.origin.is_named_by_notes else floor.floor)
        origin = replace(floor.origin, is_joined=True, is_named_by_notes=floor.floor == scene.floor)
        yield replace(
            floor,
            source=replace(floor.source, level=names[floor.floor]),
            origin=replace(origin, source_floor=own_name),
            floor_elevation=stored_length(elevation + floor.floor_elevation - scene.floor_elevation),
            picture=floor.picture and floor.picture._replace(tiles=tuple(tiles)),
            tokens=tuple(token._replace(id=tokens[token.id]) for token in floor.tokens),
            moves=tuple(move._replace(figure=tokens[move.figure]) for move in floor.moves),
            landings=tuple(
                one._replace(id=ends[one.id], leads_to=tuple(ends.get(end, end) for end in one.leads_to))
                for one in floor.landings
            ),
        )


def _free_ids(ids: Sequence[str], others: Sequence[str]) -> dict[str, str]:
    """Each stays as it is if it can."""
    taken, used = set(others), {*others, *ids}
    return {
        one: next(new for n in count(2) if (new := f"{one}-{n}") not in used) if one in taken else one for one in ids
    }


def in_one_frame(opening: Scene, floors: Sequence[Scene]) -> Scene:
    """That of the opening map, grown to hold them all."""
    lefts, tops, rights, bottoms = zip(*(floor.extent for floor in floors), strict=True)
    edges = zip((min(lefts), min(tops), max(rights), max(bottoms)), opening.extent, strict=True)
    frame = Box(*(edge if abs(edge - own) > _SAME_EDGE_CELLS else own for edge, own in edges))
    hexes, square_extent = opening.hexes, opening.origin.square_extent
    if hexes and frame[:2] != (0, 0):
        hexes = hexes._replace(origin=(hexes.origin[0] - frame.left, hexes.origin[1] - frame.top)).from_the_corner()
    if square_extent and frame != opening.extent:
        across, down = square_extent.width / opening.extent.width, square_extent.height / opening.extent.height
        square_extent = Box(0, 0, frame.width * across, frame.height * down)
    also_read = tuple(dict.fromkeys(file for floor in floors for file in floor.origin.also_read))

    def framed(floor: Scene) -> Scene:
        fits = Placement.filling(floor.extent).unless_filling(frame) is None
        picture = floor.picture or Picture()
        picture = picture._replace(placement=picture.placement or Placement.filling(floor.extent))
        is_as_stored = fits and floor.hexes == hexes and floor.pixels_per_cell == opening.pixels_per_cell
        return replace(
            floor,
            **{key: getattr(opening, key) for key in ("cell", "scale", "pixels_per_cell", "feet_per_inch")},
            extent=frame,
            hexes=hexes,
            picture=floor.picture if fits else picture,
            areas=(*floor.areas, *_uncovered(floor, frame)),
            origin=replace(
                floor.origin,
                also_read=also_read,
                square_extent=square_extent,
                foundry=floor.origin.foundry if is_as_stored else None,
            ),
        )

    by_name = {floor.floor: framed(floor) for floor in floors}
    building = normalised(joined(by_name.pop(opening.floor), by_name.values()))
    x, y = building.extent.left - frame.left, building.extent.top - frame.top
    boxes = {
        floor.floor: Box(*(edge + by for edge, by in zip(floor.extent, (x, y, x, y), strict=True))) for floor in floors
    }
    building = each_floor(building, lambda one: replace(one, origin=replace(one.origin, covers=boxes[one.floor])))
    first_x, first_y = opening.grid.centre((0, 0))
    if (first := building.grid.cell_at((first_x + x, first_y + y))) == (0, 0):
        return building
    cause = f"A joined map reaches past the top or the left of this one, whose first cell is now {cell_name(first)}"
    return building.warned(Notice("cells-renamed", f"{cause}. The notes go by the new names."))


def _uncovered(floor: Scene, frame: Box) -> Iterator[Area]:
    """What a map leaves of the frame is open air above the ground, and rock below it."""
    own = floor.extent
    for strip in (
        frame._replace(bottom=own.top),
        frame._replace(top=own.bottom),
        Box(frame.left, own.top, own.left, own.bottom),
        Box(own.right, own.top, frame.right, own.bottom),
    ):
        if floor.floor_elevation and min(strip.width, strip.height) >= _NARROWEST_STRIP_CELLS:
            is_above = floor.floor_elevation > 0
            yield Area("impassable" if is_above else "obstacle", tuple(corners(strip)), air=is_above)
