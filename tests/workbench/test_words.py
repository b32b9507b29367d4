"""No message on the page names a flag or a command."""

import json

import pytest

import converter
from converter.errors import InputError
from converter.messages import flag, remedy
from converter.workbench.words import error_words, for_the_page

SCALE = remedy("scale", "; --scale changes that.")


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("A cell is 5 ft" + SCALE, "A cell is 5 ft; give a map cell's length under Setup."),
        ("A gap was closed" + remedy("gap", "; --gap sets the width."), "A gap was closed."),
        ("Upload a.png" + remedy("output", " (which -o saves)") + " now.", "Upload a.png now."),
        ("It has margins; crop it" + remedy("image", ", and give it with --image."), "It has margins; crop it."),
        (flag("crop") + " Z1:Z9 is off the map", "The part Z1:Z9 is off the map."),
        (remedy("grid", "Add --grid."), "Choose the cells under Setup."),
        (remedy("cell", "Give a smaller --cell."), ""),
        ("'Orc; see --scale' is off the map", "'Orc; see --scale' is off the map"),
    ],
)
def test_a_remedy_says_what_to_click(message, shown):
    assert for_the_page(message) == shown


@pytest.mark.parametrize(
    ("code", "stored", "shown"),
    [
        (
            "other-levels",
            "Only 'Hall' was read; --level picks 'Loft'.",
            "Only 'Hall' was read.",
        ),
        (
            "water-guessed",
            "It is water; a notes file can change that.",
            "It is water; the Ground tool can change that.",
        ),
        ("objects-ignored", "It was left out, as --objects asks.", "It was left out, as objects asks."),
        ("off-the-table", "It is off the table; use inches.", "It is off the table; use inches."),
    ],
)
def test_so_does_one_that_a_board_has_stored(tmp_path, code, stored, shown):
    plan, file = tmp_path / "table.yaml", tmp_path / "table.board.json"
    plan.write_text("table: {width: 8, height: 8}")
    converter.write(converter.read(plan), file)
    board = json.loads(file.read_text())
    board["scene"]["warnings"] = [{"code": code, "message": stored, "at": None}]
    file.write_text(json.dumps(board))
    (notice,) = converter.read(file).warnings
    assert (notice.message, for_the_page(notice.message)) == (stored, shown)


def test_a_line_is_named_only_in_a_file_that_people_type():
    assert error_words(InputError("is cut off", "line 1, column 9", "map.dd2vtt")) == "map.dd2vtt: is cut off"
    assert error_words(InputError("is wrong", "line 3", "table.yaml")) == "table.yaml: line 3: is wrong"
