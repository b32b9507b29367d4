"""What the party sees and gets to, as the parts of each floor that a handout may show."""

from itertools import compress

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from converter.edits.players.secret_rooms import FINEST_CELLS, LARGEST_FURNITURE_CELLS
from converter.encounter.layers import Layers
from converter.encounter.setup import Setup
from converter.engine.battle import Battle
from converter.engine.jumps import jumps_from
from converter.engine.sight import View, perceived_in
from converter.engine.stairs import flights_from, open_air
from converter.games import games_for
from converter.geometry import Bools, Bytes, Ints, cells_touched, connected_parts, distinct, led_to
from converter.geometry.barriers import Barriers
from converter.model.board import UNSEEN, Part
from converter.model.grid import Grid, opposite
from converter.model.scene import Scene, Token
from converter.raster import all_shut
from converter.raster.layout import Layout, has_step
from converter.repair.gaps import WIDEST_GAP_CELLS, bridges_over, gaps_in

NEAR_CELLS = 1e-4


class Lookout:
    """The living friendly tokens of a building, and what they see and get to."""

    def __init__(self, scene: Scene, layers: Layers, setup: Setup) -> None:
        battles = Battle.of_building(scene, lambda floor: layers.layout(floor)[0].kept(_without_gaps), setup.rule_set)
        self.games, self.creatures = games_for(battles), battles[0].creatures
        self.party = [self.games[one.floor].twin(one) for one in self.creatures if is_in_the_party(one.token)]

    def look_round(self, *, with_maps: bool) -> tuple[list[View], set[str]]:
        """The party's views, and the ids of its own tokens and of those that it perceives."""
        views = [self.games[one.floor].view(one, with_maps) for one in self.party]
        perceived = compress(self.creatures, np.any([view.perceived != UNSEEN for view in views], axis=0))
        return views, {one.token.id for one in (*self.party, *perceived)}

    def seen(self) -> tuple[dict[str, Part], set[str]]:
        """By floor, with the ids of the tokens that are. A floor of which only open air is seen is not."""
        (views, ids), parts = self.look_round(with_maps=True), {}
        for name, game in self.games.items():
            layout, cells = game.battle.layout, np.zeros(game.grid.shape, dtype=bool)
            for viewer, own in zip(self.party, views, strict=True):
                view = own if viewer.floor == name else own.elsewhere.get(name)
                if view and view.map is not None:
                    cells |= (perceived_in(view.map, view.cells_by_light) != UNSEEN) & game.grid.on_map
            if any(token.id in ids for token in game.battle.scene.tokens) or (cells & ~layout.kept(open_air)).any():
                parts[name] = _part_of(layout, cells, layout.sight)
        return parts, ids

    def reachable(self) -> tuple[dict[str, Part], set[str]]:
        """By stairs and through any door, to the brink of pits and deep water. Those show, but not their far sides."""
        parts, ids = {}, set[str]()
        for name, cells in self._walked().items():
            battle = self.games[name].battle
            layout = battle.walking_layout.with_doors(open=True)
            if (flying := layout.for_mover(flies=True)) is not layout:
                within = cells | (~layout.passable & battle.grid.on_map)
                area, links = _areas_and_links(battle.grid, flying.steps(battle.rules.settings.corners), within)
                cells = led_to(battle.grid.count, area[cells], *links)[area]
            ids |= {
                one.token.id for one in battle.creatures if not one.visits and cells.flat[battle.cells_of(one)].any()
            }
            parts[name] = _part_of(layout, cells, flying.movement)
        return parts, ids

    def _walked(self) -> dict[str, Bools]:
        """The cells of each floor that it gets to."""
        areas, links, smallest = dict[str, Ints](), list[Ints](), min(self.party, key=lambda one: one.size)
        for name, game in self.games.items():
            steps = game.battle.walking_layout.with_doors(open=True).steps(game.battle.rules.settings.corners)
            first = len(areas) * game.grid.count
            areas[name], one_way = (found + first for found in _areas_and_links(game.grid, steps, game.grid.on_map))
            links.append(one_way)
        for name, game in self.games.items():
            walker = game.battle.arrived(smallest)
            flights = (one for one in (*flights_from(game, walker), *jumps_from(game, walker)) if one.kind != "flight")
            links += (np.array([areas[name].flat[one.here], areas[one.floor].flat[one.there]]) for one in flights)
        starts = [areas[one.floor].flat[self.games[one.floor].battle.cells_of(one)] for one in self.party]
        is_reached = led_to(sum(area.size for area in areas.values()), np.concatenate(starts), *np.hstack(links))
        return {name: is_reached[area] for name, area in areas.items() if is_reached[area].any()}


def is_in_the_party(token: Token) -> bool:
    return token.side == "friendly" and not token.dead


def _without_gaps(layout: Layout) -> Layout:
    """A step or a line can pass where walls are carelessly joined, and that must not give a room away."""
    raster = layout.raster
    more = bridges_over(gaps_in(raster.barriers.walls, raster.rim, WIDEST_GAP_CELLS), layout.drawn)
    return Layout(raster.with_bridges(all_shut(more)), layout.drawn, layout.bridges + more)


def _areas_and_links(grid: Grid, steps: Bytes, within: Bools) -> tuple[Ints, Ints]:
    """The map of the areas in which steps lead there and back, and two rows of those that a one-way wall joins."""
    opened = {way: has_step(steps, way) & within & grid.beside(within, way) for way in grid.directions}
    area = connected_parts(grid, {way: opened[way] & grid.beside(opened[opposite(way)], way) for way in opened})
    links = np.hstack([np.array([area, grid.beside(area, way)])[:, opened[way]] for way in opened])
    return area, links[:, links[0] != links[1]]


def _part_of(layout: Layout, cells: Bools, walls: Barriers) -> Part:
    """Some cells, up to the walls and no farther, with the furniture that stands among them."""
    grid = layout.grid
    near = np.any([cells, *(grid.beside(cells, way) for way in grid.directions)], axis=0)
    touched, wall = cells_touched(walls.segments, grid, NEAR_CELLS)
    is_cut = np.zeros(grid.shape, dtype=bool)
    is_cut.flat[touched] = near.flat[touched]
    pieces = _pieces_among(
        layout, cells, is_cut, walls.subset(np.isin(np.arange(len(walls.walls)), wall[near.flat[touched]]))
    )
    floor = shapely.union_all([grid.shape_where(cells & ~is_cut), *pieces], grid_size=FINEST_CELLS)
    shape = shapely.union_all([floor, *_furniture_on(floor, walls)], grid_size=FINEST_CELLS)
    # A corner that is left where a hidden wall meets the outline would betray that wall.
    outline = shapely.simplify(shapely.normalize(shape), 10 * FINEST_CELLS)
    return Part(cells, shapely.normalize(outline), grid.box)


def _pieces_among(layout: Layout, cells: Bools, is_cut: Bools, walls: Barriers) -> NDArray[np.object_]:
    """Of the cells that walls cut up, the pieces that go with `cells`.

    The piece that a cell stands in goes with that cell. Any other goes with each neighbour that it lies open to.
    """
    grid, cut = layout.grid, np.flatnonzero(is_cut)
    if not len(cut):
        return np.array([], dtype=object)
    outlines = shapely.linearrings(grid.centres(cut)[:, None] + grid.outline((0, 0)))
    lines = shapely.union_all([*np.asarray(outlines), *walls.lines], grid_size=FINEST_CELLS)
    pieces = shapely.get_parts(shapely.polygonize([lines]))
    inner = shapely.get_coordinates(shapely.point_on_surface(pieces))
    column, row = grid.positions_at(inner).T
    cell = row * grid.columns + column
    is_held = (column >= 0) & (column < grid.columns) & np.isin(cell, cut)
    pieces, inner, cell = pieces[is_held], inner[is_held], cell[is_held]
    stands = shapely.intersects_xy(pieces, *layout.points[cell].T)
    around = np.column_stack([cell, grid.around(cell, grid.directions)])
    piece, slot = np.nonzero((around >= 0) & cells.flat[around] & ~stands[:, None])
    lies_open = distinct(piece[~walls.separates(inner[piece], layout.points[around[piece, slot]])])
    return np.concatenate([pieces[stands & cells.flat[cell]], pieces[lies_open]])


def _furniture_on(floor: BaseGeometry, walls: Barriers) -> NDArray[np.object_]:
    """Pillars, tables and trees beside the floor, as far as they are on its side of the walls."""
    is_furniture = np.array([wall.object or wall.sight == "limited" for wall in walls.walls], dtype=bool)
    things = shapely.get_parts(shapely.polygonize([shapely.union_all(walls.lines[is_furniture])]))
    things = things[shapely.area(shapely.convex_hull(things)) <= LARGEST_FURNITURE_CELLS]
    crossing = distinct(walls.tree.query(things, predicate="intersects")[1])
    dividers = shapely.union_all(shapely.buffer(walls.lines[crossing[~is_furniture[crossing]]], 2 * NEAR_CELLS))
    things = shapely.get_parts(shapely.difference(things, dividers))
    shapely.prepare(floor)
    return np.asarray(things[shapely.dwithin(floor, things, NEAR_CELLS)])
