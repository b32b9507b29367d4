"""`survey`: exposure, ambush cells and chokepoints, for one side."""

from typing import cast, get_args

from converter.encounter import Encounter
from converter.errors import UsageError, blame, choices
from converter.model.notices import Notice, kind_of
from converter.model.scene import Side
from converter.model.survey import Survey
from converter.model.words import same_word


def survey_of(encounter: Encounter, side: str) -> Survey:
    if (known := same_word(str(side), get_args(Side))) is None:
        raise UsageError(f"'{side}' is not a side; {choices(str(side), get_args(Side))}")
    if encounter.setup.players:
        raise UsageError("a survey is for the GM alone, so the players' copy has none")
    with blame(encounter.scene.origin.label):
        return encounter.layers.answers(encounter.scene).survey(cast(Side, known))


def warnings_that_matter(encounter: Encounter) -> dict[str, list[Notice]]:
    """By floor, those that `measure` gives whomever it is asked about."""
    answers = encounter.layers.answers(encounter.scene)
    return {
        floor: [one for one in answers.on_floor(floor).warnings(()) if kind_of(one.code).in_measure == "always"]
        for floor in answers.game.floors
    }
