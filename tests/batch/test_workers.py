"""Workers, and what a batch keeps in memory."""

import os
import re
import subprocess
import sys
import tracemalloc
from functools import partial
from operator import attrgetter

from converter.cli.terminal import counting_scenes
from converter.outputs.inventory import inventory_of
from converter.outputs.workers import results_of, run_each
from converter.sources import find_scenes
from tests.sources.packs import PACKS, contents, lines
from tests.support import FIXTURES, ROOT, foundry, run, saved


def test_two_workers_give_the_same_files_errors_and_table_as_one(tmp_path):
    broken = saved(tmp_path / "broken.json", foundry(tokens=[{"width": "wide"}]))
    sources, out, results = (PACKS / "module", FIXTURES / "ford.yaml", broken), tmp_path / "out", []
    for jobs in (1, 2):
        result = run("convert", *sources, "-o", out, "--jobs", jobs, "--report", out / "report.json")
        results.append((result.exit_code, result.stderr.partition("\n\n")[2], contents(out)))
        out.rename(tmp_path / str(jobs))
    assert results[0] == results[1]
    assert (results[0][0], len(results[0][2])) == (1, 4)


def test_a_worker_that_dies_loses_only_its_own_call():
    results = dict(results_of([os.getpid, partial(os._exit, 9), partial(abs, -2), partial(abs, -3)], workers=2))
    assert results.pop(1) is None
    assert results.pop(0) != os.getpid()
    assert results == {2: 2, 3: 3}


def test_a_fault_of_our_own_fails_one_scene_in_one_sentence():
    with inventory_of(find_scenes([PACKS / "module"])) as inventory:
        work = dict(zip(inventory.scenes, [attrgetter("absent"), attrgetter("stem")], strict=True))
        failed, done = run_each(inventory, work, jobs=1)
    assert "(The Guardhouse): vttgrid itself went wrong" in failed.error
    assert done.value == "Ruin [15x12]"


def test_memory_follows_the_largest_scene_and_not_the_batch(tmp_path):
    pack = saved(tmp_path / "big.db", lines(*(foundry(_id=str(n), thumb="x" * 200_000) for n in range(100))))
    tracemalloc.start()
    try:
        with inventory_of(find_scenes([pack])) as inventory:
            assert len(list(run_each(inventory, attrgetter("stem"), jobs=1))) == 100
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < pack.stat().st_size / 4


def test_one_usual_scene_is_parsed_once_and_imports_nothing_for_batches(tmp_path):
    script = """
import sys
from converter.cli import commands
from converter.files import document
parse, calls = document.parse, []
document.parse = lambda text: calls.append(1) or parse(text)
commands(["convert", *sys.argv[1:]], standalone_mode=False)
unwanted = {"multiprocessing", "cramjam", "pathvalidate", "pebble", "converter.sources.leveldb"}
print(len(calls), unwanted & set(sys.modules))
"""
    command = [sys.executable, "-c", script, FIXTURES / "guardhouse.json", "-o", tmp_path / "a.json"]
    assert subprocess.run(command, capture_output=True, text=True, cwd=ROOT).stdout == "1 set()\n"


def test_a_terminal_gets_a_bar_that_is_wiped_for_remarks_and_at_the_end(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with counting_scenes(2, wanted=True) as advance:
        advance("Cave", ["error: one"])
    shown = capsys.readouterr().err
    assert re.search(r" \rerror: one\n\r 50%.* 1/2 .*Cave\]\r", shown)
    assert shown.endswith(" \r")
