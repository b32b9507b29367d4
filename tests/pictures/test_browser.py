"""The prep sheet in a real browser."""

from io import BytesIO

import pytest
from pypdf import PdfReader

from converter.model.grid import cell_name
from tests.pictures.helpers import MARKUP, annotated, rendered, skirmish
from tests.support import figure, plan

TABLET = {"viewport": {"width": 768, "height": 1024}, "has_touch": True}


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a map's page offline. A script error, a blocked resource or a request for anything else fails the test."""
    pages, trouble = [], []

    def open_page(source=None, rules="genesys", grid=None, **device):
        path = tmp_path / "sheet.html"
        path.write_bytes(rendered(annotated(source or skirmish(), rules, grid=grid), "html").data)
        page = browser.new_page(offline=True, **device)
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        page.goto(path.as_uri())
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert trouble == []


def on_screen(page, column, row):
    script = """([x, y]) => {
        const at = new DOMPoint(x, y).matrixTransform(document.getElementById("map").getScreenCTM());
        return [at.x, at.y];
    }"""
    return page.evaluate(script, [(column + 0.5) * 100, (row + 0.5) * 100])


def view_box(page):
    return [float(number) for number in page.get_attribute("#map", "viewBox").split()]


def shown(page, selector, attribute):
    return {element.get_attribute(attribute) for element in page.locator(f"{selector}:visible").all()}


def test_pointing_at_a_cell_gives_its_band_cover_and_cost(visit):
    page = visit()
    page.mouse.move(*on_screen(page, 1, 2))
    assert (
        page.inner_text("#readout")
        == "B3 · difficult · engaged from Ash · clear sight · 2 movement points to get there"
    )
    page.mouse.move(*on_screen(page, 11, 7))
    assert page.inner_text("#readout") == "L8 · long from Ash · out of sight · one move cannot end here"


@pytest.mark.parametrize("shape", ["hex-rows", "hex-columns"])
def test_pointing_near_each_corner_of_a_hex_names_that_hex(visit, shape):
    source = plan(9, 8, figures=[figure("Ash", 1, 1, "friendly"), figure("Ogre", 5, 4, "hostile", 2)])
    page, board = visit(source, grid=shape), annotated(source, grid=shape)
    for cell in board.tokens[1].cells:
        for x, y in board.grid.outline(board.grid.centre(cell), inset=0.08):
            page.mouse.move(*on_screen(page, x - 0.5, y - 0.5))
            assert page.inner_text("#readout").startswith(f"{cell_name(cell)} · Ogre · medium from Ash")
    page.mouse.click(*on_screen(page, x - 0.5, y - 0.5))
    page.keyboard.press("ArrowDown")
    assert shown(page, "[data-token]", "data-token") == {"1"}
    assert page.inner_text("#readout").startswith(f"{cell_name((cell[0], cell[1] + 1))} · engaged from Ogre")
    assert page.get_attribute("#cursor", "d").count("L") == 5


def test_a_token_is_picked_by_mouse_or_keyboard_and_layers_switch(visit):
    page = visit()
    assert shown(page, "[data-token]", "data-token") == {"0"}
    page.mouse.click(*on_screen(page, 5, 1))
    assert shown(page, "[data-token]", "data-token") == {"2"}
    for key in ("ArrowLeft", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    assert page.inner_text(".standing:visible h2") == "Bree"
    page.press("[name=token]:checked", "ArrowLeft")
    assert page.inner_text(".standing:visible h2") == "Ash"
    before = shown(page, "[data-layer]", "data-layer")
    page.get_by_label("Cover", exact=True).uncheck()
    assert before - shown(page, "[data-layer]", "data-layer") == {"cover"}


def test_a_pair_gives_the_games_words_and_draws_its_lines(visit):
    page = visit()
    summary = annotated(skirmish()).tokens[2].targets[0].summary
    page.click('#attacks [value="2-0"]')
    assert page.inner_text("#answer") == f"Orc to Ash: {summary}"
    assert shown(page, "[data-pair]", "data-pair") == {"2-0"}
    assert shown(page, "[data-token]", "data-token") == {"2"}
    assert page.locator("#first-round tbody tr").first.locator("button").all_inner_texts() == ["Bree", "Orc"]


def test_the_map_zooms_about_the_pointer_and_pans(visit):
    page = visit()
    whole, spot = view_box(page), on_screen(page, 6, 4)
    page.mouse.click(*spot)
    page.mouse.wheel(0, -300)
    page.wait_for_selector("#map.zoomed")
    assert on_screen(page, 6, 4) == pytest.approx(spot, abs=2)
    page.mouse.down()
    page.mouse.move(spot[0] + 40, spot[1] + 20, steps=2)
    page.mouse.up()
    assert on_screen(page, 6, 4) == pytest.approx([spot[0] + 40, spot[1] + 20], abs=2)
    page.click("#zoom-fit")
    assert view_box(page) == pytest.approx(whole, abs=0.01)


def test_on_a_tablet_a_tap_picks_and_a_pinch_zooms(visit):
    page = visit(**TABLET)
    assert page.evaluate("document.documentElement.scrollWidth") == 768
    page.touchscreen.tap(*on_screen(page, 10, 4))
    assert page.inner_text(".standing:visible h2") == "Imp"
    whole, (x, y) = view_box(page), on_screen(page, 6, 4)
    touches = page.context.new_cdp_session(page)
    for kind, apart in (("touchStart", 50), ("touchMove", 75), ("touchMove", 100), ("touchEnd", 100)):
        fingers = [{"id": 0, "x": x - apart, "y": y}, {"id": 1, "x": x + apart, "y": y}]
        touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    assert view_box(page)[2] == pytest.approx(whole[2] / 2, rel=0.05)


def test_a_warning_leads_to_its_place(visit):
    page = visit(plan(40, 40, [[[30, 0], [30, 25.49]], [[30, 25.51], [30, 40]]]))
    page.locator("#warnings a", has_text="AE26").first.click()
    left, top, width, height = view_box(page)
    assert (left + width / 2, top + height / 2) == pytest.approx((3000, 2550), abs=1)
    assert page.is_visible("#beacon") and page.inner_text("#readout").startswith("AE26")


def test_markup_in_names_stays_text(visit):
    page = visit(plan(6, 6, figures=[figure(MARKUP, 0, 0), figure("<!--<script>", 3, 3)], name=MARKUP))
    page.click('#attacks [value="0-1"]')
    assert page.title() == page.inner_text("h1") == MARKUP
    assert page.inner_text("#answer").startswith(f"{MARKUP} to <!--<script>: ")
    assert page.locator("script").count() == 2


def test_it_prints_the_whole_map_and_the_tables_without_controls(visit):
    page = visit()
    whole = view_box(page)
    page.click("#zoom-in")
    printed = " ".join(sheet.extract_text() for sheet in PdfReader(BytesIO(page.pdf())).pages)
    assert "Who can reach whom" in printed and "See the map as" not in printed
    assert view_box(page) == pytest.approx(whole, abs=0.01)


def test_without_scripts_the_first_view_still_shows(visit):
    assert shown(visit(java_script_enabled=False), "[data-token]", "data-token") == {"0"}


def test_the_sheet_shows_a_bows_ring_and_a_bats_height(visit):
    archer = figure("Ash", 1, 1, "friendly", stats={"dexterity": "d6", "weapons": ["bow"]})
    page = visit(plan(20, 6, [], [archer, figure("Bat", 9, 1, "hostile", elevation=30)]), "fabula")
    for column, words in ((5, "bow: too close"), (6, "bow: in range"), (18, "bow: too far")):
        page.mouse.move(*on_screen(page, column, 1))
        assert words in page.inner_text("#readout")
    assert "Bow: 5 to 16 squares" in page.inner_text("#legend")
    assert "6 squares above, in clear sight: too high for bow" in page.inner_text(".standing:visible")
