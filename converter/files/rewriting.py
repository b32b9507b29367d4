"""Changing what a typed file says, while its comments and the rest of its lines stay as they are."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from functools import reduce
from itertools import zip_longest
from operator import getitem
from typing import Any, NamedTuple

import yaml

from converter.errors import InputError
from converter.files.json_layout import laid_out
from converter.files.syntax import as_if_saved, syntax_of
from converter.files.yaml_layout import in_lines, on_one_line
from converter.files.yaml_tree import LOADER, without_aliases
from converter.model.words import same_word

Data = dict[str, Any]

_QUOTE_OR_COMMENT = re.compile(r""""(?:\\.|[^"\\\n])*"|(?<!\w)'[^'\n]*'|(?<!\S)(#.*)""")
_YAML_LIST = re.compile(r"^( *)- [^\r\n]*(\r?\n)(?:(?:[ \t]*(?:#.*)?\r?\n)*+\1[- ] .*\n)*+", re.MULTILINE)
_LONG_LIST_CHARACTERS = 2000
_BARE_VALUE = re.compile(r"true|false|0|-?[1-9][0-9]{0,8}|-?(0|[1-9][0-9]{0,5})\.[0-9]{0,8}[1-9]")


def rewritten(text: str, new: Data, read: Callable[[str], Data]) -> str:
    """`read` gives the exact data in a text. No text is returned that it does not read as `new`."""
    return _rewritten_and_read(text, new, read)[0]


def _rewritten_and_read(text: str, new: Data, read: Callable[[str], Data]) -> tuple[str, Data]:
    line_end = "\r\n" if "\r\n" in text else "\n"
    text = as_if_saved(text).replace("\r\n", "\n").rstrip("\n") + "\n"
    old, wanted = read(text), read(json.dumps(new))
    with suppress(InputError, yaml.YAMLError):
        result = _REWRITERS[syntax_of(text)](text, old, new)
        if _as_written(data := read(result)) == _as_written(wanted):
            return result.lstrip("\n").replace("\n", line_end), data
    raise InputError("is laid out in a way that vttgrid cannot change; make the change by hand")


def rewritten_in_part(text: str, old: Data, new: Data, read: Callable[[str], Data]) -> tuple[str, Data]:
    """As `rewritten`, and with the data that the result holds.

    For speed, long YAML lists that are the same in `old` and `new` are cut out of the text, and put back afterwards.
    """
    set_aside: dict[str, str] = {}  # each list's text, by the line that stands in for it

    def emptied(block: re.Match[str]) -> str:
        if len(block[0]) < _LONG_LIST_CHARACTERS or "&" in block[0] or "*" in block[0]:  # an alias ties it to the rest
            return block[0]
        mark = f"{block[1]} [] #{len(set_aside)}-set-aside{block[2]}"
        set_aside[mark] = block[0]
        return mark

    short = _YAML_LIST.sub(emptied, text) if syntax_of(text) == "yaml" else text
    with suppress(InputError, KeyError):
        lists = list(_lists_missing(read(short), old)) if set_aside else []
        are_all_found = lists and len(lists) == len(set_aside)
        if are_all_found and all(reduce(getitem, path, new) == items for path, items in lists):
            without_lists = reduce(_with_value, [(path, []) for path, _ in lists], new)
            result, data = _rewritten_and_read(short, without_lists, read)
            if all(result.count(f"\n{mark}") == 1 for mark in set_aside):
                for mark, block in set_aside.items():
                    result = result.replace(mark, block)
                return result, reduce(_with_value, lists, data)
    return _rewritten_and_read(text, new, read)


def _lists_missing(short: Data, whole: Data, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in short.items():
        if isinstance(value, dict):
            yield from _lists_missing(value, whole[key], (*path, key))
        elif value == [] and whole[key]:
            yield (*path, key), whole[key]


def _with_value(data: Data, change: tuple[tuple[str, ...], Any]) -> Data:
    (key, *deeper), value = change
    return data | {key: _with_value(data[key], (tuple(deeper), value)) if deeper else value}


def _as_written(value: Any) -> Any:
    """Typed YAML's bare numbers are read as text wherever a schema allows that, and must not come back in quotes."""
    if isinstance(value, dict):
        return {key: _as_written(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return list(map(_as_written, value))
    return json.loads(value) if isinstance(value, str) and _BARE_VALUE.fullmatch(value) else value


def _comments_in(text: str) -> list[str]:
    return [comment for comment in _QUOTE_OR_COMMENT.findall(text) if comment]


def _differences(old: list[Any], new: list[Any]) -> Iterator[tuple[int, int, list[Any]]]:
    """Each stretch of the old list that has changed, and what is there now."""
    matcher = SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)), autojunk=False)
    return ((start, end, new[first:last]) for how, start, end, first, last in matcher.get_opcodes() if how != "equal")


def _displaced(old: Data, new: Data) -> set[str]:
    """The keys that are gone, or that have moved to the end."""
    rest = iter(old)  # each search of it goes on from the last, so a key that is out of order is not found
    return set(old) - {key for key in new if key in old and key in rest}


class _Splice(NamedTuple):
    start: int
    end: int
    text: str


class _Splicer:
    """Works on the text itself. ruamel.yaml would lay all of it out anew, and drop a removed entry's comments."""

    def __init__(self, text: str) -> None:
        self.text = text

    def splices(self, node: Any, old: Any, new: Any) -> Iterator[_Splice]:
        if old == new:
            return
        is_block = isinstance(node, yaml.CollectionNode) and not node.flow_style
        if is_block and new and isinstance(new, list) and isinstance(old, list):
            yield from self._in_list(node, old, new)
        elif is_block and new and isinstance(new, dict) and isinstance(old, dict) and self._starts_a_line(node):
            yield from self._in_group(node, old, new)
        else:
            start, end = node.start_mark.index, self._end(node)
            indent = " " if start == end else "  " if is_block and isinstance(old, list) else ""
            comments = "".join(f"  {comment}" for comment in _comments_in(self.text[start:end]))
            yield _Splice(start, end, indent + on_one_line(new) + comments)

    def _in_group(self, node: Any, old: Data, new: Data) -> Iterator[_Splice]:
        column, displaced, added = node.value[0][0].start_mark.column, _displaced(old, new), dict(new)
        for key, value in node.value:
            name = key.value if key.value in old else same_word(key.value, [*old, *new])
            if name in displaced:
                yield self._removal(key.start_mark.index, self._end(value), column)
            elif name in added and name not in old and len(lines := in_lines({name: added[name]}, column)) > 1:
                del added[name]
                yield self._removal(key.start_mark.index, self._end(value), column)
                yield self._insertion(self._end(value), lines)
            elif name in added:
                yield from self.splices(value, old.get(name), added.pop(name))
        added = {key: value for key, value in added.items() if key in displaced or old.get(key) != value}
        yield self._insertion(self._end(node), in_lines(added, column))

    def _in_list(self, node: Any, old: list[Any], new: list[Any]) -> Iterator[_Splice]:
        dashes = [self.text.rindex("-", 0, item.start_mark.index) for item in node.value]
        column = dashes[0] - self._line_start(dashes[0])
        for start, end, now in _differences(old, new):
            for index, item in zip_longest(range(start, end), now[: end - start]):
                if item is None:
                    yield self._removal(dashes[index], self._end(node.value[index]), column)
                else:
                    yield from self.splices(node.value[index], old[index], item)
            after = self._end(node.value[end - 1]) if end else self._line_start(dashes[0]) - 1
            yield self._insertion(after, in_lines(now[end - start :], column))

    def _removal(self, start: int, end: int, column: int) -> _Splice:
        start, end = self._line_start(start), self.text.index("\n", end) + 1
        return _Splice(start, end, "".join(f"{' ' * column}{one}\n" for one in _comments_in(self.text[start:end])))

    def _insertion(self, after: int, lines: list[str]) -> _Splice:
        at = self.text.index("\n", after) + 1
        return _Splice(at, at, "".join(f"{line}\n" for line in lines))

    def _end(self, node: Any) -> int:
        """A block's own end lies past the comments that follow it."""
        if isinstance(node, yaml.CollectionNode) and not node.flow_style:
            return self._end(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])
        end: int = node.end_mark.index
        return end - (self.text[end - 1] == "\n")

    def _line_start(self, index: int) -> int:
        return self.text.rfind("\n", 0, index) + 1

    def _starts_a_line(self, group: Any) -> bool:
        first = group.value[0][0].start_mark.index
        return not self.text[self._line_start(first) : first].strip()


def _spliced_yaml(text: str, old: Data, new: Data) -> str:
    """Aliases are spelt out first, since a change may be to something that one shares."""
    text, old, new = without_aliases(text), _as_written(old), _as_written(new)
    if (top := yaml.compose(text, LOADER)) is None:
        return text + "".join(f"{line}\n" for line in in_lines(new))
    splices = sorted(_Splicer(text).splices(top, old, new), key=lambda splice: (splice.start, splice.end))
    for start, end, words in reversed(splices):
        text = text[:start] + words + text[end:]
    return text


def _patched_toml(text: str, old: Data, new: Data) -> str:
    import tomlkit

    def inline(value: Any) -> Any:
        """A table's heading would claim the lines that follow it."""
        holder = tomlkit.inline_table()
        holder["value"] = value
        return holder["value"]

    def patch(node: Any, old: Any, new: Any) -> Any:
        if isinstance(old, dict) and isinstance(new, dict):
            written = {key: key if key in node else same_word(key, node) for key in old}
            for key in (displaced := _displaced(old, new)):
                del node[written[key]]
            for key, value in new.items():
                if key in displaced or key not in old:
                    node[key] = value if node is document else inline(value)
                elif old[key] != value and (changed := patch(node[written[key]], old[key], value)) is value:
                    node[written[key]] = changed
            return node
        if isinstance(old, list) and isinstance(new, list) and new[: len(old)] == old:
            node.extend(new[len(old) :])
            return node
        return new

    document = tomlkit.parse(text)
    result = tomlkit.dumps(patch(document, old, new))
    return result + "".join(f"{comment}\n" for comment in _comments_in(text) if comment not in result)


def _fresh_json(text: str, old: Data, new: Data) -> str:
    return laid_out(new, opened=[key for key, value in new.items() if isinstance(value, dict)]).decode()


_REWRITERS = {"yaml": _spliced_yaml, "toml": _patched_toml, "json": _fresh_json}
