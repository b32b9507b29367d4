"""Speed, senses and weapons of the actors of Foundry's dnd5e and pf2e systems, in any of their layouts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from converter.files.fields import Fields
from converter.model.units import SQUARE_FT
from converter.model.words import plain
from converter.readers.common import ENDLESS_SIGHT_FT

# The games' own figures: a square is 1.5 m.
_FEET_PER_UNIT = {"m": SQUARE_FT / 1.5, "km": 1000 * SQUARE_FT / 1.5, "mi": 5280}
# A bat walks no faster than this, and nobody plays it on foot.
_CRAWL_FT = 10
_LONGEST_ARM_FT = 15
_PF2E_INCREMENTS = 6
_ATTACK_MODES = {"mwak": "melee", "msak": "melee", "rwak": "ranged", "rsak": "ranged"}
_SENSES_IN_THE_DARK = ("darkvision", "blindsight", "truesight")

Weapon = Mapping[str, Any] | str


class Item(NamedTuple):
    name: str
    kind: str
    system: Fields
    effects: Sequence[Fields]


class Figures(NamedTuple):
    """Lengths are in feet. A walking speed that is no number is kept as it was written."""

    speeds: Mapping[str, Any]  # by the way of moving
    darkvision: float | None
    weapons: list[Weapon]
    unit_ft: float = 1  # of the speeds as they were written

    def movement(self, is_aloft: bool) -> dict[str, Any]:
        walk = self.speeds.get("walk")
        others = {way: speed for way, speed in self.speeds.items() if way != "walk" and speed}
        if is_aloft and "fly" in others:
            return {"speed": others["fly"]}
        if not isinstance(walk, str) and (walk or 0) <= _CRAWL_FT and others.get("fly", 0) > (walk or 0):
            return {"speed": others["fly"], "flying": True}
        if others and not walk:
            return {"speed": max(others.values())}
        return {} if walk is None else {"speed": walk}


def figures_of(system: Fields, items: Sequence[Item]) -> Figures:
    """An actor of some other system has none."""
    movement = system.within("attributes", "movement")
    ways = [movement.within(*keys) for keys in (["walk"], ["fly"], ["speeds", "walk"])]
    has_speeds = any(way and not way.names() for way in ways)
    if has_speeds or any(map(_is_of_dnd5e, items)):
        return _dnd5e(system, items)
    if any(item.kind in ("melee", "ancestry") for item in items) or system.within("attributes", "speed", "value"):
        return _pf2e(system, items)
    return Figures({}, None, [])


def _is_of_dnd5e(item: Item) -> bool:
    if item.kind == "race":
        return "walk" in item.system.within("movement").names() or bool(item.system.within("movement", "speeds"))
    return {"long", "units"} <= set(item.system.within("range").names())


def _feet(length: Fields, units: Fields | None = None) -> float | None:
    """From a number, or from text such as '25 feet'."""
    if isinstance(length.value, list | dict) or not (match := re.match(r"\s*(\d{1,9}(\.\d+)?)", str(length.value))):
        return None
    return plain(float(match[1]) * _FEET_PER_UNIT.get(str(units and units.value), 1), 1)


def _walking(length: Fields, units: Fields | None = None) -> Any:
    feet = _feet(length, units)
    return str(length.value) if feet is None and length else feet


def entries(group: Fields) -> list[Fields]:
    if isinstance(group.value, list):
        return list(group)
    return [group[name] for name in group.names()]


def _words(group: Fields) -> list[str]:
    """From a list, from a table of flags, or from text with commas."""
    if isinstance(group.value, dict):
        return [name for name in group.names() if group[name].value]
    words = group.value if isinstance(group.value, list) else str(group.value or "").split(",")
    return [str(word).strip().lower().replace(" ", "-") for word in words]


def _dnd5e(system: Fields, items: Sequence[Item]) -> Figures:
    # Where a character's own figure is blank, that of its species counts.
    holders = [system.within("attributes"), *(item.system for item in items if item.kind == "race")]

    def length(group: str, table: str, name: str) -> tuple[Fields, Fields]:
        groups = [holder.within(group) for holder in holders]
        found = ((one.within(table, name) or one.within(name), _units_of(one, table)) for one in groups)
        return next((pair for pair in found if pair[0]), (Fields(None), Fields(None)))

    speeds = {way: _feet(*length("movement", "speeds", way)) for way in ("fly", "swim", "burrow", "climb")}
    walk = length("movement", "speeds", "walk")
    speeds["walk"] = _walking(*walk) if walk[0] else _walking(system.within("attributes", "speed", "value"))
    senses = [_feet(*length("senses", "ranges", name)) or 0 for name in _SENSES_IN_THE_DARK]
    if in_words := re.search(r"darkvision\D{0,3}(\d{1,4})", str(system.within("traits", "senses").value), re.I):
        senses.append(int(in_words[1]))
    attacks = (_dnd5e_attacks(item) for item in items if item.kind in ("weapon", "feat"))
    weapons = [weapon for some in attacks for weapon in some]
    return Figures(speeds, max(senses) or None, weapons, _FEET_PER_UNIT.get(str(walk[1].value), 1))


def _units_of(group: Fields, table: str) -> Fields:
    """Blank units are the world's, which an actor does not name. But 9 and 7.5 are whole squares only in metres."""
    lengths = (_feet(one) or 0 for one in (*entries(group), *entries(group.within(table))))
    is_metric = any(length % SQUARE_FT and not length % 1.5 for length in lengths)
    return group.within("units") or Fields("m" if is_metric else None)


def _dnd5e_attacks(item: Item) -> Iterator[Weapon]:
    """From version 4 an item has activities, each of which may have a range of its own."""
    own, action = item.system.within("range"), str(item.system.within("actionType").value or "")
    if activities := entries(item.system.within("activities")):
        for activity in (one for one in activities if one.within("type").value == "attack"):
            is_overridden = activity.within("range", "override").value or not own.value
            mode = str(activity.within("attack", "type", "value").value or "")
            yield _dnd5e_weapon(item, mode, activity.within("range") if is_overridden else own)
    elif action in _ATTACK_MODES or (item.kind == "weapon" and not action):
        yield _dnd5e_weapon(item, _ATTACK_MODES.get(action, ""), own)


def _dnd5e_weapon(item: Item, mode: str, lengths: Fields) -> Weapon:
    """Before version 4, a melee weapon's reach was its range, and a thrown one might be filed as either."""
    near, far, reach = (_feet(lengths.within(key), lengths.within("units")) or 0 for key in ("value", "long", "reach"))
    properties = _words(item.system.within("properties"))
    category = str((item.system.within("type", "value") or item.system.within("weaponType")).value)
    if category.endswith(("M", "R")):  # as in simpleM and martialR
        is_melee, is_ranged = category.endswith("M"), category.endswith("R") or mode == "ranged"
    else:  # a monster's own attack may be both, and need not say which
        is_ranged = mode == "ranged" or 0 < reach < near or (not mode and near > _LONGEST_ARM_FT)
        is_melee = not is_ranged or (reach > 0 and mode != "ranged")
    has_range = near > 0 and (is_ranged or "thr" in properties or far > near)
    if not (is_melee or has_range):
        return item.name
    weapon: dict[str, Any] = {"name": item.name, "kind": "melee" if is_melee else "ranged"}
    if is_melee:
        usual = SQUARE_FT * (2 if "rch" in properties else 1)
        weapon["reach"] = reach or max(usual, 0 if has_range else near)
    return weapon | ({"range": [near, max(near, far)]} if has_range else {})


def _pf2e(system: Fields, items: Sequence[Item]) -> Figures:
    ancestry = next((item.system for item in items if item.kind == "ancestry"), Fields(None))
    speed = system.within("attributes", "speed")
    others = entries(speed.within("otherSpeeds"))
    speeds = {str(one.within("type").value).lower(): _feet(one.within("value")) for one in others}
    speeds["walk"] = _walking(ancestry.within("speed") or speed.within("value"))
    # A monster's strikes are items of their own, even the ranged ones; its weapons are only loot.
    strikes = [item for item in items if item.kind == "melee"] or [
        item
        for item in items
        if item.kind == "weapon" and item.system.within("equipped", "carryType").value != "dropped"
        if not item.system.within("range", "units")  # as in other systems
    ]
    arm = _feet(ancestry.within("reach")) or SQUARE_FT
    return Figures(speeds, _pf2e_darkvision(system, ancestry, items), [_pf2e_weapon(item, arm) for item in strikes])


def _pf2e_darkvision(system: Fields, ancestry: Fields, items: Sequence[Item]) -> float | None:
    listed, older = system.within("perception", "senses"), system.within("traits", "senses")
    rules = (rule for item in items for rule in entries(item.system.within("rules")))
    granted = (rule for rule in rules if rule.within("key").value == "Sense" and not rule.within("predicate").value)
    for sense in (*entries(listed), *entries(older), older, ancestry.within("vision"), *granted):
        name = sense.within("type").value or sense.within("selector").value or sense.value
        if isinstance(name, str) and "darkvision" in name.lower():
            return _feet(sense.within("range")) or ENDLESS_SIGHT_FT
    return None


def _pf2e_weapon(item: Item, arm_ft: float) -> Weapon:
    traits = _words(item.system.within("traits", "value"))

    def trait_ft(name: str) -> float | None:
        matches = (re.fullmatch(rf"{name}-(\d{{1,4}})(-f\w+)?", trait) for trait in traits)
        return next((int(match[1]) for match in matches if match), None)

    lengths, thrown = item.system.within("range"), trait_ft("thrown")
    stated = _feet(lengths.within("increment") or lengths.within("value") or lengths)
    most = _feet(lengths.within("max")) or trait_ft("range")
    increment = stated or trait_ft("range-increment") or thrown or most
    mode = item.system.within("weaponType", "value").value
    if not increment and mode == "ranged":
        return item.name
    is_melee = not increment or bool(thrown and (item.kind == "weapon" or mode == "melee"))
    weapon: dict[str, Any] = {"name": item.name, "kind": "melee" if is_melee else "ranged"}
    if is_melee:
        has_reach = "reach" in (*traits, lengths.within("value").value)
        weapon["reach"] = trait_ft("reach") or arm_ft + (SQUARE_FT if has_reach else 0)
    if increment:
        weapon["range"] = [increment, most or increment * _PF2E_INCREMENTS]
    return weapon | ({"volley": volley} if (volley := trait_ft("volley")) else {})
