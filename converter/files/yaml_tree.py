"""YAML read from its events: no tags run, `No` and `007` stay text, and size is bounded.

ruamel.yaml builds such a tree too, but takes over ten times as long on a large map.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import yaml

from converter import limits
from converter.errors import InputError
from converter.files.yaml_layout import on_one_line
from converter.messages import remedy

LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,30})(\.\d+)?([eE][+-]?\d+)?")
_NULLS = frozenset(["", "~", "null", "Null", "NULL"])


def parse_yaml(text: str, typed: bool) -> Any:
    """The one document in `text`. See `syntax.parse` for `typed`."""
    limits.enforce(len(text), limits.YAML_BYTES, "bytes of YAML", "save it as JSON")
    try:
        return _Builder(text, typed).document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        if "nesting depth" in str(error.problem):  # libyaml looks far ahead, and meets its own limit first
            raise limits.too_deep(f"line {line + 1}") from None
        advice = "check the indentation, quotes and brackets there"
        if "\t" in "".join(text.splitlines()[line : line + 1]):
            advice = "indent with spaces, not tabs"
        elif error.problem == "found unexpected ':'":
            advice = "put a space after the colon"
        raise InputError(f"is not valid YAML ({error.problem}); {advice}", f"line {line + 1}") from None
    except (yaml.YAMLError, UnicodeError):
        raise InputError(
            "is not a text file, or is incomplete"
            + remedy("vttgrid formats", "; give a map that `vttgrid formats` lists")
        ) from None


def lines_in_yaml(text: str) -> list[tuple[tuple[str, ...], int]]:
    """The path and the line of each key and entry."""
    builder = _Builder(text, typed=True, keeps_lines=True)
    with suppress(yaml.YAMLError, UnicodeError):
        builder.document()
    return builder.lines


def without_aliases(text: str) -> str:
    """The same document, with each alias spelt out."""
    builder = _Builder(text, typed=False)
    builder.document()
    for event, value in reversed(builder.aliases):
        text = text[: event.start_mark.index] + on_one_line(value) + text[event.end_mark.index :]
    return text


class _Builder:
    def __init__(self, text: str, typed: bool, keeps_lines: bool = False) -> None:
        self.events: Iterator[Any] = iter(yaml.parse(text, Loader=LOADER))
        self.typed = typed
        self.keeps_lines = keeps_lines
        self.lines: list[tuple[tuple[str, ...], int]] = []
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.aliases: list[tuple[Any, Any]] = []  # each event, with its value
        self.values_built = 0
        self.values_aliased = 0

    def document(self) -> Any:
        found = None
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                value = self._value(event, ())
                if found is not None and value is not None:
                    raise InputError("a second YAML document starts; keep one to a file", _line(event))
                found = value if found is None else found
        return found

    def _value(self, event: Any, path: tuple[str, ...]) -> Any:
        if len(path) > limits.NESTING_DEPTH:
            raise limits.too_deep(_line(event))
        if isinstance(event, yaml.AliasEvent):
            return self._aliased(event)
        built_before = self.values_built
        self.values_built += 1
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._child(item, item, (*path, str(index))) for index, item in enumerate(self._inside())]
        else:
            value = self._mapping(path)
        if event.anchor:
            self.anchors[event.anchor] = value, self.values_built - built_before
        return value

    def _inside(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def _child(self, label: Any, event: Any, path: tuple[str, ...]) -> Any:
        if self.keeps_lines:
            self.lines.append((path, label.start_mark.line + 1))
        return self._value(event, path)

    def _mapping(self, path: tuple[str, ...]) -> dict[str, Any]:
        own: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        for key in self._inside():
            if not isinstance(key, yaml.ScalarEvent):
                raise InputError("a key must be a plain word; check the brackets there", _line(key))
            value = self._child(key, next(self.events), (*path, key.value))
            if key.value == "<<":
                for parent in value if isinstance(value, list) else [value]:
                    inherited = (parent if isinstance(parent, dict) else {}) | inherited
            elif self.typed and key.value in own:
                raise InputError(f"the key '{key.value}' is repeated; keep only one", _line(key))
            else:
                own[key.value] = value
        return inherited | own

    def _aliased(self, event: Any) -> Any:
        if event.anchor not in self.anchors:
            raise InputError(f"*{event.anchor} names no earlier anchor; put text in quotes", _line(event))
        value, size = self.anchors[event.anchor]
        self.aliases.append((event, value))
        self.values_built += size
        self.values_aliased += size
        limits.enforce(self.values_aliased, limits.YAML_ALIAS_VALUES, "values repeated by YAML aliases")
        return value

    def _scalar(self, event: Any) -> Any:
        text = event.value
        if event.style or event.tag:
            return text
        if text in _NULLS:
            return None
        if self.typed:
            return text
        if match := _NUMBER.fullmatch(text):
            return float(text) if match[2] or match[3] else int(text)
        return {"true": True, "false": False}.get(text.lower(), text)


def _line(event: Any) -> str:
    return f"line {event.start_mark.line + 1}"
