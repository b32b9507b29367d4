"""Feed damaged copies of the fixtures to `vttgrid convert`, and report all that is not a result or a clear refusal.

    python -m tests.fuzz.readers --runs 5000 --seed 1 --keep findings/

Run N of a seed is always the same input. Each finding is cut down to a small input, and saved with its command.
"""

import argparse
import copy
import json
import random
import re
import shutil
import signal
import tempfile
import traceback
import warnings
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from converter.files.syntax import parse
from converter.games import BUILT_IN
from tests.fuzz.seeds import BASE_MAP, Seed, all_seeds
from tests.support import ROOT, run

TARGETS = ["board"] * 8 + ["foundry", "uvtt", "fantasy-grounds", "inch", "svg", "png", "html"]
TARGETS += ["foundry-module", "roll20", "pdf", "webp"]
FLAGS = [[]] * 6 + [["--players"], ["--no-repair"], ["--doors", "open"], ["--cell", "10ft"], ["--objects", "ignore"]]
FLAGS += [["--grid", "source"], ["--grid", "hex-rows"], ["--grid", "hex-columns"], ["--walls", "grid"]]
FLAGS += [["--walls", "mended"], ["--players", "--reveal", "seen"], ["--crop", "tokens"]]
FLAGS += [["--ambient", "dark"], ["--ambient", "dark", "--players", "--reveal", "reachable"]]
ODD_NUMBERS = [0, -1, 0.5, 2e-6, 1e-300, 0.002, 37, 900, 1e5, 1e7, -1e9, 1e14, 1e18, 1e299]
ODD_VALUES = [
    *(None, True, False, [], {}, [[]], [None], [{}], [0, 0], [[0, 0], [0, 0]], {"x": 0, "y": 0}),
    *(*ODD_NUMBERS, 10**400, float("nan"), float("inf")),
    *("", " ", "7", "1,5", "wide", "\0", "\ud800", "<b>&", "\u00b2", "x" * 3000),
]
ODD_BYTES = [b"", b"\0", b"\xff", b"\t", b"\n", b'"', b"{", b"[", b"<", b":", b"-", b"9999999999", b"1e999", b"nan"]
MOST_CPU_SECONDS = 10
MOST_SHRINKING_RUNS = 300


class Trial(NamedTuple):
    seed: Seed
    data: bytes
    flags: list[str]


class TooSlow(BaseException):
    """Not an Exception, so that the command cannot report it as one of its own."""


def slots_in(value):
    """Every (container, key) in a tree."""
    keys = list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    return [slot for key in keys for slot in [(value, key), *slots_in(value[key])]]


def with_value_changed(tree, chance):
    slots = slots_in(tree)
    if slots:
        (holder, key), (other_holder, other_key) = chance.choice(slots), chance.choice(slots)
        roll = chance.random()
        if roll < 0.15:
            del holder[key]
        elif roll < 0.3:
            holder[key] = copy.deepcopy(other_holder[other_key])
        elif roll < 0.8 and type(holder[key]) in (int, float) and abs(holder[key]) < 1e9:
            nearby = holder[key] * chance.choice([-1, 0.5, 1, 3]) + chance.choice([0, 1e-4, 0.5, 1, 18])
            holder[key] = chance.choice([nearby, chance.choice(ODD_NUMBERS)])
        else:
            holder[key] = copy.deepcopy(chance.choice(ODD_VALUES))
    return tree


def with_bytes_changed(data, chance):
    start, roll = chance.randrange(len(data) + 1), chance.random()
    numbers = list(re.finditer(rb"-?[\d.]+", data))
    if roll < 0.15:
        return data[:start]
    if roll < 0.6 and numbers:
        start, end = chance.choice(numbers).span()
        return data[:start] + json.dumps(chance.choice(ODD_VALUES)).encode() + data[end:]
    return data[:start] + chance.choice(ODD_BYTES) + data[start + chance.choice([0, 1, 1, 20]) :]


def tree_of(data):
    try:
        return parse(data.decode().removeprefix("!dungeonalchemist"))
    except Exception:
        return None


def trial_from(seed, chance):
    data, tree, changes = seed.data, tree_of(seed.data), chance.choice([1, 1, 2, 4])
    if isinstance(tree, dict) and chance.random() < 0.8:
        for _ in range(changes):
            tree = with_value_changed(tree, chance)
        data = json.dumps(tree).encode()
    elif seed.member and chance.random() < 0.5:
        data, seed = with_bytes_changed(seed.packed(data), chance), seed._replace(member="")
    else:
        for _ in range(changes):
            data = with_bytes_changed(data, chance)
    rules = [] if seed.flag == "--rules" else ["--rules", chance.choice(BUILT_IN)]
    return Trial(seed, data, ["--to", chance.choice(TARGETS), *rules, *chance.choice(FLAGS)])


def arguments_for(trial, folder):
    """Save a trial's input in a folder, and give the command that converts it."""
    seed, file = trial.seed, folder / trial.seed.name
    file.write_bytes(seed.packed(trial.data))
    if seed.name == "vttgrid.toml":
        shutil.copy(BASE_MAP, folder)
        return ["build", folder, "--jobs", "1"]
    source = [BASE_MAP, seed.flag, file] if seed.flag else [file]
    return ["convert", *source, *trial.flags, "--jobs", "1", "-o", f"{folder / 'out'}/"]


def outcome_of(trial):
    """'converted', 'refused', or the fault and where it arose."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            limit_cpu_time(MOST_CPU_SECONDS)
            result = run(*arguments_for(trial, Path(folder)))
        except TooSlow:
            return f"over {MOST_CPU_SECONDS} s on {trial.seed.name}"
        except Exception as error:
            ours = [frame for frame in traceback.extract_tb(error.__traceback__) if "converter" in frame.filename]
            return f"{type(error).__name__} at {Path(ours[-1].filename).relative_to(ROOT)}:{ours[-1].lineno}"
        finally:
            limit_cpu_time(0)
    if fault := re.search(r"vttgrid itself went wrong \((.{1,60})", result.stderr):
        return fault[1]
    return "refused" if result.exit_code else "converted"


def limit_cpu_time(seconds):
    def stop(*_):
        raise TooSlow

    if hasattr(signal, "setitimer"):  # Windows has none
        signal.signal(signal.SIGVTALRM, stop)
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)


def shrunk(trial, outcome):
    """The trial without every part of its JSON that the fault does not need."""
    tree, index = tree_of(trial.data), 0
    for _ in range(0 if outcome.startswith("over") else MOST_SHRINKING_RUNS):
        smaller = copy.deepcopy(tree)
        if index >= len(slots := slots_in(smaller)):
            break
        holder, key = slots[index]
        del holder[key]
        attempt = trial._replace(data=json.dumps(smaller).encode())
        if outcome_of(attempt) == outcome:
            tree, trial = smaller, attempt
        else:
            index += 1
    return trial


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="a pattern for the names of the files to damage")
    parser.add_argument("--keep", type=Path, default=Path("findings"), help="where findings are saved")
    options = parser.parse_args()
    warnings.simplefilter("error", RuntimeWarning)  # numpy's overflows would reach the GM's terminal
    seeds = [seed for seed in all_seeds() if re.search(options.only, seed.name)]
    if unsound := [seed.name for seed in seeds if outcome_of(Trial(seed, seed.data, [])) != "converted"]:
        parser.error(f"these fail even undamaged, so would test nothing: {unsound}")
    counts = Counter()
    for number in range(options.runs):
        trial = trial_from(seeds[number % len(seeds)], random.Random(f"{options.seed}/{number}"))
        outcome = outcome_of(trial)
        if outcome not in ("converted", "refused", *counts):
            folder = options.keep / f"{options.seed}-{number}"
            folder.mkdir(parents=True, exist_ok=True)
            print(f"{outcome}\n  vttgrid", *arguments_for(shrunk(trial, outcome), folder), flush=True)
        counts[outcome] += 1
    print(*(f"{count:7,} {outcome}" for outcome, count in counts.most_common()), sep="\n")
    return int(bool(counts.keys() - {"converted", "refused"}))


if __name__ == "__main__":
    raise SystemExit(main())
