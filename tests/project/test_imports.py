"""Imports run one way along the pipeline, and heavy modules load only when they are needed."""

import ast
import subprocess
import sys
from graphlib import CycleError, TopologicalSorter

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


def names_imported_by(file):
    """In full, and from anywhere in it: inside a function and under TYPE_CHECKING too."""
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{file} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.fixture(scope="module")
def imports():
    """For each of our modules, those of ours that it imports."""
    files = {
        ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): file
        for file in (ROOT / "converter").rglob("*.py")
    }

    def modules_imported_by(file):
        # Any module may have the package itself, for its version or its folder.
        names = (name for name in names_imported_by(file) if name.startswith("converter.") and "__" not in name)
        return {name if name in files else name.rpartition(".")[0] for name in names}

    return {module: modules_imported_by(file) for module, file in files.items()}


def test_imports_run_one_way(imports):
    def package_of(module):
        return module.split(".")[1] if "." in module else "__init__"

    wrong = []
    for module, others in imports.items():
        own = package_of(module)
        for other in map(package_of, others):
            if ORDER.index(other) > ORDER.index(own) or other in NEVER.get(own, ()):
                wrong.append(f"{module} imports {other}")
    assert wrong == []


def test_no_modules_import_each_other_in_a_circle(imports):
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as circle:
        pytest.fail(" imports ".join(reversed(circle.args[1])))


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
