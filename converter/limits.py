"""Sizes past which an input is refused at once. All are well above real use."""

from converter.errors import LimitError

FILE_BYTES = 1_000_000_000
YAML_BYTES = 50_000_000
UNPACKED_ZIP_BYTES = 1_000_000_000
NESTING_DEPTH = 100
YAML_ALIAS_VALUES = 100_000
PICTURE_PIXELS = 400_000_000
TILES = 50_000
TILE_PIXELS = 4_000_000_000
CELLS = 4_000_000
TRACED_CELLS = 62_500
FLOORS = 100
LANDINGS = 2_000
STAIRS = 10_000
STAIRS_CELLS = 1_000_000
SIDE_CELLS = 10_000
WALLS = 500_000
WALL_LENGTH_CELLS = 4_000_000
AREAS = 100_000
OUTLINE_CROSSINGS = 50_000
LIGHTS = 10_000
LIT_CELLS = 50_000_000
TOKENS = 1_000
TOKEN_SIZE_CELLS = 100
TOKEN_MAP_CELLS = 200_000_000
COORDINATE_CELLS = 1_000_000
MOVE_POINTS = 10_000
MOVE_ROUTES = 200
MOVE_TURNS = 10_000
EFFECT_SIZE_CELLS = 200
SPREAD_SIZE_CELLS = 24


def enforce(amount: float, limit: int, what: str, advice: str = "", remedy: str = "") -> None:
    """Refuse an input that has more of `what` than `limit`."""
    if not amount <= limit:
        figure = f"{amount:,.0f}" if amount < 1e15 else "far too many"
        raise LimitError(f"has {figure} {what}, past the limit of {limit:,}" + (advice and f"; {advice}") + remedy)


def too_deep(place: str = "") -> LimitError:
    return LimitError(f"is nested deeper than the limit of {NESTING_DEPTH} levels", place)
