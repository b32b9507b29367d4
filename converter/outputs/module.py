"""Putting a Foundry module together in a temporary folder, so that memory does not grow with it, and saving it."""

import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from itertools import count
from pathlib import Path
from tempfile import NamedTemporaryFile
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from converter.errors import InputError, OutputError, reason_and_advice
from converter.files.archives import open_archive
from converter.files.saving import Inputs, clear_drafts, save, temporary_folder, temporary_room_explained
from converter.messages import remedy
from converter.model.scene import Scene
from converter.model.words import encodable
from converter.sources.entries import DiskEntry, Entry, zip_as_folder
from converter.sources.found import Found
from converter.sources.leveldb import Database
from converter.sources.packages import manifest_in
from converter.sources.packs import is_leveldb_file
from converter.writers import Rendered
from converter.writers.foundry.module import MANIFEST, PACK, Module, SceneSource
from converter.writers.foundry.pack import PackDigest


def is_zip_name(output: Path) -> bool:
    return output.suffix.lower() == ".zip" and not output.is_dir()


def module_name(output: Path) -> str:
    return encodable(output.stem if is_zip_name(output) else output.resolve().name)


def _source(name: str, own_id: str, file: Path | None, *folders: tuple[str, ...]) -> SceneSource:
    """`folders` are those that it was found in, and those that its pack files it under."""
    path = file.absolute() if file else Path()
    return SceneSource(name, own_id, encodable(path.stem), encodable(path.parent.name), *folders)


def refuse_other_package(output: Path) -> None:
    """Not even --force replaces a module, world or system that someone else made."""
    if output.name == "modules" and output.parent.name == "Data":
        raise OutputError(f"{output}: is where Foundry keeps all its modules; add a name, as in {output / 'my-maps'}")
    top: Entry = DiskEntry(output)
    with suppress(InputError), ExitStack() as stack:
        if output.is_file():
            top = zip_as_folder(stack.enter_context(open_archive(output)), top)
        if (manifest := manifest_in(top)) and b'"vttgrid"' not in manifest.read_bytes():
            kind = manifest.name.lower().removesuffix(".json")
            raise OutputError(
                f"{output}: is a {kind} that vttgrid did not write" + remedy("output", "; give -o another name")
            )


def refuse_open_pack(output: Path) -> None:
    """LevelDB holds a lock on this file, or on Windows keeps it open for itself alone."""
    lock = output / PACK / "LOCK"
    if not os.access(lock, os.W_OK):
        return
    try:
        with lock.open("r+b") as stream:
            if sys.platform != "win32":
                import fcntl

                fcntl.lockf(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        raise OutputError(f"{output}: is open in Foundry; close Foundry, and run this again") from None
    except OSError:
        return  # the disk has no locks


def is_pack_as_written(output: Path) -> bool:
    """Whether a module's compendium holds just what its manifest says we wrote, though Foundry may have opened it."""
    with suppress(InputError, OSError):
        digest = PackDigest(Database(DiskEntry(output / PACK)).items())
        return str(digest).encode() in (output / MANIFEST).read_bytes()
    return False


def _copy_pack_aside(output: Path) -> Path:
    names = (output / f"{PACK}-edited-{number}" for number in count(1))
    aside = next(name for name in names if not name.exists())
    try:
        return shutil.copytree(output / PACK, aside)
    except OSError as error:
        shutil.rmtree(aside, ignore_errors=True)
        raise OutputError(f"{aside}: cannot be written {reason_and_advice(error)}") from None


class ModuleDraft:
    def __init__(self, module: Module, folder: Path) -> None:
        self.module, self._folder = module, folder
        self._files: dict[str, Path] = {}  # by their paths in the module
        self._records: dict[tuple[int, str], Path] = {}

    def add(self, index: int, scene: Rendered) -> None:
        """Scenes may come in any order."""
        for floor, rendered in {"": scene, **scene.other_floors}.items():
            record, files = self.module.placed(index, rendered, floor)
            self._files |= {name: self._stored([data]) for name, data in files.items() if name not in self._files}
            self._records[index, floor] = self._stored([json.dumps(record).encode()])

    @cached_property
    def zipped(self) -> Path:
        files, target = self._finished, self._stored([])
        with temporary_room_explained(), ZipFile(target, "w") as archive:
            for name, file in sorted(files.items()):
                member = ZipInfo(name)  # with no date, so that the same module gives the same bytes
                member.compress_type = ZIP_STORED if name.startswith(("art/", "thumbnails/")) else ZIP_DEFLATED
                member.file_size, member.create_system, member.external_attr = file.stat().st_size, 3, 0o100644 << 16
                with file.open("rb") as source, archive.open(member, "w") as packed:
                    shutil.copyfileobj(source, packed)
        return target

    def files_for(self, output: Path) -> dict[Path, Path]:
        """Once every scene has been added: where each file goes, and the temporary file that holds it."""
        if is_zip_name(output):
            return {output: self.zipped}
        files = self._finished
        return {output / name: files[name] for name in sorted(files, key=lambda name: (name != MANIFEST, name))}

    def save(self, output: Path, force: bool, inputs: Iterable[Path] | Inputs) -> tuple[str, ...]:
        """Returns the steps that put it into Foundry."""
        refuse_other_package(output)
        refuse_open_pack(output)
        files = self.files_for(output)
        for folder in () if is_zip_name(output) else {output / "art", *(file.parent for file in files)}:
            clear_drafts(folder)
        # Foundry rewrites a pack that it opens, and would replay its own logs over ours.
        in_pack = (output / PACK).glob("*") if force else ()
        foundrys = [file for file in in_pack if is_leveldb_file(file.name) and file not in files]
        if foundrys and not is_pack_as_written(output):
            self.module.set_aside = str(_copy_pack_aside(output))
        save(files, force=force, inputs=inputs)
        for file in foundrys:
            try:
                file.unlink()
            except OSError as error:
                cause = f"cannot be removed ({error.strerror}); close Foundry, and run this again"
                raise OutputError(f"{file}: {cause}") from None
        return self.module.steps(output, is_zip_name(output))

    @cached_property
    def _finished(self) -> dict[str, Path]:
        records = (json.loads(file.read_bytes()) for _, file in sorted(self._records.items()))
        return self._files | {name: self._stored(data) for name, data in self.module.own_files(records)}

    def _stored(self, pieces: Iterable[bytes]) -> Path:
        with temporary_room_explained(), NamedTemporaryFile(dir=self._folder, delete=False) as stream:
            stream.writelines(pieces)
        return Path(stream.name)


@contextmanager
def module_of(output: Path, scenes: Iterable[Found]) -> Iterator[ModuleDraft]:
    sources = [_source(one.stem, one.id, one.file, one.folders, one.filed_under) for one in scenes]
    with temporary_folder() as folder:
        yield ModuleDraft(Module(module_name(output), sources), folder)


@contextmanager
def lone_module(name: str, scene: Scene, rendered: Rendered) -> Iterator[ModuleDraft]:
    """For a scene that is already open."""
    with temporary_folder() as folder:
        draft = ModuleDraft(Module(name, [_source(scene.name, scene.origin.id, scene.origin.file)]), folder)
        draft.add(0, rendered)
        yield draft
