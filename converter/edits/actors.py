"""Stats from Foundry's actors, and from what a token changes of its actor."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

from converter.edits import with_stats
from converter.edits.d20_actors import Item, entries, figures_of
from converter.edits.d20_effects import with_effects
from converter.errors import shown
from converter.files.fields import Fields
from converter.games import built_in
from converter.messages import flag
from converter.model.notices import Notice
from converter.model.rules import overlaid, stat_value
from converter.model.scene import Scene, Token
from converter.model.units import number_of
from converter.model.words import encodable, folded, same_word
from converter.sources.actors import actor_named, by_names

Actor = Mapping[str, Any]

# Where each game system keeps a stat under an actor's `system`: the rule set, its stat, and the path.
_STAT_PATHS = (
    ("genesys", "agility", "characteristics.agility"),
    ("genesys", "brawn", "characteristics.brawn"),
    ("fabula", "dexterity", "attributes.dex.base"),
    ("fabula", "insight", "attributes.ins.base"),
    ("fabula", "might", "attributes.mig.base"),
    ("fabula", "willpower", "attributes.wlp.base"),
)
_UNSET_AT_0 = {stat for _, stat, _ in _STAT_PATHS}
# How the names of the skills for each kind of attack start. The best one counts.
_SKILLS = {"melee": ("melee", "brawl", "lightsaber"), "ranged": ("ranged",)}
_NOT_CREATURES = ("vehicle", "hazard", "loot", "party", "group")
_ID_IN_UUID = re.compile(r"Actor\.(\w{16})$")


def with_actor_stats(scene: Scene, exported: Sequence[Actor] = ()) -> Scene:
    """Give tokens their actors' stats. `exported` actors are matched by id, and failing that by name."""
    records = _token_records(scene)
    if not records and not exported:
        return scene
    by_id = {_id_of(actor): actor for actor in exported if _id_of(actor)}
    by_name = by_names([dict(actor) for actor in exported if actor.get("type") not in _NOT_CREATURES])
    warnings: list[Notice] = []
    tokens, any_exported_used = [], False
    for token in scene.tokens:
        record = records.get(token.id, Fields(None))
        actor_id = record["actorId"].text()
        actor = by_id.get(actor_id) or actor_named(token.name, by_name)
        any_exported_used |= actor is not None
        base = Fields(actor or scene.origin.actors.get(actor_id))
        stats = {} if base.within("type").value in _NOT_CREATURES else _stats(token, base, record, warnings)
        tokens.append(with_stats(token, stats) if stats else token)
    if exported and not any_exported_used:
        warnings.append(
            Notice("actors-unmatched", "No token has the id or the name of any actor that " + flag("actors") + " gave.")
        )
    return replace(scene, tokens=tuple(tokens)).warned(*warnings)


def _token_records(scene: Scene) -> dict[str, Fields]:
    if not (scene.tokens and scene.origin.foundry):
        return {}
    from converter.readers.foundry import token_records

    return dict(token_records(Fields(scene.origin.foundry)))


def _id_of(actor: Actor) -> str:
    """An export has no `_id`, but says which actor it was made from."""
    fields = Fields(actor)
    source = fields.within("_stats", "exportSource", "uuid") or fields.within("flags", "core", "sourceId")
    match = _ID_IN_UUID.search(str(source.value))
    return str(actor.get("_id") or (match[1] if match else ""))


def _system(document: Fields) -> dict[str, Any]:
    system = (document.within("system") or document.within("data")).value  # `data` up to version 9
    return system if isinstance(system, dict) else {}


def _stats(token: Token, actor: Fields, record: Fields, warnings: list[Notice]) -> dict[str, Any]:
    system, items, effects = _as_the_token_has_it(actor, record)
    carried, stats = list(items.values()), dict[str, Any]()
    figures, uncounted = with_effects(figures_of(system, carried), system, carried, effects)
    for name in uncounted:
        message = f"The speed of '{token.name}' leaves out {shown(encodable(name))}, which could not be worked out."
        warnings.append(Notice("actor-stat-unusable", message, (token.at,)))

    def usable(rules_name: str, stat: str, values: Iterable[Any]) -> Iterator[Any]:
        for value in values:
            try:
                if stat not in _UNSET_AT_0 or number_of(value):
                    yield stat_value(value, built_in(rules_name).stats[stat])
            except ValueError as problem:
                message = f"The {stat} of the actor of '{token.name}' {problem}, so it was not used."
                warnings.append(Notice("actor-stat-unusable", message, (token.at,)))

    has_own_sight = bool(record) and "darkvision" in token.stats  # its range in Foundry, which comes first
    seen = {"darkvision": figures.darkvision} if figures.darkvision and not has_own_sight else {}
    of_d20 = (("dnd5e", stat, [value]) for stat, value in (figures.movement(token.elevation > 0) | seen).items())
    for rules_name, stat, values in (*_stored_stats(system, items), *of_d20):
        if found := list(usable(rules_name, stat, values)):
            stats[built_in(rules_name).stats[stat].get("bare_name", stat)] = max(found)
    # A delta lists only the items that were changed, so without its actor it may lack the very weapon that reaches.
    if actor or not (record["actorId"] and record["delta"]):
        weapons = usable("dnd5e", "weapons", ([weapon] for weapon in figures.weapons))
        if distinct := {str(weapon): weapon for some in weapons for weapon in some}:
            stats["actor_weapons"] = list(distinct.values())
    return stats | _fabula_weapons(system, items)


def _as_the_token_has_it(actor: Fields, record: Fields) -> tuple[Fields, dict[str, Item], list[Fields]]:
    """The actor's `system`, its items by id and its effects, under the changes of a token that is not linked."""
    changes = Fields(None) if record["actorLink"].flag() else record["delta"] or record["actorData"]

    def merged(part: str) -> dict[str, Fields]:
        own, changed = _by_id(actor.within(part)), _by_id(changes.within(part))
        if not record["delta"] and isinstance(changes.within(part).value, list):
            own = {key: one for key, one in own.items() if key in changed}  # up to version 10 it lists them all
        own |= {key: overlaid(own.get(key, {}), one) for key, one in changed.items()}
        return {key: Fields(one) for key, one in own.items() if not one.get("_tombstone")}

    items = {key: _item(fields) for key, fields in merged("items").items()}
    return Fields(overlaid(_system(actor), _system(changes))), items, list(merged("effects").values())


def _item(item: Fields) -> Item:
    name = encodable(str(item["name"].value or "weapon"))
    return Item(name, str(item["type"].value), item["system"], entries(item["effects"]))


def _by_id(listing: Fields) -> dict[str, dict[str, Any]]:
    items = [item for item in listing if isinstance(item.value, dict)] if isinstance(listing.value, list) else []
    return {str(item["_id"].value or id(item.value)): item.value | {"system": _system(item)} for item in items}


def _stored_stats(system: Fields, items: Mapping[str, Item]) -> Iterator[tuple[str, str, list[Any]]]:
    """Each stat's rule set and name, with the values that could give it."""
    for rules_name, stat, path in _STAT_PATHS:
        if field := reduce(_in_any_case, path.split("."), system):
            yield rules_name, stat, [(field.within("value") or field).value]
    # Genesys keeps skills as items, and Star Wars FFG as a table.
    skills, table = {item.name: item.system for item in items.values() if item.kind == "skill"}, system["skills"]
    skills |= {name: table[name] for name in table.names() if table[name].within("rank")}
    ranks = {folded(name): rank.value for name, skill in skills.items() if (rank := skill.within("rank"))}
    for stat, names in _SKILLS.items():
        yield "genesys", stat, [rank for name, rank in ranks.items() if name.startswith(names)]


def _in_any_case(group: Fields, key: str) -> Fields:
    return group.within(same_word(key, group.names()) or key)


def _fabula_weapons(system: Fields, items: Mapping[str, Item]) -> dict[str, list[str]]:
    """Their categories: those in hand, where the actor says, or else all that it has."""
    categories = {key: item.system.within("category", "value").value for key, item in items.items()}
    weapons = {key: name for key, name in categories.items() if str(name) in built_in("fabula").data["weapons"]}
    hands = [system.within("equipped", hand).value for hand in ("mainHand", "offHand")]
    in_hand = [key for key in weapons if key in hands or items[key].system.within("isEquipped", "value").value]
    return {"weapons": [weapons[key] for key in in_hand or weapons]} if weapons else {}
