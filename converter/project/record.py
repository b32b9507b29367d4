"""The record of what a build wrote, and from what. It is private, and losing it costs only time.

SQLite keeps it whole through a kill, and makes a second build of the project wait for the first.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple

from converter import progress
from converter.errors import OutputError, blame
from converter.files.digests import digest_of_data
from converter.files.saving import path_from
from converter.files.schema import enforce_version
from converter.outputs.naming import name_key
from converter.project.fingerprints import Dependencies

_VERSION = 1

FileState = Literal["as-wanted", "absent", "ours", "changed", "foreign"]


class OutputEntry(NamedTuple):
    """One output as it was last made. Paths count from the project's folder."""

    recipe: str  # a digest of all that is known to go into it before its maps are read
    files: dict[str, str]  # the digest that each should have
    dependencies: dict[str, Dependencies]  # by scene
    sources: list[str]  # the files that hold its scenes
    card: Any = None  # for the index


class Record:
    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder, self._database = folder, database
        rows = [(kind, *json.loads(f"[{key},{value}]")) for kind, key, value in database.execute("SELECT * FROM facts")]
        self.entries = {key: OutputEntry(*value) for kind, key, value in rows if kind == "entry"}
        # Each file's name, and then the digests that we have written there.
        self._written: dict[str, list[str]] = {key: value for kind, key, value in rows if kind == "written"}

    def name_of(self, path: Path) -> str:
        return path_from(self.folder, path)

    def has_written(self, path: Path) -> bool:
        return name_key(self.name_of(path)) in self._written

    def written_names(self) -> list[str]:
        return [name for name, *_ in self._written.values()]

    def state_of(self, name: str, wanted: str) -> FileState:
        """How a file on the disk stands to the digest that it should have."""
        if (found := digest_of_data(self.folder / name)) in (wanted, ""):
            return "as-wanted" if found else "absent"
        _, *digests = self._written.get(name_key(name), [name])
        return "ours" if found in digests else "changed" if digests else "foreign"

    def note(self, output: str, entry: OutputEntry, written: Iterable[str]) -> None:
        """Call it before the files are `written`, so that after a kill both the old and the new are known as ours."""
        self.entries[output] = entry
        self._put("entry", output, entry)
        for name in written:
            _, *digests = self._written.get(name_key(name), [name])
            old = {digest_of_data(self.folder / name)}.intersection(digests) - {entry.files[name]}
            self._written[name_key(name)] = [name, entry.files[name], *old]
            self._put("written", name_key(name), self._written[name_key(name)])
        self._database.commit()

    def forget_absent(self, in_use: set[str]) -> None:
        """Drop the outputs that are no longer made, once the GM has deleted them."""
        gone = [("entry", key) for key in self.entries.keys() - in_use if not (self.folder / key).exists()]
        gone += [("written", key) for key, (name, *_) in self._written.items() if not (self.folder / name).exists()]
        rows = [(kind, json.dumps(key)) for kind, key in gone]
        self._database.executemany("DELETE FROM facts WHERE kind = ? AND key = ?", rows)
        self._database.commit()

    def _put(self, kind: str, key: str, value: object) -> None:
        self._database.execute("REPLACE INTO facts VALUES (?, ?, ?)", (kind, json.dumps(key), json.dumps(value)))


@contextmanager
def record_of(project_file: Path) -> Iterator[Record]:
    """A damaged one is begun again."""
    file = project_file.with_name(f".{project_file.stem}-record")
    try:
        try:
            database, record = _opened(file)
        except (sqlite3.DatabaseError, ValueError, TypeError) as error:
            if isinstance(error, sqlite3.OperationalError):
                raise
            file.unlink()
            database, record = _opened(file)
        with closing(database):
            yield record
    except sqlite3.Error as error:
        advice = "check the free space, and who may change the folder"
        raise OutputError(f"{file}: the record of the build cannot be kept ({error}); {advice}") from None


def _opened(file: Path) -> tuple[sqlite3.Connection, Record]:
    database = sqlite3.connect(file, timeout=1)
    try:
        while not _try_to_lock(database):
            progress.report("waiting for another build of this project")
        with blame(str(file)):
            enforce_version(version := database.execute("PRAGMA user_version").fetchone()[0], _VERSION, "record")
        if not version:
            database.execute("CREATE TABLE IF NOT EXISTS facts (kind, key, value, PRIMARY KEY (kind, key))")
            database.execute(f"PRAGMA user_version = {_VERSION}")
        return database, Record(file.parent, database)
    except BaseException:
        database.close()
        raise


def _try_to_lock(database: sqlite3.Connection) -> bool:
    try:
        database.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return False
    database.execute("PRAGMA locking_mode = EXCLUSIVE")  # keeps the lock through each commit
    return True
