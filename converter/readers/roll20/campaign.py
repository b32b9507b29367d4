"""The pages of a Roll20 export, whichever way it is packed."""

from typing import Any

from converter.errors import NotAMapError
from converter.files.archives import is_zip, open_archive
from converter.files.document import Document
from converter.files.fields import Fields
from converter.readers.roll20.page import attributes_of
from converter.readers.signs import ROLL20_MEMBER, is_roll20


def pages_in(document: Document) -> list[Fields]:
    """A campaign's pages, or the one page that the document is."""
    top = Fields(_content(document))
    return _pages_of(top) if _is_campaign(top) else [top]


def split(document: Document) -> list[Document] | None:
    """One document for each page of a campaign."""
    top = Fields(_content(document))
    if not _is_campaign(top):
        return None
    documents = []
    for number, page in enumerate(_pages_of(top), 1):
        name = attributes_of(page)["name"].text().strip() or f"{document.stem} {number}"
        documents.append(Document(f"{document.label}: {name}", name, document.file, document.root, record=page.value))
    return documents


def _is_campaign(top: Fields) -> bool:
    return bool(top["pages"] or top["maps"] or top["R20Exporter_format"])


def _pages_of(top: Fields) -> list[Fields]:
    characters = map(attributes_of, top["characters"])
    played = {character["id"].text() for character in characters if character["controlledby"]} - {""}
    pages = [_with_players(page, played) for page in top["pages"] or top["maps"]]
    if not pages:
        raise NotAMapError("is a Roll20 campaign without pages; export it again once it has loaded")
    return pages


def _content(document: Document) -> Any:
    if not is_zip(document.start):
        return document.value
    with open_archive(document) as archive:
        name = next(filter(ROLL20_MEMBER.fullmatch, archive.names), None)
        campaign = Document(name, name, data=archive.read(name)).value if name else None
    if not (isinstance(campaign, dict) and is_roll20(campaign)):
        raise NotAMapError("is a zip without a Roll20 campaign; unpack it, and give the maps inside")
    return campaign


def _with_players(page: Fields, played: set[str]) -> Fields:
    """Whoever controls a character controls its tokens, which a page taken alone could not tell."""
    if not (played and page["graphics"]):
        return page
    graphics = [
        graphic.value | {"controlledby": "a player"} if graphic["represents"].text() in played else graphic.value
        for graphic in page["graphics"]
    ]
    return Fields(page.value | {"graphics": graphics}, page.path, page.notices)
