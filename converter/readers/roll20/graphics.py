"""Roll20's graphics, any of which may be a token, a light or both."""

from collections.abc import Iterator

from converter.errors import InputError
from converter.files.fields import Fields
from converter.model.cells import Point
from converter.model.scene import Light, Side, Token
from converter.readers.colours import from_rgb
from converter.readers.roll20.page import UNIT_PX, Page, number_in

# A named picture that is wider than this and stands for no character is a roof or a title.
_WIDEST_PLAIN_TOKEN_CELLS = 6


def is_token(graphic: Fields, page: Page) -> bool:
    if graphic["layer"].value not in ("objects", "gmlayer"):
        return False
    if graphic["represents"]:
        return True
    is_named = bool(graphic["name"].text().strip())
    return is_named and not graphic["isdrawing"].flag() and max(_size(graphic, page)) <= _WIDEST_PLAIN_TOKEN_CELLS


def is_light(graphic: Fields) -> bool:
    return max(_radii(graphic)) > 0


def read_tokens(graphics: list[Fields], page: Page) -> Iterator[Token]:
    for number, graphic in enumerate((graphic for graphic in graphics if is_token(graphic, page)), 1):
        at, (width, height) = _centre(graphic, page), _size(graphic, page)
        if abs(width - height) > 0.5:
            graphic.warn("token-made-square", "An oblong token was read as a square of its longer side.", at)
        markers = [marker.partition("@")[0] for marker in graphic["statusmarkers"].text().split(",")]
        yield Token(
            id=f"token-{number}",
            name=graphic["name"].text().strip() or f"Token {number}",
            at=at,
            size=max(width, height) or 1,
            side=_side(graphic),
            facing=number_in(graphic["rotation"], 0),
            hidden=graphic["layer"].value == "gmlayer",
            dead="dead" in markers or graphic["status_dead"].value is True,
        )


def read_lights(graphics: list[Fields], page: Page) -> Iterator[Light]:
    for graphic in filter(is_light, graphics):
        bright, dim = (radius / page.cell.size for radius in _radii(graphic))
        yield Light(
            at=_centre(graphic, page),
            bright=bright,
            dim=max(bright, dim),
            color=from_rgb(graphic["lightColor"].text()),
            hidden=graphic["layer"].value == "gmlayer",
        )


def _centre(graphic: Fields, page: Page) -> Point:
    return page.point(number_in(graphic["left"], 0), number_in(graphic["top"], 0))


def _size(graphic: Fields, page: Page) -> Point:
    return page.point(abs(number_in(graphic["width"], UNIT_PX)), abs(number_in(graphic["height"], UNIT_PX)))


def _side(graphic: Fields) -> Side:
    message = "Roll20 has no sides, so players' tokens were read as friendly and other characters' as hostile."
    if graphic["controlledby"] or graphic["represents"]:
        graphic.warn("side-guessed", message)
    return "friendly" if graphic["controlledby"] else "hostile" if graphic["represents"] else "neutral"


def _radii(graphic: Fields) -> tuple[float, float]:
    """How far bright light and any light reach, in the page's units."""
    bright = _distance(graphic["bright_light_distance"]) if graphic["emits_bright_light"].flag() else None
    dim = _distance(graphic["low_light_distance"]) if graphic["emits_low_light"].flag() else None
    if bright or dim:
        return bright or 0, dim or 0
    # In the older lighting, a radius that other players do not see is the token's darkvision.
    if not graphic["light_otherplayers"].flag(True):
        return 0, 0
    dim, dim_from = _distance(graphic["light_radius"]) or 0, _distance(graphic["light_dimradius"])
    return dim if dim_from is None else min(dim_from, dim), dim


def _distance(field: Fields) -> float | None:
    """These boxes take any text, and Roll20 itself passes over what is no number."""
    try:
        return max(number_in(field), 0) if field else None
    except InputError:
        return None
