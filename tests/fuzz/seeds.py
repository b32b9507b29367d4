"""The sound inputs that the fuzzer damages."""

import json
import tempfile
import zipfile
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from converter.games import BUILT_IN, built_in_text
from tests.support import FIXTURES, run

BASE_MAP = FIXTURES / "guardhouse.json"  # what rule files and notes are applied to
NOTES = """
cell: 5ft
tokens:
  Imp: {at: B2, side: hostile, size: 1, facing: 90, elevation: 10 ft, stats: {agility: 3}}
  Rat: {at: G7, count: 3, height: 1, weapons: [bow, {name: bite, kind: melee}]}
  Rat 2: {remove: true}
terrain:
  - {kind: difficult, cells: "A1:B3"}
  - {kind: obstacle, points: [[3, 3], [4, 3], [4, 4]], height: 3, elevation: 5}
  - {cells: D3, cover: true}
walls:
  - {points: [[2, 11], [6, 11]], height: 3, bottom: 1}
  - {at: [8, 3.5], move_to: [[8, 3], [8, 4.5]]}
doors:
  - {at: H4, state: open}
moves:
  - {figure: Imp, path: [C2, [3.5, 1.5]], face: 90, then: [{pace: run, path: [{to: F2}]}]}
grid: square
defaults: {rules: dnd5e, options: {heights: true}, grid: hex-rows, scale: 5ft}
"""
# No path here has a separator, so no damage leads out of the trial's folder.
PROJECT = f"""
sources = ["{BASE_MAP.name}"]
rules = "13th-age"
option = {{heights = false}}
outputs = [
    {{to = "board", output = "boards", maps = ["Ash"], gap = 0.1}},
    {{to = "svg", output = "handouts", players = true, reveal = "seen", crop = "A1:L9", cell-px = 20}},
    {{output = "one.dd2vtt", scene = "*", walls = "mended"}},
]
scenes."*" = {{doors = "open", token = ["Imp@B2:friendly"]}}
"""


class Seed(NamedTuple):
    name: str
    data: bytes
    flag: str = ""  # the flag that takes it, when it is not a map
    member: str = ""  # its name inside a zip, when it is given in one
    beside: tuple[tuple[str, bytes], ...] = ()  # the zip's other members

    def packed(self, data):
        """The file that gives the command `data` in place of the seed's own."""
        if not self.member:
            return data
        file = BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            for name, content in [(self.member, data), *self.beside]:
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        return file.getvalue()


def all_seeds():
    maps = [
        *FIXTURES.glob("*.*"),
        *FIXTURES.glob("makers/*"),
        *FIXTURES.glob("packs/*.db"),
        *FIXTURES.glob("campaign/*"),
        *FIXTURES.glob("manual/he*"),
        *FIXTURES.glob("version-*/*.board.json"),
    ]
    cases = sorted(FIXTURES.glob("cases/*.json"))[::5]
    return [
        *(Seed(file.name, file.read_bytes()) for file in sorted(maps)),
        *(Seed(file.name, json.dumps(json.loads(file.read_bytes())["map"]).encode()) for file in cases),
        *(_written_as(name) for name in ("own.board.json", "own.foundry.json", "own.xml")),
        *(Seed(f"{name}.toml", built_in_text(name).encode(), "--rules") for name in BUILT_IN),
        Seed("own.notes.yaml", NOTES.encode(), "--notes"),
        Seed("vttgrid.toml", PROJECT.encode()),
        *(Seed(f"plain [6x4].{suffix}", _picture(suffix)) for suffix in ("png", "jpeg", "webp")),
        Seed("scrawl.ds", (FIXTURES / "makers/scrawl-map.json").read_bytes(), member="map"),
        _in_folder("packs/module", "module.json"),
        _in_folder("packs/history", "000012.log"),
        _in_folder("packs/expanded", "A_Tale_tale000000000001.json"),
        _in_folder("packs/expanded", "Ash_Actor_ash0000000000001.json"),
    ]


def _written_as(name):
    with tempfile.TemporaryDirectory() as folder:
        run("convert", BASE_MAP, "-o", Path(folder, name))
        return Seed(name, Path(folder, name).read_bytes())


def _picture(suffix):
    file = BytesIO()
    Image.linear_gradient("L").resize((60, 40)).save(file, suffix)
    return file.getvalue()


def _in_folder(folder, member):
    top = FIXTURES / folder
    files = {file.relative_to(top).as_posix(): file.read_bytes() for file in sorted(top.rglob("*")) if file.is_file()}
    return Seed(f"{top.name}.zip", files.pop(member), member=member, beside=tuple(files.items()))
