"""The prep sheet and the index, as far as they can be checked without a browser."""

import random
import re

import pytest

from converter.errors import UsageError
from converter.games import BUILT_IN
from converter.model.grid import Grid
from converter.model.notices import Finding, Notice
from converter.pictures.html import IndexEntry, briefings, render_index
from converter.pictures.html.troubles import FloorFindings, troubles_of
from tests.pictures.helpers import MARKUP, annotated, gatehouse, opened, rendered, sheet_data, skirmish
from tests.support import figure, plan, run, saved


def crowded_map(side, tokens, walls):
    chance = random.Random(1)
    starts = [(chance.uniform(0, side), chance.uniform(0, side)) for _ in range(walls)]
    lines = [[[x, y], [x + chance.uniform(-4, 4), y + chance.uniform(-4, 4)]] for x, y in starts]
    cells = [divmod(index, side) for index in chance.sample(range(side * side), tokens)]
    figures = [figure(f"Figure {n}", *cell, ("friendly", "hostile")[n % 2]) for n, cell in enumerate(cells)]
    return plan(side, side, lines, figures)


def test_a_large_map_with_thirty_tokens_is_under_a_megabyte():
    assert len(rendered(annotated(crowded_map(100, 30, 40)), "html").data) < 1_000_000


def tabled_in(result):
    return re.findall(r'<th scope="col"><i.*?<bdi>(.*?)</bdi>', result.data.decode())


def test_of_too_many_tokens_those_asked_for_are_in_the_tables_and_then_the_party_and_its_nearest_enemies():
    crowd = [figure(f"Crate {n}", n % 20, n // 20) for n in range(60)]
    crowd += [figure(f"Corpse {n}", n, 4, "hostile", dead=True) for n in range(3)]
    crowd += [figure(f"Orc {n}", n, 6, "hostile") for n in range(70)][::-1]
    board = annotated(plan(70, 9, figures=[*crowd, figure("Ash", 0, 8, "friendly")]), "dnd5e", maps=["Crate 59"])
    result = rendered(board, "html", show=("Crate 59",))
    assert set(tabled_in(result)) == {"Crate 59", "Ash", *(f"Orc {n}" for n in range(58))}
    assert not result.warnings


def test_a_crowds_sheet_grows_no_faster_than_the_crowd():
    small, large = (len(rendered(annotated(crowded_map(20, count, 0)), "html").data) for count in (80, 240))
    assert large < 3 * small


def test_in_a_crowd_a_far_enemy_in_sight_is_answered_for_before_near_ones_behind_a_wall():
    sides = (("friendly", 0), ("hostile", 3))
    crowd = [figure(f"{side} {n}", n % 20, row + n // 20, side) for side, row in sides for n in range(40)]
    crowd += [figure(f"Guard {n}", 20 + n, 3, "friendly") for n in range(20)]
    board = annotated(plan(60, 5, [[[0, 2], [60, 2]]], [*crowd, figure("Sniper", 59, 0, "hostile")]), "dnd5e")
    first = sheet_data(rendered(board, "html").data)["fragments"][0]
    assert 'value="0-100"' in first["standing"] and 'value="100-0"' in first["exchanges"]
    assert "of the 100 other tokens" in first["standing"]


@pytest.mark.parametrize("grid", ["square", "hex-rows"])
@pytest.mark.parametrize("rules", BUILT_IN)
def test_a_large_tokens_reach_is_all_the_ground_that_it_can_cover(rules, grid):
    board = annotated(plan(9, 9, figures=[figure("Ogre", 3, 3, base=2)]), rules, grid=grid)
    (ogre,) = board.tokens
    ground, stops = ogre.ground_in_reach(board.grid), {stop[:2]: stop[2] for stop in ogre.reach}
    expected = {}
    for stop in sorted(stops, key=stops.get, reverse=True):
        (x, y), (first_x, first_y) = board.grid.centre(stop), board.grid.centre(ogre.cell)
        for own_x, own_y in map(board.grid.centre, ogre.cells):
            expected[board.grid.cell_at((own_x + x - first_x, own_y + y - first_y))] = stops[stop]
    assert ground == {cell: cost for cell, cost in expected.items() if cell not in ogre.cells}
    assert max(column for column, _ in ground) == 8


def test_the_thumbnail_has_the_maps_shape():
    assert opened(rendered(annotated(skirmish()), "html").thumbnail).size == (360, 240)


def test_findings_replace_warnings_of_their_code_and_notes_come_last():
    findings = [Finding("gap", "repaired", "Gap.", "", (x, 0.5)) for x in (0.5, 2.5)] + [Finding("n", "note", "N.", "")]
    troubles = troubles_of(Grid(3, 1), [FloorFindings("", findings, [Notice("gap", "Gaps."), Notice("hex", "Hex.")])])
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


def briefed(board, **options):
    return sheet_data(rendered(board, "html", **options).data)["briefings"]


@pytest.mark.parametrize("rules", BUILT_IN)
def test_a_pairs_answer_is_that_of_measure(rules, tmp_path):
    told = run("measure", saved(tmp_path / "map.json", gatehouse()), "Ash", "Orc", "--rules", rules).stdout
    assert briefed(annotated(gatehouse(), rules))["0-1"]["lines"] == [line.strip() for line in told.splitlines()[1:]]


def test_whole_answers_go_to_each_tokens_nearest_enemies_and_first_to_those_of_the_one_shown(monkeypatch):
    monkeypatch.setattr(briefings, "_MOST_PAIRS", 6)
    ranks = [
        figure(f"{side} {n}", 3 * n, row, side) for side, row in (("friendly", 0), ("hostile", 2)) for n in range(3)
    ]
    board = annotated(plan(7, 3, figures=[*ranks, figure("Corpse", 0, 1, "hostile", dead=True)]))
    assert set(briefed(board)) == {"0-3", "1-4", "2-5", "3-0", "4-1", "5-2"}
    assert {"5-0", "5-1", "5-2"} < set(briefed(board, show=("hostile 2",)))


def test_a_pair_has_only_the_areas_that_can_catch_a_foe():
    pairs = briefed(annotated(gatehouse(), "dnd5e"))
    titles = {key: [area["title"] for area in pairs[key]["areas"]] for key in ("0-1", "1-2")}
    assert titles == {"0-1": ["Burst, 20 ft"], "1-2": []}


def test_a_side_whose_maps_were_left_out_is_surveyed_only_within_the_budget(monkeypatch):
    monkeypatch.setattr(briefings, "_MOST_CELLS_IN_ALL", 16 * 7)
    surveys = (sheet_data(rendered(annotated(gatehouse(), maps=maps), "html").data)["surveys"] for maps in ([], None))
    assert list(map(list, surveys)) == [["friendly"], ["friendly", "hostile"]]


def test_the_players_sheet_has_no_survey_and_no_paths():
    board = annotated(gatehouse(), players=True)
    with pytest.raises(UsageError, match="for the GM alone"):
        rendered(board, "html", layers=("ambush", "tokens"))
    page = rendered(board, "html").data
    assert (sheet_data(page)["briefings"], sheet_data(page)["surveys"]) == ({}, {})
    assert b'name="survey"' not in page and b'id="survey"' not in page


def test_a_sheet_starts_with_the_survey_that_its_layers_name():
    page = rendered(annotated(gatehouse()), "html", layers=("exposure", "tokens"), side="hostile").data.decode()
    assert re.findall(r'type="radio" name="(\w+)" value="(\w+)"[^>]* checked', page) == [("survey", "hostile")]
    assert '<g data-layer="exposure">' in page and '<g data-layer="bands"' not in page
