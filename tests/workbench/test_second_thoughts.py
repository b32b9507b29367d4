"""In a browser, the GM changes his mind, clicks twice, reloads and loses his server. His work stays as he meant it."""

import json
import re
import shutil
import socket
import sys

import pytest
from PIL import Image

from tests.support import FAULTS, FIXTURES, figure, foundry, patch, plan, saved
from tests.workbench.driving import converted, serving, token_in

expect = pytest.importorskip("playwright.sync_api", reason="the browser tests need the playwright package").expect
expect.set_options(timeout=20_000)


@pytest.fixture
def cave(start, tmp_path):
    """A dropped picture of 50 px cells, with a wall, a token, its move and some rough ground."""
    Image.new("RGB", (1000, 800), "olive").save(picture := tmp_path / "cave.png")
    gm = start()
    gm.drop(picture)
    gm.settle().fill("Cells across the picture", 20)
    gm.press("Done")
    gm.tool("Walls")
    gm.drag((4, 4), (8, 4))
    gm.tool("Ground")
    gm.click((10.5, 10.5))
    gm.tool("Add")
    gm.click((5.5, 8.5))
    gm.tool("Move")
    gm.click((9.5, 8.5))
    gm.source = gm.home / "vttgrid maps/cave/cave.png"
    return gm


def on_the_art(source):
    """In the picture's pixels."""
    scene = converted(source).scene
    points = (*scene.walls[0][:2], scene.tokens[0].at, scene.moves[0].path[0].at, scene.areas[0].points[0])
    scale = 1000 / scene.extent.width
    return [round((point[axis] - scene.extent[axis]) * scale, 2) for point in points for axis in (0, 1)]


def test_work_stays_on_the_art_as_the_grid_is_shifted_stretched_and_made_hexes(cave):
    drawn = on_the_art(cave.source)
    assert drawn == [200, 200, 400, 200, 275, 425, 475, 425, 500, 500]
    cave.tool("Grid")
    cave.carry((12, 12), (12.2, 12.1))
    expect(cave.page.locator("#uprights [data-layer=walls] path").first).to_be_attached()
    assert (
        cave.page.locator("#uprights [data-layer=walls]").last.evaluate("one => getComputedStyle(one).display")
        != "none"
    )
    cave.page.mouse.up()
    scene = converted(cave.settle().source).scene
    assert scene.pixels_per_cell == 50 and scene.extent.left != 0 and on_the_art(cave.source) == drawn
    cave.press("Stretch")
    cave.drag((14, 8), (15, 8.5))
    assert converted(cave.source).scene.pixels_per_cell > 52 and on_the_art(cave.source) == drawn
    cave.pick("Shape of the cells", "hex-rows")
    expect(cave.page.locator("[data-shape=hex-rows]")).to_be_visible()
    before = converted(cave.source).scene.hexes
    cave.press("Shift")
    cave.drag((12, 12), (12.2, 12.1))
    moved = converted(cave.source).scene.hexes
    assert (moved.origin[0] - before.origin[0]) % 0.5 == pytest.approx(0.2, abs=0.03)
    assert on_the_art(cave.source) == drawn
    cave.tab("Setup")
    cave.pick("Cells", "square")
    assert not converted(cave.source).scene.hexes and on_the_art(cave.source) == drawn


def test_a_nudge_leaves_split_cells_as_they_were(cave):
    cave.pick("Game", "dnd5e")
    cave.tab("Setup")
    cave.fill("A map cell is", "10 ft")
    drawn = on_the_art(cave.source)
    cave.tool("Grid")
    cave.drag((24, 24), (24.4, 24))
    assert converted(cave.source).grid.shape == (32, 40) and on_the_art(cave.source) == drawn


def names_in(source):
    return [token.name for token in converted(source).scene.tokens]


def test_a_double_click_does_a_thing_once_and_delete_takes_what_the_tool_holds(gm, guardhouse):
    gm.tool("Add")
    for column in (9.5, 10.5, 11.5):
        gm.page.mouse.dblclick(*gm.on_screen(column, 10.5))
        gm.settle()
    assert names_in(guardhouse)[5:] == ["Hero", "Hero 2", "Hero 3"]
    gm.tool("Select")
    gm.click((9.5, 10.5))
    gm.page.get_by_role("button", name="Remove", exact=True).dblclick(delay=60)
    gm.settle().click((10.5, 10.5))
    gm.tool("Walls", "Erase")
    gm.point(6.5, 1)
    gm.keys("Delete")
    scene = converted(guardhouse).scene
    assert names_in(guardhouse)[5:] == ["Hero 2", "Hero 3"] and ((5, 1), (8, 1)) not in [one[:2] for one in scene.walls]


def test_a_name_that_is_being_typed_goes_to_its_token_and_the_drag_to_the_other(gm, guardhouse):
    gm.tool("Add")
    gm.click((9.5, 10.5), (10.5, 10.5), (11.5, 10.5))
    gm.tool("Select")
    gm.click((9.5, 10.5))
    gm.page.get_by_role("textbox", name="Name").fill("Cass")
    gm.drag((10.5, 10.5), (10.5, 11.5))
    cells = {one.token.name: one.cell for one in converted(guardhouse).tokens[5:]}
    assert cells == {"Cass": (9, 10), "Hero 2": (10, 11), "Hero 3": (11, 10)}
    expect(gm.page.get_by_role("textbox", name="Name")).to_have_value("Hero 2")


def test_several_tokens_each_keep_what_was_not_edited(start, tmp_path):
    stats = {"agility": 2, "weapons": ["bow", "club"]}, {"agility": 4, "weapons": ["spear", "club"]}
    figures = [figure(f"Orc {number}", 3 * number, 4, stats=one) for number, one in enumerate(stats, 1)]
    gm = start(source := saved(tmp_path / "m.json", plan(12, 9, figures=figures))).settle()
    gm.click((3.5, 4.5))
    gm.press("Choose all 2 like it", "More agility", "Remove club")
    gm.pick("Add to weapons", "sword")
    assert [token.stats for token in converted(source).scene.tokens] == [
        {"agility": 3, "weapons": ["bow", "sword"]},
        {"agility": 5, "weapons": ["spear", "sword"]},
    ]


@pytest.mark.parametrize(
    ("notes", "at"),
    [
        ("", 11.5),
        ("defaults: {rules: cyno}", 4.3),
        ("defaults: {rules: pf2e, scale: 10 ft}", 4.5),
        ("defaults: {grid: hex-rows}", 4.5),
    ],
)
def test_a_size_goes_up_and_down_and_back(start, tmp_path, notes, at):
    source = saved(tmp_path / "m.json", plan(12, 9, figures=[figure("Ash", at - 0.5, 4)]))
    saved(tmp_path / "m.notes.yaml", notes)
    before, gm = token_in(source, "Ash"), start(source).settle()
    gm.page.locator(".lines .line").click()
    gm.settle()
    for there, back in (("More size", "Less size"), ("Less size", "More size")):
        gm.press(*[there] * 2)
        assert token_in(source, "Ash").token.size != before.token.size
        gm.press(*[back] * 2)
        after = token_in(source, "Ash")
        assert (after.cells, after.token.size, after.token.at) == (before.cells, 1, pytest.approx(before.token.at))
        expect(gm.page.get_by_role("textbox", name="Size")).to_have_value("1")


def test_a_token_on_raised_ground_gets_the_height_typed(start, tmp_path):
    hill = patch("open", 2, 2, 5, 5, elevation=10)
    gm = start(source := saved(tmp_path / "m.json", plan(12, 9, figures=[figure("Ash", 4, 4)], areas=[hill]))).settle()
    gm.click((4.5, 4.5))
    elevation = gm.page.get_by_role("textbox", name="Elevation")
    expect(elevation).to_have_value("10")
    for label, typed, cells in (("Above its ground", 5, 3), ("Elevation", 25, 5), ("Elevation", 10, 2)):
        gm.fill(label, typed)
        assert token_in(source, "Ash").elevation == cells
    gm.fill("Elevation", 5)
    expect(gm.page.get_by_role("alert")).to_have_text("The ground under 'Ash' is 10 ft high, so it cannot be lower.")
    expect(elevation).to_have_value("10")


def test_a_games_options_are_there_when_it_is_chosen_again(gm, guardhouse):
    gm.pick("Game", "dnd5e")
    gm.tab("Setup")
    gm.page.get_by_label("Alternating diagonals").check()
    gm.pick("Game", "fabula")
    gm.pick("Game", "dnd5e")
    expect(gm.page.get_by_label("Alternating diagonals")).to_be_checked()
    assert converted(guardhouse).rules.options["alternating-diagonals"]


@pytest.fixture
def inn(start, tmp_path):
    levels = [{"_id": name, "name": name, "elevation": {"bottom": 0, "top": 9}} for name in ("Hall", "Loft")]
    tokens = [
        {"name": name, "level": level, "x": 100 * column, "y": 400, "disposition": side, "hidden": name == "Spy"}
        for level in ("Hall", "Loft")
        for column, name, side in ((1, "Spy", -1), (3, "Ash", 1), (8, "Orc", -1))
    ]
    gm = start(source := saved(tmp_path / "inn.json", foundry(12, 9, levels=levels, tokens=tokens))).settle()
    gm.source = source
    return gm


def test_an_undo_after_a_change_of_floor_goes_back_to_the_last_change(inn):
    inn.drag((3.5, 4.5), (3.5, 6.5))
    inn.go_to_floor("Loft")
    inn.press("Undo")
    assert inn.floor == "Hall"
    assert converted(inn.source, level="Hall").tokens_named(["Ash"])[0].cell == (3, 4)


def test_the_players_view_stays_on_and_shows_only_the_partys_view(inn):
    def overlay():
        return inn.page.inner_html("#under")

    inn.press("Players' view")
    inn.click((3.5, 4.5))
    partys = overlay()
    inn.click((8.5, 4.5))
    inn.point(3.5, 4.5)
    assert "path" in partys and overlay() == partys and inn.page.locator(".answer").count() == 0
    for go_on in (inn.page.reload, lambda: inn.go_to_floor("Loft")):
        go_on()
        expect(inn.settle().page.get_by_role("button", name="Players' view")).to_have_attribute("aria-pressed", "true")
        assert "Spy" not in inn.page.content() and "inn.notes" not in inn.page.content() and "path" in overlay()


def test_work_that_an_editor_saved_over_is_brought_back_with_a_click(gm, guardhouse):
    gm.drag((4.5, 10.5), (2.5, 10.5))
    saved(notes := guardhouse.with_suffix(".notes.yaml"), "tokens: {Wolf: {at: A1}}  # mine")
    expect(gm.page.locator("[data-token=Wolf]")).to_be_visible()
    gm.press("Bring it back")
    assert token_in(guardhouse, "Ash").cell == (2, 10)
    saved(notes, "tokens: {Wolf")
    expect(gm.page.locator(".notice.grave")).to_contain_text("not valid YAML")
    gm.press("Set them aside")
    expect(gm.page.locator(".notice.grave")).to_have_count(0)
    assert token_in(guardhouse, "Ash").cell == (2, 10)


def test_read_only_notes_say_what_is_not_saved(gm, guardhouse):
    gm.drag((4.5, 10.5), (2.5, 10.5))
    (notes := guardhouse.with_suffix(".notes.yaml")).chmod(0o444)
    gm.drag((2.5, 10.5), (1.5, 10.5))
    gm.click((8, 3.5))
    expect(gm.page.get_by_role("alert")).to_contain_text("Not saved: moving a token, opening or shutting a door.")
    assert token_in(guardhouse, "Ash").cell == (2, 10)
    notes.chmod(0o644)
    gm.press("Try again")
    assert token_in(guardhouse, "Ash").cell == (1, 10)


def test_what_a_stopped_server_never_got_is_tried_again_by_the_next(start, guardhouse, home):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]  # another test's workbench might take the usual one
    gm = start(guardhouse, "--port", port).settle()
    gm.process.kill()
    gm.process.wait()
    expect(gm.page.get_by_role("alert")).to_contain_text("All your changes were saved")
    gm.drag((4.5, 10.5), (2.5, 10.5))
    expect(gm.page.get_by_role("alert")).to_contain_text("Not saved: moving a token.")
    with serving(home, guardhouse, "--port", port) as process:
        gm.page.goto(process.address)
        gm.settle().press("Try again")
        expect(gm.page.get_by_role("alert")).to_have_count(0)
    assert token_in(guardhouse, "Ash").cell == (2, 10)


def legs_of(source):
    return [(leg.pace, [point.at for point in leg.path]) for move in converted(source).scene.moves for leg in move.legs]


def test_a_cyno_moves_turns_add_up_and_outlast_each_edit(start, tmp_path):
    source = saved(tmp_path / "m.json", plan(30, 20, figures=[figure("Ash", 5, 5, facing=90)]))
    saved(tmp_path / "m.notes.yaml", "defaults: {rules: cyno}")
    gm = start(source).settle()
    gm.tool("Move", "Snap")
    gm.click((5.5, 5.5), (10.5, 5.5), (14.5, 5.5))
    gm.press("Finish", "Run")
    gm.click((14.5, 10.5), (20.5, 10.5))
    gm.keys("Control+z")
    gm.click((14.5, 12.5))
    gm.press("Finish")
    assert legs_of(source) == [("walk", [(10.5, 5.5), (14.5, 5.5)]), ("run", [(14.5, 10.5), (14.5, 12.5)])]
    price = gm.page.locator(".answer .games > div").first
    expect(price).to_contain_text("In all, ")
    drawn = price.inner_text()
    gm.point(22.5, 12.5)
    expect(gm.page.locator("#map text", has_text="8 in · 40 ft")).to_be_visible()
    assert price.inner_text() == drawn
    assert min(one.bounding_box()["height"] for one in gm.page.locator(".prices text").all()) >= 14
    gm.drag((10.5, 5.5), (10.5, 3.5))
    gm.drag((5.5, 5.5), (6.5, 7.5))
    assert legs_of(source) == [("walk", [(11.5, 5.5), (15.5, 7.5)]), ("run", [(15.5, 12.5), (15.5, 14.5)])]
    gm.click((11.5, 5.5))
    gm.keys("Delete")
    assert legs_of(source) == [("walk", [(15.5, 7.5)]), ("run", [(15.5, 12.5), (15.5, 14.5)])]
    gm.tool("Ruler")
    gm.drag((20, 10), (23, 14))
    expect(gm.page.locator("#map text", has_text="5 in · 25 ft")).to_be_visible()


def test_an_undo_while_drawing_walls_takes_back_the_last_corner(gm, guardhouse):
    gm.drag((4.5, 10.5), (2.5, 10.5))
    gm.tool("Walls")
    gm.click((10, 11))
    gm.keys("Control+z")
    gm.click((10, 10), (12, 10), (12, 11))
    gm.keys("Control+z")
    gm.click((14, 10))
    scene = converted(guardhouse).scene
    assert [wall[:2] for wall in scene.walls if wall.a[1] >= 10] == [((10, 10), (12, 10)), ((12, 10), (14, 10))]
    assert token_in(guardhouse, "Ash").cell == (2, 10)


def test_dropped_maps_are_sorted_shown_renamed_and_removed(start, tmp_path, home):
    def pack(file, names):
        scenes = (foundry(_id=f"{number:016}", name=name) for number, name in enumerate(names))
        return saved(tmp_path / file, "\n".join(map(json.dumps, scenes)))

    gm = start(pack("module.db", [f"Room {number}" for number in range(30, 0, -1)]))
    expect(gm.page.locator(".card strong")).to_have_text([f"Room {number}" for number in range(1, 31)])
    gm.drop(pack("more.db", ["Zoo", "Attic"]))
    expect(gm.page.locator(".new .card", has_text="Attic")).to_be_in_viewport()
    gm.drop(shutil.copytree(FIXTURES / "packs/module", tmp_path / "folder"))
    expect(gm.page.locator(".new .card").first).to_be_in_viewport()
    gm.drop(FIXTURES / "guardhouse.json")
    gm.settle().drag((4.5, 10.5), (2.5, 10.5))
    gm.page.get_by_role("link", name="All maps").click()
    answers = iter(["Barracks", ""])
    gm.page.on("dialog", lambda dialog: dialog.accept(next(answers)))
    gm.page.locator(".kept").get_by_role("button", name="Rename").click()
    gm.page.locator(".kept .card", has_text="Barracks").click()
    expect(gm.settle().page.locator("#top h1")).to_have_text("Barracks")
    expect(gm.page.locator(".lines")).to_contain_text("C11")
    if sys.platform == "linux":  # elsewhere the bin is not under the test's own home
        gm.page.get_by_role("link", name="All maps").click()
        gm.page.locator(".kept").get_by_role("button", name="Remove").click()
        expect(gm.page.locator(".kept")).to_have_count(0)
        assert [path.parts[-4] for path in home.rglob("guardhouse.notes.yaml")] == ["Trash"]


def test_a_new_export_that_is_dropped_is_offered_the_old_ones_work(start, tmp_path):
    gm, text = start(), (FIXTURES / "guardhouse.json").read_text("utf-8")
    gm.drop(saved(tmp_path / "inn.json", text))
    gm.settle().drag((4.5, 10.5), (2.5, 10.5))
    gm.drop(saved(tmp_path / "inn (1).json", text + " "))
    gm.settle().press("Use it here")
    assert token_in(gm.home / "vttgrid maps/inn (1)/inn (1).json", "Ash").cell == (2, 10)


def test_a_refusal_and_a_warning_say_what_to_click(start, tmp_path):
    gm = start(shutil.copytree(FAULTS / "wrong-wall", tmp_path / "maps") / "m.json").settle()
    expect(gm.page.get_by_role("alert")).to_contain_text("no longer fits 1 note of yours")
    gm.tab("Check")
    gm.press("Forget the 1 note that changed nothing")
    expect(gm.page.locator("#panel")).not_to_contain_text("changed nothing")
    gm.tab("Setup")
    gm.fill("A map cell is", "ten")
    expect(gm.page.get_by_role("alert")).to_have_text(re.compile(r"^Scale: 'ten' is not a number; write it like 5ft"))


def test_a_drop_lands_though_the_page_is_redrawn_under_it(start):
    gm = start()
    redraw = "(one => one.replaceWith(one.cloneNode(true)))(document.elementFromPoint(500, 400))"
    gm.drop(FIXTURES / "guardhouse.json", meanwhile=redraw)
    expect(gm.settle().page.locator("#top h1")).to_have_text("The Guardhouse")
