"""The built-in rule sets, as `vttgrid rules` shows them."""

from collections.abc import Iterator

from converter.errors import UsageError, choices
from converter.model.words import same_word
from converter.rules.loading import BUILT_IN, built_in, built_in_text


def rule_set_lines() -> Iterator[str]:
    for name in BUILT_IN:
        rules = built_in(name)
        yield f"{name:<10} {rules.data['title']}: {', '.join(band.name for band in rules.bands)}"
        yield f"{'':<10}   options: {', '.join(rules.options)}"
        yield f"{'':<10}   stats: {', '.join(rules.stats)}"
    yield "`vttgrid rules NAME` prints a rule set's file, with each option's and stat's meaning and default."


def rule_file(name: str) -> str:
    """A rule set's own file, followed by the options that every rule set has."""
    known = same_word(name, BUILT_IN)
    if known is None:
        raise UsageError(f"'{name}' is not a built-in rule set; {choices(name, BUILT_IN)}")
    base = built_in_text("base")
    return f"{built_in_text(known)}\n# Options that every rule set has.\n\n{base[base.index('[options.') :]}"
