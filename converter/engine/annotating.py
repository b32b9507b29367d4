"""One creature's entry on the board: its maps, and how it stands towards every other."""

from dataclasses import replace

import numpy as np

from converter.engine.battle import Creature
from converter.engine.game import Game, band_indices
from converter.engine.sight import View, perceived_in
from converter.geometry import Floats, Ints
from converter.model.board import PERCEIVED_NAMES, BoardToken, Target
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
    view = game.view(viewer, with_maps)
    stops, costs = game.reach(viewer)
    pairs = targets_of(game, viewer, view, stops)
    sight = view.shaded(game.battle, viewer)
    column, row = game.grid.cells_of(stops).T
    return replace(
        placed_creature(game, viewer),
        range=band_indices(game.slant_map(viewer), viewer.settings.band_limits) if with_maps else None,
        sight=sight,
        perceives=perceived_in(sight, view.cells_by_light) if game.light and sight is not None else None,
        reach=tuple(zip(column.tolist(), row.tolist(), _plain_list(costs), strict=True)) if with_maps else None,
        targets=tuple(game.describe_targets(viewer, pairs)),
        details=game.token_details(viewer, pairs),
        rings=game.weapon_rings(viewer) if with_maps else (),
    )


def targets_of(game: Game, viewer: Creature, view: View, stops: Ints) -> list[tuple[Creature, Target]]:
    """Every other creature, not yet described in the game's words. `stops` is the viewer's reach."""
    battle = game.battle
    distances = game.distances(viewer)
    slants = game.slant(viewer, distances, battle.height_gaps(viewer))
    bands = band_indices(slants, viewer.settings.band_limits)
    engaged = battle.engaged_from(viewer, [game.grid.index_of(viewer.cell)]) & (bands == 0)
    reachable = game.reachable(viewer, stops)
    heights = np.multiply(battle.elevations - viewer.elevation, battle.units_per_cell, dtype=float)
    ids, names = battle.ids_and_names
    sight, lines, degree, screens, seen_from, seen, behind = zip(*view.sightings, strict=True)
    # By columns, in the order of its fields: with hundreds of tokens there are hundreds of thousands.
    targets = map(
        Target,
        *(ids, names, _plain_list(distances), _plain_list(slants)),
        *(map([band.name for band in battle.rules.bands].__getitem__, bands.tolist()), engaged.tolist()),
        *(sight, lines, _plain_list(heights), degree, [tuple(map(names.__getitem__, some)) for some in screens]),
        *(behind, seen_from, seen, reachable.tolist(), *_light_columns(game, view)),
    )
    return [pair for pair in zip(battle.creatures, targets, strict=True) if pair[0] is not viewer]


def _light_columns(game: Game, view: View) -> list[list[str]]:
    """Each creature's `light` and `perceived`, unless all is bright."""
    if not game.light:
        return []
    return [np.take(BRIGHTNESSES, game.light.on_creatures).tolist(), np.take(PERCEIVED_NAMES, view.perceived).tolist()]


def _plain_list(numbers: Floats) -> list[float]:
    """As `plain` makes each."""
    rounded = np.round(numbers, 3)
    is_whole, listed = rounded == np.floor(rounded), rounded.astype(object)
    listed[is_whole] = rounded[is_whole].astype(np.int64)
    return list(listed)
