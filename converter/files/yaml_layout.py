"""YAML laid out for a person to edit: one wall, area or figure to a line.

ruamel.yaml's emitter takes longer than all the rest of a conversion, and these few types need little.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

_BARE_WORD = re.compile(r"[A-Za-z][A-Za-z0-9_-]*( [A-Za-z0-9_-]+)*")
_YAML_WORDS = frozenset(("y", "n", "yes", "no", "on", "off", "true", "false", "null"))
_NOT_YAML_TEXT = re.compile("[\x7f-\x9f\xa0\u2028\u2029\ufeff\ufffe\uffff]")


def in_lines(value: Mapping[str, Any] | list[Any], column: int = 0) -> list[str]:
    """A line for each item or key. What holds groups of its own goes on further lines."""
    indent = " " * column
    if isinstance(value, list):
        return [f"{indent}- {on_one_line(item)}" for item in value]
    lines = []
    for key, entry in value.items():
        inner = entry.values() if isinstance(entry, Mapping) else entry if isinstance(entry, list) else ()
        if any(map(_holds_groups, inner)):
            lines += [f"{indent}{on_one_line(key)}:", *in_lines(entry, column + 2)]
        else:
            lines.append(f"{indent}{on_one_line(key)}: {on_one_line(entry)}")
    return lines


def _holds_groups(value: Any) -> bool:
    return isinstance(value, Mapping) or (isinstance(value, list) and any(isinstance(one, Mapping) for one in value))


def on_one_line(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{on_one_line(key)}: {on_one_line(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(on_one_line, value)) + "]"
    if isinstance(value, float):
        return f"{value:.9f}".rstrip("0").rstrip(".")  # YAML would take 1e-05 for text
    if isinstance(value, str) and _BARE_WORD.fullmatch(value) and value.lower() not in _YAML_WORDS:
        return value
    return _NOT_YAML_TEXT.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))
