"""Fabula."""

from converter.engine.games.game import Game


class Fabula(Game):
    pass
