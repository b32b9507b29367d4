"""A board's layers, in the order in which they are painted."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from converter.model.board import Board, BoardToken
from converter.model.notices import Finding
from converter.pictures.frame import label_step
from converter.pictures.ground import (
    bank_layer,
    grid_layer,
    height_layer,
    obstacle_layer,
    place_name_layer,
    terrain_layer,
)
from converter.pictures.lettering import Lettering
from converter.pictures.marks import Layer
from converter.pictures.overlays import fault_layer, move_layer, room_for_moves
from converter.pictures.tokens import chosen_layer, token_layer
from converter.pictures.views import band_layers, cover_layer, reach_layer
from converter.pictures.walls import edge_layer, wall_layer

VIEW_LAYERS = ("bands", "cover", "reach")

_LABEL_CELLS = 0.42
_RING_CELLS = 0.5
_LABEL_PX = (12, 20)  # the least and the most
_CLOSEST_GRID_PX = 6


class ViewLayers(NamedTuple):
    """The layers for some chosen tokens: those that go under the walls, and those that go over them."""

    under: Sequence[Layer] = ()
    over: Sequence[Layer] = ()


class Drawing:
    """The layers that are the same whichever token is chosen. `cell_px` keeps text and lines large enough to see."""

    def __init__(self, board: Board, cell_px: float, *, over_art: bool, with_moves: bool, with_vantage: bool) -> None:
        self.board, self.over_art, self.box = board, over_art, board.grid.box
        label_px = min(max(_LABEL_CELLS * cell_px, _LABEL_PX[0]), _LABEL_PX[1])
        self._lettering = Lettering(self.box, label_px / cell_px)
        # Labels are placed from those with the least choice of place to those with the most.
        tokens = token_layer(
            [one for one in board.tokens if with_vantage or not one.synthetic], self._lettering, board.scene
        )
        self._lettering.taken += room_for_moves(board) if with_moves else []
        names = place_name_layer(board, self._lettering)
        obstacles = obstacle_layer(board, self._lettering, over_art)
        moves = [move_layer(board, self._lettering)] if with_moves else []
        grid = grid_layer(board, over_art, label_step(_CLOSEST_GRID_PX / cell_px))
        self.floor = [terrain_layer(board, over_art), height_layer(board), grid]
        self.walls = [bank_layer(board), edge_layer(board), obstacles, wall_layer(board, over_art), names, *moves]
        self.figures = [tokens]

    def view(self, viewers: Sequence[BoardToken], layers: Collection[str]) -> ViewLayers:
        """The bands, cover and reach of tokens that have maps, as far as `layers` names them."""
        if not viewers:
            return ViewLayers()
        under, over = [], [chosen_layer(viewers, self.board.scene)]
        if "bands" in layers:
            tints, names = band_layers(self.board, viewers, self._lettering.copy(), self.over_art)
            under.append(tints)
            over.append(names)
        if "cover" in layers:
            under.append(cover_layer(self.board, viewers, self.over_art))
        if "reach" in layers:
            under.append(reach_layer(self.board, viewers, self._lettering.size))
        return ViewLayers(under, over)

    def rings(self, findings: Sequence[Finding]) -> Layer:
        return fault_layer(findings, max(_RING_CELLS, self._lettering.size * 1.25))

    def stacked(self, view: ViewLayers, *on_top: Layer) -> list[Layer]:
        return [*self.floor, *view.under, *self.walls, *view.over, *self.figures, *on_top]
