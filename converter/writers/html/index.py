"""A batch's index page: a thumbnail for each map, those with the most wrong first."""

from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote

from converter.model.notices import Notice
from converter.writers.html.templates import filled_in
from converter.writers.svg import data_address


class IndexEntry(NamedTuple):
    name: str
    href: str  # the page's path from the index, with '/' between folders and nothing escaped
    thumbnail: bytes | None
    warnings: tuple[Notice, ...]
    size_words: str


def render_index(entries: Iterable[IndexEntry]) -> bytes:
    """Kinds of warning count for more than repeats of one. Maps that tie keep their order."""
    worst_first = sorted(entries, key=lambda entry: (-_kinds(entry), -sum(notice.times for notice in entry.warnings)))
    cards = [
        (entry, quote(entry.href, errors="replace"), entry.thumbnail and data_address(entry.thumbnail))
        for entry in worst_first
    ]
    return filled_in("index.html", cards=cards)


def _kinds(entry: IndexEntry) -> int:
    return len({notice.code for notice in entry.warnings})
