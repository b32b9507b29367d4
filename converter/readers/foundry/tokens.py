"""Foundry's tokens."""

from collections.abc import Iterator

from converter.files.fields import Fields
from converter.model.scene import Side, Token
from converter.readers.foundry.canvas import Canvas
from converter.readers.foundry.levels import Level

_SIDES: dict[float, Side] = {1: "friendly", 0: "neutral"}
DEAD_ICON = "icons/svg/skull.svg"


def token_records(top: Fields) -> Iterator[tuple[str, Fields]]:
    """Each stored token, with an id that no other has."""
    taken: set[str] = set()
    for number, entry in enumerate(top["tokens"], 1):
        token_id = (entry["_id"] or entry["id"]).text() or f"token-{number}"
        while token_id in taken:
            token_id += f"-{number}"
        taken.add(token_id)
        yield token_id, entry


def read_tokens(top: Fields, canvas: Canvas, level: Level) -> Iterator[Token]:
    for number, (token_id, entry) in enumerate(token_records(top), 1):
        elevation = entry["elevation"].number(0)
        if not level.holds(entry, elevation, elevation):
            continue
        width, height = (abs(entry[key].number(1)) or 1 for key in ("width", "height"))
        box_px = canvas.token_box_px(width, height)
        at = canvas.point(entry["x"].number(0) + box_px[0] / 2, entry["y"].number(0) + box_px[1] / 2)
        if width != height:
            entry.warn("token-made-square", "An oblong token was read as a square of its longer side.", at)
        stature = entry.within("flags", "wall-height", "tokenHeight").bound()
        yield Token(
            id=token_id,
            name=entry["name"].text().strip() or f"Token {number}",
            at=at,
            size=max(width, height),
            side=_SIDES.get(entry["disposition"].number(-1), "hostile"),
            facing=entry["rotation"].number(0) + 180,  # Foundry's 0 faces south
            elevation=canvas.cells(elevation - level.floor),
            height=canvas.cells(stature) if stature and stature > 0 else None,
            hidden=entry["hidden"].flag(),
            dead=_is_dead(entry),
            stats=stats if isinstance(stats := entry.within("flags", "vttgrid", "stats").value, dict) else {},
        )


def _is_dead(entry: Fields) -> bool:
    if entry["overlayEffect"].value == DEAD_ICON:
        return True
    effects = (entry["delta"] or entry["actorData"]).within("effects")
    return isinstance(effects.value, list) and any(map(marks_death, effects))


def marks_death(effect: Fields) -> bool:
    statuses = effect.within("statuses").value
    named = [effect.within("flags", "core", "statusId").value, *(statuses if isinstance(statuses, list) else ())]
    return "dead" in named and not effect.within("disabled").value
