"""The notes' `floors`: finding the maps that they name, and laying them on one grid as a building."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, NamedTuple

from converter import limits
from converter.edits.cell_size import with_cell, with_picture_grid
from converter.errors import InputError, blame, gathering, shown
from converter.files.document import Document
from converter.files.finding import files_named
from converter.files.notes_names import name_for_notes, notes_beside
from converter.files.pictures import has_shape
from converter.files.saving import path_from, real_path
from converter.files.syntax import KeyPath
from converter.files.typed import TypedFile
from converter.model.building import each_floor, floors_of, joined
from converter.model.cell_names import cell_name, parse_cell
from converter.model.cells import Box, Cell, Point, corners
from converter.model.notices import Notice
from converter.model.origin import Origin
from converter.model.placement import Placement
from converter.model.scene import Area, Picture, Scene
from converter.model.transform import fitted_into, normalised, stored_length
from converter.model.units import Length, parse_quantity
from converter.model.words import encodable, folded, same_word
from converter.options import ReadOptions
from converter.readers import read_scene
from converter.sources import one_scene

if TYPE_CHECKING:
    from converter.notes import Notes

STOREY_FT = 10
_USUAL_NAME = "Ground floor"
_SIZE_IN_A_NAME = re.compile(r"(?i)\d+ ?[x\u00d7] ?\d+|\d+ ?(ppi|dpi|px)")
_SAME_EDGE_CELLS = 0.02
_NARROWEST_STRIP_CELLS = 0.5

# Gives a joined map with its own notes applied, under the building's options, from: the map as read, those notes,
# the length of its cell if it has none of its own, and the maps that it must not join in its turn.
Prepare = Callable[[Scene, "Notes | None", Length | None, frozenset[object]], Scene]


class FloorEntry(NamedTuple):
    """One of the notes' `floors`."""

    name: str
    written: Mapping[str, Any]
    path: KeyPath
    elevation_ft: float | None
    corner_cell: Cell | None

    @property
    def is_joined(self) -> bool:
        return "map" in self.written or "scene" in self.written


def floor_entries(typed: TypedFile, path: KeyPath, section: Mapping[str, Any], opening: Scene) -> list[FloorEntry]:
    """The opening map is among them: the first, unless they say."""
    written, path = section.get("floors", []), (*path, "floors")
    with blame(typed.file):
        limits.enforce(len(written), limits.FLOORS, "floors", "join fewer maps, or make two buildings of them")
    titles = [
        one.get("scene") or PurePosixPath(one.get("map", "").replace("\\", "/")).name.rsplit(".", 1)[0]
        for one in written
    ]
    own_name, are_alike = told_apart(opening.name, next(filter(None, titles), opening.name))
    own_name = opening.floor or (own_name if own_name and are_alike else _USUAL_NAME)
    taken, entries = {folded(one["name"]) for one in written if "name" in one}, list[FloorEntry]()

    def free(name: str) -> str:
        taken.add(folded(name := free_name(name, taken)))
        return name

    with gathering() as faults:
        if written and all(titles):
            entries.append(FloorEntry(opening.floor or free(own_name), {}, path, None, None))
        for index, (entry, title) in enumerate(zip(written, titles, strict=True)):
            here, usual = (*path, index), (told_apart(title, opening.name)[0] or title) if title else own_name
            name = " ".join(entry.get("name", "").split()) or free(usual)
            with faults.noted():
                if same_word(name, (one.name for one in entries if one.written)):
                    raise typed.error(f"two floors are named '{name}'; give each a name of its own", here)
                entries.append(FloorEntry(name, entry, here, _feet(typed, entry, here), _cell(typed, entry, here)))
    return entries


def free_name(name: str, taken: Container[str]) -> str:
    return next(one for one in (f"{name} {n}" if n > 1 else name for n in count(1)) if folded(one) not in taken)


def told_apart(title: str, other: str) -> tuple[str, bool]:
    """'Upper', for 'Inn - upper [30x20]' beside 'Inn - ground'. With whether the two have any words in common."""
    words, others = (re.findall(r"[^\W_]+", _SIZE_IN_A_NAME.sub(" ", text)) for text in (title, other))

    def shared(ours: Sequence[str], theirs: Sequence[str]) -> int:
        return len(list(takewhile(lambda pair: folded(pair[0]) == folded(pair[1]), zip(ours, theirs, strict=False))))

    first = shared(words, others)
    last = shared(words[first:][::-1], others[first:][::-1])
    name = " ".join(words[first : len(words) - last])
    return f"Floor {name}" if name.isdecimal() else name[:1].upper() + name[1:], bool(first or last)


def _feet(typed: TypedFile, entry: Mapping[str, Any], path: KeyPath) -> float | None:
    if "elevation" not in entry:
        return None
    with suppress(ValueError):
        size, unit = parse_quantity(str(entry["elevation"]))
        if (feet := Length(size, unit or "ft").feet) is not None:
            return feet
    raise typed.error(f"{shown(entry['elevation'])} is not a height; write it like 10 or 3 m", (*path, "elevation"))


def _cell(typed: TypedFile, entry: Mapping[str, Any], path: KeyPath) -> Cell | None:
    if not isinstance(written := entry.get("corner"), str):
        return None
    if (cell := parse_cell(written)) is None:
        raise typed.error(f"{shown(written)} is not a cell; write it like C3 or [2, 2]", (*path, "corner"))
    return cell


def corner_of(entry: FloorEntry, opening: Scene) -> Point:
    """How far a joined map lies from the opening one, in that one's own cells."""
    if entry.corner_cell is None:
        x, y = entry.written.get("corner", (0, 0))
        return x, y
    (x, y), (first_x, first_y) = map(opening.grid.centre, (entry.corner_cell, (0, 0)))
    return x - first_x, y - first_y


def with_joined_maps(
    opening: Scene, as_read: Scene, notes: Notes, prepare: Prepare, outer: frozenset[object] = frozenset()
) -> Scene:
    """`opening` is `as_read` on its grid. `outer` are the maps of a building that it is itself being joined to."""
    if not (entries := notes.floors(opening)):
        return opening
    opening = _with_own_entries(opening, [one for one in entries if not one.is_joined], notes.typed)
    own_names, within = [floor.floor for floor in floors_of(opening)], outer | {_identity(opening)}
    maps: dict[str, Scene] = {}
    for entry in (one for one in entries if one.is_joined):
        if same_word(entry.name, own_names):  # as on a board or an export of the building
            message = f"The map has a floor '{entry.name}' already, so the notes' floor of that name was not joined."
            opening = opening if opening.origin.is_a_board else opening.warned(Notice("floor-not-joined", message))
        elif _identity(scene := _read(entry, opening, notes)) in within and scene.origin.file:
            cause = f"The floor '{entry.name}' in {Path(notes.document.label).name} is in this building already"
            opening = opening.warned(Notice("floor-not-joined", f"{cause}, so it was not joined a second time."))
        else:
            maps[entry.name] = scene
    within, names = within | set(map(_identity, maps.values())), [entry.name for entry in entries]
    floors, first_own = floors_of(opening), next(index for index, one in enumerate(entries) if not one.is_joined)
    for way, some in ((1, entries[first_own:]), (-1, entries[:first_own][::-1])):
        for entry in (one for one in some if one.is_joined and one.name in maps):
            scene = _gridded(maps[entry.name], opening)
            own_notes, files = _notes_of(scene, opening, notes)
            scene = prepare(scene, own_notes, opening.cell if _shares_scale(scene, as_read) else None, within)
            scene = replace(scene, origin=replace(scene.origin, also_read=(*scene.origin.also_read, *files)))
            scene = _laid_over(scene, entry, opening)
            floors += list(_as_floors(scene, entry.name, _elevation(scene, entry, way, floors), floors, names))
            limits.enforce(len(floors), limits.FLOORS, "floors", "join fewer maps, or make two buildings of them")
    return _in_one_frame(opening, floors) if maps else opening


def _identity(scene: Scene) -> object:
    return scene.origin.file and real_path(scene.origin.file), scene.origin.id, scene.name


def _with_own_entries(scene: Scene, entries: Sequence[FloorEntry], typed: TypedFile) -> Scene:
    """Those that name no map are for the opening map's own floors."""
    if not scene.floor:
        if entries[1:]:
            raise typed.error("names no `map`; only the floor that these notes are for needs none", entries[1].path)
        origin = replace(scene.origin, is_named_by_notes=True)
        scene = replace(scene, source=replace(scene.source, level=entries[0].name), origin=origin)
    feet = {folded(entry.name): entry.elevation_ft for entry in entries}

    def raised(floor: Scene) -> Scene:
        stated = feet.pop(folded(floor.floor), None)
        return floor if stated is None else replace(floor, floor_elevation=stored_length(stated / floor.cell_ft))

    scene = each_floor(scene, raised)
    lacking = (
        f"The notes' floor '{one.name}' names no map, and this one lacks it."
        for one in entries
        if folded(one.name) in feet
    )
    return scene.warned(*(Notice("notes-unmatched", words) for words in lacking))


def _read(entry: FloorEntry, opening: Scene, notes: Notes) -> Scene:
    """One that cannot be read is an empty floor, so that the stairs and tokens that the notes put there are kept."""
    origin, named, picked = opening.origin, entry.written.get("map"), entry.written.get("scene")
    try:
        found: Path | bytes | None = origin.file
        if named:  # a pack of Foundry's is a folder with such a file
            tries = (files_named(one, origin.file, origin.root) for one in (named, f"{named}/CURRENT"))
            found = next((file for files in tries for file in files), None)
        if found is None or origin.file is None:
            raise InputError("there is no such file in the folder or zip that was opened")
        source, holder = found, found if isinstance(found, Path) else origin.file
        stamped = holder.parent if holder.name == "CURRENT" else holder
        return notes.readings.kept(
            (named, picked), _files_of(stamped), lambda: _scene_in(source, holder, entry, origin)
        )
    except InputError as error:
        message = f"The floor '{entry.name}' is empty, since '{named or picked}' was not read: " + error.message + "."
        blank = Scene(opening.name, opening.extent, replace(opening.source, as_stored={}), hexes=opening.hexes)
        return replace(blank, scale="assumed", origin=Origin(label=origin.label)).warned(
            Notice("floor-missing", message)
        )


def _files_of(source: Path) -> list[Path]:
    try:
        return sorted(source.iterdir())
    except OSError:
        return [source]


def _scene_in(source: Path | bytes, holder: Path, entry: FloorEntry, origin: Origin) -> Scene:
    """`holder` is the source itself, or the zip that it came from."""
    picked = [entry.written["scene"]] if "scene" in entry.written else []
    if isinstance(source, bytes) and not picked:
        inner = Document.at(Path(entry.written["map"].replace("\\", "/")))
        document = Document(f"{encodable(str(holder))}: {inner.label}", inner.stem, holder, holder, data=source)
    else:
        document = one_scene(holder, picked)
        document.root = document.root if document.root and document.root.is_file() else origin.root
    # What is said of one file, such as its format or its size, is not said of the others.
    asked = {key: getattr(origin.options or ReadOptions(), key) for key in ("portals", "objects", "door_colour")}
    scene = read_scene(document, ReadOptions(**asked))
    if scene.origin.plain_picture and scene.picture and scene.picture.path and origin.file:
        # By this path, a board beside the opening map finds it too.
        scene = replace(scene, picture=Picture(path_from(origin.file.parent, holder)))
    return scene


def _notes_of(scene: Scene, opening: Scene, notes: Notes) -> tuple[Notes | None, list[Path]]:
    """A joined map's own, and the files that it rests on, where its notes would be among them."""
    if not (source := scene.origin.file):
        return None, []
    file, root = None, opening.origin.root or source
    with suppress(OSError):
        file = notes_beside(source)
    files = [*_files_of(source), file or name_for_notes(source)]
    if source == opening.origin.file or (file and notes.document.file and file == notes.document.file):
        # Beside `floors`, what stands outside `scenes` is for the opening map.
        data = {"scenes": notes.data.get("scenes", {})} if "floors" in notes.data else notes.data
        return notes._replace(data=data), files
    if not (file and real_path(file).is_relative_to(real_path(root))):
        return None, files
    return notes.readings.kept(file, [file], lambda: notes.in_document(Document.at(file))), files


def _gridded(scene: Scene, opening: Scene) -> Scene:
    """A picture that has no grid takes the opening map's, unless its own notes line it up."""
    picture, own = scene.origin.plain_picture, opening.origin.plain_picture
    if not picture or picture.grid_from:
        return scene
    (width, height), extent = picture.size_px, opening.extent
    cell_px = opening.pixels_per_cell or scene.pixels_per_cell or 1
    is_sure = picture.size_px == (
        own.size_px if own else (round(extent.width * cell_px), round(extent.height * cell_px))
    )
    if not (is_sure or has_shape(picture.size_px, extent.width, extent.height)):
        extent = Box(0, 0, width / cell_px, height / cell_px)
    origin = replace(scene.origin, plain_picture=picture._replace(grid_from="floor"))
    cell_px = width / extent.width
    scene = normalised(replace(scene, extent=extent, hexes=opening.hexes, pixels_per_cell=cell_px, origin=origin))
    cause = f"The picture '{scene.name}' does not say where its grid is, so a cell was taken to be {cell_px:.4g} px."
    return scene if is_sure else scene.warned(Notice("floor-grid-guessed", cause, guess="grid"))


def _shares_scale(scene: Scene, opening_as_read: Scene) -> bool:
    """Whether its cell is as long as the opening map's, whatever that turns out to be."""
    is_alike = opening_as_read.scale != "assumed" and scene.cell == opening_as_read.cell
    return is_alike or scene.scale == "assumed" or scene.cell.feet is None


def _laid_over(scene: Scene, entry: FloorEntry, opening: Scene) -> Scene:
    """In the opening map's cells, and at its place there."""
    if (noted := entry.written.get("picture")) and scene.origin.plain_picture:
        lined_up = with_picture_grid(scene, noted, None)
        scene = replace(fitted_into(scene.sure_of("grid"), lined_up.extent), hexes=lined_up.hexes)
    if scene.cell != opening.cell and scene.cell.feet and opening.cell.feet:
        scene = each_floor(scene, lambda floor: with_cell(floor, opening.cell))
    x, y = corner_of(entry, opening)
    if scene.hexes and opening.hexes and scene.hexes.shape == opening.hexes.shape:  # their first hexes coincide
        (own_x, own_y), (first_x, first_y) = scene.grid.centre((0, 0)), opening.grid.centre((0, 0))
        x, y = x + first_x - own_x, y + first_y - own_y
    left, top, right, bottom = scene.extent
    laid = fitted_into(scene, Box(left + x, top + y, right + x, bottom + y))
    return replace(laid, cell=opening.cell)


def _elevation(scene: Scene, entry: FloorEntry, way: int, floors: Iterable[Scene]) -> float:
    """Of a joined map's opening floor, in cells. Unless it is stated, the map goes over or under all so far."""
    if entry.elevation_ft is not None:
        return entry.elevation_ft / scene.cell_ft
    furthest = max(way * floor.floor_elevation for floor in floors)
    nearest = min(way * (floor.floor_elevation - scene.floor_elevation) for floor in floors_of(scene))
    return way * (furthest + STOREY_FT / scene.cell_ft - nearest)


def _as_floors(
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


def _in_one_frame(opening: Scene, floors: Sequence[Scene]) -> Scene:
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
