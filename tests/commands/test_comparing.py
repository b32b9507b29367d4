"""Two games on a map of 10 ft cells, which only one of them splits."""

import re

import pytest

from converter import annotate
from converter.encounter.comparing import encounters_for, setups_for
from converter.encounter.measuring import Asked, measurements
from converter.games import BUILT_IN
from converter.model.cell_names import parse_cell
from converter.options import BoardOptions
from converter.pictures.overlays import price_words
from tests.support import figure, foundry, measured, plan, run, saved, scene_of


def person(name, column, row, disposition=-1, size=1):
    return {"name": name, "x": column * 100, "y": row * 100, "disposition": disposition, "width": size, "height": size}


def hall(*tokens, walls=None):
    """A wall from the top, with a shut door in it, and a way round at the bottom."""
    walls = walls or [{"c": [400, 0, 400, 100]}, {"c": [400, 100, 400, 200], "door": 1}, {"c": [400, 200, 400, 400]}]
    tokens = tokens or (person("Ash", 1, 1, 1), person("Orc", 6, 1))
    return foundry(8, 6, grid={"size": 100, "distance": 10, "units": "ft"}, walls=walls, tokens=list(tokens))


def compared(source, games, *question, via=(), burst=None, **options):
    encounters = encounters_for(scene_of(source), setups_for(games, BoardOptions(**options)))
    return measurements(encounters, Asked(*question, via=via, burst=burst))


def test_the_second_game_names_the_cells_of_the_first(tmp_path):
    def second(*games):
        rules = (word for game in games for word in ("--rules", game))
        lines = run("measure", saved(tmp_path / "map.json", hall()), "Ash", "Orc", *rules).stdout.splitlines()
        return " ".join(lines[len(lines) // 2 :])

    split, whole = second("genesys", "dnd5e"), second("dnd5e", "genesys")
    assert "Ash (B2) to Orc (G2)" in split and "a shut door at E2" in split
    assert "Ash (D4) to Orc (N4)" in whole and "a shut door at I4" in whole


@pytest.mark.parametrize("grid", ["square", "hex-rows", "hex-columns"])
@pytest.mark.parametrize("game", BUILT_IN)
def test_no_game_names_a_cell_that_is_not_on_the_first_board(game, grid):
    source = hall(person("Ash", 5, 4, 1), person("Orc", 6, 4), person("Imp", 2, 1))
    for target in ("Orc", "Imp", "G3"):
        first, second = compared(source, ["genesys", game], "Ash", target, via=["G5"], burst="10ft", grid=grid)
        names = re.findall(r"\b[A-Z]\d+\b", " ".join(second.lines()))
        assert names and all(first.scene.grid.is_on_map(parse_cell(name)) for name in names)


@pytest.mark.parametrize("grid", ["square", "hex-rows", "hex-columns"])
@pytest.mark.parametrize("games", [("genesys", "dnd5e"), ("dnd5e", "genesys"), ("dnd5e", "cyno")])
def test_a_way_runs_from_the_token_to_the_cell_asked_about(games, grid):
    first, second = compared(hall(), games, "Ash", "G4", grid=grid)
    start = re.search(r"\((\w+)\) to G4,", first.lines()[0])[1]
    assert second.lines()[0].startswith(f"Ash ({start}) to G4,")
    assert re.search(rf" by {start}( \w+)* G4\.", " ".join(second.lines()))


def test_a_cell_stands_for_a_token_under_both_games_or_under_neither(tmp_path):
    def targets(source, cell, first, second):
        return [
            one["to"]["name"] for one in measured(tmp_path, source, "Ash", cell, "--rules", first, "--rules", second)
        ]

    off_centre = hall(person("Ash", 1, 1, 1), person("Orc", 6, 1, size=0.5))
    assert targets(off_centre, "G2", "genesys", "dnd5e") == ["Orc", "Orc"]
    assert targets(off_centre, "N4", "dnd5e", "genesys") == ["N4", "N4"]
    twins = hall(person("Ash", 1, 1, 1), person("Orc", 6, 1), person("Orc", 6, 3))
    assert targets(twins, "Orc@G4", "genesys", "dnd5e") == ["Orc", "Orc"]


def test_players_are_answered_about_the_same_token_under_both_games():
    source = hall(person("Imp", 6, 1), person("Ash", 1, 1, 1), person("Orc", 2, 3))
    first, second = compared(source, ["genesys", "dnd5e"], "Ash", "C4", players=True)
    assert (first.question.other.name, second.question.other.name) == ("Orc", "Orc")


def test_a_small_cell_keeps_to_its_side_of_a_wall_through_a_large_one():
    source = hall(walls=[{"c": [440, 0, 440, 600]}])
    assert [one.answer.target.sight for one in compared(source, ["dnd5e", "genesys"], "Ash", "I4")] == ["clear"] * 2


def test_a_large_token_is_put_on_the_same_ground():
    source = hall(person("Ash", 1, 1, 1), person("Giant", 6, 1, size=2))
    _, second = compared(source, ["genesys", "dnd5e"], "Ash", "Giant", tokens=["Giant@B4"])
    assert second.question.other.cell == (2, 6)


def test_a_warning_names_a_cell_of_the_first_board(tmp_path):
    games = "--rules", "genesys", "--rules", "dnd5e"
    warnings = run("measure", saved(tmp_path / "map.json", hall()), "Ash", "Orc", *games).stderr
    assert "speed" in warnings and set(re.findall(r"\b[A-Z]\d+\b", warnings)) == {"B2", "G2"}


def test_the_last_words_of_a_price_have_all_of_it_for_a_runner_that_tires():
    runner = figure("Ash", 0, 0, stats={"speed": 4, "endurance": 1})
    move = {"figure": "Ash", "pace": "run", "path": [[16.5, 0.5]]}
    board = annotate(scene_of(plan(20, 2, [], [runner], moves=[move])), "cyno")
    assert price_words(board.moves[0], board)[-1] == "Run: 8 inches, 3 turns, walking from turn 2"
