"""No message on the page names a flag or a command."""

import ast
import re

import pytest

from converter.errors import InputError
from converter.workbench.words import advice_for_the_page, error_words, for_the_page
from tests.support import ROOT

TYPED = re.compile(r"(?<![\w-])--[a-z]|(?<!\S)-o\b|`vttgrid")


def sentences_in(file):
    """Each string, with a word in place of whatever is put into it."""
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.JoinedStr):
            yield "".join(part.value if isinstance(part, ast.Constant) else "X" for part in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def test_nothing_that_the_program_can_say_reaches_the_page_with_a_flag():
    files = [file for file in (ROOT / "converter").rglob("*.py") if file.name != "words.py"]
    typed = [words for file in files for words in sentences_in(file) if TYPED.search(words)]
    assert len(typed) > 100
    assert [words for words in typed if TYPED.search(for_the_page(words) + advice_for_the_page(words))] == []


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("A cell is 5 ft; --scale changes that.", "A cell is 5 ft; give a map cell's length under Setup."),
        ("Only 'Hall' was read; --level picks Loft.", "Only 'Hall' was read; choose the floor at the top."),
        ("A gap was closed; --gap sets the width.", "A gap was closed."),
        ("So 2 was used; a notes file can give it.", "So 2 was used; click the token to give it."),
        ("Upload a.png (saved beside the file that -o names) now.", "Upload a.png now."),
        ("It has margins; crop it, and give it with --image.", "It has margins; crop it."),
        ("--crop Z1:Z9 is off the map", "The part Z1:Z9 is off the map."),
        ("'Half--orc; x' is off the map", "'Half--orc; x' is off the map"),
    ],
)
def test_a_remedy_says_what_to_click(message, shown):
    assert for_the_page(message) == shown


def test_advice_is_a_click_or_nothing():
    assert advice_for_the_page("Move it to a grid line, or give a smaller --cell.") == "Move it to a grid line."
    assert advice_for_the_page("Add --undo-enlargement to put them back.").startswith("Tick 'Shrink the map")
    assert advice_for_the_page("Give a smaller --cell.") == ""


def test_a_line_is_named_only_in_a_file_that_people_type():
    assert error_words(InputError("is cut off", "line 1, column 9", "map.dd2vtt")) == "map.dd2vtt: is cut off"
    assert error_words(InputError("is wrong", "line 3", "table.yaml")) == "table.yaml: line 3: is wrong"
