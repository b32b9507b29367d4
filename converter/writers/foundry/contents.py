"""Making a record's walls, lights and tokens those of the scene, by changing only the fields that differ."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence, Sized
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

import numpy as np
import shapely

from converter.edits.actors import with_actor_stats
from converter.files.fields import Fields
from converter.geometry import segments_of
from converter.model.lighting import Light
from converter.model.scene import Scene, Token, Wall
from converter.model.stored import as_json
from converter.model.units import number_of
from converter.model.words import plain
from converter.readers.foundry import DEAD_ICON, marks_death, read_tokens, stored_walls, token_records
from converter.readers.foundry.canvas import Level, levels_in, wall_heights
from converter.readers.foundry.lighting import stored_lights
from converter.repair.mended import likeness_of
from converter.writers import Request
from converter.writers.foundry.frame import FloorToWrite, Frame, rounded
from converter.writers.foundry.records import Record, group_at, number_at, objects_in, put, remove, take, value_at
from converter.writers.lights import tint_alpha

DEATH = {"_id": "dead000000000000", "name": "Dead", "img": DEAD_ICON, "statuses": ["dead"]}
DISPOSITIONS = {"hostile": -1, "neutral": 0, "friendly": 1}

Placed = TypeVar("Placed", Wall, Light)

_FREE, _BLOCKS = 0, 20
_SIGHT = {"passes": _FREE, "limited": 10, "blocks": _BLOCKS, "proximity": 30, "reverse-proximity": 40}
_DOORS = {"door": 1, "secret-door": 2}
_ONE_WAY = {None: 0, "left": 1, "right": 2}
_ELLIPSES = (0, 1)  # the two ways round for a token of an even size on hexes
_NAME_FOR_ITS_OWNER, _NAME_ON_HOVER = 20, 30
_OF_EITHER_TWIN = ("_id", "_key", "_stats", "c", "dir", "ds")
_MOVE_CELLS = 0.45  # the widest gap that is ever closed
_SAME_SIGHT_SHARE = 0.02  # a rule set may count 1.5 m as 5 ft


def add_walls(record: Record, walls: Sequence[Wall], frame: Frame) -> None:
    lasting = (wall for wall in walls if frame.pixels(wall.a) != frame.pixels(wall.b))
    record["walls"] += [_wall_entry(wall, frame) | frame.on_level() for wall in lasting]


def update_walls(record: Record, walls: Sequence[Wall], frame: Frame, drawn: Sequence[Wall]) -> None:
    """`drawn` are the walls before mending.

    Walls of other floors, and those that stop only light or sound, stay: no edit changes them.
    """
    top = Fields(record)
    stored = list(stored_walls(top, frame.canvas, frame.level))
    partners = _paired(walls, [wall for _, wall in stored])
    kept = set(partners.values())
    kept |= _unlike_twins(stored, kept, drawn) if len(kept) < len(stored) else set()
    for index, partner in partners.items():
        wall, (entry, old) = walls[index], stored[partner]
        same_place = wall._replace(a=old.a, b=old.b) if _ends(wall) == _ends(old) else wall
        if same_place != old:
            _patch(entry.value, _wall_entry(old, frame), _wall_entry(same_place, frame))
    others = [level for level in levels_in(top) if level.name != frame.level.name]
    unwanted = [entry for index, (entry, _) in enumerate(stored) if index not in kept]
    _remove_from_floor(record["walls"], unwanted, others if frame.level.name else [])
    add_walls(record, [wall for index, wall in enumerate(walls) if index not in partners], frame)


def update_lights(record: Record, scene: Scene, frame: Frame) -> None:
    """Map makers give lights no ids, so one that has none is known by its place, or by its look if it was moved."""
    top = Fields(record)
    stored = list(stored_lights(top, frame.canvas, frame.level))
    partners = _partners(
        scene.lights,
        [light for _, light in stored],
        lambda light: (light.id, rounded(*light.at)),
        lambda light: light.id,
        lambda light: rounded(*light.at),
        lambda light: (light.id, light.color, rounded(light.bright, light.dim)),
    )
    for index, light in enumerate(scene.lights):
        if index in partners:
            entry, old = stored[partners[index]]
            if light != old:
                _patch(entry.value, _light_entry(old, scene, frame), _light_entry(light, scene, frame))
        else:
            record["lights"].append(_light_entry(light, scene, frame) | frame.on_level())
    others = [level for level in levels_in(top) if frame.level.id and level.id != frame.level.id]
    unwanted = [stored[index][0] for index in _unpaired(stored, partners)]
    _remove_from_floor(record["lights"], unwanted, others)


def update_tokens(record: Record, floors: Sequence[FloorToWrite], *, keeps_stats: bool) -> dict[str, Record]:
    """Returns each token's entry, by its id in the scene. A new token keeps its stats in any case."""
    stored = dict(token_records(Fields(record)))
    before = {token.id: (token, floor.frame) for floor in floors for token in _unedited_tokens(record, floor)}
    entries = {}
    for token, (request, frame, _) in ((token, floor) for floor in floors for token in floor.scene.tokens):
        old, old_frame = before.pop(token.id, (None, frame))
        if old:
            entries[token.id] = entry = stored[token.id].value
            _patch(entry, _token_entry(old, request.scene, old_frame), _token_entry(token, request.scene, frame))
            if frame.canvas.hexes:
                entry.setdefault("shape", _hex_shape(token, frame))
            if frame.level.id:
                entry["level"] = frame.level.id
        else:
            entries[token.id] = entry = _new_token(token, request.scene, record, frame)
            record["tokens"].append(entry)
        if token.dead != bool(old and old.dead):
            _set_dead(entry, token.dead)
        _update_sight(entry, old, token, request, frame)
        if keeps_stats or not old:
            _keep_stats(entry, token)
    remove(record["tokens"], (stored[token_id].value for token_id in before))
    return entries


def _unedited_tokens(record: Record, floor: FloorToWrite) -> tuple[Token, ...]:
    """The stored tokens with their actors' stats. Those are no edit, since a game system sets sight from them."""
    tokens = tuple(read_tokens(Fields(record), floor.frame.canvas, floor.frame.level))
    return with_actor_stats(replace(floor.scene, tokens=tokens, other_floors=())).tokens


def _paired(walls: Sequence[Wall], stored: Sequence[Wall]) -> dict[int, int]:
    partners = _partners(walls, stored, lambda wall: (_ends(wall), wall.id), lambda wall: wall.id, _ends)
    return partners | _stretched(walls, stored, partners)


def _partners(
    wanted: Sequence[Placed], stored: Sequence[Placed], *keys: Callable[[Placed], Hashable]
) -> dict[int, int]:
    """Pair the indices of wanted and stored things that have the same key. The keys are tried in turn."""
    partners: dict[int, int] = {}
    for key in keys:
        free: dict[Hashable, list[int]] = defaultdict(list)
        for index in reversed(_unpaired(stored, partners)):
            free[key(stored[index])].append(index)
        free.pop(None, None)
        for index, one in enumerate(wanted):
            if index not in partners and (candidates := free.get(key(one))):
                partners[index] = candidates.pop()
    return partners


def _unpaired(stored: Sized, partners: dict[int, int]) -> list[int]:
    return sorted(set(range(len(stored))) - set(partners.values()))


def _stretched(walls: Sequence[Wall], stored: Sequence[Wall], partners: dict[int, int]) -> dict[int, int]:
    """Pair the walls whose ends mending has moved, by how near those are: map makers give walls no ids."""
    new = [index for index, wall in enumerate(walls) if index not in partners and not wall.id]
    old = _unpaired(stored, partners)
    new_ends, old_ends = segments_of([walls[index] for index in new]), segments_of([stored[index] for index in old])
    starts = shapely.STRtree(np.asarray(shapely.points(old_ends[:, :2])))
    near = starts.query(np.asarray(shapely.points(new_ends[:, :2])), "dwithin", _MOVE_CELLS)
    moves = np.abs(new_ends[near[0]] - old_ends[near[1]]).max(axis=1)
    found: dict[int, int] = {}
    for one, other in near.T[np.argsort(moves, kind="stable")][: np.count_nonzero(moves <= _MOVE_CELLS)].tolist():
        if walls[new[one]][2:] == stored[old[other]][2:] and new[one] not in found.values():
            found.setdefault(old[other], new[one])
    return {index: partner for partner, index in found.items()}


def _unlike_twins(stored: Sequence[tuple[Fields, Wall]], kept: set[int], drawn: Sequence[Wall]) -> set[int]:
    """The stored walls that mending took for duplicates, but that differ in what is not read, such as sound."""

    def unread(index: int) -> tuple[Wall, str]:
        entry, wall = stored[index]
        fields = {key: value for key, value in entry.value.items() if key not in _OF_EITHER_TWIN and value != {}}
        return likeness_of(wall), json.dumps(fields, sort_keys=True)

    spare = set(_paired(drawn, [wall for _, wall in stored]).values()) - kept
    by_fields = {unread(index): index for index in sorted(spare)}
    places = {likeness for likeness, _ in by_fields}
    seen = {unread(index) for index in kept if likeness_of(stored[index][1]) in places} if places else set()
    places = {likeness for likeness, _ in seen}
    return {index for fields, index in by_fields.items() if fields[0] in places and fields not in seen}


def _ends(wall: Wall) -> tuple[int, ...]:
    return rounded(*wall.a, *wall.b)


def _remove_from_floor(listed: list[Record], unwanted: Sequence[Fields], other_levels: Sequence[Level]) -> None:
    """A wall or a light that other floors share stays in the list, for those."""
    gone = []
    for entry in unwanted:
        sharing = [level for level in other_levels if level.holds(entry, *wall_heights(entry))]
        if not sharing:
            gone.append(entry.value)
        elif sharing[0].id:
            entry.value["levels"] = [level.id for level in sharing]
    remove(listed, gone)


def _patch(entry: Record, old: Record, new: Record) -> None:
    """Write into `entry` what differs between two descriptions of it."""
    for key in old | new:
        if old.get(key) == new.get(key):
            continue
        if key not in new:
            take(entry, key)
        elif isinstance(new[key], dict):
            _patch(group_at(entry, key), old.get(key) or {}, new[key])
        else:
            entry[key] = new[key]


def _new_token(token: Token, scene: Scene, record: Record, frame: Frame) -> Record:
    entry = {"_id": token.id, **_token_entry(token, scene, frame), "actorId": None, "actorLink": False}
    entry["hidden"] = token.is_kept_from_players
    entry["lockRotation"] = True  # it has only a stock picture, which stays upright
    if record.get("levels"):
        entry["level"] = frame.level.id or record["levels"][0].get("_id")
    return entry


def _keep_stats(entry: Record, token: Token) -> None:
    """In the flags of a token that has no actor. Its sight range, if it has one, is its darkvision."""
    held = {"darkvision"} if number_at(entry, "sight.range") else ()
    if stats := {name: value for name, value in token.stats.items() if name not in held}:
        put(entry, "flags.vttgrid.stats", as_json(stats))


def _update_sight(entry: Record, old: Token | None, token: Token, request: Request, frame: Frame) -> None:
    """A player's token sees nothing, even by day, until its sight is on."""
    if token.side == "friendly" and not (old and old.side == "friendly"):
        put(entry, "sight.enabled", True)
    feet, old_feet = (one and _darkvision_ft(one, request.rules.name) for one in (token, old))
    if feet is None or math.isclose(feet, old_feet or 0, rel_tol=_SAME_SIGHT_SHARE):
        return
    reach = frame.units(feet / request.scene.cell_ft)
    group_at(entry, "sight").update({"range": reach} | ({"enabled": True} if reach else {}))
    take(entry, "flags.vttgrid.stats.darkvision")
    modes = entry.get("detectionModes")  # a basicSight mode overrules the range; from 14 they are keyed by id
    take(entry, "detectionModes.basicSight")
    if isinstance(modes, list):
        modes[:] = [mode for mode in modes if value_at(mode, "id") != "basicSight"]


def _darkvision_ft(token: Token, rules_name: str) -> float | None:
    """None where it is not stated."""
    stats = Fields(dict(token.stats))
    with suppress(ValueError):
        return number_of((stats.within(rules_name, "darkvision") or stats["darkvision"]).value, "ft")
    return None


def _set_dead(entry: Record, is_dead: bool) -> None:
    others = [effect for effect in objects_in(value_at(entry, "delta.effects")) if not marks_death(Fields(effect))]
    put(entry, "delta.effects", [*others, dict(DEATH)] if is_dead else others)


def _wall_entry(wall: Wall, frame: Frame) -> Record:
    for_light = wall.as_light_finds_it
    entry: Record = {
        "c": [*frame.pixels(wall.a), *frame.pixels(wall.b)],
        "move": _BLOCKS if wall.stops_movement_when_shut else _FREE,
        "sight": _SIGHT[wall.sight_when_shut],
        "light": _SIGHT[for_light.sight_when_shut],
        "sound": _BLOCKS if wall.stops_movement_when_shut else _FREE,
        "dir": _ONE_WAY[wall.one_way],
        "door": _DOORS.get(wall.kind, 0),
        "ds": 1 if wall.open else 2 if wall.locked else 0,
        "flags": {},
    }
    if wall.threshold or for_light.threshold:
        light, sight = (frame.units(one.threshold) if one.threshold else None for one in (for_light, wall))
        entry["threshold"] = {"light": light, "sight": sight, "sound": None, "attenuation": False}
    # The Levels module tells a wall's floor by its heights alone.
    bounds = (frame.level.bottom, frame.level.top) if frame.level.id is None else (-math.inf, math.inf)
    bottom, top = (
        frame.elevation(height) if height is not None else bound if math.isfinite(bound) else None
        for height, bound in zip((wall.bottom, wall.top), bounds, strict=True)
    )
    if (bottom, top) != (None, None):
        entry["flags"]["wall-height"] = {"top": top, "bottom": bottom}
    return entry


def _light_entry(light: Light, scene: Scene, frame: Frame) -> Record:
    x, y = frame.pixels(light.at)
    placing = {"x": x, "y": y, "elevation": frame.elevation(0), "rotation": _rotation(light.facing)}
    return placing | {"walls": light.shadows, "hidden": light.hidden, "config": _glow(light, scene, frame), "flags": {}}


def _glow(light: Light, scene: Scene, frame: Frame) -> Record:
    """What a light and a token's light have alike. A cone that faces no way shines all round."""
    return {
        "dim": frame.units(light.dim),
        "bright": frame.units(light.bright),
        "angle": 360 if light.facing is None else plain(light.angle),
        "color": light.color,
        "alpha": plain(tint_alpha(light, scene)),
        "negative": light.darkens,
        "darkness": dict(zip(("min", "max"), map(plain, light.darkness_range), strict=True)),
    }


def _token_entry(token: Token, scene: Scene, frame: Frame) -> Record:
    """A token's light cannot be put out, so one that is out is left out."""
    light = token.light if token.light and not token.light.hidden else None
    width, height = (plain(side, 6) for side in token.sides)
    (x, y), box_px = frame.pixels(token.at), frame.canvas.token_box_px(width, height)
    return {
        **({"shape": _hex_shape(token, frame)} if frame.canvas.hexes else {}),
        "displayName": _NAME_FOR_ITS_OWNER if token.name_hidden else _NAME_ON_HOVER,
        "name": token.name,
        "x": plain(x - box_px[0] / 2),
        "y": plain(y - box_px[1] / 2),
        "width": width,
        "height": height,
        **({"depth": plain(token.height or min(width, height))} if frame.version >= 14 else {}),
        "elevation": frame.elevation(token.elevation),
        "rotation": _rotation(token.facing),
        "disposition": DISPOSITIONS[token.side],
        "hidden": token.hidden,
        **({"light": _glow(light._replace(facing=token.facing), scene, frame)} if light else {}),
        "flags": {"wall-height": {"tokenHeight": frame.units(token.height)}} if token.height else {},
    }


def _hex_shape(token: Token, frame: Frame) -> int:
    """Foundry's default is a rectangle, which covers other hexes than ours."""
    is_turned = frame.grid.nearest_footprint(token.at, token.form)[1] != frame.grid.forms(token.form)[0]
    return _ELLIPSES[is_turned]


def _rotation(facing: float | None) -> float:
    """Foundry's 0 faces south."""
    return 0 if facing is None else plain((facing + 180) % 360, 6)
