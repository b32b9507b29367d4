"""Writes the manual's page and the schema that are made from the code: `python -m tests.project.pages`."""

import inspect
import re

import click

from converter.cli import commands
from converter.files.json_layout import laid_out
from converter.options import choices_of
from converter.project.file import OPTIONS
from converter.writers import WRITERS
from tests.support import ROOT

COMMANDS_PAGE = """# Commands

`vttgrid COMMAND --help` says which of these flags a command takes, with examples. Data goes to standard output, and the rest to standard error.
The exit status is 0 when done, 1 if some input failed, 2 for wrong usage, and 3 if `check` found a fault.

{commands}
Whatever is guessed, dropped or repaired is a **warning**, which says what to do. Its code never changes, and [the catalogue](../converter/model/warnings.toml) explains each.

## Flags

{flags}
For completion, put `eval "$(_VTTGRID_COMPLETE=bash_source vttgrid)"` in bash's start-up file; zsh and fish have `zsh_source` and `fish_source`.
"""  # noqa: E501


def table(headings, rows):
    lines = [" | ".join(cell.replace("|", "\\|").replace("  ", " ") for cell in row) for row in (headings, *rows)]
    return "".join([f"| {lines[0]} |\n|---|---|\n", *(f"| {line} |\n" for line in lines[1:])])


def commands_page():
    usages, flags = [], {}
    for name, command in commands.commands.items():
        context = click.Context(command)
        arguments = command.collect_usage_pieces(context)[1:]
        usages.append((f"`{' '.join([name, *arguments])}`", inspect.cleandoc(command.help).partition("\n")[0]))
        for option in command.params:
            if isinstance(option, click.Option):
                flag, meaning = option.get_help_record(context)
                flags.setdefault(option.opts[-1], (f"`{flag}`", meaning))
    return COMMANDS_PAGE.format(
        commands=table(("`vttgrid`", "Does"), usages), flags=table(("Flag", "Meaning"), flags.values())
    )


TEXT, SWITCH = {"type": "string", "minLength": 1}, {"type": "boolean"}


def one_or_many(schema):
    return {"anyOf": [schema, {"type": "array", "items": schema}]}


# What a key needs beyond its flag's help, which has the flag's form beside it.
IN_A_PROJECT = {
    "option": "Write it like {heights = false}. Options add up until another `rules` is named.",
    "token": "Write it like Ash@F7 or Ash@F7:friendly. Those at the top, of an output and of a scene add up.",
    "actors": "An actor's Export Data file, a folder of them, or a pack.",
    "gap": "It is in cells.",
    "reveal": "At the top or under a scene, it holds only for the players' outputs.",
    "maps": "Give their names, or none.",
    "from": "One that `vttgrid formats` lists.",
    "size": "Write it like 30x20.",
    "crop": "Write it like A1:M20, or tokens.",
    "cell-px": "It is in pixels.",
}


def schemas_of(key, option):
    """For an option's key, and for its `no-` key if it has one."""
    about, words = option.metadata, list(choices_of(option).values())
    if words:
        shape = {"type": "integer", "enum": words} if isinstance(words[0], int) else {"enum": words}
    elif key == "option":
        shape = {"anyOf": [{"type": "object"}, *one_or_many(TEXT)["anyOf"]]}
    elif key == "size":
        shape = {"anyOf": [TEXT, {"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 2}]}
    elif key == "notes":
        shape = {"type": ["string", "boolean"]}
    elif about.get("many") or key == "layers":
        shape = one_or_many(TEXT)
    else:
        kinds = {
            bool: SWITCH,
            bool | None: SWITCH,
            float: {"type": "number"},
            int | None: {"type": "integer", "x-unit": "px"},
        }
        shape = kinds.get(option.type, TEXT)
    meaning = re.sub(r"--([\w-]+)", r"`\1`", about["meaning"] or f"The opposite of no-{key}.")
    yield key, {"description": f"{meaning} {IN_A_PROJECT.get(key, '')}".strip()} | shape
    if "off" in about:
        yield f"no-{key}", {"description": about["off"]} | SWITCH


def project_schema():
    keys = dict(pair for key, option in OPTIONS.items() for pair in schemas_of(key, option))
    keys["strict"] = {"description": "Fail a scene that has any warning."} | SWITCH

    def group(own, required=(), but=()):
        shared = {key: {"$ref": f"#/$defs/{key}"} for key in keys if key not in but}
        return {"type": "object", "properties": own | shared, "required": required, "additionalProperties": False}

    formats = {
        "description": "The format, of those that `vttgrid formats` lists. Default: from the output's name.",
        "enum": [*(one.name for one in WRITERS), "jpg"],
    }
    place = "A folder, unless it is a module or ends in a format's suffix. One file takes one scene."
    sources = "a path or a list of at least one: maps, folders, packs or zips, with * wild in the last part"
    outputs = "at least one [[outputs]], each with its own format and place; its settings overrule those at the top"
    output = {"to": formats, "output": {"description": place} | TEXT}
    an_output = {"$ref": "#/$defs/output"}
    top = {
        "$schema": {"description": "Where an editor finds this schema. vttgrid ignores it.", "type": "string"},
        "format": {"description": "vttgrid-project, or left out", "const": "vttgrid-project"},
        "version": {"description": "The version of this format. It may be left out.", "type": "integer", "const": 1},
        "sources": {"description": sources, "minItems": 1} | one_or_many(TEXT),
        "outputs": {"description": outputs, "minItems": 1} | one_or_many(an_output),
        "scenes": {
            "description": "Settings for some scenes, by name, id or a pattern with * and ?. They overrule all others.",
            "type": "object",
            "additionalProperties": {"$ref": "#/$defs/scenes"},
        },
        "jobs": {"description": "Scenes at a time. Default: one a core.", "type": "integer", "minimum": 1},
    }
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "vttgrid project",
        "description": "What `vttgrid build` makes. A setting has the name of a flag of `convert`, and at the top it "
        "holds everywhere. Paths count from this file; write them with /, or in single quotes if they have a \\.",
        **group(top, ["sources", "outputs"]),
        "$defs": {"output": group(output, ["output"]), "scenes": group({}, but=["scene"]), **keys},
    }
    opened = [
        "properties",
        "$defs",
        *(f"$defs.{name}{inner}" for name in ("output", "scenes") for inner in ("", ".properties")),
    ]
    return laid_out(schema, opened).decode()


PAGES = {
    ROOT / "docs/commands.md": commands_page,
    ROOT / "schemas/project.schema.json": project_schema,
}

if __name__ == "__main__":
    for path, page in PAGES.items():
        path.write_text(page(), encoding="utf-8", newline="\n")
