"""The game, the board's cells, and where they lie on a plain picture. No change of these moves the GM's work."""

from typing import Any

from converter.edits.cell_size import picture_entry
from converter.model.building import floors_of
from converter.notes.document import PLACED
from converter.notes.draft import Draft
from converter.notes.enlarged import scale_points, without_joined_maps
from converter.notes.floors import entry_of_floor
from converter.notes.following import follow_floors
from converter.notes.part import Entry
from converter.repair.enlargement import enlargement_of


def set_game(draft: Draft, game: str, options: dict[str, Any] | None = None) -> None:
    """One game serves a whole pack, unless the scene has been given its own. The last game's options are put by."""
    defaults = _holder(draft, "rules", "options") or draft.data.setdefault("defaults", {})
    is_overruling = any(one.get("defaults", {}).get("options") for one in draft.sections)
    is_alone = defaults is draft.data.get("defaults")
    last = draft.rules.name if not draft.rules.files else (_holder(draft, "rules") or {})["rules"]
    put_by = defaults.pop("other_options", {}) | {last: (_holder(draft, "options") or {}).get("options", {})}
    defaults |= {"rules": game, "options": put_by.pop(game, {}) if options is None else options}
    if not defaults["options"] and (is_alone or not is_overruling):
        del defaults["options"]
    if others := {name: chosen for name, chosen in put_by.items() if chosen and name != game}:
        defaults["other_options"] = others


def set_board(draft: Draft, **changes: Any) -> None:
    """`changes` are `grid`, `scale` or `undo_enlargement`. A blank takes one away."""
    if "grid" in changes:
        draft.pin_grid(*(part.section.data for part in draft.home_parts))
    undone, source = draft.building.source.enlargement, without_joined_maps(draft.building)
    own = {floor.floor for floor in floors_of(source)}
    homes = (part.section for part in draft.home_parts if part.section.home in own)
    sections = [one.data for one in homes if any(one.data is other for other in draft.sections_of_its_own)]
    if undone and changes.get("undo_enlargement") is False:
        scale_points(sections, source, 1 / undone)
    elif not undone and changes.get("undo_enlargement") and (fit := enlargement_of(source)):
        scale_points(sections, source, fit.factor)
    defaults = draft.whole_scene.setdefault("defaults", {})
    for key, value in changes.items():
        defaults[key] = value
        if value == "":
            del defaults[key]


def line_up_picture(draft: Draft, cell_px: float, corner_px: list[float], shape: str = "square") -> None:
    """All that has been drawn or placed stays where it is on the art."""
    is_square = shape == "square"
    picture = picture_entry(cell_px, corner_px, None if is_square else shape)
    if draft.source.origin.is_joined:
        entry_of_floor(draft, draft.source.floor)["picture"] = picture
    else:
        draft.whole_scene["picture"] = picture
        draft.whole_scene.get("defaults", {}).pop("grid", None)
        for section in (one for one in draft.sections_of_its_own if any(map(one.get, PLACED))):
            section["grid"] = "square" if is_square else "source"
    follow_floors(draft)
    if not any(map(draft.own.get, PLACED)):
        draft.own.pop("grid", None)


def _holder(draft: Draft, *keys: str) -> Entry | None:
    """The last `defaults` that has any of these."""
    groups = (section.get("defaults", {}) for section in reversed(draft.sections))
    return next((group for group in groups if group.keys() & set(keys)), None)
