from converter.pictures.terminal import preview_lines
from tests.pictures.helpers import annotated, skirmish
from tests.support import figure, patch, plan


def test_a_small_map_has_a_place_for_every_cell_and_edge():
    walls = [[[2, 0], [2, 1]], {"kind": "door", "points": [[2, 1], [2, 2]]}]
    board = annotated(plan(4, 2, walls, [figure("Åsa", 0, 0)], [patch("difficult", 3, 1)]))
    assert preview_lines(board, ()) == [
        "    A   B   C   D",
        "          |",
        "1   A   . | .   .",
        "          +",
        "2   .   . + .   ~",
        "          +",
        "| wall   + door   ~ difficult   A Asa (A1)",
    ]


def test_a_shown_token_adds_reach_and_blanks_what_it_cannot_see():
    lines = preview_lines(annotated(skirmish()), ("Ash",))
    assert lines[2] == "1   *   *   *   *   *   *   .   . |"


def test_a_large_map_is_scaled_down_to_fit():
    lines = preview_lines(annotated(plan(400, 300, [[[200, 0], [200, 300]]], [figure("弓", 399, 299)])), ())
    assert max(map(len, lines)) <= 79 and len(lines) < 40
    assert all(line.isascii() for line in lines)
    assert all("|" in line for line in lines[1:-1])
    assert "scaled down" in lines[-1]
