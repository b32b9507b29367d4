"""Worked maps whose answers were computed by a separate program."""

import json

import pytest

from tests.support import FIXTURES, run, saved


def assert_holds(expected, found):
    """`found` has all that `expected` has. Entries with names are matched by name."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            name, _, test = key.partition(" ")
            if test == "includes":
                assert all(pytest.approx(entry, abs=0.05) in found[name] for entry in value)
            elif test == "lacks":
                assert not [entry for entry in found[name] if entry[:2] in value]
            else:
                assert_holds(value, found[name])
    elif isinstance(expected, list) and expected and isinstance(expected[0], dict):
        by_name = {entry.get("name"): entry for entry in found}
        for index, entry in enumerate(expected):
            assert_holds(entry, by_name[entry["name"]] if "name" in entry else found[index])
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, abs=0.05)
    else:
        assert found == expected


@pytest.mark.parametrize("file", sorted((FIXTURES / "cases").glob("*.json")), ids=lambda file: file.stem)
def test_worked_case(file, tmp_path):
    case = json.loads(file.read_text(encoding="utf-8"))
    result = run(
        "convert", saved(tmp_path / "case.json", case["map"]), "--rules", case["rules"], *case.get("flags", ())
    )
    assert result.exit_code == 0, result.stderr
    assert_holds(case["expect"], json.loads(result.stdout))
