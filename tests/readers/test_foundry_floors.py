"""A Foundry scene as a building: its floors, their open air, and every kind of stairs."""

import json

import pytest
import shapely

import converter
from converter.errors import InputError, LimitError
from converter.model.building import building_warnings, floors_of, stairs_of
from converter.raster.ground import air_of
from tests.readers.foundry_floors import changing, level, rectangle, region, surface, teleport
from tests.support import CORPUS, FIXTURES, foundry, needs_corpus, saved, scene_of

THREE = [level("cellar", -10), level("hall", 0), level("attic", 10)]
RANGES = {"levels": {"sceneLevels": [["0", "19", "Stairwell"], ["10", "19", "Upper"], ["0", "9", "Lower"]]}}


def by_floor(source, what, **options):
    return {floor.floor: what(floor) for floor in floors_of(scene_of(source, **options))}


def token_names(floor):
    return "".join(token.name for token in floor.tokens)


def air_cells(floor):
    air = air_of(floor.areas)
    return "".join("o" if shapely.contains_xy(air, column + 0.5, 0.5) else "." for column in range(4))


def ways(source):
    """Each as 'Hall/A1 <> Attic/A1', with '>' for one way and '?' after a secret one."""
    scene = scene_of(source) if isinstance(source, dict) else source

    def place(floor, landing):
        return f"{floor}/{scene.grid.name_at(landing.middle)}".lstrip("/")

    return sorted(
        f"{place(*one[:2])} {'<>' if one.both_ways else '>'} {place(*one[2:4])}{'?' * one.is_secret}"
        for one in stairs_of(scene)
    )


def drawing(column, module, **flags):
    return {"x": 100 * column, "y": 0, "shape": {"type": "r", "width": 100, "height": 100}, "flags": {module: flags}}


def test_our_inn():
    inn = converter.read(FIXTURES / "inn.json")
    assert [(one.floor, one.floor_elevation) for one in floors_of(inn)] == [
        ("Cellar", -2),
        ("Ground", 0),
        ("Gallery", 2),
    ]
    assert (inn.floor, ways(inn)) == ("Ground", ["Cellar/B2 <> Ground/B2", "Ground/K8 <> Gallery/K8"])


def test_one_floor_can_be_read_alone():
    gallery = converter.read(FIXTURES / "inn.json", level="gallery")
    assert (gallery.floor, gallery.other_floors, gallery.floor_elevation) == ("Gallery", (), 0)
    assert [(one.leads_to, one.way_out) for one in gallery.landings] == [((), "Ground")] and air_of(gallery.areas)


def test_each_token_stands_on_one_level_even_if_it_names_none_that_is_there():
    tokens = [{"name": "a", "level": "attic"}, {"name": "b", "level": "gone", "elevation": -5}, {"name": "c"}]
    found = by_floor(foundry(levels=[*THREE, level("hall", 0)], tokens=tokens), token_names)
    assert found == {"Cellar": "b", "Hall (2)": "c", "Hall (4)": "", "Attic": "a"}


def test_a_stairwell_is_no_floor_and_nothing_outside_the_ranges_is_lost():
    tokens = [{"name": name, "elevation": feet} for name, feet in zip("abcdef", (-5, 0, 9.5, 10, 19, 50), strict=True)]
    spans = (0, 19), (9, 10), (10, 19), (30, 40)
    walls = [{"_id": str(a), "c": [0, 0, 100, 0], "flags": {"wall-height": {"bottom": a, "top": b}}} for a, b in spans]
    source = foundry(flags=RANGES, tokens=tokens, walls=walls, lights=[{"x": 0, "y": 0, "elevation": 19}])
    found = by_floor(source, lambda one: (token_names(one), [wall.id for wall in one.walls], len(one.lights)))
    assert found == {"Lower": ("abc", ["0", "9"], 0), "Upper": ("def", ["0", "10", "30"], 1)}
    assert (scene_of(source).floor, scene_of(source, level="2").floor) == ("Lower", "Upper")
    with pytest.raises(InputError, match="no level 'Stairwell'"):
        scene_of(source, level="Stairwell")


@pytest.mark.parametrize(("feet", "floors"), [(0, ["Hall", "Gallery", "Loft"]), (10, ["Gallery", "Loft"])])
def test_a_tall_hall_is_a_floor_beneath_its_galleries_if_anything_stands_in_it(feet, floors):
    flags = {"levels": {"sceneLevels": [[0, 30, "Hall"], [10, 19, "Gallery"], [20, 29, "Loft"]]}}
    assert list(by_floor(foundry(flags=flags, tokens=[{"elevation": feet}]), token_names)) == floors


WEST, EAST = rectangle(0, 0, 2, 4), rectangle(2, 0, 2, 4)


@pytest.mark.parametrize(
    ("regions", "hall", "attic"),
    [
        ([], "....", "...."),
        ([surface(10, 20, WEST)], "....", "..oo"),
        ([surface(0, 10, WEST)], "..oo", "...."),
        ([surface(0, 10, WEST, placement="top")], "....", "..oo"),
        ([surface(0, 9, WEST, placement="both")], "....", "..oo"),
        ([surface(10, 20, WEST, placement="top")], "....", "...."),  # a roof
        ([surface(-10, 0, rectangle(0, -1, 3, 4), rectangle(1, 0, hole=True), placement="top")], ".o..", "...."),
        ([surface(10, 20, WEST, EAST, rectangle(0, 0, 3, 1, hole=True), rectangle(1, 0))], "....", "o.o."),
        ([surface(10, 20, WEST, sight=False), surface(10, 20, EAST, move=False)], "....", "..oo"),
        ([surface(10, 20, WEST, move=False)], "....", "...."),
        ([surface(5, 20, WEST)], "....", "...."),  # a platform in the hall
        ([surface(10, 20, WEST), surface(14, 20, rectangle(3, 0))], "....", "..o."),
        ([surface(None, None, WEST), surface(10, 20, WEST) | {"hidden": True}], "....", "...."),
        ([surface(10, 20)], "....", "oooo"),
    ],
)
def test_what_no_surface_covers_is_open_air(regions, hall, attic):
    assert by_floor(foundry(levels=THREE, regions=regions), air_cells) == {
        "Cellar": "....",
        "Hall": hall,
        "Attic": attic,
    }


def test_a_crack_between_surfaces_is_no_air_nor_has_a_lone_level_any():
    regions = [surface(10, 20, rectangle(0, 0, 1.95, 4), EAST)]
    assert not any(by_floor(foundry(levels=THREE, regions=regions), lambda floor: floor.areas).values())
    assert not scene_of(foundry(levels=THREE[2:], regions=[surface(10, 20, WEST)])).areas


def test_terrain_on_every_floor_does_not_floor_the_air_over():
    mud = region("mud", [WEST, EAST], "modifyMovementCost", {"difficulties": {"walk": 2}})
    source = foundry(levels=THREE, regions=[surface(10, 20, WEST), mud])
    assert [area.kind for area in scene_of(source, level="attic").areas] == ["difficult", "impassable"]


@pytest.mark.parametrize(("bottom", "top"), [(0, 19), (10, 19), (None, None)])
def test_a_hole_of_the_levels_module_is_open_air(bottom, top):
    source = foundry(flags=RANGES, drawings=[drawing(1, "levels", drawingMode=1, rangeBottom=bottom, rangeTop=top)])
    assert by_floor(source, air_cells) == {"Lower": "....", "Upper": ".o.."}


@pytest.mark.parametrize(
    ("stairs", "expected"),
    [
        (
            changing("a", ["hall", "attic"], rectangle(0, 0, 3), rectangle(1, 0, hole=True), visibility=1),
            ["Hall/A1 <> Attic/A1", "Hall/C1 <> Attic/C1"],
        ),
        (changing("a", [], rectangle(0, 0)), ["Cellar/A1 <> Attic/A1", "Cellar/A1 <> Hall/A1", "Hall/A1 <> Attic/A1"]),
        (changing("a", [], rectangle(0, 0), elevation={"bottom": 0, "top": 10}), ["Hall/A1 <> Attic/A1"]),
        (changing("a", ["hall", "attic"], rectangle(0, 0), hidden=True), ["Hall/A1 <> Attic/A1?"]),
        (changing("a", ["hall", "attic"], rectangle(0, 0)) | {"name": "Secret Stair 1"}, ["Hall/A1 <> Attic/A1?"]),
        (changing("a", ["hall", "attic"], rectangle(0, 0)) | {"name": "Hidden Shrine stairs"}, ["Hall/A1 <> Attic/A1"]),
        (changing("a", [], rectangle(0, 0)) | {"behaviors": [{"type": "changeLevel", "disabled": True}]}, []),
    ],
)
def test_level_changes(stairs, expected):
    assert ways(foundry(levels=THREE, regions=[stairs])) == expected


@pytest.mark.parametrize("target", ["Scene.own.Region.b", "Scene.former.Region.b", "..b", "...Region.b"])
@pytest.mark.parametrize("own_id", ["own", None])
@pytest.mark.parametrize("key", ["destination", "destinations"])
def test_a_teleport_goes_one_way_whatever_the_scenes_id_has_become(target, own_id, key):
    start = region("a", [rectangle(0, 0)], "teleportToken", {key: [target] if key[-1] == "s" else target})
    scene = scene_of(foundry(_id=own_id, regions=[start, {"_id": "b", "shapes": [rectangle(2, 2)]}]))
    assert (ways(scene), {one.kind for one in scene.landings}, list(building_warnings(scene))) == (
        ["A1 > C3"],
        {"teleport"},
        [],
    )


def test_a_teleport_between_levels_and_one_that_is_on_all_of_them():
    regions = [teleport("a", ["b"], levels=["cellar"]), teleport("b", ["a"], rectangle(1, 1), levels=["attic"])]
    assert ways(foundry(levels=THREE, regions=regions)) == ["Cellar/A1 <> Attic/B2"]
    regions = [teleport("a", ["b"]), teleport("b", ["a"], rectangle(1, 1))]
    assert ways(foundry(levels=THREE[1:], regions=regions)) == ["Attic/A1 <> Attic/B2", "Hall/A1 <> Hall/B2"]


def test_a_teleport_to_another_scene_is_a_way_out_and_one_to_nothing_leads_nowhere():
    targets = {"a": ["Scene.other.Region.x"], "b": ["Scene.copy.Region.b"], "c": ["Scene.own.Region.x"], "d": []}
    scene = scene_of(foundry(_id="own", regions=[teleport(*pair) for pair in targets.items()]))
    assert [one.way_out for one in scene.landings] == ["another scene", "another scene", None, None]
    assert [(one.code, one.times) for one in building_warnings(scene)] == [("stairs-lead-nowhere", 2)]


def test_a_way_out_has_the_name_of_its_scene_in_a_pack(tmp_path):

    scenes = (
        foundry(_id="one", name="Camp", regions=[teleport("a", ["Scene.two.Region.x"])]),
        foundry(_id="two", name="Den"),
    )
    pack = saved(tmp_path / "maps.db", "\n".join(map(json.dumps, scenes)))
    assert [one.way_out for one in converter.read(pack, scene="Camp").landings] == ["Den"]


@pytest.mark.parametrize(
    ("mode", "call", "expected"),
    [
        (2, "stair(region,event)", "Lower/A1 <> Upper/A1"),
        (21, "stairDown(region, event)", "Upper/A1 > Lower/A1"),
        ("22", "stairUp(region,event)", "Lower/A1 > Upper/A1"),
        (3, 'elevator(region,event,"0,Ground|10,First")', "Lower/A1 <> Upper/A1"),
    ],
)
def test_the_levels_modules_drawings_and_scripts(mode, call, expected):
    drawn = drawing(0, "levels", drawingMode=mode, rangeBottom=0, rangeTop=9, elevatorFloors="0,Ground|10,First")
    source = f"// RegionHandler.stair(region,event)\nCONFIG.Levels.handlers.RegionHandler.{call};"
    script = region("a", [rectangle(0, 0)], "executeScript", {"source": source}, elevation={"bottom": 0, "top": 10})
    assert ways(foundry(flags=RANGES, drawings=[drawn])) == ways(foundry(flags=RANGES, regions=[script])) == [expected]


def test_multilevel_tokens_teleports():
    roles = {"in": True, "out": True}, {"out": True}, {"in": True, "out": True, "disabled": True}
    drawings = [
        drawing(n, "multilevel-tokens", teleportId="x", **role) | {"hidden": True} for n, role in enumerate(roles)
    ]
    older = {"type": "r", "x": 300, "y": 0, "width": 100, "height": 100, "points": []}
    scene = scene_of(
        foundry(drawings=[*drawings, older | {"flags": {"multilevel-tokens": {"in": True, "teleportId": "y"}}}])
    )
    assert (ways(scene), [one.middle for one in scene.landings if one.way_out]) == (["A1 > B1"], [(3.5, 0.5)])


def test_multilevel_tokens_stairs_are_no_creatures():
    floors = [drawing(column, "multilevel-tokens", level=True, levelNumber=n) for n, column in ((0, 0), (1, 2), (3, 3))]
    scene = scene_of(foundry(drawings=floors, tokens=[{"name": "@stairs", "x": x, "y": 0} for x in (0, 200, 300)]))
    assert (ways(scene), scene.tokens) == (["A1 <> C1"], ())


@pytest.mark.parametrize("wrapped", [list, lambda entries: {"data": entries}])
def test_stairways(wrapped):
    more = [{}, {}, {"hidden": True}, {}, {"disabled": True}, {}, {"scene": "other"}]
    entries = [{"name": str(n // 2), "x": 100 * n + 50, "y": 50} | one for n, one in enumerate(more)]
    scene = scene_of(foundry(8, flags={"stairways": wrapped(entries)}))
    assert ways(scene) == ["A1 <> B1", "C1 <> D1?", "F1 > E1"] and scene.landings[-1].way_out == "another scene"


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"location": {"x": 250, "y": 150}}, ["A1 > C2"]),
        ({"location": {"id": "Scene.former.Tile.b"}, "entity": {"id": "token"}}, ["A1 > D4"]),
        ({"location": {"id": "tagger:top"}}, ["A1 > D4"]),
        ({"location": {"x": 250, "y": 150, "sceneId": "other"}}, []),
        ({"location": {"x": 250, "y": 150}, "entity": {"id": "tagger:ghost"}}, []),
    ],
)
def test_monks_active_tiles(data, expected):
    flags = {"monks-active-tiles": {"active": True, "actions": [{"action": "teleport", "data": data}]}}
    start = {"x": 0, "y": 0, "width": 100, "height": 100, "hidden": True, "flags": flags}
    end = start | {"_id": "b", "x": 300, "y": 300, "flags": {"tagger": {"tags": ["top"]}}}
    assert ways(foundry(tiles=[start, end])) == expected


def test_mangled_stairs_cost_only_themselves():
    regions = [
        teleport("a", ["b"]),
        teleport("b", [], rectangle(1, 1)),
        teleport("c", ["a"], {"type": "circle", "x": "?"}),
    ]
    scene = scene_of(foundry(regions=regions, flags={"stairways": [{"x": "west"}]}))
    assert ways(scene) == ["A1 > B2"] and {one.code for one in scene.warnings} == {"stairs-unread"}


def test_a_warning_of_the_whole_scene_is_given_once():
    walls = [{"c": [0, 0, 9], "levels": ["attic"]}, {"c": [0, 0, 9, 9], "levels": ["gone"]}]
    source = foundry(levels=THREE, initialLevel="hall", darkness="0.5", walls=walls, notes=[{}])
    assert by_floor(source, lambda floor: sorted((one.code, one.times) for one in floor.warnings)) == {
        "Cellar": [],
        "Hall": [("decorations-ignored", 1), ("level-unknown", 1), ("number-as-text", 1)],
        "Attic": [("wall-without-ends", 1)],
    }


def test_an_error_gives_its_place_in_the_whole_scene():
    walls = [{"c": [0, 0, 9, 9], "levels": ["hall"]}, {"c": [0, 0, 9, "x"], "levels": ["attic"]}]
    with pytest.raises(InputError, match=r"walls\[1\]"):
        scene_of(foundry(levels=THREE, walls=walls))


def test_a_building_past_the_limits_is_refused_and_one_floor_of_it_is_not():
    tower = [level(f"f{n}", 10 * n) for n in range(101)]
    for fields, what in (
        ({"levels": tower}, "101 floors"),
        ({"levels": tower[:5], "width": 100_000, "height": 100_000}, "cells on all its floors"),
        ({"levels": tower[:100], "walls": [{"c": [0, 0, 9, 9]}] * 5001}, "walls on all its floors"),
        ({"levels": tower[:100], "tokens": [{"level": f"f{n % 100}"} for n in range(1001)]}, "tokens"),
    ):
        with pytest.raises(LimitError, match=what):
            scene_of(foundry(**fields))
        assert scene_of(foundry(**fields), level="f1").floor == "F1"
    with pytest.raises(LimitError, match="ways by stairs"):
        scene_of(foundry(levels=tower[:100], regions=[changing(name, [], rectangle(0, 0)) for name in "ab"]))


@needs_corpus
def test_a_real_inn():
    inn = converter.read(CORPUS / "foundry/v14-inn-levels.json")
    assert len(ways(inn)) == 6 and "1lvl/R15 <> 2lvl/R15" in ways(inn)
    assert shapely.contains_xy(air_of(floors_of(inn)[1].areas), 4.5, 12.5) and not inn.areas
    path = converter.Encounter(inn).measure("1lvl/R16", "3lvl/A25")["path"]
    assert [one["to"]["floor"] for one in path["stairs"]] == ["2lvl", "3lvl"]
