"""A building in Foundry: its floors, open air and stairs, from a Foundry source or from any other."""

import copy
import json
from dataclasses import replace

import pytest
import shapely

import converter
from converter.encounter import Encounter
from converter.model.building import each_floor, floors_of, joined, on_floor, opened_on, stairs_of
from converter.model.scene import Area, Landing
from converter.options import ReadOptions
from converter.raster.ground import air_of
from converter.readers import read_scene
from converter.sources import find_scenes
from tests.readers.foundry_floors import rectangle, teleport
from tests.reference.buildings import GRIDS, air, box, building, floor, random_building, standing
from tests.support import CORPUS, FIXTURES, foundry, needs_corpus, scene_of
from tests.writers.exporting import rendered, wall, warned, written

INN = json.loads((FIXTURES / "inn.json").read_bytes())


def ways(scene):
    """Each one way, by floor and place, whatever the ids."""

    def place(name, landing):
        return name, *(round(edge, 1) for edge in shapely.Polygon(landing.points).bounds)

    found = set()
    for one in stairs_of(scene):
        ends = place(one.floor, one.landing), place(one.to_floor, one.to_landing)
        found |= {(*pair, one.landing.kind, one.is_secret) for pair in [ends, ends[::-1]][: 1 + one.both_ways]}
    return found


def assert_alike(scene, back):
    assert [(one.floor, round(one.floor_elevation, 3)) for one in floors_of(back)] == [
        (one.floor, round(one.floor_elevation, 3)) for one in floors_of(scene)
    ]
    assert (back.floor, ways(back)) == (scene.floor, ways(scene))
    for one, other in zip(floors_of(scene), floors_of(back), strict=True):
        differs = (air_of(one.areas) & shapely.box(*one.extent)) ^ air_of(other.areas)
        assert differs.buffer(-0.11).is_empty  # reading takes a narrower strip for a careless joint
        assert sorted(token.name for token in one.tokens) == sorted(token.name for token in other.tokens)
        assert len(one.lights) == len(other.lights)
        assert sum(bool(end.way_out) for end in one.landings) == sum(bool(end.way_out) for end in other.landings)


def via_board(scene):
    return scene_of(json.loads(rendered(scene, "board", setup={"maps": "none"}).data))


def behaviours(record, kind):
    return [(one, each) for one in record["regions"] for each in one["behaviors"] if each["type"] == kind]


def boards_by_floor(scene):
    return {one.scene.floor: one for one in Encounter(scene, notes=False, rules="dnd5e").board().every_floor}


@pytest.mark.parametrize("seed", range(12))
def test_a_random_building_comes_back(seed):
    scene = random_building(seed, grid=GRIDS[seed % 5 % 3], dark=seed % 2)
    record = written(scene)
    assert record["_stats"]["coreVersion"].startswith("14")
    assert_alike(scene, back := scene_of(record))
    again = written(back)
    assert (again["levels"], again["tokens"]) == (record["levels"], record["tokens"])
    for kind in ("changeLevel", "teleportToken", "defineSurface"):
        assert behaviours(again, kind) == behaviours(record, kind)
    if not scene.hexes:  # those whose centres lie on the map's edge are counted from the other side
        ours, theirs = (boards_by_floor(one).values() for one in (scene, back))
        assert [one.terrain.tolist() for one in ours] == [one.terrain.tolist() for one in theirs]


@pytest.mark.parametrize("first", ["bright", "dim", "dark"])
@pytest.mark.parametrize("second", ["bright", "dim", "dark"])
def test_each_floor_keeps_its_own_light(first, second):
    scene = building(floor("Hall", 0, ambient=first), floor("Cellar", -2, ambient=second))
    ours, theirs = boards_by_floor(scene), boards_by_floor(scene_of(written(scene)))
    assert [str(one.light) for one in ours.values()] == [str(one.light) for one in theirs.values()]


def joined_by(*landings, names=("Hall", "Loft", "Attic")):
    return building(
        *(floor(name, 2 * n, landings=[one]) for n, (name, one) in enumerate(zip(names, landings, strict=False)))
    )


def test_landings_that_coincide_and_lead_both_ways_change_the_level():
    record = written(joined_by(Landing("a", box(1, 1), leads_to=("b",)), Landing("b", box(1, 1), leads_to=("a",))))
    ((stairs, _),) = behaviours(record, "changeLevel")
    assert stairs["levels"] == [level["_id"] for level in record["levels"]]
    assert stairs["elevation"] == {"bottom": 0, "top": 10, "topInclusive": True}
    assert not behaviours(record, "teleportToken") and record["_stats"]["coreVersion"] == "14.364"


def test_a_lift_is_one_region():
    record = written(joined_by(*(Landing(n, box(1, 1), leads_to=tuple(sorted({*"abc"} - {n}))) for n in "abc")))
    assert [len(one["levels"]) for one, _ in behaviours(record, "changeLevel")] == [3]


@pytest.mark.parametrize(("there", "back"), [(box(1, 1), ()), (box(4, 4), ("a",))])
def test_other_stairs_teleport_by_targets_that_name_no_scene(there, back):
    result = rendered(
        joined_by(Landing("a", box(1, 1), leads_to=("b",)), Landing("b", there, leads_to=back)), "foundry"
    )
    record = json.loads(result.data)
    (start, teleport), *others = behaviours(record, "teleportToken")
    (end,) = [one for one in record["regions"] if teleport["system"]["destinations"] == [f"..{one['_id']}"]]
    assert [one["levels"] for one in (start, end)] == [[level["_id"]] for level in record["levels"]]
    assert (end["elevation"]["bottom"], len(others), record["_stats"]["coreVersion"]) == (10, len(back), "14.368")
    assert "14.368" in result.advice[-1] and not behaviours(record, "changeLevel")


def test_open_air_is_a_hole_in_the_surface_and_has_no_fence():
    result = rendered(building(floor("Hall", 0), floor("Gallery", 2, areas=[air(2, 2, 3, 3)])), "foundry")
    record = json.loads(result.data)
    surfaces = {one["elevation"]["bottom"]: one for one, _ in behaviours(record, "defineSurface")}
    assert [[shape["hole"] for shape in surfaces[height]["shapes"]] for height in (0, 10)] == [[False], [False, True]]
    assert record["walls"] == [] and not [code for code in warned(result) if code.startswith("lost")]
    assert record["levels"][1]["visibility"]["levels"] == [record["levels"][0]["_id"]]


@pytest.mark.parametrize("version", [12, 13, 14])
def test_a_map_of_one_floor_keeps_its_teleports(version):
    ends = [("a", ("b", "c")), ("b", ("a",)), ("c", ())]
    landings = [Landing(key, box(2 * n, 1), leads_to=goals, kind="teleport") for n, (key, goals) in enumerate(ends)]
    scene = floor(None, 0, landings=[*landings, Landing("d", box(0, 4), way_out="The yard")])
    assert_alike(scene, scene_of(written(scene, foundry_version=version)))


def test_our_inn_is_written_back_as_it_was():
    record = written(copy.deepcopy(INN), walls="drawn")
    assert {key for key in INN if record[key] != INN[key]} <= {"flags", "walls", "levels"}  # which gain defaults
    for key in ("walls", "levels"):
        assert all(old.items() <= new.items() for old, new in zip(INN[key], record[key], strict=True))
    assert [one["name"] for one in record["flags"]["vttgrid"]["floors"]] == ["Cellar", "Gallery"]


def test_our_inn_comes_back_by_way_of_a_board():
    assert_alike(scene_of(INN), scene_of(written(via_board(scene_of(INN)))))


def test_stairs_that_were_removed_go_and_the_rest_stay():
    scene = scene_of(INN)
    (down,) = [one for one in stairs_of(scene) if one.floor == "Cellar"]
    gone = {down.landing.id, down.to_landing.id}
    scene = each_floor(
        scene, lambda one: replace(one, landings=tuple(end for end in one.landings if end.id not in gone))
    )
    record = written(scene)
    assert_alike(scene, scene_of(record))
    assert [one in INN["regions"] for one, _ in behaviours(record, "changeLevel")] == [True]


def test_one_flight_of_a_region_that_has_two_can_go():
    source = copy.deepcopy(INN)
    stairs = behaviours(source, "changeLevel")[0][0]
    stairs["shapes"].append(stairs["shapes"][0] | {"x": stairs["shapes"][0]["x"] + 300})
    scene = scene_of(source)
    scene = each_floor(
        scene, lambda one: replace(one, landings=tuple(e for e in one.landings if not e.id.endswith(".2")))
    )
    assert ways(scene) == ways(scene_of(INN)) == ways(scene_of(written(scene)))


def test_a_floor_that_was_picked_leaves_the_stairs_alone():
    record = written(INN, level="Gallery", foundry_version=14)
    assert record["regions"] == INN["regions"]


@pytest.mark.parametrize("patch", [Area("open", box(2, 5, 2, 2)), air(2, 2)])
def test_open_air_that_was_painted_or_floored_over_changes_the_surface(patch):
    scene = on_floor(scene_of(INN), "Gallery", lambda one: replace(one, areas=(*one.areas, patch)))
    assert_alike(scene, scene_of(written(scene)))


@pytest.mark.parametrize("version", [13, 14])
def test_a_token_that_went_upstairs_is_the_same_token(version):
    scene = scene_of(INN)
    ash = next(token for token in scene.tokens if token.name == "Ash")
    scene = replace(scene, tokens=tuple(token for token in scene.tokens if token != ash))
    scene = on_floor(scene, "Gallery", lambda one: replace(one, tokens=(*one.tokens, ash)))
    record = written(opened_on(scene, "Gallery"), foundry_version=version)
    (entry,), (before,) = ([one for one in some["tokens"] if one["name"] == "Ash"] for some in (record, INN))
    gallery = next(level["_id"] for level in INN["levels"] if level["name"] == "Gallery")
    if version == 14:
        assert entry == before | {"level": gallery, "elevation": 10}
    else:
        assert entry | {"level": before["level"]} == before | {"elevation": 0}


TWO_LEVELS = [
    {"_id": f"level{n:011}", "name": name, "elevation": {"bottom": 10 * n, "top": 10 * n + 10}}
    for n, name in enumerate(["Hall", "Loft"])
]


def test_a_door_on_every_level_is_parted_only_if_floors_differ():
    scene = scene_of(foundry(levels=TWO_LEVELS, walls=[wall(1, 100, 0, 100, 400, door=1, levels=[])]))
    assert [(one["ds"], one["levels"]) for one in written(scene, setup={"doors": "open"})["walls"]] == [(1, [])]
    opened = replace(scene, walls=(scene.walls[0]._replace(open=True),))
    assert [(one["ds"], *one["levels"]) for one in written(opened)["walls"]] == [
        (1, TWO_LEVELS[0]["_id"]),
        (0, TWO_LEVELS[1]["_id"]),
    ]


def by_module():
    def between(bottom, top):
        return {"flags": {"wall-height": {"bottom": bottom, "top": top}}}

    def drawing(x, mode, bottom, top):
        flags = {"levels": {"drawingMode": mode, "rangeBottom": bottom, "rangeTop": top}}
        return {"x": x, "y": 0, "shape": {"type": "r", "width": 100, "height": 100}, "flags": flags}

    upstairs = {"x": 0, "y": 0, "width": 400, "height": 400, "texture": {"src": "loft.png"}, "overhead": True}
    return foundry(
        background={"src": "hall.png"},
        flags={"levels": {"sceneLevels": [[0, 9, "Hall"], [10, 19, "Loft"]]}},
        walls=[wall(1, 100, 200, 100, 400, **between(0, 9)), wall(2, 200, 200, 200, 400, **between(10, 19))],
        tokens=[{"name": "Owl", "x": 0, "y": 300, "elevation": 10}, {"name": "Cat", "x": 0, "y": 300}],
        tiles=[upstairs | {"flags": {"levels": {"rangeBottom": 10, "rangeTop": 19}}}],
        drawings=[drawing(0, 2, 0, 9), drawing(300, 1, 0, 19)],
    )


def test_the_levels_modules_floors_become_levels():
    record, scene = written(by_module()), scene_of(by_module())
    assert_alike(scene, back := scene_of(record))
    assert len(ways(back)) == 2 and len(behaviours(record, "changeLevel")) == 1
    assert [(one.picture.path, len(one.walls)) for one in floors_of(back)] == [("hall.png", 1), ("loft.png", 1)]
    assert [level["background"]["src"] for level in record["levels"]] == ["hall.png", None]
    assert "sceneLevels" not in record["flags"]["levels"]


def test_the_levels_modules_floors_get_a_scene_each_in_13():
    record = written(opened_on(scene_of(by_module()), "Loft"), foundry_version=13)
    assert [(one["name"], one["elevation"]) for one in record["tokens"]] == [("Owl", 0)]
    assert record["name"].endswith(" - Loft") and scene_of(record).picture.path == "loft.png"


@pytest.mark.parametrize("upper_is_foundry", [False, True])
def test_a_foundry_scene_gains_a_floor_and_keeps_its_things_to_itself(upper_is_foundry):
    sound = {"x": 100, "y": 100, "radius": 5, "path": "drip.ogg"}
    hall = scene_of(foundry(9, 7, walls=[wall(1, 100, 0, 100, 700)], sounds=[sound]))
    other = foundry(9, 7, padding=0.25, sounds=[sound | {"x": 500, "y": 300}], tokens=[{"name": "Owl", "actorId": "a"}])
    loft = scene_of(other) if upper_is_foundry else floor("", 0, tokens=[standing("Owl", 1, 1)])
    hall, loft = (
        replace(one, source=replace(one.source, level=name), floor_elevation=height)
        for one, name, height in ((hall, "Hall", 1), (loft, "Loft", 3))
    )
    record = written(scene := joined(hall, [loft]))
    assert_alike(scene, back := scene_of(record))
    low, high = (level["_id"] for level in record["levels"])
    assert [len(one.walls) for one in floors_of(back)] == [1, 0]
    assert [(one["x"], one["levels"]) for one in record["sounds"]] == [(100, [low]), (200, [high])][
        : 1 + upper_is_foundry
    ]
    assert [(one["elevation"], one["actorId"]) for one in record["tokens"]] == [(15, "a" if upper_is_foundry else None)]


def test_show_draws_on_each_floor_that_the_token_sees_or_reaches():
    record = written(INN, show=("Archer",))
    names = {level["_id"]: level["name"] for level in record["levels"]}
    assert {names[one["levels"][0]] for one in record["drawings"]} >= {"Gallery", "Ground"}


@needs_corpus
@pytest.mark.parametrize("name", ["v14-inn-levels.json", "v13-runelords", "v07-expanse-ships.db"])
def test_real_scenes_keep_their_floors_and_stairs(name):
    documents = (one.document() for one in find_scenes([CORPUS / "foundry" / name], (), None))
    scenes = [scene for scene in (read_scene(one, ReadOptions()) for one in documents) if scene.landings]
    assert scenes
    for scene in scenes:
        record = written(scene, foundry_version=14, setup={"maps": "none"})
        assert b'"landing"' not in json.dumps(record["regions"]).encode()  # the source's own still serve
        assert_alike(scene, scene_of(record))
        assert_alike(scene, scene_of(written(via_board(scene), foundry_version=14, setup={"maps": "none"})))


@pytest.mark.parametrize("reveal", ["public", "reachable", "seen"])
@pytest.mark.parametrize("source", [INN, by_module(), random_building(5, tokens=4), random_building(8, tokens=4)])
def test_the_players_file_has_the_floors_and_stairs_of_their_scene(source, reveal):
    scene = scene_of(source) if isinstance(source, dict) else source
    setup = {"reveal": reveal, "tokens": ("Zed@A1:friendly",)}
    theirs = scene_of(json.loads(rendered(scene, "board", players=True, setup=setup).data))
    back = scene_of(written(scene, players=True, setup=setup))
    assert ([one.floor for one in floors_of(back)], ways(back)) == (
        [one.floor for one in floors_of(theirs)],
        ways(theirs),
    )


def test_a_way_out_stays_when_stairs_of_its_region_are_removed():
    elsewhere = "Scene.scene00000000009.Region.region0000000009"
    regions = [teleport("a" * 16, ["b" * 16], rectangle(0, 0)), teleport("b" * 16, [], rectangle(2, 2))]
    regions[0]["behaviors"][0]["system"]["destinations"].append(elsewhere)
    scene = scene_of(foundry(regions=regions, levels=TWO_LEVELS[:1]))
    record = written(replace(scene, landings=(scene.landings[0]._replace(leads_to=()),)), foundry_version=14)
    assert [one["system"]["destinations"] for _, one in behaviours(record, "teleportToken")] == [[elsewhere]]
    assert [bool(one.way_out) for one in scene_of(record).landings] == [True]


@pytest.mark.parametrize("keeps_them", [True, False])
def test_a_modules_stairs_stay_unless_they_were_removed(keeps_them):
    stairways = [{"name": "a", "x": x, "y": 50, "scene": None} for x in (50, 350)]
    scene = scene_of(foundry(flags={"stairways": stairways}))
    scene = scene if keeps_them else replace(scene, landings=())
    record = written(scene, cell_px=200)
    assert (len(record["flags"]["stairways"]["data"]), record["regions"]) == (2 * keeps_them, [])
    assert ways(scene_of(record)) == ways(scene)


@pytest.mark.parametrize("ids", [("hall", "loft"), ("a" * 16, "a" * 16)])
def test_levels_with_unusable_ids_get_others_and_keep_their_walls(ids):
    levels = [one | {"_id": own} for one, own in zip(TWO_LEVELS, ids, strict=True)]
    back = scene_of(written(foundry(levels=levels, walls=[wall(1, 100, 0, 100, 400, levels=[ids[0]])])))
    assert [(one.floor, len(one.walls)) for one in floors_of(back)] == [("Hall", 1), ("Loft", 0)]


def test_a_folder_for_pictures_is_not_taken_for_the_picture_of_a_floor_that_has_none(tmp_path):
    scene = converter.read(FIXTURES / "guardhouse.json")
    lost = converter.write(replace(scene, picture=None), tmp_path / "out.foundry.json", foundry_path="maps")
    assert not [one for one in lost if "would refuse" in one.message]
