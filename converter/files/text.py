"""Text as editors really save it."""

import codecs

from converter.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def encoding_of(start: bytes) -> str | None:
    """The encoding that a file's first bytes show, or None when it is UTF-8 or Windows-1252."""
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    # UTF-16 without a mark: every format that we read starts with ASCII.
    if len(start) >= 4 and all(start[0:4:2]) and not any(start[1:4:2]):
        return "utf-16-le"
    if len(start) >= 4 and all(start[1:4:2]) and not any(start[0:4:2]):
        return "utf-16-be"
    return None


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, with or without a byte-order mark; failing those, Windows-1252."""
    encoding = encoding_of(data[:4])
    try:
        return data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        if encoding:
            raise InputError(
                f"is not whole {encoding.upper()} text, so it is damaged or incomplete; save it again",
                f"byte {error.start:,}",
            ) from None
        return data.decode("cp1252", errors="replace")


def encodable(text: str) -> str:
    """Text without the lone surrogates that JSON escapes and odd file names can hold."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode("utf-8")
