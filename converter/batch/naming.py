"""Names for a batch's outputs: safe on Windows, and never the same for two scenes."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from unicodedata import normalize

from converter.sources import Found

_MOST_NAME_BYTES = 120  # leaves room for a suffix, and for a few folders within Windows' 260 characters


def output_paths(scenes: Sequence[Found], folder: Path, suffix: str, reserved: Iterable[str] = ()) -> dict[Found, Path]:
    """Where each scene goes, in the layout of the folders that it was found in.

    Names are told apart without their suffix and in any letter case, so files named after
    an output, such as its picture, cannot clash either. `reserved` are stems at the top.
    """
    homes = {scene: tuple(map(safe_name, scene.folders)) for scene in scenes}
    wanted = {scene: (*homes[scene], safe_name(scene.stem)) for scene in scenes}
    spoken_for = {_key(steps) for steps in wanted.values()}
    taken = {_key([stem]) for stem in reserved}
    paths = {}
    for scene, steps in wanted.items():
        stem, number = steps[-1], 1
        # A scene that is really called 'Cave-2' keeps that name, so a second 'Cave' skips it.
        while (key := _key([*homes[scene], stem])) in taken or (number > 1 and key in spoken_for):
            number += 1
            stem = f"{steps[-1]}-{number}"
        taken.add(key)
        paths[scene] = folder.joinpath(*homes[scene], stem + suffix)
    return paths


def safe_name(name: str) -> str:
    """A name that every system allows, that is not hidden, and that leads to no other folder."""
    from pathvalidate import sanitize_filename

    spaced = " ".join(normalize("NFC", name).split())
    printable = "".join(filter(str.isprintable, spaced))
    short = printable.encode("utf-8")[:_MOST_NAME_BYTES].decode("utf-8", "ignore").strip(". ")
    # Windows reserves CON and its like whatever follows the first dot.
    first, dot, rest = short.partition(".")
    tamed = sanitize_filename(first, "_", "universal") + dot + rest
    return str(sanitize_filename(tamed, "_", "universal")).strip(". ") or "scene"


def _key(steps: Iterable[str]) -> tuple[str, ...]:
    return tuple(normalize("NFC", step).casefold() for step in steps)
