"""Sight, light and areas between floors, on buildings small enough to work out by hand."""

from dataclasses import replace

import pytest

import converter
from converter.engine import light
from converter.model.board import BRIGHT, DARK, DIM
from converter.model.lighting import Light
from converter.model.scene import Area, Landing, Wall
from tests.reference.buildings import air, box, building, floor, standing

GAMES = ["genesys", "13th-age", "fabula", "dnd5e", "pf1e", "pf2e", "cyno"]
TORCH = Light(bright=4, dim=8)


def hall(below=(), above=(), ash=1, archer=6, height=2, **upstairs):
    """A gallery from x = 6 eastwards. The line from Ash's head to the archer's passes its level at x = 3.5."""
    upstairs = {"areas": [air(0, 0, 6, 3)], "tokens": [standing("Archer", archer, 1, "hostile")]} | upstairs
    return building(
        floor("Hall", 0, 12, 3, walls=below, tokens=[standing("Ash", ash, 1, "friendly")]),
        floor("Gallery", height, 12, 3, walls=above, **upstairs),
    )


def changed(scene, **changes):
    """With its opening floor's first token changed."""
    return replace(scene, tokens=(scene.tokens[0]._replace(**changes), *scene.tokens[1:]))


def across(x, **more):
    return Wall((x, 0), (x, 3), **more)


def asked(scene, start="Ash", end="Archer", rules="dnd5e", **more):
    return converter.Encounter(scene, rules).measure(start, end, **more)


def sights(scene, rules="dnd5e"):
    return asked(scene, rules=rules)["sight"], asked(scene, "Archer", "Ash", rules)["sight"]


def in_the_way(scene):
    return [(one["kind"], one["cell"]) for one in asked(scene)["in_the_way"]]


@pytest.mark.parametrize("rules", GAMES)
def test_the_edge_of_a_gallery_is_seen_from_the_hall_but_not_from_beneath(rules):
    assert sights(hall(), rules) == ("clear", "clear")
    assert sights(hall(ash=8), rules) == ("none", "none")


def test_the_floor_is_named_where_the_line_meets_it():
    assert in_the_way(hall(ash=8)) == [("floor", "Gallery/H2")]
    assert in_the_way(hall(areas=[])) == [("floor", "Gallery/D2")]
    assert asked(hall(ash=8))["degree"] == "total"


def test_a_line_that_only_touches_the_edge_is_stopped():
    """From x = 1.5 to 6.5 under a floor 20 ft up, it passes the level at x = 5."""
    assert sights(hall(height=4, areas=[air(0, 0, 5, 3)])) == ("none", "none")
    assert sights(hall(height=4, areas=[air(0, 0, 5.01, 3)])) == ("clear", "clear")


def test_a_wall_counts_only_within_its_own_storey():
    assert in_the_way(hall(below=[across(4), across(3), across(2)])) == [("wall", "C2")]
    assert in_the_way(hall(above=[across(5, kind="door")])) == [("door", "Gallery/F2")]
    assert sights(hall(below=[across(4)], above=[across(3)])) == ("clear", "clear")


def test_a_railing_hides_only_one_who_stands_back_from_it():
    assert sights(hall(above=[across(6, top=0.6)])) == ("clear", "clear")
    assert in_the_way(hall(above=[across(6, top=0.6)], archer=9)) == [("low-wall", "Gallery/G2")]


def test_each_floor_lets_a_line_through_one_limited_wall():
    one, two = (across(x, sight="limited") for x in (2, 3))
    assert sights(hall(below=[one], above=[across(5, sight="limited")])) == ("clear", "clear")
    assert sights(hall(below=[one, two])) == ("none", "none")


def test_a_proximity_window_is_seen_through_only_by_one_who_is_near_it():
    assert sights(hall(above=[across(6, sight="proximity", threshold=2)])) == ("none", "clear")


def test_a_giant_or_a_flier_does_not_look_through_the_ceiling():
    for change in ({"height": 5}, {"elevation": 5}):
        assert sights(changed(hall(ash=8), **change)) == ("none", "none")


def test_a_large_token_is_as_tall_on_a_floor_with_no_heights():
    scene = changed(hall(below=[across(3)]), size=2, at=(2, 1))
    assert sights(hall(below=[across(3)])) == ("none", "none")
    assert sights(scene) == ("clear", "clear")


def test_a_floor_between_must_be_open_too_and_floors_at_one_height_see_nothing():
    ground, top = hall(height=4), hall(height=4).other_floors[0]
    ground = replace(ground, other_floors=())
    assert sights(building(ground, floor("Loft", 2, 12, 3, areas=[air(0, 0, 6, 3)]), top)) == ("clear", "clear")
    assert in_the_way(building(ground, floor("Loft", 2, 12, 3), top)) == [("floor", "Loft/C2")]
    assert sights(hall(height=0)) == ("none", "none")


def test_a_cyno_figure_must_face_the_gallery():
    assert asked(changed(hall(), facing=90), rules="cyno")["sight"] == "clear"
    assert asked(changed(hall(), facing=270), rules="cyno")["sight"] == "none"


def lit(scene, name):
    return converter.annotate(scene, "dnd5e", maps=()).on_floor(name).light[1].tolist()


def test_a_chandelier_lights_the_gallery_at_the_slant_distance_and_not_the_cellar():
    """The gallery is 3 cells up, so radii of 5 and 7 reach 4 and 6.3 cells across."""
    lamp = Light((2.5, 1.5), 5, 7)
    scene = building(
        floor("Hall", 0, 12, 3, ambient="dark", lights=[lamp]),
        floor("Gallery", 3, 12, 3, ambient="dark", areas=[air(0, 0, 7, 3)]),
        floor("Cellar", -2, 12, 3, ambient="dark"),
    )
    assert lit(scene, "Gallery") == [BRIGHT] * 7 + [DIM] * 2 + [DARK] * 3
    assert lit(scene, "Cellar") == [DARK] * 12


def test_light_from_another_floor_outlasts_a_token_s_move_and_follows_a_door(monkeypatch):
    scene = hall(below=[across(3, kind="door")], ambient="dark")
    fight = converter.Encounter(replace(scene, lights=(Light((1.5, 1.5), 9, 9),)), "dnd5e")

    def on_the_archer():
        return fight.board().floors[0].light[1, 6]

    assert on_the_archer() == DARK
    fight.set_door((3, 1.5), "open")
    assert on_the_archer() == BRIGHT
    monkeypatch.delattr(light._Surroundings, "_levels_from_another_floor")
    fight.move_token("Ash", "A1")
    assert on_the_archer() == BRIGHT


def test_a_lamp_that_is_on_both_floors_does_not_shine_round_its_own_wall():
    lamp = Light((1.5, 1.5), 9, 9, id="lamp")
    for upper, expected in ((lamp, DARK), (lamp._replace(id="another"), BRIGHT)):
        scene = replace(hall(above=[across(2)], ambient="dark", lights=[upper]), lights=(lamp,))
        assert lit(scene, "Gallery")[6] == expected


def test_a_target_upstairs_is_in_the_light_of_its_own_floor():
    def seen(**ash):
        answer = asked(changed(hall(ambient="dark"), **ash))
        return answer["light"], answer["perceived"]

    assert converter.annotate(hall(ambient="dark")).light is None
    assert seen() == ("dark", "unseen")
    assert seen(light=TORCH) == ("dim", "dimly")
    assert seen(stats={"darkvision": 25}) == ("dark", "dimly")


def test_darkvision_goes_by_the_slant_distance():
    scene = changed(hall(ash=2, height=6, ambient="dark"), stats={"darkvision": 25})
    answer = asked(scene)
    assert (answer["sight"], answer["distance"], answer["perceived"]) == ("clear", 20, "unseen")


def test_a_clear_shot_is_from_where_the_shooter_s_own_torch_reaches_the_gallery():
    """The archer is 2 cells up, so a torch of 3.3 cells must be within 2.6 of it."""
    scene = changed(hall(ambient="dark"), light=Light(dim=3.3))
    assert asked(scene, rules="cyno")["clear_shot"]["cell"] == [4, 1]


def test_a_torch_is_carried_upstairs_for_a_clear_shot():
    scene = hall(ambient="dark", areas=[], landings=[Landing("up", box(11, 1))], archer=2)
    scene = changed(replace(scene, landings=(Landing("down", box(11, 1), leads_to=("up",)),)), light=Light(dim=3.3))
    shot = asked(scene, rules="cyno")["clear_shot"]
    assert (shot["floor"], shot["cell"][0]) == ("Gallery", 5)


def caught(area):
    return [one["name"] for one in area["caught"]]


@pytest.mark.parametrize("rules", GAMES)
@pytest.mark.parametrize("shape", ["burst:4 cells", "cube:3 cells", "cone:8 cells", "line:8 cells"])
def test_an_area_from_the_gallery_lies_in_the_hall(rules, shape):
    scene = hall(tokens=[standing("Archer", 6, 1, "hostile"), standing("Bat", 2, 1, "friendly")])
    answer = asked(scene, "Archer", "Ash", rules, area=shape)
    assert (caught(answer["area"]), answer["area"]["floor"]) == (["Ash"], "Hall")
    assert "no_line_from" not in answer["area"]
    assert ", on Hall, catches Ash" in answer["verdict"]


@pytest.mark.parametrize("rules", GAMES)
def test_an_area_does_not_go_through_a_floor(rules):
    solid = hall(areas=[], archer=3)
    assert asked(solid, "Archer", "Ash", rules, area="burst:4 cells")["area"]["no_line_from"] == "Archer"
    cone = asked(solid, "Archer", "Ash", rules, area="cone:8 cells")["area"]
    assert (caught(cone), cone["cells"], cone["misses"]) == ([], [], "Ash")
    assert "Archer" not in caught(asked(solid, "Ash", "D2", rules, area="burst:4 cells")["area"])


def test_a_cone_from_the_gallery_passes_over_a_wall_of_the_hall_and_counts_the_drop():
    assert caught(asked(hall(below=[across(5)]), "Archer", "Ash", area="cone:30ft")["area"]) == ["Ash"]
    assert caught(asked(hall(height=8), "Archer", "Ash", area="cone:30ft")["area"]) == []


def test_a_named_area_on_another_floor_needs_a_line_too():
    assert "no_line_from" not in asked(hall(), rules="fabula", area="small")["area"]
    assert asked(hall(areas=[Area("open", box(0, 0))]), rules="fabula", area="small")["area"]["no_line_from"] == "Ash"
