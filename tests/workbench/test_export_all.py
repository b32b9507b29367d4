"""A whole module or folder is exported by mouse."""

import json
import shutil
import signal
import time
from pathlib import Path
from threading import Event
from zipfile import ZipFile

import pytest

import converter
from converter.outputs import making, workers
from converter.workbench import exporting_all
from tests.sources.packs import PACKS, contents, lines, names
from tests.support import FIXTURES, foundry, run, saved, uvtt
from tests.workbench.driving import SITE, Tab
from tests.writers.exporting import picture


@pytest.fixture
def keep(tmp_path):
    saved(tmp_path / "Keep/a/cave.dd2vtt", uvtt())
    saved(tmp_path / "Keep/a/cave.notes.yaml", "tokens: {Wolf: {at: B2}}")
    shutil.copy(FIXTURES / "inn.json", tmp_path / "Keep")
    return tmp_path / "Keep"


@pytest.fixture
def many(tmp_path):
    return saved(tmp_path / "many.db", lines(*(foundry(60, 60, name=str(n), _id=str(n)) for n in range(400))))


@pytest.fixture(autouse=True)
def _in_this_process(monkeypatch):
    monkeypatch.setattr(workers, "_usable_cores", lambda: 1)


def started(tab, to, title="Keep", **more):
    return tab.post(
        "exports/start", json={"scenes": [one["id"] for one in tab.scenes], "title": title, "to": to} | more
    )


def outcome(tab):
    while not (found := tab.post("exports/state").json["export"]["outcome"]):
        time.sleep(0.02)
    return found


def exported(tab, to, **more):
    started(tab, to, **more)
    return outcome(tab)


@pytest.mark.parametrize("to", exporting_all.PROGRAMS)
def test_it_writes_what_the_command_does(to, keep, home, tmp_path):
    written = contents(Path(exported(Tab(keep), to)["folder"]))
    run("convert", keep, "--to", to, "-o", tmp_path / "out" / ("vttgrid-keep" * (to == "foundry-module")))
    assert (b"What to do next" in written.pop("Read me.txt"), written) == (True, contents(tmp_path / "out"))


def test_each_export_has_a_new_folder_whatever_it_is_called(keep, home):
    tab = Tab(keep)
    folders = [exported(tab, "uvtt", title="../a:b")["folder"] for _ in range(2)]
    assert folders == [str(home / f"vttgrid exports/_a_b for Universal VTT{number}") for number in ("", " 2")]


def test_a_module_is_never_named_as_the_one_it_was_made_from(home):
    (module,) = Path(exported(Tab(PACKS / "module"), "foundry-module", title="module")["folder"]).glob("*/module.json")
    assert json.loads(module.read_bytes())["id"] == module.parent.name == "vttgrid-module"


def test_work_that_could_not_be_saved_is_exported_too(keep, home):
    (keep / "a/cave.notes.yaml").chmod(0o444)
    tab = Tab(keep)
    tab.put("Wolf", 3.5, 3.5)
    assert "B2" in (keep / "a/cave.notes.yaml").read_text()
    folder = Path(exported(tab, "foundry-module")["folder"])
    (cave,) = converter.read_all(folder / "vttgrid-keep", scene="cave")
    assert [token.at for token in cave.tokens] == [(3.5, 3.5)]


def test_what_fails_is_named_and_the_rest_is_exported(keep, home):
    saved(keep / "a/cave.notes.yaml", "tokens: ["), saved(keep / "cut.json", '{"walls": [')
    saved(keep / "wide.json", foundry(tokens=[{"width": "wide"}]))
    saved(keep / "cellar.json", foundry())
    found = exported(Tab(keep), "roll20")
    assert [name in line for name, line in zip(["cut", "cave.notes", "wide"], found["failed"], strict=True)] == [
        True
    ] * 3
    assert [one["name"] for one in found["written"]] == ["Wayside Inn (inn)", "Test (cellar)"]
    assert "Cellar: Roll20 cannot hold 1 token: left out." in found["written"][0]["losses"]
    assert "--" not in json.dumps([found["failed"], found["written"], found["steps"]])


@pytest.mark.parametrize(("to", "left"), [("uvtt", ["Read me.txt", "a/cave.dd2vtt"]), ("foundry-module", [])])
def test_stopping_leaves_whole_maps_and_no_part_of_a_module(to, left, keep, home, monkeypatch):
    reached, go_on, converted = Event(), Event(), making.converted
    monkeypatch.setattr(making, "converted", lambda *given: (reached.set(), go_on.wait(), converted(*given))[-1])
    started(tab := Tab(keep), to), reached.wait()
    assert (started(tab, to).status_code, tab.ask().status_code) == (400, 200)
    tab.post("exports/stop"), go_on.set()
    found = outcome(tab)
    assert (found["stopped"], len(found["written"]), sorted(contents(Path(found["folder"])))) == (
        True,
        bool(left),
        left,
    )


def test_a_joined_map_is_exported_once_as_a_floor(keep, home):
    saved(keep / "a/loft.dd2vtt", uvtt())
    saved(keep / "a/cave.notes.yaml", "floors: [{name: Cave}, {name: Loft, map: loft.dd2vtt}]")
    found = exported(Tab(keep), "uvtt")
    assert sorted(contents(Path(found["folder"], "a"))) == ["cave - Loft.dd2vtt", "cave.dd2vtt"]
    assert found["joined"] == ["loft.dd2vtt is a floor of cave."]


def test_a_folder_that_cannot_be_written_is_said(keep, home):
    saved(home / "vttgrid exports", "a file")
    found = exported(Tab(keep), "foundry-module")
    assert (found["written"], "cannot be written" in found["failure"]) == ([], True)


def test_earlier_exports_are_not_listed_as_maps(home):
    saved(home / "cave.dd2vtt", uvtt())
    exported(Tab(home), "uvtt")
    assert len(Tab(home).scenes) == 1


def test_only_the_exports_own_folder_is_opened(keep, home, monkeypatch):
    opened = []
    monkeypatch.setattr("click.launch", opened.append)
    (tab := Tab(keep)).post("exports/show")
    folder = exported(tab, "uvtt")["folder"]
    tab.post("exports/show")
    assert opened == [folder]


def test_a_handouts_floor_that_has_no_art_keeps_its_walls(keep, home):
    scene = json.loads((keep / "inn.json").read_bytes())
    next(one for one in scene["levels"] if one["name"] == "Ground")["background"] = {"src": "art.png"}
    (keep / "art.png").write_bytes(picture(120, 100))
    tab, drawn = Tab(saved(keep / "inn.json", scene)), []
    for layers in (["tokens"], ["walls", "tokens"]):
        tab.post(f"{tab.scene}/export", json={"to": "svg", "players": True, "options": {"layers": layers}})
        name = "Wayside Inn (players) - Cellar.svg"
        drawn.append(tab.client.get(f"/KEY/{tab.scene}/download?name={name}", base_url=SITE).data)
    assert (drawn[0].count(b"<svg"), drawn[0]) == (1, drawn[1])


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_two_clicks_give_a_module_and_say_where_it_is_and_what_to_do(start, keep):
    gm = start(keep)
    click(gm.page, "Export all…"), click(gm.page, "Export")
    gm.page.get_by_text("Exported 2 maps for Foundry VTT").wait_for()
    said, folder = gm.page.get_by_label("Export all").inner_text(), gm.home / "vttgrid exports/Keep for Foundry VTT"
    assert (str(folder) in said, "Data/modules/vttgrid-keep" in said) == (True, True)
    assert sorted(names(folder / "vttgrid-keep")) == ["Wayside Inn", "cave"]
    click(gm.page, "Close")
    gm.page.get_by_label("Export all").wait_for(state="detached")


def export_some(gm):
    click(gm.page, "Export all…"), gm.page.get_by_label("Your VTT").select_option("owlbear"), click(gm.page, "Export")
    gm.page.wait_for_function("() => document.querySelector('progress').value > 1")


def assert_whole_files(home):
    files = contents(home / "vttgrid exports/many for Owlbear Rodeo")
    assert b"stopped" in files.pop("Read me.txt")
    assert 1 < len([json.loads(data)["resolution"] for data in files.values()]) < 400


def test_a_map_can_be_opened_meanwhile_and_the_export_then_stopped(start, many):
    export_some(gm := start(many))
    gm.page.locator("a.card").first.click()
    gm.settle().tab("Export")
    gm.page.get_by_role("link", name="the list of maps", exact=True).click()
    click(gm.page, "Stop")
    gm.page.get_by_text("Stopped. Exported").wait_for()
    assert_whole_files(gm.home)


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="it needs signals")
def test_closing_the_workbench_stops_it_as_well(start, many):
    export_some(gm := start(many))
    gm.process.send_signal(signal.SIGINT)
    assert gm.process.wait(60) == 0
    assert_whole_files(gm.home)


def test_the_export_panel_gives_every_floor(start, keep, tmp_path):
    gm = start(keep / "inn.json").settle()
    gm.tab("Export"), gm.pick("Format", "uvtt"), gm.press("Prepare the export")
    with gm.page.expect_download() as download:
        gm.page.locator("a.download").first.click()
    stems = ["Wayside Inn", "Wayside Inn - Cellar", "Wayside Inn - Gallery"]
    assert ZipFile(download.value.path()).namelist() == [f"{stem}.dd2vtt" for stem in stems]
