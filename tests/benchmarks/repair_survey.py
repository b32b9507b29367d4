"""Measure repair over real maps: `python -m tests.benchmarks.repair_survey FOLDER...`.

It takes every square-grid scene that has walls, with its doors open. The rooms are worked out
afresh by `tests.repair.oracle`, which shares no geometry with repair.
"""

import statistics
import sys
import time
from collections import Counter
from pathlib import Path

from converter.checks import findings_in
from converter.pipeline.setup import Setup
from converter.pipeline.stages import Stages
from converter.readers import read_scene
from converter.readers.options import ReadOptions
from converter.repair.connections import Connections
from converter.repair.gaps import noticeable
from converter.sources import Found, find_scenes
from converter.writers.registry import writer_for
from converter.writers.request import Request, WriteOptions
from tests.repair.oracle import leaks, sealed_passages

CORNERS = {"genesys": "soft", "fabula": "none"}


def walled_scenes(paths):
    for found in find_scenes(paths):
        if isinstance(found, Found):
            scene = read_scene(found.document(), ReadOptions())
            if scene.walls and not any(notice.code in ("hex-grid", "gridless") for notice in scene.warnings):
                yield scene


def doors_without_edges(layout):
    connections = Connections(layout)
    return int((connections.edges_of[connections.doors()] == 0).sum())


def counts_for(scene):
    plain, mended = (Stages(scene, Setup(doors="open", repair=repair)).layout for repair in (False, True))
    findings = findings_in(mended)
    counts = {
        "scenes": 1,
        "cells": scene.columns * scene.rows,
        "cells moved": len(mended.standing),
        "gaps closed": len(noticeable(mended.bridges)),
        "scenes with a gap": bool(noticeable(mended.bridges)),
        "doors": len(Connections(plain).doors()),
        "doors without an edge, before": doors_without_edges(plain),
        "doors without an edge, after": doors_without_edges(mended),
        "sealed passages that check names": sum(finding.code == "passage-sealed" for finding in findings),
        "scenes that check calls sound": not any(finding.needs_attention for finding in findings),
    }
    for rules, corners in CORNERS.items():
        counts[f"{rules}: sealed, before"] = sealed_passages(plain, corners)
        counts[f"{rules}: sealed, after"] = sealed_passages(mended, corners)
        counts[f"{rules}: leaking steps"] = leaks(mended, corners)
    return counts


def cpu_seconds(scene, repair):
    """The least of three conversions to a board, without starting Python or reading the file."""
    times = []
    for _ in range(3):
        start, stages = time.process_time(), Stages(scene, Setup(doors="open", repair=repair))
        board = stages.board
        writer_for("board").render(Request(board.scene, board.rules, lambda board=board: board, WriteOptions(), "map"))
        times.append(time.process_time() - start)
    return min(times)


def main(paths):
    totals, added = Counter(), []
    for scene in walled_scenes(paths):
        totals.update(counts_for(scene))
        added.append((cpu_seconds(scene, True) - cpu_seconds(scene, False), scene.name))
    for name, total in totals.items():
        print(f"{name}: {total:,}")
    seconds = [extra for extra, _ in added]
    print(f"CPU seconds added: median {statistics.median(seconds):.3f}", end=", ")
    print(f"ninth decile {statistics.quantiles(seconds, n=10)[-1]:.3f}, most {max(added)[0]:.2f} ({max(added)[1]})")


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
