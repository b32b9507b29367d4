"""The nearest cell with a clear shot."""

import numpy as np

from converter import progress
from converter.engine.creatures import Creature, moved_to
from converter.engine.games.game import Game
from converter.geometry.arrays import over_blocks
from converter.geometry.segments import norm
from converter.questions.routes import Way, priced


def way_to_clear_shot(game: Game, viewer: Creature, target: Creature) -> Way | None:
    """The cheapest way to where the viewer sees the target with no cover; no steps, if it already does."""
    layout, mover = game.battle.layout, game.mover(viewer)
    if game.view(viewer, False).sightings[target.index].sight == "clear":
        return priced(game, viewer, [viewer.cell])
    seen_from = game.sight.may_see(target).reshape(layout.rows, layout.columns)
    hopeful = over_blocks(seen_from, np.logical_or, viewer.size, viewer.size).ravel()
    hopeful[layout.block(target.cell, target.size)] = False
    routes = mover.search()
    places = routes.visited[hopeful[routes.visited] & ~mover.full[routes.visited]]
    nearness = norm(layout.points[places] - layout.points[mover.start])
    ordered = places[np.lexsort((nearness, routes.cheapest(places)))].tolist()
    for place in progress.counted("looking for a clear shot", ordered):
        there = moved_to(viewer, layout.cell_of(place), layout)
        if game.view(there, False).sightings[target.index].sight == "clear":
            return priced(game, viewer, [layout.cell_of(cell) for cell in routes.path_to(place)])
    return None
