"""The prep sheet and the index, as far as they can be checked without a browser."""

import random
import re

from converter.model.grid import Grid
from converter.model.notices import Finding, Notice
from converter.pictures.html import IndexEntry, render_index, troubles_of
from tests.pictures.helpers import MARKUP, annotated, opened, rendered, skirmish
from tests.support import figure, plan


def crowded_map(side, tokens, walls):
    chance = random.Random(1)
    starts = [(chance.uniform(0, side), chance.uniform(0, side)) for _ in range(walls)]
    lines = [[[x, y], [x + chance.uniform(-4, 4), y + chance.uniform(-4, 4)]] for x, y in starts]
    cells = [divmod(index, side) for index in chance.sample(range(side * side), tokens)]
    figures = [figure(f"Figure {n}", *cell, ("friendly", "hostile")[n % 2]) for n, cell in enumerate(cells)]
    return plan(side, side, lines, figures)


def test_a_large_map_with_thirty_tokens_is_under_three_megabytes():
    assert len(rendered(annotated(crowded_map(100, 30, 40)), "html").data) < 3_000_000


def test_of_too_many_tokens_those_asked_for_are_listed():
    result = rendered(annotated(crowded_map(12, 62, 0), maps=["Figure 61"]), "html", show=("Figure 61",))
    listed = re.findall(r'name="token".*?<bdi>(.*?)</bdi>', result.data.decode())
    assert len(listed) == 60 and listed[0] == "Figure 61"
    assert [notice.code for notice in result.warnings] == ["tokens-unlisted"]


def test_the_thumbnail_has_the_maps_shape():
    assert opened(rendered(annotated(skirmish()), "html").thumbnail).size == (360, 240)


def test_findings_replace_warnings_of_their_code_and_notes_come_last():
    findings = [Finding("gap", "repaired", "Gap.", "", (x, 0.5)) for x in (0.5, 2.5)] + [Finding("n", "note", "N.", "")]
    troubles = troubles_of(Grid(3, 1), findings, [Notice("gap", "Gaps."), Notice("hex", "Hex.")])
    assert [trouble.remarks[0].message for trouble in troubles] == ["Gap.", "Hex.", "N."]
    assert [place.cell for place in troubles[0].remarks[0].places] == ["A1", "C1"]


def test_the_index_keeps_its_order_and_escapes_names_and_links():
    one, other = Notice("one", "One.", times=9), Notice("other", MARKUP)
    entries = [
        IndexEntry("Sound", "sound.html", None, (), "4 by 4"),
        IndexEntry("Repeats", "javascript:a.html", b"jpeg", (one,), "4 by 4"),
        IndexEntry(MARKUP, "a/cave #2.html", None, (one._replace(times=1), other), "4 by 4"),
    ]
    page = render_index(entries).decode()
    assert re.findall(r'href="(.*?)"', page) == ["sound.html", "javascript%3Aa.html", "a/cave%20%232.html"]
    assert "<b>" not in page and page.count("data:image/jpeg") == 1
