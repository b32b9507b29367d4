"""The real command, and a browser on its page that is worked as a GM would work it."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager, nullcontext
from io import BytesIO

import converter
from converter.workbench.server import application
from converter.workbench.shelf import Shelf
from tests.support import ROOT

# CI names the command that it installed from the wheel.
COMMAND = [os.environ["VTTGRID_COMMAND"]] if "VTTGRID_COMMAND" in os.environ else [sys.executable, "-m", "converter"]
SITE = "http://127.0.0.1:8123"
DESKTOP = {"viewport": {"width": 1440, "height": 900}}
TABLET = {"viewport": {"width": 820, "height": 1180}, "has_touch": True}


def converted(source, **reading):
    """What a command finds afterwards."""
    return converter.annotate(converter.read(source, **reading))


def token_in(source, name):
    return converted(source).tokens_named([name])[0]


def scene_ids(shelf):
    return [scene["id"] for source in shelf.listing()["sources"] for scene in source["scenes"]]


def shelf_of(source):
    return Shelf(source) if source else Shelf()


def bench_on(source, number=0, level=None):
    """As a workbench that has just been started has it."""
    shelf = shelf_of(source)
    return shelf.bench(scene_ids(shelf)[number], level)


@contextmanager
def serving(home, *arguments, command=COMMAND):
    """Gives the process, with the address that it printed."""
    environment = os.environ | {"HOME": str(home), "USERPROFILE": str(home), "VTTGRID_DEBUG": "1"}
    folder = home if "VTTGRID_COMMAND" in os.environ else ROOT
    command = [*command, *map(str, arguments), "--no-browser"]
    with subprocess.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True, preexec_fn=_hear_ctrl_c
    ) as process:
        process.address = process.stdout.readline().strip()
        try:
            yield process
        finally:
            process.kill()


# A job that a shell has put in the background is deaf to it, and so are its children.
_hear_ctrl_c = None if os.name == "nt" else lambda: signal.signal(signal.SIGINT, signal.default_int_handler)


class Tab:
    """Speaks to the server as the page does."""

    def __init__(self, source, shelf=None):
        self.shelf, self.level = shelf or shelf_of(source), ""
        self.client = application(self.shelf, "KEY").test_client()
        self.listing = self.post("shelf/list").json
        self.scenes = [scene for source in self.listing["sources"] for scene in source["scenes"]]
        if self.scenes:
            self.scene, self.view = f"scenes/{self.scenes[0]['id']}", {}
            self.ask()

    def post(self, path, **more):
        return self.client.post(f"/KEY/{path}", base_url=SITE, **({} if "data" in more else {"json": {}}) | more)

    def ask(self, do=None, **how):
        marks = ("revision", "level") if do in ("undo", "redo") else ("frame", "roster")
        change = do and {"do": do, "seen": {key: self.view[key] for key in marks}, **how}
        response = self.post(f"{self.scene}/view?level={self.level}", json={"change": change})
        self.view = response.json or self.view
        return response

    def put(self, name, x, y):
        [token] = [token["id"] for token in self.view["tokens"] if token["name"] == name]
        return self.ask("place_tokens", places={token: [x, y]}, snaps=True)

    def cell_of(self, name):
        return next(token["cell"] for token in self.view["tokens"] if token["name"] == name)

    def drop(self, files):
        return self.post("shelf/drop", data={"files": [(BytesIO(data), name) for name, data in files.items()]})


class Gm:
    """Places are in cells. Each action waits until the page has settled."""

    def __init__(self, page):
        self.page = page

    def settle(self):
        self.page.wait_for_selector("#bench[aria-busy]")
        self.page.evaluate(
            """async () => {
                do await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
                while (document.getElementById("bench").ariaBusy === "true");
            }"""
        )
        return self

    def drop(self, path, opens=True, meanwhile="0"):
        """A real file or folder, as from a file manager. `meanwhile` is a script to run before each step."""
        self.page.wait_for_selector(".drop, #bench[aria-busy]")
        session, data = self.page.context.new_cdp_session(self.page), {"items": [], "files": [str(path)]}
        with self.page.expect_navigation() if opens else nullcontext():
            for kind in ("dragEnter", "dragOver", "drop"):
                self.page.evaluate(meanwhile)
                drag = {"type": kind, "x": 500, "y": 400, "data": data | {"dragOperationsMask": 1}}
                session.send("Input.dispatchDragEvent", drag)

    def go_to_floor(self, name):
        self.floor_tab(name).click()
        self.settle()

    def floor_tab(self, name):
        return self.page.get_by_role("tablist", name="Floors").get_by_role("tab", name=name, exact=True)

    @property
    def floor(self):
        return self.page.locator(".floors [aria-selected=true]").inner_text()

    @property
    def floors(self):
        return self.page.locator(".floors [role=tab]").all_inner_texts()

    def on_screen(self, x, y):
        script = """([x, y]) => {
            const at = new DOMPoint(x, y).matrixTransform(document.getElementById("map").getScreenCTM());
            return [at.x, at.y];
        }"""
        return self.page.evaluate(script, [x * 100, y * 100])

    def point(self, x, y):
        self.page.mouse.move(*self.on_screen(x, y))
        self.settle()

    def click(self, *places):
        for place in places:
            self.page.mouse.click(*self.on_screen(*place))
            self.settle()

    def carry(self, start, *way):
        self.page.mouse.move(*self.on_screen(*start))
        self.page.mouse.down()
        for place in way:
            self.page.mouse.move(*self.on_screen(*place), steps=4)

    def drag(self, start, *way):
        self.carry(start, *way)
        self.page.mouse.up()
        self.settle()

    def press(self, *names, within="body"):
        for name in names:
            self.page.locator(within).get_by_role("button", name=name, exact=True).first.click()
            self.settle()

    def tool(self, name, *options):
        self.press(name, within=".tools")
        self.press(*options, within=".options")

    def tab(self, name):
        self.page.locator("#panel").get_by_role("tab", name=name).click()
        self.settle()

    def fill(self, label, text):
        self.page.get_by_label(label, exact=True).fill(str(text))
        self.page.keyboard.press("Tab")
        self.settle()

    def pick(self, label, value):
        self.page.get_by_role("combobox", name=label, exact=True).first.select_option(value)
        self.settle()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()
