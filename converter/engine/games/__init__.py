"""What only one game has. A rule file's `game` key picks the module; without one the engine works alone."""

from importlib import import_module

from converter.engine.battle import Battle
from converter.engine.games.game import Game

_GAMES = {
    "genesys": ("genesys", "Genesys"),
    "13th-age": ("thirteenth_age", "ThirteenthAge"),
    "fabula": ("fabula", "Fabula"),
    "cyno": ("cyno", "Cyno"),
    "d20": ("d20", "D20"),
}


def game_for(battle: Battle, with_maps: bool) -> Game:
    """`with_maps` says whether any sight map will be asked for."""
    if (name := battle.rules.data.get("game")) is None:
        return Game(battle, with_maps)
    module, class_name = _GAMES[name]
    game: Game = getattr(import_module(f"converter.engine.games.{module}"), class_name)(battle, with_maps)
    return game
