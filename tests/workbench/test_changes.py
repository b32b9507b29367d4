"""Each change does what was asked and no more, and the saved notes give the same map afterwards."""

import json
import random
import shutil
import zipfile

import numpy as np
import pytest

import converter
from converter.errors import InputError
from converter.model.board import DIFFICULT, IMPASSABLE, OPEN
from converter.workbench import answers
from converter.writers.board import board_to_json
from tests.support import FIXTURES, figure, foundry, patch, plan, run, saved
from tests.workbench.driving import bench_on

BY_HAND = """\
# mine
tokens:
  "*a*": {side: neutral}  # a pattern
  Ash: {stats: {genesys: {Agility: 4}}, weapons: [bow]}
  Wolf:
    at: B10
walls:
  - {points: [[9, 7], [11, 7], [11, 9]], height: 4}
  - {at: [1, 3], cover: true}
doors:
  - {at: H4, state: locked}
  - {at: [4, 1.1], kind: door}
"""


def scene(bench):
    return bench.encounter().scene


def named(bench, name):
    return next(token for token in scene(bench).tokens if token.name == name)


def lines(bench):
    """The walls, whatever their order and however they are written."""
    return sorted(
        (*np.round([*wall.a, *wall.b], 4).tolist(), wall.kind, wall.open, wall.cover) for wall in scene(bench).walls
    )


def as_converted(source, bench, **reading):
    fresh = converter.annotate(converter.read(source, **reading))
    return board_to_json(fresh) == board_to_json(bench.encounter().board())


def test_one_of_a_group_is_moved_or_removed_alone(tmp_path):
    saved(tmp_path / "a.notes.yaml", "tokens:\n  Rat: {count: 3, at: E5}\n")
    bench = bench_on(saved(tmp_path / "a.json", plan(9, 9)))
    last = named(bench, "Rat 3").at
    bench.change("place_tokens", places={named(bench, "Rat 1").id: (0.5, 0.5)}, snaps=True)
    bench.change("remove_tokens", ids=[named(bench, "Rat 2").id])
    assert {one.name: one.at for one in scene(bench).tokens} == {"Rat 1": (0.5, 0.5), "Rat 3": last}


def act_at_random(bench, chance):
    """Makes one change, and checks that it was made."""
    before, walls = scene(bench), lines(bench)
    grid, places = before.grid, {token.name: token.at for token in before.tokens}
    cell = grid.cell_of(chance.choice(np.flatnonzero(grid.on_map).tolist()))
    at, token, wall = grid.centre(cell), chance.choice(before.tokens), chance.choice(before.walls)
    free = (round(at[0] + chance.uniform(0.1, 0.3), 3), round(at[1] - chance.uniform(0.1, 0.3), 3))
    its_line = (*np.round([*wall.a, *wall.b], 4).tolist(), wall.kind, wall.open, wall.cover)
    match chance.choice(["add", "place", "set", "remove", "draw", "cut", "erase", "corner", "door", "paint", "move"]):
        case "add":
            made = bench.change("add_tokens", name="Orc", number=2, at=at, snaps=True, side="hostile", size=2)
            assert [one.form for one in scene(bench).tokens if one.id in made["chosen"]] == [2, 2]
        case "place":
            bench.change("place_tokens", places={token.id: free}, snaps=False)
            places[token.name] = free
        case "set":
            bench.change(
                "set_tokens", values={token.id: {"side": "friendly", "elevation": 10, "stats": {"flying": True}}}
            )
            now = named(bench, token.name)
            assert (now.side, now.elevation * before.cell.size) == ("friendly", pytest.approx(10))
            assert bench.encounter().setup.rule_set.stats_given(now)["flying"]
        case "remove" if len(before.tokens) > 1:
            bench.change("remove_tokens", ids=[token.id])
            del places[token.name]
            assert len(scene(bench).tokens) == len(places)
        case "draw":
            bench.change("draw_wall", a=at, b=free, kind="cover")
            walls.append((*np.round([*at, *free], 4).tolist(), "wall", False, True))
        case "cut" if not (wall.object or wall.sight or wall.one_way):
            a, b = (tuple(np.add(wall.a, np.subtract(wall.b, wall.a) * share).tolist()) for share in (0.25, 0.75))
            bench.change("draw_wall", a=a, b=b, kind="door")
            walls.remove(its_line)
            walls += [
                (*np.round([*wall.a, *a], 4).tolist(), *its_line[4:]),
                (*np.round([*b, *wall.b], 4).tolist(), *its_line[4:]),
            ]
            walls.append((*np.round([*a, *b], 4).tolist(), "door", False, False))
            if np.hypot(*np.subtract(a, b)) < 0.3:  # its neighbours may be under it too
                walls = lines(bench)
        case "erase":
            bench.change("erase_wall", wall=wall[:3])
            walls.remove(its_line)
        case "corner":
            to = (wall.a[0] + 0.25, wall.a[1] + 0.125)
            bench.change("move_corners", moves=[(wall.a, to)])
            ends = [[to if np.allclose(end, wall.a, atol=1e-6) else end for end in one[:2]] for one in before.walls]
            walls = [
                (*np.round([*a, *b], 4).tolist(), one.kind, one.open, one.cover)
                for (a, b), one in zip(ends, before.walls, strict=True)
            ]
        case "door" if wall.is_door:
            bench.change("swing_door", wall=wall[:3], open=not wall.open)
            walls[walls.index(its_line)] = (*its_line[:5], not wall.open, wall.cover)
        case "paint":
            kind, terrain = chance.choice([("difficult", DIFFICULT), ("impassable", IMPASSABLE), ("open", OPEN)])
            wanted = bench.encounter().layers.layout(before)[0].ground.terrain.copy()
            wanted[cell[::-1]] = terrain
            bench.change("paint", cells=[cell], kind=kind)
            assert np.array_equal(bench.encounter().layers.layout(scene(bench))[0].ground.terrain, wanted)
        case "move":
            bench.change("set_moves", token_id=token.id, moves=[{"pace": "run", "path": [free]}])
            assert [move.path[0].at for move in scene(bench).moves if move.figure == token.id] == [pytest.approx(free)]
    assert np.allclose([named(bench, name).at for name in places], list(places.values()))
    assert [(*np.round(line[:4], 2), *line[4:]) for line in lines(bench)] == [
        pytest.approx((*np.round(line[:4], 2), *line[4:]), abs=0.011) for line in sorted(walls)
    ]


@pytest.mark.parametrize(
    ("suffix", "notes"),
    [
        ("yaml", ""),
        ("yaml", BY_HAND),
        ("yaml", "starter"),
        ("yaml", "defaults: {grid: hex-rows}"),
        ("yaml", "grid: square\ndefaults: {grid: hex-columns, rules: cyno}"),
        ("yaml", "defaults: {rules: dnd5e, scale: 10 ft}"),
        ("yaml", "cell: 2.5ft\nscenes: {The Guardhouse: {tokens: {Ash: {at: A1}}}}"),
        ("toml", '# mine\n[tokens.Ash]\nside = "neutral"  # ours\n'),
        ("json", '{"tokens": {"Ash": {"side": "neutral"}}}'),
    ],
    ids=["none", "by hand", "starter", "hexes", "squares under hexes", "split", "own cells", "toml", "json"],
)
@pytest.mark.parametrize("seed", [1, 2])
def test_any_run_of_changes_is_saved_and_can_be_undone(guardhouse, suffix, notes, seed):
    notes = run("notes", guardhouse, "-o", "-").stdout if notes == "starter" else notes
    file, source = saved(guardhouse.with_suffix(f".notes.{suffix}"), notes), guardhouse.read_bytes()
    bench, chance = bench_on(guardhouse), random.Random(seed)
    for _ in range(25):
        act_at_random(bench, chance)
    assert as_converted(guardhouse, bench) and guardhouse.read_bytes() == source
    assert [line for line in notes.splitlines() if line.partition(" # ")[2] not in file.read_text("utf-8")] == []
    while bench.file.can_undo:
        bench.change("undo")
    assert file.read_text("utf-8") == notes


def test_several_alike_stand_apart_and_in_one_room(guardhouse):
    bench = bench_on(guardhouse)
    for _ in range(2):
        bench.change("add_tokens", name="Rat", number=4, at=(8.5, 1.5), snaps=True, side="hostile", size=1)
    rats = [token for token in scene(bench).tokens if token.name.startswith("Rat")]
    assert [rat.name for rat in rats] == [f"Rat {number}" for number in range(1, 9)]
    assert len({rat.at for rat in rats[1:]}) == 7 and all(8 < rat.at[0] < 11 and rat.at[1] < 5 for rat in rats)


def test_tokens_of_one_name_are_changed_one_at_a_time(tmp_path):
    source = saved(tmp_path / "den.json", plan(6, 3, figures=[figure("Rat", column, 0) for column in range(3)]))
    bench = bench_on(source)
    bench.change("remove_tokens", ids=["figure-1", "figure-3"])
    bench.change("place_tokens", places={"figure-2": (4.5, 2.5)}, snaps=True)
    bench.change("add_tokens", name="rat", number=1, at=(0.5, 2.5), snaps=True, side="hostile", size=1)
    assert [token[1:3] for token in scene(bench).tokens] == [("Rat", (4.5, 2.5)), ("rat 2", (0.5, 2.5))]


def test_a_renamed_token_keeps_its_move(guardhouse):
    bench = bench_on(guardhouse)
    [rat] = bench.change("add_tokens", name="Rat", number=1, at=(0.5, 9.5), snaps=True, side="hostile", size=1)[
        "chosen"
    ]
    bench.change("set_moves", token_id=rat, moves=[{"path": [(2.5, 9.5)]}])
    bench.change("rename_token", token_id=rat, name="RAT")
    assert [move.figure for move in bench.encounter().board().moves] == ["RAT"]
    with pytest.raises(InputError, match="has its name from the map"):
        bench.change("rename_token", token_id=named(bench, "Ash").id, name="Elm")


def test_a_stat_overrules_one_under_the_games_name(guardhouse):
    saved(guardhouse.with_suffix(".notes.yaml"), BY_HAND)
    bench = bench_on(guardhouse)
    bench.change("set_tokens", values={named(bench, "Ash").id: {"stats": {"agility": 1, "weapons": ["sword"]}}})
    assert bench.encounter().setup.rule_set.stats_given(named(bench, "Ash")) == {"agility": 1, "weapons": ["sword"]}


def test_a_wrong_value_is_refused_and_nothing_is_saved(guardhouse):
    bench = bench_on(guardhouse)
    with pytest.raises(InputError, match=r"^Agility 'quick' is not"):
        bench.change("set_tokens", values={named(bench, "Ash").id: {"stats": {"agility": "quick"}}})
    assert not bench.file.path.exists() and not bench.file.can_undo


def test_another_grid_or_game_moves_nothing(guardhouse):
    saved(guardhouse.with_suffix(".notes.yaml"), BY_HAND)
    bench = bench_on(guardhouse)
    before = lines(bench), named(bench, "Wolf").at
    bench.change("set_game", game="genesys", options={"second-manoeuvre": True})
    bench.change("set_board", grid="hex-rows")
    bench.change("set_game", game="pf2e", options={})
    assert scene(bench).hexes and (lines(bench), named(bench, "Wolf").at) == before


def test_a_rule_file_beside_the_map_is_a_game(guardhouse):
    saved(guardhouse.with_name("house.toml"), 'extends = "genesys"\n[stats.luck]\ndefault = 1\n')
    bench = bench_on(guardhouse)
    bench.change("set_game", game="house.toml", options={})
    bench.change("set_tokens", values={named(bench, "Ash").id: {"stats": {"luck": 3}}})
    assert named(bench, "Ash").stats == {"house": {"luck": 3}} and as_converted(guardhouse, bench)
    assert bench.building("fabula").board().rules.name == "fabula"


def test_repainting_keeps_the_grounds_height(tmp_path):
    bench = bench_on(saved(tmp_path / "hill.json", plan(3, 1, areas=[patch("impassable", 0, 0, 3, elevation=10)])))
    bench.change("paint", cells=[(0, 0)], kind="difficult")
    bench.change("paint", cells=[(2, 0), (9, 9)], kind="ground", elevation=5)
    board = bench.encounter().board()
    assert (board.terrain.tolist(), board.elevation.tolist()) == ([[DIFFICULT, IMPASSABLE, IMPASSABLE]], [[2, 2, 1]])


def test_a_door_that_is_shut_again_leaves_no_entry(guardhouse):
    bench = bench_on(guardhouse)
    for is_open in (True, False):
        bench.change("swing_door", wall=[(8, 3), (8, 4), "door"], open=is_open)
    assert "doors" not in bench.file.notes.data


def test_of_two_walls_on_one_line_only_one_is_erased(tmp_path):
    bench = bench_on(saved(tmp_path / "map.json", plan(6, 3, [[[0, 1], [6, 1]], [[2, 1], [3, 1]]])))
    bench.change("erase_wall", wall=[(2, 1), (3, 1), "wall"])
    assert lines(bench) == [(0, 1, 6, 1, "wall", False, False)]


def test_each_scene_of_a_pack_and_each_floor_has_its_own_notes(tmp_path):
    levels = [
        {"_id": name, "name": name, "elevation": {"bottom": low, "top": low + 20}}
        for name, low in (("Hall", 0), ("Loft", 20))
    ]
    scenes = [
        foundry(_id="a" * 16, name="Inn", levels=levels),
        foundry(_id="b" * 16, name="Inn"),
        foundry(_id="c" * 16),
    ]
    pack = saved(tmp_path / "scenes.db", "\n".join(map(json.dumps, scenes)))
    places = [(0, "Hall"), (0, "Loft"), (1, None), (2, None)]
    for number, place in enumerate(places):
        bench = bench_on(pack, *place)
        bench.change("add_tokens", name=f"T{number}", number=1, at=(1.5, 1.5), snaps=True, side="neutral", size=1)
    bench.change("set_game", game="fabula", options={})
    for number, (index, level) in enumerate(places):
        board = converter.annotate(converter.read(pack, scene=scenes[index]["_id"], level=level))
        assert ([token.name for token in board.scene.tokens], board.rules.name) == ([f"T{number}"], "fabula")


def test_maps_in_a_zip_have_their_notes_beside_it(tmp_path):
    with zipfile.ZipFile(source := tmp_path / "maps.zip", "w") as archive:
        archive.write(FIXTURES / "crypt.dd2vtt", "crypt.dd2vtt")
        archive.writestr(
            "a.json", json.dumps({"title": "The Deep", "rects": [{"x": 0, "y": 0, "w": 4, "h": 4}], "doors": []})
        )
    bench_on(source).change("add_tokens", name="Rat", number=1, at=(2.5, 2.5), snaps=True, side="hostile", size=1)
    tokens = {one.name: len(converter.annotate(one).scene.tokens) for one in converter.read_all(source)}
    assert tokens == {"The Deep": 1, "crypt": 0}


DOOR = {"kind": "door", "points": [[3, 1], [3, 2]]}


@pytest.mark.parametrize(
    ("code", "walls"),
    [
        ("gap-closed", [[[3, 0], [3, 1.48]], [[3, 1.52], [3, 4]]]),
        ("gap-wide", [[[3, 0], [3, 1.4]], [[0, 1.6], [6, 1.6]]]),
        ("door-on-wall", [[[3, 0], [3, 4]], DOOR]),
        ("duplicate-door", [[[3, 0], [3, 1]], [[3, 2], [3, 4]], DOOR, DOOR]),
        ("duplicate-wall", [[[3, 0], [3, 1]], [[3, 1], [3, 0]]]),
        ("zero-length-wall", [[[3, 0], [3, 1]], [[3, 1], [3, 1]]]),
    ],
)
def test_a_mend_leaves_check_nothing_to_find(code, walls, tmp_path):
    bench = bench_on(saved(tmp_path / "map.json", plan(6, 4, walls)))
    found = answers.findings(bench)["findings"]
    bench.change("mend", findings=[one["id"] for one in found if one["code"] == code and one["mend"]])
    assert [one["code"] for one in found if "room" not in one["code"]] == [code]
    assert [one for one in bench.encounter().check() if "room" not in one.code] == []
    assert scene(bench).walls


def test_a_gap_beside_a_wall_that_notes_cannot_draw_is_closed_by_stretching_it(tmp_path):
    hedges = [{"c": [200, top, 200, bottom], "sight": 10, "move": 20} for top, bottom in ((0, 198), (200, 400))]
    bench = bench_on(saved(tmp_path / "map.json", foundry(walls=hedges)))
    bench.change("mend", findings=[answers.findings(bench)["findings"][0]["id"]])
    assert not bench.encounter().check() and [wall.sight for wall in scene(bench).walls] == ["limited"] * 2


def test_saving_into_an_inch_map_keeps_what_was_typed(tmp_path):
    source = shutil.copy(FIXTURES / "ford.yaml", tmp_path / "ford.yaml")
    typed, bench = source.read_text("utf-8"), bench_on(source)
    bench.change("set_game", game="cyno", options={})
    bench.change("place_tokens", places={named(bench, "Bree").id: (6, 4)}, snaps=False)
    bench.change("draw_wall", a=(1, 20), b=(4, 20), kind="wall")
    assert source.read_text("utf-8") == typed
    bench.change("save_into_map")
    wall = "height: 3}\n  - {points: [[0.5, 10], [2, 10]]}\n"
    assert source.read_text("utf-8") == typed.replace("[4.75, 2.25]", "[3, 2]").replace("height: 3}\n", wall)
    assert bench_on(source).file.notes.data.keys() <= {"defaults", "grid"}
