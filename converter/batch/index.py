"""The page that lists a folder's prep sheets."""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from converter.batch.report import Row, badness
from converter.encounter.summary import Summary
from converter.model.notices import Notice, merged


class Card(NamedTuple):
    """One sheet's entry, in plain values, so that a build can keep it until the sheet is made again."""

    rank: list[int]
    name: str
    href: str
    thumbnail: str
    warnings: list[tuple[str, str, int]]
    size_words: str


def card_of(row: Row, folder: Path, for_players: bool) -> Card:
    """Warnings are the GM's, and so is the order that they give."""
    remarks = _remarks(row.summary) if row.summary and not for_players else ()
    return Card(
        [] if for_players else badness(row),
        row.name,
        (row.output or folder).relative_to(folder).as_posix(),
        b64encode(row.thumbnail or b"").decode(),
        [(notice.code, notice.message, notice.times) for notice in remarks],
        row.summary.grid.size_words if row.summary else "From an earlier run",
    )


def index_page(cards: Iterable[Sequence[Any]]) -> bytes:
    from converter.pictures.html import IndexEntry, render_index

    entries = []
    for card in sorted((Card(*one) for one in cards), key=lambda card: card[:2]):
        warnings = tuple(Notice(code, message, times=times) for code, message, times in card.warnings)
        entries.append(IndexEntry(card.name, card.href, b64decode(card.thumbnail), warnings, card.size_words))
    return render_index(entries)


def _remarks(summary: Summary) -> tuple[Notice, ...]:
    """A sheet's faults, one of each kind, and then its other warnings."""
    examples = {finding.code: finding.message for finding in reversed(summary.findings)}
    faults = merged(Notice(finding.code, examples[finding.code]) for finding in summary.findings)
    return (*faults, *(notice for notice in summary.warnings if notice.code not in examples))
