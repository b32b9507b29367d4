"""Random changes, undoes, redoes, edits from outside and restarts. Each step does its own work and nothing else."""

import json
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from converter.writers.board import board_to_json
from tests.support import figure, foundry, plan, run, saved
from tests.workbench.driving import Tab

SIDE = 12
cells = st.tuples(st.integers(0, SIDE - 1), st.integers(0, SIDE - 1))
picks = st.integers(0, 10**6)
# Two share a name. Nothing here turns a token, so its facing tells which of the source's it is.
TOKENS = [("Ash", 1, 1), ("Rat", 3, 1), ("Rat", 5, 1), ("Spy", 7, 1), ("Ogre", 9, 1)]
WALLS = [
    *(((2, row), (6, row), "wall") for row in (3, 3.05, 6)),
    *(((6, 3), (6, 6), "wall"), ((2, 3), (2, 4), "door"), ((2.08, 3), (2.08, 4), "secret-door")),
    *(((8, 8), (9, 8), "door"), ((8, 9), (11, 9), "wall"), ((8, 9), (11, 9), "wall")),
]


def one_of(things, pick):
    return list(things)[pick % len(things)]


def line(a, b, kind, is_open=False):
    return (*sorted(tuple(round(value, 4) + 0.0 for value in end) for end in (a, b)), kind, is_open)


class Evening(RuleBasedStateMachine):
    """`tokens`, `walls` and `ground` are what the map should have, kept by the test's own reckoning."""

    has_ids = True

    @initialize(typed=st.booleans(), reorders=st.booleans())
    def begin(self, typed, reorders):
        self.folder, self.serial = Path(tempfile.mkdtemp()), 0
        self.source, self.notes = self.folder / "m.json", self.folder / "m.notes.yaml"
        # With no ids, a token that has a new name and a new place in the list is another token.
        self.may_rename, self.may_reorder = self.has_ids or not reorders, self.has_ids or reorders
        self.drawn_tokens = [self.new_figure(*one) for one in TOKENS]
        self.drawn_walls = list(WALLS)
        self.export()
        self.tokens = {one["facing"]: self.as_drawn(one) for one in self.drawn_tokens}
        self.walls, self.ground = Counter(line(*wall) for wall in WALLS), set()
        if typed:
            saved(
                self.notes, "# mine\ntokens:\n  Wolf: {at: A12}\n  Bat: {at: B12}\ndoors:\n  - {at: I8, state: open}\n"
            )
            self.tokens |= {name: self.added(name, (x, 11), "neutral") for x, name in enumerate(("Wolf", "Bat"))}
            self.swap(line(*WALLS[6]), line(*WALLS[6], True))
        self.start()

    def teardown(self):
        shutil.rmtree(getattr(self, "folder", ""), ignore_errors=True)

    def start(self):
        self.tab, self.earlier, self.undone, self.older = Tab(self.source), [], [], []

    def new_figure(self, name, column, row):
        self.serial += 1
        return figure(name, column, row, "hostile", facing=self.serial, hidden=name == "Spy")

    @staticmethod
    def as_drawn(one):
        return {"name": one["name"], "at": tuple(one["at"]), "side": one["side"], "hidden": one["hidden"], "move": None}

    @staticmethod
    def added(name, cell, side):
        return {"name": name, "at": (cell[0] + 0.5, cell[1] + 0.5), "side": side, "hidden": False, "move": None}

    def export(self):
        if self.has_ids:
            tokens = [
                {"_id": f"t{one['facing']:015}", "name": one["name"], "hidden": one["hidden"], "disposition": -1}
                | {"x": one["at"][0] * 100 - 50, "y": one["at"][1] * 100 - 50, "rotation": one["facing"] + 180}
                for one in self.drawn_tokens
            ]
            doors = {"wall": 0, "door": 1, "secret-door": 2}
            walls = [{"c": [round(100 * v) for v in (*a, *b)], "door": doors[kind]} for a, b, kind in self.drawn_walls]
            content = foundry(SIDE, SIDE, tokens=tokens, walls=walls)
        else:
            walls = [{"points": [a, b], "kind": kind} for a, b, kind in self.drawn_walls]
            content = plan(SIDE, SIDE, walls, self.drawn_tokens)
        self.serial += 1
        saved(self.source, json.dumps(content) + " " * self.serial)  # the clock may not have ticked
        # The map that earlier notes gave is no longer known.
        self.earlier, self.undone, self.older = [], [], []

    def swap(self, old, *new):
        self.walls = self.walls - Counter([old]) + Counter(new)

    def text(self):
        return self.notes.read_text("utf-8") if self.notes.exists() else ""

    def facts(self):
        return json.loads(json.dumps(list(self.tokens.items()))), Counter(self.walls), set(self.ground)

    def go_back_to(self, facts):
        pairs, self.walls, self.ground = facts
        as_tuples = (
            (key, one | {"at": tuple(one["at"]), "move": one["move"] and tuple(one["move"])}) for key, one in pairs
        )
        self.tokens, self.walls, self.ground = dict(as_tuples), Counter(self.walls), set(self.ground)

    def change(self, do, **how):
        facts, text = self.facts(), self.text()
        response = self.tab.ask(do, **how)
        assert response.status_code == 200, response.text
        if self.text() != text:
            self.earlier, self.undone = [*self.earlier, facts], []
            self.older.append((text, facts))

    def token(self, pick):
        key = one_of(self.tokens, pick)
        return key, next(one["id"] for one in self.tab.view["tokens"] if (one["facing"] or one["name"]) == key)

    @rule(cell=cells, name=st.sampled_from(["Orc", "Rat", "Imp"]))
    def add(self, cell, name):
        at = cell[0] + 0.5, cell[1] + 0.5
        self.change("add_tokens", name=name, number=1, at=at, snaps=False, side="friendly", size=1)
        [new] = (one["name"] for one in self.tab.view["tokens"] if one["id"] in self.tab.view["chosen"])
        assert new.startswith(name) and new not in self.tokens
        self.tokens[new] = self.added(new, cell, "friendly")

    @precondition(lambda self: self.tokens)
    @rule(pick=picks, cell=cells)
    def drag(self, pick, cell):
        (key, token_id), at = self.token(pick), (cell[0] + 0.5, cell[1] + 0.5)
        self.change("place_tokens", places={token_id: at}, snaps=False)
        old, move = self.tokens[key]["at"], self.tokens[key]["move"]
        self.tokens[key] |= {"at": at, "move": move and (move[0] + at[0] - old[0], move[1] + at[1] - old[1])}

    @precondition(lambda self: self.tokens)
    @rule(pick=picks, values=st.sampled_from([{"side": "neutral"}, {"hidden": True}, {"hidden": False}]))
    def set_value(self, pick, values):
        key, token_id = self.token(pick)
        self.change("set_tokens", values={token_id: values})
        self.tokens[key] |= values

    @precondition(lambda self: self.tokens)
    @rule(pick=picks)
    def remove_with_a_double_click(self, pick):
        key, token_id = self.token(pick)
        for _ in range(2):
            self.change("remove_tokens", ids=[token_id])
        del self.tokens[key]

    @precondition(lambda self: self.tokens)
    @rule(pick=picks)
    def rename(self, pick):
        key, token_id = self.token(pick)
        if isinstance(key, str):
            self.serial += 1
            self.change("rename_token", token_id=token_id, name=(name := f"Named {self.serial}"))
            self.tokens[name] = self.tokens.pop(key) | {"name": name}
            assert next(one["name"] for one in self.tab.view["tokens"] if one["id"] == token_id) == name

    @precondition(lambda self: self.tokens)
    @rule(pick=picks, cell=cells)
    def draw_a_move(self, pick, cell):
        (key, token_id), to = self.token(pick), (cell[0] + 0.25, cell[1] + 0.5)
        self.change("set_moves", token_id=token_id, moves=[{"path": [to]}])
        self.tokens[key]["move"] = to

    @rule(cell=cells, kind=st.sampled_from(["wall", "door"]))
    def draw_a_wall(self, cell, kind):
        a, b = (cell[0] + 0.1, cell[1] + 0.2), (cell[0] + 0.9, cell[1] + 0.7)
        if not any(a in wall[:2] or b in wall[:2] for wall in self.walls):
            self.change("draw_wall", a=a, b=b, kind=kind)
            self.walls[line(a, b, kind)] += 1

    @precondition(lambda self: self.walls)
    @rule(pick=picks)
    def erase(self, pick):
        wall = one_of(self.walls, pick)
        self.change("erase_wall", wall=wall[:3])
        self.swap(wall)

    @precondition(lambda self: self.walls)
    @rule(pick=picks)
    def drag_a_corner(self, pick):
        corner = one_of(self.walls, pick)[pick % 2]
        self.serial += 1
        to = round(corner[0] * 0.9 + self.serial / 1000, 3), round(corner[1] * 0.9 + 0.3, 3)
        self.change("move_corners", moves=[(corner, to)])
        self.walls = Counter(
            line(*(to if end == corner else end for end in wall[:2]), *wall[2:]) for wall in self.walls.elements()
        )

    @rule(pick=picks)
    def click_a_door(self, pick):
        if doors := [wall for wall in self.walls if "door" in wall[2]]:
            door = one_of(doors, pick)
            self.change("swing_door", wall=door[:3], open=not door[3])
            self.swap(door, (*door[:3], not door[3]))

    @rule(cell=cells)
    def paint(self, cell):
        self.change("paint", cells=[cell], kind="difficult")
        self.ground.add(cell)

    @rule(game=st.sampled_from(["dnd5e", "cyno", "genesys"]))
    def choose_a_game(self, game):
        self.change("set_game", game=game)

    @precondition(lambda self: self.earlier)
    @rule()
    def undo(self):
        self.tab.ask("undo")
        self.undone.append(self.facts())
        self.go_back_to(self.earlier.pop())

    @precondition(lambda self: self.undone)
    @rule()
    def redo(self):
        self.tab.ask("redo")
        self.earlier.append(self.facts())
        self.go_back_to(self.undone.pop())

    @rule()
    def restart(self):
        self.start()

    @rule(pick=picks, how=st.sampled_from(["copy", "rename", "delete", "reorder"]), cell=st.none() | cells)
    def edit_the_sources_tokens(self, pick, how, cell):
        """Often it is one that has just been dragged."""
        one = one_of(self.drawn_tokens, pick + 1)
        if cell and one["facing"] in self.tokens:
            self.drag(list(self.tokens).index(one["facing"]), cell)
        is_alone = [other["name"] for other in self.drawn_tokens].count(one["name"]) == 1
        if how == "rename" and self.may_rename:
            one["name"] += "ling"
            self.tokens.get(one["facing"], {})["name"] = one["name"]
        elif how == "copy":
            copy = self.new_figure(one["name"], len(self.drawn_tokens) % SIDE, 2)
            copy["at"][1] += self.serial / 32 % 8
            self.drawn_tokens.insert(0 if self.may_reorder else len(self.drawn_tokens), copy)
            self.tokens[copy["facing"]] = self.as_drawn(copy)
        elif how == "delete" and self.drawn_tokens[1:] and self.may_reorder and (self.has_ids or is_alone):
            self.drawn_tokens.remove(one)
            self.tokens.pop(one["facing"], None)
        elif how == "reorder" and self.may_reorder:
            self.drawn_tokens.reverse()
        self.export()

    @precondition(lambda self: self.drawn_walls)
    @rule(pick=picks, how=st.sampled_from(["delete", "add beside", "reverse"]), is_kept=st.booleans())
    def edit_the_sources_walls(self, pick, how, is_kept):
        """Often it is one that has just been erased."""
        a, b, kind = wall = one_of(self.drawn_walls, pick)
        if not is_kept and line(*wall) in self.walls:
            self.erase(list(self.walls).index(line(*wall)))
        beside = (a[0] + 0.03, a[1] + 0.03), (b[0] + 0.03, b[1] + 0.03), "wall"
        if how == "delete" and self.drawn_walls.count(wall) == 1:
            self.drawn_walls.remove(wall)
            self.export()
            self.tab.ask()
            # It may have been erased or moved here, so the test takes the page's word for which one went.
            now = Counter(line(*one) for one in self.tab.view["ground"]["walls"])
            gone, as_it_was = self.walls - now, {one for one in self.walls if one[:3] == line(*wall)[:3]}
            assert not now - self.walls and gone.total() <= 1 and as_it_was <= set(gone)
            assert not any(line(*other) in gone for other in self.drawn_walls)
            self.walls = now
        elif how == "add beside" and line(*beside) not in {line(*one) for one in self.drawn_walls} and kind == "wall":
            self.drawn_walls.insert(0, beside)
            self.walls[line(*beside)] += 1
        elif how == "reverse":
            self.drawn_walls = [(b, a, kind) for a, b, kind in reversed(self.drawn_walls)]
        self.export()

    @rule(cell=cells)
    def type_into_the_notes(self, cell):
        text, entry = self.text(), f"  - {{cells: [{list(cell)}], kind: difficult}}\n"
        self.earlier, self.undone = [*self.earlier, self.facts()], []
        saved(
            self.notes,
            text.replace("terrain:\n", f"terrain:\n{entry}") if "terrain:" in text else f"{text}terrain:\n{entry}",
        )
        self.ground.add(cell)

    @precondition(lambda self: self.older)
    @rule(pick=picks, is_running=st.booleans())
    def save_from_an_editor_that_was_opened_earlier(self, pick, is_running):
        self.drag(pick, (pick % SIDE, 10)) if self.tokens else self.paint((0, 0))
        (text, facts), ours, our_text = one_of(self.older, pick), self.facts(), self.text()
        if set(our_text.splitlines()) <= set(text.splitlines()) or our_text == self.older[-1][0]:
            return
        saved(self.notes, text)
        self.go_back_to(facts)
        if not is_running:
            self.start()
        self.the_map_is_as_reckoned()
        if self.tab.view["saving"]["offers"]:
            assert our_text in [path.read_text("utf-8") for path in self.folder.glob("*.bak")]
            self.tab.ask("take", offer="overwritten")
        else:  # the last change was typed, so the editor's own history has it
            saved(self.notes, our_text)
        self.go_back_to(ours)
        self.earlier, self.undone = [], []

    @invariant()
    def the_map_is_as_reckoned(self):
        view = self.tab.ask().json
        board = json.loads(run("convert", self.source, "--maps", "none").stdout)
        scene = board["scene"]
        moves = {move["figure"]: tuple(move["path"][0]["at"]) for move in scene.get("moves", ())}
        tokens = {
            one.get("facing") or one["name"]: {
                "name": one["name"],
                "at": pytest.approx(tuple(one["at"])),
                "side": one["side"],
                "hidden": one.get("hidden", False),
                "move": moves.get(one["id"]) and pytest.approx(moves[one["id"]]),
            }
            for one in scene.get("tokens", ())
        }
        walls = Counter(line(one["a"], one["b"], one["kind"], one.get("open", False)) for one in scene["walls"])
        assert (tokens, len(tokens), walls) == (self.tokens, len(scene.get("tokens", ())), self.walls)
        rough = {(x, y) for y, row in enumerate(board["terrain"]) for x, mark in enumerate(row) if mark == "~"}
        assert rough == self.ground
        # The page shows what the command finds.
        placed = [one for one in board["tokens"] if not one.get("synthetic")]
        assert [(one["id"], one["name"], one["cell"]) for one in self.shown(view)] == [
            (one["id"], one["name"], one["cell"]) for one in placed
        ]
        assert Counter(line(*one) for one in view["ground"]["walls"]) == walls
        assert view["game"]["name"] == board["rules"]["name"] and not view["saving"]["unsaved"]
        held = self.tab.shelf.bench(self.tab.scenes[0]["id"], None).encounter()
        own = board_to_json(held.layers.answers(held.scene).board(()))
        assert own["scene"] | {"source": None} == scene | {"source": None}  # which names even an empty notes file
        assert [own[key] for key in ("steps", "tokens", "moves")] == [
            board[key] for key in ("steps", "tokens", "moves")
        ]

    @staticmethod
    def shown(view):
        return [
            one | {"cell": placed["cell"]} for one, placed in zip(view["tokens"], view["board"]["tokens"], strict=True)
        ]


class EveningWithoutIds(Evening):
    has_ids = False


@pytest.mark.parametrize("machine", [Evening, EveningWithoutIds])
def test_each_step_of_any_evening_changes_only_its_own(machine):
    quick = settings(max_examples=20, stateful_step_count=30, phases=[Phase.generate])
    run_state_machine_as_test(machine, settings=quick)
