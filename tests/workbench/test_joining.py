"""Which maps the workbench offers as floors, and what it answers for a building, without a browser."""

import json
import os
import shutil

import pytest

from tests.notes.buildings import notes_for, picture, standing, ways
from tests.support import FIXTURES, foundry, saved
from tests.workbench.driving import Tab, converted


@pytest.fixture
def ground(tmp_path):
    return picture(tmp_path / "maps/Inn - ground 10x8.png")


@pytest.fixture
def inn(tmp_path):
    return shutil.copy(FIXTURES / "inn.json", tmp_path / "inn.json")


def offers(tab):
    return {one["title"]: one for one in tab.post(f"{tab.scene}/neighbours").json["maps"]}


def floors(tab):
    return [floor["name"] for floor in tab.view["floors"]]


def test_likely_maps_come_first_and_none_from_elsewhere(ground, tmp_path):
    for name in ("Apple farm.png", "Inn - cellar 10x8.png", "deeper/Inn - attic.png"):
        picture(ground.parent / name)
    saved(ground.with_name("shopping.txt"), "eggs")
    ground.with_name("Inn - link.png").symlink_to(picture(tmp_path / "private.png"))
    tab = Tab(ground)
    found = [(one["join"]["name"], one["isLikely"], one["isBelow"]) for one in offers(tab).values()]
    assert found == [("Cellar", True, True), ("Apple farm", False, False)]
    tab.ask("join_floor", **offers(tab)["Inn - cellar 10x8.png"]["join"], below=True)
    assert floors(tab) == ["Cellar", "Ground"] and list(offers(tab)) == ["Apple farm.png"]
    for path in ("Inn - link.png", "../private.png", str(tmp_path / "private.png")):
        assert tab.ask("join_floor", map=path).status_code == 400


def test_the_scenes_of_a_pack_are_offered_to_each_other(tmp_path):
    names = {"a": "Tower 1", "b": "Swamp", "c": "Tower 2", "d": "Tower 2"}
    scenes = [foundry(_id=key * 16, name=name, tokens=[{"name": key}]) for key, name in names.items()]
    tab = Tab(pack := saved(tmp_path / "scenes.db", "\n".join(map(json.dumps, scenes))))
    for _ in range(2):
        tab.ask("join_floor", **tab.post(f"{tab.scene}/neighbours").json["maps"][0]["join"])
    assert list(offers(tab)) == ["Swamp"]
    assert standing(converted(pack, scene="a" * 16).scene) == ["a@Floor 1/A1", "c@Floor 2/A1", "d@Floor 2 2/A1"]


def test_a_joined_map_that_is_exported_again_is_read_again(ground):
    upper = saved(ground.with_name("upper.json"), foundry(10, 8))
    tab = Tab(ground)
    revision = tab.ask("join_floor", map=upper.name).json["revision"]
    saved(upper, foundry(10, 8, tokens=[{"name": "Owl"}]))
    os.utime(upper, (1, 1))
    tab.level = tab.view["level"]
    assert tab.ask().json["revision"] != revision and tab.cell_of("Owl") == "A1"


def test_a_picture_with_no_grid_holds_up_an_export(ground):
    tab = Tab(ground)
    tab.ask("join_floor", map=picture(ground.with_name("Loft.png"), 7, 7).name)
    refusal = tab.post(f"{tab.scene}/export", json={"to": "uvtt", "players": False, "options": {}})
    assert tab.view["picture"]["needsGrid"] and "grid on Loft first" in refusal.text


def test_a_change_is_made_on_the_floor_that_was_seen_or_not_at_all(inn):
    tab = Tab(inn)
    for level, status in (("Cellar", 200), ("Attic", 400)):
        change = {"do": "add_stairs", "seen": {"level": level}, "cells": [[2, 2], [2, 2]], "to_floor": "Gallery"}
        assert tab.post(f"{tab.scene}/view", json={"change": change}).status_code == status
    assert set(ways(converted(inn).scene)) - set(ways(converted(FIXTURES / "inn.json").scene)) == {
        "Cellar/C3 <> Gallery/C3"
    }


def test_a_floor_that_has_been_seen_sends_no_wall_again(inn):
    tab = Tab(inn)

    def ground_of(level, key=""):
        return tab.post(f"{tab.scene}/view?level={level}", json={"ground": key}).json["ground"]

    keys = {level: ground_of(level)["key"] for level in floors(tab)}
    tab.put("Ash", 2.5, 6.5)
    assert all(ground_of(level, key) == {"key": key} for level, key in keys.items())


def test_only_the_walls_that_differ_are_sent_after_a_change(inn):
    tab = Tab(inn)
    known, walls = tab.view["ground"]["key"], tab.view["ground"]["walls"]
    for change in (
        {"do": "erase_wall", "wall": walls[2][:3]},
        {"do": "draw_wall", "a": [1, 1], "b": [2, 3], "kind": "door"},
    ):
        news = tab.post(f"{tab.scene}/view", json={"change": change, "ground": known}).json["ground"]
        known, (first, last) = news["key"], news["keptWalls"]
        walls[first : len(walls) - last] = news["walls"]
        assert len(news["walls"]) == (change["do"] == "draw_wall")
        assert walls == Tab(inn).view["ground"]["walls"]


def test_the_players_of_a_lone_floor_learn_of_no_other(inn):
    notes_for(inn, "stairs: [{at: Ground/B2, secret: true}, {at: Ground/K7, secret: true}]\n")
    saved(inn, json.loads(inn.read_text()) | {"levels": json.loads(inn.read_text())["levels"][:2]})
    tab = Tab(inn)
    view = tab.post(f"{tab.scene}/view?level=Cellar", json={"players": True}).json
    assert (view["level"], len(view["floors"]), view["ground"]["landings"]) == ("Ground", 1, [])
    asked = {"viewer": view["party"][0], "target": [2, 6, view["floor"]], "players": True, "beside": None}
    assert "Path" in str(tab.post(f"{tab.scene}/answer?level=Ground", json=asked).json["legend"])


@pytest.mark.parametrize(("game", "grid"), [("dnd5e", "hex-rows"), ("cyno", "square"), ("pf2e", "square")])
def test_every_question_is_answered_on_another_floor_than_the_tokens(inn, game, grid):
    notes_for(inn, f"defaults: {{rules: {game}, grid: {grid}}}\n")
    tab = Tab(inn)
    ids = {token["name"]: token["id"] for token in (*tab.view["tokens"], *tab.view["afar"])}
    questions = {
        "view": {"chosen": [ids["Ash"], ids["Archer"]]},
        "answer": {"viewer": ids["Ash"], "target": [3, 2, "Cellar"], "players": False, "beside": "fabula"},
        "area": {"shape": "burst", "size_cells": 2, "viewer": ids["Ash"], "target": ids["Rat"]},
        "move": {"token_id": ids["Rat"], "move": {"pace": "walk", "path": [[5.5, 2.5]]}, "beside": "genesys"},
        "shade": {"chosen": [ids["Ash"]], "places": {ids["Rat"]: [2.5, 2.5]}, "light": None},
        "survey": {"side": "hostile"},
        "findings": {},
    }
    replies = {name: tab.post(f"{tab.scene}/{name}?level=Cellar", json=body) for name, body in questions.items()}
    assert {name: reply.text for name, reply in replies.items() if reply.status_code != 200} == {}
    assert replies["answer"].json["floors"] == ["Ground", "Cellar"]
    assert replies["view"].json["shade"]["illSeen"] == {ids["Rat"]: "blocked"}


def test_a_building_is_not_saved_into_an_inch_map(tmp_path):
    tab = Tab(saved(tmp_path / "table.yaml", "table: {width: 8, height: 8}\n"))
    assert tab.view["fitsItsInchMap"]
    tab.ask("add_stairs", cells=[[0, 0], [0, 0]], to_floor="", to_cells=[[2, 2], [2, 2]])
    assert len(tab.view["ground"]["landings"]) == 2 and not tab.view["fitsItsInchMap"]
    assert tab.ask("save_into_map").status_code == 400
