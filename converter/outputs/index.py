"""The page that lists a folder's prep sheets."""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from converter.model.notices import Notice
from converter.outputs.report import Row, badness


class Card(NamedTuple):
    """One map's entry, in plain values, so that a build can keep it until the sheet is made again."""

    rank: list[int]
    name: str
    href: str  # nothing for a map that has no sheet
    thumbnail: str = ""
    warnings: Sequence[tuple[str, str, int]] = ()
    size_words: str = "From an earlier run"
    error: str = ""


def card_of(row: Row, folder: Path, for_players: bool | None) -> Card:
    """Warnings are the GM's, and so is the order that they give."""
    rank = [] if for_players else badness(row)
    if row.error or not row.output:
        return Card(rank, row.name, "", size_words="", error=row.error)
    card = Card(rank, row.name, row.output.relative_to(folder).as_posix())
    if not row.card:
        return card
    return card._replace(
        name=row.card.title if for_players else row.name,
        thumbnail=b64encode(row.thumbnail or b"").decode(),
        warnings=[(notice.code, notice.message, notice.times) for notice in row.card.troubles],
        size_words=row.card.size_words,
    )


def with_failures(cards: Iterable[Sequence[Any]], failed: Iterable[Row]) -> list[Card]:
    """A map that has failed keeps the link to its earlier sheet."""
    by_name = {card.name: card for card in (Card(*one) for one in cards)}
    for row in failed:
        earlier = by_name.pop(row.name, Card([], row.name, ""))
        size_words = "Its sheet is from an earlier run" if earlier.href else ""
        by_name[row.source] = earlier._replace(rank=badness(row), size_words=size_words, error=row.error)
    return list(by_name.values())


def index_page(cards: Iterable[Sequence[Any]]) -> bytes:
    from converter.pictures.html import IndexEntry, render_index

    entries = []
    for card in sorted((Card(*one) for one in cards), key=lambda card: card[:3]):
        warnings = tuple(Notice(code, message, times=times) for code, message, times in card.warnings)
        entries.append(
            IndexEntry(card.name, card.href, b64decode(card.thumbnail), warnings, card.size_words, card.error)
        )
    return render_index(entries)
