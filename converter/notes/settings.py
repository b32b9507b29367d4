"""The game, the board's cells, and where they lie on a plain picture. No change of these moves the GM's work."""

from functools import partial
from typing import Any

from converter.edits.cell_size import with_picture_grid
from converter.model.scene import Scene
from converter.model.transform import same_place
from converter.model.words import plain
from converter.notes import ENTRIES
from converter.notes.draft import Draft
from converter.notes.enlarged import scale_points
from converter.notes.moves import rewrite_places
from converter.notes.part import Entry, NotesPart, is_a_point, written_place, written_point
from converter.notes.terrain import outlines_of
from converter.notes.walls import points_in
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
        draft.pin_grid(*draft.sections)
    undone = draft.source.source.enlargement
    if undone and changes.get("undo_enlargement") is False:
        scale_points(_own_sections(draft), draft.source, 1 / undone)
    elif not undone and changes.get("undo_enlargement") and (fit := enlargement_of(draft.source)):
        scale_points(_own_sections(draft), draft.source, fit.factor)
    defaults = draft.whole_scene.setdefault("defaults", {})
    for key, value in changes.items():
        defaults[key] = value
        if value == "":
            del defaults[key]


def line_up_picture(draft: Draft, cell_px: float, corner_px: list[float], shape: str = "square") -> None:
    """All that has been drawn or placed stays where it is on the art."""
    cell_px, is_square = plain(cell_px, 4), shape == "square"
    picture = {"cell_px": cell_px, "corner_px": [plain(px % cell_px if is_square else px, 2) for px in corner_px]}
    draft.whole_scene["picture"] = picture = picture | ({} if is_square else {"shape": shape})
    draft.whole_scene.get("defaults", {}).pop("grid", None)
    lined_up = with_picture_grid(draft.source, picture, None)
    for part, section in zip(draft.parts, draft.sections, strict=True):
        if any(map(section.get, ENTRIES)) and any(section is one for one in _own_sections(draft)):
            section["grid"] = "square" if is_square else "source"
            _keep_on_the_art(section, part, part.counting._replace(grid=section["grid"]).on(lined_up))
    if not any(map(draft.own.get, ENTRIES)):
        draft.own.pop("grid", None)


def _keep_on_the_art(section: Entry, part: NotesPart, wanted: Scene) -> None:
    """Write a section's places as another grid counts them."""
    tokens = {token.id: token for token in part.scene.tokens}

    def place(written: Any, path: tuple[str, Any]) -> Any:
        token = tokens.get(next(iter(part.tokens_reached.get(path, ())), ""))
        form, block = (part.form_of(token), part.block_of(token)) if token else (1, 1)
        return written_place(same_place(part.place(written, path, form), part.scene, wanted), wanted, block)

    for name, entry in section.get("tokens", {}).items():
        entry |= {"at": place(entry["at"], ("tokens", name))} if "at" in entry else {}
    for index, entry in enumerate(section.get("moves", ())):
        entry |= rewrite_places(entry, partial(place, path=("moves", index))) if "path" in entry else {}
    for entry in (*section.get("walls", ()), *section.get("doors", ()), *section.get("lights", ())):
        if "at" in entry:
            block = None if is_a_point(entry["at"]) else 1
            entry["at"] = written_place(same_place(part.place(entry["at"], ()), part.scene, wanted), wanted, block)
    for point in points_in(section):
        point[:] = written_point(same_place((point[0], point[1]), part.counted_on, wanted))
    section["terrain"] = [
        {key: value for key, value in entry.items() if key != "cells"}
        | {"points": [written_point(same_place(corner, part.scene, wanted)) for corner in outline]}
        for entry in section.get("terrain", ())
        for outline in outlines_of(part, entry, ())
    ]


def _own_sections(draft: Draft) -> list[Entry]:
    """The top of a pack's notes is for its other scenes too."""
    return draft.sections[-1:] if draft.company.is_in_a_pack else draft.sections


def _holder(draft: Draft, *keys: str) -> Entry | None:
    """The last `defaults` that has any of these."""
    groups = (section.get("defaults", {}) for section in reversed(draft.sections))
    return next((group for group in groups if group.keys() & set(keys)), None)
