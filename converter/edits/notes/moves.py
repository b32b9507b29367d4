"""The `moves` of a notes file."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from converter.edits.notes.sheet import Sheet
from converter.edits.tokens import tokens_named
from converter.model.scene import Move, Scene, waypoints
from converter.model.transform import settled
from converter.model.units import round_half_up


def with_noted_moves(scene: Scene, section: Mapping[str, Any], sheet: Sheet) -> Scene:
    added = []
    for index, entry in enumerate(section.get("moves", ())):
        name, matches = entry["figure"], tokens_named(scene, entry["figure"])
        if len(matches) > 1:
            cause = f"{len(matches)} tokens are named '{name}'; use the id of one, such as {matches[0].id}"
            raise sheet.error(cause, ("moves", index, "figure"))
        if not matches:
            sheet.unmatched(f"The notes give a move to '{name}', but no token has that name.")
            continue
        cells = max(1, round_half_up(matches[0].size / sheet.cell_width))
        path = waypoints(entry["path"], partial(sheet.place, path=("moves", index, "path"), size=cells))
        added.append(Move(matches[0].id, path, entry.get("pace", "walk"), entry.get("face")))
    if not added:
        return scene
    noted = settled(replace(scene, moves=tuple(added), walls=())).moves
    return replace(scene, moves=(*(move for move in scene.moves if move not in noted), *noted))
