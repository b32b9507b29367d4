"""The mat: the map at table scale, tiled over pages, after a page that shows how they fit."""

from converter import limits, progress
from converter.drawing.drawing import Drawing
from converter.drawing.marks import Layer
from converter.drawing.viewers import viewers_of
from converter.model.board import RulesInForce
from converter.model.notices import Notice
from converter.model.scene import Scene
from converter.model.units import TABLE_INCH_FT
from converter.model.words import count_of, plain
from converter.writers.backdrop import find_backdrop
from converter.writers.pdf.mat import Mat
from converter.writers.pdf.tiling import Tiling, tiling_for
from converter.writers.request import Rendered, Request
from converter.writers.sheet import font_warnings, marks_of

_MANY_PAGES = 50
_MOST_PAGES = 400
_ART_PX_PER_INCH = 150
_HOW_TO_JOIN = (
    "Print at 100% (actual size) and check the ruler. Cut off each page's left and top margins, "
    "and lay its cut edges on the dashed lines of the pages to its left and above it."
)


def render(request: Request) -> Rendered:
    scene, options = request.scene, request.options
    inches_per_cell, scale_words = _scale(scene, request.rules)
    tiling = tiling_for(scene.columns * inches_per_cell, scene.rows * inches_per_cell, options.paper)
    warnings = _page_warnings(tiling)
    cell_px = _ART_PX_PER_INCH * inches_per_cell
    backdrop = find_backdrop(request, cell_px, warnings)
    layers = _layers(request, cell_px, bool(backdrop))
    mat = Mat(scene.name, tiling, inches_per_cell, backdrop, layers)
    size = f"{plain(tiling.mat[0], 1)} by {plain(tiling.mat[1], 1)} inches at {scale_words}"
    summary = f"The mat is {size}, on {count_of(tiling.pages, 'page')} of {options.paper.capitalize()}."
    mat.add_plan(scene.board_box, [summary, _HOW_TO_JOIN])
    for tile in progress.counted("drawing pages", tiling.tiles()):
        mat.add_tile(tile)
    warnings += font_warnings(marks_of(layers), scene.name)
    return Rendered(mat.painter.finished(), warnings=tuple(warnings), advice=(summary, *_advice(scene)))


def _advice(scene: Scene) -> list[str]:
    has_secrets = any(wall.kind == "secret-door" for wall in scene.walls) or any(one.hidden for one in scene.tokens)
    secrets = ["It shows secret doors and hidden tokens; --players leaves them out."] if has_secrets else []
    return ["Print it at 100% (actual size).", *secrets]


def _scale(scene: Scene, rules: RulesInForce) -> tuple[float, str]:
    """A cell's size in inches, and the scale in words. A game played with a ruler has a scale of its own."""
    if rules.distance_unit == "inches":
        return scene.cell_ft / TABLE_INCH_FT, f"an inch to {plain(TABLE_INCH_FT)} ft"
    return 1, "an inch a square"


def _page_warnings(tiling: Tiling) -> list[Notice]:
    limits.enforce(tiling.pages, _MOST_PAGES, "pages as a mat", "--to png gives one picture")
    if tiling.pages <= _MANY_PAGES:
        return []
    return [Notice("many-pages", f"The mat takes {tiling.pages} pages; its first page shows which you need.")]


def _layers(request: Request, cell_px: float, over_art: bool) -> list[Layer]:
    """A mat is for playing on, so it has no warnings, no Vantage, and a token's view only when one is asked for."""
    board, options = request.board(), request.options
    viewers = viewers_of(board, options.show) if options.show else []
    with_moves = "moves" in options.layers
    drawing = Drawing(board, cell_px, over_art=over_art, with_moves=with_moves, with_vantage=bool(viewers))
    return drawing.stacked(drawing.view(viewers, options.layers))
