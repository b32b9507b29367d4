"""What a search of the user's sources comes upon."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from converter.errors import InputError
from converter.files.document import Document


@dataclass(frozen=True, eq=False)
class Found:
    """A scene. Keep it only as long as it is needed, since it may hold the scene's whole content."""

    label: str  # how messages name it: the file, and the scene's name if the file holds several
    name: str  # the scene's own name, or else its file's
    id: str  # Foundry's id, or nothing
    stem: str  # what to name an output after; not yet safe as a file's name
    folders: tuple[str, ...]  # where it lies below the source that the user named
    file: Path  # the file, pack or zip that holds it
    holder: str  # the same for a message, with the path inside a zip
    searched_for: bool  # it lay in a folder, pack or zip, and was not itself named
    document: Callable[[], Document]


class PassedOver(NamedTuple):
    """Something in a folder or zip that is not a map."""

    label: str
    reason: str


class Failed(NamedTuple):
    """A source, or a map or pack inside one, that cannot be read."""

    label: str
    error: InputError


Finding = Found | PassedOver | Failed
