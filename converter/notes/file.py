"""One source's notes while they are worked on, with their history. No version of them is lost unseen."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import gettempdir
from typing import Any, NamedTuple

from filelock import FileLock

from converter.errors import InputError, OutputError, blame, reason_and_advice
from converter.files.digests import digest_of_data
from converter.files.document import Document, decode, read_file
from converter.files.notes_names import name_for_notes, notes_beside, with_heading
from converter.files.rewriting import rewritten_in_part
from converter.files.saving import real_path, save
from converter.files.typed import TypedFile
from converter.model.words import encodable
from converter.notes.document import Notes, Readings
from converter.notes.part import Entry

_STEPS_KEPT = 500
_LONGEST_WAIT_S = 60


class Version(NamedTuple):
    """The file's content at one time. It was `made_by` some action `on` some scene, or else outside the workbench."""

    data: bytes
    made_by: str = ""
    on: object = None
    aside: Mapping[object, Any] = {}  # what is undone with the notes, but never saved


class NotesFile:
    """Each change is saved at once, and so is a spare copy in a folder of ours.

    The copy outlasts a save that fails, and tells when an editor has saved older text over later work.
    """

    def __init__(self, source: Path, bounds: Path, spares: Path | None = None) -> None:
        """No link may lead out of `bounds`. One change, whose failure is told at once, needs no `spares`."""
        self.source, self.bounds, self.path = source, bounds, name_for_notes(source)
        name = digest_of_data(os.fsencode(real_path(source)))[:16]
        self._lock_file = Path(gettempdir(), f"vttgrid-{name[0]}.lock")  # maps share a few, since they stay behind
        self._spare, self._readings = spares and spares / f"{name}.txt", Readings()
        self._earlier, self.now, self._undone = list[Version](), Version(b""), list[Version]()
        self._notes: tuple[Version, Notes] | None = None
        self._seen: bytes | None = None  # on the disk, when it was last looked at
        self._overwritten = b""
        self._displaced: list[bytes] = []  # versions to be kept beside the file before it is next written
        self.unsaved: list[str] = []  # the actions
        self.failure = ""

    @property
    def notes(self) -> Notes:
        """Raises if they cannot be read."""
        if not (self._notes and self._notes[0] is self.now):
            with blame(encodable(self.path.name)):
                self._notes = self.now, self.notes_in(decode(self.now.data) if self.now.data else "")
        return self._notes[1]

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    @property
    def overwritten(self) -> bytes:
        """The workbench's last version, if one from outside lacks some of it."""
        return self._overwritten if _has_more(self._overwritten, self.now.data) else b""

    @contextmanager
    def held(self) -> Iterator[None]:
        """Up to date, and with any other workbench on this map kept waiting."""
        with ExitStack() as stack:
            with suppress(OSError):  # no lock can be had, and the spare copy still catches a loss
                stack.enter_context(FileLock(self._lock_file, _LONGEST_WAIT_S))
            self._take_in(self._on_disk())
            yield

    def notes_in(self, text: str, data: Entry | None = None) -> Notes:
        """`data` is what the text is known to say."""
        document = Document(encodable(self.path.name), self.path.stem, self.path)
        document.text = text
        if data is not None:
            return Notes(document, data, TypedFile(data, text, document.label), self._readings)
        notes = Notes.in_document(document)
        notes.typed.whole()  # what was cut from them must never be saved
        return notes._replace(readings=self._readings)

    def saying(self, data: Entry) -> Notes:
        """The notes as they would be with this data, and with the GM's comments."""
        blank = {".json": "{}", ".toml": "version = 1"}.get(self.path.suffix.lower())
        text, old = self.notes.document.text, self.notes.data
        text = blank if blank and not text.strip() else with_heading(text, self.source)
        with blame(encodable(self.path.name)):
            new = ({"version": 1} if blank else {}) | data
            return self.notes_in(*rewritten_in_part(text, old, new, lambda one: self.notes_in(one).data))

    def change_to(self, notes: Notes, action: str, on: object, aside: Mapping[object, Any] = {}) -> None:
        if (data := notes.document.text.encode(errors="replace")) != self.now.data:
            self._add(Version(data, action, on, aside))
            self._notes = self.now, notes
            self.save(action)

    def put_aside(self, aside: Mapping[object, Any], action: str, on: object) -> None:
        """A step of the history that leaves the file as it is."""
        notes = self.notes
        self._add(Version(self.now.data, action, on, aside))
        self._notes = self.now, notes

    def restore(self, data: bytes, on: object) -> None:
        """Go to a version from elsewhere, as a step that can be undone."""
        if _has_more(self.now.data, data):
            self._displaced.append(self.now.data)
        self._add(Version(with_heading(decode(data), self.source).encode() if data else b"", "restore", on))
        self.save("restore")

    def undo(self) -> object:
        """Gives the scene that the change was made on."""
        on = self.now.on
        self._shift(self._earlier, self._undone, "undo")
        return on

    def redo(self) -> object:
        self._shift(self._undone, self._earlier, "redo")
        return self.now.on

    def let_go(self) -> None:
        """Stop offering the version that was `overwritten`."""
        self._overwritten = b""

    def save(self, action: str = "") -> None:
        """A failure is kept for the page to show, and the work stays."""
        self.unsaved += filter(None, [action])
        with suppress(OutputError):
            save({self._spare: self.now.data} if self._spare else {}, force=True)
        try:
            while self._displaced:
                self._keep_beside(self._displaced[0])
                del self._displaced[0]
            if self.now.data != self._seen:
                self._write({self.path: self.now.data})
            self._seen, self.unsaved, self.failure = self.now.data, [], ""
        except OutputError as error:
            self.failure = str(error)

    def start_again(self, notes: Notes, along_with: Mapping[Path, bytes]) -> None:
        """For when the source itself changes, so that no earlier version fits it."""
        version = Version(notes.document.text.encode(errors="replace"), "restore")
        self._write({self.path: version.data, **along_with})
        self._earlier, self.now, self._undone, self._seen = [], version, [], version.data
        self.save()

    def _add(self, version: Version) -> None:
        version = version._replace(aside={**self.now.aside, **version.aside})
        self._earlier, self.now, self._undone = [*self._earlier[-_STEPS_KEPT:], self.now], version, []

    def _shift(self, source: list[Version], target: list[Version], action: str) -> None:
        if source:
            if action == "undo" and not self.now.made_by and self.now.data.strip():
                self._displaced.append(self.now.data)
            target.append(self.now)
            self.now = source.pop()
            self.save(action)

    def _take_in(self, on_disk: bytes) -> None:
        """A change from outside is a step of the history like any other."""
        if on_disk == self._seen:
            return
        ours = self.now.data if self.now.made_by else b""
        with suppress(OSError):
            ours = self.now.data if self.unsaved or not self._spare else self._spare.read_bytes()
        if self._spare and _has_more(ours, on_disk):
            self._overwritten = ours
            with suppress(OSError, OutputError):  # then the spare copy stays
                self._keep_beside(ours)
                self._spare.unlink()
        if self._seen is None:
            self.now = Version(on_disk)
        else:
            self._add(Version(on_disk))
        self._seen, self.unsaved, self.failure = on_disk, [], ""

    def _keep_beside(self, data: bytes) -> None:
        copies = (self.path.with_name(f"{self.path.name}.{number}.bak") for number in count(1))
        free = (one for one in copies if not one.is_symlink() and (not one.exists() or read_file(one) == data))
        save({next(free): data})

    def _write(self, files: Mapping[Path, bytes]) -> None:
        for path in filter(Path.exists, files):  # saving replaces a file, which its own permissions would not stop
            if not path.stat().st_mode & 0o222:
                raise OutputError(f"{path}: is read-only; untick Read-only in its Properties")
            try:
                path.open("ab").close()
            except OSError as error:
                raise OutputError(f"{path}: cannot be written {reason_and_advice(error)}") from None
        save(files, force=True)

    def _on_disk(self) -> bytes:
        with blame(encodable(self.path.name)):
            self.path = (self.source.parent.is_dir() and notes_beside(self.source)) or name_for_notes(self.source)
            if self.path.is_symlink() and not real_path(self.path).is_relative_to(self.bounds):
                raise InputError("is a link to a file outside what was opened; put the notes themselves here")
            return read_file(self.path) if self.path.exists() else b""


def _has_more(ours: bytes, theirs: bytes) -> bool:
    """Whether one version has lines that the other lacks."""
    return bool(set(map(bytes.strip, ours.splitlines())) - {b"", *map(bytes.strip, theirs.splitlines())})
