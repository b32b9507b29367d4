import json

import pytest

from converter.errors import InputError
from tests.readers.makers import fixture, floor_of, lines, reachable, warned
from tests.support import CORPUS, board_of, needs_corpus, scene_of, target


def test_floor_is_the_rooms_and_all_else_is_rock():
    assert board_of(fixture("watabou.json"))["terrain"] == [
        "#.....##...#",
        "#.....#.....",
        "............",
        "#.....#.....",
        "#.....##...#",
        "###.#####.##",
        "##...###...#",
        "##...###...#",
        "##~~.###...#",
    ]


def test_a_leaf_crosses_its_cell_and_a_secret_one_is_flush_with_the_wall():
    scene = scene_of(fixture("watabou.json"))
    assert lines(scene, "door") == [((6.5, 2), (6.5, 3)), ((9, 5.5), (10, 5.5))]
    assert lines(scene, "secret-door") == [((3, 5), (4, 5))]
    assert (scene.name, scene.scale) == ("The Salt Vault", "assumed")
    assert warned(scene) == {"water-guessed", "decorations-ignored"}


def test_shut_doors_part_the_rooms_and_open_ones_join_them():
    shut, opened = (board_of(fixture("watabou.json"), doors=doors) for doors in ("closed", "open"))
    assert reachable(shut, (3, 2)) == {(0, 2)} | {(x, y) for x in range(1, 6) for y in range(5)}
    assert reachable(opened, (3, 2)) == floor_of(opened)
    assert sum("door" in edge["kind"] for edge in shut["edges"]) == 3


def test_a_portcullis_is_seen_through():
    board = board_of(fixture("watabou.json"), tokens=["Ash@9,3", "Bo@9,7"])
    assert target(board, "Ash", "Bo")["sight"] != "none"
    assert (9, 7) not in reachable(board, (9, 3))


@pytest.mark.parametrize(("number", "locks"), [(0, []), (2, []), (8, []), (9, []), (5, [False]), (7, [True])])
def test_door_types(number, locks):
    dungeon = fixture("watabou.json")
    dungeon["doors"] = [dungeon["doors"][1] | {"type": number}]
    assert [wall.locked for wall in scene_of(dungeon).walls if wall.is_door] == locks


def test_a_door_without_a_direction_is_refused_with_its_place():
    dungeon = fixture("watabou.json")
    dungeon["doors"][1]["dir"] = {"x": 0, "y": 0}
    with pytest.raises(InputError, match=r"doors\[1\]\.dir"):
        scene_of(dungeon)


@needs_corpus
@pytest.mark.parametrize("name", ["abbey", "hold", "observatory"])
def test_a_real_dungeon_is_all_joined_up(name):
    board = board_of(json.loads((CORPUS / f"makers/watabou-{name}.json").read_bytes()), doors="open")
    assert reachable(board, tuple(board["tokens"][0]["cell"])) == floor_of(board)
