"""A Foundry scene for Import Data.

It starts as the source's own record, or as an empty one, and is changed only where it differs from the scene.
"""

from dataclasses import replace

from converter.files.fields import Fields
from converter.files.json_layout import laid_out
from converter.files.validation import validate
from converter.model.notices import Notice
from converter.model.scene import Scene
from converter.readers.foundry.levels import Level, level_of
from converter.writers.foundry.annotations import add_annotations, remove_annotations
from converter.writers.foundry.changes import update_lights, update_tokens, update_walls
from converter.writers.foundry.frame import Frame, empty_record, fit_canvas
from converter.writers.foundry.loose_values import tighten
from converter.writers.foundry.picture import link_picture
from converter.writers.foundry.records import Record, copy_of, give_ids
from converter.writers.foundry.strictness import make_valid
from converter.writers.foundry.terrain import update_terrain
from converter.writers.foundry.upgrade import upgrade
from converter.writers.foundry.versions import convert_to, version_for
from converter.writers.losses import FOUNDRY, losses
from converter.writers.request import Rendered, Request
from converter.writers.walls import chosen_walls


def render(request: Request) -> Rendered:
    scene, warnings = request.scene, list[Notice]()
    record = _starting_record(request, warnings)
    version = version_for(record, request, warnings)
    convert_to(version, record, _level_read(record, scene), warnings)
    frame = Frame(fit_canvas(record, request, warnings), _level_read(record, scene), version)

    walls = chosen_walls(request, warnings)
    warnings += losses(replace(scene, walls=walls), FOUNDRY)
    update_walls(record, walls, frame)
    update_lights(record, scene.lights, frame)
    token_entries = update_tokens(record, scene.tokens, frame)
    update_terrain(record, scene.areas, frame, warnings)
    picture = link_picture(record, request, frame, warnings)
    tighten(record)
    make_valid(record, frame, warnings)
    give_ids(record)
    add_annotations(record, request, frame, {key: entry["_id"] for key, entry in token_entries.items()})
    give_ids(record)

    validate(record, "foundry-output")
    steps = f"In Foundry {version}, create a scene, right-click it, choose Import Data and pick this file."
    data = laid_out(record, opened=("flags", "flags.vttgrid"))
    return Rendered(data, picture.beside, tuple(warnings), (*picture.advice, steps))


def _starting_record(request: Request, warnings: list[Notice]) -> Record:
    source = request.scene.origin.foundry
    if source is None:
        return empty_record(request.scene)
    if request.options.players:
        # Any tile, note, sound or module's flag could give a secret away, so none is trusted.
        message = "With --players, the source's tiles, drawings, notes, sounds, token art and flags are left out."
        warnings.append(Notice("foundry-rebuilt", message))
        return empty_record(request.scene)
    record = copy_of(source, warnings)
    record["name"] = request.scene.name
    remove_annotations(record)
    upgrade(record)
    return record


def _level_read(record: Record, scene: Scene) -> Level:
    top = Fields(record)
    opening = level_of(top, None)
    return level_of(top, scene.source.get("level")) if opening.name else opening
