"""What `measure` says of two tokens, for a board to hand to its prep sheet."""

from converter.engine.areas import AreaAsked, area_words, lay_area, usual_areas
from converter.engine.game import Game
from converter.engine.naming import CellNames
from converter.engine.question import Question, answer_lines, answer_to
from converter.model.briefing import Briefing, PlacedArea
from converter.model.words import measure_of


def briefing_of(game: Game, viewer_id: str, target_id: str) -> Briefing:
    battle = game.battle
    by_id, names = {one.token.id: one for one in battle.creatures}, CellNames(battle, battle.scene, {})
    question = Question(by_id[viewer_id], by_id[target_id])
    answer = answer_to(question, game, names)
    usual = [] if question.viewer.is_ally_of(question.other) else usual_areas(battle)
    placed = (_placed(asked, question, game, names) for asked in usual)
    areas = tuple(area for area in placed if "misses" not in area.details)
    return Briefing(
        tuple(answer_lines(question, answer, game, names)), answer.path, answer.shot_from, areas, answer.shot_floor
    )


def _placed(asked: AreaAsked, question: Question, game: Game, names: CellNames) -> PlacedArea:
    area = lay_area(game, asked, question.viewer, target=question.other)
    size, unit = area.get("radius", area.get("size")), game.battle.rules.settings.distance_unit
    title = f"{asked.name}, {measure_of(size, unit)}" if size else f"{asked.name} area"
    return PlacedArea(title.capitalize(), area_words(area, game, names), area)
