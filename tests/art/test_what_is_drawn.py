"""Which tiles are in the art, for whom and in which outputs, and how their files are found."""

import json
import re
from base64 import a85decode, b64decode
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image, ImageColor

import converter
from converter import limits
from converter.art import FloorArt, compose
from converter.errors import InputError, LimitError
from converter.files.pictures import Art
from converter.model.building import opened_on
from tests.building.projects import PICTURES, build, write_project
from tests.sources.packs import zipped
from tests.support import foundry, run, saved, scene_of
from tests.writers.exporting import image_in, rendered, wall, warned, written

COLOURS = {name: ImageColor.getrgb(name) for name in ("red", "lime", "blue", "yellow", "white", "black")}
COLOURS["grey"] = 153, 153, 153
V14 = {"_stats": {"coreVersion": "14.364"}}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The current one, with a file of each colour, and one that is yellow on the left and clear on the right."""
    monkeypatch.chdir(tmp_path)
    for name, colour in COLOURS.items():
        Image.new("RGB", (40, 10), colour).save(f"{name}.png")
    Image.new("RGBA", (200, 100), "yellow").crop((0, 0, 400, 100)).save("half.png")
    return tmp_path


def tile(name, column, columns=1, **fields):
    texture = {"src": name if "." in name else f"{name}.png", "anchorX": 0, "anchorY": 0}
    return {"x": column * 100, "y": 0, "width": columns * 100, "height": 100, "texture": texture} | fields


def row(*tiles, background="white.png", **fields):
    """A scene of four cells in a row."""
    return foundry(4, 1, background={"src": background}, tiles=list(tiles)) | fields


def read(source, **options):
    return converter.read(saved(Path("map.json").absolute(), source), **options)


def colours_in(image):
    """Of each cell's middle."""
    pixels = (image.convert("RGB").getpixel((image.width * (2 * x + 1) // 8, image.height // 2)) for x in range(4))
    return " ".join(
        min(COLOURS, key=lambda name: max(abs(a - b) for a, b in zip(COLOURS[name], pixel, strict=True)))
        for pixel in pixels
    )


def exported(scene, **how):
    return colours_in(image_in(written(scene, "uvtt", **how)))


def art_in(result, to):
    if to == "uvtt":
        return image_in(json.loads(result.data))
    if to == "png":
        return Image.open(BytesIO(result.data))
    if to in ("svg", "html"):
        return Image.open(BytesIO(b64decode(re.search(rb"data:image/jpeg;base64,([\w+/=]+)", result.data)[1])))
    if to == "pdf":
        return Image.open(BytesIO(a85decode(re.search(rb"(?s)DCTDecode.*?stream\n(.*?)~>", result.data)[1])))
    return Image.open(BytesIO(*result.beside.values()))


@pytest.mark.parametrize("players", [False, True])
@pytest.mark.parametrize("to", ["uvtt", "roll20", "fantasy-grounds", "svg", "html", "pdf"])
def test_only_the_gms_own_pictures_have_the_hidden_tiles(to, players, folder):
    result = rendered(read(row(tile("red", 1), tile("blue", 2, hidden=True))), to, players=players)
    is_export = to not in ("svg", "html", "pdf")
    assert colours_in(art_in(result, to)) == f"white red {'white' if players or is_export else 'blue'} white"
    assert ("lost-hidden-tiles" in warned(result)) == (is_export and not players)
    assert {folder / "red.png", folder / "white.png"} <= set(result.inputs)


def test_the_gm_sees_the_map_through_a_hidden_one():
    art = FloorArt(read(row(tile("black", 0, 4, hidden=True)))).whole([], with_hidden=True)
    assert art.decoded().getpixel((50, 50)) == (127, 127, 127)


def test_the_gms_version_of_the_map_counts_as_hidden():
    Path("blue.png").rename("map-GM.png")
    assert exported(read(row(tile("red", 0, 4), tile("map-GM", 0, 4, sort=1), background=None))) == "red red red red"


@pytest.mark.parametrize(
    ("fields", "is_drawn"),
    [
        ({"occlusion": {"mode": 1}, "overhead": False}, True),
        ({"occlusion": {"mode": 0}, "overhead": True}, True),
        ({"occlusion": {"mode": 0}, "elevation": 20}, True),
        ({"occlusion": {"modes": [1]}, "elevation": 0}, True),
        ({"overhead": True}, False),
        ({"occlusion": {"mode": 3}, "overhead": True}, False),
        ({"occlusion": {"mode": 0}, "overhead": True, "roof": True}, False),
        ({"occlusion": {"mode": 1}, "elevation": 20}, False),
        ({"occlusion": {"modes": [2]}, "elevation": 5}, False),
        ({"elevation": 10, "flags": {"levels": {"rangeTop": 19}}}, False),
    ],
)
def test_a_roof_is_what_is_raised_and_fades(fields, is_drawn):
    assert exported(read(row(tile("red", 0, **fields)))).startswith("red") == is_drawn


def test_the_foreground_lies_between_the_ground_and_what_is_overhead():
    tiles = tile("red", 0, elevation=15), tile("blue", 1, 2, elevation=14)
    assert exported(read(row(*tiles, foreground="half.png", foregroundElevation=15))) == "red yellow blue white"


def test_a_background_has_its_tint():
    assert exported(read(row() | {"background": {"src": "yellow.png", "tint": "#ff00ff"}})) == "red red red red"


@pytest.mark.parametrize(
    "unseen",
    [
        [],
        [tile("red", 0, hidden=True), tile("red", 1, alpha=0), tile("red", 2, overhead=True)],
        [tile("red", 4), tile("red", 0, width=0), tile("red", 0, elevation=-1), tile("red", 0, x="left")],
        [tile("gone", 0), tile("fire.webm", 1)],
    ],
)
def test_a_plain_background_keeps_its_bytes(unseen):
    Image.effect_noise((400, 100), 50).save("map.jpg")
    assert b64decode(written(read(row(*unseen, background="map.jpg")), "uvtt")["image"]) == Path("map.jpg").read_bytes()


def level(name, bottom, background=None, foreground=None, sees=()):
    pictures = {"background": {"src": background}, "foreground": {"src": foreground}}
    heights = {"bottom": bottom, "top": bottom + 10}
    return {"_id": name, "name": name, "elevation": heights, "visibility": {"levels": list(sees)}} | pictures


def test_a_level_has_its_own_tiles_and_shows_the_levels_that_it_sees_below():
    levels = [
        level("Cellar", -10, "blue.png", "black.png", sees=["Hall"]),
        level("Hall", 0, "white.png"),
        level("Gallery", 10, "half.png", sees=["Hall", "Roof"]),
        level("Roof", 20, sees=["Gallery"]),
    ]
    tiles = [
        tile("red", 3, levels=["Hall"]),
        tile("lime", 0, elevation=10, levels=["Gallery"]),
        tile("blue", 1, elevation=20, levels=["Gallery", "Roof"]),
        tile("black", 2, elevation=5, levels=[]),
    ]
    source = row(*tiles, background=None, levels=levels, **V14)
    assert [exported(read(source, level=one["name"])) for one in levels] == [
        "blue blue blue blue",
        "white white black red",
        "lime yellow black white",
        "yellow blue black grey",
    ]


def test_a_floor_of_the_levels_module_shows_all_below_it_but_basements():
    def storey(name, column, columns, bottom, **flags):
        flags = {"levels": {"rangeBottom": bottom, "rangeTop": bottom + 9} | flags}
        return tile(name, column, columns, overhead=True, occlusion={"mode": 1}, flags=flags)

    floors = [[-10, -1, "Cellar"], [0, 9, "Hall"], [10, 19, "Loft"]]
    tiles = storey("blue", 0, 3, -10, isBasement=True), storey("red", 1, 1, 0), storey("lime", 2, 1, 10)
    source = row(*tiles, storey("black", 0, 4, 20), background="half.png", flags={"levels": {"sceneLevels": floors}})
    assert [exported(read(source, level=name)) for *_, name in floors] == [
        "blue blue blue black",
        "yellow red grey grey",
        "yellow red lime grey",
    ]


def test_what_is_missing_is_counted_once_and_the_rest_is_drawn():
    Path("cut.png").write_bytes(Path("half.png").read_bytes()[:-60])
    Path("text.png").write_text("no picture")
    lost = [tile(name, 0) for name in ("gone", "gone", "cut", "text", "fire.webm", "https://example.invalid/a.png")]
    result = rendered(read(row(*lost, tile("red", 1))), "uvtt")
    assert colours_in(art_in(result, "uvtt")) == "white red white white"
    [message] = [notice.message for notice in result.warnings if "missing" in notice.code]
    assert message.startswith("The art lacks 6 tiles") and "'gone.png', 'text.png' and 3 more" in message


def test_a_few_props_without_their_map_give_way_to_a_plan():
    assert {"picture-missing", "plan-drawn"} <= set(
        warned(rendered(read(row(tile("red", 1, 0.2), background="gone.png")), "uvtt"))
    )


def test_a_namesake_lies_beneath_the_tiles_and_an_image_stands_for_them_all():
    Path("lime.png").rename("map.png")
    for background in (None, "gone.png"):
        assert exported(read(row(tile("red", 1), background=background))) == "lime red lime lime"
    assert exported(read(row(tile("red", 1))), image=Path("blue.png")) == "blue blue blue blue"


@pytest.mark.parametrize("held_as", ["folder", "zip"])
def test_tiles_are_found_as_backgrounds_are(held_as):
    tiles = tile("modules/inn/ART/old%20café.PNG", 0), tile("../blue.png", 1), tile(str(Path("lime.png").absolute()), 2)
    files = {
        "scenes/inn.json": json.dumps(row(*tiles, background=None)).encode(),
        "art/Old Café.png": Path("red.png").read_bytes(),
        "module.json": b'{"packs": []}',
    }
    for name, data in files.items():
        Path("inn", name).parent.mkdir(parents=True, exist_ok=True)
        Path("inn", name).write_bytes(data)
    source = zipped(Path("inn.zip"), files) if held_as == "zip" else Path("inn")
    assert exported(converter.read(source)) == "red grey grey grey"


def test_a_board_finds_its_tiles_from_any_current_folder(folder, monkeypatch):
    saved(folder / "map.board.json", written(read(row(tile("red", 1))), "board"))
    monkeypatch.chdir(folder.parent)
    assert exported(converter.read(Path(folder.name, "map.board.json"))) == "white red white white"


def test_a_tile_is_never_replaced():
    before = Path("red.png").read_bytes()
    result = run("convert", saved(Path("map.json"), row(tile("red", 1))), "-o", "red.png", "--force")
    assert result.exit_code and Path("red.png").read_bytes() == before


def test_a_tile_makes_a_build_stale_when_it_comes_changes_and_goes():
    saved(Path("maps/map.json"), row(tile("art/prop", 1), background=None))
    Path("maps/art").mkdir()
    write_project(PICTURES)
    build()
    for name in ("red", "blue", None):
        assert build().startswith("Nothing was made")
        Path(f"{name}.png").replace("maps/art/prop.png") if name else Path("maps/art/prop.png").unlink()
        assert "Made 1 output" in build()


def with_a_secret_room(*tiles, **fields):
    """Its last cell."""
    walls = [wall(1, 300, 0, 300, 100, door=2)]
    return row(*tiles, walls=walls, tokens=[{"name": "Ash", "x": 0, "y": 0, "disposition": 1}], **fields)


@pytest.mark.parametrize("background", ["white.png", None, "gone.png"])
def test_a_secret_room_is_painted_over_and_a_players_board_names_nothing_in_it(background):
    scene = read(with_a_secret_room(tile("red", 0), tile("lime", 1), tile("blue", 3), background=background))
    assert re.fullmatch("red lime (white|grey) black", exported(scene, players=True))
    assert b"blue" not in rendered(scene, "board", players=True).data


@pytest.mark.parametrize("to", ["board", "uvtt", "svg"])
@pytest.mark.parametrize("shown", [[], [tile("red", 1)]])
def test_a_hidden_tile_leaves_no_trace_for_players(to, shown):
    sources = row(*shown), row(*shown, tile("half", 0, 4, hidden=True), tile("gone", 1, hidden=True))
    plain, secret = (rendered(read(source), to, players=True) for source in sources)
    assert plain.data == secret.data


def test_players_do_not_see_down_to_a_floor_whose_secrets_were_not_read():
    scene = read(hall_and_gallery(), level="Gallery")
    assert (exported(scene), exported(scene, players=True)) == ("yellow yellow blue blue", "yellow yellow black black")
    assert b"blue" not in rendered(scene, "board", players=True).data


def test_a_file_is_decoded_once_for_all_its_tiles(monkeypatch):
    decoded, files = Art.decoded, []
    monkeypatch.setattr(Art, "decoded", lambda art, *scale: files.append(art.file.name) or decoded(art, *scale))
    FloorArt(read(row(*(tile(name, x / 20) for x in range(50) for name in ("red", "blue"))))).whole([])
    assert files == ["white.png", "red.png", "blue.png"]


def test_a_tile_far_larger_than_the_map_costs_only_what_shows():
    vast = tile("red", -100_000, 100_002, y=-(10**7), height=2 * 10**7)
    assert exported(read(row(vast))) == "red red white white"


def test_tiles_that_would_take_too_long_are_drawn_smaller(monkeypatch):
    monkeypatch.setattr(compose, "_MOST_PAINTED_PIXELS", 20 * 20 * 44)
    warnings = []
    assert FloorArt(read(row(*[tile("half", 0, 4)] * 10))).whole(warnings).size_px == (80, 20)
    assert [notice.code for notice in warnings] == ["picture-reduced"]


def test_the_limits(monkeypatch):
    with pytest.raises(LimitError, match="50,001 tiles"):
        scene_of(row(*[{}] * (limits.TILES + 1)))
    monkeypatch.setattr(limits, "TILE_PIXELS", 799)
    with pytest.raises(LimitError, match="800 pixels in its tiles' files"):
        exported(read(row(tile("red", 1))))


def hall_and_gallery(*tiles, **fields):
    levels = [level("Hall", 0, "blue.png"), level("Gallery", 10, "half.png", sees=["Hall"])]
    return row(*tiles, background=None, levels=levels, **V14) | fields


def test_a_tile_that_is_missing_from_two_floors_is_counted_once():
    scene, warnings = read(hall_and_gallery(tile("gone", 3))), []
    for name in ("Hall", "Gallery"):
        FloorArt(opened_on(scene, name)).whole(warnings)
    assert [notice.code for notice in warnings] == ["tiles-missing"]


@pytest.mark.parametrize("reveal", [None, "seen", "reachable"])
def test_a_secret_room_does_not_show_from_the_floor_above(reveal):
    walls = [wall(1, 300, 0, 300, 100, door=2, levels=["Hall"])]
    tokens = [{"_id": name, "x": 0, "y": 0, "disposition": 1, "level": name} for name in ("Hall", "Gallery")]
    tokens[1]["elevation"] = 10
    scene = read(hall_and_gallery(walls=walls, tokens=tokens, initialLevel="Gallery"))
    result = rendered(scene, "svg", players=True, setup={"reveal": reveal})
    assert colours_in(art_in(result, "svg")) == "yellow yellow blue black"
    assert b"blue" not in rendered(scene, "board", players=True, setup={"reveal": reveal}).data


@pytest.mark.parametrize("version", [12, 14])
@pytest.mark.parametrize("through_a_board", [False, True])
@pytest.mark.parametrize("background", ["white.png", None])
def test_foundry_keeps_real_tiles_and_draws_each_once(through_a_board, version, background):
    tinted = tile("yellow", 1, 2, alpha=0.5, rotation=30)
    tinted["texture"] |= {"tint": "#ff00ff", "scaleX": -1, "fit": "contain"}
    scene = read(row(tinted, tile("half", 0, 2), tile("blue", 3, hidden=True), background=background))
    result = rendered(read(written(scene, "board")) if through_a_board else scene, "foundry", foundry_version=version)
    arts = (FloorArt(one).whole([], with_hidden=True) for one in (scene, read(json.loads(result.data))))
    assert not result.beside and len({art.data for art in arts}) == 1
    assert exported(read(json.loads(result.data))) == exported(scene)


@pytest.mark.parametrize("through_a_board", [False, True])
@pytest.mark.parametrize("background", ["white.png", None])
def test_a_players_foundry_scene_has_the_painted_art_in_place_of_its_tiles(through_a_board, background):
    scene = read(with_a_secret_room(tile("red", 0), tile("blue", 1, 3), background=background))
    result = rendered(read(written(scene, "board")) if through_a_board else scene, "foundry", players=True)
    [(name, art)] = result.beside.items()
    Path(name).write_bytes(art)
    assert exported(read(json.loads(result.data))) == "red blue blue black" and b"blue" not in result.data


def test_a_modules_thumbnail_has_the_tiles():
    scene = read(row(tile("red", 0), tile("blue", 1), tile("lime", 2), background=None))
    result = rendered(scene, "foundry-module")
    assert colours_in(Image.open(BytesIO(result.thumbnail))) == "red blue lime grey"
    assert set(result.beside) == {"red.png", "blue.png", "lime.png"}


def test_a_board_with_an_unusable_tile_is_refused():
    board = written(read(row(tile("red", 1))), "board")
    board["scene"]["tiles"][1]["alpha"] = float("nan")
    with pytest.raises(InputError, match="a tile has a number that is not usable"):
        read(board)
