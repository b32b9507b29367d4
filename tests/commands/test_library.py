import inspect
import json
import math
from pathlib import Path

import pytest

import converter
from converter.options import WriteOptions
from tests.support import FIXTURES, run, saved

GUARDHOUSE = FIXTURES / "guardhouse.json"


@pytest.mark.parametrize("name", ["map.board.json", "map.foundry.json", "map.yaml", "map.svg"])
@pytest.mark.parametrize("players", [False, True])
def test_the_three_steps_write_what_the_command_does(name, players, tmp_path):
    board = converter.annotate(converter.read(GUARDHOUSE), "fabula", doors="open", tokens="Wolf@A1", players=players)
    converter.write(board, tmp_path / "library" / name)
    flags = "--rules", "fabula", "--doors", "open", "--token", "Wolf@A1", *["--players"] * players
    assert run("convert", GUARDHOUSE, *flags, "-o", tmp_path / name).exit_code == 0
    assert (tmp_path / "library" / name).read_bytes() == (tmp_path / name).read_bytes()


def test_a_scene_can_be_written_without_annotating_it_first(tmp_path):
    converter.write(converter.read(GUARDHOUSE), tmp_path / "map.json")
    assert (tmp_path / "map.json").read_bytes() == run("convert", GUARDHOUSE).stdout_bytes


def test_a_pack_is_read_by_name_or_whole():
    pack = FIXTURES / "packs/module"
    assert converter.read(pack, scene="ruin*").name == "Ruin [15x12]"
    assert sorted(scene.name for scene in converter.read_all(pack)) == ["Ruin [15x12]", "The Guardhouse"]
    with pytest.raises(converter.InputError, match="has 2 scenes"):
        converter.read(pack)


def test_annotating_leaves_the_scene_as_it_was():
    scene = converter.read(GUARDHOUSE)
    converter.annotate(scene, "dnd5e", cell="2.5ft", doors="closed", tokens=["Ash@A1"], players=True)
    assert scene == converter.read(GUARDHOUSE)


def test_writing_replaces_only_by_force_and_never_the_source(tmp_path):
    source, output = tmp_path / "map.json", tmp_path / "out.json"
    source.write_bytes(GUARDHOUSE.read_bytes())
    output.write_text("mine")
    board = converter.annotate(converter.read(source))
    for path, force, words in ((output, False, "already exists"), (source, True, "is an input")):
        with pytest.raises(converter.OutputError, match=words):
            converter.write(board, path, force=force)
    assert (output.read_text(), source.read_bytes()) == ("mine", GUARDHOUSE.read_bytes())
    converter.write(board, output, force=True)
    converter.write(board, output)  # the same bytes are no error
    assert json.loads(output.read_text("utf-8"))["format"] == "vttgrid-board"


def test_a_switch_that_is_given_as_a_word_means_that_word(tmp_path):
    scene, output = converter.read(GUARDHOUSE), saved(tmp_path / "out.json", "mine")
    with pytest.raises(converter.OutputError, match="already exists"):
        converter.write(scene, output, force="false")
    with pytest.raises(converter.UsageError, match="True or False"):
        converter.write(scene, output, force="never")
    assert output.read_text() == "mine"


@pytest.mark.parametrize("typed", ["walls, tokens", "Walls tokens", "walls;tokens,"])
def test_layers_may_be_parted_by_commas_semicolons_or_spaces(typed):
    assert WriteOptions(layers=typed).layers == ("walls", "tokens")


def test_a_wrong_argument_is_a_usage_error(tmp_path):
    board = converter.annotate(converter.read(GUARDHOUSE))
    for call in (
        lambda: converter.read(GUARDHOUSE, portals="glass"),
        lambda: converter.annotate(board.scene, doors="ajar"),
        lambda: converter.write(board, tmp_path / "a.png", layers=["fog"]),
        lambda: converter.write(board, tmp_path / "a.yaml", walls="thick"),
        lambda: converter.write(board, tmp_path / "a.docx"),
    ):
        with pytest.raises(converter.UsageError, match="choose from"):
            call()


@pytest.mark.parametrize("name", ["a\0b", "a\0b.toml", "x" * 5000, "x" * 5000 + ".toml"], ids=len)
def test_a_name_that_no_file_can_have_is_an_input_or_an_output_error(name, tmp_path):
    scene = converter.read(GUARDHOUSE)
    for call in (
        lambda: converter.read(name),
        lambda: list(converter.read_all(name)),
        lambda: converter.read(GUARDHOUSE, image=name),
        lambda: converter.write(scene, tmp_path / "a.svg", image=name),
        *(lambda key=key: converter.annotate(scene, **{key: name}) for key in ("rules", "notes", "actors")),
    ):
        with pytest.raises(converter.InputError, match="file's name"):
            call()
    with pytest.raises(converter.OutputError):
        converter.write(scene, tmp_path / name, to="svg")


def test_keywords_take_what_their_flags_do(tmp_path):
    board = converter.annotate(converter.read(GUARDHOUSE), maps=["none"], gap="0,1", options=["elevation"])
    assert (board.tokens[0].sight, board.rules.options["elevation"]) == (None, True)
    converter.write(converter.read(GUARDHOUSE), tmp_path / "a.svg", layers=["none"])
    assert (tmp_path / "a.svg").read_bytes() == run(
        "convert", GUARDHOUSE, "--to", "svg", "--layers", "none"
    ).stdout_bytes


def test_a_scene_is_not_annotated_for_a_format_that_needs_no_board(tmp_path, monkeypatch):
    monkeypatch.setattr(converter.Encounter, "board", lambda self: pytest.fail("annotated"))
    lost = converter.write(converter.read(GUARDHOUSE), tmp_path / "a.xml")
    assert "lost-tokens" in [notice.code for notice in lost]


def test_a_folder_that_cannot_be_searched_for_notes_is_warned_of(monkeypatch):
    def refuse(folder):
        raise PermissionError(13, "Permission denied")

    scene = converter.read(GUARDHOUSE)
    monkeypatch.setattr(Path, "iterdir", refuse)
    assert "notes-not-searched" in [notice.code for notice in converter.annotate(scene).warnings]


def test_add_token_takes_a_size_and_stats_as_the_notes_do(tmp_path):
    stats = {"Agility": "4", "dnd5e": {"speed": "40 ft"}}
    entry = {"at": "B10", "side": "hostile", "size": [1, 2], "stats": stats, "weapons": ["Longbow"]}
    notes = saved(tmp_path / "notes.json", {"tokens": {"Troll": entry}})
    fight = converter.Encounter(converter.read(GUARDHOUSE), "dnd5e")
    fight.add_token("Troll", "B10", "hostile", size=(1, 2), stats=stats, weapons=["Longbow"])
    noted, added = (
        converter.Encounter(converter.read(GUARDHOUSE), "dnd5e", notes=notes).token("Troll"),
        fight.token("Troll"),
    )
    assert (added.token, added.targets, added.allowance) == (noted.token, noted.targets, 40)
    fight.add_token("Troll", "B9", size=2, stats={"dnd5e": {"reach": 10}})
    moved = fight.token("Troll")
    assert (moved.cell, moved.size, moved.allowance, moved.token.side) == ((1, 8), 2, 40, "hostile")
    assert fight.undo() and fight.token("Troll").token == added.token


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda fight: fight.add_token("X", "B2", size=0), "above 0"),
        (lambda fight: fight.add_token("X", "B2", stats={"agilty": 3}), "agility"),
        (lambda fight: fight.add_token("X", "B2", stats={"agility": "quick"}), "not a number"),
        (lambda fight: fight.add_token("X", "B2", stats={"classes": ["pirate"]}), "among the classes"),
        (lambda fight: fight.add_token("X", "B2", "enemy"), "not a side"),
        (lambda fight: fight.add_token(" ", "B2"), "needs a name"),
        (lambda fight: fight.add_token("X", "B2", stat={}), "stats"),
        (lambda fight: fight.move_token("Ash"), "cell"),
        (lambda fight: fight.token(0), "a token's name"),
        (lambda fight: converter.Encounter(GUARDHOUSE), "converter.read"),
        (lambda fight: converter.annotate(fight.scene, door="open"), "doors"),
        (lambda fight: converter.write(fight, "map.png"), "a Board or a Scene"),
    ],
)
def test_a_wrong_call_says_what_to_pass_and_changes_nothing(call, words):
    fight = converter.Encounter(converter.read(GUARDHOUSE))
    with pytest.raises(converter.UsageError, match=words):
        call(fight)
    assert not fight.undo()


@pytest.mark.parametrize("odd", [None, -1.5, math.nan, True, "", b"x", [None], ("a", "b"), {1: 2}, object()])
def test_any_argument_of_any_type_gives_an_answer_or_our_own_error(odd):
    fight, refused = converter.Encounter(converter.read(FIXTURES / "ford.yaml"), "dnd5e"), 0
    first, second = (token.name for token in fight.scene.tokens[:2])
    for call, usual in (
        (converter.Encounter, {"scene": fight.scene}),
        (fight.add_token, {"name": "X", "cell": "B2"}),
        (fight.move_token, {"name": first, "cell": "B2"}),
        (fight.remove_token, {}),
        (fight.set_door, {"place": "B2", "state": "open"}),
        (fight.token, {}),
        (fight.survey, {}),
        (fight.measure, {"start": first, "end": second}),
    ):
        for name in inspect.signature(call).parameters:
            try:
                call(**usual | {name: odd})
            except converter.VttgridError:
                refused += 1
            fight.undo()
    assert refused > 10
