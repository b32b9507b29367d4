"""The library's calls: the same steps as the command's. Their keywords are the fields of `converter.options`."""

from collections.abc import Iterator
from typing import Any

from converter.encounter import Encounter
from converter.encounter.arguments import PATH, SCENE, TEXT, Kind, checked
from converter.errors import OutputError
from converter.model.board import Board
from converter.model.notices import Notice
from converter.model.scene import Scene
from converter.options import AnyPath, BoardOptions, ReadOptions, WriteOptions, file_path, with_keywords
from converter.outputs.single import write_file
from converter.readers import read_scene
from converter.sources import find_scenes, one_scene
from converter.sources.found import Failed, Found

__all__ = ["Board", "Encounter", "Scene", "annotate", "read", "read_all", "trace", "write"]


@checked(path=PATH)
@with_keywords(ReadOptions)
def read(path: AnyPath, **options: Any) -> Scene:
    """Read one map from a file or a pack. Its format is told from its content unless `format` names one."""
    reading = ReadOptions(**options)
    return read_scene(one_scene(file_path(path), reading.scene, reading.format), reading)


@checked(path=PATH)
@with_keywords(ReadOptions)
def read_all(path: AnyPath, **options: Any) -> Iterator[Scene]:
    """Read each map of a folder, pack or module in turn. A broken one raises when its turn comes."""
    reading = ReadOptions(**options)
    for discovery in find_scenes([file_path(path)], reading.scene, reading.format):
        if isinstance(discovery, Failed):
            raise discovery.error
        if isinstance(discovery, Found):
            yield read_scene(discovery.document(), reading)


@checked(path=PATH, cell=TEXT, save=Kind(bool, "True or False"))
def trace(path: AnyPath, *, cell: str | None = None, size: Any = None, save: bool = False) -> dict[str, Any]:
    """The grid and the walls of a picture, as `vttgrid trace --json` prints them. `save` adds them to its notes."""
    from converter.outputs.trace import PictureTrace

    traced = PictureTrace(file_path(path), cell, ReadOptions(size=size))
    if save:
        traced.save()
    return traced.as_json()


@checked(scene=SCENE)
@with_keywords(BoardOptions)
def annotate(scene: Scene, rules: AnyPath | None = None, **options: Any) -> Board:
    """Put a scene on its grid and mark range, reach and cover."""
    return Encounter(scene, rules, **options).board()


@checked(board=Kind(Board | Scene, "a Board or a Scene"), path=PATH)
@with_keywords(WriteOptions)
def write(board: Board | Scene, path: AnyPath, **options: Any) -> tuple[Notice, ...]:
    """Write a board in the format that `to` or the path's suffix names. Returns what that format lost.

    A scene is annotated with the defaults, as far as the format needs.
    """
    return write_file(board, file_path(path, OutputError), WriteOptions(**options))
