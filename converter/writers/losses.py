"""What each target cannot hold, the nearest thing that plays the same there, and the warnings that count it.

With ordinary doors open, a walker should get between the same cells as in the source, and no others.
What each program does is from its source or its manual.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from converter.messages import flag
from converter.model.building import landings_of, place_on
from converter.model.cells import Point, midpoint
from converter.model.lighting import Light
from converter.model.notices import PLACES_KEPT, Notice
from converter.model.scene import Area, Landing, Scene, Wall
from converter.model.transform import clipped
from converter.model.units import HEAD_FT, SAME_HEIGHT_CELLS, SQUARE_FT
from converter.model.words import count_of, listed
from converter.writers.lights import carried_lights

Finder = Callable[[Scene], Sequence[Point | None]]

FOUNDRY, FANTASY_GROUNDS, INCH = "Foundry", "Fantasy Grounds", "An inch map"
UVTT, OWLBEAR, MAPTOOL, PLANARALLY, ROLL20 = "Universal VTT", "Owlbear Rodeo", "MapTool", "PlanarAlly", "Roll20"

# A window is an open portal in Universal VTT. That stops nobody in Owlbear Rodeo and PlanarAlly, and MapTool drops it
# except in 1.18's Walls mode. FVTT-DD-Import, uvtt2fgu and Roll20's importer make a window of it.
_WITHOUT_WINDOWS = (OWLBEAR, MAPTOOL, PLANARALLY)
UNIVERSAL = (UVTT, *_WITHOUT_WINDOWS, ROLL20)
_FLAT = (*UNIVERSAL, FANTASY_GROUNDS)
_VTTS = (FOUNDRY, *_FLAT)
_SIMPLE = (*_FLAT, INCH)

_SAME_CELLS = 1e-6
_STAIRS_NAMED = 12

_PLURALS = {
    "line of foliage": "lines of foliage",
    "window or pit's edge": "windows and pits' edges",
    "wall that treats light unlike sight": "walls that treat light unlike sight",
    "wall that stops only light": "walls that stop only light",
    "light that is out": "lights that are out",
    "light that the hour switches": "lights that the hour switches",
    "light that passes walls": "lights that pass walls",
    "source of darkness": "sources of darkness",
    "bright radius other than half the dim": "bright radii other than half the dim",
    "region of light or darkness": "regions of light or darkness",
}


class StandIn(NamedTuple):
    words: str
    of: Callable[[Wall], Wall | None]


class WallFeature(NamedTuple):
    code: str
    noun: str
    test: Callable[[Wall], object]
    becomes: Mapping[str, StandIn]  # by the targets that cannot hold it


class Feature(NamedTuple):
    code: str
    noun: str
    find: Finder  # one entry for each in a scene: its place, if it has one
    becomes: Mapping[str, str]


def is_foliage(wall: Wall) -> bool:
    """One walks through it and sees into it, but not out of its far side."""
    return wall.kind == "curtain" and wall.sight == "limited" and not wall.movement


def is_off_map(wall: Wall, scene: Scene) -> bool:
    """Nobody walks or looks there, so an ordinary wall can stand in for one that stops only light."""
    inside = clipped(wall, scene.extent)
    return not inside or math.dist(inside.a, inside.b) < _SAME_CELLS


def is_half_bright(light: Light) -> bool:
    """That is how a light with only one radius is read."""
    return abs(light.bright - light.radius / 2) < _SAME_CELLS


def _made(words: str, **fields: Any) -> StandIn:
    return StandIn(words, lambda wall: wall._replace(**fields))


def _see_through(wall: Wall) -> Wall:
    return wall if wall.is_door else wall._replace(kind="window", sight=None)


def _ordinary(wall: Wall) -> Wall | None:
    """As the plain kind that stops the same things. A secret door that stops nobody becomes a curtain."""
    plain = wall._replace(movement=None, sight=None, threshold=None)
    if wall.is_door and (wall.open or wall.kind == "door" or wall.stops_movement_when_shut):
        return plain
    is_clear = wall.sight_when_shut in ("passes", "proximity")
    if wall.stops_movement_when_shut:
        return plain._replace(kind="window" if is_clear else "wall")
    return None if is_clear else plain._replace(kind="curtain", locked=False)


_LEFT_OUT = StandIn("left out", lambda _: None)
_FULL_HEIGHT = _made("made full height", top=None, bottom=None, cover=False)
_WINDOWS_AS = {"walls": _made("made wall", kind="wall"), "doors": _made("made a door", kind="door")}


def wall_features(cell_ft: float, windows_as: str | None = None) -> tuple[WallFeature, ...]:
    """In order: each row gets the walls as those above it left them. Movement comes before sight."""
    head = HEAD_FT / cell_ft - SAME_HEIGHT_CELLS

    def top(wall: Wall) -> float:
        return math.inf if wall.top is None or wall.is_upside_down else wall.top

    def is_overhead(wall: Wall) -> bool:
        return (wall.bottom or 0) >= head and not wall.is_upside_down

    each = dict.fromkeys
    windows = {} if windows_as else each(_WITHOUT_WINDOWS, _WINDOWS_AS["walls"])
    return (
        WallFeature(
            "lost-wall-light",
            "wall that treats light unlike sight",
            lambda wall: wall.light,
            each(_SIMPLE, _made("light passes where sight does", light=None, light_threshold=None)),
        ),
        WallFeature(
            "lost-wall-depths",
            "sunken wall",
            lambda wall: top(wall) <= SAME_HEIGHT_CELLS,
            each(_FLAT, _LEFT_OUT) | {INCH: _made("ended at the table")},
        ),
        WallFeature("lost-wall-bottoms", "overhead wall", is_overhead, each(_FLAT, _LEFT_OUT)),
        WallFeature(
            "lost-wall-tops",
            "low curtain",
            lambda wall: top(wall) < head and not wall.stops_movement_when_shut,
            each(_FLAT, _LEFT_OUT),
        ),
        WallFeature(
            "lost-wall-tops",
            "low wall",
            lambda wall: top(wall) < head,
            each(_FLAT, StandIn("made see-through", _see_through)) | each(_WITHOUT_WINDOWS, _FULL_HEIGHT),
        ),
        WallFeature(
            "lost-wall-tops",
            "high wall",
            lambda wall: wall.has_height and top(wall) >= head,
            each(_FLAT, _FULL_HEIGHT),
        ),
        WallFeature(
            "lost-curtains",
            "line of foliage",
            is_foliage,
            each(UNIVERSAL, _LEFT_OUT) | {INCH: StandIn("made a curtain", _ordinary)},
        ),
        WallFeature(
            "lost-one-way",
            "one-way wall",
            lambda wall: wall.one_way,
            each(_SIMPLE, _made("made two-way, and a door where the way round needs it", one_way=None)),
        ),
        WallFeature(
            "lost-wall-senses",
            "limited, proximity or see-through setting",
            lambda wall: (wall.sight or wall.movement) and not is_foliage(wall),
            each(_SIMPLE, StandIn("made ordinary", _ordinary)),
        ),
        WallFeature(
            "lost-secret-doors",
            "open secret door",
            lambda wall: wall.kind == "secret-door" and wall.open,
            each(UNIVERSAL, _made("made a door", kind="door")),
        ),
        WallFeature(
            "lost-secret-doors",
            "secret door",
            lambda wall: wall.kind == "secret-door",
            each(UNIVERSAL, _made("made wall", kind="wall", locked=False)),
        ),
        WallFeature(
            "lost-curtains",
            "curtain",
            lambda wall: wall.kind == "curtain",
            each(UNIVERSAL, _made("made a door", kind="door")),
        ),
        WallFeature(
            "lost-open-doors",
            "open door",
            lambda wall: wall.open,
            # It would arrive as a window, or in MapTool as a fixed wall if it were shut.
            each((UVTT, ROLL20), _made("shut", open=False)) | {MAPTOOL: _LEFT_OUT},
        ),
        WallFeature(
            "lost-locks", "locked door", lambda wall: wall.locked, each(UNIVERSAL, _made("unlocked", locked=False))
        ),
        WallFeature(
            "lost-windows",
            "window or pit's edge",
            lambda wall: wall.kind == "window",
            each(UNIVERSAL, _WINDOWS_AS[windows_as]) if windows_as in _WINDOWS_AS else windows,
        ),
    )


def stand_ins(
    walls: Iterable[Wall], features: Iterable[WallFeature], target: str, warnings: list[Notice]
) -> list[Wall]:
    """These walls as the target can hold them."""
    walls = list(walls)
    for code, noun, test, becomes in features:
        if (stand_in := becomes.get(target)) and (found := list(filter(test, walls))):
            warnings.append(_notice(code, target, noun, [midpoint(*wall[:2]) for wall in found], stand_in.words))
            walls = list(filter(None, (stand_in.of(wall) if test(wall) else wall for wall in walls)))
    return walls


def _areas(test: Callable[[Area], object]) -> Finder:
    return lambda scene: [next(iter(area.outline), None) for area in scene.areas if test(area)]


def _lights(test: Callable[[Light], object]) -> Finder:
    """Among those that shine, carried or not."""
    return lambda scene: [light.at for light in (*scene.shining_lights, *carried_lights(scene)) if test(light)]


def _all(targets: Iterable[str], outcome: str = "left out") -> dict[str, str]:
    return dict.fromkeys(targets, outcome)


FEATURES = (
    Feature(
        "lost-solid-areas",
        "impassable area",
        _areas(lambda area: area.kind == "impassable" and not area.air),
        _all(_VTTS, "fenced in, against fliers too"),
    ),
    Feature("lost-terrain", "difficult area", _areas(lambda area: area.kind.endswith("difficult")), _all(_FLAT)),
    Feature("lost-elevation", "raised area", _areas(lambda area: area.elevation), _all(_VTTS, "flattened")),
    Feature(
        "lost-light-regions",
        "region of light or darkness",
        lambda scene: [next(iter(region.points), None) for region in scene.lighting.regions],
        _all(_SIMPLE, "the whole map is lit as most of it was"),
    ),
    Feature(
        "lost-wall-light",
        "wall that stops only light",
        lambda scene: [midpoint(*wall[:2]) for wall in scene.light_walls if not is_off_map(wall, scene)],
        _all(_SIMPLE),
    ),
    Feature(
        "lost-hidden-lights",
        "light that is out",
        lambda scene: [light.at for light in scene.lights if light.radius and not scene.lighting.turns_on(light)],
        _all(UNIVERSAL),
    ),
    Feature(
        "lost-light-hours",
        "light that the hour switches",
        lambda scene: [light.at for light in scene.lights if light.darkness_range != (0, 1)],
        _all(_SIMPLE, "on or off for good"),
    ),
    Feature("lost-darkness", "source of darkness", _lights(lambda light: light.darkens), _all(UNIVERSAL)),
    Feature("lost-light-cones", "light cone", _lights(lambda light: light.angle < 360), _all(_FLAT, "made round")),
    Feature(
        "lost-bright-radii",
        "bright radius other than half the dim",
        _lights(lambda light: not (light.darkens or is_half_bright(light))),
        # FVTT-DD-Import makes half of a light bright, and PlanarAlly all of it.
        _all((UVTT, *_WITHOUT_WINDOWS), "the importer chooses how much is bright"),
    ),
    Feature(
        "lost-light-through-walls",
        "light that passes walls",
        _lights(lambda light: not light.shadows),
        _all((PLANARALLY, ROLL20, FANTASY_GROUNDS, INCH), "stopped by them"),
    ),
    Feature(
        "lost-carried-lights",
        "carried light",
        lambda scene: [light.at for light in carried_lights(scene)],
        _all(_FLAT, "fixed where its bearer stood"),
    ),
    Feature("lost-tokens", "token", lambda scene: [token.at for token in scene.tokens], _all(_FLAT)),
    Feature("lost-moves", "drawn move", lambda scene: [move.legs[-1].path[-1].at for move in scene.moves], _all(_VTTS)),
    Feature("lost-picture", "picture", lambda scene: [None] if scene.picture else [], {INCH: "left out"}),
    Feature(
        "lost-hexes",
        "hex grid",
        lambda scene: [None] if scene.hexes else [],
        _all(UNIVERSAL, "choose hexes after importing") | {INCH: "give " + flag("grid") + " when reading it"},
    ),
    Feature(
        "lost-scale",
        "cell size other than 5 ft",
        lambda scene: [] if scene.cell == (SQUARE_FT, "ft") else [None],
        _all(_FLAT, "set it after importing") | {INCH: "read back in 5 ft cells"},
    ),
)


def losses(scene: Scene, target: str) -> list[Notice]:
    """One warning for each feature, other than a wall's, that the scene has and the target cannot hold."""
    return [
        _notice(code, target, noun, found, becomes[target])
        for code, noun, find, becomes in FEATURES
        if target in becomes and (found := find(scene))
    ]


def air_lost(scene: Scene, target: str) -> Iterator[Notice]:
    if places := [area.outline[0] for area in scene.areas if area.air and area.outline]:
        message = f"{target} cannot hold open air: made a pit, with nothing to be seen below."
        yield Notice("lost-open-air", message, tuple(places[:PLACES_KEPT]))


def stairs_lost(scene: Scene, target: str) -> Iterator[Notice]:
    """The GM has to move tokens by hand, so it says from where to where."""
    ends = landings_of(scene)

    def place(floor: str, landing: Landing) -> str:
        return place_on(floor if scene.other_floors else None, scene.grid.name_at(landing.middle))

    def goals_of(landing: Landing) -> list[str]:
        return [*(place(*ends[end]) for end in landing.leads_to if end in ends), *filter(None, [landing.way_out])]

    if ways := {landing: goals for landing in scene.landings if (goals := goals_of(landing))}:
        words = [f"{place(scene.floor, landing)} to {' or '.join(goals)}" for landing, goals in ways.items()]
        count = count_of(len(ways), "way by stairs or teleport", "ways by stairs or teleport")
        message = f"{target} cannot hold {count}. Move tokens by hand: {listed(words, _STAIRS_NAMED)}."
        yield Notice("lost-stairs", message, tuple(landing.middle for landing in ways)[:PLACES_KEPT])


def _notice(code: str, target: str, noun: str, places: Sequence[Point | None], outcome: str) -> Notice:
    message = f"{target} cannot hold {count_of(len(places), noun, _PLURALS.get(noun, ''))}: " + outcome + "."
    return Notice(code, message, tuple(filter(None, places))[:PLACES_KEPT])
