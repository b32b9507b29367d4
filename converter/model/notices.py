"""What the GM is told: warnings of what was guessed, dropped or repaired, and the findings of `check`."""

import tomllib
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from converter.model.cells import Cell, Point

PLACES_KEPT = 100

# Worst first: wrong; probably wrong; wrong in the map, but mended on the board; harmless.
Severity = Literal["fault", "doubt", "repaired", "note"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)

Guess = Literal["grid", "scale"]  # where the cells lie, and how long one is


class Notice(NamedTuple):
    """One warning. Its message names no cell, since a change of cell size moves `places`."""

    code: str
    message: str
    places: tuple[Point, ...] = ()
    times: int = 1
    guess: Guess | None = None  # the one that it tells of, if the GM can still settle that


def notice_at(code: str, message: str, places: Sequence[Point]) -> list[Notice]:
    """One warning for all the places, or none if there are none."""
    return [Notice(code, message, tuple(places[:PLACES_KEPT]), len(places))] if places else []


def merged(notices: Iterable[Notice]) -> tuple[Notice, ...]:
    """Count repeats of a message as one warning with several places, in order of first appearance."""
    by_text: dict[tuple[str, str], Notice] = {}
    for notice in notices:
        earlier = by_text.get(notice[:2], notice._replace(places=(), times=0))
        places = (earlier.places + notice.places)[:PLACES_KEPT]
        by_text[notice[:2]] = notice._replace(places=places, times=earlier.times + notice.times)
    return tuple(by_text.values())


class WarningKind(NamedTuple):
    """An entry of the catalogue, `warnings.toml`, which explains these."""

    meaning: str = ""
    remedy: str = ""
    gravity: int = 1
    for_players: bool = False
    in_measure: Literal["always", "never", "of-the-viewer"] = "always"


@cache
def catalogue() -> dict[str, WarningKind]:
    topics = tomllib.loads(Path(__file__).with_name("warnings.toml").read_text(encoding="utf-8"))
    return {code: WarningKind(**entry) for entries in topics.values() for code, entry in entries.items()}


def kind_of(code: str) -> WarningKind:
    """A stored board may have a code from a later release."""
    return catalogue().get(code, WarningKind())


class Finding(NamedTuple):
    code: str
    severity: Severity
    message: str
    advice: str
    at: Point | None = None
    is_a_repair: bool = False  # for a note that tells of one
    gap: tuple[Point, Point] | None = None  # from the loose end, for one that tells of a gap
    cell: Cell | None = None  # the one that `at` is in
    harm: int = 0  # how much would go wrong at the table, for ranking
    floor: str = ""  # in a building

    @property
    def needs_attention(self) -> bool:
        """Whether the map itself wants changing. One with nothing but notes is sound."""
        return self.severity != "note"


def trouble_in(findings: Sequence[Finding]) -> tuple[int, ...]:
    """How many faults, doubts and repairs there are."""
    return tuple(sum(finding.severity == severity for finding in findings) for severity in SEVERITIES[:3])


def harm_in(findings: Sequence[Finding]) -> tuple[int, int]:
    """For putting the worst maps first: the faults, and then the harm in all that needs attention."""
    return trouble_in(findings)[0], sum(finding.harm for finding in findings if finding.needs_attention)
