"""What the tests of pictures share."""

import json
import re
import zlib
from base64 import b64decode
from io import BytesIO

from PIL import Image

import converter
from converter.options import WriteOptions
from converter.writers import Request, writer_for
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


def crypt():
    """Dark. By Ash's torch the Skeleton is dim; only Dagna makes out the Ghoul, and nobody the Wight."""
    return (FIXTURES / "crypt.yaml").read_text(encoding="utf-8")


def annotated(source, rules="genesys", **setup):
    return converter.annotate(scene_of(source), rules, **setup)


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
