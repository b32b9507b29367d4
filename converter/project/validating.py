"""Checking one of our own files: against its schema, and for what a schema cannot see."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from converter.errors import InputError, blame
from converter.files.document import Document
from converter.files.schema import validate
from converter.files.syntax import enforce_depth
from converter.games import rules_in
from converter.games.stats import with_checked_stats
from converter.messages import remedy
from converter.model.rules import RuleSet
from converter.model.words import folded, same_word
from converter.notes.applying import check_notes
from converter.options import ReadOptions
from converter.project.file import PROJECT_FILE, Project
from converter.readers import reader_for, scene_being_checked
from converter.readers.signs import is_project

_NOTES_KEYS = {"tokens", "terrain", "doors", "moves", "scenes", "defaults", "picture"}
_MAP_KEYS = {"name", "table", "figures", "width", "grid", "resolution", "rects", "cells"}
_RULE_KEYS = ("extends", "bands", "movement", "distance", "options")


def validate_file(file: Path, rules: RuleSet) -> str:
    """Say what kind of file this is, or raise all that is wrong with it. `rules` may add stats."""
    document = Document.at(file)
    with blame(document.label):
        is_blank_notes = ".notes." in file.name.lower() and not document.text.strip()
        top = {} if is_blank_notes or not isinstance(document.value, dict) else document.value
        if is_project(top) or file.name.lower() == PROJECT_FILE:
            Project(file)
            return "project file"
        if top.get("format") == "vttgrid-rules" or any(same_word(key, top) for key in _RULE_KEYS):
            rules_in(document)
            return "rule file"
        if _is_notes(top, file):
            check_notes(document, rules)
            return "notes file"
        reader = reader_for(document)
        if reader.name not in ("board", "inch"):
            raise InputError(
                f"is not one of vttgrid's own files but a {reader.title}"
                + remedy("vttgrid check", "; `vttgrid check` looks for its faults")
            )
        with scene_being_checked(document, ReadOptions()) as scene:
            with_checked_stats(scene, rules)
        if reader.name == "inch":
            return "inch map"
        enforce_depth(top)
        validate(top, "board", document.text)
        _check_sizes(top)
        return "board"


def _is_notes(top: Mapping[str, Any], file: Path) -> bool:
    keys = {folded(key) for key, value in top.items() if folded(key) != "grid" or not isinstance(value, str)}
    is_named_so = top.get("format") == "vttgrid-notes" or ".notes." in file.name.lower()
    return is_named_so or keys == {"walls"} or bool(keys & _NOTES_KEYS and not keys & _MAP_KEYS)


def _check_sizes(board: Mapping[str, Any]) -> None:
    """Every map has the grid's size, and every cell and name refers to something that is there."""
    columns, rows = board["grid"]["columns"], board["grid"]["rows"]
    ids = {token["id"] for token in board["tokens"]}
    maps = [(key, board.get(key), 2 if key == "steps" else 1) for key in ("terrain", "elevation", "steps")]
    cells = [("standing", [entry["cell"] for entry in board["standing"]])]
    cells += [(f"moves[{index}]", move["cells"] + move["stops"]) for index, move in enumerate(board["moves"])]
    for index, token in enumerate(board["tokens"]):
        maps += [(f"tokens[{index}].{key}", token.get(key), 1) for key in ("range", "sight")]
        cells += [(f"tokens[{index}]", [token["cell"], *token.get("cells", ()), *token.get("reach", ())])]
        if "bands" in board["rules"] and not _bands_fit(token, [band["name"] for band in board["rules"]["bands"]]):
            raise _stale(f"tokens[{index}]", "has a band, in its range or targets, that the rules do not")
        if {target["id"] for target in token["targets"]} != ids - {token["id"]}:
            raise _stale(f"tokens[{index}].targets", "should list every other token")
    for place, lines, marks_per_cell in maps:
        if lines is not None and (len(lines) != rows or {len(line) for line in lines} != {columns * marks_per_cell}):
            raise _stale(place, f"should have {rows} rows of {columns} cells, as the grid does")
    for place, listed in cells:
        if any(cell[0] >= columns or cell[1] >= rows for cell in listed):
            raise _stale(place, "has a cell that is off the grid")
    if "shape" not in board["grid"] and any(
        x > columns or y > rows for edge in board["edges"] for x, y in (edge["a"], edge["b"])
    ):
        raise _stale("edges", "has an edge that is off the grid")


def _bands_fit(token: Mapping[str, Any], names: list[str]) -> bool:
    farthest = max(map(max, token.get("range", "0")))
    return int(farthest) < len(names) and all(target["band"] in names for target in token["targets"])


def _stale(place: str, cause: str) -> InputError:
    return InputError(f"{cause}; convert the board again to mend it", place)
