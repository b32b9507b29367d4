"""The page's tokens: which pairs of them it answers for, how those stand, and the tables that they make."""

from collections.abc import Sequence
from typing import NamedTuple

from converter.edits.players import party_of
from converter.model.board import Board, BoardToken, Target
from converter.model.building import place_on
from converter.model.cell_names import cell_name
from converter.model.words import measure_of
from converter.pictures.floors import floor_label
from converter.pictures.lettering import height_words
from converter.pictures.light import ILL_SEEN_WORDS, how_ill_seen, ill_seen_words
from converter.pictures.tokens import display_names

# Pairs grow with the square of the tokens. So only the tokens in the attack tables have answers for each other,
# and beyond that each token has them for so many enemies and as many others.
_MOST_IN_TABLES = 60
_MOST_NEIGHBOURS = 15

_SIGHT_WORDS = {"clear": "clear", "cover": "cover", "none": "no sight"}
_LIGHT_WORDS = ("bright light", "dim light", "darkness")
_ENEMIES = ("Friendly against hostile", "friendly", "hostile"), ("Hostile against friendly", "hostile", "friendly")


class Member(NamedTuple):
    number: int  # its place on the page
    name: str
    placed: BoardToken
    board: Board  # of its floor

    @property
    def floor(self) -> str:
        return floor_label(self.board)

    @property
    def state(self) -> str:
        token = self.placed.token
        return "dead" if token.dead else "hidden" if token.hidden else "unseen" if token.secret else ""

    @property
    def camp(self) -> str:
        """Its side, but the dead are on none."""
        return "dead" if self.placed.token.dead else self.placed.token.side

    def is_enemy_of(self, other: "Member") -> bool:
        return {self.camp, other.camp} == {"friendly", "hostile"}


class Pair(NamedTuple):
    key: str  # the two tokens' numbers, as '0-3'
    other: Member
    are_enemies: bool
    band: str
    gist: str
    target: Target

    @property
    def classes(self) -> str:
        """Of its button or cell."""
        how = how_ill_seen(self.target)
        return f"sight-{self.target.sight}" + (f" perceived-{how}" if how else "")


class RosterRow(NamedTuple):
    member: Member
    cell: str  # with its elevation and its light
    allowance: str
    pairs: dict[int, Pair]  # by the other's number, the nearest first
    ill_seen: str  # in words, those whom the light hides from it


class AttackTable(NamedTuple):
    title: str
    rows: list[RosterRow]
    columns: list[Member]


class Exchange(NamedTuple):
    """A token's answer for another, and the other's for it. A players' sheet has none from a foe."""

    other: Member
    attack: Pair | None
    reply: Pair | None


class Roster(NamedTuple):
    members: list[Member]
    rows: list[RosterRow]  # by number; on a players' sheet only the party has rows, so it is numbered first
    tabled: list[Member]  # those in the attack tables
    neighbours: list[list[Member]]  # for each member, those that it has an answer for or from, the nearest first
    most_neighbours: int = _MOST_NEIGHBOURS

    @property
    def is_crowded(self) -> bool:
        return len(self.tabled) < len(self.members)

    @property
    def enemy_tables(self) -> list[AttackTable]:
        tables = (
            AttackTable(
                title,
                [row for row in self._tabled_rows if row.member.camp == own],
                [one for one in self.tabled if one.camp == other],
            )
            for title, own, other in _ENEMIES
        )
        return [table for table in tables if table.rows and table.columns]

    @property
    def whole_table(self) -> AttackTable:
        rows = sorted(self._tabled_rows, key=lambda row: row.member.camp == "dead")
        return AttackTable("Every pair", rows, sorted(self.tabled, key=lambda one: one.camp == "dead"))

    @property
    def _tabled_rows(self) -> list[RosterRow]:
        return [self.rows[one.number] for one in self.tabled if one.number < len(self.rows)]

    def exchanges_of(self, member: Member) -> list[Exchange]:
        """With its enemies first, and the dead last."""
        others = sorted(
            self.neighbours[member.number], key=lambda one: (not member.is_enemy_of(one), one.camp == "dead")
        )
        return [Exchange(other, self._pair(member, other), self._pair(other, member)) for other in others]

    def _pair(self, attacker: Member, target: Member) -> Pair | None:
        return self.rows[attacker.number].pairs.get(target.number) if attacker.number < len(self.rows) else None


def roster_of(floors: Sequence[Board], viewers: Sequence[BoardToken]) -> Roster:
    placed, boards = [one for floor in floors for one in floor.tokens], (one for one in floors for _ in one.tokens)
    tokens = [one.token for one in placed]
    answered = {token.id for token in (party_of(tokens) if floors[0].scene.origin.for_players else tokens)}
    named = zip(display_names(placed), placed, boards, strict=True)
    answered_first = sorted(named, key=lambda one: one[1].token.id not in answered)
    members = [Member(number, *one) for number, one in enumerate(answered_first)]
    tabled = sorted(_most_wanted_first(members, viewers)[:_MOST_IN_TABLES])
    neighbours = _neighbours(members, tabled)
    rows = [_row(one, neighbours[one.number]) for one in members[: len(answered)]]
    return Roster(members, rows, tabled, neighbours)


def _neighbours(members: Sequence[Member], tabled: Sequence[Member]) -> list[list[Member]]:
    """Each pair is kept both ways, so that a token's attackers are known as well as its targets."""
    numbers = {one.placed.token.id: one.number for one in members}
    targets = [{numbers.get(target.id): target for target in one.placed.targets} for one in members]

    def between(one: int, other: int) -> list[Target]:
        return [target for target in (targets[one].get(other), targets[other].get(one)) if target]

    kept: list[set[int]] = [set() for _ in members]
    for one in tabled:
        kept[one.number] = {other.number for other in tabled if between(one.number, other.number)}
    for one in members:
        ranks = {
            other.number: (other.placed.token.dead, min(map(remoteness, both_ways)))
            for other in members
            if (both_ways := between(one.number, other.number))
        }
        nearest_first = sorted(ranks, key=ranks.__getitem__)
        enemies = [number for number in nearest_first if one.is_enemy_of(members[number])]
        others = [number for number in nearest_first if not one.is_enemy_of(members[number])]
        for number in enemies[:_MOST_NEIGHBOURS] + others[:_MOST_NEIGHBOURS]:
            kept[one.number].add(number)
            kept[number].add(one.number)
    by_distance = (
        sorted((between(one, other)[0].slant_distance, other) for other in some) for one, some in enumerate(kept)
    )
    return [[members[number] for _, number in some] for some in by_distance]


def remoteness(target: Target) -> tuple[bool, bool, float]:
    """Least for those that one move can reach, and then for those in sight."""
    return not target.reachable, target.sight == "none", target.slant_distance


def _most_wanted_first(members: Sequence[Member], viewers: Sequence[BoardToken]) -> list[Member]:
    """Those asked for; the party and its enemies, by turns and from the nearest to a fight; the rest; the dead."""
    by_id, asked = {one.placed.token.id: one for one in members}, {viewer.token.id for viewer in viewers}

    def nearest_enemy(member: Member) -> tuple[bool, float]:
        enemies = (one for one in member.placed.targets if one.id in by_id and member.is_enemy_of(by_id[one.id]))
        return min(((one.sight == "none", one.slant_distance) for one in enemies), default=(True, float("inf")))

    ranks = {}
    for camp, tier in (("friendly", 0), ("hostile", 0), ("neutral", 1), ("dead", 2)):
        for turn, one in enumerate(sorted((one for one in members if one.camp == camp), key=nearest_enemy)):
            ranks[one.number] = one.placed.token.id not in asked, tier, turn
    return sorted(members, key=lambda one: ranks[one.number])


def _row(member: Member, neighbours: Sequence[Member]) -> RosterRow:
    listed = {one.placed.token.id: one for one in neighbours}
    placed, board, rules, pairs = member.placed, member.board, member.board.rules, {}
    titles = dict(zip((band.name for band in rules.bands), board.band_titles, strict=True))
    for target in sorted(placed.targets, key=lambda target: target.slant_distance):
        if other := listed.get(target.id):
            gist = f"{measure_of(target.slant_distance, rules.distance_unit)}, {_sight_words(target)}"
            key = f"{member.number}-{other.number}"
            pairs[other.number] = Pair(key, other, member.is_enemy_of(other), titles[target.band], gist, target)
    height = f", {height_words(placed.elevation, board.scene.cell)}" if placed.elevation else ""
    where = place_on(member.floor, cell_name(placed.cell)) + height
    allowance = measure_of(placed.allowance, rules.movement_unit)
    if board.light is not None and board.shown[placed.cell[::-1]]:
        where += f", in {_LIGHT_WORDS[min(board.light[cell[::-1]] for cell in placed.cells)]}"
    return RosterRow(member, where, allowance, pairs, ill_seen_words(board, [placed]))


def _sight_words(target: Target) -> str:
    """One that the light hides is never called clear."""
    sight = _SIGHT_WORDS[target.sight] + (f" ({target.degree})" if target.degree else "")
    if (how := how_ill_seen(target)) is None:
        return sight
    return ILL_SEEN_WORDS[how] if target.sight == "clear" else f"{sight}, {ILL_SEEN_WORDS[how]}"
