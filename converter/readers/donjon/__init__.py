"""donjon's random dungeons, as JSON or as tab-separated text. Both are tables of whole cells."""

import numpy as np

from converter.files.document import Document
from converter.files.fields import Fields
from converter.geometry.polygons import shape_of_cells
from converter.model.scene import Box, Scene
from converter.model.units import Length
from converter.readers.donjon.bits import plan_from_json
from converter.readers.donjon.marks import plan_from_tsv
from converter.readers.dungeon import rock_round, walls_round
from converter.readers.options import ReadOptions

_USUAL_CELL_FT = 10


def read(document: Document, options: ReadOptions) -> Scene:
    is_json = document.record is not None or document.text.lstrip().startswith("{")
    top = Fields(document.value if is_json else None)
    plan = plan_from_json(top) if is_json else plan_from_tsv(document.text, top)
    rows, columns = plan.floor.shape
    floor, extent = shape_of_cells(np.argwhere(plan.floor.T)), Box(0, 0, columns, rows)
    return Scene(
        name=top["settings"]["name"].text().strip() or document.stem.removesuffix(" (tsv)"),
        extent=extent,
        source={"format": "donjon"},
        cell=Length(plan.cell_ft or _USUAL_CELL_FT, "ft"),
        scale="stated" if plan.cell_ft else "assumed",
        walls=walls_round(floor, plan.doors),
        areas=rock_round(floor, extent),
        warnings=tuple(top.notices),
    )
