"""Typed access to XML: tags match in any letter case, entities are refused, errors give the path."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from converter import limits
from converter.errors import InputError, shown
from converter.model.cells import Point
from converter.model.words import truth_of

_LARGEST = 1e12
_ENDS_EARLY = (3, 5, 6)  # expat's codes for no element, an unclosed token and a partial character


class Node:
    """An element with its path. Its methods read the child with a given tag."""

    def __init__(self, element: Element, path: str) -> None:
        self._element = element
        self._path = path
        self._by_tag = {child.tag.lower(): child for child in element}

    @property
    def tag(self) -> str:
        return self._element.tag

    def attribute(self, name: str) -> str:
        return self._element.get(name, "").strip()

    def markup(self) -> str:
        """Itself as a document."""
        try:
            return tostring(self._element, encoding="unicode")
        except RecursionError:
            raise limits.too_deep(self._path) from None

    def groups(self) -> Iterator["Node"]:
        """Its children that have children."""
        return (Node(child, f"{self._path[-200:]}/{child.tag}") for child in self._element if len(child))

    def child(self, tag: str) -> "Node | None":
        return Node(self._by_tag[tag], f"{self._path}/{tag}") if tag in self._by_tag else None

    def children(self, group: str, tag: str) -> Iterator["Node"]:
        """The elements named `tag` inside the child `group`."""
        entries = (entry for entry in self._by_tag.get(group, ()) if entry.tag.lower() == tag)
        return (Node(entry, f"{self._path}/{group}/{tag}[{number}]") for number, entry in enumerate(entries, 1))

    def text(self, tag: str) -> str:
        return (self._by_tag[tag].text or "").strip() if tag in self._by_tag else ""

    def flag(self, tag: str) -> bool:
        """True when the child is there, empty or not, unless it says otherwise."""
        return tag in self._by_tag and truth_of(self.text(tag)) is not False

    def numbers(self, tag: str) -> list[float]:
        """A list with commas between."""
        return [self._number(word, tag) for word in self.text(tag).split(",") if word.strip()]

    def points(self, tag: str) -> list[Point]:
        numbers = self.numbers(tag)
        if len(numbers) % 2:
            raise self.error(tag, "has an x without its y")
        return list(zip(numbers[::2], numbers[1::2], strict=True))

    def error(self, tag: str, cause: str) -> InputError:
        return InputError(f"{cause}; correct it or export the map again", f"{self._path}/{tag}")

    def _number(self, word: str, tag: str) -> float:
        try:
            if abs(number := float(word)) < _LARGEST:
                return number
        except ValueError:
            pass
        raise self.error(tag, f"{shown(word.strip())} is not a usable number")


def parse_markup(text: str) -> Node:
    """The root element of a document that has already been decoded."""
    try:
        root = fromstring(text.lstrip())
    except DefusedXmlException:
        raise InputError("declares XML entities, which are never read; export it again") from None
    except ParseError as error:
        fault = "the file is incomplete: its XML is cut off" if error.code in _ENDS_EARLY else "is not valid XML"
        line, column = error.position
        raise InputError(f"{fault}; copy or export it again", f"line {line}, column {column + 1}") from None
    return Node(root, root.tag[:30])
