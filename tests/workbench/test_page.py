"""Each of the GM's jobs, in a real browser against the real server."""

import json
import shutil
import sys

import pytest
from PIL import Image

import converter
from converter.writers import WRITERS
from tests.pictures.helpers import MARKUP
from tests.repair.maps import enlarged_house
from tests.support import FAULTS, FIXTURES, figure, foundry, plan, run, saved
from tests.workbench.driving import TABLET, Tab, converted, token_in

expect = pytest.importorskip("playwright.sync_api", reason="the browser tests need the playwright package").expect
expect.set_options(timeout=20_000)


def measured(source, *arguments):
    return [line.strip() for line in run("measure", source, *arguments).stdout.splitlines() if line.startswith(" ")]


def answer_of(gm):
    return gm.page.locator(".answer .games p")


def walls_of(source):
    return {wall[:2]: wall for wall in converted(source).scene.walls}


def test_a_pack_is_a_list_of_scenes_with_their_faults(start, tmp_path):
    shutil.copytree(FIXTURES / "packs/module", tmp_path / "maps/module")
    saved(tmp_path / "maps/bad.json", plan(6, 4, [[[3, 0], [3, 4]], {"kind": "door", "points": [[3, 1], [3, 2]]}]))
    saved(tmp_path / "maps/cut.dd2vtt", '{"resolution": ')
    gm = start(tmp_path / "maps")
    expect(gm.page.locator(".card", has_text="bad")).to_contain_text("1 fault")
    expect(gm.page.locator(".failure")).to_contain_text("cut.dd2vtt")
    card = gm.page.locator(".card", has_text="The Guardhouse").first
    expect(card.locator("img")).to_be_visible()
    card.click()
    gm.settle().drag((4.5, 10.5), (0.5, 10.5))
    board = converted(tmp_path / "maps/module", scene="The Guardhouse")
    assert board.tokens_named(["Ash"])[0].cell == (0, 10)


def test_the_page_works_in_a_browser_that_blocks_its_storage(gm):
    gm.page.add_init_script('Object.defineProperty(window, "localStorage", { get() { throw new Error("Denied"); } })')
    gm.page.reload()
    gm.settle().drag((4.5, 10.5), (0.5, 10.5))
    expect(gm.page.locator("#kept")).to_contain_text("Saved")


def test_a_dropped_file_opens_and_the_page_says_where_it_is_kept(start, home, tmp_path):
    gm = start()
    expect(gm.page.locator(".drop")).to_contain_text(str(home / "vttgrid maps"))
    gm.drop(saved(tmp_path / "letter.txt", "Dear Ash"), opens=False)
    expect(gm.page.get_by_role("alert")).to_contain_text("letter.txt")
    gm.drop(shutil.copy(FIXTURES / "guardhouse.json", tmp_path / "inn.json"))
    expect(gm.page.locator("#kept")).to_contain_text(str(home / "vttgrid maps/inn/inn.notes.yaml"))


def test_a_cyno_move_is_priced_as_it_is_drawn_and_saved_into_the_table(start, home):
    gm, table = start(), home / "vttgrid maps/New table/New table.yaml"
    gm.page.get_by_role("button", name="Start the table").click()
    gm.settle().tool("Add", "Snap")
    gm.click((20.5, 20.5))
    gm.press("Turn right", "Turn right")
    gm.tool("Move", "Run")
    gm.click((30.5, 20.5))
    gm.click((30.5, 28.5))
    expect(answer_of(gm).first).to_have_text("Hero runs 10 inches (1 inch of turning) in 1 turn.")
    expect(answer_of(gm).last).to_contain_text("Grid: 18 movement points, 5 turns")
    gm.drag((30.5, 28.5), (31, 31), (33, 33), (36, 34))
    assert "figures" not in table.read_text("utf-8")
    gm.tab("Setup")
    gm.press("Save into the inch map…", "Save into it")
    [move] = converter.read(table).moves
    assert ([point.at for point in move.path[:2]], move.path[-1].curve) == ([(30.5, 20.5), (30.5, 28.5)], 1)
    assert gm.page.locator("[data-token=Hero]").is_visible()


def test_a_pictures_grid_is_lined_up_by_dragging(start, tmp_path):
    Image.new("RGB", (1200, 800), "olive").save(source := tmp_path / "cave.png")
    gm = start(source).settle()
    expect(gm.page.locator(".tools button")).to_have_text(["Grid"])
    gm.drag((10, 10), (13.8, 13.8))  # of the stand-in's cells of 40 px
    gm.press("Fit 24 by 16 to the edges", "Stretch")
    assert converted(source).grid.shape == (16, 24)
    gm.drag((18, 8), (20, 8))
    assert converted(source).scene.pixels_per_cell == pytest.approx(60, abs=0.2)
    gm.press("Done")
    expect(gm.page.locator("#floor image")).to_be_visible()


def test_the_game_its_options_and_the_grid_are_chosen(gm, guardhouse):
    gm.pick("Game", "dnd5e")
    gm.tab("Setup")
    gm.page.get_by_label("Alternating diagonals").check()
    gm.pick("Cells", "hex-rows")
    board = converted(guardhouse)
    assert (board.rules.name, board.rules.options["alternating-diagonals"]) == ("dnd5e", True) and board.scene.hexes
    expect(gm.page.locator("#panel")).to_contain_text("hexes of 5 ft")


def test_a_floor_is_chosen(start, tmp_path):
    levels = [{"_id": name, "name": name, "elevation": {"bottom": 0, "top": 9}} for name in ("Hall", "Loft")]
    gm = start(saved(tmp_path / "inn.json", foundry(levels=levels, tokens=[{"name": "Owl", "level": "Loft"}]))).settle()
    expect(gm.page.locator("[data-token]")).to_have_count(0)
    gm.go_to_floor("Loft")
    expect(gm.page.locator("[data-token=Owl]")).to_be_visible()


def test_several_tokens_are_added_changed_and_removed_at_once(gm, guardhouse):
    gm.pick("Game", "fabula")
    gm.tool("Add", "Hostile")
    gm.fill("New token's name", "Rat")
    gm.fill("How many", 3)
    gm.click((12.5, 10.5))
    gm.pick("Dexterity", "10")
    gm.pick("Add to weapons", "bow")
    gm.press("More elevation", "More elevation", "Neutral", within="#panel")
    gm.tool("Select")
    gm.click((12.5, 4.5), (12.5, 10.5))
    gm.press("Choose all 3 like it")
    gm.drag((12.5, 10.5), (12.5, 2.5))
    rats = [one.token for one in converted(guardhouse).tokens if one.token.name.startswith("Rat")]
    wanted = ("neutral", 2, {"dexterity": 10, "weapons": ["bow"]}, True)
    assert [(rat.side, rat.elevation, rat.stats, rat.at[1] < 4) for rat in rats] == [wanted] * 3
    gm.press("Remove")
    assert len(converted(guardhouse).tokens) == 5


def test_a_token_is_found_turned_and_sized(gm, guardhouse):
    gm.page.get_by_role("searchbox").fill("bre")
    expect(gm.page.locator(".lines .line")).to_have_count(1)
    gm.keys("Enter")
    grip = gm.page.locator("#map .grip")
    gm.drag([float(grip.get_attribute(name)) / 100 for name in ("cx", "cy")], (12.5, 9.5))
    gm.press("More size")
    assert (token_in(guardhouse, "Bree").token.facing, token_in(guardhouse, "Bree").size) == (90, 2)


def test_the_overlay_and_the_answers_follow_each_change(gm, guardhouse):
    gm.click((4.5, 10.5))
    before = [gm.page.inner_html(f"#under [data-layer={name}]") for name in ("bands", "cover", "reach")]
    gm.drag((4.5, 10.5), (9.5, 3.5))
    assert all(
        old and old != gm.page.inner_html(f"#under [data-layer={name}]")
        for name, old in zip(("bands", "cover", "reach"), before, strict=True)
    )
    gm.point(5.5, 3.5)
    expect(answer_of(gm).nth(2)).to_have_text("In the way: a shut door at I4.")
    expect(gm.page.locator("#map [data-layer=answer] path").first).to_be_attached()
    gm.page.locator(".target", has_text="Captain").click()
    gm.click((8, 3.5))
    gm.pick("Compare with", "dnd5e")
    expect(answer_of(gm)).to_have_text(measured(guardhouse, "Ash", "Captain", "--rules", "genesys", "--rules", "dnd5e"))
    expect(answer_of(gm).nth(1)).to_contain_text("in clear sight")
    gm.press("Cover")
    expect(gm.page.locator("#under [data-layer=cover]")).to_be_hidden()


def test_walls_are_drawn_moved_and_erased(gm, guardhouse):
    gm.tool("Walls")
    gm.click((10.1, 10.9), (13.9, 11.1), (14.1, 9.1), (14.1, 9.1))
    for kind, a, b in (("Door", (11, 11), (12, 11)), ("Window", (1, 6), (1, 7)), ("Low cover", (2, 10), (3, 10))):
        gm.press(kind)
        gm.drag(a, b)
    gm.page.keyboard.down("Alt")
    gm.drag((2.3, 6.3), (3.3, 6.7))
    gm.page.keyboard.up("Alt")
    gm.press("Move", within=".options")
    gm.drag((8, 8), (9, 8))
    gm.press("Erase")
    gm.click((6.5, 1))
    walls = walls_of(guardhouse)
    assert [walls[ends].kind for ends in (((10, 11), (11, 11)), ((11, 11), (12, 11)), ((1, 6), (1, 7)))] == [
        "wall",
        "door",
        "window",
    ]
    assert walls[(2, 10), (3, 10)].cover and {((14, 11), (14, 9)), ((8, 5), (9, 8)), ((9, 8), (5, 8))} <= walls.keys()
    assert ((5, 1), (8, 1)) not in walls and any(a == pytest.approx((2.3, 6.3), abs=0.03) for a, _ in walls)


def test_ground_is_painted(gm, guardhouse):
    gm.tool("Ground")
    gm.drag((2.5, 9.5), (4.5, 9.5))
    gm.press("Impassable", "Box")
    gm.drag((12.5, 2.5), (13.5, 4.5))
    gm.press("Raised")
    gm.click((12.5, 10.5))
    board = converted(guardhouse)
    assert (board.terrain[9, 1:6].tolist(), (board.terrain == 3).sum(), board.elevation[10, 12]) == (
        [0, 1, 1, 1, 0],
        6,
        1,
    )


def test_findings_are_stepped_through_and_mended(start, tmp_path):
    walls = [[[3, 0], [3, 20]], {"kind": "door", "points": [[3, 1], [3, 2]]}, [[3, 15], [9, 15]], [[9.2, 15], [30, 15]]]
    gm = start(source := saved(tmp_path / "map.json", plan(30, 20, walls))).settle()
    expect(gm.page.get_by_role("tab", name="Check")).to_have_text("Check2")
    gm.tab("Check")
    gm.press("Next finding", "Cut the wall")
    expect(gm.page.locator(".finding")).to_contain_text("stops 0.2 cell short")
    expect(gm.page.locator("#map .gap")).to_be_in_viewport()
    gm.press("Close the gap")
    expect(gm.page.locator("#panel")).to_contain_text("No faults were found")
    assert run("check", source).exit_code == 0


def test_changes_are_undone_and_redone(gm, guardhouse):
    gm.drag((4.5, 10.5), (2.5, 10.5))
    gm.click((8, 3.5))
    gm.press("Undo", "Undo")
    assert token_in(guardhouse, "Ash").cell == (4, 10)
    gm.keys("Control+y")
    assert token_in(guardhouse, "Ash").cell == (2, 10) and not walls_of(guardhouse)[(8, 3), (8, 4)].open


def test_the_players_view_has_no_secrets_and_changes_nothing(gm, guardhouse):
    expect(gm.page.locator("#uprights text")).to_contain_text(["S"])
    gm.press("Players' view")
    gm.click((4.5, 10.5))
    gm.keys("Delete")
    assert "Spy" not in gm.page.content() and "S" not in gm.page.locator("#uprights text").all_text_contents()
    assert not guardhouse.with_suffix(".notes.yaml").exists()


def test_a_handout_and_a_mat_have_no_secret_room_even_with_its_foe_chosen(start, tmp_path):
    gm = start(shutil.copy(FAULTS / "secret.yaml", tmp_path)).settle()
    gm.click((12.5, 3.5))
    gm.tab("Export")
    gm.pick("Format", "svg")
    gm.page.get_by_label("For the players").check()
    gm.press("Prepare the export")
    with gm.page.expect_download() as download:
        gm.page.locator(".download").first.click()
    handout = download.value.path().read_text(encoding="utf-8")
    assert ">Ash<" in handout and "Vampire" not in handout and "Impassable" not in handout
    gm.page.get_by_label("For the players").uncheck()
    gm.pick("Format", "pdf")
    expect(gm.page.get_by_label("For the players")).to_be_checked()


def test_an_enlarged_map_is_fitted_once_however_many_walls_are_drawn(tmp_path, monkeypatch):
    tab = Tab(source := saved(tmp_path / "house.json", enlarged_house(1.05)))
    with monkeypatch.context() as patch:
        patch.delattr("converter.repair.enlargement.enlargement_of")
        assert tab.ask("draw_wall", a=[1, 1], b=[2, 2], kind="wall").status_code == 200
    assert tab.view["ground"]["walls"] == Tab(source).view["ground"]["walls"]


def test_an_enlarged_map_is_shrunk_until_the_gm_says_otherwise(start, tmp_path):
    source = saved(tmp_path / "house.json", enlarged_house(1.05))
    Image.new("RGB", (1000, 700), "tan").save(tmp_path / "house.png")
    gm = start(source).settle()
    gm.tab("Setup")
    tick, art = gm.page.get_by_label("Shrink the map back on to its grid"), gm.page.locator("image")
    addresses = []
    for is_shrunk in (False, True):
        addresses.append(art.get_attribute("href"))
        tick.set_checked(is_shrunk)
        gm.settle()
        assert (converter.annotate(converter.read(source)).scene.walls[0].a == (2, 2)) == is_shrunk
    assert addresses[0] == art.get_attribute("href") != addresses[1]


def test_every_format_is_exported_as_the_command_writes_it(gm, guardhouse, tmp_path):
    gm.drag((4.5, 10.5), (2.5, 10.5))
    gm.tab("Export")
    downloads = {}
    for writer in WRITERS:
        gm.pick("Format", writer.name)
        gm.press("Prepare the export")
        with gm.page.expect_download() as download:
            gm.page.locator(".download").first.click()
        downloads[writer.name] = download.value.path().read_bytes()
        stem = {"foundry-module": "the-guardhouse", "pdf": "The Guardhouse (players)"}.get(
            writer.name, "The Guardhouse"
        )
        assert download.value.suggested_filename == stem + writer.suffixes[0]
        if writer.name == "uvtt":
            expect(gm.page.locator("#panel ul")).to_contain_text("token")
            expect(gm.page.locator("#panel ol")).to_contain_text("importer")
    (tmp_path / "module.zip").write_bytes(downloads["foundry-module"])
    assert token_in(tmp_path / "module.zip", "Ash").cell == (2, 10)
    for name in ("board", "foundry", "uvtt"):
        assert json.loads(downloads[name]) == json.loads(run("convert", guardhouse, "--to", name).stdout)


def test_a_handout_is_revealed_and_cropped_as_the_command_does_it(gm, guardhouse):
    gm.tab("Export")
    gm.pick("Format", "svg")
    gm.page.get_by_label("For the players").check()
    gm.page.get_by_label("Show what the chosen tokens see").uncheck()
    gm.pick("Reveal", "seen")
    gm.page.get_by_label("Part", exact=True).fill("A1:K12")
    gm.press("Prepare the export")
    with gm.page.expect_download() as download:
        gm.page.locator(".download").first.click()
    flags = "--to", "svg", "--players", "--reveal", "seen", "--crop", "A1:K12"
    assert download.value.path().read_bytes() == run("convert", guardhouse, *flags).stdout_bytes


def test_it_works_by_keyboard_alone(gm, guardhouse):
    gm.keys("/", "a", "s", "Enter", "Space", "ArrowLeft", "ArrowLeft", "Space", "PageUp", "e", "e")
    ash = token_in(guardhouse, "Ash")
    assert (ash.cell, ash.elevation) == ((2, 10), 1) and ash.token.facing is not None
    gm.keys("4", "ArrowLeft", "ArrowUp", "Enter", "ArrowRight", "ArrowRight", "Enter", "Escape")
    assert ((2, 10), (3, 10)) in walls_of(guardhouse)


def test_it_works_by_touch_on_a_tablet(start, guardhouse):
    gm = start(guardhouse, device=TABLET).settle()
    touch = gm.page.context.new_cdp_session(gm.page)

    def swipe(*fingers):
        for kind, step in (("touchStart", 0), ("touchMove", 1), ("touchEnd", None)):
            points = [] if step is None else [dict(zip("xy", finger[step], strict=True)) for finger in fingers]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        gm.settle()

    swipe((gm.on_screen(4.5, 10.5), gm.on_screen(4.5, 6.5)))
    assert token_in(guardhouse, "Ash").cell == (4, 6)
    gm.tool("Aim")
    gm.page.touchscreen.tap(*gm.on_screen(5.5, 3.5))
    expect(answer_of(gm)).to_have_text(measured(guardhouse, "Ash", "Captain"))
    width = gm.on_screen(1, 0)[0] - gm.on_screen(0, 0)[0]
    swipe(((400, 300), (350, 300)), ((500, 300), (550, 300)))
    assert gm.on_screen(1, 0)[0] - gm.on_screen(0, 0)[0] == pytest.approx(2 * width, rel=0.05)
    assert gm.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's files")
def test_a_failed_save_is_told_of_and_the_work_stays(gm, guardhouse):
    import resource

    limit = resource.prlimit(gm.process.pid, resource.RLIMIT_FSIZE, (20, resource.RLIM_INFINITY))
    gm.drag((4.5, 10.5), (2.5, 10.5))
    expect(gm.page.get_by_role("alert")).to_contain_text("could not be saved")
    expect(gm.page.locator(".heading")).to_contain_text("C11")
    assert list(guardhouse.parent.iterdir()) == [guardhouse]
    resource.prlimit(gm.process.pid, resource.RLIMIT_FSIZE, limit)
    gm.press("Try again")
    assert token_in(guardhouse, "Ash").cell == (2, 10)


def test_notes_that_cannot_be_read_are_named(start, guardhouse):
    saved(guardhouse.with_suffix(".notes.yaml"), "tokens: {Ash: {sid: hostile}}")
    expect(start(guardhouse).page.get_by_role("alert")).to_contain_text("guardhouse.notes.yaml: line 1")


def test_names_stay_text(start, tmp_path):
    area = {"kind": "difficult", "name": MARKUP, "points": [[0, 0], [9, 0], [9, 2]]}
    source = plan(9, 6, figures=[figure(MARKUP, 2, 3), figure("Ash", 6, 3)], areas=[area], name=MARKUP)
    gm = start(saved(tmp_path / "map.json", source)).settle()
    gm.click((2.5, 3.5))
    gm.point(6.5, 3.5)
    expect(gm.page.locator(".answer h2")).to_have_text(f"{MARKUP} to Ash")
    expect(gm.page.locator("#top h1")).to_have_text(MARKUP)
    assert gm.page.locator("body script, body img, body b").count() == 0
