"""A token's stats: checked against the rule sets, and looked up for one of them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from converter.errors import InputError, choices, nearest
from converter.games import BUILT_IN, built_in
from converter.model.notices import Notice
from converter.model.rules import RuleSet, stat_error
from converter.model.scene import Scene, Token
from converter.model.words import same_word

if TYPE_CHECKING:
    from converter.engine.battle import Creature


def with_checked_stats(scene: Scene, rules: RuleSet) -> Scene:
    """The scene with every stat's name and value in its exact form. A wrong one is an error."""
    tokens = tuple(
        token._replace(stats=checked_stats(token, rules)) if token.stats else token for token in scene.tokens
    )
    return replace(scene, tokens=tokens)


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


def checked_stats(token: Token, rules: RuleSet) -> dict[str, Any]:
    """One token's stats in their exact form."""
    stats: dict[str, Any] = {}
    for key, value in token.stats.items():
        if isinstance(value, dict):
            rules_name, group = _checked_group(token, key, value, rules)
            stats[rules_name] = stats.get(rules_name, {}) | group
        elif value is not None:
            _add_bare(stats, token, key, value, rules)
    return stats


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
    rules_name = own_name or same_word(key, BUILT_IN)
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


def table_entry(written: str, stat: str, rules: RuleSet) -> str | None:
    """A weapon's or a class's name in the rule set's table; None if it is only another game's."""
    if name := same_word(written, rules.data.get(stat, {})):
        return name
    tables = [known.data.get(stat, {}) for known in _rule_sets(rules)]
    if not any(same_word(written, table) for table in tables):
        known = tables[0] or [name for table in tables for name in table]
        raise InputError(f"'{written}' is not among the {stat}; {choices(written, known)}")
    return None


def equipment(creature: "Creature", stat: str, rules: RuleSet) -> list[str]:
    """The entries of a list stat that the table of the same name has, repeats included."""
    try:
        return list(filter(None, (table_entry(written, stat, rules) for written in creature.stats.get(stat, ()))))
    except InputError as error:
        raise stat_error(creature.token, error.cause) from None


def unused_equipment(creatures: Iterable["Creature"], stats: Sequence[str], rules: RuleSet) -> list[Notice]:
    """A warning for each entry that is only another game's."""
    unused = (
        (f"'{written}' is not among the {stat} of {rules.name}, so it was passed over.", (creature.token.at,))
        for creature in creatures
        for stat in stats
        for written in creature.stats.get(stat, ())
        if not same_word(written, rules.data.get(stat, {}))
    )
    return [Notice("stats-unused", *one) for one in dict.fromkeys(unused)]
