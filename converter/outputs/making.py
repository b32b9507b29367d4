"""Turning one scene into the bytes of its outputs, with a summary of each. Nothing here writes."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from converter import progress
from converter.encounter import Encounter
from converter.encounter.setup import Setup
from converter.errors import InputError, UsageError, blame
from converter.files.document import Document
from converter.messages import flag, remedy
from converter.model.board import Board
from converter.model.building import floors_of
from converter.model.notices import Notice, merged
from converter.model.scene import Scene
from converter.model.words import count_of, listed
from converter.options import ReadOptions, WriteOptions
from converter.outputs.floors import needs_several_files, rendered_by_floor, warnings_by_floor
from converter.outputs.summary import Summary, summarise
from converter.outputs.workers import attempt
from converter.readers import scene_being_checked
from converter.writers import Highlight, Rendered, Request, Writer, stem_of


class Job(NamedTuple):
    """How to convert, whatever the document. It can be sent to another process."""

    writer: Writer
    reading: ReadOptions
    setup: Setup
    writing: WriteOptions
    strict: bool = False
    preview: bool = False


class Order(NamedTuple):
    """What is wanted of one scene for one output."""

    name: str  # in tables, where it tells namesakes apart
    job: Job
    path: Path | None  # None is standard output
    index_page: str | None = None  # the path from there to the page that lists it
    taken: Sequence[str] = ()  # the stems of other scenes' files, which a floor's must not get


class Converted(NamedTuple):
    """A result that is not yet saved. It can be sent back from another process."""

    rendered: Rendered
    summary: Summary
    dependencies: Mapping[str, str] = {}  # for a build: the files that were looked for, with digests of what was found


class Maker:
    """Makes one scene's outputs from one reading of it, and annotates it once for all that have the same setup."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._scenes: dict[str, Scene] = {}  # by the options for reading
        self._encounters: dict[tuple[str, int], Encounter] = {}  # by those, and the setup

    @classmethod
    def make_all(cls, document: Document, orders: Sequence[Order]) -> list[Converted | str]:
        """A worker's task: each output, or why it failed."""
        maker = cls(document)
        attempts = (attempt(partial(maker.make, order), document.label, quietly=False) for order in orders)
        return [converted or error for converted, error in attempts]

    def make(self, order: Order) -> Converted:
        return converted(self.opened(order.job), self._document, order)

    def opened(self, job: Job) -> Encounter:
        reading = repr({**vars(job.reading), "scene": ()})
        if (key := (reading, id(job.setup))) in self._encounters:
            return self._encounters[key]
        if reading in self._scenes:
            encounter = Encounter(self._scenes[reading], job.setup)
        else:
            progress.report("reading")
            with scene_being_checked(self._document, job.reading) as scene:
                encounter = Encounter(scene, job.setup)
            self._scenes[reading] = scene
        if self._encounters:
            encounter.share_layers(next(iter(self._encounters.values())))
        self._encounters[key] = encounter
        return encounter


def render(
    subject: Encounter | Board,
    writer: Writer,
    options: WriteOptions,
    stem: str,
    highlight: Highlight | None = None,
    order: Order | None = None,
) -> tuple[Rendered, Board | None]:
    """The result, with the board if the writer had need of one. `stem` names the files that go beside it."""
    if isinstance(subject, Board) and subject.players_copy and writer.for_players(None):
        subject = subject.players_copy()
    board = cache(lambda: subject if isinstance(subject, Board) else subject.board())
    if isinstance(subject, Board) or (subject.setup.players and subject.players_copy.parts):
        request = Request(board().scene, board().rules, board, lambda: board().bridges, options, stem)
    else:
        scene, rules, bridges_of = subject.scene, subject.setup.rule_set.in_force, subject.layers.bridges
        request = Request(scene, rules, board, cache(lambda: bridges_of(scene)), options, stem, bridges_of=bridges_of)
    request = replace(request, highlight=highlight, index=order.index_page if order else None)
    with blame(subject.scene.origin.label):
        if highlight or not needs_several_files(request.scene, writer, options):  # an answer shows all its floors
            rendered = writer.render(request)
        elif order and not order.path:
            raise _too_many_floors(request.scene, writer)
        else:
            rendered = rendered_by_floor(request, writer, order.taken if order else ())
    rule_files = () if isinstance(subject, Board) else filter(None, subject.setup.rule_set.files)
    return replace(rendered, inputs=(*rendered.inputs, *rule_files)), board() if board.cache_info().currsize else None


def _too_many_floors(scene: Scene, writer: Writer) -> UsageError:
    floors = [floor.floor for floor in floors_of(scene)]
    return UsageError(
        f"'{scene.name}' has {len(floors)} floors, and each is a {writer.name} file of its own"
        + remedy("output", "; name a file with -o, and the others are saved beside it")
        + remedy("level", f", or pick one with --level: {listed(floors)}")
    )


def converted(encounter: Encounter, document: Document, order: Order) -> Converted:
    job, output = order.job, order.path
    stem = stem_of(output, job.writer) if output else document.stem
    rendered, board = render(encounter, job.writer, job.writing, stem, order=order)
    unsaved = () if output else map(_not_saved, rendered.beside)
    players = encounter.players_copy if encounter.setup.players else None
    warnings = merged([*warnings_by_floor(_own_warnings(encounter, board)), *rendered.warnings, *unsaved])
    if job.strict and warnings:
        cause = f"has {count_of(len(warnings), 'warning')}, which " + flag("strict") + " does not allow"
        raise InputError(f"{cause}; the first is {warnings[0].code}: {warnings[0].message}", file=document.label)
    summary = summarise(encounter.scene, board, warnings, rendered.advice)._replace(findings=rendered.findings)
    if players and players.left_out:
        summary = summary._replace(lines=(*summary.lines, f"  This is the players' copy, without {players.left_out}."))
    if job.preview:
        from converter.pictures.terminal import preview_lines

        with blame(document.label):
            whole = encounter.board()
            boards = (whole.on_floor(floor.floor) for floor in floors_of(whole.scene))
            drawn = [line for one in boards for line in (*preview_lines(one, job.writing.show), "")]
        summary = summary._replace(lines=(*drawn, *summary.lines))
    return Converted(rendered, summary)


def _own_warnings(encounter: Encounter, board: Board | None) -> dict[str, tuple[Notice, ...]]:
    """By floor. A summary is the GM's, so it also has those that the players' file leaves out."""
    shown = {floor.floor: floor.warnings for floor in floors_of(encounter.scene)}
    shown |= {one.scene.floor: one.warnings for one in (board.every_floor if board else ())}
    if not encounter.setup.players:
        return shown
    if len(shown) == 1:  # the only floor that players know of has no name for them
        shown = {encounter.scene.origin.gms_floor or encounter.whole_scene.floor: shown[encounter.scene.floor]}
    hiding = encounter.players_copy.warnings
    whole = {floor.floor: (*floor.warnings, *hiding) for floor in floors_of(encounter.whole_scene)}
    return {name: tuple(dict.fromkeys([*whole.get(name, hiding), *shown.get(name, ())])) for name in whole | shown}


def files_of(rendered: Rendered, output: Path, left_out: Container[Path] = ()) -> dict[Path, bytes]:
    """The output, the files that go beside it, and the same for each other floor, unless its file is `left_out`."""
    own = {output: rendered.data} | {output.with_name(name): data for name, data in rendered.beside.items()}
    files = {} if output in left_out else own
    for floor, path in floor_paths(rendered, output).items():
        files |= files_of(rendered.other_floors[floor], path, left_out)
    return files


def floor_paths(rendered: Rendered, output: Path) -> dict[str, Path]:
    """Where the other floors go. They end as the output does."""
    suffix = output.name.removeprefix(rendered.stem)
    return {floor: output.with_name(file.stem + suffix) for floor, file in rendered.other_floors.items()}


def _not_saved(name: str) -> Notice:
    message = f"The picture {name} cannot go to standard output" + remedy(
        "output", "; name a file with -o, and it is saved beside that."
    )
    return Notice("picture-not-saved", message)
