"""One map under several rule sets, so that `measure` can set their answers side by side."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

from converter.edits import OnFloor, PutToken
from converter.encounter import Encounter
from converter.encounter.setup import Setup
from converter.games import load_rules
from converter.model.building import all_tokens, floors_of
from converter.model.scene import Scene
from converter.model.transform import same_place
from converter.options import BoardOptions


def setups_for(names: Sequence[str | None], options: BoardOptions) -> list[Setup]:
    """One for each rule set. An option goes to those that have it, and at least one must."""
    known = {name: set(filter(load_rules(name).option_named, options.options)) for name in names}
    unknown = set(options.options).difference(*known.values())
    own = {
        name: {key: value for key, value in options.options.items() if key in known[name] | unknown} for name in names
    }
    return [Setup(**vars(replace(options, rules=name, options=own[name]))) for name in names]


def encounters_for(source: Scene, setups: Sequence[Setup]) -> list[Encounter]:
    """A rule set that splits cells still gets each --token where the first has it."""
    first, others = Encounter(source, setups[0]), [_without_placings(source, setup) for setup in setups[1:]]
    if not (others and setups[0].placings):
        return [first, *others]
    unplaced = floors_of(_without_placings(source, setups[0]).whole_scene)
    for other in others:
        own = {token.id: token for token in all_tokens(other.whole_scene)}
        for floor, before in zip(floors_of(first.whole_scene), unplaced, strict=True):
            for token in (one for one in floor.tokens if one not in before.tokens):
                at = same_place(token.at, first.whole_scene, other.whole_scene)
                other.apply(OnFloor(floor.floor, PutToken(own.get(token.id, token)._replace(at=at, side=token.side))))
    return [first, *others]


def _without_placings(source: Scene, setup: Setup) -> Encounter:
    setup = copy(setup)
    setup.placings = []
    return Encounter(source, setup)
