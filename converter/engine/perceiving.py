"""What a creature makes out by the light and by its darkvision, and what that does to its attacks."""

from collections.abc import Callable

import numpy as np

from converter.engine.battle import Creature
from converter.engine.game_rules import GameRules
from converter.engine.melee import places_in_reach
from converter.engine.sight import View
from converter.engine.sight.floors import sees_from
from converter.geometry import Bools, Bytes, Floats, Ints
from converter.model.board import DIM, PERCEIVED_NAMES, PLAINLY, Target
from converter.model.rules import Handicap

_ROUNDING_CELLS = 0.002  # of a range that was turned from metres into feet
_WORDS = {"plainly": "seen by darkvision", "dimly": "seen dimly", "unseen": "unseen in the dark"}


def in_light(game: GameRules, viewer: Creature, view: View) -> View:
    if (light := game.light_on_creatures) is None:
        return view
    cells, floors = None if view.map is None else _cells_made_out(game, viewer), game.floors
    elsewhere = {
        floor: seen._replace(cells_by_light=_cells_made_out(floors[floor], floors[floor].twin(viewer)))
        for floor, seen in view.elsewhere.items()
    }
    return View(view.map, view.sightings, cells, _creatures_made_out(game, viewer, light), elsewhere)


def _cells_made_out(game: GameRules, viewer: Creature) -> Bytes | None:
    """By the light alone, on this game's floor. None where that is all bright."""
    if not game.light:
        return None
    cells = _made_out(game, viewer, game.light.map, lambda: game.slant_map(viewer))
    if not viewer.visits:
        cells.flat[game.battle.cells_of(viewer)] = PLAINLY
    return cells


def perceived_from(game: GameRules, viewer: Creature, target: Creature, positions: Ints) -> Bytes:
    """What the light would let it make out of a target from each position, given a line of sight."""
    if not (light := game.floors[target.floor].light):
        return np.full(len(positions), PLAINLY, dtype=np.uint8)

    def distances() -> Floats:
        return np.asarray(
            game.grid.over_footprints(game.slant_map(game.twin(target)), np.minimum, viewer.form).flat[positions]
        )

    perceived = _made_out(game, viewer, light.on_target_from(game.battle, viewer, positions, target), distances)
    is_here = (positions == game.grid.index_of(viewer.cell)) & (not viewer.visits)
    perceived[is_here] = _creatures_made_out(game, viewer, light.on_creatures)[target.index]
    return perceived


def has_light_to_aim(game: GameRules, viewer: Creature, target: Creature, positions: Ints) -> Bools:
    allowed = np.array([viewer.settings.handicaps.get(how, Handicap()).can_target for how in PERCEIVED_NAMES])
    if allowed.all() or game.light_on_creatures is None:
        return np.ones(len(positions), dtype=bool)
    is_beside = np.isin(positions, places_in_reach(game, viewer, target, armed=None, level=False))
    return np.asarray(allowed[perceived_from(game, viewer, target, positions)] | is_beside)


def may_aim_from(game: GameRules, viewer: Creature, target: Creature, positions: Ints) -> Bools:
    """For each position, whether a clear shot from there is not ruled out."""
    if game.battle.is_here[target.index]:
        may_aim = game.sight.may_see(viewer, target, positions)
    else:
        may_aim = sees_from(game, viewer, positions, target)
    may_aim[may_aim] = has_light_to_aim(game, viewer, target, positions[may_aim])
    return may_aim


def handicap_against(viewer: Creature, target: Target) -> Handicap:
    """What the light does to an attack. One that is out of sight is so by day as well."""
    if target.perceived is None or target.sight == "none":
        return Handicap()
    return viewer.settings.handicaps.get(target.perceived, Handicap())


def can_target(viewer: Creature, target: Target) -> bool:
    if target.sight == "none":
        return False
    return target.perceived is None or target.engaged or handicap_against(viewer, target).can_target


def light_words(viewer: Creature, target: Target) -> str:
    """'seen dimly (20% to miss)'. Nothing in bright light, or for one that is out of sight."""
    if target.perceived is None or target.light == "bright" or target.sight == "none":
        return ""
    consequence = handicap_against(viewer, target).called
    return _WORDS[target.perceived] + (consequence and f" ({consequence})")


def _creatures_made_out(game: GameRules, viewer: Creature, light: Bytes) -> Bytes:
    gaps = game.battle.height_gaps(viewer)
    return _made_out(game, viewer, light, lambda: game.slant(viewer, game.distances(viewer), gaps))


def _made_out(game: GameRules, viewer: Creature, light: Bytes, distances: Callable[[], Floats]) -> Bytes:
    """Of things in this light and at these distances, which are needed only for darkvision."""
    if not (darkvision_ft := viewer.stats.get("darkvision")):
        return light.copy()
    battle = game.battle
    is_within = distances() / battle.units_per_cell <= darkvision_ft / battle.scene.cell_ft + _ROUNDING_CELLS
    in_darkness = PERCEIVED_NAMES.index(viewer.settings.darkvision_sees)
    return np.where(is_within, np.where(light <= DIM, PLAINLY, in_darkness), light).astype(np.uint8)
