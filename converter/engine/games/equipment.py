"""A creature's weapons and classes, looked up in the rule set's tables."""

from converter.engine.battle import Battle
from converter.engine.creatures import Creature
from converter.errors import InputError, choices
from converter.model.notices import Notice
from converter.model.words import same_word
from converter.rules.loading import BUILT_IN, built_in


def names_in_table(creature: Creature, stat: str, battle: Battle) -> list[str]:
    """The entries of a list stat that the table of the same name has, repeats included.

    One that belongs to another game is passed over with a warning; any other is an error.
    """
    table = creature.settings.data.get(stat, {})
    found = []
    for written in creature.stats.get(stat, ()):
        if name := same_word(written, table):
            found.append(name)
        elif any(same_word(written, built_in(other).data.get(stat, {})) for other in BUILT_IN):
            message = f"'{written}' is not among the {stat} of {battle.rules.name}, so it was passed over."
            if (notice := Notice("stats-unused", message, (creature.token.at,))) not in battle.warnings:
                battle.warnings.append(notice)
        else:
            cause = f"'{written}' is not among the {stat} of {battle.rules.name}; {choices(written, table)}"
            raise InputError(cause, f"stats of '{creature.name}'")
    return found
