"""A floor's art: found, laid on the map or composed of tiles, and painted over where players must not see it."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from converter.files.pictures import Art
from converter.model.notices import Notice
from converter.model.placement import Tile
from converter.model.scene import Picture, Scene
from converter.model.words import count_of

if TYPE_CHECKING:
    from converter.art.compose import Composition


class FloorArt:
    """Nothing is looked for until it is asked for. Each file that is read is added to `files_read`."""

    def __init__(self, scene: Scene, image: Path | None = None, files_read: list[Path] | None = None) -> None:
        """An `image` takes the place of all the floor's own art."""
        self._scene, self._image, self._picture = scene, image, scene.picture or Picture()
        self._files_read = [] if files_read is None else files_read
        self._compositions: dict[tuple[Tile, ...], Composition] = {}

    @property
    def has_tiles(self) -> bool:
        return bool(self._picture.tiles) and not self._image

    def whole(self, warnings: list[Notice], *, with_hidden: bool = False) -> Art | None:
        """One picture that fills the scene's extent. Only what the GM alone looks at is `with_hidden` tiles."""
        from converter.art.place import laid_on_map

        if not self.has_tiles:
            art = self.main_picture(warnings)
        else:
            art = self._of_tiles(warnings, with_hidden)
            if art is not self._found:  # it was composed, and so is laid on the map and veiled already
                return art
        return art and laid_on_map(self._scene, self._veiled or art)

    def main_picture(self, warnings: list[Notice]) -> Art | None:
        """The one that `Picture.path` names, not yet laid on the map, less what players must not see."""
        if isinstance(self._found, Notice):
            warnings.append(self._found)
            return None
        return self._veiled or self._found

    def draws(self, path: str) -> bool:
        """Whether the tiles at this path are in `whole`, or else covered there by others."""
        return self.has_tiles and path not in self._composition(with_hidden=False).left_out

    @property
    def is_veiled(self) -> bool:
        """Whether the source's pictures show a secret, so that an output has to carry ours in their place."""
        main_picture_is_secret = self._without_secret_tiles.path != self._picture.path
        if not (self._scene.veil or main_picture_is_secret):
            return False
        return isinstance(self._found, Art) or (self.has_tiles and bool(self._composition(with_hidden=False).art))

    @property
    def picture_to_name(self) -> Picture | None:
        """As much of `Scene.picture` as an output may name. Reading it again would bring back what is veiled."""
        scene, picture = self._scene, self._without_secret_tiles
        if scene.veil and isinstance(self._found, Art):
            return None
        if scene.veil and picture.tiles:
            from converter.art.veil import unveiled_tiles

            picture = picture.with_tiles(unveiled_tiles(picture, scene.veil), scene.extent)
        return picture if any(picture) else None

    @property
    def size_so_far_px(self) -> tuple[int, int]:
        """Of the main picture, if it has been found."""
        found = vars(self).get("_found")
        return found.size_px if isinstance(found, Art) else (0, 0)

    @cached_property
    def _without_secret_tiles(self) -> Picture:
        """For players, less the hidden tiles and those of any lower floor that they may not see the whole of."""
        scene, picture = self._scene, self._picture
        if not (scene.origin.for_players and picture.tiles):
            return picture
        open_floors = {"", *(floor.floor for floor in scene.other_floors if not floor.veil)}
        tiles = [tile for tile in picture.tiles if not tile.hidden and tile.floor in open_floors]
        if all(tile.path != picture.path for tile in tiles):
            picture = Picture(colour=picture.colour)
        return picture.with_tiles(tiles, scene.extent)

    def _of_tiles(self, warnings: list[Notice], with_hidden: bool) -> Art | None:
        for_players = self._scene.origin.for_players
        composition = self._composition(with_hidden=with_hidden and not for_players)
        warnings += [self._found] if isinstance(self._found, Notice) else []
        warnings += composition.warnings
        hidden = sum(tile.hidden for tile in self._picture.tiles)
        if hidden and composition.art and not (with_hidden or for_players):
            message = f"The art is as the players see it, without {count_of(hidden, 'hidden tile')}."
            warnings.append(Notice("lost-hidden-tiles", message))
        return composition.art

    def _composition(self, *, with_hidden: bool) -> "Composition":
        from converter.art.compose import composed

        scene = self._scene
        tiles = tuple(tile for tile in self._picture.tiles if with_hidden or not tile.hidden)
        if scene.origin.for_players:  # the secrets of a floor that is not here are not known
            floors = {"", *(floor.floor for floor in scene.other_floors)}
            tiles = tuple(tile for tile in tiles if tile.floor in floors)
        if tiles not in self._compositions:
            self._compositions[tiles] = composed(scene, tiles, self._found if isinstance(self._found, Art) else None)
            self._files_read += self._compositions[tiles].files
        return self._compositions[tiles]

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
