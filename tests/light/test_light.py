"""Light, darkvision and what each game makes of them, on maps small enough to work out by hand."""

from dataclasses import replace

import pytest

import converter
from converter import limits
from converter.errors import LimitError
from converter.model.lighting import Light, Lighting, LightRegion
from converter.writers.board import board_to_json
from tests.support import board_of, figure, measured, plan, saved, scene_of, target

DOOR = {"kind": "door", "points": [[3, 0], [3, 1]]}


def dark(columns, rows=1, walls=(), figures=(), lights=(), **more):
    return plan(columns, rows, walls, figures, ambient="dark", lights=list(lights), **more)


def lamp(column, row=0, bright=10, dim=20, **more):
    return {"at": [column + 0.5, row + 0.5], "bright": bright, "dim": dim, **more}


def duel(apart, rules, ash=None, lights=(), **setup):
    """Ash's entry for an orc, down a dark corridor."""
    figures = [figure("Ash", 0, 0, "friendly", facing=90, **ash or {}), figure("Orc", apart, 0, "hostile")]
    return target(board_of(dark(16, 1, [], figures, lights), rules, **setup), "Ash", "Orc")


def test_both_radii_count_from_the_light_and_take_in_their_ends():
    assert board_of(dark(8, lights=[lamp(0)]))["light"] == ["...ddxxx"]


def test_a_torch_goes_with_its_bearer_and_a_hidden_one_gives_no_light():
    fight = converter.Encounter(scene_of(dark(12, figures=[figure("Ash", 0, 0, light="torch")])))
    assert board_to_json(fight.board())["light"] == [".....ddddxxx"]
    fight.move_token("Ash", "L1")
    assert board_to_json(fight.board())["light"] == ["xxxdddd....."]
    assert board_of(dark(3, figures=[figure("Spy", 0, 0, light="torch", hidden=True)]))["light"] == ["xxx"]


def test_a_shut_door_stops_light_and_a_window_or_a_low_wall_does_not():
    def behind(wall, **setup):
        return board_of(dark(5, walls=[DOOR | wall], lights=[lamp(0)]), **setup)["light"]

    assert behind({}) == behind({"kind": "curtain"}) == ["...xx"]
    assert behind({}, doors="open") == behind({"kind": "window"}) == behind({"kind": "wall", "height": 3}) == ["...dd"]


def test_a_light_on_a_wall_shines_both_ways_but_a_bearer_astride_one_lights_only_its_own_side():
    assert board_of(dark(6, walls=[DOOR], lights=[lamp(2.5)]))["light"] == ["d....d"]
    bearer = {"name": "Ash", "at": [3, 0.5], "light": "torch"}
    assert board_of(dark(6, walls=[DOOR], figures=[bearer]))["light"] == ["xxx..."]


def test_darkness_beats_every_light_and_the_sun():
    lights = [lamp(0, bright=50, dim=50), lamp(4, bright=5, dim=5, darkens=True)]
    assert board_of(dark(7, lights=lights))["light"] == board_of(plan(7, 1, lights=lights))["light"] == ["...xxx."]


def test_a_board_that_is_bright_all_over_says_nothing_of_light():
    figures = [figure("Ash", 0, 0, light="torch"), figure("Orc", 2, 0)]
    for source in (plan(3, 1, figures=figures), dark(3, figures=figures)):
        board = board_of(source)
        assert "light" not in board and not target(board, "Ash", "Orc").keys() & {"light", "perceived"}


def test_ambient_overrules_the_map_and_its_regions_and_night_lights_the_street_lamps():
    cave = LightRegion("dark", ((4, 0), (6, 0), (6, 1), (4, 1)))
    street_lamp = Light((0.5, 0.5), 1, 2, darkness_range=(0.5, 1))
    scene = replace(scene_of(plan(6, 1)), lighting=Lighting(regions=(cave,)), lights=(street_lamp,))
    found = (
        board_to_json(converter.annotate(scene, ambient=one)).get("light") for one in (None, "bright", "dim", "Dark")
    )
    assert list(found) == [["....xx"], None, ["..dddd"], ["..dxxx"]]


def test_a_large_token_is_in_the_brightest_light_of_its_cells():
    figures = [figure("Ash", 0, 0), figure("Ogre", 4, 0, base=2)]
    assert target(board_of(dark(8, 2, [], figures, [lamp(0)])), "Ash", "Ogre")["light"] == "dim"


@pytest.mark.parametrize(
    ("rules", "dimly", "unseen"),
    [
        ("dnd5e", "in clear sight, seen dimly", "ft, unseen in the dark (disadvantage to attack it)"),
        ("pf1e", "seen dimly (20% to miss)", "unseen in the dark (50% to miss)"),
        ("pf2e", "seen dimly (concealed, a DC 5 flat check)", "unseen in the dark (hidden, a DC 11 flat check)"),
        ("genesys", "seen dimly: 2 difficulty dice and 1 setback", "in the dark: 2 difficulty dice and 2 setback"),
        ("fabula", "seen dimly: in range of", "(cannot be targeted, except by a neighbour): nothing reaches"),
        ("cyno", "seen dimly", "unseen in the dark (cannot be targeted, except by a neighbour)"),
        ("13th-age", "seen dimly: one move engages", "unseen in the dark: one move engages"),
    ],
)
def test_the_summary_gives_each_games_consequence(rules, dimly, unseen):
    in_gloom, in_the_dark = duel(4, rules, lights=[lamp(0)]), duel(4, rules)
    assert [(one["sight"], one["light"], one["perceived"]) for one in (in_gloom, in_the_dark)] == [
        ("clear", "dim", "dimly"),
        ("clear", "dark", "unseen"),
    ]
    assert dimly in in_gloom["summary"] and unseen in in_the_dark["summary"]


@pytest.mark.parametrize(("rules", "within"), [("dnd5e", "dimly"), ("pf2e", "plainly"), ("genesys", "dimly")])
def test_darkvision_reaches_as_far_as_it_says(rules, within):
    dwarf = {"stats": {"darkvision": 60}}
    assert [duel(apart, rules, dwarf)["perceived"] for apart in (12, 13)] == [within, "unseen"]
    assert duel(12, rules, dwarf, ambient="dim")["summary"].count("seen by darkvision") == 1


def test_a_blow_or_a_shot_at_the_unseen_has_disadvantage_and_blames_no_neighbour():
    armed = {"stats": {"weapons": ["longbow", "longsword"]}}
    blow, shot = duel(1, "dnd5e", armed), duel(4, "dnd5e", armed)
    assert blow["attack"]["disadvantage"] and shot["attack"]["disadvantage"] and "beside" not in shot["summary"]


def test_neighbours_can_still_fight():
    assert "sword" in duel(1, "fabula")["weapons"]
    assert duel(1, "genesys")["attack"] == {"kind": "melee", "possible": True, "difficulty": 2, "setback": 2}


def test_a_house_rule_changes_the_consequence(tmp_path):
    rules = 'name = "gloomy"\nextends = "dnd5e"\n[light.unseen]\ncalled = "lost"\ncan_target = false'
    entry = duel(4, saved(tmp_path / "gloomy.toml", rules), {"stats": {"weapons": ["longbow"]}})
    assert entry["summary"].endswith("unseen in the dark (lost): no shot")


def test_the_verdict_knows_that_a_torch_comes_along(tmp_path):
    def verdict(rules, weapon, **more):
        ash = figure("Ash", 0, 0, "friendly", stats={"weapons": [weapon]}, **more)
        return measured(
            tmp_path, dark(8, 1, [], [ash, figure("Orc", 5, 0, "hostile")]), "Ash", "Orc", "--rules", rules
        )["verdict"]

    candle = {"bright": 5, "dim": 15}
    assert verdict("dnd5e", "longbow") == "Ash can shoot Orc without moving, blind in the dark."
    assert verdict("dnd5e", "longsword") == "Ash can reach Orc and attack this turn, blind in the dark."
    assert verdict("dnd5e", "longsword", light=candle) == "Ash can reach Orc and attack this turn."
    assert verdict("fabula", "firearm", light=candle) == "Ash can move to C1 and shoot Orc this turn."


def test_the_dark_corner_is_where_the_ambush_goes():
    ash = figure("Ash", 0, 0, "friendly", light={"bright": 5, "dim": 10})
    by_day, by_night, by_a_dwarf = (
        converter.Encounter(scene_of(dark(9, figures=[one])), "dnd5e", ambient=ambient).survey()
        for one, ambient in ((ash, "bright"), (ash, None), (ash | {"stats": {"darkvision": 25}}, None))
    )
    assert [one["exposure"] for one in (by_day, by_night, by_a_dwarf)] == [["1" * 9], ["111000000"], ["111111000"]]
    assert [[cell[0] for cell in one["ambush"]] for one in (by_day, by_night, by_a_dwarf)] == [
        [],
        [3, 4, 5, 6, 7],
        [6, 7],
    ]


def test_lights_that_reach_too_many_cells_are_refused_but_cost_nothing_by_day(monkeypatch):
    monkeypatch.setattr(limits, "LIT_CELLS", 100)
    source = dark(9, 9, lights=[lamp(4, 4, 100, 100), lamp(3, 4, 100, 100)])
    with pytest.raises(LimitError, match="162 cells within reach of its lights"):
        board_of(source)
    assert "light" not in board_of(source, ambient="bright")
