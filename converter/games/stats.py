"""A token's stats: checked against the rule sets, and looked up for one of them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from converter.errors import InputError, choices, gathering, nearest, raise_all
from converter.files.syntax import place_in
from converter.games import BUILT_IN, built_in, built_in_named
from converter.games.weapons import listed_name
from converter.model.notices import Notice
from converter.model.origin import TypedText
from converter.model.rules import RuleSet, stat_error
from converter.model.scene import Scene, Token
from converter.model.words import folded, same_word

if TYPE_CHECKING:
    from converter.engine.battle import Creature


def with_checked_stats(scene: Scene, rules: RuleSet) -> Scene:
    """The scene with every stat's name and value in its exact form. A wrong one is an error."""
    tokens, typed = list(scene.tokens), scene.origin.typed
    with gathering() as faults:
        for index, token in enumerate(tokens):
            with faults.noted():
                tokens[index] = token._replace(stats=checked_stats(token, rules, partial(_place_of_stat, typed, token)))
    return replace(scene, tokens=tuple(tokens))


def _place_of_stat(typed: TypedText | None, token: Token, keys: tuple[str, ...]) -> str:
    if typed and (path := typed.stats_paths.get(token.id)):
        return place_in(typed.text, (*path, *keys))
    return ""


def unread_stats(scene: Scene, rules: RuleSet) -> Iterator[Notice]:
    """Warn of stats nested under a name that is no rule set's that we can see."""
    for token in scene.tokens:
        for key, value in token.stats.items():
            if isinstance(value, dict) and key not in rules.lineage and key not in BUILT_IN:
                message = f"The stats under '{key}' were not used, since no rule set of that name is in force."
                yield Notice("stats-unused", message, (token.at,))


def _rule_sets(first: RuleSet) -> Iterator[RuleSet]:
    yield first
    yield from map(built_in, BUILT_IN)


def checked_stats(token: Token, rules: RuleSet, place: Callable[[tuple[str, ...]], str] | None) -> dict[str, Any]:
    """One token's stats in their exact form. `place` says where a stat was typed, by its keys."""
    stats: dict[str, Any] = {}
    faults = []
    for keys, value in _each_stat(token.stats):
        try:
            if keys[1:] or (isinstance(value, dict) and folded(keys[0]) != "weapons"):
                rules_name, group = _checked_group(token, keys[0], {keys[1]: value} if keys[1:] else {}, rules)
                stats[rules_name] = stats.get(rules_name, {}) | group
            elif value is not None:
                _add_bare(stats, token, keys[0], value, rules)
        except InputError as error:
            line = place(keys).partition(", ")[0] if place else ""
            faults.append(
                InputError(error.message, f"{line}, {error.place}" if line.startswith("line") else error.place)
            )
    raise_all(faults)
    return stats


def _each_stat(stats: Mapping[str, Any]) -> Iterator[tuple[tuple[str, ...], Any]]:
    """With its key, or with its rule set's name and its key."""
    for key, value in stats.items():
        is_group = value and isinstance(value, dict) and folded(key) != "weapons"
        yield from (((key, name), inner) for name, inner in value.items()) if is_group else [((key,), value)]


def _add_bare(stats: dict[str, Any], token: Token, key: str, value: Any, rules: RuleSet) -> None:
    owner = next((known for known in _rule_sets(rules) if same_word(key, known.bare_names)), None)
    if owner is None:
        everyone = [name for known in _rule_sets(rules) for name in known.bare_names]
        valid = [*filter(None, [nearest(key, everyone)]), *rules.bare_names]
        raise stat_error(token, f"'{key}' is not a stat of any rule set; {choices(key, valid)}")
    bare = same_word(key, owner.bare_names) or key
    name = owner.bare_names[bare]
    if bare in stats:
        raise stat_error(token, f"the stat '{bare}' is repeated; keep only one")
    if owner.files and not any(bare in built_in(known).bare_names for known in BUILT_IN):
        # Nested under its rule file's name, a house stat does not stop the board opening under another.
        stats.setdefault(owner.name, {}).setdefault(name, owner.exact_stat(token, name, value))
    else:
        stats[bare] = owner.exact_stat(token, name, value)


def _checked_group(token: Token, key: str, group: Mapping[str, Any], rules: RuleSet) -> tuple[str, dict[str, Any]]:
    own_name = same_word(key, rules.lineage)
    rules_name = own_name or built_in_named(key)
    if rules_name is None:
        return key, dict(group)
    owner = rules if own_name else built_in(rules_name)
    checked = {}
    for written, value in group.items():
        name = same_word(written, owner.stats) or owner.bare_names.get(same_word(written, owner.bare_names) or "")
        if name is None:
            raise stat_error(token, f"'{written}' is not a stat of {rules_name}; {choices(written, owner.stats)}")
        if value is not None:
            checked[name] = owner.exact_stat(token, name, value)
    return rules_name, checked


def check_equipment(stats: Mapping[str, Any], rules: RuleSet) -> None:
    """Refuse a class that no game has, and a weapon's band that none has."""
    classes = [name for known in _rule_sets(rules) for name in known.data.get("classes", {})]
    for written in stats.get("classes", ()):
        if not listed_name(written, classes):
            name = written if isinstance(written, str) else written["name"]
            raise InputError(f"'{name}' is not among the classes; {choices(name, classes)}")
    bands = [band.name for known in _rule_sets(rules) if "attack" in known.data for band in known.bands]
    for written in stats.get("weapons", ()):
        if isinstance(written, dict) and "band" in written and not same_word(written["band"], bands):
            raise InputError(f"'{written['band']}' is not a range band; {choices(written['band'], bands)}")


def equipment(creature: "Creature", stat: str, rules: RuleSet) -> list[str | None]:
    """For each entry of a list stat, its name in the table of the same name, if that has it."""
    if not (entries := creature.stats.get(stat)):
        return []  # checking would load every game
    try:
        check_equipment({stat: entries}, rules)
    except InputError as error:
        raise stat_error(creature.token, error.message) from None
    return [listed_name(written, rules.data.get(stat, {})) for written in entries]
