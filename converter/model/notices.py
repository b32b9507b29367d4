"""Warnings: what was guessed, dropped or repaired."""

from collections.abc import Iterable
from typing import NamedTuple

from converter.model.cells import Point

PLACES_KEPT = 100


class Notice(NamedTuple):
    """One warning. Its message names no cell, since a change of cell size moves `places`."""

    code: str
    message: str
    places: tuple[Point, ...] = ()
    times: int = 1


def merged(notices: Iterable[Notice]) -> tuple[Notice, ...]:
    """Count repeats of a message as one warning with several places, in order of first appearance."""
    by_text: dict[tuple[str, str], Notice] = {}
    for notice in notices:
        earlier = by_text.get(notice[:2], notice._replace(places=(), times=0))
        places = (earlier.places + notice.places)[:PLACES_KEPT]
        by_text[notice[:2]] = Notice(notice.code, notice.message, places, earlier.times + notice.times)
    return tuple(by_text.values())
