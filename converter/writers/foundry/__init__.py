"""A Foundry scene for Import Data.

It starts as the source's own record, or as an empty one, and is changed only where it differs from the scene.
Import Data replaces all that a scene held, and refuses the whole file for one invalid field. Shapes follow the
community's foundry-vtt-types and real exports.
"""

from collections.abc import Sequence
from dataclasses import replace

from converter.files.fields import Fields
from converter.files.json_layout import laid_out
from converter.files.replacing import receipt_for
from converter.files.schema import validate
from converter.model.notices import Notice
from converter.readers.foundry.canvas import build_of
from converter.writers import Rendered, Request
from converter.writers.foundry.annotations import add_annotations
from converter.writers.foundry.art import holder_of_art, link_pictures
from converter.writers.foundry.contents import add_walls, update_lights, update_tokens, update_walls
from converter.writers.foundry.floors import apart, floors_to_write, laid_out_floors
from converter.writers.foundry.frame import FloorToWrite
from converter.writers.foundry.lighting import update_ambient, update_light_regions
from converter.writers.foundry.players import clear_floor, clear_secrets, restore_sound
from converter.writers.foundry.records import Record, give_ids, remove, value_at
from converter.writers.foundry.regions import areas_not_held, update_terrain
from converter.writers.foundry.rounding import round_walls_and_lights
from converter.writers.foundry.stairs import update_stairs
from converter.writers.foundry.strictness import drop_invalid, make_valid, tighten
from converter.writers.foundry.surfaces import update_surfaces
from converter.writers.foundry.teleports import import_steps, stamp_for_targets
from converter.writers.lights import hidden_bearer_warnings
from converter.writers.losses import FOUNDRY, stairs_lost
from converter.writers.walls import walls_for


def render(request: Request) -> Rendered:
    warnings, floors = list[Notice](), floors_to_write(request)
    record, holders = record_of(floors, warnings)
    uploads = link_pictures(list(zip(floors, holders, strict=True)), warnings)
    empty = [holder for holder in holders if not holder.get("src")]  # no art came for a tile that was to hold it
    remove(record["tiles"], [tile for tile in record["tiles"] if any(tile.get("texture") is one for one in empty)])
    if uploads.beside:
        record["flags"]["vttgrid"]["picture"] = " ".join(map(receipt_for, uploads.beside.values()))
    version = build_of(Fields(record))[0]
    if request.scene.other_floors and not floors[1:]:
        warnings += stairs_lost(request.scene, f"Foundry {version}'s Import Data")
    steps = f"In Foundry {version}, create a scene, right-click it, choose Import Data and pick the .json file."
    advice = [*dict.fromkeys(uploads.steps), steps, *import_steps(record)]
    if any(wall.has_height for one in floors if not one.scene.origin.foundry for wall in one.scene.walls):
        advice.append("Turn on the Wall Height module: without it Foundry takes a low or overhead wall for a full one.")
    if any(value_at(region, "flags.vttgrid.landing.secret") for region in record["regions"]):
        advice.append("Secret stairs are switched off. When the party finds them, turn on their regions.")
    data = laid_out(record, opened=("flags", "flags.vttgrid"))
    return Rendered(data, uploads.beside, tuple(warnings), tuple(advice), also_needed=uploads.also_needed)


def record_of(
    requests: Sequence[Request], warnings: list[Notice], *, leaves_actors: bool = False
) -> tuple[Record, list[Record]]:
    """The valid record of some `floors_to_write`, and for each its `holder_of_art`.

    A scene that `leaves_actors` behind keeps every token's stats in its flags, as a token without an actor does.
    """
    record, migration, floors = laid_out_floors(requests, warnings)
    sources_first = sorted(floors, key=lambda floor: not floor.scene.origin.foundry)
    main = sources_first[0]
    hides_secrets = main.request.for_players and bool(main.scene.origin.foundry)
    if hides_secrets:
        clear_secrets(record, floors)
    for part, floor in apart(record, floors, "walls", "lights", "regions"):
        _write_walls_and_lights(part, floor, warnings, hides_secrets=hides_secrets)
    token_entries = update_tokens(record, floors, keeps_stats=leaves_actors or main.request.for_players)
    update_ambient(record, [floor.scene for floor in sources_first], main.frame)
    migration.finish(warnings)
    for part, floor in apart(record, floors, "regions"):
        update_light_regions(part, floor, main.scene.lighting.ambient, warnings)
        update_terrain(part, floor.scene.areas, floor.frame, warnings)
    holders = [holder_of_art(record, floor) for floor in floors]
    tighten(record)
    drop_invalid(record, warnings)
    give_ids({"regions": record["regions"]})  # teleports name their targets by id
    update_surfaces(record, floors)
    update_stairs(record, floors)
    stamp_for_targets(record)
    for part, floor in apart(record, floors, "walls", "lights"):
        round_walls_and_lights(part, floor.frame, warnings)
    make_valid(record)
    give_ids(record)  # the annotations name tokens by id
    add_annotations(record, floors, {key: entry["_id"] for key, entry in token_entries.items()})
    give_ids(record)
    validate(record, "foundry-output")
    return record, holders


def _write_walls_and_lights(
    record: Record, floor: FloorToWrite, warnings: list[Notice], *, hides_secrets: bool
) -> None:
    scene, frame = floor.scene, floor.frame
    areas = scene.areas if floor.request.for_players else areas_not_held(scene.areas, record, frame)
    areas = tuple(area for area in areas if not (area.air and frame.level.id))  # a level's surface has a gap there
    walls = walls_for(replace(floor.request, scene=replace(scene, areas=areas)), FOUNDRY, warnings)
    update_lights(record, scene, frame)
    if hides_secrets:
        source_walls = clear_floor(record, floor)
        add_walls(record, (*walls, *scene.light_walls), frame)
        restore_sound(record, source_walls, frame)
    elif scene.origin.foundry:
        update_walls(record, walls, frame, scene.walls)
    else:
        add_walls(record, (*walls, *scene.light_walls), frame)
        warnings += hidden_bearer_warnings(scene)
