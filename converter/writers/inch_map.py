"""An inch map in YAML, for a person to edit."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from converter.files.schema import validate
from converter.files.yaml_layout import in_lines
from converter.geometry.levels import Levels
from converter.model.cells import Point
from converter.model.lighting import Light, light_as_typed
from converter.model.scene import Area, Move, Scene, Token, Wall, move_as_typed
from converter.model.stored import as_json
from converter.model.transform import DIGITS
from converter.model.units import COVER_FT, SQUARE_FT, is_about_a_square
from converter.model.words import plain
from converter.writers import Rendered, Request
from converter.writers.lights import commonest_ambient, hidden_bearer_warnings
from converter.writers.losses import INCH
from converter.writers.walls import chained, walls_for, with_landings_floored

Entry = dict[str, Any]

_DIGITS = 6
_HEADING = "# Positions are table inches from the top-left; heights, elevations and the reach of lights are feet."


def render(request: Request) -> Rendered:
    warnings = hidden_bearer_warnings(request.scene)
    scene = replace(with_landings_floored(request.scene), walls=walls_for(request, INCH, warnings))
    plan = plan_of(scene)
    width, height = (plain(inches, 2) for inches in plan["table"].values())
    advice = f"The table is {width} by {height} inches, at {plain(scene.feet_per_inch)} ft to the inch."
    text = "".join(f"{line}\n" for line in (_HEADING, *in_lines(plan)))
    return Rendered(text.encode("utf-8", "replace"), warnings=tuple(warnings), advice=(advice,))


def plan_of(scene: Scene) -> Entry:
    table, names = _TableWriter(scene), _figure_names(scene)
    ambient = commonest_ambient(scene)
    plan = {
        "name": scene.name,
        **_given(players_name=scene.source.players_name),
        "table": dict(zip(("width", "height"), table.point(scene.extent[2:]), strict=True)),
        "feet_per_inch": plain(scene.feet_per_inch, _DIGITS),
        **_given(ambient=None if ambient == "bright" else ambient),
        "walls": [table.wall(run) for run in chained(map(_as_on_a_table, scene.walls))],
        "areas": [table.area(area) for area in scene.areas if len(area.outline) >= 3],
        "lights": [{"at": table.point(light.at)} | table.light(light) for light in scene.lights],
        "figures": [table.figure(token, names[token.id]) for token in scene.tokens],
        "moves": [table.move(move, names[move.figure]) for move in scene.moves],
    }
    validate(plan, "inch-map")
    return {key: value for key, value in plan.items() if value != []}


def _as_on_a_table(wall: Wall) -> Wall:
    wall = wall._replace(top=None, bottom=None) if wall.is_upside_down else wall
    return Wall(wall.a, wall.b, wall.kind, wall.open, wall.locked, top=wall.top, bottom=wall.bottom, cover=wall.cover)


def _figure_names(scene: Scene) -> dict[str, str]:
    """A move names its figure, so one that moves cannot share its name."""
    uses, moving = Counter(token.name for token in scene.tokens), {move.figure for move in scene.moves}
    return {
        token.id: f"{token.name} ({number})" if token.id in moving and uses[token.name] > 1 else token.name
        for number, token in enumerate(scene.tokens, 1)
    }


def _given(**entry: Any) -> Entry:
    return {key: value for key, value in entry.items() if value is not None and value is not False}


class _TableWriter:
    def __init__(self, scene: Scene) -> None:
        # Taking 1.5 m as 5 ft keeps the map's squares on the table's.
        self.cell_ft = SQUARE_FT if is_about_a_square(scene.cell) else scene.cell_ft
        self.levels, self.lighting = Levels(scene.areas), scene.lighting
        self.inches_per_cell = self.cell_ft / scene.feet_per_inch
        # At an odd scale, a wall through cell centres needs more digits to stay on its side of them.
        self.digits = _DIGITS if self.inches_per_cell == plain(self.inches_per_cell) else DIGITS

    def inches(self, cells: float) -> float:
        return plain(cells * self.inches_per_cell, self.digits)

    def feet(self, cells: float | None) -> float | None:
        return None if cells is None else plain(cells * self.cell_ft, _DIGITS)

    def point(self, at: Iterable[float]) -> list[float]:
        return list(map(self.inches, at))

    def points(self, line: Iterable[Point]) -> list[list[float]]:
        return list(map(self.point, line))

    def wall(self, run: list[Wall]) -> Entry:
        wall = run[0]._replace(bottom=run[0].bottom or None)
        is_under_ground = self.levels.raised_walls([wall._replace(a=part.a, b=part.b) for part in run])[0] != wall
        return _given(
            kind=None if wall.kind == "wall" else wall.kind,
            open=wall.is_door and wall.open,
            locked=wall.is_door and wall.locked,
            **self._height(wall.top and max(wall.top, 0), wall.cover),
            bottom=0 if is_under_ground else self.feet(wall.bottom),  # or it would be read as standing on top
            points=self.points([wall.a, *(part.b for part in run)]),
        )

    def area(self, area: Area) -> Entry:
        circle = area.circle
        return _given(
            kind=area.kind,
            name=area.name or ("open air" if area.air else None),
            hidden=area.secret,
            elevation=self.feet(area.elevation),
            **self._height(area.height, area.cover),
            circle=circle and {"center": self.point(circle.center), "radius": self.inches(circle.radius)},
            points=None if circle else self.points(area.points),
            holes=[self.points(hole) for hole in area.holes if len(hole) >= 3] or None,
        )

    def light(self, light: Light) -> Entry:
        """A table has no hours, so a light that the hour keeps off is put out."""
        return light_as_typed(light._replace(hidden=not self.lighting.turns_on(light)), self.cell_ft)

    def figure(self, token: Token, name: str) -> Entry:
        return _given(
            name=name,
            at=self.point(token.at),
            base=self._base(token),
            facing=None if token.facing is None else plain(token.facing, _DIGITS),
            side=None if token.side == "neutral" else token.side,
            elevation=self.feet(token.elevation or None),
            height=self.feet(token.height or None),
            hidden=token.is_kept_from_players,
            name_hidden=token.name_hidden,
            dead=token.dead,
            light=token.light and self.light(token.light),
            stats=as_json(dict(token.stats)) or None,
        )

    def _base(self, token: Token) -> float | list[float] | None:
        width, height = token.sides
        if width != height:
            return self.point(token.sides)
        return None if width * self.cell_ft == SQUARE_FT else self.inches(width)

    def move(self, move: Move, figure: str) -> Entry:
        return {"figure": figure} | move_as_typed(move, self.point)

    def _height(self, cells: float | None, is_cover: bool) -> Entry:
        is_usual = is_cover and abs((self.feet(cells) or 0) - COVER_FT) < 0.1
        return {"cover": is_cover, "height": None if is_usual else self.feet(cells)}
