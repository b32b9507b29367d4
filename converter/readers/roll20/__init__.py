"""Roll20 pages, as the R20Exporter and betteR20 browser extensions save them."""

from converter.errors import InputError
from converter.files.document import Document
from converter.model.scene import Scene
from converter.readers.decorations import note_decorations
from converter.readers.options import ReadOptions
from converter.readers.roll20.campaign import pages_in, split
from converter.readers.roll20.graphics import is_light, is_token, read_lights, read_tokens
from converter.readers.roll20.page import page_of
from converter.readers.roll20.walls import read_openings, read_walls

__all__ = ["read", "split"]


def read(document: Document, options: ReadOptions) -> Scene:
    pages = pages_in(document)
    if len(pages) > 1:
        raise InputError(f"holds {len(pages)} pages; pick one with --scene, or convert them all into a folder")
    top = pages[0]
    page = page_of(top)
    graphics = list(top["graphics"])
    note_decorations(
        top,
        {
            "picture": sum(not (is_token(graphic, page) or is_light(graphic)) for graphic in graphics),
            "drawing": sum(path["layer"].value != "walls" for path in top["paths"]),
            "label": len([*top["texts"], *top["text"]]),
        },
    )
    return Scene(
        name=page.name or document.stem,
        extent=page.extent,
        source={"format": "roll20", "grid": page.grid},
        cell=page.cell,
        scale="stated" if page.scale_stated else "assumed",
        pixels_per_cell=page.cell_px,
        walls=(*read_walls(top, page), *read_openings(top, page)),
        lights=tuple(read_lights(graphics, page)),
        tokens=tuple(read_tokens(graphics, page)),
        warnings=tuple(top.notices),
    )
