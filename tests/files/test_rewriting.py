"""A typed file is changed, and the rest of it stays as it was typed."""

import pytest

from converter.files.document import Document
from converter.files.rewriting import rewritten, rewritten_in_part
from converter.notes.document import Notes

TYPED = """\
# Café fight 🐉
Tokens:
    "Goblin #2":   # the sly one
        Side:  Hostile
        stats:
            agility:   # fill in
    Ash: {at: F7, elevation: 10}  # ours
    # Bree: {at: A1}
walls:
- points: [[1, 1],  # north
           [2, 1]]
- kind: door  # barred
  points: [[2, 1], [3, 1]]
doors:  # none yet
# the end
"""


def read(text):
    return Notes.in_document(Document("", "", data=text.encode())).data


def changed(text, change):
    change(data := read(text))
    return rewritten(text, data, read)


@pytest.mark.parametrize(
    ("change", "old", "new"),
    [
        (lambda data: data["tokens"]["Ash"].update(at="G8"), "F7", "G8"),
        (lambda data: data["tokens"]["Goblin #2"].update(side="neutral"), "Hostile", "neutral"),
        (lambda data: data["tokens"]["Goblin #2"]["stats"].update(agility=4), "agility:", "agility: 4"),
        (lambda data: data["tokens"].update({"No: 1": {"at": "A2"}}), "ours\n", 'ours\n    "No: 1": {at: A2}\n'),
        (lambda data: data["tokens"].pop("Ash"), "Ash: {at: F7, elevation: 10}  ", ""),
        (lambda data: data["walls"].pop(), "- kind: door  # barred\n  points: [[2, 1], [3, 1]]", "# barred"),
        (
            lambda data: data["walls"][1].update(kind="window"),
            "kind: door  # barred\n  points: [[2, 1], [3, 1]]",
            "{kind: window, points: [[2, 1], [3, 1]]}  # barred",
        ),
        (
            lambda data: data["walls"][0]["points"].reverse(),
            "points: [[1, 1],  # north\n           [2, 1]]",
            "{points: [[2, 1], [1, 1]]}  # north",
        ),
        (
            lambda data: data["walls"].insert(0, {"at": "A1", "remove": True}),
            "walls:\n",
            "walls:\n- {at: A1, remove: true}\n",
        ),
        (lambda data: data.update(doors=[{"at": "C1"}]), "doors:  # none yet\n", "# none yet\ndoors:\n  - {at: C1}\n"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_only_what_changes_is_touched(change, old, new, line_end):
    assert changed(TYPED.replace("\n", line_end), change) == TYPED.replace(old, new).replace("\n", line_end)


def test_a_key_that_moves_to_the_end_does_so_in_the_file():
    text = changed(
        TYPED, lambda data: data["tokens"].update({"Goblin #2": data["tokens"].pop("Goblin #2") | {"dead": True}})
    )
    assert list(read(text)["tokens"]) == ["Ash", "Goblin #2"]
    assert "# the sly one" in text and "# fill in" in text and text.count("#2") == 1


@pytest.mark.parametrize("name", ["A", "B", "C"])
def test_what_an_alias_shares_changes_for_one_alone(name):
    text = "tokens:\n  A: &foe {side: hostile}  # a\n  B: *foe  # b\n  C:  # c\n    <<: *foe\n    size: 2\n"
    result = changed(text, lambda data: data["tokens"][name].update(side="neutral"))
    sides = {key: entry["side"] for key, entry in read(result)["tokens"].items()}
    assert sides == dict.fromkeys("ABC", "hostile") | {name: "neutral"}
    assert [line[-3:] for line in result.splitlines()[1:4]] == ["# a", "# b", "# c"]


@pytest.mark.parametrize(
    "text",
    [
        '# mine\n[tokens.Ash]\nat = "F7"  # ours\n\n[[walls]]  # north\npoints = [[1, 1], [2, 1]]\n',
        '{"tokens": {"Ash": {"at": "F7"}}, "walls": [{"points": [[1, 1], [2, 1]]}]}',
        "# mine\n{tokens: {Ash: {at: F7}},  # ours\n walls: [{points: [[1, 1], [2, 1]]}]}",
        "```yaml\n---\ntokens: {Ash: {at: F7}}  # ours\nwalls:\n  -\n    points: [[1, 1], [2, 1]]\n...\n```",
    ],
)
def test_each_syntax_stays_itself_and_keeps_its_comments(text):
    wanted = {"tokens": {"Ash": {"at": "G8"}, "B": {"at": [1.5, 2]}}, "walls": [{"at": "A1", "remove": True}]}
    result = rewritten(text, wanted, read)
    assert read(result) == wanted
    assert (result.count("#"), "=" in result, result[0] == "{") == (text.count("#"), "=" in text, text[0] == "{")


def long_list(indent):
    return "".join(
        f"{indent}- {{points: [[{row}, 0], [{row}, 1]]}}  # {row}\n" + "\n" * (row == 9) for row in range(99)
    )


@pytest.mark.parametrize(
    ("text", "is_spared"),
    [
        (f"walls:\n{long_list('  ')}# mine\ntokens:\n  Ash: {{at: A1}}\n", True),
        (f"tokens:\n  Ash: {{at: A1}}\nwalls:\n{long_list('')}".replace("\n", "\r\n"), True),
        (f"scenes:\n  Inn:\n    walls:\n{long_list('      ')}walls:\n{long_list('  ')}", True),
        (f"tokens: {{Ash: {{at: &spot [1, 1]}}}}\nwalls:\n{long_list('  ')}  - {{points: [*spot, [2, 2]]}}\n", False),
    ],
    ids=["first", "last, from Windows", "two", "with an alias"],
)
def test_long_lists_that_stay_are_not_read_again_and_the_result_is_the_same(text, is_spared):
    old, lengths = read(text), []
    for new in (old | {"tokens": {"Ash": {"at": "B2"}}, "grid": "square"}, old | {"walls": old["walls"][1:]}):
        result, data = rewritten_in_part(text, old, new, lambda one: lengths.append(len(one)) or read(one))
        assert (result, data) == (rewritten(text, new, read), read(result))
        assert (max(lengths) < 500) == (is_spared and new["walls"] is old["walls"])
