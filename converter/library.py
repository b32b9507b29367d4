"""The library's calls: the same steps as the command's."""

from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_type_hints

from converter.edits.doors import Doors
from converter.errors import UsageError, blame, choices
from converter.model.board import Board
from converter.model.notices import Notice
from converter.model.scene import Scene
from converter.pipeline.conversion import save_rendered
from converter.pipeline.setup import Setup
from converter.pipeline.stages import Stages
from converter.readers import read_scene
from converter.readers.options import Objects, Portals, ReadOptions
from converter.rules.loading import DEFAULT_RULES
from converter.sources import Failed, Found, find_scenes, one_scene
from converter.writers.registry import stem_of, writer_for
from converter.writers.request import Request, WriteOptions

__all__ = ["Board", "Scene", "annotate", "read", "read_all", "write"]

AnyPath = str | PathLike[str]
Options = TypeVar("Options", ReadOptions, WriteOptions)


def read(
    path: AnyPath,
    *,
    format: str | None = None,
    scene: str | None = None,
    level: str | None = None,
    portals: Portals = "window",
    objects: Objects = "wall",
    image: AnyPath | None = None,
) -> Scene:
    """Read one map from a file or a pack. Its format is told from its content unless `format` names one."""
    options = _checked(ReadOptions(format, level, portals, objects, Path(image) if image else None))
    return read_scene(one_scene(Path(path), scene, format), options)


def read_all(path: AnyPath, *, portals: Portals = "window", objects: Objects = "wall") -> Iterator[Scene]:
    """Read each map of a folder, pack or module in turn. A broken one raises when its turn comes."""
    options = _checked(ReadOptions(portals=portals, objects=objects))
    for finding in find_scenes([Path(path)]):
        if isinstance(finding, Failed):
            raise finding.error
        if isinstance(finding, Found):
            yield read_scene(finding.document(), options)


def annotate(
    scene: Scene,
    rules: AnyPath = DEFAULT_RULES,
    *,
    options: Mapping[str, Any] | None = None,
    cell: str | None = None,
    scale: str | None = None,
    doors: Doors = "as-saved",
    tokens: Iterable[str] = (),
    notes: AnyPath | bool = True,
    actors: Iterable[AnyPath] = (),
    repair: bool = True,
    gap: float = Setup.gap_cells,
    undo_enlargement: bool = False,
    players: bool = False,
    maps: Iterable[str] | None = None,
) -> Board:
    """Put a scene on its grid and mark range, reach and cover. The arguments are the command's flags."""
    setup = Setup(
        rules=rules if isinstance(rules, str) else Path(rules),
        options=options or {},
        cell=cell,
        scale=scale,
        doors=doors,
        tokens=_several(tokens),
        notes=notes if isinstance(notes, bool) else Path(notes),
        actors=tuple(map(Path, _several(actors))),
        repair=repair,
        gap_cells=gap,
        undo_enlargement=undo_enlargement,
        players=players,
        maps=None if maps is None else _several(maps),
    )
    setup.check()
    with blame(str(scene.origin.file or "")):
        return Stages(scene, setup).board


def write(
    board: Board | Scene,
    path: AnyPath,
    *,
    to: str | None = None,
    force: bool = False,
    image: AnyPath | None = None,
    walls: Literal["drawn", "mended", "grid"] = "drawn",
    show: Iterable[str] = (),
    layers: Iterable[str] = WriteOptions().layers,
    draw_as: Literal["drawings", "regions"] = "drawings",
    foundry_version: int = 13,
    foundry_path: str | None = None,
    cell_px: int | None = None,
    paper: Literal["a4", "letter"] = "a4",
) -> tuple[Notice, ...]:
    """Write a board in the format that `to` or the path's suffix names. Returns what that format lost.

    A scene is first annotated with the defaults.
    """
    ready = board if isinstance(board, Board) else annotate(board)
    options = WriteOptions(
        image=Path(image) if image else None,
        walls=walls,
        foundry_version=foundry_version,
        foundry_path=foundry_path,
        show=_several(show),
        layers=_several(layers),
        draw_as=draw_as,
        cell_px=cell_px,
        paper=paper,
        players=ready.scene.origin.for_players,
    )
    output = Path(path)
    writer = writer_for(to, output)
    request = Request(ready.scene, ready.rules, lambda: ready, _checked(options).checked(), stem_of(output, writer))
    rendered = writer.render(request)
    save_rendered(rendered, output, force)
    return rendered.warnings


def _several(values: Any) -> tuple[Any, ...]:
    """A lone name or path is a list of one, not of its letters."""
    return (values,) if isinstance(values, str | PathLike) else tuple(values)


def _checked(options: Options) -> Options:
    """Refuse a word that the command's flag would refuse."""
    for name, hint in get_type_hints(type(options)).items():
        allowed, value = get_args(hint), getattr(options, name)
        if allowed and all(isinstance(word, str) for word in allowed) and value not in allowed:
            raise UsageError(f"{name}={value!r} is not allowed; {choices(str(value), allowed)}")
    return options
