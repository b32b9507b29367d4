"""Measure repair over real maps: `python -m tests.benchmarks.repair_survey [--grid SHAPE] FOLDER...`.

It takes every square-grid scene that has walls, with its doors open. The rooms are worked out
afresh by `tests.repair.oracle`, which shares no geometry with repair.
"""

import argparse
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np

from converter.encounter import Encounter
from converter.errors import NotAMapError
from converter.options import ReadOptions, WriteOptions
from converter.outputs.making import render
from converter.readers import read_scene
from converter.repair.gaps import noticeable
from converter.repair.rooms import Connections
from converter.sources import find_scenes
from converter.sources.found import Found
from converter.writers import writer_for
from tests.repair.oracle import leaks, sealed_passages

CORNERS = {"genesys": "soft", "fabula": "none"}


def walled_scenes(paths):
    for found in find_scenes(paths):
        with suppress(NotAMapError):
            scene = read_scene(found.document(), ReadOptions()) if isinstance(found, Found) else None
            if scene and scene.walls and scene.has_own_grid:
                yield scene


def doors_without_edges(layout):
    connections = Connections(layout.raster)
    return int((connections.edges_of[connections.doors()] == 0).sum())


def counts_for(scene, grid):
    encounters = [Encounter(scene, doors="open", repair=repair, grid=grid) for repair in (False, True)]
    plain, mended = (one.layers.layout(one.scene)[0] for one in encounters)
    findings = encounters[1].check()
    counts = {
        "scenes": 1,
        "cells": plain.grid.count,
        "cells moved": len(mended.raster.standing),
        "gaps closed": len(noticeable(mended.bridges)),
        "scenes with a gap": bool(noticeable(mended.bridges)),
        "doors": len(Connections(plain.raster).doors()),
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


def cpu_seconds(scene, grid, repair):
    """The least of three conversions to a board, without starting Python or reading the file."""
    times = []
    for _ in range(3):
        start = time.process_time()
        render(Encounter(scene, doors="open", repair=repair, grid=grid), writer_for("board"), WriteOptions(), "map")
        times.append(time.process_time() - start)
    return min(times)


def main(paths, grid):
    totals, added = Counter(), []
    for scene in walled_scenes(paths):
        totals.update(counts_for(scene, grid))
        added.append((cpu_seconds(scene, grid, True) - cpu_seconds(scene, grid, False), scene.name))
    for name, total in totals.items():
        print(f"{name}: {total:,}")
    if added:
        median, ninth_decile = np.quantile([extra for extra, _ in added], (0.5, 0.9))
        most, slowest = max(added)
        print(f"CPU seconds added: median {median:.3f}, ninth decile {ninth_decile:.3f}, most {most:.2f} ({slowest})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--grid")
    main(**vars(parser.parse_args()))
