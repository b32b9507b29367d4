"""The command as a real process: other consoles and locales, and input past the limits."""

import io
import json
import os
import subprocess
import sys
import zipfile

import pytest

from converter.cli import wildcards
from tests.support import FIXTURES, ROOT, figure, foundry, plan, run, saved, uvtt

CAPPED = """import resource, runpy
resource.setrlimit(resource.RLIMIT_AS, (1_500_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
runpy.run_module("converter", run_name="__main__")"""


def process(*arguments, code=None, **environment):
    start = ["-c", code] if code else ["-m", "converter"]
    command = [sys.executable, *start, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, cwd=ROOT, env=os.environ | environment, check=False)


@pytest.mark.parametrize(
    "environment", [{"PYTHONIOENCODING": "cp437"}, {"LC_ALL": "de_DE.UTF-8"}, {"LC_ALL": "C", "PYTHONUTF8": "0"}]
)
def test_output_does_not_depend_on_the_console_or_the_locale(environment, tmp_path):
    source = saved(
        tmp_path / "map.json", plan(4, 4, [], [figure("Zoë 竜", 0, 0, stats={"speed": "6,25"})], name="洞窟")
    )
    done = process("convert", source, "--cell", "1,5m", **environment)
    assert (done.returncode, done.stdout) == (0, run("convert", source, "--cell", "1.5m").stdout_bytes)
    assert json.loads(done.stdout)["scene"]["tokens"][0]["stats"] == {"speed": 6.25}
    assert process("measure", source, "A1", "D4", **environment).returncode == 0


def zip_bomb():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("map", "{}")
        archive.filelist[0].file_size = 2_000_000_000
    return data.getvalue()


PAST_THE_LIMITS = {
    "cells": lambda: uvtt(100_000, 100_000),
    "walls": lambda: foundry(walls=[{}] * 500_001),
    "length of wall": lambda: foundry(2000, 100, walls=[{"c": [0, n, 200_000, n + 1]} for n in range(2100)]),
    "tokens": lambda: foundry(tokens=[{}] * 1001),
    "cells across token": lambda: plan(4, 4, figures=[{"name": "A", "at": [1, 1], "base": 1e4}]),
    "cells in token maps": lambda: foundry(1000, 1000, tokens=[{}] * 201),
    "limit of 1,000,000 from the map": lambda: foundry(walls=[{"c": [0, 0, 1e200, 0]}]),
    "nested deeper": lambda: '{"table": ' + "[" * 100_000 + "]" * 100_000 + "}",
    "YAML aliases": lambda: "table: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60)),
    "turns in one move": lambda: plan(
        900, 2, [], [figure("A", 0, 0, stats={"speed": 0.01})], moves=[{"figure": "A", "path": [[899, 1]]}]
    ),
    "limit of 1,000,000,000": zip_bomb,
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
@pytest.mark.parametrize("words", PAST_THE_LIMITS)
def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_time(words, tmp_path):
    content, file = PAST_THE_LIMITS[words](), tmp_path / "huge.json"
    file.write_bytes(content) if isinstance(content, bytes) else saved(file, content)
    done = process("convert", file, "-q", "-o", tmp_path / "out.json", code=CAPPED)
    message = done.stderr.decode()
    assert (done.returncode, message.count("\n"), (tmp_path / "out.json").exists()) == (1, 1, False)
    assert "huge.json" in message and words in message and "limit" in message


def test_our_own_fault_is_a_sentence_too():
    code = (
        "import converter.raster.layout as layout; layout.Layout.steps = None; import converter.__main__ as m; m.main()"
    )
    done = process("convert", FIXTURES / "ford.yaml", code=code, VTTGRID_DEBUG="")
    assert done.returncode == 1
    assert b"vttgrid itself went wrong" in done.stderr and b"Traceback" not in done.stderr


AS_ON_WINDOWS = """import os, types, click.core, converter.cli
click.core.os = types.SimpleNamespace(**vars(os) | {"name": "nt"})
converter.cli.wildcards.SHELL_EXPANDS = False
os.chdir(os.environ["HOME"])
import converter.__main__; converter.__main__.main()"""


def test_on_windows_only_paths_are_expanded(tmp_path):
    for file, name in {"Cave.json": "Cave mouth", "maps [new]/a.json": "Cave pool", "maps [new]/b.json": "Inn"}.items():
        saved(tmp_path / file, foundry(name=name))
    arguments = "convert", "~/Cave.json", "maps [new]/*.json", "--scene", "Cave*", "-o", "~/out/", "--jobs", 1
    done = process(*arguments, code=AS_ON_WINDOWS, HOME=str(tmp_path), USERPROFILE=str(tmp_path), PYTHONPATH=str(ROOT))
    assert done.returncode == 0, done.stderr
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["Cave.board.json", "a.board.json"]


@pytest.mark.parametrize(
    ("source", "exit_code"), [("Crypt [3x2].json", 0), ("Crypt [3x2].*", 0), ("~old.json", 0), ("*.json", 2), ("x*", 1)]
)
def test_on_windows_one_input_is_found_by_its_name_or_a_pattern(source, exit_code, tmp_path, monkeypatch):
    monkeypatch.setattr(wildcards, "SHELL_EXPANDS", False)
    monkeypatch.chdir(tmp_path)
    for name in "Crypt [3x2].json", "~old.json":
        saved(tmp_path / name, foundry())
    saved(tmp_path / "Crypt 3.json", "broken")
    assert run("measure", source, "A1", "B2").exit_code == exit_code


def test_on_windows_a_dash_is_still_standard_output(tmp_path, monkeypatch):
    monkeypatch.setattr(wildcards, "SHELL_EXPANDS", False)
    monkeypatch.chdir(tmp_path)
    assert "tokens:" in run("notes", FIXTURES / "guardhouse.json", "-o", "-").stdout
    assert not list(tmp_path.iterdir())
