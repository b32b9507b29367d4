"""Light in the notes: as it is typed, and as the workbench writes it."""

import pytest
from PIL import Image

import converter
from converter import limits
from converter.model.transform import same_place
from tests.repair.maps import enlarged_house
from tests.support import figure, foundry, plan, run, saved, uvtt, xy
from tests.workbench.driving import bench_on

BRAZIER, LAMP = "light00000000001", "light00000000002"


def hall(folder, **more):
    """By day, with a brazier on C3 and, on I3, a street lamp that shines only at night."""
    lights = [
        {"_id": BRAZIER, "x": 250, "y": 250, "config": {"bright": 10, "dim": 20, "color": "#ff8800"}},
        {"_id": LAMP, "x": 850, "y": 250, "config": {"bright": 5, "dim": 15, "darkness": {"min": 0.6, "max": 1}}},
    ]
    tokens = [{"_id": "token00000000001", "name": "Ash", "x": 100, "y": 600, "light": {"bright": 5, "dim": 10}}]
    day = {"globalLight": {"enabled": True}}
    return saved(folder / "hall.json", foundry(12, 10, lights=lights, tokens=tokens, environment=day) | more)


def cave(folder, places=((2.5, 2.5), (8, 3))):
    """Its lights have no ids."""
    return saved(folder / "cave.dd2vtt", uvtt(12, 10, lights=[{"position": at, "range": 4} for at in xy(*places)]))


def noted(source, notes=None, **options):
    if notes is not None:
        saved(source.with_suffix(".notes.yaml"), notes)
    return converter.Encounter(converter.read(source), **options).scene


def shining(scene):
    return [(light.at, light.bright * scene.cell_ft, light.dim * scene.cell_ft) for light in scene.shining_lights]


def unmatched(scene):
    return [notice.message for notice in scene.warnings if notice.code == "notes-unmatched"]


def change(bench, index, **values):
    bench.change("change_light", light=[index, bench.encounter().scene.lights[index].at], values=values)


def test_lights_are_added_as_people_type_them(tmp_path):
    notes = """
Ambient: Dark
lights:
  - {at: f7}
  - {AT: [1, 1], Bright: 10 ft, dim: "25'"}
  - {at: [4.25, 3], dim: 15}
  - {at: B9, bright: 30, lit: no}
  - {at: J9, dim: 15, darkens: yes, angle: 90, facing: -90}
"""
    scene = noted(saved(tmp_path / "m.json", plan(12, 10)), notes)
    assert shining(scene) == [((5.5, 6.5), 20, 40), ((1.5, 1.5), 10, 25), ((4.25, 3), 0, 15), ((9.5, 8.5), 0, 15)]
    assert (scene.lighting.ambient, scene.lights[3].hidden, unmatched(scene)) == ("dark", True, [])
    assert (scene.lights[4].darkens, scene.lights[4].angle, scene.lights[4].facing) == (True, 90, 270)


@pytest.mark.parametrize(
    ("written", "light"),
    [
        ("Torch", (4, 8, False)),
        ("{bright: 30 ft, dim: 60}", (6, 12, False)),
        ("{dim: 5}", (0, 1, False)),
        ("{lit: false}", (1, 2, True)),
        ("none", None),
        ("false", None),
    ],
)
def test_a_token_is_given_a_light_or_has_its_own_taken(written, light, tmp_path):
    [ash] = noted(hall(tmp_path), f"tokens: {{Ash: {{light: {written}, stats: {{darkvision: 60 ft}}}}}}").tokens
    assert (ash.light and (ash.light.bright, ash.light.dim, ash.light.hidden)) == light
    assert ash.stats["darkvision"] == 60


def test_the_last_ambient_wins_and_the_flag_over_all(tmp_path):
    source = hall(tmp_path)
    assert len(noted(source, "ambient: dark").shining_lights) == 2
    assert noted(source, ambient="dim").lighting.ambient == "dim"
    assert noted(source, "ambient: dark\nscenes: {Test: {ambient: dim}}").lighting.ambient == "dim"
    assert noted(source, "ambient: dark\nscenes: {Test: {ambient: source}}").lighting == converter.read(source).lighting


@pytest.mark.parametrize("name", [f"id: {BRAZIER}", "was: [2.5, 2.5]", "was: C3"])
def test_the_maps_own_light_changes_only_in_what_is_said(name, tmp_path):
    source = hall(tmp_path)
    brazier, lamp = converter.read(source).lights
    assert noted(source, f"lights: [{{{name}, at: D5}}]").lights == (brazier._replace(at=(3.5, 4.5)), lamp)
    assert noted(source, f"lights: [{{{name}, dim: 5}}]").lights == (brazier._replace(bright=1, dim=1), lamp)
    assert noted(source, f"lights: [{{{name}, facing: 450}}]").lights == (brazier._replace(facing=90), lamp)
    assert noted(source, f"lights: [{{{name}, lit: false}}]").lights == (brazier._replace(hidden=True), lamp)
    assert noted(source, f"lights: [{{{name}, remove: true}}]").lights == (lamp,)


def test_a_cell_is_enough_to_put_out_light_or_remove_what_is_there(tmp_path):
    source = hall(tmp_path)
    assert shining(noted(source, "lights: [{at: C3, lit: false}, {at: I3, lit: true}]")) == [((8.5, 2.5), 5, 15)]
    assert [light.id for light in noted(source, "lights: [{at: C3, remove: true}]").lights] == [LAMP]


def test_a_note_whose_light_is_gone_takes_no_other(tmp_path):
    source = cave(tmp_path)
    scene = noted(source, "lights: [{was: [2.55, 2.5], remove: true}, {id: x, at: A1}, {at: A9, remove: true}]")
    assert scene.lights == converter.read(source).lights
    assert unmatched(scene) == [
        f"The notes' light {name} is not on the map, so that note changed nothing."
        for name in ("at [2.55, 2.5]", "x", "at A9")
    ]


@pytest.mark.parametrize("place", ["Z99", "[-9.5, 3]"])
def test_a_light_off_the_map_is_warned_of(place, tmp_path):
    scene = noted(cave(tmp_path), f"lights: [{{at: {place}}}]")
    assert "light-off-map" in [notice.code for notice in scene.warnings]


@pytest.mark.parametrize(
    ("notes", "words"),
    [
        ("lights:\n  - {at: A1}\n  - {at: A2, bright: -5}", "line 3, lights[1].bright: must be at least 0"),
        ("tokens:\n  Ash: {light: {dim: -1}}", "line 2, tokens.Ash.light.dim: must be at least 0"),
        ("tokens:\n  Ash: {light: troch}", "torch"),
        ("lights: [{bright: 5}]", "'at' is missing"),
        ("lights: [{at: [1.5, 1e12]}]", "limit"),
        ("lights: [{at: A1, angle: 60}]", "'facing' is missing"),
        ("ambient: night", "dark"),
    ],
)
def test_bad_light_is_refused_in_words(notes, words, tmp_path):
    saved(tmp_path / "hall.notes.yaml", notes)
    result = run("convert", hall(tmp_path))
    assert result.exit_code and words in result.stderr


def test_the_limit_counts_the_maps_lights_too(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LIGHTS", 2)
    with pytest.raises(converter.InputError, match="3 lights"):
        noted(hall(tmp_path), "lights: [{at: A1}]")


def test_a_board_that_was_made_with_the_notes_gains_no_second_light(tmp_path):
    first = noted(source := hall(tmp_path), "lights: [{at: F7}, {at: A1, dim: 5, lit: false}]")
    board = saved(tmp_path / "out/hall.json", run("convert", source).stdout)
    assert noted(board, notes=None).lights == first.lights
    assert noted(board, source.with_suffix(".notes.yaml").read_text("utf-8")).lights == first.lights


@pytest.mark.parametrize(
    "options", [{"cell": "2.5ft"}, {"grid": "hex-rows"}, {"scale": "10ft"}, {"rules": "dnd5e", "scale": "10ft"}]
)
def test_lights_keep_their_places_and_feet_on_any_grid(options, tmp_path):
    notes = "grid: square\nlights: [{at: F7}, {was: [8, 3], at: B2, bright: 5, dim: 10}, {was: C3, remove: true}]"
    own, other = noted(source := cave(tmp_path), notes), noted(source, **options)
    assert [(*same_place(at, other, own), *radii) for at, *radii in shining(other)] == [
        pytest.approx((1.5, 1.5, 5, 10)),
        pytest.approx((5.5, 6.5, 20, 40)),
    ]


def test_a_light_is_still_found_when_the_maps_enlargement_is_undone_or_kept(tmp_path):
    source = saved(tmp_path / "house.json", enlarged_house(1.05) | {"lights": [{"at": [3.25, 3.25]}]})
    assert not noted(source, "lights: [{was: [3.25, 3.25], lit: false}]").shining_lights
    bench = bench_on(source)
    change(bench, 0, dim=50)
    for undone in (False, True):
        bench.change("set_board", undo_enlargement=undone)
        assert [(light.hidden, light.dim) for light in noted(source).lights] == [(True, 10)]


@pytest.mark.parametrize("board", [{}, {"grid": "hex-columns"}, {"scale": "10 ft"}])
@pytest.mark.parametrize("make", [hall, cave])
def test_each_change_in_the_workbench_is_to_its_own_light(make, board, tmp_path):
    bench = bench_on(source := make(tmp_path))
    bench.change("set_game", game="dnd5e")
    bench.change("set_board", **board)
    first, second = bench.encounter().scene.lights
    bench.change("add_light", at=first.at, look={"bright": 5, "dim": 10})
    change(bench, 2, lit=False)
    change(bench, 0, at=(6, 7))
    change(bench, 0, bright=0, dim=35)
    bench.change("remove_light", light=[1, second.at])
    moved, added = (scene := noted(source)).lights
    assert (*moved.at, moved.bright, moved.dim * scene.cell_ft) == pytest.approx((6, 7, 0, 35), abs=1e-5)
    assert (moved.id, moved.color, moved.hidden, added.hidden) == (first.id, first.color, False, True)
    assert added.at == pytest.approx(first.at) and not unmatched(scene)
    with pytest.raises(converter.InputError, match="no longer there"):
        bench.change("remove_light", light=[1, second.at])


def test_a_change_stays_with_its_light_in_a_new_export(tmp_path):
    change(bench_on(cave(tmp_path)), 1, lit=False)
    scene = noted(cave(tmp_path, [(8.004, 3), (8.2, 3), (2.5, 2.5)]))
    assert [light.hidden for light in scene.lights] == [True, False, False]


def test_a_change_of_mind_leaves_nothing_in_the_notes(tmp_path):
    bench = bench_on(hall(tmp_path))
    for index, lit in ((0, False), (1, True), (0, True), (1, False)):
        change(bench, index, lit=lit)
        assert (scene := bench.encounter().scene).lighting.turns_on(scene.lights[index]) == lit
    bench.change("add_light", at=(5.5, 5.5), look={})
    bench.change("remove_light", light=[2, (5.5, 5.5)])
    bench.change("set_ambient", ambient="dark")
    bench.change("set_ambient", ambient="source")
    assert bench.notes.data.keys() <= {"grid"}


def test_night_falls_on_one_floor_and_its_own_light_can_be_had_back(tmp_path):
    floors = [{"_id": f"level0000000000{n}", "name": name} for n, name in enumerate(("Ground", "Cellar"))]
    source = hall(tmp_path, levels=floors)

    def ambients():
        return [converter.Encounter(converter.read(source, level=one["name"])).scene.lighting.ambient for one in floors]

    bench_on(source, level="Cellar").change("set_ambient", ambient="dark")
    assert ambients() == ["bright", "dark"]
    noted(source, "ambient: dim")
    bench_on(source, level="Ground").change("set_ambient", ambient="source")
    assert ambients() == ["bright", "dim"]


def test_lights_stay_on_the_art_when_a_pictures_grid_moves(tmp_path):
    Image.new("RGB", (1000, 800)).save(source := tmp_path / "art.png")
    bench = bench_on(source)
    bench.change("line_up_picture", cell_px=100, corner_px=[0, 0])
    bench.change("add_light", at=(2.5, 3.5), look={})
    bench.change("line_up_picture", cell_px=50, corner_px=[0, 0])
    assert shining(bench.encounter().scene) == [(pytest.approx((5, 7)), 20, 40)]


@pytest.mark.parametrize("scale", ["", "10 ft"])
def test_light_is_saved_into_an_inch_map(scale, tmp_path):
    lights = [{"at": [2.5, 2.5]}, {"at": [8, 3], "dim": 15}]
    source = saved(tmp_path / "m.json", plan(12, 10, figures=[figure("Ash", 1, 1)], lights=lights))
    bench = bench_on(source)
    bench.change("set_board", scale=scale)
    bench.change("set_ambient", ambient="dark")
    bench.change("add_light", at=(5.5, 5.5), look={"dim": 10, "darkens": True})
    bench.change("set_tokens", values={"figure-1": {"light": "torch", "stats": {"darkvision": 60}}})
    change(bench, 1, lit=False)
    before = noted(source)
    bench.change("save_into_map")
    after = noted(source)
    assert (after.lighting, after.lights, after.tokens) == (before.lighting, before.lights, before.tokens)
    assert bench.file.notes.data.keys() <= {"grid", "defaults"}
