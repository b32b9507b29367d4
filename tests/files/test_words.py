"""Names, numbers and places, as people type them and as word processors change them."""

import pytest

from converter.errors import choices
from converter.model.building import floor_and_place
from converter.model.units import number_of
from converter.model.words import same_word


def test_curly_quotes_and_a_dash_for_a_minus_mean_the_plain_signs():
    assert same_word("bob\u2019s \u201croom\u201d", ['Bob\'s "room"']) == 'Bob\'s "room"'
    assert number_of("\u20135 ft", "ft") == -5


@pytest.mark.parametrize(
    ("typed", "parts"),
    [
        ("F7", (None, "F7")),
        ([5, 6], (None, [5, 6])),
        ("Cellar / F7", ("Cellar", "F7")),
        ("Cellar\\F7", ("Cellar", "F7")),
        ("Hall/Yard/F7", ("Hall/Yard", "F7")),
        ("Cellar/F7:cellar/G8", ("Cellar", "F7:G8")),
        ("Cellar\\F7 to Cellar\\G8", ("Cellar", "F7 to G8")),
    ],
)
def test_a_place_may_name_its_floor(typed, parts):
    assert floor_and_place(typed) == parts


@pytest.mark.parametrize(
    ("typed", "guess"),
    [("brihgt", "bright"), ("Guardhose", "The Guardhouse"), ("night", None), ("unlocked", None), ("on", None)],
)
def test_a_slip_gets_a_guess_and_an_opposite_gets_none(typed, guess):
    advice = choices(typed, ["bright", "locked", "none", "The Guardhouse"])
    assert advice.startswith(f"did you mean '{guess}'" if guess else "choose from")
