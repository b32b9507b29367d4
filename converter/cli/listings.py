"""`vttgrid rules` and `vttgrid formats`: what there is."""

import click

from converter.cli.terminal import answer, emit

_RULES_EXAMPLE = """\b
Example:
  vttgrid rules genesys > mine.toml
"""
_FORMATS_EXAMPLE = """\b
Example:
  vttgrid formats
"""


@click.command(epilog=_RULES_EXAMPLE)
@click.argument("name", required=False)
def rules(name: str | None) -> None:
    """List the rule sets, or print one's file to copy and change."""
    from converter.rules.listing import rule_file, rule_set_lines

    if name:
        emit(rule_file(name).encode("utf-8"))
    else:
        answer(rule_set_lines())


@click.command(epilog=_FORMATS_EXAMPLE)
def formats() -> None:
    """List the formats that can be read and written."""
    from converter.readers.registry import READERS
    from converter.writers.registry import WRITERS

    answer(["Read (--from):", *(f"  {reader.name:<18} {reader.title}" for reader in READERS)])
    answer(["Written (--to):", *(f"  {one.name:<18} {one.title} ({one.suffixes[0]})" for one in WRITERS)])
