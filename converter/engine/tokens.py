"""One creature's annotations: its three maps, and how it stands towards every other."""

import numpy as np

from converter.engine.creatures import Creature
from converter.engine.games.game import Game
from converter.engine.ranges import band_indices
from converter.engine.sight.views import View
from converter.geometry.arrays import Ints
from converter.model.board import BoardToken, Target
from converter.model.words import plain


def annotate_creature(game: Game, viewer: Creature, with_maps: bool) -> BoardToken:
    layout = game.battle.layout
    view = game.view(viewer, with_maps)
    stops, costs = game.reach(viewer)
    pairs = targets_of(game, viewer, view, stops)
    row, column = np.divmod(stops, layout.columns)
    return BoardToken(
        token=viewer.token,
        cell=viewer.cell,
        size=viewer.size,
        elevation=viewer.elevation,
        allowance=game.allowance(viewer),
        range=band_indices(game.distance_map(viewer), viewer.settings.band_limits) if with_maps else None,
        sight=view.map,
        reach=tuple(zip(column.tolist(), row.tolist(), map(plain, costs), strict=True)) if with_maps else None,
        targets=tuple(game.describe_targets(viewer, pairs)),
        synthetic=viewer.synthetic,
        details=game.token_details(viewer, pairs),
    )


def targets_of(game: Game, viewer: Creature, view: View, stops: Ints) -> list[tuple[Creature, Target]]:
    """Every other creature, not yet described in the game's words. `stops` is the viewer's reach."""
    battle = game.battle
    distances = game.distances(viewer)
    bands = band_indices(distances, viewer.settings.band_limits)
    here = np.array([battle.layout.index_of(viewer.cell)])
    engaged = battle.engaged_from(viewer, here) & (bands == 0)
    reachable = battle.engaged_from(viewer, np.concatenate([here, stops]))
    names = [band.name for band in battle.rules.bands]
    columns = distances.tolist(), bands.tolist(), engaged.tolist(), reachable.tolist()
    pairs = []
    for other, sighting, distance, band, is_engaged, is_reachable in zip(
        battle.creatures, view.sightings, *columns, strict=True
    ):
        if other is not viewer:
            target = Target(
                id=other.token.id,
                name=other.name,
                distance=plain(distance),
                band=names[band],
                engaged=is_engaged,
                sight=sighting.sight,
                lines=sighting.lines,
                height_difference=plain((other.elevation - viewer.elevation) * battle.units_per_cell),
                degree=sighting.degree,
                screened_by=tuple(battle.creatures[index].name for index in sighting.screened_by),
                seen_from=sighting.seen_from,
                seen=sighting.seen,
                reachable=is_reachable,
            )
            pairs.append((other, target))
    return pairs
