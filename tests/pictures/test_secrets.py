"""Adding a secret to a map leaves the players' file as it was, in every format."""

import json
import random
import re
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
import shapely
from PIL import Image
from pypdf import PdfReader

import converter
from converter.model.board import DARK, UNSEEN
from converter.writers import WRITERS
from tests.building.projects import build, write_project
from tests.pictures.helpers import annotated, picture_bytes, sheet_data
from tests.random_maps import cluttered
from tests.support import CORPUS, FAULTS, figure, foundry, needs_corpus, patch, plan, run, saved, scene_of
from tests.writers.exporting import rendered, written

EVERY_FORMAT = [writer.name for writer in WRITERS]
ASH = figure("Ash", 1, 1, "friendly", stats={"agility": 3})


def players_files(source, to, rules="genesys", **options):
    result = rendered(source, to, players=True, setup={"rules": rules}, **options)
    return result.data, dict(result.beside), result.thumbnail


def with_and_without_secrets(seed):
    """A cluttered hall with rock to its east. The second map has a furnished room in that rock, and more."""
    rng, hall = random.Random(seed), cluttered(seed, 8, 8, walls=3, figures=0, areas=2)
    walls = [one for one in hall["walls"] if max(x for x, _ in one["points"]) < 8]
    areas = [one for one in hall["areas"] if one["kind"] != "obstacle" and max(x for x, _ in one["points"]) < 9]
    east, door = rng.choice([9, 9.3]), rng.choice([2, 2.5, 4])
    party = [ASH, figure("Bree", 8, 7, "friendly"), figure("Cook", 3, 6)] if seed % 3 else []
    orc, cell = figure("Orc", 7, 7, "hostile"), [[0, 9], [2, 9], [2, 11]]
    plain = plan(15, 11, [*walls, cell, [[east, 0], [east, 11]]], [*party, orc], areas, name="Hall")

    room = [[east, 1], [13, 1], [13, rng.uniform(6, 7)], [east, 6]]
    walls += [[[east, 0], [east, door]], [[east, door + 1], [east, 11]], cell, room]
    walls += [{"kind": "secret-door", "points": [[east, door], [east, door + 1]]}]
    walls += [[[11, 1], [11, 3]], {"kind": "door", "points": [[11, 3], [11, 4]]}]
    areas += [
        patch("impassable", 10, 4, name="pit trap"),
        patch("obstacle", 12, 2),
        patch("difficult", 2, 2, hidden=True),
    ]
    lurkers = [figure("Lich", 11, 5, "hostile"), figure("Prisoner", 10, 2), figure("Rat", 0, 10, "hostile")]
    lurkers += [figure("Assassin", 2, 1, "hostile", hidden=True)]
    orc = orc | {"stats": {"agility": 5, "speed": 12, "weapons": ["claws"]}}
    moves = [{"figure": name, "path": [[5.5, 5.5]]} for name in ("Orc", "Lich", "Assassin")]
    return plain, plan(15, 11, walls, [*lurkers[:2], *party, *lurkers[2:], orc], areas, name="Hall", moves=moves)


@pytest.mark.parametrize("to", EVERY_FORMAT)
def test_adding_secrets_leaves_the_players_file_as_it_was(to):
    first = 3 * EVERY_FORMAT.index(to)
    for seed, rules in enumerate(("genesys", "dnd5e", "cyno"), first):
        plain, secret = with_and_without_secrets(seed)
        assert players_files(plain, to, rules) == players_files(secret, to, rules), seed
    assert rendered(plain, to).data != rendered(secret, to).data


def with_and_without_lurkers(seed):
    """The same maps at night. In the second the secret room is lit, and foes stand in line with the party, unlit."""
    plain, secret = with_and_without_secrets(3 * seed + 1)
    lit = {"ambient": "dark", "lights": [{"at": [7.5, 7.5], "bright": 5, "dim": 7}]}
    plain, secret = plain | lit, secret | lit
    secret["lights"] = [*lit["lights"], {"at": [12, 5]}, {"at": [4, 4], "lit": False}, {"at": [10, 3], "darkens": True}]
    lurkers = [figure(f"Shade {n}", *random.Random(seed + n).choices(range(2, 6), k=2), "hostile") for n in range(3)]
    lurkers += [figure("Ghoul", 1, 10, "hostile", light={"dim": 5}), figure("Imp", 5, 1, hidden=True, light="torch")]
    return plain, secret | {"figures": [*lurkers, *secret["figures"]]}


@pytest.mark.parametrize("to", EVERY_FORMAT)
def test_nor_does_what_the_dark_hides_change_it(to):
    for seed, rules in enumerate(("genesys", "dnd5e"), 2 * EVERY_FORMAT.index(to)):
        plain, secret = with_and_without_lurkers(seed)
        assert players_files(plain, to, rules) == players_files(secret, to, rules), seed


@pytest.mark.parametrize("seed", range(12))
def test_the_players_have_just_the_foes_and_with_reveal_seen_the_cells_that_the_party_perceives(seed):
    rng, source = random.Random(seed), cluttered(seed, 12, 9, walls=0, figures=8)
    for number, one in enumerate(source["figures"]):
        one |= {"side": "hostile" if number > 1 else "friendly", "stats": {"darkvision": rng.choice([0, 0, 15])}}
        one |= rng.choice([{}, {}, {"light": {"bright": 5, "dim": 12}}])
    source |= {"ambient": "dark", "walls": [{"points": [[6, 0], [6, 6]]}], "lights": [{"at": [9, 2], "dim": 10}]}
    party = annotated(source, "fabula").tokens[:2]
    perceived = {one.name for viewer in party for one in viewer.targets if one.perceived != "unseen"}
    for reveal in ("public", "seen"):
        board = annotated(source, "fabula", players=True, reveal=reveal)
        made_out = {one.name for viewer in board.tokens[:2] for one in viewer.targets if one.perceived != "unseen"}
        assert {one.token.name for one in board.tokens[2:]} == perceived - {"T0", "T1"} == made_out - {"T0", "T1"}
    empty = np.ones(board.grid.shape, dtype=bool)
    for one in annotated(source).tokens:
        empty[tuple(np.transpose(one.cells)[::-1])] = False
    assert (board.shown == np.any([viewer.perceives != UNSEEN for viewer in party], axis=0))[empty].all()


def test_a_foe_who_is_seen_by_the_torch_of_one_who_is_not_stays_lit_and_the_torch_leaves_no_trace():
    figures = [ASH, figure("Orc", 5, 1, "hostile"), figure("Torchbearer", 4, 4, "hostile", light="torch")]
    board = annotated(plan(9, 6, [[[0, 3], [4.6, 3]]], figures, ambient="dark"), players=True)
    assert [(one.name, one.perceived) for one in board.tokens[0].targets] == [("Orc", "plainly")]
    assert np.argwhere(board.light != DARK).tolist() == [[1, 5]] and not board.scene.lights


@pytest.mark.parametrize("to", ["board", "foundry"])
def test_what_is_seen_by_a_lamp_round_the_corner_stays_lit_without_the_lamp(to):
    source = plan(9, 6, [[[0, 3], [4.6, 3]]], [ASH], ambient="dark", lights=[{"at": [4.5, 4.5]}])
    board = annotated(source, players=True, reveal="seen")
    again = annotated(written(source, to, players=True, setup={"reveal": "seen"}))
    assert not again.scene.lights and (again.light == board.light)[board.shown].all() and board.light[1, 5] != DARK


def foundry_vault(is_furnished):
    """Two cells of rock part a lit hall from the map's east edge, where the second has a room."""
    ash = {"_id": "a" * 16, "name": "Ash", "x": 100, "y": 100, "disposition": 1, "sight": {"enabled": True, "range": 9}}
    orc = {"_id": "b" * 16, "name": "Orc", "x": 300, "y": 100, "disposition": -1, "displayName": 0}
    fields = {
        "walls": [{"c": [600, 0, 600, 600], "sound": 10}],
        "tokens": [ash, orc | {"texture": {"src": "orc.png"}}],
        "lights": [{"x": 200, "y": 200, "config": {"dim": 20, "animation": {"type": "torch"}}}],
        "tiles": [{"x": 0, "y": 0, "width": 100, "height": 100, "texture": {"src": "rug.png"}}],
        "background": {"src": "maps/hall.png"},
    }
    if is_furnished:
        pieces = [600, 0, 600, 200], [600, 200, 600, 300], [600, 300, 600, 600], [600, 100, 800, 100]
        pieces += [800, 100, 800, 400], [800, 400, 600, 400]
        fields["walls"] = [{"c": ends, "sound": 10, "door": 2 * (index == 1)} for index, ends in enumerate(pieces)]
        vampire = {
            "name": "Vampire",
            "texture": {"src": "art/Vampire.png"},
            "actorId": "c" * 16,
            "delta": {"name": "V"},
        }
        fields["tokens"] = [{"name": "Lich", "x": 700, "y": 200}, ash, orc | vampire]
        fields["lights"] += [{"x": 700, "y": 200, "config": {"dim": 9}}, {"x": 9, "y": 9, "hidden": True}]
        tile = fields["tiles"][0]
        fields["tiles"] = [tile | {"hidden": True}, tile | {"flags": {"trap": {}}}, tile | {"x": 650, "y": 150}]
        fields["drawings"] = [{"x": 650, "y": 150, "text": "Gold"}, {"x": 9, "y": 9, "text": "Trap", "hidden": True}]
        fields |= {"notes": [{"x": 9, "y": 9, "text": "Push here"}], "sounds": [{"x": 700, "y": 200, "path": "a.ogg"}]}
        fields["regions"] = [{"name": "Trap", "shapes": [], "behaviors": [{"type": "executeScript"}]}]
        fields |= {"thumb": "thumb.png", "journal": "d" * 16, "initial": {"x": 700}, "flags": {"a": {"b": 1}}}
    return foundry(9, 6, **fields)


@pytest.mark.parametrize("to", EVERY_FORMAT)
def test_nor_do_the_secrets_of_a_foundry_scene_change_it(to):
    assert players_files(foundry_vault(False), to) == players_files(foundry_vault(True), to)


@pytest.mark.parametrize("version", [12, 13, 14])
def test_a_foundry_scene_keeps_all_that_is_no_secret(version):
    record = written(foundry_vault(True), players=True, foundry_version=version)
    (wall,), (light,), (tile,), (ash, foe) = (record[key] for key in ("walls", "lights", "tiles", "tokens"))
    assert (wall["sound"], light["config"]["animation"], tile["texture"]["src"]) == (10, {"type": "torch"}, "rug.png")
    assert (ash["sight"]["range"], foe["displayName"], foe["name"]) == (9, 0, "Token 2")


@pytest.mark.parametrize("to", EVERY_FORMAT)
@pytest.mark.parametrize("reveal", ["public", "seen"])
def test_the_art_of_a_secret_room_is_in_no_file(to, reveal, tmp_path):
    def files(colour):
        art = Image.new("RGB", (900, 600), "darkgreen")
        art.paste(colour, (600, 100, 800, 400))
        source = saved(tmp_path / colour / "a.json", foundry_vault(True) | {"background": {"src": "hall.png"}})
        source.with_name("hall.png").write_bytes(picture_bytes(art))
        result = rendered(converter.read(source), to, players=True, setup={"reveal": reveal})
        assert b"hall.png" not in result.data
        return result.data, dict(result.beside), result.thumbnail

    assert files("magenta") == files("yellow")


def test_the_rest_of_the_art_stays_and_the_rock_round_the_room_does_not_outline_it(tmp_path):
    (tmp_path / "art.png").write_bytes(picture_bytes(Image.new("RGB", (900, 600), "darkgreen")))
    result = rendered(foundry_vault(True), "foundry", players=True, image=tmp_path / "art.png")
    is_green = np.asarray(Image.open(BytesIO(result.beside["out.foundry.png"])))[..., 1] > 0
    assert is_green[:, :595].all() and not is_green[:, 600:].any() and tmp_path / "art.png" in result.inputs


def test_a_room_on_the_outside_of_a_dungeon_with_a_front_door_leaves_no_outline(tmp_path):
    hall = [
        [[2, 3], [2, 2], [7, 2], [7, 3]],
        [[7, 4], [7, 7], [2, 7], [2, 4]],
        {"kind": "door", "points": [[2, 3], [2, 4]]},
    ]
    vault = [{"kind": "secret-door", "points": [[7, 3], [7, 4]]}, [[7, 2], [10, 2], [10, 5], [7, 5]]]
    plain, secret = plan(12, 9, [*hall, [[7, 3], [7, 4]]]), plan(12, 9, [*hall, *vault])
    assert players_files(plain, "svg") == players_files(secret, "svg")
    art = Image.new("RGB", (1200, 900), "wheat")
    art.paste("grey", (700, 180, 1020, 520))  # with the thickness of its walls
    (tmp_path / "art.png").write_bytes(picture_bytes(art))
    (painted,) = players_files(secret, "foundry", image=tmp_path / "art.png")[1].values()
    assert [colour for _, colour in Image.open(BytesIO(painted)).getcolors()] == [art.getpixel((0, 0))]


@pytest.mark.parametrize("has_ash", [True, False])
def test_the_vault_is_hidden_whether_or_not_a_token_says_where_the_party_is(has_ash, tmp_path):
    lines = (FAULTS / "secret.yaml").read_text().splitlines()
    source = saved(tmp_path / "a.yaml", "\n".join(line for line in lines if has_ash or "Ash" not in line))
    result = run("convert", source, "--players")
    board = json.loads(result.stdout)
    assert [one["name"] for one in board["tokens"]] == ["Ash" if has_ash else "Vantage"]
    assert (board["scene"]["areas"], board["moves"], board["warnings"], set("".join(board["terrain"]))) == (
        [],
        [],
        [],
        {"."},
    )
    assert ("no friendly token" in result.stderr) != has_ash and "what secret doors hide" in result.stderr


@pytest.mark.parametrize("reveal", ["public", "all", "reachable", "seen"])
def test_a_foe_in_sight_has_no_stats_answers_or_move(reveal):
    orc = figure("Orc", 4, 1, "hostile", stats={"agility": 5})
    moves = [{"figure": name, "path": [[2.5, 2.5]]} for name in ("Orc", "Ash")]
    board = annotated(plan(6, 4, figures=[orc, ASH], moves=moves), players=True, reveal=reveal)
    orc, ash = board.tokens
    assert (orc.token.stats, orc.reach, orc.targets, [move.figure for move in board.moves]) == ({}, None, (), ["Ash"])
    assert ash.reach and ash.token.stats and [one.name for one in ash.targets] == ["Orc"]


def test_a_players_sheet_of_a_crowd_has_no_secret_and_no_foes_view():
    crowd = [ASH, *(figure(f"Orc {n}", 3 + n % 10, n // 10, "hostile") for n in range(70))]
    spy = figure("Spy", 0, 0, "hostile", hidden=True)
    plain, secret = (players_files(plan(14, 8, figures=some), "html", "dnd5e") for some in (crowd, [spy, *crowd]))
    assert plain == secret
    data = sheet_data(plain[0])
    views = [one["on"]["0"] for one in data["tokens"]]
    assert [one["name"] for one in views if one["range"] or one["sight"] or one["reach"]] == ["Ash"]
    assert [list(one) for one in data["fragments"][1:]] == [["exchanges"]] * 70
    assert set(re.findall(r'"(\d+)-\d+"', plain[0].decode() + str(data))) == {"0"}


def test_a_hidden_name_is_nowhere():
    scene, by_day = converter.read(FAULTS / "dark-names.json"), {"players": True, "setup": {"ambient": "bright"}}
    assert not any(
        b"Doppel" in rendered(scene, to, **by_day).data for to in ("board", "foundry", "html", "svg", "inch")
    )
    assert "Doppel" not in str(sheet_data(rendered(scene, "html", **by_day).data))
    assert [one["displayName"] for one in written(scene, **by_day)["tokens"]] == [30, 0]


def test_the_dark_stays_dark_and_keeps_its_foe():
    record = written(converter.read(FAULTS / "dark-names.json"), players=True)
    assert record["environment"] == {"darknessLevel": 1, "globalLight": {"enabled": False}}
    assert [(one["name"], one["sight"]) for one in record["tokens"]] == [("Ash", {"enabled": True, "range": 5})]


@needs_corpus
def test_a_daylit_scene_stays_daylit():
    scene = converter.read(CORPUS / "foundry/v12-apple-orchard.json")
    own, players = written(scene), written(scene, players=True)
    assert all(own[key] == players[key] for key in ("environment", "tokenVision", "grid"))


def text_of(mat):
    return "".join(page.extract_text() for page in PdfReader(mat).pages)


def test_a_mat_is_the_players_copy_unless_the_gm_asks_for_his_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = saved(Path("maps/secret.yaml"), (FAULTS / "secret.yaml").read_text())
    scene = converter.read(source)
    run("convert", source, "-o", "1.pdf", "-o", "own.svg", "--doors", "open")
    run("convert", source, "-o", "2.pdf", "--no-players")
    converter.write(scene, "3.pdf")
    converter.write(converter.annotate(scene, doors="open"), "4.pdf")
    converter.write(converter.annotate(scene, players=False), "5.pdf")
    write_project('{output = "6.pdf"}', '{output = "7.pdf", players = false}')
    build()
    assert [number for number in range(1, 8) if "pit trap" in text_of(f"{number}.pdf")] == [2, 5, 7]
    assert "Secret door" not in text_of("1.pdf") and "pit trap" in Path("own.svg").read_text()


def test_foes_and_rooms_appear_as_the_party_finds_them():
    fight = converter.Encounter(converter.read(FAULTS / "secret.yaml"), players=True)
    assert [one.name for one in fight.scene.tokens] == ["Ash"]
    fight.set_door((8, 3.5), "open")
    assert ([one.name for one in fight.scene.tokens], len(fight.scene.areas)) == (["Ash", "Vampire Lord"], 1)
    fight.move_token(fight.scene.tokens[1].id, "P8")
    assert [one.name for one in fight.scene.tokens] == ["Ash"]


def test_what_the_party_sees_through_a_window_is_no_secret():
    walls = [{"kind": "window", "points": [[4, 0], [4, 2]]}, {"kind": "secret-door", "points": [[4, 2], [4, 3]]}]
    walls += [[[4, 3], [4, 9]], [[4, 3], [7, 3]]]
    source = plan(9, 9, walls, [ASH, figure("Orc", 6, 1, "hostile"), figure("Cook", 5, 7)])
    assert [one.token.name for one in annotated(source, players=True).tokens] == ["Ash", "Orc"]


@pytest.mark.parametrize("has_another_way", [False, True])
def test_a_secret_doorway_through_rock_leaves_no_niche(has_another_way):
    rooms = shapely.box(1, 1, 6, 6) | shapely.box(7, 1, 10, 6)
    floor = rooms | shapely.box(6, 5, 7, 6) if has_another_way else rooms
    hollow = shapely.Polygon((floor | shapely.box(6, 2, 7, 3)).exterior)
    areas = [patch("obstacle", 0, 0, 11, 7) | {"holes": [hollow.exterior.coords[:]]}]
    areas += [patch("obstacle", 6, 3, 1, 2)] * has_another_way
    door = {"kind": "secret-door", "points": [[6.5, 2], [6.5, 3]]}
    scene = converter.annotate(scene_of(plan(11, 7, [door], [ASH], areas)), players=True).scene
    rock = shapely.union_all([shapely.Polygon(area.points, area.holes) for area in scene.areas])
    assert not scene.walls and (shapely.box(0, 0, 11, 7) - rock).equals(floor if has_another_way else rooms.geoms[0])


def test_a_party_that_waits_off_the_map_sees_no_foe():
    source = plan(8, 6, figures=[figure("Ash", -5, 1, "friendly"), figure("Orc", 6, 2, "hostile")])
    board = converter.Encounter(scene_of(source), players=True).board()
    assert [token.name for token in board.scene.tokens] == ["Ash"]
