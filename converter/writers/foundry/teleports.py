"""Regions that teleport. Each names its target by a scene's id and a region's, and importing can change the first."""

from collections.abc import Callable, Container, Sequence

from converter.files.fields import Fields
from converter.messages import remedy
from converter.readers.foundry.canvas import build_of
from converter.readers.foundry.stairs import TARGET
from converter.writers.foundry.records import Record, entries_at, id_from, is_id, put, take, value_at

_RELATIVE_SINCE = (14, 368)  # earlier builds refuse a target that leaves out its scene, such as '..REGION'


def _teleports_in(scene: Record) -> list[Record]:
    return [one for one in entries_at(scene, "regions.behaviors") if one.get("type") == "teleportToken"]


def list_targets(scene: Record) -> None:
    """Version 14 has a list of targets where earlier ones have one."""
    for teleport in _teleports_in(scene):
        target = take(teleport, "system.destination")
        if value_at(teleport, "system.destinations") is None:
            put(teleport, "system.destinations", [target] if target else [])


def keep_first_targets(scene: Record) -> int:
    """Before 14 a teleport has one target, named in full. Returns how many others were left out."""
    left_out = 0
    for teleport in _teleports_in(scene):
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
        found = TARGET.fullmatch(str(target))
        scene_id = found and new_scene_id(found["scene"], found["region"])
        return f"Scene.{scene_id}.Region.{found['region']}" if found and scene_id else target

    for teleport in _teleports_in(scene):
        if target := value_at(teleport, "system.destination"):
            put(teleport, "system.destination", redirected(target))
        if isinstance(targets := value_at(teleport, "system.destinations"), list):
            targets[:] = map(redirected, targets)


def settings_for(region_ids: Sequence[str], scene: Record, version: int) -> list[Record]:
    """The settings of teleports to these regions. They ask first, since a token may be only walking past."""
    if version < 14 or not region_ids:
        return [{"destination": f"Scene.{former_id(scene)}.Region.{one}", "choice": True} for one in region_ids]
    settings = {"placement": "relative", "choice": True, "revealed": len(region_ids) > 1}
    return [{"destinations": [f"..{one}" for one in region_ids]} | settings]


def drop_targets(region: Record, region_ids: Container[str] | None) -> None:
    """Those that are among these regions, or all. A teleport that is left with none goes too."""

    def stays(target: object) -> bool:
        found = TARGET.fullmatch(str(target))
        return bool(found and region_ids is not None and found["region"] not in region_ids)

    for teleport in _teleports_in({"regions": [region]}):
        if not (kept := list(filter(stays, _targets_of(teleport)))):
            region["behaviors"].remove(teleport)
        elif value_at(teleport, "system.destinations"):
            put(teleport, "system.destinations", kept)


def make_relative(region: Record, region_ids: Container[str]) -> None:
    """Name the targets that are among these regions without their scene, so that they hold under any id of that."""
    for teleport in _teleports_in({"regions": [region]}):
        found = [(target, TARGET.fullmatch(str(target))) for target in _targets_of(teleport)]
        targets = [f"..{one['region']}" if one and one["region"] in region_ids else target for target, one in found]
        put(teleport, "system.destinations", targets)


def stamp_for_targets(scene: Record) -> None:
    """Stamp the build that relative targets need, so that an older one says so, and not that the scene is invalid."""
    if has_targets(scene, relative=True) and build_of(Fields(scene)) < _RELATIVE_SINCE:
        put(scene, "_stats.coreVersion", "{}.{}".format(*_RELATIVE_SINCE))


def has_targets(scene: Record, *, relative: bool) -> bool:
    return any(
        str(one).startswith(".") == relative for teleport in _teleports_in(scene) for one in _targets_of(teleport)
    )


def _targets_of(teleport: Record) -> list[object]:
    listed = value_at(teleport, "system.destinations")
    return listed if isinstance(listed, list) else list(filter(None, [value_at(teleport, "system.destination")]))


def import_steps(scene: Record) -> tuple[str, ...]:
    """Import Data keeps the id of the scene that it replaces, so a new scene is not the one that targets name."""
    how = remedy("output", " (-o maps.zip)")
    step = "Import Data breaks its teleports; to keep them, write a module" + how + " and use Keep Document IDs."
    update = "Its teleports need Foundry {}.{} or later.".format(*_RELATIVE_SINCE)
    return (update,) * has_targets(scene, relative=True) + (step,) * has_targets(scene, relative=False)
