"""Fantasy Grounds' campaigns and modules: a folder or zip with a database at its top."""

import re
from contextlib import suppress

from converter.errors import InputError
from converter.files.document import START_BYTES, Document
from converter.readers.signs import FANTASY_GROUNDS_ENCRYPTED, is_fantasy_grounds
from converter.sources.entries import Entry

DATABASES = ("db.xml", "client.xml", "common.xml")

_BACKUP = re.compile(r"db\..+\.xml", re.IGNORECASE)


def databases_in(folder: Entry) -> list[Entry]:
    """Empty unless the folder is a campaign or a module. Raises for an encrypted module."""
    files = [file for name in DATABASES if (file := folder.child(name)) and not file.is_folder]
    readable = list(filter(_is_readable, files))
    if files and not readable and folder.child("definition.xml"):
        raise InputError(FANTASY_GROUNDS_ENCRYPTED)
    return readable


def is_backup(file: Entry) -> bool:
    """Fantasy Grounds copies its database at every session."""
    return bool(_BACKUP.fullmatch(file.name))


def _is_readable(file: Entry) -> bool:
    with suppress(InputError):
        return is_fantasy_grounds(Document(file.label, "", data=file.read_bytes(START_BYTES)))
    return False
