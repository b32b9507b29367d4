"""A scene from any VTT stays on its own hexes, and notes that count on squares stay where they were."""

import json
import math

import pytest

import converter
from converter.model.hex_grid import LINE_SPACING
from tests.hexes.test_hex_exports import hex_scene
from tests.support import FAULTS, FIXTURES, board_of, codes, run, saved, scene_of
from tests.workbench.driving import bench_on
from tests.writers.exporting import picture, read_back, rendered, written

MARSH = FAULTS / "r20-hex.json"


def off_centre(scene):
    return [math.dist(scene.grid.centre(scene.grid.cell_at(one.at)), one.at) for one in scene.tokens]


def test_roll20s_hexes_are_counted_and_called_hexes():
    answer = json.loads(run("measure", MARSH, "Ash", "Orc", "--rules", "fabula", "--json").stdout)
    assert (answer["distance"], answer["rules"]["distance_unit"], answer["rules"]["movement_unit"]) == (
        20,
        "hexes",
        "hexes",
    )
    assert "square" not in run("measure", MARSH, "Ash", "B1", "--rules", "fabula").stdout
    assert written(converter.read(MARSH), players=True)["grid"]["type"] in (2, 3)


@pytest.mark.parametrize("increment", [1, 0.5])
@pytest.mark.parametrize(
    ("grid_type", "steps_px", "first_px"),
    [
        ("hex", (75.1986, 66.9658), (37.5, 44)),
        ("hexr", (69.5851, 79.6888), (47, 40.5)),
        ("hex", (70, 60.6218), (35, 40.4145)),
        ("hexr", (60.6218, 70), (40.4145, 35)),
    ],
)
def test_tokens_of_either_roll20_engine_stand_on_their_hexes(grid_type, steps_px, first_px, increment):
    def graphic(column, row):
        shift = (row % 2 / 2, 0) if grid_type == "hex" else (0, column % 2 / 2)
        x, y = ((first_px[axis] + ((column, row)[axis] + shift[axis]) * steps_px[axis]) * increment for axis in (0, 1))
        return {"name": "A", "layer": "objects", "left": x, "top": y, "width": 70 * increment, "height": 70 * increment}

    page = {"width": 30, "height": 30, "snapping_increment": increment, "grid_type": grid_type}
    scene = scene_of(page | {"graphics": [graphic(2, 2), graphic(21, 17)]})
    along, across = (19.5, 15) if grid_type == "hex" else (15.5, 19)
    apart = math.dist(*(one.at for one in scene.tokens))
    assert max(off_centre(scene)) < 0.01 and apart == pytest.approx(math.hypot(along, across * LINE_SPACING), abs=0.01)


def test_a_fantasy_grounds_offset_is_the_bottom_point_of_a_hex(tmp_path):
    (tmp_path / "a.png").write_bytes(picture(1000, 800))
    xml = "<root><gridsize>100,100</gridsize><gridtype>hexrow</gridtype><gridoffset>30,-20</gridoffset></root>"
    scene, centre = converter.read(saved(tmp_path / "a.xml", xml)), (5.3, 3.8 - 1 / math.sqrt(3))
    assert scene.grid.centre(scene.grid.cell_at(centre)) == pytest.approx(centre)
    assert converter.annotate(scene, grid="square").scene.extent == pytest.approx((-0.3, 0.2, 9.7, 8.2))


@pytest.mark.parametrize("grid", ["hex-rows", "hex-columns"])
def test_fantasy_grounds_gets_the_hexes(grid, tmp_path):
    scene = converter.annotate(converter.read(FIXTURES / "crypt.dd2vtt"), grid=grid).scene
    back = read_back(rendered(scene, "fantasy-grounds"), "fantasy-grounds", tmp_path)
    for centre in map(scene.grid.centre, [(1, 1), (2, 1), (1, 2), (5, 4)]):
        assert back.grid.centre(back.grid.cell_at(centre)) == pytest.approx(centre, abs=1e-4)


@pytest.mark.parametrize("heading", ["", "grid: square\n"])
@pytest.mark.parametrize("source", [hex_scene(3), json.loads(MARSH.read_text())], ids=["foundry", "roll20"])
def test_notes_that_count_on_squares_keep_their_places_on_the_map(source, heading, tmp_path):
    notes = saved(tmp_path / "notes.yaml", heading + "tokens: {Wolf: {at: J5}}\nwalls: [{points: [[8, 1], [9, 5]]}]")

    def shares_of_the_map(board):
        scene = board["scene"]
        points = scene["tokens"][-1]["at"], scene["walls"][-1]["a"], scene["walls"][-1]["b"]
        return [point[axis] / scene["extent"][axis + 2] for point in points for axis in (0, 1)]

    on_hexes, on_squares = board_of(source, notes=notes), board_of(source, notes=notes, grid="square")
    assert (on_hexes["version"], on_squares["scene"]["tokens"][-1]["at"]) == (2, [9.5, 4.5])
    assert shares_of_the_map(on_hexes) == pytest.approx(shares_of_the_map(on_squares))
    assert ("notes-grid-guessed" in codes(on_hexes)) == (not heading)


@pytest.mark.parametrize("earlier", ["", "tokens: {Wolf: {at: J5}}"])
def test_the_workbench_puts_a_token_on_its_hex_and_moves_no_other(earlier, tmp_path):
    saved(tmp_path / "a.notes.yaml", earlier)
    bench = bench_on(saved(tmp_path / "a.json", hex_scene(2)))
    before = bench.encounter().scene
    bench.change("add_tokens", name="Rat", number=1, at=before.grid.centre((3, 7)), snaps=True, side="hostile", size=1)
    *others, rat = converter.annotate(converter.read(tmp_path / "a.json")).scene.tokens
    assert tuple(others) == before.tokens and rat.at == pytest.approx(before.grid.centre((3, 7)))
    assert ("at: D8" in bench.notes.document.text) == (not earlier)


def test_a_fantasy_grounds_map_has_its_scale_and_counts_its_tokens():
    scene = converter.read(FAULTS / "fg-scale")
    assert converter.Encounter(scene, "dnd5e", cell="10ft").measure("A1", "E1")["distance"] == 40
    assert (scene.cell, scene.scale) == ((10, "ft"), "stated") and "1 token" in scene.warnings[-1].message
