"""What holds for every target: round trips, `--walls`, and the table of what is kept."""

import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from converter.edits.cell_size import with_grid
from converter.encounter import Encounter
from converter.model.hex_grid import Hexes
from converter.model.lighting import Light, Lighting, LightRegion
from converter.model.scene import Area, Circle, Move, Picture, Token, Wall, Waypoint
from converter.model.units import Length
from converter.writers import losses
from tests.support import CORPUS, FIXTURES, ROOT, foundry, needs_corpus, plan, scene_of
from tests.writers.exporting import (
    TARGETS,
    embedded,
    ends,
    picture,
    read_back,
    read_file,
    rendered,
    steps,
    wall,
    warned,
)

PAGE = (ROOT / "docs" / "exporting.md").read_text(encoding="utf-8")
every_target = pytest.mark.parametrize("to", TARGETS)

WALLS = [
    {"kind": "secret-door"},
    {"kind": "door", "open": True},
    {"kind": "door", "locked": True},
    {"kind": "curtain"},
    {"one_way": "left"},
    {"sight": "limited"},
    {"top": 1},
    {"bottom": 1},
    {"top": -1},
    {"top": 0.3},
    {"top": 0.3, "kind": "curtain"},
    {"kind": "curtain", "sight": "limited"},
    {"kind": "secret-door", "open": True},
    {"kind": "window"},
    {"light": "passes"},
]
LIGHTS = [
    {"hidden": True},
    {"angle": 90, "facing": 0},
    {"darkness_range": (0, 0.5)},
    {"darkens": True},
    {"bright": 2},
    {"shadows": False},
]
EVERYTHING = replace(
    scene_of(plan(10, 10)),
    cell=Length(10, "ft"),
    hexes=Hexes.new("hex-rows"),
    walls=tuple(Wall((x / 2, 0), (x / 2, 1), **fields) for x, fields in enumerate(WALLS, 1)),
    areas=(
        Area("impassable", circle=Circle((2, 5), 1)),
        Area("difficult", circle=Circle((5, 5), 1)),
        Area("ground", circle=Circle((8, 5), 1), elevation=1),
    ),
    lights=tuple(Light((x, 8), 1, 2)._replace(**fields) for x, fields in enumerate(LIGHTS, 1)),
    lighting=Lighting(regions=(LightRegion("dark", ((0, 0), (2, 0), (2, 2))),)),
    light_walls=(Wall((1, 3), (2, 3), "curtain", sight="passes", light="blocks"),),
    tokens=(Token("a", "Ash", (5.5, 8.5), light=Light(bright=1, dim=2)),),
    moves=(Move("a", (Waypoint((7.5, 8.5)),)),),
    picture=Picture(base64=embedded(picture(100, 100))),
)


TITLES = {
    "foundry": losses.FOUNDRY,
    "uvtt": losses.UVTT,
    "owlbear": losses.OWLBEAR,
    "maptool": losses.MAPTOOL,
    "planarally": losses.PLANARALLY,
    "roll20": losses.ROLL20,
    "fantasy-grounds": losses.FANTASY_GROUNDS,
    "inch": losses.INCH,
}
# Roll20's picture is a file apart, and an inch map has walls of no height, though none below the table.
# The rest is in the file for us to read, and the program passes over it.
BRIGHT_RADIUS, THROUGH_WALLS = "bright radius other than half the dim", "light that passes walls"
READ_OTHERWISE = {
    "roll20": {"picture", THROUGH_WALLS},
    "inch": {"sunken wall"},
    "planarally": {BRIGHT_RADIUS, THROUGH_WALLS},
    **{to: {BRIGHT_RADIUS} for to in ("uvtt", "owlbear", "maptool")},
}
WALL_FEATURES = losses.wall_features(EVERYTHING.cell_ft)


@pytest.mark.parametrize(("to", "title"), TITLES.items())
def test_a_feature_is_warned_of_exactly_when_a_round_trip_loses_it(tmp_path, to, title):
    result = rendered(EVERYTHING, to)
    back = with_grid(read_back(result, to, tmp_path), "source")
    assert all(feature.find(EVERYTHING) for feature in losses.FEATURES)
    assert all(any(map(feature.test, EVERYTHING.walls)) for feature in WALL_FEATURES)
    lost = {feature.noun for feature in losses.FEATURES if not feature.find(back)}
    lost |= {one.noun for one in losses.wall_features(back.cell_ft) if not any(map(one.test, back.walls))}
    stated = [feature for feature in (*WALL_FEATURES, *losses.FEATURES) if title in feature.becomes]
    assert lost ^ {feature.noun for feature in stated} == READ_OTHERWISE.get(to, set())
    assert {feature.code for feature in stated} == {code for code in warned(result) if code.startswith("lost-")}


def test_the_table_in_the_manual_is_the_codes():
    def outcomes(becomes):
        targets = {}
        for title in filter(becomes.get, TITLES.values()):
            targets.setdefault(getattr(becomes[title], "words", becomes[title]), []).append(title)
        family = ", ".join(losses.UNIVERSAL)
        parts = (f"{', '.join(titles)}: {words}." for words, titles in targets.items())
        return " ".join(parts).replace(family, "All Universal VTT").replace(losses.INCH, "Inch map")

    rows = [f"| {one.noun} | {outcomes(one.becomes)} | `{one.code}` |" for one in (*WALL_FEATURES, *losses.FEATURES)]
    assert "\n".join(re.findall(r"^\|.*`lost-.*", PAGE, re.MULTILINE)) == "\n".join(rows)


@every_target
def test_an_empty_map_comes_back(tmp_path, to):
    back = read_back(rendered(plan(3, 1), to), to, tmp_path)
    assert (back.columns, back.rows, back.walls, back.tokens) == (3, 1, (), ())


points = st.tuples(*[st.integers(0, 500)] * 2)


@every_target
@settings(max_examples=15)
@given(st.lists(st.tuples(points, points, st.sampled_from([{}, {"door": 1}, {"sight": 0}])), max_size=6))
def test_any_walls_come_back_with_the_same_steps(tmp_path_factory, to, lines):
    walls = [wall(number, *a, *b, **kind) for number, (a, b, kind) in enumerate(lines) if a != b]
    scene = scene_of(foundry(5, 5, walls=walls))
    assert steps(read_back(rendered(scene, to, walls="drawn"), to, tmp_path_factory.mktemp("out"))) == steps(scene)


@every_target
def test_mended_walls_close_a_gap_and_merge_a_duplicate(tmp_path, to):
    source = foundry(walls=[wall(1, 200, 0, 200, 149), wall(2, 200, 149, 200, 0), wall(3, 200, 151, 200, 400)])
    drawn, mended = (read_back(rendered(source, to, walls=how), to, tmp_path) for how in ("drawn", "mended"))
    assert [steps(scene)[1][1] & 4 for scene in (drawn, mended)] == [4, 0]
    assert sum(b[1] - a[1] for a, b in ends(mended)) == pytest.approx(4)


@every_target
def test_grid_walls_lie_on_cell_edges_and_keep_curtains(tmp_path, to):
    walls = [
        wall(1, 110, 0, 130, 400, sight=10),
        wall(2, 290, 0, 280, 200, move=0),
        wall(3, 200, 310, 300, 290, door=1),
    ]
    result = rendered(foundry(walls=walls), to, walls="grid")
    back = read_back(result, to, tmp_path)
    assert ends(back) == [[(1, 0), (1, 4)], [(2, 3), (3, 3)], [(3, 0), (3, 2)]]
    assert len(ends(back, "curtain")) == (to != "uvtt")
    assert "1 wall" in warned(result)["walls-simplified"]


@every_target
def test_players_get_no_secret_door_or_hidden_token(tmp_path, to):
    result = rendered(read_file(FIXTURES / "guardhouse.json"), to, players=True)
    assert b"Spy" not in result.data
    assert [(11, 1), (11, 5)] in ends(read_back(result, to, tmp_path), "wall")


@needs_corpus
@every_target
@pytest.mark.parametrize("name", ["uvtt/da-cave.dd2vtt", "uvtt/da-rooms.dd2vtt", "foundry/v08-generated-inn.json"])
def test_real_maps_come_back_with_the_same_steps(tmp_path, to, name):
    scene = Encounter(read_file(CORPUS / name), notes=False).scene  # with any enlargement undone
    assert steps(read_back(rendered(scene, to, cell_px=None if to == "foundry" else 20), to, tmp_path)) == steps(scene)
