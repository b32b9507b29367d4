"""Which token an entry is for, and how to write one that stays with its token as the map changes."""

import math
import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from converter.edits import namesakes_words, tokens_named
from converter.files.syntax import KeyPath
from converter.model.cell_names import cell_name
from converter.model.places import split_name_and_cell
from converter.model.scene import Token
from converter.notes.draft import Draft
from converter.notes.part import Entry, NotesPart

_SAME_PLACE_CELLS = 0.01


def tokens_meant(part: NotesPart, name: str, entry: Mapping[str, Any]) -> list[Token]:
    """With `id` or `adds`, the name is only a label."""
    if "adds" in entry:  # on a board or an export that was made with these notes, it is there already
        return [token for token in part.scene.tokens if token.id == entry["adds"] and token.id in part.source_tokens]
    label, floor, cell = split_name_and_cell(name) or (name, "", (0, 0))
    if floor and "id" not in entry:
        namesakes = [token for token in part.scene.tokens if token.answers_to(name)]
        return namesakes or _named(part, _on_floor(part, part.floor_meant(floor)), f"{label}@{cell_name(cell)}")
    for tokens in _in_reach(part, name, entry):
        if found := _with_id(part, tokens, name, entry) if "id" in entry else _named(part, tokens, name):
            return found
    return []


def _in_reach(part: NotesPart, name: str, entry: Mapping[str, Any]) -> Iterator[Sequence[Token]]:
    """The tokens that an entry may be for, the likeliest first."""
    building, section, everyone = part.building, part.section, part.scene.tokens
    # A floor's own part is for its own tokens, and so is a place that names no floor.
    stays = "floor" not in entry and ("at" in entry or not section.is_shared)
    if not stays and entry.get("id") in building.floor_of:
        yield _on_floor(part, building.floor_of[entry["id"]])
    if not section.is_shared:
        yield [token for token in everyone if building.listed_under[token.id] == section.home]
    elif entry.keys() & {"at", "floor", "path"} or split_name_and_cell(name):
        yield _on_floor(part, part.floor_meant(entry.get("floor")))
    if not (stays or "count" in entry):
        yield everyone
    elif part.scene.origin.is_a_board and "at" in entry:  # these notes have added it, and then taken it elsewhere
        yield [token for token in everyone if token.id.startswith("added-") and token.id in part.source_tokens]


def _on_floor(part: NotesPart, floor: str | None) -> list[Token]:
    return [token for token in part.scene.tokens if part.building.floor_of[token.id] == floor]


def _named(part: NotesPart, tokens: Sequence[Token], name: str) -> list[Token]:
    scene = replace(part.without_the_map(), tokens=tuple(tokens))
    ids = {token.id for token in tokens_named(part.counting.on(scene) if split_name_and_cell(name) else scene, name)}
    return [token for token in tokens if token.id in ids] or _like(tokens, name)


def pick_one(part: NotesPart, name: str, matches: Sequence[Token], path: KeyPath) -> Token | None:
    """The only match. With none or several, the entry is passed over."""
    if not matches:
        part.pass_over(path, f"The notes' '{name}' is not on the map, so that note changed nothing.")
    elif matches[1:]:
        part.pass_over(path, f"A note changed nothing, since {namesakes_words(part.recount_tokens(), matches)}.")
    return matches[0] if len(matches) == 1 else None


def _with_id(part: NotesPart, tokens: Sequence[Token], name: str, entry: Mapping[str, Any]) -> list[Token]:
    """Where a source's ids are only places in its list, a token is known by its name and by where the source had it."""
    by_id = [token for token in tokens if token.id == entry["id"]]
    if not is_numbered(entry["id"]):
        return by_id

    def stood_there(token: Token) -> bool:
        if "was" not in entry:
            return token in by_id
        first = part.source_tokens.get(token.id)
        return bool(first and math.dist(first.at, part.position(entry["was"])) < _SAME_PLACE_CELLS)

    there, own_name = list(filter(stood_there, tokens)), _without_number(name)
    unchanged = [token for token in there if token.name in (name, own_name)]
    moved = [token for token in tokens if token.name == name and (token.id in part.source_tokens or "was" not in entry)]
    renamed = [token for token in there if token in by_id]
    return [token for token in unchanged if token in by_id] or unchanged or moved or renamed


def _like(tokens: Sequence[Token], pattern: str) -> list[Token]:
    """`Goblin*` reaches every name that starts so."""
    if "*" not in pattern:
        return []
    # Atomic groups keep a pattern of many stars from taking for ever.
    first, *middle, last = map(re.escape, pattern.casefold().split("*"))
    like = re.compile(first + "".join(f"(?>.*?{part})" for part in middle) + f".*{last}")
    return [token for token in tokens if like.fullmatch(token.name.casefold())]


def is_numbered(token_id: str) -> bool:
    return bool(re.search(r"-\d+$", token_id))


def identity_of(draft: Draft, token: Token) -> tuple[str, Entry]:
    """A label for an entry, and the keys that tie the entry to this token."""
    first = draft.part.source_tokens.get(token.id)
    was = {"was": draft.part.written(first.at)} if first and is_numbered(token.id) else {}
    namesakes = {one.id for one in draft.every_token if one.name == token.name}
    return token.name + " #1" * (len(namesakes) > 1), {"id": token.id} | was


def _without_number(label: str) -> str:
    """`Rat #2` is for one of several that are named Rat."""
    return re.sub(r" #\d+$", "", label)


def fits_label(key: str, label: str) -> bool:
    return key == label or _without_number(key) == _without_number(label) != key


def free_label(label: str, taken: Container[str]) -> str:
    name = _without_number(label)
    return next(one for one in (f"{name} #{n}" if n > 1 else label for n in count(1)) if one not in taken)
