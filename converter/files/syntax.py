"""JSON, TOML and YAML, told apart by content and parsed to plain values."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, Literal

from converter import limits
from converter.errors import InputError
from converter.model.words import folded

Syntax = Literal["json", "toml", "yaml"]
KeyPath = tuple[str | int, ...]

PATH_ADVICE = "write a path with / in place of \\, or put it in single quotes"

_PASTED_CHARACTERS = 2_000_000
_FENCED = re.compile(r"(\s*)```\w*(.*)```", re.DOTALL)
_SPACING_NO_BREAK = re.compile(r"(?:^|(?<=[:=,\s-]))\xa0+|\xa0(?==)", re.MULTILINE)
# A whole key or value in curly quotes. Comments and straight quotes match too, so that what is in them is skipped.
_QUOTED = r"""(?mx) (?<!\S)\#.* | (?P<lead>(?:^|[:=,\[{])[ \t]*(?:-[ ]+)?) (?:
    "(?:[^"\\\n]|\\.)*" | '(?:[^'\n]|'')*'
    | [\u201c\u201e\u2018] (?P<words>[^"\\\n\u201c\u201d]+?) [\u201d\u201c\u2019] (?=[ \t\r]*(?:[:=,\]}\#]|$))
)"""
_FIRST_LINE = re.compile(r"^[ \t]*(?!//|/\*)([^\s#].{0,200})", re.MULTILINE)
_TOML_START = re.compile(r"""[\w."'-]+\s*=|\[\[?\s*[A-Za-z]([\w. -]|(?<=\.)("[^"]*"|'[^']*'))*\]\]?\s*(#|$)""")
_TOML_HEADING = re.compile(r"\s*\[\[?\s*[A-Za-z][^=]*\]\s*(#.*)?\s*")
_LINE_MARK = "-on-line-"
_YAML_FLOW_START = re.compile(r"\{\s*[A-Za-z_]+\s*:")


def as_if_saved(text: str, *, typed: bool = True) -> str:
    """Undo what pasting does: a code fence, no-break spaces, odd line ends and, in `typed` text, curly quotes."""
    if len(text) > _PASTED_CHARACTERS:
        return text
    text = text if "\n" in text else text.replace("\r", "\n")
    if fenced := _FENCED.fullmatch(text.rstrip()):
        text = fenced[1] + fenced[2]
    if "\xa0" in text and syntax_of(text) != "json":
        text = _SPACING_NO_BREAK.sub(lambda match: " " * len(match[0]), text)
    if typed and re.search("[\u201c\u2018]", text):
        text = re.sub(_QUOTED, lambda match: f'{match["lead"]}"{match["words"]}"' if match["words"] else match[0], text)
    return text


def syntax_of(text: str) -> Syntax:
    """The syntax that the first line with content shows."""
    match = _FIRST_LINE.search(text)
    line = match[1].strip() if match else ""
    if _TOML_START.match(line):
        return "toml"
    if match and line[0] in "{[" and not _YAML_FLOW_START.match(text, match.start(1)):
        return "yaml" if "#" in text[: match.start(1)] else "json"
    return "yaml"


def parse(text: str, *, typed: bool = False) -> Any:
    """Parse a document.

    A `typed` one was written by a person: a repeated key is an error, and YAML's bare words
    and numbers stay text, for the schema to say which is which.
    """
    if not text or text.isspace():
        raise InputError("is empty; save or export it again")
    text = as_if_saved(text, typed=typed)
    syntax = syntax_of(text)
    try:
        if syntax == "json":
            return _parse_json(text, typed)
        if syntax == "toml":
            return _parse_toml(text)
    except RecursionError:
        raise limits.too_deep() from None
    from converter.files.yaml_tree import parse_yaml

    return parse_yaml(text, typed)


def enforce_depth(value: Any) -> None:
    """Refuse a value that is nested past the limit, before anything recurses into it."""
    level = [value]
    for _ in range(limits.NESTING_DEPTH + 1):
        groups = [item.values() if isinstance(item, dict) else item for item in level if _nests(item)]
        level = [item for group in groups for item in group if _nests(item)]
        if not level:
            return
    raise limits.too_deep()


def _nests(value: Any) -> bool:
    return isinstance(value, dict | list)


def _path_text(path: KeyPath) -> str:
    """'walls[3].points'."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).lstrip(".")


def place_in(text: str, path: KeyPath) -> str:
    """A path with the line of its deepest part that was written, where that can be found."""
    lines, steps = _lines_in(text), tuple(folded(str(step)) for step in path)
    line = next(filter(None, (lines.get(steps[:depth]) for depth in range(len(steps), 0, -1))), None)
    return ", ".join(filter(None, [f"line {line}" if line else "", _path_text(path)]))


@lru_cache(maxsize=2)
def _lines_in(text: str) -> dict[tuple[str, ...], int]:
    if not text or len(text) > _PASTED_CHARACTERS:
        return {}
    from converter.files.yaml_tree import lines_in_yaml

    text = as_if_saved(text)
    with suppress(InputError, RecursionError):
        # JSON is YAML too, but for its tabs.
        found = _lines_in_toml(text) if syntax_of(text) == "toml" else lines_in_yaml(text.expandtabs(1))
        return {tuple(map(folded, path)): line for path, line in found}
    return {}


def _lines_in_toml(text: str) -> Iterator[tuple[tuple[str, ...], int]]:
    """No parser of TOML keeps positions, so each key is given its line's number before it is parsed."""
    lines = (
        f"{line}\n{_LINE_MARK}{number} = 0"
        if _TOML_HEADING.fullmatch(line)
        else re.sub(r"""(?<=\w)(?=["']?[ \t]*=)""", f"{_LINE_MARK}{number}", line)
        for number, line in enumerate(text.split("\n"), 1)
    )
    return _marked_lines(_parse_toml("\n".join(lines)), ())


def _marked_lines(value: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], int]]:
    for step, inner in value.items() if isinstance(value, dict) else enumerate(value) if _nests(value) else ():
        key, _, number = str(step).partition(_LINE_MARK)
        here = (*path, key) if key else path
        if number.isdecimal():
            yield here, int(number)
        yield from _marked_lines(inner, here)


def _parse_json(text: str, typed: bool) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        group = dict(pairs)
        if len(group) < len(pairs):
            from converter.files.yaml_tree import parse_yaml

            parse_yaml(text.expandtabs(1), typed=True)  # raises, with the key and its line
        return group

    try:
        return json.loads(text, strict=False, object_pairs_hook=without_repeats if typed else None)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        if _ends_early(text, error):
            cause = "the file is incomplete: its JSON is cut off; copy or export it again"
            raise InputError(cause, place) from None
        cause = f"is not valid JSON ({error.msg.lower()}); "
        if re.search(r"\d,\s*$", text[max(0, error.pos - 4) : error.pos]) and text[error.pos].isdigit():
            raise InputError(cause + "write a decimal comma as a point", place) from None
        raise InputError(cause + "look for a stray comma, quote or comment there", place) from None
    except ValueError:
        raise InputError("holds a number with thousands of digits; export it again") from None


def _ends_early(text: str, error: json.JSONDecodeError) -> bool:
    if error.msg.startswith("Unterminated string"):
        return True
    rest = text[error.pos : error.pos + 200].strip("\0 \t\r\n")
    return error.msg != "Extra data" and bool(re.fullmatch(r"[\w.+\\-]{0,6}", rest))


def _parse_toml(text: str) -> Any:
    import tomllib

    try:
        return tomllib.loads(text)
    except ValueError as error:
        cause, _, place = str(error).partition(" (at ")
        cause = "a key is repeated" if "overwrite" in cause or "twice" in cause else cause.lower()
        number = re.match(r"line (\d+)", place)
        line, advice = text.split("\n")[int(number[1]) - 1 if number else -1], "mend that line"
        if "\\" in line:
            advice = PATH_ADVICE
        elif cause == "invalid value":
            advice = 'put text in straight quotes, like "this", and write true or false in lower case'
        raise InputError(f"is not valid TOML ({cause}); {advice}", place.rstrip(")")) from None
