"""A plain picture as a map."""

import json

import pytest
from PIL import Image

import converter
from tests.support import FIXTURES, codes, run, saved


def picture(path, size=(600, 400)):
    Image.new("RGB", size, "olive").save(path)
    return path


def board(*arguments):
    result = run("convert", *arguments)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def size_of(board):
    return board["grid"]["columns"], board["grid"]["rows"]


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("cave.png", ["--size", "12x8"]),
        ("cave.jpg", ["--size", "12 by 8"]),
        ("cave.webp", ["--cell", "50px"]),
        ("Cave [12x8].png", []),
        ("cave 600x400 8x12.png", []),
        ("cave 30x20.png", ["--size", "12x8"]),
    ],
)
def test_its_grid_comes_from_a_flag_or_its_name(name, flags, tmp_path):
    assert size_of(board(picture(tmp_path / name), *flags)) == (12, 8)


def test_no_grid_is_ever_guessed(tmp_path):
    result = run("convert", picture(tmp_path / "cave.png"))
    assert result.exit_code == 1 and all(words in result.stderr for words in ("--size", "--cell", "vttgrid open"))


def test_the_notes_line_it_up_and_give_it_walls(tmp_path):
    notes = "picture: {cell_px: 50, corner_px: [10, 40]}\nwalls: [{points: [[2, 0], [2, 8]]}]\n"
    saved(tmp_path / "cave.notes.yaml", notes + "tokens: {A: {at: A1}, B: {at: D1}}")
    found = board(picture(tmp_path / "cave.png"), "--size", "6x4")
    assert found["scene"]["extent"] == pytest.approx([-0.2, 0.2, 11.8, 8.2])
    assert found["tokens"][0]["targets"][0]["sight"] == "none" and "size-ignored" in codes(found)


def test_a_size_of_another_shape_is_told_of(tmp_path):
    assert "picture-stretched" in codes(board(picture(tmp_path / "cave.png"), "--size", "8x8"))


def test_a_cut_off_picture_is_refused(tmp_path):
    path = picture(tmp_path / "cave 12x8.png")
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(converter.InputError, match="cut off"):
        converter.read(path)


def test_in_a_folder_art_and_handouts_are_not_maps(tmp_path):
    saved(tmp_path / "guardhouse.json", (FIXTURES / "guardhouse.json").read_text("utf-8"))
    for name in ("guardhouse.png", "portrait.png", "inn 12x8.png", "yard.png"):
        picture(tmp_path / name)
    saved(tmp_path / "yard.notes.yaml", "picture: {cell_px: 50}")
    assert [scene.name for scene in converter.read_all(tmp_path)] == ["The Guardhouse", "inn 12x8", "yard"]
