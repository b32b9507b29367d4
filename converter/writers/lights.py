"""A scene's light in the terms that targets share: fixed lights, their strength, and ambient light by area."""

from dataclasses import replace

import shapely
from shapely.geometry.base import BaseGeometry

from converter.geometry.polygons import filled, shape_of
from converter.model.lighting import BRIGHTNESSES, Brightness, Light, Lighting
from converter.model.notices import Notice, notice_at
from converter.model.scene import Scene
from converter.readers.foundry.lighting import USUAL_ALPHA

# These state how strongly a light shines. Other formats state only its radii, and perhaps how deeply it tints.
_FORMATS_WITH_INTENSITY = ("uvtt", "dungeon-alchemist")
_ALPHA_PER_INTENSITY = 0.05  # as FVTT-DD-Import has it


def tint_alpha(light: Light, scene: Scene) -> float:
    """How deeply a light tints in Foundry."""
    return min(light.intensity * (_ALPHA_PER_INTENSITY if states_intensity(scene) else USUAL_ALPHA), 1)


def states_intensity(scene: Scene) -> bool:
    return scene.source.format in _FORMATS_WITH_INTENSITY


def carried_lights(scene: Scene) -> list[Light]:
    """Those that shine. A target without tokens gets them as lights of the map."""
    return [light for token in scene.tokens if (light := token.carried_light) and scene.lighting.turns_on(light)]


def hidden_bearer_warnings(scene: Scene) -> list[Notice]:
    """For a target in which an invisible token can only be hidden."""
    bearers = carried_lights(replace(scene, tokens=tuple(token for token in scene.tokens if token.secret)))
    message = "An invisible token was written as hidden, so its light is out until it is shown."
    return notice_at("bearer-hidden", message, [light.at for light in bearers])


def patches_of(lighting: Lighting, within: BaseGeometry) -> dict[Brightness, BaseGeometry]:
    """Where each ambient light falls, with no overlaps."""
    patches: dict[Brightness, BaseGeometry] = dict.fromkeys(BRIGHTNESSES, shapely.Polygon())
    for region in reversed(lighting.regions):
        shape = filled(region.points, region.holes)[0]
        patches[region.ambient] |= shape & within
        within -= shape
    patches[lighting.ambient] |= within
    return patches


def commonest_ambient(scene: Scene) -> Brightness:
    """For a target that has one for the whole map."""
    shown = shapely.box(*scene.extent) - shapely.union_all([shapely.Polygon(), *map(shape_of, scene.veil)])
    patches = patches_of(scene.lighting, shown)
    return max(patches, key=lambda ambient: (patches[ambient].area, ambient == scene.lighting.ambient))
