"""Universal VTT, in the narrow form that every known importer takes, and with what suits each program.

That form is format 0.3, with the origin at (0, 0), a whole number of cells and a whole number of pixels to each.
"""

import math
from base64 import b64encode
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from converter.art.pixels import JPEG_LONGEST_PX, as_png_or_jpeg, backed, in_colour, jpeg_of
from converter.art.place import fitted, own_cell_px, stretch_warnings
from converter.art.plan import plain_plan, plan_cell_px
from converter.files.json_layout import laid_out
from converter.files.pictures import Art
from converter.files.schema import validate
from converter.model.cells import Point, midpoint
from converter.model.lighting import USUAL_DARKNESS, Light, Lighting
from converter.model.notices import Notice
from converter.model.scene import Scene, Wall
from converter.model.words import plain
from converter.writers import Rendered, Request
from converter.writers.lights import carried_lights, commonest_ambient, states_intensity
from converter.writers.losses import MAPTOOL, OWLBEAR, PLANARALLY, ROLL20, UVTT, is_half_bright
from converter.writers.walls import chained, railings_among, walls_for

_DIGITS = 6
_SHRINK_SHARE = 0.95  # a little further than the bytes suggest, since a smaller picture has more detail in each pixel


class PictureLimit(NamedTuple):
    bytes: float = math.inf
    pixels: float = math.inf


# Owlbear Rodeo's 24 MiB is taken for the whole file, in which the picture is a third larger.
PICTURE_LIMITS = {OWLBEAR: PictureLimit(18_000_000, 67_000_000), ROLL20: PictureLimit(20_000_000)}
_STEPS = {
    UVTT: (
        "Import it with your VTT's Universal VTT importer; the picture is inside the file.",
        "For Owlbear Rodeo, MapTool, PlanarAlly or Roll20, export for that program by name: windows differ in each.",
    ),
    OWLBEAR: (
        "In your Owlbear Rodeo room, turn on the extensions Dynamic Fog and UVTT Importer, or else Smoke & Spectre.",
        "Give this file to the extension to make a new scene; the picture is inside it.",
        "Open the scene, fill it with fog, and give the players' tokens light or vision.",
    ),
    MAPTOOL: (
        "In MapTool, choose File > Import Map and pick this file; the picture is inside it.",
        "MapTool makes each door a fixed wall, so erase that piece when the door opens.",
    ),
    PLANARALLY: (
        "Upload this file to PlanarAlly's assets, with a name that ends in .dd2vtt, and drop it on the map.",
        "In the picture's properties, open Extra and click Apply. Version 2026.1 is reported to import no walls.",
        "Each door arrives as a fixed wall, so make it a door in its own properties.",
    ),
}


# Smoke & Spectre makes a light a fifth of its size at 5 ft a cell, and older MapTool only marks its place.
# No importer reads the ambient light. The first step is for a map that is lit all over, the second for a dark one.
_LIGHT_STEPS = {
    UVTT: ("turn on your VTT's daylight or global light", "leave your VTT's daylight or global light off"),
    OWLBEAR: (
        "let the tokens' light or vision reach across it",
        "check its lights: UVTT Importer leaves them out, and Smoke & Spectre makes them too small",
    ),
    MAPTOOL: (
        "turn on Fog of War in the Map menu, and set Vision to Day",
        "turn on Fog of War in the Map menu, and set Vision to Night",
    ),
    PLANARALLY: (
        "leave Fill entire canvas with FOW off in the Vision settings",
        "turn on Fill entire canvas with FOW in the Vision settings",
    ),
    ROLL20: ("turn Daylight Mode on", "leave Daylight Mode off"),
}
_AMBIENT_WORDS = {"bright": "lit all over", "dim": "dimly lit all over", "dark": "dark but for its lights"}


def render(request: Request, target: str = UVTT) -> Rendered:
    warnings: list[Notice] = []
    document, art = document_and_art(request, target, warnings)
    document["image"] = b64encode(art.data).decode()
    validate(document, "uvtt-output")
    steps = (*_STEPS[target], light_step(request.scene, target))
    return Rendered(laid_out(document), warnings=tuple(warnings), advice=steps)


render_owlbear = partial(render, target=OWLBEAR)
render_maptool = partial(render, target=MAPTOOL)
render_planarally = partial(render, target=PLANARALLY)


def light_step(scene: Scene, target: str) -> str:
    ambient = commonest_ambient(scene)
    return f"This map is {_AMBIENT_WORDS[ambient]}, so {_LIGHT_STEPS[target][ambient == 'dark']}."


def document_and_art(request: Request, target: str, warnings: list[Notice]) -> tuple[dict[str, Any], Art]:
    """The document without its `image`, and the picture for that."""
    scene, walls = request.scene, walls_for(request, target, warnings)
    art, cell_px = _picture(request, walls, target, warnings)
    objects = _objects(walls, request, target)
    others = [wall for wall in walls if wall not in objects]
    lights = [light for light in (*scene.shining_lights, *carried_lights(scene)) if not light.darkens]
    document = {
        "format": 0.3,
        "resolution": {
            "map_origin": _xy((0, 0)),
            "map_size": _xy(scene.squares.box[2:]),
            "pixels_per_grid": cell_px,
        },
        "line_of_sight": _lines(wall for wall in others if wall.kind == "wall"),
        "objects_line_of_sight": _lines(wall for wall in walls if wall in objects),
        "portals": [_portal(wall) for wall in others if wall.kind != "wall"],
        "environment": {
            "baked_lighting": scene.lighting.baked and not art.is_our("plan"),
            "ambient_light": _argb(_ambient_colour(scene)),
        },
        "lights": [_light(light, scene, target) for light in lights],
    }
    return document, art


def _objects(walls: tuple[Wall, ...], request: Request, target: str) -> set[Wall]:
    """The walls to list as objects. In Roll20 those stop only movement, as a railing does.

    They are full walls in Owlbear Rodeo and FVTT-DD-Import, but stop only sight in uvtt2fgu and older MapTool, and
    nothing in older PlanarAlly. So pillars and furniture are plain walls unless the GM asks.
    """
    options = request.options
    if options.objects_as == "objects":
        return {wall for wall in walls if wall.object and not wall.is_door}
    return railings_among(walls) if target == ROLL20 and not (options.objects_as or options.windows_as) else set()


def _picture(request: Request, walls: tuple[Wall, ...], target: str, warnings: list[Notice]) -> tuple[Art, int]:
    scene, options, limit = request.scene, request.options, PICTURE_LIMITS.get(target, PictureLimit())
    found = request.art.whole(warnings)
    if found:
        warnings += stretch_warnings(scene, found.size_px)
    wanted_px = options.cell_px or (own_cell_px(scene, found, warnings) if found else plan_cell_px(scene))
    cell_px = max(int(min(wanted_px, math.sqrt(limit.pixels / scene.squares.count))), 1)
    if found:
        art = fitted(scene, found, cell_px, warnings if cell_px == wanted_px else [])
    else:
        art = plain_plan(replace(scene, walls=walls), cell_px, warnings)
    art = as_png_or_jpeg(art) if target == ROLL20 else art
    if is_too_large := len(art.data) > limit.bytes:
        art, cell_px = _squeezed(art, scene, limit.bytes)
    if is_too_large or cell_px != wanted_px:
        message = (
            f"The picture was too large for {target}, and is now {len(art.data) / 1e6:.1f} MB at {cell_px} px a cell."
        )
        warnings.append(Notice("picture-reduced", message))
    return art, cell_px


def _squeezed(art: Art, scene: Scene, most_bytes: float) -> tuple[Art, int]:
    """As a JPEG, and with smaller cells only if that is not enough."""
    image, (columns, rows) = backed(in_colour(art.decoded()), "black"), (scene.squares.columns, scene.squares.rows)
    cell_px = min(image.width // columns, JPEG_LONGEST_PX // max(columns, rows))
    while len(data := jpeg_of(image.resize((columns * cell_px, rows * cell_px)))) > most_bytes and cell_px > 1:
        cell_px = max(int(cell_px * math.sqrt(most_bytes / len(data)) * _SHRINK_SHARE), 1)
    return Art(data, ".jpg"), cell_px


def _lines(walls: Iterable[Wall]) -> list[list[dict[str, float]]]:
    runs = chained(Wall(wall.a, wall.b) for wall in walls)
    return [[_xy(run[0].a), *(_xy(wall.b) for wall in run)] for run in runs]


def _ambient_colour(scene: Scene) -> str:
    """The source's own, or else the grey of its darkness, if that is read back as the same light."""
    lighting, ambient = scene.lighting, commonest_ambient(scene)
    greys = (
        "#" + f"{round(255 * (1 - darkness)):02x}" * 3 for darkness in (lighting.darkness, USUAL_DARKNESS[ambient])
    )
    return next(one for one in (lighting.tint, *greys) if one and Lighting.tinted(one, False).ambient == ambient)


def _argb(colour: str | None) -> str:
    return "ff" + (colour or "#ffffff").removeprefix("#")


def _xy(point: Point) -> dict[str, float]:
    return {"x": plain(point[0], _DIGITS), "y": plain(point[1], _DIGITS)}


def _portal(wall: Wall) -> dict[str, Any]:
    return {
        "position": _xy(midpoint(wall.a, wall.b)),
        "bounds": [_xy(wall.a), _xy(wall.b)],
        "rotation": plain(math.atan2(wall.b[1] - wall.a[1], wall.b[0] - wall.a[0]), _DIGITS),
        "closed": wall.kind == "door" and not wall.open,
        "freestanding": False,
        **({"open_door": True} if wall.open else {}),  # our own key, or we would read it back as a window
    }


def _light(light: Light, scene: Scene, target: str) -> dict[str, Any]:
    # Roll20's importer makes none of the range bright at an intensity of 0.5, half at 1 and all at 3.
    share = light.bright / light.radius
    intensity = light.intensity if states_intensity(scene) and target != ROLL20 else max(0.5 + share, 4 * share - 1)
    return {
        "position": _xy(light.at),
        "range": plain(light.radius, _DIGITS),
        **({} if is_half_bright(light) else {"bright_range": plain(light.bright, _DIGITS)}),  # our own key
        "intensity": plain(intensity, _DIGITS),
        "color": _argb(light.color),
        "shadows": light.shadows,
    }
