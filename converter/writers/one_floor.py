"""What a format without floors makes of open air and of stairs."""

from collections.abc import Iterator
from dataclasses import replace

from converter.model.building import landings_of, place_on
from converter.model.notices import PLACES_KEPT, Notice
from converter.model.scene import Landing, Scene
from converter.model.words import count_of, listed
from converter.raster.landings import footings_in

_STAIRS_NAMED = 12


def with_landings_floored(scene: Scene) -> Scene:
    """Open air is fenced in like a pit, which must not shut off a landing that lies in it."""
    floored = (area._replace(air=False) for area in footings_in(scene))
    return replace(scene, areas=(*scene.areas, *floored))


def air_lost(scene: Scene, target: str) -> Iterator[Notice]:
    if places := [area.outline[0] for area in scene.areas if area.air and area.outline]:
        message = f"{target} cannot hold open air: made a pit, with nothing to be seen below."
        yield Notice("lost-open-air", message, tuple(places[:PLACES_KEPT]))


def stairs_lost(scene: Scene, target: str) -> Iterator[Notice]:
    """The GM has to move tokens by hand, so it says from where to where."""
    ends = landings_of(scene)

    def place(floor: str, landing: Landing) -> str:
        return place_on(floor if scene.other_floors else None, scene.grid.name_at(landing.middle))

    ways = {
        landing: goals
        for landing in scene.landings
        if (
            goals := [*(place(*ends[end]) for end in landing.leads_to if end in ends), *filter(None, [landing.way_out])]
        )
    }
    if ways:
        words = [f"{place(scene.floor, landing)} to {' or '.join(goals)}" for landing, goals in ways.items()]
        count = count_of(len(ways), "way by stairs or teleport", "ways by stairs or teleport")
        message = f"{target} cannot hold {count}. Move tokens by hand: {listed(words, _STAIRS_NAMED)}."
        yield Notice("lost-stairs", message, tuple(landing.middle for landing in ways)[:PLACES_KEPT])
