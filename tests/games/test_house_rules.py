import json

import pytest

import converter
from converter.games import BUILT_IN
from tests.support import FIXTURES, figure, patch, plan, reach, run, saved, target

MAP = plan(12, 1, [], [figure("A", 0, 0), figure("B", 11, 0)], [patch("difficult", 1, 0)])


def under(folder, text, *flags, source=MAP, name="mine.toml"):
    result = run("convert", saved(folder / "map.json", source), "--rules", saved(folder / name, text), *flags)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize("game", BUILT_IN)
def test_a_printed_rule_set_gives_the_same_board_as_the_built_in_one(game, tmp_path):
    file = tmp_path / "mine.toml"
    file.write_bytes(run("rules", game).stdout.encode("utf-16"))  # as PowerShell's > saves it
    assert run("validate", file).exit_code == 0
    outputs = [run("convert", FIXTURES / "guardhouse.json", "--rules", rules).stdout for rules in (file, game)]
    assert outputs[0] == outputs[1] != ""


def test_an_edited_copy_is_a_house_rule(tmp_path):
    text = run("rules", "genesys").stdout.replace("up_to = 8", "up_to = 12").replace("plus = 2", "plus = 4")
    board = under(tmp_path, text)
    assert (target(board, "A", "B")["band"], max(reach(board, "A"))) == ("medium", (5, 0))


def test_a_file_can_extend_a_built_in_rule_set_or_another_file(tmp_path):
    base = 'extends = "genesys"\n[options]\nsecond-manoeuvre = true\n[bands]\nlong = false\nfar = {up_to = 11}\n'
    board = under(tmp_path, base, name="base.toml")
    assert (board["rules"]["name"], target(board, "A", "B")["band"], max(reach(board, "A"))) == ("base", "far", (7, 0))
    assert max(
        reach(under(tmp_path, "extends: base.toml\nmovement: {difficult: {times: 4}}", name="more.yaml"), "A")
    ) == (5, 0)


def test_a_whole_new_game_with_its_own_stat_and_option(tmp_path):
    text = """
    bands = {near = {up_to = {stat = "pace"}}, far = {}}
    movement = {allowance = {stat = "pace"}}
    stats.pace = {default = 2}
    options.weather = {default = "dry", choices = ["dry", "wet"], when.wet.movement.difficult.times = 3}
    """
    source = MAP | {"figures": [figure("A", 0, 0, stats={"Pace": "4"})]}
    assert max(reach(under(tmp_path, text, source=source), "A")) == (4, 0)
    board = under(tmp_path, text, "--option", "weather=WET", source=source)
    assert max(reach(board, "A")) == (2, 0)
    reread = run("convert", saved(tmp_path / "a.board.json", board))
    assert reread.exit_code == 0 and "'mine' were not used" in reread.stderr


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('extends = "genesis"', "did you mean 'genesys'"),
        ('extends = "mine.toml"', "in a circle"),
        (
            'extends = "genesys"\n[movement]\nallowence = 3',
            "line 3, movement.allowence: 'allowence' is not a known key",
        ),
        ('extends = "genesys"\nmovement.allowance = {stat = "agilty"}', "did you mean 'agility'"),
        ('extends = "genesys"\noptions.elevaton = true', "did you mean 'elevation'"),
        ('extends = "genesys"\nbands.extreme.up_to = 20', "the farthest, must have no `up_to`"),
        ('extends = "genesys"\nsight.grades = [{sight = "clear"}]', "nobody is seen through a wall"),
        ('extends = "genesys"\nbands.short.up_to = 10', "'short' reaches farther than 'medium'"),
        ("movement.allowance = 3", "needs 1 to 10 range bands"),
        ('version = 2\nextends = "genesys"', "version 2 rule file"),
    ],
)
def test_a_wrong_rule_file_is_named_with_the_cause(text, words, tmp_path):
    result = run("convert", FIXTURES / "ford.yaml", "--rules", saved(tmp_path / "mine.toml", text))
    assert result.exit_code == 1
    assert "mine.toml" in result.stderr and words in result.stderr


def test_a_wrong_weapon_is_passed_over_with_the_right_ones_named(tmp_path):
    def armed(weapon):
        return run(
            "convert",
            saved(tmp_path / "a.json", plan(2, 2, [], [figure("A", 0, 0, stats={"weapons": weapon})])),
            "--rules",
            "fabula",
        )

    assert (armed("swrod").exit_code, armed("pistol").exit_code) == (0, 0)
    assert "did you mean 'sword'" in armed("swrod").stderr and "passed over" in armed("pistol").stderr


@pytest.mark.parametrize(
    ("game", "text", "called"),
    [
        ("fabula", "[doors]\nmoves = 1", "1 move"),
        ("fabula", '[doors]\nmoves = 1\ncalled = ""', "1 move"),
        ("genesys", "[doors]\nmoves = 0", "nothing"),
        ("genesys", "[doors]\nmoves = 1", "a manoeuvre"),
        ("dnd5e", "[doors]\nmoves = 2\nfree_each_turn = 0", "2 moves"),
        ("pf2e", "[doors]\nfree_each_turn = 1", "a free action"),
        ("cyno", '[doors]\nmoves = 1\ncalled = "a shove"', "a shove"),
        ("cyno", "[options.stuck]\ndefault = true\nwhen.true.doors.moves = 1", "1 move"),
    ],
)
def test_a_door_whose_price_is_changed_is_not_called_by_the_old_one(tmp_path, game, text, called):
    rules = saved(tmp_path / "mine.toml", f'extends = "{game}"\n{text}')
    fight = converter.Encounter(converter.read(FIXTURES / "guardhouse.json"), rules, doors="closed")
    assert [door["cost"] for door in fight.measure("Ash", "Captain")["path"]["doors"]] == [called]
