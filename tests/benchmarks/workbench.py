"""The workbench's speed. What is timed inside Chromium is by the clock, since it spans several processes."""

import os
import shutil
from contextlib import ExitStack, contextmanager
from statistics import median, quantiles

from playwright.sync_api import sync_playwright

from converter.edits import parse_placing
from converter.model.cell_names import cell_name
from tests.benchmarks.timing import CAVES, RELEASE, Run, in_release, party_in_the_caves, row, seconds_for, vttgrid
from tests.browser import CHROMIUM
from tests.support import saved
from tests.workbench.driving import DESKTOP, Gm, Tab, serving

# From the button's release until a part of the map is new on the screen, as a word drawn in that frame reports.
TIME_THE_DROP = """(id) => {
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
        watcher.observe(document.getElementById(id), { childList: true, subtree: true });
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


def _caves_in(folder):
    """A copy with twelve tokens in its notes."""
    placings = map(parse_placing, party_in_the_caves()[1])
    entries = {one.name: {"at": cell_name(one.place), "side": one.side} for one in placings}
    saved(folder / "caves.notes.yaml", "tokens:\n" + "".join(f"  {name}: {entry}\n" for name, entry in entries.items()))
    return shutil.copyfile(CAVES, folder / "caves.dd2vtt")


def _middles(placings):
    return [(one.place[0] + 0.5, one.place[1] + 0.5) for one in map(parse_placing, placings)]


@contextmanager
def _gms_in_the_caves(folder, *commands):
    """One for each command, with its own copy and its own browser."""
    with sync_playwright() as driver, ExitStack() as servers:
        gms = []
        for number, command in enumerate(commands):
            home = folder / str(number)
            server = servers.enter_context(serving(home, _caves_in(home), command=command))
            page = driver.chromium.launch(executable_path=CHROMIUM).new_page(**DESKTOP)
            page.goto(server.address)
            gms.append(Gm(page).settle())
        yield gms


def _seconds_until_shown(gm, part, start, *way):
    """Of a drag, or of a click if it has no `way`."""
    gm.page.evaluate(TIME_THE_DROP, part)
    gm.carry(start, *way)
    gm.page.wait_for_timeout(100)  # as a hand rests before it lets go
    gm.page.mouse.up()
    seconds = gm.page.evaluate("dropped") / 1000
    gm.settle()
    return seconds


def wall_drawn_and_erased(folder):
    """With a token chosen, from the button's release until the map's own walls are on the screen with its answers."""
    scene, tokens, stops = party_in_the_caves()
    gestures = {
        "Wall": [[(x, y), (x + 3, y + 2)] for x, y in _middles(stops[:11])],
        "Erase": [[wall.a] for wall in scene.walls[400::800]],
    }
    with _gms_in_the_caves(folder, vttgrid(), *[in_release(vttgrid())] if RELEASE else []) as gms:
        for gm in gms:
            gm.click(_middles(tokens)[2])
        for (mode, each), title in zip(gestures.items(), ("drawn", "erased"), strict=True):
            for gm in gms:
                gm.tool("Walls", mode)
            times = [[_seconds_until_shown(gm, "uprights", *gesture) for gm in gms] for gesture in each]
            for which, pick in (("median", median), ("slowest", max)):
                runs = (Run(pick(column)) for column in zip(*times, strict=True))
                row(f"Workbench, a wall {title} on the caves, the {which} of {len(each)} by the clock", *runs)


def in_the_workbench(folder):
    _token_dropped(folder / "browser")
    os.environ["HOME"] = os.environ["USERPROFILE"] = str(folder)
    _area_dragged(Tab(_caves_in(folder / "area")))
    _torch_carried(Tab(_caves_in(folder / "torch")))


def _token_dropped(folder):
    _, tokens, stops = party_in_the_caves()
    places, times = _middles(tokens), []
    with _gms_in_the_caves(folder, vttgrid()) as [gm]:
        for number, stop in enumerate(_middles(stops)):
            times.append(_seconds_until_shown(gm, "under", places[number % len(places)], stop))
            places[number % len(places)] = stop
        row("Workbench, from a token's drop to its overlay, by the clock", Run(median(times)))
        _report_frames(gm, places[0])


def _seconds_to_answer(tab, question, asked):
    def ask():
        assert tab.post(f"{tab.scene}/{question}", json=asked).status_code == 200

    return seconds_for(ask)


def _seconds_to_move(tab, token_id, x, y):
    change = {"do": "place_tokens", "places": {token_id: [x, y]}, "snaps": True}
    asked = {"change": change, "chosen": [token_id], "ground": tab.view["ground"]["key"]}
    return _seconds_to_answer(tab, "view", asked)


def _area_dragged(tab):
    """One step of a drag, as the server answers it, beside a token's move to the same place."""
    mover, places = tab.view["tokens"][0]["id"], [token["at"] for token in tab.view["tokens"]]
    for game in ("dnd5e", "genesys"):
        assert tab.ask("set_game", game=game).status_code == 200
        moves, drags = [], {name: [] for name in AREAS}
        for number, (x, y) in enumerate(places * 2):
            moves.append(_seconds_to_move(tab, mover, x + 1, y))
            placing = {"viewer": mover, "at": [x + 0.5, y + 0.5], "near": [x, y], "heading": 15 * number}
            for name, shape in AREAS.items():
                drags[name].append(_seconds_to_answer(tab, "area", shape | placing))
        slowest = max(AREAS, key=lambda name: median(drags[name]))
        title = f"Workbench, dragging the slowest area under {game}, a {slowest}, against moving a token"
        row(title, Run(median(drags[slowest])), Run(median(moves)))


def _torch_carried(tab):
    """By night among the map's own lights, as the server answers: one token, with a torch and without."""
    mover, places = tab.view["tokens"][0]["id"], [token["at"] for token in tab.view["tokens"]]
    times = {"torch": [], "none": []}
    assert tab.ask("set_ambient", ambient="dark").json["shade"]
    for x, y in places * 2:
        for step, (light, taken) in zip((-1, 1), times.items(), strict=True):
            assert tab.ask("set_tokens", values={mover: {"light": light}}).status_code == 200
            taken.append(_seconds_to_move(tab, mover, x + step, y))
    row("Workbench, moving a torch bearer, against another token", *(Run(median(one)) for one in times.values()))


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
