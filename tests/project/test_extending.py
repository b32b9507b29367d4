"""A new game or a new option needs no list to be added to."""

import inspect
import shutil
import subprocess
import sys
from dataclasses import dataclass
from typing import Literal

import click

from converter.cli.flags import flags_of, options_given
from converter.options import Options, option, with_keywords
from tests.support import FIXTURES, ROOT

DUEL_MODULE = """
from converter.engine.game import Game

class Duel(Game):
    def band_words(self, target):
        return "En garde"

GAME = Duel
"""


def test_a_game_is_a_rule_file_and_a_module_beside_it(tmp_path):
    for folder in ("converter", "schemas"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    games = tmp_path / "converter/games"
    (games / "duel.toml").write_text('title = "Duel"\ngame = "duel"\n[bands.near]\nup_to = 3\n[bands.far]\n')
    (games / "duel.py").write_text(DUEL_MODULE)

    def printed(*arguments):
        command = [sys.executable, "-m", "converter", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    assert "Duel: near, far" in printed("rules")
    assert '"summary": "En garde' in printed("convert", FIXTURES / "guardhouse.json", "--rules", "duel")


def test_one_field_gives_a_flag_and_a_keyword():
    @dataclass(kw_only=True)
    class Weather(Options):
        wind_from: Literal["north", "south"] = option("north", "Where it blows from.")

    @with_keywords(Weather)
    def forecast(**options):
        return Weather(**options).wind_from

    command = click.command()(flags_of(Weather)(lambda **flags: options_given(Weather, flags).wind_from))
    assert command(["--wind-from", "SOUTH"], standalone_mode=False) == forecast(wind_from="South") == "south"
    assert list(inspect.signature(forecast).parameters) == ["wind_from"]
