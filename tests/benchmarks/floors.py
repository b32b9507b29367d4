"""A building against one of its floors: by the command, and in this process, where starting up adds nothing."""

import time

import converter
from tests.benchmarks import maps
from tests.support import saved

SIDE, STOREY_FT = 40, 15


def tower(floors, tokens, has_well):
    """A Foundry 14 scene of one dungeon on each level, with stairs, and maybe a room with no floors."""
    plan = maps.dungeon(SIDE, SIDE, 800, tokens)
    ids, regions = [f"level{number:011}" for number in range(floors)], []

    def region(number, kind, shapes, levels):
        elevation = {"bottom": number * STOREY_FT, "top": (number + 1) * STOREY_FT}
        boxes = [
            {"type": "rectangle", "x": x * 100, "y": y * 100, "width": side * 100, "height": side * 100, "hole": hole}
            for x, y, side, hole in shapes
        ]
        behaviors = [{"type": kind, "system": {}}]
        regions.append({"_id": f"region{len(regions):010}", "elevation": elevation, "levels": levels})
        regions[-1] |= {"shapes": boxes, "behaviors": behaviors}

    for number in range(1, floors):
        region(number - 1, "changeLevel", [(2 + 8 * (number % 4), 18, 1, False)], ids[number - 1 : number + 1])
        if has_well:
            region(number, "defineSurface", [(0, 0, SIDE, False), (17, 25, 6, True)], [])
    levels = [
        {
            "_id": one,
            "name": f"Floor {number}",
            "elevation": {"bottom": number * STOREY_FT, "top": (number + 1) * STOREY_FT},
        }
        for number, one in enumerate(ids)
    ]
    return plan | {
        "levels": levels,
        "regions": regions,
        "walls": [wall | {"levels": [one]} for one in ids for wall in plan["walls"]],
        "tokens": [
            token | {"level": one, "elevation": number * STOREY_FT}
            for number, one in enumerate(ids)
            for token in plan["tokens"]
        ],
    }


def seconds(file, rules, output):
    start = time.process_time()
    converter.write(converter.annotate(converter.read(file), rules), output, force=True)
    return time.process_time() - start


def floors_against_one(folder, command_seconds):
    """The least of five runs each."""
    for title, tokens, has_well, rules, suffix in (
        ("no tokens", 0, False, "genesys", "json"),
        ("6 tokens a floor", 6, False, "genesys", "json"),
        ("those, and a well of open air", 6, True, "genesys", "json"),
        ("the same under 13th-age", 6, True, "13th-age", "json"),
        ("the same under cyno", 6, True, "cyno", "json"),
        ("the same to Foundry", 6, True, "genesys", "foundry.json"),
        ("the same to a sheet", 6, True, "genesys", "html"),
    ):
        files = {count: saved(folder / f"{count}.json", tower(count, tokens, has_well)) for count in (1, 3, 12)}
        for how, timed in (("convert", command_seconds), ("in one process", seconds)):
            runs = [[timed(file, rules, folder / f"out.{suffix}") for file in files.values()] for _ in range(5)]
            one, *others = (min(column) / count for count, column in zip(files, zip(*runs, strict=True), strict=True))
            figures = "; ".join(f"{each / one:.2f} n" for each in others)
            print(f"3 and 12 floors, {title}, {how}: {figures} times one ({one:.2f} s); target 1.2 n", flush=True)
