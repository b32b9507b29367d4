"""Maps with known walls, and the randomly altered crops of them that the network learns from."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from converter.tracing.network import CELL_PX, STRIDE_PX

STORED_CELL_PX = 24
CROP_PX = 256
_SPREAD_CELLS = 0.16  # of the ridge that stands for a wall
_NEAR_CELLS, _UNSURE_CELLS = 0.45, 0.55
_FAINTEST_LEVELS = 12  # of 255
_LONGEST_OPENING_CELLS = 3.2  # longer ones are mostly fences, counters, or lines that hide part of a map


class Example(NamedTuple):
    picture: np.ndarray  # RGB, at STORED_CELL_PX
    segments: dict[str, np.ndarray]  # in cells, by kind. Near an "unsure" one, any answer will do


def read_example(path: Path) -> Example:
    """A picture, with its maker's walls in a JSON file of the same name."""
    truth, picture = json.loads(path.with_suffix(".json").read_text()), cv2.imread(str(path))[..., ::-1]
    size = np.array(picture.shape[1::-1]) / truth["cell_px"]
    segments = defaultdict(list)
    for wall in truth["walls"]:
        for ends in map(np.array, pairwise(np.array(wall["points"]) / truth["cell_px"])):
            kind = wall["kind"]
            is_frame = (ends < 0.3).all(0).any() or (ends > size - 0.3).all(0).any()
            if is_frame or kind == "other" or (kind != "wall" and math.dist(*ends) > _LONGEST_OPENING_CELLS):
                kind = "unsure"
            segments["wall" if kind == "secret-door" else kind].append(ends)
    scale = STORED_CELL_PX / truth["cell_px"]
    picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return Example(picture, {kind: np.array(found) for kind, found in segments.items()})


def bare_patches(example: Example, rnd: Random) -> list[np.ndarray]:
    """Squares of real floor, furniture and all, with no wall in them."""
    to_px = np.eye(2, 3) * STORED_CELL_PX
    room_px = _distances_px(example, example.segments, to_px, example.picture.shape[:2])
    patches = []
    for _ in range(120):
        y, x = (rnd.randrange(side) for side in room_px.shape)
        half = int(min(room_px[y, x] * 0.7 - 10, 100, y, x, room_px.shape[0] - y, room_px.shape[1] - x))
        patch = example.picture[y - half : y + half, x - half : x + half]
        if half > STORED_CELL_PX and patch.std((0, 1)).max() > 6:
            patches.append(patch)
    return patches[:16]


def crop(example: Example, rnd: Random) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The network's input, what it should answer, and how much each place counts."""
    size = np.array(example.picture.shape[1::-1]) / STORED_CELL_PX
    cell_px = CELL_PX * math.exp(rnd.uniform(-0.35, 0.3))
    centre = size * [rnd.random(), rnd.random()]
    if len(walls := example.segments.get("wall", ())) and rnd.random() < 0.75:
        centre = rnd.choice(walls)[0] + [rnd.uniform(-5, 5), rnd.uniform(-5, 5)]
    margin = np.minimum(size / 2, CROP_PX / 2 / cell_px)
    angle = rnd.randrange(4) * math.pi / 2 + (rnd.uniform(0, 1.6) if rnd.random() < 0.15 else 0)
    cos, sin = math.cos(angle), math.sin(angle)
    turn = np.array([[cos, -sin], [sin, cos]]) * [rnd.choice((-1, 1)), 1]
    to_px = np.c_[turn * cell_px, CROP_PX / 2 - turn @ centre.clip(margin, size - margin) * cell_px]

    # At twice the size, so that thin lines fade as in a shrunken picture. OpenCV counts from pixels' middles.
    warp = to_px * 2 / [STORED_CELL_PX, STORED_CELL_PX, 1]
    warp[:, 2] += warp[:, :2].sum(1) / 2 - 0.5
    picture = cv2.warpAffine(example.picture, warp, (CROP_PX * 2,) * 2, borderMode=cv2.BORDER_REPLICATE)
    if rnd.random() < 0.35:
        picture = _with_grid(picture, to_px * 2, size, rnd)
    picture = _recoloured(cv2.resize(picture, (CROP_PX,) * 2, interpolation=cv2.INTER_AREA), rnd)

    def cells_to(*kinds: str) -> np.ndarray:
        return _shrunk(_distances_px(example, kinds, to_px, (CROP_PX,) * 2)) / cell_px

    away = np.stack([cells_to("wall", "door", "window"), cells_to("door"), cells_to("window")])
    inside = cv2.warpAffine(np.ones(example.picture.shape[:2], np.uint8), warp / 2 / STRIDE_PX, away.shape[1:])
    counts = inside * ((cells_to("unsure") > _UNSURE_CELLS) | (away[0] < _SPREAD_CELLS))
    # A wall that nothing in the picture shows would teach it to imagine them.
    contrast = cv2.morphologyEx(_shrunk(picture), cv2.MORPH_GRADIENT, np.ones((9, 9))).max(2)
    counts *= (contrast > _FAINTEST_LEVELS) | (away[0] > _UNSURE_CELLS)
    ridges = np.exp(-((away / _SPREAD_CELLS).clip(0, 6) ** 2) / 2)
    near = ((_NEAR_CELLS - away[:1]) * 5 + 0.5).clip(0, 1)
    return picture, np.concatenate([ridges, near]), counts.astype(np.float32)


def _shrunk(values: np.ndarray) -> np.ndarray:
    return cv2.resize(values, None, fx=1 / STRIDE_PX, fy=1 / STRIDE_PX, interpolation=cv2.INTER_AREA)


def _distances_px(example: Example, kinds: Iterable[str], to_px: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    free = np.ones(shape, np.uint8)
    for kind in kinds:
        if len(segments := example.segments.get(kind, ())):
            cv2.polylines(free, np.floor(segments @ to_px[:, :2].T + to_px[:, 2]).astype(np.int32), False, 0)
    return cv2.distanceTransform(free, cv2.DIST_L2, 5).clip(0, 1000)


def _with_grid(picture: np.ndarray, to_px: np.ndarray, size: np.ndarray, rnd: Random) -> np.ndarray:
    side = int(size.max()) + 2
    if rnd.random() < 0.15:
        rows, columns = np.mgrid[: side * 5 // 4, :side]
        zigzags = np.stack([columns + rows % 2 / 2, rows * 0.866], -1).reshape(-1, 1, 2)
        lines = zigzags + np.array([(-0.5, -0.289), (0, -0.577), (0.5, -0.289), (0.5, 0.289)])
    else:
        lines = np.array([[(at, 0), (at, side)] for at in range(side)], float)
        lines = np.concatenate([lines, lines[..., ::-1]]) + (rnd.random() if rnd.random() < 0.2 else 0)
    lined, shade = picture.copy(), rnd.choice((0, 0, 0, 255, 128))
    points = ((lines @ to_px[:, :2].T + to_px[:, 2]) * 16 - 8).astype(np.int32)
    cv2.polylines(lined, points, False, (shade,) * 3, rnd.choice((1, 1, 1, 2)), cv2.LINE_AA, 4)
    opacity = rnd.uniform(0.08, 0.6)
    return cv2.addWeighted(lined, opacity, picture, 1 - opacity, 0)


def _recoloured(picture: np.ndarray, rnd: Random) -> np.ndarray:
    if rnd.random() < 0.15:
        picture = cv2.GaussianBlur(picture, (0, 0), rnd.uniform(0.4, 0.8))
    if rnd.random() < 0.3:  # patches of coloured light
        noise = np.random.default_rng(rnd.getrandbits(32))
        light = noise.normal(1, 0.2, (side := rnd.randint(2, 8), side, 1)) + noise.normal(0, 0.06, (side, side, 3))
        picture = cv2.multiply(picture, cv2.resize(np.float32(light), picture.shape[:2]), dtype=cv2.CV_8U)
    grey = np.full((3, 3), 1 / 3)
    mix = grey + (np.eye(3) - grey) * (0 if rnd.random() < 0.06 else rnd.uniform(0.5, 1.5))
    if rnd.random() < 0.25:
        mix = mix[rnd.sample(range(3), 3)]
    picture = cv2.transform(picture, mix * [[rnd.uniform(0.88, 1.12)] for _ in range(3)])
    gamma, gain, lift = math.exp(rnd.uniform(-0.55, 0.4)), rnd.uniform(0.65, 1.3), rnd.uniform(-0.05, 0.08)
    levels = np.linspace(0, 1, 256) ** gamma * gain + lift
    if rnd.random() < 0.04:
        levels = 1 - levels
    return cv2.LUT(picture, (levels.clip(0, 1) * 255).astype(np.uint8))
