"""What to type is kept out of causes, so that the page and the project file can word it their own way."""

import ast
import pickle
import re

from converter.errors import InputError
from converter.messages import flag, parts_of, remedy
from tests.support import ROOT

TYPED = re.compile(r"(?<![\w(-])--[a-z]|(?<!\S)-o\b|`vttgrid")
# These speak only in a terminal.
THE_COMMANDS_OWN = (
    *(
        "cli/",
        "outputs/destination.py",
        "outputs/conversion.py",
        "outputs/report.py",
        "outputs/checking.py",
        "outputs/summary.py",
    ),
    *("games/__init__.py", "project/outcome.py", "project/starter.py"),
)


def is_call(node, *names):
    return isinstance(node, ast.Call) and getattr(node.func, "id", "") in names


def causes_in(node):
    """Each string but docstrings, options' help and remedies."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif not (
        is_call(node, "remedy", "option") or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
    ):
        for child in ast.iter_child_nodes(node):
            yield from causes_in(child)


def modules():
    for file in (ROOT / "converter").rglob("*.py"):
        if not (name := file.relative_to(ROOT / "converter").as_posix()).startswith(THE_COMMANDS_OWN):
            yield name, ast.parse(file.read_text("utf-8"))


def test_no_cause_says_what_to_type():
    assert [(name, words) for name, tree in modules() for words in causes_in(tree) if TYPED.search(words)] == []


def test_a_remedy_is_about_the_option_that_its_words_name():
    calls = [node for _, tree in modules() for node in ast.walk(tree) if is_call(node, "remedy")]
    written = [(call.args[0].value, ast.unparse(call.args[1])) for call in calls if hasattr(call.args[0], "value")]
    assert len(written) > 50
    for option, words in written:
        typed = "-o" if option == "output" else "notes file" if option.startswith("notes: ") else option
        assert typed in words


def test_an_error_keeps_its_parts_on_the_way_from_a_worker():
    error = InputError(flag("crop") + " is off the map" + remedy("to", "; try --to png"), file="inn.json")
    arrived = pickle.loads(pickle.dumps(error))
    assert str(arrived) == "inn.json: --crop is off the map; try --to png"
    assert [part[1:] for part in parts_of(arrived.message)] == [("crop", False), ("", False), ("to", True)]
