"""The page on inch maps keeps up with the product."""

import json
import re

from tests.support import ROOT, run, saved

PAGE = (ROOT / "docs" / "inch-maps.md").read_text(encoding="utf-8")


def test_the_example_gives_the_line_that_the_page_shows(tmp_path):
    example, shown, legs = re.findall(r"```\w*\n(.*?)```", PAGE, re.DOTALL)
    assert shown in run("convert", saved(tmp_path / "yard.yaml", example)).stderr
    summary = run("convert", saved(tmp_path / "legs.yaml", example.partition("moves:")[0] + legs)).stderr
    assert summary.count("Then Ash") == 2 and "A move by" not in summary


def test_every_key_is_on_the_page():
    keys = json.loads((ROOT / "schemas" / "inch-map.schema.json").read_text(encoding="utf-8"))["properties"]
    entries = [key for group in ("walls", "areas", "figures", "moves") for key in keys[group]["items"]["properties"]]
    assert {key for key in [*keys, *entries] if f"`{key}`" not in PAGE} == {"$schema", "format", "version"}
