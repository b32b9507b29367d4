"""What lights a Roll20 page. Its updated and its legacy lighting have fields of their own, and both sets are saved."""

from typing import Literal

from converter.errors import InputError
from converter.files.fields import Fields
from converter.model.lighting import Light, Lighting
from converter.model.units import Length
from converter.readers.common import DARK, RGB, colour_of, lit_by, sight_range_ft, usable_radius
from converter.readers.roll20.paths import number_in

System = Literal["updated", "legacy", "off"]


def system_of(page: Fields) -> System:
    if page["dynamic_lighting_enabled"].flag():
        return "updated"
    return "legacy" if page["showlighting"].flag() else "off"


def read_lighting(page: Fields) -> Lighting:
    system = system_of(page)
    if system == "updated" and page["daylight_mode_enabled"].flag():
        return lit_by("#ffffff", strength=_typed_number(page["daylightModeOpacity"], 1))
    return Lighting() if system == "off" or (system == "legacy" and page["lightglobalillum"].flag()) else DARK


def light_of(graphic: Fields, system: System, cell: Length) -> Light | None:
    """With dynamic lighting off, either kind counts. An upright graphic's beam is taken to point up."""
    light = _updated_light(graphic) if system != "legacy" else None
    if light is None and system != "updated" and graphic["light_otherplayers"].flag():
        light = _legacy_light(graphic)
    if light is None:
        return None
    angle = light.angle if 0 < light.angle < 360 else 360
    return Light(
        bright=light.bright / cell.size,
        dim=light.radius / cell.size,
        color=colour_of(graphic["lightColor"].text(), RGB),
        angle=angle,
        facing=number_in(graphic["rotation"], 0) + (light.facing or 0) if angle < 360 else None,
    )


def darkvision_ft(graphic: Fields, system: System, cell: Length) -> float:
    """In the legacy lighting, it is a light that other players do not see."""
    ranges = [0.0]
    if system != "legacy" and graphic["has_night_vision"].flag():
        ranges.append(_typed_number(graphic["night_vision_distance"]))
    if system != "updated" and not graphic["light_otherplayers"].flag():
        ranges.append(_typed_number(graphic["light_radius"]))
    return sight_range_ft(max(ranges), cell)


def _updated_light(graphic: Fields) -> Light | None:
    """In the page's units, and facing as if its graphic were upright."""
    bright, dim = (
        _radius(graphic[f"{kind}_light_distance"]) if graphic[f"emits_{kind}_light"].flag() else 0
        for kind in ("bright", "low")
    )
    if not (bright or dim):
        return None
    for kind in ("bright", "dim"):
        if graphic[f"has_directional_{kind}_light"].flag():
            angle, facing = (_typed_number(graphic[f"directional_{kind}_light_{key}"]) for key in ("total", "center"))
            return Light(bright=bright, dim=dim, angle=angle, facing=facing)
    return Light(bright=bright, dim=dim)


def _legacy_light(graphic: Fields) -> Light | None:
    """In the page's units. Its dim part starts below 0 to make all of it dim."""
    radius = _radius(graphic["light_radius"])
    bright = min(max(_typed_number(graphic["light_dimradius"], radius), 0), radius)
    return Light(bright=bright, dim=radius, angle=_typed_number(graphic["light_angle"])) if radius else None


def _radius(field: Fields) -> float:
    return usable_radius(_typed_number(field), field.notices)


def _typed_number(field: Fields, default: float = 0) -> float:
    """These boxes take any text, and Roll20 itself passes over what is no number."""
    try:
        return number_in(field, default)
    except InputError:
        return default
