"""Making a record's walls, lights and tokens those of the scene, by changing only the fields that differ."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from converter.files.fields import Fields
from converter.model.cells import Point
from converter.model.scene import Light, Scene, Token, Wall
from converter.model.stored import as_json
from converter.model.words import plain
from converter.readers.foundry import (
    DEAD_ICON,
    marks_death,
    read_lights,
    read_tokens,
    stored_walls,
    token_records,
    wall_heights,
)
from converter.readers.foundry.canvas import Level, levels_in
from converter.writers.foundry.frame import Frame
from converter.writers.foundry.records import Record, group_at, objects_in, put, take, value_at
from converter.writers.lights import tint_alpha

DEATH = {"_id": "dead000000000000", "name": "Dead", "img": DEAD_ICON, "statuses": ["dead"]}

_FREE, _BLOCKS = 0, 20
_SIGHT = {"passes": _FREE, "limited": 10, "blocks": _BLOCKS, "proximity": 30, "reverse-proximity": 40}
_DOORS = {"door": 1, "secret-door": 2}
_ONE_WAY = {None: 0, "left": 1, "right": 2}
_SECOND_ELLIPSE = 1  # the other way round for a token of an even size on hexes
_NAME_ON_HOVER = 30
_DISPOSITIONS = {"hostile": -1, "neutral": 0, "friendly": 1}


def update_walls(record: Record, walls: Sequence[Wall], frame: Frame) -> None:
    """Walls of other floors, and those that stop only light or sound, were never read and stay."""
    top = Fields(record)
    stored = list(stored_walls(top, frame.canvas, frame.level))
    partners = _paired(walls, [wall for _, wall in stored])
    added = []
    for index, wall in enumerate(walls):
        if index in partners:
            entry, old = stored[partners[index]]
            same_place = wall._replace(a=old.a, b=old.b) if _ends(wall) == _ends(old) else wall
            if same_place != old:
                _patch(entry.value, wall_entry(old, frame), wall_entry(same_place, frame))
        elif frame.pixels(wall.a) != frame.pixels(wall.b):
            added.append(wall_entry(wall, frame) | frame.on_level())
    others, kept = [level for level in levels_in(top) if level.name != frame.level.name], set(partners.values())
    unwanted = (entry for index, (entry, _) in enumerate(stored) if index not in kept)
    gone = {id(entry.value) for entry in unwanted if not _left_to(others if frame.level.name else [], entry)}
    record["walls"] = [entry for entry in record["walls"] if id(entry) not in gone] + added


def update_lights(record: Record, scene: Scene, frame: Frame) -> None:
    """No edit changes a light, so a record has either all of the scene's or, when it is new, none."""
    if not any(read_lights(Fields(record), frame.canvas, frame.level)):
        record["lights"] += [light_entry(light, scene, frame) | frame.on_level() for light in scene.lights]


def update_tokens(record: Record, tokens: Sequence[Token], frame: Frame) -> dict[str, Record]:
    """Returns each token's entry, by its id in the scene."""
    top = Fields(record)
    stored = dict(token_records(top))
    before = {token.id: token for token in read_tokens(top, frame.canvas, frame.level)}
    entries = {}
    for token in tokens:
        if old := before.pop(token.id, None):
            entries[token.id] = entry = stored[token.id].value
            width, height = (abs(stored[token.id][key].number(1)) or 1 for key in ("width", "height"))
            _patch(entry, token_entry(old, frame, (width, height)), token_entry(token, frame, (width, height)))
        else:
            entries[token.id] = entry = _new_token(token, record, frame)
            record["tokens"].append(entry)
        if token.dead != bool(old and old.dead):
            _set_dead(entry, token.dead)
    gone = {id(stored[token_id].value) for token_id in before}
    record["tokens"] = [entry for entry in record["tokens"] if id(entry) not in gone]
    return entries


def _paired(walls: Sequence[Wall], stored: Sequence[Wall]) -> dict[int, int]:
    """For each wall that has one, the index of the stored wall that it is, or that it was before an edit."""
    keys: tuple[Callable[[Wall], Hashable], ...] = (lambda wall: (_ends(wall), wall.id), lambda wall: wall.id, _ends)
    partners: dict[int, int] = {}
    for key in keys:
        free: dict[Hashable, list[int]] = defaultdict(list)
        for index in sorted(set(range(len(stored))) - set(partners.values()), reverse=True):
            free[key(stored[index])].append(index)
        free.pop(None, None)
        for index, wall in enumerate(walls):
            if index not in partners and (candidates := free.get(key(wall))):
                partners[index] = candidates.pop()
    return partners


def _ends(wall: Wall) -> tuple[int, ...]:
    """To a thousandth of a cell, with the rounding's threshold away from the fractions that maps use."""
    return tuple(round(number * 1000 + 0.1372) for number in (*wall.a, *wall.b))


def _left_to(others: Sequence[Level], entry: Fields) -> bool:
    """Leave a wall to the other floors that share it, if there are any."""
    sharing = [level for level in others if level.holds(entry, *wall_heights(entry))]
    if sharing and sharing[0].id:
        entry.value["levels"] = [level.id for level in sharing]
    return bool(sharing)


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


def _new_token(token: Token, record: Record, frame: Frame) -> Record:
    entry = {"_id": token.id, **token_entry(token, frame), "actorId": None, "actorLink": False}
    entry["hidden"] = token.is_kept_from_players
    entry |= {"displayName": _NAME_ON_HOVER, "lockRotation": True}  # it has only a stock picture, which stays upright
    if record.get("levels"):
        entry["level"] = frame.level.id or record["levels"][0].get("_id")
    keep_stats(entry, token)
    return entry


def keep_stats(entry: Record, token: Token) -> None:
    """For a token that has no actor to keep them."""
    if token.stats:
        put(entry, "flags.vttgrid.stats", as_json(dict(token.stats)))


def _set_dead(entry: Record, is_dead: bool) -> None:
    others = [effect for effect in objects_in(value_at(entry, "delta.effects")) if not marks_death(Fields(effect))]
    put(entry, "delta.effects", [*others, dict(DEATH)] if is_dead else others)


def wall_entry(wall: Wall, frame: Frame) -> Record:
    sight = _SIGHT[wall.sight_when_shut]
    entry: Record = {
        "c": [*frame.pixels(wall.a), *frame.pixels(wall.b)],
        "move": _BLOCKS if wall.stops_movement_when_shut else _FREE,
        "sight": sight,
        "light": sight,
        "sound": _BLOCKS if wall.stops_movement_when_shut else _FREE,
        "dir": _ONE_WAY[wall.one_way],
        "door": _DOORS.get(wall.kind, 0),
        "ds": 1 if wall.open else 2 if wall.locked else 0,
        "flags": {},
    }
    if wall.threshold:
        near = frame.units(wall.threshold)
        entry["threshold"] = {"light": near, "sight": near, "sound": None, "attenuation": False}
    # The Levels module tells a wall's floor by its heights alone.
    bounds = (frame.level.bottom, frame.level.top) if frame.level.id is None else (-math.inf, math.inf)
    bottom, top = (
        frame.elevation(height) if height is not None else bound if math.isfinite(bound) else None
        for height, bound in zip((wall.bottom, wall.top), bounds, strict=True)
    )
    if (bottom, top) != (None, None):
        entry["flags"]["wall-height"] = {"top": top, "bottom": bottom}
    return entry


def light_entry(light: Light, scene: Scene, frame: Frame) -> Record:
    x, y = frame.pixels(light.at)
    config = {
        "dim": frame.units(light.dim),
        "bright": frame.units(light.bright),
        "angle": plain(light.angle),
        "color": light.color,
        "alpha": plain(tint_alpha(light, scene)),
    }
    placing = {"x": x, "y": y, "elevation": frame.elevation(0), "rotation": _rotation(light.facing)}
    return placing | {"walls": light.shadows, "hidden": light.hidden, "config": config, "flags": {}}


def token_entry(token: Token, frame: Frame, proportions: Point = (1, 1)) -> Record:
    """`proportions` are a stored token's width and height, so that an oblong one stays oblong."""
    width, height = (plain(token.size * side / max(proportions), 6) for side in proportions)
    (x, y), box_px = frame.pixels(token.at), frame.canvas.token_box_px(width, height)
    size = token.cells_across
    is_turned = len(frame.grid.forms(size)) > 1 and frame.grid.nearest_footprint(token.at, size)[1] != size
    return {
        **({"shape": _SECOND_ELLIPSE} if is_turned else {}),
        "name": token.name,
        "x": plain(x - box_px[0] / 2),
        "y": plain(y - box_px[1] / 2),
        "width": width,
        "height": height,
        "elevation": frame.elevation(token.elevation),
        "rotation": _rotation(token.facing),
        "disposition": _DISPOSITIONS[token.side],
        "hidden": token.hidden,
        "flags": {"wall-height": {"tokenHeight": frame.units(token.height)}} if token.height else {},
    }


def _rotation(facing: float | None) -> float:
    """Foundry's 0 faces south."""
    return 0 if facing is None else plain((facing + 180) % 360, 6)
