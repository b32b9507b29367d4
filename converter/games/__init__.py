"""Games: each is NAME.toml here, with NAME.py beside it for what data cannot say. This module loads them."""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from converter.errors import Faults, InputError, UsageError, blame, choices, gathering, shown
from converter.files.document import Document
from converter.files.syntax import KeyPath
from converter.files.typed import TypedFile, read_typed
from converter.games.weapons import listed_weapon
from converter.model.rules import RuleSet, overlaid, weapon_range_ft
from converter.model.words import count_of, same_word
from converter.options import DEFAULT_RULES, AnyPath, file_path

if TYPE_CHECKING:
    from converter.engine.battle import Battle
    from converter.engine.game import Game


_FOLDER = Path(__file__).parent
_LONGEST_CHAIN = 10

# The default comes first, in listings and in claiming a bare stat.
BUILT_IN = (DEFAULT_RULES, *sorted({file.stem for file in _FOLDER.glob("*.toml")} - {"base", DEFAULT_RULES}))


# Patterns for what people call the games, without spaces, hyphens, apostrophes and &.
_SPELLINGS = {
    "13th-age": "(13(th)?|thirteenth)(age)?|13a|archmage",
    "cyno": "cynos?(roleplay|rpg?)?",
    "dnd5e": "(d(n|and)?d|dungeons(n|and)?dragons)?((5(th)?|fifth)(e|ed|edition)?)?",
    "fabula": "fabulaultima|fu|projectfu",
    "pf1e": "(pf|pathfinder)(1(st)?|first)(e|ed|edition)?",
    "pf2e": "(pf|pathfinder)(2(nd)?|second)(e|ed|edition)?",
}


def built_in_named(written: str) -> str | None:
    """'5e', 'D&D 5' and 'DnD5e' are all dnd5e."""
    if name := same_word(written, BUILT_IN):
        return name
    letters = re.sub(r"[\s_&'\u2019-]", "", written.casefold())
    return next((name for name, pattern in _SPELLINGS.items() if letters and re.fullmatch(pattern, letters)), None)


def _rule_choices(written: str) -> str:
    is_pathfinder = same_word(written, ["pf", "pathfinder"])
    return "say which edition: pf1e or pf2e" if is_pathfinder else choices(written, BUILT_IN)


def built_in_text(name: str) -> str:
    """A built-in rule file as it is written, comments and all."""
    return (_FOLDER / f"{name}.toml").read_text(encoding="utf-8")


@cache
def built_in(name: str) -> RuleSet:
    """A built-in rule set with its default options. The tests hold these files to the schema."""
    return RuleSet(overlaid(_base(), tomllib.loads(built_in_text(name))), (name,))


def load_rules(name_or_file: AnyPath | None = None, options: Mapping[str, Any] | None = None) -> RuleSet:
    """A built-in rule set or a rule file, with some of its options changed."""
    name_or_file = DEFAULT_RULES if name_or_file is None else name_or_file
    if isinstance(name_or_file, str) and (name := built_in_named(name_or_file)):
        return built_in(name).with_options(options or {})
    file = file_path(name_or_file)
    if not file.suffix and not file.is_file():
        raise UsageError(f"'{file}' is not a rule set or a rule file; {_rule_choices(str(file))}")
    return rules_in(Document.at(file)).with_options(options or {})


def belong_to_another_game(options: Mapping[str, Any]) -> bool:
    """Whether a built-in rule set has them all, though the default has not."""
    having = (name for name in BUILT_IN if all(map(built_in(name).option_named, options)))
    return next(having, DEFAULT_RULES) != DEFAULT_RULES


def rules_in(document: Document, depth: int = 0) -> RuleSet:
    """The rule set that a rule file describes."""
    with blame(document.label), gathering() as faults:
        typed = read_typed(document, "rules", "rule file")
        faults += typed.faults
        data = typed.data
        extends = data.pop("extends", None)
        parent = (
            None if extends is None else rules_beside(extends, document, partial(typed.error, path=("extends",)), depth)
        )
        if "game" in data:
            with faults.noted():
                data["game"] = _known_game(data["game"], typed)
        name = data.setdefault("name", document.stem)
        data.setdefault("title", name)
        inherited = parent.data if parent else _base()
        data["options"] = _options_in_full(typed, inherited["options"], faults)
        merged = _merged(inherited, data, typed, faults)
        # A changed copy of a built-in file still reads the stats that are nested under the original's name.
        lineage = (name, *(parent.lineage if parent else ()), *filter(None, [merged.get("stats_of")]))
        rules = RuleSet(merged, tuple(dict.fromkeys(lineage)), (*(parent.files if parent else ()), document.file))
        faults += (typed.error(cause, path) for path, cause in rules.faults_of_parts())
        if not faults:  # or they would show up again as a missing band
            order = [band.name for band in parent.bands] if parent else list(data.get("bands", ()))
            faults += (typed.error(cause, ("bands",)) for cause in rules.faults_of_bands(order))
        return rules


def game_for(battle: "Battle") -> "Game":
    return games_for([battle])[battle.scene.floor]


def games_for(battles: Sequence["Battle"]) -> dict[str, "Game"]:
    """For each floor, the `GAME` of the module that the rule file's `game` names, or else the engine alone."""
    from converter.engine.game import Game

    name = battles[0].rules.data.get("game")
    kind: type[Game] = import_module(f"{__name__}.{name.replace('-', '_')}").GAME if name else Game
    return kind.of_floors(battles)


def _known_game(written: str, typed: TypedFile) -> str:
    known = [built_in(name).data["game"] for name in BUILT_IN if "game" in built_in(name).data]
    if (game := same_word(written, known)) is None:
        raise typed.error(f"'{written}' is not allowed; {choices(written, known)}", ("game",))
    return game


def rules_beside(reference: str, document: Document, error: Callable[[str], InputError], depth: int = 0) -> RuleSet:
    """The rule set that a document names: a built-in one, or a file in the same folder. `error` says where."""
    if name := built_in_named(reference):
        return built_in(name)
    beside = document.file.parent / reference if document.file and Path(reference).name == reference else None
    if beside is None or not beside.suffix or not beside.is_file():
        cause = f"'{reference}' is not a built-in rule set or a file beside this one; {_rule_choices(reference)}"
        raise error(cause)
    if depth >= _LONGEST_CHAIN:
        raise error("the files extend each other in a circle; end it at a built-in rule set")
    return rules_in(Document.at(beside), depth + 1)


def _merged(inherited: Mapping[str, Any], data: dict[str, Any], typed: TypedFile, faults: Faults) -> dict[str, Any]:
    """The file's settings over those that it inherits, with its weapons and its doors in full."""
    groups: dict[KeyPath, dict[str, Any]] = {(): data}
    for kind in ("options", "stats"):
        for name, entry in data.get(kind, {}).items():
            groups |= {(kind, name, "when", value): settings for value, settings in entry.get("when", {}).items()}
    for path, settings in groups.items():
        beneath = overlaid(inherited, data) if path else inherited
        if (doors := settings.get("doors")) and not doors.get("called"):
            doors["called"] = _door_price_words(beneath["doors"], doors)
        if "weapons" in settings:
            is_d20 = data.get("game", inherited.get("game")) == "d20"
            for name, cause in _tidy_weapons(settings, beneath.get("weapons", {}), is_d20):
                faults.append(typed.error(cause, (*path, "weapons", name)))
    return overlaid(inherited, data)


def _door_price_words(inherited: Mapping[str, Any], changes: Mapping[str, Any]) -> str:
    """For a rule that changes the price and does not say what it is called."""
    doors = {**inherited, **changes}
    if doors == inherited or (doors["free_each_turn"] and inherited["free_each_turn"]):
        return str(inherited["called"])
    if doors["free_each_turn"]:
        return "a free action"
    return count_of(doors["moves"], "move") if doors["moves"] else "nothing"


def _tidy_weapons(settings: dict[str, Any], inherited: Mapping[str, Any], is_d20: bool) -> list[tuple[str, str]]:
    """Give each its inherited spelling and its range as a list. Returns each faulty one's name, with the cause."""
    written, faults = settings["weapons"], []
    names = {key: same_word(key, inherited) or key for key in written}
    settings["weapons"] = {names[key]: entry for key, entry in written.items()}
    for key, entry in written.items():
        try:
            entry |= {"range": weapon_range_ft(entry["range"])} if "range" in entry else {}
        except ValueError as problem:
            faults.append((key, f"the range {shown(entry['range'])} {problem}; write it like [80, 320]"))
    table = overlaid(inherited, settings["weapons"])
    for key in written if is_d20 else ():
        try:
            weapon = listed_weapon(names[key], table)
        except ValueError as problem:
            faults.append((key, str(problem)))
        else:
            if weapon.get("kind") == "ranged" and "range" not in weapon:
                faults.append((key, "a ranged weapon needs a `range`, like [80, 320]"))
    return faults


def _options_in_full(typed: TypedFile, inherited: Mapping[str, Any], faults: Faults) -> dict[str, Any]:
    """`name = value` is short for changing the default of an inherited option."""
    options = {}
    for key, entry in typed.data.get("options", {}).items():
        name = same_word(key, inherited)
        if name is None and not (isinstance(entry, dict) and "default" in entry):
            faults.append(typed.error(f"'{key}' is not an option; {choices(key, inherited)}", ("options", key)))
        else:
            options[name or key] = entry if isinstance(entry, dict) else {"default": entry}
    return options


@cache
def _base() -> dict[str, Any]:
    return tomllib.loads(built_in_text("base"))


def rule_set_lines() -> Iterator[str]:
    for name in BUILT_IN:
        rules = built_in(name)
        yield f"{name:<10} {rules.data['title']}: {', '.join(band.name for band in rules.bands)}"
        yield f"{'':<10}   options: {', '.join(rules.options)}"
        yield f"{'':<10}   stats: {', '.join(rules.stats)}"
    yield "`vttgrid rules NAME` prints a rule set's file, with each option's and stat's meaning and default."


def rule_file(name: str) -> str:
    """A rule set's own file, followed by the options and stats that every rule set has."""
    known = built_in_named(name)
    if known is None:
        raise UsageError(f"'{name}' is not a built-in rule set; {_rule_choices(name)}")
    base = built_in_text("base")
    return f"{built_in_text(known)}\n# Options and stats that every rule set has.\n\n{base[base.index('[options.') :]}"
