"""The fuzzers are run by hand, so this keeps them in working order."""

import pytest

from tests.fuzz.readers import Trial, outcome_of
from tests.fuzz.seeds import all_seeds


@pytest.mark.parametrize("seed", all_seeds(), ids=lambda seed: seed.name)
def test_each_seed_converts_before_it_is_damaged(seed):
    assert outcome_of(Trial(seed, seed.data, [])) == "converted"
