"""The prep sheet in a real browser."""

from io import BytesIO

import pytest
from pypdf import PdfReader

from converter.model.cell_names import cell_name
from tests.pictures.helpers import MARKUP, annotated, crypt, gatehouse, opened, rendered, skirmish, tower
from tests.pictures.test_page import crowded_map
from tests.support import figure, plan, run, saved

TABLET = {"viewport": {"width": 768, "height": 1024}, "has_touch": True}
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a map's page offline. A script error, a blocked resource or a request for anything else fails the test."""
    pages, trouble = [], []

    def open_page(source=None, rules="genesys", grid=None, players=False, **device):
        path = tmp_path / "sheet.html"
        path.write_bytes(rendered(annotated(source or skirmish(), rules, grid=grid, players=players), "html").data)
        page = browser.new_page(offline=True, **device)
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        page.goto(path.as_uri())
        if device.get("java_script_enabled", True):
            page.wait_for_selector("[data-ready]")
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
            assert page.inner_text("#readout").startswith(f"{cell_name(cell)} · Ogre · from Ash: Medium range")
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
    page.get_by_label("Bree").check()
    assert "cover" not in shown(page, "[data-layer]", "data-layer")


def test_a_pair_gives_the_games_words_and_draws_its_lines(visit):
    page = visit()
    summary = annotated(skirmish()).tokens[2].targets[0].summary
    page.click('#attacks [value="2-0"]:visible')
    assert page.inner_text("#answer") == "Orc can reach Ash and attack this turn."
    assert page.inner_text("#detail").startswith(f"Orc to Ash: {summary}.")
    assert shown(page, "[data-pair]", "data-pair") == {"2-0"}
    assert shown(page, "[data-token]", "data-token") == {"2"}
    assert page.locator("#first-round tbody tr").first.locator("button").all_inner_texts() == ["Orc"]


def test_a_pair_draws_its_vault_and_door_and_an_area_lights_those_that_it_catches(visit):
    page = visit(gatehouse(), "dnd5e")
    assert "Goes over" not in page.inner_text("#legend")
    page.click('.standing [value="0-1"]')
    assert page.inner_text("#answer").startswith("Ash can reach Orc and attack this turn, by the door")
    assert all(meaning in page.inner_text("#legend") for meaning in ("Path", "Goes over", "Opens a door", "One move"))
    page.get_by_role("button", name="Burst, 20 ft").click()
    assert "catches Orc and Imp" in page.inner_text("#answer")
    assert shown(page, "[data-pair]", "data-pair") == {"0-1/0"}
    assert "bands" not in shown(page, "[data-layer]", "data-layer")
    assert "Caught" in page.inner_text("#legend") and "Path" not in page.inner_text("#legend")
    page.get_by_role("button", name="Path and sight").click()
    assert shown(page, "[data-pair]", "data-pair") == {"0-1"}
    page.mouse.move(*on_screen(page, 9, 3))
    assert page.inner_text("#readout").endswith("within a whole turn: a move and a Dash")


def test_a_survey_takes_the_place_of_a_tokens_view_until_a_token_is_picked(visit):
    page, survey = visit(gatehouse(), "dnd5e"), annotated(gatehouse(), "dnd5e").survey("hostile")
    page.get_by_label("The hostile side").check()
    assert page.inner_text("aside .survey b") == survey.lines[0]
    layers = shown(page, "[data-layer]", "data-layer")
    assert {"exposure", "chokepoints"} <= layers and not {"bands", "cover", "reach"} & layers
    page.mouse.move(*on_screen(page, 9, 1))
    assert page.inner_text("#readout") == "J2 · seen by 2 of the hostile side"
    page.get_by_label("Exposure").uncheck()
    assert layers - shown(page, "[data-layer]", "data-layer") == {"exposure"}
    page.mouse.click(*on_screen(page, 1, 3))
    assert page.inner_text(".standing h2") == "Ash" and not page.locator("[name=survey]:checked").count()
    assert "chokepoints" not in shown(page, "[data-layer]", "data-layer")
    page.click('[data-survey="friendly"]')
    assert page.get_by_label("The friendly side").is_checked()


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


def test_on_a_tablet_a_second_tap_picks_and_a_pinch_zooms(visit):
    page = visit(**TABLET)
    assert page.evaluate("document.documentElement.scrollWidth") == 768
    for _ in range(2):
        page.touchscreen.tap(*on_screen(page, 10, 4))
    assert page.inner_text(".standing:visible h2") == "Imp"
    whole, (x, y) = view_box(page), on_screen(page, 6, 4)
    touches = page.context.new_cdp_session(page)
    for kind, apart in (("touchStart", 50), ("touchMove", 75), ("touchMove", 100), ("touchEnd", 100)):
        fingers = [{"id": 0, "x": x - apart, "y": y}, {"id": 1, "x": x + apart, "y": y}]
        touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    assert view_box(page)[2] == pytest.approx(whole[2] / 2, rel=0.05)


def test_a_warning_leads_to_its_place(visit):
    page = visit(plan(40, 40, figures=[figure("Ash", 30, 25)]))
    page.locator("#warnings button", has_text="AE26").first.click()
    left, top, width, height = view_box(page)
    assert (left + width / 2, top + height / 2) == pytest.approx((3050, 2550), abs=1)
    assert page.is_visible("#beacon") and page.inner_text("#readout").startswith("AE26")


@pytest.mark.parametrize("width", [0.002, 0.02, 0.2])
def test_a_warning_of_a_gap_shows_the_gap(visit, width):
    page = visit(plan(40, 40, [[[30, 0], [30, 25 - width / 2]], [[30, 25 + width / 2], [30, 40]]]))
    page.locator("#warnings button", has_text="AE2").first.click()
    (x, y), screen = on_screen(page, 29.5, 24.5), opened(page.screenshot())
    beyond = on_screen(page, 29.5, 24.5 + 2 * width)[1]
    assert beyond - y > 20
    assert [screen.getpixel((x, one))[:3] for one in (y, beyond)] == [(255, 45, 85), (29, 35, 43)]
    page.click("#zoom-fit")
    assert page.locator('[data-layer="walls"]').evaluate("one => one.checkVisibility()") and not page.is_visible(
        "#gap-key"
    )


def test_a_large_tokens_read_out_agrees_with_the_table(visit):
    page = visit(plan(12, 4, figures=[figure("Ogre", 0, 1, "hostile", 2), figure("Ash", 8, 1, "friendly")]), "dnd5e")
    page.click('#first-round [value="0-1"]')
    page.click("#zoom-fit")
    for column, words in ((7, "30 ft to cover it"), (2, "5 ft to cover it"), (8, "a move and a Dash")):
        page.mouse.move(*on_screen(page, column, 2))
        assert page.inner_text("#readout").endswith(words)


def test_enemies_lead_and_the_dead_and_the_hidden_are_marked(visit):
    people = [figure("Ash", 1, 1, "friendly"), figure("Bree", 1, 2, "friendly")]
    people += [figure("Corpse", 2, 1, "hostile", dead=True), figure("Spy", 3, 3, "hostile", hidden=True)]
    page = visit(plan(6, 6, figures=people), "dnd5e")
    assert shown(page, "#attacks button", "value") == {"0-3", "1-3", "3-0", "3-1"}
    assert page.locator(".standing:visible b").all_inner_texts() == ["Spyhidden", "Bree", "Corpsedead"]
    assert "Corpse" not in page.inner_text("#first-round")
    page.click("#attacks summary")
    assert len(shown(page, "#attacks button", "value")) == 12


def test_search_finds_any_token_and_zooms_to_it(visit):
    source = crowded_map(40, 62, 0)
    source["figures"][:2] = figure("Éowyn", 30, 30, "friendly"), figure("Barrel", 9, 20)
    page = visit(source, "13th-age")
    for words, place, listed in (("eow", (3050, 3050), "Éowyn"), ("BARR", (950, 2050), "Barrel")):
        page.fill("#search", words)
        assert page.locator("#picker [data-member]:visible").count() == 1
        page.press("#search", "Enter")
        left, top, width, height = view_box(page)
        assert (left + width / 2, top + height / 2) == pytest.approx(place, abs=1)
        assert page.inner_text(".standing:visible h2") == listed
    page.fill("#search", "nobody")
    assert page.is_visible("#nobody") and not page.locator("tbody tr:visible").count()


def test_a_search_shows_a_token_as_attacker_and_as_target(visit):
    page = visit()
    unsearched = shown(page, ".wide button[value]", "value")
    page.fill("#search", "orc")
    assert shown(page, "#attacks button", "value") == {"2-0", "2-1", "2-3", "0-2", "1-2", "3-2"}
    assert shown(page, "#first-round button", "value") == {"2-0", "2-1", "0-2", "1-2"}
    page.click('#attacks [value="0-2"]:visible')
    assert f"Ash to Orc: {annotated(skirmish()).tokens[0].targets[1].summary}." in page.inner_text("#detail")
    page.fill("#search", "bree")
    assert shown(page, "#first-round button", "value") == {"1-2", "2-1"}
    page.fill("#search", "")
    assert shown(page, ".wide button[value]", "value") == unsearched


def horde():
    """Orc 0 is nearest to Ash, and Orc 69 furthest. Orc 7's name is part of an earlier one."""
    orcs = [figure(f"Orc {n}", 2 + n // 2, n % 2, "hostile") for n in range(70)]
    return plan(38, 8, figures=[figure("Ash", 0, 0, "friendly"), figure("Orc 7's cook", 0, 7, "friendly"), *orcs])


def test_any_token_of_a_crowd_is_picked_by_its_chip_a_search_or_the_map(visit):
    page, tokens = visit(horde(), "dnd5e"), annotated(horde(), "dnd5e").tokens

    def check_picked(number):
        name, answer = tokens[number].token.name, tokens[number].targets[0].summary
        assert page.inner_text(".standing h2") == name
        assert {"bands", "reach"} <= shown(page, "[data-slot] [data-layer]", "data-layer")
        page.click(f'.standing [value="{number}-0"]')
        assert f"{name} to Ash: {answer}." in page.inner_text("#briefing")
        assert shown(page, "[data-pair]", "data-pair") == {f"{number}-0"}
        page.click("#zoom-fit")
        page.mouse.move(*on_screen(page, 20, 5))
        assert f"from {name} · " in page.inner_text("#readout")

    assert "Orc 69" not in page.text_content("#unsearched") and "the tables have 60" in page.inner_text("#attacks")
    page.get_by_label("Orc 69").check()
    check_picked(71)
    page.mouse.click(*on_screen(page, *tokens[70].cell))
    check_picked(70)
    for name, number in (("Orc 7", 9), ("Orc 67", 69)):
        page.fill("#search", name)
        page.press("#search", "Enter")
        check_picked(number)
    assert {"69-0", "0-69"} <= shown(page, "#attacks button", "value")
    assert shown(page, "#first-round tr[data-attacker]", "data-attacker") == {"69"}
    page.fill("#search", "orc")
    assert page.locator("#found table").count() == 20 and "20 of 71" in page.inner_text("#more-found")


def test_on_a_players_sheet_a_foe_of_a_crowd_is_found_only_as_a_target(visit):
    page = visit(horde(), "dnd5e", players=True)
    page.fill("#search", "Orc 69")
    page.press("#search", "Enter")
    assert shown(page, "#attacks button", "value") == {"0-71", "1-71"}
    assert page.inner_text(".standing h2") == "Ash" and "Orc 69" in page.inner_text("#readout")


@pytest.mark.parametrize("tokens", [4, 14])
def test_on_a_phone_nothing_overflows_and_a_tap_gives_an_answer_that_is_in_sight(visit, tokens):
    source = crowded_map(8, tokens, 3) | {"name": "W" * 70}
    source["figures"][0]["name"] = "W" * 40
    page, (first, second, *_) = visit(source, **PHONE), annotated(source).tokens
    assert page.evaluate("[innerWidth, document.documentElement.scrollWidth]") == [360, 360]
    page.locator("#map").scroll_into_view_if_needed()
    page.touchscreen.tap(*on_screen(page, *second.cell))
    assert first.targets[0].summary in page.inner_text("#briefing")
    page.tap('#attacks [value="1-0"]:visible')
    box = page.locator("#answer").bounding_box()
    assert second.targets[0].summary in page.inner_text("#briefing") and 0 <= box["y"] <= 640 - box["height"]


@pytest.mark.parametrize("control", ['#first-round [value="1-2"]', "#warnings [data-place] >> nth=0"])
def test_the_keyboards_focus_follows_to_the_map_and_back(visit, control):
    page = visit(viewport={"width": 1200, "height": 600})
    page.press(control, "Enter")
    assert page.evaluate("document.activeElement.id") == "map"
    page.keyboard.press("Escape")
    assert page.locator(control).evaluate(
        "one => one === document.activeElement && one.getBoundingClientRect().bottom < innerHeight"
    )


def test_bands_have_the_games_own_names(visit):
    page = visit(crowded_map(30, 16, 0), "dnd5e")
    page.mouse.move(*on_screen(page, 29, 29))
    words = page.inner_text("body").lower()
    assert "within two moves" in words and not {"dash", "beyond"} & set(page.locator("#attacks b").all_inner_texts())
    assert "Within a move" in page.inner_text("#legend") and "Dash" not in page.inner_text("#legend").splitlines()


def test_the_index_has_the_sheets_counts_and_the_failed_maps_and_each_sheet_leads_back(browser, tmp_path):
    saved(
        tmp_path / "in/a b/cellar.json",
        plan(6, 6, [[[3, 0], [3, 2.9]], [[3, 3], [3, 6]], [[1, 1], [1, 1]]], [figure("Ash", 1, 1)]),
    )
    saved(tmp_path / "in/broken.dd2vtt", '{"resolution": {"map_size"')
    saved(tmp_path / "in/field.json", plan(4, 4))
    assert run("convert", tmp_path / "in", "-o", tmp_path / "out", "--to", "html", "--jobs", 1).exit_code == 1
    page = browser.new_page(**PHONE)
    page.goto((tmp_path / "out/index.html").as_uri())
    failed, cellar, _ = page.locator("article").all()
    assert "broken.dd2vtt" in failed.inner_text() and "incomplete" in failed.inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    count = cellar.locator(".badge").inner_text()
    cellar.locator("a").click()
    assert count == page.inner_text("header .badge") == "2 warnings"
    page.click("#up")
    assert page.inner_text("h1") == "3 maps"
    page.close()


def test_markup_in_names_stays_text(visit):
    page = visit(plan(6, 6, figures=[figure(MARKUP, 0, 0), figure("<!--<script>", 3, 3)], name=MARKUP))
    page.click('#attacks [value="0-1"]')
    assert page.title() == page.inner_text("h1") == MARKUP
    assert page.inner_text("#answer").startswith(f"{MARKUP} can reach <!--<script>")
    assert page.inner_text("#detail").startswith(f"{MARKUP} to <!--<script>: ")
    page.get_by_label("<!--<script>").check()
    page.fill("#search", "<")
    assert page.inner_text(".standing b") == MARKUP
    assert page.locator("#found h3").all_inner_texts() == [MARKUP, "<!--<script>"]
    assert page.locator("script").count() == 2


def test_it_prints_the_whole_map_and_the_tables_without_controls(visit):
    page = visit()
    whole = view_box(page)
    page.click("#zoom-in")
    printed = " ".join(sheet.extract_text() for sheet in PdfReader(BytesIO(page.pdf())).pages)
    assert "Who can reach an enemy" in printed and "See the map as" not in printed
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


def test_in_the_dark_each_token_has_its_own_hidden_foes(visit):
    page = visit(crypt(), "dnd5e")
    assert page.inner_text(".ill-seen") == "Too dark to see: Ghoul and Wight. Seen dimly: Skeleton."
    assert shown(page, ".standing .perceived-unseen", "value") == {"0-4", "0-5"}
    assert page.locator("[data-slot=onTop] [data-layer=cover]").is_visible()
    page.mouse.move(*on_screen(page, 13, 8))
    assert page.inner_text("#readout").startswith("N9 · darkness · within two moves from Ash · too dark to see · ")
    page.get_by_label("Dagna").check()
    assert shown(page, ".standing .perceived-unseen", "value") == {"1-5"}
    assert page.inner_text("#readout").startswith("N9 · darkness · within two moves from Dagna · seen dimly · ")
    assert "Darkvision ends" in page.inner_text("#legend")
    page.click("#attacks td.perceived-unseen [value='0-4'] >> visible=true")
    assert "too dark to see" in page.inner_text("#legend") and "Clear sight line" not in page.inner_text("#legend")
    assert page.locator("[data-layer=light]:visible").count() == 3
    page.get_by_label("Light", exact=True).uncheck()
    assert page.locator("[data-layer=light]:visible").count() == 0


def test_without_scripts_the_first_tokens_hidden_foes_are_tagged(visit):
    page = visit(crypt(), java_script_enabled=False)
    assert page.locator("[data-slot=onTop] [data-layer=cover]").is_visible()


def floor_on_view(page):
    (number,) = shown(page, "g[data-tab]", "data-tab")
    assert page.get_by_role("tab").nth(int(number)).get_attribute("aria-selected") == "true"
    return page.inner_text("[role=tab][aria-selected=true]")


def test_floors_are_changed_by_their_tabs_the_keyboard_and_the_stairs(visit):
    page = visit(tower(), "dnd5e")
    assert page.get_by_role("tab").all_inner_texts() == ["Cellar", "Hall", "Gallery"]
    assert floor_on_view(page) == "Hall"
    page.mouse.click(*on_screen(page, 7, 5))
    assert (floor_on_view(page), page.inner_text("#away")) == ("Gallery", "Ash is on Hall.")
    assert page.inner_text("#readout").startswith("H6 · stairs down to Hall · ")
    assert page.inner_text("#readout").endswith("25 ft to get there")
    page.mouse.move(*on_screen(page, 4, 5))
    assert page.inner_text("#readout").startswith("E6 · open air · within a move from Ash · clear sight")
    for key, floor in (("PageUp", "Gallery"), ("PageDown", "Hall"), ("PageDown", "Cellar")):
        page.keyboard.press(key)
        assert floor_on_view(page) == floor
    assert "neither sees this floor" in page.inner_text("#away")
    page.get_by_role("tab", name="Cellar").focus()
    for key, floor in (("ArrowLeft", "Gallery"), ("ArrowRight", "Cellar"), ("End", "Gallery")):
        page.keyboard.press(key)
        assert floor_on_view(page) == page.inner_text(":focus") == floor
    page.locator("#stairs").get_by_text("Cellar/A7").first.click()
    assert floor_on_view(page) == "Cellar"
    page.press("#map", "Enter")
    assert floor_on_view(page) == "Hall" and "secret stairs down to Cellar" in page.inner_text("#readout")


def test_a_token_brings_up_its_floor_and_a_pair_is_drawn_on_each_of_its_own(visit):
    page = visit(tower(MARKUP), "dnd5e")
    page.get_by_label("Rat").check()
    assert floor_on_view(page) == "Cellar"
    page.fill("#search", "orc")
    page.press("#search", "Enter")
    assert floor_on_view(page) == MARKUP and page.inner_text(".standing p").startswith(f"At {MARKUP}/E3.")
    page.click('#found [value="1-2"]')
    assert floor_on_view(page) == "Hall" and page.locator(".answering").all_inner_texts() == ["Hall", MARKUP]
    page.mouse.click(*on_screen(page, 7, 5))
    assert floor_on_view(page) == MARKUP and shown(page, "[data-pair]", "data-pair") == {"1-2"}
    page.mouse.move(*on_screen(page, 4, 2))
    assert page.inner_text("#readout").startswith("E3 · Orc · from Ash: ")


@pytest.mark.parametrize("has_scripts", [True, False])
def test_paper_and_a_viewer_without_scripts_have_every_floor(visit, has_scripts):
    page = visit(tower(), "dnd5e", java_script_enabled=has_scripts)
    assert page.locator("figure:visible").count() == (0 if has_scripts else 3)
    text = "".join(sheet.extract_text() for sheet in PdfReader(BytesIO(page.pdf())).pages)
    assert all(words in text for words in ("up to Hall", "up to Gallery", "open air", "Ash, below on Hall"))
