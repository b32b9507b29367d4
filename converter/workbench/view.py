"""What the page shows of a scene: its layers as SVG, and what its forms need."""

from collections.abc import Sequence
from typing import Any

from converter.art.pixels import jpeg_of, shrunk
from converter.edits.cell_size import with_grid
from converter.edits.players import party_of
from converter.engine.battle import Creature
from converter.engine.game import Game
from converter.files.pictures import Art
from converter.model.board import Board, BoardToken
from converter.model.building import all_tokens, floors_of
from converter.model.cell_names import cell_name
from converter.model.cells import Box, grown
from converter.model.notices import trouble_in
from converter.model.rules import RuleSet
from converter.model.scene import Scene, Token, move_as_typed
from converter.model.transform import same_place
from converter.model.words import encodable, plain
from converter.notes.draft import grid_in_force
from converter.pictures import palette
from converter.pictures.drawing import Drawing
from converter.pictures.floors import as_on, ghost_layer
from converter.pictures.html.chart import cell_data, thumbnail_of
from converter.pictures.layers import Layer
from converter.pictures.lettering import Lettering, height_words
from converter.pictures.overlays import price_words, way_layer
from converter.pictures.sheet import Backdrop, size_words
from converter.pictures.svg import SvgPen, data_address
from converter.pictures.tokens import box_of, display_names, token_marks
from converter.pictures.views import band_layers, cover_layer, reach_layer
from converter.workbench.art import grid_printed_on
from converter.workbench.bench import Bench
from converter.workbench.floors import floors_shown, ways_on
from converter.workbench.light import MOST_VIEWERS, ambient_of, glow_of, how_seen, lights_of, shade_of
from converter.workbench.markup import grouped, legend_of
from converter.workbench.suggestions import is_bare
from converter.workbench.words import for_the_page
from converter.writers import WRITERS

LABEL_CELLS = 0.36

_LONGEST_ART_PX = 8192  # past this many graphics cards give up
_THUMBNAIL_PX = 480


def view_of(
    bench: Bench, chosen: Sequence[str] = (), players: bool = False, ground: str = "", floor: str = ""
) -> dict[str, Any]:
    """`ground` is the key of the ground and walls that the page already has. A change may lead to another `floor`."""
    bench.turn_to(floor or bench.floor, players)
    bench.suggestions.remember_if_bare()
    setup, answers, pen = bench.building().setup, bench.answers(players=players), bench.pen
    scene, art = answers.battle.scene, bench.art_for(players)
    party = [token.id for token in party_of(all_tokens(scene))] if players else []
    seeing = ([one for one in chosen if one in party] or party) if players else chosen
    board = answers.board_for(seeing[:MOST_VIEWERS])
    named = _named(board)
    afar = [(other.scene.floor, *pair) for other in board.floors for pair in _named(other)]
    everyone = [*named, *((name, as_on(board, one)) for _, name, one in afar)]
    viewers = [one for _, one in everyone if one.sight is not None]
    chosen_afar = [one for *_, one in afar if one.token.id in chosen]
    creatures = {one.token.id: one for one in answers.battle.creatures}
    own_tokens = all_tokens(bench.ready_for_notes)
    added = {token.id for token in scene.tokens} - {token.id for token in own_tokens}
    bearers = {token.id for token in own_tokens if token.light}
    warnings = [*board.warnings, *art.warnings]
    may_be_stale = not players and any(notice.code == "notes-unmatched" for notice in warnings)
    stale_parts = bench.draft().own_parts if may_be_stale else []
    return {
        "name": scene.name if players else bench.title or scene.name,
        "players": players,
        "party": party,
        "size": size_words(board),
        "floor": scene.floor,
        "floors": floors_shown(scene),
        "picture": scene.origin.plain_picture and _picture(bench, scene.origin.plain_picture.size_px),
        "canTrace": bench.suggestions.can_trace,
        "suggestions": None if players else bench.suggestions.shown(),
        "isAnInchMap": bench.is_an_inch_map,
        "fitsItsInchMap": bench.fits_its_inch_map,
        "art": art.version,
        "extent": scene.extent,
        "box": board.grid.box,
        "board": cell_data(board, everyone),
        "ground": bench.kept_ground.news(board, answers.battle.layout, bool(bench.art), ground),
        **_overlays(bench, board, viewers, chosen_afar),
        "shade": shade_of(bench, answers, board, seeing[:MOST_VIEWERS] if chosen else ()),
        "ambient": ambient_of(bench),
        "lights": [] if players else lights_of(scene),
        "tokens": [
            _listed(scene.floor, name, one)
            | _token(one, creatures[one.token.id], answers.game, pen)
            | {"hasOwnLight": one.token.id in bearers}
            | {"canRename": one.token.id in added, "actorStats": {} if players else _actor_stats(bench, one.token)}
            for name, one in named
        ],
        "afar": [_listed(*one) for one in afar],
        "prices": [{"at": one.line[-1], "words": price_words(one, board)} for one in board.moves],
        "inchesPerCell": scene.cell_ft / scene.feet_per_inch,
        "feetPerCell": scene.cell_ft,
        "stale": len({(part.path, one) for part in stale_parts for one in part.stale}),
        "strays": [{"id": one.id, "name": one.name} for one in scene.tokens if one not in answers.tokens],
        "chosen": [one for one in chosen if one in creatures],
        "definitions": pen.definitions(),
        "game": _game(bench.game, setup.rule_set) | {"isFreeform": not answers.game.moves_on_the_grid},
        "games": {name: rules.data["title"] for name, rules in bench.games.items()},
        "grid": grid_in_force(scene, setup.grid),
        "hasOwnHexes": bool(bench.source.hexes),
        "scale": {"given": bench.defaults.get("scale", ""), "own": str(bench.source.cell)},
        "undoesEnlargement": bool(scene.source.enlargement) or setup.undo_enlargement,
        "warnings": list(dict.fromkeys(for_the_page(notice.message) for notice in warnings)),
        "formats": {writer.name: writer.title for writer in WRITERS},
    }


def _overlays(
    bench: Bench, board: Board, viewers: Sequence[BoardToken], chosen_afar: Sequence[BoardToken]
) -> dict[str, Any]:
    """What goes under the walls and over them, for the chosen tokens and for the moves."""
    lettering = Lettering(board.grid.box, LABEL_CELLS)
    lettering.taken += map(box_of, chosen_afar)
    ghosts = ghost_layer(board, chosen_afar, lettering)
    for body in (grown(box_of(one), 0.1) for one in board.tokens if not one.synthetic):
        lettering.taken.append(body._replace(bottom=body.bottom + LABEL_CELLS))  # the page sets its name below it
    moves, under, over = way_layer(board, board.grid.box), list[Layer](), list[Layer]()
    if viewers:
        tints, names = band_layers(board, viewers, lettering, bool(bench.art))
        under = [tints, cover_layer(board, viewers, bool(bench.art)), reach_layer(board, viewers, lettering)]
        over = [names]
    return {
        "under": grouped(bench.pen, under),
        "over": grouped(bench.pen, [*over, moves, ghosts]),
        "legend": legend_of(bench.pen, [*under, moves, ghosts]),
    }


def keep_tracing(bench: Bench) -> dict[str, Any]:
    bench.suggestions.keep_tracing()
    return {"suggestions": bench.suggestions.shown()}


def saving_of(bench: Bench) -> dict[str, Any]:
    file = bench.file
    offers = [{"id": key, "file": path and encodable(str(path))} for key, path in bench.offers.items()]
    return {
        "file": encodable(str(file.path)),
        "exists": bool(file.now.data),
        "failure": file.failure,
        "unsaved": file.unsaved,
        "fault": bench.fault,
        "offers": offers,
        "canUndo": file.can_undo,
        "canRedo": file.can_redo,
    }


def _picture(bench: Bench, size_px: tuple[int, int]) -> dict[str, Any]:
    """With its own grid, which a game may have split on the board."""
    ready = bench.floor_as_read
    own, covers = with_grid(ready, bench.building().setup.grid), ready.origin.covers or ready.extent

    def box_on(scene: Scene) -> Box:
        return Box(*same_place(covers[:2], ready, scene), *same_place(covers[2:], ready, scene))

    cell_px, corner = size_px[0] / box_on(own).width, own.grid.centre((0, 0)) if own.hexes else (0, 0)
    guess = grid_printed_on(ready) if bench.needs_a_grid else None
    return {
        "sizePx": size_px,
        "box": box_on(bench.scene),
        "needsGrid": bench.needs_a_grid,
        "guess": guess and {"cellPx": guess.cell_px, "cornerPx": guess.corner_px, "shape": guess.shape or "square"},
        "cellPx": cell_px,
        "cornerPx": [(corner[axis] - box_on(own)[axis]) * cell_px for axis in (0, 1)],
        "shape": own.hexes.shape if own.hexes else "square",
    }


def _named(board: Board) -> list[tuple[str, BoardToken]]:
    tokens = [one for one in board.tokens if not one.synthetic]
    return list(zip(display_names(tokens), tokens, strict=True))


def _listed(floor: str, label: str, placed: BoardToken) -> dict[str, Any]:
    """All that is shown of a token on another floor."""
    return {
        **{key: getattr(placed.token, key) for key in ("id", "name", "side", "dead")},
        "hidden": placed.token.is_kept_from_players,
        "label": label,
        "floor": floor,
        "cell": cell_name(placed.cell),
        "at": placed.centre,
        "targets": [
            {"id": one.id, "sight": how_seen(one), "summary": one.summary}
            for one in sorted(placed.targets, key=lambda one: one.slant_distance)
        ],
    }


def _token(placed: BoardToken, creature: Creature, game: Game, pen: SvgPen) -> dict[str, Any]:
    token, scene, cell = placed.token, game.battle.scene, game.battle.scene.cell
    centre = placed.centre if game.moves_on_the_grid else token.at
    return {
        "facing": token.facing,
        "nameHidden": token.name_hidden,
        "at": centre,
        "size": plain(token.size, 2),
        "sides": [plain(side, 2) for side in token.sides],
        "elevation": plain(creature.feet * cell.size),
        "ground": plain(creature.ground * cell.size),
        "height": token.height and plain(token.height * cell.size),
        "usualHeight": plain(token.usual_height(scene.cell_ft) * cell.size, 1),
        "raised": height_words(creature.feet, cell) if creature.feet != creature.ground else "",
        "stats": game.battle.rules.stats_given(token),
        "light": glow_of(token.light, scene) if token.light and scene.lighting.turns_on(token.light) else None,
        "shines": bool(token.carried_light and scene.lighting.turns_on(token.carried_light)),
        "moves": [move_as_typed(move, list) for move in scene.moves if move.figure == token.id],
        "svg": pen.elements(token_marks(placed, centre, scene)),
        "waysOn": ways_on(game, creature),
    }


def _actor_stats(bench: Bench, token: Token) -> dict[str, Any]:
    """As the game in force reads them."""
    return bench.building().setup.rule_set.stats_given(token._replace(stats=bench.actor_stats.get(token.id, {})))


def _game(name: str, rules: RuleSet) -> dict[str, Any]:
    """Enough to make a form of its options and stats."""
    shown = ("about", "type", "choices", "default", "unit", "minimum", "maximum", "expected")

    def fields(table: Any) -> dict[str, Any]:
        return {key: {one: entry[one] for one in shown if one in entry} for key, entry in table.items()}

    stats = {key: stat | {"suggestions": list(rules.data.get(key, ()))} for key, stat in fields(rules.stats).items()}
    if "ranges" in rules.data:
        stats["weapons"]["rangeExample"] = "100" if "increments" in rules.data["ranges"] else "80/320"
    return {"name": name, "options": fields(rules.data["options"]), "chosen": dict(rules.chosen), "stats": stats}


def card_of(bench: Bench) -> dict[str, Any]:
    """For the list of scenes."""
    board, backdrop = bench.answers().board_for(()), None
    findings = bench.building().check()
    if bench.art:
        backdrop = Backdrop(shrunk(bench.art, _THUMBNAIL_PX, palette.FLOOR), board.scene.extent)
    cell_px = _THUMBNAIL_PX / max(board.grid.shape)
    drawing = Drawing(board, cell_px, ["walls", "tokens"], over_art=bool(backdrop))
    return {
        "thumbnail": data_address(thumbnail_of(drawing, backdrop)),
        "size": "Its grid is not yet lined up" if bench.floors_without_a_grid else size_words(board),
        "lacksWalls": any(map(is_bare, floors_of(board.scene))),
        "tokens": len(all_tokens(board.scene)),
        "troubles": dict(zip(("fault", "doubt", "repaired"), trouble_in(findings), strict=True)),
    }


def for_a_browser(art: Art) -> tuple[bytes, str]:
    """The bytes and their media type."""
    if max(art.size_px) > _LONGEST_ART_PX:
        return jpeg_of(shrunk(art, _LONGEST_ART_PX, palette.FLOOR), 90), "image/jpeg"
    return art.data, f"image/{art.suffix[1:].replace('jpg', 'jpeg')}"
