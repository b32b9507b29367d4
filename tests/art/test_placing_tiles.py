"""Composed art, pixel by pixel, against each picture's place as worked out here from Foundry's own numbers."""

import math
from random import Random

import numpy as np
import pytest
from PIL import Image

import converter
from converter.art import FloorArt
from tests.support import foundry, saved
from tests.writers.exporting import image_in, written

CELL_PX, COLUMNS, ROWS, PAD_PX = 50, 8, 6, 100
WIDTH, HEIGHT = COLUMNS * CELL_PX, ROWS * CELL_PX
GROUND = "#204060"
# Each file's size, and the colour of each quarter of it.
FILES = {
    "wide.png": ((96, 48), [[(255, 0, 0, 255), (0, 255, 0, 255)], [(0, 0, 255, 255), (255, 255, 0, 255)]]),
    "tall.png": ((60, 100), [[(0, 255, 255, 255), (9, 9, 9, 0)], [(255, 0, 255, 128), (255, 255, 255, 255)]]),
    "sharp.png": ((640, 640), [[(255, 128, 0, 255), (0, 0, 0, 255)], [(0, 128, 0, 255), (128, 128, 255, 255)]]),
    "floor.png": ((400, 300), [[(200, 180, 160, 255), (90, 90, 90, 255)], [(0, 0, 0, 0), (160, 200, 180, 255)]]),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("tiles")
    for name, (size, quarters) in FILES.items():
        Image.fromarray(np.array(quarters, np.uint8)).resize(size, Image.Resampling.NEAREST).save(path / name)
    return path


def random_tile(random, version):
    """In plain words, whatever the version."""
    return {
        "file": random.choice(["wide.png", "tall.png", "sharp.png"]),
        "x": random.randint(40, WIDTH + PAD_PX),
        "y": random.randint(40, HEIGHT + PAD_PX),
        "size": (random.randint(60, 160), random.randint(60, 160)),
        "turn": random.choice([0, 0, 90, 180, 270, random.uniform(0, 360), random.uniform(0, 360)]),
        "scale": tuple(random.choice([1, 1, -1] + [1.5, -0.7] * (version >= 10)) for _ in "xy"),
        "anchor": tuple(random.choice([0, 0.5, 1, 0.25]) for _ in "xy") if version >= 14 else (0.5, 0.5),
        "fit": random.choice(["fill", "contain", "cover", "width", "height"]) if version >= 12 else "fill",
        "tint": random.choice([None, "#ff8040", "#40c0ff"]),
        "alpha": random.choice([1, 1, 0.5, 0]),
        "height": random.choice([0, 0, 20] + [-5, 5] * (version >= 12)),
        "sort": random.randint(-3, 3),
    }


def stored_tile(tile, version):
    (width, height), (across, down) = tile["size"], tile["scale"]
    entry = {"x": tile["x"], "y": tile["y"], "rotation": tile["turn"], "alpha": tile["alpha"]}
    entry["occlusion"] = {"modes": []} if version >= 14 else {"mode": 0}
    if version >= 12:
        entry |= {"elevation": tile["height"], "sort": tile["sort"]}
    else:
        entry |= {"overhead": tile["height"] > 0, "z": tile["sort"]}
    if version < 10:
        return entry | {"img": tile["file"], "tint": tile["tint"], "width": width * across, "height": height * down}
    texture = {"src": tile["file"], "tint": tile["tint"], "scaleX": across, "scaleY": down}
    if version >= 12:
        texture |= {"fit": tile["fit"], "anchorX": tile["anchor"][0], "anchorY": tile["anchor"][1]}
    return entry | {"width": width, "height": height, "texture": texture}


def stored_scene(tiles, version, background, shift):
    scene = foundry(width=WIDTH, height=HEIGHT, padding=0.25, tiles=[stored_tile(tile, version) for tile in tiles])
    scene["grid"]["size"] = CELL_PX
    if version < 10:
        return scene | {"grid": CELL_PX, "img": background, "shiftX": shift, "backgroundColor": GROUND}
    scene["_stats"] = {"coreVersion": f"{version}.360"}
    if version < 14:
        return scene | {"background": {"src": background, "offsetX": shift}, "backgroundColor": GROUND}
    level = {"_id": "a", "elevation": {"bottom": 0, "top": 20}, "background": {"src": background, "color": GROUND}}
    return scene | {"levels": [level], "shiftX": shift}


def drawn_size(tile):
    (width, height), (own_width, own_height) = tile["size"], FILES[tile["file"]][0]
    across, down = width / own_width, height / own_height
    both = {"contain": min(across, down), "cover": max(across, down), "width": across, "height": down}.get(tile["fit"])
    return own_width * (both or across) * tile["scale"][0], own_height * (both or down) * tile["scale"][1]


def expected_pixels(tiles, version, background, shift):
    """With which of them are clear of any edge, where a filter may blend."""
    y, x = np.mgrid[:HEIGHT, :WIDTH] + PAD_PX + 0.5
    pixels, is_sure = np.full((HEIGHT, WIDTH, 3), list(bytes.fromhex(GROUND[1:])), float), np.ones(x.shape, bool)
    if background:
        plain = {"turn": 0, "scale": (1, 1), "fit": "fill", "tint": None, "alpha": 1, "height": 0, "sort": -math.inf}
        place = {"x": PAD_PX - shift, "y": PAD_PX, "size": (WIDTH, HEIGHT), "anchor": (0, 0), "is_background": True}
        tiles = [plain | place | {"file": background}, *tiles]
    for tile in sorted(tiles, key=lambda tile: (tile["height"], tile["sort"])):
        pivot = np.array([tile["x"], tile["y"]], float)
        if version < 14 and "is_background" not in tile:
            pivot += np.array(tile["size"]) / 2
        turned = ((x - pivot[0]) + 1j * (y - pivot[1])) * np.exp(-1j * math.radians(tile["turn"]))
        size, (own_size, quarters) = drawn_size(tile), FILES[tile["file"]]
        shares = np.array([turned.real / size[0] + tile["anchor"][0], turned.imag / size[1] + tile["anchor"][1]])
        blur = np.array([1 / own + 2 / abs(px) for own, px in zip(own_size, size, strict=True)])[:, None, None]
        is_near = (abs(shares - 0.5) < 0.5 + blur).all(axis=0)
        is_sure &= ~(is_near & (abs(shares * 2 - np.round(shares * 2)) < 2 * blur).any(axis=0))
        colour = np.array(quarters, float)[(shares[1] > 0.5) * 1, (shares[0] > 0.5) * 1]
        alpha = (colour[..., 3] / 255 * tile["alpha"] * (abs(shares - 0.5) < 0.5).all(axis=0))[..., None]
        tint = np.array(list(bytes.fromhex((tile["tint"] or "#ffffff")[1:]))) / 255
        pixels = pixels * (1 - alpha) + colour[..., :3] * tint * alpha
    is_sure[:, WIDTH - shift - 1 :] = False  # the art ends where the background does
    return pixels, is_sure


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("version", [9, 10, 11, 12, 13, 14])
def test_every_pixel_is_where_foundry_draws_it(folder, version, seed):
    random = Random(version * 100 + seed)
    case = [random_tile(random, version) for _ in range(8)], version, "floor.png" if seed % 2 else None, seed // 3 * 13
    scene = converter.read(saved(folder / "map.json", stored_scene(*case)))
    expected, is_sure = expected_pixels(*case)
    assert is_sure.mean() > 0.5
    for source in (scene, converter.read(saved(folder / "board.json", written(scene, "board")))):
        pixels = np.array(image_in(written(source, "uvtt", cell_px=CELL_PX)))
        assert abs(pixels - expected)[is_sure].max() <= 3


@pytest.mark.parametrize("cell_px", [50, 37])
def test_tiles_that_abut_leave_no_seam(tmp_path, cell_px):
    Image.new("RGB", (33, 33), "red").save(tmp_path / "red.png")
    corners = [(x, y) for x in range(0, 400, 70) for y in range(0, 400, 70)]
    tiles = [{"x": x, "y": y, "width": 70, "height": 70, "rotation": 90 * x, "img": "red.png"} for x, y in corners]
    scene = converter.read(saved(tmp_path / "map.json", foundry(tiles=tiles, grid={"size": cell_px})))
    assert [colour for _, colour in FloorArt(scene).whole([]).decoded().getcolors()] == [(255, 0, 0)]
