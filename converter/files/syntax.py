"""JSON, TOML and YAML, told apart by content and parsed to plain values."""

import json
import re
from typing import Any, Literal

from converter import limits
from converter.errors import InputError

Syntax = Literal["json", "toml", "yaml"]
KeyPath = tuple[str | int, ...]

_PASTED_CHARACTERS = 2_000_000
_FENCED = re.compile(r"(\s*)```\w*(.*)```", re.DOTALL)
_SPACING_NO_BREAK = re.compile(r"(?:^|(?<=[:=,\s-]))\xa0+|\xa0(?==)", re.MULTILINE)
_FIRST_LINE = re.compile(r"^[ \t]*(?!//|/\*)([^\s#].{0,200})", re.MULTILINE)
_TOML_START = re.compile(r"""[\w."'-]+\s*=|\[\[?\s*[A-Za-z][\w. -]*\]\]?\s*(#|$)""")
_YAML_FLOW_START = re.compile(r"\{\s*[A-Za-z_]+\s*:")


def as_if_saved(text: str) -> str:
    """Undo what pasting from a web page or a chat does: a code fence, no-break spaces, odd line ends."""
    if len(text) > _PASTED_CHARACTERS:
        return text
    text = text if "\n" in text else text.replace("\r", "\n")
    if fenced := _FENCED.fullmatch(text.rstrip()):
        text = fenced[1] + fenced[2]
    if "\xa0" in text and syntax_of(text) != "json":
        text = _SPACING_NO_BREAK.sub(lambda match: " " * len(match[0]), text)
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
    text = as_if_saved(text)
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


def path_text(path: KeyPath) -> str:
    """'walls[3].points'."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).lstrip(".")


def place_in(text: str, path: KeyPath) -> str:
    """A path with the line that it is on, where that can be found."""
    line = None
    if text and len(text) <= _PASTED_CHARACTERS:
        from converter.files.yaml_tree import line_of

        text = as_if_saved(text)
        # JSON is YAML too, but for its tabs.
        line = _toml_line(text, path) if syntax_of(text) == "toml" else line_of(text.expandtabs(1), path)
    return ", ".join(filter(None, [f"line {line}" if line else "", path_text(path)]))


def _toml_line(text: str, path: KeyPath) -> int | None:
    # tomllib keeps no positions, so a line is given only for a key that is written once.
    key = next((step for step in reversed(path) if isinstance(step, str)), "")
    found = list(re.finditer(rf"(?<![\w-]){re.escape(key)}[\"']?\s*=", text)) if key else []
    return text.count("\n", 0, found[0].start()) + 1 if len(found) == 1 else None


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
        advice = "a key is repeated" if "overwrite" in cause or "twice" in cause else cause.lower()
        raise InputError(f"is not valid TOML ({advice}); mend that line", place.rstrip(")")) from None
