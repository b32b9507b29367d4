"""Writing files whole or not at all."""

import os
import re
import stat
import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from converter.errors import ON_WINDOWS, OutputError, reason_and_advice
from converter.files.digests import Data, size_of
from converter.messages import remedy

_DRAFT = ".vttgrid-{}-{}.part"
_ANY_DRAFT = re.compile(r"\.vttgrid-[0-9]+-[0-9]+\.part")
_BLOCK_BYTES = 1 << 20
_WAITS_S = (0.02, 0.05, 0.1, 0.2, 0.5)  # between tries at a file that another program has open
_WINDOWS_DEVICE = re.compile(r"(?i)(con|conin\$|conout\$|prn|aux|nul|(?:com|lpt)[1-9¹²³]) *(?:\.|$)")
_NOT_IN_WINDOWS_NAMES = re.compile(r'[<>:"|?*]')


class Inputs:
    """Files that must never be replaced, known by what they are and not by how they are named."""

    def __init__(self, files: Iterable[Path]) -> None:
        self._identities: set[Hashable] = set()
        self.add(files)

    def add(self, files: Iterable[Path]) -> None:
        for file in set(files):
            with suppress(OSError, ValueError):
                self._identities.add(_identity(file))

    def __contains__(self, path: Path) -> bool:
        return path.exists() and _identity(path) in self._identities


def _identity(path: Path) -> Hashable:
    status = path.stat()
    return (status.st_dev, status.st_ino) if status.st_ino else real_path(path)  # some network drives give no number


def real_path(path: Path) -> Path:
    """Where a path leads. Unlike `Path.resolve`, it does not fail on a link that leads to itself."""
    try:
        return Path(os.path.realpath(path))
    except OSError:  # Windows cannot tell for a device, or on some virtual drives
        return Path(os.path.abspath(path))  # noqa: PTH100


def path_from(folder: Path, path: Path) -> str:
    """The relative path, with forward slashes on every system."""
    try:
        return os.path.relpath(path, folder).replace(os.sep, "/")
    except ValueError:  # it is on another drive
        return path.absolute().as_posix()


def holds(path: Path, data: Data) -> bool:
    """Whether a file is there with exactly these bytes."""
    try:
        if not path.is_file() or path.stat().st_size != size_of(data):
            return False
        with path.open("rb") as stream:
            return all(stream.read(len(block)) == block for block in _blocks(data))
    except OSError:
        return False


def save(files: Mapping[Path, Data], *, force: bool = False, inputs: Iterable[Path] | Inputs = ()) -> None:
    """Write files that belong together. None is put in place until all have been written out.

    A file that already holds the same bytes is left alone. Any other is replaced only with
    `force`, and one of the `inputs` never. The first file is the main one, which may not be an input at all.
    """
    protected = inputs if isinstance(inputs, Inputs) else Inputs(inputs)
    drafts: dict[Path, Path] = {}
    path = Path()
    try:
        changed = []
        for index, (path, data) in enumerate(files.items()):
            _refuse_name_that_windows_forbids(path)
            is_in_place = index > 0 and holds(path, data)
            if not is_in_place and _must_write(path, data, force, protected):
                changed.append(path)
        for path in changed:
            _write_draft(path, files[path], drafts)
        if ON_WINDOWS and len(drafts) > 1:
            # If another program holds one, this fails while none has yet been replaced.
            for path in drafts:
                with suppress(FileNotFoundError, FileExistsError):
                    _move(path.rename, path)
        # The main file goes last, so that where it exists the others do.
        for path in reversed(drafts):
            _move(drafts[path].replace, path)
    except OSError as error:
        raise OutputError(f"{path}: cannot be written {reason_and_advice(error)}") from None
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def clear_drafts(folder: Path) -> None:
    """Delete the half-written files that a killed run has left."""
    with suppress(OSError):
        for file in folder.iterdir():
            if _ANY_DRAFT.fullmatch(file.name):
                file.unlink()


@contextmanager
def temporary_room_explained() -> Iterator[None]:
    """For making or writing a temporary file, which may be on another disk than the output."""
    try:
        yield
    except OSError as error:
        import tempfile

        folder = tempfile.tempdir or "the system's temporary folder"
        advice = "free some space on that disk, or set TMPDIR to a folder on another"
        raise OutputError(f"{folder}: has no room for a temporary file ({error.strerror}); {advice}") from None


@contextmanager
def temporary_folder() -> Iterator[Path]:
    from tempfile import TemporaryDirectory

    with temporary_room_explained():
        folder = TemporaryDirectory(prefix="vttgrid-", ignore_cleanup_errors=True)  # a scanner may hold a file
    with folder:
        yield Path(folder.name)


def _refuse_name_that_windows_forbids(path: Path) -> None:
    """It would take 'aux.png' for a device, and hide 'Level 1: Crypt.png' inside an empty file called 'Level 1'."""
    if not ON_WINDOWS or str(path).lower() == "nul":
        return
    for name in path.relative_to(path.anchor).parts:
        if device := _WINDOWS_DEVICE.match(name):
            cause = f"Windows keeps the name {device[1].upper()} for a device"
        elif character := _NOT_IN_WINDOWS_NAMES.search(name):
            cause = f"Windows allows no {character[0]} in a name"
        else:
            continue
        raise OutputError(f"{path}: cannot be written, since {cause}" + remedy("output", "; give -o another name"))


def _move(move_to: Callable[[Path], object], target: Path) -> None:
    """Windows moves no file that is open, and a virus scanner or OneDrive opens each new one for a moment."""
    for wait_s in _WAITS_S if ON_WINDOWS else ():
        with suppress(PermissionError):
            move_to(target)
            return
        time.sleep(wait_s)
    move_to(target)


def _must_write(path: Path, data: Data, force: bool, inputs: Inputs) -> bool:
    if not path.exists():
        return True
    if path in inputs:
        raise OutputError(f"{path}: is an input, which is never replaced" + remedy("output", "; give -o another name"))
    if path.is_dir():
        raise OutputError(f"{path}: is a folder" + remedy("output", "; give -o another name"))
    if not path.is_file():  # a device or a pipe
        return True
    if holds(path, data):
        return False
    if not force:
        raise OutputError(
            f"{path}: already exists"
            + remedy("force", "; add --force to replace it")
            + remedy("output", ", or give -o another name")
        )
    return True


def _write_draft(path: Path, data: Data, drafts: dict[Path, Path]) -> None:
    if path.exists() and not path.is_file():
        with path.open("wb") as stream:  # a device or a pipe, which must not be replaced by a file
            stream.writelines(_blocks(data))
        return
    target = real_path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    drafts[target] = target.with_name(_DRAFT.format(os.getpid(), len(drafts)))
    with drafts[target].open("wb") as stream:
        if os.name == "posix":  # Windows takes a file's permissions from its folder
            with suppress(OSError):  # it is new, or the disk keeps no owners
                old = target.stat()
                drafts[target].chmod(stat.S_IMODE(old.st_mode))
                os.chown(drafts[target], -1, old.st_gid)
                os.chown(drafts[target], old.st_uid, -1)
        stream.writelines(_blocks(data))
        stream.flush()
        os.fsync(stream.fileno())


def _blocks(data: Data) -> Iterator[bytes]:
    """A file is never held in memory whole."""
    if isinstance(data, bytes):
        yield data
        return
    with data.open("rb") as stream:
        while block := stream.read(_BLOCK_BYTES):
            yield block
