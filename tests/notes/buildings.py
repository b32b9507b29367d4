"""Maps with floors, and their notes, for tests."""

from functools import partial

from PIL import Image

import converter
from converter.encounter.setup import Setup
from converter.model.building import floors_of, opened_on, stairs_of
from converter.notes.applying import new_draft
from converter.notes.draft import Siblings
from converter.notes.file import NotesFile
from tests.support import saved


def picture(path, columns=10, rows=8, cell_px=20, colour="tan"):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (columns * cell_px, rows * cell_px), colour).save(path)
    return path


def notes_for(source, text):
    return saved(source.with_name(source.stem + ".notes.yaml"), text)


def noted(source, text=None, level=None, **options):
    if text is not None:
        notes_for(source, text)
    return converter.Encounter(converter.read(source, level=level), **options).scene


def by_floor(scene):
    return {floor.floor: floor for floor in floors_of(scene)}


def standing(scene):
    """Each token's name and place."""
    return sorted(
        f"{one.name}@{floor.floor}/{floor.grid.name_at(one.at)}" for floor in floors_of(scene) for one in floor.tokens
    )


def ways(scene):
    """All the stairs, by the first cell of each end."""

    def place(floor, landing):
        x, y = (min(values) + 0.5 for values in zip(*landing.points, strict=True))
        return f"{floor}/{scene.grid.name_at((x, y))}"

    return sorted(f"{place(*one[:2])} {'<>' if one.both_ways else '>'} {place(*one[2:4])}" for one in stairs_of(scene))


def told(scene, *codes):
    return [one.message for floor in floors_of(scene) for one in floor.warnings if one.code in codes]


class Desk:
    """Makes changes as the workbench does, and holds each against a fresh reading of the saved notes."""

    def __init__(self, source, siblings=Siblings(), **reading):  # noqa: B008
        self.read, self.siblings = partial(converter.read, source, **reading), siblings
        self.source = self.read()
        self.file = NotesFile(self.source.origin.file, source.parent, source.parent / ".spare")
        with self.file.held():
            self.scene = self._encounter().scene

    def _encounter(self):
        setup = Setup(notes=False)
        setup.held_notes = self.file.notes
        return converter.Encounter(self.source, setup)

    def do(self, floor, change, *arguments, **how):
        encounter = self._encounter()
        battle = encounter.layers.answers(opened_on(encounter.scene, floor)).battle
        ready = partial(encounter.setup.ready_for_notes, self.source)
        draft = new_draft(self.file.notes, ready, battle, encounter.setup.grid, self.siblings)
        result = change(draft, *arguments, **how)
        self.file.change_to(self.file.saying(draft.finished()), change.__name__, None)
        self.scene = self._encounter().scene
        assert not self.file.now.data or self.scene == converter.Encounter(self.read()).scene
        return result

    def id_of(self, name):
        return next(one.id for floor in floors_of(self.scene) for one in floor.tokens if one.name == name)

    @property
    def text(self):
        return self.file.now.data.decode()
