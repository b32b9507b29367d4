"""The drawing as a PNG picture."""

from converter import progress
from converter.files.pictures import marked_png
from converter.model.notices import Notice
from converter.writers.png.painter import painted
from converter.writers.request import Rendered, Request
from converter.writers.sheet import cell_px_for, font_warnings, sheet_for


def render(request: Request) -> Rendered:
    warnings: list[Notice] = []
    cell_px = cell_px_for(request.scene, request.options.cell_px, warnings)
    sheet = sheet_for(request, cell_px, cell_px, warnings)
    progress.report("drawing")
    data = marked_png(painted(sheet, cell_px), "drawing")
    return Rendered(data, warnings=(*warnings, *font_warnings(sheet.marks, sheet.title)))
