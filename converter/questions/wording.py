"""An answer in table language."""

from collections.abc import Iterator

from converter.engine.games.game import Details
from converter.model.board import RulesInForce
from converter.model.cells import cell_name
from converter.model.words import count_of, listed, measure_of
from converter.questions.answer import Answer

_MOST_CELLS_SHOWN = 14
_ACTIONS = {"quick-step": "a quick step", "move": "one move", "double-move": "a double move"}


def answer_lines(answer: Answer, rules: RulesInForce, to_a_cell: bool, any_door_shut: bool) -> Iterator[str]:
    target = answer.target
    yield f"{target.summary}."
    if answer.in_the_way:
        yield f"In the way: {listed([_obstruction_words(entry) for entry in answer.in_the_way])}."
    purpose = "get there" if to_a_cell else "engage"
    if answer.path is None:
        yield f"There is no way to {purpose}" + (
            " with the doors as they are; try --doors open." if any_door_shut else "."
        )
    elif answer.path["cost"]:
        yield from _path_lines(answer.path, rules, purpose)
    if target.sight != "clear":
        shot = answer.clear_shot
        where = f"from {cell_name(shot['cell'])}, for {_price_words(shot, rules)}" if shot else "none can be reached"
        yield f"Nearest clear shot: {'from where it stands, by turning' if shot and not shot['cost'] else where}."
    yield from _game_lines(dict(target.details))
    if answer.area:
        yield _area_words(answer.area, rules)
    if answer.together:
        yield from _together_lines(answer.together, rules)


def _obstruction_words(entry: Details) -> str:
    if entry["kind"] == "creature":
        return str(entry["name"])
    kind = {"obstacle": "an obstacle", "door": "a shut door"}.get(entry["kind"], f"a {entry['kind'].replace('-', ' ')}")
    return f"{kind} at {entry['cell']}"


def _price_words(way: Details, rules: RulesInForce) -> str:
    cost = measure_of(way["cost"], rules.movement_unit)
    if "action" in way:
        return f"{cost}, {_ACTIONS[way['action']]}"
    if way["turns"] is None:
        return f"{cost}, with a step that costs more than a whole move"
    turning = f" ({measure_of(way['turning'], 'inches')} of turning)" if way.get("turning") else ""
    walking = f" running or {way['turns_walking']} walking" if "turns_walking" in way else ""
    return f"{cost}{turning}, {count_of(way['turns'], 'turn')}{walking}"


def _path_lines(path: Details, rules: RulesInForce, purpose: str) -> Iterator[str]:
    names = [cell_name(cell) for cell in path["cells"]]
    if len(names) > _MOST_CELLS_SHOWN:
        names = [*names[: _MOST_CELLS_SHOWN - 3], "...", *names[-2:]]
    yield f"To {purpose}: {_price_words(path, rules)}, by {' '.join(names)}."
    if attacks := path.get("opportunity_attacks"):
        check = f" at {path['disengage_modifier']}" if path["disengage_modifier"] else ""
        foes = listed([f"{attack['name']} (leaving {cell_name(attack['at'])})" for attack in attacks])
        yield f"It provokes {foes}, unless it disengages{check}."
    if "movement_left" in path:
        yield f"With Mobility, {measure_of(path['movement_left'], rules.movement_unit)} is left after acting there."
    for fall in path.get("falls", ()):
        yield f"It falls {count_of(fall['drop'], 'square')} into {cell_name(fall['cell'])}: {fall['damage']} damage."


def _game_lines(details: Details) -> Iterator[str]:
    if "charge_to" in details:
        yield f"A charge ends at {cell_name(details['charge_to'])}."
    for key, verb, otherwise in (
        ("popped_to", "Popped free", "it has no room, and is only disengaged"),
        ("pushed_to", "Pushed", "it has no room"),
        ("pulled_to", "Pulled", "it has no room"),
    ):
        if key in details:
            cells = " or ".join(cell_name(cell) for cell in details[key])
            yield f"{verb}, {'it goes to ' + cells if cells else otherwise}."
    if actions := [action for action in details.get("actions", ()) if action != "shard"]:
        yield f"Close enough for: {listed(actions)}."


def _area_words(area: Details, rules: RulesInForce) -> str:
    what = (
        f"A burst of {measure_of(area['radius'], rules.distance_unit)}"
        if "radius" in area
        else f"A {area['name']} area"
    )
    where = f" from the top-left corner of {cell_name(area['origin'])}" if area["origin"] else ""
    caught = [f"{entry['name']} ({entry['band']})" for entry in area["caught"]]
    return f"{what}{where} catches {listed(caught, most=30) or 'nobody'}."


def _together_lines(together: Details, rules: RulesInForce) -> Iterator[str]:
    yield from (f"{entry['name']}: {entry['summary']}." for entry in together["targets"][1:])
    if "spread" in together:
        usable = listed([*together["weapons"], *together["powers"]], most=14) or "nothing"
        apart = measure_of(together["spread"], rules.distance_unit)
        yield f"They are up to {apart} apart; all are reached by {usable}."
