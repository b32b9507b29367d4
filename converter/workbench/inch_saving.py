"""Moving the notes' tokens, walls, ground, light and moves into the inch map itself, when the GM asks."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from converter.errors import InputError
from converter.files.document import Document
from converter.files.rewriting import rewritten
from converter.files.typed import read_typed
from converter.model.scene import Scene
from converter.notes.document import ENTRIES
from converter.notes.draft import Draft
from converter.notes.file import NotesFile
from converter.writers.inch_map import plan_of


def save_into_inch_map(path: Path, text: str, source: Scene, draft: Draft, notes: NotesFile) -> None:
    """`text` and `source` are the map as it was read. What the notes leave alone stays as the GM typed it."""
    if Document.at(path).text != text:
        raise InputError("The map has been changed elsewhere, so nothing was saved into it.")
    noted = replace(draft.part.scene, cell=source.cell)  # a scale stays in the notes, and must not count twice
    plan, before, after = _plan_in(text), plan_of(source), plan_of(noted)
    for key in ("walls", "areas", "lights", "figures", "moves"):
        if before.get(key) != after.get(key):
            is_in_step = len(before.get(key, ())) == len(plan.get(key, ()))
            typed = dict(zip(map(repr, before.get(key, ())), plan.get(key, ()), strict=True)) if is_in_step else {}
            plan[key] = [typed.get(repr(entry), entry) for entry in after.get(key, ())]
    if before.get("ambient") != after.get("ambient"):
        plan["ambient"] = noted.lighting.ambient
    for section in draft.sections:
        for key in (*ENTRIES, "ambient"):
            section.pop(key, None)
    notes.start_again(notes.saying(draft.finished()), along_with={path: rewritten(text, plan, _plan_in).encode()})


def _plan_in(text: str) -> dict[str, Any]:
    return read_typed(Document("", "", data=text.encode()), "inch-map", "inch map").whole()
