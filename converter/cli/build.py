"""`vttgrid init` and `vttgrid build`."""

from __future__ import annotations

import sys
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from converter.cli.flags import PATH, Flags, command, flags_of, jobs_flag
from converter.cli.terminal import FAILED, counting_scenes, error_lines, say, showing_progress
from converter.errors import failure_words
from converter.options import BoardOptions

if TYPE_CHECKING:
    from converter.project.file import Project
    from converter.project.outcome import BuildOutcome


@command("vttgrid init", "vttgrid init campaign --source my-module.zip --rules 5e")
@click.argument("folder", default=".", type=PATH)
@click.option("--source", "sources", type=PATH, multiple=True, metavar="INPUT", help="Default: the maps in FOLDER.")
@flags_of(BoardOptions, only="rules")
@click.option("--force", is_flag=True, help="Replace a project file that exists.")
def init(folder: Path, sources: tuple[Path, ...], rules: str | None, force: bool) -> None:
    """Write a starter vttgrid.toml, which says what `vttgrid build` is to make."""
    from converter.project.starter import save_starter

    say([f"Wrote {save_starter(folder, sources, rules, force)}; look it over, and then run `vttgrid build` there."])


@command("vttgrid build", "vttgrid build campaign --watch")
@click.argument("folder", default=".", type=PATH)
@click.option("--watch", is_flag=True, help="Build again on each save, until Ctrl-C.")
@click.option("--force", is_flag=True, help="Make everything again, and replace the outputs that you have changed.")
@jobs_flag
@click.option("-q", "--quiet", is_flag=True, help="Print only what failed, was kept or is left over.")
def build(folder: Path, **flags: Any) -> None:
    """Make all that a folder's vttgrid.toml asks for, and do only the work that is out of date."""
    import signal

    from converter.outputs.workers import handled_by
    from converter.project.file import Project, project_file_in

    file = project_file_in(folder)
    with handled_by(signal.SIGTERM, signal.default_int_handler):  # as Ctrl-C, so that a draft is cleared away
        if flags["watch"]:
            with suppress(KeyboardInterrupt):
                _watch(file, flags)
            return
        outcome = _built(Project(file), flags, is_first=True)
    say(_summary(outcome, flags["quiet"]))
    if outcome.error_words():
        raise click.exceptions.Exit(FAILED)


def _watch(file: Path, flags: Flags) -> None:
    """Our own writing starts a build too, so one that finds nothing new says nothing."""
    from converter.project.file import Project
    from converter.project.watching import saves

    paths = [file]
    said: list[str] | None = None
    for _ in saves(paths):
        try:
            project = Project(file)
            paths[:] = [*project.sources, *project.side_files()]
            outcome = _built(project, flags, is_first=said is None)
            lines, news = _summary(outcome, flags["quiet"]), outcome.made
            standing = [*outcome.standing_lines(), outcome.error_words()]
        except Exception as error:
            lines = standing = error_lines(failure_words(error))
            news = 0
        if news or standing != said:
            say(lines if flags["quiet"] else [*lines, "Watching for changes; Ctrl-C stops."])
        said = standing


def _built(project: Project, flags: Flags, is_first: bool) -> BuildOutcome:
    """Only a first build is forced, since the GM may change an output while we watch."""
    from converter.project.building import build_of

    with ExitStack() as stack:
        with showing_progress(is_first and not flags["quiet"]):
            work = stack.enter_context(build_of(project, flags["force"] and is_first))
        is_shown = not flags["quiet"] and (is_first or sys.stderr.isatty())
        scenes = stack.enter_context(closing(work.scenes_made(flags["jobs"] or project.jobs)))
        advance = stack.enter_context(counting_scenes(len(work.to_do), is_shown))
        try:
            for rows in scenes:
                advance(rows[0].name, ())
        except KeyboardInterrupt:
            say(["Stopped; the next build carries on from here."])
            raise
        return work.outcome


def _summary(outcome: BuildOutcome, is_quiet: bool) -> list[str]:
    needed = [*outcome.standing_lines(), *error_lines(outcome.error_words())]
    if is_quiet:
        return needed
    gap = [""] if outcome.rows else []
    return [*gap, *outcome.work_lines(), *needed, outcome.totals_line()]
