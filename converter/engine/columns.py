"""Tables that are kept as named tuples of arrays, one array to a column."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np

Table = TypeVar("Table", bound=NamedTuple)


def concatenated(tables: Sequence[Table]) -> Table:
    """The rows of one or more tables of the same kind."""
    return tables[0]._make(map(np.concatenate, zip(*tables, strict=True)))
