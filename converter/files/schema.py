"""Holding JSON to the schemas in `schemas/`, and saying in plain words where it fails."""

import json
from collections.abc import Container, Iterable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from converter.errors import MOST_FAULTS, InputError, choices, nearest, raise_all, shown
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
_MISSING = "'{}' is missing; add it"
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


class Fault(NamedTuple):
    path: KeyPath
    cause: str
    meant: str | None = None  # for an unknown key: the known one that it is a slip for, or ""


def validate(value: Any, schema_name: str, text: str = "") -> None:
    """Raise an input error for all that is wrong. `text` is the source, for line numbers."""
    raise_all(InputError(fault.cause, place_in(text, fault.path)) for fault in faults_in(value, schema_name))


def faults_in(value: Any, schema_name: str) -> list[Fault]:
    if passes_quickly(value, schema_name):
        return []
    from jsonschema import Draft202012Validator

    schema = schema_named(schema_name)
    errors, top_keys = Draft202012Validator(schema).iter_errors(value), schema.get("properties", {})
    faults = list(
        islice((fault for error in _innermost(errors) for fault in _faults_of(error, top_keys)), 4 * MOST_FAULTS)
    )
    # A mistyped key is both unknown and missing, and the first says more.
    told = {Fault(one.path[:-1], _MISSING.format(one.meant)) for one in faults if one.meant}
    return [fault for fault in dict.fromkeys(faults) if fault not in told]


def enforce_version(found: Any, newest: int, what: str) -> None:
    """Refuse a file from a later release before its unknown keys confuse the message."""
    if str(found).replace(".", "", 1).isdecimal() and float(found) > newest:
        raise InputError(f"is a version {found} {what}, and this vttgrid reads up to version {newest}; update vttgrid")


def _innermost(errors: Iterable[Any]) -> Iterator[Any]:
    """Where the schema allows several types, only the errors under the type that the value has."""
    from jsonschema.exceptions import best_match

    for error in errors:
        other_shapes = {one.schema_path[0] for one in error.context if one.validator == "type" and not one.path}
        own = [one for one in error.context if one.schema_path[0] not in other_shapes]
        yield from _innermost(own) if len({one.schema_path[0] for one in own}) == 1 else [best_match([error])]


def _faults_of(error: Any, top_keys: Container[str]) -> Iterator[Fault]:
    path, value = tuple(error.absolute_path), error.instance
    if error.validator == "additionalProperties":
        known = error.schema.get("properties", {})
        for key in (key for key in value if key not in known):
            meant = nearest(key.partition(":")[0], known) or ""
            hint = "; a stat goes under `stats`" if "stats" in known and not meant else ""
            misplaced = "it belongs at the top: unindented or, in TOML, above the first heading"
            advice = misplaced if key in top_keys and not hint else choices(key, known) + hint
            yield Fault((*path, key), f"'{key}' is not a known key{' here' * (key in top_keys)}; {advice}", meant)
    elif error.validator == "required":
        yield from (Fault(path, _MISSING.format(key)) for key in error.validator_value if key not in value)
    else:
        yield Fault(path, _cause_of(error))


def _cause_of(error: Any) -> str:
    value, wanted = error.instance, error.validator_value
    match error.validator:
        case "enum":
            return f"{shown(value)} is not allowed; {choices(str(value), map(str, wanted))}"
        case "type":
            types = [wanted] if isinstance(wanted, str) else wanted
            hint = "; in YAML, start each entry with '- '" if types == ["array"] and isinstance(value, dict) else ""
            return f"should be {' or '.join(_TYPE_WORDS[name] for name in types)}, not {shown(value)}{hint}"
        case "minItems" | "maxItems":
            bound = "at least" if error.validator == "minItems" else "at most"
            return f"has {count_of(len(value), 'entry', 'entries')}, and needs {bound} {wanted}"
        case "minLength":
            return "must not be blank"
        case bound if bound in _BOUND_WORDS:
            return f"{_BOUND_WORDS[bound]} {wanted}, not {shown(value)}"
    meaning = error.schema.get("description") if isinstance(error.schema, dict) else None
    return f"is not valid; it should be: {meaning}" if meaning else error.message[:200]
