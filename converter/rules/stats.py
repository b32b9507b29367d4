"""A token's stats: checked against the rule sets, and looked up for one of them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from converter.errors import InputError, choices, nearest, shown
from converter.model.notices import Notice
from converter.model.scene import Scene, Token
from converter.model.words import same_word
from converter.rules.loading import BUILT_IN, built_in
from converter.rules.rule_set import RuleSet
from converter.rules.stat_values import stat_value


def with_checked_stats(scene: Scene, rules: RuleSet) -> Scene:
    """The scene with every stat's name and value in its exact form. A wrong one is an error."""
    tokens = tuple(
        token._replace(stats=checked_stats(token, rules)) if token.stats else token for token in scene.tokens
    )
    return replace(scene, tokens=tokens)


def stats_given(token: Token, rules: RuleSet) -> dict[str, Any]:
    """The checked stats that this rule set reads: bare ones, then those nested under its name."""
    given = {name: token.stats[key] for key, name in _bare_names(rules).items() if key in token.stats}
    for rules_name in reversed(rules.lineage):
        nested = token.stats.get(rules_name)
        given |= nested if isinstance(nested, dict) else {}
    return {name: _value(token, name, value, rules) for name, value in given.items() if name in rules.stats}


def unread_stats(scene: Scene, rules: RuleSet) -> Iterator[Notice]:
    """Warn of stats nested under a name that is no rule set's that we can see."""
    for token in scene.tokens:
        for key, value in token.stats.items():
            if isinstance(value, dict) and key not in rules.lineage and key not in BUILT_IN:
                message = f"The stats under '{key}' were not used, since no rule set of that name is in force."
                yield Notice("stats-unused", message, (token.at,))


def _bare_names(rules: RuleSet) -> dict[str, str]:
    """For each key that may stand outside a rule set's name, the stat that it sets."""
    return {stat.get("bare_name", name): name for name, stat in rules.stats.items()}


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
    owner = next((known for known in _rule_sets(rules) if same_word(key, _bare_names(known))), None)
    if owner is None:
        everyone = [name for known in _rule_sets(rules) for name in _bare_names(known)]
        valid = [*filter(None, [nearest(key, everyone)]), *_bare_names(rules)]
        raise _error(token, f"'{key}' is not a stat of any rule set; {choices(key, valid)}")
    bare = same_word(key, _bare_names(owner)) or key
    name = _bare_names(owner)[bare]
    if bare in stats:
        raise _error(token, f"the stat '{bare}' is repeated; keep only one")
    if owner.files and not any(bare in _bare_names(built_in(known)) for known in BUILT_IN):
        # Nested under its rule file's name, a house stat does not stop the board opening under another.
        stats.setdefault(owner.name, {}).setdefault(name, _value(token, name, value, owner))
    else:
        stats[bare] = _value(token, name, value, owner)


def _checked_group(token: Token, key: str, group: Mapping[str, Any], rules: RuleSet) -> tuple[str, dict[str, Any]]:
    own_name = same_word(key, rules.lineage)
    rules_name = own_name or same_word(key, BUILT_IN)
    if rules_name is None:
        return key, dict(group)
    owner = rules if own_name else built_in(rules_name)
    checked = {}
    for written, value in group.items():
        name = same_word(written, owner.stats) or _bare_names(owner).get(same_word(written, _bare_names(owner)) or "")
        if name is None:
            raise _error(token, f"'{written}' is not a stat of {rules_name}; {choices(written, owner.stats)}")
        if value is not None:
            checked[name] = _value(token, name, value, owner)
    return rules_name, checked


def _value(token: Token, name: str, written: Any, owner: RuleSet) -> Any:
    try:
        return stat_value(written, owner.stats[name])
    except ValueError as problem:
        raise _error(token, f"{name} {shown(written)} {problem}") from None


def _error(token: Token, cause: str) -> InputError:
    return InputError(cause, f"stats of '{token.name}'")


def table_entry(written: str, stat: str, rules: RuleSet) -> str | None:
    """A weapon's or a class's name in the rule set's table; None if it is only another game's."""
    if name := same_word(written, rules.data.get(stat, {})):
        return name
    tables = [known.data.get(stat, {}) for known in _rule_sets(rules)]
    if not any(same_word(written, table) for table in tables):
        known = tables[0] or [name for table in tables for name in table]
        raise InputError(f"'{written}' is not among the {stat}; {choices(written, known)}")
    return None
