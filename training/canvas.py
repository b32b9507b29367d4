"""A picture to paint shapes on, and the colours and textures to paint them with."""

import colorsys
import math
from collections.abc import Callable
from functools import cache
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
import shapely
from shapely import Geometry

from training.layouts import SIDE, lines, polygons

CELL_PX = 32
_TILE_PX = 256
_FRACTION_BITS = 4

Colour = tuple[float, ...]


class Texture(NamedTuple):
    tile: np.ndarray
    scale: float = 1
    angle: float = 0
    border: int = cv2.BORDER_WRAP


Paint = Colour | Texture


class MapCanvas:
    """Shapes and lengths are in cells."""

    def __init__(self) -> None:
        self.pixels = np.zeros((SIDE * CELL_PX, SIDE * CELL_PX, 3), np.uint8)

    def fill(self, shape: Geometry, paint: Paint, opacity: float = 1, blur: float = 0) -> None:
        rings = shapely.get_rings(polygons(shape)) if shape.area else []
        self._paint(
            rings,
            paint,
            opacity,
            blur,
            lambda mask, points: cv2.fillPoly(mask, points, 255, cv2.LINE_AA, _FRACTION_BITS),
        )

    def stroke(self, shape: Geometry, paint: Paint, width: float, opacity: float = 1) -> None:
        """Along lines, or round an area."""
        shape = shape.boundary if shape.area else shape
        if width * CELL_PX > 2.5:
            self.fill(
                shape.buffer(max(width - 1 / CELL_PX, 0) / 2, 2, join_style="mitre", mitre_limit=2), paint, opacity
            )
        else:  # OpenCV's smooth lines are about 1.4 px wide, or 3.4
            px = 1 if width * CELL_PX < 1.7 else 2
            opacity *= min(width * CELL_PX / (2 * px - 0.6), 1)
            self._paint(
                lines(shape),
                paint,
                opacity,
                0,
                lambda mask, points: cv2.polylines(mask, points, False, 255, px, cv2.LINE_AA, _FRACTION_BITS),
            )

    def write(self, text: str, at: Geometry, height: float, colour: Colour, is_bold: bool) -> None:
        corner = (np.array(at.coords[0]) * CELL_PX).astype(int).tolist()
        cv2.putText(
            self.pixels, text, corner, cv2.FONT_HERSHEY_SIMPLEX, height * CELL_PX / 22, colour, 1 + is_bold, cv2.LINE_AA
        )

    def light(self, brightness: np.ndarray) -> None:
        """Multiplies the picture by a small one."""
        brightness = cv2.resize(brightness.astype(np.float32), self.pixels.shape[:2])
        self.pixels = cv2.multiply(self.pixels, brightness, dtype=cv2.CV_8U)

    def _paint(
        self, outlines: list[Geometry], paint: Paint, opacity: float, blur: float, draw: Callable[..., object]
    ) -> None:
        if not len(outlines):
            return
        points, owners = shapely.get_coordinates(outlines, return_index=True)
        points, margin = points * CELL_PX - 0.5, 3 + blur * CELL_PX * 2
        left, top = corner = (points.min(0) - margin).clip(0).astype(int)
        right, bottom = (points.max(0) + margin).clip(0).astype(int)
        under = self.pixels[top:bottom, left:right]
        if not under.size:
            return
        mask = np.zeros(under.shape[:2], np.uint8)
        draw(
            mask,
            np.split(((points - corner) * 2**_FRACTION_BITS).astype(np.int32), np.flatnonzero(np.diff(owners)) + 1),
        )
        if blur:
            mask = cv2.blur(cv2.blur(mask, box := (int(blur * CELL_PX * 2) | 1,) * 2), box)
        if isinstance(paint, Texture):
            warp = cv2.getRotationMatrix2D((0, 0), paint.angle, paint.scale)
            warp[:, 2] = -corner
            over = cv2.warpAffine(paint.tile, warp, mask.shape[::-1], borderMode=paint.border)
        else:
            over = cv2.merge([np.full_like(mask, round(value)) for value in paint])
        share = mask * np.float32(opacity / 255)
        under[:] = cv2.blendLinear(over, under, share, 1 - share)


def colour(rnd: Random, family: str, low: float = 0.2, high: float = 0.8) -> Colour:
    """Of wood, stone, leaf, water, paper or any, with a brightness in that range."""
    hues, saturations = {
        "wood": ((0.03, 0.12), (0.25, 0.75)),
        "stone": ((0.05, 0.12) if rnd.random() < 0.6 else (0, 1), (0, 0.22)),
        "leaf": ((0.14, 0.38), (0.3, 0.8)),
        "water": ((0.45, 0.62), (0.25, 0.8)),
        "paper": ((0.06, 0.17) if rnd.random() < 0.7 else (0, 1), (0, 0.35)),
        "any": ((0, 1), (0.1, 0.8)),
    }[family]
    return tuple(
        255 * part
        for part in colorsys.hsv_to_rgb(rnd.uniform(*hues), rnd.uniform(*saturations), rnd.uniform(low, high))
    )


def shaded(base: Colour, factor: float) -> Colour:
    return tuple(min(value * factor, 255) for value in base)


def texture(rnd: Random, pattern: str, base: Colour, contrast: float = 1) -> Texture:
    shade = 1 + _pattern(pattern, rnd.randrange(40)) * contrast
    tile = cv2.merge([cv2.convertScaleAbs(shade.clip(0), alpha=value) for value in base])
    scale = 1 if pattern in ("tiles", "checks") and rnd.random() < 0.7 else rnd.uniform(0.7, 1.5)
    return Texture(tile, scale, 45 if pattern == "hatching" else rnd.choices((0, 90, 45), (8, 8, 1))[0])


def clouds(noise: np.random.Generator, side_px: int, coarseness: float) -> np.ndarray:
    """Noise that tiles, with a deviation of 1."""
    frequency = np.hypot(np.fft.fftfreq(side_px)[:, None], np.fft.rfftfreq(side_px)) + 1 / side_px
    values = np.fft.irfft2(np.fft.rfft2(noise.normal(size=(side_px, side_px))) / frequency**coarseness)
    return ((values - values.mean()) / values.std()).astype(np.float32)


@cache
def _pattern(name: str, variant: int) -> np.ndarray:
    """How much lighter or darker each pixel of a tile is."""
    noise = np.random.default_rng([variant, *name.encode()])
    grain = clouds(noise, _TILE_PX, noise.uniform(0.6, 1.6)) * noise.uniform(0.02, 0.14)
    y, x = np.mgrid[:_TILE_PX, :_TILE_PX]
    if name == "mottle":
        return grain * 1.5
    if name == "crags":
        return grain - np.float32(abs(clouds(noise, _TILE_PX, noise.uniform(1.6, 2.2)) * 3 % 1 - 0.5) < 0.13) / 2
    if name == "leaves":
        return grain + clouds(noise, _TILE_PX, 0.2) * 0.1 + cv2.GaussianBlur(clouds(noise, _TILE_PX, 0.3), (0, 0), 2)
    if name == "hatching":
        return -np.float32(y % noise.choice((4, 8)) < 1.5)
    if name == "dots":
        return -cv2.dilate(np.float32(noise.random(y.shape) < noise.uniform(0.005, 0.04)), np.ones((2, 2)))
    if name in ("cobbles", "strokes"):
        seeds = np.uint8(noise.random(y.shape) > 1 / noise.uniform(8, 30 if name == "cobbles" else 18) ** 2)
        stones = cv2.distanceTransformWithLabels(np.pad(seeds, 32, "wrap"), cv2.DIST_L2, 5)[1][32:-32, 32:-32]
        if name == "strokes":  # the patches of parallel lines that stand for rock on inked maps
            angle = noise.uniform(0, math.pi, stones.max() + 1)[stones]
            return -np.float32(np.sin((x * np.cos(angle) + y * np.sin(angle)) * noise.uniform(1.1, 1.6))).clip(0)
    else:
        height = noise.choice({"planks": (4, 8, 8, 16), "bricks": (8, 16, 32)}.get(name, (8, 16, 16, 32, 32, 32, 64)))
        width = {"planks": noise.choice((64, 128, 256)), "bricks": height * 2}.get(name, height)
        shift = noise.integers(0, width, _TILE_PX)[y // height] if name in ("planks", "bricks") else 0
        stones = y // height * 64 + (x + shift) % _TILE_PX // width
        if name == "checks":
            if noise.random() < 0.4:  # set on their corners
                x, y, width, height = x + y, x - y, max(width, 16), max(width, 16)
            return grain - np.float32((x // width + y // height) % 2 * noise.uniform(0.2, 0.8))
    joints = np.float32((stones != np.roll(stones, 1, 0)) | (stones != np.roll(stones, 1, 1)))
    joints = cv2.GaussianBlur(joints, (0, 0), spread := noise.uniform(0.3, 1)) * (1 + spread)
    tones = noise.normal(0, noise.uniform(0, 0.12), stones.max() + 1).astype(np.float32)[stones]
    return grain + tones - joints * noise.uniform(0.12, 0.65)
