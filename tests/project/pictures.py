"""The manual's drawings. `python -m tests.project.pictures` draws them again."""

from tests.support import FIXTURES, ROOT, run

FOLDER = ROOT / "docs/images"
COMMANDS = {
    "ford": "convert ../ford.yaml --show Ash -o",
    "walls": "convert walls.yaml --layers walls --cell-px 44 -o",
    "soft": "convert corner.yaml --layers walls,tokens,reach --cell-px 44 -o",
    "hard": "convert corner.yaml --layers walls,tokens,reach --cell-px 44 --rules dnd5e -o",
    "cover": "convert cover.yaml --layers walls,tokens,cover --cell-px 44 -o",
    "height": "convert height.yaml --layers walls,tokens,cover --cell-px 44 -o",
    "hexes": "convert hexes.yaml --grid hex-rows --cell-px 44 -o",
    "sealed": "convert passage.yaml --layers walls,tokens,reach --cell-px 44 --no-repair -o",
    "reopened": "convert passage.yaml --layers walls,tokens,reach --cell-px 44 -o",
    "genesys": "convert range.yaml --layers walls,tokens,bands --cell-px 28 -o",
    "13th-age": "convert range.yaml --layers walls,tokens,bands --cell-px 28 --rules 13th-age -o",
    "fabula": "convert range.yaml --layers walls,tokens,bands --cell-px 28 --rules fabula -o",
    "cyno-sight": "convert string.yaml --layers walls,tokens,cover,moves --cell-px 28 --rules cyno -o",
    "cyno-reach": "convert string.yaml --layers walls,tokens,reach --cell-px 28 --rules cyno -o",
    "handout": "convert ../../converter/workbench/sample.yaml --players --reveal seen --cell-px 28 -o",
    "light": "convert ../crypt.yaml --rules dnd5e --show Dagna --layers walls,tokens,light,cover --cell-px 36 -o",
    "survey": "survey ../guardhouse.json --rules dnd5e --picture",
    "floors": "measure ../inn.json Ash Archer --rules dnd5e --picture",
    "traced": "convert farm.jpg --layers walls --cell-px 26 -o",
    "d20": "measure cover.yaml Ash Orc --rules dnd5e --picture",
}


def draw(name, folder):
    command, source, *flags = COMMANDS[name].split()
    return run(command, FIXTURES / "manual" / source, *flags, folder / f"{name}.png", "--force")


if __name__ == "__main__":
    for name in COMMANDS:
        print(draw(name, FOLDER).stderr)
