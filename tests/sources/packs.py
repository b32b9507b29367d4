"""Helpers for the tests of sources and batches."""

import json
import shutil
import zipfile

from converter.sources import find_scenes
from converter.sources.found import Failed, Found, PassedOver
from tests.support import FIXTURES

PACKS = FIXTURES / "packs"
BOTH_SCENES = ["The Guardhouse", "Ruin [15x12]"]


def copied(name, tmp_path):
    return shutil.copytree(PACKS / name, tmp_path / name.rpartition("/")[2])


def scenes(*paths, patterns=()):
    """The scenes of sources in which nothing fails."""
    findings = list(find_scenes(paths, patterns))
    assert [str(one.error) for one in findings if isinstance(one, Failed)] == []
    return [one for one in findings if isinstance(one, Found)]


def names(*paths, patterns=()):
    return [scene.name for scene in scenes(*paths, patterns=patterns)]


def errors(*paths, patterns=()):
    return [str(one.error) for one in find_scenes(paths, patterns) if isinstance(one, Failed)]


def passed_over(path):
    return sorted(
        one.label.replace("\\", "/").rpartition("/")[2] for one in find_scenes([path]) if isinstance(one, PassedOver)
    )


def contents(folder):
    """Every file's bytes, by its path below the folder."""
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data if isinstance(data, bytes | str) else json.dumps(data))
    return path


def lines(*records):
    """A NeDB pack's text."""
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
