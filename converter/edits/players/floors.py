"""A building as it would have been drawn without some of its floors and stairs."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace

from converter.model.building import each_floor, floors_of, joined
from converter.model.scene import Landing, Scene
from converter.model.words import folded

_ELSEWHERE = "elsewhere"  # the name of a floor or a scene could be a secret
_NUMBERING = re.compile(r"( \(\d+\))+$")


def with_only_floors(scene: Scene, names: Collection[str]) -> Scene:
    """If the opening floor goes, the party's opens, with what was said of the whole map."""
    floors = [floor for floor in floors_of(scene) if floor.floor in names]
    opening = max(floors, key=lambda one: (one.floor == scene.floor, any(t.side == "friendly" for t in one.tokens)))
    inherited = (notice for notice in scene.warnings if not notice.places and notice not in opening.warnings)
    others = (floor for floor in floors if floor is not opening)
    return joined(replace(opening, warnings=(*inherited, *opening.warnings)), others)


def without_secret_stairs(scene: Scene, whole: Scene) -> Scene:
    """Nor those to what has been erased from the `whole` building. A landing that only they used goes too."""
    drawn = {landing.id: landing for floor in floors_of(whole) for landing in floor.landings}
    left = {landing.id for floor in floors_of(scene) for landing in floor.landings if not landing.secret}
    ways = [(start, end) for start, landing in drawn.items() for end in landing.leads_to if end in drawn]
    unused = {name for way in ways for name in way} - {name for way in ways if left.issuperset(way) for name in way}

    def pruned(floor: Scene) -> Scene:
        kept = (one for one in floor.landings if one.id in left and (one.way_out or one.id not in unused))
        landings = (one._replace(leads_to=tuple(filter(left.__contains__, one.leads_to))) for one in kept)
        return replace(floor, landings=tuple(landings))

    return each_floor(scene, pruned)


def with_only_landings(scene: Scene, is_shown: Callable[[Scene, Landing], bool]) -> Scene:
    """Stairs whose other end is not shown are a way out."""
    shown = {one.id for floor in floors_of(scene) for one in floor.landings if is_shown(floor, one)}

    def cut_off(landing: Landing) -> Landing:
        way_out = landing.way_out if shown.issuperset(landing.leads_to) else _ELSEWHERE
        return landing._replace(way_out=way_out, secret=landing.id not in shown)

    marked = each_floor(scene, lambda floor: replace(floor, landings=tuple(map(cut_off, floor.landings))))
    return without_secret_stairs(marked, marked)


def with_plain_landings(scene: Scene) -> Scene:
    """Without the GM's words, and in an order and with ids that show no gap."""
    landings = [one for floor in floors_of(scene) for one in sorted(floor.landings, key=lambda one: one.points)]
    numbers = {landing.id: number for number, landing in enumerate(landings, 1)}

    def plain(landing: Landing) -> Landing:
        ends = tuple(f"landing-{number}" for number in sorted(numbers[name] for name in landing.leads_to))
        way_out = landing.way_out and _ELSEWHERE
        return landing._replace(id=f"landing-{numbers[landing.id]}", leads_to=ends, name=None, way_out=way_out)

    def renumbered(floor: Scene) -> Scene:
        return replace(floor, landings=tuple(map(plain, sorted(floor.landings, key=lambda one: numbers[one.id]))))

    return each_floor(scene, renumbered)


def with_plain_floor_names(scene: Scene, whole: Scene) -> Scene:
    """Where floors have gone, namesakes are numbered again, and a lone one is a map that never had more."""
    if len(scene.other_floors) == len(whole.other_floors):
        return scene
    stems = {floor.floor: _NUMBERING.sub("", floor.floor) for floor in floors_of(whole)}
    before, after = (Counter(folded(stems[floor.floor]) for floor in floors_of(one)) for one in (whole, scene))
    names = {"": ""}
    for number, floor in enumerate(floors_of(scene), 1):
        stem = stems[floor.floor]
        numbered = f"{stem} ({number})" if after[folded(stem)] > 1 else stem
        names[floor.floor] = numbered if before[folded(stem)] > 1 else floor.floor

    def renamed(floor: Scene) -> Scene:
        if picture := floor.picture:
            tiles = (tile._replace(floor=names[tile.floor]) for tile in picture.tiles if tile.floor in names)
            picture = picture.with_tiles(list(tiles), floor.extent)
        source = replace(floor.source, level=names[floor.floor] if scene.other_floors else None)
        origin = replace(floor.origin, gms_floor=floor.floor, source_floor=floor.origin.source_floor or floor.floor)
        return replace(floor, source=source, origin=origin, picture=picture)

    return each_floor(scene if scene.other_floors else replace(scene, floor_elevation=0), renamed)
