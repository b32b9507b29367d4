"""A script or a spreadsheet may turn numbers and flags into text, or flags into numbers. No secret gets out by that."""

import json
from dataclasses import replace

import pytest

from converter.model.building import floors_of
from tests.readers.foundry_floors import changing, level, rectangle, region, surface
from tests.support import foundry, scene_of

MUD = {"difficulties": {"walk": 2}}
PLATEAU = {"terrainmapper": {"elevationAlgorithm": "plateau", "plateauElevation": 5}}
PIT = {"x": 0, "y": 300, "shape": {"type": "r", "width": 100, "height": 100}, "hidden": True}
TELEPORT = {"actions": [{"action": "teleport", "data": {"location": {"x": 550, "y": 350}}}]}
FOUNDRY = foundry(
    6,
    4,
    levels=[level("hall", 0), level("attic", 10)],
    flags={"enhanced-terrain-layer": {"terrainA": PIT}},
    tokens=[{"alpha": 0, "delta": {"effects": [{"statuses": ["dead"], "disabled": False}]}}],
    tiles=[{"x": 400, "y": 0, "width": 100, "height": 100, "flags": {"monks-active-tiles": TELEPORT}}],
    regions=[
        changing("stairs", ["hall", "attic"], rectangle(1, 1), hidden=True),
        surface(10, 20, rectangle(0, 0, 4, 4)),
        surface(10, 20, rectangle(4, 0, 2, 4)) | {"hidden": True},
        region("secret", [rectangle(4, 0)], "modifyMovementCost", MUD, visibility=1),
        region("off", [rectangle(4, 2)], "modifyMovementCost", MUD, hidden=True),
        {"shapes": [rectangle(5, 3)], "visibility": 1, "flags": PLATEAU},
    ],
)
ROLL20 = {"width": 4, "snapping_increment": 1, "height": 4}
ROLL20 |= {"graphics": [{"name": "Orc", "layer": "objects", "left": 35, "top": 35, "status_dead": True}]}


def retyped(value, change):
    if isinstance(value, dict):
        return {key: retyped(entry, change) for key, entry in value.items()}
    if isinstance(value, list):
        return [retyped(entry, change) for entry in value]
    return change(value) if isinstance(value, int) else value


def floors(source):
    return [replace(one, origin=None, warnings=(), other_floors=()) for one in floors_of(scene_of(source))]


@pytest.mark.parametrize("source", [FOUNDRY, ROLL20], ids=["foundry", "roll20"])
@pytest.mark.parametrize("change", [json.dumps, int])
def test_the_scene_is_the_same(source, change):
    assert floors(retyped(source, change)) == floors(source)
