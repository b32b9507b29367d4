"""What players get of a building. Adding a secret floor leaves their files as they were, in every format."""

import json
import random
from dataclasses import replace

import pytest

import converter
from converter.model.building import all_tokens, floors_of, stairs_of
from converter.model.scene import Landing, Wall
from converter.writers import WRITERS
from converter.writers.board import board_to_json
from tests.readers.foundry_floors import changing, level, rectangle, surface, teleport
from tests.reference.buildings import air, box, building, floor, random_building, standing
from tests.support import FIXTURES, foundry, run, saved

ASH = standing("Ash", 1, 1, "friendly")


def manor(seed, has_secrets):
    """A hall under a gallery. Its secrets are a crypt, a loft beyond that, and a vault beside the gallery."""
    rng = random.Random(seed)
    walls = [{"c": [600, 0, 600, 600], "levels": [name]} for name in ("hall", "gallery")]
    tokens = [
        {"name": "Orc", "x": 300, "y": 300, "level": "gallery", "elevation": 10},
        {"x": 0, "y": 0, "level": "hall"},
    ]
    tokens += [{"name": "Ash", "x": 100, "y": 100, "level": "hall", "disposition": 1}] * (seed % 3 > 0)
    fields = {"levels": [level("hall", 0), level("gallery", 10)], "initialLevel": "hall", "walls": walls}
    regions = [changing("stairs", ["hall", "gallery"], rectangle(5, 0)), surface(10, 20, rectangle(3, 0, 3, 6))]
    if seed % 4 == 3:  # with the secrets gone, one floor is left
        fields["levels"], regions, tokens = fields["levels"][:1], [], tokens[1:]
        del walls[1]
    if has_secrets:
        fields["levels"] = [level("crypt", -10), *fields["levels"], level("loft", 30)]
        fields["initialLevel"] = rng.choice(["hall", "crypt"]) if seed % 3 else "hall"
        tokens = [{"name": "Lich", "level": "crypt", "elevation": -10}, {"level": "loft", "disposition": 0}, *tokens]
        walls += [
            {"c": [0, 300, 900, 300], "levels": ["crypt"]},
            {"c": [0, 0, 200, 300], "door": 1, "levels": ["crypt"]},
        ]
        ways = [teleport("up", ["far"], rectangle(7, 1), levels=["crypt"]), teleport("far", [], levels=["loft"])]
        if seed % 2:
            ways += [changing("trapdoor", ["crypt", "hall"], rectangle(2, 2), hidden=True)]
        else:
            pieces = [600, 0, 600, 200], [600, 200, 600, 300], [600, 300, 600, 600], [600, 100, 800, 100]
            pieces += [800, 100, 800, 400], [800, 400, 600, 400]
            walls[:1] = [{"c": ends, "door": 2 * (n == 1), "levels": ["hall"]} for n, ends in enumerate(pieces)]
            ways += [changing("closet", ["crypt", "hall"], rectangle(7, 2))]
        if regions:
            ring = [600, 400, 800, 400], [800, 400, 800, 600], [800, 600, 600, 600]
            walls += [{"c": ends, "levels": ["gallery"]} for ends in ring]
            ways += [surface(10, 20, rectangle(6, 4, 2, 2)), changing("ladder", ["gallery", "loft"], rectangle(7, 5))]
        regions = [*ways, *regions]
    return foundry(9, 6, **fields, tokens=tokens, regions=regions)


def players_files(source, to, folder, *options):
    suffix = next(writer.suffixes[0] for writer in WRITERS if writer.name == to)
    path, output = saved(folder / "manor.json", source), folder / "out" / f"map{suffix}"
    output.parent.mkdir()
    result = run("convert", path, "--players", "--to", to, "-o", output, *options)
    assert result.exit_code == 0, result.stderr
    return {str(file.relative_to(folder)): file.read_bytes() for file in output.parent.rglob("*") if file.is_file()}


@pytest.mark.parametrize("to", [writer.name for writer in WRITERS])
def test_secret_floors_and_rooms_leave_the_players_files_as_they_were(to, tmp_path):
    first = 3 * [writer.name for writer in WRITERS].index(to)
    for seed in range(first, first + (12 if to in ("board", "foundry") else 2)):
        plain, secret = (players_files(manor(seed, has), to, tmp_path / f"{seed}{has}") for has in (False, True))
        assert plain == secret, seed


@pytest.mark.parametrize("reveal", ["reachable", "seen"])
@pytest.mark.parametrize("seed", [1, 2, 7])
def test_nor_do_they_change_what_is_revealed(reveal, seed, tmp_path):
    plain, secret = (
        players_files(manor(seed, has), "board", tmp_path / str(has), "--reveal", reveal) for has in (False, True)
    )
    assert plain == secret


def test_the_gm_is_told_what_was_left_out_and_reveal_all_keeps_the_floors(tmp_path):
    source = saved(tmp_path / "manor.json", manor(1, True))
    assert "the floor 'Crypt'" in run("convert", source, "--players").stderr
    board = json.loads(run("convert", source, "--players", "--reveal", "all").stdout)
    assert len(board["floors"]) == 3 and '"secret": true' not in json.dumps(board)


def for_players(scene, **options):
    return converter.Encounter(scene, players=True, notes=False, **options).scene


def names(scene):
    return [one.floor for one in floors_of(scene)], sorted(one.name for one in all_tokens(scene))


def flight(key, column, row, **more):
    """Its two ends."""
    ends = f"{key}-a", f"{key}-b"
    return [Landing(own, box(column, row), leads_to=(other,), **more) for own, other in (ends, ends[::-1])]


def parted(door):
    """West from east, by a wall with this kind of door."""
    return [Wall((4, 0), (4, 3)), Wall((4, 3), (4, 4), door), Wall((4, 4), (4, 7))]


def test_a_room_behind_a_secret_door_is_no_secret_if_ordinary_stairs_lead_into_it():
    (west, west_top), (east, east_top) = flight("west", 0, 0), flight("east", 7, 0)

    def house(*more):
        hall = floor(
            "Hall", 0, walls=parted("secret-door"), tokens=[ASH, standing("Cook", 6, 5)], landings=[west, east]
        )
        return building(hall, floor("Attic", 2, walls=more, landings=[west_top, east_top]))

    assert names(for_players(house())) == (["Hall", "Attic"], ["Ash", "Cook"])
    shut_off = for_players(house(*parted("wall")))
    assert (names(shut_off), len(stairs_of(shut_off))) == ((["Hall", "Attic"], ["Ash"]), 1)


def test_a_landing_that_reaches_a_little_way_through_a_wall_gives_no_room_away():
    foot, head = (one._replace(points=box(3, 0, 1.3)) for one in flight("a", 3, 0))
    attic = floor("Attic", 2, walls=parted("secret-door"), tokens=[standing("Cook", 6, 5)], landings=[head])
    assert names(for_players(building(floor("Hall", 0, tokens=[ASH], landings=[foot]), attic)))[1] == ["Ash"]


def test_a_chute_out_of_a_secret_floor_does_not_give_it_away_and_a_floor_without_stairs_stays():
    foot, head = flight("a", 3, 0, secret=True)
    hall = floor("Hall", 0, tokens=[ASH], landings=[foot, Landing("end", box(5, 5))])
    attic = floor("Attic", 2, landings=[head, Landing("chute", box(5, 5), leads_to=("end",))])
    scene = for_players(building(hall, attic, floor("Roof", 4)))
    assert (names(scene)[0], scene.landings) == (["Hall", "Roof"], ())


def test_namesakes_show_no_gap():
    foot, head = flight("a", 3, 0, secret=True)
    floors = floor("Deck (1)", 0, tokens=[ASH], landings=[foot]), floor("Deck (2)", 2, landings=[head])
    fight = converter.Encounter(building(*floors, floor("Deck (3)", 4)), players=True, notes=False)
    assert names(fight.scene)[0] == ["Deck (1)", "Deck (2)"] and fight.on_floor("Deck (3)").scene.floor_elevation == 4


@pytest.mark.parametrize("reveal", ["public", "seen"])
def test_a_floor_that_has_another_name_in_its_source_goes_by_the_gms(reveal):
    annex = floor("Annex", 2, tokens=[standing("Bree", 1, 1, "friendly")])
    annex = replace(annex, origin=replace(annex.origin, source_floor="Ground"))
    fight = converter.Encounter(
        building(floor("Hall", 0, tokens=[ASH]), annex), players=True, reveal=reveal, notes=False
    )
    assert (fight.players_copy.left_out, fight.on_floor("Annex").scene.floor) == ("", "Annex")


def test_without_a_party_the_secret_floor_stays_secret_when_it_is_put_on_top():
    foot, head = flight("a", 3, 0, secret=True)
    scene = building(
        floor("Hall", 0, landings=[head]), floor("Crypt", -2, tokens=[standing("Monk", 1, 1)], landings=[foot])
    )
    assert not all_tokens(converter.Encounter(scene, players=True, notes=False).on_floor("Crypt").scene)


def test_foes_are_those_that_the_party_perceives_from_any_floor():
    inn = converter.read(FIXTURES / "inn.json")
    assert names(for_players(inn)) == (["Cellar", "Ground", "Gallery"], ["Archer", "Ash", "Bree"])


def test_reveal_reachable_goes_by_stairs_and_reveal_seen_by_sight():
    inn = converter.read(FIXTURES / "inn.json")
    assert names(for_players(inn, reveal="reachable"))[1] == ["Archer", "Ash", "Bree", "Rat"]
    board = converter.annotate(inn, players=True, reveal="seen")
    assert names(board.scene) == (["Ground", "Gallery"], ["Archer", "Ash", "Bree"])
    gallery = board.on_floor("Gallery")
    assert gallery.shown[3, 6] and not gallery.shown[1, 1]
    assert all(one.veil for one in floors_of(board.scene)) and all(one.veil for one in floors_of(gallery.scene))


def test_reveal_reachable_jumps_to_stairs_on_another_roof():
    (foot, head), (ladder, top) = flight("a", 0, 0), flight("b", 7, 0)
    roofs = floor("Roofs", 2, areas=[air(3, 0, 2, 7)], landings=[head, ladder])
    town = building(floor("Street", 0, tokens=[ASH], landings=[foot]), roofs, floor("Tower", 4, landings=[top]))
    assert names(for_players(town, reveal="reachable"))[0] == ["Street", "Roofs", "Tower"]


def test_stairs_whose_other_end_is_not_seen_are_a_way_out():
    foot, head = flight("a", 3, 0, name="To the lich")
    scene = building(floor("Hall", 0, tokens=[ASH], landings=[foot]), floor("Attic", 2, landings=[head]))
    seen = for_players(scene, reveal="seen")
    assert (seen.floor, seen.other_floors) == ("", ())
    assert seen.landings == (Landing("landing-1", box(3, 0), way_out="elsewhere"),)


def test_a_floor_that_the_party_looks_down_on_is_no_secret():
    foot, head = flight("a", 0, 0, secret=True)
    hall = floor("Hall", 0, tokens=[standing("Orc", 7, 1, "hostile")], landings=[foot])
    gallery = floor("Gallery", 2, tokens=[ASH], areas=[air(2, 0, 7, 7)], landings=[head])
    assert names(for_players(building(gallery, hall))) == (["Hall", "Gallery"], ["Ash", "Orc"])


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("reveal", ["public", "reachable", "seen"])
def test_a_random_building_is_the_same_for_players_with_a_secret_floor_beneath_it(seed, reveal):
    plain = random_building(seed, grid=["square", "hex-rows"][seed % 2], dark=seed % 3 == 0)
    plain = replace(plain, tokens=(*plain.tokens, ASH))
    foot, head = flight("secret", seed, 2, secret=True)
    lowest = floors_of(plain)[0]
    crypt = replace(lowest, source=replace(lowest.source, level="Crypt"), floor_elevation=-3, landings=(foot,))
    crypt = replace(crypt, tokens=(standing("Lich", 2, 2, "hostile"),))
    secret = replace(plain, landings=(head, *plain.landings), other_floors=(crypt, *plain.other_floors))
    boards = (converter.annotate(one, players=True, reveal=reveal, notes=False) for one in (plain, secret))
    first, second = map(board_to_json, boards)
    assert first == second and "Crypt" not in str(second)
