"""A map that is being drawn, with the choices that hold for all of it."""

from collections import defaultdict
from random import Random

import cv2
import numpy as np
from shapely import Geometry, affinity, union_all

from training.canvas import MapCanvas, Paint, Texture, colour, texture
from training.layouts import WHOLE, random_layout

BLACK, WHITE = (0, 0, 0), (255, 255, 255)


class Artist:
    """It draws in ink, in flat tints under ink, or in textures with shadow and light."""

    def __init__(self, rnd: Random, patches: list[np.ndarray]) -> None:
        self.rnd, self.patches, self.canvas = rnd, patches, MapCanvas()
        self.style = rnd.choices(("ink", "tints", "paint"), (18, 20, 62))[0]
        self.is_painted = self.style == "paint"
        self.layout = random_layout(rnd, not self.is_painted)
        self.truth: dict[str, list[Geometry]] = defaultdict(list)
        self.paper = WHITE if self.chance(0.6) else colour(rnd, "paper", 0.8, 1)
        self.ink = BLACK if self.chance(0.6) else colour(rnd, "any", 0.05, 0.45 if self.style == "ink" else 0.2)
        thinnest = min((thickness for _, thickness in self.layout.walls), default=1)
        self.pen = min(rnd.uniform(0.02, 0.065), thinnest / 2.4)
        self.pen *= 1.5 if self.is_painted and thinnest > 0.2 and self.chance(0.3) else 1
        self.shadow = rnd.choice((0, 0.3, 0.6, 0.9)) if self.is_painted or self.chance(0.15) else 0
        self.shadow_offset = np.multiply([rnd.gauss(0, 1), rnd.gauss(0, 1)], rnd.choice((0, 0, 0.15, 0.15, 0.4)))
        self.inside = union_all(self.layout.rooms)

    def chance(self, share: float) -> bool:
        return self.rnd.random() < share

    def spot(self, within: Geometry = WHOLE) -> tuple[float, float]:
        left, top, right, bottom = within.bounds
        return self.rnd.uniform(left, right), self.rnd.uniform(top, bottom)

    def surface(self, families: str, patterns: str, low: float = 0.2, high: float = 0.8) -> Paint:
        """One of these colours in one of these patterns, as far as the style has either."""
        rnd = self.rnd
        family, pattern = rnd.choice(families.split()), rnd.choice(patterns.split())
        if self.is_painted:
            return texture(rnd, pattern, colour(rnd, family, low, high), rnd.uniform(0.3, 1.4))
        base = self.paper if self.style == "ink" else tuple(np.add(colour(rnd, family, 0.55, 1), self.paper) / 2)
        if self.style == "tints" and self.chance(0.3):
            base = colour(rnd, family, 0.45, 0.95)
        is_patterned = self.chance(0.12 if self.style == "ink" else 0.5)
        return texture(rnd, pattern, base, rnd.uniform(0.3, 1)) if is_patterned else base

    def floor(self, families: str, patterns: str) -> Paint:
        if self.is_painted and self.patches and self.chance(0.35):
            patch = self.rnd.choice(self.patches)
            return Texture(patch, self.rnd.uniform(1.1, 1.6), self.rnd.choice((0, 90)), cv2.BORDER_REFLECT)
        return self.surface(families, patterns)

    def cast_shadow(self, shape: Geometry, blur: float) -> None:
        if self.shadow:
            shade = affinity.translate(shape.buffer(blur / 2, 2), *self.shadow_offset)
            self.canvas.fill(shade, BLACK, self.shadow, blur)
