"""Open air and stairs in the formats that have no floors."""

from dataclasses import replace

import pytest

from converter.model.scene import Landing, Wall
from tests.reference.buildings import air, box, building, floor
from tests.writers.exporting import read_back, rendered, warned
from tests.writers.playing import PROGRAMS, Walks, as_played

FLAT = [to for to in PROGRAMS if to != "foundry"]
# The gallery is the west of the map. The stairwell, E2, lies in the open air beside it.
INN = building(
    floor("Gallery", 2, 8, 4, areas=[air(4, 0, 4, 4)], landings=[Landing("top", box(4, 1), leads_to=("foot",))]),
    floor("Hall", 0, 8, 4, landings=[Landing("foot", box(6, 2), leads_to=("top",))]),
)


@pytest.mark.parametrize("walls", ["mended", "grid"])
@pytest.mark.parametrize("to", FLAT)
def test_a_walker_gets_on_to_the_stairs_but_not_into_the_air(tmp_path, to, walls):
    result = rendered(INN, to, walls=walls)
    for played in as_played(INN, result, to, tmp_path):
        played = read_back(result, to, tmp_path) if to == "inch" else played
        parts = Walks(played).both_ways.reshape(4, 8)
        assert (parts == parts[0, 0]).sum(axis=1).tolist() == [4, 5, 4, 4]


@pytest.mark.parametrize("to", ["uvtt", "roll20", "fantasy-grounds"])
def test_open_air_stops_no_sight(tmp_path, to):
    for played in as_played(INN, rendered(INN, to), to, tmp_path):
        assert {wall.sight_when_shut for wall in played.walls} == {"passes"}


def test_an_outer_wall_gets_no_fence_beside_it(tmp_path):
    walled = replace(INN, landings=(), walls=(Wall((4, 0), (4, 4)),))
    assert [wall.kind for wall in read_back(rendered(walled, "uvtt"), "uvtt", tmp_path).walls] == ["wall"]


@pytest.mark.parametrize("to", FLAT)
def test_the_warnings_say_where_stairs_are_and_lead(to):
    said = warned(rendered(INN, to))
    assert said["lost-stairs"].endswith("Move tokens by hand: Gallery/E2 to Hall/G3.")
    assert "lost-open-air" in said and "lost-solid-areas" not in said


def test_a_teleport_and_a_way_out_are_told_of_on_a_map_of_one_floor():
    landings = [
        Landing("a", box(0, 0), leads_to=("b",)),
        Landing("b", box(2, 2)),
        Landing("c", box(4, 4), way_out="Cave"),
    ]
    said = warned(rendered(floor("", 0, landings=landings), "uvtt"))
    assert "2 ways by stairs or teleport. Move tokens by hand: A1 to C3 and E5 to Cave." in said["lost-stairs"]
