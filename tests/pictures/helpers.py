"""What the tests of pictures share."""

import json
import re
import zlib
from base64 import b64decode
from io import BytesIO

from PIL import Image

import converter
from converter.model.scene import Landing, Scene, Wall
from converter.options import WriteOptions
from converter.writers import Request, writer_for
from tests.reference.buildings import air, box, building, floor, standing
from tests.support import FIXTURES, figure, patch, plan, scene_of

MARKUP = "</script><b>&x"


def skirmish(name="Skirmish", **more):
    """Ash sees Bree, has the Orc in cover behind her, and cannot see the Imp behind the wall."""
    figures = [
        figure("Ash", 1, 1, "friendly"),
        figure("Bree", 3, 1, "friendly"),
        figure("Orc", 5, 1, "hostile"),
        figure("Imp", 10, 4, "hostile"),
    ]
    return plan(12, 8, [[[8, 0], [8, 8]]], figures, [patch("difficult", 1, 2)], name=name, **more)


def gatehouse():
    """Ash's way to the Orc is over a low wall and through a shut door. The Imp stands by the Orc."""
    walls = [{"points": [[2, 0], [2, 7]], "height": 3}, [[4, 0], [4, 3]], [[4, 4], [4, 7]]]
    figures = [figure("Ash", 1, 3, "friendly"), figure("Orc", 6, 3, "hostile"), figure("Imp", 7, 4, "hostile")]
    return plan(16, 7, [*walls, {"points": [[4, 3], [4, 4]], "kind": "door"}], figures)


def tower(upper="Gallery"):
    """Ash in the Hall sees the Orc on the gallery, and can walk up to it. A secret way leads down to the Rat."""
    hall = [
        Landing("up", box(7, 5), leads_to=("top",)),
        Landing("trapdoor", box(0, 6), leads_to=("foot",), secret=True),
    ]
    return building(
        floor("Hall", 0, tokens=[standing("Ash", 4, 5, "friendly")], landings=hall, walls=[Wall((2, 0), (2, 2))]),
        floor(
            upper,
            2,
            tokens=[standing("Orc", 4, 2, "hostile")],
            areas=[air(1, 3, 5, 4)],
            landings=[Landing("top", box(7, 5), leads_to=("up",))],
        ),
        floor(
            "Cellar",
            -2,
            tokens=[standing("Rat", 5, 1, "hostile")],
            landings=[Landing("foot", box(0, 6), leads_to=("trapdoor",))],
        ),
    )


def crypt():
    """Dark. By Ash's torch the Skeleton is dim; only Dagna makes out the Ghoul, and nobody the Wight."""
    return (FIXTURES / "crypt.yaml").read_text(encoding="utf-8")


def annotated(source, rules="genesys", **setup):
    return converter.annotate(source if isinstance(source, Scene) else scene_of(source), rules, **setup)


def rendered(board, to, highlight=None, **options):
    request = Request(
        board.scene, board.rules, lambda: board, lambda: board.bridges, WriteOptions(**options), "test", highlight
    )
    return writer_for(to).render(request)


def sheet_data(page):
    """What a prep sheet's script unpacks."""
    return json.loads(zlib.decompress(b64decode(re.search(rb'id="data">(.*?)<', page)[1])))


def picture_bytes(image, kind="PNG"):
    buffer = BytesIO()
    image.save(buffer, kind)
    return buffer.getvalue()


def opened(data):
    return Image.open(BytesIO(data))
