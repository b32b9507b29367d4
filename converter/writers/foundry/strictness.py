"""What Foundry's strict import demands: whole pixels, numbers in range, and nothing that shows nothing."""

import re
from collections import Counter
from contextlib import suppress
from functools import partial
from typing import Any

from converter.errors import InputError
from converter.files.fields import Fields
from converter.files.schema import schema_named
from converter.model.notices import Notice
from converter.model.units import round_half_up
from converter.model.words import count_of, listed, plain
from converter.writers.foundry.records import (
    EVERY_COLLECTION,
    Record,
    adjust,
    entries_at,
    number_at,
    put,
    take,
    value_at,
)
from converter.writers.foundry.rounding import ends_of

_WHOLE = {
    "tokens": ("x", "y"),
    "lights": ("x", "y"),
    "notes": ("x", "y", "iconSize", "fontSize"),
    "sounds": ("x", "y"),
    "drawings": ("shape.width", "shape.height", "shape.radius", "strokeWidth", "fontSize"),
}
_RANGES = {"notes": {"iconSize": (32, 100_000)}, "drawings": {"fontSize": (8, 256), "strokeWidth": (0, 100_000)}}
_COLOURS = ("color", "config.color", "light.color", "texture.tint", "fillColor", "strokeColor", "textColor")
_COLOUR = re.compile(r"#[0-9a-fA-F]{6}")
_SHAPE_SIZES = {"rectangle": ("width", "height"), "ellipse": ("radiusX", "radiusY"), "circle": ("radius",)}

_JSON_TYPES = {bool: "boolean", str: "string", list: "array", dict: "object", type(None): "null"}


def make_valid(record: Record) -> None:
    """Call it after `round_walls_and_lights`, or lights would go to the nearest pixel."""
    for key, paths in _WHOLE.items():
        for entry in record[key]:
            entry |= {axis: 0 for axis in "xy" if entry.get(axis) in (None, "")}
            adjust(entry, paths, round_half_up)
            for path, (least, most) in _RANGES.get(key, {}).items():
                adjust(entry, (path,), partial(_clamped, least, most))
    for token in record["tokens"]:
        adjust(token, ("width", "height"), lambda cells: plain(abs(cells), 6) or 1)
    for region in record["regions"]:
        region["name"] = region["name"] if Fields(region)["name"].text().strip() else "Region"
    for number, level in enumerate(record.get("levels", ()), 1):
        level["name"] = level["name"] if Fields(level)["name"].text().strip() else f"Level {number}"
    for entry in entries_at(record, EVERY_COLLECTION):
        _tidy_blanks(entry)


def drop_invalid(record: Record, warnings: list[Notice]) -> None:
    groups = [(record, "walls", "wall without ends", "walls without ends", lambda wall: len(ends_of(wall)) == 4)]
    groups += [(record, "drawings", "invisible drawing", "", _shows_something)]
    groups += [(region, "shapes", "empty region shape", "", _encloses_something) for region in record["regions"]]
    dropped: Counter[tuple[str, str]] = Counter()
    for holder, key, noun, plural, is_valid in groups:
        valid = list(filter(is_valid, holder[key]))
        dropped[noun, plural] += len(holder[key]) - len(valid)
        holder[key] = valid
    if counts := [count_of(number, *nouns) for nouns, number in dropped.items() if number]:
        warnings.append(Notice("foundry-invalid", f"Foundry would refuse {listed(counts)}: left out."))


def _shows_something(drawing: Record) -> bool:
    has_text = bool(drawing.get("text")) and number_at(drawing, "textAlpha", 1) > 0
    has_fill = number_at(drawing, "fillType") > 0 and number_at(drawing, "fillAlpha", 0.5) > 0
    has_line = number_at(drawing, "strokeWidth", 8) >= 0.5 and number_at(drawing, "strokeAlpha", 1) > 0
    return has_text or has_fill or has_line


def _encloses_something(shape: Record) -> bool:
    if shape.get("type") == "polygon":
        points = shape.get("points")
        return isinstance(points, list) and len(points) >= 6 and len(points) % 2 == 0
    return all(number_at(shape, key) > 0 for key in _SHAPE_SIZES.get(str(shape.get("type")), ()))


def _clamped(least: int, most: int, number: float) -> int:
    return min(max(int(number), least), most)


def _tidy_blanks(entry: Record) -> None:
    """Older versions allowed a blank author and any text as a colour. Left out, each takes its default."""
    if not entry.get("author"):
        take(entry, "author")
    for path in _COLOURS:
        colour = value_at(entry, path)
        if isinstance(colour, str) and re.fullmatch(r"#[0-9a-fA-F]{3}", colour):
            put(entry, path, "#" + "".join(digit * 2 for digit in colour[1:]))
        elif colour is not None and not _COLOUR.fullmatch(str(colour)):
            take(entry, path)


def tighten(record: Record) -> None:
    """Give loose values, such as "5" or a blank, the types that the output's schema wants. All else stays as it is."""
    _tightened(record, schema_named("foundry-output"))


def _tightened(value: Any, schema: Any) -> Any:
    schema = _resolved(schema)
    if isinstance(value, dict):
        for key, inner in schema.get("properties", {}).items():
            if key in value and value[key] in (None, "") and not _allows(_resolved(inner), value[key]):
                del value[key]
            elif key in value:
                value[key] = _tightened(value[key], inner)
    elif isinstance(value, list) and "items" in schema:
        value[:] = [_tightened(entry, schema["items"]) for entry in value]
    elif not _allows(schema, value):
        types = _types(schema)
        with suppress(InputError):  # the schema then says what is wrong
            if "boolean" in types:
                return Fields(value).flag()
            return plain(Fields(value).number(), 9) if {"number", "integer"} & types else Fields(value).text()
    return value


def _resolved(schema: Any) -> dict[str, Any]:
    if not isinstance(schema, dict):
        return {}
    if "$ref" not in schema:
        return schema
    target = _resolved(schema_named("foundry-output")["$defs"][schema["$ref"].rpartition("/")[2]])
    return target | schema | {"properties": target.get("properties", {}) | schema.get("properties", {})}


def _types(schema: dict[str, Any]) -> set[str]:
    stated = schema.get("type", [_JSON_TYPES.get(type(choice), "number") for choice in schema.get("enum", ())])
    return {stated} if isinstance(stated, str) else set(stated)


def _allows(schema: dict[str, Any], value: Any) -> bool:
    types, own = _types(schema), _JSON_TYPES.get(type(value), "number")
    return not types or own in types or (own == "number" and "integer" in types)
