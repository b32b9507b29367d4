"""A notes file for a scene with everything left blank, for the GM to fill in."""

import json
import textwrap
from collections.abc import Iterator

from converter.edits.cell_size import printed_entry
from converter.files.yaml_layout import on_one_line
from converter.model.building import floors_of, place_on, stairs_of
from converter.model.cells import Point, midpoint
from converter.model.rules import RuleSet
from converter.model.scene import Scene
from converter.model.words import listed, plain

_MOST_LISTED = 200
_EXAMPLES = """
# Ground, by cell, range of cells or polygon. Later entries lie on earlier ones.
# kind: difficult, greater-difficult, impassable, obstacle, open or open-air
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
_JOINING = """
# Other maps that make a building with this one, from the lowest floor. The one with no `map` is this one.
floors:
  # - {name: Ground}
  # - {name: Upper, map: upper.jpg, elevation: 10}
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
    if (picture := scene.origin.plain_picture) and picture.grid_from == "lines":
        lines.append(f"picture: {on_one_line(printed_entry(picture))}  # the grid that is printed on it")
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
    lines += _token_lines(scene, rules)
    lines += ["", "# state: open, closed or locked. kind: door, secret-door, window, curtain or wall.", "doors:"]
    lines += _door_lines(scene)
    body = "\n".join([*lines, _EXAMPLES, *_stairs_lines(scene), *_floor_lines(scene)])
    if in_pack:
        body = f"scenes:\n  {_quoted(scene.name)}:\n{textwrap.indent(body, '    ')}"
    return "\n".join([*heading, body])


def _quoted(text: str) -> str:
    """Text in YAML's double quotes, whatever it holds."""
    escaped = json.dumps(text, ensure_ascii=False)
    return "".join(letter if letter.isprintable() else f"\\U{ord(letter):08x}" for letter in escaped)


def _place(scene: Scene, floor: str, at: Point) -> str:
    """The opening floor goes without saying."""
    return place_on(None if floor == scene.floor else floor, scene.grid.name_at(at))


def _token_lines(scene: Scene, rules: RuleSet) -> Iterator[str]:
    placed = [(token, _place(scene, floor.floor, token.at)) for floor in floors_of(scene) for token in floor.tokens]
    for number, name in enumerate(dict.fromkeys(token.name for token, _ in placed)):
        same, cells = zip(*(pair for pair in placed if pair[0].name == name), strict=True)
        one_alone = f"; {_quoted(f'{name}@{cells[0]}')} is one alone" if cells[1:] else ""
        yield f"  {_quoted(name)}:  # at {_quoted(listed(cells))[1:-1]}{one_alone}"
        yield f"    side:  # now {' or '.join(dict.fromkeys(token.side for token in same))}"
        yield "    stats:"
        for stat_name, stat in rules.stats.items():
            key = stat.get("bare_name", stat_name)
            now = same[0].stats.get(key, stat.get("default"))
            remarks = [f"now {_quoted(str(now))[1:-1].lower()}." if now is not None else ""]
            remarks += [" ".join(stat.get("about", "").split())] * (number == 0)
            yield f"      {key}:  # {' '.join(remarks).strip()}".removesuffix("  # ")
    usual = ((name, stat) for name, stat in rules.stats.items() if "default" in stat and name != "flying")
    example = next((f"{stat.get('bare_name', name)}: {stat['default']}" for name, stat in usual), "")
    yield f"  # Newcomer: {{at: B2, side: friendly, stats: {{{example.lower()}}}}}"


def _door_lines(scene: Scene) -> Iterator[str]:
    doors = [(floor.floor, wall) for floor in floors_of(scene) for wall in floor.walls if wall.is_door]
    for floor, door in doors[:_MOST_LISTED]:
        x, y = (plain(value) for value in midpoint(door.a, door.b))
        # Two whole numbers would name a cell, not a point.
        point = [x + 0.001, y] if x == int(x) and y == int(y) else [x, y]
        state = "open" if door.open else "locked" if door.locked else "closed"
        place = f"at: {point}" + ("" if floor == scene.floor else f", floor: {_quoted(floor)}")
        yield f"  # - {{{place}, state: {state}, kind: {door.kind}}}  # by {scene.grid.name_at((x, y))}"
    if not doors:
        yield "  # - {at: F7, state: open}"


def _stairs_lines(scene: Scene) -> Iterator[str]:
    yield "# Stairs to add, which may be one_way, secret or a teleport. `at` names the map's own, to change or remove."
    yield "stairs:"
    other = next((floor.floor for floor in scene.other_floors), "Upper")
    yield f"  # - {{from: F7, to: {_quoted(place_on(other, 'F7'))}}}"
    for stairs in stairs_of(scene)[:_MOST_LISTED]:
        start, end = (_quoted(_place(scene, floor, one.middle)) for floor, one in (stairs[:2], stairs[2:4]))
        yield f"  # - {{at: {start}, secret: {str(stairs.is_secret).lower()}}}  # to {end[1:-1]}"


def _floor_lines(scene: Scene) -> Iterator[str]:
    if not scene.other_floors:
        yield _JOINING
        return
    yield f"\n# Any of the above, for one floor. Elsewhere a cell with no floor is on {_quoted(scene.floor)}."
    yield "levels:"
    for floor in floors_of(scene):
        feet = plain(floor.floor_elevation * floor.cell_ft, 1)
        yield f"  # {_quoted(floor.floor)}: {{ambient: dark}}  # at {feet} ft"
    yield ""
