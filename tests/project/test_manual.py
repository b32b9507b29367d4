"""The manual's commands run, its links lead somewhere, and its tables match the code."""

import ast
import re
import shlex
import shutil
import textwrap

import pytest

from converter import limits
from converter.cli import commands
from converter.games import BUILT_IN, built_in
from converter.model.notices import catalogue
from tests.project import pages, pictures
from tests.support import FIXTURES, ROOT, run, saved

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(
    r"(?:`(?P<file>[\w./]+)`:\s*)?^(?P<indent> *)```(?P<kind>\w*)\n(?P<body>.*?)^ *```", re.MULTILINE | re.DOTALL
)


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    shutil.copytree(FIXTURES, tmp_path / "fixtures")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("page", [page for page in PAGES if "```console" in text_of(page)], ids=lambda page: page.name)
def test_a_pages_commands_run_in_order(page, checkout):
    if page.parent != ROOT:  # a GM has only the workbench's sample
        shutil.rmtree(checkout / "fixtures")
        shutil.copy(ROOT / "converter/workbench/sample.yaml", checkout / "Sample.yaml")
    for block in BLOCK.finditer(text_of(page)):
        body = textwrap.dedent(block["body"])
        if block["file"] and block["kind"] in ("yaml", "toml"):
            saved(checkout / block["file"], body)
        for line in (
            re.findall(r"(?:^|/bin/)(vttgrid .*)", body, re.MULTILINE) if block["kind"] in ("console", "sh") else ()
        ):
            command, _, redirect = line.partition(" > ")
            result = run(*shlex.split(command)[1:])
            assert result.exit_code == 0, (line, result.stderr)
            if redirect:
                saved(checkout / redirect, result.stdout)


def test_the_librarys_examples_run(checkout, capsys):
    exec("\n".join(block["body"] for block in BLOCK.finditer(text_of(ROOT / "docs/library.md"))), {})
    printed = capsys.readouterr().out
    assert "Ash to Wolf - Nearby" in printed and "none\nclear\n" in printed
    assert (checkout / "guardhouse.png").exists()


@pytest.mark.parametrize(("page", "name"), [("notes.md", "a.notes.yaml"), ("rule-files.md", "a.toml")])
def test_the_example_files_are_valid(page, name, tmp_path):
    examples = [
        block["body"] for block in BLOCK.finditer(text_of(ROOT / "docs" / page)) if name.endswith(block["kind"])
    ]
    assert [run("validate", saved(tmp_path / name, example)).exit_code for example in examples] == [0] * max(
        len(examples), 2
    )


def test_the_example_project_is_valid(tmp_path):
    example = next(one for one in BLOCK.finditer(text_of(ROOT / "docs/build.md")) if one["kind"] == "toml")["body"]
    assert "a valid project file" in run("validate", saved(tmp_path / "a.toml", example)).stdout


@pytest.mark.parametrize("name", pictures.COMMANDS)
def test_each_drawing_is_used_and_can_be_drawn_again(name, tmp_path):
    assert any(f"images/{name}.png)" in text_of(page) for page in PAGES)
    assert pictures.draw(name, tmp_path).exit_code == 0


def test_ci_runs_the_readmes_test_command():
    (command,) = [
        line for line in text_of(ROOT / "README.md").splitlines() if line.startswith("python3") and "pytest" in line
    ]
    assert command in text_of(ROOT / ".ci/run").splitlines()


@pytest.mark.parametrize("page", pages.PAGES, ids=lambda page: page.name)
def test_a_generated_page_is_current(page):
    assert text_of(page) == pages.PAGES[page](), "run python -m tests.project.pages"


@pytest.mark.parametrize("name", commands.commands)
def test_each_commands_help_has_an_example(name):
    assert re.search(rf"Examples?:\n +vttgrid {name}", run(name, "--help").stdout)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        linked = page.parent / path if path else page
        assert linked.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(linked), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]


def codes_given_to(*makers):
    """The first argument of each call to these. One that is not a literal must hand on a code made by another."""
    trees = (ast.parse(text_of(file)) for file in (ROOT / "converter").rglob("*.py"))
    calls = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call))
    for call in (call for call in calls if ast.unparse(call.func).rpartition(".")[2] in makers):
        first = call.args[0] if call.args else call.keywords[0].value
        if isinstance(first, ast.Constant):
            yield first.value
        else:
            assert re.fullmatch(r"(\w+\.)?code|entry\['code'\]", ast.unparse(first)), ast.unparse(call)


def test_the_catalogue_has_every_warning_code_and_no_other():
    codes = set(codes_given_to("Notice", "notice_at", "warn", "Feature", "WallFeature"))
    assert len(codes) > 50
    assert codes == set(catalogue())
    assert all(kind.meaning and kind.remedy for kind in catalogue().values())


def test_every_findings_code_is_in_the_manual():
    codes = set(codes_given_to("Finding"))
    assert len(codes) > 15
    assert {code for code in codes if f"| `{code}` |" not in text_of(ROOT / "docs/check.md")} == set()


def test_every_limit_is_in_the_manual():
    stated = re.findall(r"\| ([\d,]+) \|", text_of(ROOT / "docs/limits.md"))
    assert stated == [f"{value:,}" for name, value in vars(limits).items() if name.isupper()]


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_option_and_stat_is_on_its_games_page(name):
    rules = built_in(name)
    names = ("grid.md", "light.md", "games/cyno.md", f"games/{rules.data['game']}.md")
    text = "".join(text_of(ROOT / "docs" / page) for page in names)
    words = [*rules.options, *(stat.get("bare_name", key) for key, stat in rules.stats.items())]
    assert [word for word in words if not re.search(rf"`(--option )?{word}\b", text)] == []
