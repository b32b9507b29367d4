"""Regions that teleport. Each names its target by a scene's id and a region's, and importing can change the first."""

import re
from collections.abc import Callable

from converter.messages import remedy
from converter.writers.foundry.records import Record, entries_at, id_from, is_id, put, take, value_at

# Version 14 may count from the behaviour: `..REGION`, `...Region.REGION` or `...SCENE.Region.REGION`.
_TARGET = re.compile(r"(?:(?:Scene\.|\.+)(?P<scene>\w+)\.Region\.|\.+(?:Region\.)?)(?P<region>\w+)")


def teleports_in(scene: Record) -> list[Record]:
    return [one for one in entries_at(scene, "regions.behaviors") if one.get("type") == "teleportToken"]


def list_targets(scene: Record) -> None:
    """As version 14 has them."""
    for teleport in teleports_in(scene):
        target = take(teleport, "system.destination")
        if value_at(teleport, "system.destinations") is None:
            put(teleport, "system.destinations", [target] if target else [])


def keep_first_targets(scene: Record) -> int:
    """Before 14 a teleport has one target, named in full. Returns how many others were left out."""
    left_out = 0
    for teleport in teleports_in(scene):
        if isinstance(targets := take(teleport, "system.destinations"), list):
            put(teleport, "system.destination", next(iter(targets), None))
            left_out += len(targets[1:])
    redirect(scene, lambda scene_id, _: scene_id or former_id(scene))
    return left_out


def former_id(scene: Record) -> str:
    """Its id in the world that it came from. Export Data moves that into the stats."""
    exported = str(value_at(scene, "_stats.exportSource.uuid")).rpartition(".")[2]
    return next(filter(is_id, [scene.get("_id"), exported]), id_from(scene.get("name")))


def redirect(scene: Record, new_scene_id: Callable[[str | None, str], str | None]) -> None:
    """`new_scene_id` is given each target's scene, if it names one, and region. None leaves the target as it is."""

    def redirected(target: object) -> object:
        found = _TARGET.fullmatch(str(target))
        scene_id = found and new_scene_id(found["scene"], found["region"])
        return f"Scene.{scene_id}.Region.{found['region']}" if found and scene_id else target

    for teleport in teleports_in(scene):
        if target := value_at(teleport, "system.destination"):
            put(teleport, "system.destination", redirected(target))
        if isinstance(targets := value_at(teleport, "system.destinations"), list):
            targets[:] = map(redirected, targets)


def import_steps(scene: Record) -> tuple[str, ...]:
    """Import Data keeps the id of the scene that it replaces, so a new scene is not the one that targets name."""
    how = remedy("output", " (-o maps.zip)")
    step = "Import Data breaks its teleports; to keep them, write a module" + how + " and use Keep Document IDs."
    return (step,) if teleports_in(scene) else ()
