"""What is for the GM alone stays so in each file that he types or stores."""

import json

import pytest

from tests.support import board_of, figure, foundry, plan, run, saved, scene_of


@pytest.mark.parametrize("shown", [0, 10, 20, 30, 40, 50, None])
def test_foundry_shows_players_a_name_only_if_anyone_may_see_it(shown):
    scene = scene_of(foundry(tokens=[{"name": "Mimic"} | ({} if shown is None else {"displayName": shown})]))
    assert scene.tokens[0].name_hidden == (shown in (0, 10, 20, 40))


@pytest.mark.parametrize(
    ("keys", "is_hidden"),
    [
        ({}, False),
        ({"showname": True, "showplayers_name": True}, False),
        ({"showname": True, "showplayers_name": False}, True),
        ({"showname": False, "showplayers_name": True}, True),
    ],
)
def test_roll20_shows_players_a_name_only_with_both_settings(keys, is_hidden):
    page = {"width": 4, "height": 4, "paths": [], "graphics": [{"layer": "objects", "name": "Mimic", **keys}]}
    assert scene_of(page, format="roll20").tokens[0].name_hidden == is_hidden


def test_secrets_outlast_the_notes_a_board_and_an_inch_map(tmp_path):
    tokens = [
        {"name": "Mimic", "displayName": 40},
        {"name": "Spy", "x": 100, "disposition": -2},
        {"name": "Lurker", "x": 200, "hidden": True},
        {"name": "Host", "x": 300},
    ]
    source = foundry(navName="An inn", tokens=tokens, walls=[{"c": [0, 200, 100, 200], "door": 2}])
    notes = {
        "tokens": {"Host": {"name_hidden": True}},
        "terrain": [{"cells": "D4", "kind": "impassable", "hidden": True}],
    }
    saved(tmp_path / "inn.notes.json", notes)
    assert run("convert", saved(tmp_path / "inn.json", source), "-o", tmp_path / "a.board.json").exit_code == 0
    assert run("convert", tmp_path / "a.board.json", "--to", "inch", "-o", tmp_path / "b.yaml").exit_code == 0
    scene = scene_of((tmp_path / "b.yaml").read_text())
    assert [token.name for token in scene.tokens if token.name_hidden] == ["Mimic", "Host"]
    assert [token.name for token in scene.tokens if token.is_kept_from_players] == ["Spy", "Lurker"]
    assert [area.secret for area in scene.areas] == [True]
    assert [wall.kind for wall in scene.walls] == ["secret-door"]
    assert scene.source.players_name == "An inn"


def test_a_board_says_nothing_of_a_name_that_is_shown():
    assert "name_hidden" not in json.dumps(board_of(plan(3, 3, figures=[figure("Ash", 0, 0)])))
