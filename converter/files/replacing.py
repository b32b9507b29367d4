"""Saving an output without replacing a picture of the GM's own, even with --force."""

from collections.abc import Container, Mapping
from contextlib import suppress
from pathlib import Path

from converter.errors import OutputError
from converter.files.digests import digest_of_data
from converter.files.pictures import PICTURE_SUFFIXES, Art, is_picture_start
from converter.files.saving import Inputs, save
from converter.messages import remedy

# Bytes that every SVG or PDF of ours holds. Pictures in pixels are marked in their metadata.
_MARKS = {".svg": b"'Bitstream Vera Sans', 'DejaVu Sans', Verdana", ".pdf": b"/Creator (vttgrid)"}


def receipt_for(picture: bytes) -> str:
    """Art is copied unchanged and cannot be marked as ours, so the main file beside it holds this text instead."""
    return f"vttgrid-{digest_of_data(picture)[:16]}"


def save_output(files: Mapping[Path, bytes], *, force: bool, inputs: Inputs) -> None:
    """Save the file that the GM has named, and those beside it."""
    keep_own_pictures(files, inputs, is_named=True)
    save(files, force=force, inputs=inputs)


def keep_own_pictures(files: Mapping[Path, bytes], inputs: Inputs, is_named: bool, ours: Container[Path] = ()) -> None:
    """Raise if any of these files would replace a picture that vttgrid did not write.

    The first is the main file. If the GM typed its name (`is_named`), it may replace a picture with a picture.
    `ours` are known to have been written by us, whatever they hold now. Inputs are left for saving to refuse.
    """
    main = next(iter(files))
    for path, data in files.items():
        was_chosen = is_named and path == main
        if path in ours or (was_chosen and is_picture_start(data)):
            continue
        old = _content(path) if path.suffix.lower() in (*PICTURE_SUFFIXES, *_MARKS) else b""
        if not old or old == data or path in inputs:
            continue
        if was_chosen and is_picture_start(old):
            raise OutputError(f"{path}: is a picture, which is never replaced by another kind of file; rename either")
        holders = (other for other in files if other.suffix == main.suffix)  # one for each floor
        receipts = (receipt_for(old).encode() in _content(holder) for holder in holders)
        if not (was_chosen or _is_marked(old, path.suffix.lower()) or any(receipts)):
            cause = "is a picture that vttgrid did not write, so it is never replaced"
            raise OutputError(f"{path}: {cause}; move or delete it" + remedy("output", ", or give -o another name"))


def _is_marked(data: bytes, suffix: str) -> bool:
    return _MARKS[suffix] in data if suffix in _MARKS else Art(data, suffix).is_ours


def _content(path: Path) -> bytes:
    with suppress(OSError):  # saving will say what is wrong
        return path.read_bytes() if path.is_file() else b""
    return b""
