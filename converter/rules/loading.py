"""Finding a rule file, and merging it with those that it extends."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from converter.errors import InputError, UsageError, blame, choices
from converter.files.document import Document
from converter.files.typed import read_typed
from converter.model.words import same_word
from converter.rules.rule_set import RuleSet, overlaid

BUILT_IN = ("genesys", "13th-age", "fabula", "cyno", "dnd5e", "pf1e", "pf2e")
DEFAULT_RULES = "genesys"

_FOLDER = Path(__file__).parent / "builtin"
_LONGEST_CHAIN = 10


def built_in_text(name: str) -> str:
    """A built-in rule file as it is written, comments and all."""
    return (_FOLDER / f"{name}.toml").read_text(encoding="utf-8")


@cache
def built_in(name: str) -> RuleSet:
    """A built-in rule set with its default options. The tests hold these files to the schema."""
    return RuleSet(overlaid(_base(), tomllib.loads(built_in_text(name))), (name,))


def load_rules(name_or_file: str | Path = DEFAULT_RULES, options: Mapping[str, Any] | None = None) -> RuleSet:
    """A built-in rule set or a rule file, with some of its options changed."""
    if isinstance(name_or_file, str) and (name := same_word(name_or_file, BUILT_IN)):
        return built_in(name).with_options(options or {})
    file = Path(name_or_file)
    if not file.suffix and not file.is_file():
        raise UsageError(f"'{file}' is not a rule set or a rule file; {choices(str(file), BUILT_IN)}")
    return rules_in(Document.at(file)).with_options(options or {})


def rules_in(document: Document, depth: int = 0) -> RuleSet:
    """The rule set that a rule file describes."""
    with blame(document.label):
        data = read_typed(document, "rules", "rule file")
        parent = _parent(data.pop("extends"), document, depth) if "extends" in data else None
        name = data.setdefault("name", document.stem)
        data.setdefault("title", name)
        inherited = parent.data if parent else _base()
        data["options"] = _options_in_full(data.get("options", {}), inherited["options"])
        merged = overlaid(inherited, data)
        # A changed copy of a built-in file still reads the stats that are nested under the original's name.
        lineage = (name, *(parent.lineage if parent else ()), *filter(None, [merged.get("stats_of")]))
        rules = RuleSet(merged, tuple(dict.fromkeys(lineage)), (*(parent.files if parent else ()), document.file))
        rules.check(band_order=[band.name for band in parent.bands] if parent else list(data.get("bands", ())))
        return rules


def _parent(reference: str, document: Document, depth: int) -> RuleSet:
    if name := same_word(reference, BUILT_IN):
        return built_in(name)
    beside = document.file.parent / reference if document.file and Path(reference).name == reference else None
    if beside is None or not beside.suffix or not beside.is_file():
        cause = f"'{reference}' is not a built-in rule set or a file beside this one; {choices(reference, BUILT_IN)}"
        raise InputError(cause, "extends")
    if depth >= _LONGEST_CHAIN:
        raise InputError("the files extend each other in a circle; end it at a built-in rule set", "extends")
    return rules_in(Document.at(beside), depth + 1)


def _options_in_full(written: Mapping[str, Any], inherited: Mapping[str, Any]) -> dict[str, Any]:
    """`name = value` is short for changing the default of an inherited option."""
    options = {}
    for key, entry in written.items():
        name = same_word(key, inherited)
        if name is None and not (isinstance(entry, dict) and "default" in entry):
            raise InputError(f"'{key}' is not an option; {choices(key, inherited)}", f"options.{key}")
        options[name or key] = entry if isinstance(entry, dict) else {"default": entry}
    return options


@cache
def _base() -> dict[str, Any]:
    return tomllib.loads(built_in_text("base"))
