"""From a scene as read to its board."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from converter import progress
from converter.model.board import Board
from converter.model.scene import Scene
from converter.pipeline.editing import edited, scale_warnings
from converter.pipeline.setup import Setup

if TYPE_CHECKING:
    from converter.raster.layout import Layout


class Stages:
    """One scene's way through the pipeline. Each stage is worked out when it is first asked for."""

    def __init__(self, source: Scene, setup: Setup) -> None:
        self.source = source
        self.setup = setup
        self.rules = setup.rule_set

    @cached_property
    def scene(self) -> Scene:
        """The scene with the GM's changes, on the grid that the board will have."""
        return edited(self.source, self.setup)

    @cached_property
    def layout(self) -> "Layout":
        from converter.raster.layout import lay_out
        from converter.repair.repairing import repaired, unenlarged

        progress.report("laying out the grid")
        setup, layout = self.setup, lay_out(self.scene)
        layout = replace(layout, warnings=(*scale_warnings(self.scene, self.rules), *layout.warnings))
        if setup.undo_enlargement:
            layout = unenlarged(layout)
        if setup.repair:
            # The places of gaps and narrow passages would show players where secret doors are.
            layout = repaired(layout, setup.gap_cells, with_warnings=not setup.players)
        return layout

    @cached_property
    def board(self) -> Board:
        from converter.engine.board import annotate_layout

        return annotate_layout(self.layout, self.rules, self.setup.maps)

    @property
    def has_board(self) -> bool:
        """Whether something has needed the board."""
        return "board" in vars(self)
