"""Input that is too large, too tangled or too deep is refused at once, with the true cause."""

import errno
import json
import random
import tempfile
from pathlib import Path

import pytest
import yaml

from converter import limits
from converter.art import place
from converter.files import document, typed
from converter.files.pictures import Art
from tests.sources.packs import PACKS
from tests.support import FIXTURES, foundry, plan, run, saved
from tests.writers.exporting import picture


def scribble(count):
    chance = random.Random(1)
    return [[round(chance.uniform(0, 20), 3), round(chance.uniform(0, 20), 3)] for _ in range(count)]


def as_region(points):
    shape = {"type": "polygon", "points": [100 * value for point in points for value in point]}
    return foundry(20, 20, regions=[{"shapes": [shape], "behaviors": [{"type": "difficultTerrain"}]}])


@pytest.mark.parametrize(
    "drawn", [as_region, lambda points: plan(20, 20, areas=[{"kind": "obstacle", "points": points}])]
)
def test_a_tangled_outline_is_mended_and_a_scribble_is_refused(drawn, tmp_path):
    assert "untangled" in run("convert", saved(tmp_path / "a.json", drawn(scribble(30)))).stderr
    result = run("convert", saved(tmp_path / "a.json", drawn(scribble(3000))))
    assert (result.exit_code, "crossings in one outline, past the limit of 50,000" in result.stderr) == (1, True)


def test_outlines_count_as_walls(tmp_path, monkeypatch):
    source = plan(9, 9, [[[0, 0], [1, 1]]], areas=[{"kind": "obstacle", "circle": {"center": [4, 4], "radius": 1}}])
    for limit, status in ((65, 0), (64, 1)):
        monkeypatch.setattr(limits, "WALLS", limit)
        result = run("convert", saved(tmp_path / "a.json", source))
        assert (result.exit_code, "has 65 walls and sides of outlines" in result.stderr) == (status, bool(status))


def as_toml(value):
    walls = "".join(f"[[walls]]\npoints = {wall['points']}\n" for wall in value["walls"])
    return f"table = {{width = 9, height = 9}}\n{walls}"


@pytest.mark.parametrize(
    "written", [yaml.safe_dump, lambda value: yaml.safe_dump(value, default_flow_style=None), as_toml]
)
def test_an_inch_map_past_the_wall_limit_is_refused_unparsed(written, tmp_path, monkeypatch):
    source = saved(tmp_path / "a.txt", written(plan(9, 9, [[[row, 0], [row, 0.5], [row, 1]] for row in range(6)])))
    monkeypatch.setattr(limits, "WALLS", 12)
    assert run("convert", source).exit_code == 0
    monkeypatch.setattr(limits, "WALLS", 11)
    for module in (document, typed):
        monkeypatch.delattr(module, "parse")
    assert "has 12 walls and sides of outlines, past the limit of 11" in run("convert", source).stderr


def test_art_too_large_to_redraw_is_reduced_and_art_that_fits_is_passed_on(tmp_path, monkeypatch):
    monkeypatch.setattr(place, "MOST_REDRAWN_PIXELS", 40 * 40)
    (source := tmp_path / "a.png").write_bytes(picture(80, 80))
    for size, cell_px in (("4x4", 20), ("4.2x4.2", 10)):
        result = run("convert", source, "--size", size, "--to", "uvtt")
        assert json.loads(result.stdout)["resolution"]["pixels_per_grid"] == cell_px
        assert ("too large to redraw" in result.stderr) == (cell_px == 10)


def test_a_picture_that_does_not_fit_in_memory_is_refused_with_its_size(tmp_path, monkeypatch):
    def exhausted(_):
        raise MemoryError

    monkeypatch.setattr(Art, "decoded", exhausted)
    monkeypatch.setattr(Art, "size_px", (19_975, 19_975))
    (source := tmp_path / "a.png").write_bytes(picture(8, 8))
    result = run("convert", source, "--size", "9x9", "-o", tmp_path / "b.png")
    assert (result.exit_code, "not enough memory for its picture of 19,975 by 19,975" in result.stderr) == (1, True)


@pytest.mark.parametrize("depth", [150, 5000])
@pytest.mark.parametrize("name", ["a.json", "a.db", "a.yaml", "a.toml"])
def test_deep_nesting_is_called_that_in_every_syntax(name, depth, tmp_path):
    deep = "[" * depth + "]" * depth
    scene = json.dumps(foundry(_id="a", flags={"x": "?"})).replace('"?"', deep)
    typed_maps = {
        "a.yaml": f"table: {{width: 4, height: 4}}\nwalls: {deep}",
        "a.toml": f"table.width = 4\nwalls = {deep}",
    }
    result = run("convert", saved(tmp_path / name, typed_maps.get(name, scene)), "--to", "foundry")
    assert (result.exit_code, "nested deeper than the limit of 100" in result.stderr) == (1, True)


def no_space(*_, **__):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize(("holder", "name"), [(tempfile, "mkdtemp"), (Path, "write_bytes")])
def test_a_full_temporary_disk_is_told_from_the_outputs(holder, name, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(holder, name, no_space)
    (line,) = run("convert", PACKS / "module", "-o", tmp_path / "out").stderr.splitlines()
    assert line.startswith(f"error: {tmp_path}: has no room for a temporary file")


def test_a_failed_write_gives_only_the_advice_that_fits(tmp_path, monkeypatch):
    def said(output):
        return run("convert", FIXTURES / "ford.yaml", "-o", output).stderr

    assert "one of the folders in its path is a file" in said(saved(tmp_path / "file", "") / "a.json")
    monkeypatch.setattr("os.fsync", no_space)
    assert said(tmp_path / "a.json").endswith("the disk is full, so free some space on it\n")
