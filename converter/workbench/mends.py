"""What one click can do about a finding of `check`."""

import math
from collections.abc import Callable, Sequence

from converter.encounter import Encounter
from converter.model.cells import midpoint
from converter.model.notices import Finding
from converter.model.scene import Wall
from converter.notes.draft import Draft
from converter.notes.settings import set_board
from converter.notes.walls import WallEditor, editing
from converter.repair.mended import likeness_of

Mend = Callable[[Draft, WallEditor, Finding], None]

_SAME_POINT_CELLS = 1e-3
_ENLARGED = "walls-enlarged"


def mend(encounter: Encounter, draft: Draft, findings: list[str]) -> None:
    """Those of them that are still there."""
    wanted = set(findings)
    found = [one for one in encounter.check_floor() if id_of(one) in wanted and mend_words(one)]
    if any(one.code == _ENLARGED for one in found):
        return set_board(draft, undo_enlargement=True)
    with editing(draft) as walls:
        for finding in found:
            _MENDS[finding.code][1](draft, walls, finding)


def id_of(finding: Finding) -> str:
    return str((finding.code, finding.at, finding.gap))


def mend_words(finding: Finding) -> str | None:
    """None where only the GM can tell what is right."""
    if finding.code == _ENLARGED:
        return "Put the walls back on the grid"
    is_merged = finding.code == "duplicate-door" and finding.severity == "repaired"
    if finding.code not in _MENDS or is_merged:
        return None
    return _MENDS[finding.code][0]


def _centred_on(walls: Sequence[Wall], finding: Finding) -> list[int]:
    at = finding.at or (math.inf, math.inf)
    return [index for index, wall in enumerate(walls) if math.dist(midpoint(wall.a, wall.b), at) < _SAME_POINT_CELLS]


def _close_gap(draft: Draft, walls: WallEditor, finding: Finding) -> None:
    """With a piece like the one that repair used or that ends there. Where notes cannot draw such, it is stretched."""
    assert finding.gap
    across = dict([finding.gap, finding.gap[::-1]])
    loose = [(index, wall) for end in finding.gap for index, wall in enumerate(draft.scene.walls) if end in wall[:2]]
    bridges = [wall for wall in draft.battle.layout.bridges if wall[:2] == finding.gap]
    like = bridges[0] if bridges else loose[0][1] if loose else Wall(*finding.gap)
    if loose and (like.one_way or like.movement or like.sight):
        index, wall = loose[0]
        walls.replace(index, [(across.get(wall.a, wall.a), across.get(wall.b, wall.b))])
    else:
        kind = "wall" if like.is_door else like.kind
        walls.draw(
            *finding.gap, walls.look_of(Wall(*finding.gap, kind, top=like.top, bottom=like.bottom, cover=like.cover))
        )


def _cut_wall(draft: Draft, walls: WallEditor, finding: Finding) -> None:
    for index in _centred_on(draft.scene.walls, finding):
        if (door := draft.scene.walls[index]).is_door:
            walls.clear_under(door.a, door.b, only="wall")


def _remove_spare(draft: Draft, walls: WallEditor, finding: Finding) -> None:
    there = {index: draft.scene.walls[index] for index in _centred_on(draft.scene.walls, finding)}
    seen = set()
    for index, wall in sorted(there.items(), key=lambda pair: pair[1].open):
        likeness = likeness_of(wall)
        if likeness in seen or wall.a == wall.b:
            walls.replace(index, [])
        seen.add(likeness)


_MENDS: dict[str, tuple[str, Mend]] = {
    **dict.fromkeys(("gap-open", "gap-wide", "gap-closed"), ("Close the gap", _close_gap)),
    **dict.fromkeys(("duplicate-door", "duplicate-wall"), ("Remove the spare one", _remove_spare)),
    "door-on-wall": ("Cut the wall", _cut_wall),
    "zero-length-wall": ("Remove it", _remove_spare),
}
