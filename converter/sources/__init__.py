"""Finding scenes in whatever a GM holds: files, folders, packs, modules, worlds and zips. Sources are only read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import accumulate
from pathlib import Path
from unicodedata import normalize

from converter.errors import InputError, choices
from converter.files.document import Document
from converter.messages import flag, remedy
from converter.model.words import listed
from converter.readers import reader_named
from converter.sources.found import BEFORE_FLOOR, Discovery, Failed, Found, PassedOver, letters_of
from converter.sources.search import Search, Skip

__all__ = ["Discovery", "Failed", "Found", "PassedOver", "find_scenes", "matches", "one_scene"]

_OUTPUT = re.compile(r"\.((board|foundry)\.json|roll20\.txt)$", re.IGNORECASE)
_CLASH_NUMBER = re.compile(r"-\d+$")


def find_scenes(
    paths: Iterable[Path],
    patterns: Sequence[str] = (),
    format_name: str | None = None,
    skip: Skip | None = None,
    all_pictures: bool = False,
) -> Iterator[Discovery]:
    """Yield what the sources hold, one thing at a time and always in the same order.

    - `Found` is a scene; its `document()` is ready for `readers.read_scene`.
    - `PassedOver` is something in a folder or zip that is not a map.
    - `Failed` is a broken map, a damaged pack, a named source without a map, or a pattern that
      matches nothing. No input error is raised, so that one bad file stops nothing else.

    `patterns` keep only the scenes with such a name or id, where * and ? are wild. With
    `format_name`, a named file is taken for a map even if its content shows none. `skip` gives
    a reason to pass over a file or folder that a search comes upon, or None. With `all_pictures`,
    a picture among other maps counts as one even if nothing gives its grid.
    """
    search = Search(format_name and reader_named(format_name).name, skip, all_pictures)
    discoveries = _without_own_outputs(discovery for path in paths for discovery in search.source(path))
    return _picked(discoveries, patterns) if patterns else discoveries


def one_scene(path: Path, patterns: Sequence[str] = (), format_name: str | None = None) -> Document:
    """The only scene in a source, or the only one that `patterns` pick. Anything else is an InputError."""
    first, names, errors = None, [], []
    for discovery in find_scenes([path], patterns, format_name):
        if isinstance(discovery, Found):
            first = first or discovery
            names.append(discovery.name)
        elif isinstance(discovery, Failed):
            errors.append(discovery.error)
    if len(names) > 1:
        cause = f"has {len(names)} scenes{' that match' if patterns else ''}, and one is needed"
        raise InputError(cause + remedy("scene", f"; pick one with --scene: {listed(names, 40)}"), file=str(path))
    # Unless it was asked for by name, the scene that was meant may be the one that failed.
    if first is None or (errors and not patterns):
        raise errors[0]
    return first.document()


def _picked(discoveries: Iterator[Discovery], patterns: Sequence[str]) -> Iterator[Discovery]:
    """Leave out the scenes that no pattern matches. A pattern that matches nothing is a failure."""
    unused, names = dict.fromkeys(patterns), []
    for discovery in discoveries:
        if not isinstance(discovery, Found):
            yield discovery
            continue
        names.append(discovery.name)
        if matching := [pattern for pattern in patterns if matches(discovery, pattern)]:
            for pattern in matching:
                unused.pop(pattern, None)
            yield discovery
    for pattern in unused if names else ():
        label = flag("scene") + f" '{pattern}'"
        yield Failed(label, InputError(f"no scene has that name or id; {choices(pattern, names)}", file=label))


def _without_own_outputs(discoveries: Iterator[Discovery]) -> Iterator[Discovery]:
    """Pass over the boards, Foundry files and Roll20 texts in a folder that were made from a map found with them."""
    outputs: list[Found] = []
    stems: set[str] = set()
    for discovery in discoveries:
        if isinstance(discovery, Found) and discovery.searched_for and _OUTPUT.search(discovery.file.name):
            outputs.append(_unloaded(discovery))
            continue
        if isinstance(discovery, Found):
            stems.add(letters_of(discovery.stem))
        yield discovery
    for output in outputs:
        # It may be one floor of a building, unless it is a board, which holds them all.
        parts = [output.stem] if ".board." in output.file.name.lower() else output.stem.split(BEFORE_FLOOR)
        names = accumulate(parts, lambda *pair: BEFORE_FLOOR.join(pair))
        is_copy = stems & {letters_of(one) for name in names for one in (name, _CLASH_NUMBER.sub("", name))}
        yield PassedOver(output.label, "is an earlier output") if is_copy else output


def _unloaded(scene: Found) -> Found:
    document = copy(scene.document())  # a copy holds nothing that can be read again
    return replace(scene, document=lambda: copy(document))


def matches(scene: Found, pattern: str) -> bool:
    # Only * and ? are wild, since names like 'Inn [30x20]' are common.
    wild = _folded(pattern).replace("[", "[[]")
    return pattern == scene.id != "" or any(fnmatchcase(_folded(text), wild) for text in (scene.name, scene.stem))


def _folded(text: str) -> str:
    return normalize("NFKC", text).casefold().strip()
