"""Files that people type, made exact by following their schema.

Letter case, numbers as text, unit marks and nulls for absent keys are all put right here, so
that the schema itself can stay strict. A schema's `x-unit` names the mark that a number may carry.
"""

import math
import re
from typing import Any

from converter.errors import InputError, shown
from converter.files.document import Document
from converter.files.syntax import KeyPath, enforce_depth, parse, place_in
from converter.files.text import encodable
from converter.files.validation import enforce_version, schema_named, validate
from converter.model.units import parse_quantity
from converter.model.words import plain, same_word

_UNIT_WORDS = {"in": "inches", "ft": "feet", "deg": "degrees"}
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def read_typed(document: Document, schema_name: str, what: str) -> dict[str, Any]:
    """The document as exact JSON that has passed its schema."""
    value = parse(document.text, typed=True) if document.record is None else document.record
    return checked(value, schema_name, what, document.text)


def checked(value: Any, schema_name: str, what: str, text: str = "") -> dict[str, Any]:
    """A parsed value as exact JSON that has passed its schema."""
    enforce_depth(value)
    schema = schema_named(schema_name)
    if isinstance(value, dict):
        version = value.get(same_word("version", value) or "")
        enforce_version(version, schema["properties"]["version"]["const"], what)
    exact: dict[str, Any] = _Tidier(schema, text).tidy({} if value is None else value, schema, ())
    validate(exact, schema_name, text)
    return exact


def truth_of(value: Any) -> bool | None:
    """What 'yes', 'Off' or true means, or None."""
    return _TRUTH.get(str(value).strip().lower())


def number_of(value: Any, unit: str = "") -> float:
    """A number, or text that holds one with or without `unit`. Raises ValueError with the cause."""
    if isinstance(value, str):
        value, written_unit = parse_quantity(value, _UNIT_WORDS.get(unit, unit))
        if written_unit not in ("", unit):
            raise ValueError(f"should be in {_UNIT_WORDS.get(unit, unit)}" if unit else "is not a plain number")
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e15:
        raise ValueError("is not a usable number")
    return plain(value, 12)


class _Tidier:
    def __init__(self, root: dict[str, Any], text: str) -> None:
        self.root = root
        self.text = text

    def tidy(self, value: Any, schema: Any, path: KeyPath) -> Any:
        schema = self._branch(value, schema)
        if isinstance(value, dict):
            return self._group(value, schema, path)
        if isinstance(value, list):
            return self._list(value, schema, path)
        return self._scalar(value, schema, path)

    def _branch(self, value: Any, schema: Any) -> dict[str, Any]:
        """Follow a reference, and pick the alternative that has the value's shape."""
        if not isinstance(schema, dict):
            return {}
        if "$ref" in schema:
            target = self.root["$defs"][schema["$ref"].rpartition("/")[2]]
            return self._branch(value, target) | {key: schema[key] for key in schema if key != "$ref"}
        shape = "object" if isinstance(value, dict) else "array" if isinstance(value, list) else "scalar"
        for option in schema.get("anyOf", ()):
            kind = (branch := self._branch(value, option)).get("type")
            if kind and shape == (kind if kind in ("object", "array") else "scalar"):
                return branch
        return schema

    def _group(self, value: dict[str, Any], schema: dict[str, Any], path: KeyPath) -> dict[str, Any]:
        known = schema.get("properties", {})
        group: dict[str, Any] = {}
        for written, entry in value.items():
            key = written if written in known else same_word(written, known) or encodable(written)
            if entry is None and re.fullmatch(r"\d+\s*(\"|in|ft)?", written):
                cause = f"'{written}' stands alone after a comma; write a decimal comma as a point"
                raise self._error(cause, (*path, written))
            if key in group:
                raise self._error(f"the key '{key}' is repeated; keep only one", (*path, written))
            inner = known.get(key, schema.get("additionalProperties", {}))
            if inner is False and ":" in written:
                raise self._error(f"'{written}' needs a space after its colon", (*path, written))
            if entry is not None or inner is False:
                group[key] = self.tidy(entry, inner, (*path, written))
        return group

    def _list(self, value: list[Any], schema: dict[str, Any], path: KeyPath) -> list[Any]:
        if schema.get("maxItems") == 2 and len(value) in (3, 4):
            cause = f"a position has two numbers, not {len(value)}; write a decimal comma as a point"
            raise self._error(cause, path)
        return [self.tidy(entry, schema.get("items"), (*path, index)) for index, entry in enumerate(value)]

    def _scalar(self, value: Any, schema: dict[str, Any], path: KeyPath) -> Any:
        kind = schema.get("type")
        if value is None:
            return None
        if kind in ("number", "integer"):
            try:
                return number_of(value, schema.get("x-unit", ""))
            except ValueError as problem:
                raise self._error(f"{shown(value)} {problem}", path) from None
        if kind == "boolean":
            return value if truth_of(value) is None else truth_of(value)
        if isinstance(value, float) and not math.isfinite(value):
            raise self._error(f"{shown(value)} is not a usable number", path)
        if "enum" in schema:
            return same_word(str(value), schema["enum"]) or value
        if kind == "string" or not isinstance(value, int | float):
            return encodable(str(value))
        return value

    def _error(self, cause: str, path: KeyPath) -> InputError:
        return InputError(cause, place_in(self.text, path))
