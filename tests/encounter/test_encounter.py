"""An open encounter gives a fresh annotation's answers, and works out again only what a change disturbed."""

import gc
import json
import random
import weakref
from contextlib import suppress
from functools import partial, reduce

import pytest

import converter
from converter.edits import Draw, PlaceToken, RemoveToken
from converter.edits.walls import SetDoor, SetEveryDoor
from converter.encounter import answers, layers
from converter.games import BUILT_IN
from converter.model.scene import Area, Circle, Wall
from converter.writers.board import board_to_json
from tests.random_maps import cluttered
from tests.repair.maps import door, thin_corridor, two_pixel_gap
from tests.support import FIXTURES, figure, plan, run, saved, scene_of, token

GUARDHOUSE = FIXTURES / "guardhouse.json"
COLUMNS, ROWS = 10, 8
NAMES = ["T0", "T1", "T2", "T3", "New"]


def house(seed):
    """Clutter, and three doors with hairline gaps: to a wall, to a window and to each other."""
    source = cluttered(seed, COLUMNS, ROWS, walls=4, areas=2)
    source["walls"] += [
        {"points": [[5, 0], [5, 1.98]]},
        door([5, 2], [5, 3]),
        {"kind": "window", "points": [[5, 3.03], [5, 4.98]]},
        door([5, 5], [5, 6], open=True),
        door([7, 4], [8, 4]),
        door([8.02, 4], [9, 4]),
    ]
    source["figures"][1]["stats"] = {"weapons": ["spear", "rifle"], "flying": True}
    source["figures"][2]["stats"] = {"weapons": ["pistol", "bow"]}
    return scene_of(source | {"moves": [{"figure": "T1", "path": [[4.5, 2.5], [8, 2.5]]}]})


def random_edit(chance):
    def point():
        return chance.randint(0, COLUMNS * 4) / 4, chance.randint(0, ROWS * 4) / 4

    doorway, ground = chance.choice([(5, 2.5), (5, 5.5), (7.5, 4)]), ["difficult", "obstacle", "impassable", "open"]
    edits = {
        PlaceToken(chance.choice(NAMES), (chance.randrange(COLUMNS), chance.randrange(ROWS))): 4,
        RemoveToken(chance.choice(["figure-1", "figure-2", "added-1"])): 1,
        SetDoor(doorway, chance.choice(["open", "open", "closed", "locked"])): 4,
        SetDoor(doorway, kind=chance.choice(["door", "secret-door", "window", "curtain"])): 1,
        SetEveryDoor(chance.random() < 0.5): 1,
        Draw(walls=(Wall(point(), point(), chance.choice(["wall", "door"]), top=chance.choice([None, 0.6])),)): 1,
        Draw(areas=(Area(chance.choice(ground), circle=Circle(point(), 1.2), elevation=1),)): 1,
    }
    return chance.choices(list(edits), list(edits.values()))[0]


def as_json(encounter):
    return board_to_json(encounter.board())


@pytest.mark.parametrize(("seed", "rules"), list(enumerate(BUILT_IN * 2)))
def test_after_any_edits_and_undos_the_board_is_a_fresh_annotation(seed, rules):
    chance, fight, made, undone = random.Random(seed), converter.Encounter(house(seed), rules), [], []
    questions = [fight.board, fight.check, partial(fight.measure, "T3", "A1"), *[partial(fight.token, "T2")] * 5]
    for step in range(1, 13):
        chance.choice(questions)()
        if (change := chance.choice(["edit"] * 5 + ["undo", "undo", "redo"])) == "edit":
            with suppress(converter.InputError):  # a window has no state
                fight.apply(edit := random_edit(chance))
                made, undone = [*made, edit], []
        else:
            taken_from, put_on = (made, undone) if change == "undo" else (undone, made)
            assert getattr(fight, change)() == bool(taken_from)
            put_on += [taken_from.pop()] if taken_from else []
        if step % 6 == 0:
            edited = reduce(lambda scene, edit: edit.apply(scene), made, house(seed))
            assert as_json(fight) == board_to_json(converter.annotate(edited, rules))
            assert fight.check() == converter.Encounter(edited, rules).check()


@pytest.mark.parametrize("rules", BUILT_IN)
def test_changes_give_the_board_of_the_same_flags_and_notes(rules, tmp_path):
    scene = scene_of(plan(8, 4, [[[4, 0], [4, 1]], door([4, 1], [4, 2]), [[4, 2], [4, 4]]], [figure("Ash", 0, 0)]))
    fight = converter.Encounter(scene, rules, doors="closed")
    fight.move_token("ash", "B2")
    fight.add_token("Orc", (6, 1), "hostile")
    assert fight.token("Ash").targets[0].sight == "none"
    fight.set_door("D2", "open")
    assert fight.token("Ash").targets[0].sight == "clear"
    notes = saved(tmp_path / "a.notes.yaml", "doors: [{at: D2, state: open}]")
    fresh = board_to_json(converter.annotate(scene, rules, notes=notes, tokens=["Ash@B2", "Orc@G2:hostile"]))
    del fresh["source"]["notes"], fresh["scene"]["source"]["notes"]
    assert as_json(fight) == fresh


def test_a_bridge_beside_a_door_follows_its_state():
    fight = converter.Encounter(house(0))

    def bridge():
        return next((one.kind, one.open) for one in fight.board().bridges if 3 <= one.a[1] <= 3.03 and one.a[0] == 5)

    assert bridge() == ("window", False)
    fight.set_door((5, 2.5), "open")
    assert bridge() == ("door", True)


def test_each_layer_is_kept_until_what_it_rests_on_changes(monkeypatch):
    calls = []
    homes = {"gaps_on": layers, "repaired": layers, "Layout": layers, "Answers": answers, "annotate_creature": answers}
    for name, home in homes.items():
        monkeypatch.setattr(home, name, partial(lambda f, n, *a: calls.append(n) or f(*a), getattr(home, name), name))
    source = thin_corridor(figures=[figure("Ash", 2, 2), figure("Orc", 9, 2)])
    source["walls"].append(door([2, 1], [2, 5]))
    fight = converter.Encounter(scene_of(source))

    def work_after(change):
        calls.clear()
        change()
        fight.token("Ash")
        return " ".join(calls)

    assert work_after(int) == "gaps_on repaired Layout Answers annotate_creature"
    assert work_after(int) == ""
    assert work_after(lambda: fight.move_token("Orc", "J4")) == "Answers annotate_creature"
    assert work_after(lambda: fight.set_door("B3", "open")) == "Layout Answers annotate_creature"
    assert work_after(fight.undo) == ""
    assert work_after(lambda: fight.apply(Draw(walls=(Wall((9, 1), (9, 2)),)))).startswith("gaps_on repaired")


def test_measure_and_check_say_what_the_commands_do():
    fight = converter.Encounter(converter.read(GUARDHOUSE), "fabula", gap=0)
    fight.move_token("Ash", "E6")
    flags = "--rules", "fabula", "--token", "Ash@E6", "--gap", "0", "--json"
    asked = run("measure", GUARDHOUSE, "Ash", "1,1", "--via", "E7", "--also", "Ogre", "--burst", "2", *flags)
    assert fight.measure("Ash", (1, 1), via=["E7"], also="Ogre", burst="2") == json.loads(asked.stdout)
    fight = converter.Encounter(scene_of(two_pixel_gap()), repair=False)
    assert [(one.code, one.severity, one.cell) for one in fight.check()] == [("gap-open", "fault", (2, 2))]


def test_a_token_is_that_of_the_board_and_vantage_is_one():
    fight = converter.Encounter(scene_of(plan(5, 5, figures=[figure("Ash", 1, 1)])))
    assert fight.token("Ash") is fight.board().tokens[0]
    fight.remove_token("Ash")
    assert token(as_json(fight), "Vantage")["cell"] == list(fight.token("Vantage").cell) == [2, 2]


@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        (lambda fight: fight.move_token("Ahs", "A1"), converter.InputError, "did you mean 'Ash'"),
        (lambda fight: fight.move_token("Ash", "ZZ9"), converter.InputError, "off the board"),
        (lambda fight: fight.move_token("Ash", (1.5, 2)), converter.UsageError, "is not a cell"),
        (lambda fight: fight.move_token("Ash", 7), converter.UsageError, "is not a cell"),
        (lambda fight: fight.add_token("Imp", "A1", "foe"), converter.UsageError, "is not a side"),
        (lambda fight: fight.set_door("A1", "open"), converter.InputError, "no door or window at A1"),
        (lambda fight: fight.set_door((float("nan"), 1), "open"), converter.UsageError, "is not a cell"),
        (lambda fight: fight.set_door("A1", "ajar"), converter.UsageError, "choose from open, closed, locked"),
        (lambda fight: fight.token("Nobody"), converter.InputError, "guardhouse.json: has no token"),
    ],
)
def test_a_change_that_fails_says_why_and_changes_nothing(change, error, words):
    fight = converter.Encounter(converter.read(GUARDHOUSE))
    before = fight.scene
    with pytest.raises(error, match=words):
        change(fight)
    assert (fight.scene, fight.undo()) == (before, False)


@pytest.mark.parametrize("rules", BUILT_IN)
def test_a_finished_encounter_is_freed_without_the_garbage_collector(rules):
    fight = converter.Encounter(house(1), rules)
    gc.disable()
    try:
        fight.board(), fight.check(), fight.measure("T0", "T1")
        layout = weakref.ref(fight.layers.layout(fight.scene)[0])
        del fight
        assert layout() is None
    finally:
        gc.enable()
