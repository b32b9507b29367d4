"""Writes the manual's pages that are made from the code: `python -m tests.project.pages`."""

import inspect
from itertools import groupby

import click

from converter.cli import commands
from converter.cli.flags import flags_of
from converter.model.notices import catalogue
from converter.options import BoardOptions, ReadOptions
from tests.support import ROOT

INTRODUCTION = """# Commands

`vttgrid COMMAND --help` gives the same as this page, which is made from it. Data goes to standard output; the summary,
warnings and progress go to standard error. `python -m converter` is the same as `vttgrid`.

| Exit status | Meaning |
|---|---|
| 0 | Done, with or without warnings |
| 1 | Some input failed |
| 2 | Wrong usage |
| 3 | `check` found a fault in a map |
"""
COMPLETION = """## Shell completion

| Shell | Add to its start-up file |
|---|---|
| bash | `eval "$(_VTTGRID_COMPLETE=bash_source vttgrid)"` |
| zsh | `eval "$(_VTTGRID_COMPLETE=zsh_source vttgrid)"` |
| fish | `_VTTGRID_COMPLETE=fish_source vttgrid \\| source` |
"""
WARNINGS = """# Warnings

Whatever is guessed, dropped or repaired is a warning. It is printed with the summary and kept in the board as
`{code, message, at, count}`: `at` is its first place, in cells, and `also_at` has up to 99 more. Codes never change.
`--strict` makes any warning a failure, and `--quiet` prints none. [Check](check.md) lists its own findings.
"""
SHARED = {"Reading flags": flags_of(ReadOptions, but="image"), "Board flags": flags_of(BoardOptions, but="rules maps")}


def options_of(command):
    return [parameter for parameter in command.params if isinstance(parameter, click.Option)]


def table(options):
    context = click.Context(commands)
    rows = [
        [cell.replace("|", "\\|").replace("  ", " ") for cell in option.get_help_record(context)] for option in options
    ]
    return (
        "\n".join(["| Flag | Meaning |", "|---|---|", *(f"| `{flag}` | {meaning} |" for flag, meaning in rows)]) + "\n"
    )


def commands_page():
    groups = {title: options_of(click.command("shared")(group(lambda: None))) for title, group in SHARED.items()}
    parts = [INTRODUCTION]
    for name, command in commands.commands.items():
        options = options_of(command)
        used = [
            title for title, group in groups.items() if {one.name for one in group} <= {one.name for one in options}
        ]
        own = [one for one in options if all(one.name != other.name for title in used for other in groups[title])]
        usage = " ".join(command.collect_usage_pieces(click.Context(command)))
        examples = [line.strip() for line in command.epilog.splitlines() if line.strip().startswith("vttgrid")]
        parts += [f"## {name}\n", f"`vttgrid {name} {usage}`\n", inspect.cleandoc(command.help) + "\n"]
        parts += ["\n".join(["```", *examples, "```\n"]), *([table(own)] if own else [])]
        links = " and the ".join(f"[{title.lower()}](#{title.lower().replace(' ', '-')})" for title in used)
        parts += [f"It also takes the {links}.\n"] if used else []
    parts += [text for title, group in groups.items() for text in (f"## {title}\n", table(group))]
    return "\n".join([*parts, COMPLETION])


def warnings_page():
    parts = [WARNINGS]
    for topic, entries in groupby(catalogue().items(), key=lambda entry: entry[1].topic):
        rows = (f"| `{code}` | {kind.meaning} | {kind.remedy} |\n" for code, kind in entries)
        parts += [f"## {topic}\n", "".join(["| Code | Meaning | What to do |\n|---|---|---|\n", *rows])]
    return "\n".join(parts)


PAGES = {ROOT / "docs/commands.md": commands_page, ROOT / "docs/warnings.md": warnings_page}

if __name__ == "__main__":
    for path, page in PAGES.items():
        path.write_text(page(), encoding="utf-8", newline="\n")
