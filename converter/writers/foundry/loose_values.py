"""Values that reading forgives, put right for writing: numbers and flags as text, and nulls for absent fields."""

from contextlib import suppress
from typing import Any

from converter.errors import InputError
from converter.files.fields import Fields
from converter.files.validation import schema_named
from converter.model.words import plain
from converter.writers.foundry.records import Record

_JSON_TYPES = {bool: "boolean", str: "string", list: "array", dict: "object", type(None): "null"}


def tighten(record: Record) -> None:
    """Change only what the output's schema has a type for; everything else stays as it was."""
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
