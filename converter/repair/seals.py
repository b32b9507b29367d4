"""Where a sealed passage is, so that a GM can be sent there."""

import numpy as np

from converter.geometry.arrays import Floats
from converter.geometry.segments import norm
from converter.model.cells import Point, midpoint
from converter.model.scene import Box
from converter.repair.connections import Connections, CutOff

_REACH_CELLS = 4
_PAIRS_TRIED = 40


def seal_of(connections: Connections, cut_off: CutOff) -> Point:
    """Between the nearest two cells, one on each side, that the floor joins directly; failing that, on one side."""
    ours, theirs = _pairs_across(connections, cut_off)
    for pair in np.argsort(norm(ours - theirs), kind="stable")[:_PAIRS_TRIED]:
        ends = np.array([ours[pair], theirs[pair]])
        if connections.rooms.joins_within(Box(*ends.min(axis=0) - 1, *ends.max(axis=0) + 1), ends):
            return midpoint(*ends.tolist())
    x, y = connections.points.reshape(-1, 2)[cut_off.cells[0]].tolist()
    return x, y


def _pairs_across(connections: Connections, cut_off: CutOff) -> tuple[Floats, Floats]:
    """The points of cut-off cells, and of cells near each that are in another part of the room."""
    rows, columns = connections.part.shape
    row, column = np.divmod(cut_off.cells, columns)
    own_part = connections.part[row[0], column[0]]
    ours, theirs = [], []
    for down in range(-_REACH_CELLS, _REACH_CELLS + 1):
        for across in range(-_REACH_CELLS, _REACH_CELLS + 1):
            near = np.clip(row + down, 0, rows - 1), np.clip(column + across, 0, columns - 1)
            is_across = (connections.room[near] == cut_off.room) & (connections.part[near] != own_part)
            ours.append(connections.points[row[is_across], column[is_across]])
            theirs.append(connections.points[near[0][is_across], near[1][is_across]])
    return np.vstack(ours), np.vstack(theirs)
