"""Readers turn one document into a scene. They know no game and no writer."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import NamedTuple

from converter.errors import InputError, UsageError, blame, choices, gathering
from converter.files.document import Document
from converter.files.notes_names import notes_beside
from converter.model.origin import FloorAsked
from converter.model.scene import Scene
from converter.model.transform import normalised
from converter.model.words import same_word
from converter.options import ReadOptions
from converter.readers import signs
from converter.readers.common import lights_off_map


def read_scene(document: Document, options: ReadOptions) -> Scene:
    """Read the one scene in a document, in the format that its content shows."""
    with scene_being_checked(document, options) as scene:
        asked = scene.origin.floor_asked
        if asked and asked.refusal and not (document.file and notes_beside(document.file)):
            raise asked.refusal
        return scene


@contextmanager
def scene_being_checked(document: Document, options: ReadOptions) -> Iterator[Scene]:
    """Like `read_scene`. A typed file's faults are raised at the end of the block, with any that it finds."""
    with gathering() as faults, blame(document.label):
        reader = reader_for(document, options.format)
        read = partial(import_module(f"converter.readers.{reader.module}").read, document)
        if reader.is_typed:
            read = partial(read, faults=faults)
        whole, refusal = replace(options, level=None), None
        try:
            scene: Scene = read(options)
        except InputError as error:
            if not options.level:
                raise
            scene, refusal = read(whole), error  # its notes may yet join such a floor
        asked = FloorAsked(options.level, partial(read_scene, document, whole), refusal) if options.level else None

        def with_origin(floor: Scene) -> Scene:
            origin = replace(floor.origin, file=document.file, root=document.root, member=document.member)
            origin = replace(origin, label=document.label, actors=document.actors, options=options, floor_asked=asked)
            strays = [] if origin.is_a_board else lights_off_map(floor.lights, floor.extent)
            return replace(floor, origin=origin, warnings=(*floor.warnings, *strays))

        scene = replace(scene, warnings=(*document.warnings, *scene.warnings))
        yield normalised(replace(with_origin(scene), other_floors=tuple(map(with_origin, scene.other_floors))))


class Reader(NamedTuple):
    name: str
    title: str
    module: str  # under converter.readers, with `read(document, options) -> Scene`
    by_keys: Callable[[signs.Keys], bool] | None = None  # tells it by the top of its JSON, YAML or TOML
    by_bytes: Callable[[Document], bool] | None = None  # tells it without parsing
    has_pages: bool = False  # its module also has `split(document) -> list[Document] | None`
    is_typed: bool = False  # by people, so its `read` also takes the `Faults` to add to

    def pages(self, document: Document) -> list[Document] | None:
        """Each page of a campaign, or of a Dungeon Scrawl save that has several. None for any other file."""
        with blame(document.label):
            return import_module(f"converter.readers.{self.module}").split(document) if self.has_pages else None


# The first match wins, so the formats with the loosest signs come last.
READERS = (
    Reader("picture", "plain picture (PNG, JPEG, WebP and others)", "picture", by_bytes=signs.is_picture),
    Reader("board", "vttgrid board (.board.json)", "board", signs.is_board),
    Reader("uvtt", "Universal VTT (.dd2vtt, .uvtt, .df2vtt)", "uvtt", signs.is_uvtt),
    Reader(
        "fantasy-grounds",
        "Fantasy Grounds campaign, module (.mod) or XML sidecar",
        "fantasy_grounds",
        signs.has_keys(signs.FANTASY_GROUNDS_KEY),
        signs.is_fantasy_grounds,
        True,
    ),
    Reader("roll20", "Roll20 export (R20Exporter, betteR20)", "roll20", signs.is_roll20, signs.is_roll20_zip, True),
    Reader(
        "dungeon-alchemist",
        "Dungeon Alchemist text for Roll20",
        "dungeon_alchemist",
        signs.has_keys("pixelsPerTile", "walls"),
        signs.is_alchemist_text,
    ),
    Reader("dungeon-scrawl", "Dungeon Scrawl save (.ds)", "dungeon_scrawl", signs.is_scrawl, signs.is_scrawl_zip, True),
    Reader("watabou", "Watabou One Page Dungeon (JSON)", "watabou", signs.has_keys("rects", "doors")),
    Reader(
        "donjon", "donjon dungeon (JSON or TSV)", "donjon", signs.has_keys("cells", "cell_bit"), signs.is_donjon_tsv
    ),
    Reader(
        "inch",
        "inch map (YAML, JSON or TOML)",
        "inch_map",
        signs.is_inch_map,
        signs.is_inch_map_past_the_limit,
        is_typed=True,
    ),
    Reader("foundry", "Foundry VTT scene, versions 0.6 to 14", "foundry", signs.is_foundry_scene),
)


def reader_named(name: str) -> Reader:
    names = [reader.name for reader in READERS]
    if (known := same_word(name, names)) is None:
        raise UsageError(f"'{name}' is not a format that can be read; {choices(name, names)}")
    return READERS[names.index(known)]


def reader_for(document: Document, name: str | None = None) -> Reader:
    """The reader that is named, or else the first that recognises the document.

    Raises `NotAMapError` for something that is no map of ours, and a plain `InputError` for a broken one.
    Where the first is for text that does not parse, the parser's error is its `__cause__`.
    """
    if name:
        return reader_named(name)
    for reader in READERS:
        if reader.by_bytes and reader.by_bytes(document):
            return reader
    try:
        top = document.value if not signs.is_binary_or_xml(document) and isinstance(document.value, dict) else {}
    except InputError as fault:
        if signs.was_meant_for_a_map(document):
            raise
        raise signs.refusal(document, {}) from fault
    for reader in READERS:
        if reader.by_keys and reader.by_keys(top):
            return reader
    raise signs.refusal(document, top)
