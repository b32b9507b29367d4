from base64 import b64encode
from io import BytesIO
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pypdf import PdfReader

from converter.errors import InputError
from converter.pictures.pdf import OVERLAP, tiling_for
from tests.pictures.helpers import MARKUP, annotated, picture_bytes, rendered, skirmish
from tests.support import figure, plan, uvtt


def pages_of(board, **options):
    return PdfReader(BytesIO(rendered(board, "pdf", **options).data)).pages


def text_x_points(page):
    """How far across the page each text is, in the order of drawing."""
    places = []

    def note(operator, _operands, matrix, _text_matrix):
        if operator == b"Tj":
            places.append(matrix[4])

    page.extract_text(visitor_operand_before=note)
    return places


@pytest.mark.parametrize(("rules", "points_per_cell"), [("genesys", 72), ("cyno", 36)])
def test_the_mat_is_at_table_scale(rules, points_per_cell):
    board = annotated(plan(7, 3, figures=[figure("Xan", 1, 0), figure("Yul", 5, 2)]), rules)
    _, page = pages_of(board, layers="tokens")
    places = text_x_points(page)
    assert places[1] - places[0] == pytest.approx(4 * points_per_cell, abs=0.01)


@pytest.mark.parametrize(("paper", "points"), [("a4", [595, 842]), ("letter", [612, 792])])
def test_pages_are_of_the_chosen_paper_and_each_has_its_name_and_ruler(paper, points):
    plan_page, *tiles = pages_of(annotated(skirmish(MARKUP)), paper=paper)
    assert sorted(round(side) for side in plan_page.mediabox[2:]) == points
    assert "on 2 pages" in plan_page.extract_text()
    for name, page in zip(("1-1", "1-2"), tiles, strict=True):
        assert f"Page {name} · {MARKUP}" in page.extract_text()
        assert "The ruler is 3 inches" in page.extract_text()


@given(st.floats(0.5, 100), st.floats(0.5, 100), st.sampled_from(["a4", "letter"]))
def test_pages_cover_the_mat_and_overlap(width, height, paper):
    tiles = tiling_for(width, height, paper).tiles()
    assert (*tiles[0].box[:2], *tiles[-1].box[2:]) == pytest.approx((0, 0, width, height))
    for left, right in pairwise(tile.box for tile in tiles if tile.row == 0):
        assert left.right - right.left == pytest.approx(OVERLAP) and right.width > OVERLAP
    for upper, lower in pairwise(tile.box for tile in tiles if tile.column == 0):
        assert upper.bottom - lower.top == pytest.approx(OVERLAP)


def test_a_mat_has_no_vantage_and_no_bands_unless_asked():
    board = annotated(plan(6, 6))
    assert "Vantage" not in pages_of(board)[1].extract_text()
    assert "engaged" in pages_of(board, show=("Vantage",))[1].extract_text()


def test_the_art_is_stored_once():
    art = b64encode(picture_bytes(Image.new("RGB", (200, 200), "red"))).decode()
    assert rendered(annotated(uvtt(20, 20, image=art)), "pdf").data.count(b"/DCTDecode") == 1


def test_many_pages_are_warned_of_and_hundreds_refused():
    assert [notice.code for notice in rendered(annotated(plan(62, 62)), "pdf").warnings] == ["many-pages"]
    with pytest.raises(InputError, match="pages as a mat, past the limit of 400; --to png"):
        rendered(annotated(plan(200, 200), maps=()), "pdf")
