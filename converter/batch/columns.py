"""Text in columns."""

from collections.abc import Container, Iterator, Sequence

_MOST_NAME_CHARACTERS = 40


def in_columns(rows: Sequence[Sequence[str]], numeric: Container[int] = (), whole: bool = False) -> Iterator[str]:
    """Lines with the `numeric` columns set to the right. A long first cell loses its middle, unless `whole`."""
    rows = [(row[0] if whole else _shortened(row[0]), *row[1:]) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell.rjust(widths[at]) if at in numeric else cell.ljust(widths[at]) for at, cell in enumerate(row))
        yield "  ".join(cells).rstrip()


def _shortened(name: str) -> str:
    half = _MOST_NAME_CHARACTERS // 2
    return name if len(name) <= _MOST_NAME_CHARACTERS else f"{name[: half - 3]}...{name[-half:]}"
