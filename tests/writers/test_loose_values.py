"""What reads as a board also goes to Foundry."""

import json

import pytest

from tests.support import foundry, run, saved

DRAWING = {"x": 0, "y": 0, "shape": {"type": "p", "width": 50, "height": 50, "points": [0, 0, 50, 50]}}


def written(folder, **fields):
    result = run("convert", saved(folder / "map.json", foundry(**fields)), "--to", "foundry")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize(
    ("loose", "clean"),
    [
        ({"tokens": [{"name": "A", "width": None, "elevation": None}]}, {"tokens": [{"name": "A"}]}),
        (
            {"tokens": [{"name": "A", "hidden": "true", "rotation": "90"}]},
            {"tokens": [{"name": "A", "hidden": True, "rotation": 90}]},
        ),
        (
            {"drawings": [DRAWING | {"shape": DRAWING["shape"] | {"points": ["0", 0, "50", 50]}}]},
            {"drawings": [DRAWING]},
        ),
    ],
)
def test_nulls_and_text_give_the_same_scene_as_clean_values(loose, clean, tmp_path):
    (key,) = clean
    assert written(tmp_path, **loose)[key] == written(tmp_path, **clean)[key]
