"""Stairs and teleports: Foundry's own regions, and those of four modules.

Each kind gives links from one spot to another, and the spots become landings. A spot is secret only if the GM has
hidden it so that it does not work, or calls it secret: nearly all that work are invisible to players too.
Of the modules, only Multilevel Tokens' teleports have been tried on real scenes.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, permutations
from typing import Any, Literal, NamedTuple

from converter import limits
from converter.errors import InputError, LimitError
from converter.files.fields import Fields
from converter.model.cells import Point, Ring
from converter.model.scene import Landing
from converter.readers.foundry.art import places_by_anchor
from converter.readers.foundry.canvas import (
    Canvas,
    Level,
    behaviours_of_type,
    elevations_of,
    flagged,
    is_within,
    range_of,
)

STAIRS_TOKEN = "@stairs"  # Multilevel Tokens' mark, which is no creature
# Version 14 may count from the behaviour: `..REGION`, `...Region.REGION` or `...SCENE.Region.REGION`.
TARGET = re.compile(r"(?:(?:(?:.*\.)?Scene\.|\.+)(?P<scene>\w+)\.(?:Region|Tile)\.|\.+(?:Region\.)?)(?P<region>\w+)")

_ANOTHER_SCENE = "another scene"
_CALLED_SECRET = re.compile(
    r"\b(secret|hidden|concealed)[ _-]*(stair|step|ladder|trap|hatch|passage|tunnel|door|way|entr|exit|portal|tele)",
    re.IGNORECASE,
)
LEVELS_SCRIPT = re.compile(r"^(?:(?!//).)*RegionHandler\.(stairDown|stairUp|stair|elevator)\s*\(", re.MULTILINE)
_LEVELS_MODES = {"2": "stair", "21": "stairDown", "22": "stairUp", "3": "elevator"}
_LIFT_STOP = re.compile(r"""(?:^|[|"'`])\s*(-?\d{1,9}(?:\.\d+)?)\s*,""")
_COORDINATE = re.compile(r"\d+(\.\d+)?")
_SLIVER_CELLS = 1e-3  # of area

Kind = Literal["stairs", "teleport"]


class _StairEnd(NamedTuple):
    """Something stored where stairs begin or end."""

    entry: Fields
    floors: Sequence[Level]
    kind: Kind = "teleport"
    name: str = ""
    secret: bool = False
    box: Mapping[str, Any] = {}  # as a region's shape, for what is no region or drawing


class _Link(NamedTuple):
    start: _StairEnd
    floor: Level
    end: _StairEnd | None = None
    to_floor: Level = Level()
    way_out: str | None = None


class _StoredScene(NamedTuple):
    top: Fields
    canvas: Canvas
    levels: Sequence[Level]
    scene_names: Mapping[str, str]

    def floors_holding(self, placed: Fields, bottom: float | None, top: float | None) -> list[Level]:
        named = [level for level in self.levels if level.holds(placed, bottom, top)]
        return [level for level in named if level.overlaps(bottom, top)] or named

    def floors_at(self, elevations: Iterable[float]) -> list[Level]:
        return list({one.name: one for height in elevations for one in self.levels if one.bears(height)}.values())

    def floors_under(self, placed: Fields) -> list[Level]:
        """Of a drawing, a tile or a stairway."""
        bottom, top = range_of(placed)
        return self.floors_holding(placed, bottom, bottom if top is None else top)

    def cell_round(self, x: float, y: float) -> dict[str, Any]:
        size = self.canvas.cell_px
        return {"type": "rectangle", "x": x - size / 2, "y": y - size / 2, "width": size, "height": size}

    def name_of(self, scene_id: object) -> str:
        return self.scene_names.get(str(scene_id)) or _ANOTHER_SCENE


def stored_landings(
    top: Fields, canvas: Canvas, levels: Sequence[Level], scene_names: Mapping[str, str] = {}
) -> Iterator[tuple[Level, Landing, Fields]]:
    """Each with its floor, and the entry that it was read from. Its id is that entry's, its floor's and its part's."""
    links = list(_links_in(_StoredScene(top, canvas, levels, scene_names)))
    spots = {spot.entry.path: spot for link in links for spot in (link.start, link.end) if spot}
    parts, ids = {path: _parts_of(spot, canvas) for path, spot in spots.items()}, _ids_of(spots)
    found: dict[str, tuple[Level, _StairEnd, list[Ring]]] = {}

    def placed(spot: _StairEnd, floor: Level) -> list[str]:
        name = ".".join(filter(None, [ids[spot.entry.path], floor.name and (floor.id or str(floor.number))]))
        pieces = {
            f"{name}.{n}" if n > 1 else name: (floor, spot, part) for n, part in enumerate(parts[spot.entry.path], 1)
        }
        for piece_name, piece in pieces.items():
            found.setdefault(piece_name, piece)
        limits.enforce(len(found), limits.LANDINGS, "or more landings of stairs")
        return list(pieces)

    leads, ways_out, count = defaultdict[str, list[str]](list), dict[str, str](), 0
    for link in links:
        starts = placed(link.start, link.floor)
        ends = placed(link.end, link.to_floor) if link.end and starts else []
        for index, start in enumerate(starts):
            # Each part of a flight of stairs leads to itself on the other floor.
            reached = [ends[index]] if link.end is link.start else ends
            leads[start] += reached
            count += len(reached)
            limits.enforce(count, limits.STAIRS, "or more ways by stairs")
            if link.way_out:
                ways_out[start] = link.way_out
    for name, (floor, spot, (outline, *holes)) in found.items():
        drawn = Landing(name, outline, tuple(holes), tuple(dict.fromkeys(leads[name])), spot.kind)
        yield floor, drawn._replace(secret=spot.secret, name=spot.name or None, way_out=ways_out.get(name)), spot.entry


def _links_in(scene: _StoredScene) -> Iterator[_Link]:
    modules = _levels_stairs, _multilevel, _multilevel_stairs, _stairways, _active_tiles
    for links_of in (_level_changes, _teleports, _own_landings, *modules):
        with _unless_mangled(scene.top):
            for count, link in enumerate(links_of(scene), 1):
                limits.enforce(count, limits.STAIRS + limits.LANDINGS, "or more ways by stairs")
                yield link


@contextmanager
def _unless_mangled(entry: Fields) -> Iterator[None]:
    """Mangled stairs are no reason to refuse a map."""
    try:
        yield
    except LimitError:
        raise
    except InputError as fault:
        entry.warn("stairs-unread", f"Some stairs were left out, because of {fault}.")


def _ids_of(spots: Mapping[str, _StairEnd]) -> dict[str, str]:
    """Each spot's id, by its path in the file. One without an id of its own is named after that path."""
    paths: dict[str, str] = {}
    for path, spot in spots.items():
        own = str(spot.entry.within("_id").value or "")
        paths[own if own.isalnum() and own not in paths else re.sub(r"\W+", "-", path).strip("-")] = path
    return {path: name for name, path in paths.items()}


def _parts_of(spot: _StairEnd, canvas: Canvas) -> list[list[Ring]]:
    """The outline and holes of each, from the north-west."""
    from converter.geometry.polygons import polygons_in, rings_of
    from converter.readers.foundry.shapes import drawing_shape, region_shape

    entry = Fields({"shapes": [spot.box]}, spot.entry.path) if spot.box else spot.entry
    with _unless_mangled(spot.entry):
        shape = drawing_shape(entry, canvas) if entry.path.startswith("drawings") else region_shape(entry, canvas)
        parts = (part for part in polygons_in(shape) if part.area > _SLIVER_CELLS)
        return [rings_of(part) for part in sorted(parts, key=lambda part: part.bounds[1::-1])]
    return []


def _links_from(start: _StairEnd, ends: Sequence[_StairEnd], way_out: str | None = None) -> Iterator[_Link]:
    """A token stays on its floor if the other end is on that one too."""
    for floor in start.floors:
        yield _Link(start, floor, way_out=way_out)
        for end in ends:
            if end.floors and end.entry.path != start.entry.path:
                stays = any(other.name == floor.name for other in end.floors)
                yield _Link(start, floor, end, floor if stays else end.floors[0])


def _region_spot(scene: _StoredScene, region: Fields, kind: Kind) -> _StairEnd:
    """One that we wrote says what it is."""
    floors = scene.floors_holding(region, *elevations_of(region))
    if (own := region.within("flags", "vttgrid", "landing")).names():
        kind = "teleport" if own["kind"].value == "teleport" else "stairs"
        return _StairEnd(region, floors, kind, own["name"].text(), own["secret"].flag() or region["hidden"].flag())
    name = region["name"].text().strip()
    return _StairEnd(region, floors, kind, name, region["hidden"].flag() or bool(_CALLED_SECRET.search(name)))


def _own_landings(scene: _StoredScene) -> Iterator[_Link]:
    """What we wrote of a way out, or of stairs that lead nowhere."""
    for region in scene.top["regions"]:
        if (own := region.within("flags", "vttgrid", "landing")).names():
            yield from _links_from(_region_spot(scene, region, "stairs"), [], own["way_out"].text() or None)


def _level_changes(scene: _StoredScene) -> Iterator[_Link]:
    """Version 14's Change Level. One that names no levels joins those that its elevations touch."""
    for region, _ in behaviours_of_type(scene.top, "changeLevel"):
        floors, (bottom, top) = [level for level in scene.levels if level.holds(region)], elevations_of(region)
        touched = [level for level in floors if level.overlaps(bottom, top) or level.floor == top]
        spot = _region_spot(scene, region, "stairs")
        joined = touched if len(touched) > 1 and not region["levels"].value else floors
        yield from (_Link(spot, floor) for floor in joined)
        yield from (_Link(spot, floor, spot, other) for floor, other in permutations(joined, 2))


def _teleports(scene: _StoredScene) -> Iterator[_Link]:
    """Importing gives a scene a new id and leaves its regions theirs, so a target is first sought among those."""
    regions = {str(region["_id"].value): region for region in scene.top["regions"]}
    teleports = [
        (region, _targets(one.within("system"))) for region, one in behaviours_of_type(scene.top, "teleportToken")
    ]
    own_id = scene.top["_id"].value
    keeps_its_id = any(own_id and target["scene"] == own_id for _, targets in teleports for target in targets)
    for region, targets in teleports:
        ends, way_out = [], None
        for target in targets:
            end, is_here = regions.get(target["region"]), target["scene"] in (None, own_id)
            if end and (is_here or not (keeps_its_id or end.path == region.path)):
                ends.append(_region_spot(scene, end, "teleport"))
            elif not is_here:
                way_out = way_out or scene.name_of(target["scene"])
        yield from _links_from(_region_spot(scene, region, "teleport"), ends, way_out)


def _targets(settings: Fields) -> list[re.Match[str]]:
    listed = settings.within("destinations").value
    targets = listed if isinstance(listed, list) and listed else [settings.within("destination").value]
    return [match for target in targets if (match := TARGET.fullmatch(str(target)))]


def _levels_stairs(scene: _StoredScene) -> Iterator[_Link]:
    """The Levels module's, which were drawings and are now scripts. A drawing ends one unit under its upper floor."""
    for drawing, flags in flagged(scene.top, "drawings", "levels"):
        if (mode := _LEVELS_MODES.get(str(flags["drawingMode"].value))) and not flags["stairLocked"].flag():
            bottom, top = range_of(drawing)
            spot, stops = _StairEnd(drawing, scene.floors_under(drawing), "stairs"), flags["elevatorFloors"].text()
            yield from _flight(scene, spot, mode, bottom, None if top is None else top + 1, stops)
    for region, behaviour in behaviours_of_type(scene.top, "executeScript"):
        if call := LEVELS_SCRIPT.search(script := str(behaviour.within("system", "source").value)):
            yield from _flight(scene, _region_spot(scene, region, "stairs"), call[1], *elevations_of(region), script)


def _flight(
    scene: _StoredScene, spot: _StairEnd, mode: str, bottom: float | None, top: float | None, stops: str
) -> Iterator[_Link]:
    """A lift is boarded on the floors in its range, and its `stops` are written `0,Ground|10,First`."""
    if mode == "elevator":
        served = scene.floors_at(map(float, _LIFT_STOP.findall(stops)))
        pairs = [pair for pair in permutations(served, 2) if is_within(pair[0].floor, bottom, top)]
    else:
        ends = scene.floors_at([bottom, top]) if bottom is not None and top is not None else []
        up_and_down = list(permutations(ends, 2))
        pairs = {"stairUp": up_and_down[:1], "stairDown": up_and_down[1:]}.get(mode, up_and_down)
    yield from (_Link(spot, floor, spot, other) for floor, other in pairs)
    yield from () if pairs else _links_from(spot, [])


def _multilevel_drawings(scene: _StoredScene, role: str) -> list[tuple[Fields, Fields]]:
    drawings = flagged(scene.top, "drawings", "multilevel-tokens")
    return [(drawing, flags) for drawing, flags in drawings if flags[role].flag() and not flags["disabled"].flag()]


def _multilevel(scene: _StoredScene) -> Iterator[_Link]:
    """Multilevel Tokens' teleports: each `in` leads to every `out` with its id."""
    ends = defaultdict[str, list[_StairEnd]](list)
    for drawing, flags in _multilevel_drawings(scene, "out"):
        if name := flags["teleportId"].text():
            ends[name].append(_StairEnd(drawing, scene.floors_under(drawing), name=name))
    for drawing, flags in _multilevel_drawings(scene, "in"):
        start = _StairEnd(drawing, scene.floors_under(drawing), name=flags["teleportId"].text())
        is_here = flags["local"].flag() or any(end.entry.path != drawing.path for end in ends[start.name])
        yield from _links_from(start, ends[start.name], None if is_here else _ANOTHER_SCENE)


def _multilevel_stairs(scene: _StoredScene) -> Iterator[_Link]:
    """It joins the marks that lie in the same place within two drawings whose numbers are adjacent."""
    marks = [token for token in scene.top["tokens"] if token["name"].value == STAIRS_TOKEN]
    limits.enforce(len(marks), limits.TOKENS, "tokens")
    spots = [_token_spot(scene, token) for token in marks]
    frames = defaultdict[float, list[dict[str, Any]]](list)
    for drawing, flags in _multilevel_drawings(scene, "level") if marks else ():
        frames[flags["levelNumber"].number(0)].append(_box_of(drawing, drawing["shape"] or drawing))
    for spot in spots:
        middle = _point_in(spot.box, (0.5, 0.5))
        places = [
            _point_in(other, shares)
            for number, boxes in frames.items()
            for box in boxes
            if (shares := _shares_in(box, middle))
            for other in chain(frames.get(number - 1, ()), frames.get(number + 1, ()))
        ]
        yield from _links_from(spot, [end for end in spots if any(_shares_in(end.box, at) for at in places)])


def _token_spot(scene: _StoredScene, token: Fields) -> _StairEnd:
    width, height = scene.canvas.token_box_px(token["width"].number(1), token["height"].number(1))
    box = _box_of(token, token) | {"width": width, "height": height}
    return _StairEnd(token, scene.floors_at([token["elevation"].number(0)]), "stairs", box=box)


def _box_of(placed: Fields, sized: Fields) -> dict[str, Any]:
    fields = {"x": placed["x"], "y": placed["y"], "width": sized["width"], "height": sized["height"]}
    return {"type": "rectangle"} | {key: field.number(0) for key, field in fields.items()}


def _point_in(box: Mapping[str, Any], shares: Point) -> Point:
    return box["x"] + shares[0] * box["width"], box["y"] + shares[1] * box["height"]


def _shares_in(box: Mapping[str, Any], point: Point) -> Point | None:
    """How far across and down a box a point lies, if it is in it."""
    across, down = point[0] - box["x"], point[1] - box["y"]
    is_inside = 0 <= across < box["width"] and 0 <= down < box["height"]
    return (across / box["width"], down / box["height"]) if is_inside else None


def _stairways(scene: _StoredScene) -> Iterator[_Link]:
    """The Stairways module's points, which pair up by name. A disabled one is locked, and can still be arrived at."""
    stored, named = scene.top.within("flags", "stairways"), defaultdict[str, list[_StairEnd]](list)
    for entry in stored.within("data") if stored.names() else stored:
        box, label = scene.cell_round(*entry.point()), entry["label"].text().strip()
        spot = _StairEnd(entry, scene.floors_under(entry), "stairs", label, entry["hidden"].flag(), box)
        named[entry["name"].text()].append(spot)
    for spots in named.values():
        for spot in (spot for spot in spots if not spot.entry["disabled"].flag()):
            scene_id = spot.entry["scene"].value
            is_here = len(spots) > 1 or scene_id in (None, "", "null", scene.top["_id"].value)
            yield from _links_from(spot, spots, None if is_here else scene.name_of(scene_id))


def _active_tiles(scene: _StoredScene) -> Iterator[_Link]:
    """Monk's Active Tiles that teleport whoever sets them off, to a point, a tile or a tile's tag."""
    for tile, flags in flagged(scene.top, "tiles", "monks-active-tiles"):
        for action in flags["actions"] if flags["active"].flag(True) else ():
            moved = action.within("data", "entity", "id").text("token")
            if action["action"].value == "teleport" and moved in ("token", "within", "players"):
                start = _tile_spot(scene, tile)
                yield from _links_from(start, *_teleported_to(scene, action.within("data", "location"), start))


def _teleported_to(scene: _StoredScene, location: Fields, start: _StairEnd) -> tuple[list[_StairEnd], str | None]:
    wanted = location.within("id").text()
    target, tag = TARGET.fullmatch(wanted), wanted.removeprefix("tagger:")
    scene_id = target["scene"] if target else location.within("sceneId").value
    tiles = [
        tile
        for tile in scene.top["tiles"]
        if (target and tile["_id"].value == target["region"])
        or any(one.value == tag for one in tile.within("flags", "tagger", "tags"))
    ]
    if tiles:
        return [_tile_spot(scene, tile) for tile in tiles], None
    if (scene_id and scene_id != scene.top["_id"].value) or tag != wanted:
        return [], scene.name_of(scene_id)
    is_a_point = all(_COORDINATE.fullmatch(str(location.within(key).value)) for key in "xy")
    return [_StairEnd(location, start.floors, box=scene.cell_round(*location.point()))] if is_a_point else [], None


def _tile_spot(scene: _StoredScene, tile: Fields) -> _StairEnd:
    box = _box_of(tile, tile) | {"rotation": tile["rotation"].number(0)}
    if places_by_anchor(scene.top):
        box |= {key: tile.within("texture", key).number(0.5) for key in ("anchorX", "anchorY")}
    return _StairEnd(tile, scene.floors_under(tile), box=box)
