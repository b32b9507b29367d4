"""The notes' moves: what the entries do, and the entries for what the GM does."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from converter.edits import Draw, RemoveMoves
from converter.files.syntax import KeyPath
from converter.model.building import floor_and_place
from converter.model.cells import Point
from converter.model.scene import Move, Token, move_as_typed, typed_move
from converter.notes.draft import Draft
from converter.notes.identity import identity_of, pick_one, tokens_meant
from converter.notes.part import Entry, NotesPart


def note_moves(part: NotesPart, section: Mapping[str, Any]) -> None:
    """An entry with `remove` takes away the source's moves, never the ones that the notes draw."""
    part.apply(Draw(moves=part.each(section, "moves", _read_move)))


def _read_move(part: NotesPart, entry: Mapping[str, Any], path: KeyPath) -> Iterator[Move]:
    matches = tokens_meant(part, entry["figure"], entry)
    if not (token := pick_one(part, entry["figure"], matches, path)):
        return
    part.tokens_reached[path], part.moves_read[path] = [token.id], entry
    if entry.get("remove"):
        part.apply(RemoveMoves(token.id))
    if "path" not in entry:
        return
    named: set[str | None] = set()

    def locate(written: Any) -> Point:
        floor, place = floor_and_place(written)
        named.add(floor)
        return part.place(place, (*path, "path"), part.form_of(token))

    move = typed_move(token.id, entry, locate)
    if {part.floor_meant(floor) for floor in named - {None}} <= {part.building.floor_of[token.id]}:
        yield move
    else:
        part.pass_over(path, f"The notes' move of '{token.name}' leaves its floor, which a drawn move cannot do.")


def rewrite_places(entry: Entry, rewrite: Callable[[Any], Any]) -> Entry:
    """A move's own keys, with each of its places changed."""
    return move_as_typed(typed_move("", entry, lambda place: place), rewrite)


def set_moves(draft: Draft, token_id: str, moves: list[Entry]) -> None:
    """In place of any that the token had. Each is as in the notes, but with the board's points."""
    draft = draft.holding(token := draft.token(token_id))
    label, identity = identity_of(draft, token)
    own = moves_of(draft, token)
    has_others = sum(one.figure == token.id for one in draft.scene.moves) > sum("path" in one for one in own)
    entries = [rewrite_places(move, partial(draft.place, token=token)) for move in moves]
    if has_others or any(one.get("remove") for one in own):
        entries[:1] = [{"remove": True} | next(iter(entries), {})]
    drop_moves(draft, token)
    draft.own["moves"] += [{"figure": label} | entry | identity for entry in entries]


def carry_moves(draft: Draft, token: Token, to: Point) -> None:
    def carried(at: Point) -> Point:
        return at[0] + to[0] - token.at[0], at[1] + to[1] - token.at[1]

    if moves := [move_as_typed(move, carried) for move in draft.scene.moves if move.figure == token.id]:
        set_moves(draft, token.id, moves)


def moves_of(draft: Draft, token: Token) -> list[Any]:
    return [entry for path, entry in draft.part.moves_read.items() if draft.part.tokens_reached[path] == [token.id]]


def drop_moves(draft: Draft, token: Token) -> None:
    dropped = set(map(id, moves_of(draft, token)))
    draft.own["moves"] = [entry for entry in draft.own.get("moves", ()) if id(entry) not in dropped]
