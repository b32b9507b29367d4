"""A notes file while it is being worked on: saved at each change, and never over what someone else has written."""

from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path
from typing import Any

from converter.errors import InputError, OutputError, VttgridError, blame
from converter.files.document import NOTES_SUFFIXES, Document, decode, notes_beside, read_file
from converter.files.rewriting import rewritten
from converter.files.saving import real_path, save
from converter.model.words import encodable
from converter.notes import Notes

_HEADING = "# Notes for {name}. vttgrid's workbench saves its changes here, and keeps your comments.\n"
_STEPS_KEPT = 500


class NotesFile:
    def __init__(self, source: Path, bounds: Path, accept: Callable[[Notes], None]) -> None:
        """`accept` is given the notes whenever they change. If it raises, they stay as they were."""
        self._source, self._bounds, self._accept = source, bounds, accept
        self._earlier, self._undone = list[str](), list[str]()
        self._failure = self._clash = ""
        self.is_unsaved = False
        self._seen = self._on_disk()
        self._become(self._text_in(self._seen))

    def state(self) -> dict[str, Any]:
        return {
            "file": encodable(str(self.path)),
            "exists": self._seen is not None,
            "failure": self._failure if self.is_unsaved else "",
            "clash": self._clash,
            "canUndo": bool(self._earlier),
            "canRedo": bool(self._undone),
        }

    def refresh(self) -> None:
        """Take in a change from outside, unless that would lose work that is not yet saved."""
        try:
            on_disk, self._clash = self._on_disk(), ""
            if on_disk != self._seen and self.is_unsaved:
                self._clash = (
                    f"{encodable(self.path.name)} was changed elsewhere while your work here was not yet saved."
                )
            elif on_disk != self._seen:
                self.take_theirs()
        except VttgridError as error:
            self._clash = f"The notes were changed elsewhere, and cannot be read: {error}."

    def change_to(self, data: dict[str, Any]) -> None:
        if data != self.notes.data and (text := self.text_for(data)) != self.text:
            self._step(text, self._earlier)
            self._undone.clear()

    def undo(self) -> None:
        if self._earlier:
            self._step(self._earlier[-1], self._undone)
            self._earlier.pop()

    def redo(self) -> None:
        if self._undone:
            self._step(self._undone[-1], self._earlier)
            self._undone.pop()

    def save(self) -> None:
        """A failure is kept for the page to show, and the work stays."""
        self.is_unsaved = True
        self.refresh()
        try:
            if not self._clash:
                self.write(self.text)
        except OutputError as error:
            self._failure = str(error)

    def write(self, text: str, along_with: Mapping[Path, bytes] = {}) -> None:
        data = text.encode(errors="replace")
        save({self.path: data, **along_with}, force=True)
        self._seen, self.is_unsaved = data, False

    def take_theirs(self) -> None:
        on_disk, before = self._on_disk(), self.text
        self._become(self._text_in(on_disk))
        # Undoing past someone else's change would write over it, but an emptied file holds nothing to lose.
        self._earlier, self._undone = [] if self.text.strip() else [*self._earlier, before], []
        self._seen, self.is_unsaved, self._clash = on_disk, False, ""

    def keep_mine(self) -> None:
        """The other version is kept beside the file."""
        if theirs := self._on_disk():
            copies = (self.path.with_name(f"{self.path.name}.{number}.bak") for number in count(1))
            save({next(one for one in copies if not one.exists() and not one.is_symlink()): theirs})
        self._seen = theirs
        self.save()

    def text_for(self, data: dict[str, Any]) -> str:
        blank = {".json": "{}", ".toml": "version = 1"}.get(self.path.suffix.lower())
        name = "".join(filter(str.isprintable, self._source.name))
        text = self.text if self.text.strip() else blank or _HEADING.format(name=name)
        with blame(encodable(self.path.name)):
            return rewritten(text, ({"version": 1} if blank else {}) | data, lambda one: self._notes_in(one).data)

    def _step(self, text: str, history: list[str]) -> None:
        before = self.text
        self._become(text)
        history[:] = [*history[-_STEPS_KEPT:], before]
        self.save()

    def _become(self, text: str) -> None:
        notes = self._notes_in(text)
        self._accept(notes)
        self.text, self.notes = text, notes

    def _notes_in(self, text: str) -> Notes:
        document = Document(encodable(self.path.name), self.path.stem, self.path)
        document.text = text
        notes = Notes.in_document(document)
        notes.typed.whole()  # what was cut from them must never be saved
        return notes

    def _text_in(self, data: bytes | None) -> str:
        with blame(encodable(self.path.name)):
            return decode(data) if data else ""

    def _on_disk(self) -> bytes | None:
        self.path = self._source.with_name(self._source.stem + NOTES_SUFFIXES[0])
        with blame(encodable(self.path.name)):
            self.path = (self._source.parent.is_dir() and notes_beside(self._source)) or self.path
            if self.path.is_symlink() and not real_path(self.path).is_relative_to(self._bounds):
                raise InputError("is a link to a file outside what was opened; put the notes themselves here")
            return read_file(self.path) if self.path.exists() else None
