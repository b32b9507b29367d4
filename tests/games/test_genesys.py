import pytest

from tests.support import board_of, figure, patch, plan, reach, target, token


def attack(distance, walls=(), areas=(), **stats):
    board = board_of(plan(20, 3, walls, [figure("A", 0, 1, stats=stats), figure("B", distance, 1)], areas))
    return target(board, "A", "B")


@pytest.mark.parametrize(
    ("distance", "band", "kind", "difficulty"),
    [
        (1, "engaged", "melee", 2),
        (2, "short", "ranged", 1),
        (3, "medium", "ranged", 2),
        (8, "medium", "ranged", 2),
        (9, "long", "ranged", 3),
        (14, "long", "ranged", 3),
        (15, "extreme", "ranged", 4),
    ],
)
def test_each_band_has_its_attack(distance, band, kind, difficulty):
    found = attack(distance)
    assert found["band"] == band
    assert found["attack"] == {"kind": kind, "possible": True, "difficulty": difficulty, "setback": 0}


def test_cover_adds_a_setback_die():
    found = attack(5, areas=[patch("obstacle", 2, 1)])
    assert found["summary"] == "Medium range, 5 spaces, in cover: 2 difficulty dice and 1 setback"


@pytest.mark.parametrize(
    "stats", [{"agility": 3, "ranged": 2}, {"agility": 2, "ranged": 3}, {"characteristic": 3, "skill": 2}]
)
def test_three_and_two_give_two_proficiency_dice_and_one_ability_die(stats):
    dice = attack(5, **stats)["attack"]
    assert (dice["proficiency"], dice["ability"]) == (2, 1)


def test_melee_uses_brawn():
    dice = attack(1, brawn=4, melee=1, agility=1, ranged=5)["attack"]
    assert (dice["proficiency"], dice["ability"]) == (1, 3)


def test_a_neighbour_behind_a_window_is_shot_at_as_at_short_range():
    found = attack(1, [{"points": [[1, 0], [1, 3]], "kind": "window"}])
    assert (found["band"], found["engaged"]) == ("engaged", False)
    assert (found["attack"]["kind"], found["attack"]["difficulty"]) == ("ranged", 1)


def test_no_attack_goes_through_a_wall_or_past_the_weapons_band():
    assert attack(5, [[[3, 0], [3, 3]]])["attack"]["reason"] == "out-of-sight"
    assert attack(3, weapons=["Pistol"])["attack"]["reason"] == "out-of-range"
    assert attack(8, weapons="pistol, sniper rifle")["attack"]["possible"]
    assert not attack(15, weapon_range="long")["attack"]["possible"]


def test_the_second_manoeuvre_doubles_reach():
    source = plan(14, 1, figures=[figure("A", 0, 0, stats={"agility": 3})])
    assert max(reach(board_of(source), "A")) == (5, 0)
    doubled = board_of(source, options={"second-maneuver": "yes"})
    assert max(reach(doubled, "A")) == (10, 0)
    assert doubled["rules"]["options"]["second-manoeuvre"] is True


def test_squeezes_are_listed_but_never_routed():
    rocks = [patch("obstacle", 1, 0), patch("obstacle", 0, 1)]
    board = board_of(plan(2, 2, [], [figure("A", 0, 0)], rocks))
    assert board["squeezes"] == [{"a": [0, 0], "b": [1, 1], "check": "Coordination"}]
    assert token(board, "A")["reach"] == []
    assert board_of(plan(2, 2, [[[2, 0], [0, 2]]], [], rocks))["squeezes"] == []


@pytest.mark.parametrize(("height", "sight"), [(5, "clear"), (15, "none")])
def test_with_elevation_what_is_lower_does_not_block(height, sight):
    people = [figure("A", 0, 1, elevation=10), figure("Middle", 2, 1), figure("B", 6, 1)]
    source = plan(7, 3, [{"points": [[4, 0], [4, 3]], "height": height}], people)
    assert target(board_of(source, options={"heights": False}), "A", "B")["sight"] == "none"
    board = board_of(source, options={"elevation": True, "heights": False})
    assert (target(board, "A", "B")["sight"], target(board, "B", "A")["sight"]) == (sight, "none")


def test_creatures_block_sight_only_by_option():
    source = plan(5, 3, figures=[figure("A", 0, 1), figure("Middle", 2, 1), figure("B", 4, 1)])
    assert target(board_of(source, options={"creatures-block": False}), "A", "B")["sight"] == "clear"


@pytest.mark.parametrize(
    "weapons", [["sword"], ["Great Axe", "spear"], "Daggers, club", {"name": "tusk", "kind": "melee"}]
)
def test_melee_weapons_alone_give_no_ranged_attack(weapons):
    found = attack(2, weapons=weapons)
    assert found["attack"] == {"kind": "ranged", "possible": False, "reason": "melee-only"}
    assert found["summary"].endswith("no ranged weapon") and attack(1, weapons=weapons)["attack"]["possible"]


@pytest.mark.parametrize(
    ("weapon", "farthest"),
    [
        ("sling", 2),
        ("bow", 8),
        ("Crossbow", 8),
        ("blaster", 8),
        ("long bow", 14),
        ({"name": "harpoon", "kind": "ranged", "band": "Long"}, 14),
        ({"name": "bow", "band": "short"}, 2),
    ],
)
def test_an_everyday_or_a_described_weapon_reaches_its_band(weapon, farthest):
    attacks = [attack(distance, weapons=["sword", weapon])["attack"] for distance in (farthest, farthest + 1)]
    assert [one.get("reason") for one in attacks] == [None, "out-of-range"]


def test_an_unknown_weapon_is_a_warning_that_says_how_to_describe_it():
    board = board_of(plan(20, 1, [], [figure("A", 0, 0, stats={"weapons": ["sword", "rifel"]}), figure("B", 19, 0)]))
    (message,) = (one["message"] for one in board["warnings"] if one["code"] == "weapon-unknown")
    assert "'rifel'" in message and "write rifle" in message and "kind: ranged, band: short" in message
    assert target(board, "A", "B")["attack"]["possible"]
