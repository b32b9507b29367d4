"""Stats from Foundry's actors, and from what a token changes of its actor."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

from converter.edits import with_stats
from converter.files.fields import Fields
from converter.games import built_in
from converter.model.notices import Notice
from converter.model.rules import stat_value
from converter.model.scene import Scene, Token
from converter.model.units import number_of
from converter.model.words import folded, same_word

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
# How the names of the skills for each kind of attack start. The best one counts.
_SKILLS = {"melee": ("melee", "brawl", "lightsaber"), "ranged": ("ranged",)}
_ID_IN_UUID = re.compile(r"Actor\.(\w{16})$")


def with_actor_stats(scene: Scene, exported: Sequence[Actor] = ()) -> Scene:
    """Give tokens their actors' stats. `exported` actors are matched by id, and failing that by name."""
    records = _token_records(scene)
    if not records and not exported:
        return scene
    by_id = {_id_of(actor): actor for actor in exported if _id_of(actor)}
    by_name = {folded(str(actor.get("name"))): actor for actor in exported if not _is(Fields(actor), "vehicle")}
    warnings: list[Notice] = []
    tokens, any_exported_used = [], False
    for token in scene.tokens:
        record = records.get(token.id, Fields(None))
        actor_id = record["actorId"].text()
        actor = by_id.get(actor_id) or by_name.get(folded(token.name))
        any_exported_used |= actor is not None
        layers = [Fields(actor or scene.origin.actors.get(actor_id))]
        if not record["actorLink"].flag():
            layers.append(record["delta"] or record["actorData"])
        stats = {} if _is(layers[0], "vehicle") else dict(_stats(token, layers, warnings)) | _weapons(layers)
        tokens.append(with_stats(token, stats) if stats else token)
    if exported and not any_exported_used:
        warnings.append(Notice("actors-unmatched", "No token has the id or the name of any actor that --actors gave."))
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


def _system(document: Fields) -> Fields:
    return document.within("system") or document.within("data")  # `data` up to version 9


def _stats(token: Token, layers: Sequence[Fields], warnings: list[Notice]) -> Iterator[tuple[str, Any]]:
    for rules_name, stat, values in _stored_stats(layers):
        try:
            if usable := [value for value in values if stat in _SKILLS or number_of(value)]:
                yield stat, max(stat_value(value, built_in(rules_name).stats[stat]) for value in usable)
        except ValueError as problem:
            message = f"The {stat} of the actor of '{token.name}' {problem}, so it was not used."
            warnings.append(Notice("actor-stat-unusable", message, (token.at,)))


def _stored_stats(layers: Sequence[Fields]) -> Iterator[tuple[str, str, list[Any]]]:
    """Each stat's rule set and name, with the values that could give it. Any but a skill is unset at 0."""
    for rules_name, stat, path in _STAT_PATHS:
        found = (reduce(_in_any_case, path.split("."), _system(layer)) for layer in reversed(layers))
        yield rules_name, stat, [(field.within("value") or field).value for field in found if field][:1]
    # Genesys keeps skills as items, and Star Wars FFG as a table.
    skills = {str(item.within("name").value): _system(item) for item in _items(layers).values() if _is(item, "skill")}
    for table in (_system(layer).within("skills") for layer in layers):
        skills |= {name: table[name] for name in table.names() if table[name].within("rank")}
    ranks = {folded(name): rank.value for name, skill in skills.items() if (rank := skill.within("rank"))}
    for stat, names in _SKILLS.items():
        yield "genesys", stat, [rank for name, rank in ranks.items() if name.startswith(names)]


def _in_any_case(group: Fields, key: str) -> Fields:
    return group.within(same_word(key, group.names()) or key)


def _is(document: Fields, kind: str) -> bool:
    return bool(document.within("type").value == kind)


def _items(layers: Sequence[Fields]) -> dict[str, Fields]:
    items: dict[str, Fields] = {}
    for listing in (layer.within("items") for layer in layers):
        for item in listing if isinstance(listing.value, list) else ():
            items[str(item.within("_id").value or len(items))] = item
    return items


def _weapons(layers: Sequence[Fields]) -> dict[str, list[str]]:
    """Fabula Ultima's weapon categories: those in hand, where the actor says, or else all that it has."""
    items = _items(layers)
    categories = {key: _system(item).within("category", "value").value for key, item in items.items()}
    weapons = {key: name for key, name in categories.items() if str(name) in built_in("fabula").data["weapons"]}
    hands = [_system(layer).within("equipped", hand).value for layer in layers for hand in ("mainHand", "offHand")]
    in_hand = [key for key in weapons if key in hands or _system(items[key]).within("isEquipped", "value").value]
    return {"weapons": [weapons[key] for key in in_hand or weapons]} if weapons else {}
