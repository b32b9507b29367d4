"""The benchmark: `python -m tests.benchmarks [WORD...]`. It prints ratios measured in one run.

Rows that need the corpus of real maps are passed over without it. Memory needs Linux or macOS.
Rows beside the release need VTTGRID_RELEASE to name its `vttgrid` command, installed in a virtual environment.
"""

import base64
import io
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

import converter
from converter.edits.walls import SetDoor
from converter.files.json_layout import laid_out
from converter.games import BUILT_IN
from converter.model.cells import midpoint
from converter.model.lighting import typed_light
from converter.writers.board import board_to_json
from tests.benchmarks import maps
from tests.benchmarks.floors import floors_against_one
from tests.benchmarks.survey import survey_against_conversion
from tests.benchmarks.tiles import many_tiles
from tests.benchmarks.tracing import tracing_against_drawing
from tests.reference.grid import PlainGrid
from tests.reference.sight import Body, PlainSight
from tests.support import CORPUS, ROOT, lay_out, saved, scene_of, uvtt, xy

CAVES = CORPUS / "uvtt/caves-of-chaos.dd2vtt"
RELEASE = os.environ.get("VTTGRID_RELEASE")
# An installed package has its bytecode, so the children may write theirs.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
# The child reports its own peak, since a peak read from outside starts at this process's size.
PEAK = """
import atexit, resource, runpy, sys
def peak():
    own = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    if sys.platform == "linux":
        own = next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith("VmHWM"))
    print("\\npeak", own, file=sys.stderr)
atexit.register(peak)
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    stderr: str


def python(code, *arguments):
    return [sys.executable, "-c", (PEAK if os.name == "posix" else "import runpy, sys\n") + code, *map(str, arguments)]


def vttgrid(*arguments):
    return python("runpy.run_module('converter', run_name='__main__')", *arguments)


def once(command):
    start = time.perf_counter()
    done = subprocess.run(
        command, capture_output=True, text=True, errors="replace", cwd=ROOT, env=ENVIRONMENT, check=False
    )
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(done.stderr)
    return Run(
        seconds, float(done.stderr.rpartition("peak")[2]) / 1024 if os.name == "posix" else float("nan"), done.stderr
    )


def compared(ours, theirs, repeats=9):
    """The median run of each. They take turns, so that a busy spell slows both."""
    runs = [(once(ours), once(theirs)) for _ in range(repeats)]
    return [sorted(column)[len(column) // 2] for column in zip(*runs, strict=True)]


def row(title, ours, theirs, target, memory=False):
    figures = f"{ours.seconds / theirs.seconds:.2f}x time ({ours.seconds:.3f} s / {theirs.seconds:.3f} s)"
    if memory:
        figures += (
            f", {ours.megabytes / theirs.megabytes:.2f}x memory ({ours.megabytes:.0f} / {theirs.megabytes:.0f} MB)"
        )
    print(f"{title}: {figures}; target {target}", flush=True)


def usual(folder):
    file = CORPUS / "foundry/v13-export-camp.json"
    file = file if file.exists() else saved(folder / "usual.json", maps.dungeon(45, 39, 333, 0))
    bare = python("import click, shapely, jsonschema, json; json.load(open(sys.argv[1], encoding='utf-8'))", file)
    row(f"Convert {file.name}", *compared(vttgrid("convert", file), bare, 25), "1.25x")
    as_drawn = vttgrid("convert", file, "--no-repair")
    row("The same against --no-repair", *compared(vttgrid("convert", file), as_drawn, 25), "1.2x")


def help_text(folder):
    row("--help", *compared(vttgrid("--help"), python("import click"), 25), "1.5x")


def fantasy_grounds(folder):
    file = CORPUS / "uvtt/dd-sample.dd2vtt"
    if not file.exists():
        picture = io.BytesIO()
        Image.effect_noise((2000, 2000), 20).convert("RGB").save(picture, "PNG")
        file = saved(folder / "art.dd2vtt", uvtt(20, 20, image=base64.b64encode(picture.getvalue()).decode()))
    peer = """import click, json, base64, io; from PIL import Image
data = base64.b64decode(json.load(open(sys.argv[1]))['image'])
Image.open(io.BytesIO(data)).convert('RGB').save(sys.argv[2])"""
    ours = vttgrid("convert", file, "-o", folder / "fg.xml", "--force")
    row(f"{file.name} to Fantasy Grounds", *compared(ours, python(peer, file, folder / "peer.jpg"), 15), "1x")


def standing(column, line):
    return Body(((column, line),), 0, 1.2)


def further_token(folder):
    def seconds_for(tokens):
        scene, times = scene_of(maps.dungeon(64, 64, 1800, tokens)), []
        for _ in range(5):
            start = time.perf_counter()
            laid_out(board_to_json(converter.annotate(scene, repair=False)))
            times.append(time.perf_counter() - start)
        return statistics.median(times)

    each = (seconds_for(21) - seconds_for(1)) / 20
    scene = scene_of(maps.dungeon(64, 64, 1800, 1))
    board = board_to_json(converter.annotate(scene, repair=False))
    token = board["tokens"][0]
    plain, (column, line) = PlainSight(PlainGrid(board), lay_out(scene).sight.walls, [], {}), token["cell"]
    start = time.perf_counter()
    counts = [[plain.lines(standing(column, line), standing(c, r)) for c in range(64)] for r in range(64)]
    reference = time.perf_counter() - start
    same = ["".join("xc..."[count] for count in counts_of_row) for counts_of_row in counts] == token["sight"]
    print(
        f"Each further token, {len(scene.walls):,} walls: {reference / each:.0f}x as fast "
        f"({each * 1000:.1f} ms / {reference:.1f} s), {'same' if same else 'DIFFERENT'} sight map; target 150x",
        flush=True,
    )


def heights(folder):
    flat = vttgrid("convert", saved(folder / "flat.json", maps.dungeon(64, 64, 1800, 30)), "--rules", "13th-age")
    if RELEASE:
        row("30 tokens on a map with no heights, against the release", *compared(flat, in_release(flat)), "1x")
    hills = vttgrid("convert", saved(folder / "hills.json", maps.hills(64, 30)))
    row("30 tokens among hills and low walls", *compared(hills, [*hills, "--option", "heights=false"], 5), "none")


def hexes(folder):
    corpus = {name: CORPUS / name for name in ("foundry/v13-export-camp.json", "uvtt/caves-of-chaos.dd2vtt")}
    work = {
        "30 tokens in a dungeon": [saved(folder / "dungeon.json", maps.dungeon(64, 64, 1800, 30))],
        "The same under dnd5e": [folder / "dungeon.json", "--rules", "dnd5e"],
        "30 tokens on open ground": [saved(folder / "field.json", maps.battlefield(100, 30))],
        "30 tokens among hills": [saved(folder / "hills.json", maps.hills(64, 30))],
        "500 by 500 with 25,000 walls": [saved(folder / "large.json", maps.dungeon(500, 500, 25_000, 10))],
    } | {file.name: [file] for file in corpus.values() if file.exists()}
    for title, arguments in work.items():
        squares = vttgrid("convert", *arguments)
        row(
            f"{title}, hexes against squares",
            *compared([*squares, "--grid", "hex-rows"], squares, 5),
            "2x",
            True,
        )
    for file in filter(Path.exists, [CORPUS / "foundry/v10-lancer-hex.db"]):
        squares = vttgrid("convert", file, "-o", folder / "pack", "--force", "--jobs", "1")
        row(
            f"{file.name}, its own hexes",
            *compared([*squares, "--grid", "source"], squares, 3),
            "2x",
            True,
        )


def larger_map(folder):
    files = [
        saved(folder / f"{rows}.json", maps.dungeon(160, rows, rows * 70, 10, token_span=64)) for rows in (1600, 160)
    ]
    row(
        "Ten times the cells and walls", *compared(*(vttgrid("convert", file) for file in files), 3), "10x", memory=True
    )


def larger_batch(folder):
    commands = []
    for count in (200, 20):
        for number in range(count):
            saved(folder / f"in{count}" / f"{number}.json", maps.dungeon(40, 40, 400, 4))
        commands.append(vttgrid("convert", folder / f"in{count}", "-o", folder / "out", "--force", "--jobs", "1"))
    row("Ten times the scenes", *compared(*commands, 3), "10x time, flat memory", memory=True)


def larger_module(folder):
    picture = io.BytesIO()
    Image.effect_noise((2000, 2000), 20).convert("RGB").save(picture, "JPEG")
    for count in (200, 20):
        for number in range(count):
            saved(folder / f"in{count}" / f"{number}.json", maps.dungeon(40, 40, 400, 4))
            (folder / f"in{count}" / f"{number}.jpg").write_bytes(picture.getvalue())
    for kind, name in (("folder", "module"), ("zip", "module.zip")):
        flags = "--to", "foundry-module", "-o", folder / name, "--force", "--jobs", "1"
        commands = (vttgrid("convert", folder / f"in{count}", *flags) for count in (200, 20))
        row(f"Ten times the scenes, to a module's {kind}", *compared(*commands, 3), "10x time, flat memory", True)


def build(folder):
    """The four runs take turns. The one map alone is a project of its own, less a run of that with nothing to do."""
    picture = io.BytesIO()
    Image.effect_noise((2000, 2000), 20).convert("RGB").save(picture, "JPEG")
    prep = '{to = "html", output = "prep/"}, {to = "png", output = "handouts/", players = true}'
    for title, outputs in (("sheets and handouts", prep), ("boards", '{output = "boards/"}')):
        projects = [folder / title / name for name in ("all", "one")]
        for project, count in zip(projects, (200, 1), strict=True):
            saved(project / "vttgrid.toml", f'sources = "maps"\noutputs = [{outputs}]')
            for number in range(count):
                saved(project / f"maps/{number}.json", maps.dungeon(40, 40, 400, 4))
                (project / f"maps/{number}.jpg").write_bytes(picture.getvalue())
        whole, alone = (vttgrid("build", project) for project in projects)
        full, runs = once(whole), []
        for number in range(7):
            for project in projects:
                saved(project / "maps/0.json", maps.dungeon(40, 40, 400, 4) | {"name": f"Changed {number}"})
            runs.append([once(command) for command in (whole, whole, alone, alone)])
        changed, idle, one, none = (sorted(column)[3] for column in zip(*runs, strict=True))
        row(f"200 scenes to {title}: nothing to do, against a full build", idle, full, "0.1x")
        added, own = (Run(more.seconds - less.seconds, 0, "") for more, less in ((changed, idle), (one, none)))
        row("What one changed map adds, against that map alone", added, own, "1x")


def workers(folder):
    if CORPUS.is_dir():
        commands = [
            vttgrid("convert", CORPUS / "foundry", "-o", folder / f"out{jobs}", "--force", "--jobs", jobs)
            for jobs in (2, 1)
        ]
        row("Two workers against one, on the Foundry corpus", *compared(*commands, 3), "0.65x")


def large_picture(folder):
    lines = [xy((column, line), (column + 1, line)) for column in range(0, 40, 2) for line in range(0, 30, 2)]
    file = saved(folder / "huge.dd2vtt", uvtt(40, 30, line_of_sight=lines, image="QUJD" * 50_000_000))
    bare = python("import json; json.load(open(sys.argv[1], encoding='utf-8'))", file)
    row("A 200 MB picture", *compared(vttgrid("convert", file), bare, 5), "1.5x", memory=True)


def heavy(title, *arguments):
    run = once(vttgrid("convert", *arguments))
    shown = "shown" if "annotating tokens" in run.stderr or "..." in run.stderr else "not shown"
    print(f"{title}: {run.seconds:.1f} s, {run.megabytes:.0f} MB, progress {shown}; target 2,000 MB", flush=True)


def tokens_by_lights(scene, count):
    lights = np.array([light.at for light in scene.lights]).astype(int)
    cells = list(dict.fromkeys(map(tuple, lights[np.random.default_rng(1).permutation(len(lights))].tolist())))
    return [f"T{n}@{column},{line}:{('friendly', 'hostile')[n % 2]}" for n, (column, line) in enumerate(cells[:count])]


def party_in_the_caves():
    """The scene, twelve tokens, and other places to move them to."""
    scene = converter.read(CAVES)
    placings = tokens_by_lights(scene, 52)
    return scene, placings[:12], placings[12:]


def light(folder):
    """On the corpus's most lit scene, with 357 lights."""
    if not CAVES.exists():
        return
    scene, tokens, stops = party_in_the_caves()
    for title, flags in (("", []), (", 12 tokens", [word for placing in tokens for word in ("--token", placing)])):
        night, day = (vttgrid("convert", CAVES, *flags, "--ambient", ambient) for ambient in ("dark", "bright"))
        row(f"{CAVES.name}{title}: dark, against bright", *compared(night, day), "1.5x")

    def seconds(work):
        return timeit.timeit(work, number=1)

    def medians(*works, repeats):
        return map(statistics.median, zip(*([seconds(one) for one in works] for _ in range(repeats)), strict=True))

    by_day = (
        partial(converter.annotate, one, ambient="bright", tokens=tokens) for one in (scene, replace(scene, lights=()))
    )
    lit, unlit = medians(*by_day, repeats=9)
    print(
        f"The same in daylight, against having no lights: {lit / unlit:.2f}x ({lit:.3f} s / {unlit:.3f} s); target 1x"
    )

    def mover(ambient, torch):
        placed = converter.Encounter(scene, tokens=tokens).scene
        bearers = tuple(one._replace(light=torch) for one in placed.tokens)
        fight = converter.Encounter(replace(placed, tokens=bearers), ambient=ambient)
        cells = (stop.split("@")[1].split(":")[0] for stop in stops)
        fight.board()
        return lambda: (fight.move_token("T0", next(cells)), fight.token("T0"))

    bearer, plain = medians(
        mover("dark", typed_light("torch", scene.cell_ft)), mover("bright", None), repeats=len(stops)
    )
    print(
        f"Moving one of 12 torch bearers there, against a token by day: {bearer / plain:.2f}x "
        f"({bearer * 1000:.0f} ms / {plain * 1000:.0f} ms); target 2x",
        flush=True,
    )


def floors(folder):
    def seconds(file, rules, output):
        return once(vttgrid("convert", file, "--rules", rules, "-o", output, "--force")).seconds

    floors_against_one(folder, seconds)


def in_release(command):
    """The same Python command in the release's environment. -I keeps this checkout off its path."""
    return [Path(RELEASE).with_name(Path(sys.executable).name), "-I", *command[1:]]


def beside_the_release(folder):
    file = CORPUS / "foundry/v13-export-camp.json"
    if RELEASE and file.exists():
        command = vttgrid("convert", file)
        row(f"Convert {file.name}, against the release", *compared(command, in_release(command), 31), "1.1x")


def plain_turns(folder):
    source = maps.dungeon(64, 64, 1800, 30)
    source["walls"] = [wall for wall in source["walls"] if not wall["door"]]
    file = saved(folder / "plain.json", source)
    for game in ("genesys", "dnd5e", "pf2e", "13th-age", "fabula", "cyno") if RELEASE else ():
        for question in (["convert", file], ["measure", file, "T0", "T1"]):
            command = vttgrid(*question, "--rules", game)
            title = f"No low walls or doors: {question[0]} under {game}, against the release"
            row(title, *compared(command, in_release(command)), "1x")
    if RELEASE:
        command = vttgrid("convert", saved(folder / "table.json", maps.table(48, 200, walls=60)), "--rules", "cyno")
        row("The same under cyno, with 100 enemies in the open", *compared(command, in_release(command), 3), "1x")


def cold_annotate_seconds(file, tokens):
    code = """import converter, time; scene = converter.read(sys.argv[1]); start = time.perf_counter()
converter.annotate(scene, tokens=sys.argv[2:]); print(time.perf_counter() - start, file=sys.stderr)"""
    return float(once(in_release(python(code, file, *tokens))).stderr.split()[0])


def area_drag(folder):
    if CAVES.exists():
        from tests.benchmarks.workbench import area_dragged

        area_dragged(CAVES, folder, party_in_the_caves()[1])


def torch_drag(folder):
    if CAVES.exists():
        from tests.benchmarks.workbench import torch_carried

        torch_carried(CAVES, folder, party_in_the_caves()[1])


def workbench(folder):
    if not (RELEASE and CAVES.exists()):
        return
    from tests.benchmarks.workbench import caves_in_the_browser

    _, tokens, stops = party_in_the_caves()
    caves_in_the_browser(CAVES, folder, tokens, stops, partial(cold_annotate_seconds, CAVES, tokens))


def drawn_walls(folder):
    from tests.benchmarks.workbench import token_among_drawn_walls

    token_among_drawn_walls(folder)


def open_encounter(folder):
    if not (RELEASE and CAVES.exists()):
        return
    scene, tokens, stops = party_in_the_caves()
    fight = converter.Encounter(scene, tokens=tokens)
    fight.board()
    doors = [midpoint(wall.a, wall.b) for wall in scene.walls if wall.is_door]
    changes = {
        "Moving a token": [partial(fight.move_token, cell=stop.split("@")[1].split(":")[0]) for stop in stops],
        "Opening a door": [lambda name, at=at: fight.apply(SetDoor(at, "open")) for at in doors],
    }
    for (title, each), target in zip(changes.items(), (30, 20), strict=True):
        times, release_times = [], []
        for number, change in enumerate(each):
            if number % 8 == 0:
                release_times.append(cold_annotate_seconds(CAVES, tokens))
            name, start = f"T{number % 12}", time.perf_counter()
            change(name)
            fight.token(name)
            times.append(time.perf_counter() - start)
        ours, theirs = statistics.median(times), statistics.median(release_times)
        print(
            f"{title}, then range, sight and reach: 1/{theirs / ours:.0f} of the release's cold annotate "
            f"({ours * 1000:.0f} ms / {theirs:.2f} s), the slowest of {len(times)} 1/{theirs / max(times):.0f}; "
            f"target 1/{target}",
            flush=True,
        )


def caves(folder):
    file = CAVES
    if file.exists():
        tokens = [word for placing in tokens_by_lights(converter.read(file), 50) for word in ("--token", placing)]
        for game in BUILT_IN:
            heavy(
                f"{file.name}, 50 tokens, {game}",
                file,
                "--rules",
                game,
                "--doors",
                "open",
                *tokens,
                "-o",
                folder / f"{game}.json",
            )


def handout(folder):
    def for_players(walls):
        scene = scene_of(maps.with_secret_doors(walls))
        return Run(
            min(timeit.repeat(lambda: converter.Encounter(scene, players=True).scene, number=1, repeat=3)), 0, ""
        )

    row(
        "--players on 10,000 walls against 1,000, a tenth of them secret doors",
        *map(for_players, (10_000, 1_000)),
        "12x",
    )


def against_the_release(title, target, *arguments, repeats=3):
    ours = vttgrid("convert", *arguments, "--force", "-o", arguments[0].with_name("ours.board.json"))
    theirs = in_release([*ours[:-1], arguments[0].with_name("theirs.board.json")])
    new, old = compared(ours, theirs, repeats)
    print(
        f"{title}: {old.seconds / new.seconds:.1f}x as fast ({new.seconds:.2f} s / {old.seconds:.2f} s), "
        f"{new.megabytes / old.megabytes:.2f}x memory ({new.megabytes:.0f} / {old.megabytes:.0f} MB); target {target}",
        flush=True,
    )


def big_tables(folder):
    tables = {
        "3,000 short walls": maps.table(48, 6, walls=3000),
        "100 round obstacles": maps.table(48, 6, obstacles=100),
        "200 figures": maps.table(48, 200, walls=60),
    }
    for title, table in tables.items() if RELEASE else ():
        against_the_release(f"Cyno, {title}", "5x", saved(folder / "table.json", table), "--rules", "cyno")
    files = (saved(folder / f"{walls}.json", maps.table(48, 6, walls=walls)) for walls in (3000, 300))
    row(
        "Cyno, ten times the walls", *compared(*(vttgrid("convert", one, "--rules", "cyno") for one in files), 3), "10x"
    )


def big_fights(folder):
    if RELEASE:
        battle, giants = (
            saved(folder / "battle.json", maps.battlefield(100, 500)),
            saved(folder / "giants.json", maps.giants(100, 18)),
        )
        against_the_release("500 tokens on open ground", "5x, and 0.5x memory", battle)
        against_the_release("18 tokens 9 to 13 cells wide", "20x", giants)


# The release has no open encounter, so this does by hand what one would: it keeps the layout and its caches.
ONE_FIGURE = """import converter, time
from converter.engine.battle import Battle
from converter.engine.games import game_for
from converter.engine.tokens import annotate_creature
from converter.pipeline.setup import Setup
from converter.pipeline.stages import Stages
setup = Setup("cyno", tokens=tuple(sys.argv[2:]))
stages = Stages(converter.read(sys.argv[1]), setup)
for index in (1, 0):
    layout, start = stages.layout, time.perf_counter()
    battle = Battle(layout, stages.rules)
    annotate_creature(game_for(battle, with_maps=True), battle.creatures[index], True)
print(time.perf_counter() - start, file=sys.stderr)"""


def big_caves(folder):
    if not (RELEASE and CAVES.exists()):
        return
    scene, tokens, stops = party_in_the_caves()
    flags = [word for placing in tokens for word in ("--token", placing)]
    against_the_release(f"{CAVES.name}, 12 tokens", "2x", Path(shutil.copy(CAVES, folder)), *flags, repeats=9)
    fight, times, release_times = converter.Encounter(scene, "cyno", tokens=tokens), [], []
    fight.token("T0")
    for stop in stops[:15]:
        release_times.append(float(once(in_release(python(ONE_FIGURE, CAVES, stop, *tokens[1:]))).stderr.split()[0]))
        start = time.perf_counter()
        fight.move_token("T0", cell=stop.split("@")[1].split(":")[0])
        fight.token("T0")
        times.append(time.perf_counter() - start)
    ours, theirs = statistics.median(times), statistics.median(release_times)
    print(
        f"One Cyno figure moved there, and its answers: {theirs / ours:.1f}x as fast ({ours * 1000:.0f} ms / "
        f"{theirs * 1000:.0f} ms), the slowest of {len(times)} {max(times) * 1000:.0f} ms; target 5x",
        flush=True,
    )


def vast(folder):
    file = saved(folder / "vast.json", maps.dungeon(1000, 1000, 100_000, 10))
    heavy("1,000 by 1,000, 100,000 walls, 10 tokens", file, "-o", folder / "v.json")


if __name__ == "__main__":
    for measure in (
        usual,
        beside_the_release,
        plain_turns,
        open_encounter,
        light,
        floors,
        many_tiles,
        tracing_against_drawing,
        workbench,
        area_drag,
        torch_drag,
        survey_against_conversion,
        drawn_walls,
        help_text,
        fantasy_grounds,
        further_token,
        heights,
        hexes,
        larger_map,
        larger_batch,
        larger_module,
        build,
        workers,
        large_picture,
        caves,
        handout,
        big_tables,
        big_fights,
        big_caves,
        vast,
    ):
        if not sys.argv[1:] or any(word in measure.__name__ for word in sys.argv[1:]):
            with tempfile.TemporaryDirectory() as scratch:
                measure(Path(scratch))
