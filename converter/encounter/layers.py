"""From a scene to its board, in layers. Each is kept until what it rests on changes.

| Layer   | Rests on                                   | Holds                                    |
|---------|--------------------------------------------|------------------------------------------|
| walls   | the ground, and the walls with doors shut  | the raster as drawn, and its gaps        |
| repair  | that, and the kinds of wall over the gaps  | the raster with its standing points      |
| doors   | that, and which doors are open             | the layout: steps, edges and sight walls |
| tokens  | that, and the rest of the scene            | the battle, and each token's answers     |

Each floor of a building has the first three to itself.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from converter import progress
from converter.edits.cell_size import scale_warnings
from converter.encounter.setup import Setup
from converter.model.building import all_tokens, building_warnings, floors_of
from converter.model.notices import Notice
from converter.model.scene import Scene, Wall
from converter.raster import Raster, all_shut
from converter.raster.landings import ground_with_landings
from converter.raster.layout import Layout
from converter.raster.placement import is_on_board
from converter.repair import repaired
from converter.repair.cache import RepairCache
from converter.repair.gaps import Gap, bridges_over, gaps_on

if TYPE_CHECKING:
    from converter.encounter.answers import Answers
    from converter.engine.battle import Probe

Layer = TypeVar("Layer")

_STATES_KEPT = 2  # so that one undo, or shutting a door again, costs nothing


class Layers:
    """Layers are found by what they rest on, so no edit has to say what it disturbs."""

    def __init__(self, setup: Setup) -> None:
        self._options, self._rules = setup, setup.rule_set
        self._repair = setup.repair, setup.gap
        self.kept: dict[tuple[str, str], list[tuple[object, Any]]] = {}

    def layout(self, scene: Scene) -> tuple[Layout, list[Notice]]:
        """Of the floor on top, with the warnings of laying it out."""
        rests_on = self._drawn(scene), scene.origin.for_players
        return self._layer(("doors", scene.floor), rests_on, lambda: self._lay_out(scene))

    def answers(self, scene: Scene, probes: tuple["Probe", ...] = ()) -> "Answers":
        """`probes` are the empty places that a question is about. An export needs no engine, so it is imported late."""
        from converter.encounter.answers import Answers
        from converter.engine.battle import Battle
        from converter.games import games_for

        floors, rules = floors_of(scene), self._rules
        laid_out = {floor.floor: self.layout(floor) for floor in floors}

        def warnings_of(floor: Scene) -> list[Notice]:
            return [
                *floor.warnings,
                *building_warnings(floor),
                *scale_warnings(floor, rules),
                *laid_out[floor.floor][1],
            ]

        def work() -> dict[str, Answers]:
            games = games_for(Battle.of_building(scene, lambda floor: laid_out[floor.floor][0], rules, probes))
            answers: dict[str, Answers] = {}
            for name, game in games.items():
                answers[name] = Answers(game, warnings_of(game.battle.scene), answers if floors[1:] else {})
            return answers

        # Which floor is on top matters only to Vantage, and to a probe that names none.
        top = scene.floor if probes or not any(is_on_board(scene, one.at) for one in all_tokens(scene)) else None
        rests_on = [layout for layout, _ in laid_out.values()], floors, top, probes, rules.data, rules.options
        return self._layer(("probes" if probes else "tokens", ""), rests_on, work)[scene.floor]

    def bridges(self, scene: Scene) -> tuple[Wall, ...]:
        """The short walls that close gaps."""
        return bridges_over(self._walls(scene)[1], scene.walls)

    def repair_cache(self, scene: Scene) -> RepairCache:
        rests_on = scene.origin.for_players, scene.extent, scene.hexes
        return self._layer(("repair's cache", scene.floor), rests_on, RepairCache)

    def _drawn(self, scene: Scene) -> object:
        return self._repair, scene.extent, scene.hexes, scene.areas, scene.walls, scene.landings

    def _lay_out(self, scene: Scene) -> tuple[Layout, list[Notice]]:
        options, (raster, gaps) = self._options, self._walls(scene)
        bridges, warnings = bridges_over(gaps, scene.walls), list(raster.ground.warnings)
        if options.repair:
            over_gaps = all_shut(bridges)
            raster, repairs = self._layer(
                ("repair", scene.floor),
                (raster, over_gaps),
                partial(repaired, raster, over_gaps, options.gap, self.repair_cache(scene)),
            )
            # The places of gaps and narrow passages would show players where secret doors are.
            warnings += [] if scene.origin.for_players else repairs
        return Layout(raster, scene.walls, bridges), warnings

    def _walls(self, scene: Scene) -> tuple[Raster, list[Gap]]:
        options, shut = self._options, replace(scene, walls=all_shut(scene.walls))

        def work() -> tuple[Raster, list[Gap]]:
            progress.report("laying out the grid")
            raster = Raster(shut.grid, shut.extent, ground_with_landings(shut), shut.walls)
            return raster, gaps_on(raster, options.gap) if options.repair else []

        return self._layer(("walls", scene.floor), self._drawn(shut), work)

    def _layer(self, name: tuple[str, str], rests_on: object, work: Callable[[], Layer]) -> Layer:
        """`name` is the layer's and its floor's."""
        kept = self.kept.get(name, [])
        found = next((state for state in kept if state[0] == rests_on), None) or (rests_on, work())
        self.kept[name] = [found, *(state for state in kept if state is not found)][:_STATES_KEPT]
        layer: Layer = found[1]
        return layer
