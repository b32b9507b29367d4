"""What feats, effects and armour do to a dnd5e or pf2e actor's speeds, which Foundry stores without them."""

import ast
import math
import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from converter.edits.d20_actors import Figures, Item, entries
from converter.files.fields import Fields
from converter.model.units import SQUARE_FT
from converter.model.words import folded, plain

_LONGEST_FORMULA = 200
_SIGNS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[..., float]] = {"floor": math.floor, "ceil": math.ceil, "min": min, "max": max}
# In the order in which Foundry applies them. Up to version 13, a mode of an effect is its place here.
_MODES: dict[str, Callable[[float, float], float]] = {
    "base": max,  # pf2e's
    "multiply": operator.mul,
    "add": operator.add,
    "downgrade": min,
    "upgrade": max,
    "override": lambda _, amount: amount,
}
_DND5E_SPEED = re.compile(r"(?:@|system\.|data\.)attributes\.movement\.(?:speeds\.)?(walk|fly|swim|burrow|climb|bonus)")
_PF2E_SPEEDS = {"land-speed": "walk", "fly-speed": "fly", "speed": "bonus", "all-speeds": "bonus"}


class Change(NamedTuple):
    source: str
    way: str  # of moving; a bonus goes to all that it has
    mode: str
    amount: float | None  # None if it cannot be worked out


def with_effects(
    figures: Figures, system: Fields, items: Sequence[Item], effects: Sequence[Fields]
) -> tuple[Figures, list[str]]:
    """Also the names of those that change a speed by an amount that cannot be worked out."""
    if not isinstance(figures.speeds.get("walk"), int | float):
        return figures, []
    speeds = dict(figures.speeds)
    changes = [*_dnd5e_changes(figures, system, items, effects), *_pf2e_changes(system, items)]
    known = [change for change in changes if change.mode in _MODES and change.amount is not None]
    uncounted = [change.source for change in changes if change not in known]
    for _, way, mode, amount in sorted(known, key=lambda one: (one.way == "bonus", list(_MODES).index(one.mode))):
        for one in [one for one in speeds if speeds[one]] if way == "bonus" else [way]:
            speed = _MODES["add" if way == "bonus" else mode](speeds.get(one) or 0, amount or 0)
            speeds[one] = plain(min(max(speed, 0), 1e9), 1)
    return figures._replace(speeds=speeds), list(dict.fromkeys(uncounted))


def _worked_out(formula: Any, look_up: Callable[[str], Any] = lambda _: None) -> float | None:
    """Plain arithmetic, in which `look_up` gives each @reference."""

    def value(node: ast.expr) -> float:
        match node:
            case ast.Constant(int() | float() as number):
                return number
            case ast.BinOp(left, sign, right):
                return _SIGNS[type(sign)](value(left), value(right))
            case ast.UnaryOp(sign, operand):
                return _SIGNS[type(sign)](value(operand))
            case ast.Call(ast.Name(name), arguments):
                return _FUNCTIONS[name](*map(value, arguments))
        raise ValueError

    text = re.sub(r"@[\w.]+(-[a-z][\w.]*)*", lambda match: f"({look_up(match[0])})", str(formula)).strip()
    if len(text) > _LONGEST_FORMULA or not re.fullmatch(r"[\w .,()*/+-]+", text):
        return None
    try:
        amount = float(value(ast.parse(text, mode="eval").body))
    except (SyntaxError, ValueError, KeyError, TypeError, ArithmeticError):
        return None
    return amount if math.isfinite(amount) else None


def _dnd5e_changes(
    figures: Figures, system: Fields, items: Sequence[Item], effects: Sequence[Fields]
) -> Iterator[Change]:
    def look_up(reference: str) -> Any:
        if match := _DND5E_SPEED.fullmatch(reference):
            return (figures.speeds.get(match[1]) or 0) / figures.unit_ft
        return _scale_value(reference, items)

    def change(source: Any, way: str, mode: str, formula: Any) -> Change:
        amount = _worked_out(formula, look_up)
        return Change(str(source), way, mode, amount and amount * (1 if mode == "multiply" else figures.unit_ft))

    if bonus := system.within("attributes", "movement", "bonus"):
        yield change(bonus.value, "bonus", "add", bonus.value)
    numbered = {str(number): mode for number, mode in enumerate(_MODES) if number}
    for effect in _effects_in_force(items, effects):
        for one in entries(effect.within("changes")) or entries(effect.within("system", "changes")):
            if match := _DND5E_SPEED.fullmatch(str(one.within("key").value)):
                mode = str((one.within("type") or one.within("mode")).value).removesuffix(".0")
                yield change(_name_of(effect), match[1], numbered.get(mode, mode), one.within("value").value)


def _name_of(effect: Fields) -> str:
    return str((effect.within("name") or effect.within("label")).value)


def _effects_in_force(items: Sequence[Item], own: Sequence[Fields]) -> Iterator[Fields]:
    """Before version 3 of dnd5e, an item's effect is also copied to the actor, and it is the copy that is switched."""
    copied = set(map(_name_of, own))
    idle = {_name_of(effect) for item in items if _is_idle(item) for effect in item.effects}
    passed_on = (effect for item in items for effect in item.effects if effect.within("transfer").value)
    for effect in (*own, *(effect for effect in passed_on if _name_of(effect) not in copied)):
        is_off = effect.within("disabled").value or effect.within("duration", "expired").value
        if not is_off and _name_of(effect) not in idle:
            yield effect


def _is_idle(item: Item) -> bool:
    lacks_attunement = (
        item.system.within("attunement").value in (1, "required") and not item.system.within("attuned").value
    )
    return lacks_attunement or item.system.within("equipped").value is False


def _scale_value(reference: str, items: Sequence[Item]) -> Any:
    """A figure of a class's table, as in @scale.monk.unarmored-movement."""
    for item in (item for item in items if item.kind == "class"):
        owner = item.system.within("identifier").value or folded(item.name)
        level = _worked_out(item.system.within("levels").value) or 0
        for step in entries(item.system.within("advancement")):
            name = step.within("configuration", "identifier") or step.within("title") or step.within("name")
            if reference.removesuffix(".value") == f"@scale.{owner}.{folded(str(name.value))}":
                scale = step.within("configuration", "scale")
                reached = [key for key in scale.names() if re.fullmatch("[0-9]{1,2}", key) and int(key) <= level]
                return scale.within(max(reached, key=int), "value").value if reached else 0
    return None


def _pf2e_changes(system: Fields, items: Sequence[Item]) -> Iterator[Change]:
    """A character's, since a monster's speed is stored as printed. Those that wait on some condition are left out."""
    if not any(item.kind == "ancestry" for item in items):
        return
    armour = [item for item in items if item.kind == "armor" and item.system.within("equipped", "inSlot").value]
    is_armoured = any(item.system.within("category").value != "unarmored" for item in armour)
    holding: list[Any] = [None, [], ["self:armored"] if is_armoured else [{"not": "self:armored"}]]
    rules = [
        (item.name, rule)
        for item in items
        if not item.system.within("equipped") or item.system.within("equipped", "invested").value
        for rule in entries(item.system.within("rules"))
        if rule.within("predicate").value in holding and not rule.within("ignored").value
    ]
    if not any(
        rule.within("slug").value == "armor-speed-penalty" and rule.within("suppress").value for _, rule in rules
    ):
        for item in armour:  # whoever wears it is taken to be strong enough, which spares 5 ft
            penalty = _worked_out(item.system.within("speedPenalty").value) or 0
            yield Change(item.name, "bonus", "add", min(penalty + SQUARE_FT, 0))
    level = _worked_out(system.within("details", "level", "value").value)
    rivals = defaultdict[Any, list[Change]](list)
    for number, (source, rule) in enumerate(rules):
        selector, key = rule.within("selector"), rule.within("key").value
        for name in (str(one.value) for one in entries(selector) or [selector]):
            if key == "FlatModifier" and name in _PF2E_SPEEDS:
                change = Change(source, _PF2E_SPEEDS[name], "add", _pf2e_amount(rule.within("value"), level))
                kind = str(rule.within("type").value or "untyped")
                rivals[number if kind == "untyped" or not change.amount else (kind, change.amount > 0)].append(change)
            elif key == "BaseSpeed" and (way := _PF2E_SPEEDS.get(f"{name.removesuffix('-speed')}-speed")):
                yield Change(source, way, "base", _pf2e_amount(rule.within("value"), level))
    # Of one type, only the greatest bonus and the worst penalty count.
    yield from (max(some, key=lambda change: abs(change.amount or 0)) for some in rivals.values())


def _pf2e_amount(value: Fields, level: float | None) -> float | None:
    if level and (brackets := entries(value.within("brackets"))) and not value.within("field"):
        begun = [one for one in brackets if (_worked_out(one.within("start").value) or 0) <= level]
        return _worked_out(begun[-1].within("value").value) if begun else 0
    return _worked_out(value.value, {"@actor.level": level}.get)
