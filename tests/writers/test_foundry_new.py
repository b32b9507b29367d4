"""Foundry scenes made from other formats."""

import json

import pytest
import shapely

from converter.errors import InputError
from converter.files.pictures import Art
from converter.files.schema import validate
from tests.support import FIXTURES, figure, lay_out, patch, plan, run, saved, scene_of, uvtt, xy
from tests.writers.exporting import embedded, ends, picture, read_file, rendered, steps, warned, written

FORD = read_file(FIXTURES / "ford.yaml")
DUEL = plan(9, 9, [[[6, 2], [6, 7]]], [figure("Ash", 4, 4, "friendly"), figure("Orc", 8, 4, "hostile")])


def ours(entries):
    return [entry for entry in entries if "layer" in entry["flags"].get("vttgrid", {})]


def outline_of(drawing):
    points = drawing["shape"]["points"]
    return shapely.Polygon(
        [(drawing["x"] + x, drawing["y"] + y) for x, y in zip(points[::2], points[1::2], strict=True)]
    )


@pytest.mark.parametrize(("version", "build"), [(12, "12.324"), (13, "13.341"), (14, "14.364")])
def test_each_version_reads_back_with_the_same_terrain_and_tokens(version, build):
    record = written(FORD, foundry_version=version)
    back = scene_of(record)
    assert record["_stats"]["coreVersion"] == build
    assert ("levels" in record) == (version == 14)
    assert bool(record["regions"][0]["behaviors"]) == (version > 12)
    assert ((lay_out(back).ground.terrain == 1) == (lay_out(FORD).ground.terrain == 1)).all()
    read, typed = ([token._replace(id="", stats={}) for token in scene.tokens] for scene in (back, FORD))
    assert read == typed
    assert back.tokens[3].stats == {"speed": 8, "agility": 1}


def test_obstacles_and_pits_block_as_their_outlines():
    back = scene_of(written(plan(7, 3, areas=[patch("obstacle", 1, 1), patch("impassable", 4, 1)])))
    assert (len(ends(back, "wall")), len(ends(back, "window"))) == (4, 4)
    assert steps(back)[1][1] == steps(back)[1][4] == 0


def test_cost_regions_never_overlap_and_keep_their_holes():
    areas = [patch("difficult", 0, 0, 5, 5), patch("difficult", 3, 0, 3, 5, name="Bog")]
    source = plan(6, 5, areas=[*areas, patch("greater-difficult", 4, 4), patch("open", 1, 1)])
    record = written(source)
    assert [region["behaviors"][0]["system"]["difficulties"]["walk"] for region in record["regions"]] == [3, 2, 2]
    assert (lay_out(scene_of(record)).ground.terrain == lay_out(scene_of(source)).ground.terrain).all()


def test_vantage_is_never_written():
    assert b"Vantage" not in rendered(plan(3, 3), "foundry").data


def test_flags_hold_the_board_under_foundry_ids():
    record = written(DUEL)
    ash, orc = record["flags"]["vttgrid"]["tokens"]
    assert [ash["id"], orc["id"]] == [token["_id"] for token in record["tokens"]]
    assert (ash["targets"][0]["id"], ash["targets"][0]["sight"]) == (orc["id"], "none")
    assert record["drawings"] == record["regions"] == []


def test_drawings_are_hidden_and_cover_exactly_the_cells_in_reach():
    record = written(DUEL, show=("ash",), layers=("reach",))
    reach = record["flags"]["vttgrid"]["tokens"][0]["reach"]
    cells = shapely.union_all([shapely.box(x * 100, y * 100, x * 100 + 100, y * 100 + 100) for x, y, _ in reach])
    pieces = list(map(outline_of, record["drawings"]))
    assert all(drawing["hidden"] for drawing in record["drawings"])
    assert len(pieces) < 8 and sum(piece.area for piece in pieces) == cells.area
    assert shapely.union_all(pieces).equals(cells)


def test_regions_are_for_the_gm_and_are_not_terrain():
    record = written(DUEL, show=("Ash",), draw_as="regions")
    assert {"Ash: engaged", "Ash: out of sight", "Ash: one move"} <= {region["name"] for region in record["regions"]}
    assert {region["visibility"] for region in record["regions"]} == {1}
    assert scene_of(record).areas == ()


def test_a_move_is_drawn_from_where_its_figure_stands():
    (line,) = written(FORD, show=("Ash",), layers=("moves",))["drawings"]
    assert (line["x"] + line["shape"]["points"][0], line["y"] + line["shape"]["points"][1]) == (450, 1250)


def test_an_unknown_token_to_show_names_the_nearest():
    with pytest.raises(InputError, match="did you mean 'Ash'"):
        rendered(DUEL, "foundry", show=("Ashe",))


@pytest.mark.parametrize("draw_as", ["drawings", "regions"])
def test_converting_our_output_again_replaces_our_additions(draw_as):
    how = {"show": ("Ash",), "draw_as": draw_as}
    second = written(written(FORD), **how)
    assert ours(second[draw_as])
    assert written(second, **how) == second
    assert ours(written(second)[draw_as]) == []


def test_an_embedded_picture_is_saved_beside_the_file(tmp_path):
    art = picture(400, 400, "WEBP")
    source = saved(tmp_path / "map.dd2vtt", uvtt(image=embedded(art)))
    result = run("convert", source, "-o", tmp_path / "old inn.foundry.json", "--foundry-path", "worlds/w/maps")
    assert (tmp_path / "old inn.webp").read_bytes() == art
    record = json.loads((tmp_path / "old inn.foundry.json").read_bytes())
    assert record["background"]["src"] == "worlds/w/maps/old%20inn.webp"
    assert "Upload old inn.webp" in result.stderr and "Import Data" in result.stderr


@pytest.mark.parametrize(
    ("place", "path"),
    [
        (None, "out.png"),
        ("maps/inn.webp", "maps/inn.webp"),
        ("C:\\Users\\gm\\FoundryVTT\\Data\\my maps\\", "my%20maps/out.png"),
        ('"D:\\Foundry\\Data\\maps"', "maps/out.png"),
        ("Data/maps", "maps/out.png"),
        ("https://example.org/maps/", "https://example.org/maps/out.png"),
    ],
)
def test_the_path_inside_foundry_is_a_folder_or_a_file(place, path):
    assert written(uvtt(image=embedded(picture(4, 4))), foundry_path=place)["background"]["src"] == path


def test_a_map_without_art_gets_a_plan_when_it_has_a_folder_to_go_to():
    source = plan(4.25, 3)
    assert rendered(source, "foundry").beside == {}
    result = rendered(source, "foundry", foundry_path="maps")
    assert json.loads(result.data)["background"]["src"] == "maps/out.png"
    assert Art(result.beside["out.png"], ".png").size_px == (round(4.25 * 70), 3 * 70)


def test_a_picture_of_the_wrong_shape_is_warned_of():
    assert "picture-stretched" in warned(rendered(uvtt(image=embedded(picture(40, 30))), "foundry"))


def test_a_picture_off_the_grid_gets_an_offset():
    source = uvtt(origin=(0.25, 0), line_of_sight=[xy((2, 0), (2, 4))])
    record = written(source)
    assert record["background"]["offsetX"] == -25
    assert (scene_of(record).extent, ends(scene_of(record))) == (scene_of(source).extent, ends(scene_of(source)))


@pytest.mark.parametrize("line", [((2.502, 0), (2.502, 12)), ((2.504, 0.2), (2.481, 12)), ((0, 0.003), (12, 12.002))])
def test_rounding_to_pixels_moves_no_wall_across_a_cell_centre(line):
    source = uvtt(12, 12, line_of_sight=[xy(*line)])
    back = scene_of(written(source))
    assert steps(back) == steps(scene_of(source))
    assert shapely.MultiLineString(ends(back)).hausdorff_distance(shapely.LineString(line)) < 0.015


@pytest.mark.parametrize(
    "fault",
    [{"padding": 0.12}, {"grid": {"type": 1, "size": 10, "distance": 5, "units": ""}}, {"name": " "}, {"img": "a.png"}],
)
def test_the_schema_refuses_what_foundry_would(fault):
    with pytest.raises(InputError):
        validate(written(DUEL) | fault, "foundry-output")


@pytest.mark.parametrize("fault", [{"c": [0.5, 0, 1, 1]}, {"_id": "short"}, {"move": 1}])
def test_the_schema_refuses_a_wall_that_foundry_would(fault):
    record = written(DUEL)
    record["walls"][0] |= fault
    with pytest.raises(InputError, match=r"walls\[0\]"):
        validate(record, "foundry-output")
