"""The colours. Hues are from Okabe and Ito's set for colour-blind readers, and none carries a meaning alone."""

from converter.model.scene import Side

WHITE = "#ffffff"
INK = "#1d232b"
FAINT_INK = "#5b6470"
FLOOR = "#fbf8f0"
STONE = "#a9a69d"
LOW_STONE = "#ead9b0"
SHADOW = "#16254f"
FOG = "#454b57"
SKY = "#c4e1f5"
WATER = "#3d86b8"
EARTH = "#8a5a1e"
NIGHT = "#23205e"
MOONLIGHT = "#e8ebff"
GLOW = "#ffe9a8"
FLAME = "#ffd23c"

ORANGE = "#e69f00"
GREEN = "#00694d"
LIGHT_GREEN = "#1fb584"
TEAL = "#0b6672"
YELLOW = "#f0e442"
BLUE = "#0072b2"
VERMILION = "#c8480a"
PINK = "#c2528f"
VIOLET = "#6a3d9a"

SIDES: dict[Side, str] = {"friendly": BLUE, "hostile": VERMILION, "neutral": FAINT_INK}

RING_TINTS = ("#ffdf3c", "#f0541e", "#56b4e9", "#8fdcb0")
_BAND_TINTS = ("#f0541e", "#ffa01e", "#ffdf3c", "#8fdcb0")


def band_tint(index: int, bands: int) -> str | None:
    """From hot to cool with distance. The last band has no end, so it is left bare."""
    if index == bands - 1:
        return None
    if bands == 3:
        return _BAND_TINTS[index + 1]
    return _BAND_TINTS[round(index * (len(_BAND_TINTS) - 1) / max(bands - 2, len(_BAND_TINTS) - 1))]
