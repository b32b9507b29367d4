"""An open scene as the page works on it: the changes that it may ask for, and what is kept of its drawing."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from secrets import token_hex
from typing import Any

from converter.errors import InputError
from converter.files.document import Document, read_file
from converter.files.notes_names import notes_left_behind
from converter.notes import floors, lights, moves, settings, stairs, terrain, tokens, walls
from converter.notes.draft import Siblings, forget_stale
from converter.notes.file import NotesFile
from converter.pictures.layers import Layer
from converter.pictures.svg import SvgPen
from converter.workbench.ground import KeptGround
from converter.workbench.inch_saving import save_into_inch_map
from converter.workbench.mends import mend
from converter.workbench.open_scene import OpenScene
from converter.workbench.suggestions import Suggestions
from converter.workbench.words import without_places

_MOST_OFFERS = 3
_CHANGES: dict[str, Callable[..., list[str] | None]] = {
    change.__name__: change
    for change in (
        *(settings.set_game, settings.set_board, settings.line_up_picture, forget_stale),
        *(tokens.add_tokens, tokens.place_tokens, tokens.set_tokens, tokens.rename_token, tokens.remove_tokens),
        *(moves.set_moves, terrain.paint, walls.draw_wall, walls.erase_wall, walls.move_corners, walls.swing_door),
        *(lights.set_ambient, lights.add_light, lights.change_light, lights.remove_light),
        *(stairs.add_stairs, stairs.change_stairs, stairs.remove_stairs),
        *(floors.join_floor, floors.change_floor, floors.shift_floor, floors.unjoin_floor),
    )
}


class Bench(OpenScene):
    def __init__(self, scene_id: str, document: Document, siblings: Siblings, file: NotesFile) -> None:
        super().__init__(scene_id, document, siblings, file)
        self.title, self.older_notes = "", list[Path]()  # of a map that was dropped
        self._source_text = document.text if self.is_an_inch_map else ""
        self.suggestions, self.exports = Suggestions(self), dict[str, bytes]()
        self.pen = SvgPen()
        self.kept_ground = KeptGround(self.pen)
        self.shades: dict[object, tuple[Layer, str]] = {}  # the blocks of the last shade, by what each rests on

    def change(self, do: str, seen: Mapping[str, str] = {}, **how: Any) -> dict[str, Any]:
        """`seen` is what the change rests on, as the page had it. Gives tokens to choose, or where to go."""
        with self.file.held():
            self._follow_file()
            self.turn_to(seen.get("level", self.floor))
            before = self.floors
            if any(seen.get(key, now) != now for key, now in self.versions.items()):
                raise InputError("The map had changed meanwhile, so that was not done. Please do it again.")
            if do in ("undo", "redo", "save"):
                on = getattr(self.file, do)() or self.address
                made = {"floor": on["level"]} if on["scene"] == self._scene_id else {"elsewhere": on}
            else:
                made = self._answer_offer(do, **how) if do in ("take", "decline") else self._change_notes(do, how)
            self._follow_file()
            return made | self._floor_to_show(before)

    def _floor_to_show(self, before: list[str]) -> dict[str, str]:
        """One that has just been added or renamed. A first floor is named when it gets a second."""
        new = [name for name in self.floors if name not in before]
        new.sort(key=lambda name: name == self.building().scene.floor)
        return {"floor": new[0]} if new else {}

    @cached_property
    def _left_behind(self) -> dict[str, Path]:
        found = list(self.older_notes)
        with suppress(OSError):
            found[:0] = notes_left_behind(self.path)
        return {token_hex(4): file for file in found if not file.is_symlink()}

    @property
    def offers(self) -> dict[str, Path | None]:
        """Work that is not on the map: the workbench's own that was saved over, or notes that may be this map's."""
        if self.file.overwritten:
            return {"overwritten": None}
        return {} if self.file.now.data.strip() else dict(list(self._left_behind.items())[:_MOST_OFFERS])

    def _answer_offer(self, do: str, offer: str) -> dict[str, Any]:
        """The offer 'working' is of the last notes that fitted the map."""
        own = {"working": self.notes.document.text.encode(), "overwritten": self.file.overwritten}
        file = self.offers.get(offer)
        if do == "take" and (file or offer == "working" or own.get(offer)):
            self.file.restore(read_file(file) if file else own[offer], self.address)
            if file and file.parent == self.path.parent and not self.file.failure:
                file.unlink()  # it has only been renamed
        self._left_behind.pop(offer, None)
        if offer == "overwritten":
            self.file.let_go()
        return {}

    def _change_notes(self, do: str, how: dict[str, Any]) -> dict[str, Any]:
        if self.fault:
            raise InputError("Nothing can be changed until the notes are mended or set aside.")
        draft, chosen, aside = self.draft(), None, None
        if do == "save_into_map":
            if not self.fits_its_inch_map:
                raise InputError("An inch map holds no floors, stairs or open air, so your work stays in the notes.")
            save_into_inch_map(self.path, self._source_text, self.source, draft, self.file)
            return {}
        with without_places():
            if do in ("find_walls", "accept_walls", "reject_walls"):
                data, aside = self.suggestions.change(draft, do, **how)
            else:
                make = partial(mend, self.encounter()) if do == "mend" else _CHANGES[do]
                chosen = make(draft, **how)
                data = draft.finished()
            if data != self.notes.data:
                self._accept(self.file.saying(data))
                self.file.change_to(self.notes, do, self.address, aside or {})
            elif aside:
                self.file.put_aside(aside, do, self.address)
        return ({"chosen": chosen} if chosen else {}) | ({"floor": how["floor"]} if how.get("floor") else {})
