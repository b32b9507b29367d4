"""What several formats have alike: colours, lights, and things that a board has no place for."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence

from converter import limits
from converter.errors import InputError
from converter.files.document import Document
from converter.files.fields import Fields
from converter.messages import flag, remedy
from converter.model.cells import Box
from converter.model.lighting import Light, Lighting
from converter.model.notices import Notice, notice_at
from converter.model.units import SQUARE_FT, Length, up_to_a_tenth
from converter.model.words import count_of, listed

RGB, ARGB, RGBA = r"#([0-9a-f]{6})", r"#?(?:[0-9a-f]{2})?([0-9a-f]{6})", r"#?([0-9a-f]{6})(?:[0-9a-f]{2})?"

DARK = Lighting().turned("dark")
ENDLESS_SIGHT_FT = 10_000

OTHER_GRID = Notice(
    "hex-grid",
    "This map's kind of grid cannot be kept, so cells of its size were laid" + remedy("grid", "; see --grid."),
)


def only_page(pages: Sequence[Document]) -> Document:
    """The one map of a campaign that was given whole."""
    maps = [page for page in pages if not page.not_a_map]
    if len(maps) > 1:
        hint = remedy("scene", "; pick one with --scene, or convert them all into a folder")
        raise InputError(f"holds {len(maps)} maps" + hint)
    return maps[0]


def colour_of(text: str, form: str) -> str | None:
    """As '#rrggbb'. Anything that is not in this form is no colour."""
    match = re.fullmatch(form, text.lower())
    return f"#{match[1]}" if match else None


def lit_by(colour: str, strength: float) -> Lighting:
    """An ambient light of '#rrggbb', at a strength from 0 to 1."""
    channels = (round(value * min(max(strength, 0), 1)) for value in bytes.fromhex(colour[1:]))
    return Lighting.tinted(f"#{bytes(channels).hex()}", baked=False)


def enforce_light_count(lights: Fields) -> None:
    if isinstance(lights.value, list):
        limits.enforce(len(lights.value), limits.LIGHTS, "lights")


def usable_radius(radius: float, warnings: list[Notice]) -> float:
    """For a format in which a negative one means nothing."""
    if radius < 0:
        warnings.append(Notice("light-guessed", "A light's radius is below 0, and was read as 0."))
    return max(radius, 0)


def reaches(light: Light, box: Box) -> bool:
    x, y = light.at
    return math.hypot(max(box.left - x, x - box.right, 0), max(box.top - y, y - box.bottom, 0)) <= light.radius


def lights_off_map(lights: Iterable[Light], extent: Box) -> list[Notice]:
    places = [light.at for light in lights if not reaches(light, extent)]
    return notice_at("light-off-map", "A light lies so far off the map that it lights none of it.", places)


def sight_range_ft(scene_units: float, cell: Length) -> float:
    """A cell of no known length counts as a square."""
    feet = min(max(scene_units, 0) / cell.size * (cell.feet or SQUARE_FT), ENDLESS_SIGHT_FT)
    return up_to_a_tenth(feet)


def note_ignored_object(entry: Fields) -> None:
    entry.warn("objects-ignored", "An object's outline was left out, as " + flag("objects") + " asks.")


def note_decorations(top: Fields, counts: Mapping[str, int], fate: str = "left out") -> None:
    """`counts` says how many there are of each thing, by its singular."""
    if found := [count_of(count, noun) for noun, count in counts.items() if count]:
        top.warn("decorations-ignored", f"Not part of a board, and {fate}: {listed(found)}.")
