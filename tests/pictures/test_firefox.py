"""The prep sheet in Firefox, which Playwright cannot drive as Debian builds it."""

import pytest

from tests.pictures.helpers import annotated, rendered, skirmish, tower
from tests.support import plan


@pytest.fixture
def visit(firefox, tmp_path):
    def open_page(source):
        (path := tmp_path / "sheet.html").write_bytes(rendered(annotated(source), "html").data)
        firefox.navigate(path.as_uri())
        wait = pytest.importorskip("marionette_driver.wait").Wait(firefox, timeout=30)
        wait.until(lambda _: firefox.find_elements("css selector", "[data-ready]"))
        return lambda selector: firefox.find_element("css selector", selector)

    return open_page


def test_pairs_search_and_the_keyboard(firefox, visit):
    enter, escape = "\ue007", "\ue00c"
    find = visit(skirmish())
    find('#first-round [value="1-2"]').send_keys(enter)
    assert find("#detail").text.startswith("Bree to Orc: ")
    assert find('[data-pair="1-2"]').is_displayed()
    assert firefox.get_active_element() == find("#map")
    find("#map").send_keys(escape)
    assert firefox.get_active_element().get_attribute("value") == "1-2"
    find("#search").send_keys("im" + enter)
    assert find("#readout").text == "K5 · Imp"


def test_a_finger_reads_an_answer(firefox, visit):
    find = visit(skirmish())
    script = "const at = new DOMPoint(550, 150).matrixTransform(arguments[0].getScreenCTM()); return [at.x, at.y];"
    x, y = map(round, firefox.execute_script(script, [find("#map")]))
    firefox.actions.sequence("pointer", "finger", {"pointerType": "touch"}).pointer_move(x, y).click().perform()
    assert find("#detail").text.startswith("Ash to Orc: ")


def test_a_hairline_gap_is_shown_close_up(visit):
    find = visit(plan(40, 40, [[[30, 0], [30, 25.498]], [[30, 25.502], [30, 40]]]))
    find("#warnings [data-place]").click()
    assert find("#gap-key").is_displayed() and find("#gap").rect["height"] > 10
    assert not find('[data-layer="walls"]').is_displayed()


def test_tabs_and_stairs(firefox, visit):
    find = visit(tower())
    find("[role=tab][aria-selected=true]").send_keys("\ue014")  # the right arrow
    assert find("#floor-2").is_displayed() and not find("#floor-1").is_displayed()
    find("#stairs td button").click()
    find("#map").send_keys("\ue007")
    assert find("[role=tab][aria-selected=true]").text == "Cellar"
