"""Light written the plain way, from a board's JSON: each source against each cell and each wall."""

import math

import shapely

from tests.reference.grid import PlainGrid

HEAD_CELLS = 1.2


def plain_light(board):
    """The board's `light` map. Its ground is flat, and it has no obstacles and no repairs."""
    grid, scene = PlainGrid(board), board["scene"]
    carried = [
        one["light"] | {"at": one["at"], "facing": one["facing"]}
        for one in scene["tokens"]
        if "light" in one and not one["hidden"]
    ]
    sources = [one for one in (*scene["lights"], *carried) if shines(one, scene.get("darkness", 0))]
    walls = [wall for wall in (*scene["walls"], *scene.get("light_walls", ())) if not wall.get("open")]
    marks = {cell: mark_at(grid.centre(cell), scene, sources, walls) for cell in grid.cells}
    return ["".join(marks[x, y] for x in range(board["grid"]["columns"])) for y in range(board["grid"]["rows"])]


def shines(light, darkness):
    least, most = light.get("darkness_range", (0, 1))
    return not light.get("hidden") and least <= darkness <= most


def mark_at(point, scene, sources, walls):
    ambient = scene.get("ambient", "bright")
    for region in scene.get("light_regions", ()):
        if shapely.Polygon(region["points"], region.get("holes")).contains(shapely.Point(point)):
            ambient = region["ambient"]
    reaching = [light for light in sources if reaches(light, point, walls)]
    if any(light.get("darkens") for light in reaching):
        return "x"
    if ambient == "bright" or any(0 < one.get("bright", 0) >= math.dist(one["at"], point) for one in reaching):
        return "."
    return "d" if ambient == "dim" or reaching else "x"


def reaches(light, point, walls):
    (x, y), distance, radius = (
        light["at"],
        math.dist(light["at"], point),
        max(light.get("dim", 0), light.get("bright", 0)),
    )
    if not 0 < radius >= distance:
        return False
    if distance == 0:
        return True
    if light.get("facing") is not None:
        bearing = math.degrees(math.atan2(point[0] - x, y - point[1]))
        if abs((bearing - light["facing"] + 180) % 360 - 180) > light.get("angle", 360) / 2:
            return False
    if not light.get("shadows", True):
        return True
    line, weak = shapely.LineString([(x, y), point]), set()
    for wall in walls:
        segment = shapely.LineString([wall["a"], wall["b"]])
        if line.intersects(segment) and (sort := sort_for(light, wall, segment)) != "passes":
            if sort == "blocks":
                return False
            weak.add(tuple(round(value, 6) for value in line.intersection(segment).centroid.coords[0]))
    return len(weak) < 2


def sort_for(light, wall, segment):
    """'passes', 'blocks' or 'limited'."""
    sort = wall.get("light") or wall.get("sight") or ("passes" if wall["kind"] == "window" else "blocks")
    threshold = wall.get("light_threshold" if "light" in wall else "threshold")
    away = segment.distance(shapely.Point(light["at"]))
    (ax, ay), (bx, by), (x, y) = wall["a"], wall["b"], light["at"]
    side = "right" if (bx - ax) * (y - ay) > (by - ay) * (x - ax) else "left"
    at_head_height = wall.get("bottom", -math.inf) <= HEAD_CELLS <= wall.get("top", math.inf)
    if away < 1e-6 or wall.get("one_way", side) != side or not at_head_height:
        return "passes"
    if sort in ("proximity", "reverse-proximity"):
        return "passes" if (away < threshold) == (sort == "proximity") else "blocks"
    return sort
