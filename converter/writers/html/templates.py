"""Filling in the pages' templates. Every value is escaped unless it is our own markup."""

from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from converter.drawing.fonts import one_line
from converter.model.words import count_of


def filled_in(template: str, **values: object) -> bytes:
    return _environment().get_template(template).render(values).encode(errors="replace")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__, "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals["verbatim"] = _verbatim
    environment.filters |= {"count_of": count_of, "one_line": one_line}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def _verbatim(name: str) -> Markup:
    return Markup((files(__package__) / "page" / name).read_text(encoding="utf-8"))
