"""The notes' tokens: what the entries do, and the entries for what the GM does."""

import math
import re
from collections.abc import Iterator, Mapping
from functools import cache, partial
from itertools import count, islice
from secrets import token_hex
from typing import Any

from converter import limits
from converter.edits import PutToken, RemoveToken, new_token, with_stats
from converter.errors import InputError, blame, nearest
from converter.files.notes_names import predates_ids
from converter.files.syntax import KeyPath
from converter.games.stats import check_equipment, checked_stats
from converter.model.cells import Point
from converter.model.grid import sides_of
from converter.model.places import split_name_and_cell
from converter.model.scene import Token
from converter.model.transform import enforce_size, same_place
from converter.model.units import SAME_HEIGHT_CELLS, SQUARE_FT
from converter.model.words import folded, plain, same_word
from converter.notes.building import spelled_out
from converter.notes.draft import Draft
from converter.notes.identity import fits_label, free_label, identity_of, is_numbered, pick_one, tokens_meant
from converter.notes.lights import carried_light
from converter.notes.moves import carry_moves, drop_moves, moves_of, set_moves
from converter.notes.part import Entry, NotesPart
from converter.raster import Raster, all_shut
from converter.raster.ground import ground_of
from converter.raster.layout import Layout
from converter.raster.placement import free_places, is_on_board, place

_SEVERAL = r"([2-9]|\d\d) ?[x\u00d7]? (\D+s)|(\D+?) [x\u00d7] ?([2-9]|\d\d)"
_HEIGHTS = ("elevation", "height")
# On a map whose cells are split, a token of one cell is taken for a person unless it is a little wider.
_WIDER_THAN_A_CELL = 1.001


def note_tokens(part: NotesPart, section: Mapping[str, Any]) -> None:
    building = part.building
    building.reserved_ids |= {entry["adds"] for entry in section.get("tokens", {}).values() if "adds" in entry}
    for name, written in section.get("tokens", {}).items():
        [entry] = spelled_out(written)
        stats, reached = _stats(part, name, entry), part.tokens_reached.setdefault(("tokens", name), [])
        floor = part.floor_meant(entry.get("floor"))
        with part.faults.noted():
            tokens = _tokens_for(part, name, entry) if floor is not None else _tokens_left_behind(part, name, entry)
            if floor is None:
                entry = {key: value for key, value in entry.items() if key not in ("at", "count")}
            for token in tokens:
                changed = with_stats(_changed(token, entry, part, ("tokens", name)), stats)
                part.apply(RemoveToken(token.id) if entry.get("remove") else PutToken(changed))
                if floor is not None and entry.keys() & {"at", "floor"}:
                    building.floor_of[token.id] = floor
                reached.append(token.id)
                if entry.get("count", 1) > 1:
                    part.groups.setdefault(name, []).append(changed)


def _tokens_left_behind(part: NotesPart, name: str, entry: Mapping[str, Any]) -> list[Token]:
    """Of an entry whose floor is not there. The rest of it still holds, so that what it hides stays hidden."""
    matches, why = tokens_meant(part, name, entry), part.missing_floor_words(entry["floor"])
    if matches:
        part.unmatched(f"The notes' '{name}' stays where it was, since {why}.")
    else:
        part.pass_over(("tokens", name), f"The notes' '{name}' was not added, since {why}.")
    return matches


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
        part.faults.append(part.typed.error(error.message, (*path, "stats")))
    return stats


def _tokens_for(part: NotesPart, name: str, entry: Mapping[str, Any]) -> Iterator[Token]:
    """A name reaches every token that has it. One that matches none adds a token, if it says where."""
    if (number := entry.get("count", 1)) > 1:
        # On a board that was made with these notes they are there already.
        for member in (f"{name} {one}" for one in range(1, number + 1)):
            yield next(iter(tokens_meant(part, member, entry)), None) or _new_token(part, member)
        return
    matches, path = tokens_meant(part, name, entry), ("tokens", name)
    if matches and not ("at" in entry or "id" in entry):
        yield from matches
    elif matches or "id" in entry:
        if token := pick_one(part, name, matches, path):
            yield token
    elif doubt := _doubt_of_adding(part, name, entry):
        part.pass_over(path, f"The notes name '{name}', but no token {doubt}")
    else:
        part.tokens_added.add((token := _new_token(part, name, entry.get("adds"))).id)
        if several := "adds" not in entry and re.fullmatch(_SEVERAL, name):
            advice = f"write `{several[2] or several[3]}: {{count: {several[1] or several[4]}, at: ...}}` for several"
            part.unmatched(f"The notes' '{name}' is one token; {advice}.")
        yield token


def _doubt_of_adding(part: NotesPart, name: str, entry: Mapping[str, Any]) -> str | None:
    """Why an entry that matches no token is not taken for a new one."""
    if "adds" in entry:
        return None
    names = [token.name for token in part.scene.tokens]
    if (pair := split_name_and_cell(name)) and same_word(pair[0], names):
        return "of that name stands on that cell."
    if "at" not in entry:
        guess = nearest(name, names)
        return f"does; did you mean '{guess}'?" if guess else "does; give it an `at` cell to add it."
    # Before ids, the workbench wrote a side for each token that it added. So this is one of the map's, since renamed.
    if "side" not in entry and predates_ids(part.typed.text):
        own = [token.name for token in part.source_tokens.values()]
        if guess := next((one for one in own if folded(name) in folded(one)), nearest(name, own)):
            return f"does; it may now be '{guess}'; give it a `side` to add it."
    return None


def _new_token(part: NotesPart, name: str, wanted_id: str | None = None) -> Token:
    """An entry may have been copied by hand, with its `adds`."""
    token = new_token(part.scene, name, part.building.reserved_ids)
    if wanted_id and all(other.id != wanted_id for other in part.scene.tokens):
        token = token._replace(id=wanted_id)
    part.building.floor_of[token.id] = part.building.listed_under[token.id] = part.section.home
    return token._replace(size=max(min(SQUARE_FT / part.scene.cell_ft, 1), part.cell_width))


def spread_groups(part: NotesPart, section: Mapping[str, Any]) -> None:
    """Each member has its own spot, so that moving or removing one leaves the others where they were."""
    if not part.groups or part.faults:
        return
    floor_of, layout_on = part.building.floor_of, cache(partial(_shut_layout, part))
    placing = (name for name, entry in section["tokens"].items() if "at" in entry)
    last_placed_by = {one: name for name in placing for one in part.tokens_reached["tokens", name]}
    for name, members in part.groups.items():
        first, ids = members[0], {token.id for token in members}
        layout = layout_on(floor := part.floor_meant(spelled_out(section["tokens"][name])[0].get("floor")))
        others = (one for one in part.recount_tokens().tokens if one.id not in ids and floor_of[one.id] == floor)
        spots = (place(layout, token.at, token.form) for token in others)
        taken = {int(cell) for spot in spots for cell in layout.grid.footprint(spot.cell, spot.form)}
        start = same_place(first.at, part.scene, part.counted_on)
        places = list(map(part.position, free_places(layout, start, part.block_of(first), taken, len(ids) - 1)))
        if len(places) < len(ids) - 1:
            part.unmatched(f"There is room for only {len(places) + 1} of a group of {len(ids)}.", first.at)
        now = {token.id: token for token in part.scene.tokens if last_placed_by.get(token.id) == name}
        for member, (x, y) in zip(members[1:], places, strict=False):
            if token := now.get(member.id):
                part.apply(PutToken(token._replace(at=(token.at[0] + x - first.at[0], token.at[1] + y - first.at[1]))))


def _shut_layout(part: NotesPart, floor: str) -> Layout:
    """On the notes' grid."""
    counted = part.counting.on(part.scene if floor == part.scene.floor else part.building.floors[floor])
    grid, walls = counted.grid, all_shut(counted.walls)
    return Layout(Raster(grid, counted.extent, ground_of(grid, counted.areas), walls), walls)


def _changed(token: Token, entry: Mapping[str, Any], part: NotesPart, path: KeyPath) -> Token:
    changes = {key: entry[key] for key in ("side", "facing", "hidden", "name_hidden", "dead") if key in entry}
    changes |= {"secret": False} if entry.get("hidden") is False else {}
    changes |= {key: part.height(entry[key], (*path, key)) for key in _HEIGHTS if key in entry}
    if "light" in entry:
        changes["light"] = carried_light(token.light, entry["light"], part.scene.cell_ft)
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


def add_tokens(draft: Draft, name: str, number: int, at: Point, snaps: bool, side: str, size: float) -> list[str]:
    """Gives their ids. These look like Foundry's, which keeps them, so a new export from there doubles nothing."""
    limits.enforce(number, limits.TOKENS, "tokens")
    sample, ids = Token("", "", at, size), [token_hex(8) for _ in range(number)]
    places = [_snapped(draft, sample, at, snaps)]
    places += _free_places(draft, sample._replace(at=places[0]), number - 1)
    sized = {} if size == 1 and draft.cell_ratio == 1 else {"size": _written_size(draft, sample)}
    for new_name, spot, new_id in zip(_free_names(draft, name, number), places, ids, strict=True):
        entry = {"at": draft.place(spot, sample), "side": side, **sized, "adds": new_id}
        draft.own.setdefault("tokens", {})[new_name] = entry
    return ids


def place_tokens(draft: Draft, places: dict[str, Point], snaps: bool, floor: str | None = None) -> None:
    """A token's moves go along, unless it goes to another `floor`."""
    floor = draft.floor_named(floor or draft.scene.floor).floor
    for token in map(draft.token, places):
        at, holder = _snapped(draft, token, places[token.id], snaps), draft.holding(token)
        _put(holder, _entry_for(holder, token), token, at, floor)
        if floor == draft.scene.floor:
            carry_moves(holder, token, at)
        else:
            set_moves(holder, token.id, [])


def _put(draft: Draft, entry: Entry, token: Token, at: Point, floor: str) -> None:
    section = draft.part.section
    entry |= {"at": draft.place(at, token), "floor": floor}
    if floor == section.home and not (section.is_shared and draft.building.other_floors):
        del entry["floor"]


def set_tokens(draft: Draft, values: dict[str, Entry]) -> None:
    """By id. A height is in the map's own unit, and None takes the notes' own value away."""
    for token in map(draft.token, values):
        entry = _entry_for(holder := draft.holding(token), token)
        for key, value in values[token.id].items():
            if key == "stats":
                _set_stats(draft, token, entry, value)
            elif key == "elevation":
                entry[key] = _written_elevation(draft, token, value)
            elif key == "size":
                _resize(holder, token, entry, value or 1)
            elif value is None:
                entry.pop(key, None)
            else:
                entry[key] = value


def rename_token(draft: Draft, token_id: str, name: str) -> None:
    draft = draft.holding(token := draft.token(token_id))
    if token.id not in draft.part.tokens_added:
        raise InputError(f"'{token.name}' has its name from the map, so it cannot be changed here.")
    entries = [draft.own["tokens"].pop(key) for key in _own_keys(draft, token)]
    new_name = next(_free_names(draft, name, 1, but=token))
    draft.own["tokens"][new_name] = entries[0] | {"adds": token.id}
    for entry in entries[1:]:
        draft.own["tokens"][free_label(new_name, draft.own["tokens"])] = entry | {"id": token.id}
    for move in moves_of(draft, token):
        move["figure"] = new_name


def remove_tokens(draft: Draft, ids: list[str]) -> None:
    others_are_numbered = any(one.id.startswith("added-") and one.id not in ids for one in draft.noted.tokens)
    for token in (token for token in draft.scene.tokens if token.id in ids):
        holder = draft.holding(token)
        drop_moves(holder, token)
        for key in _own_keys(holder, token):
            del holder.own["tokens"][key]
        if token.id not in holder.part.tokens_added:
            _entry_for(holder, token)["remove"] = True
        elif is_numbered(token.id) and others_are_numbered:
            # Its number stays taken, or the next token would get it.
            gone = {"at": holder.place(token.at, token), "adds": token.id, "remove": True}
            holder.own["tokens"][free_label(f"{token.name} removed", holder.own["tokens"])] = gone


def _own_keys(draft: Draft, token: Token) -> list[str]:
    """Of the entries that are for it alone."""
    entries, reached = draft.own.setdefault("tokens", {}), draft.part.tokens_reached
    alone = (key for key in entries if reached.get(("tokens", key)) == [token.id])
    return [key for key in alone if "*" not in key or "id" in entries[key]]


def _entry_for(draft: Draft, token: Token) -> Entry:
    """One that names this token for good, and comes after any other that reaches it."""
    own_keys, reached = _own_keys(draft, token), draft.part.tokens_reached
    entries: dict[str, Entry] = draft.own["tokens"]
    reaching = [key for key in entries if token.id in reached.get(("tokens", key), ())]
    label, identity = identity_of(draft, token)
    key = own_keys[-1] if own_keys and own_keys[-1] == reaching[-1] else None
    if key and (token.id in draft.part.tokens_added or "adds" in entries[key]):
        return entries[key]
    if key is None or not fits_label(key, label):
        moved = entries.pop(key) if key else {}
        entries[key := free_label(label, entries)] = moved
    entries[key] |= identity
    return entries[key]


def _free_names(draft: Draft, name: str, number: int, but: Token | None = None) -> Iterator[str]:
    name = " ".join(name.split())
    if not name or "*" in name:
        raise InputError("A token needs a name, and one without a * in it.")
    tokens = [token for token in draft.every_token if not (but and token.id == but.id)]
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
    cell, form, _ = place(draft.battle.layout, (at[0], at[1]), token.form)
    return draft.scene.grid.centre(cell, form)


def _free_places(draft: Draft, first: Token, number: int) -> list[Point]:
    """Those that find no room share the first one's place."""
    battle = draft.battle
    taken = {int(cell) for one in battle.creatures if not one.synthetic for cell in battle.cells_of(one)}
    places = free_places(battle.walking_layout, first.at, first.form, taken, number)
    return places + [first.at] * (number - len(places))


def _written_size(draft: Draft, token: Token) -> float | list[float]:
    width, height = (plain(side * draft.cell_ratio, 6) for side in token.sides)
    if width != height:
        return [width, height]
    return _WIDER_THAN_A_CELL if draft.cell_ratio < 1 and width == 1 else width


def _resize(draft: Draft, token: Token, entry: Entry, size: float | list[float]) -> None:
    """One number is the longer side. It grows round its middle, and shrinks back to the very place that it had."""
    resized = token.with_sides(*size) if isinstance(size, list) else token._replace(size=size)
    enforce_size(resized)
    at = token.at
    if draft.is_on_squares:  # an even side has its middle on a grid line
        sides = zip(at, sides_of(token.form), sides_of(resized.form), strict=True)
        x, y = (middle + (old % 2 - new % 2) / 2 for middle, old, new in sides)
        at = (x, y) if is_on_board(draft.scene, (x, y)) else at
    entry["size"] = _written_size(draft, resized)
    if resized.form != token.form or "at" in entry or draft.cell_ratio != 1:
        _put(draft, entry, resized, at, draft.scene.floor)


def _written_elevation(draft: Draft, token: Token, elevation: float | None) -> float:
    """The page gives the height of its feet, where the notes have 0 for standing on whatever ground there is."""
    cell = draft.scene.cell
    ground = cell.size * next((one.ground for one in draft.battle.creatures if one.token.id == token.id), 0)
    if elevation is None or math.isclose(elevation, ground, abs_tol=SAME_HEIGHT_CELLS):
        return 0
    if 0 <= elevation < ground:
        raise InputError(f"The ground under '{token.name}' is {plain(ground)} {cell.unit} high, so it cannot be lower.")
    return elevation or 1e-4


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
