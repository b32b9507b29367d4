"""Foundry VTT scenes, versions 0.6 to 14. Each field is read by its shape, never by a version number."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain
from operator import and_
from typing import Any, Literal

from converter import limits
from converter.files.document import Document
from converter.files.fields import Fields
from converter.model.building import alone, enforce_floors, floors_of
from converter.model.cells import midpoint
from converter.model.notices import Notice
from converter.model.origin import Origin, Source
from converter.model.scene import Landing, Scene, Side, Token, Wall, WallKind, WallSight
from converter.model.transform import within_size_limit
from converter.options import ReadOptions
from converter.readers.common import enforce_light_count, note_decorations
from converter.readers.foundry.air import read_air
from converter.readers.foundry.art import picture_of
from converter.readers.foundry.canvas import Canvas, Level, canvas_of, elevation_of, level_of, levels_in, wall_heights
from converter.readers.foundry.lighting import darkvision_ft, read_lighting, stored_lights, token_light
from converter.readers.foundry.stairs import STAIRS_TOKEN, stored_landings
from converter.readers.foundry.terrain import read_terrain

_DECORATIONS = {"drawings": "drawing", "notes": "note", "sounds": "sound", "templates": "template"}

# 1 and 2 are the values up to version 0.8.
_SENSES: dict[float, WallSight] = {
    0: "passes",
    1: "blocks",
    2: "limited",
    10: "limited",
    20: "blocks",
    30: "proximity",
    40: "reverse-proximity",
}
_DOORS: dict[float, WallKind] = {1: "door", 2: "secret-door"}
_ONE_WAY: dict[float, Literal["left", "right"]] = {1: "left", 2: "right"}
_OPEN, _LOCKED = 1, 2

_SIDES: dict[float, Side] = {1: "friendly", 0: "neutral"}
_SECRET = -2
# When a token's name shows: never, or only to its owner; and always.
NAME_NOT_FOR_PLAYERS, NAME_FOR_ALL = (0, 10, 20, 40), 50
_DEAD, _UNSEEN = {"dead", "defeated", "destroyed"}, {"invisible", "hidden", "undetected", "unnoticed"}
DEAD_ICON = "icons/svg/skull.svg"


def read(document: Document, options: ReadOptions) -> Scene:
    top = Fields(document.value)
    if isinstance(top["walls"].value, list):
        limits.enforce(len(top["walls"].value), limits.WALLS, "walls")
    enforce_light_count(top["lights"])
    canvas, opening = canvas_of(top), level_of(top, options.level)
    levels = levels_in(top.quiet) if opening.name else [opening]
    wanted = [opening] if options.level else sorted(levels, key=lambda level: level.name != opening.name)
    enforce_floors(len(wanted), canvas.extent.width * canvas.extent.height)
    counts = {noun: len(top[key].entries()) for key, noun in _DECORATIONS.items()}
    note_decorations(top, counts, "kept only from Foundry to Foundry")
    records, bare = _records_by_floor(top, wanted), _bare_floor(document, top, canvas)
    landings = defaultdict[str, list[Landing]](list)
    for level, landing, _ in stored_landings(top, canvas, levels, document.scene_names):
        landings[level.name].append(landing)

    def with_stairs(level: Level) -> Scene:
        source, elevation = replace(bare.source, level=level.name or None), canvas.cells(level.floor)
        return replace(bare, source=source, floor_elevation=elevation, landings=tuple(landings[level.name]))

    first, *others = (
        _with_contents(with_stairs(level), record, canvas, level, levels)
        for level, record in zip(wanted, records, strict=True)
    )
    scene = _without_repeated_warnings(replace(first, other_floors=tuple(others)), top.notices)
    if options.level and opening.name:
        unread = tuple(with_stairs(level) for level in levels if level.name != opening.name)
        return alone(replace(scene, other_floors=unread))
    return scene


def _bare_floor(document: Document, top: Fields, canvas: Canvas) -> Scene:
    """What all the floors have alike."""
    hexes = canvas.hexes and canvas.hexes.from_the_corner()
    players_name = text.strip() if isinstance(text := top["navName"].value, str) else ""
    return Scene(
        name=top["name"].text().strip() or document.stem,
        extent=canvas.extent,
        hexes=hexes,
        source=Source("foundry", grid=canvas.grid or None, players_name=players_name or None),
        cell=canvas.cell,
        scale="stated" if canvas.scale_stated else "assumed",
        pixels_per_cell=canvas.cell_px,
        origin=Origin(
            foundry=top.value, square_extent=canvas.extent if hexes else None, id=str(top["_id"].value or "")
        ),
    )


def _with_contents(floor: Scene, top: Fields, canvas: Canvas, level: Level, levels: Sequence[Level]) -> Scene:
    """Open air comes last, or terrain that lies on every floor would floor it over."""
    walls = [wall for _, wall in _every_wall(top, canvas, level)]
    return replace(
        floor,
        walls=tuple(wall for wall in walls if not _stops_only_light(wall)),
        light_walls=tuple(filter(_stops_only_light, walls)),
        areas=(*read_terrain(top, canvas, level), *read_air(top, canvas, level, levels)),
        lights=tuple(light for _, light in stored_lights(top, canvas, level)),
        lighting=read_lighting(top, canvas, level),
        tokens=tuple(read_tokens(top, canvas, level)),
        picture=picture_of(top, canvas, level),
        warnings=tuple(top.notices),
    )


def _records_by_floor(top: Fields, levels: Sequence[Level]) -> list[Fields]:
    """The scene's record for each floor, with only that floor's walls, lights and tiles, so that each is read once."""
    if len(levels) == 1:
        return [top.quiet]
    limits.enforce(len(list(top["tokens"])), limits.TOKENS, "tokens")
    walls = _by_floor(top, "walls", levels, wall_heights, limits.WALLS)
    lights = _by_floor(top, "lights", levels, lambda light: (elevation_of(light),) * 2, limits.LIGHTS)
    records = [top.value | {"walls": one, "lights": other} for one, other in zip(walls, lights, strict=True)]
    if levels[0].id:  # a floor of the Levels module shows the tiles below it too
        tiles = [(tile.value, tile.within("levels").entries()) for tile in top["tiles"].entries()]
        for record, level in zip(records, levels, strict=True):
            record["tiles"] = [tile for tile, ids in tiles if not ids or any(one.value == level.id for one in ids)]
    return list(map(Fields, records))


def _by_floor(
    top: Fields, key: str, levels: Sequence[Level], span_of: Callable[[Fields], tuple[float | None, ...]], limit: int
) -> list[list[Any]]:
    """One of the scene's lists for each floor. Others' entries become nulls, so that an error still gives its place."""
    groups = defaultdict[object, list[Fields]](list)  # of the entries that are on the same floors
    for entry in top.quiet[key]:
        groups[str(entry["levels"].value) if levels[0].id else span_of(entry)].append(entry)
    held = [[group for group in groups.values() if level.holds(group[0], *span_of(group[0]))] for level in levels]
    limits.enforce(sum(map(len, chain(*held))), limit, f"{key} on all its floors")
    if len(set(map(id, chain(*held)))) < len(groups):
        top.warn("level-unknown", f"Some {key} are on a level that the scene does not have, and were left out.")
    own_entries = ({id(entry.value) for entry in chain(*own)} for own in held)
    return [[value if id(value) in own else None for value in top[key].value or ()] for own in own_entries]


def _without_repeated_warnings(scene: Scene, of_the_whole: Sequence[Notice]) -> Scene:
    """What every floor warns of is about the whole scene, and only the opening floor keeps it."""
    alike = reduce(and_, (Counter(floor.warnings) for floor in floors_of(scene)))
    others = (replace(one, warnings=tuple((Counter(one.warnings) - alike).elements())) for one in scene.other_floors)
    return replace(scene, warnings=(*of_the_whole, *scene.warnings), other_floors=tuple(others))


def stored_walls(top: Fields, canvas: Canvas, level: Level) -> Iterator[tuple[Fields, Wall]]:
    """A floor's `Scene.walls`, each with the entry that it was read from."""
    return (pair for pair in _every_wall(top, canvas, level) if not _stops_only_light(pair[1]))


def _stops_only_light(wall: Wall) -> bool:
    return wall.kind == "curtain" and wall.sight == "passes"


def _every_wall(top: Fields, canvas: Canvas, level: Level) -> Iterator[tuple[Fields, Wall]]:
    """With those that stop only light."""
    for entry in top["walls"]:
        lowest, highest = wall_heights(entry)
        if not level.holds(entry, lowest, highest):
            continue
        ends = [number.number() for number in entry["c"]]
        if len(ends) != 4:
            entry.warn("wall-without-ends", "A wall without four coordinates was left out.")
            continue
        placed = Wall(
            canvas.point(*ends[:2]),
            canvas.point(*ends[2:]),
            top=None if highest is None else canvas.cells(highest - level.floor),
            bottom=None if lowest is None else canvas.cells(lowest - level.floor),
            id=entry["_id"].text() or None,
        )
        if wall := _with_behaviour(placed, entry, canvas):
            yield entry, wall
        else:
            entry.warn("inert-wall", "A wall that stops neither movement nor sight was left out.")


def _sense(key: str, wall: Wall, entry: Fields, canvas: Canvas) -> tuple[WallSight, float | None]:
    """How it treats sight or light, and its threshold for that. Up to version 0.8, `sense` is both."""
    sense = _SENSES.get((entry[key] or entry["sense"]).number(20))
    if sense is None:
        entry.warn("unknown-wall-value", f"A wall's unknown {key} value was read as blocking.", midpoint(*wall[:2]))
    if sense not in ("proximity", "reverse-proximity"):
        return sense or "blocks", None
    threshold = canvas.cells(entry.within("threshold", key).number(0))
    return (sense, threshold) if threshold > 0 else ("blocks", None)


def _with_behaviour(wall: Wall, entry: Fields, canvas: Canvas) -> Wall | None:
    sight, threshold = _sense("sight", wall, entry, canvas)
    light, light_threshold = _sense("light", wall, entry, canvas) if entry["light"] else (sight, threshold)
    if (light, light_threshold) != (sight, threshold):
        wall = wall._replace(light=light, light_threshold=light_threshold)
    stops_movement = entry["move"].number(20) != 0
    door, direction = entry["door"].number(0), entry["dir"].number(0)
    if door not in (0, *_DOORS) or direction not in (0, *_ONE_WAY):
        message = "A wall's unknown door or direction value was read as a plain wall's."
        entry.warn("unknown-wall-value", message, midpoint(*wall[:2]))
    kind = _DOORS.get(door)
    # Plain walls often keep the state of the door that they once were.
    state = entry["ds"].number(0) if kind else 0
    if kind is None:
        if not stops_movement and sight == light == "passes":
            return None
        kind = "curtain" if not stops_movement else "window" if sight in ("passes", "proximity") else "wall"
    if kind != wall.kind:
        wall = wall._replace(kind=kind)
    return wall._replace(
        open=state == _OPEN,
        locked=state == _LOCKED,
        movement=None if stops_movement == wall.stops_movement_when_shut else "passes",
        sight=None if sight == wall.sight_when_shut else sight,
        threshold=threshold,
        one_way=_ONE_WAY.get(direction),
    )


def token_records(top: Fields) -> Iterator[tuple[str, Fields]]:
    """Each stored token, with an id that no other has."""
    taken: set[str] = set()
    for number, entry in enumerate(top["tokens"], 1):
        token_id = (entry["_id"] or entry["id"]).text() or f"token-{number}"
        while token_id in taken:
            token_id += f"-{number}"
        taken.add(token_id)
        yield token_id, entry


def read_tokens(top: Fields, canvas: Canvas, level: Level) -> Iterator[Token]:
    return within_size_limit(_tokens_on(top, canvas, level), top.notices)


def _tokens_on(top: Fields, canvas: Canvas, level: Level) -> Iterator[Token]:
    for number, (token_id, entry) in enumerate(token_records(top), 1):
        is_on_floor = level.bears(entry.quiet["elevation"].number(0), str(entry["level"].value))
        if not is_on_floor or entry["name"].value == STAIRS_TOKEN:
            continue
        # Its `shape` is not read, so on hexes a trapezoid or a rectangle covers the round shape of the same size.
        width, height = (abs(entry[key].number(1)) or 1 for key in ("width", "height"))
        box_px = canvas.token_box_px(width, height)
        at = canvas.point(entry["x"].number(0) + box_px[0] / 2, entry["y"].number(0) + box_px[1] / 2)
        disposition, statuses = entry["disposition"].number(-1), _statuses(entry)
        side = _SIDES.get(disposition, "hostile")
        is_unseen = bool(statuses & _UNSEEN) or entry["alpha"].number(1) == 0
        yield Token(
            id=token_id,
            name=entry["name"].text().strip() or f"Token {number}",
            at=at,
            side=side,
            facing=entry["rotation"].number(0) + 180,  # Foundry's 0 faces south
            elevation=canvas.cells(entry["elevation"].number(0) - level.floor),
            height=_token_height(entry, canvas, min(width, height)),
            hidden=entry["hidden"].flag(),
            dead=entry["overlayEffect"].value == DEAD_ICON or bool(statuses & _DEAD),
            secret=disposition == _SECRET or (is_unseen and side != "friendly"),
            stats=_stats(entry, top, canvas),
            name_hidden=entry["displayName"].number(NAME_FOR_ALL) in NAME_NOT_FOR_PLAYERS,
            light=token_light(entry, canvas),
        ).with_sides(width, height)


def _stats(token: Fields, top: Fields, canvas: Canvas) -> dict[str, Any]:
    """Those that we stored with it, and its sight range."""
    stored, darkvision = token.within("flags", "vttgrid", "stats").value, darkvision_ft(token, top, canvas)
    return (stored if isinstance(stored, dict) else {}) | ({"darkvision": darkvision} if darkvision else {})


def _token_height(token: Fields, canvas: Canvas, narrower_cells: float) -> float | None:
    """Version 14 gives a `depth` of 1 to a new token, and its narrower side to an old one, so those say nothing."""
    stated, depth = token.within("flags", "wall-height", "tokenHeight").bound(), token["depth"].number(1)
    if stated and stated > 0:
        return canvas.cells(stated)
    return depth if depth > 0 and depth not in (1, narrower_cells) else None


def _statuses(token: Fields) -> set[str]:
    """From its effects, from Pathfinder's condition items, and from the icons that old versions list."""
    actor = token["delta"] or token["actorData"]
    effects, items, icons = (
        actor.within("effects").entries(),
        actor.within("items").entries(),
        token["effects"].entries(),
    )
    conditions = (item.within("system", "slug") for item in items if item.within("type").value == "condition")
    names = (str(one.value).rpartition("/")[2].partition(".")[0] for one in (*conditions, *icons))
    return set(names).union(*map(_statuses_of, effects))


def _statuses_of(effect: Fields) -> set[str]:
    """Without the prefix that a module gives its own."""
    named = [effect.within("flags", "core", "statusId"), *effect.within("statuses").entries()]
    return set() if effect.within("disabled").flag() else {str(name.value).rpartition(".")[2] for name in named}


def marks_death(effect: Fields) -> bool:
    return bool(_statuses_of(effect) & _DEAD)
