"""The benchmark: `python -m tests.benchmarks [WORD...]`. It prints figures, and their ratios within one run.

A word picks a group, or the measures whose names hold it. `waits` is the work that a GM waits longest for, and
`corpus` is every real scene. Those that need the corpus of real maps are passed over without it.
VTTGRID_RELEASE may name the `vttgrid` command of the last release, in a virtual environment, to run that alongside.
It needs Linux or macOS.
"""

import statistics
import sys
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

from PIL import Image

import converter
from converter.edits.walls import SetDoor
from converter.errors import NotAMapError
from converter.games import BUILT_IN
from converter.model.cells import midpoint
from converter.options import ReadOptions
from converter.readers import read_scene
from converter.sources import Found, find_scenes
from tests.benchmarks import maps
from tests.benchmarks.timing import (
    CAVES,
    USUAL,
    Run,
    beside_the_release,
    compared,
    compared_here,
    once,
    party_in_the_caves,
    python,
    row,
    seconds_for,
    vttgrid,
)
from tests.support import CORPUS, saved, scene_of, uvtt

SLOW_SCENES = {
    "v10-lancer-hex.db": ["Moebius Space Station", "Abandoned Station", "Ramshackle colony", "Crashed Ship"],
    "v07-expanse-ships.db": ["Launch"],
}


def convert(folder, source, *flags):
    """The command that writes a board, of a file or of a generated map."""
    if isinstance(source, dict):
        source = saved(folder / f"map-{len(list(folder.iterdir()))}.json", source)
    return vttgrid("convert", source, *flags, "-o", folder / "out.board.json", "--force")


def token_flags(placings):
    return [word for placing in placings for word in ("--token", placing)]


# What a GM waits longest for


def slow_scenes(folder):
    for pack, names in SLOW_SCENES.items():
        for name in names:
            beside_the_release(name, convert(folder, CORPUS / "foundry" / pack, "--scene", name, "--grid", "source"))


def regions(folder):
    many, few = maps.overlapping_regions(1000), maps.overlapping_regions(100)
    beside_the_release("1,000 overlapping regions", convert(folder, many), repeats=1)
    for title, flags in {"squares": [], "hexes": ["--grid", "hex-rows"], "Cyno": ["--rules", "cyno"]}.items():
        runs = compared(convert(folder, many, *flags), convert(folder, few, *flags))
        row(f"1,000 regions against 100, {title}", *runs)


def many_tokens(folder):
    beside_the_release("500 tokens on open ground", convert(folder, maps.battlefield(100, 500)), repeats=1)


def drawn_wall(folder):
    from tests.benchmarks.workbench import wall_drawn_and_erased

    wall_drawn_and_erased(folder)


def usual_scene(folder):
    command = vttgrid("convert", USUAL)
    floor = python("import click, shapely, jsonschema, json; json.load(open(sys.argv[1], encoding='utf-8'))", USUAL)
    row(f"{USUAL.name}, against importing its libraries and parsing it", *compared(command, floor, repeats=15))
    beside_the_release(USUAL.name, command, repeats=15)


def every_scene(folder):
    """Each is read, annotated and written once, in this process."""

    def to_a_board(found):
        converter.write(read_scene(found.document(), ReadOptions()), folder / "out.board.json", force=True)

    converter.write(converter.read(USUAL), folder / "first.board.json")  # so that no scene pays for the imports
    times = []
    for found in find_scenes([CORPUS]):
        with suppress(NotAMapError):
            if isinstance(found, Found):
                times.append((seconds_for(partial(to_a_board, found)), found.label.removeprefix(f"{CORPUS}/")))
    row(f"The median of {len(times)} scenes", Run(statistics.median(seconds for seconds, _ in times)))
    for seconds, label in sorted(times, reverse=True)[:10]:
        row(label, Run(seconds))


# Big fights


def each_game(folder):
    dungeon = saved(folder / "dungeon.json", maps.dungeon(64, 64, 1800, 30))
    for game in BUILT_IN:
        beside_the_release(f"30 tokens in a dungeon, {game}", convert(folder, dungeon, "--rules", game))


def giants(folder):
    beside_the_release("18 tokens 9 to 13 cells wide", convert(folder, maps.giants(100, 18)))


def cyno_tables(folder):
    for title, table in {
        "3,000 short walls": maps.table(48, 6, walls=3000),
        "100 round obstacles": maps.table(48, 6, obstacles=100),
        "200 figures": maps.table(48, 200, walls=60),
    }.items():
        beside_the_release(f"Cyno, {title}", convert(folder, table, "--rules", "cyno"))


def caves(folder):
    scene, tokens, stops = party_in_the_caves()
    beside_the_release(f"{CAVES.name}, 12 tokens", convert(folder, CAVES, *token_flags(tokens)))
    fight = converter.Encounter(scene, tokens=tokens)
    fight.board()

    def move(name, stop):
        fight.move_token(name, stop.partition("@")[2].partition(":")[0])
        fight.token(name)

    def open_door(name, door):
        fight.apply(SetDoor(midpoint(door.a, door.b), "open"))
        fight.token(name)

    doors = [wall for wall in scene.walls if wall.is_door]
    for title, change, cases in (("Moving a token", move, stops), ("Opening a door", open_door, doors)):
        times = [seconds_for(partial(change, f"T{number % 12}", case)) for number, case in enumerate(cases)]
        row(f"{title} there, and a token's answers", Run(statistics.median(times)))


def vast(folder):
    command = convert(folder, maps.dungeon(1000, 1000, 100_000, 10))
    beside_the_release("1,000 by 1,000 cells, 100,000 walls, 10 tokens", command, repeats=1)


# What a feature costs


def hexes(folder):
    for title, source in {
        "30 tokens in a dungeon": maps.dungeon(64, 64, 1800, 30),
        "30 tokens on open ground": maps.battlefield(100, 30),
    }.items():
        command = convert(folder, source)
        row(f"{title}, hexes against squares", *compared([*command, "--grid", "hex-rows"], command))


def heights(folder):
    command = convert(folder, maps.hills(64, 30))
    runs = compared(command, [*command, "--option", "heights=false"])
    row("30 tokens among hills and low walls, against no heights", *runs)


def light(folder):
    command = convert(folder, CAVES, *token_flags(party_in_the_caves()[1]))
    runs = compared(*([*command, "--ambient", light] for light in ("dark", "bright")))
    row(f"{CAVES.name}, 12 tokens, by night against by day", *runs)


def survey(folder):
    for title, source in {
        "rooms 200 by 200, 100 tokens": maps.dungeon(200, 200, 5000, 100),
        "a field 1,000 by 1,000, 2 tokens": maps.battlefield(1000, 2),
        "a corridor of 1,800 cells": maps.winding_corridor(60, 2),
    }.items():
        file = saved(folder / "map.json", source)
        runs = compared(vttgrid("survey", file, "--json"), convert(folder, file))
        row(f"A survey of {title}, against its board", *runs)


def tracing(folder):
    for cell_px in (100, 25):
        maps.painted_rooms((4000, 3000), cell_px).save(file := folder / "map.jpg", quality=90)
        drawing = vttgrid("convert", file, "--cell", f"{cell_px}px", "-o", folder / "map.png", "--force")
        runs = compared(vttgrid("trace", file, "--json"), drawing)
        row(f"Tracing 4,000 by 3,000 px in cells of {cell_px}, against converting it to a PNG", *runs)


def workbench(folder):
    from tests.benchmarks.workbench import in_the_workbench

    in_the_workbench(folder)


def help_text(folder):
    row("--help, against importing click", *compared(vttgrid("--help"), python("import click"), repeats=15))


# How work grows


def larger_map(folder):
    commands = (convert(folder, maps.dungeon(160, rows, rows * 70, 10, token_span=64)) for rows in (1600, 160))
    row("Ten times the cells and walls", *compared(*commands))


def more_floors(folder):
    row("12 floors round a well, against one", *compared(*(convert(folder, maps.tower(count)) for count in (12, 1))))


def more_secrets(folder):
    def players_copy(scene):
        return converter.Encounter(scene, players=True).scene

    works = (partial(players_copy, scene_of(maps.with_secret_doors(walls))) for walls in (10_000, 1_000))
    row("The players' copy of 10,000 walls against 1,000, a tenth of them secret doors", *compared_here(*works))


def more_tiles(folder):
    files = (maps.saved_with_tiles(folder / str(count), count) for count in (1000, 100))
    commands = (vttgrid("convert", file, "-o", folder / "out.dd2vtt", "--force") for file in files)
    row("1,000 tiles against 100", *compared(*commands))


def more_scenes(folder):
    picture = Image.effect_noise((2000, 2000), 20).convert("RGB")
    many, few = (maps.saved_with_pictures(folder / f"maps-{count}", count, picture) for count in (200, 20))
    for to, name in (("board", "boards"), ("foundry-module", "module.zip")):
        flags = "--to", to, "-o", folder / name, "--force", "--jobs", "1"
        row(f"200 scenes against 20, to {to}", *compared(*(vttgrid("convert", one, *flags) for one in (many, few))))
    runs = compared(*(vttgrid("convert", many, "-o", folder / "boards", "--force", "--jobs", n) for n in (2, 1)))
    row("Two workers against one, by the clock", *(Run(run.clock_seconds) for run in runs))
    saved(folder / "vttgrid.toml", f'sources = "{many.name}"\noutputs = [{{output = "built/"}}]')
    full, idle = (once(vttgrid("build", folder)) for _ in range(2))
    row("A build of the 200 with nothing to do, against the first", idle, full)


def large_picture(folder):
    file = saved(folder / "huge.dd2vtt", uvtt(40, 30, image="QUJD" * 50_000_000))
    parsing = python("import json; json.load(open(sys.argv[1], encoding='utf-8'))", file)
    row("A map with a 200 MB picture, against parsing it", *compared(vttgrid("convert", file), parsing))


GROUPS = {
    "waits": [slow_scenes, regions, many_tokens, drawn_wall, usual_scene],
    "corpus": [every_scene],
    "fights": [each_game, giants, cyno_tables, caves, vast],
    "features": [hexes, heights, light, survey, tracing, workbench, help_text],
    "growth": [larger_map, more_floors, more_secrets, more_tiles, more_scenes, large_picture],
}
NEED_THE_CORPUS = {slow_scenes, drawn_wall, usual_scene, every_scene, caves, light, workbench}


def main(words):
    chosen = [
        measure
        for group, measures in GROUPS.items()
        for measure in measures
        if not words or any(word == group or word in measure.__name__ for word in words)
    ]
    if not chosen:
        sys.exit(f"No measure has such a name. The groups are {', '.join(GROUPS)}.")
    for measure in chosen:
        if measure in NEED_THE_CORPUS and not CORPUS.is_dir():
            print(f"{measure.__name__}: passed over, since it needs the corpus")
            continue
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch))


if __name__ == "__main__":
    main(sys.argv[1:])
