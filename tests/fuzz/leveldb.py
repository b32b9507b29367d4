"""Damages LevelDB packs at random, and counts what the reader makes of them. It is not run in CI.

    python -m tests.fuzz.leveldb [ROUNDS] [SEED] [PACK...]

Plain damage must be refused, be warned of, or change nothing. Resealed damage has its checksums
worked out again, so that it reaches the code behind them; it may change the scenes, but like any
other it must not raise anything but an InputError. Exits 1 if either rule is broken.
"""

import random
import sys
import traceback
from collections import Counter
from pathlib import Path

from converter.errors import InputError
from converter.sources.entries import Entry
from converter.sources.leveldb import Cursor, TableFile, checksum
from converter.sources.packs import SCENES, LevelPack
from tests.sources.packs import PACKS, contents


class InMemory(Entry):
    """A file, or a folder of them."""

    identity = opened = document = None

    def __init__(self, content):
        self.content, self.label = content, "pack"

    @property
    def children(self):
        return {name: InMemory(data) for name, data in self.content.items()}

    def read_bytes(self, most_bytes=None):
        return self.content


def damaged(files, chance, resealed):
    name = chance.choice(sorted(name for name, data in files.items() if data))
    data = bytearray(files[name])
    if resealed and name != "CURRENT":
        spans = _table_spans(data) if name.endswith(".ldb") else _log_spans(data)
        start, end, checksum_at = chance.choice(spans)
        for _ in range(chance.randint(1, 3)):
            near_an_end = chance.choice([start + chance.randrange(24), end - 1 - chance.randrange(24)])
            at = min(max(chance.choice([near_an_end, chance.randrange(start, end)]), start), end - 1)
            data[at] = chance.choice([0, 1, 0x7F, 0x80, 0xFF, chance.randrange(256)])
        data[checksum_at : checksum_at + 4] = checksum(bytes(data[start:end])).to_bytes(4, "little")
        return files | {name: bytes(data)}
    at, size = chance.randrange(len(data)), chance.randint(1, 64)
    match chance.choice(["flip", "flip", "cut", "zero", "insert", "remove", "noise", "delete"]):
        case "flip":
            data[at] ^= 1 << chance.randrange(8)
        case "cut":
            del data[at:]
        case "zero":
            data[at : at + size] = bytes(len(data[at : at + size]))
        case "insert":
            data[at:at] = chance.randbytes(size)
        case "remove":
            del data[at : at + size]
        case "noise":
            data[at : at + size] = chance.randbytes(size)
        case "delete":
            return {other: content for other, content in files.items() if other != name}
    return files | {name: bytes(data)}


def _table_spans(data):
    """Each stretch that a checksum covers, with the checksum's place."""
    footer = Cursor(bytes(data[-48:]))
    _, _, index_start, index_size = (footer.varint() for _ in range(4))
    blocks = [slice(index_start, index_start + index_size), *TableFile(bytes(data))._blocks]
    return [(block.start, block.stop + 1, block.stop + 1) for block in blocks]


def _log_spans(data):
    spans, at = [], 0
    while at + 7 <= len(data):
        if (left := 32_768 - at % 32_768) < 7:
            at += left
            continue
        end = at + 7 + int.from_bytes(data[at + 4 : at + 6], "little")
        spans.append((at + 6, end, at))
        at = end
    return spans


def _read(files):
    pack = LevelPack(InMemory(files), SCENES)
    records = [pack.record(record_id) for record_id in pack.index]
    return records, any(map(pack.warnings, pack.index))


def outcome_of(files, originals):
    try:
        records, warned = _read(files)
    except InputError:
        return "refused"
    if warned:
        return "warned"
    if records == _read(originals)[0]:
        return "unchanged"
    # A log that stops between two records is one that LevelDB once wrote, so nothing can tell.
    is_earlier = all(originals[name].startswith(data) for name, data in files.items()) and len(files) == len(originals)
    cut = [name for name in files if files[name] != originals[name]]
    return "an earlier state" if is_earlier and cut[0].endswith(".log") else "changed"


def main(rounds=10_000, seed=0, *folders):
    usual = [PACKS / name for name in ("history", "adventure", "module/packs/scenes")]
    packs = [contents(Path(folder)) for folder in folders or usual]
    counts = Counter()
    for number in range(int(rounds)):
        chance, resealed = random.Random(f"{seed}-{number}"), number % 2 == 1
        originals = chance.choice(packs)
        files = damaged(originals, chance, resealed)
        try:
            outcome = outcome_of(files, originals)
        except Exception:
            traceback.print_exc()
            outcome = "crashed"
        if outcome == "crashed" or (outcome == "changed" and not resealed):
            harmed = {
                name: (len(data), len(files.get(name, "")))
                for name, data in originals.items()
                if files.get(name) != data
            }
            print(f"round {number}: {outcome}; sizes before and after: {harmed}")
        counts["resealed" if resealed else "plain", outcome] += 1
    for (damage, outcome), count in sorted(counts.items()):
        print(f"{damage:<9} {outcome:<17} {count:>7,}")
    return int(any(counts[key] for key in [("plain", "changed"), ("plain", "crashed"), ("resealed", "crashed")]))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
