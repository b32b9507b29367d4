"""Where a search has got to."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from converter.sources.actors import Actors


@dataclass(frozen=True)
class Place:
    root: Path  # pictures are looked for under this folder or in this zip
    named: bool = True  # the user named this very file, so it must be a map
    folders: tuple[str, ...] = ()  # the way down from the source that the user named
    zipped: bool = False
    in_package: bool = False  # among a module's or world's loose files
    actors: Actors = field(default_factory=Actors)

    def inside(self, name: str) -> "Place":
        """The place of whatever a folder, pack or zip of that name holds."""
        return replace(self, named=False, folders=self.folders if self.named else (*self.folders, name))
