"""What the GM does on the page, written into the notes. Places are on the board that the page shows."""

from collections.abc import Callable

from converter.workbench.changes import ground, mends, settings, tokens, walls

CHANGES: dict[str, Callable[..., None]] = {
    change.__name__: change
    for change in (
        *(settings.set_game, settings.set_board, settings.line_up_picture),
        *(tokens.add_tokens, tokens.place_tokens, tokens.set_tokens, tokens.rename_token, tokens.remove_tokens),
        *(tokens.set_move, ground.paint, mends.mend),
        *(walls.draw_wall, walls.erase_wall, walls.move_corners, walls.swing_door),
    )
}
