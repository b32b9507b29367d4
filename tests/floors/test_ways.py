"""Paths, reach and range between floors."""

import random
from dataclasses import replace

import pytest
import shapely

import converter
from converter.errors import InputError
from converter.model.building import each_floor
from converter.model.scene import Area, Landing, Wall
from converter.writers.board import board_to_json
from tests.reference.buildings import GRIDS, air, box, building, floor, random_building, standing
from tests.reference.stairs import PlainBuilding
from tests.support import CORPUS, needs_corpus

GRID_GAMES = ["genesys", "13th-age", "fabula", "dnd5e", "pf1e", "pf2e"]


def stairs(key, here, there=None, **more):
    """Both ends."""
    ids = f"{key}-a", f"{key}-b"
    return Landing(ids[0], here, leads_to=ids[1:], **more), Landing(ids[1], there or here, leads_to=ids[:1], **more)


def house(hall=(), upper=(), height=2, ends=None, **upstairs):
    """Stairs at E1."""
    foot, head = ends or stairs("main", box(4, 0))
    return building(
        floor("Hall", 0, tokens=hall, landings=[foot]),
        floor("Upper", height, tokens=upper, landings=[head], **upstairs),
    )


ASH, ORC = standing("Ash", 2, 0, "friendly"), standing("Orc", 7, 0, "hostile")


def measure(scene, start, end, rules="dnd5e", **asked):
    return converter.Encounter(scene, rules).measure(start, end, **asked)


def plain_fight(seed, game, grid):
    """With its doors locked, and no stairs in open air on hexes, which the reference lacks."""

    def plainer(floor):
        near = [shapely.Polygon(landing.points).buffer(1) for landing in floor.landings if floor.hexes]
        areas = (
            one for one in floor.areas if not (one.air and shapely.intersects(near, shapely.Polygon(one.points)).any())
        )
        return replace(
            floor, areas=tuple(areas), walls=tuple(wall._replace(locked=wall.is_door) for wall in floor.walls)
        )

    return converter.Encounter(each_floor(random_building(seed, 7, 6, grid), plainer), game, repair=False)


@pytest.mark.parametrize("grid", GRIDS)
@pytest.mark.parametrize("game", GRID_GAMES)
@pytest.mark.parametrize("seed", range(2))
def test_reach_and_paths_agree_with_a_plain_search(game, grid, seed):
    fight, rng = plain_fight(f"{game}{grid}{seed}", game, grid), random.Random(seed)
    plain = PlainBuilding(board_to_json(fight.board()))
    for token in plain.tokens.values():
        costs, maps = plain.costs(token), [token | {"name": token["place"][0]}, *token.get("floors", ())]
        near = {place: cost for place, cost in costs.items() if cost <= token["allowance"]}
        reach = {(one["name"], (column, row)): cost for one in maps for column, row, cost in one["reach"]}
        assert reach | {token["place"]: 0} == near
        for target in (one for one in token["targets"] if "floor" in one and game != "pf1e"):
            other = plain.tokens[target["name"]]
            assert target["reachable"] == any(plain.is_beside(place, other) for place in near)
            if game == "13th-age":
                beside = (place for place in costs if place != other["place"] and plain.is_beside(place, other))
                assert target["double_move"] == any(beside)
    token = rng.choice(list(plain.tokens.values()))
    costs, taken = plain.costs(token), {one["place"] for one in plain.tokens.values()}
    for name in plain.floors:
        cell = rng.choice([cell for cell in plain.steps[name].points if (name, cell) not in taken])
        path = fight.measure(token["name"], f"{name}/{cell[0]},{cell[1]}")["path"]
        path = None if path and "jumps" in path else path
        assert (path is None) == ((name, cell) not in costs)
        if path and game in ("genesys", "fabula"):  # the others may go a longer way, to provoke nobody
            assert path["cost"] == costs[name, cell]
        assert not path or path["cost"] >= costs[name, cell]


@pytest.mark.parametrize(
    ("rules", "cost"), [("genesys", 6), ("13th-age", 30), ("fabula", 6), ("dnd5e", 30), ("pf2e", 30), ("cyno", 3)]
)
def test_stairs_cost_their_height(rules, cost):
    path = measure(house([ASH], [ORC]), "Ash", "Orc", rules)["path"]
    (taken,) = path["stairs"]
    assert path["cost"] == pytest.approx(cost, abs=0.02)
    assert (taken["from"], taken["to"]) == ({"floor": "Hall", "cell": [4, 0]}, {"floor": "Upper", "cell": [4, 0]})
    assert path["cells"][taken["step"] - 1 : taken["step"] + 1] == [[4, 0], [4, 0]]
    assert taken["cost"] == pytest.approx(cost / 3)


@pytest.mark.parametrize(("kind", "height", "cost"), [("stairs", 0.2, 5), ("stairs", 0, 5), ("teleport", 8, 5)])
def test_a_teleport_and_the_lowest_stairs_cost_one_step(kind, height, cost):
    scene = house([ASH], height=height, ends=stairs("main", box(4, 0), kind=kind))
    assert measure(scene, "Hall/E1", "upper/E1")["path"]["cost"] == cost


@pytest.mark.parametrize("rules", ["genesys", "13th-age", "cyno"])
def test_a_teleport_on_one_floor_leads_past_a_wall_and_only_its_own_way(rules):
    there, back = stairs("gate", box(3, 0), box(6, 0), kind="teleport")
    scene = floor(
        None, 0, tokens=[ASH, ORC], walls=[Wall((5, 0), (5, 7))], landings=[there, back._replace(leads_to=())]
    )
    fight = converter.Encounter(scene, rules)
    assert [one["kind"] for one in fight.measure("Ash", "Orc")["path"]["stairs"]] == ["teleport"]
    assert fight.measure("Orc", "Ash")["path"] is None
    assert [fight.token(name).targets[0].reachable for name in ("Ash", "Orc")] == [True, False]
    assert board_to_json(fight.board())["stairs"][0]["one_way"]


@pytest.mark.parametrize("rules", ["dnd5e", "cyno"])
def test_a_way_round_a_wall_goes_by_another_floor_and_by_its_doors(rules):
    (up, top), (down, other_top) = stairs("west", box(3, 0)), stairs("east", box(5, 0))
    hall = floor("Hall", 0, tokens=[ASH, ORC], walls=[Wall((4.5, 0), (4.5, 7))], landings=[up, down])
    upper = floor("Upper", 2, walls=[Wall((4, 0), (4, 7), "door")], landings=[top, other_top])
    path = measure(building(hall, upper), "Ash", "Orc", rules)["path"]
    assert [one["to"]["floor"] for one in path["stairs"]] == ["Upper", "Hall"]
    assert [one["floor"] for one in path["doors"]] == ["Upper"]


@pytest.mark.parametrize("rules", ["dnd5e", "cyno"])
def test_secret_stairs_are_not_taken_but_are_named(rules):
    answer = measure(house([ASH], [ORC], ends=stairs("main", box(4, 0), secret=True)), "Ash", "Orc", rules)
    assert answer["path"] is None
    assert answer["verdict"] == "Ash cannot get to Orc without finding the secret stairs at E1."


@pytest.mark.parametrize("rules", ["dnd5e", "cyno"])
def test_an_enemy_at_the_head_of_the_stairs_holds_them(rules):
    scene = house([ASH], [standing("Orc", 4, 0, "hostile")])
    assert measure(scene, "Ash", "Upper/H1", rules)["verdict"].endswith("others block the way.")


@pytest.mark.parametrize("rules", ["dnd5e", "cyno"])
def test_only_a_flier_goes_to_open_air(rules):
    bat = standing("Bat", 1, 5, elevation=1)
    scene = house([ASH, bat], areas=[air(0, 4, 3, 3)])
    assert measure(scene, "Ash", "Upper/B6", rules)["path"] is None
    assert [one["kind"] for one in measure(scene, "Bat", "Upper/B6", rules)["path"]["stairs"]] == ["flight"]


@pytest.mark.parametrize("rules", ["dnd5e", "cyno"])
def test_one_stands_on_stairs_that_lie_in_open_air_and_sees_past_them(rules):
    scene = house([standing("Ash", 4, 0, "friendly")], [ORC], areas=[air(3.6, 0, 1.7, 1.4)])
    there = measure(scene, "Ash", "Upper/E1", rules)
    assert there["path"]["cells"] == [[4, 0], [4, 0]]
    assert measure(scene, "Ash", "Orc", rules)["path"]
    assert measure(scene, "Upper/E1", "Ash", "dnd5e")["sight"] == "clear"


@pytest.mark.parametrize("rules", ["dnd5e", "cyno"])
@pytest.mark.parametrize(("gap", "has_stairs", "jumps"), [(2, True, True), (5, True, False), (2, False, False)])
def test_a_path_jumps_only_to_stairs_that_no_others_lead_to(rules, gap, has_stairs, jumps):
    (foot, head), (ladder, top) = stairs("main", box(0, 0)), stairs("ladder", box(8, 0))
    roofs = floor("Roofs", 2, landings=[head, *[ladder] * has_stairs], areas=[air(2, 0, gap, 7)])
    scene = building(floor("Street", 0, landings=[foot]), roofs, floor("Tower", 4, landings=[top] * has_stairs))
    fight = converter.Encounter(scene, rules, tokens=["Ash@Roofs/B1"])
    answer = fight.measure("Ash", "Roofs/I1")
    assert bool(answer["path"]) == jumps
    assert max(column for column, _, _ in fight.token("Ash").reach) == 1
    if jumps:
        assert [(one["from"]["cell"], one["to"]["cell"]) for one in answer["path"]["jumps"]] == [([1, 0], [4, 0])]
        assert answer["verdict"].endswith("by a jump at Roofs/B1.")


@needs_corpus
@pytest.mark.parametrize("rules", [*GRID_GAMES, "cyno"])
def test_the_real_inn(rules):
    fight = converter.Encounter(converter.read(CORPUS / "foundry/v14-inn-levels.json"), rules, tokens=["Ash@1lvl/H28"])
    for roof in ("A25", "B4", "AA16"):
        assert [one["to"]["floor"] for one in fight.measure("Ash", f"3lvl/{roof}")["path"]["stairs"]] == [
            "2lvl",
            "3lvl",
        ]
    assert fight.measure("Ash", "2lvl/E13")["path"] is None


@pytest.mark.parametrize("rules", [*GRID_GAMES, "cyno"])
def test_nobody_fights_through_a_floor(rules):
    pike = standing(
        "Ash", 7, 0, "friendly", size=2, stats={"reach_ft": 20} if rules in ("dnd5e", "pf1e", "pf2e") else {}
    )
    scene = building(floor("Hall", 0, tokens=[pike]), floor("Upper", 1, tokens=[ORC]))
    (target,) = converter.Encounter(scene, rules).token("Ash").targets
    assert (target.floor, target.engaged, target.reachable, target.sight) == ("Upper", False, False, "none")
    assert not (target.details.get("in_reach") or target.details.get("weapons"))


def test_range_is_the_slant_distance_from_either_end():
    scene = house([ASH], [ORC], height=6)
    up, down = measure(scene, "Ash", "Orc", "pf2e"), measure(scene, "Orc", "Ash", "pf2e")
    assert (up["distance"], up["slant_distance"], up["height_difference"]) == (25, 40, 30)
    assert (down["slant_distance"], down["height_difference"], down["floor"]) == (40, -30, "Hall")


def test_leaving_by_the_stairs_provokes():
    scene = house([standing("Ash", 4, 0, "friendly"), standing("Orc", 5, 0, "hostile")])
    path = measure(scene, "Ash", "Upper/E1")["path"]
    assert path["opportunity_attacks"] == [{"name": "Orc", "at": [4, 0], "floor": "Hall"}]


@pytest.mark.parametrize("rules", ["dnd5e", "cyno"])
def test_a_way_can_be_asked_to_go_by_another_floor(rules):
    path = measure(house([ASH]), "Ash", "F3", rules, via=["Upper/G1"])["path"]
    assert [one["to"]["floor"] for one in path["stairs"]] == ["Upper", "Hall"]


@pytest.mark.parametrize("rules", ["dnd5e", "cyno"])
def test_the_nearest_clear_shot_may_be_upstairs(rules):
    shot = measure(house([ASH], [ORC]), "Ash", "Orc", rules)["clear_shot"]
    assert (shot["floor"], shot["cell"]) == ("Upper", [4, 0])


def test_a_token_is_taken_to_another_floor_and_back():
    fight = converter.Encounter(house([ASH], [ORC]), "dnd5e")
    before = board_to_json(fight.board())
    fight.move_token("Orc", "D1")
    assert fight.token("Ash").targets[0].engaged
    fight.move_token("Ash", "Upper/A1")
    fresh = converter.annotate(house([ASH], [ORC]), "dnd5e", tokens=["Orc@D1", "Ash@Upper/A1"])
    assert board_to_json(fight.board()) == board_to_json(fresh)
    assert [[one.token.name for one in board.tokens] for board in fresh.every_floor] == [["Orc"], ["Ash"]]
    assert fight.undo()
    assert fight.undo()
    assert board_to_json(fight.board()) == before


def test_namesakes_on_one_cell_are_told_apart_by_their_floors():
    fight = converter.Encounter(house([ORC], [ORC._replace(id="other")]), "dnd5e")
    with pytest.raises(InputError, match=r"Orc@Hall/H1 \(Orc\) and Orc@Upper/H1"):
        fight.token("orc")
    assert fight.token("Orc@Upper/H1").token.id == "other"


def test_a_floor_that_the_map_lacks_is_named():
    with pytest.raises(InputError, match=r"has no floor 'Uper'.*Upper"):
        measure(house([ASH]), "Ash", "Uper/A1")


def test_a_door_is_opened_on_its_own_floor():
    fight = converter.Encounter(house([ASH], [ORC], walls=[Wall((6, 0), (6, 7), "door")]), "dnd5e")
    assert not fight.token("Ash").targets[0].reachable
    fight.set_door("Upper/G1", "open")
    assert fight.token("Ash").targets[0].reachable


def test_stairs_in_rock_lead_nobody_anywhere():
    scene = house([ASH], areas=[Area("obstacle", box(3, 0, 3, 2))])
    assert measure(scene, "Ash", "Upper/A5")["path"] is None
