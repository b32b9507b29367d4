"""Notes and options on a map that has floors of its own."""

import json
import shutil

import pytest

import converter
from converter.errors import InputError
from converter.model.building import floors_of, stairs_of
from converter.raster.ground import air_of
from tests.notes.buildings import by_floor, noted, notes_for, standing, told, ways
from tests.support import FIXTURES, run

OWN_STAIRS = ["Cellar/B2 <> Ground/B2", "Ground/K7 <> Gallery/K7"]
UNMATCHED = "notes-unmatched"


@pytest.fixture
def inn(tmp_path):
    return shutil.copy(FIXTURES / "inn.json", tmp_path / "inn.json")


@pytest.mark.parametrize("options", [{"cell": "2.5ft"}, {"scale": "10ft", "rules": "dnd5e"}, {"grid": "hex-rows"}])
def test_options_leave_the_floors_one_frame(inn, options):
    floors = floors_of(noted(inn, ambient="dark", doors="open", **options))
    assert len({(one.extent, one.hexes, one.cell) for one in floors}) == 1
    assert [one.floor_elevation for one in floors] == ([-2, 0, 2] if "grid" in options else [-4, 0, 4])
    assert all(wall.open for one in floors for wall in one.walls if wall.is_door)
    assert {one.lighting.ambient for one in floors} == {"dark"}


def test_what_is_placed_outside_levels_is_on_the_opening_floor_alone(inn):
    before = by_floor(noted(inn))
    scene = noted(
        inn,
        """
tokens: {Wolf: {at: C3}, Rat: {side: friendly}, Arch*: {hidden: true}, Bree: {remove: true}}
terrain: [{cells: A1, kind: difficult}]
walls: [{points: [[0, 5], [1, 5]]}]
doors: [{at: F10, state: open}]
lights: [{at: D4}, {id: light00000000026, lit: false}]
moves: [{figure: Ash, path: [G8]}]
ambient: dim
""",
    )
    floors = by_floor(scene)
    assert standing(scene) == ["Archer@Gallery/G4", "Ash@Ground/F8", "Rat@Cellar/F5", "Wolf@Ground/C3"]
    assert floors["Cellar"].tokens[0].side == "friendly" and floors["Gallery"].tokens[0].hidden
    for key in ("areas", "walls", "lights", "moves"):
        assert [len(getattr(floors[name], key)) - len(getattr(before[name], key)) for name in floors] == [0, 1, 0]
    assert not floors["Cellar"].shining_lights
    assert {floor.lighting.ambient for floor in floors.values()} == {"dim"}
    assert told(scene, UNMATCHED) == []


def test_each_floor_has_its_own_part_and_ids_stay_unique(inn):
    scene = noted(
        inn,
        """
levels:
  cellar: {tokens: {Bat: {at: C3, count: 2}, Ash: {hidden: true}}, ambient: dark}
  Gallery: {tokens: {Bat: {at: C3, count: 2}}}
""",
    )
    assert [one.partition("/")[0] for one in standing(scene) if "Bat 1" in one] == ["Bat 1@Cellar", "Bat 1@Gallery"]
    assert not scene.tokens[0].hidden and len(told(scene, UNMATCHED)) == 1
    assert by_floor(scene)["Cellar"].lighting.ambient == "dark" != scene.lighting.ambient


def test_notes_with_no_word_of_floors_are_for_the_one_that_is_asked_for(inn):
    scene = noted(inn, "tokens: {Wolf: {at: C3}}\nlevels: {Ground: {tokens: {Cat: {at: C3}}}}", level="cellar")
    assert (standing(scene), told(scene, UNMATCHED)) == (["Rat@Cellar/F5", "Wolf@Cellar/C3"], [])


EVERY_PLACE = """
tokens:
  Ash: {at: Cellar/C3, light: torch, stats: {agility: 4}}
  Rat@Cellar/F5: {floor: gallery, at: [2.5, 2.5]}
  Bat: {at: gallery / H2, count: 2}
terrain:
  - {cells: "Cellar/A1:Cellar/B1, Gallery/C2 D2", kind: difficult}
  - {cells: [A1, Gallery/E2:F2], kind: open-air}
doors: [{at: Cellar/E4, state: open}]
lights: [{was: Cellar/C5, at: Cellar/D5}]
moves: [{figure: Ash, path: [Cellar/C4, C5]}]
stairs: [{from: D8, to: Cellar/D6}, {from: A5, to: Attic}]
levels:
  Cellar: {tokens: {Ash: {hidden: true}}, lights: [{at: Gallery/B2}]}
"""


def test_a_place_may_name_its_floor(inn):
    scene = noted(inn, EVERY_PLACE)
    cellar, _, gallery = floors_of(scene)
    assert {"Ash@Cellar/C3", "Rat@Gallery/C3", "Bat 1@Gallery/H2", "Bree@Ground/D7"} < set(standing(scene))
    [ash] = cellar.tokens
    assert (ash.id, ash.stats["agility"], ash.hidden, ash.light.dim) == ("token00000000027", 4, True, 8)
    assert [area.kind for area in cellar.areas] == ["difficult"] and cellar.areas[0].points[2] == (2, 1)
    assert [area.kind for area in gallery.areas[1:]] == ["difficult", "difficult", "impassable"]
    assert air_of(scene.areas).area == 1 and len(gallery.lights) == 1
    assert any(wall.open for wall in cellar.walls) and cellar.lights[0].at == (3.5, 4.5) and len(cellar.moves) == 1
    assert told(scene, UNMATCHED) == []


def test_one_floor_is_as_it_is_in_the_building(inn):
    whole = by_floor(noted(inn, EVERY_PLACE))
    for name in whole:
        alone = noted(inn, level=name)
        assert (alone.tokens, alone.areas, alone.other_floors) == (whole[name].tokens, whole[name].areas, ())


def test_a_board_read_again_with_its_notes_doubles_nothing(inn):
    first = noted(inn, EVERY_PLACE.replace("Rat@Cellar/F5", "Rat").replace("was: Cellar/C5", "id: light00000000026"))
    converter.write(converter.annotate(converter.read(inn)), inn.with_name("inn.board.json"))
    again = noted(inn.with_name("inn.board.json"), notes=inn.with_name("inn.notes.yaml"))
    assert (standing(again), ways(again)) == (standing(first), ways(first))
    for key in ("areas", "lights", "moves", "landings"):
        assert [getattr(one, key) for one in floors_of(again)] == [getattr(one, key) for one in floors_of(first)]


def test_a_floor_that_is_not_there_loses_nothing_else(inn):
    scene = noted(
        inn,
        """
tokens: {Ash: {at: Celar/C3, hidden: true}, Wolf: {at: Attic/C3}, Cat: {at: C3}, Rat@Attic/F5: {dead: true}}
terrain: [{cells: Attic/A1, kind: difficult}, {cells: A1, kind: difficult}]
moves: [{figure: Bree, path: [Cellar/C4]}]
""",
    )
    assert {"Ash@Ground/F8", "Cat@Ground/C3"} < set(standing(scene)) and scene.tokens[0].hidden
    assert (len(scene.areas), scene.moves, len(told(scene, UNMATCHED))) == (1, (), 5)
    assert "did you mean 'Cellar'" in told(scene, UNMATCHED)[0]


@pytest.mark.parametrize(
    ("entry", "way"),
    [
        ("{from: D8, to: Cellar/D6}", "Cellar/D6 <> Ground/D8"),
        ("{from: 'D8:E8', to: cellar, one_way: yes}", "Ground/D8 > Cellar/D8"),
        ("{from: Gallery/C2, to: [3, 7], teleport: true}", "Ground/D8 <> Gallery/C2"),
        ("{from: D8, to: {floor: Cellar, points: [[3, 5], [4, 5], [4, 6]]}}", "Cellar/D6 <> Ground/D8"),
    ],
)
def test_stairs_are_drawn(inn, entry, way):
    assert ways(noted(inn, f"stairs: [{entry}]")) == sorted([*OWN_STAIRS, way])


def test_a_token_takes_the_notes_stairs(inn):
    notes_for(inn, "stairs: [{from: G8, to: Cellar/F6}]")
    path = json.loads(run("measure", inn, "Ash", "Cellar/G6", "--rules", "dnd5e", "--json").stdout)["path"]
    assert [(one["from"]["cell"], one["to"]["cell"]) for one in path["stairs"]] == [([6, 7], [5, 5])]


def test_the_maps_own_stairs_are_changed(inn):
    assert ways(scene := noted(inn, "stairs: [{at: Cellar/B2, remove: true}]")) == OWN_STAIRS[1:]
    assert sum(len(floor.landings) for floor in floors_of(scene)) == 2
    scene = noted(inn, "stairs: [{id: region0000000033.gallery000000000, one_way: true}, {at: B2, secret: true}]")
    assert ways(scene) == [OWN_STAIRS[0], "Gallery/K7 > Ground/K7"]
    assert [(one.landing.secret, one.to_landing.secret) for one in stairs_of(scene)] == [(True, True), (False, False)]
    assert len(told(noted(inn, "stairs: [{at: C3, remove: true}, {id: gone, secret: true}]"), UNMATCHED)) == 2


@pytest.mark.parametrize(
    ("to", "why"),
    [("Attic/D8", "no floor 'Attic'"), ("Galery", "mean 'Gallery'"), ("Cellar/Z99", "off the map"), ("D8", "start")],
)
def test_stairs_that_lead_nowhere_are_marked_and_told_of(inn, to, why):
    scene = noted(inn, f"stairs: [{{from: D8, to: {to}}}]\ntokens: {{Cat: {{at: C3}}}}")
    [message] = told(scene, "stairs-lead-nowhere")
    assert why in message and ways(scene) == OWN_STAIRS and scene.landings[-1].way_out and len(scene.tokens) == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("stairs: [{from: D8}]", "'to' is missing"),
        ("stairs: [{from: D8, to: Cellar/D}]", "is not a cell"),
        ("lights: [{was: Cellar/C5, at: Ground/C5}]", "on another floor"),
        ("floors: [{map: a.png, name: Up}, {map: b.png, name: up}]", "two floors are named"),
        ("floors: [{map: a.png, elevation: high}]", "is not a height"),
        ("floors: [{map: a.png, corner: left}]", "is not a cell"),
        ("floors: [" + "{map: a.png}," * 101 + "]", "101 floors, past the limit of 100"),
        ("version: 3", "version 3 notes file, and this vttgrid reads up to version 2"),
    ],
)
def test_a_fault_is_told_by_convert_and_by_validate(inn, text, cause):
    with pytest.raises(InputError, match=cause):
        noted(inn, text)
    assert cause in run("validate", inn.with_name("inn.notes.yaml")).output


def test_the_starter_names_the_floors_and_changes_nothing(inn):
    before = noted(inn)
    assert run("notes", inn).exit_code == 0
    text = inn.with_name("inn.notes.yaml").read_text("utf-8")
    assert all(words in text for words in ('"Rat":  # at Cellar/F5', '"Gallery":', "version: 1", 'at: "Cellar/B2"'))
    after = noted(inn)
    assert (standing(after), ways(after), told(after, UNMATCHED)) == (standing(before), ways(before), [])
