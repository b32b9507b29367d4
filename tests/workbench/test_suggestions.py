"""A picture gets its grid, and its walls as suggestions. The finder of walls is a stand-in, except in the browser."""

import os
import signal
import time
from threading import Event

import pytest
import shapely
import yaml
from PIL import Image, ImageDraw

from converter import progress
from converter.tracing import grid as grid_finder
from converter.tracing import walls as wall_finder
from converter.tracing.grid import FoundGrid
from converter.tracing.walls import FoundWall
from converter.workbench import suggestions
from tests.workbench.driving import Tab, converted

ROOM = [
    FoundWall("wall", [(400, 200), (400, 100), (100, 100), (100, 300), (400, 300), (400, 250)]),
    FoundWall("door", [(400, 200), (400, 250)]),
]
WHOLE = pytest.approx({"wall": 19, "door": 1}, abs=0.1)


def drawn_room(path, size=(800, 600)):
    """From cell corner 2, 2 to 8, 6, on printed squares of 50 px."""
    pen = ImageDraw.Draw(image := Image.new("RGB", size, "#d8c9a3"))
    for px in range(0, max(size), 50):
        pen.rectangle((px - 1, 0, px, size[1]), "#8a7f66")
        pen.rectangle((0, px - 1, size[0], px), "#8a7f66")
    pen.rectangle((94, 94, 405, 305), outline="#1c1a18", width=12)
    image.save(path)
    return path


@pytest.fixture
def room(tmp_path):
    return drawn_room(tmp_path / "room.png")


@pytest.fixture
def tab(room, monkeypatch):
    monkeypatch.setattr(wall_finder, "find_walls", lambda *_: ROOM)
    return Tab(room)


def asked(tab):
    return tab.post(f"{tab.scene}/suggestions?level={tab.level}").json["suggestions"]


def traced(tab):
    while (shown := asked(tab)) and "progress" in shown:
        time.sleep(0.01)
    return shown


def lengths(walls):
    kinds = {wall[2] for wall in walls}
    return {kind: round(shapely.MultiLineString([w[:2] for w in walls if w[2] == kind]).length, 2) for kind in kinds}


def waiting(tab):
    return lengths((traced(tab) or {}).get("stretches", ()))


def saved(source):
    return lengths([(wall.a, wall.b, wall.kind) for wall in converted(source).scene.walls])


def notes_of(source):
    return yaml.safe_load(source.with_suffix(".notes.yaml").read_text())


def losses(tab):
    return tab.post(f"{tab.scene}/export", json={"to": "uvtt", "players": False, "options": {}}).json["losses"]


def test_suggestions_count_for_nothing_until_accepted_and_one_undo_takes_them_back(tab, room):
    assert not tab.view["picture"]["needsGrid"] and "not accepted" in losses(tab)[0]
    assert waiting(tab) == WHOLE and not saved(room) and not room.with_suffix(".notes.yaml").exists()
    assert "not accepted" in losses(tab)[0] and tab.post(f"{tab.scene}/card").json["lacksWalls"]
    assert tab.post(f"{tab.scene}/view", json={"players": True}).json["suggestions"] is None
    tab.ask("accept_walls")
    assert saved(room) == WHOLE and tab.view["suggestions"] is None and "not accepted" not in str(losses(tab))
    assert len(converted(room).scene.walls) == 6
    assert notes_of(room)["picture"]["cell_px"] == pytest.approx(50, abs=0.2)
    tab.ask("undo")
    assert not saved(room) and lengths(tab.view["suggestions"]["stretches"]) == WHOLE


@pytest.fixture
def exact(tab):
    """On exactly 50 px, whatever the finder's last decimals."""
    tab.ask("line_up_picture", cell_px=50, corner_px=[0, 0])
    traced(tab)
    return tab


def test_rubbing_out_is_undone_in_its_turn_among_other_changes(exact, room):
    exact.ask("reject_walls", stretches=[[[3, 2], [4, 2]]])
    exact.ask("accept_walls", stretches=[[[4, 2], [5, 2]], [[8, 4], [8, 5]]])
    exact.ask("draw_wall", a=[2, 2], b=[2, 6], kind="window")
    assert waiting(exact) == {"wall": 13} and saved(room) == {"wall": 1, "door": 1, "window": 4}
    for left in ({"wall": 17}, {"wall": 18, "door": 1}, WHOLE):
        exact.ask("undo")
        assert waiting(exact) == left
    exact.ask("redo")
    exact.ask("accept_walls")
    assert saved(room) == {"wall": 18, "door": 1}


def test_an_accepted_wall_that_is_erased_is_not_suggested_again(exact):
    exact.ask("accept_walls", stretches=[[[4, 2], [5, 2]]])
    exact.ask("erase_wall", wall=[[4, 2], [5, 2], "wall"])
    assert waiting(exact) == {"wall": 18, "door": 1}


def test_his_own_walls_stay_and_tracing_twice_adds_nothing(exact, room):
    exact.ask("draw_wall", a=[2, 2], b=[8, 2], kind="curtain")
    own = notes_of(room)["walls"]
    exact.ask("accept_walls")
    assert notes_of(room)["walls"][:1] == own and saved(room) == {"curtain": 6, "wall": 13, "door": 1}
    again = Tab(room)
    assert again.view["suggestions"] is None
    again.ask("find_walls")
    assert "besides those" in traced(again)["words"] and again.ask("accept_walls").status_code == 400


def test_discarded_walls_stay_away_until_he_asks_for_them(exact, room):
    exact.ask("reject_walls")
    exact.ask("paint", cells=[[3, 3]], kind="difficult", elevation=0)
    again = Tab(room)
    assert notes_of(room)["terrain"] and again.view["suggestions"] is None
    again.ask("find_walls")
    assert waiting(again) == WHOLE
    again.ask("undo")
    assert again.view["suggestions"] is None


def test_on_another_grid_all_stays_on_the_art(exact, room):
    exact.ask("reject_walls", stretches=[[[3, 2], [4, 2]]])
    exact.ask("accept_walls", stretches=[[[8, 4], [8, 5]]])
    exact.ask("line_up_picture", cell_px=25, corner_px=[0, 0])
    assert waiting(exact) == {"wall": 36} and converted(room).scene.walls[0][:2] == ((16, 8), (16, 10))


def test_a_grid_that_is_not_sure_is_only_a_starting_point(room, monkeypatch):
    monkeypatch.setattr(grid_finder, "find_grid", lambda *_: FoundGrid(25, (5, 0), None, False))
    tab = Tab(drawn_room(room, (801, 600)))
    assert tab.view["picture"]["guess"] == {"cellPx": 25, "cornerPx": [5, 0], "shape": "square"}
    assert tab.view["picture"]["needsGrid"] and asked(tab) is None
    assert tab.ask("line_up_picture", cell_px=50, corner_px=[0, 0]).json["suggestions"]["progress"]


def test_a_floor_that_is_added_is_traced_and_the_first_keeps_its_place(exact, room):
    exact.ask("accept_walls", stretches=[[[8, 4], [8, 5]]])
    exact.ask("join_floor", map=drawn_room(room.with_name("loft.png")).name)
    first, exact.level = (floor["level"] for floor in exact.view["floors"])
    assert waiting(exact) == WHOLE and f"on {first} and Loft" in losses(exact)[0]
    exact.ask("accept_walls")
    assert len(converted(room).scene.other_floors[0].walls) == 6
    exact.level = first
    assert waiting(exact) == {"wall": 19}


def test_a_smaller_floor_is_traced_by_itself_and_follows_when_it_is_aligned(exact, room, monkeypatch):
    sizes = []
    monkeypatch.setattr(wall_finder, "find_walls", lambda image, *_: sizes.append(image.size) or ROOM)
    exact.ask("join_floor", map=drawn_room(room.with_name("loft 10x8.png"), (500, 400)).name)
    exact.level = "Loft"
    traced(exact)
    exact.ask("reject_walls", stretches=[[[3, 2], [4, 2]]])
    exact.ask("shift_floor", floor="Loft", by=[3, 1])
    assert waiting(exact) == {"wall": 18, "door": 1} and set(sizes) == {(500, 400)}
    assert traced(exact)["stretches"][-1] == [[11, 5], [11, 6], "door"]


def test_tracing_holds_up_no_change_and_stops_when_it_is_not_wanted(tab, room, monkeypatch):
    begun, stopped = [Event(), Event()], [Event(), Event()]

    def endless(_image, cell_px, _corner):
        begun[cell_px < 40].set()
        try:
            while True:
                progress.report("finding the walls", 1, 4)
                time.sleep(0.01)
        finally:
            stopped[cell_px < 40].set()

    monkeypatch.setattr(wall_finder, "find_walls", endless)
    monkeypatch.setattr(suggestions, "_UNWANTED_AFTER_S", 600)
    while asked(tab)["progress"] != [1, 4]:
        time.sleep(0.01)
    assert tab.ask("draw_wall", a=[1, 1], b=[1, 3], kind="wall").json["suggestions"]["progress"]
    assert saved(room) == {"wall": 2} and not stopped[0].is_set()
    tab.ask("line_up_picture", cell_px=25, corner_px=[0, 0])
    asked(tab)
    assert stopped[0].wait(60) and begun[1].wait(60)
    monkeypatch.setattr(suggestions, "_UNWANTED_AFTER_S", 0)
    asked(tab)  # for the last time
    assert stopped[1].wait(60)


@pytest.mark.parametrize(
    ("name", "size", "finder", "words"),
    [
        ("field 16x12", (800, 600), lambda *_: [], "No walls were found in this picture."),
        ("tiny 16x12", (80, 60), None, "The picture has cells of 5 px"),
        ("huge 300x300", (4800, 4800), None, "cells to trace"),
        ("room 16x12", (800, 600), lambda *_: 1 / 0, "No walls could be sought."),
    ],
)
def test_no_walls_get_a_sentence(tmp_path, monkeypatch, name, size, finder, words):
    monkeypatch.setattr(wall_finder, "find_walls", finder)
    Image.new("L", size, "grey").save(source := tmp_path / f"{name}.png")
    shown = traced(Tab(source))
    assert words in shown["words"] and "--" not in shown["words"] and not shown["stretches"]


def test_a_trace_that_failed_can_be_tried_again_and_is_not_taken_for_a_refusal(tab, room, monkeypatch):
    monkeypatch.setattr(wall_finder, "find_walls", lambda *_: 1 / 0)
    traced(tab)
    assert tab.ask("reject_walls").json["suggestions"] is None and Tab(room).view["suggestions"]
    monkeypatch.setattr(wall_finder, "find_walls", lambda *_: ROOM)
    tab.ask("find_walls")
    assert waiting(tab) == WHOLE


@pytest.mark.skipif(os.name == "nt", reason="Ctrl-C cannot be sent to one process")
def test_ctrl_c_while_it_traces_ends_the_workbench_cleanly(start, tmp_path):
    gm = start(drawn_room(tmp_path / "town 150x100.png", (3000, 2000)))
    gm.page.wait_for_selector(".suggestions progress[value]:not([value='0'])")
    gm.process.send_signal(signal.SIGINT)
    assert gm.process.wait(60) == 0


def test_a_dropped_picture_is_traced_and_looked_over_by_mouse(start, room):
    gm = start()
    gm.drop(room)
    source, card = gm.home / "vttgrid maps/room/room.png", gm.page.get_by_label("Suggested walls")
    card.get_by_role("button", name="Accept all").wait_for()
    gm.settle().press("Rub out some")
    gm.drag((2.3, 6), (7.7, 6))
    gm.press("Undo")
    gm.drag((3.3, 2), (4.7, 2))
    gm.press("Accept some")
    gm.click((2, 3.5))
    assert sum(saved(source).values()) == pytest.approx(1, abs=0.2)
    gm.tool("Walls", "Erase")
    gm.click((8, 4.5))
    gm.tab("Export")
    gm.press("Accept all", within="#panel")
    assert sum(saved(source).values()) == pytest.approx(17, abs=0.7) and not card.count()
    gm.press("Undo", "Discard them")
    gm.page.reload()
    gm.settle().tool("Walls")
    assert not card.count()
    gm.press("Find walls", "Accept all")
    assert sum(saved(source).values()) == pytest.approx(20, abs=0.7)


def test_suggestions_are_looked_over_by_keys_and_he_is_asked_before_he_leaves_them(start, room):
    gm, dialogs = start(room), []
    gm.page.get_by_role("button", name="Accept some").press("Enter")
    gm.settle().point(3, 2)
    gm.page.focus("#map")
    gm.keys("ArrowRight", "Space", "ArrowRight", "ArrowRight", "Space")
    assert sum(saved(room).values()) == pytest.approx(2, abs=0.2)
    gm.page.on("dialog", lambda dialog: (dialogs.append(dialog.type), dialog.accept()))
    gm.page.get_by_label("All maps").click()
    gm.page.wait_for_selector("a.card")
    assert dialogs == ["beforeunload"]
