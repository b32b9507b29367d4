"""The guards, the command, and that no work is lost."""

import os
import signal
import socket
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest

from converter import workbench
from converter.workbench.shelf import Shelf
from tests.support import FIXTURES, foundry, run, saved, uvtt
from tests.workbench.driving import SITE, Tab, serving

needs_posix = pytest.mark.skipif(os.name == "nt", reason="needs links and signals")


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/KEY/", {}, 200),
        ("/?key=KEY", {}, 302),
        ("/KEY/", {"Host": "localhost:8123", "Origin": "http://localhost:8123"}, 200),
        ("/", {}, 403),
        ("/?key=KEZ", {}, 403),
        ("/KÉY/?key=KEY", {}, 403),
        ("/workbench/page/main.js", {}, 403),
        ("/KEY/", {"Host": "maps.example:8123"}, 403),
        ("/KEY/", {"Host": "127.0.0.1:9"}, 403),
        ("/KEY/", {"Origin": "http://maps.example"}, 403),
        ("/KEY/", {"Origin": "http://127.0.0.1:9"}, 403),
        ("/KEY/", {"Origin": "null"}, 403),
        ("/KEY/workbench/server.py", {}, 404),
        ("/KEY/workbench/page/../server.py", {}, 404),
    ],
)
def test_only_the_page_with_the_key_is_answered(guardhouse, path, headers, status):
    response = Tab(guardhouse).client.get(
        path, base_url=SITE, headers=headers, environ_overrides={"SERVER_PORT": "8123"}
    )
    assert response.status_code == status and "default-src 'self'" in response.headers["Content-Security-Policy"]
    assert status != 403 or "KEY" not in response.text


def test_a_change_from_a_foreign_page_is_not_made(guardhouse):
    tab = Tab(guardhouse)
    asked = {"change": {"do": "set_game", "game": "cyno", "options": {}}}
    assert tab.post(f"{tab.scene}/view", json=asked, headers={"Origin": "http://maps.example"}).status_code == 403
    assert list(guardhouse.parent.iterdir()) == [guardhouse]


def test_a_game_cannot_name_a_file_elsewhere(guardhouse):
    saved(guardhouse.parent.parent / "house.toml", 'extends = "cyno"')
    tab = Tab(guardhouse)
    question = {"viewer": "Ash", "target": "Bree", "players": False, "beside": "../house.toml"}
    assert tab.ask("set_game", game="../house.toml", options={}).status_code == 400
    assert tab.post(f"{tab.scene}/answer", json=question).status_code == 400


@needs_posix
def test_links_out_of_what_was_opened_are_not_followed(guardhouse, tmp_path):
    guardhouse.with_name("linked.json").symlink_to(saved(tmp_path / "other.json", foundry()))
    tab = Tab(guardhouse.parent)
    assert [scene["name"] for scene in tab.scenes] == ["The Guardhouse"]
    guardhouse.with_suffix(".notes.yaml").symlink_to(outside := saved(tmp_path / "other.yaml", ""))
    assert "outside what was opened" in tab.put("Ash", 0.5, 0.5).text
    assert outside.read_text() == ""


def test_dropped_files_stay_in_our_own_folder(home):
    data = (FIXTURES / "guardhouse.json").read_bytes()
    assert Tab(None).drop({"../../up.json": data + b" ", "/top/C:\\con.json": data}).json["added"]
    files = [path for path in home.rglob("*") if path.is_file()]
    assert len(files) == 2 and all(path.is_relative_to(home / "vttgrid maps") for path in files)


def test_a_file_dropped_again_finds_its_work_and_a_namesake_does_not(home):
    tab, data = Tab(None), (FIXTURES / "guardhouse.json").read_bytes()
    added = [tab.drop({"inn.json": one}).json["added"] for one in (data, data, data + b" ")]
    assert added[0] == added[1] != added[2]
    assert len(Tab(None).scenes) == 2


def test_a_dropped_module_keeps_its_folders(home):
    module = FIXTURES / "packs/module"
    files = {
        path.relative_to(module.parent).as_posix(): path.read_bytes() for path in module.rglob("*") if path.is_file()
    }
    assert len(Tab(None).drop(files).json["added"]) > 1 and (home / "vttgrid maps/module/module.json").exists()


@needs_posix
def test_a_drop_of_more_large_files_than_may_be_open_at_once(home):
    import resource

    files = {f"maps/{number}.ogg": bytes(520_000) for number in range(80)}
    files["maps/inn.json"] = (FIXTURES / "guardhouse.json").read_bytes()
    tab, (soft, hard) = Tab(None), resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (len(list(Path("/dev/fd").iterdir())) + 40, hard))
    try:
        response = tab.drop(files)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
    assert len(response.json["added"]) == 1 and len(list((home / "vttgrid maps/maps").iterdir())) == len(files)


def test_a_bad_drop_gets_a_sentence_and_leaves_nothing(home):
    response = Tab(None).drop({"map.dd2vtt": b'{"resolution": {"map_size'})
    assert response.status_code == 400 and response.text.startswith("map.dd2vtt") and "cut off" in response.text
    assert list((home / "vttgrid maps").iterdir()) == []


def test_a_source_that_is_exported_again_is_read_again(guardhouse):
    saved(guardhouse.with_name("other.json"), foundry())
    tab, text = Tab(guardhouse.parent), guardhouse.read_text("utf-8")
    tab.put("Ash", 0.5, 0.5)
    saved(guardhouse, text[:500])
    assert "cut off" in tab.ask().text
    saved(guardhouse, text.replace("The Guardhouse", "The Barracks"))
    assert tab.ask().json["name"] == "The Barracks" and tab.cell_of("Ash") == "A1"


@needs_posix
def test_a_map_alone_opens_on_the_port_asked_for_and_ctrl_c_ends_it(guardhouse, home):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
        refused = run("open", guardhouse, "--port", port, "--no-browser")
    assert refused.exit_code == 2 and f"port {port} cannot be used" in refused.stderr
    with serving(home, guardhouse, "--port", port) as process:
        assert urlsplit(process.address).netloc == f"127.0.0.1:{port}"
        assert b"<title>vttgrid" in build_opener(ProxyHandler({})).open(process.address).read()
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 0


def test_a_workbench_that_is_started_again_has_the_port_that_it_had(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken, socket.create_server(("127.0.0.1", 0)) as free:
        monkeypatch.setattr(workbench, "_USUAL_PORTS", ports := [one.getsockname()[1] for one in (taken, free)])
        with workbench._socket_on(0) as any_other:
            assert any_other.getsockname()[1] not in ports
        free.close()
        with workbench._socket_on(0) as usual:
            assert usual.getsockname()[1] == ports[1]


def test_what_cannot_be_opened_is_said_before_anything_starts(tmp_path):
    missing, slip = run(tmp_path / "gone.dd2vtt"), run("convrt")
    assert (missing.exit_code, slip.exit_code) == (1, 2)
    assert "no such file" in missing.stderr and "No such command" in slip.stderr


def test_several_things_are_opened_as_one_list_though_one_is_no_map(tmp_path):
    files = [saved(tmp_path / "Maps" / name, uvtt()) for name in ("cave.dd2vtt", "inn.dd2vtt", "not opened.dd2vtt")]
    listing = Shelf(saved(tmp_path / "Maps/letter.txt", "Dear players"), *files[:2]).listing()
    (source,) = listing["sources"]
    assert (listing["opened"], [scene["name"] for scene in source["scenes"]]) == ("Maps", ["cave", "inn"])
    assert len(source["failures"]) == 1 and "letter.txt" in source["failures"][0]
