"""What a program passes to the library, checked so that a wrong call is a `UsageError` that says what to pass."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from os import PathLike
from typing import Any, NamedTuple, cast, get_args

from converter.errors import InputError, UsageError, choices, shown
from converter.games.stats import check_equipment, checked_stats
from converter.model.cells import Point
from converter.model.rules import RuleSet
from converter.model.scene import Scene, Side, Token
from converter.model.units import number_of
from converter.model.words import same_word
from converter.options import Function


class Kind(NamedTuple):
    types: Any
    words: str


NAME = Kind(str, "a token's name or id")
PATH = Kind(str | PathLike, "a path")
PLACES = Kind(Iterable, "a list of tokens or cells")
SCENE = Kind(Scene, "a Scene, as converter.read gives it")
TEXT = Kind(str | None, "text")


def checked(**kinds: Kind) -> Callable[[Function], Function]:
    """Refuse a call that does not fit the function's signature, or whose arguments are not of these kinds."""

    def decorate(function: Function) -> Function:
        signature, title = inspect.signature(function), function.__qualname__.removesuffix(".__init__")
        keywords = [name for name in signature.parameters if name != "self"]

        @wraps(function)
        def call(*arguments: Any, **named: Any) -> Any:
            for name in named.keys() - keywords:
                advice = choices(name, keywords) if keywords else "it takes none"
                raise UsageError(f"{title} has no argument '{name}'; {advice}")
            try:
                given = signature.bind(*arguments, **named).arguments
            except TypeError as problem:
                raise UsageError(f"{title}: {problem}; it takes {', '.join(keywords) or 'none'}") from None
            for name, kind in kinds.items():
                if name in given and not isinstance(given[name], kind.types):
                    raise UsageError(f"{title}: {name} should be {kind.words}, not {type(given[name]).__name__}")
            return function(*arguments, **named)

        return cast(Function, call)

    return decorate


def pair_of_numbers(written: Any) -> Point | None:
    try:
        x, y = (number_of(one if isinstance(one, str | bool) else float(one)) for one in written)
    except (ValueError, TypeError, OverflowError):
        return None
    return None if isinstance(written, str) else (x, y)


def side_from(written: object) -> Side:
    if (side := same_word(str(written), get_args(Side))) is None:
        raise UsageError(f"'{written}' is not a side; {choices(str(written), get_args(Side))}")
    return cast(Side, side)


def size_from(size: Any) -> Point:
    sides = pair_of_numbers(size) or pair_of_numbers([size, size])
    if not (sides and min(sides) > 0):
        raise UsageError(
            f"the size {shown(size)} should be cells above 0, or a long token's across and down like (1, 4)"
        )
    return sides


def stats_from(written: Mapping[str, Any], name: str, rules: RuleSet) -> dict[str, Any]:
    """In their exact form, after the same checks as those of a notes file."""
    try:
        stats = checked_stats(Token("", name, (0, 0), stats=_as_typed(written)), rules, None)
        check_equipment(stats, rules)
    except InputError as error:
        raise UsageError(str(error)) from None
    return stats


def _as_typed(stats: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(key): _as_typed(value) if isinstance(value, Mapping) else value for key, value in stats.items()}
