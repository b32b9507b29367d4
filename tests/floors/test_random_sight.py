"""Sight and light between floors agree with the plain program, and with themselves, on seeded random buildings."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

import converter
from converter.engine.sight.floors import obstruction_between, sees_from
from converter.model.board import CLEAR, UNSEEN
from converter.model.building import alone, each_floor
from converter.writers.board import board_to_json
from tests.reference.buildings import GRIDS, random_building
from tests.reference.floors import PlainBuilding

GAMES = ["genesys", "13th-age", "fabula", "dnd5e", "pf1e", "pf2e", "cyno"]


def annotated(scene, rules):
    board = converter.annotate(scene, rules)
    return board, PlainBuilding(board.every_floor, board_to_json(board), ground_blocks=rules != "fabula")


def games_of(scene, rules):
    encounter = converter.Encounter(scene, rules)
    return encounter.layers.answers(encounter.scene).game.floors.values()


def sights_between_floors(scene, rules):
    return {
        (viewer.token.id, other.token.id): sighting.sight
        for game in games_of(scene, rules)
        for viewer in game.battle.creatures
        if not viewer.visits
        for other, sighting in zip(game.battle.creatures, game.view(viewer, False).sightings, strict=True)
        if other.visits
    }


def rules_for(seed):
    """Cyno's ground is as drawn, and the plain program's is in whole cells."""
    return GAMES[seed % 7], {"heights": seed % 2 and seed % 7 != 6, "large": seed % 7 != 6}


@pytest.mark.parametrize("seed", range(14))
def test_sight_is_as_the_plain_program_has_it(seed):
    rules, more = rules_for(seed)
    board, plain = annotated(random_building(seed, 8, 6, GRIDS[seed % 3], odd_walls=True, **more), rules)
    for (_, here), (name, there) in permutations(plain.floors.items(), 2):
        taken = {cell for other in there.board.tokens for cell in other.cells}
        for viewer in here.board.tokens:
            eye, sights = here.head_of(viewer), {target.id: target.sight for target in viewer.targets}
            for other in there.board.tokens:
                assert (
                    sights[other.token.id] == ["none", "clear"][plain.is_open(here, eye, there, there.head_of(other))]
                )
            cells = [cell for cell in plain.grid.cells if cell not in taken and plain.grid.is_on_map(cell)]
            marks = viewer.elsewhere[name].sight if name in viewer.elsewhere else np.full(board.grid.shape, UNSEEN)
            expected = [cell for cell in cells if plain.is_open(here, eye, there, there.head_on(cell))]
            assert [cell for cell in cells if marks[cell[::-1]] == CLEAR] == expected


@pytest.mark.parametrize("seed", range(9))
def test_light_is_as_the_plain_program_has_it(seed):
    scene = random_building(seed, 8, 6, GRIDS[seed % 3], heights=seed % 2, odd_walls=True, dark=True)
    _, plain = annotated(scene, "dnd5e")
    for floor in plain.floors.values():
        own, found = (one.light for one in (converter.annotate(alone(floor.scene), "dnd5e", maps=()), floor.board))
        shadows = replace(alone(floor.scene), lighting=floor.scene.lighting._replace(ambient="bright"))
        darkened = converter.annotate(shadows, "dnd5e", maps=()).light
        for cell in filter(plain.grid.is_on_map, plain.grid.cells):
            mark, own_mark, shadow = ("." if one is None else ".dx"[one[cell[::-1]]] for one in (found, own, darkened))
            marks = {own_mark, *plain.light_from_other_floors(floor, cell)}
            assert mark == ("x" if "darkness" in marks or shadow == "x" else min(marks)), (floor.scene.floor, cell)


@pytest.mark.parametrize("seed", range(7))
def test_sight_is_mutual_where_no_wall_has_a_near_side(seed):
    scene = random_building(seed, grid=GRIDS[seed % 3], tokens=10, large=True, heights=seed % 2)
    sights = sights_between_floors(scene, GAMES[seed % 7])
    assert sights == {(other, viewer): sight for (viewer, other), sight in sights.items()}


@pytest.mark.parametrize("seed", range(7))
def test_a_mirrored_or_turned_building_has_the_same_sight(seed):
    """Most walls and edges are on the grid, so that many lines only touch them."""
    scene, rules = random_building(seed, 8, 8, tokens=10, odd_walls=True), GAMES[seed % 7]
    for move, mirrors in ((lambda x, y: (8 - x, y), True), (lambda x, y: (8 - y, x), False)):

        def moved(floor, move=move, mirrors=mirrors):
            walls = [one._replace(a=move(*one[mirrors]), b=move(*one[not mirrors])) for one in floor.walls]
            areas = [one._replace(points=tuple(move(*point) for point in one.points)) for one in floor.areas]
            tokens = [one._replace(at=move(*one.at)) for one in floor.tokens]
            return replace(floor, walls=tuple(walls), areas=tuple(areas), tokens=tuple(tokens), landings=())

        assert sights_between_floors(each_floor(scene, moved), rules) == sights_between_floors(scene, rules)


@pytest.mark.parametrize("seed", range(7))
def test_looking_back_from_a_target_and_naming_what_hides_it_agree_with_sight(seed):
    rules, scene = GAMES[seed % 7], random_building(seed, grid=GRIDS[seed % 3], tokens=4, heights=True, odd_walls=True)
    sights = sights_between_floors(scene, rules)
    for game in games_of(scene, rules):
        for viewer, other in permutations(game.battle.creatures, 2):
            if other.visits and not viewer.visits:
                is_seen, here = sights[viewer.token.id, other.token.id] == "clear", game.grid.index_of(viewer.cell)
                assert sees_from(game, viewer, np.arange(game.grid.count), other)[here] == is_seen
                assert (obstruction_between(game, viewer, other) is None) == is_seen
