"""Asks the trained network how likely a wall, a door and a window are at each place in a picture."""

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
KINDS = ("wall", "door", "window")  # the first stands for all three
CELL_PX = 16  # as the network sees a map
STRIDE_PX = 2  # from one of its answers to the next

_BLOCK_PX = 32  # it takes only whole blocks
_TILE_PX, _CONTEXT_PX = 896, 96
# Whether it is mirrored across, down and diagonally. The network's mistakes differ with the view, and average out.
_VIEWS = ((False, False, False), (True, True, True), (True, False, False), (False, True, True))


def chances(image: Image.Image, cell_px: float) -> NDArray[np.float32]:
    """By kind, row and column; the rows and columns cover the picture exactly."""
    from PIL import Image

    width, height = (max(round(side / cell_px * CELL_PX / STRIDE_PX), 1) * STRIDE_PX for side in image.size)
    pixels = np.asarray(image.resize((width, height), Image.Resampling.HAMMING, reducing_gap=3)).transpose(2, 0, 1)
    pixels = np.pad(pixels, ((0, 0), (0, -height % _BLOCK_PX), (0, -width % _BLOCK_PX)), "edge")
    total = np.zeros((len(KINDS), pixels.shape[1] // STRIDE_PX, pixels.shape[2] // STRIDE_PX), np.float32)
    for rows, columns, view in progress.counted("finding walls", list(product(*map(_spans, pixels.shape[1:]), _VIEWS))):
        top, left = max(rows.start - _CONTEXT_PX, 0), max(columns.start - _CONTEXT_PX, 0)
        found = _asked(pixels[:, top : rows.stop + _CONTEXT_PX, left : columns.stop + _CONTEXT_PX], *view)
        total[:, _answers(rows), _answers(columns)] += found[:, _answers(rows, top), _answers(columns, left)]
    return total[:, : height // STRIDE_PX, : width // STRIDE_PX] / len(_VIEWS)


def _spans(side_px: int) -> list[range]:
    """Tiles of about one size."""
    step_px = math.ceil(side_px / math.ceil(side_px / _TILE_PX) / _BLOCK_PX) * _BLOCK_PX
    return [range(start, min(start + step_px, side_px)) for start in range(0, side_px, step_px)]


def _answers(span_px: range, from_px: int = 0) -> slice:
    return slice((span_px.start - from_px) // STRIDE_PX, (span_px.stop - from_px) // STRIDE_PX)


def _asked(pixels: NDArray[np.uint8], across: bool, down: bool, diagonally: bool) -> NDArray[np.float32]:
    mirror, axes = np.s_[:, :: -1 if down else 1, :: -1 if across else 1], (0, 2, 1) if diagonally else (0, 1, 2)
    view = np.ascontiguousarray(pixels[mirror].transpose(axes)[None], np.float32)
    found: NDArray[np.float32] = _session().run(None, {"picture": view})[0][0]
    return found.transpose(axes)[mirror]


@cache
def _session() -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(WEIGHTS.read_bytes(), providers=["CPUExecutionProvider"])
