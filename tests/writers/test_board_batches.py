"""A crowd's tokens are checked and written some at a time."""

import json

import pytest

from converter.writers import board
from tests.support import FIXTURES, run

GUARDHOUSE = FIXTURES / "guardhouse.json"


@pytest.mark.parametrize("grid", ["square", "hex-rows"])
def test_batches_give_the_same_board(monkeypatch, grid):
    whole = run("convert", GUARDHOUSE, "--grid", grid).stdout
    monkeypatch.setattr(board, "_TARGETS_AT_ONCE", len(json.loads(whole)["tokens"]) + 1)
    assert run("convert", GUARDHOUSE, "--grid", grid).stdout == whole


def test_the_last_batch_is_checked_too(monkeypatch):
    tokens, sound = json.loads(run("convert", GUARDHOUSE).stdout)["tokens"], board._token

    def spoilt(placed, scene):
        return sound(placed, scene) | ({"side": "both"} if placed.token.id == tokens[-1]["id"] else {})

    monkeypatch.setattr(board, "_TARGETS_AT_ONCE", len(tokens) + 1)
    monkeypatch.setattr(board, "_token", spoilt)
    assert "side: 'both' is not allowed" in run("convert", GUARDHOUSE).stderr
