"""The `tokens` of a notes file."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from converter.edits.notes.sheet import Sheet
from converter.edits.tokens import new_token, tokens_named, with_stats, with_token
from converter.errors import nearest
from converter.files.syntax import KeyPath
from converter.model.scene import Scene, Token
from converter.model.units import SQUARE_FT, round_half_up


def with_noted_tokens(scene: Scene, section: Mapping[str, Any], sheet: Sheet) -> Scene:
    """A name reaches every token that has it. One that matches none adds a token, if it says where."""
    for name, entry in section.get("tokens", {}).items():
        path = ("tokens", name)
        weapons = {"weapons": entry["weapons"]} if "weapons" in entry else {}
        stats = sheet.stats(entry.get("stats", {}) | weapons, (*path, "stats"))
        matches = tokens_named(scene, name) or _tokens_like(scene, name)
        if "at" in entry and len(matches) > 1:
            ids = ", ".join(token.id for token in matches[:8])
            raise sheet.error(f"{len(matches)} tokens are named '{name}'; to move one, use its id ({ids})", path)
        if "at" in entry and not matches:
            person = max(min(SQUARE_FT / scene.cell_ft, 1), sheet.cell_width)
            matches = [new_token(scene, name)._replace(size=person)]
        if not matches:
            guess = nearest(name, (token.name for token in scene.tokens))
            advice = f"did you mean '{guess}'?" if guess else "give it an `at` cell to add it."
            sheet.unmatched(f"The notes name '{name}', but no token does; {advice}")
        for token in matches:
            if entry.get("remove"):
                kept = tuple(other for other in scene.tokens if other.id != token.id)
                scene = replace(
                    scene, tokens=kept, moves=tuple(move for move in scene.moves if move.figure != token.id)
                )
            else:
                scene = with_token(scene, with_stats(_changed(token, entry, sheet, path), stats))
    return scene


def _tokens_like(scene: Scene, pattern: str) -> list[Token]:
    """`Goblin*` reaches every name that starts so."""
    if "*" not in pattern:
        return []
    # Atomic groups keep a pattern of many stars from taking for ever.
    first, *middle, last = map(re.escape, pattern.casefold().split("*"))
    like = re.compile(first + "".join(f"(?>.*?{part})" for part in middle) + f".*{last}")
    return [token for token in scene.tokens if like.fullmatch(token.name.casefold())]


def _changed(token: Token, entry: Mapping[str, Any], sheet: Sheet, path: KeyPath) -> Token:
    changes = {key: entry[key] for key in ("side", "facing", "hidden", "dead") if key in entry}
    changes |= {key: sheet.height(entry[key], (*path, key)) for key in ("elevation", "height") if key in entry}
    if changes.get("height", 1) <= 0:
        raise sheet.error("a token's height must be above 0", (*path, "height"))
    token = token._replace(**changes)
    cells_before = max(1, round_half_up(token.size / sheet.cell_width))
    if "size" in entry:
        token = token._replace(size=entry["size"] * sheet.cell_width)
    cells = max(1, round_half_up(token.size / sheet.cell_width))
    if "at" in entry:
        token = token._replace(at=sheet.place(entry["at"], (*path, "at"), cells))
    else:  # it grows from its top-left cell
        growth = (cells - cells_before) / 2 * sheet.cell_width
        token = token._replace(at=(token.at[0] + growth, token.at[1] + growth))
    return token
