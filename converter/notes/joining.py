"""The notes' `floors`: finding the maps that they name, and laying each over the opening map."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import quote

from converter import limits
from converter.edits.cell_size import on_printed_grid, with_cell, with_picture_grid
from converter.errors import InputError, blame, gathering, shown
from converter.files.document import Document
from converter.files.finding import files_named
from converter.files.notes_names import name_for_notes, notes_beside
from converter.files.pictures import has_shape
from converter.files.saving import path_from, real_path
from converter.files.syntax import KeyPath
from converter.files.typed import TypedFile
from converter.model.building import each_floor, floors_of
from converter.model.cell_names import parse_cell
from converter.model.cells import Box, Cell, Point
from converter.model.notices import Notice
from converter.model.origin import Origin
from converter.model.scene import Picture, Scene
from converter.model.transform import fitted_into, normalised, stored_length
from converter.model.units import Length, parse_quantity
from converter.model.words import encodable, folded, same_word
from converter.notes.document import Notes, enforce_backslashes_kept
from converter.notes.stacking import as_floors, free_name, in_one_frame
from converter.options import ReadOptions
from converter.readers import read_scene
from converter.sources import one_scene

_STOREY_FT = 10
_USUAL_NAME = "Ground floor"
_SIZE_IN_A_NAME = re.compile(r"(?i)\d+ ?[x\u00d7] ?\d+|\d+ ?(ppi|dpi|px)")

# Gives a joined map with its own notes applied, under the building's options, from: the map as read, those notes,
# the length of its cell if it has none of its own, and the maps that it must not join in its turn.
Prepare = Callable[[Scene, Notes | None, Length | None, frozenset[object]], Scene]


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


def floors_stated(notes: Notes, scene: Scene) -> list[FloorEntry]:
    """Those that make a building of it. A scene's own list takes the place of a whole pack's."""
    stating = [(path, section) for path, section in notes.sections(scene) if section.get("floors")]
    return floor_entries(notes.typed, *stating[-1], scene) if stating else []


def floor_entries(typed: TypedFile, path: KeyPath, section: Mapping[str, Any], opening: Scene) -> list[FloorEntry]:
    """The opening map is among them: the first, unless they say."""
    written, path = section.get("floors", []), (*path, "floors")
    with blame(typed.file):
        _enforce_count(len(written))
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
                enforce_backslashes_kept(entry.get("map", ""), typed, (*here, "map"))
                if same_word(name, (one.name for one in entries if one.written)):
                    raise typed.error(f"two floors are named '{name}'; give each a name of its own", here)
                entries.append(FloorEntry(name, entry, here, _feet(typed, entry, here), _cell(typed, entry, here)))
    return entries


def _enforce_count(floors: int) -> None:
    limits.enforce(floors, limits.FLOORS, "floors", "join fewer maps, or make two buildings of them")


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
    if not (entries := floors_stated(notes, opening)):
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
            own_notes, files = _notes_of(scene := maps[entry.name], opening, notes)
            is_lined_up = own_notes.stated("picture", scene) if own_notes else "picture" in entry.written
            scene = _gridded(scene, opening, reads_lines=not is_lined_up)
            scene = prepare(scene, own_notes, opening.cell if _shares_scale(scene, as_read) else None, within)
            scene = replace(scene, origin=replace(scene.origin, also_read=(*scene.origin.also_read, *files)))
            scene = _laid_over(scene, entry, opening)
            floors += list(as_floors(scene, entry.name, _elevation(scene, entry, way, floors), floors, names))
            _enforce_count(len(floors))
    return in_one_frame(opening, floors) if maps else opening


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
        source = find_map(named, origin.file, origin.root) if named else origin.file
        if source is None or origin.file is None:
            hint = "; give its name with its ending, such as .png" if named and not Path(named).suffix else ""
            raise InputError(f"there is no such file in the folder or zip that was opened{hint}")
        holder = source if isinstance(source, Path) else origin.file
        return notes.readings.kept((named, picked), _files_of(holder), lambda: _scene_in(source, holder, entry, origin))
    except InputError as error:
        message = f"The floor '{entry.name}' is empty, since '{named or picked}' was not read: " + error.message + "."
        blank = Scene(opening.name, opening.extent, replace(opening.source, as_stored={}), hexes=opening.hexes)
        return replace(blank, scale="assumed", origin=Origin(label=origin.label)).warned(
            Notice("floor-missing", message)
        )


def find_map(named: str, opening: Path | None, root: Path | None) -> Path | bytes | None:
    """The file or the pack's folder that a floor's `map` names or, in a zip, its content."""
    if file := next(files_named(quote(named), opening, root), None):
        return file
    in_a_pack = next(files_named(quote(f"{named}/CURRENT"), opening, root), None)  # every LevelDB folder has one
    return in_a_pack.parent if isinstance(in_a_pack, Path) else in_a_pack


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
        scene = replace(scene, picture=Picture(path_from(origin.file.parent, holder).replace("%", "%25")))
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


def _gridded(scene: Scene, opening: Scene, *, reads_lines: bool) -> Scene:
    """A picture with no grid has the opening map's if it is as large, or else its own lines, until notes line it up."""
    picture, own = scene.origin.plain_picture, opening.origin.plain_picture
    if not picture or picture.grid_from:
        return scene
    (width, height), extent = picture.size_px, opening.extent
    cell_px = opening.pixels_per_cell or scene.pixels_per_cell or 1
    is_sure = picture.size_px == (
        own.size_px if own else (round(extent.width * cell_px), round(extent.height * cell_px))
    )
    if reads_lines and not is_sure and (found := on_printed_grid(scene, picture)):
        return found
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
    return way * (furthest + _STOREY_FT / scene.cell_ft - nearest)
