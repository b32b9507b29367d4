import pytest

import converter
from converter.errors import InputError
from converter.files.document import Document
from converter.options import ReadOptions
from converter.readers import read_scene, reader_named
from converter.writers.board import board_to_json
from tests.readers.makers import fixture, floor_of, lines, reachable, warned, zip_of
from tests.support import CORPUS, board_of, needs_corpus, scene_of


def ring(*cells):
    return [[x * 36, y * 36] for x, y in cells]


def room(left, top, right, bottom):
    return [ring((left, top), (right, top), (right, bottom), (left, bottom))]


def drawing(*layers, doors=(), **last_layers_keys):
    """A save with these lists of polygons as layers, and doors drawn as two stubs."""
    nodes, geometry = {}, {}
    for number, polygons in enumerate(layers):
        nodes[f"layer{number}"] = {"type": "GEOMETRY", "geometryId": f"layer{number}"}
        geometry[f"layer{number}"] = {"polygons": polygons}
    nodes[f"layer{len(layers) - 1}"] |= last_layers_keys
    for number, (a, b) in enumerate(doors):
        nodes[f"door{number}"] = {"type": "DUNGEON_ASSET", "name": "Door", "children": [f"leaf{number}"]}
        geometry[f"leaf{number}"] = {"polylines": [ring(a, b), ring(a, b)]}
    nodes["page"] = {"type": "PAGE", "grid": {"cellDiameter": 36}, "children": list(nodes)}
    nodes |= {f"leaf{n}": {"type": "GEOMETRY", "geometryId": f"leaf{n}"} for n in range(len(doors))}
    nodes["document"] = {"selectedPage": "page"}
    return {"state": {"document": {"nodes": nodes}}, "data": {"geometry": geometry}}


def test_a_moved_door_is_cut_into_the_one_wall_between_two_rooms(tmp_path):
    scene = converter.read(zip_of(tmp_path / "Keep.ds", {"map": fixture("scrawl-map.json")}))
    assert (scene.name, scene.columns, scene.rows, scene.scale) == ("Keep", 9, 3, "assumed")
    assert lines(scene, "door") == [((3, 1), (3, 2)), ((6.5, 1), (6.5, 2))]
    assert [line for line in lines(scene, "wall") if line[0][0] == line[1][0] == 3] == [
        ((3, 0), (3, 1)),
        ((3, 2), (3, 3)),
    ]


def test_doors_open_the_way_and_stairs_are_no_walls():
    shut, opened = (board_of(fixture("scrawl-map.json"), doors=doors) for doors in ("closed", "open"))
    assert opened["terrain"] == ["......###", ".........", "......###"]
    assert reachable(opened, (0, 0)) == floor_of(opened)
    assert len(reachable(shut, (0, 0))) == 9


def test_a_turned_door_follows_its_transform():
    save = drawing([room(0, 0, 2, 1), room(0, 1, 2, 2)], doors=[((0, 0), (0, 1))])
    save["state"]["document"]["nodes"]["door0"]["transform"] = [0, 1, -1, 0, 72, 36]
    assert lines(scene_of(save), "door") == [((1, 1), (2, 1))]


def test_no_seam_of_rock_shuts_a_door_in_a_slanting_wall():
    west, east = [ring((0, 0), (3.997, 0), (1.997, 6), (0, 6))], [ring((4.002, 0), (6, 0), (6, 6), (2.002, 6))]
    shut, opened = (
        board_of(drawing([west, east], doors=[((3.5, 1.5), (2.5, 4.5))]), doors=d) for d in ("closed", "open")
    )
    assert (5, 5) in reachable(opened, (0, 0)) - reachable(shut, (0, 0))


def test_a_hole_in_the_floor_is_rock():
    assert board_of(drawing([room(0, 0, 3, 3) + room(1, 1, 2, 2)]))["terrain"] == ["...", ".#.", "..."]


def test_a_passage_between_cell_centres_stays_open():
    outline = ring(
        *[(0, 0), (2, 0), (2, 0.6), (6, 0.6), (6, 0), (8, 0)], *[(8, 2), (6, 2), (6, 1.4), (2, 1.4), (2, 2), (0, 2)]
    )
    assert (7, 0) in reachable(board_of(drawing([[outline]])), (0, 0))


def test_a_shape_on_another_layers_floor_is_an_object_unless_it_has_a_door():
    layers = [room(0, 0, 5, 5)], [room(1, 1, 3, 3)]
    assert sum(wall.object for wall in scene_of(drawing(*layers)).walls) == 4
    assert warned(scene_of(drawing(*layers))) == {"object-guessed"}
    assert len(scene_of(drawing(*layers), objects="ignore").walls) == 4
    assert len(scene_of(drawing(*layers, doors=[((1, 1), (2, 1))]), objects="ignore").walls) == 9


def test_an_upper_floor_hides_the_walls_beneath_it():
    board = board_of(drawing([room(0, 0, 3, 3)], [room(2, 1, 5, 2)]))
    assert reachable(board, (4, 1)) == {(2, 1), (3, 1), (4, 1)}


@pytest.mark.parametrize(
    ("keys", "code"), [({"visible": False}, "hidden-layer"), ({"allowsLightToPass": True}, "layer-without-walls")]
)
def test_a_layer_that_blocks_nothing_is_reported(keys, code):
    scene = scene_of(drawing([room(0, 0, 5, 5)], [room(1, 1, 3, 3)], **keys))
    assert (len(scene.walls), warned(scene)) == (4, {code})


def test_each_page_is_a_scene(tmp_path):
    save = drawing([room(0, 0, 2, 2)], [room(0, 0, 5, 5)])
    nodes = save["state"]["document"]["nodes"]
    nodes["attic"] = nodes["page"] | {"name": "Attic", "children": [nodes["page"]["children"].pop()]}
    nodes["document"]["children"] = ["page", "attic"]
    file = zip_of(tmp_path / "Keep.ds", {"map": save})
    scenes = [read_scene(page, ReadOptions()) for page in reader_named("dungeon-scrawl").pages(Document.at(file))]
    assert [(scene.name, scene.columns, scene.warnings) for scene in scenes] == [("Keep 1", 2, ()), ("Attic", 5, ())]
    assert warned(scene_of(save)) == {"other-pages"}


def test_nodes_that_hold_each_other_are_read_once():
    assert len(scene_of(drawing([room(0, 0, 2, 2)], children=["layer0", "page"])).walls) == 4


def test_an_empty_drawing_is_refused():
    with pytest.raises(InputError, match="has no floor or walls"):
        scene_of(drawing([]))


def test_the_first_version_gives_its_current_shape_with_its_doors():
    save = fixture("scrawl-first-version.ds")
    shut, opened = (board_of(save, doors=doors) for doors in ("closed", "open"))
    assert lines(scene_of(save), "door") == [((3.5, 1), (3.5, 2))]
    assert opened["terrain"] == ["...#...", ".......", "...#..."]
    assert reachable(opened, (0, 0)) == floor_of(opened)
    assert len(reachable(shut, (0, 0))) == 9


@needs_corpus
@pytest.mark.parametrize(("name", "ends"), [("mini-rpg", [(3, 0), (3, 21)]), ("argoul", [(30, 2), (0, 53), (45, 56)])])
def test_a_real_dungeon_can_be_walked_from_end_to_end(name, ends):
    board = board_to_json(converter.annotate(converter.read(CORPUS / f"makers/ds-{name}.ds"), doors="open"))
    assert set(ends) <= reachable(board, ends[0])
