"""A light's strength, which programs mean different things by, and whether a map needs lights at all."""

from converter.files.fields import Fields
from converter.model.lighting import Light
from converter.model.scene import Scene
from converter.readers.foundry.lighting import USUAL_ALPHA

# These state how strongly a light shines. Other formats state only its radii, and perhaps how deeply it tints.
_FORMATS_WITH_INTENSITY = ("uvtt", "dungeon-alchemist")
_ALPHA_PER_INTENSITY = 0.05  # as FVTT-DD-Import has it


def tint_alpha(light: Light, scene: Scene) -> float:
    """For Foundry."""
    return min(light.intensity * (_ALPHA_PER_INTENSITY if _states_intensity(scene) else USUAL_ALPHA), 1)


def intensity(light: Light, scene: Scene) -> float:
    """For Universal VTT. Roll20's importer makes none of the range bright at 0.5, half at 1 and all at 3."""
    if _states_intensity(scene):
        return light.intensity
    bright_share = light.bright / (max(light.dim, light.bright) or 1)
    return max(0.5 + bright_share, 4 * bright_share - 1)


def is_daylit(scene: Scene) -> bool:
    """As a Foundry scene says. Any other is dark only if it has lights that are not painted into its art."""
    if not scene.origin.foundry:
        return not scene.lights or scene.lighting.baked
    top = Fields(scene.origin.foundry)
    light = top.within("environment", "globalLight")
    darkness = (top.within("environment", "darknessLevel") or top["darkness"]).number(0)
    darkest = (light.within("darkness", "max") or top["globalLightThreshold"]).number(1)
    is_on = (light.within("enabled") or top["globalLight"]).flag(False)
    is_on &= light.within("darkness", "min").number(0) <= darkness <= darkest
    return is_on or not top["tokenVision"].flag(True)


def _states_intensity(scene: Scene) -> bool:
    return scene.source.format in _FORMATS_WITH_INTENSITY
