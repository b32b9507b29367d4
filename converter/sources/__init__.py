"""Finding scenes in whatever a GM holds: files, folders, packs, modules, worlds and zips. Sources are only read."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from converter.errors import InputError
from converter.files.document import Document
from converter.model.words import listed
from converter.sources.found import Failed, Finding, Found, PassedOver
from converter.sources.picking import picked, without_own_outputs
from converter.sources.search import Search, Skip

__all__ = ["Failed", "Finding", "Found", "PassedOver", "find_scenes", "one_scene"]


def find_scenes(
    paths: Iterable[Path], patterns: Sequence[str] = (), format_name: str | None = None, skip: Skip | None = None
) -> Iterator[Finding]:
    """Yield what the sources hold, one thing at a time and always in the same order.

    - `Found` is a scene; its `document()` is ready for `readers.read_scene`.
    - `PassedOver` is something in a folder or zip that is not a map.
    - `Failed` is a broken map, a damaged pack, a named source without a map, or a pattern that
      matches nothing. No input error is raised, so that one bad file stops nothing else.

    `patterns` keep only the scenes with such a name or id, where * and ? are wild. With
    `format_name`, a named file is taken for a map even if its content shows none. `skip` gives
    a reason to pass over a file or folder that a search comes upon, or None.
    """
    search = Search(format_name, skip)
    findings = without_own_outputs(finding for path in paths for finding in search.source(path))
    return picked(findings, patterns) if patterns else findings


def one_scene(path: Path, pattern: str | Sequence[str] | None = None, format_name: str | None = None) -> Document:
    """The only scene in a source, or the only one that `pattern` picks. Anything else is an InputError."""
    patterns = (pattern,) if isinstance(pattern, str) else pattern or ()
    first, names, errors = None, [], []
    for finding in find_scenes([path], patterns, format_name):
        if isinstance(finding, Found):
            first = first or finding
            names.append(finding.name)
        elif isinstance(finding, Failed):
            errors.append(finding.error)
    if len(names) > 1:
        cause = f"has {len(names)} scenes{' that match' if patterns else ''}, and one is needed"
        raise InputError(f"{cause}; pick one with --scene: {listed(names, 40)}", file=str(path))
    # Unless it was asked for by name, the scene that was meant may be the one that failed.
    if first is None or (errors and not patterns):
        raise errors[0]
    return first.document()
