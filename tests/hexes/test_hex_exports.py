"""Foundry's own hexes, in and out, and what the other formats make of a hex board."""

import json
import math
from io import BytesIO

import pytest
import shapely
from pypdf import PdfReader

import converter
from converter.pictures.terminal import preview_lines
from tests.reference.grid import PlainGrid
from tests.support import CORPUS, FIXTURES, board_of, codes, foundry, needs_corpus, plan, scene_of, token
from tests.writers.exporting import ends, read_back, rendered, steps, wall, warned, written

LINE = math.sqrt(3) / 2
KEEP = {"grid": "source"}
every_type = pytest.mark.parametrize("grid_type", [2, 3, 4, 5])
old_and_new = pytest.mark.parametrize("is_legacy", [False, True])


def centre_px(grid_type, flat_px, line, place):
    """Of one of Foundry's hexes, counted from the canvas's corner."""
    along, across = (place + (line % 2 == (grid_type in (2, 4))) / 2) * flat_px, (line + 2 / 3) * LINE * flat_px
    return (along, across) if grid_type < 4 else (across, along)


def snapped(name, grid_type, flat_px, line, place):
    (x, y), box = centre_px(grid_type, flat_px, line, place), (flat_px, flat_px / LINE)[:: 1 if grid_type < 4 else -1]
    return {"name": name, "x": round(x - box[0] / 2), "y": round(y - box[1] / 2), "width": 1, "height": 1}


def hex_scene(grid_type, is_legacy=False, **more):
    """With a token on an odd line, and one three steps from it on an even one."""
    flat_px = 100 * LINE if is_legacy else 100
    tokens = [snapped("Odd", grid_type, flat_px, 5, 6), snapped("Even", grid_type, flat_px, 8, 6)]
    scene = foundry(12, 11, padding=0.25, background={"src": None, "offsetX": 17, "offsetY": -8}, tokens=tokens)
    scene["grid"]["type"] = grid_type
    return scene | {"flags": {"core": {"legacyHex": is_legacy}}, "walls": [wall(1, 400, 400, 1300, 1250)]} | more


def cells_off_foundrys_hexes(record, entry):
    """How far a written token's middle is from the nearest centre."""
    grid_type, flat_px = record["grid"]["type"], record["grid"]["size"]
    flat_px *= LINE if record["flags"].get("core", {}).get("legacyHex") else 1
    others = (snapped("", grid_type, flat_px, line, place) for line in range(40) for place in range(40))
    return min(math.dist((entry["x"], entry["y"]), (other["x"], other["y"])) for other in others) / flat_px


@every_type
@old_and_new
@pytest.mark.parametrize("padding", [0, 0.25])
def test_each_token_is_on_its_own_hex(grid_type, is_legacy, padding):
    source = hex_scene(grid_type, is_legacy, padding=padding)
    board, squares = board_of(source), board_of(source, grid="square")
    assert board["grid"]["shape"] == ("hex-rows" if grid_type < 4 else "hex-columns")
    assert token(board, "Odd")["targets"][0]["distance"] == 3
    for placed, drawn in zip(board["tokens"], board["scene"]["tokens"], strict=True):
        assert math.dist(PlainGrid(board).centre(placed["cell"]), drawn["at"]) < 0.01
    assert "hex-grid" not in codes(board)
    assert (squares["version"], squares["scene"]["tokens"]) == (1, board["scene"]["tokens"])
    assert written(source, setup={"grid": "square"})["grid"]["type"] == 1
    assert written(source, players=True)["grid"]["type"] == grid_type


@every_type
def test_no_hex_of_the_map_is_left_out_and_no_line_is_spare(grid_type):
    board = board_of(hex_scene(grid_type), **KEEP)
    plain, (columns, rows) = PlainGrid(board), (board["grid"][key] for key in ("columns", "rows"))
    on_map = [(column, row) for column in range(-3, 30) for row in range(-3, 30) if plain.is_on_map((column, row))]
    assert [(min(values), max(values)) for values in zip(*on_map, strict=True)] == [(0, columns - 1), (0, rows - 1)]


def test_a_token_on_a_half_hex_at_the_edge_is_on_the_board():
    entry = snapped("Edge", 2, 101, 2, 0) | {"x": -51}
    board = board_of(hex_scene(2, padding=0, background={}, tokens=[entry], grid={"type": 2, "size": 101}), **KEEP)
    assert (token(board, "Edge")["cell"], board["grid"]["shifted"]) == ([0, 2], "odd")


def test_kept_hexes_are_not_split_for_a_game_of_five_feet():
    board = board_of(hex_scene(2, grid={"type": 2, "size": 100, "distance": 10, "units": "ft"}), "dnd5e", **KEEP)
    assert (token(board, "Odd")["targets"][0]["distance"], "cell-not-a-square" in codes(board)) == (30, True)


def test_terrain_painted_by_hex_lies_on_those_hexes():
    painted = {"TerrainLayer": {"costGrid": {"5": {"6": {"multiple": 2}}}}}
    board = board_of(hex_scene(2, flags=painted), **KEEP)
    column, row = token(board, "Odd")["cell"]
    assert ("".join(board["terrain"]).count("~"), board["terrain"][row][column]) == (1, "~")


@every_type
@old_and_new
def test_foundry_to_foundry_keeps_the_grid_and_moves_nothing(grid_type, is_legacy):
    source = hex_scene(grid_type, is_legacy)
    result = rendered(source, "foundry", setup=KEEP)
    record = json.loads(result.data)
    assert all(record[key] == source[key] for key in ("grid", "width", "height", "padding", "walls", "background"))
    assert record["flags"]["core"] == {"legacyHex": is_legacy}
    assert [(one["x"], one["y"]) for one in record["tokens"]] == [(one["x"], one["y"]) for one in source["tokens"]]
    assert not warned(result)


@every_type
@old_and_new
@pytest.mark.parametrize(
    "how", [{"cell_px": 140}, {"players": True, "reveal": "all"}, {"foundry_version": 14}, {"padding": 0.33}, {}]
)
def test_tokens_stay_on_their_hexes_when_the_canvas_is_made_anew(grid_type, is_legacy, how):
    source = hex_scene(grid_type, is_legacy, padding=how.get("padding", 0.25))
    options = {key: value for key, value in how.items() if key not in ("padding", "reveal")}
    setup = KEEP | {"reveal": how.get("reveal")}
    record = written(source if how else board_of(source, **KEEP), setup=setup, **options)
    assert record["grid"]["type"] == grid_type
    assert max(cells_off_foundrys_hexes(record, entry) for entry in record["tokens"]) < 0.025
    for new, old in zip(scene_of(record).tokens, scene_of(source).tokens, strict=True):
        assert math.dist(new.at, old.at) < 0.05  # on the picture


@pytest.mark.parametrize(("shape", "grid_type"), [("hex-rows", 3), ("hex-columns", 5)])
@pytest.mark.parametrize("name", ["ford.yaml", "guardhouse.json", "crypt.dd2vtt"])
def test_new_hexes_become_foundrys(shape, grid_type, name, tmp_path):
    setup = {"grid": shape, "tokens": ["New@D4"]}
    scene = converter.read(FIXTURES / name)
    result = rendered(scene, "foundry", setup=setup)
    record, board = json.loads(result.data), converter.annotate(scene, **setup)
    assert record["grid"]["type"] == grid_type
    assert cells_off_foundrys_hexes(record, record["tokens"][-1]) < 0.02
    back = converter.annotate(read_back(result, "foundry", tmp_path), **KEEP).tokens[-1]
    assert back.centre == pytest.approx(board.tokens[-1].centre, abs=0.01)
    assert record["flags"]["vttgrid"]["grid"]["hex_origin"] == list(board.scene.hexes.origin)


def test_other_hexes_replace_a_scenes_own():
    for setup in ({"grid": "hex-columns"}, {"grid": "source", "cell": "10ft"}):
        result = rendered(hex_scene(2, True), "foundry", setup=setup | {"tokens": ["New@B2"]})
        record = json.loads(result.data)
        assert cells_off_foundrys_hexes(record, record["tokens"][-1]) < 0.02


@pytest.mark.parametrize(("version", "key"), [(12, "hexagonalShape"), (13, "shape")])
def test_a_token_that_lies_the_other_way_round_has_foundrys_second_shape(version, key):
    figures = [
        {"name": name, "at": [x, (2 + 2 / 3 + y) * LINE], "base": 2} for name, x, y in (("A", 3, 0.5), ("B", 7, -0.5))
    ]
    record = written(plan(10, 6, figures=figures), setup={"grid": "hex-rows"}, foundry_version=version)
    assert [entry.get(key) for entry in record["tokens"]] == [0, 1]


@every_type
@pytest.mark.parametrize("kind", ["drawings", "regions"])
def test_drawings_and_regions_follow_the_hexes(grid_type, kind):
    record = written(hex_scene(grid_type, walls=[]), setup=KEEP, show=("Odd",), layers=("bands",), draw_as=kind)
    entry = next(one for one in record[kind] if one.get("name", one.get("text")) == "Odd: engaged")
    points = (entry["shape"] if kind == "drawings" else entry["shapes"][0])["points"]
    shape = shapely.Polygon(
        [(entry.get("x", 0) + x, entry.get("y", 0) + y) for x, y in zip(points[::2], points[1::2], strict=True)]
    )
    assert shape.area == pytest.approx(7 * LINE * 100**2, rel=1e-4)
    assert shape.centroid.coords[0] == pytest.approx(centre_px(grid_type, 100, 5, 6), abs=0.01)


@pytest.mark.parametrize("shape", ["hex-rows", "hex-columns"])
def test_walls_on_hex_edges_give_the_same_steps_and_still_reach_the_maps_edge(shape):
    source = plan(7, 7, [[[0, 1.2], [7, 5.9]], [[1.3, 0], [5.2, 7]]])
    board = converter.annotate(scene_of(source), grid=shape)
    record = written(source, setup={"grid": shape}, walls="grid")
    back = converter.annotate(scene_of(record), grid=shape).scene
    assert steps(back) == board.steps.tolist()
    lines = [*(shapely.LineString(one[:2]) for one in back.walls), shapely.box(0, 0, 7, 7).exterior]
    assert sum(face.area > 3 for face in shapely.polygonize([shapely.union_all(lines)]).geoms) == 4


@pytest.mark.parametrize("to", ["uvtt", "inch"])
def test_a_format_of_squares_keeps_the_walls_and_says_what_it_lost(to, tmp_path):
    scene = converter.read(FIXTURES / "crypt.dd2vtt")
    hexes, squares = (rendered(scene, to, setup={"grid": grid}) for grid in ("hex-rows", "square"))
    assert (hexes.data, hexes.beside) == (squares.data, squares.beside)
    assert set(warned(hexes)) - set(warned(squares)) == {"lost-hexes"}
    assert ends(read_back(hexes, to, tmp_path))


def test_the_mat_and_the_terminal_show_hexes():
    source = plan(6, 4, figures=[{"name": "Ash", "at": [2, 1.4]}])
    mat = PdfReader(BytesIO(rendered(source, "pdf", setup={"grid": "hex-rows"}).data))
    assert "6 by 4 inches at an inch a hex" in " ".join(mat.pages[0].extract_text().split())
    lines = preview_lines(converter.annotate(scene_of(source), grid="hex-rows"))
    assert [line for line in lines if line[:1].isdigit()][:2] == [
        "1   .   .   .   .   .   .",
        "2     .   A   .   .   .",
    ]


@needs_corpus
@pytest.mark.parametrize(("name", "least"), [("v10-lancer-hex.db", 400), ("v08-t2k-hex.db", 25)])
def test_real_tokens_that_foundry_snapped_are_on_our_hexes(name, least):
    offsets = []
    for scene in converter.read_all(CORPUS / "foundry" / name):
        grid = converter.Encounter(scene, **KEEP).scene.grid
        if scene.source.grid.startswith("hex") and scene.name != "Fleet exercise 74-14":  # its ships are not snapped
            offsets += [math.dist(grid.centre(grid.cell_at(one.at)), one.at) for one in scene.tokens if one.size <= 1]
    assert sum(offset < 0.1 for offset in offsets) >= max(least, 0.97 * len(offsets))
