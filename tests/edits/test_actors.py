import json

from tests.support import CORPUS, board_of, codes, foundry, needs_corpus, run, saved

ACTOR_ID = "actor00000000001"


def stats_of(board):
    return [token["stats"] for token in board["scene"]["tokens"]]


def with_actors(folder, tokens, *actors, notes=""):
    for number, actor in enumerate(actors):
        saved(folder / "actors" / f"fvtt-Actor-{number}.json", {"type": "character", "items": []} | actor)
    if notes:
        saved(folder / "map.notes.yaml", notes)
    result = run("convert", saved(folder / "map.json", foundry(tokens=tokens)), "--actors", folder / "actors")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def agility(value):
    return {"system": {"characteristics": {"agility": value}}}


def test_token_deltas_give_stats_and_zero_is_unset():
    tokens = [
        {"delta": agility(4)},
        {"actorData": {"data": agility(3)["system"]}},
        {"delta": agility(0)},
        {"delta": None},
    ]
    assert stats_of(board_of(foundry(tokens=tokens))) == [{"agility": 4}, {"agility": 3}, {}, {}]


def test_actors_match_by_id_or_name_and_deltas_and_notes_lie_on_top(tmp_path):
    tokens = [
        {"name": "By id", "actorId": ACTOR_ID},
        {"name": "ash"},
        {"name": "Changed", "actorId": ACTOR_ID, "delta": agility(5)},
        {"name": "Linked", "actorId": ACTOR_ID, "actorLink": True, "delta": agility(5)},
        {"name": "Noted", "actorId": ACTOR_ID},
    ]
    exported = {"name": "Guard", "_stats": {"exportSource": {"uuid": f"Actor.{ACTOR_ID}"}}} | agility(3)
    board = with_actors(
        tmp_path, tokens, exported, {"name": "Ash"} | agility(4), notes="tokens: {Noted: {stats: {AGILITY: 1}}}"
    )
    assert [stats["agility"] for stats in stats_of(board)] == [3, 4, 5, 3, 1]


def test_fabula_dice_and_the_weapons_in_hand(tmp_path):
    dice = {name: {"base": base} for name, base in (("dex", 10), ("ins", 6), ("mig", 7), ("wlp", 12))}
    items = [{"_id": name, "type": "weapon", "system": {"category": {"value": name}}} for name in ("bow", "dagger")]
    actor = {"name": "Ash", "system": {"attributes": dice, "equipped": {"mainHand": "bow"}}, "items": items}
    board = with_actors(tmp_path, [{"name": "Ash"}], actor)
    assert stats_of(board) == [{"dexterity": 10, "insight": 6, "willpower": 12, "weapons": ["bow"]}]
    assert "actor-stat-unusable" in codes(board)


def test_actors_that_match_no_token_are_warned_of(tmp_path):
    assert "actors-unmatched" in codes(with_actors(tmp_path, [{"name": "Ash"}], {"name": "Bree"} | agility(3)))


def test_star_wars_actors_give_characteristics_and_their_best_skills(tmp_path):
    ranks = {"Brawl": 1, "Melee": 0, "Ranged: Light": 1, "Ranged: Heavy": 2, "Gunnery": 4}
    data = {"characteristics": {"Agility": {"value": 3}}, "skills": {key: {"rank": n} for key, n in ranks.items()}}
    walker = {"type": "vehicle", "data": {"characteristics": {"Agility": {"value": 5}}}}
    tokens = [{"name": "Trooper", "delta": {"system": {"skills": {"Melee": {"rank": 3}}}}}, {"actorId": "w"}]
    board = with_actors(tmp_path, tokens, {"name": "Trooper", "data": data}, walker | {"name": "Trooper", "_id": "w"})
    assert stats_of(board) == [{"agility": 3, "melee": 3, "ranged": 2}, {}]


def test_genesys_actors_keep_skills_as_items(tmp_path):
    items = [{"type": kind, "name": "Ranged (Light)", "system": {"rank": n}} for kind, n in (("skill", 0), ("gear", 3))]
    assert stats_of(with_actors(tmp_path, [{"name": "Ash"}], {"name": "Ash", "system": {}, "items": items})) == [
        {"ranged": 0}
    ]


@needs_corpus
def test_a_real_pack_of_star_wars_actors(tmp_path):
    source = saved(tmp_path / "map.json", foundry(tokens=[{"name": "Stormtrooper"}]))
    board = json.loads(run("convert", source, "--actors", CORPUS / "actors/starwarsffg-monsters.db").stdout)
    assert (stats_of(board), codes(board)) == ([{"agility": 2, "brawn": 2, "melee": 0, "ranged": 0}], [])
