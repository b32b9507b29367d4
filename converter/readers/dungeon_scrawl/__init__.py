"""Dungeon Scrawl's saves: the current zip with its tree of nodes, and the first version's plain JSON."""

from typing import Any

from converter.errors import InputError
from converter.files.archives import is_zip, open_archive
from converter.files.document import Document
from converter.files.fields import Fields
from converter.model.scene import Scene
from converter.readers.dungeon import rock_round, walls_round, whole_cells_round
from converter.readers.dungeon_scrawl.drawing import flattened
from converter.readers.dungeon_scrawl.first_version import drawing_from_layers
from converter.readers.dungeon_scrawl.narrows import pinholes_along_narrows
from converter.readers.dungeon_scrawl.nodes import drawing_from_nodes, pages_of
from converter.readers.options import ReadOptions
from converter.readers.signs import SCRAWL_MEMBER


def read(document: Document, options: ReadOptions) -> Scene:
    top = Fields(_content(document))
    drawing = drawing_from_layers(top) if top["layerController"] else drawing_from_nodes(top)
    floor, inner_walls = flattened(drawing, options, top)
    walls = walls_round(floor, drawing.doors, inner_walls)
    extent = whole_cells_round(walls)
    return Scene(
        name=drawing.name or document.stem,
        extent=extent,
        source={"format": "dungeon-scrawl"},
        scale="assumed",
        walls=walls,
        areas=(*rock_round(floor, extent), *pinholes_along_narrows(floor, extent)),
        lights=drawing.lights,
        warnings=tuple(top.notices),
    )


def split(document: Document) -> list[Document] | None:
    """One document for each page, if there are several."""
    top = Fields(_content(document))
    pages = pages_of(top)
    if len(pages) < 2:
        return None
    nodes, documents = top["state"]["document"]["nodes"].value, []
    for number, (page_id, page) in enumerate(pages.items(), 1):
        name = page["name"].text().strip() or f"{document.stem} {number}"
        alone = nodes | {"document": {"selectedPage": page_id, "children": [page_id]}}
        record = top.value | {"state": {"document": {"nodes": alone}}}
        documents.append(Document(f"{document.label}: {name}", name, document.file, document.root, record=record))
    return documents


def _content(document: Document) -> Any:
    if not is_zip(document.start):
        return document.value
    with open_archive(document) as archive:
        if SCRAWL_MEMBER not in archive:
            raise InputError("is a zip without Dungeon Scrawl's map; leave out --from to have its format found")
        return Document(SCRAWL_MEMBER, SCRAWL_MEMBER, data=archive.read(SCRAWL_MEMBER)).value
