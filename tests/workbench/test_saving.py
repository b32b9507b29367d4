"""No work is lost unseen: to an editor, a second workbench, a disk that takes nothing, or a renaming."""

import errno
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest

import converter
from tests.support import FIXTURES, figure, foundry, plan, saved
from tests.workbench.driving import Tab, serving


def saving(tab):
    return tab.ask().json["saving"]


def test_two_tabs_both_keep_their_changes_but_neither_undoes_what_it_has_not_seen(guardhouse):
    first = Tab(guardhouse)
    second = Tab(guardhouse, first.shelf)
    first.put("Ash", 0.5, 0.5)
    assert "changed meanwhile" in second.ask("undo").text
    second.put("Bree", 1.5, 0.5)
    assert (second.cell_of("Ash"), second.cell_of("Bree")) == ("A1", "B1")
    first.ask("set_board", grid="hex-rows")
    assert "changed meanwhile" in second.put("Bree", 2.5, 0.5).text


def test_a_change_is_refused_if_its_tokens_number_has_passed_to_another(tmp_path):
    figures = [figure("Ash", 0, 0), figure("Orc", 3, 0)]
    tab = Tab(source := saved(tmp_path / "m.json", plan(6, 4, figures=figures)))
    saved(source, plan(6, 4, figures=[figure("Imp", 5, 3), *figures]))
    assert "changed meanwhile" in tab.put("Ash", 1.5, 1.5).text and not source.with_suffix(".notes.yaml").exists()


def test_two_workbenches_on_one_map_keep_every_change(guardhouse, home):
    def post(address, body):
        request = Request(address, json.dumps(body).encode(), {"Content-Type": "application/json"})
        return json.load(build_opener(ProxyHandler({})).open(request))

    def add_tokens(number, address):
        site = address.replace("?key=", "") + "/"
        scene = post(site + "shelf/list", {})["sources"][0]["scenes"][0]["id"]
        for count in range(15):
            how = {"name": f"T{number}-{count}", "number": 1, "at": [count + 0.5, number + 0.5], "snaps": True}
            post(
                f"{site}scenes/{scene}/pulse",
                {"change": {"do": "paint", "cells": [[count, number]], "kind": "difficult"}},
            )
            post(f"{site}scenes/{scene}/view", {"change": {"do": "add_tokens", "side": "neutral", "size": 1} | how})

    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        addresses = [stack.enter_context(serving(home, guardhouse)).address for _ in range(2)]
        list(pool.map(add_tokens, range(2), addresses))
    board = converter.annotate(converter.read(guardhouse), maps=[])
    assert len(board.tokens) == 5 + 30 and board.terrain[:2, :15].all()
    assert not list(guardhouse.parent.glob("*.bak"))


@pytest.mark.parametrize("is_running", [True, False])
def test_work_that_an_editor_saves_over_can_be_had_back(guardhouse, is_running):
    tab, notes = Tab(guardhouse), guardhouse.with_suffix(".notes.yaml")
    tab.put("Ash", 0.5, 0.5)
    in_the_editor = notes.read_text("utf-8") + "terrain: [{cells: A5, kind: difficult}]\n"
    tab.put("Bree", 1.5, 0.5)
    ours = notes.read_text("utf-8")
    saved(notes, in_the_editor)
    tab = tab if is_running else Tab(guardhouse)
    assert saving(tab)["offers"] == [{"id": "overwritten", "file": None}] and tab.cell_of("Bree") != "B1"
    assert not tab.ask("take", offer="overwritten").json["saving"]["offers"] and notes.read_text("utf-8") == ours
    assert sorted(path.read_text("utf-8") for path in notes.parent.glob("*.bak")) == sorted([ours, in_the_editor])
    tab.ask("undo")
    assert notes.read_text("utf-8") == in_the_editor


def test_an_edit_that_loses_nothing_is_only_a_step_of_the_history(guardhouse):
    tab, notes = Tab(guardhouse), guardhouse.with_suffix(".notes.yaml")
    tab.put("Ash", 0.5, 0.5)
    saved(notes, typed := notes.read_text("utf-8") + "# a thought\n")
    assert not saving(tab)["offers"] and not list(notes.parent.glob("*.bak"))
    tab.ask("undo")
    assert [path.read_text("utf-8") for path in notes.parent.glob("*.bak")] == [typed] and tab.cell_of("Ash") == "A1"


@pytest.mark.parametrize("broken", [b"tokens: {Ash: {at: C1}", b"tokens: {Ash: {stats: {agilty: 2}}}", b"\x81\x00\x9d"])
@pytest.mark.parametrize("is_running", [True, False])
def test_the_map_opens_with_broken_notes_and_they_are_kept(guardhouse, broken, is_running):
    tab, notes = Tab(guardhouse), guardhouse.with_suffix(".notes.yaml")
    tab.put("Ash", 0.5, 0.5)
    notes.write_bytes(broken)
    tab = tab if is_running else Tab(guardhouse)
    assert "guardhouse.notes.yaml" in saving(tab)["fault"] and len(tab.view["tokens"]) == 5
    assert tab.put("Bree", 1.5, 0.5).status_code == 400 and notes.read_bytes() == broken
    assert not tab.ask("take", offer="working").json["saving"]["fault"]
    if not is_running:
        tab.ask("take", offer="overwritten")
    assert Tab(guardhouse).cell_of("Ash") == "A1" and broken in map(Path.read_bytes, notes.parent.glob("*.bak"))


def test_read_only_notes_are_not_replaced(guardhouse):
    notes = saved(guardhouse.with_suffix(".notes.yaml"), "# mine\n")
    notes.chmod(0o444)
    tab = Tab(guardhouse)
    tab.put("Ash", 0.5, 0.5)
    state = tab.ask("set_game", game="pf2e").json["saving"]
    assert "read-only" in state["failure"] and state["unsaved"] == ["place_tokens", "set_game"]
    assert notes.read_text() == "# mine\n" and tab.cell_of("Ash") == "A1"
    notes.chmod(0o644)
    assert tab.ask("save").json["saving"]["unsaved"] == [] and Tab(guardhouse).cell_of("Ash") == "A1"


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=64k", "tmpfs", disk]
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("the tests on a real disk need the right to mount one; the same faults are also simulated")
    yield disk
    subprocess.run(["umount", disk], check=True)


def fails_until_mended(source, words, mend):
    """The work stays on the page, is offered after a restart, and is saved once the disk takes it."""
    tab, files = Tab(source), sorted(source.parent.iterdir())
    state = tab.put("Ash", 0.5, 0.5).json["saving"]
    assert words in state["failure"] and state["unsaved"] == ["place_tokens"] and tab.cell_of("Ash") == "A1"
    assert sorted(source.parent.iterdir()) == files
    again = Tab(source)
    assert again.ask("take", offer="overwritten").json["saving"]["failure"] and again.cell_of("Ash") == "A1"
    mend()
    assert not again.ask("save").json["saving"]["failure"]
    return converter.annotate(converter.read(source)).tokens_named(["Ash"])[0].cell == (0, 0)


def test_a_full_disk(small_disk):
    source = saved(small_disk / "m.json", (FIXTURES / "guardhouse.json").read_text("utf-8"))
    with pytest.raises(OSError, match="No space"):
        (small_disk / "filler").write_bytes(bytes(100_000))
    assert fails_until_mended(source, "the disk is full", (small_disk / "filler").unlink)


def test_a_read_only_disk(small_disk):
    def remount(mode):
        subprocess.run(["mount", "-o", f"remount,{mode}", small_disk], check=True)

    source = saved(small_disk / "m.json", (FIXTURES / "guardhouse.json").read_text("utf-8"))
    saved(small_disk / "m.notes.yaml", "tokens: {Ash: {at: C3}}")
    remount("ro")
    assert fails_until_mended(source, "the disk can only be read", lambda: remount("rw"))


@pytest.mark.parametrize(("code", "words"), [(errno.ENOSPC, "is full"), (errno.EROFS, "can only be read")])
def test_a_disk_that_takes_nothing(guardhouse, monkeypatch, code, words):
    def open_to_read(path, mode="r", *more, opened=Path.open, **others):
        if "w" in mode and path.parent == guardhouse.parent:
            raise OSError(code, os.strerror(code))
        return opened(path, mode, *more, **others)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", open_to_read)
        assert fails_until_mended(guardhouse, words, patch.undo)


def test_floors_have_one_history_and_an_undo_goes_to_its_own(tmp_path):
    levels = [{"_id": name, "name": name, "elevation": {"bottom": 0, "top": 9}} for name in ("Hall", "Loft")]
    tab = Tab(saved(tmp_path / "inn.json", foundry(levels=levels)))
    for level in ("Hall", "Loft", "Hall"):
        tab.level = level
        tab.ask("add_tokens", name=level, number=1, at=(1.5, 1.5), snaps=True, side="neutral", size=1)
    assert [tab.ask("undo").json["floor"] for _ in range(3)] == ["Hall", "Loft", "Hall"]
    assert not tab.view["saving"]["canUndo"] and not (tmp_path / "inn.notes.yaml").read_text()


def test_notes_left_behind_by_a_renaming_are_offered(guardhouse):
    Tab(guardhouse).put("Ash", 0.5, 0.5)
    tab = Tab(renamed := guardhouse.rename(guardhouse.with_name("barracks.json")))
    [offer] = saving(tab)["offers"]
    assert offer["file"].endswith("guardhouse.notes.yaml") and tab.cell_of("Ash") != "A1"
    tab.ask("take", offer=offer["id"])
    assert Tab(renamed).cell_of("Ash") == "A1"
    assert sorted(path.name for path in renamed.parent.iterdir()) == ["barracks.json", "barracks.notes.yaml"]
