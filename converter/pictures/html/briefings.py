"""What the page works out beyond its board, within a budget: some pairs' whole answers, and the surveys."""

from collections.abc import Collection, Iterable, Sequence

from converter import progress
from converter.model.board import Board
from converter.model.briefing import Briefing
from converter.model.scene import Side
from converter.model.survey import Survey
from converter.pictures.floors import every_token
from converter.pictures.html.roster import Member, Pair, Roster, remoteness
from converter.pictures.views import has_maps

_MOST_PAIRS = 32  # four against four, both ways
_MOST_CELLS_IN_ALL = 1_000_000  # over all the pairs, or a side's tokens, so that a very large map stays quick
_FEWEST_PAIRS = 4
_SURVEYED_SIDES: tuple[Side, ...] = ("friendly", "hostile")


def briefings_of(board: Board, roster: Roster, shown: Collection[str]) -> dict[str, Briefing]:
    """By the pairs' keys. `shown` are the ids of the tokens that the GM asked for, whose pairs come first."""
    if board.briefing is None:
        return {}
    most = min(_MOST_PAIRS, max(_MOST_CELLS_IN_ALL // (board.grid.count * len(board.every_floor)), _FEWEST_PAIRS))
    pairs = _most_wanted_first(roster, shown)
    if len(pairs) > most:
        pairs = [(member, pair) for member, pair in pairs if not _are_allies(member, pair.other)][:most]
    answered = progress.counted("answering pairs", pairs)
    return {pair.key: board.briefing(member.placed.token.id, pair.target.id) for member, pair in answered}


def surveys_of(floors: Sequence[Board]) -> dict[Side, list[Survey]]:
    """Each floor's, for each side with a living token, unless that would work out many maps that the GM left out."""
    surveys, board = {}, floors[0]
    for side in _SURVEYED_SIDES:
        own = [one for one in every_token(board) if one.token.side == side and not (one.token.dead or one.synthetic)]
        is_affordable = all(map(has_maps, own)) or len(own) * len(floors) * board.grid.count <= _MOST_CELLS_IN_ALL
        if board.survey and own and is_affordable:
            surveys[side] = [floor.survey(side) for floor in floors if floor.survey]
    return surveys


def _most_wanted_first(roster: Roster, shown: Collection[str]) -> list[tuple[Member, Pair]]:
    """Of the living: each token's nearest enemy, then each one's second, and so on; then the other pairs likewise."""
    ranked = []
    for row in (one for one in roster.rows if one.member.camp != "dead"):
        member = row.member
        for turn, pair in enumerate(_nearest_first(member, row.pairs.values())):
            rank = _friendliness(member, pair.other), member.placed.token.id not in shown, turn, remoteness(pair.target)
            ranked.append((rank, member, pair))
    return [(member, pair) for _, member, pair in sorted(ranked, key=lambda entry: entry[0])]


def _nearest_first(member: Member, pairs: Iterable[Pair]) -> list[Pair]:
    living = (pair for pair in pairs if pair.other.camp != "dead")
    return sorted(living, key=lambda pair: (_friendliness(member, pair.other), remoteness(pair.target)))


def _friendliness(member: Member, other: Member) -> int:
    """For sorting: enemies first, and allies last."""
    return 0 if member.is_enemy_of(other) else 2 if _are_allies(member, other) else 1


def _are_allies(member: Member, other: Member) -> bool:
    return member.camp == other.camp != "neutral"
