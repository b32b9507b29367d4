"""A listener to progress may raise, to drop a question. Nothing is the worse for it."""

from itertools import count

import pytest

from converter import progress
from converter.encounter import Encounter
from tests.support import figure, patch, plan, scene_of

WALLS = [
    [[3, 0], [3, 3]],
    {"points": [[3, 3], [3, 4]], "kind": "door"},
    [[5, 6], [5, 2], [6, 2]],
    [[8, 0], [8, 2.6], [10, 2.6], [10, 0]],
    [[8, 6], [8, 3.4], [10, 3.4], [10, 6]],  # between these is a passage that repair has to reopen
]
FIGURES = [figure("Ash", 1, 1, "friendly"), figure("Ogre", 6, 3, "hostile", base=2)]
MOVES = [{"figure": "Ash", "path": [{"to": [6.5, 0.5]}]}]
SCENE = scene_of(plan(12, 6, WALLS, FIGURES, [patch("obstacle", 1, 3)], moves=MOVES))
QUESTIONS = {
    "measure": lambda encounter: encounter.measure("Ash", "G5"),
    "move": lambda encounter: encounter.layers.answers(encounter.scene).board_for(()).moves,
    "check": Encounter.check,
}


class StaleError(Exception):
    pass


def stopping_at(number):
    reports = count()

    def listener(*_):
        if next(reports) == number:
            raise StaleError

    return listener


@pytest.mark.parametrize(
    ("question", "rules", "players"),
    [
        ("measure", "cyno", False),
        ("measure", "13th-age", False),
        ("measure", "fabula", True),
        ("move", "dnd5e", False),
        ("check", "genesys", False),
    ],
)
def test_a_question_that_is_stopped_at_any_report_is_then_answered_rightly(question, rules, players):
    ask, reports = QUESTIONS[question], []
    with progress.reported_to(lambda *report: reports.append(report)):
        right = ask(Encounter(SCENE, rules, players=players))
    assert "reopening passages" in (stage for stage, *_ in reports)
    for number in range(len(reports)):
        encounter = Encounter(SCENE, rules, players=players)
        with pytest.raises(StaleError), progress.reported_to(stopping_at(number)):
            ask(encounter)
        assert ask(encounter) == right, reports[number]


def test_a_long_search_repeats_its_stage_so_that_a_display_stays_still():
    stages = []
    with progress.reported_to(lambda stage, *_: stages.append(stage)):
        Encounter(SCENE, "cyno").measure("Ash", "Ogre")
    searching = stages[stages.index("looking for a way") :]
    assert searching == sorted(searching, reverse=True) and searching.count("looking for a way") > 1
