"""A long token in a real browser."""

import pytest

import converter
from tests.support import foundry, saved

pytest.importorskip("playwright.sync_api", reason="the browser tests need the playwright package")


def test_a_long_token_is_dragged_by_its_tail_and_changed_in_its_form(start, tmp_path):
    serpent = {"name": "Serpent", "x": 200, "y": 200, "width": 1, "height": 4}
    source = saved(tmp_path / "maps/pool.json", foundry(10, 10, tokens=[serpent]))

    def placed():
        return converter.annotate(converter.read(source)).tokens[0]

    gm = start(source).settle()
    gm.drag((2.5, 5.5), (5.6, 6.7))
    assert placed().cells == ((5, 3), (5, 4), (5, 5), (5, 6))
    gm.page.locator("summary", has_text="More").click()
    gm.fill("West to east", 3)
    gm.page.get_by_label("Keep its name from the players").click()
    gm.settle()
    assert placed().token.name_hidden
    assert (placed().cell, placed().sides) == ((4, 3), (3, 4))
