from dataclasses import replace

import pytest

import converter
from converter.model.scene import Area, Landing, Wall
from tests.reference.buildings import air, box, building, floor, standing

WELL = Landing("well", box(2, 2), way_out="below")


def round_(*place):
    corners = box(*place)
    return [Wall(a, b) for a, b in zip(corners, (*corners[1:], corners[0]), strict=True)]


def found(scene):
    return [finding.code for finding in converter.Encounter(scene).check()]


def test_stairs_and_open_air_are_ways_in():
    door = Wall((7, 0), (7, 1), "door"), Wall((7, 1), (9, 1))
    room = floor("Loft", 2, walls=[*round_(1, 1, 4, 3), *door], tokens=[standing("Owl", 1, 1)])
    assert found(room) == ["room-closed"]
    assert found(replace(room, landings=(WELL,))) == found(replace(room, areas=(air(3, 1, 2, 3),))) == []
    assert found(replace(room, areas=(air(5, 1, 2, 3),))) == ["room-closed"]  # behind its wall


@pytest.mark.parametrize("short_by", [0.02, 0.2])
def test_a_wall_that_ends_short_of_open_air_has_no_gap(short_by):
    gallery = floor("Gallery", 2, walls=[Wall((0, 3), (4 - short_by, 3))], areas=[air(4, 0, 5, 7)])
    assert found(gallery) == [] and converter.annotate(gallery).bridges == ()


@pytest.mark.parametrize(
    ("things", "is_blocked"),
    [
        ({"areas": [Area("obstacle", box(1, 1, 3, 3))]}, True),
        ({"walls": round_(2, 2)}, True),
        ({"walls": round_(2, 2, 2, 1)}, False),
        ({"areas": [air(0, 0, 6, 6)]}, False),
    ],
)
def test_stairs_in_rock_or_walled_in_are_doubted(things, is_blocked):
    assert found(floor("Cellar", -2, landings=[WELL], **things)) == ["stairs-blocked"] * is_blocked


def test_a_ledge_that_is_too_narrow_is_only_noted():
    roof = floor(
        "Roof", 2, walls=[Wall((0, 3.6), (9, 3.6))], areas=[air(3, 4.2, 3, 2.8)], tokens=[standing("Owl", 0, 5)]
    )
    findings = converter.Encounter(roof, repair=False).check()
    assert [finding[:2] for finding in findings] == [("passage-sealed", "note")]


def test_an_encounter_checks_every_floor():
    walls = [Wall((1, 1), (4, 1)), Wall((4, 1), (4, 4)), Wall((4, 4), (1, 4)), Wall((1, 4), (1, 1.2))]
    found = converter.Encounter(building(floor("Hall", 0), floor("Attic", 2, walls=walls))).check()
    assert {finding.floor for finding in found} == {"Attic"}
