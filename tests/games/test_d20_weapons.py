import numpy as np
import pytest

import converter
from converter.games import BUILT_IN, built_in
from converter.model.board import IN_RANGE
from tests.support import board_of, codes, figure, measured, plan, run, saved, target

D20 = "dnd5e", "pf1e", "pf2e"


def duel(weapons, feet, *others, walls=(), rise=0, **stats):
    people = [
        figure("A", 0, 0, "friendly", stats={"weapons": weapons, **stats}),
        figure("B", feet // 5, 0, "hostile", elevation=rise),
    ]
    return plan(feet // 5 + 2, 2, list(walls), [*people, *others])


def attack(game, *arguments, **more):
    return target(board_of(duel(*arguments, **more), game), "A", "B").get("attack")


@pytest.mark.parametrize(
    ("game", "weapon", "feet", "expected"),
    [
        ("dnd5e", "longbow", 150, "normal"),
        ("dnd5e", "longbow", 155, "long"),
        ("dnd5e", "longbow", 600, "long"),
        ("dnd5e", "longbow", 605, None),
        ("dnd5e", "dagger", 65, None),
        ("dnd5e", {"name": "harpoon", "range": [20, 60]}, 25, "long"),
        ("dnd5e", {"name": "longbow", "range": "20/60 ft"}, 65, None),
        ("dnd5e", {"name": "fire bolt", "range": 120}, 120, "normal"),
        ("dnd5e", {"name": "fire bolt", "range": 120}, 125, None),
        ("pf1e", "composite longbow", 110, 1),
        ("pf1e", "longbow", 110, 2),
        ("pf1e", "hand crossbow", 300, 10),
        ("pf1e", "hand crossbow", 305, None),
        ("pf1e", "dagger", 50, 5),
        ("pf1e", "dagger", 55, None),
        ("pf2e", "dagger", 60, 6),
        ("pf2e", "dagger", 65, None),
        ("pf2e", {"name": "harpoon", "range": [30]}, 65, 3),
        ("pf2e", {"name": "harpoon", "range": [20, 60]}, 65, None),
    ],
)
def test_a_range_includes_its_limit(game, weapon, feet, expected):
    found = attack(game, [weapon], feet)
    assert (found["possible"], found.get("range")) == (expected is not None, expected)


@pytest.mark.parametrize(
    "weapons",
    [
        ["Light Crossbow"],
        ["crossbow, light"],
        "crossbow, light",
        ["light-crossbows"],
        ["+1 light crossbow"],
        ["masterwork Crossbow (light) +2"],
        ["light crossbow (20 bolts)"],
        ["Light Crossbow of Warning"],
        ["composite short bow"],
        ["2 knives", "bow"],
    ],
)
def test_everyday_spellings(weapons):
    board = board_of(duel(weapons, 85), "dnd5e")
    assert target(board, "A", "B")["attack"]["range"] == "long"
    assert "weapon-unknown" not in codes(board)


@pytest.mark.parametrize(
    ("game", "weapons", "feet", "words"),
    [
        ("dnd5e", ["javelin", "longbow"], 100, "longbow at normal range"),
        ("dnd5e", ["bow"], 100, "shortbow at long range, with disadvantage"),
        ("dnd5e", ["longbow"], 5, "longbow at normal range, with disadvantage for the enemy beside it"),
        ("dnd5e", ["longbow", "rapier"], 5, "in melee reach of its rapier"),
        ("dnd5e", ["rapier"], 10, "out of melee reach"),
        ("dnd5e", ["dagger", "sling"], 125, "out of range of its sling"),
        ("pf1e", ["javelin"], 65, "javelin at 3 range increments, -4 to hit"),
        ("pf1e", ["glaive"], 5, "too close for its reach weapon"),
        ("pf2e", ["longbow"], 30, "longbow at 1 range increment, -2 to hit for volley"),
        ("pf2e", ["longbow"], 35, "longbow at 1 range increment, no penalty"),
    ],
)
def test_the_best_attack_in_table_words(game, weapons, feet, words):
    assert target(board_of(duel(weapons, feet), game), "A", "B")["summary"].endswith(f": {words}")


def test_height_counts_and_a_wall_stops_a_shot():
    assert attack("dnd5e", ["dagger"], 20, rise=25)["range"] == "long"
    assert attack("pf2e", ["dagger"], 20, rise=20)["range"] == 3
    assert attack("dnd5e", ["longbow"], 20, walls=[[[2, 0], [2, 2]]])["reason"] == "out-of-sight"


@pytest.mark.parametrize("game", D20)
def test_nothing_is_claimed_of_no_weapon_or_an_unknown_one(game):
    assert attack(game, [], 50) is None
    board = board_of(duel(["rapier", "longbw"], 50), game)
    assert "attack" not in target(board, "A", "B")
    assert "write longbow" in next(one["message"] for one in board["warnings"] if one["code"] == "weapon-unknown")
    assert attack(game, ["tail spike", "shortbow"], 50)["possible"]


@pytest.mark.parametrize(
    ("game", "weapons", "stats", "reached"),
    [
        ("dnd5e", ["glaive"], {}, [5, 10]),
        ("dnd5e", ["glaive"], {"reach_ft": 15}, [5, 10, 15]),
        ("dnd5e", ["longsword", {"name": "tail", "reach": 15}], {}, [5, 10, 15]),
        ("pf2e", ["halberd"], {}, [5, 10]),
        ("pf1e", ["halberd"], {}, [5]),
        ("pf1e", ["glaive"], {}, [10]),
        ("pf1e", ["glaive"], {"reach_ft": 20}, [15, 20]),
        ("pf1e", ["glaive", "gauntlet"], {}, [5, 10]),
        ("pf1e", ["whip"], {}, [5, 10, 15]),
    ],
)
def test_a_reach_weapon_gives_reach(game, weapons, stats, reached):
    others = [figure(f"C{n}", n, 1, "hostile") for n in (1, 2, 3, 4)]
    targets = board_of(duel(weapons, 30, *others, **stats), game)["tokens"][0]["targets"]
    assert [one["distance"] for one in targets if one["in_reach"]] == reached
    assert [one["distance"] for one in targets if one["attack"]["possible"]] == reached


@pytest.mark.parametrize("game", D20)
@pytest.mark.parametrize("weapons", [["glaive"], ["dagger"], ["glaive", {"name": "dart", "range": [5, 15]}]])
def test_the_rings_agree_with_the_attacks(game, weapons, tmp_path):
    cells = [(column, row) for column in range(1, 14) for row in (0, 2)]
    people = [figure("A", 0, 0, stats={"weapons": weapons}), *(figure(str(cell), *cell) for cell in cells)]
    viewer = converter.Encounter(converter.read(saved(tmp_path / "map.json", plan(14, 3, [], people))), game).token("A")
    ringed = np.any([ring.map == IN_RANGE for ring in viewer.rings], axis=0)
    assert [ringed[row, column] for column, row in cells] == [
        one.details["attack"]["possible"] for one in viewer.targets
    ]


@pytest.mark.parametrize("game", BUILT_IN)
def test_the_same_weapons_open_under_every_game(game):
    weapons = ["+1 longbow", {"name": "harpoon", "range": [20, 60]}, {"name": "sling", "band": "short"}, {"reach": 10}]
    assert target(board_of(duel(weapons, 50), game), "A", "B")["summary"]


@pytest.mark.parametrize("wrong", [{"range": [60, 20]}, {"range": 0}, {"range": "far"}, {"range": []}, {"rang": 20}])
def test_a_wrong_range_is_refused_with_an_example(wrong, tmp_path):
    result = run("convert", saved(tmp_path / "map.json", duel([{"name": "harpoon"} | wrong], 50)), "--rules", "dnd5e")
    assert result.exit_code != 0
    assert "range: [20, 60]" in result.stderr


def test_a_house_rule_changes_a_weapon_and_the_increments(tmp_path):
    text = 'extends = "pf2e"\n[ranges]\nincrements = 2\npenalty = -3\n[weapons.sling]\nrange = [10]\n'
    rules = saved(tmp_path / "house.toml", text)
    assert measured(tmp_path, duel(["sling"], 20), "A", "B", "--rules", rules)["attack"]["penalty"] == -3
    assert not measured(tmp_path, duel(["sling"], 25), "A", "B", "--rules", rules)["attack"]["possible"]


@pytest.mark.parametrize("game", D20)
def test_each_everyday_name_stands_for_a_listed_weapon(game):
    table = built_in(game).data["weapons"]
    assert {entry["same_as"] for entry in table.values() if "same_as" in entry} <= set(table)


@pytest.mark.parametrize("game", D20)
def test_a_way_ends_where_a_reach_weapon_first_reaches(game, tmp_path):
    ways = [measured(tmp_path, duel([one], 40), "A", "B", "--rules", game)["path"] for one in ("glaive", "longsword")]
    assert [(way["cost"], way["turns"]) for way in ways] == [(30, 1), (35, 2)]


def test_a_pathfinder_1e_glaive_steps_back_from_a_neighbour(tmp_path):
    source = plan(4, 1, [], [figure("A", 1, 0, stats={"weapons": ["glaive"]}), figure("B", 2, 0, "hostile")])
    assert measured(tmp_path, source, "A", "B", "--rules", "pf1e")["path"]["cells"] == [[1, 0], [0, 0]]


def test_the_cell_for_a_clear_shot_is_in_range(tmp_path):
    answer = measured(tmp_path, duel(["dagger"], 75), "A", "B", "--rules", "dnd5e")
    assert (answer["attack"]["possible"], answer["clear_shot"]["cost"]) == (False, 15)


@pytest.mark.parametrize(
    ("game", "feet", "more", "charges"),
    [
        ("pf1e", 65, {}, True),
        ("pf1e", 70, {}, False),
        ("pf1e", 50, {"walls": [[[4, 0], [4, 1]]]}, False),
        ("pf1e", 50, {"walls": [{"points": [[4, 0], [4, 2]], "cover": True}]}, False),
        ("dnd5e", 50, {}, False),
    ],
)
def test_pathfinder_1e_charges_in_a_free_straight_line(game, feet, more, charges, tmp_path):
    verdict = measured(tmp_path, duel(["longsword"], feet, **more), "A", "B", "--rules", game)["verdict"]
    assert ("charge" in verdict) == charges


def house_rules(folder, text):
    return saved(folder / "house.toml", f'extends = "dnd5e"\n{text}')


@pytest.mark.parametrize(
    ("entries", "weapon", "band"),
    [
        ("zap = { range = 80 }", "zap", "normal"),
        ('zap = { range = "30/120 ft" }', "zap", "long"),
        ('Zap = { range = ["30 ft", "120 feet"] }', "zap", "long"),
        ('zap = { same_as = "Hand Crossbow" }', "hand crossbow", "long"),
        ('zap = { same_as = "bow" }', "shortbow", "normal"),
        ('zap = { same_as = "longbow", range = [30, 120] }', "zap", "long"),
        ('zap = { same_as = "dagger" }\nDagger = { range = [50, 100] }', "dagger", "normal"),
    ],
)
def test_a_rule_files_weapon_is_read_as_people_type_it(tmp_path, entries, weapon, band):
    shot = attack(house_rules(tmp_path, f"[weapons]\n{entries}"), ["zap"], 40)
    assert (shot["weapon"], shot["range"]) == (weapon, band)


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ('zap = { same_as = "longbo" }', "did you mean 'longbow'"),
        ('zap = { same_as = "zip" }\nzip = { same_as = "zap" }', "not another weapon with figures"),
        ("zap = { range = [320, 80] }", "a shorter and a longer"),
        ('zap = { kind = "ranged" }', "needs a `range`"),
    ],
)
def test_a_weapon_that_cannot_be_meant_is_refused_at_its_line(tmp_path, entries, cause):
    with pytest.raises(converter.InputError, match=f"line 3, weapons.zap: .*{cause}"):
        attack(house_rules(tmp_path, f"[weapons]\n{entries}"), ["zap"], 40)


def test_the_ring_of_a_reach_weapon_agrees_with_its_attacks_where_diagonals_count_double(tmp_path):
    rules = house_rules(tmp_path, '[distance]\ndiagonals = [2]\n[weapons]\nzap = { reach = "10 ft" }')
    people = [figure("A", 0, 0, "friendly", stats={"weapons": ["zap"]}), figure("B", 2, 2, "hostile")]
    scene = converter.read(saved(tmp_path / "map.json", plan(4, 4, [], people)))
    lancer = converter.annotate(scene, rules).tokens[0]
    assert not lancer.targets[0].details["in_reach"]
    assert lancer.rings[0].map[0, 2] == IN_RANGE != lancer.rings[0].map[2, 2]
