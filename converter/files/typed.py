"""A file that a person typed, made exact by following its schema, with all that is wrong in it.

Letter case, numbers as text, unit marks and nulls for absent keys are all put right here, so
that the schema itself can stay strict. A schema's `x-unit` names the mark that a number may carry.
"""

import math
import re
from typing import Any, NamedTuple

from converter.errors import MOST_FAULTS, InputError, raise_all, shown
from converter.files.document import Document
from converter.files.schema import Fault, enforce_version, faults_in, schema_named
from converter.files.syntax import KeyPath, enforce_depth, parse, place_in
from converter.model.units import number_of
from converter.model.words import encodable, same_word, truth_of

_DECIMAL_COMMA = "write a decimal comma as a point"


class TypedFile(NamedTuple):
    """What is wrong has been cut from `data`, so that the rest can be searched for what a schema cannot see."""

    data: dict[str, Any]  # it passes the schema
    text: str = ""
    file: str = ""  # how messages name it
    faults: tuple[InputError, ...] = ()
    cuts: tuple[KeyPath, ...] = ()  # in the order made

    def as_written(self, path: KeyPath) -> KeyPath:
        """The path that a part of `data` had before the cuts."""
        for *holder, gone in reversed(self.cuts):
            depth = len(holder)
            if isinstance(gone, int) and list(path[:depth]) == holder and path[depth:] >= (gone,):
                path = (*holder, int(path[depth]) + 1, *path[depth + 1 :])
        return path

    def place(self, path: KeyPath) -> str:
        return place_in(self.text, self.as_written(path))

    def error(self, cause: str, path: KeyPath) -> InputError:
        return InputError(cause, self.place(path), self.file)

    def whole(self) -> dict[str, Any]:
        """Its data, if nothing is wrong."""
        raise_all(self.faults)
        return self.data


def read_typed(document: Document, schema_name: str, what: str) -> TypedFile:
    """Raises if nothing is left once the faults are cut."""
    value = parse(document.text, typed=True) if document.record is None else document.record
    enforce_depth(value)
    schema = schema_named(schema_name)
    if isinstance(value, dict):
        version = value.get(same_word("version", value) or "")
        known = schema["properties"]["version"]
        enforce_version(version, known.get("const") or known["maximum"], what)
    tidier = _Tidier(schema)
    data = tidier.tidy({} if value is None else value, schema, ())
    told = {fault.path for fault in tidier.faults}
    found = tidier.faults + [fault for fault in faults_in(data, schema_name) if fault.path not in told]
    errors = tuple(InputError(one.cause, place_in(document.text, one.path), document.label) for one in found)
    cuts: list[KeyPath] = []
    while found:
        # An unknown key is cut alone. Any other fault takes its list's entry with it, whose rest may make no sense.
        paths = {_entry_of(fault.path) if fault.meant is None else fault.path for fault in found}
        if () in paths or len(errors) > MOST_FAULTS:
            raise_all(errors)
        for path in sorted(paths, reverse=True):
            _cut(data, path)
            cuts.append(path)
        found = faults_in(data, schema_name)
    return TypedFile(data, document.text, document.label, errors, tuple(cuts))


def _entry_of(path: KeyPath) -> KeyPath:
    return next((path[: depth + 1] for depth, step in enumerate(path) if isinstance(step, int)), path)


def _cut(value: Any, path: KeyPath) -> None:
    for step in path[:-1]:
        value = value[step]
    del value[path[-1]]


class _Tidier:
    def __init__(self, root: dict[str, Any]) -> None:
        self.root = root
        self.faults: list[Fault] = []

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
            inner, here = known.get(key, schema.get("additionalProperties", {})), (*path, key)
            if entry is None and re.fullmatch(r"\d+\s*(\"|in|ft)?", written):
                group[key] = self._refused(f"'{written}' stands alone after a comma; {_DECIMAL_COMMA}", here)
            elif key in group:
                self._refused(f"the key '{key}' is repeated; keep only one", here)
            elif inner is False and ":" in written:
                group[key] = self._refused(f"'{written}' needs a space after its colon", here)
            elif entry is not None or inner is False:
                group[key] = self.tidy(entry, inner, here)
        return group

    def _list(self, value: list[Any], schema: dict[str, Any], path: KeyPath) -> Any:
        is_flat = not any(isinstance(entry, list | dict) for entry in value)
        if is_flat and len(value) > 1 and self._branch(None, schema.get("items")).get("maxItems") == 2:
            return self._refused("each point needs brackets of its own, as in [[5, 9], [6, 9]]", path, [[1, 1], [1, 1]])
        if is_flat and schema.get("maxItems") == 2 and len(value) in (3, 4):
            return self._refused(f"this takes two numbers, not {len(value)}; {_DECIMAL_COMMA}", path, [1, 1])
        return [self.tidy(entry, schema.get("items"), (*path, index)) for index, entry in enumerate(value)]

    def _scalar(self, value: Any, schema: dict[str, Any], path: KeyPath) -> Any:
        kind = schema.get("type")
        if value is None:
            return None
        if kind in ("number", "integer"):
            try:
                return number_of(value, schema.get("x-unit", ""))
            except ValueError as problem:
                return self._refused(f"{shown(value)} {problem}", path, 0)
        if kind == "boolean":
            return value if truth_of(value) is None else truth_of(value)
        if isinstance(value, float) and not math.isfinite(value):
            return self._refused(f"{shown(value)} is not a usable number", path)
        if "enum" in schema:
            return same_word(str(value), schema["enum"]) or value
        if kind == "string" or not isinstance(value, int | float):
            return encodable(str(value))
        return value

    def _refused(self, cause: str, path: KeyPath, stand_in: Any = "") -> Any:
        """The stand-in keeps the schema from finding a second fault round this one."""
        self.faults.append(Fault(path, cause))
        return stand_in
