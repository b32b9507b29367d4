"""The game, the board's cells, and where they lie on a plain picture."""

from typing import Any

from converter.model.words import plain
from converter.notes.draft import Draft, Entry


def set_game(draft: Draft, game: str, options: dict[str, Any]) -> None:
    """One game serves a whole pack, unless the scene has been given its own."""
    defaults = _holder(draft, "rules", "options") or draft.data.setdefault("defaults", {})
    is_overruling = any(one.get("defaults", {}).get("options") for one in draft.sections)
    is_alone = defaults is draft.data.get("defaults")
    defaults |= {"rules": game, "options": options}
    if not options and (is_alone or not is_overruling):
        del defaults["options"]


def set_board(draft: Draft, **changes: Any) -> None:
    """`changes` are `grid`, `scale` or `undo_enlargement`. A blank takes one away."""
    if "grid" in changes:
        draft.pin_grid(*draft.sections)
    defaults = draft.whole_scene.setdefault("defaults", {})
    for key, value in changes.items():
        defaults[key] = value
        if value == "":
            del defaults[key]


def line_up_picture(draft: Draft, cell_px: float, corner_px: list[float]) -> None:
    cell_px = plain(cell_px, 4)
    draft.whole_scene["picture"] = {"cell_px": cell_px, "corner_px": [plain(px % cell_px, 2) for px in corner_px]}


def _holder(draft: Draft, *keys: str) -> Entry | None:
    """The last `defaults` that has any of these."""
    groups = (section.get("defaults", {}) for section in reversed(draft.sections))
    return next((group for group in groups if group.keys() & set(keys)), None)
