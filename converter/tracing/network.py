"""Asks the trained network how likely a wall, a door and a window are at each place in a picture.

`training/`, beside the package, makes its weights.
"""

from __future__ import annotations

import math
from functools import cache
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from converter import progress

if TYPE_CHECKING:
    from PIL import Image

WEIGHTS = Path(__file__).with_name("walls.onnx")
# The first counts doors and windows too. The last stays high where a wall is certain and its exact place is not.
ANSWERS = ("wall", "door", "window", "near a wall")
CELL_PX = 18  # as the network sees a map
STRIDE_PX = 2  # from one of its answers to the next

_BLOCK_PX = 32  # it takes only whole blocks
_TILE_PX, _CONTEXT_PX = 896, 96
# A scale, and whether the picture is turned over. The network's mistakes differ with the view, and average out.
_VIEWS = ((1, False), (1.22, True), (0.82, True))
_MOST_CELLS_VIEWED_AGAIN = 10_000  # on a larger map that would take too long


def chances(image: Image.Image, cell_px: float) -> NDArray[np.float32]:
    """By answer, row and column; the rows and columns cover the picture exactly."""
    from PIL import Image

    def size_px(scale: float) -> tuple[int, int]:
        width, height = (max(round(side / cell_px * CELL_PX * scale / STRIDE_PX), 1) * STRIDE_PX for side in image.size)
        return width, height

    views = _VIEWS if image.width * image.height / cell_px**2 <= _MOST_CELLS_VIEWED_AGAIN else _VIEWS[:1]
    columns, rows = (side // STRIDE_PX for side in size_px(1))
    mean = np.zeros((len(ANSWERS), rows, columns), np.float32)
    for number, (scale, is_turned) in enumerate(views):
        pixels = np.asarray(image.resize(size_px(scale), Image.Resampling.HAMMING, reducing_gap=3)).transpose(2, 0, 1)
        answers = _answers_by_tiles(_turned_over(pixels) if is_turned else pixels, number, len(views))
        for answer, found in enumerate(_turned_over(answers) if is_turned else answers):
            mean[answer] += np.asarray(Image.fromarray(found).resize((columns, rows), Image.Resampling.BILINEAR))
    mean /= len(views)
    return mean


def _turned_over(layers: NDArray[Any]) -> NDArray[Any]:
    return layers[:, ::-1, ::-1].transpose(0, 2, 1)


def _answers_by_tiles(pixels: NDArray[np.uint8], views_done: int, views: int) -> NDArray[np.float32]:
    """So that the network's memory does not grow with the map."""
    _, height, width = pixels.shape
    padded = np.pad(pixels, ((0, 0), (0, -height % _BLOCK_PX), (0, -width % _BLOCK_PX)), "edge")
    whole = np.zeros((len(ANSWERS), padded.shape[1] // STRIDE_PX, padded.shape[2] // STRIDE_PX), np.float32)
    tiles = list(product(_spans(padded.shape[1]), _spans(padded.shape[2])))
    for done, (rows, columns) in enumerate(tiles):
        progress.report("finding walls", round(100 * (views_done + done / len(tiles)) / views), 100)
        top, left = max(rows.start - _CONTEXT_PX, 0), max(columns.start - _CONTEXT_PX, 0)
        tile = padded[None, :, top : rows.stop + _CONTEXT_PX, left : columns.stop + _CONTEXT_PX]
        found = _session().run(None, {"picture": np.ascontiguousarray(tile, np.float32)})[0][0]
        whole[:, _answer_span(rows), _answer_span(columns)] = found[
            :, _answer_span(rows, top), _answer_span(columns, left)
        ]
    return whole[:, : height // STRIDE_PX, : width // STRIDE_PX]


def _spans(side_px: int) -> list[range]:
    """Tiles of about one size."""
    step_px = math.ceil(side_px / math.ceil(side_px / _TILE_PX) / _BLOCK_PX) * _BLOCK_PX
    return [range(start, min(start + step_px, side_px)) for start in range(0, side_px, step_px)]


def _answer_span(span_px: range, from_px: int = 0) -> slice:
    return slice((span_px.start - from_px) // STRIDE_PX, (span_px.stop - from_px) // STRIDE_PX)


@cache
def _session() -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(WEIGHTS.read_bytes(), providers=["CPUExecutionProvider"])
