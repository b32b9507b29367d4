"""JSON laid out to be read and compared: one wall, one target or one map row to a line."""

import io
import json
from collections.abc import Collection, Iterator
from itertools import groupby
from typing import Any

from converter.model.words import encodable

_compact = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False).encode


def laid_out(document: dict[str, Any] | list[Any], opened: Collection[str] = ()) -> bytes:
    """The top level and the groups whose dotted paths are in `opened` get a line for each key.

    A list of such groups may be given as an iterator.
    """
    data = io.BytesIO()
    data.writelines(piece.encode("utf-8", "replace") for piece in _pieces(document, "", "", {"", *opened}))
    data.write(b"\n")
    return data.getvalue()


def _pieces(value: Any, path: str, indent: str, opened: set[str]) -> Iterator[str]:
    inner = indent + "  "
    if isinstance(value, dict) and value and path in opened:
        for index, (key, entry) in enumerate(value.items()):
            yield f"{',' if index else '{'}\n{inner}{_compact(key)}: "
            yield from _pieces(entry, f"{path}.{key}".lstrip("."), inner, opened)
        yield f"\n{indent}}}"
    elif isinstance(value, list | Iterator) and path in opened:
        index = -1
        for index, entry in enumerate(value):
            yield f"{',' if index else '['}\n{inner}"
            yield from _pieces(entry, path, inner, opened)
        yield f"\n{indent}]" if index >= 0 else "[]"
    elif isinstance(value, list) and value and isinstance(value[0], dict | list | str) and not _is_path(path):
        yield f"[\n{inner}" + f",\n{inner}".join(_lines(value, path)) + f"\n{indent}]"
    else:
        yield _compact(value)


def _lines(entries: list[Any], path: str) -> Iterator[str]:
    if path.endswith("reach"):  # [column, row, cost], a row of the board to a line
        return (_compact(list(row))[1:-1] for _, row in groupby(entries, key=lambda cell: cell[1]))
    return map(_compact, entries)


def _is_path(path: str) -> bool:
    return path.endswith(("cells", "stops", "seen", "_to"))


def indented(value: Any) -> bytes:
    return encodable(json.dumps(value, indent=2, ensure_ascii=False) + "\n").encode("utf-8")
