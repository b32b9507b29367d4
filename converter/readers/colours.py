"""Colours as other programs write them, as '#rrggbb'. Anything else is no colour."""

import re


def from_rgb(text: str) -> str | None:
    return _matched(r"#([0-9a-f]{6})", text)


def from_argb(text: str) -> str | None:
    return _matched(r"#?(?:[0-9a-f]{2})?([0-9a-f]{6})", text)


def from_rgba(text: str) -> str | None:
    return _matched(r"#?([0-9a-f]{6})(?:[0-9a-f]{2})?", text)


def _matched(pattern: str, text: str) -> str | None:
    match = re.fullmatch(pattern, text.lower())
    return f"#{match[1]}" if match else None
