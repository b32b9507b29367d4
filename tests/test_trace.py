"""`vttgrid trace`, and pictures that convert by their printed lines. The finders have tests of their own."""

import json
import shutil
import sys

import numpy as np
import pytest
from PIL import Image, ImageDraw

import converter
from converter import tracing
from converter.files.document import Document
from converter.notes.draft import Siblings
from converter.notes.file import NotesFile
from converter.tracing.grid import FoundGrid
from converter.tracing.walls import FoundWall
from converter.tracing.walls import find_walls as real_find_walls
from converter.workbench.bench import Bench
from tests.support import FIXTURES, codes, run, saved

SIZE = 800, 600
ROOM = 130, 110, 450, 390  # on lines 40 px apart through (10, 30)


def art(cell=40, corner=(10, 30), size=SIZE, floor=(200, 190, 170)):
    image = Image.new("RGBA", size, floor)
    pen = ImageDraw.Draw(image)
    for x in range(corner[0], size[0], cell) if cell else ():
        pen.rectangle((x - 1, 0, x, size[1]), (140, 140, 140))
    for y in range(corner[1], size[1], cell) if cell else ():
        pen.rectangle((0, y - 1, size[0], y), (140, 140, 140))
    left, top, right, bottom = ROOM
    pen.rectangle((left - 4, top - 4, right + 3, bottom + 3), outline="black", width=8)
    return image


def picture(folder, name="crypt.png", **look):
    art(**look).convert("RGB").save(folder / name)
    return folder / name


def round_what_is_black(image, cell_px, corner_px):
    assert image.mode == "RGB"
    rows, columns = np.nonzero(np.asarray(image.convert("L")) < 60)
    if not rows.size:
        return []
    left, top, right, bottom = columns.min() + 4, rows.min() + 4, columns.max() - 3, rows.max() - 3
    door = [(left + cell_px, top), (left, top)]
    line = [door[1], (left, bottom), (right, bottom), (right, top), door[0]]
    return [FoundWall("wall", line), FoundWall("door", door)]


@pytest.fixture(autouse=True)
def finders(monkeypatch):
    monkeypatch.setattr("converter.tracing.walls.find_walls", round_what_is_black)
    monkeypatch.setattr(tracing, "_grids", {})


@pytest.fixture
def lines(monkeypatch):
    """Stands in for the grid's finder, and counts its calls."""

    def found(grid):
        monkeypatch.setattr("converter.tracing.grid.find_grid", lambda *asked: calls.append(asked) or grid)
        return calls

    calls = []
    return found


def done(*arguments):
    result = run(*arguments)
    assert result.exit_code == 0, result.stderr
    return result


def refused(*arguments):
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    return result.stderr


def scene(file, **options):
    return converter.Encounter(converter.read(file), **options).scene


def room_px(file):
    """The box round the walls that a conversion has, in the picture's pixels."""
    read = scene(file)
    ends = (np.array([wall[:2] for wall in read.walls]).reshape(-1, 2) - read.extent[:2]) * SIZE
    ends /= read.extent.width, read.extent.height
    return pytest.approx((*ends.min(0), *ends.max(0)), abs=1.5)


def notes_of(file):
    return file.with_suffix(".notes.yaml")


@pytest.mark.parametrize(
    ("name", "flags", "size"),
    [
        ("crypt.png", [], (20, 15)),
        ("crypt.png", ["--cell", "40px"], (20, 15)),
        ("crypt.png", ["--cell", "57.3px"], (14, 10)),
        ("crypt.png", ["--size", "16x12"], (16, 12)),
        ("crypt.png", ["--size", "16x10"], (16, 10)),
        ("crypt [32x24].png", [], (32, 24)),
    ],
)
def test_a_conversion_then_has_the_walls_on_the_art(name, flags, size, tmp_path):
    said = done("trace", file := picture(tmp_path, name), *flags).stderr
    assert "Added 4 walls and 1 door to" in said and "vttgrid open" in said and "warning" not in said
    assert room_px(file) == ROOM and (scene(file).columns, scene(file).rows) == size
    assert not {"size-ignored", "grid-from-lines"} & set(codes(json.loads(done("convert", file, *flags).stdout)))
    before = notes_of(file).read_bytes()
    assert "already" in done("trace", file, *flags).stderr and notes_of(file).read_bytes() == before
    assert len(before.splitlines()) == 7 and len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("shape", ["hex-rows", "hex-columns"])
def test_hexes(shape, lines, tmp_path):
    lines(FoundGrid(50, (31, 17), shape, True))
    printed = json.loads(done("trace", file := picture(tmp_path), "--json").stdout)
    assert printed["grid"] == {"cell_px": 50, "corner_px": [31, 17], "shape": shape, "sure": True}
    hexes = scene(file).hexes
    done("trace", file)
    assert room_px(file) == ROOM and scene(file).hexes == hexes and hexes.shape == shape


@pytest.mark.parametrize("kind", ["turned", "clear", "P", "L", "16 bits", "CMYK", "large"])
def test_every_kind_of_file_gives_the_same(kind, tmp_path, monkeypatch):
    file, image = tmp_path / ("crypt.jpg" if kind in ("turned", "CMYK") else "crypt.png"), art().convert("RGB")
    if kind == "turned":
        (tags := Image.Exif())[0x112] = 6
        image.rotate(90, expand=True).save(file, exif=tags, quality=95)
    elif kind == "clear":
        art(floor=(0, 0, 0, 0)).save(file)
    elif kind == "16 bits":
        Image.fromarray(np.asarray(image.convert("L"), np.uint16) * 257).save(file)
    elif kind == "large":
        monkeypatch.setattr(tracing, "_MOST_PIXELS", 700 * 525)
        image.save(file)
    else:
        image.convert(kind).save(file, quality=95)
    done("trace", file)
    assert room_px(file) == ROOM and scene(file).pixels_per_cell == pytest.approx(40, abs=0.2)


def test_json_is_in_pixels_and_writes_nothing(tmp_path):
    printed = json.loads(done("trace", file := picture(tmp_path), "--cell", "40px", "--json").stdout)
    assert printed["grid"] == {"cell_px": 40, "corner_px": pytest.approx([10, 30], abs=0.5), "sure": True}
    assert [wall["kind"] for wall in printed["walls"]] == ["wall", "door"]
    assert printed["walls"][0]["points"][2] == pytest.approx(ROOM[2:], abs=0.5)
    assert converter.trace(file, cell="40px") == printed and list(tmp_path.iterdir()) == [file]
    assert converter.trace(file, cell="40px", save=True) == printed and room_px(file) == ROOM


def test_the_real_finder_closes_a_bold_room(tmp_path, monkeypatch):
    monkeypatch.setattr("converter.tracing.walls.find_walls", real_find_walls)
    done("trace", file := picture(tmp_path))
    assert converter.Encounter(converter.read(file)).measure("G7", "R7")["sight"] == "none"


def test_a_guess_is_printed_and_never_used(lines, tmp_path):
    lines(FoundGrid(41.5, (3, 4), None, False))
    printed = json.loads(done("trace", file := picture(tmp_path), "--json").stdout)
    assert printed["grid"] == {"cell_px": 41.5, "corner_px": [3, 4], "sure": False} and printed["walls"]
    assert all(words in refused("trace", file) for words in ("41.5 px", "--cell", "--size"))
    assert all(words in refused("convert", file) for words in ("--cell", "--size"))
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize(("guess", "given", "corner"), [(41.5, 41.5, [3, 4]), (41.5, 42, [0, 0]), (40, 40, [0, 0])])
def test_a_confirmed_guess_keeps_its_corner_unless_the_cells_fill_the_picture(guess, given, corner, lines, tmp_path):
    lines(FoundGrid(guess, (3, 4), None, False))
    grid = converter.trace(picture(tmp_path), cell=f"{given}px")["grid"]
    assert grid == {"cell_px": given, "corner_px": corner, "sure": True}


@pytest.mark.parametrize("size", [(1, 1), (300, 20), SIZE])
def test_a_blank_has_no_grid(size, tmp_path):
    Image.new("RGB", size, "white").save(file := tmp_path / "blank.png")
    assert json.loads(done("trace", file, "--json").stdout) == {"grid": None, "walls": []}
    assert "no grid lines" in refused("trace", file) and list(tmp_path.iterdir()) == [file]


def test_an_open_field_gets_only_its_grid(tmp_path):
    Image.new("RGB", SIZE, "tan").save(file := tmp_path / "field.png")
    assert "No walls were found" in done("trace", file, "--cell", "50px").stderr
    assert (scene(file).columns, scene(file).walls) == (16, ())


@pytest.mark.parametrize(("cell", "words"), [("2px", "limit of 62,500"), ("5px", "from 8 px"), ("500px", "too few")])
def test_an_absurd_cell_is_refused_before_any_search(cell, words, lines, tmp_path):
    calls = lines(None)
    said = refused("trace", picture(tmp_path), "--cell", cell)
    assert words in said and "crypt.png" in said and not calls


@pytest.mark.parametrize("flags", [["--cell", "5ft"], ["--cell", "40px", "--size", "20x15"]])
def test_wrong_usage(flags, tmp_path):
    assert run("trace", picture(tmp_path), *flags).exit_code == 2


def test_what_is_no_plain_picture_is_refused(tmp_path):
    source = shutil.copy(FIXTURES / "crypt.dd2vtt", tmp_path)
    done("convert", source, "-o", tmp_path / "drawn.png")
    assert "not a plain picture" in refused("trace", source) and "not a plain picture" in refused("trace", tmp_path)
    assert "drawn by vttgrid" in refused("trace", tmp_path / "drawn.png")
    assert "--cell" in refused("convert", tmp_path / "drawn.png") and not list(tmp_path.glob("*.yaml"))


@pytest.mark.parametrize("text", ["walls: [\n", "wals: []\n", "terrain: [{cells: nowhere, kind: difficult}]\n"])
def test_broken_notes_are_named_and_left(text, tmp_path):
    notes = saved(notes_of(file := picture(tmp_path)), text)
    assert "crypt.notes.yaml" in refused("trace", file) and notes.read_text() == text


def test_read_only_notes_are_left(tmp_path):
    (notes := saved(notes_of(file := picture(tmp_path)), "# mine\n")).chmod(0o444)
    assert "read-only" in refused("trace", file) and notes.read_text() == "# mine\n"


def test_a_missing_runtime_is_explained(tmp_path, monkeypatch):
    for name in [name for name in sys.modules if name.startswith("converter.tracing.")]:
        monkeypatch.delitem(sys.modules, name)
        monkeypatch.delattr(tracing, name.rpartition(".")[2])
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    file = picture(tmp_path)
    assert "Visual C++" in refused("trace", file) and not notes_of(file).exists()
    done("convert", file)


def test_notes_that_were_used_with_a_flag_keep_their_grid_and_their_text(tmp_path):
    text = "# mine\nwalls:\n  - points: [[15, 1], [15, 4]]  # a fence\ntokens:\n  Ash: {at: F7}\n"
    notes = saved(notes_of(file := picture(tmp_path)), text)
    before = scene(file, cell="40px")
    done("trace", file, "--cell", "40px")
    after = scene(file)
    assert (after.extent, after.walls[0], after.tokens) == (before.extent, before.walls[0], before.tokens)
    assert set(text.splitlines()) <= set(notes.read_text().splitlines()) and len(after.walls) == 6


def test_notes_that_name_no_grid_count_on_the_lines(tmp_path):
    saved(notes_of(file := picture(tmp_path)), "tokens:\n  Ash: {at: F7}\n")
    before = scene(file)
    assert "named no grid" in done("trace", file).stderr
    assert (scene(file).extent, scene(file).tokens) == (before.extent, before.tokens)


@pytest.mark.parametrize("shape", ["square", "hex-rows"])
def test_traced_walls_stay_on_the_art_when_the_grid_is_changed(shape, tmp_path):
    done("trace", file := picture(tmp_path), "--size", "16x10")
    bench = Bench("", Document.at(file), Siblings(), NotesFile(file, tmp_path))
    bench.change("line_up_picture", cell_px=40, corner_px=[10, 30], shape=shape)
    before = notes_of(file).read_bytes()
    done("trace", file)
    assert room_px(file) == ROOM and scene(file).pixels_per_cell == 40 and notes_of(file).read_bytes() == before


def test_an_erased_wall_stays_erased_until_the_notes_allow_another_trace(tmp_path):
    done("trace", file := picture(tmp_path))
    door = next(wall for wall in scene(file).walls if wall.is_door)
    Bench("", Document.at(file), Siblings(), NotesFile(file, tmp_path)).change("erase_wall", wall=list(door[:3]))
    assert "delete the line `traced: true`" in done("trace", file).stderr and len(scene(file).walls) == 4
    notes_of(file).write_text(notes_of(file).read_text().replace("traced: true", ""))
    assert "Added 1 door to" in done("trace", file).stderr


def test_the_notes_grid_overrules_another_cell(tmp_path):
    done("trace", file := picture(tmp_path))
    before = notes_of(file).read_bytes()
    assert "--cell was not used" in done("trace", file, "--cell", "80px").stderr
    assert notes_of(file).read_bytes() == before


@pytest.mark.parametrize(
    "text",
    [
        "defaults: {rules: dnd5e, scale: 10ft}\n",
        "defaults: {grid: hex-rows}\n",
        "cell: 2.5ft\ngrid: hex-columns\n",
        "scenes: {crypt: {tokens: {Ash: {at: F7}}}}\n",
    ],
)
def test_the_notes_may_count_in_other_cells(text, tmp_path):
    notes = saved(notes_of(file := picture(tmp_path)), text)
    done("trace", file)
    before = notes.read_bytes()
    done("trace", file)
    assert room_px(file) == ROOM and notes.read_bytes() == before


def test_a_building_that_is_larger_than_the_picture(tmp_path):
    picture(tmp_path, "upper [20x15].png")
    saved(notes_of(file := picture(tmp_path)), "floors: [{map: 'upper [20x15].png', corner: [-3, -2]}]\n")
    done("trace", file)
    building = scene(file)
    left, top, *_ = building.origin.covers
    assert min(wall.a for wall in building.walls) == pytest.approx((left + 130 / 40, top + 110 / 40), abs=0.03)
    assert not building.other_floors[0].walls


def test_starter_notes_keep_the_printed_grid_and_take_walls(tmp_path):
    done("notes", file := picture(tmp_path))
    assert "from its notes" in done("trace", file).stderr and room_px(file) == ROOM


def test_sure_lines_are_sought_once_and_only_when_needed(lines, tmp_path):
    calls, file = lines(FoundGrid(40, (10, 30), None, True)), picture(tmp_path)
    done("convert", file, "--cell", "50px")
    done("convert", picture(tmp_path, "named 20x15.png"))
    assert not calls
    result = done("convert", file, "-o", tmp_path / "a.json", "-o", tmp_path / "a.dd2vtt")
    assert "lines printed on the picture: squares of 40 px" in result.stderr
    done("check", file)
    assert "lines printed" in done("measure", file, "A1", "C3").stderr
    assert scene(file).extent == (-0.25, 0.25, 19.75, 15.25) and len(calls) == 1


def test_a_joined_picture_of_another_size_has_its_own_lines(tmp_path):
    picture(tmp_path, "upper.png", cell=50, corner=(0, 0), size=(1000, 600))
    saved(notes_of(file := picture(tmp_path, corner=(0, 0))), "floors: [{map: upper.png}]\n")
    [upper] = scene(file).other_floors
    assert upper.origin.covers == pytest.approx((0, 0, 20, 12), abs=0.05)
    done("trace", file)
    assert notes_of(file).read_text().count("cell_px") == 2 and scene(file).other_floors[0].extent == upper.extent


def test_lines_make_no_map_of_a_picture_among_other_maps(tmp_path):
    (maps := tmp_path / "maps").mkdir()
    shutil.copy(FIXTURES / "crypt.dd2vtt", maps)
    for name in ("crypt.png", "handout.png"):
        picture(maps, name)
    done("convert", maps, "-o", f"{tmp_path}/out/")
    assert [file.name for file in (tmp_path / "out").glob("*.json")] == ["crypt.board.json"]
