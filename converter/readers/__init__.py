"""Readers turn one document into a scene. They know no game and no writer."""

from dataclasses import replace
from importlib import import_module

from converter.errors import blame
from converter.files.document import Document
from converter.model.scene import Scene
from converter.model.transform import settled
from converter.readers.options import ReadOptions
from converter.readers.registry import reader_for


def read_scene(document: Document, options: ReadOptions) -> Scene:
    """Read the one scene in a document, in the format that its content shows."""
    with blame(document.label):
        reader = reader_for(document, options.format)
        scene: Scene = import_module(f"converter.readers.{reader.module}").read(document, options)
        origin = replace(scene.origin, file=document.file, root=document.root, actors=document.actors)
        return settled(replace(scene, origin=origin, warnings=(*document.warnings, *scene.warnings)))
