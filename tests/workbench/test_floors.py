"""A building in the browser. In the inn, stairs join Ground to Cellar at B2 and to Gallery at K7:K8."""

import json
import shutil
from io import BytesIO

import pytest
from PIL import Image

from converter.model.building import floors_of, stairs_of
from tests.notes.buildings import picture, standing
from tests.support import FIXTURES, foundry, saved
from tests.workbench.driving import converted

expect = pytest.importorskip("playwright.sync_api", reason="the browser tests need the playwright package").expect
expect.set_options(timeout=20_000)

ASH, BREE, CELLAR_STAIRS, GALLERY_STAIRS = (5.5, 7.5), (3.5, 6.5), (1.5, 1.5), (10.5, 6.5)


@pytest.fixture
def source(tmp_path):
    (tmp_path / "maps").mkdir()
    return shutil.copy(FIXTURES / "inn.json", tmp_path / "maps/inn.json")


@pytest.fixture
def inn(start, source):
    return start(source).settle()


def stairs_in(source):
    """As a command finds them."""
    scene = converted(source).scene

    def words(stairs):
        start, end = (
            f"{floor}/{scene.grid.name_at(landing.points[0])}" for floor, landing in (stairs[:2], stairs[2:4])
        )
        return f"{start} {'<>' if stairs.both_ways else '>'} {end} {'secret ' * stairs.is_secret}{stairs.landing.kind}"

    return set(map(words, stairs_of(scene)))


def place_of(source, name):
    return dict(one.split("@") for one in standing(converted(source).scene))[name]


def tick(gm, label):
    gm.page.locator(".held").get_by_role("checkbox", name=label).click()
    gm.settle()


def test_a_tab_keeps_the_view_and_shows_the_chosen_tokens_sight(inn):
    assert (inn.floors, inn.floor) == (["Cellar", "Ground", "Gallery"], "Ground")
    inn.click(ASH)
    inn.keys("+")
    box = inn.page.get_attribute("#map", "viewBox")
    expect(inn.page.locator(".target .badge")).to_have_text(["Gallery", "Cellar"])
    inn.go_to_floor("Gallery")
    inn.point(6.5, 4.5)
    expect(inn.page.locator(".readout")).to_contain_text("from Ash · clear sight")
    assert inn.page.get_attribute("#map", "viewBox") == box and inn.page.locator("[data-token]").count() == 1
    inn.keys("Delete")  # Ash is not shown, so is left alone
    inn.press("Go to Ash on Ground")
    assert inn.floor == "Ground" and inn.page.locator("[data-token=Ash] .halo").count() == 1
    inn.keys("d")
    inn.page.reload()
    assert inn.settle().floor == "Cellar"


def test_a_path_is_followed_down_the_stairs(inn):
    inn.click(ASH)
    inn.page.locator(".target", has_text="Rat").click()
    answer, drawn = inn.page.locator(".answer"), inn.page.locator("[data-overlay=answer]")
    expect(answer).to_contain_text("stairs from B2 to Cellar/B2")
    expect(drawn).to_have_text("1")  # the mark of where it goes on
    upstairs = drawn.inner_html()
    inn.click(CELLAR_STAIRS)
    expect(drawn).to_have_text("1")
    assert inn.floor == "Cellar" and drawn.inner_html() != upstairs
    inn.tool("Aim")
    inn.click((3.5, 1.5))
    expect(answer).to_contain_text("Ash to Cellar/D2")
    inn.press("Ground", within=".answer")
    expect(drawn).to_have_text("1")
    expect(answer).to_contain_text("Ash to Cellar/D2")


def test_a_token_goes_to_another_floor_by_the_stairs_a_tab_or_its_form(inn, source):
    inn.drag(ASH, GALLERY_STAIRS)
    inn.press("Take the stairs to Gallery/K7")
    assert (inn.floor, place_of(source, "Ash")) == ("Gallery", "Gallery/K7")
    inn.pick("Token's floor", "Ground")
    assert (inn.floor, place_of(source, "Ash")) == ("Ground", "Ground/K7")
    inn.carry(BREE, (3.5, 2.5))
    inn.floor_tab("Cellar").hover()
    inn.page.mouse.up()
    assert (inn.settle().floor, place_of(source, "Bree")) == ("Cellar", "Cellar/D7")
    inn.press("Undo")
    assert (inn.floor, place_of(source, "Bree")) == ("Ground", "Ground/D7")


def test_stairs_are_drawn_changed_and_removed(inn, source):
    own = stairs_in(source)
    inn.tool("Stairs")
    inn.click((7.5, 1.5))
    assert stairs_in(source) - own == {"Ground/H2 <> Gallery/H2 stairs"}
    inn.drag((7.5, 1.5), (8.5, 2.5))
    tick(inn, "One-way")
    tick(inn, "Secret")
    assert stairs_in(source) - own == {"Ground/I3 > Gallery/H2 secret stairs"}
    inn.press("To Gallery/H2")
    inn.keys("Delete")
    assert (inn.floor, stairs_in(source)) == ("Gallery", own)

    inn.press("Elsewhere", "Teleport", within=".options")
    inn.click((5.5, 1.5))
    inn.keys("Escape")
    inn.drag((7.5, 1.5), (8.5, 2.5))
    inn.go_to_floor("Cellar")
    inn.click((4.5, 1.5))
    assert stairs_in(source) - own == {"Cellar/E2 <> Gallery/H2 teleport"}
    inn.click((5.5, 2.5))  # as large as its other end
    expect(inn.page.locator(".held h2")).to_contain_text("Teleport")


def test_the_players_get_no_floor_that_secret_stairs_lead_to(inn, source):
    inn.tool("Stairs")
    inn.click(CELLAR_STAIRS)
    tick(inn, "Secret")
    inn.go_to_floor("Cellar")
    inn.press("Players' view")
    assert (inn.floors, inn.floor) == (["Ground", "Gallery"], "Ground") and "Cellar" not in inn.page.content()
    inn.go_to_floor("Gallery")
    inn.press("Players' view")
    assert (inn.floors, inn.floor) == (["Cellar", "Ground", "Gallery"], "Gallery")
    inn.click(GALLERY_STAIRS)
    inn.press("Remove", within=".held")
    assert stairs_in(source) == {"Cellar/B2 <> Ground/B2 secret stairs"}


def test_nor_a_hidden_tile(start, tmp_path):
    tiles = [
        {"x": 0, "y": 0, "width": 400, "height": 400, "sort": sort, "hidden": colour == "red"}
        | {"texture": {"src": picture(tmp_path / f"{colour}.png", colour=colour).name, "anchorX": 0, "anchorY": 0}}
        for sort, colour in enumerate(("blue", "red"))
    ]
    gm = start(saved(tmp_path / "hall.json", foundry(tiles=tiles))).settle()

    def redness():
        address = gm.page.evaluate("new URL(document.querySelector('#floor image').href.baseVal, location).href")
        return Image.open(BytesIO(gm.page.request.get(address).body())).convert("RGB").getpixel((9, 9))[0]

    assert redness() > 50
    gm.press("Players' view")
    assert redness() < 5


def test_each_floor_has_its_own_hour(inn, source):
    inn.go_to_floor("Gallery")
    inn.pick("Day or night", "dark")
    for floor, hour in (("Ground", "source"), ("Gallery", "dark")):
        inn.go_to_floor(floor)
        expect(inn.page.get_by_label("Day or night")).to_have_value(hour)


def test_a_lift_asks_where_to(start, source):
    lift = {
        "_id": "lift000000000000",
        "shapes": [{"type": "rectangle", "x": 700, "y": 100, "width": 100, "height": 100}],
    }
    record = json.loads(source.read_text())
    levels = [level["_id"] for level in record["levels"]]
    record["regions"].append(lift | {"levels": levels, "behaviors": [{"type": "changeLevel", "system": {}}]})
    gm = start(saved(source, record)).settle()
    gm.click((7.5, 1.5))
    gm.press("Cellar/H2", within="#notices")
    assert gm.floor == "Cellar"


def test_the_tools_and_panels_work_on_a_floor_with_no_token(inn, source):
    inn.go_to_floor("Gallery")
    inn.click((6.5, 3.5))
    inn.keys("Delete")
    inn.tool("Walls")
    inn.click((6, 1))
    inn.go_to_floor("Cellar")  # which ends the line
    inn.go_to_floor("Gallery")
    inn.click((7, 1), (7, 4), (10, 4), (10, 1))
    inn.tool("Ground", "Open air")
    inn.click((10.5, 2.5))
    inn.tool("Light")
    inn.click((5.5, 1.5))
    gallery, before = (converted(one).on_floor("Gallery").scene for one in (source, FIXTURES / "inn.json"))
    assert not gallery.tokens and len(gallery.walls) == len(before.walls) + 3 and len(gallery.lights) == 1
    inn.point(10.5, 2.5)
    expect(inn.page.locator(".readout")).to_contain_text("K3 · open air")
    inn.tab("Survey")
    expect(inn.page.locator(".survey")).to_contain_text("Its 2 tokens see")
    inn.tab("Check")
    expect(inn.page.locator("#panel")).to_contain_text("no way in")
    inn.go_to_floor("Ground")
    expect(inn.page.locator("#panel")).to_contain_text("No faults were found.")
    assert "no way in" not in inn.page.inner_text("#panel")


@pytest.mark.parametrize("opens_the_folder", [False, True])
def test_pictures_are_joined_into_a_building(start, tmp_path, opens_the_folder):
    folder = tmp_path / "maps"
    source, _ = (picture(folder / f"Inn - {name}.jpg", 12, 10, 70) for name in ("ground", "upper"))
    picture(folder / "Inn - cellar.png", 6, 4, 50)
    gm = start(folder if opens_the_folder else source)
    if opens_the_folder:
        gm.page.locator("a.card", has_text="ground").click()
    gm.settle().fill("Cells across the picture", 12)
    gm.press("Done", "Add a floor", "Above: Inn - upper.jpg")
    assert (gm.floors, gm.floor) == (["Ground", "Upper"], "Upper")
    gm.tool("Stairs")
    gm.click((3.5, 3.5))
    gm.press("Add a floor", "Below: Inn - cellar.png")
    expect(gm.page.locator(".tools button")).to_have_text(["Grid"])
    gm.fill("Cells across the picture", 6)
    gm.press("Done", "Align it")
    gm.drag((1.5, 1.5), (3.6, 2.4))
    gm.fill("Floor's name", name := '<img src="x"> & co/A1')
    gm.fill("Floor's elevation", -15)
    cellar, _, upper = floors_of(converted(source).scene)
    assert (gm.floor, cellar.floor, cellar.floor_elevation, cellar.origin.covers) == (name, name, -3, (2, 1, 8, 5))
    assert upper.floor_elevation == 2 and stairs_in(source) == {"Ground/D4 <> Upper/D4 stairs"}
    gm.go_to_floor("Upper")
    gm.press("Take this floor away")
    assert gm.floors == [name, "Ground"] and not stairs_in(source)
    gm.press("Undo")
    assert gm.floor == "Upper" and stairs_in(source)
