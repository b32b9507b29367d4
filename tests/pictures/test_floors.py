"""Pictures of buildings: stairs, open air, tokens on other floors, and answers across floors."""

import re
from dataclasses import replace
from html import unescape

import pytest
from PIL import Image

from converter.errors import InputError
from converter.model.building import on_floor
from converter.model.scene import Area, Landing, Picture, Wall
from converter.pictures.stairs import stairheads_of
from converter.pictures.terminal import preview_lines
from converter.writers import Highlight
from tests.pictures.helpers import MARKUP, annotated, opened, rendered, sheet_data, tower
from tests.reference.buildings import GRIDS, air, box, building, floor, random_building, standing
from tests.support import FIXTURES, run


def texts_in(svg):
    return [unescape(text) for text in re.findall(r"<text[^>]*>(.*?)</text>", svg.decode())]


def texts_on(board, name, **options):
    return texts_in(rendered(board.on_floor(name), "svg", **options).data)


def test_each_landing_says_where_it_leads():
    hall = [
        Landing("lift", box(0, 0), leads_to=("top", "foot")),
        Landing("chute", box(2, 0), leads_to=("heap",), secret=True),
        Landing("circle", box(4, 0), leads_to=("twin",), kind="teleport"),
        Landing("twin", box(4, 4), leads_to=("circle",), kind="teleport"),
        Landing("mirror", box(6, 0), leads_to=("top",), kind="teleport"),
        Landing("gate", box(8, 0), way_out="Town"),
        Landing("ruin", box(8, 4), leads_to=("gone",)),
        Landing("off the map", box(20, 20)),
    ]
    cellar = [Landing("foot", box(0, 0), leads_to=("lift",)), Landing("heap", box(2, 0))]
    attic = floor("Attic", 2, landings=[Landing("top", box(0, 0), leads_to=("lift",))])
    board = annotated(building(floor("Hall", 0, landings=hall), floor("Cellar", -2, landings=cellar), attic))
    assert [head.title for head in stairheads_of(board)] == [
        "stairs up to Attic; down to Cellar",
        "secret stairs down to Cellar, one way",
        "teleport to E5",
        "teleport to E1",
        "teleport to Attic/A1, one way",
        "way out to Town",
        "stairs to nowhere",
    ]
    assert [head.title for head in stairheads_of(board.on_floor("Cellar"))] == [
        "stairs up to Hall",
        "secret arrival from Hall",
    ]
    assert {"Stairs up and down", "Teleport", "Secret way", "to E1"} < set(texts_on(board, "Hall"))


def test_neighbours_that_lead_to_one_place_share_a_label():
    steps = [Landing(f"step {n}", box(n, 3), leads_to=("top",)) for n in range(4)]
    scene = building(floor("Hall", 0, landings=steps), floor("Attic", 2, landings=[Landing("top", box(0, 0))]))
    assert texts_on(annotated(scene), "Hall").count("up to Attic, one way") == 1


def test_open_air_is_neither_a_pit_nor_a_wall():
    texts = texts_on(annotated(tower()), "Gallery")
    assert {"Building: Gallery", "Open air", "open air"} < set(texts)
    assert not {"Impassable", "Wall on the grid"} & set(texts)
    both = floor("Roof", 0, areas=[air(0, 0, 3, 3), Area("impassable", box(5, 5))])
    assert {"Open air", "Impassable", "Wall on the grid"} < set(texts_on(annotated(both), "Roof"))


def test_the_terminal_names_the_floor_and_its_stairs():
    lines = preview_lines(annotated(tower(), "dnd5e").on_floor("Gallery"), ("Ash",))
    assert lines[0] == "Building: Gallery" and lines[13].split() == ["6", *".='''''=*>*"]
    assert "H6: stairs down to Hall" in "".join(lines)


def test_a_floor_is_drawn_as_a_friend_sees_it_from_wherever_he_is():
    board = annotated(tower(), "dnd5e")
    assert {"Ash is below on Hall.", "Ash, below on Hall", "On another floor", "25"} < set(texts_on(board, "Gallery"))
    assert any(text.endswith("as seen by Rat") for text in texts_on(board, "Cellar"))
    assert "Rat is below on Cellar, and sees none of this floor." in texts_on(board, "Hall", show=("Rat",))


def test_one_who_can_only_walk_to_a_floor_does_not_shade_it_unasked():
    board = annotated(on_floor(tower(), "Gallery", lambda one: replace(one, areas=(), tokens=())), "dnd5e")
    assert "25" in (texts := texts_on(board, "Gallery")) and "Out of sight" not in texts
    assert "Out of sight" in texts_on(board, "Gallery", show=("Ash",))


def test_a_crop_takes_in_the_tokens_of_all_floors_or_only_the_floor_that_it_names():
    attic = floor("Attic", 2, 30, 30)
    board = annotated(building(floor("Hall", 0, 30, 30, tokens=[standing("Ash", 9, 9)]), attic))
    letters = [text for text in texts_on(board, "Attic", crop="tokens") if re.fullmatch("[A-Z]", text)]
    assert sorted(set(letters)) == list("GHIJKLM")
    assert "Building: Attic" in texts_on(board, "Hall", crop="attic/A1:C3")
    assert "Building: Attic" in texts_on(board, "Hall", crop="Attic/A1:Attic/C3")
    data = sheet_data(rendered(annotated(tower()), "html", crop="Gallery/D2:I7", show=("Ash",)).data)
    assert [one["name"] for one in data["floors"]] == ["Gallery"]
    assert {one["name"]: list(one["on"]) for one in data["tokens"]} == {"Orc": ["0"], "Ash": ["0"]}
    with pytest.raises(InputError, match="no floor 'Roof'"):
        rendered(board, "svg", crop="Roof/A1:C3")


@pytest.mark.parametrize("rules", ["dnd5e", "cyno"])
def test_an_answer_has_each_floor_that_its_path_visits(rules, tmp_path):
    result = run("measure", FIXTURES / "inn.json", "Rat", "Archer", "--rules", rules, "--picture", tmp_path / "way.svg")
    assert result.exit_code == 0 and [file.name for file in tmp_path.iterdir()] == ["way.svg"]
    texts = texts_in((tmp_path / "way.svg").read_bytes())
    assert [text for text in texts if text in ("Cellar", "Ground", "Gallery")] == ["Cellar", "Ground", "Gallery"]
    assert {"Archer, above on Gallery", "Rat, below on Cellar", "The path goes on at the same number"} < set(texts)
    assert not {"No sight line", "In the way", "Sight line between floors"} & set(texts)


def test_each_floor_has_its_own_art_in_an_answer_and_on_the_sheet(tmp_path):
    scene = tower()
    for name, colour in (("Hall", "#ff0000"), ("Gallery", "#00ff00")):
        Image.new("RGB", (90, 70), colour).save(tmp_path / f"{name}.png")
        origin = replace(scene.origin, file=tmp_path / "tower.json", root=tmp_path)
        scene = on_floor(scene, name, lambda one: replace(one, picture=Picture(f"{one.floor}.png"), origin=origin))  # noqa: B023
    board = annotated(scene)
    sheet = rendered(board, "html")
    assert sheet.data.count(b"<image ") == 2 and {"Hall.png", "Gallery.png"} < {file.name for file in sheet.inputs}
    picture = opened(rendered(board, "png", Highlight("Ash", "Orc", "")).data)
    left, right = (picture.crop((x, 0, x + picture.width // 2, picture.height)) for x in (0, picture.width // 2))
    assert [
        max(half.getcolors(1 << 24), key=lambda one: one[0] * (one[1] != (255,) * 3))[1] for half in (left, right)
    ] == [
        (255, 0, 0),
        (0, 255, 0),
    ]


def test_the_sheet_has_one_card_and_a_floors_name_stays_text():
    sheet = rendered(annotated(tower(MARKUP)), "html")
    assert sheet.card[:2] == ("Building", "3 floors, each 9 by 7 cells of 5 ft")
    assert opened(sheet.thumbnail).size == (360, 280)
    assert MARKUP not in sheet.data.decode() + str(sheet_data(sheet.data)["fragments"])
    assert f"Building: {MARKUP}" in texts_on(annotated(tower(MARKUP)), MARKUP)


def test_a_sheet_grows_no_faster_than_its_floors():
    def size(count):
        floors = [floor(f"Floor {n}", 2 * n, tokens=[standing(f"Orc {n}", 1, 1)]) for n in range(count)]
        return len(rendered(annotated(building(*floors)), "html").data)

    assert size(12) < 6 * size(2)


@pytest.mark.parametrize("to", ["svg", "html"])
def test_the_players_see_no_secret_stairs_and_no_floor_behind_them(to):
    board = annotated(tower(), players=True)
    for name in ("Hall", "Gallery"):
        data = rendered(board.on_floor(name), to).data
        assert not re.search("Cellar|Rat|ecret (way|stairs)", data.decode() + str(to == "html" and sheet_data(data)))


@pytest.mark.parametrize("seed", range(6))
def test_any_building_can_be_drawn(seed):
    scene = random_building(seed, grid=GRIDS[seed % 3], tokens=seed % 2 * 2, large=True, heights=True, dark=seed > 2)
    board = annotated(scene, "dnd5e")
    for one in board.every_floor:
        assert f"Building: {one.scene.floor}" in texts_on(board, one.scene.floor, crop="B2:G6")
    data = sheet_data(rendered(board, "html").data)
    assert [one["name"] for one in data["floors"]] == [one.scene.floor for one in board.every_floor]


@pytest.mark.parametrize("rules", ["dnd5e", "cyno"])
def test_a_path_by_a_teleport_keeps_its_vault_and_its_door(rules):
    walls = [Wall((2, 0), (2, 7), top=0.6), Wall((4, 0), (4, 7)), Wall((6, 0), (6, 7), kind="door")]
    ends = [Landing("a", box(3, 3), leads_to=("b",), kind="teleport"), Landing("b", box(5, 3))]
    tokens = [standing("Ash", 0, 3, "friendly"), standing("Orc", 8, 3, "hostile")]
    board = annotated(floor(None, 0, walls=walls, landings=ends, tokens=tokens), rules)
    picture = rendered(board, "svg", Highlight("Ash", "Orc", "", board.briefing("Ash", "Orc").path))
    assert {"Goes over", "Opens a door", "The path goes on at the same number"} < set(texts_in(picture.data))
