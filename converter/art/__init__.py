"""A floor's art: found, laid on the map, and painted over where players must not see it."""

from functools import cached_property
from pathlib import Path

from converter.files.pictures import Art
from converter.model.notices import Notice
from converter.model.scene import Scene


class FloorArt:
    """Nothing is looked for until it is asked for. Each file that is read is added to `files_read`."""

    def __init__(self, scene: Scene, image: Path | None = None, files_read: list[Path] | None = None) -> None:
        self._scene, self._image = scene, image
        self._files_read = [] if files_read is None else files_read

    def whole(self, warnings: list[Notice], *, with_hidden: bool = False) -> Art | None:
        """One picture that fills the scene's extent. Only what the GM alone looks at is `with_hidden` tiles."""
        from converter.art.place import laid_on_map

        art = self.main_picture(warnings)
        return art and laid_on_map(self._scene, art)

    def main_picture(self, warnings: list[Notice]) -> Art | None:
        """The one that `Picture.path` names, not yet laid on the map, less what players must not see."""
        if isinstance(self._found, Notice):
            warnings.append(self._found)
            return None
        return self._veiled or self._found

    @property
    def is_veiled(self) -> bool:
        """Whether the source's picture shows a secret, so that no output may name it."""
        return bool(self._scene.veil) and isinstance(self._found, Art)

    @property
    def size_so_far_px(self) -> tuple[int, int]:
        """Of the main picture, if it has been found."""
        found = vars(self).get("_found")
        return found.size_px if isinstance(found, Art) else (0, 0)

    @cached_property
    def _found(self) -> Art | Notice | None:
        from converter.art.find import find_art

        found = find_art(self._scene, self._image)
        if isinstance(found, Art) and found.file:
            self._files_read.append(found.file)
        return found

    @cached_property
    def _veiled(self) -> Art | None:
        from converter.art.veil import veiled

        return veiled(self._scene, self._found) if self._scene.veil and isinstance(self._found, Art) else None
