"""Finding the grid that is printed on a picture."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from converter.edits.cell_size import with_picture_grid
from converter.library import read
from converter.model.origin import PlainPicture
from converter.tracing import printed_grid
from converter.tracing.grid import find_grid
from tests.tracing.printed import as_jpeg, dungeon, ground, hex_centres, hexes, plan, squares

GROUND = ground()
PAPER = Image.new("RGB", GROUND.size, "ivory")


def assert_sure_of(image, cell, corner=(0, 0), within_px=1.0):
    """Every line found, right across the picture, is so near a drawn one."""
    found = find_grid(as_jpeg(image))
    assert found.sure and found.shape is None
    assert found.cell_px == pytest.approx(cell, rel=0.01)
    for ours, theirs, side in zip(found.corner_px, corner, image.size, strict=True):
        lines = np.arange(ours, side, found.cell_px)
        assert np.abs((lines - theirs + cell / 2) % cell - cell / 2).max() < within_px


def is_sure(image, cell=None):
    found = find_grid(image, cell)
    return bool(found and found.sure)


@pytest.mark.parametrize("cell", [12.3, 16, 23.71, 50.5, 64, 101.9])
def test_size_and_corner_are_found_to_a_fraction_of_a_pixel(cell):
    assert_sure_of(squares(GROUND, cell, (7.3, 4.6)), cell, (7.3, 4.6), within_px=0.5)


@pytest.mark.parametrize(
    "lines",
    [
        {"ink": "white"},
        {"opacity": 0.08},
        {"width": 5},
        {"style": "dashed"},
        {"style": "dotted", "width": 2},
        {"style": "crosses", "width": 2},
        {"box": (100, 80, 700, 500)},
    ],
    ids=str,
)
def test_lines_of_every_kind(lines):
    assert_sure_of(squares(GROUND, 47.3, (20, 31), **lines), 47.3, (20, 31))


def test_dots_on_paper():
    assert_sure_of(squares(PAPER, 41.4, (9, 30), style="dots", width=3, opacity=1), 41.4, (9, 30))


@pytest.mark.parametrize("cell", [24, 37.6])
@pytest.mark.parametrize("colours", [{}, {"rock": "steelblue", "ink": "steelblue"}, {"paper": "navy", "ink": "white"}])
def test_lines_on_floors_only_with_walls_on_them(cell, colours):
    assert_sure_of(dungeon(cell, **colours), cell)


@pytest.mark.parametrize(("cell", "width"), [(30, 1), (300, 6)])
def test_six_cells_by_eight(cell, width):
    assert_sure_of(squares(ground((6 * cell, 8 * cell)), cell, width=width), cell)


def test_a_margin_with_a_frame_and_a_title():
    page = ImageOps.expand(ImageOps.expand(squares(GROUND, 42), 4, "black"), 93, "white")
    ImageDraw.Draw(page).text((100, 20), "THE HILL FORT, LEVEL II", "black", font_size=50)
    assert_sure_of(page, 42, (97, 97))


@pytest.mark.parametrize("tile", [30, 20, 120, 43, (15, 1000)], ids=str)
def test_the_grid_is_told_from_the_tiles_or_planks_under_it(tile):
    floor = squares(GROUND, tile, (11, 5), width=2, opacity=0.7, box=(130, 60, 730, 480))
    assert_sure_of(squares(floor, 60, (11, 5), opacity=0.25), 60, (11, 5))


@pytest.mark.parametrize("parts", [2, 3, 4])
def test_finer_lines_within_each_cell(parts):
    assert_sure_of(squares(squares(PAPER, 72 / parts, opacity=0.15), 72, width=2, opacity=0.6), 72)


@pytest.mark.parametrize("every", [5, 10])
def test_graph_paper_has_small_cells(every):
    assert_sure_of(squares(squares(PAPER, 19.7, opacity=0.15), 19.7 * every, width=2), 19.7)


@pytest.mark.parametrize("nudge", [-0.5, 0, 0.5])
@pytest.mark.parametrize(("cell", "size"), [(70, (840, 630)), (70, (841, 631)), (840 / 19, (840, 619))])
def test_round_values_leave_no_sliver(cell, size, nudge):
    found = find_grid(squares(ground(size), cell, (nudge, nudge)))
    assert found.corner_px == (0, 0)
    assert found.cell_px == pytest.approx(cell, abs=0.005) and found.cell_px >= cell


def test_a_large_picture_is_measured_in_its_own_pixels():
    image = squares(Image.new("RGB", (9100, 700), "tan"), 140, (33, 0), width=2)
    cell, corner, _, _ = find_grid(image)
    assert cell == 140 and corner == pytest.approx((33, 0), abs=1)


@pytest.mark.parametrize("shape", ["hex-rows", "hex-columns"])
@pytest.mark.parametrize(("cell", "centre", "ink"), [(31.4, (3, 20), "black"), (83, (60, 9), "white")])
def test_the_scenes_hexes_lie_on_the_drawn_ones(tmp_path, shape, cell, centre, ink):
    image = as_jpeg(hexes(GROUND, cell, centre, shape, ink=ink))
    found = find_grid(image)
    assert found.sure and found.shape == shape
    assert find_grid(image, cell).shape == shape
    image.save(tmp_path / "wilds.jpg")
    grid = with_picture_grid(read(tmp_path / "wilds.jpg"), found._asdict(), None).grid
    ours = grid.centres(np.flatnonzero(grid.on_map)) * found.cell_px
    drawn = hex_centres(image.size, cell, centre, shape)
    assert np.linalg.norm(ours[:, None] - drawn, axis=2).min(axis=1).max() < cell / 20


def test_a_given_size_is_kept_and_its_corner_found():
    image = squares(GROUND, 50, (37, 8))
    assert find_grid(image, 50) == (50, pytest.approx((37, 8), abs=0.6), None, True)
    assert not is_sure(image, 61)
    assert not is_sure(image, 100)  # every other line would fit, either way


@pytest.mark.parametrize("seed", range(8))
def test_thin_walls_at_regular_places_are_no_sure_grid(seed):
    assert not is_sure(plan(70 + 9 * seed, seed=seed))


def test_a_stretched_picture_is_a_guess():
    found = find_grid(squares(GROUND, (40, 40.5)))
    assert not found.sure and 40 <= found.cell_px <= 40.5
    assert not is_sure(squares(GROUND, (40, 43)))
    assert not is_sure(hexes(GROUND, 40, (0, 0), "hex-rows").resize((840, 645)))
    assert is_sure(squares(GROUND, (40, 40.05)))


def page_of_text():
    page, rng = PAPER.copy(), np.random.default_rng(0)
    for y in range(20, 600, 18):
        ImageDraw.Draw(page).text((20, y), "".join(rng.choice(list("etaoin shrdlu "), 120)), "black", font_size=14)
    return page


def bricks():
    wall = np.array(squares(GROUND, (60, 30), width=2))
    odd = np.arange(len(wall)) // 30 % 2 == 1
    wall[odd] = np.roll(wall[odd], 30, axis=1)
    return Image.fromarray(wall)


NO_GRID = {
    "ground": lambda: GROUND,
    "noise": lambda: Image.fromarray(np.random.default_rng(0).integers(0, 256, (400, 500, 3), np.uint8)),
    "specks": lambda: Image.fromarray(np.random.default_rng(1).random((144, 198)) < 0.003).convert("RGB"),
    "JPEG blocks": lambda: as_jpeg(GROUND, 8),
    "enlarged JPEG blocks": lambda: as_jpeg(GROUND, 15).resize((1680, 1260)),
    "stripes": lambda: squares(GROUND, (40, 5000), (0, -9)),
    "text": page_of_text,
    "bricks": bricks,
    "a fine mesh": lambda: squares(PAPER, 7),
    "small tiles in one room": lambda: squares(GROUND, 24, box=(100, 100, 500, 450)),
}


@pytest.mark.parametrize("name", NO_GRID)
def test_what_is_no_grid_is_not_sure(name):
    assert not is_sure(NO_GRID[name]())


@pytest.mark.parametrize("seed", range(5))
def test_a_mottle_like_a_photos_is_not_even_a_guess(seed):
    assert find_grid(as_jpeg(ground((450, 300), seed=seed))) is None


@pytest.mark.parametrize("size", [(1, 1), (5, 900), (25, 25), (9000, 30), (500, 400)])
@pytest.mark.parametrize("cell", [None, 1, 6.1, 70, 1e6])
def test_a_blank_has_none(size, cell):
    assert find_grid(Image.new("RGB", size, "grey"), cell) is None


def test_a_picture_is_searched_again_only_when_it_has_changed(tmp_path, monkeypatch):
    searched, file = [], tmp_path / "map.png"
    monkeypatch.setattr("converter.tracing.grid.find_grid", lambda image, _: searched.append(image.size))
    for size in ((60, 40), (600, 400)):
        Image.new("RGB", size).save(file)
        for _ in range(2):
            printed_grid(PlainPicture(size, None, file))
    assert searched == [(60, 40), (600, 400)]
