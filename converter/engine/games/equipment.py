"""A creature's weapons and classes, looked up in the rule set's tables."""

from converter.engine.battle import Battle
from converter.engine.creatures import Creature
from converter.errors import InputError
from converter.model.notices import Notice
from converter.rules.stats import table_entry


def names_in_table(creature: Creature, stat: str, battle: Battle) -> list[str]:
    """The entries of a list stat that the table of the same name has, repeats included.

    One that belongs to another game is passed over with a warning; any other is an error.
    """
    found = []
    for written in creature.stats.get(stat, ()):
        try:
            name = table_entry(written, stat, battle.rules)
        except InputError as error:
            raise InputError(error.cause, f"stats of '{creature.name}'") from None
        message = f"'{written}' is not among the {stat} of {battle.rules.name}, so it was passed over."
        if name:
            found.append(name)
        elif (notice := Notice("stats-unused", message, (creature.token.at,))) not in battle.warnings:
            battle.warnings.append(notice)
    return found
