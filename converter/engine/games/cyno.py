"""Cyno."""

from converter.engine.games.game import Game


class Cyno(Game):
    pass
