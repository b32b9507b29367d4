"""Which picture is a Foundry scene's art, where it lies, and where its file is."""

import json
from unicodedata import normalize

import pytest
from PIL import Image

import converter
from tests.sources.packs import zipped
from tests.support import CORPUS, foundry, needs_corpus, run, saved, scene_of
from tests.writers.exporting import first_red_x, image_in, picture, rendered, warned, written

ART = picture(400, 400, red_from_x=300)


def tile(path="art.png", **fields):
    return {"x": 0, "y": 0, "width": 400, "height": 400, "texture": {"src": path}} | fields


def with_level(**textures):
    level = {"_id": "defaultLevel0000", "background": {"src": "art.png"}, "textures": textures}
    return foundry(levels=[level], _stats={"coreVersion": "14.364"})


def read(folder, source):
    (folder / "art.png").write_bytes(ART)
    return converter.read(saved(folder / "map.json", source))


def red_cells(scene):
    image = image_in(written(scene, "uvtt", cell_px=10))
    pixels = {(x, y): image.getpixel((x * 10 + 5, y * 10 + 5)) for x in range(4) for y in range(4)}
    return {cell for cell, (red, green, _) in pixels.items() if red > 200 and green < 50}


@pytest.mark.parametrize("to", ["uvtt", "fantasy-grounds", "roll20", "foundry-module", "png", "svg", "html", "pdf"])
def test_a_tile_that_covers_the_map_is_its_picture_in_every_output(tmp_path, to):
    as_tile, as_background = read(tmp_path, foundry(tiles=[tile()])), read(tmp_path, foundry(img="art.png"))
    result, expected = rendered(as_tile, to), rendered(as_background, to)
    assert tmp_path / "art.png" in result.inputs and "plan-drawn" not in warned(result)
    assert result.beside == expected.beside
    assert to in ("foundry-module", "html") or result.data == expected.data


def test_the_floor_is_chosen_over_its_roof_its_furniture_and_what_is_hidden():
    tiles = [
        tile("roof.png", elevation=20),
        tile("secret.png", hidden=True, sort=-1),
        tile("table.png", width=100, sort=-1),
        tile("broken.png", x="left"),
        tile("floor.png"),
    ]
    assert scene_of(foundry(tiles=tiles)).picture.path == "floor.png"
    assert scene_of(foundry(tiles=tiles[1:4])).picture.path is None


def test_an_upper_floor_of_the_levels_module_has_its_own_tile():
    flags = {"levels": {"sceneLevels": [[0, 9, "Ground"], [10, 19, "Loft"]]}}
    source = foundry(img="ground.png", flags=flags, tiles=[tile("loft.png", flags={"levels": {"rangeBottom": 10}})])
    assert [scene_of(source, level=name).picture.path for name in ("Ground", "Loft")] == ["ground.png", "loft.png"]


MOVED = [
    (with_level(offsetX=-100), {(2, y) for y in range(4)}),
    (with_level(rotation=90), {(x, 3) for x in range(4)}),
    (with_level(scaleX=-1), {(0, y) for y in range(4)}),
    (with_level(scaleX=2, anchorX=0.75), {(x, y) for x in (2, 3) for y in range(4)}),
    (foundry(tiles=[tile(x=-100, y=100)]), {(2, y) for y in (1, 2, 3)}),
    (foundry(tiles=[tile(rotation=270)]), {(x, 0) for x in range(4)}),
]


@pytest.mark.parametrize(("source", "expected"), MOVED)
def test_art_that_is_moved_against_the_walls_stays_so(tmp_path, source, expected):
    scene = read(tmp_path, source)
    assert red_cells(scene) == expected
    copies = [written(scene, "board"), written(scene, players=True), written(scene, cell_px=50)]
    copies += [written(scene, foundry_version=version) for version in (12, 14)]
    assert [red_cells(read(tmp_path, copy)) for copy in copies] == [expected] * len(copies)


def test_a_scene_of_tiles_gets_no_background_when_it_is_written_back():
    record = written(foundry(tiles=[tile()]), foundry_path="maps")
    assert (record["background"]["src"], record["tiles"][0]["texture"]["src"]) == (None, "maps/art.png")


@pytest.mark.parametrize(
    "named", ["MAPS/old%20CAFÉ.PNG", "Maps\\Old Café.png", "Maps./Old Café.png", "Maps/Old%20Caf%C3%A9.png?v=2"]
)
@pytest.mark.parametrize("held_as", ["folder", "zip"])
def test_a_picture_is_found_as_on_windows_and_macos(tmp_path, named, held_as):
    files = {
        "scenes/inn.json": json.dumps(foundry(img=f"modules/inn/{named}")).encode(),
        "maps/other.png": picture(4, 4),
        normalize("NFD", "Maps/Old Café.png"): ART,
        "module.json": b'{"packs": []}',
    }
    for name, data in files.items():
        (tmp_path / "inn" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "inn" / name).write_bytes(data)
    source = zipped(tmp_path / "inn.zip", files) if held_as == "zip" else tmp_path / "inn"
    assert first_red_x(image_in(written(converter.read(source), "uvtt"))) == 300


def test_a_namesake_is_found_in_any_letter_case(tmp_path):
    (tmp_path / "INN.Png").write_bytes(ART)
    assert run("convert", saved(tmp_path / "inn.json", foundry()), "-o", tmp_path / "out.xml").exit_code == 0
    assert first_red_x(Image.open(tmp_path / "out.png")) == 300


@needs_corpus
def test_a_real_scene_of_tiles():
    art = converter.read(CORPUS / "foundry/v14-cathedral.json").picture
    assert art.placement is None and "roof" not in art.path.lower()
