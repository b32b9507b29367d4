"""Walls, lights and tokens as Foundry stores them. Positions are not yet whole pixels."""

import math

from converter.model.cells import Point
from converter.model.scene import Light, Token, Wall
from converter.model.words import plain
from converter.readers.foundry.lights import USUAL_ALPHA
from converter.writers.foundry.frame import Frame
from converter.writers.foundry.records import Record

_FREE, _BLOCKS = 0, 20
_SIGHT = {"passes": _FREE, "limited": 10, "blocks": _BLOCKS, "proximity": 30, "reverse-proximity": 40}
_DOORS = {"door": 1, "secret-door": 2}
_ONE_WAY = {None: 0, "left": 1, "right": 2}
_DISPOSITIONS = {"hostile": -1, "neutral": 0, "friendly": 1}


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


def light_entry(light: Light, frame: Frame) -> Record:
    x, y = frame.pixels(light.at)
    config = {
        "dim": frame.units(light.dim),
        "bright": frame.units(light.bright),
        "angle": plain(light.angle),
        "color": light.color,
        "alpha": plain(min(light.intensity * USUAL_ALPHA, 1)),
    }
    placing = {"x": x, "y": y, "elevation": frame.elevation(0), "rotation": _rotation(light.facing)}
    return placing | {"walls": light.shadows, "hidden": light.hidden, "config": config, "flags": {}}


def token_entry(token: Token, frame: Frame, proportions: Point = (1, 1)) -> Record:
    """`proportions` are a stored token's width and height, so that an oblong one stays oblong."""
    width, height = (plain(token.size * side / max(proportions), 6) for side in proportions)
    (x, y), box_px = frame.pixels(token.at), frame.canvas.token_box_px(width, height)
    return {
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
