import json

import pytest

from converter.files.bulky_json import parse_around_picture

PICTURE = "QUJD" * 50_000


@pytest.mark.parametrize(
    ("text", "is_quick"),
    [
        (json.dumps({"a": [1], "image": PICTURE}), True),
        (json.dumps({"image": PICTURE, "é": "ü"}, indent="\t", ensure_ascii=False), True),
        (json.dumps({"image": PICTURE + "\n" + PICTURE}), False),
        (json.dumps({"image": PICTURE + "é"}, ensure_ascii=False), False),
        (json.dumps({"inner": {"image": PICTURE}}), False),
        (json.dumps([{"image": PICTURE}]), False),
    ],
    ids=range(6),
)
def test_the_quick_way_gives_what_the_plain_way_does_or_declines(text, is_quick):
    assert parse_around_picture(text.encode()) == (json.loads(text) if is_quick else None)
