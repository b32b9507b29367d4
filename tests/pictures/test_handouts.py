"""What players are given: --players, --reveal and --crop."""

import json
import re
from base64 import b64decode, b64encode
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
import shapely
from PIL import Image
from pypdf import PdfReader

import converter
from converter.errors import InputError
from tests.building.projects import build, write_project
from tests.pictures.helpers import annotated, opened, picture_bytes, rendered, sheet_data, skirmish
from tests.random_maps import closed_loop
from tests.sources.packs import lines
from tests.support import figure, foundry, patch, plan, run, saved, uvtt, xy

FORMATS = ("png", "jpeg", "webp", "svg", "html", "pdf")


def vault(seed):
    """A hall, a shut room and a secret room in a row. The seed furnishes the secret room."""
    walls = [[[4, 0], [4, 2]], {"points": [[4, 2], [4, 3]], "kind": "door"}, [[4, 3], [4, 6]]]
    walls += [[[8.3, 0], [8.3, 2]], {"points": [[8.3, 2], [8.3, 3]], "kind": "secret-door"}, [[8.3, 3], [8.3, 6]]]
    walls += [[[8.3, 1 + seed], [11, 1 + seed]]]
    people = [figure("Ash", 1, 2, "friendly"), figure("Guard", 2, 4, "hostile"), figure("Cook", 6, 2, "hostile")]
    people[:0] = [figure(f"Lich{seed}{number}", 9 + number, 5, "hostile") for number in range(seed + 1)]
    areas = [patch("difficult", 9, seed, 2), patch("ground", 10, 3, 2, 1 + seed, elevation=10)]
    return plan(12, 6, walls, people, areas, name="Vault", moves=[{"figure": f"Lich{seed}0", "path": [[11, 5]]}])


def art_with(colour, from_px):
    art = Image.new("RGB", (1200, 600), "darkgreen")
    art.paste(colour, (from_px, 0, 1200, 600))
    return picture_bytes(art)


def text_of(result):
    return result.data.decode()


@pytest.mark.parametrize("to", FORMATS)
@pytest.mark.parametrize(("reveal", "from_px"), [("reachable", 830), ("seen", 400)])
def test_what_is_not_revealed_leaves_no_trace_in_the_file(to, reveal, from_px, tmp_path):
    def output(seed, how):
        (art := tmp_path / "art.png").write_bytes(art_with(("magenta", "yellow")[seed], from_px))
        board = annotated(vault(seed), players=True, reveal=how)
        return rendered(board, to, image=art, layers="bands,cover,reach,moves,walls,tokens", cell_px=37).data

    assert output(0, reveal) == output(1, reveal)
    assert output(0, "all") != output(1, "all")


@pytest.mark.parametrize("grid", ["square", "hex-rows"])
@pytest.mark.parametrize("rules", ["genesys", "cyno"])
def test_each_way_of_revealing_has_its_own_tokens_and_ground(grid, rules):
    source = vault(0)
    source["figures"][1]["facing"] = 135
    found = {how: annotated(source, rules, players=True, reveal=how, grid=grid) for how in ("reachable", "seen")}
    assert [one.token.name for one in found["reachable"].tokens] == ["Ash", "Guard", "Cook"]
    assert [one.token.name for one in found["seen"].tokens] == ["Ash", "Guard"]
    assert [board.part.shape.bounds[2] for board in found.values()] == pytest.approx([8.3, 4])


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("reveal", ["reachable", "seen"])
def test_nothing_outside_a_closed_room_is_revealed(seed, reveal):
    ring = closed_loop(seed)
    room, grid = shapely.make_valid(shapely.Polygon(ring)), ("square", "hex-columns")[seed % 2]
    source = plan(10, 10, [ring], [{"name": "Ash", "at": [5.1, 5.1], "side": "friendly"}])
    shape = annotated(source, players=True, reveal=reveal, grid=grid).part.shape
    assert (shape - room).area < 1e-5
    assert shape.area > 0.85 * room.area


def test_a_pit_and_a_pillar_are_shown_but_not_what_lies_past_a_pit_or_a_one_way_wall():
    areas = [patch("obstacle", 1, 1), patch("impassable", 4, 0, 2, 4)]
    board = annotated(plan(9, 4, [], [figure("Ash", 0, 0, "friendly")], areas), players=True, reveal="reachable")
    assert board.part.shape.equals(shapely.box(0, 0, 6, 4))
    ash = {"name": "Ash", "x": 0, "y": 0, "disposition": 1}
    scenes = (foundry(walls=[{"c": [200, 0, 200, 400], "dir": side}], tokens=[ash]) for side in (1, 2))
    assert sorted(annotated(one, players=True, reveal="reachable").part.shape.area for one in scenes) == [8, 16]


@pytest.mark.parametrize("reveal", ["reachable", "seen"])
def test_a_careless_joint_does_not_reveal_the_next_room(reveal):
    source = plan(8, 4, [[[4, 0], [4, 1.9]], [[4, 2.1], [4, 4]]], [figure("Ash", 0, 1, "friendly")])
    assert annotated(source, "pf2e", players=True, reveal=reveal).part.shape.bounds == (0, 0, 4, 4)


def test_a_secret_door_between_two_rocks_looks_like_one_rock():
    ash, door = [figure("Ash", 1, 1, "friendly")], {"kind": "secret-door", "points": [[5, 2], [5, 3]]}
    secret = plan(12, 6, [door], ash, [patch("obstacle", 5, 0, 3, 2), patch("obstacle", 5, 3, 3, 3)])
    plain = plan(12, 6, [], ash, [patch("obstacle", 5, 0, 3, 6)])
    first, second = (rendered(annotated(one, players=True, reveal="reachable"), "svg").data for one in (secret, plain))
    assert first == second


def test_a_board_of_what_is_seen_is_valid_where_an_edge_runs_on_into_the_unknown():
    source = plan(8, 6, [[[0, 3], [8, 3]], [[4, 0], [4, 3]]], [figure("Ash", 1, 1, "friendly")])
    edges = json.loads(rendered(annotated(source, players=True, reveal="seen"), "board").data)["edges"]
    assert [(edge["a"], edge["b"]) for edge in edges] == [([0, 3], [4, 3]), ([4, 0], [4, 3])]


def test_a_crop_keeps_the_walls_that_bound_what_is_revealed():
    source = plan(10, 10, [closed_loop(3)], [{"name": "Ash", "at": [5.1, 5.1], "side": "friendly"}])
    board = annotated(source, players=True, reveal="reachable")
    assert rendered(board, "png", crop="A1:J10").data == rendered(board, "png").data


@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [
        (["--players", "--reveal", "seen", "-o", "a.png"], 1, "place one with --token NAME@CELL:friendly"),
        (["--reveal", "seen", "-o", "a.png"], 2, "add --players"),
        (["--reveal", "public", "-o", "a.png"], 2, "add --players"),
        (["--players", "--no-players", "-o", "a.pdf"], 2, "contradict"),
        (["--show", "Orc", "-o", "a.pdf"], 1, "--no-players gives your own"),
        (["--crop", "A1", "-o", "a.png"], 2, "like A1:M20"),
        (["--crop", "X1:Z9", "-o", "a.png"], 1, "runs from A1 to D4"),
    ],
)
def test_what_cannot_be_done_is_refused_and_nothing_is_written(flags, status, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run("convert", saved(Path("map.json"), plan(4, 4, figures=[figure("Orc", 1, 1, "hostile")])), *flags)
    assert (result.exit_code, words in result.stderr, list(Path().iterdir())) == (status, True, [Path("map.json")])


def test_a_scenes_reveal_in_a_project_holds_only_for_the_players_outputs(tmp_path, monkeypatch):
    monkeypatch.chdir(saved(tmp_path / "maps/vault.json", vault(0)).parent.parent)
    outputs = '{to = "svg", output = "gm/"}', '{to = "svg", output = "players/", players = true}'
    write_project(*outputs, more='[scenes.vault]\nreveal = "seen"')
    build()
    assert ["Cook" in Path(who, "vault.svg").read_text() for who in ("gm", "players")] == [True, False]
    write_project('{to = "svg", output = "gm/", reveal = "seen"}')
    assert "add players = true" in build(status=1)


def test_a_handout_is_the_art_alone_unless_more_is_asked_for():
    source = uvtt(12, 6, line_of_sight=[xy((4, 0), (4, 6))], image=b64encode(art_with("red", 0)).decode())
    board = annotated(source, players=True, tokens=["Ash@A1:friendly"])
    legends = [text_of(rendered(board, "svg", **asked)) for asked in ({}, {"layers": "walls,tokens"}, {"show": "Ash"})]
    assert [(">Wall<" in one, ">Engaged<" in one, ">Ash<" in one) for one in legends] == [
        (False, False, True),
        (True, False, True),
        (False, True, True),
    ]
    assert ">Wall<" in text_of(rendered(annotated(skirmish(), players=True), "svg"))  # it has no art


def test_a_mat_has_tokens_only_when_asked_and_no_page_that_is_all_unknown():
    def pages(board, **options):
        return [page.extract_text() for page in PdfReader(BytesIO(rendered(board, "pdf", **options).data)).pages]

    board = annotated(skirmish())
    asked = {}, {"layers": "tokens"}, {"show": "Ash"}
    assert ["Bree" in "".join(pages(board, **options)) for options in asked] == [False, True, True]
    source = plan(40, 5, [[[4, 0], [4, 5]]], [figure("Ash", 1, 1, "friendly")])
    assert [len(pages(annotated(source, players=True, reveal=how))) for how in ("all", "seen")] == [5, 2]


ASH = {"name": "Ash", "x": 100, "y": 200, "disposition": 1}
SPY = {"name": "Spy", "x": 200, "y": 200}
MUD = {"shapes": [{"type": "rectangle", "x": 0, "y": 0, "width": 200, "height": 200}]}
MUD["behaviors"] = [{"type": "modifyMovementCost", "system": {"difficulties": {"walk": 2}}}]
PANES = [[400, 0, 400, 200], [400, 200, 400, 300], [400, 300, 400, 600]]
SLANT = [[100, 0, 233, 200], [233, 200, 299, 300], [299, 300, 500, 600]]
UPRIGHT = [[400, 0, 401, 200], [401, 200, 399, 300], [399, 300, 400, 600]]


def walls_of(pieces, door=2, **fields):
    return [
        {"c": ends, "door": door * (number == 1), "_id": f"w{number}"} | fields for number, ends in enumerate(pieces)
    ]


SECRETS = {
    "a row of windows": ({"walls": walls_of(PANES, sight=0)}, {"walls": walls_of(PANES, 0, sight=0)}),
    "one long window": ({"walls": walls_of(PANES, sight=0)}, {"walls": [{"c": [400, 600, 400, 0], "sight": 0}]}),
    "a slanted wall": ({"walls": walls_of(SLANT)}, {"walls": [{"c": [100, 0, 500, 600]}]}),
    "a slanted wall in pieces": ({"walls": walls_of(SLANT)}, {"walls": walls_of(SLANT, 0)}),
    "a wavering wall": ({"walls": walls_of(UPRIGHT)}, {"walls": [{"c": [400, 0, 400, 600]}]}),
    "an overlapping door": (
        {"walls": walls_of([PANES[0], [400, 180, 400, 320], PANES[2]])},
        {"walls": [{"c": [400, 0, 400, 600]}]},
    ),
    "a double door": (
        {"walls": [*walls_of([PANES[0], [400, 200, 400, 250], PANES[2]]), {"c": [400, 300, 400, 250], "door": 2}]},
        {"walls": [{"c": [400, 0, 400, 600]}]},
    ),
    "a secret token": ({"tokens": [SPY | {"disposition": -2}, ASH]}, {}),
    "an invisible token": ({"tokens": [SPY | {"delta": {"effects": [{"statuses": ["invisible"]}]}}, ASH]}, {}),
    "a module's invisible token": (
        {"tokens": [SPY | {"actorData": {"effects": [{"flags": {"core": {"statusId": "belt.invisible"}}}]}}, ASH]},
        {},
    ),
    "a transparent token": ({"tokens": [SPY | {"alpha": 0}, ASH]}, {}),
    "the GM's region": ({"regions": [MUD, MUD | {"visibility": 1}]}, {"regions": [MUD]}),
    "a name for players": ({"name": "Ambush", "navName": "Test"}, {}),
}


@pytest.mark.parametrize("to", ["svg", "html", "board", "foundry", "uvtt"])
@pytest.mark.parametrize("secret", SECRETS)
def test_players_cannot_tell_a_secret_from_its_absence(secret, to):
    sources = [foundry(6, 6, **{"tokens": [ASH]} | fields) for fields in SECRETS[secret]]
    first, second = (rendered(annotated(source, players=True), to).data for source in sources)
    assert first == second


def test_a_board_keeps_its_secrets_marked_for_a_later_handout(tmp_path):
    fields = {"navName": "Inn", "tokens": [SPY | {"disposition": -2}, ASH], "regions": [MUD | {"visibility": 1}]}
    converter.write(annotated(foundry(**fields)), tmp_path / "a.board.json")
    scene = converter.annotate(converter.read(tmp_path / "a.board.json"), players=True).scene
    assert (scene.name, len(scene.tokens), scene.areas) == ("Inn", 1, ())


def test_the_party_knows_its_own_invisible_member_and_a_solid_secret_door_stays_solid():
    walls = [{"c": ends, "sight": 0} for ends in PANES[::2]] + [{"c": PANES[1], "door": 2}]
    ash = ASH | {"delta": {"effects": [{"statuses": ["invisible"]}]}}
    scene = annotated(foundry(6, 6, walls=walls, tokens=[ash]), players=True).scene
    assert ([wall.kind for wall in scene.walls], len(scene.tokens)) == (["window", "wall", "window"], 1)


def test_straightening_a_wall_does_not_part_it_from_one_that_ends_on_it():
    walls = [*walls_of([[0, 300, 200, 301], [200, 301, 300, 301], [300, 301, 600, 300]]), {"c": [250, 301, 250, 600]}]
    scene = annotated(foundry(6, 6, walls=walls), players=True, reveal="all").scene
    *others, stem = sorted(scene.walls, key=lambda wall: wall.b[1])
    assert shapely.MultiLineString([wall[:2] for wall in others]).distance(shapely.Point(stem.a)) < 1e-9


def test_the_players_files_and_index_bear_their_names_for_the_scenes(tmp_path):
    pack = saved(
        tmp_path / "a.db", lines(foundry(name="Ambush", navName="Inn", _id="a"), foundry(name="Road", _id="b"))
    )
    assert run("convert", pack, "-o", tmp_path / "out", "--to", "html", "--players", "--jobs", 1).exit_code == 0
    files = {file.name: file.read_text(encoding="utf-8") for file in (tmp_path / "out").iterdir()}
    assert sorted(files) == ["Inn.html", "Road.html", "index.html"]
    assert not any("Ambush" in text for text in files.values())
    assert "Ambush" not in str(sheet_data(files["Inn.html"].encode()))


def test_a_players_module_names_its_art_by_their_name_for_the_scene(tmp_path):
    source = saved(tmp_path / "ambush.json", foundry(name="Ambush", navName="Inn"))
    (tmp_path / "ambush.png").write_bytes(art_with("red", 0))
    assert run("convert", source, "-o", tmp_path / "maps", "--to", "foundry-module", "--players").exit_code == 0
    assert [file.name.partition("-")[0] for file in (tmp_path / "maps/art").iterdir()] == ["inn"]


@pytest.mark.parametrize("crop", ["C2:F4", "f4:c2", "C4-F2", " 2,1 : 5,3 "])
def test_a_crop_has_only_its_own_cells_tokens_and_art(crop, tmp_path):
    (tmp_path / "art.png").write_bytes(art_with("magenta", 600))
    svg = text_of(rendered(annotated(skirmish()), "svg", crop=crop, image=tmp_path / "art.png"))
    texts = set(re.findall(r">([^<>]+)</text>", svg))
    assert {"C", "F", "2", "4", "Bree", "Orc"} <= texts and not {"B", "G", "Ash", "Imp", "Wall"} & texts
    art = np.asarray(opened(b64decode(re.search(r'base64,([^"]*)', svg)[1])))
    assert art.shape[1] == 400 and art[..., 0].max() < 30


@pytest.mark.parametrize("to", FORMATS)
@pytest.mark.parametrize("grid", ["square", "hex-rows"])
def test_a_crop_to_the_tokens_is_a_few_cells_round_them(to, grid):
    people = [figure("Ash", 20, 20, "friendly"), figure("Orc", 23, 21, "hostile")]
    board = annotated(plan(50, 50, figures=people), grid=grid)
    (left, top), (right, bottom) = (one.cell for one in board.tokens)
    by_hand = f"{left - 3},{top - 3}:{right + 3},{bottom + 3}"
    assert rendered(board, to, crop="tokens").data == rendered(board, to, crop=by_hand).data != rendered(board, to).data


def test_a_crop_that_does_nothing_is_warned_of():
    for to, crop in (("svg", "tokens"), ("board", "A1:B2")):
        assert [one.code for one in rendered(annotated(plan(4, 4)), to, crop=crop).warnings] == ["crop-ignored"]


def test_a_mat_too_large_to_print_can_be_cropped():
    board = annotated(plan(200, 200), maps=())
    with pytest.raises(InputError, match="--crop a part"):
        rendered(board, "pdf")
    _, page = PdfReader(BytesIO(rendered(board, "pdf", crop="AA101:AC104").data)).pages
    assert {"AA", "AC", "101", "104"} <= set(page.extract_text().split())
