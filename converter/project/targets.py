"""What a project asks for: its scenes, and a target for each file or module that is to be made of them."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from converter import progress
from converter.errors import choices
from converter.files.saving import real_path
from converter.model.words import count_of, encodable
from converter.outputs.inventory import Inventory
from converter.outputs.joined import buildings_of
from converter.outputs.making import Job
from converter.outputs.naming import own_name
from converter.outputs.plan import EarlierNames, Output, OutputTarget, targets_for
from converter.project.file import Project
from converter.project.fingerprints import NotesDigests, Searches, digest_of, digest_of_job, digest_of_scene
from converter.project.record import Record
from converter.sources import Discovery, Found, find_scenes, matches

AN_OUTPUT, A_SIDE_FILE = "is an output", "is named by the project file"


class SceneFacts(NamedTuple):
    key: str  # the same from build to build, whatever scenes are added
    source: str  # the file that holds it, from the project's folder
    digest: str
    is_in_a_pack: bool
    searches: Searches


def discoveries_of(project: Project, record: Record) -> Iterator[Discovery]:
    """What the sources hold, without the project's own files and outputs."""
    sources = list(map(real_path, project.sources))
    places = (real_path(output.path) for output in project.outputs)
    outputs = {place for place in places if not any(source.is_relative_to(place) for source in sources)}
    side_files = set(map(real_path, project.side_files()))

    def reason_to_skip(path: Path) -> str | None:
        if (place := real_path(path)) in side_files:
            return A_SIDE_FILE
        is_output = place in outputs or record.has_written(path) or record.has_written(path / "module.json")
        return AN_OUTPUT if is_output else None

    return find_scenes(project.sources, (), project.keywords.get("format"), reason_to_skip)


class Plan:
    def __init__(self, project: Project, record: Record, inventory: Inventory) -> None:
        self._project, self._record, self._inventory = project, record, inventory
        self._job = cache(self._job_and_digest)
        self._notes = NotesDigests()
        self._failed = [record.name_of(Path(failure.label)) for failure in inventory.failures]
        self.errors: list[str] = []
        self.facts, self._joined = dict(self._facts()), buildings_of(inventory.scenes)
        self._patterns = {scene: tuple(one for one in project.scenes if matches(scene, one)) for scene in self.facts}
        self.recipes = {target: self._recipe(target) for output in project.outputs for target in self._targets(output)}

    def warnings(self) -> Iterator[str]:
        used = {pattern for patterns in self._patterns.values() for pattern in patterns}
        for pattern in self._project.scenes if self.facts and not self._failed else ():
            if pattern not in used:
                yield f'[scenes."{pattern}"] fits no scene; {self._choices(pattern)}'

    def is_unreadable(self, source: str) -> bool:
        """Whether a file that held scenes is still there, but failed."""
        is_failed = any(f"{one}/".startswith(f"{source}/") or source.startswith(f"{one}/") for one in self._failed)
        return is_failed and (self._record.folder / source).exists()

    def _facts(self) -> Iterator[tuple[Found, SceneFacts]]:
        seen = Counter[str]()
        for scene in progress.counted("looking for changes", self._inventory.scenes):
            document, source = scene.document(), self._record.name_of(scene.file)
            key = "|".join([source, scene.holder.removeprefix(encodable(str(scene.file))), scene.id or scene.stem])
            seen[key] += 1
            digest, searches = digest_of_scene(document), Searches(scene.file, document.root)
            yield scene, SceneFacts(f"{key}|{seen[key]}", source, digest, document.record is not None, searches)

    def _targets(self, output: Output) -> Iterator[OutputTarget]:
        keywords = self._project.keywords_for(output, ())
        picks, joined = keywords.get("scene", ()), self._joined if keywords.get("notes", True) is True else {}
        scenes = [scene for scene in self.facts if not picks or any(matches(scene, pick) for pick in picks)]
        picked = set(scenes)
        scenes = [scene for scene in scenes if joined.get(scene) not in picked]
        for pick in picks if self.facts and not self._failed else ():
            if not any(matches(scene, pick) for scene in scenes):
                self.errors.append(f"{output.path}: no scene has the name or id '{pick}'; {self._choices(pick)}")
        if len(scenes) > 1 and not (output.is_folder or output.writer.gathers):
            advice = "name a folder for them, or pick one with `scene`"
            self.errors.append(f"{output.path}: is one file, and there are {count_of(len(scenes), 'scene')}; {advice}")
        else:
            jobs = {scene: self._job(output, self._patterns[scene])[0] for scene in scenes}
            yield from targets_for(output, jobs, self._earlier_names(output, scenes))

    def _recipe(self, target: OutputTarget) -> str:
        parts = list[object]()
        for scene, order in target.orders.items():
            (job, digest), facts = self._job(target.output, self._patterns[scene]), self.facts[scene]
            notes = self._notes.of(scene, job.setup.notes, facts.is_in_a_pack)
            parts += digest, facts.digest, notes, scene.folders, scene.filed_under, order.taken
        return digest_of(parts)

    def _job_and_digest(self, output: Output, patterns: tuple[str, ...]) -> tuple[Job, str]:
        job = self._project.job(output.writer, self._project.keywords_for(output, patterns))
        return job, digest_of_job(job)

    def _earlier_names(self, output: Output, scenes: list[Found]) -> EarlierNames:
        """The record says whose each output is."""
        suffix, by_key = output.writer.suffixes[0], {self.facts[scene].key: scene for scene in scenes}
        kept, reserved = {}, []
        folder = f"{self._record.name_of(output.path)}/".removeprefix("./")
        for path, entry in self._record.entries.items():
            if not (path.startswith(folder) and path.endswith(suffix) and entry.dependencies):
                continue
            name, scene = path.removeprefix(folder).removesuffix(suffix), by_key.get(next(iter(entry.dependencies)))
            if scene and re.fullmatch(rf"{re.escape(own_name(scene, output.for_players))}(-\d+)?", name):
                kept[scene] = name
            elif any(map(self.is_unreadable, entry.sources)):
                reserved.append(name)
        return EarlierNames(kept, reserved)

    def _choices(self, pattern: str) -> str:
        return choices(pattern, (scene.name for scene in self.facts))
