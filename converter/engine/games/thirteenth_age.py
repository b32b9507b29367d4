"""ThirteenthAge."""

from converter.engine.games.game import Game


class ThirteenthAge(Game):
    pass
