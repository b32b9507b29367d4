"""Holding JSON to the schemas in `schemas/`, and making what people type exact by following them.

Letter case, numbers as text, unit marks and nulls for absent keys are all put right here, so
that the schema itself can stay strict. A schema's `x-unit` names the mark that a number may carry.
"""

import json
import math
import re
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from converter.errors import InputError, choices, nearest, shown
from converter.files.document import Document
from converter.files.syntax import KeyPath, enforce_depth, parse, place_in
from converter.model.units import number_of
from converter.model.words import count_of, encodable, same_word, truth_of

_TYPE_WORDS = {
    "object": "a group of keys",
    "array": "a list",
    "string": "text",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "true or false",
    "null": "nothing",
}
_BOUND_WORDS = {
    "minimum": "must be at least",
    "maximum": "must be at most",
    "exclusiveMinimum": "must be above",
    "exclusiveMaximum": "must be below",
}


@cache
def schema_named(name: str) -> dict[str, Any]:
    """A schema from the installed package or, in an editable install, from the checkout."""
    package = Path(__file__).parent.parent
    folder = package / "schemas" if (package / "schemas").is_dir() else package.parent / "schemas"
    schema: dict[str, Any] = json.loads((folder / f"{name}.schema.json").read_bytes())
    return schema


@cache
def _quick_validator(name: str) -> Any:
    import jsonschema_rs

    return jsonschema_rs.Draft202012Validator(schema_named(name))


def passes_quickly(value: Any, schema_name: str) -> bool:
    """The fast path. It can only accept: whatever it refuses goes to jsonschema."""
    try:
        return bool(_quick_validator(schema_name).is_valid(value))
    except ValueError:
        return False


def validate(value: Any, schema_name: str, text: str = "") -> None:
    """Raise an input error for the first thing wrong. `text` is the source, for line numbers."""
    if passes_quickly(value, schema_name):
        return
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    errors = list(islice(Draft202012Validator(schema_named(schema_name)).iter_errors(value), 3))
    if errors:
        # A mistyped key is both unknown and missing, and the first says more.
        unknown = [
            error for error in errors if error.validator == "additionalProperties" and error.path == errors[0].path
        ]
        path, cause = _explained(best_match((unknown or errors)[:1]))
        raise InputError(cause, place_in(text, path))


def enforce_version(found: Any, newest: int, what: str) -> None:
    """Refuse a file from a later release before its unknown keys confuse the message."""
    if str(found).replace(".", "", 1).isdecimal() and float(found) > newest:
        raise InputError(f"is a version {found} {what}, and this vttgrid reads up to version {newest}; update vttgrid")


def _explained(error: Any) -> tuple[KeyPath, str]:
    path, value, wanted = tuple(error.absolute_path), error.instance, error.validator_value
    match error.validator:
        case "additionalProperties":
            known = error.schema.get("properties", {})
            key = next(key for key in value if key not in known)
            hint = "; a stat goes under `stats`" if "stats" in known and not nearest(key, known) else ""
            return (*path, key), f"'{key}' is not a known key; {choices(key, known)}{hint}"
        case "required":
            return path, f"'{next(key for key in wanted if key not in value)}' is missing; add it"
        case "enum":
            return path, f"{shown(value)} is not allowed; {choices(str(value), map(str, wanted))}"
        case "type":
            types = [wanted] if isinstance(wanted, str) else wanted
            return path, f"should be {' or '.join(_TYPE_WORDS[name] for name in types)}, not {shown(value)}"
        case "minItems" | "maxItems":
            bound = "at least" if error.validator == "minItems" else "at most"
            return path, f"has {count_of(len(value), 'entry', 'entries')}, and needs {bound} {wanted}"
        case "minLength":
            return path, "must not be blank"
        case bound if bound in _BOUND_WORDS:
            return path, f"{_BOUND_WORDS[bound]} {wanted}, not {shown(value)}"
    meaning = error.schema.get("description") if isinstance(error.schema, dict) else None
    return path, f"is not valid; it should be: {meaning}" if meaning else error.message[:200]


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
