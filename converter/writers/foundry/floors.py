"""A building in one record: each floor is a level, whether or not its source had it so."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import NamedTuple

from converter.files.fields import Fields
from converter.messages import remedy
from converter.model.building import source_id_of
from converter.model.notices import Notice
from converter.model.words import plain
from converter.readers.foundry import token_records
from converter.readers.foundry.canvas import Canvas, Level, levels_in
from converter.writers import Request
from converter.writers.foundry import levels
from converter.writers.foundry.annotations import remove_annotations
from converter.writers.foundry.frame import FloorToWrite, Frame, empty_record, fit_canvas, move_pixels, shrink_contents
from converter.writers.foundry.records import Record, copy_of, id_from, objects_in, placed_in, put
from converter.writers.foundry.stairs import remove_stairs
from converter.writers.foundry.versions import Migration

_USUAL_VERSION = 13  # 14 should import a file for 13 too
_LEVELS_SINCE = 14


class _Start(NamedTuple):
    """One source's record, in the shape that is edited and on the scene's grid."""

    record: Record
    migration: Migration
    canvas: Canvas


def floors_to_write(request: Request) -> list[Request]:
    """The opening one first. A version without levels gets a file for each."""
    if _version_for(request) < _LEVELS_SINCE:
        return [request]
    return [request, *(request.on_floor(floor.floor) for floor in request.scene.other_floors)]


def _version_for(request: Request) -> int:
    return request.options.foundry_version or (_LEVELS_SINCE if request.scene.other_floors else _USUAL_VERSION)


def laid_out_floors(
    requests: Sequence[Request], warnings: list[Notice]
) -> tuple[Record, Migration, list[FloorToWrite]]:
    """The record to start from, with a level for each of several floors. A Foundry source's floors keep theirs."""
    home = next((one for one in requests if one.scene.origin.foundry), requests[0])
    source = home.scene.origin.foundry
    own = [one for one in requests if source and one.scene.origin.foundry is source] or [home]
    record, migration, canvas = _start(own, warnings)
    if len(requests) == 1:
        return record, migration, [FloorToWrite(home, _frame(record, canvas, home, migration.version))]
    if not home.options.foundry_version:
        hint = remedy("foundry-version", "; --foundry-version 13 writes a scene for each.")
        message = "Only Foundry 14 holds several floors in one scene, so it was written for 14" + hint
        warnings.append(Notice("foundry-version-kept", message))

    ids = {one.scene.floor: _level_named(record, one.scene.floor).stored.value["_id"] for one in own}
    had_levels = set(ids) if source and objects_in(source.get("levels"))[1:] else set()
    _raise_floors(record, canvas, own)
    if joined := [one for one in requests if one.scene.floor not in ids]:
        levels.pin(record)
        ids |= {one.scene.floor: _join(record, canvas, one, warnings) for one in joined}
    new = {ids[one.scene.floor]: one.scene for one in requests if one.scene.floor not in had_levels}
    levels.name_and_stack(record, new)
    record["initialLevel"] = ids[requests[0].scene.floor]
    by_id = {level.id: level for level in levels_in(Fields(record))}
    frames = (Frame(canvas, by_id[ids[one.scene.floor]], _LEVELS_SINCE, one.scene.grid) for one in requests)
    return (
        record,
        migration,
        [FloorToWrite(one, at, at.level.id in new) for one, at in zip(requests, frames, strict=True)],
    )


def _start(own: Sequence[Request], warnings: list[Notice], *, is_joined: bool = False) -> _Start:
    """The record to start from, for some floors that all have one source."""
    request, scene = own[0], own[0].scene
    record = copy_of(scene.origin.foundry, warnings) if scene.origin.foundry else empty_record(scene)
    migration = Migration(record, _version_for(request))
    migration.up()
    was_read_from_foundry = scene.source.format == "foundry" and scene.origin.file and not scene.origin.is_a_board
    if scene.origin.foundry:
        record["name"] = scene.name
        remove_annotations(record)
        levels.mend_ids(record)
        for token_id, entry in list(token_records(Fields(record))):  # one without an id goes by its place in the list
            entry.value["_id"] = token_id
        if scene.other_floors or request.for_players:
            _with_own_levels(record, own, migration.version, leaves_others=is_joined or request.for_players)
    elif was_read_from_foundry and not request.for_players:
        message = "A Foundry scene that was moved or widened to fit its building lost its sounds, notes and actors."
        warnings.append(Notice("foundry-record-lost", message))
    if scene.other_floors and migration.version < _LEVELS_SINCE:
        record["name"] += f" - {scene.floor}"
    migration.down(_level_named(record, request.scene.floor), others_are_lost=not scene.other_floors)
    canvas = fit_canvas(record, request, warnings)
    if scene.origin.foundry and scene.source.enlargement:
        shrink_contents(record, scene, _frame(record, canvas, request, migration.version))
    return _Start(record, migration, canvas)


def _with_own_levels(record: Record, own: Sequence[Request], version: int, *, leaves_others: bool) -> None:
    """Stairs that will not work between what is written are taken out, to be written afresh."""
    is_by_module = any(level.id is None for level in levels_in(Fields(record))[1:])
    if is_by_module or leaves_others or version < _LEVELS_SINCE:
        remove_stairs(record, only_between_floors=not own[0].for_players)
    if is_by_module:
        levels.take_over_from_module(record)
    if not record["levels"][1:]:
        return
    kept = [_level_named(record, one.scene.origin.source_floor or one.scene.floor) for one in own]
    if leaves_others or version < _LEVELS_SINCE:
        _fetch_tokens(record, own, kept)
    if leaves_others:
        levels.keep_only(record, kept)
    for level, one in zip(kept, own, strict=True):  # for players, a namesake's number would show that one is gone
        if one.scene.floor and (leaves_others or one.scene.origin.source_floor):
            level.stored.value["name"] = one.scene.floor
    for region in record["regions"] if version < _LEVELS_SINCE else ():  # open air has a warning of its own
        region["behaviors"] = [one for one in region["behaviors"] if one.get("type") != "defineSurface"]


def _fetch_tokens(record: Record, own: Sequence[Request], their_levels: Sequence[Level]) -> None:
    """Move to their new level the tokens that the GM has brought from one that is about to be left out."""
    stored = dict(token_records(Fields(record)))
    for one, level in zip(own, their_levels, strict=True):
        for entry in filter(None, (stored.get(source_id_of(token, one.scene)) for token in one.scene.tokens)):
            if not levels.bears(level, entry.value):
                entry.value.update(level=level.id, elevation=plain(level.floor))


def _level_named(record: Record, name: str) -> Level:
    """The level of a record that has only one is nameless."""
    first, *others = levels_in(Fields(record)) or [Level()]
    if not others:
        return Level(stored=first.stored)
    return next((level for level in others if level.name == name), first)


def _frame(record: Record, canvas: Canvas, request: Request, version: int) -> Frame:
    return Frame(canvas, _level_named(record, request.scene.floor), version, request.scene.grid)


def _raise_floors(record: Record, canvas: Canvas, own: Sequence[Request]) -> None:
    """Move each level, and what lies on it, to the elevation that the notes give its floor."""
    every = [_level_named(record, one.scene.floor) for one in own]
    rises = [one.scene.floor_elevation * canvas.cell.size - level.floor for one, level in zip(own, every, strict=True)]
    if len(set(map(plain, rises))) > 1:
        remove_stairs(record, only_between_floors=True)
    lying_on: dict[str, Record] = {level.name: {"levels": [level.stored.value]} for level in every}
    for key, entry in placed_in(record) if any(map(plain, rises)) else ():
        if level := levels.level_under(entry, every):
            lying_on[level.name].setdefault(key, []).append(entry)
    for level, rise in zip(every, rises, strict=True):
        levels.lift(lying_on[level.name], plain(rise, 6))


def _join(record: Record, canvas: Canvas, request: Request, warnings: list[Notice]) -> str:
    """Add a floor that has another source. Returns its level's id."""
    other, migration, its_canvas = _start([request], warnings, is_joined=True)
    migration.finish(warnings)
    move_pixels(other, its_canvas.anchor_px, canvas.anchor_px, canvas.cell_px / its_canvas.cell_px)
    _raise_floors(other, canvas, [request])
    level_id = id_from(["level", request.scene.floor])
    record["levels"].append(other["levels"][0] | {"_id": level_id, "visibility": {"levels": []}})
    ids = [token.id for token in request.scene.tokens]
    for entry in (one for one in other["tokens"] if one["_id"] not in ids):  # another floor had that id first
        entry["_id"] = next((one for one in ids if one.rpartition("-")[0] == entry["_id"]), f"{level_id}-gone")
    for key, entry in placed_in(other):
        record[key].append(entry | ({"level": level_id} if key == "tokens" else {"levels": [level_id]}))
    return level_id


def apart(record: Record, floors: Sequence[FloorToWrite], *keys: str) -> Iterator[tuple[Record, FloorToWrite]]:
    """Each floor, with a record in which these lists hold only its own entries. They are put together afterwards.

    What floors share is copied for each, and stays one entry unless they change it differently.
    """
    if len(floors) == 1:
        yield record, floors[0]
        return
    parts: dict[str, Record] = {str(floor.frame.level.id): record | {key: [] for key in keys} for floor in floors}
    shared = {key: _dealt_out(record[key], {level_id: part[key] for level_id, part in parts.items()}) for key in keys}
    yield from zip(parts.values(), floors, strict=True)
    for key in keys:
        order = {str(entry.get("_id")): index for index, entry in enumerate(record[key])}
        entries = _gathered({level_id: part[key] for level_id, part in parts.items()}, shared[key])
        record[key] = sorted(entries, key=lambda entry: order.get(str(entry.get("_id")), len(order)))


def _dealt_out(entries: Sequence[Record], by_level: dict[str, list[Record]]) -> dict[str, Record]:
    """Put each entry in its level's list, or the first's. Returns by id those that were copied for several."""
    shared = {}
    for number, entry in enumerate(entries):
        on = [level_id for level_id in levels.level_ids_of(entry) or by_level if level_id in by_level]
        if len(on) < 2:
            by_level[next(iter(on or by_level))].append(entry)
            continue
        entry["_id"] = entry.get("_id") or id_from([number, entry])
        shared[str(entry["_id"])] = entry
        for level_id in on:
            by_level[level_id].append(deepcopy(entry) | {"levels": [level_id]})
    return shared


def _gathered(by_level: dict[str, list[Record]], shared: dict[str, Record]) -> Iterator[Record]:
    copies: dict[str, dict[str, Record]] = defaultdict(dict)
    for level_id, entries in by_level.items():
        for entry in entries:
            if str(entry.get("_id")) in shared:
                copies[json.dumps(entry | {"levels": None}, sort_keys=True)][level_id] = entry
            else:
                yield entry if entry.get("levels") else entry | {"levels": [level_id]}
    for alike in copies.values():
        entry = next(iter(alike.values()))
        before = levels.level_ids_of(shared[str(entry["_id"])])
        put(entry, "levels", before if set(before or by_level) == set(alike) else list(alike))
        yield entry
