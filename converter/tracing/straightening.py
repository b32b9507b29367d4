"""From wavering lines to a few straight segments with sharp corners. Lengths are in cells."""

import numpy as np
import shapely

from converter.geometry import Bools, Floats, Ints, components, dot, norm, segments_in
from converter.tracing.lines import Lines, distinct, numbered, pairs_within, sums

_WAVER = 0.17  # how far a line may stray and still be straight
_TANGLE, _ROUNDED_CORNER, _WIDEST_CORNER = 0.3, 0.62, 0.42  # two lengths of segment, and a radius
_SAME_WAY = np.cos(np.radians(12))
_ON_A_GRID_LINE = 0.14
_STAY = 0.03  # how hard a point holds its place, against 1 for each wall that draws it


def straightened(lines: Lines, corner: Floats | None) -> Floats:
    """Pairs of points. A wall that runs nearly across or down does so exactly, on a grid line if it is near one."""
    segments, owners = segments_in(shapely.simplify(lines, _WAVER))
    points, ends = _with_corners_shrunk(*numbered(segments))
    if not (is_left := ends[:, 0] != ends[:, 1]).any():
        return segments[:0]
    segments, owners, ends = segments[is_left], owners[is_left], ends[is_left]
    # Where a wall runs is best seen away from its ends.
    probes = shapely.points(np.linspace((0.8, 0.2), (0.2, 0.8), 5) @ segments)
    samples = shapely.get_coordinates(shapely.shortest_line(lines[owners, None], probes))[::2].reshape(-1, 5, 2)
    lengths = norm(segments[:, 1] - segments[:, 0])
    middles, normals, lengths = _walls_through(samples, lengths, ends)

    slants = abs(normals[:, ::-1])  # from a line of one x, and from one of one y
    is_level = slants * lengths[:, None] < np.minimum(0.12 + lengths / 12, 0.3)[:, None]
    is_level &= slants < 0.25
    middles = np.where(is_level, on_grid_lines(middles, corner, _ON_A_GRID_LINE), middles)
    normals = np.where(is_level.any(1, keepdims=True), is_level, normals)
    points = _meeting_points(points, ends, middles, normals)
    for axis in (0, 1):
        level = np.flatnonzero(is_level[:, axis])
        level = level[np.argsort(lengths[level])]  # the longest has the last word
        points[ends[level], axis] = middles[level, axis, None]
    return distinct(points[ends])


def on_grid_lines(points: Floats, corner: Floats | None, within: float | Floats) -> Floats:
    """Each x and each y moves onto a grid line that is near."""
    if corner is None:
        return points
    nearest = (points - corner).round() + corner
    return np.where(abs(nearest - points) < within, nearest, points)


def _with_corners_shrunk(points: Floats, ends: Ints) -> tuple[Floats, Ints]:
    """A ridge is round at a corner and tangled at a crossing. Those short segments become points."""
    spans = abs(points[ends[:, 1]] - points[ends[:, 0]])
    is_short = norm(spans) < np.where(spans.min(1) > spans.max(1) / 4, _ROUNDED_CORNER, _TANGLE)
    corners = components(len(points), *ends[is_short].T)
    middles = _means(corners, points, np.ones(len(points)))
    is_a_curve = _in_any(corners, norm(points - middles) > _WIDEST_CORNER)
    return np.where(is_a_curve[:, None], points, middles), np.where(is_a_curve, np.arange(len(points)), corners)[ends]


def _walls_through(samples: Floats, lengths: Floats, ends: Ints) -> tuple[Floats, Floats, Floats]:
    """For each segment, the middle, normal and length of its wall, which may run straight on through others."""
    alone = np.arange(len(samples))
    _, normals, _ = _fitted(alone, samples, lengths)
    at_ends = np.c_[ends.ravel(), np.zeros(ends.size)]
    one, other = pairs_within(at_ends, at_ends, 0) // 2
    is_straight_on = abs(dot(normals[one], normals[other])) > _SAME_WAY
    walls = components(len(samples), one[is_straight_on], other[is_straight_on])
    middles, normals, _ = _fitted(walls, samples, lengths)
    is_bent = _in_any(walls, abs(dot(samples - middles[:, None], normals[:, None])).max(1) > _WAVER)
    return _fitted(np.where(is_bent, alone, walls), samples, lengths)


def _fitted(walls: Ints, samples: Floats, lengths: Floats) -> tuple[Floats, Floats, Floats]:
    middles = _means(walls, samples.mean(1), lengths)
    offsets = samples - middles[:, None]
    spreads = _means(walls, (offsets.transpose(0, 2, 1) @ offsets).reshape(-1, 4), lengths)
    return middles, np.linalg.eigh(spreads.reshape(-1, 2, 2))[1][..., 0], sums(walls, lengths)[walls]


def _meeting_points(points: Floats, ends: Ints, middles: Floats, normals: Floats) -> Floats:
    """Each point moves to where it is nearest to all of its walls, by least squares."""
    pulls = normals[:, :, None] * normals[:, None]
    stiffness, force = np.tile(np.eye(2) * _STAY, (len(points), 1, 1)), points[..., None] * _STAY
    np.add.at(stiffness, ends, pulls[:, None])
    np.add.at(force, ends, (pulls @ middles[..., None])[:, None])
    return np.linalg.solve(stiffness, force)[..., 0].astype(float)


def _means(groups: Ints, rows: Floats, weights: Floats) -> Floats:
    """For each row, the mean of its group."""
    totals = np.stack([sums(groups, column * weights) for column in rows.T], 1)
    return totals[groups] / sums(groups, weights)[groups, None]


def _in_any(groups: Ints, is_so: Bools) -> Bools:
    return np.isin(groups, groups[is_so])
