"""Typed access to other programs' JSON: unknown keys pass, null is absent, errors give the path."""

import math
from collections.abc import Iterator
from typing import Any

from converter.errors import InputError, shown
from converter.model.cells import Point
from converter.model.notices import Notice
from converter.model.units import parse_quantity
from converter.model.words import encodable, truth_of


class Fields:
    """A value with its path. All the fields of one document share one list of `notices`."""

    __slots__ = ("notices", "path", "value")

    def __init__(self, value: Any, path: str = "", notices: list[Notice] | None = None) -> None:
        self.value = value
        self.path = path
        self.notices = [] if notices is None else notices

    def __getitem__(self, key: str) -> "Fields":
        if not isinstance(self.value, dict) and self.value not in (None, [], ""):
            raise self.error(f"should be a group of keys, not {shown(self.value)}")
        value = self.value.get(key) if self.value else None
        return Fields(value, f"{self.path}.{key}" if self.path else key, self.notices)

    def __iter__(self) -> Iterator["Fields"]:
        """The entries of a list, without its nulls. An absent list is empty."""
        if self.value and not isinstance(self.value, list):
            raise self.error(f"should be a list, not {shown(self.value)}")
        for index, entry in enumerate(self.value or ()):
            if entry is not None:
                yield Fields(entry, f"{self.path}[{index}]", self.notices)

    def __bool__(self) -> bool:
        return self.value is not None and self.value != ""

    @property
    def quiet(self) -> "Fields":
        """For a value that gives no warning, or whose warning is given where it is read again."""
        return Fields(self.value, self.path)

    def entries(self) -> list["Fields"]:
        """Those of a list that a module may have filled with anything; what is no list has none."""
        return list(self) if isinstance(self.value, list) else []

    def names(self) -> list[str]:
        return list(self.value) if isinstance(self.value, dict) else []

    def within(self, *keys: str) -> "Fields":
        """Follow keys that a module may have filled with anything; a dead end is absent."""
        found = self
        for key in keys:
            if not isinstance(found.value, dict):
                return Fields(None, found.path, self.notices)
            found = found[key]
        return found

    def error(self, cause: str) -> InputError:
        return InputError(f"{cause}; correct it or export the map again", self.path)

    def warn(self, code: str, message: str, at: Point | None = None) -> None:
        self.notices.append(Notice(code, message, (at,) if at else ()))

    def number(self, default: float | None = None) -> float:
        """A finite number. Without a default it must be there."""
        value = self.value
        if type(value) not in (int, float):
            if not self:
                if default is None:
                    raise self.error("a number is missing")
                return default
            value = self._number_from_text()
        if not abs(value) < 1e300:
            raise self.error(f"{shown(value)} is not a usable number")
        return float(value)

    def positive(self, default: float | None = None) -> float:
        number = self.number(default)
        if number < 1e-6:
            raise self.error(f"must be above 0, not {shown(self.value)}")
        return number

    def bound(self) -> float | None:
        """A number that may be absent or endless, both given as None."""
        if self.value is None:
            return None
        endless = self.value in (math.inf, -math.inf) or str(self.value).lstrip("+-") == "Infinity"
        return None if endless or not self else self.number()

    def text(self, default: str = "") -> str:
        if isinstance(self.value, dict | list):
            raise self.error(f"should be text, not {shown(self.value)}")
        return default if self.value is None else encodable(str(self.value))

    def flag(self, default: bool = False) -> bool:
        value = self.value[0] if isinstance(self.value, list) and len(self.value) == 1 else self.value
        if value is None:
            return default
        truth = bool(value) if isinstance(value, int | float) else truth_of(str(value).strip() or False)
        if truth is None:
            raise self.error(f"should be true or false, not {shown(value)}")
        return truth

    def point(self) -> Point:
        """`{x, y}` or `[x, y]`."""
        if isinstance(self.value, list) and len(self.value) == 2 and None not in self.value:
            x, y = self
            return x.number(), y.number()
        return self["x"].number(), self["y"].number()

    def _number_from_text(self) -> float:
        try:
            size, unit = parse_quantity(self.value if isinstance(self.value, str) else "")
            if unit:
                raise ValueError("is not a number")
        except ValueError as problem:
            raise self.error(f"{shown(self.value)} {problem}") from None
        self.warn("number-as-text", "A number written as text was read as a number.")
        return size
