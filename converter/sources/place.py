"""Where a search has got to."""

from pathlib import Path
from typing import NamedTuple

from converter.sources.actors import Actors


class Place(NamedTuple):
    root: Path  # pictures are looked for under this folder or in this zip
    actors: Actors
    named: bool = True  # the user named this very file, so it must be a map
    folders: tuple[str, ...] = ()  # the way down from the source that the user named
    zipped: bool = False
    in_package: bool = False  # among a module's or world's loose files

    def inside(self, name: str) -> "Place":
        """The place of whatever a folder, pack or zip of that name holds."""
        return self._replace(named=False, folders=self.folders if self.named else (*self.folders, name))
