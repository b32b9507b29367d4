"""Checking JSON against the schemas in `schemas/`."""

import json
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from converter.errors import InputError, choices, nearest, shown
from converter.files.syntax import KeyPath, place_in
from converter.model.words import count_of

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
