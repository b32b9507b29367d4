"""The workbench's speed, as timed inside Chromium."""

import os
import random
import shutil
from statistics import median, quantiles
from time import perf_counter

from playwright.sync_api import sync_playwright

from converter.edits import parse_placing
from converter.files.yaml_layout import in_lines
from converter.model.cell_names import cell_name
from tests.browser import CHROMIUM
from tests.support import figure, plan, saved
from tests.workbench.driving import DESKTOP, Gm, Tab, serving

# From the button's release until the new overlay is on the screen, which a word drawn in the same frame reports.
TIME_THE_DROP = """() => {
    window.dropped = new Promise((done) => addEventListener("pointerup", ({ timeStamp }) => {
        const watcher = new MutationObserver(() => {
            watcher.disconnect();
            const word = Object.assign(document.createElement("p"), { textContent: "drawn", elementTiming: "overlay" });
            word.style.position = "fixed";
            document.body.append(word);
            new PerformanceObserver((entries, observer) => {
                observer.disconnect();
                word.remove();
                done(entries.getEntries()[0].renderTime - timeStamp);
            }).observe({ type: "element" });
        });
        watcher.observe(document.getElementById("under"), { childList: true, subtree: true });
    }, { once: true, capture: true }));
}"""
TIME_THE_FRAMES = """() => {
    const frames = (window.frameTimes = []);
    requestAnimationFrame(function note(time) {
        frames.push(time);
        if (window.frameTimes === frames) requestAnimationFrame(note);
    });
}"""


AREAS = {
    "burst": {"shape": "burst", "size_cells": 4},
    "spreading burst": {"shape": "burst", "size_cells": 4, "spreads": True},
    "cone": {"shape": "cone", "size_cells": 12},
    "line": {"shape": "line", "size_cells": 20},
    "cube": {"shape": "cube", "size_cells": 3},
}


def _noted(folder, tokens):
    """Puts them in the caves' notes, and gives their places."""
    placings = list(map(parse_placing, tokens))
    entries = {one.name: {"at": cell_name(one.place), "side": one.side} for one in placings}
    saved(folder / "caves.notes.yaml", "tokens:\n" + "".join(f"  {name}: {entry}\n" for name, entry in entries.items()))
    return [(one.place[0] + 0.5, one.place[1] + 0.5) for one in placings]


def caves_in_the_browser(file, folder, tokens, stops, release_seconds):
    places = _noted(folder, tokens)
    with serving(folder, shutil.copyfile(file, folder / "caves.dd2vtt")) as server, sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=CHROMIUM).new_page(**DESKTOP)
        page.goto(server.address)
        gm, times, release_times = Gm(page).settle(), [], []
        for number, stop in enumerate(map(parse_placing, stops)):
            if number % 8 == 0:
                release_times.append(release_seconds())
            start, places[number % 12] = places[number % 12], (stop.place[0] + 0.5, stop.place[1] + 0.5)
            page.evaluate(TIME_THE_DROP)
            gm.carry(start, places[number % 12])
            page.wait_for_timeout(100)  # as a hand rests before it lets go
            page.mouse.up()
            times.append(page.evaluate("dropped") / 1000)
            gm.settle()
        ours, theirs = median(times), median(release_times)
        print(
            f"Workbench, from a token's drop to its overlay: 1/{theirs / ours:.0f} of the release's cold annotate "
            f"({ours * 1000:.0f} ms / {theirs:.2f} s), the slowest of {len(times)} 1/{theirs / max(times):.0f}; "
            "target 1/15",
            flush=True,
        )
        _report_frames(gm, places[0])


def area_dragged(file, folder, tokens):
    """One step of a drag, as the server answers it, beside a token's move to the same place."""
    os.environ["HOME"], os.environ["USERPROFILE"] = str(folder), str(folder)
    places, tab = _noted(folder, tokens), Tab(shutil.copyfile(file, folder / "caves.dd2vtt"))
    mover = tab.view["tokens"][0]["id"]

    def seconds(question, asked):
        start = perf_counter()
        assert tab.post(f"{tab.scene}/{question}", json=asked).status_code == 200
        return perf_counter() - start

    for game in ("dnd5e", "genesys"):
        assert tab.ask("set_game", game=game).status_code == 200
        moves, drags = [], {name: [] for name in AREAS}
        for number, (x, y) in enumerate(places * 2):
            change = {"do": "place_tokens", "places": {mover: [x + 1, y]}, "snaps": True}
            moves.append(seconds("view", {"change": change, "chosen": [mover], "ground": tab.view["ground"]["key"]}))
            placing = {"viewer": mover, "at": [x + 0.5, y + 0.5], "near": [x, y], "heading": 15 * number}
            for name, shape in AREAS.items():
                drags[name].append(seconds("area", shape | placing))
        slowest = max(AREAS, key=lambda name: median(drags[name]))
        drag, move = median(drags[slowest]), median(moves)
        print(
            f"Workbench, dragging an area under {game}: {drag / move:.2f}x moving a token "
            f"({drag * 1000:.0f} ms for the slowest, a {slowest} / {move * 1000:.0f} ms); target 1",
            flush=True,
        )


def torch_carried(file, folder, tokens):
    """By night among the map's own lights, as the server answers: one token, with a torch and without."""
    os.environ["HOME"], os.environ["USERPROFILE"] = str(folder), str(folder)
    places, tab = _noted(folder, tokens), Tab(shutil.copyfile(file, folder / "caves.dd2vtt"))
    mover, times = tab.view["tokens"][0]["id"], {"none": [], "torch": []}
    assert tab.ask("set_ambient", ambient="dark").json["shade"]
    for x, y in places * 2:
        for step, (light, taken) in zip((-1, 1), times.items(), strict=True):
            assert tab.ask("set_tokens", values={mover: {"light": light}}).status_code == 200
            change = {"do": "place_tokens", "places": {mover: [x + step, y]}, "snaps": True}
            asked = {"change": change, "chosen": [mover], "ground": tab.view["ground"]["key"]}
            start = perf_counter()
            assert tab.post(f"{tab.scene}/view", json=asked).status_code == 200
            taken.append(perf_counter() - start)
    token, bearer = map(median, times.values())
    print(
        f"Workbench, moving a torch bearer among {len(tab.view['lights'])} lights: "
        f"{bearer / token:.2f}x moving a token ({bearer * 1000:.0f} ms / {token * 1000:.0f} ms); target 2",
        flush=True,
    )


def token_among_drawn_walls(folder):
    chance, os.environ["HOME"], os.environ["USERPROFILE"] = random.Random(1), str(folder), str(folder)
    corners = [(chance.randrange(1, 79), chance.randrange(1, 59)) for _ in range(2000)]
    walls = [{"points": [[x, y], [x + n % 2, y + 1 - n % 2]]} for n, (x, y) in enumerate(corners)]
    figures = [figure(f"T{number}", 2 * number, 10) for number in range(6)]
    saved(folder / "drawn.notes.yaml", "\n".join([*in_lines({"walls": walls}), ""]))
    sources = {"drawn": plan(80, 60, figures=figures), "own": plan(80, 60, walls, figures)}
    tabs = {name: Tab(saved(folder / f"{name}.json", source)) for name, source in sources.items()}
    times = {name: [] for name in tabs}
    for column in range(31):
        for name, tab in tabs.items():
            change = {"do": "place_tokens", "places": {"figure-1": [column + 0.5, 20.5]}, "snaps": True}
            asked = {"change": change, "chosen": ["figure-1"], "ground": tab.view["ground"]["key"]}
            start = perf_counter()
            assert tab.post(f"{tab.scene}/view", json=asked).status_code == 200
            times[name].append(perf_counter() - start)
    drawn, own = map(median, times.values())
    ratio = f"{drawn / own:.2f}x a source's ({drawn * 1000:.0f} ms / {own * 1000:.0f} ms)"
    print(f"Workbench, moving a token among 2,000 drawn walls: {ratio}", flush=True)


def _report_frames(gm, token):
    mouse = gm.page.mouse

    def dragging(start, button):
        mouse.move(*start)
        mouse.down(button=button)
        for x in (700, 400, 700, 400):
            mouse.move(x, 450, steps=30)
        mouse.up(button=button)

    def dragging_an_area():
        gm.page.keyboard.press("8")
        dragging((500, 300), "left")

    def zooming():
        for turn in [-30] * 30 + [30] * 30:
            mouse.wheel(0, turn)

    def frame_gaps(gesture):
        gm.page.wait_for_timeout(1000)
        gm.page.evaluate(TIME_THE_FRAMES)
        gesture()
        return gm.page.evaluate("frameTimes.slice(1).map((time, index) => time - frameTimes[index])")

    idle = median(frame_gaps(lambda: gm.page.wait_for_timeout(1000)))
    gestures = {
        "dragging a token": lambda: dragging(gm.on_screen(*token), "left"),
        "zooming": zooming,
        "panning": lambda: dragging((500, 300), "right"),
        "dragging an area": dragging_an_area,
    }
    for title, gesture in gestures.items():
        gaps = frame_gaps(gesture)
        print(
            f"Workbench, a frame while {title}: {median(gaps) / idle:.2f}x an idle one ({idle:.1f} ms), "
            f"and 9 in 10 within {quantiles(gaps, n=10)[-1] / idle:.2f}x",
            flush=True,
        )
