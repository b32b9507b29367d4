"""What the rows share: running commands, here and in the release, and printing two runs side by side.

Times are the processor's, so that a busy machine changes them little.
"""

import os
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

import converter
from tests.support import CORPUS, ROOT

RELEASE = os.environ.get("VTTGRID_RELEASE")
USUAL = CORPUS / "foundry/v13-export-camp.json"
CAVES = CORPUS / "uvtt/caves-of-chaos.dd2vtt"  # the corpus's most walls and most lights

# An installed package has its bytecode, so the children may write theirs.
_ENVIRONMENT = {
    name: value for name, value in os.environ.items() if name not in ("PYTHONDONTWRITEBYTECODE", "PYTHONPATH")
} | {"OPENBLAS_NUM_THREADS": "1"}
# The child reports its own peak, since a peak read from outside starts at this process's size.
_REPORT_PEAK = """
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
    megabytes: float = 0
    clock_seconds: float = 0
    stdout: str = ""


def python(code, *arguments):
    return [sys.executable, "-c", _REPORT_PEAK + code, *map(str, arguments)]


def vttgrid(*arguments):
    return python("runpy.run_module('converter', run_name='__main__')", *arguments)


def in_release(command):
    """The same Python command in the release's environment. -I keeps this checkout off its path."""
    return [Path(RELEASE).with_name("python"), "-I", *command[1:]]


def once(command):
    def spent():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before, start = spent(), time.perf_counter()
    done = subprocess.run(
        command, capture_output=True, text=True, errors="replace", cwd=ROOT, env=_ENVIRONMENT, check=False
    )
    if done.returncode:
        sys.exit(done.stderr)
    megabytes = float(done.stderr.rpartition("peak")[2]) / 1024
    return Run(spent() - before, megabytes, time.perf_counter() - start, done.stdout)


def compared(*commands, repeats=3):
    """The median run of each. They take turns, so that a busy spell slows all."""
    runs = [list(map(once, commands)) for _ in range(repeats)]
    return [sorted(column)[len(column) // 2] for column in zip(*runs, strict=True)]


def seconds_for(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def compared_here(*works, repeats=3):
    """The same for calls in this process, where starting up adds nothing."""
    runs = [list(map(seconds_for, works)) for _ in range(repeats)]
    return [Run(statistics.median(column)) for column in zip(*runs, strict=True)]


def row(title, run, other=None):
    """A run's time and memory, with their ratios to another's."""
    if other is None:
        figures = f"{run.seconds:.3f} s" + (f", {run.megabytes:.0f} MB" if run.megabytes else "")
    else:
        figures = f"{run.seconds / other.seconds:.2f}x time ({run.seconds:.3f} s / {other.seconds:.3f} s)"
        if run.megabytes:
            figures += f", {run.megabytes / other.megabytes:.2f}x memory"
            figures += f" ({run.megabytes:.0f} / {other.megabytes:.0f} MB)"
    print(f"{title}: {figures}", flush=True)


def beside_the_release(title, command, repeats=3):
    """Prints a row, of our run alone if no release is named, and gives our run."""
    runs = compared(command, *([in_release(command)] if RELEASE else []), repeats=repeats)
    row(f"{title}, against the release" if RELEASE else title, *runs)
    return runs[0]


def party_in_the_caves():
    """The scene, twelve tokens, and forty other places to move them to, all beside its lights."""
    scene = converter.read(CAVES)
    lights = np.array([light.at for light in scene.lights]).astype(int)
    cells = list(dict.fromkeys(map(tuple, lights[np.random.default_rng(1).permutation(len(lights))].tolist())))
    placings = [f"T{n}@{column},{line}:{('friendly', 'hostile')[n % 2]}" for n, (column, line) in enumerate(cells[:52])]
    return scene, placings[:12], placings[12:]
