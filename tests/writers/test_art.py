"""Which file is taken for a map's art, and that it is never replaced."""

import shutil

import pytest
from PIL import Image

import converter
from converter.errors import OutputError
from tests.readers.makers import MAKERS
from tests.sources.packs import contents
from tests.support import foundry, plan, run, saved, uvtt
from tests.writers.exporting import embedded, image_in, picture, read_file, rendered, warned, written


@pytest.fixture
def source(tmp_path):
    """An inch map with its art beside it."""
    (tmp_path / "map.png").write_bytes(picture(40, 40))
    return saved(tmp_path / "map.yaml", plan(4, 4))


@pytest.mark.parametrize(
    "value", [plan(4, 4), uvtt(), uvtt(image=embedded(picture(40, 40))), foundry(background={"src": "maps/map.png"})]
)
def test_our_own_drawing_is_not_taken_for_the_art(tmp_path, value):
    command = ("convert", saved(tmp_path / "map.json", value), "-o", tmp_path / "map.png")
    assert run(*command).exit_code == 0
    first = contents(tmp_path)
    assert (run(*command).exit_code, contents(tmp_path)) == (0, first)


def test_our_own_plan_is_drawn_afresh_but_still_gives_its_sidecar_a_size(tmp_path):
    for columns in (4, 6):
        source = saved(tmp_path / "map.yaml", plan(columns, 4))
        assert run("convert", source, "-o", tmp_path / "map.xml", "--force").exit_code == 0
    assert read_file(tmp_path / "map.xml").extent == (0, 0, 6, 4)
    assert "plan-drawn" not in warned(rendered(read_file(tmp_path / "map.xml"), "uvtt"))


@pytest.mark.parametrize("to", ["png", "svg", "html", "pdf", "uvtt", "foundry", "fantasy-grounds"])
def test_art_that_was_used_is_never_replaced(tmp_path, source, to):
    before = contents(tmp_path)
    result = run("convert", source, "--to", to, "-o", tmp_path / "map.png", "--force")
    assert (result.exit_code, "is an input" in result.stderr) == (1, True)
    with pytest.raises(OutputError, match="is an input"):
        converter.write(converter.annotate(converter.read(source)), tmp_path / "map.png", to=to, force=True)
    assert contents(tmp_path) == before


def test_a_sidecar_can_be_written_beside_its_picture(tmp_path, source):
    command = ("convert", source, "--image", tmp_path / "map.png", "-o", tmp_path / "map.xml")
    assert run(*command).exit_code == 0
    assert "is an input" in run(*command, "--cell-px", 20, "--force").stderr
    assert (tmp_path / "map.png").read_bytes() == picture(40, 40)


def test_a_picture_that_cannot_go_to_standard_output_is_warned_of(tmp_path):
    command = ("convert", saved(tmp_path / "map.dd2vtt", uvtt(image=embedded(picture(40, 40)))), "--to", "foundry")
    assert "warning: The picture map.png cannot go to standard output" in run(*command).stderr
    assert "standard output" not in run(*command, "-o", tmp_path / "out.json").stderr


@pytest.mark.parametrize("name", ["watabou.json", "scrawl-first-version.ds", "roll20-betterr20.json"])
def test_a_picture_with_margins_is_used_only_when_it_is_asked_for(tmp_path, name):
    scene, art = next(converter.read_all(shutil.copy(MAKERS / name, tmp_path))), (tmp_path / name).with_suffix(".png")
    art.write_bytes(picture(40, 40))
    unasked, asked = rendered(scene, "svg"), rendered(scene, "svg", image=art)
    assert (b"<image" in unasked.data, "picture-ignored" in warned(unasked)) == (False, True)
    assert (b"<image" in asked.data, "picture-ignored" in warned(asked)) == (True, False)


def test_sixteen_bits_of_grey_keep_their_shade_when_the_art_is_fitted(tmp_path):
    Image.new("I;16", (40, 40), 128 * 256).save(tmp_path / "grey.png")
    assert image_in(written(uvtt(), "uvtt", image=tmp_path / "grey.png", cell_px=20)).getpixel((9, 9)) == (128,) * 3
