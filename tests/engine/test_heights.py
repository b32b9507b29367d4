"""Height, case by case. An inch is a cell of 5 ft, and heights are in feet."""

import json

import pytest

import converter
from converter.engine.sight.grid import GridSight
from converter.games import BUILT_IN
from tests.random_maps import cluttered, hilly
from tests.support import (
    board_of,
    codes,
    figure,
    foundry,
    measured,
    patch,
    plan,
    reach,
    run,
    saved,
    scene_of,
    target,
    token,
)

GRID_GAMES = [name for name in BUILT_IN if name != "cyno"]
FLAT = {"heights": False}


def across(x, **more):
    return {"points": [[x, 0], [x, 3]], **more}


def duel(walls=(), areas=(), a=1, b=6, first=None, second=None, others=()):
    """A and B on the middle row of three."""
    people = [figure("A", a, 1, "friendly", **first or {}), figure("B", b, 1, "hostile", **second or {}), *others]
    return plan(13, 3, walls, people, areas)


def raised(column, width, feet):
    return patch("ground", column, 0, width, 3, elevation=feet)


def answer(source, rules="genesys", viewer="A", **setup):
    return target(board_of(source, rules, **setup), viewer, "B" if viewer == "A" else "A")


def told(tmp_path, source, *arguments):
    return run("measure", saved(tmp_path / "map.json", source), *arguments).stdout


# Sight


@pytest.mark.parametrize(
    ("rules", "sight", "degree"),
    [
        ("genesys", "cover", None),
        ("dnd5e", "cover", "half"),
        ("pf1e", "cover", "standard"),
        ("pf2e", "cover", "standard"),
        ("13th-age", "clear", None),
        ("fabula", "clear", None),
    ],
)
@pytest.mark.parametrize("low", [{"height": 3}, {"cover": True}])
def test_a_low_wall_covers_the_one_behind_it_and_hinders_no_view(rules, sight, degree, low):
    board = board_of(duel([across(6, **low)]), rules)
    found = target(board, "A", "B")
    assert (found["sight"], found.get("degree")) == (sight, degree)
    assert ("behind a low wall" in found["summary"]) == (found.get("behind") == "low-wall") == (sight == "cover")
    assert target(board, "B", "A")["sight"] == "clear"
    assert token(board, "A")["sight"][1][5:7] == (".c" if sight == "cover" else "..")
    assert answer(duel([across(6, **low)]), rules, options=FLAT)["sight"] == "none"


def test_a_crate_gives_cover_and_is_named(tmp_path):
    source = duel(areas=[patch("obstacle", 5, 1, cover=True)])
    found = measured(tmp_path, source, "A", "B")
    assert (found["sight"], [one["kind"] for one in found["in_the_way"]]) == ("cover", ["low-obstacle"])
    assert "In the way: a low obstacle at F2." in told(tmp_path, source, "A", "B")
    assert board_of(source)["terrain"][1][5] == "#"


@pytest.mark.parametrize("feet", [10, 8, 12])
@pytest.mark.parametrize("crate", [False, True])
def test_cover_stands_on_its_ground(feet, crate):
    walls, areas = ([], [patch("obstacle", 5, 1, cover=True)]) if crate else ([across(6, cover=True)], [])
    source = duel(walls, [raised(0, 13, feet), *areas])
    assert answer(source)["sight"] == "cover"
    assert [answer(source, "cyno", options={"eye-level": on})["sight"] for on in (False, True)] == ["clear", "cover"]
    assert "wall-buried" not in codes(board_of(source))


def test_cover_that_runs_up_a_hill_is_low_all_the_way():
    people = [figure(name, column, row) for name, column, row in (("A", 1, 0), ("B", 1, 5), ("C", 7, 0), ("D", 7, 5))]
    wall, hill = {"points": [[0, 5], [9, 5]], "cover": True}, patch("ground", 5, 0, 4, 7, elevation=20)
    board = board_of(plan(9, 7, [wall], people, [hill]))
    assert (target(board, "A", "B")["sight"], target(board, "C", "D")["sight"]) == ("cover", "cover")
    assert all(row < 5 for name in "AC" for _, row in reach(board, name))


def test_a_crate_at_the_foot_of_a_cliff_is_no_parapet():
    source = duel(areas=[raised(0, 4, 20), patch("obstacle", 4, 1, cover=True)], a=3, b=12)
    assert answer(source, viewer="B")["sight"] == "clear"


@pytest.mark.parametrize(("column", "sight"), [(4, "clear"), (6, "cover"), (9, "cover"), (11, "none")])
def test_a_ledge_hides_more_the_farther_back_one_stands(column, sight, tmp_path):
    found = measured(tmp_path, duel(areas=[raised(4, 9, 10)], a=0, b=column), "A", "B")
    assert (found["sight"], found.get("behind")) == (sight, None if sight == "clear" else "ledge")
    assert [(one["kind"], one["cell"]) for one in found["in_the_way"]] == [("ledge", "E2")] * (sight != "clear")


@pytest.mark.parametrize("rules", BUILT_IN)
def test_a_plateau_is_a_cliff_that_stops_sight_but_for_fabula(rules, tmp_path):
    words = told(tmp_path, duel(areas=[raised(4, 3, 30)], b=9), "A", "B", "--rules", rules)
    assert ("out of sight behind a cliff" in words) == ("In the way: a cliff at E2." in words) == (rules != "fabula")


def test_nobody_at_the_foot_of_a_cliff_sees_through_it():
    assert answer(duel(areas=[raised(4, 9, 30)], a=3, b=8))["sight"] == "none"


def test_a_creature_blocks_only_from_its_feet_to_its_head():
    def sight(**between):
        return answer(duel(others=[figure("C", 3, 1, **between)]))["sight"]

    assert [sight(), sight(height=6), sight(height=3), sight(elevation=10)] == ["cover", "cover", "clear", "clear"]


def test_the_nearest_clear_shot_can_be_from_higher_ground(tmp_path):
    source = duel([across(6, height=8)], [raised(0, 1, 30)], a=2, b=10)
    assert measured(tmp_path, source, "A", "B")["clear_shot"]["cell"][0] == 0


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("rules", BUILT_IN)
def test_no_height_or_walls_higher_than_anyone_give_the_flat_answers(rules, seed):
    def answers(source, **setup):
        board = board_of(source, rules, **setup)
        return [board[key] for key in ("steps", "edges", "tokens")]

    source = cluttered(seed)
    flat = answers(source, options=FLAT)
    assert answers(source) == flat
    assert answers(source | {"walls": [wall | {"height": 15} for wall in source["walls"]]}) == flat


# Range


@pytest.mark.parametrize(
    ("rules", "flat", "slant"),
    [
        ("genesys", 4, 6),
        ("dnd5e", 20, 30),
        ("13th-age", 20, 40),
        ("pf2e", 20, 40),
        ("fabula", 4, 4),
        ("cyno", 2, 3.606),
    ],
)
def test_height_counts_in_the_slant_distance(rules, flat, slant):
    source = duel(b=5, second={"elevation": 30})
    for viewer in "AB":
        found = answer(source, rules, viewer)
        assert (found["distance"], found["slant_distance"]) == (flat, slant)
    assert answer(source, rules, options=FLAT)["slant_distance"] == flat


@pytest.mark.parametrize("rules", BUILT_IN)
def test_nobody_is_engaged_with_a_bat_overhead(rules):
    def engaged(feet, viewer="A", **setup):
        return answer(duel(b=2, second={"elevation": feet}), rules, viewer, **setup)["engaged"]

    assert [engaged(5), engaged(10), engaged(30), engaged(30, "B")] == [True, False, False, False]
    assert engaged(30, options=FLAT)
    assert not answer(duel(b=2, second={"elevation": 30}), rules)["reachable"]


def test_a_large_token_is_as_high_as_it_is_wide():
    source = plan(6, 3, [], [figure("A", 0, 0, base=3), figure("B", 3, 1, elevation=15)])
    assert (answer(source)["slant_distance"], answer(source)["engaged"]) == (1, True)


def test_the_range_map_follows_the_slant():
    board = board_of(duel(areas=[raised(3, 1, 45)], a=0, b=12))
    assert token(board, "A")["range"][1][:5] == "00132"


@pytest.mark.parametrize(
    ("feet", "reach_ft", "in_reach"), [(5, 5, True), (10, 5, False), (10, 10, True), (15, 10, False)]
)
def test_a_reach_weapon_reaches_up(feet, reach_ft, in_reach):
    source = duel(b=2, first={"stats": {"reach_ft": reach_ft}}, second={"elevation": feet})
    assert answer(source, "dnd5e")["in_reach"] == in_reach


def test_one_who_stands_on_a_platform_and_one_below_are_engaged_with_each_other():
    source = duel([across(2, height=5)], b=2, second={"elevation": 5})
    assert answer(source)["engaged"] and answer(source, viewer="B")["engaged"]


def test_a_burst_goes_over_a_low_wall_and_misses_a_bat(tmp_path):
    source = duel([across(7, cover=True)], others=[figure("Near", 8, 1, "hostile"), figure("Bat", 5, 1, elevation=40)])
    caught = measured(tmp_path, source, "A", "B", "--burst", "15ft", "--rules", "dnd5e")["area"]["caught"]
    assert [one["name"] for one in caught] == ["B", "Near"]


# Movement


@pytest.mark.parametrize(("elevation", "passes"), [(10, True), (0, False), (5, True)])
def test_tokens_on_top_of_a_foundry_wall_see_and_walk_over_it(elevation, passes, tmp_path):
    wall = {"c": [300, 0, 300, 300], "flags": {"wall-height": {"bottom": 0, "top": 10}}}
    tokens = [{"name": name, "x": x, "y": 100, "elevation": elevation} for name, x in (("A", 100), ("B", 400))]
    found = measured(tmp_path, foundry(6, 3, walls=[wall], tokens=tokens), "A", "B", "--rules", "dnd5e")
    assert found["sight"] == {10: "clear", 5: "cover", 0: "none"}[elevation]
    assert (found["path"] is not None, found["reachable"]) == (passes, passes)
    assert ("vaults" in (found["path"] or {})) == (elevation == 5)


@pytest.mark.parametrize("rules", BUILT_IN)
def test_a_wall_overhead_stops_only_those_tall_enough(rules):
    def cost(**first):
        return reach(board_of(duel([across(3, bottom=6, height=200)], a=2, first=first), rules), "A").get((3, 1))

    assert cost() == cost(elevation=200) is not None and cost(height=7) is None
    assert (cost(elevation=10) is None) == (rules != "fabula")  # where a flier pays nothing for height


def test_steps_and_edges_describe_the_ground():
    board = board_of(duel([across(3, bottom=10), across(5, height=3)], first={"elevation": 5}))
    assert [edge["a"][0] for edge in board["edges"]] == [5]
    assert [int(board["steps"][1][2 * column : 2 * column + 2], 16) & 4 for column in (2, 4)] == [4, 0]


def test_a_wall_that_holds_up_a_terrace_hinders_only_those_below():
    board = board_of(duel([across(4, height=5)], [raised(4, 9, 5)], a=3, b=5))
    assert (reach(board, "A")[4, 1], reach(board, "B")[3, 0]) == (2, 2)  # a vault up, and two plain steps down


@pytest.mark.parametrize(
    ("rules", "cost"), [("genesys", 5), ("dnd5e", 25), ("pf1e", 25), ("pf2e", 25), ("13th-age", 15)]
)
@pytest.mark.parametrize(("start", "end", "way"), [(3, 4, "up"), (4, 3, "down")])
def test_a_climb_pays_for_each_cell_after_the_first_and_is_named(rules, cost, start, end, way, tmp_path):
    source, question = duel(areas=[raised(4, 9, 15)], a=start, b=12), ("A", f"{end},1", "--rules", rules)
    path = measured(tmp_path, source, *question)["path"]
    rise = (3 if rules == "genesys" else 15) * (1 if way == "up" else -1)
    assert (path["cost"], path["climbs"]) == (cost, [{"cell": [end, 1], "rise": rise, "kind": "cliff"}])
    assert f" {way} a cliff to " in told(tmp_path, source, *question)
    assert measured(tmp_path, source, *question, "--option", "heights=false")["path"]["cost"] in (1, 5)


def test_a_step_of_one_cell_is_free_and_a_long_climb_takes_several_turns(tmp_path):
    assert reach(board_of(duel(areas=[raised(2, 2, 5)])), "A")[2, 1] == 1
    path = measured(tmp_path, duel(areas=[raised(2, 2, 30)]), "A", "2,1")["path"]
    assert (path["cost"], path["turns"]) == (11, 3)


@pytest.mark.parametrize("flier", [{"elevation": 10}, {"stats": {"flying": True}}])
@pytest.mark.parametrize("rules", GRID_GAMES)
def test_a_flier_pays_for_no_climb_and_crosses_pits(rules, flier):
    areas = [patch("impassable", 2, 0, 1, 3), raised(3, 1, 30), patch("difficult", 4, 0, 1, 3)]
    assert reach(board_of(duel(areas=areas, b=12, first=flier), rules), "A")[5, 1] in (4, 20)


def test_a_flier_passes_over_a_crate_and_a_creature_but_not_a_pillar():
    areas = [patch("obstacle", 2, 0, 1, 3, cover=True), patch("obstacle", 4, 0, 1, 3) | {"height": 20}]
    board = board_of(duel(areas=areas, a=2, b=3, first={"elevation": 10}))
    assert {column for column, _ in reach(board, "A")} == {0, 1, 2, 3} and (3, 1) in reach(board, "A")
    assert "token-on-impassable" not in codes(board)
    findings = converter.Encounter(scene_of(duel(areas=areas, a=2, first={"elevation": 10}))).check()
    assert "token-in-wall" not in [finding.code for finding in findings]


def test_one_can_stand_under_a_bat():
    assert (2, 1) in reach(board_of(duel(b=2, second={"elevation": 30})), "A")


def test_a_flier_comes_down_to_engage(tmp_path):
    source = duel(b=3, second={"elevation": 30})
    found = measured(tmp_path, source, "B", "A", "--rules", "dnd5e")
    assert (found["reachable"], found["path"]["cost"], found["path"]["flight"]) == (True, 25, -25)
    assert not answer(duel(b=3, second={"elevation": 40}), "dnd5e", "B")["reachable"]
    assert "There is no way to engage from the ground." in told(tmp_path, source, "A", "B")


@pytest.mark.parametrize(("feet", "first", "charges"), [(30, {}, False), (5, {}, True), (30, {"elevation": 40}, True)])
def test_no_charge_crosses_a_climb(feet, first, charges):
    found = answer(duel(areas=[raised(4, 3, feet)], b=11, first=first), "13th-age")
    assert ("charge_to" in found, found["double_move"]) == (charges, True)


# What is typed


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("walls: [{points: [[1, 0], [1, 3]], height: -3}]", "line 2, walls[0].height: must be at least 0"),
        ("walls: [{points: [[1, 0], [1, 3]], height: tall}]", "line 2, walls[0].height: 'tall' is not a number"),
        (
            "walls: [{points: [[1, 0], [1, 3]], height: 3, bottom: 8}]",
            "line 2, walls[0].height: the wall's top is below",
        ),
        ("walls: [{points: [[1, 0], [1, 3]], cover: true, kind: window}]", "line 2, walls[0].cover: a window hides"),
        ("walls: [{points: [[1, 0], [1, 3]], cover: half}]", "line 2, walls[0].cover: should be true or false"),
        ("areas: [{kind: open, cover: true, points: [[0, 0], [1, 0], [1, 1]]}]", "line 2, areas[0].cover: only an obs"),
        (
            "areas: [{kind: open, elevation: high, points: [[0, 0], [1, 0], [1, 1]]}]",
            "line 2, areas[0].elevation: 'high'",
        ),
        ("figures: [{name: A, at: [1, 1], height: -6}]", "line 2, figures[0].height: must be above 0"),
    ],
)
def test_a_bad_height_is_an_error_with_its_place(entry, words, tmp_path):
    result = run("convert", saved(tmp_path / "map.yaml", f"table: {{width: 3, height: 3}}\n{entry}"))
    assert result.exit_code == 1 and f"map.yaml: {words}" in result.stderr


def test_a_foundry_wall_that_is_upside_down_is_warned_of_and_stops_everyone(tmp_path):
    def scene(top):
        wall = {"c": [300, 0, 300, 300], "flags": {"wall-height": {"bottom": 10, "top": top}}}
        return foundry(
            6, 3, walls=[wall], tokens=[{"name": name, "x": x, "y": 100} for name, x in (("A", 0), ("B", 400))]
        )

    board = board_of(scene(2))
    assert [one["at"] for one in board["warnings"] if one["code"] == "heights-reversed"] == [[3, 1.5]]
    assert (target(board, "A", "B")["sight"], target(board, "A", "B")["reachable"]) == ("none", False)
    result = run("convert", saved(tmp_path / "scene.json", scene("tall")))
    assert result.exit_code == 1 and "walls[0].flags.wall-height.top" in result.stderr


def test_what_is_under_raised_ground_is_warned_of():
    board = board_of(duel([across(4, height=3, bottom=0)], [raised(0, 13, 10)], first={"elevation": 5}))
    assert {"wall-buried", "token-buried"} <= set(codes(board)) and token(board, "A")["elevation"] == 2


@pytest.mark.parametrize("crate", [False, True])
def test_what_is_typed_on_a_hill_that_would_hide_it_stands_on_the_hill(crate, tmp_path):
    walls, areas = ([], [patch("obstacle", 5, 1, height=3)]) if crate else ([across(6, height=3)], [])
    hill = raised(0, 13, 10)
    source = duel(walls, [hill, *areas])
    assert answer(source)["sight"] == "cover"
    assert "wall-buried" not in codes(board_of(source))
    saved(tmp_path / "map.notes.json", {"walls": walls, "terrain": [hill, *areas]})
    assert measured(tmp_path, duel(), "A", "B")["sight"] == "cover"


def test_a_wall_that_only_runs_into_a_hill_keeps_its_top():
    source = duel([{"points": [[0, 1], [3, 1], [6, 1], [9, 1]], "height": 5}], [raised(4, 9, 10)])
    assert [wall.top for wall in scene_of(source).walls] == [1, 1, 1]


def test_a_wall_under_the_ground_stays_there_in_an_inch_map(tmp_path):
    source = saved(tmp_path / "map.json", duel([across(6, height=3, bottom=0)], [raised(0, 13, 10)]))
    assert scene_of(run("convert", source, "--to", "inch", "-o", "-").stdout).walls[0].top == 0.6


def test_the_notes_add_lower_and_remove_walls(tmp_path):
    source = saved(tmp_path / "map.json", duel([across(3), across(6)]))
    notes = """
walls:
  - {at: [3, 1.5], remove: true}
  - {at: G2, height: 1 m}
  - {points: [[9, 0], [9, 3]], cover: yes}
  - {points: [[11, 0], [11, 3]], kind: door}
terrain: [{cells: A1, cover: true}]
doors: [{at: L2, state: open}]
"""
    assert run("validate", saved(tmp_path / "map.notes.yaml", notes)).exit_code == 0
    board = json.loads(run("convert", source).stdout)
    walls = [(one["a"][0], round(one.get("top", 0), 2), one.get("open", False)) for one in board["scene"]["walls"]]
    assert walls == [(6, 0.66, False), (9, 0.6, False), (11, 0, True)]
    assert (target(board, "A", "B")["sight"], board["terrain"][0][0]) == ("cover", "#")


@pytest.mark.parametrize("to", ["board", "inch", "foundry"])
def test_heights_survive_a_round_trip(to, tmp_path):
    source = duel([across(6, cover=True), across(3, bottom=10, height=20), across(9, cover=True, height=4)])
    written = run("convert", saved(tmp_path / "map.json", source), "--to", to).stdout
    board = board_of(written)
    assert [(wall.get("bottom"), wall["top"]) for wall in board["scene"]["walls"]] == [(None, 0.6), (2, 4), (None, 0.8)]
    assert target(board, "A", "B")["sight"] == "cover"


@pytest.mark.parametrize("seed", range(6))
def test_no_clear_shot_is_ruled_out_unseen(seed, monkeypatch):
    """The search tries only the cells that a look back from the target leaves hopeful."""
    fight = converter.Encounter(scene_of(hilly(seed, figures=5)), ["genesys", "dnd5e"][seed % 2])
    shots = [fight.measure("T0", f"T{number}")["clear_shot"] for number in range(1, 5)]
    monkeypatch.setattr(GridSight, "may_see", lambda self, viewer, target, positions: positions >= 0)
    assert shots == [fight.measure("T0", f"T{number}")["clear_shot"] for number in range(1, 5)]


def test_a_cliff_stops_a_burst(tmp_path):
    source = duel(areas=[raised(7, 1, 30)], others=[figure("Beyond", 8, 1)])
    caught = measured(tmp_path, source, "A", "B", "--burst", "15ft", "--rules", "dnd5e")["area"]["caught"]
    assert [one["name"] for one in caught] == ["B"]


def test_ground_that_rounds_up_lifts_nobody_over_a_wall():
    board = board_of(duel([across(3, height=5)], [raised(0, 13, 3)]))
    assert reach(board, "A")[3, 1] - reach(board, "A")[2, 1] == 2  # a vault
