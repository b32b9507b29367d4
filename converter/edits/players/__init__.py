"""The changes that make a scene fit for players. `encounter.revealing` decides how much of it they are shown."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from converter.model.building import all_tokens, each_floor
from converter.model.notices import kind_of
from converter.model.scene import Scene, Token

_NUMBERED_NAME = re.compile(r"Token \d+")


def party_of(tokens: Sequence[Token]) -> list[Token]:
    """Those whose stats, moves and answers players may see: the friendly ones or, failing those, the neutral."""
    side = "friendly" if any(token.side == "friendly" for token in tokens) else "neutral"
    return [token for token in tokens if token.side == side]


def without_hidden(scene: Scene) -> Scene:
    """What is marked as hidden on a floor goes, with the warnings, the areas' names and the GM's name for the scene."""
    return replace(
        scene,
        name=scene.source.players_name or scene.name,
        source=replace(scene.source, notes=None, players_name=None),
        origin=replace(scene.origin, for_players=True),
        tokens=tuple(token for token in scene.tokens if not token.is_kept_from_players),
        lights=tuple(light for light in scene.lights if not light.hidden),
        areas=tuple(area._replace(name=None) for area in scene.areas if not area.secret),
        warnings=tuple(notice for notice in scene.warnings if kind_of(notice.code).for_players),
        merged_doors=(),
    )


def with_only_tokens(scene: Scene, ids: Collection[str]) -> Scene:
    """Only the party keeps its stats and moves.

    Ids and names that we numbered are numbered again, or they would show a gap where another token was.
    """
    shown = [token for token in all_tokens(scene) if token.id in ids]
    party, tokens = {token.id for token in party_of(shown)}, dict[str, Token]()
    for number, token in enumerate(shown, 1):
        is_nameless = _NUMBERED_NAME.fullmatch(token.name) or token.is_nameless_to_players
        tokens[token.id] = token._replace(
            id=f"token-{number}" if token.id.rpartition("-")[2].isdecimal() else token.id,
            name=f"Token {number}" if is_nameless else token.name,
            stats=token.stats if token.id in party else {},
            light=None if token.light and token.light.hidden else token.light,
        )
    source_ids = {token.id: source_id for source_id, token in tokens.items()}

    def renumbered(floor: Scene) -> Scene:
        return replace(
            floor,
            tokens=tuple(tokens[token.id] for token in floor.tokens if token.id in tokens),
            moves=tuple(move._replace(figure=tokens[move.figure].id) for move in floor.moves if move.figure in party),
            origin=replace(floor.origin, source_ids=source_ids),
        )

    return each_floor(scene, renumbered)


def with_known_doors(scene: Scene, *, open: bool) -> Scene:
    """Open or shut the doors that players know of. A secret door is one of those only if it stands open."""
    walls = (
        wall._replace(kind="door", open=open) if wall.kind == "door" or (wall.is_door and wall.open) else wall
        for wall in scene.walls
    )
    return replace(scene, walls=tuple(walls))
