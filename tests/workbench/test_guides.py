"""The manual's steps for the mouse, as they are written. With VTTGRID_SCREENSHOTS=1 they also take its screenshots."""

import os

import pytest

import converter
from tests.support import FIXTURES, ROOT, run

expect = pytest.importorskip("playwright.sync_api", reason="the browser tests need the playwright package").expect
expect.set_options(timeout=20_000)

ASH, SENTRY, SOUTH_DOOR = (16.5, 10.5), (12.5, 15.5), (11.5, 8)


@pytest.fixture
def gm(start):
    gm = start()
    gm.page.get_by_role("button", name="Try a sample").click()
    return gm.settle()


def screenshot(shown, name):
    """Of a page or a part of one, with no folder of this computer's in it."""
    if "VTTGRID_SCREENSHOTS" in os.environ:
        shown.evaluate("document.querySelector('#kept bdi')?.replaceChildren('Sample.notes.yaml')")
        shown.screenshot(path=ROOT / f"docs/images/{name}.png")


def exported(gm, folder, title, *ticks, **menus):
    gm.tab("Export")
    gm.page.get_by_role("combobox", name="Format").select_option(label=title)
    for label in ticks:
        gm.page.get_by_label(label).check()
    for label, choice in menus.items():
        gm.page.get_by_role("combobox", name=label).select_option(label=choice)
    gm.press("Prepare the export")
    with gm.page.expect_download() as download:
        gm.page.locator(".download").first.click()
    download.value.save_as(file := folder / download.value.suggested_filename)
    return file


def test_the_tour(gm):
    gm.click(ASH)
    gm.point(*SENTRY)
    expect(gm.page.locator(".verdict")).to_contain_text("Ash can shoot Sentry without moving")
    expect(gm.page.locator(".answer .sight")).to_contain_text("in cover behind a low wall")
    screenshot(gm.page, "workbench")
    archer = gm.page.locator(".target", has_text="Archer")
    gm.drag(ASH, (11.5, 10.5))
    expect(archer).to_contain_text("out of sight")
    gm.click(SOUTH_DOOR)
    expect(archer).to_contain_text("in clear sight")
    gm.page.get_by_role("combobox", name="Game").select_option(label="D&D 5th edition")
    expect(archer).to_contain_text("30 ft")
    gm.settle().press("Undo", "Undo")
    expect(archer).to_contain_text("spaces, out of sight")
    gm.tool("Area", "Cone")
    gm.fill("Area's size", 30)
    gm.click(SENTRY)
    expect(gm.page.locator(".catches")).to_contain_text("catches Sentry")
    screenshot(gm.page, "area")


def test_prepare_a_fight(gm, tmp_path):
    gm.tool("Add", "Hostile")
    gm.fill("New token's name", "Wolf")
    gm.fill("How many", 3)
    gm.click((4.5, 15.5))
    gm.tool("Select")
    gm.click((4.5, 15.5))
    gm.press("Choose all 3 like it")
    gm.fill("Agility", 4)
    gm.tool("Ground", "Difficult")
    gm.drag((14.5, 9.5), (14.5, 11.5))
    gm.tool("Select")
    gm.click(ASH)
    gm.tool("Aim")
    gm.click(SENTRY)
    gm.pick("Compare with", "dnd5e")
    expect(gm.page.locator(".verdict")).to_have_count(2)
    screenshot(gm.page, "compare")
    gm.tool("Area", "Spreads round corners")
    gm.click((4.5, 15.5))
    expect(gm.page.locator(".catches")).to_contain_text("catches Wolf 1, Wolf 2 and Wolf 3")
    gm.press("Remove the area")
    gm.tool("Select")
    gm.tab("Survey")
    gm.drag(ASH, (20.5, 7.5))
    expect(gm.page.locator("[data-layer=chokepoints]")).to_be_visible()
    screenshot(gm.page, "survey-tab")
    sheet = exported(gm, tmp_path, "Prep sheet that works offline")
    assert "Wolf 3" in sheet.read_text("utf-8")
    handout = exported(gm, tmp_path, "Picture", "For the players", Reveal="What they see now")
    mat = exported(gm, tmp_path, "Mat to print at table scale")
    assert (handout.read_bytes()[1:4], mat.read_bytes()[1:4]) == (b"PNG", b"PDF")


def test_move_a_map(gm, tmp_path):
    gm.tab("Check")
    expect(gm.page.locator("#panel")).to_contain_text("No faults were found")
    scene = exported(gm, tmp_path, "Foundry VTT scene, for Import Data", Walls="With gaps closed")
    screenshot(gm.page, "export")
    module = exported(gm, tmp_path, "Foundry VTT module, to install")
    assert [len(converter.read(file).tokens) for file in (scene, module)] == [5, 5]


def test_convert_a_module(start, tmp_path):
    maps = [FIXTURES / name for name in ("crypt.dd2vtt", "ford.yaml", "guardhouse.json", "inn.json")]
    assert run("convert", *maps, "-o", tmp_path / "Border keeps.zip").exit_code == 0
    gm = start()
    gm.page.locator("#files").set_input_files(tmp_path / "Border keeps.zip")
    expect(gm.page.locator(".card .badge")).to_have_count(4)
    expect(gm.page.get_by_role("button", name="Export all…")).to_be_visible()
    screenshot(gm.page.locator("section:has(.card)").last, "module")
