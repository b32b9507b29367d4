"""Art of 1,000 tiles beside art of 100: `python -m tests.benchmarks.tiles`."""

import shutil
import tempfile
from pathlib import Path
from random import Random

from PIL import Image

from tests.support import foundry, saved


def tiled_map(folder, count, files):
    """40 cells each way, of 100 px. Its tiles are turned, tinted and up to 3 cells wide, from files of 400 px."""
    random, picture = Random(1), Image.effect_mandelbrot((400, 400), (-2, -1.5, 1, 1.5), 30).convert("RGBA")
    picture.putalpha(Image.radial_gradient("L").resize(picture.size))
    (folder / "art").mkdir(parents=True)
    picture.save(folder / "art/0.png")
    for number in range(1, files):
        shutil.copy(folder / "art/0.png", folder / f"art/{number}.png")
    tiles = [
        {
            **{key: random.randrange(3800) for key in ("x", "y")},
            **{key: random.randrange(100, 300) for key in ("width", "height")},
            "rotation": random.randrange(360),
            "texture": {"src": f"modules/map/art/{number % files}.png", "tint": f"#{random.randrange(2**24):06x}"},
        }
        for number in range(count)
    ]
    saved(folder / "map.json", foundry(40, 40, tiles=tiles))
    return folder


def many_tiles(folder):
    from tests.benchmarks.__main__ import compared, row, vttgrid

    for title, shares_files, is_zipped in (
        ("ten files", True, False),
        ("a file each", False, False),
        ("a zip", False, True),
    ):
        commands = []
        for count in (1000, 100):
            source = tiled_map(folder / f"{title} {count}", count, 10 if shares_files else count)
            source = shutil.make_archive(source, "zip", source) if is_zipped else source / "map.json"
            commands.append(vttgrid("convert", source, "-o", folder / "out.dd2vtt", "--force"))
        row(f"1,000 tiles against 100, from {title}", *compared(*commands, 3), "12x time", memory=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        many_tiles(Path(name))
