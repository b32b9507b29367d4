"""Choosing among the scenes found."""

import re
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from fnmatch import fnmatchcase
from unicodedata import normalize

from converter.errors import InputError, choices
from converter.sources.found import Failed, Finding, Found, PassedOver

_OUTPUT = re.compile(r"\.(board|foundry)\.json$", re.IGNORECASE)
_CLASH_NUMBER = re.compile(r"-\d+$")


def picked(findings: Iterator[Finding], patterns: Sequence[str]) -> Iterator[Finding]:
    """Leave out the scenes that no pattern matches. A pattern that matches nothing is a failure."""
    unused, names = dict.fromkeys(patterns), []
    for finding in findings:
        if not isinstance(finding, Found):
            yield finding
            continue
        names.append(finding.name)
        if matching := [pattern for pattern in patterns if _matches(finding, pattern)]:
            for pattern in matching:
                unused.pop(pattern, None)
            yield finding
    for pattern in unused if names else ():
        label = f"--scene '{pattern}'"
        yield Failed(label, InputError(f"no scene has that name or id; {choices(pattern, names)}", file=label))


def without_own_outputs(findings: Iterator[Finding]) -> Iterator[Finding]:
    """Pass over the boards and Foundry files in a folder that were made from a map found with them."""
    outputs: list[Found] = []
    stems: set[str] = set()
    for finding in findings:
        if isinstance(finding, Found) and finding.searched_for and _OUTPUT.search(finding.file.name):
            outputs.append(_unloaded(finding))
            continue
        if isinstance(finding, Found):
            stems.add(_letters(finding.stem))
        yield finding
    for output in outputs:
        is_copy = stems & {_letters(output.stem), _letters(_CLASH_NUMBER.sub("", output.stem))}
        yield PassedOver(output.label, "is an earlier output") if is_copy else output


def _unloaded(scene: Found) -> Found:
    document = copy(scene.document())  # a copy holds nothing that can be read again
    return replace(scene, document=lambda: copy(document))


def _letters(stem: str) -> str:
    """What is left of a name when it has been made safe for a file."""
    return "".join(filter(str.isalnum, _folded(stem)))


def _matches(scene: Found, pattern: str) -> bool:
    # Only * and ? are wild, since names like 'Inn [30x20]' are common.
    wild = _folded(pattern).replace("[", "[[]")
    return pattern == scene.id != "" or any(fnmatchcase(_folded(text), wild) for text in (scene.name, scene.stem))


def _folded(text: str) -> str:
    return normalize("NFC", text).casefold().strip()
