"""Writes docs/commands.md from the commands' own help: `python -m tests.project.command_page`."""

import inspect

import click

from converter.cli import commands
from converter.cli.flags import flags_of
from converter.options import BoardOptions, ReadOptions
from tests.support import ROOT

PAGE = ROOT / "docs" / "commands.md"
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


def page():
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


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
