"""A scene in any format, held ready for the browser to download."""

from dataclasses import replace
from typing import Any

from converter.batch.naming import safe_name
from converter.encounter.conversion import render
from converter.encounter.packaging import lone_module
from converter.errors import InputError
from converter.options import WriteOptions
from converter.workbench.bench import Bench
from converter.workbench.words import for_the_page
from converter.writers import writer_for

_OPTIONS = ("walls", "show", "layers", "foundry_version", "foundry_path", "paper", "crop")


def export(bench: Bench, to: str, players: bool, options: dict[str, Any]) -> dict[str, Any]:
    if bench.needs_a_grid:
        raise InputError("Line up the picture's grid first.")
    encounter = bench.encounter(players=players, reveal=options.get("reveal") if players else None)
    writer, stem = writer_for(to), safe_name(encounter.scene.name + " (players)" * players)
    chosen = WriteOptions(**{key: options[key] for key in _OPTIONS if key in options})
    rendered, _ = render(encounter, writer, chosen, stem)
    if writer.gathers:
        with lone_module(stem, encounter.scene, rendered) as draft:
            rendered = replace(rendered, data=draft.zipped.read_bytes(), beside={}, advice=draft.module.steps(True))
            stem = draft.module.id  # a file manager unzips it into a folder of that name
    bench.exports = {stem + writer.suffixes[0]: rendered.data, **rendered.beside}
    # Foundry's steps name the picture where it lies, which for a dropped file is nowhere that the GM knows.
    if to == "foundry" and bench.art and bench.art.file and bench.art.file in rendered.inputs and not rendered.beside:
        bench.exports[bench.art.file.name] = bench.art.file.read_bytes()
    return {
        "files": [{"name": name, "bytes": len(data)} for name, data in bench.exports.items()],
        "losses": list(dict.fromkeys(for_the_page(notice.message) for notice in rendered.warnings)),
        "steps": list(map(for_the_page, rendered.advice)),
    }
