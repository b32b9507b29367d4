import pytest

from tests.support import board_of, figure, foundry, measured, patch, plan, reach, target, token

DICE = {"dexterity": "d10", "insight": "d6", "might": "d8", "willpower": "d12"}


def fabula(*arguments, **options):
    return board_of(plan(*arguments), "fabula", options=options)


def against(distance, walls=(), elevation=0, side="hostile", **stats):
    people = [
        figure("A", 0, 1, "friendly", stats=DICE | stats),
        figure("B", distance, 1, side, elevation=elevation * 5),
    ]
    return target(fabula(30, 3, walls, people), "A", "B")


@pytest.mark.parametrize(
    ("weapon", "least", "most"),
    [
        ("arcane", 1, 1),
        ("bow", 5, 20),
        ("brawling", 1, 1),
        ("dagger", 1, 1),
        ("firearm", 3, 14),
        ("flail", 1, 2),
        ("heavy", 1, 1),
        ("spear", 1, 2),
        ("sword", 1, 1),
        ("thrown", 1, 8),
    ],
)
def test_each_weapons_range(weapon, least, most):
    for distance in {least - 1, least, most, most + 1} - {0}:
        assert (weapon in against(distance)["weapons"]) == (least <= distance <= most)


def test_height_is_a_separate_limit():
    assert against(1, elevation=2)["weapons"] == ["spear", "thrown"]
    assert against(5, elevation=4)["weapons"] == ["bow", "firearm", "thrown"]
    assert (against(5, elevation=5)["weapons"], against(5, elevation=5)["distance"]) == ([], 5)


def test_attacks_need_sight_and_melee_needs_an_open_way():
    assert against(5, [[[3, 0], [3, 3]]], classes="elementalist")["summary"].endswith("nothing reaches")
    window = [{"points": [[1, 0], [1, 3]], "kind": "window"}]
    assert against(1, window)["weapons"] == against(2, window)["weapons"] == ["thrown"]


@pytest.mark.parametrize(
    ("class_name", "power", "most"),
    [
        ("arcanist", "arcana", 24),
        ("chimerist", "chimerist-spells", 12),
        ("elementalist", "elementalist-spells", 12),
        ("entropist", "entropist-spells", 12),
        ("fury", "provoke", 12),
        ("orator", "words-of-ruin", 12),
        ("pathfinder", "beast-bond", 6),
        ("rogue", "soul-steal", 6),
        ("sharpshooter", "crossfire", 20),
        ("spiritist", "spiritist-spells", 12),
        ("warlord", "rout", 12),
    ],
)
def test_each_class_powers_range(class_name, power, most):
    assert power in against(most, classes=[class_name])["powers"]
    assert power not in against(most + 1, classes=[class_name])["powers"]


def test_battlefield_awakening_reaches_everywhere():
    assert against(29, [[[3, 0], [3, 3]]], classes="Warlord")["powers"] == ["battlefield-awakening"]


def test_each_arcane_weapon_lengthens_spells_and_each_dagger_a_move():
    assert against(14, classes="spiritist, fury", weapons=["arcane", "arcane"])["powers"] == ["spiritist-spells"]
    rogue = token(fabula(20, 1, [], [figure("A", 0, 0, stats={"weapons": ["dagger", "dagger"]})]), "A")
    assert (rogue["allowance"], rogue["dash"]["squares"], rogue["dash"]["cells"][-1]) == (10, 6, [6, 0])


def test_a_spread_holds_between_every_pair_of_targets(tmp_path):
    caster = figure("A", 0, 4, stats=DICE | {"classes": ["chimerist", "elementalist"], "weapons": ["bow"]})
    source = plan(12, 9, [], [caster, figure("B", 6, 4), figure("C", 6, 0), figure("D", 6, 8)])
    two, three = (
        measured(tmp_path, source, "A", "B", *also, "--rules", "fabula")["together"]
        for also in (["--also", "C"], ["--also", "C", "--also", "D"])
    )
    assert (two["spread"], two["weapons"], two["powers"]) == (4, ["bow"], ["chimerist-spells", "elementalist-spells"])
    assert (three["spread"], three["weapons"], three["powers"]) == (8, [], ["chimerist-spells"])


def test_after_effects():
    assert against(1, weapons="heavy")["pushed_to"] == [[1, 0], [2, 1], [1, 2]]
    assert against(2, weapons="flail")["pulled_to"] == [[1, 1]]
    assert against(1, weapons="brawling")["swap"]
    assert against(2, weapons="sword")["after_step"]
    assert "after_step" not in against(3, weapons="sword")
    assert against(3, weapons="sword, dagger")["after_step"]


def test_push_and_pull_forces_one_square_into_any_free_cell():
    board = fabula(3, 2, [[[2, 0], [2, 1]]], [figure("A", 1, 0), figure("B", 0, 0)], [patch("difficult", 1, 0)])
    assert token(board, "A")["forced_to"] == [[1, 1]]


def test_guard_potions_shards_and_protect():
    assert against(1, side="friendly")["actions"] == ["guard", "potion", "shard"]
    assert against(2, side="friendly")["actions"] == ["shard"]
    assert against(2, side="friendly", shield=True)["actions"] == ["guard", "shard"]
    assert against(9, side="friendly", classes="guardian")["powers"] == ["protect"]
    assert against(10, side="friendly", classes="guardian")["powers"] == []


def test_enemy_attacks_default_to_one_and_ten():
    people = [figure("Foe", 0, 0, "hostile"), *(figure(f"At {n}", n, 0, "friendly") for n in (1, 10, 11))]
    found = [entry["enemy_attacks"] for entry in token(fabula(12, 1, [], people), "Foe")["targets"]]
    assert found == [["enemy-melee", "enemy-ranged"], ["enemy-ranged"], []]


@pytest.mark.parametrize(("drop", "damage"), [(2, None), (3, "minor"), (5, "minor"), (6, "heavy"), (9, "massive")])
def test_falls_are_marked(drop, damage, tmp_path):
    source = (2, 1, [], [figure("A", 0, 0)], [patch("open", 0, 0, elevation=drop * 5)])
    assert token(fabula(*source), "A")["falls"] == ([{"cell": [1, 0], "damage": damage}] if damage else [])
    falls = measured(tmp_path, plan(*source), "A", "B1", "--rules", "fabula")["path"]["falls"]
    assert [(fall["drop"], fall["damage"]) for fall in falls] == ([(drop, damage)] if damage else [])


def test_fliers_and_mounts():
    areas = [
        patch("difficult", 0, 0),
        patch("impassable", 2, 0),
        patch("open", 4, 0, elevation=50),
        patch("obstacle", 6, 0),
    ]

    def costs(**stats):
        return reach(fabula(8, 1, [], [figure("A", 0, 0, stats=stats)], areas), "A")

    assert costs() == costs(flying=True, grounded=True) == {(1, 0): 2}
    assert costs(mounted=True) == {(1, 0): 1}
    assert costs(flying=True) == {(column, 0): column for column in range(1, 6)}


@pytest.mark.parametrize(("dexterity", "penalty", "squares"), [(8, -2, 6), (6, 4, 3)])
def test_armour_slows_only_by_option_and_never_below_three(dexterity, penalty, squares):
    source = (12, 1, [], [figure("A", 0, 0, stats={"dexterity": dexterity, "armor_penalty": penalty})])
    assert token(fabula(*source), "A")["allowance"] == dexterity
    assert token(fabula(*source, armour=True), "A")["allowance"] == squares


@pytest.mark.parametrize(
    ("weapon", "walls", "areas", "cost"),
    [
        ("sword", [], [], 6),
        ("spear", [], [], 8),
        ("spear", [[[0, 1], [6, 1]]], [], 5),
        ("sword", [], [patch("difficult", 2, 0)], 6),
    ],
)
def test_threat_areas(weapon, walls, areas, cost):
    people = [figure("A", 0, 0, "friendly"), figure("B", 2, 1, "hostile", stats={"weapons": weapon})]
    assert reach(fabula(6, 2, walls, people, areas, **{"threat-area": True}), "A")[5, 0] == cost


@pytest.mark.parametrize(
    ("high", "low", "is_seen"), [(2, 4, False), (2, 5, True), (1, 6, False), (1, 7, True), (0, 11, False)]
)
def test_sight_over_an_edge(high, low, is_seen):
    source = (12, 1, [], [figure("High", high, 0), figure("Low", low, 0)], [patch("open", 0, 0, 3, 1, elevation=15)])
    assert target(fabula(*source), "High", "Low")["sight"] == "clear"
    board = fabula(*source, **{"elevation-sight": True})
    assert (
        (target(board, "High", "Low")["sight"] == "clear")
        == (target(board, "Low", "High")["sight"] == "clear")
        == is_seen
    )
    assert token(board, "High")["sight"][0][low] == ("." if is_seen else "x")


def test_a_creature_blocks_sight_only_with_a_skill():
    people = [figure("A", 0, 0), figure("Wall of a man", 2, 0, stats={"blocks_sight": True}), figure("B", 4, 0)]
    assert target(fabula(5, 1, [], people), "A", "B")["sight"] == "none"


@pytest.mark.parametrize(("name", "cells"), [("individual", 1), ("small", 25), ("large", 400), ("huge", 900)])
def test_ritual_areas(name, cells, tmp_path):
    source = plan(30, 30, [], [figure("A", 0, 0), figure("B", 15, 15), figure("C", 17, 17)])
    area = measured(tmp_path, source, "A", "B", "--area", name, "--rules", "fabula")["area"]
    assert (len(area["cells"]), len(area["caught"])) == (cells, {1: 1, 25: 2, 400: 2, 900: 3}[cells])


@pytest.mark.parametrize(("distance", "units", "elevation"), [(5, "ft", 10), (1.5, "m", 3)])
def test_elevation_is_counted_in_squares(distance, units, elevation):
    scene = foundry(grid={"distance": distance, "units": units}, tokens=[{"name": "A", "elevation": elevation}])
    assert token(board_of(scene, "fabula"), "A")["elevation"] == 2


@pytest.mark.parametrize(
    ("distance", "elevation", "why"),
    [(4, 0, "too close"), (5, 0, None), (16, 0, None), (17, 0, "too far"), (9, 5, "too high"), (9, -5, "too low")],
)
def test_a_bow_says_why_it_misses(distance, elevation, why):
    found = against(distance, elevation=elevation, dexterity="d6", weapons=["bow"])
    assert found["summary"].endswith(f": {why} for bow" if why else ": in range of bow")
    assert found.get("out_of_range") == (why and {"bow": why.replace(" ", "-")})


def test_a_bat_overhead_is_too_far_for_a_potion_and_threatens_nobody():
    assert "potion" not in against(1, elevation=6)["actions"]
    people = [figure("A", 0, 0, "friendly"), figure("Bat", 1, 0, "hostile", elevation=30)]
    assert reach(fabula(4, 1, [], people, **{"threat-area": True}), "A")[3, 0] == 3
