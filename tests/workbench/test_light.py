"""Lights, torches and night: the page shows at once whom they hide, and the commands find the same."""

import re

import pytest

from tests.support import figure, plan, saved
from tests.workbench.driving import Tab, converted

expect = pytest.importorskip("playwright.sync_api", reason="the browser tests need the playwright package").expect
expect.set_options(timeout=20_000)

ASH, ORC, DOOR = (1.5, 5.5), (14.5, 5.5), (17, 5.5)


def yard(folder, notes=""):
    """The Orc is 65 ft from Ash, and the Goblin is behind a door."""
    walls = [[[17, 0], [17, 5]], {"kind": "door", "points": [[17, 5], [17, 6]]}, [[17, 6], [17, 12]]]
    figures = [figure("Ash", 1, 5, "friendly"), figure("Orc", 14, 5, "hostile"), figure("Goblin", 19, 5, "hostile")]
    saved(folder / "maps/yard.notes.yaml", f"defaults: {{rules: dnd5e}}\n{notes}")
    return saved(folder / "maps/yard.json", plan(22, 12, walls, figures))


def ill_seen(gm):
    marked = gm.page.locator("#map [data-token] > g:not(.eye)[class]")
    return dict(marked.evaluate_all("all => all.map((one) => [one.parentNode.dataset.token, one.classList[0]])"))


def paths_in(markup):
    return re.findall(r' d="(.*?)"', markup)


def orc_by_command(source):
    return next(one.perceived for one in converted(source).tokens_named(["Ash"])[0].targets if one.name == "Orc")


@pytest.mark.parametrize("ambient", ["dim", "dark"])
def test_a_chosen_token_makes_out_whom_it_does_as_the_whole_party(tmp_path, ambient):
    tab = Tab(yard(tmp_path, f"ambient: {ambient}\n"))
    as_the_party = tab.view["shade"]["illSeen"]
    chosen = tab.post(f"{tab.scene}/view", json={"chosen": [tab.view["tokens"][0]["id"]]}).json
    assert len(as_the_party) == 2 and chosen["shade"]["illSeen"] == as_the_party


def test_a_light_is_placed_dragged_put_out_and_removed(start, tmp_path):
    gm = start(source := yard(tmp_path)).settle()
    assert ill_seen(gm) == {} and not gm.page.get_by_role("button", name="Shade").count()
    gm.tool("Light")
    gm.click((3.5, 2.5))
    gm.press("Make it night")
    assert ill_seen(gm) == {"Orc": "unseen", "Goblin": "blocked"}
    expect(gm.page.get_by_role("region", name="Unseen")).to_contain_text("Too dark for the party to see: Orc")
    gm.carry((3.5, 2.5), (8.5, 5.5))
    assert ill_seen(gm.settle())["Orc"] == "dimly" and orc_by_command(source) == "unseen"  # it is still in his hand
    gm.page.mouse.up()
    gm.settle().fill("Bright to", 30)
    assert "Orc" not in ill_seen(gm) and orc_by_command(source) == "plainly"
    gm.press("Put out")
    assert ill_seen(gm)["Orc"] == "unseen"
    gm.press("Light it", "Remove", within=".held")
    assert not converted(source).scene.lights
    gm.press("Undo")
    assert "Orc" not in ill_seen(gm)
    gm.tool("Light", "Darkness")
    gm.click((14.5, 7.5))
    gm.pick("Day or night", "source")
    assert ill_seen(gm)["Orc"] == orc_by_command(source) == "unseen"


def test_a_torch_and_darkvision_show_what_the_night_hid(start, tmp_path):
    gm = start(source := yard(tmp_path)).settle()
    gm.pick("Day or night", "dark")
    gm.press("Players' view")
    expect(gm.page.locator("[data-token]")).to_have_count(1)
    gm.press("Players' view")
    gm.click(ASH)
    gm.fill("Darkvision", 65)
    assert ill_seen(gm)["Orc"] == orc_by_command(source) == "dimly"
    gm.fill("Darkvision", "")
    gm.pick("Carries a light", "torch")
    gm.drag(ASH, (12.5, 5.5))
    assert ill_seen(gm) == {"Goblin": "blocked"}
    gm.click(DOOR)
    assert ill_seen(gm) == {"Goblin": "dimly"}
    gm.point(19.5, 5.5)
    expect(gm.page.get_by_role("region", name="Answer")).to_contain_text("dimly")
    gm.press("Shade")
    expect(gm.page.locator('#under [data-layer="light"]').first).to_be_hidden()
    gm.pick("Carries a light", "none")
    assert ill_seen(gm) == {"Orc": "unseen", "Goblin": "unseen"}


def test_a_light_needs_no_mouse(start, tmp_path):
    gm = start(source := yard(tmp_path, "ambient: dark\nlights: [{at: [2.9, 5.1]}]")).settle()
    gm.keys("/", *"Ash", "Enter", "9", "ArrowRight", " ", "ArrowDown", " ", "l", "ArrowRight", "Enter")
    assert [(one.at, one.hidden) for one in converted(source).scene.lights] == [((2.5, 6.5), True), ((3.5, 6.5), False)]
    gm.keys("Delete")
    assert len(converted(source).scene.lights) == 1


def test_the_survey_and_the_players_view_go_by_the_light(tmp_path):
    tab = Tab(yard(tmp_path, "lights: [{at: V1, dim: 5}]"))
    by_day = tab.post(f"{tab.scene}/survey", json={"side": "friendly"}).json["lines"]
    assert tab.view["shade"] is None
    tab.ask("set_ambient", ambient="dark")
    assert tab.post(f"{tab.scene}/survey", json={"side": "friendly"}).json["lines"] != by_day
    players = tab.post(f"{tab.scene}/view", json={"players": True})
    assert "Orc" not in players.text and players.json["lights"] == []


@pytest.mark.parametrize("grid", ["square", "hex-rows", "hex-columns"])
def test_a_shade_that_is_drawn_in_part_is_as_a_fresh_one(grid, tmp_path):
    source = saved(tmp_path / "m.json", plan(80, 40, figures=[figure("Ash", 1, 1, light="torch")], ambient="dark"))
    tab = Tab(source)
    tab.ask("set_board", grid=grid)
    for x, y in ((14.5, 14.5), (15.5, 14.5), (31.5, 22.5), (50.5, 31.5)):
        before = tab.view["shade"]["blocks"]
        after = tab.put("Ash", x, y).json["shade"]["blocks"]
        assert after != before and set(after) & set(before)
        assert list(map(paths_in, after)) == list(map(paths_in, Tab(source).view["shade"]["blocks"]))
