"""Zip files, read in memory and within bounds. Nothing is ever unpacked to disk."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from converter import limits
from converter.errors import InputError
from converter.files.document import Document
from converter.model.words import encodable

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")  # a first member, or the end of an empty zip
_ENCRYPTED_FLAG, _UTF_8_FLAG = 0x1, 0x800
_MAC_LITTER = "__MACOSX/"


def is_zip(start: bytes) -> bool:
    """Whether these are the first bytes of a zip."""
    return start.startswith(_SIGNATURES)


class Archive:
    """An open zip. All that is read from it counts towards one limit."""

    def __init__(self, zip_file: "ZipFile") -> None:
        self._zip_file = zip_file
        self._unpacked: dict[str, int] = {}
        files = {_name_of(one): one for one in zip_file.infolist() if not one.filename.endswith(("/", "\\"))}
        self._members = {name: files[name] for name in sorted(files) if name and not name.startswith(_MAC_LITTER)}

    @property
    def names(self) -> list[str]:
        """Its files' paths, sorted, with forward slashes. They are labels: never join one to a folder."""
        return list(self._members)

    def __contains__(self, name: str) -> bool:
        return name in self._members

    def checksum(self, name: str) -> int:
        return self._members[name].CRC

    def read(self, name: str, most_bytes: int | None = None) -> bytes:
        """One of `names`, whole and checked against its checksum, or only its first bytes."""
        member = self._members[name]
        if member.flag_bits & _ENCRYPTED_FLAG:
            raise InputError("is locked with a password; unpack it, and give the unpacked files", name)
        if most_bytes is None:
            self._unpacked[name] = member.file_size
            advice = "unpack it, and give the unpacked files"
            limits.enforce(sum(self._unpacked.values()), limits.UNPACKED_ZIP_BYTES, "bytes when unpacked", advice)
        with _damage_explained(name), self._zip_file.open(member) as stream:
            # Asking for a size keeps a member that understates its own from filling the memory.
            return stream.read(member.file_size + 1 if most_bytes is None else most_bytes)


def _name_of(member: "ZipInfo") -> str:
    """macOS writes names in UTF-8 without saying so, and Windows PowerShell writes backslashes."""
    name = member.filename
    if not member.flag_bits & _UTF_8_FLAG:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode("utf-8")
    steps = encodable(name).replace("\\", "/").split("/")
    return "/".join(step for step in steps if step not in ("", ".", ".."))  # so that none leads out of the zip


@contextmanager
def open_archive(source: Document | Path | bytes) -> Iterator[Archive]:
    """Open a zip for reading. One on disk is not loaded whole."""
    from zipfile import ZipFile

    if isinstance(source, Document):
        source = source.file if source.data is None and source.file else source.read_bytes()
    with _damage_explained():
        zip_file = ZipFile(BytesIO(source) if isinstance(source, bytes) else source)
    with zip_file:
        yield Archive(zip_file)


@contextmanager
def _damage_explained(member: str = "") -> Iterator[None]:
    import lzma
    import struct
    import zlib
    from zipfile import BadZipFile

    try:
        yield
    except NotImplementedError:
        raise InputError("is zipped in a way that cannot be read; unpack it, and give those files", member) from None
    except (FileNotFoundError, PermissionError) as error:
        raise InputError(
            f"cannot be read ({error.strerror}); check the name, and close any program that holds it"
        ) from None
    except (BadZipFile, EOFError, OSError, OverflowError, ValueError, lzma.LZMAError, struct.error, zlib.error):
        raise InputError("the zip is damaged or incomplete; download or save it again", member) from None
