"""The library's calls: the same steps as the command's."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from converter.edits.doors import Doors
from converter.files.document import Document
from converter.model.board import Board
from converter.model.notices import Notice
from converter.model.scene import Scene
from converter.pipeline.conversion import save_rendered
from converter.pipeline.setup import Setup
from converter.pipeline.stages import Stages
from converter.readers import read_scene
from converter.readers.options import ReadOptions
from converter.rules.loading import DEFAULT_RULES
from converter.writers.registry import stem_of, writer_for
from converter.writers.request import Request, WriteOptions

__all__ = ["Board", "Scene", "annotate", "read", "write"]

AnyPath = str | PathLike[str]


def read(
    path: AnyPath,
    *,
    format: str | None = None,
    level: str | None = None,
    portals: Literal["window", "open-door", "door"] = "window",
    objects: Literal["wall", "curtain", "window", "ignore"] = "wall",
) -> Scene:
    """Read a map. Its format is told from its content unless `format` names one."""
    return read_scene(Document.at(Path(path)), ReadOptions(format, level, portals, objects))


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
        tokens=tuple(tokens),
        notes=notes if isinstance(notes, bool) else Path(notes),
        actors=tuple(map(Path, actors)),
        repair=repair,
        gap_cells=gap,
        undo_enlargement=undo_enlargement,
        players=players,
        maps=None if maps is None else tuple(maps),
    )
    setup.check()
    return Stages(scene, setup).board


def write(board: Board, path: AnyPath, *, to: str | None = None, force: bool = False) -> tuple[Notice, ...]:
    """Write a board, in the format that `to` or the path's suffix names. Returns what the format lost."""
    output = Path(path)
    writer, origin = writer_for(to, output), board.scene.origin
    rendered = writer.render(Request(board.scene, board.rules, lambda: board, WriteOptions(), stem_of(output, writer)))
    save_rendered(rendered, output, force, filter(None, [origin.file, *origin.also_read]))
    return rendered.warnings
