"""What the tests of the map makers' readers share."""

import json
import zipfile

from tests.support import FIXTURES

MAKERS = FIXTURES / "makers"


def fixture(name):
    """A fixture's JSON, to change before reading it."""
    return json.loads((MAKERS / name).read_text(encoding="utf-8"))


def zip_of(path, members):
    """Write a zip of JSON values or text, and return its path."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, value in members.items():
            archive.writestr(name, value if isinstance(value, str) else json.dumps(value))
    return path


def lines(scene, kind):
    """The sorted ends of a scene's walls of one kind."""
    ends = ([(round(x, 3), round(y, 3)) for x, y in wall[:2]] for wall in scene.walls if wall.kind == kind)
    return sorted(tuple(sorted(pair)) for pair in ends)


def warned(scene):
    return {notice.code for notice in scene.warnings}


def reachable(board, start):
    """Every cell that open steps lead to."""
    ways = ((0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1))
    found, waiting = {start}, [start]
    while waiting:
        column, row = waiting.pop()
        steps = int(board["steps"][row][2 * column : 2 * column + 2], 16)
        onward = {(column + dx, row + dy) for bit, (dx, dy) in enumerate(ways) if steps >> bit & 1} - found
        found |= onward
        waiting += onward
    return found


def floor_of(board):
    return {(x, y) for y, row in enumerate(board["terrain"]) for x, mark in enumerate(row) if mark != "#"}
