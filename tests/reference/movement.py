"""Grid movement written the plain way, a game at a time, from a board's JSON. The engine must agree with it."""

import heapq
import math

from tests.reference.grid import DIRECTIONS, cells_of
from tests.reference.steps import PlainSteps


def has_step(board, cell, offset):
    column, row = cell
    if not (0 <= column < board["grid"]["columns"] and 0 <= row < board["grid"]["rows"]):
        return False
    return bool(int(board["steps"][row][2 * column : 2 * column + 2], 16) >> DIRECTIONS.index(offset) & 1)


def step_price(game, is_diagonal, diagonals_so_far, leaving, entering):
    """The cost of one step, and whether it counts as a diagonal."""
    slow = entering != "."
    alternating = 10 if is_diagonal and diagonals_so_far % 2 else 5
    match game:
        case "genesys":
            return (2 if slow else 1), is_diagonal
        case "fabula":
            return (1 if leaving == "." else 2), is_diagonal
        case "13th-age":
            return alternating, is_diagonal
        case "dnd5e":
            return (10 if slow else 5), is_diagonal
        case "pf1e":
            return ((15 if is_diagonal else 10), False) if slow else (alternating, is_diagonal)
    return alternating + {".": 0, "~": 5, "^": 10}[entering], is_diagonal


def cheapest_costs(board, mover, plain=None):
    """The cost of every cell where this token could end a move of any length."""
    game, own, plain = board["rules"]["name"], cells_of(mover), plain or PlainSteps(board)
    others = [other for other in board["tokens"] if other is not mover]

    def standing_on(cell):
        return [other for other in others if cell in cells_of(other)]

    def is_full(cell):
        return len(standing_on(cell)) >= (2 if game == "13th-age" else 1)

    def bars(cell):
        enemies = [one for one in standing_on(cell) if {one["side"], mover["side"]} == {"friendly", "hostile"}]
        return cell not in own and (is_full(cell) if game in ("genesys", "13th-age") else bool(enemies))

    def ground(cells):
        return max((plain.terrain[cell] for cell in cells), key=".~^#".index)

    def height(cells):
        return max(plain.elevation[cell] for cell in cells)

    best, queue = {}, [(0, own, 0)]
    while queue:
        cost, before, diagonals = heapq.heappop(queue)
        if (before, diagonals) in best:
            continue
        best[before, diagonals] = cost
        for offset in DIRECTIONS:
            after = tuple(plain.grid.neighbour(cell, offset) for cell in before)
            if not all((one, offset) in plain.open for one in before) or any(map(bars, after)):
                continue
            if not _is_whole(plain, after) or (game == "fabula" and height(after) - height(before) > 2):
                continue
            entering = "~" if game == "dnd5e" and any(map(standing_on, after)) else ground(after)
            price, counts = step_price(game, plain.grid.is_diagonal(offset), diagonals, ground(before), entering)
            if game != "fabula":
                price += max(abs(height(after) - height(before)) - 1, 0) * step_price(game, False, 0, ".", "~")[0]
            heapq.heappush(queue, (cost + price, after, (diagonals + counts) % 2))
    costs = {}
    for (cells, _), cost in best.items():
        if cells != own and not any(map(is_full, cells)):
            costs[cells[0]] = min(cost, costs.get(cells[0], math.inf))
    return costs


def _is_whole(plain, cells):
    ways = [way for way in DIRECTIONS if not plain.grid.is_diagonal(way)]
    inner = [(cell, way) for cell in cells for way in ways if plain.grid.neighbour(cell, way) in cells]
    return plain.open.issuperset(inner)
