"""The names of weapons as people type them, and a rule file's table of weapons."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from converter.errors import choices, nearest
from converter.model.cells import Point
from converter.model.notices import Notice
from converter.model.words import folded

# Words in a weapon's name that never change how far it reaches.
_ADORNMENTS = re.findall(
    r"\w+",
    "a an two pair x magic magical enchanted masterwork mwk silver silvered cold iron steel wooden rusty adamantine "
    "mithral greater major striking returning flaming frost shock keen holy vicious vorpal poisoned",
)


def listed_name(written: str | Mapping[str, Any], table: Iterable[str]) -> str | None:
    """'Long swords' is a longsword, and '+1 flaming Crossbow, light (20 bolts)' a light crossbow."""
    names = {folded(name).replace("-", ""): name for name in table}
    text = folded(written if isinstance(written, str) else written["name"])
    if found := names.get(text.replace("-", "")):
        return found
    for part in (text, re.split(r"\(|-of-", text)[0]):
        words = [word for word in re.findall(r"[^\W\d]+", re.sub("['\u2019]", "", part)) if word not in _ADORNMENTS]
        # Not every game tells a composite bow from a plain one.
        for kept in (words, [word for word in words if word != "composite"]):
            for first in range(len(kept)):
                joined = "".join(kept[first:] + kept[:first])
                singulars = joined, joined.removesuffix("s"), joined.removesuffix("es"), re.sub("ves$", "fe", joined)
                if found := next(filter(None, map(names.get, singulars)), None):
                    return found
    return None


def listed_weapon(name: str, table: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """A table's entry, laid over that of the weapon that it is the `same_as`. Raises ValueError if there is none.

    One with no figures of its own has that weapon's `name`, so that an answer says what it was taken for.
    """
    own = dict(table[name])
    if (written := own.pop("same_as", None)) is None:
        return own
    others = {key: entry for key, entry in table.items() if key != name}
    if (other := listed_name(written, others)) is None:
        raise ValueError(f"'{written}' is not another weapon with figures of its own; {choices(written, others)}")
    weapon = {"name": other} | listed_weapon(other, others)
    return weapon | own | ({"name": name} if own else {})


def unknown_weapon(name: str, at: Point, table: Iterable[str], consequence: str, example: str) -> Notice:
    guess = nearest(name, table, likeness=0.75)
    advice = f"write {guess}, or " if guess else ""
    advice += f"describe it in the notes, like weapons: {example}"
    return Notice("weapon-unknown", f"The weapon '{name}' is not known, so {consequence}; {advice}.", (at,))
