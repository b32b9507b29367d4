"""A batch's index page: a thumbnail for each map."""

from collections.abc import Sequence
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


def render_index(entries: Sequence[IndexEntry]) -> bytes:
    """The maps are listed in the order given."""
    cards = [
        (entry, quote(entry.href, errors="replace"), entry.thumbnail and data_address(entry.thumbnail))
        for entry in entries
    ]
    return filled_in("index.html", cards=cards, is_ranked=any(entry.warnings for entry in entries))
