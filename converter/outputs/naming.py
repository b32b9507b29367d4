"""Names for a batch's outputs and a building's floors that are safe and distinct."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar
from unicodedata import normalize

from converter.sources.found import BEFORE_FLOOR, Found

Owner = TypeVar("Owner")

_MOST_NAME_BYTES = 120  # leaves room for a suffix, and for a few folders within Windows' 260 characters
_MOST_FLOOR_BYTES = 50


def output_names(
    scenes: Sequence[Found], reserved: Iterable[str] = (), kept: Mapping[Found, str] = {}, for_players: bool = False
) -> dict[Found, str]:
    """Each scene's path in an output folder, without a suffix, in the layout of the folders that it was found in.

    Names are told apart without their suffix and in any letter case, so files named after an output, such as
    its picture, cannot clash either. No scene gets a `reserved` name, and some have `kept` theirs from before.
    """
    return _distinct({scene: own_name(scene, for_players) for scene in scenes}, reserved, kept)


def floor_stems(stem: str, floors: Iterable[str], taken: Iterable[str]) -> dict[str, str]:
    """For the files of a building's other floors, beside the one that has this stem."""
    wanted = {floor: stem + BEFORE_FLOOR + safe_name(floor or "floor", _MOST_FLOOR_BYTES) for floor in floors}
    return _distinct(wanted, taken, {})


def floor_like(names: Iterable[str]) -> dict[str, list[str]]:
    """The stems that a floor's file could have too, such as 'Inn - Cellar', by the key of that building's name."""
    found = defaultdict(list)
    for name in names:
        parts = name.split(BEFORE_FLOOR)
        for count in range(1, len(parts)):
            if "/" not in "".join(parts[count:]):
                found[name_key(BEFORE_FLOOR.join(parts[:count]))].append(name.rpartition("/")[2])
    return found


def _distinct(wanted: Mapping[Owner, str], reserved: Iterable[str], kept: Mapping[Owner, str]) -> dict[Owner, str]:
    spoken_for = set(map(name_key, wanted.values()))
    taken, last_numbers = set(map(name_key, (*reserved, *kept.values()))), Counter[str]()
    names = {}
    for owner, own in wanted.items():
        name, own_key = kept.get(owner, own), name_key(own)
        # A scene that is really called 'Cave-2' keeps that name, so a second 'Cave' skips it.
        while owner not in kept and ((key := name_key(name)) in taken or (name != own and key in spoken_for)):
            last_numbers[own_key] += 1
            name = f"{own}-{last_numbers[own_key] + 1}"
        taken.add(name_key(name))
        names[owner] = name
    return names


def own_name(scene: Found, for_players: bool = False) -> str:
    """Its path in an output folder, without a suffix, if no other scene has that too."""
    return "/".join(map(safe_name, (*scene.folders, (for_players and scene.players_name) or scene.stem)))


def name_key(name: str) -> str:
    """The same for names that some disk takes for the same."""
    return normalize("NFC", name).casefold()


def safe_name(name: str, most_bytes: int = _MOST_NAME_BYTES) -> str:
    """A name that every system allows, that is not hidden, and that leads to no other folder."""
    from pathvalidate import sanitize_filename

    spaced = " ".join(normalize("NFC", name).split())
    printable = "".join(filter(str.isprintable, spaced))
    short = printable.encode("utf-8")[:most_bytes].decode("utf-8", "ignore").strip(". ")
    # Windows reserves CON and its like whatever follows the first dot.
    first, dot, rest = short.partition(".")
    tamed = sanitize_filename(first, "_", "universal", additional_reserved_names=("CONIN$", "CONOUT$")) + dot + rest
    return str(sanitize_filename(tamed, "_", "universal")).strip(". ") or "scene"
