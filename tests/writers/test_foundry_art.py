"""Each floor's art in Foundry: real tiles stay tiles, and only what players must not see is painted over."""

import json
from dataclasses import replace
from io import BytesIO

import pytest
from PIL import Image

from converter.model.building import floors_of
from converter.model.placement import Fit, Placement
from converter.model.scene import Picture
from tests.readers.foundry_floors import changing, level, rectangle
from tests.reference.buildings import building, floor
from tests.support import foundry, run, saved, scene_of
from tests.writers.exporting import embedded, read_file, rendered, written
from tests.writers.test_foundry_floors import via_board
from tests.writers.test_module import records


def painted(colour, path=None):
    stream = BytesIO()
    Image.new("RGB", (90, 70), colour).save(stream, "PNG")
    if path:
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(stream.getvalue())
    return stream.getvalue()


def tile(path, x, y, width=100, height=100, texture=None, **more):
    return {"x": x, "y": y, "width": width, "height": height, "texture": {"src": path, **(texture or {})}, **more}


TILES = [
    tile("grass.png", 0, 0, 400, 400),
    tile("cart.png", 100, 100, 200, rotation=30, alpha=0.5, sort=1, texture={"tint": "#ff0000", "scaleX": -1}),
    tile("trap.png", 0, 300, hidden=True, sort=2, texture={"fit": "contain", "scaleY": 2}),
]


def test_a_foundry_scenes_tiles_stay_tiles_and_nothing_is_uploaded(tmp_path):
    for name in ("grass", "cart", "trap"):
        painted("green", tmp_path / f"{name}.png")
    result = rendered(read_file(saved(tmp_path / "a.json", foundry(tiles=TILES))), "foundry")
    record = json.loads(result.data)
    assert [{key: one[key] for key in old} for one, old in zip(record["tiles"], TILES, strict=True)] == TILES
    assert (record["background"]["src"], result.beside) == (None, {})


@pytest.mark.parametrize("version", [12, 13, 14])
@pytest.mark.parametrize("background", [None, "hall.png"])
def test_a_boards_tiles_become_tiles_again(version, background):
    scene = scene_of(foundry(tiles=TILES, background={"src": background}))
    record = written(via_board(scene), foundry_version=version)
    assert len(record["tiles"]) == (3 if background else 2)  # one that fills the map becomes the background
    assert scene_of(record).picture == scene.picture


def test_a_fitted_tile_keeps_its_anchor_in_14():
    scene = via_board(scene_of(foundry(tiles=TILES)))
    fitted = scene.picture.tiles[2]._replace(placement=Placement((1, 2), 2, 1), fit=Fit("cover", 2, (0, 1)))
    scene = replace(scene, picture=scene.picture._replace(tiles=(scene.picture.tiles[0], fitted)))
    assert scene_of(written(scene, foundry_version=14)).picture.tiles[1] == fitted


def test_each_floor_gets_its_own_picture_beside_the_file():
    hall, loft = (
        replace(floor(name, height), picture=Picture(base64=embedded(painted(colour))))
        for name, height, colour in (("Hall", 0, "red"), ("../Loft?", 2, "blue"))
    )
    result = rendered(building(hall, loft), "foundry", foundry_path="maps/inn.png")
    assert result.beside == {"out.png": painted("red"), "out - Loft.png": painted("blue")}
    sources = [one["background"]["src"] for one in json.loads(result.data)["levels"]]
    assert sources == ["maps/inn.png", "maps/out%20-%20Loft.png"]


def two_pictures_of_one_name(folder):
    floors = []
    for name, height, colour in (("Hall", 0, "red"), ("Loft", 2, "blue")):
        painted(colour, folder / name / "map.png")
        one = floor(name, height)
        origin = replace(one.origin, file=saved(folder / name / "map.json", {}), root=folder)
        floors.append(replace(one, picture=Picture("map.png"), origin=origin))
    return building(*floors)


def test_two_floors_pictures_of_one_name_are_told_apart(tmp_path):
    result = rendered(two_pictures_of_one_name(tmp_path), "foundry")
    assert [one["background"]["src"] for one in json.loads(result.data)["levels"]] == ["map.png", "map-2.png"]
    assert result.also_needed == {"map.png": tmp_path / "Hall/map.png", "map-2.png": tmp_path / "Loft/map.png"}
    assert "renamed map-2.png" in result.advice[1]


def test_a_module_has_every_floors_picture(tmp_path):
    result = rendered(two_pictures_of_one_name(tmp_path), "foundry-module")
    sources = [one["background"]["src"] for one in json.loads(result.data)["levels"]]
    assert [result.beside[source] for source in sources] == [painted("red"), painted("blue")]


def house(folder):
    """Each floor is a tile. The cellar lies under a secret trapdoor, and the hall has a secret room in its east."""
    ring = [600, 0, 600, 200], [600, 200, 600, 300], [600, 300, 600, 700]
    names = {"cellar": -10, "hall": 0, "loft": 10}
    corner = {"anchorX": 0, "anchorY": 0}
    for name in (*names, "gold"):
        painted("yellow" if name == "gold" else "green", folder / f"{name}.png")
    tiles = [tile(f"{name}.png", 0, 0, 900, 700, corner, elevation=height) for name, height in names.items()]
    source = foundry(
        9,
        7,
        levels=[level(name, height) for name, height in names.items()],
        initialLevel="hall",
        tiles=[*tiles, tile("gold.png", 400, 100, 300, 100, corner, sort=1)],
        walls=[{"c": ends, "door": 2 * (n == 1), "levels": ["hall"]} for n, ends in enumerate(ring)],
        tokens=[{"name": "Ash", "x": 100, "y": 100, "level": "hall", "disposition": 1}],
        regions=[
            changing("stairs", ["hall", "loft"], rectangle(0, 0)),
            changing("trapdoor", ["cellar", "hall"], rectangle(2, 2), hidden=True),
        ],
    )
    return saved(folder / "house.json", source)


def test_players_get_a_floor_with_a_secret_as_one_picture_and_no_tile_of_it(tmp_path):
    result = rendered(read_file(house(tmp_path)), "foundry", players=True)
    record = json.loads(result.data)
    data = result.beside[record["levels"][0]["background"]["src"]]
    assert not [word for word in (b"cellar", b"gold", b"hall.png") if word in result.data.lower()]
    art = Image.open(BytesIO(data)).convert("RGB").resize((9, 7), Image.Resampling.NEAREST)
    assert [art.getpixel((column, 1)) == (255, 255, 0) for column in (3, 4, 5, 6)] == [False, True, True, False]


@pytest.mark.parametrize("version", [13, 14])
def test_a_modules_stairs_lead_to_its_own_floors(tmp_path, version):
    source = house(tmp_path / "maps")
    assert (
        run("convert", source, "--to", "foundry-module", "-o", tmp_path / "out", "--foundry-version", version).exit_code
        == 0
    )
    scenes = list(records(tmp_path / "out").values())
    assert len(list((tmp_path / "out/art").iterdir())) == 4
    if version == 14:
        assert [one.floor for one in floors_of(scene_of(*scenes))] == ["Cellar", "Hall", "Loft"]
        return
    regions = {f"Scene.{one['_id']}.Region.{region['_id']}": one["name"] for one in scenes for region in one["regions"]}
    ways = {
        (one["name"], regions[behaviour["system"]["destination"]], behaviour["disabled"])
        for one in scenes
        for region in one["regions"]
        for behaviour in region["behaviors"]
    }
    pairs = ("Test - Hall", "Test - Loft", False), ("Test - Hall", "Test - Cellar", True)
    assert ways == {*pairs, *((end, start, is_secret) for start, end, is_secret in pairs)}
