"""Buildings for tests, by hand or from a seed. A cell is 5 ft, and every length is in cells."""

import random
from dataclasses import replace

from converter.model.building import joined
from converter.model.cells import Box
from converter.model.hex_grid import Hexes
from converter.model.lighting import Light, Lighting
from converter.model.origin import Source
from converter.model.scene import Area, Landing, Scene, Token, Wall

NAMES = ["Cellar", "Hall", "Gallery", "Attic"]
GRIDS = ["square", "hex-rows", "hex-columns"]


def box(left, top, width=1, height=1):
    return (left, top), (left + width, top), (left + width, top + height), (left, top + height)


def air(*place):
    return Area("impassable", box(*place), air=True)


def standing(name, column, row, side="neutral", size=1, **more):
    """A token whose top-left square is this one. Its name is its id."""
    return Token(name, name, (column + size / 2, row + size / 2), size, side, **more)


def floor(name, elevation, columns=9, rows=7, grid="square", ambient="bright", **things):
    """`things` are lists of `walls`, `areas`, `tokens`, `lights` and `landings`."""
    return Scene(
        "Building",
        Box(0, 0, columns, rows),
        Source("inch-map", level=name),
        floor_elevation=elevation,
        hexes=None if grid == "square" else Hexes.new(grid),
        lighting=Lighting(ambient),
        **{key: tuple(some) for key, some in things.items()},
    )


def building(*floors):
    """It opens on the first."""
    return joined(floors[0], floors[1:])


def random_building(
    seed, columns=9, rows=7, grid="square", *, tokens=2, large=False, heights=False, odd_walls=False, dark=False
):
    """Two to four floors, each with walls, doors, slow ground and so many `tokens`, and most with some open air.

    Stairs join each floor to the next, now and then one way or secretly, and there may be teleports.
    `large` makes some tokens 2 cells wide; `heights` adds low walls, obstacles, raised ground, tall tokens and fliers;
    `odd_walls` adds limited, proximity and one-way walls; and `dark` adds darkness, lamps, torches and darkvision.
    """
    rng, floors, elevation = random.Random(seed), [], 0
    for name in NAMES[: rng.randint(2, 4)]:
        one = floor(name, elevation, columns, rows, grid, walls=[_wall(rng, columns, rows) for _ in range(5)])
        areas = [Area("difficult", _patch(rng, one, 2)), *(_opening(rng, one) for _ in range(2 * bool(floors)))]
        if rng.random() < 0.3:
            areas.append(Area("open", _patch(rng, one, 2)))
        one = replace(one, areas=tuple(areas), tokens=tuple(_tokens(rng, one, tokens, large)))
        for is_wanted, change in ((heights, _with_heights), (odd_walls, _with_odd_walls), (dark, _in_the_dark)):
            one = change(rng, one) if is_wanted else one
        floors.append(one)
        elevation += rng.choice([2, 2, 3, 4, 1, 2.4])
    floors = _with_stairs(rng, floors)
    return joined(floors.pop(rng.randrange(len(floors))), floors)


def _point(rng, columns, rows):
    return round(rng.uniform(0, columns), 3), round(rng.uniform(0, rows), 3)


def _patch(rng, scene, most):
    width, height = rng.randint(1, most), rng.randint(1, most)
    columns, rows = map(int, scene.extent[2:])
    return box(rng.randint(0, columns - width), rng.randint(0, rows - height), width, height)


def _wall(rng, columns, rows):
    (x, y), kind = _point(rng, columns, rows), rng.choice(["wall", "wall", "wall", "window", "curtain", "door", "door"])
    if rng.random() < 0.6:
        x, y, length = round(x), round(y), rng.randint(1, 3)
        end = rng.choice([(x + length, y), (x, y + length)])
    else:
        end = round(x + rng.uniform(-2, 2), 3), round(y + rng.uniform(-2, 2), 3)
    state = rng.choice([{}, {}, {"open": True}, {"locked": True}]) if kind == "door" else {}
    return Wall((x, y), end, kind, **state)


def _opening(rng, scene):
    if rng.random() < 0.7:
        return Area("impassable", _patch(rng, scene, 5), air=True)
    return Area("impassable", tuple(_point(rng, *scene.extent[2:]) for _ in range(3)), air=True)


def _tokens(rng, scene, count, large):
    """On cells of their own, some of them in open air."""
    grid = scene.grid
    cells = rng.sample([cell for cell in map(grid.cell_of, range(grid.count)) if grid.is_on_map(cell)], count)
    for number, cell in enumerate(cells):
        name, size = f"{scene.floor[0]}{number}", rng.choice([1, 1, 2]) if large else 1
        at = tuple(round(float(value), 9) for value in grid.centre(cell))
        yield Token(name, name, at, size, rng.choice(["friendly", "friendly", "hostile", "hostile", "neutral"]))


def _with_heights(rng, scene):
    spans = [{}, {}, {"top": 0.62}, {"top": 1.46}, {"top": 2.74}, {"bottom": 1.66, "top": 3.38}]
    statures = [{}, {}, {"height": 0.66}, {"height": 2.22}, {"elevation": 2}]
    ground = Area("ground", _patch(rng, scene, 3), elevation=rng.choice([-1, 1, 1, 2]))
    obstacle = Area("obstacle", _patch(rng, scene, 1), height=rng.choice([None, 0.62, 1.46]))
    return replace(
        scene,
        walls=tuple(wall._replace(**rng.choice(spans)) for wall in scene.walls),
        areas=(ground, *scene.areas, obstacle),
        tokens=tuple(token._replace(**rng.choice(statures)) for token in scene.tokens),
    )


def _with_odd_walls(rng, scene):
    sorts = [{}, {"sight": "limited"}, {"sight": "limited"}, {"one_way": "left"}, {"one_way": "right"}]
    sorts += [{"sight": "proximity", "threshold": 2.3}, {"sight": "reverse-proximity", "threshold": 2.3}]
    sorts += [{"light": "passes"}, {"sight": "passes", "light": "blocks"}]
    more = [_wall(rng, *map(int, scene.extent[2:])) for _ in range(3)]
    walls = (wall._replace(**rng.choice(sorts)) if wall.kind == "wall" else wall for wall in (*scene.walls, *more))
    return replace(scene, walls=tuple(walls))


def _in_the_dark(rng, scene):
    sorts = [{}, {}, {}, {"angle": 100, "facing": rng.randrange(360)}, {"shadows": False}, {"darkens": True}]
    lights = [
        Light(_point(rng, *scene.extent[2:]), rng.uniform(0, 4), rng.uniform(3, 7), **rng.choice(sorts))
        for _ in range(rng.randint(0, 2))
    ]
    gear = [{}, {}, {"light": Light(bright=3.1, dim=6.1)}, {"stats": {"darkvision": 20}}]
    return replace(
        scene,
        lighting=Lighting(rng.choice(["dark", "dark", "dark", "dim", "bright"])),
        lights=tuple(lights),
        tokens=tuple(token._replace(**rng.choice(gear)) for token in scene.tokens),
    )


def _with_stairs(rng, floors):
    landings = [[] for _ in floors]
    ends = [(lower, lower + 1, "stairs") for lower in range(len(floors) - 1) for _ in range(rng.choice([1, 1, 2]))]
    ends += [(rng.randrange(len(floors)), rng.randrange(len(floors)), "teleport") for _ in range(rng.choice([0, 0, 1]))]
    for number, (first, second, kind) in enumerate(ends):
        here = _patch(rng, floors[0], 2)
        there = here if kind == "stairs" and rng.random() < 0.7 else _patch(rng, floors[0], 2)
        ways, secret = rng.choice(["both"] * 6 + ["there", "back"]), rng.random() < 0.08
        ids = f"{number}a", f"{number}b"
        landings[first].append(Landing(ids[0], here, leads_to=ids[1:] * (ways != "back"), kind=kind, secret=secret))
        landings[second].append(Landing(ids[1], there, leads_to=ids[:1] * (ways != "there"), kind=kind, secret=secret))
    return [replace(one, landings=tuple(some)) for one, some in zip(floors, landings, strict=True)]
