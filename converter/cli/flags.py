"""The flags that commands share, and the objects that they become. A flag means the same everywhere."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from converter.errors import UsageError

if TYPE_CHECKING:
    from converter.pipeline.setup import Setup
    from converter.readers.options import ReadOptions
    from converter.writers.request import WriteOptions

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
Flags = Mapping[str, Any]

PATH = click.Path(path_type=Path, readable=False)


def _group(*options: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def choice(flag: str, values: Sequence[str], meaning: str) -> Decorator:
    """A flag with a few values in any letter case, the first of them the default."""
    kind = click.Choice(values, case_sensitive=False)
    return click.option(flag, type=kind, default=values[0], show_default=True, help=meaning)


reading_flags = _group(
    click.option("--from", "from_format", metavar="FORMAT", help="The input's format, if its content misleads."),
    click.option("--scene", "scenes", metavar="NAME", multiple=True, help="Pick from a pack by name, id or pattern."),
    click.option("--level", metavar="NAME", help="The floor to read, by name or number. Default: the opening one."),
    choice("--portals", ("window", "open-door", "door"), "What Universal VTT's see-through portals are."),
    choice("--objects", ("wall", "curtain", "window", "ignore"), "What the outlines of pillars and furniture are."),
)

_RULES_HELP = "A rule set that `vttgrid rules` lists, or a rule file. Default: genesys."
rules_flag = click.option("--rules", metavar="NAME|FILE", default="genesys", help=_RULES_HELP)

cell_flag = click.option("--cell", metavar="LENGTH", help="Lay a grid of this cell size: 5ft, 1.5m, 1in or 70px.")

image_flag = click.option("--image", type=PATH, metavar="FILE", help="The map's picture, where the source has none.")

setup_flags = _group(
    click.option("--option", "options", metavar="KEY=VALUE", multiple=True, help="Change an option of the rule set."),
    cell_flag,
    click.option("--scale", metavar="LENGTH", help="What one of the source's own cells measures: 10ft or 3m."),
    choice("--doors", ("as-saved", "open", "closed"), "Open or shut every door."),
    click.option("--token", "tokens", metavar="NAME@CELL[:SIDE]", multiple=True, help="Add a token, or move one."),
    click.option("--notes", type=PATH, metavar="FILE", help="A notes file. Default: NAME.notes.yaml beside the input."),
    click.option("--no-notes", is_flag=True, help="Ignore the notes file beside the input."),
    click.option("--actors", type=PATH, metavar="PATH", multiple=True, help="Foundry actors to take stats from."),
    click.option("--no-repair", is_flag=True, help="Take the geometry exactly as drawn."),
    click.option("--gap", metavar="CELLS", default="0.05", show_default=True, help="Close gaps up to this wide."),
    click.option("--undo-enlargement", is_flag=True, help="Shrink Dungeon Alchemist's walls back onto the grid."),
    click.option("--players", is_flag=True, help="Leave out hidden tokens, secret doors and what betrays them."),
)

writing_flags = _group(
    click.option(
        "--maps", metavar="NAME|none", multiple=True, help="Give only these tokens range, sight and reach maps."
    ),
    image_flag,
    choice("--walls", ("drawn", "mended", "grid"), "Walls for a VTT: as drawn, with gaps closed, or on cell edges."),
    click.option("--show", metavar="NAME", multiple=True, help="Draw this token's bands, cover and reach."),
    click.option(
        "--layers", metavar="LIST", default="bands,cover,reach,moves", show_default=True, help="What to draw."
    ),
    choice("--draw-as", ("drawings", "regions"), "How --show appears in Foundry."),
    choice("--foundry-version", ("13", "12", "14"), "The Foundry version to write for."),
    click.option("--foundry-path", metavar="PATH", help="Where the picture will be inside Foundry."),
    click.option("--cell-px", type=int, metavar="PIXELS", help="A cell's size in a picture."),
    choice("--paper", ("a4", "letter"), "The paper for a PDF."),
)


def read_options(flags: Flags) -> ReadOptions:
    from converter.readers.options import ReadOptions
    from converter.readers.registry import reader_named

    format_name = flags["from_format"] and reader_named(flags["from_format"]).name
    return ReadOptions(format_name, flags["level"], flags["portals"], flags["objects"], flags.get("image"))


def option_values(flags: Flags) -> dict[str, str]:
    """`--option KEY` alone turns an option on."""
    pairs = (text.partition("=") for text in flags["options"])
    return {key.strip(): value if sign else "true" for key, sign, value in pairs}


def setup_from(flags: Flags) -> Setup:
    from converter.files.typed import number_of
    from converter.pipeline.setup import Setup

    if flags["notes"] and flags["no_notes"]:
        raise UsageError("--notes and --no-notes contradict each other; keep one")
    try:
        gap_cells = number_of(flags["gap"])
    except ValueError as problem:
        raise UsageError(f"--gap '{flags['gap']}' {problem}; give it in cells, like 0.05") from None
    maps = flags.get("maps") or None
    setup = Setup(
        rules=flags["rules"],
        options=option_values(flags),
        cell=flags["cell"],
        scale=flags["scale"],
        doors=flags["doors"],
        tokens=flags["tokens"],
        notes=flags["notes"] or not flags["no_notes"],
        actors=flags["actors"],
        repair=not flags["no_repair"],
        gap_cells=gap_cells,
        undo_enlargement=flags["undo_enlargement"],
        players=flags["players"],
        maps=maps and (*(name for name in maps if name.lower() != "none"), *flags.get("show", ())),
    )
    setup.check()
    return setup


def setups_from(flags: Flags) -> list[Setup]:
    """One for each of several `--rules`. An option goes to those that have it, and at least one must."""
    from converter.rules.loading import DEFAULT_RULES, load_rules

    names = flags["rules"] or (DEFAULT_RULES,)
    keys = {text: text.partition("=")[0].strip() for text in flags["options"]}
    known = {name: {text for text, key in keys.items() if load_rules(name).option_named(key)} for name in names}
    unknown = set(keys).difference(*known.values())
    return [
        setup_from({**flags, "rules": name, "options": [text for text in keys if text in known[name] | unknown]})
        for name in names
    ]


def write_options(flags: Flags) -> WriteOptions:
    from converter.writers.request import WriteOptions

    layers = tuple(filter(None, flags["layers"].lower().replace(" ", "").split(",")))
    return WriteOptions(
        image=flags["image"],
        walls=flags["walls"],
        foundry_version=int(flags["foundry_version"]),
        foundry_path=flags["foundry_path"],
        show=flags["show"],
        layers=tuple(layer for layer in layers if layer != "none"),
        draw_as=flags["draw_as"],
        cell_px=flags["cell_px"],
        paper=flags["paper"],
        players=flags["players"],
    ).checked()
