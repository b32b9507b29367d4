"""Imports run one way along the pipeline, and heavy modules load only when they are needed."""

import ast
import subprocess
import sys

import pytest
from PIL import Image

from tests.support import FIXTURES, ROOT

ORDER = [
    *("messages", "errors", "limits", "progress", "model", "options", "files", "geometry", "readers", "sources"),
    *("raster", "art", "tracing"),
    *("repair", "engine", "games", "edits", "notes", "writers", "pictures", "encounter", "outputs", "project"),
    *("workbench", "library", "__init__", "cli", "__main__"),
]
# Beyond the order: readers know no game, and games no format.
NEVER = {
    "games": {"readers", "sources"},
    "raster": {"readers"},
    "engine": {"readers", "sources"},
    "writers": {"engine", "games"},
    "pictures": {"engine", "games"},
}
TRACING = {"converter.tracing", "onnxruntime"}


def packages_imported_by(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom | ast.Import):
            assert not getattr(node, "level", 0), f"{file} has a relative import"
            names = [".".join(filter(None, [getattr(node, "module", ""), alias.name])) for alias in node.names]
            yield from (name.split(".")[1] for name in names if name.startswith("converter.") and "__" not in name)


def test_imports_run_one_way():
    wrong = []
    for file in (ROOT / "converter").rglob("*.py"):
        own = file.relative_to(ROOT / "converter").parts[0].removesuffix(".py")
        for other in packages_imported_by(file):
            if ORDER.index(other) > ORDER.index(own) or other in NEVER.get(own, ()):
                wrong.append(f"{file.relative_to(ROOT)} imports {other}")
    assert wrong == []


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "shapely", "jsonschema", "yaml", "PIL", "converter.model", *TRACING}),
        (
            ["convert", FIXTURES / "guardhouse.json"],
            {"jsonschema", "yaml", "PIL", "multiprocessing", "jinja2", "flask", *TRACING},
        ),
        (["convert", FIXTURES / "crypt.dd2vtt", "-o", "crypt.xml"], {"converter.engine", "jsonschema"}),
        (["convert", "map.png", "--cell", "50px", "-o", "map.dd2vtt"], TRACING),
    ],
)
def test_a_command_loads_only_what_it_needs(arguments, unwanted, tmp_path):
    Image.new("RGB", (200, 200)).save(tmp_path / "map.png")
    code = f"""import sys; sys.path.insert(0, {str(ROOT)!r}); from converter.cli import commands
assert not commands(sys.argv[1:], standalone_mode=False); print(*sys.modules)"""
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, cwd=tmp_path, check=True)
    loaded = set(done.stdout.splitlines()[-1].decode().split())
    assert "click" in loaded and not loaded & unwanted
