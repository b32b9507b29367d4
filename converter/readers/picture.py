"""A plain picture: a map with no walls, whose grid has to be given."""

import re
from base64 import b64encode

from converter.errors import InputError
from converter.files.document import Document
from converter.files.pictures import art_in, has_shape
from converter.model.cells import Box
from converter.model.notices import Notice
from converter.model.scene import Origin, Picture, Scene
from converter.options import ReadOptions

_SIZE_IN_NAME = re.compile(r"(?<!\d)([1-9]\d{0,2})\s?[x\u00d7]\s?([1-9]\d{0,2})(?!\d|\s?px)", re.IGNORECASE)
_SMALLEST_CELL_PX = 4  # a size that gives less is in pixels


def read(document: Document, options: ReadOptions) -> Scene:
    """With no size, its longer side is 30 cells until the notes or `--cell` say more."""
    if (art := art_in(document.read_bytes())) is None:
        raise InputError("is not a whole PNG, JPEG or WebP picture; save or copy it again")
    width, height = art.size_px
    size = options.size or _size_in(document.stem, width, height)
    columns, rows = size or (30 * width / max(width, height), 30 * height / max(width, height))
    warnings = []
    if not has_shape(art.size_px, columns, rows):
        message = f"The picture, {width} by {height} px, was stretched to {columns:g} by {rows:g} cells."
        warnings.append(Notice("picture-stretched", message))
    on_disk = document.file if document.data is None else None
    return Scene(
        name=document.stem,
        extent=Box(0, 0, columns, rows),
        source={"format": "picture"},
        scale="assumed",
        pixels_per_cell=width / columns,
        picture=Picture(on_disk.name) if on_disk else Picture(base64=b64encode(art.data).decode()),
        warnings=tuple(warnings),
        origin=Origin(picture_px=(width, height), grid_from="flag" if options.size else size and "name"),
    )


def has_size_in_name(stem: str) -> bool:
    return bool(_SIZE_IN_NAME.search(stem))


def _size_in(stem: str, width: int, height: int) -> tuple[int, int] | None:
    """The first that has the picture's shape, either way round, or else the first."""
    sizes = [(int(columns), int(rows)) for columns, rows in _SIZE_IN_NAME.findall(stem)]
    sizes = [size for size in sizes if max(width, height) / max(size) >= _SMALLEST_CELL_PX]
    fitting = [size for size in (*sizes, *(size[::-1] for size in sizes)) if has_shape((width, height), *size)]
    return next(iter(fitting + sizes), None)
