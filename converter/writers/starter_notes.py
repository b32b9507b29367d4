"""A notes file for a scene with everything left blank, for the GM to fill in."""

import json
import textwrap
from collections.abc import Iterator, Sequence

from converter.model.cells import midpoint
from converter.model.grid import Grid
from converter.model.rules import RuleSet
from converter.model.scene import Scene, Token, Wall
from converter.model.words import listed, plain

_MOST_DOORS = 200
_EXAMPLES = """
# Ground, by cell, range of cells or polygon. Later entries lie on earlier ones.
# kind: difficult, greater-difficult, impassable, obstacle or open
terrain:
  # - {cells: "A1:C3", kind: difficult}
  # - {cells: [D4, D5], elevation: 10 ft}
  # - {cells: E7, cover: true}  # a crate
  # - {points: [[2, 2], [6, 2], [4, 5.5]], kind: impassable}

# Walls to add. With `was` in place of `points`, the map's wall with those ends gets the height, or `remove: true`.
walls:
  # - {points: [[2, 2], [6, 2]], cover: true}

# The light that is everywhere: bright, dim or dark.
# ambient: dark

# Lights to add. Both radii are in feet from the light.
lights:
  # - {at: F7, bright: 20, dim: 40}

# Moves to price and draw, from where the token stands.
moves:
  # - {figure: Ash, path: [C3, F7], pace: run}
"""


def starter_notes(scene: Scene, rules: RuleSet, in_pack: bool) -> str:
    """Until it is filled in, it changes nothing. In a pack, it speaks of this scene alone."""
    heading = [
        f"# Notes for {_quoted(scene.name)}. Keep this file beside the map, and fill in what you know.",
        "# A blank leaves the map as it is. A line that starts with # is ignored.",
        "format: vttgrid-notes",
        "version: 1",
    ]
    lines = []
    if scene.scale == "chosen" and scene.cell.feet:
        lines.append(f"cell: {plain(scene.cell.size, 9)} {scene.cell.unit}  # the grid that cell names count on")
    if scene.hexes:
        shape = scene.hexes.shape if scene.hexes.are_new else "source"
        lines.append(f"grid: {shape}  # the shape of the cells that are named here")
    lines += [
        "",
        "# side: friendly, hostile or neutral. A new name with an `at` cell adds a token, or with `count` several.",
        "# light: torch, or radii in feet like {bright: 20, dim: 40}.",
        "tokens:",
    ]
    lines += _token_lines(scene.grid, scene.tokens, rules)
    lines += ["", "# state: open, closed or locked. kind: door, secret-door, window, curtain or wall.", "doors:"]
    lines += _door_lines(scene.grid, [wall for wall in scene.walls if wall.is_door])
    body = "\n".join(lines) + "\n" + _EXAMPLES
    if in_pack:
        body = f"scenes:\n  {_quoted(scene.name)}:\n{textwrap.indent(body, '    ')}"
    return "\n".join([*heading, body])


def _quoted(text: str) -> str:
    """Text in YAML's double quotes, whatever it holds."""
    escaped = json.dumps(text, ensure_ascii=False)
    return "".join(letter if letter.isprintable() else f"\\U{ord(letter):08x}" for letter in escaped)


def _token_lines(grid: Grid, tokens: Sequence[Token], rules: RuleSet) -> Iterator[str]:
    for number, name in enumerate(dict.fromkeys(token.name for token in tokens)):
        same = [token for token in tokens if token.name == name]
        cells = [grid.name_at(token.at) for token in same]
        where = f"at {listed(cells)}" + (f"; {_quoted(f'{name}@{cells[0]}')} is one alone" if cells[1:] else "")
        yield f"  {_quoted(name)}:  # {where}"
        yield f"    side:  # now {' or '.join(dict.fromkeys(token.side for token in same))}"
        yield "    stats:"
        for stat_name, stat in rules.stats.items():
            key = stat.get("bare_name", stat_name)
            now = same[0].stats.get(key, stat.get("default"))
            remarks = [f"now {_quoted(str(now))[1:-1].lower()}." if now is not None else ""]
            remarks += [" ".join(stat.get("about", "").split())] * (number == 0)
            yield f"      {key}:  # {' '.join(remarks).strip()}".removesuffix("  # ")
    example = next(
        (
            f"{stat.get('bare_name', name)}: {stat['default']}"
            for name, stat in rules.stats.items()
            if "default" in stat and name != "flying"
        ),
        "",
    )
    yield f"  # Newcomer: {{at: B2, side: friendly, stats: {{{example.lower()}}}}}"


def _door_lines(grid: Grid, doors: Sequence[Wall]) -> Iterator[str]:
    for door in doors[:_MOST_DOORS]:
        x, y = (plain(value) for value in midpoint(door.a, door.b))
        # Two whole numbers would name a cell, not a point.
        point = [x + 0.001, y] if x == int(x) and y == int(y) else [x, y]
        state = "open" if door.open else "locked" if door.locked else "closed"
        yield f"  # - {{at: {point}, state: {state}, kind: {door.kind}}}  # by {grid.name_at((x, y))}"
    if not doors:
        yield "  # - {at: F7, state: open}"
