"""A board's layers, in the order in which they are painted."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from converter.model.board import Board, BoardToken
from converter.model.cells import grown, holds
from converter.model.notices import Finding
from converter.options import VIEW_LAYERS
from converter.pictures import palette
from converter.pictures.floors import floor_away, ghost_layer
from converter.pictures.frame import label_step
from converter.pictures.ground import (
    bank_layer,
    fog_layer,
    grid_layer,
    height_layer,
    obstacle_layer,
    open_air,
    place_name_layer,
    terrain_layer,
)
from converter.pictures.layers import Layer
from converter.pictures.lettering import Lettering
from converter.pictures.light import SIGN_CELLS, carried_lights, shade_layer, source_layer, tag_layer
from converter.pictures.overlays import move_layer, ring_layers, room_for_moves
from converter.pictures.shapes import around
from converter.pictures.stairs import stairs_layers
from converter.pictures.tokens import chosen_layer, token_layer
from converter.pictures.views import band_layers, cover_layer, reach_layer
from converter.pictures.walls import edge_layer, wall_layer

_LABEL_CELLS = 0.42
_RING_CELLS = 0.5
_LABEL_PX = (12, 20)  # the least and the most
_CLOSEST_GRID_PX = 6


class ViewLayers(NamedTuple):
    """What a view, an answer or a survey adds: layers under the walls, over them, and over the tokens."""

    under: Sequence[Layer] = ()
    over: Sequence[Layer] = ()
    on_top: Sequence[Layer] = ()


class Drawing:
    """The layers that are the same whichever token is chosen. `cell_px` keeps text and lines large enough to see."""

    def __init__(
        self, board: Board, cell_px: float, chosen: Collection[str], *, over_art: bool, fog: str = palette.FOG
    ) -> None:
        """`chosen` are the names of the layers to draw, as --layers has them."""
        self.board, self.over_art, self.box, self._chosen = board, over_art, board.box, chosen
        label_px = min(max(_LABEL_CELLS * cell_px, _LABEL_PX[0]), _LABEL_PX[1])
        self.lettering = Lettering(self.box, label_px / cell_px)
        with_moves, with_vantage = "moves" in chosen, any(layer in chosen for layer in VIEW_LAYERS)
        inside = (one for one in board.tokens if holds(grown(self.box, one.size / 2 - 0.01), one.centre))
        figures = [one for one in inside if "tokens" in chosen and (with_vantage or not one.synthetic)]
        with_light = "light" in chosen and board.light is not None
        lights = [light for light in board.scene.lights if holds(grown(self.box, 0.2), light.at)]
        if with_light and not board.scene.origin.for_players:
            self.lettering.taken += [around(light.at, SIGN_CELLS) for light in lights]
        # Labels are placed from those with the least choice of place to those with the most.
        self.figures = [token_layer(figures, self.lettering, board.scene, has_signs=board.light is not None)]
        self.lettering.taken += room_for_moves(board) if with_moves else []
        landings, stairs = stairs_layers(board, self.lettering)
        names = place_name_layer(board, self.lettering)
        self.walls = [fog_layer(board, fog, over_art), bank_layer(board), landings]
        if "walls" in chosen:
            obstacles = obstacle_layer(board, self.lettering, over_art)
            edges = [] if board.scene.origin.for_players else [edge_layer(board, open_air(board))]
            self.walls += [*edges, obstacles, wall_layer(board, over_art)]
        self.walls += [stairs, names, *([move_layer(board, self.lettering)] if with_moves else [])]
        grid = grid_layer(board, over_art, label_step(_CLOSEST_GRID_PX / cell_px))
        self.floor = [terrain_layer(board, over_art), height_layer(board), grid]
        if with_light:
            self.floor.insert(-1, shade_layer(board, over_art))  # under the grid
            self.walls.append(source_layer(board.scene, lights))
            self.figures.append(source_layer(board.scene, carried_lights(figures)))

    def view(self, viewers: Sequence[BoardToken]) -> ViewLayers:
        """The bands, cover and reach of tokens that have maps."""
        if not (viewers and any(layer in self._chosen for layer in VIEW_LAYERS)):
            return ViewLayers()
        lettering = self.lettering.copy()
        under, over = [], self.marked(viewers, lettering) if "tokens" in self._chosen else []
        if "bands" in self._chosen:
            tints, names = band_layers(self.board, viewers, lettering, self.over_art)
            under.append(tints)
            over.append(names)
        if "cover" in self._chosen:
            under.append(cover_layer(self.board, viewers, self.over_art))
        if "reach" in self._chosen:
            under.append(reach_layer(self.board, viewers, lettering))
        is_tagged = "cover" in self._chosen and "tokens" in self._chosen
        return ViewLayers(under, over, [tag_layer(self.board, viewers)] if is_tagged else [])

    def marked(self, viewers: Sequence[BoardToken], lettering: Lettering) -> list[Layer]:
        """A rim under each of those on this floor, and a ghost for each of the others."""
        here = [one for one in viewers if floor_away(self.board, one) is None]
        return [chosen_layer(here, self.board.scene), ghost_layer(self.board, viewers, lettering)]

    def rings(self, findings: Sequence[Finding]) -> list[Layer]:
        repairs, faults = ring_layers(findings, max(_RING_CELLS, self.lettering.size * 1.25))
        return [repairs, faults] if "repairs" in self._chosen else [faults]

    def stacked(self, view: ViewLayers, *on_top: Layer) -> list[Layer]:
        return [*self.floor, *view.under, *self.walls, *view.over, *self.figures, *view.on_top, *on_top]
