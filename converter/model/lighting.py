"""What lights a scene: the light that is everywhere, regions with another, and sources. Lengths are in cells."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, get_args

from converter.model.cells import Point, Ring
from converter.model.words import plain

Brightness = Literal["bright", "dim", "dark"]
BRIGHTNESSES: tuple[Brightness, ...] = get_args(Brightness)

TORCH_FT = {"bright": 20, "dim": 40}
USUAL_DARKNESS: dict[Brightness, float] = {"bright": 0, "dim": 0.5, "dark": 1}

_LEAST_LUMINANCE: dict[Brightness, float] = {"bright": 0.6, "dim": 0.25, "dark": 0}
_LUMINANCE_WEIGHTS = (0.2126, 0.7152, 0.0722)  # ITU-R BT.709


class Light(NamedTuple):
    """Both radii count from its centre. One that a token carries has the token's place and facing."""

    at: Point = (0, 0)
    bright: float = 0
    dim: float = 0
    color: str | None = None  # '#rrggbb'
    intensity: float = 1
    angle: float = 360
    facing: float | None = None
    shadows: bool = True  # whether walls stop it
    hidden: bool = False  # put out
    id: str | None = None
    darkens: bool = False  # a source of darkness
    darkness_range: Point = (0, 1)  # it shines only while the scene's darkness is within this, as a street lamp does

    @property
    def radius(self) -> float:
        return max(self.bright, self.dim)


def typed_light(written: str | Mapping[str, Any], cell_ft: float, at: Point = (0, 0)) -> Light:
    """From the word 'torch', or from its keys as people type them, radii in feet. With neither radius it is a torch."""
    keys = {} if isinstance(written, str) else written
    radii_ft = TORCH_FT if keys.keys().isdisjoint(TORCH_FT) else keys
    bright, dim = (radii_ft.get(key, 0) / cell_ft for key in TORCH_FT)
    angle = keys.get("angle", 360)
    return Light(
        at,
        bright,
        max(dim, bright),
        angle=angle,
        facing=keys.get("facing") if angle < 360 else None,
        hidden=not keys.get("lit", True),
        darkens=keys.get("darkens", False),
    )


def light_as_typed(light: Light, cell_ft: float) -> dict[str, Any]:
    """The reverse, without its place."""
    keys: dict[str, Any] = {"bright": plain(light.bright * cell_ft, 6), "dim": plain(light.radius * cell_ft, 6)}
    if light.angle < 360:
        keys["angle"] = plain(light.angle, 6)
        keys |= {} if light.facing is None else {"facing": plain(light.facing, 6)}
    return keys | ({"darkens": True} if light.darkens else {}) | ({"lit": False} if light.hidden else {})


class LightRegion(NamedTuple):
    """A part of the map with an ambient light of its own, such as a cave on a sunny day."""

    ambient: Brightness
    points: Ring
    holes: tuple[Ring, ...] = ()


class Lighting(NamedTuple):
    """The light that has no source."""

    ambient: Brightness = "bright"
    darkness: float = 0  # from noon at 0 to midnight at 1; it lights nothing, but turns some lights on and off
    regions: tuple[LightRegion, ...] = ()  # later ones lie on earlier ones
    tint: str | None = None  # '#rrggbb', where the source gives the ambient light a colour other than white
    baked: bool = False  # the lights are painted into the art

    @classmethod
    def tinted(cls, tint: str | None, baked: bool) -> "Lighting":
        """As bright as the colour of its light."""
        if tint is None or tint == "#ffffff":
            return cls(baked=baked)
        share = luminance(tint)
        ambient = next(name for name, least in _LEAST_LUMINANCE.items() if share >= least)
        return cls(ambient, round(1 - share, 3), tint=tint, baked=baked)

    @property
    def is_daylit(self) -> bool:
        """Bright all over, so that only a source of darkness changes anything."""
        return self.ambient == "bright" and not self.regions

    def turns_on(self, light: Light) -> bool:
        """Whether that light shines."""
        least, most = light.darkness_range
        return not light.hidden and light.radius > 0 and least <= self.darkness <= most

    def turned(self, ambient: Brightness) -> "Lighting":
        """With this light everywhere. A change also turns the hour, so that street lamps come on at night."""
        if ambient == self.ambient:
            return self._replace(regions=())
        return Lighting(ambient, USUAL_DARKNESS[ambient], baked=self.baked)


def luminance(colour: str) -> float:
    """Of '#rrggbb', from 0 to 1."""
    channels = bytes.fromhex(colour.removeprefix("#"))
    return round(sum(weight * value for weight, value in zip(_LUMINANCE_WEIGHTS, channels, strict=True)) / 255, 9)
