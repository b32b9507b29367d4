"""Foundry's ambient lights."""

from collections.abc import Iterator

from converter.files.fields import Fields
from converter.model.scene import Light
from converter.readers.colours import from_rgb
from converter.readers.foundry.canvas import Canvas
from converter.readers.foundry.levels import Level

USUAL_ALPHA = 0.5


def read_lights(top: Fields, canvas: Canvas, level: Level) -> Iterator[Light]:
    for entry in top["lights"]:
        elevation = (entry["elevation"] or entry.within("flags", "levels", "rangeBottom")).bound()
        if not level.holds(entry, elevation, elevation):
            continue
        config = entry["config"] or entry  # flat up to version 0.8
        at = canvas.point(entry["x"].number(0), entry["y"].number(0))
        bright, dim = config["bright"].number(0), config["dim"].number(0)
        if config["negative"].flag() or min(bright, dim) < 0:
            entry.warn("darkness-ignored", "A source of darkness was left out.", at)
            continue
        angle = min(abs(config["angle"].number(360)), 360) or 360
        yield Light(
            at=at,
            bright=canvas.cells(bright),
            dim=canvas.cells(max(dim, bright)),
            color=from_rgb((config["color"] or entry["tintColor"]).text()),
            intensity=max((config["alpha"] or entry["tintAlpha"]).number(USUAL_ALPHA), 0) / USUAL_ALPHA,
            angle=angle,
            facing=entry["rotation"].number(0) + 180 if angle < 360 else None,
            shadows=entry["walls"].flag(entry["t"].value != "u"),
            hidden=entry["hidden"].flag(),
            id=entry["_id"].text() or None,
        )
