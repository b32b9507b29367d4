"""Waiting for the GM to save something."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import watchfiles

from converter.files.saving import real_path

_QUIET_MS = 200  # since the last change, so that a file is seldom read while it is being saved
_LOOK_UP_MS = 300


def saves(paths: list[Path]) -> Iterator[None]:
    """Yield at once, and then after any change in the folders of some paths, even one made since the last yield.

    The caller may change `paths` meanwhile, as the project comes to name others.
    """
    while True:
        folders, is_due = _folders_of(paths), True
        for changes in watchfiles.watch(
            *folders,
            watch_filter=lambda _, path: _may_matter(Path(path)),
            step=_QUIET_MS,
            rust_timeout=_LOOK_UP_MS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        ):
            if changes or is_due:
                is_due = False
                yield
            if _folders_of(paths) != folders:
                break


def _folders_of(paths: Iterable[Path]) -> set[Path]:
    """A file's notes and art lie round it, and an editor may save it as a new file."""
    places = set(map(real_path, paths))
    folders = {one for one in (place if place.is_dir() else place.parent for place in places) if one.is_dir()}
    return {folder for folder in folders if folders.isdisjoint(folder.parents)}


def _may_matter(path: Path) -> bool:
    """Our record and drafts, and editors' own files, are hidden."""
    return not (path.name.startswith(".") or ".git" in path.parts)
