"""One creature's entry on the board: its maps, and how it stands towards every other."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from converter.engine.battle import Creature
from converter.engine.game import Game, band_indices
from converter.engine.sight import View, perceived_in
from converter.engine.travelling import Stops
from converter.geometry import Floats
from converter.model.board import PERCEIVED_NAMES, UNSEEN, BoardToken, Target
from converter.model.lighting import BRIGHTNESSES


def placed_creature(game: Game, creature: Creature) -> BoardToken:
    """On its cells, with no answers."""
    return BoardToken(
        token=creature.token,
        cell=creature.cell,
        size=creature.size,
        centre=game.grid.centre(creature.cell, creature.form),
        elevation=creature.elevation,
        allowance=game.allowance(creature),
        range=None,
        sight=None,
        reach=None,
        targets=(),
        synthetic=creature.synthetic,
        cells=tuple(map(game.grid.cell_of, sorted(game.battle.cells_of(creature).tolist()))),
    )


def annotate_creature(game: Game, viewer: Creature, with_maps: bool) -> BoardToken:
    view, reaches = game.view(viewer, with_maps), game.reaches(viewer)
    pairs = targets_of(game, viewer, view, reaches)
    placed = replace(
        placed_creature(game, viewer),
        targets=tuple(game.describe_targets(viewer, pairs)),
        details=game.token_details(viewer, pairs),
    )
    if not with_maps:
        return placed
    elsewhere = {}
    for floor, other in game.floors.items():
        if other is not game and ((seen := view.elsewhere.get(floor)) or floor in reaches):
            seen = seen or View(np.full(game.grid.shape, UNSEEN, dtype=np.uint8), [])
            elsewhere[floor] = _with_maps(placed, other, other.twin(viewer), seen, reaches.get(floor))
    own = _with_maps(placed, game, viewer, view._replace(map=view.shaded(game.battle, viewer)), reaches[viewer.floor])
    return replace(own, rings=game.weapon_rings(viewer), elsewhere=elsewhere)


def _with_maps(placed: BoardToken, game: Game, viewer: Creature, view: View, reach: Stops | None) -> BoardToken:
    """Those of this game's floor."""
    stops, costs = reach or (np.zeros(0, dtype=np.int64), np.zeros(0))
    column, row = game.grid.cells_of(stops).T
    return replace(
        placed,
        range=band_indices(game.slant_map(viewer), viewer.settings.band_limits),
        sight=view.map,
        perceives=perceived_in(view.map, view.cells_by_light) if game.light and view.map is not None else None,
        reach=tuple(zip(column.tolist(), row.tolist(), _plain_list(costs), strict=True)),
    )


def targets_of(game: Game, viewer: Creature, view: View, reaches: Mapping[str, Stops]) -> list[tuple[Creature, Target]]:
    """Every other creature, not yet described in the game's words."""
    battle = game.battle
    distances = game.distances(viewer)
    slants = game.slant(viewer, distances, battle.height_gaps(viewer))
    bands = band_indices(slants, viewer.settings.band_limits)
    engaged = battle.engaged_from(viewer, [game.grid.index_of(viewer.cell)]) & (bands == 0)
    reachable = game.reachable(viewer, reaches)
    heights = np.multiply(battle.elevations - viewer.elevation, battle.units_per_cell, dtype=float)
    ids, names = battle.ids_and_names
    sight, lines, degree, screens, seen_from, seen, behind = zip(*view.sightings, strict=True)
    screen_names = [some and tuple(map(names.__getitem__, some)) for some in screens]
    # By columns, in the order of its fields: with hundreds of tokens there are hundreds of thousands.
    targets = map(
        Target,
        *(ids, names, _plain_list(distances), _plain_list(slants)),
        *(map([band.name for band in battle.rules.bands].__getitem__, bands.tolist()), engaged.tolist()),
        *(sight, lines, _plain_list(heights), degree, screen_names),
        *(behind, seen_from, seen, reachable.tolist(), battle.other_floors, *_light_columns(game, view)),
    )
    return [pair for pair in zip(battle.creatures, targets, strict=True) if pair[0] is not viewer]


def _light_columns(game: Game, view: View) -> list[list[str]]:
    """Each creature's `light` and `perceived`, unless all is bright."""
    if (light := game.light_on_creatures) is None:
        return []
    return [np.take(BRIGHTNESSES, light).tolist(), np.take(PERCEIVED_NAMES, view.perceived).tolist()]


def _plain_list(numbers: Floats) -> list[float]:
    """As `plain` makes each."""
    rounded = np.round(numbers, 3)
    is_whole, listed = rounded == np.floor(rounded), rounded.astype(object)
    listed[is_whole] = rounded[is_whole].astype(np.int64)
    return list(listed)
