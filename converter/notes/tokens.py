"""The notes' tokens and their moves: reading them, and changing them."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import count, islice
from typing import TYPE_CHECKING, Any

from converter import limits
from converter.edits import (
    Draw,
    PutToken,
    RemoveMoves,
    RemoveToken,
    namesakes_words,
    new_token,
    tokens_named,
    with_stats,
)
from converter.errors import InputError, blame, nearest
from converter.files.syntax import KeyPath
from converter.games.stats import check_equipment, checked_stats
from converter.model.cell_names import cell_name
from converter.model.cells import Point
from converter.model.places import split_name_and_cell
from converter.model.scene import Move, Scene, Token, typed_move
from converter.model.transform import enforce_size, same_place
from converter.model.units import SQUARE_FT
from converter.model.words import folded, plain, same_word
from converter.notes.part import NotesPart
from converter.raster.placement import free_places, is_on_board, place

if TYPE_CHECKING:
    from converter.notes.draft import Draft, Entry

_HEIGHTS = ("elevation", "height")
# On a map whose cells are split, a token of one cell is taken for a person unless it is a little wider.
_WIDER_THAN_A_CELL = 1.001


def note_tokens(part: NotesPart, section: Mapping[str, Any]) -> None:
    for name, entry in section.get("tokens", {}).items():
        stats, reached = _stats(part, name, entry), part.tokens_reached.setdefault(name, [])
        with part.faults.noted():
            for token in _tokens_for(part, name, entry):
                changed = with_stats(_changed(token, entry, part, ("tokens", name)), stats)
                part.apply(RemoveToken(token.id) if entry.get("remove") else PutToken(changed))
                reached.append(token.id)
                if entry.get("count", 1) > 1:
                    part.groups.setdefault(name, []).append(changed)


def _stats(part: NotesPart, name: str, entry: Mapping[str, Any]) -> dict[str, Any]:
    """In their exact form. A fault is noted, so that the rest of the entry is still looked at."""
    path, stats = (*part.path, "tokens", name), dict[str, Any]()
    written = entry.get("stats", {}) | ({"weapons": entry["weapons"]} if "weapons" in entry else {})
    with part.faults.noted(), blame(part.typed.file):
        token = Token("", name, (0, 0), stats=written)
        stats = checked_stats(token, part.rules, lambda keys: part.typed.place((*path, "stats", *keys)))
    try:
        check_equipment(stats, part.rules)
    except InputError as error:
        part.faults.append(part.typed.error(error.cause, (*path, "stats")))
    return stats


def _tokens_for(part: NotesPart, name: str, entry: Mapping[str, Any]) -> Iterator[Token]:
    """A name reaches every token that has it. One that matches none adds a token, if it says where."""
    if (count := entry.get("count", 1)) > 1:
        # On a board that was made with these notes they are there already.
        for member in (f"{name} {number}" for number in range(1, count + 1)):
            yield next(iter(_named(part, member)), None) or _new_token(part, member)
        return
    matches = _named(part, name) or _tokens_like(part.scene, name)
    if "at" in entry and len(matches) > 1:
        raise part.error(namesakes_words(part.recount_tokens(), matches), ("tokens", name))
    if not matches and (pair := split_name_and_cell(name)) and tokens_named(part.scene, pair[0]):
        part.unmatched(f"The notes name '{name}', but no token of that name stands on that cell.")
    elif not matches and "at" in entry:
        matches = [_new_token(part, name)]
        part.tokens_added.add(matches[0].id)
        if several := re.fullmatch(r"([2-9]|\d\d) ?[x\u00d7]? (\D+s)|(\D+?) [x\u00d7] ?([2-9]|\d\d)", name):
            advice = f"write `{several[2] or several[3]}: {{count: {several[1] or several[4]}, at: ...}}` for several"
            part.unmatched(f"The notes' '{name}' is one token; {advice}.")
    elif not matches:
        guess = nearest(name, (token.name for token in part.scene.tokens))
        advice = f"did you mean '{guess}'?" if guess else "give it an `at` cell to add it."
        part.unmatched(f"The notes name '{name}', but no token does; {advice}")
    yield from matches


def _named(part: NotesPart, name: str) -> list[Token]:
    """A cell in the name is one of the notes' own."""
    ids = {token.id for token in tokens_named(part.recount_tokens() if split_name_and_cell(name) else part.scene, name)}
    return [token for token in part.scene.tokens if token.id in ids]


def _new_token(part: NotesPart, name: str) -> Token:
    return new_token(part.scene, name)._replace(size=max(min(SQUARE_FT / part.scene.cell_ft, 1), part.cell_width))


def spread_groups(part: NotesPart, section: Mapping[str, Any]) -> None:
    """Each member has its own spot, so that moving or removing one leaves the others where they were."""
    if not part.groups or part.faults:
        return
    from converter.raster import Raster, all_shut
    from converter.raster.ground import ground_of
    from converter.raster.layout import Layout

    counted = part.recount(part.scene)
    grid, walls = counted.grid, all_shut(counted.walls)
    layout = Layout(Raster(grid, counted.extent, ground_of(grid, counted.areas), walls), walls)
    last_placed_by = {
        one: name for name, entry in section["tokens"].items() if "at" in entry for one in part.tokens_reached[name]
    }
    for name, members in part.groups.items():
        first, ids = members[0], {token.id for token in members}
        others = (token for token in part.recount_tokens().tokens if token.id not in ids)
        spots = (place(layout, token.at, token.form) for token in others)
        taken = {int(cell) for spot in spots for cell in grid.footprint(spot.cell, spot.form)}
        start = same_place(first.at, part.scene, counted)
        places = list(map(part.position, free_places(layout, start, part.block_of(first), taken, len(ids) - 1)))
        if len(places) < len(ids) - 1:
            part.unmatched(f"There is room for only {len(places) + 1} of a group of {len(ids)}.", first.at)
        now = {token.id: token for token in part.scene.tokens if last_placed_by.get(token.id) == name}
        for member, (x, y) in zip(members[1:], places, strict=False):
            if token := now.get(member.id):
                part.apply(PutToken(token._replace(at=(token.at[0] + x - first.at[0], token.at[1] + y - first.at[1]))))


def _tokens_like(scene: Scene, pattern: str) -> list[Token]:
    """`Goblin*` reaches every name that starts so."""
    if "*" not in pattern:
        return []
    # Atomic groups keep a pattern of many stars from taking for ever.
    first, *middle, last = map(re.escape, pattern.casefold().split("*"))
    like = re.compile(first + "".join(f"(?>.*?{part})" for part in middle) + f".*{last}")
    return [token for token in scene.tokens if like.fullmatch(token.name.casefold())]


def _changed(token: Token, entry: Mapping[str, Any], part: NotesPart, path: KeyPath) -> Token:
    changes = {key: entry[key] for key in ("side", "facing", "hidden", "name_hidden", "dead") if key in entry}
    changes |= {"secret": False} if entry.get("hidden") is False else {}
    changes |= {key: part.height(entry[key], (*path, key)) for key in _HEIGHTS if key in entry}
    if changes.get("height", 1) <= 0:
        raise part.error("a token's height must be above 0", (*path, "height"))
    token = token._replace(**changes)
    block_before, form_before = part.block_of(token), part.form_of(token)
    if "size" in entry:
        width, height = entry["size"] if isinstance(entry["size"], list) else (entry["size"],) * 2
        token = token.with_sides(width * part.cell_width, height * part.cell_width)
        enforce_size(token)
    form = form_before if part.block_of(token) == block_before else part.block_of(token)
    if "at" in entry:
        token = token._replace(at=part.place(entry["at"], (*path, "at"), form))
    else:  # it grows from its first cell
        (x, y), (new_x, new_y) = (part.counted_on.grid.centre((0, 0), one) for one in (form_before, form))
        growth = (new_x - x) * part.cell_width, (new_y - y) * part.cell_width
        token = token._replace(at=(token.at[0] + growth[0], token.at[1] + growth[1]))
    return token


def note_moves(part: NotesPart, section: Mapping[str, Any]) -> None:
    """An entry with `remove` takes away the source's moves, never the ones that the notes draw."""
    part.apply(Draw(moves=part.each(section, "moves", _moves)))


def _moves(part: NotesPart, entry: Mapping[str, Any], path: KeyPath) -> Iterator[Move]:
    name, matches = entry["figure"], _named(part, entry["figure"])
    if len(matches) > 1:
        raise part.error(namesakes_words(part.recount_tokens(), matches), (*path, "figure"))
    if not matches:
        part.unmatched(f"The notes give a move to '{name}', but no token has that name.")
        return
    if entry.get("remove"):
        part.apply(RemoveMoves(matches[0].id))
    if "path" in entry:
        yield typed_move(matches[0].id, entry, partial(part.place, path=(*path, "path"), form=part.form_of(matches[0])))


def add_tokens(draft: Draft, name: str, number: int, at: Point, snaps: bool, side: str, size: float) -> None:
    limits.enforce(number, limits.TOKENS, "tokens")
    sample = Token("", "", at, size)
    places = [_snapped(draft, sample, at, snaps)]
    places += _free_places(draft, sample._replace(at=places[0]), number - 1)
    for new_name, spot in zip(_free_names(draft, name, number), places, strict=False):
        entry = {"at": _written_place(draft, sample, spot), "side": side}
        is_usual = size == 1 and draft.cell_ratio == 1
        draft.own.setdefault("tokens", {})[new_name] = entry | (
            {} if is_usual else {"size": _written_size(draft, sample)}
        )
        draft.names_to_choose.add(new_name)


def place_tokens(draft: Draft, places: dict[str, Point], snaps: bool) -> None:
    for token in _tokens(draft, list(places)):
        _entry_for(draft, token)["at"] = _written_place(draft, token, _snapped(draft, token, places[token.id], snaps))


def set_tokens(draft: Draft, values: dict[str, Entry]) -> None:
    """By id. A height is in the map's own unit, and None takes the notes' own value away."""
    for token in _tokens(draft, list(values)):
        entry = _entry_for(draft, token)
        for key, value in values[token.id].items():
            if key == "stats":
                _set_stats(draft, token, entry, value)
            elif value is None:
                entry.pop(key, None)
            elif key == "size":
                _resize(draft, token, entry, value)
            else:
                entry[key] = value


def rename_token(draft: Draft, token_id: str, name: str) -> None:
    [token] = _tokens(draft, [token_id])
    if token.id not in draft.part.tokens_added:
        raise InputError(f"'{token.name}' has its name from the map, so it cannot be changed here.")
    entry, moves = _entry_for(draft, token), _moves_of(draft, token)
    _forget(draft, token)
    new_name = next(_free_names(draft, name, 1, but=token))
    draft.own["tokens"][new_name] = entry
    for move in moves:
        move["figure"] = new_name
    draft.names_to_choose.add(new_name)


def remove_tokens(draft: Draft, ids: list[str]) -> None:
    for token in _tokens(draft, ids):
        _drop_moves(draft, token)
        _forget(draft, token)
        if token.id not in draft.part.tokens_added:
            draft.own["tokens"][_free_key(draft, token)] = {"remove": True}


def set_move(draft: Draft, token_id: str, move: Entry | None) -> None:
    """In place of any that the token had. `move` is as in the notes, but with the board's points."""
    [token] = _tokens(draft, [token_id])
    own = [one for one in _moves_of(draft, token) if "path" in one]
    must_remove = sum(one.figure == token.id for one in draft.scene.moves) > len(own)
    entry: Entry = {"remove": True} if must_remove or any(one.get("remove") for one in _moves_of(draft, token)) else {}
    _drop_moves(draft, token)

    def written(step: Any) -> Any:
        if isinstance(step, dict):
            return {key: list(map(written, at)) if key == "curve" else written(at) for key, at in step.items()}
        return _written_place(draft, token, step)

    entry |= move | {"path": list(map(written, move["path"]))} if move else {}
    if entry:
        draft.own["moves"].append({"figure": _key(draft, token)} | entry)


def _tokens(draft: Draft, ids: list[str]) -> list[Token]:
    if len(tokens := [token for token in draft.scene.tokens if token.id in ids]) < len(ids):
        raise InputError("That token is no longer on the map.")
    return tokens


def _key(draft: Draft, token: Token) -> str:
    """Its name, unless another token has had that too."""
    namesakes = {one.id for scene in (draft.source, draft.scene) for one in tokens_named(scene, token.name)}
    return token.name if namesakes == {token.id} and token.name.strip() and "*" not in token.name else token.id


def _free_key(draft: Draft, token: Token) -> str:
    return token.id if _key(draft, token) in draft.own["tokens"] else _key(draft, token)


def _own_keys(draft: Draft, token: Token) -> list[str]:
    reached = draft.part.tokens_reached
    return [key for key in draft.own.setdefault("tokens", {}) if reached.get(key) == [token.id] and "*" not in key]


def _entry_for(draft: Draft, token: Token) -> Entry:
    """One that reaches this token alone, and comes after any other that reaches it."""
    own_keys, reached = _own_keys(draft, token), draft.part.tokens_reached
    entries: dict[str, Entry] = draft.own["tokens"]
    key = own_keys[-1] if own_keys else _free_key(draft, token)
    if not own_keys or key != [one for one in entries if token.id in reached.get(one, ())][-1]:
        entries[key] = entries.pop(key, {})
    return entries[key]


def _forget(draft: Draft, token: Token) -> None:
    for key in _own_keys(draft, token):
        del draft.own["tokens"][key]


def _moves_of(draft: Draft, token: Token) -> list[Entry]:
    moves = draft.own.setdefault("moves", [])
    return [move for move in moves if tokens_named(draft.scene, move["figure"]) == [token]]


def _drop_moves(draft: Draft, token: Token) -> None:
    dropped = _moves_of(draft, token)
    draft.own["moves"] = [move for move in draft.own["moves"] if move not in dropped]


def _free_names(draft: Draft, name: str, number: int, but: Token | None = None) -> Iterator[str]:
    name = " ".join(name.split())
    if not name or "*" in name:
        raise InputError("A token needs a name, and one without a * in it.")
    tokens = [token for token in (*draft.source.tokens, *draft.scene.tokens) if token is not but]
    taken = {*map(folded, draft.own.get("tokens", ())), *(folded(word) for token in tokens for word in token[:2])}
    if number == 1 and folded(name) not in taken:
        return iter([name])
    numbered = (f"{name} {one}" for one in count(2 if folded(name) in taken else 1))
    return islice((one for one in numbered if folded(one) not in taken), number)


def _snapped(draft: Draft, token: Token, at: Point, snaps: bool) -> Point:
    if not is_on_board(draft.scene, at):
        raise InputError("That place is off the map.")
    if not snaps:
        return plain(at[0]), plain(at[1])
    layout = draft.battle.layout
    cell, form, _ = place(layout, (at[0], at[1]), token.form)
    return draft.scene.grid.centre(cell, form)


def _free_places(draft: Draft, first: Token, number: int) -> list[Point]:
    """Those that find no room share the first one's place."""
    battle = draft.battle
    taken = {int(cell) for one in battle.creatures if not one.synthetic for cell in battle.cells_of(one)}
    places = free_places(battle.walking_layout, first.at, first.form, taken, number)
    return places + [first.at] * (number - len(places))


def _written_place(draft: Draft, token: Token, at: Point) -> str | list[float]:
    """A cell's name where that is the very place."""
    grid, (x, y) = draft.part.counted_on.grid, draft.point(at)
    cell, form = grid.nearest_footprint((x, y), token.form)
    is_plain = draft.cell_ratio == 1 and len(grid.forms(token.form)) == 1 and grid.holds(cell)
    return cell_name(cell) if is_plain and math.dist(grid.centre(cell, form), (x, y)) < 1e-6 else draft.exact_point(at)


def _written_size(draft: Draft, token: Token) -> float | list[float]:
    width, height = (plain(side * draft.cell_ratio, 6) for side in token.sides)
    if width != height:
        return [width, height]
    return _WIDER_THAN_A_CELL if draft.cell_ratio < 1 and width == 1 else width


def _resize(draft: Draft, token: Token, entry: Entry, size: float | list[float]) -> None:
    """One number is the longer side, and a long token keeps its proportions."""
    grid, resized = draft.scene.grid, token.with_sides(*size) if isinstance(size, list) else token._replace(size=size)
    enforce_size(resized)
    entry["size"] = _written_size(draft, resized)
    if resized.form != token.form or "at" in entry:
        cell, form = grid.nearest_footprint(token.at, token.form)
        is_snapped = math.dist(grid.centre(cell, form), token.at) < 0.01
        at = _snapped(draft, resized, token.at, True) if is_snapped else token.at
        entry["at"] = _written_place(draft, resized, at)


def _set_stats(draft: Draft, token: Token, entry: Entry, values: Entry) -> None:
    """A stat is written bare, so that other games see it, unless one under the game's name would overrule it."""
    rules, stats = draft.rules, entry.setdefault("stats", {})
    for name, value in values.items():
        bare = rules.stats[name].get("bare_name", name)
        nests = [stats[key] for key in stats if same_word(key, rules.lineage) and isinstance(stats[key], dict)]
        for group, spelling in ((stats, bare), *((nest, one) for nest in nests for one in (name, bare))):
            group.pop(same_word(spelling, group), None)
        if name == "weapons":
            entry.pop(name, None)
        is_nested = any(name in token.stats.get(one, ()) for one in rules.lineage)
        if value is not None and (is_nested or rules.files):
            stats.setdefault(same_word(rules.name, stats) or rules.name, {})[name] = value
        elif value is not None:
            stats[bare] = value
