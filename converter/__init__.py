"""vttgrid: put tabletop maps on a grid, with range, reach and cover.

    scene = converter.read("map.dd2vtt")
    board = converter.annotate(scene, "genesys", tokens=["Ash@F7"])
    converter.write(board, "map.board.json")

The names in `__all__` are the library. The modules beneath may change in any release.
"""

from typing import TYPE_CHECKING, Any

from converter.errors import InputError, OutputError, UsageError, VttgridError

if TYPE_CHECKING:
    from converter.library import Board, Encounter, Scene, annotate, read, read_all, trace, write

__version__ = "2.0.0"
__all__ = [
    "Board",
    "Encounter",
    "InputError",
    "OutputError",
    "Scene",
    "UsageError",
    "VttgridError",
    "annotate",
    "read",
    "read_all",
    "trace",
    "write",
]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command's help is instant.
    if name in __all__:
        from converter import library

        return getattr(library, name)
    raise AttributeError(f"module 'converter' has no attribute '{name}'")
