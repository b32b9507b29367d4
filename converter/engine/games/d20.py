"""D20."""

from converter.engine.games.game import Game


class D20(Game):
    pass
