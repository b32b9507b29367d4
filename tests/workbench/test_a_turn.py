"""Areas, the survey, weapons and the first sentence: the page says what the commands say, and keeps saying it."""

import json

import pytest

import converter
from tests.support import figure, foundry, plan, run, saved
from tests.workbench.driving import Tab, token_in

expect = pytest.importorskip("playwright.sync_api", reason="the browser tests need the playwright package").expect
expect.set_options(timeout=20_000)

ASH, BREE, ORC, GOBLIN, DOOR = (2.5, 5.5), (6.5, 8.5), (7.5, 5.5), (11.5, 5.5), (10, 5.5)


def hall(folder, defaults="rules: dnd5e", **door):
    """Two rooms and a door between them. The Lurker is hidden."""
    walls = [[[10, 0], [10, 5]], {"kind": "door", "points": [[10, 5], [10, 6]], **door}, [[10, 6], [10, 12]]]
    figures = [figure("Ash", 2, 5, "friendly"), figure("Bree", 6, 8, "friendly"), figure("Orc", 7, 5, "hostile")]
    figures += [figure("Goblin", 11, 5, "hostile"), figure("Lurker", 1, 0, "hostile")]
    saved(folder / "maps/hall.notes.yaml", f"defaults: {{{defaults}}}\ntokens:\n  Lurker: {{hidden: true}}\n")
    return saved(folder / "maps/hall.json", plan(18, 12, walls, figures))


def first_line(*command):
    return next(line.strip() for line in run(*command).stdout.splitlines() if line.startswith(" "))


def lit(gm):
    return set(gm.page.locator("#map .caught").evaluate_all("all => all.map((one) => one.parentNode.dataset.token)"))


def sentence(gm):
    return gm.page.get_by_role("region", name="Area")


def test_an_area_is_dragged_and_follows_every_change(start, tmp_path):
    gm = start(hall(tmp_path)).settle()
    gm.tool("Area")
    gm.fill("Area's size", 15)
    gm.click((4, 6))
    assert lit(gm) == {"Ash"}
    gm.carry((4.5, 7), (9.5, 7))
    expect(sentence(gm)).to_contain_text("corner of J7 catches Orc.")  # before he lets go
    gm.keys("Escape")
    gm.page.mouse.up()
    assert lit(gm.settle()) == {"Ash"}
    gm.drag((4.5, 7), (9.5, 7))
    gm.tool("Select")
    gm.click(DOOR)
    assert lit(gm) == {"Orc", "Goblin"}
    gm.drag(ORC, (3.5, 2.5))
    assert lit(gm) == {"Goblin"}
    gm.press("Undo", "Undo")
    assert lit(gm) == {"Orc"}
    gm.pick("Game", "genesys")
    expect(sentence(gm)).to_contain_text("A burst of 3 spaces")
    gm.press("Remove the area")
    assert not lit(gm) and not gm.page.locator("[data-overlay=area] path").count()


def test_an_origin_does_not_snap_through_a_wall_that_is_off_the_grid(start, tmp_path):
    figures = [figure("Ash", 2, 2), figure("Orc", 5, 2)]
    gm = start(saved(tmp_path / "maps/cell.json", plan(8, 5, [[[3.8, 0], [3.8, 5]]], figures))).settle()
    gm.tool("Area")
    gm.click((3.7, 2.1))
    assert lit(gm) == {"Ash"}
    gm.drag((3.5, 1), (-0.4, 1))
    expect(sentence(gm)).to_contain_text("corner of A")
    gm.fill("Area's size", 100_000)
    expect(sentence(gm)).to_contain_text("The size of a burst must")


def test_a_cone_is_placed_with_a_click_and_turned_by_mouse_and_keys(start, tmp_path):
    gm = start(source := hall(tmp_path)).settle()
    gm.tool("Area", "Cone")
    gm.fill("Area's size", 30)
    gm.click(ASH, ORC)
    expect(sentence(gm)).to_have_text(first_line("measure", source, "Ash", "Orc", "--area", "cone:30ft"))
    assert lit(gm) == {"Orc"}
    gm.click((2.5, 1.5))
    assert lit(gm) == {"Lurker"}
    gm.drag((2.5, 2.5), (5.5, 8.5))
    expect(sentence(gm)).to_contain_text("south-east catches only Bree (a friend)")
    gm.keys("q", "q", "q")
    expect(sentence(gm)).to_contain_text("aimed east catches Orc")
    dot = gm.page.locator("#map .grip").last
    gm.drag([float(dot.get_attribute(axis)) / 100 for axis in ("cx", "cy")], (2.5, 1.5))
    expect(sentence(gm)).to_contain_text("aimed north catches Lurker")
    gm.press("Players' view")
    expect(sentence(gm)).to_have_count(0)
    gm.tool("Area", "Burst")
    gm.click((3, 2))
    assert lit(gm) == {"Ash"} and "Lurker" not in gm.page.content()
    gm.point(2.5, 1.5)
    gm.keys("Space", *["ArrowRight"] * 4, "ArrowDown", "Space")
    assert lit(gm) == {"Orc"}


@pytest.mark.parametrize("defaults", ["rules: pf2e", "rules: genesys, grid: hex-rows", "rules: cyno"])
@pytest.mark.parametrize("shape", ["burst", "cone", "line", "cube"])
def test_the_best_placing_is_that_of_measure_and_stays_when_picked_up(tmp_path, defaults, shape):
    tab = Tab(source := hall(tmp_path, defaults))
    ids = {token["name"]: token["id"] for token in tab.view["tokens"]}
    asked = {"shape": shape, "size_cells": 30 / tab.view["feetPerCell"], "viewer": ids["Ash"]}
    best = tab.post(f"{tab.scene}/area", json=asked | {"target": ids["Orc"]}).json
    assert best["words"] == first_line("measure", source, "Ash", "Orc", "--area", f"{shape}:30ft")
    held = {"at": best["origin"], "near": best["near"], "heading": best["heading"]}
    assert ids["Orc"] in best["caught"] == tab.post(f"{tab.scene}/area", json=asked | held).json["caught"]


@pytest.mark.parametrize(
    ("wrong", "words"),
    [({"size_cells": 1e6}, "limit"), ({"shape": "ring"}, "not a shape"), ({"viewer": "x"}, "no longer")],
)
def test_a_wrong_area_is_refused_in_words(tmp_path, wrong, words):
    tab = Tab(hall(tmp_path))
    refused = tab.post(f"{tab.scene}/area", json={"shape": "burst", "size_cells": 2, "at": [3, 3]} | wrong)
    assert refused.status_code == 400 and words in refused.text


def test_the_survey_follows_the_map_and_is_kept_from_the_players(start, tmp_path):
    gm = start(source := hall(tmp_path)).settle()
    said = gm.page.get_by_role("region", name="Survey")

    def is_as_the_command_has_it(side):
        printed = " ".join(run("survey", source, "--side", side).stdout.split())
        return all(line in printed for line in said.locator("p").all_inner_texts())

    gm.tab("Survey")
    before = said.inner_text()
    assert is_as_the_command_has_it("friendly")
    gm.click(DOOR)
    assert said.inner_text() != before and is_as_the_command_has_it("friendly")
    for name in ("Exposure", "Ambush"):
        expect(layer := gm.page.locator(f"[data-layer={name.lower()}]")).to_be_visible()
        gm.press(name)
        expect(layer).to_be_hidden()
    gm.press("The hostile side")
    assert is_as_the_command_has_it("hostile") and not is_as_the_command_has_it("friendly")
    gm.press("Players' view")
    assert not said.count() and not gm.page.locator("[data-overlay=survey] *").count()


def test_a_locked_door_is_named_and_marked_for_the_gm_alone(tmp_path):
    def answer(folder, players=False, **door):
        tab = Tab(hall(tmp_path / folder, **door))
        ash = tab.post(f"{tab.scene}/view", json={"players": players}).json["tokens"][0]
        asked = {"viewer": ash["id"], "target": [11, 7, ""], "players": players, "beside": None}
        found = tab.post(f"{tab.scene}/answer", json=asked).json
        return found["games"][0]["lines"][0], {key["meaning"] for key in found["legend"]}, json.dumps(found)

    verdict, keys, _ = answer("shut")
    assert "the door at K6" in verdict and "Opens a door" in keys
    verdict, keys, text = answer("locked", locked=True)
    assert "the locked door at K6" in verdict and "What bars the way" in keys and "--" not in text
    assert "locked door" not in answer("players", True, locked=True)[2]


def test_a_typed_weapon_outlives_other_edits_and_the_actor_is_one_click_away(start, tmp_path):
    sling = {"name": "Sling", "type": "weapon", "system": {"actionType": "rwak", "range": {"value": 30, "long": 120}}}
    actor = {"system": {"attributes": {"movement": {"walk": 25}}}, "items": [sling]}
    saved(tmp_path / "maps/yard.notes.yaml", "defaults: {rules: dnd5e}\n")
    source = saved(tmp_path / "maps/yard.json", foundry(tokens=[{"name": "Ash", "x": 100, "y": 100, "delta": actor}]))

    def stats():
        given = converter.Encounter(converter.read(source)).setup.rule_set.stats_given(token_in(source, "Ash").token)
        return given["speed"], [one if isinstance(one, str) else one["range"] for one in given["weapons"]]

    gm = start(source).settle()
    gm.click((1.5, 1.5))
    expect(gm.page.locator("#panel")).to_contain_text("From the Foundry actor: speed and weapons.")
    gm.pick("Add to weapons", "longbow")
    gm.page.get_by_text("Type a weapon").click()
    gm.fill("Weapon's name", "Harpoon")
    gm.fill("Range (ft)", "far")
    gm.press("Add the weapon")
    expect(gm.page.get_by_role("alert")).to_contain_text("range")
    gm.fill("Range (ft)", "20/60")
    gm.press("Add the weapon")
    gm.fill("Speed", 40)
    gm.pick("Game", "genesys")
    gm.pick("Add to weapons", "pistol")
    gm.press("Remove pistol")
    gm.pick("Game", "dnd5e")
    assert stats() == (40, [[30, 120], "longbow", [20, 60]])
    gm.press("Use the actor's speed and weapons")
    assert stats() == (25, [[30, 120]])


def test_an_actor_that_is_dropped_with_its_scene_gives_its_stats(home):
    actor = {"name": "Ash", "type": "npc", "system": {"attributes": {"movement": {"walk": 25}}}, "items": []}
    scene = foundry(tokens=[{"name": "Ash", "actorId": "actor00000000001"}])
    files = {"fvtt-Scene-yard.json": scene, "fvtt-Actor-ash-actor00000000001.json": actor}
    shelf = (empty := Tab(None)).shelf
    listing = empty.drop({name: json.dumps(data).encode() for name, data in files.items()})
    tab = Tab(None, shelf)
    assert listing.status_code == 200 and tab.listing["sources"][0]["failures"] == []
    assert tab.ask("set_game", game="dnd5e").json["tokens"][0]["actorStats"] == {"speed": 25}
