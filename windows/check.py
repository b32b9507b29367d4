"""Try the download under Wine, as a GM would use it: `python windows/check.py ZIP`.

It needs Wine, and mingw-w64. A program that is alone on a terminal is, to Wine, one that was double-clicked.
"""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, Request, build_opener
from zipfile import ZipFile

import pexpect

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
LONGEST_WAIT_S = 300
MOST_PATH_CHARACTERS = 120  # Explorer unpacks no path of over 260, and the GM's own folders need the rest
AWKWARD_MAP = "D&D 100% (1) %PATH% ^é地.yaml"

# Only the download's own runtimes are used, since Wine's would hide that one is missing.
DLL_OVERRIDES = "ucrtbase=n,b;msvcp140,msvcp140_1,vcruntime140,vcruntime140_1=n;winedbg.exe,mscoree,mshtml=d"
# Wheels that are built from Rust load this part of Windows, which Wine 8 lacks.
BCRYPTPRIMITIVES = """
int SystemFunction036(void *, unsigned long);
__declspec(dllexport) int ProcessPrng(void *data, unsigned long size) { return SystemFunction036(data, size) & 1; }
"""


def check(download: Path) -> None:
    with TemporaryDirectory() as temporary, wine_set_up_in(Path(temporary)):
        top, maps = Path(temporary, "Zoë's 地図 & games (100%)", download.stem), Path(temporary, "Mes cartes à 地")
        with ZipFile(download) as archive:
            assert max(map(len, archive.namelist())) <= MOST_PATH_CHARACTERS
            archive.extractall(top)
        assert sorted(path.name for path in top.iterdir()) == ["Read me.txt", "program", "vttgrid.exe"]
        maps.mkdir()
        shutil.copy(FIXTURES / "ford.yaml", maps / AWKWARD_MAP)
        shutil.copy(FIXTURES / "manual/farm.jpg", maps)
        os.chdir(maps)
        unpacked = set(top.rglob("*"))
        for step in (has_every_import, converts, builds_with_workers, traces, serves_the_workbench):
            print(step.__name__.replace("_", " "), flush=True)
            step(top / "vttgrid.exe")
        assert set(top.rglob("*")) == unpacked, "something was written in the program's folder"
        print("keeps a failure on screen")
        keeps_a_failure_on_screen(top / "vttgrid.exe")


@contextmanager
def wine_set_up_in(folder: Path) -> Iterator[None]:
    """A new Windows, with another Python's settings in the way, and a browser that only notes its address."""
    (folder / "click.py").write_text("raise SystemExit('this is from the PYTHONPATH')")
    (folder / "xdg-open").write_text('#!/bin/sh\necho "$1" >> "$BROWSER_LOG"\n')
    (folder / "xdg-open").chmod(0o755)
    (folder / "browser.log").touch()
    os.environ.pop("DISPLAY", None)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.update(WINEPREFIX=str(folder / "wine"), WINEDEBUG="-all", WINEDLLOVERRIDES=DLL_OVERRIDES)
    os.environ.update(PYTHONPATH=on_windows(folder), PYTHONHOME=on_windows(folder), LC_ALL="C.UTF-8")
    os.environ.update(PATH=f"{folder}:{os.environ['PATH']}", BROWSER_LOG=str(folder / "browser.log"))
    (folder / "wine").mkdir()
    subprocess.run(["wineserver", "--persistent"], check=True)  # or Windows would boot again for each program
    try:
        subprocess.run(["wine", "winecfg", "-v", "win10"], stderr=subprocess.DEVNULL, check=True)
        dll = folder / "wine/drive_c/windows/system32/bcryptprimitives.dll"
        compiler = ["x86_64-w64-mingw32-gcc", "-shared", "-o", str(dll), "-xc", "-", "-ladvapi32"]
        subprocess.run(compiler, input=BCRYPTPRIMITIVES, text=True, check=True)
        yield
    finally:
        subprocess.run(["wineserver", "--kill"], check=False)  # only this prefix's


def has_every_import(launcher: Path) -> None:
    """Many are made late, so that no short run would miss a module that the builder had left out."""
    program, modules = launcher.with_name("program"), set[str]()
    for file in program.glob("packages/converter/**/*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module:
                modules.add(node.module)
    others = sorted(name for name in modules - {"fcntl"} if not name.startswith("converter"))
    run(program / "python.exe", "-c", f"import {', '.join(others)}")


def converts(launcher: Path) -> None:
    outputs = [
        Path(f"gué.{suffix}") for suffix in ("board.json", "foundry.json", "dd2vtt", "zip", "png", "html", "pdf")
    ]
    run(launcher, "convert", AWKWARD_MAP, *(f"--output={output}" for output in outputs))
    assert all(output.stat().st_size for output in outputs)
    assert "a valid board" in run(launcher, "validate", outputs[0])


def builds_with_workers(launcher: Path) -> None:
    Path("campaign").mkdir()
    for name in ("one", "two"):
        shutil.copy(AWKWARD_MAP, f"campaign/{name}.yaml")
    run(launcher, "init", "campaign")
    run(launcher, "build", "campaign", "--jobs", "2")


def traces(launcher: Path) -> None:
    run(launcher, "trace", "farm.jpg")
    assert "points" in Path("farm.notes.yaml").read_text("utf-8")


def serves_the_workbench(launcher: Path) -> None:
    """After a double click, and meanwhile after a drop of two maps."""
    dropped = [AWKWARD_MAP, "farm.jpg"]
    with workbench(launcher) as empty, workbench(launcher, *map(Path, dropped)) as address:
        assert json.loads(fetch(empty + "shelf/list", b"{}"))["sources"] == []
        sources = json.loads(fetch(address + "shelf/list", b"{}"))["sources"]
        scenes = [scene for source in sources for scene in source["scenes"]]
        assert [scene["file"] for scene in scenes] == dropped
        assert b"data:image" in fetch(f"{address}scenes/{scenes[0]['id']}/card", b"{}")
        assert b"<title>" in fetch(address)


def keeps_a_failure_on_screen(launcher: Path) -> None:
    expect_to_wait_for_a_key(double_click(launcher, Path("gone.dd2vtt")), "no such file")
    shutil.rmtree(launcher.with_name("program") / "packages/click")
    expect_to_wait_for_a_key(double_click(launcher), "No module named")
    inside_the_zip = Path(shutil.copy(launcher, Path.cwd()))
    expect_to_wait_for_a_key(double_click(inside_the_zip), "Extract All")

    from_a_shell = pexpect.spawn("wine", ["cmd", "/c", launcher.name], timeout=LONGEST_WAIT_S, encoding="utf-8")
    from_a_shell.expect(as_drawn("Extract All"))
    from_a_shell.expect(pexpect.EOF)  # with no key pressed


def expect_to_wait_for_a_key(window: "pexpect.spawn[str]", words: str) -> None:
    window.expect(as_drawn(words))
    window.expect(as_drawn("Press any key"))
    time.sleep(1)
    assert window.isalive()
    window.send(" ")
    window.expect(pexpect.EOF)
    assert window.wait() == 1


@contextmanager
def workbench(launcher: Path, *dropped: Path) -> Iterator[str]:
    """Gives the address of the page that it opened in the browser, and then stops it with Ctrl-C."""
    log = Path(os.environ["BROWSER_LOG"])
    log.write_text("")
    window = double_click(launcher, *dropped)
    window.expect(as_drawn("Ctrl-C"))
    deadline = time.monotonic() + LONGEST_WAIT_S
    while not (address := log.read_text().strip()):
        assert time.monotonic() < deadline, "no browser was opened"
        time.sleep(0.1)
    yield re.sub(r"\?key=(.*)", r"\1/", address)
    window.sendintr()
    window.expect(pexpect.EOF)
    assert window.wait() == 0


def double_click(launcher: Path, *dropped: Path) -> "pexpect.spawn[str]":
    """Explorer gives whole paths, and any working folder."""
    arguments = [on_windows(path) for path in (launcher, *dropped)]
    return pexpect.spawn("wine", arguments, cwd="/", timeout=LONGEST_WAIT_S, encoding="utf-8", dimensions=(50, 500))


def as_drawn(words: str) -> str:
    """A pattern for them, since Wine puts its commands to the terminal between the letters."""
    return r"(?:\s|\x1b\[[?\d;]*[A-Za-z])*".join(map(re.escape, words.replace(" ", "")))


def run(*command: str | Path) -> str:
    """Returns what it printed, which in a pipe is in a legacy code page."""
    done = subprocess.run(["wine", *command], input=b"", capture_output=True, timeout=LONGEST_WAIT_S, check=False)
    assert done.returncode == 0, done.stderr.decode("cp1252", "replace")
    return done.stdout.decode("cp1252")


def fetch(address: str, posted: bytes | None = None) -> bytes:
    request = Request(address, posted, {"Content-Type": "application/json"})
    with build_opener(ProxyHandler({})).open(request, timeout=LONGEST_WAIT_S) as response:
        return bytes(response.read())


def on_windows(path: Path) -> str:
    return "Z:" + str(path.absolute()).replace("/", "\\")


if __name__ == "__main__":
    check(Path(sys.argv[1]).resolve())
