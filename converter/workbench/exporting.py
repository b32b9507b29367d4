"""A scene in any format, held ready for the browser to download."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from converter.art import FloorArt
from converter.errors import InputError
from converter.files.pictures import bytes_of
from converter.model.building import floors_of
from converter.model.notices import Notice
from converter.model.scene import Scene
from converter.model.words import listed
from converter.options import WriteOptions
from converter.outputs.making import files_of, render
from converter.outputs.module import lone_module
from converter.outputs.naming import safe_name
from converter.workbench.bench import Bench
from converter.workbench.words import for_the_page
from converter.writers import writer_for

_OPTIONS = ("walls", "show", "layers", "foundry_version", "foundry_path", "paper", "crop")
_PICTURES_FOLDER = "maps"  # as the page's empty box says


def export(bench: Bench, to: str, players: bool, options: dict[str, Any]) -> dict[str, Any]:
    if floors := bench.floors_without_a_grid:
        raise InputError(f"Line up the picture's grid{f' on {floors[0]}' if floors[0] else ''} first.")
    encounter = bench.building(players=players, reveal=options.get("reveal") if players else None)
    writer, stem = writer_for(to), safe_name(encounter.scene.name + " (players)" * players)
    rendered, _ = render(encounter, writer, _write_options(options, floors_of(encounter.scene)), stem)
    if writer.gathers:
        with lone_module(stem, encounter.scene, rendered) as draft:
            stem = draft.module.id  # a file manager unzips it into a folder of that name
            steps = draft.module.steps(Path(f"{stem}.zip"), True)
            rendered = replace(rendered, data=draft.zipped.read_bytes(), beside={}, other_floors={}, advice=steps)
    files = {path.name: data for path, data in files_of(rendered, Path(stem + writer.suffixes[0])).items()}
    bench.exports = {name: bytes_of(content) for name, content in (files | dict(rendered.also_needed)).items()}
    if rendered.other_floors:  # a browser takes one file a click, and a floor is easily missed
        bench.exports = {f"{stem} (all floors).zip": _zipped(bench.exports)} | bench.exports
    return {
        "files": [{"name": name, "bytes": len(data)} for name, data in bench.exports.items()],
        "losses": [*_not_accepted(bench), *losses_in(rendered.warnings)],
        "steps": list(map(for_the_page, rendered.advice)),
    }


def _not_accepted(bench: Bench) -> list[str]:
    shown, floors = bench.floor, bench.floors
    waiting = []
    for floor in floors:
        bench.turn_to(floor)
        if bench.suggestions.are_waiting:
            waiting.append(floor)
    bench.turn_to(shown)
    where = f" on {listed(waiting)}" if floors[1:] else ""
    return [f"The suggested walls{where} are left out, since you have not accepted them."] if waiting else []


def _write_options(options: Mapping[str, Any], floors: Sequence[Scene]) -> WriteOptions:
    """The page knows only of the floor on view."""
    chosen = WriteOptions(**{key: options[key] for key in _OPTIONS if key in options})
    if any(floor.source.format != "foundry" or FloorArt(floor).is_veiled for floor in floors):  # it is to be uploaded
        chosen = replace(chosen, foundry_path=chosen.foundry_path or _PICTURES_FOLDER)
    if (
        chosen.layers is not None
        and "walls" not in chosen.layers
        and not all(FloorArt(one).whole([]) for one in floors)
    ):
        chosen = replace(chosen, layers=("walls", *chosen.layers))
    return chosen


def _zipped(files: Mapping[str, bytes]) -> bytes:
    with ZipFile(stream := BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


def losses_in(warnings: Iterable[Notice]) -> list[str]:
    return list(dict.fromkeys(for_the_page(notice.message) for notice in warnings))
