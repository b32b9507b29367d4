"""What the tests of the VTT writers share."""

import json
from base64 import b64decode, b64encode
from io import BytesIO
from random import Random

from PIL import Image

from converter.encounter import Encounter
from converter.files.document import Document
from converter.files.saving import save
from converter.options import ReadOptions, WriteOptions
from converter.outputs.making import files_of, render
from converter.readers import read_scene
from converter.writers import writer_for
from tests.support import lay_out, scene_of

TARGETS = ("foundry", "uvtt", "fantasy-grounds", "inch")


def rendered(source, to, level=None, setup=None, players=False, **options):
    """What a writer makes of a scene, or of a value that reads as one."""
    scene = scene_of(source, level=level) if isinstance(source, dict) else source
    encounter = Encounter(scene, **{"notes": False, "players": players, **(setup or {})})
    return render(encounter, writer_for(to), WriteOptions(**options), "out")[0]


def written(source, to="foundry", **how):
    return json.loads(rendered(source, to, **how).data)


def warned(result):
    return {notice.code: notice.message for notice in result.warnings}


def read_file(path, **options):
    return read_scene(Document.at(path), ReadOptions(**options))


def read_back(result, to, folder):
    path = folder / f"out{writer_for(to).suffixes[0]}"
    save(files_of(result, path), force=True)
    return read_file(path)


def steps(scene):
    return lay_out(scene).steps("soft").tolist()


def ends(scene, kind=None):
    return sorted(sorted(wall[:2]) for wall in scene.walls if kind in (None, wall.kind))


def wall(number, *c, **more):
    """A Foundry wall with every field."""
    entry = {"_id": f"wall{number:012}", "c": list(c), "move": 20, "sight": 20, "light": 20, "sound": 20}
    return entry | {"dir": 0, "door": 0, "ds": 0, "flags": {}} | more


def picture(width, height, kind="PNG", red_from_x=None):
    """White, and red from one column on."""
    image, stream = Image.new("RGB", (width, height), "white"), BytesIO()
    if red_from_x is not None:
        image.paste("red", (red_from_x, 0, width, height))
    image.save(stream, kind)
    return stream.getvalue()


def noise(width, height):
    """A PNG that does not compress."""
    stream = BytesIO()
    Image.frombytes("RGB", (width, height), Random(1).randbytes(3 * width * height)).save(
        stream, "PNG", compress_level=0
    )
    return stream.getvalue()


def embedded(data):
    return b64encode(data).decode()


def image_in(document):
    return Image.open(BytesIO(b64decode(document["image"], validate=True))).convert("RGB")


def first_red_x(image):
    middle_row = (image.getpixel((x, image.height // 2)) for x in range(image.width))
    return next(x for x, (red, green, _) in enumerate(middle_row) if red > 200 and green < 128)
