"""The best reader's strategy: as a policy, in words, and as the safest route."""

from fractions import Fraction as F

import pytest

import gamebook
from gamebook.analyses.odds.thumb import rule_of_thumb
from gamebook.analyses.route import safest
from tests.naive import FLAVOURS, best_chance, replay, sample

GORGE = """counter gold = 1d2
section 1
  may "Buy a rope" if gold >= 2: gold -= 2; gain rope
  -> 2 "Jump"
  -> 3 "Climb" if rope
section 2
  roll 1d3
  -> 5 if roll = 1
  -> 6 otherwise
section 3 -> 4
section 4 -> 5
section 5 win
section 6 death
"""
DUEL = """rules fighting-fantasy
counter meals = 1
action "Eat" if meals > 0: meals -= 1; stamina += 4
choose 2 of flute, sword, shield
section 1
  stamina -= 4
  -> 2
section 2
  fight "Troll" skill 9 stamina 4 bonus sword + shield escape 3 after 1
  win
section 3 end
"""
HERO = {"skill": 7, "stamina": 6, "luck": 9}


@pytest.fixture(scope="module")
def duel():
    return gamebook.policy(gamebook.parse(DUEL), set=HERO, exact=True)


def test_a_policy_answers_in_the_books_terms():
    best = gamebook.policy(gamebook.parse(GORGE), exact=True)
    assert (best.win, best.chance(2), best.chance(1, items="Rope", counters={"gold": 0})) == (F(2, 3), F(1, 3), 1)
    offer, choice = best.advice(1, counters={"gold": 2})
    assert (offer.best, offer.options) == ("Buy a rope", [("Leave it", F(1, 3)), ("Buy a rope", 1)])
    assert choice.options == [("Jump", F(1, 3))]
    assert best.advice(2, words={"roll": 1})[0].best == "Turn to 5"
    with pytest.raises(gamebook.GamebookError, match=r"counters\['gold'\]"):
        best.chance(1)
    with pytest.raises(gamebook.GamebookError, match=r"words\['roll'\]"):
        best.advice(2)


def test_picks_and_actions(duel):
    assert [advice.best for advice in duel.advice(None)] == ["Take sword", "Take shield"]
    assert [advice.best for advice in duel.advice(2, counters={"stamina": 2})] == ["Eat"]


def test_luck_in_a_fight(duel):
    sheet = {"items": ["sword", "shield"], "counters": {"stamina": 1}, "words": {"rounds": 0}}
    strike, wound = duel.advice(2, foes={"troll": 4}, **sheet)
    # With skills level and one stamina left, each blow that decides anything is an even chance.
    assert strike.options == [("Strike", F(1, 2)), ("Test your Luck to strike harder", F(5, 6) + F(1, 6) * F(31, 72))]
    assert (strike.foe, strike.best, wound.best) == ("Troll", "Test your Luck to strike harder", "Take the wound")
    later = duel.advice(2, foes={"troll": 4}, **sheet | {"words": {"rounds": 3}})
    assert later[0].options[1] == ("Escape to 3", 0)


@pytest.mark.parametrize(
    ("sheet", "complaint"),
    [
        ({"items": ["swrd"]}, "did you mean sword"),
        ({"counters": {"stamina": 7}}, "its max is 6"),
        ({"counters": {"stamina": 0}}, "is a death"),
        ({"counters": {"meals": -1}}, "under its min"),
        ({"counters": {"meals": "two"}}, "give a number"),
        ({"visited": [9]}, "no section 9"),
        ({"foes": {"Ogre": 2}}, "it has: Troll"),
        ({"foes": {}}, "all the foes of one fight"),
        ({"foes": {"Troll": 0}}, "above 0"),
        ({"foes": {"Troll": 2}}, "rounds"),
    ],
)
def test_a_sheet_that_cannot_be(duel, sheet, complaint):
    with pytest.raises(gamebook.GamebookError, match=complaint):
        duel.advice(2, **sheet)


def test_a_raised_limit(duel):
    assert duel.chance(2, initial={"stamina": 8}) > duel.chance(2)


def test_rolled_stats_give_a_typical_hero_and_say_so():
    book = gamebook.parse(
        "rules fighting-fantasy\nsection 1\ntest luck\ntest skill\nif passed and luck > 0: win\ndeath"
    )
    for answer in (gamebook.policy(book), gamebook.route(book, safest=True)):
        assert "skill 10, stamina 19, luck 10" in answer.caveats[0].why
    assert answer.value == pytest.approx(33 / 36)


def test_the_strategy_in_words():
    def tips(text, **options):
        return [
            (tip.section, tip.advice) for tip in gamebook.odds(gamebook.parse(text), detail=True, **options).strategy
        ]

    assert tips(GORGE) == [("1", "“Buy a rope” if you can"), ("1", "turn to 3 “Climb” if you can")]
    hub = "section 1 -> 3, 2\nsection 2\ngain key\n-> 1\nsection 3\nif key: win\ndeath"
    assert tips(hub) == [("1", "first time: turn to 2"), ("1", "second time: turn to 3")]
    meal, picks, *luck = tips(DUEL, set=HERO)
    assert meal == (None, "“Eat” just before turning to 2, when stamina is 2 (1 a play)")
    assert picks == (None, "take sword and take shield")
    assert ("2", "fighting Troll, test your Luck to soften it if stamina is 2 or less") in luck
    assert tips("section 1 -> 2, 2\nsection 2 death") == []


def test_a_rule_of_thumb_says_when_it_does_not_always_hold():
    done = [{"luck": 9, "key": True}, {"luck": 11, "key": True}]
    others = [{"luck": 8, "key": True}, {"luck": 10, "key": False}]
    assert rule_of_thumb(done, others) == "if luck is 9 or more and you have key"
    assert rule_of_thumb(done, [others[0], {"luck": 10, "key": True}]) == "mostly if luck is 9 or more"


def test_the_safest_route_is_not_the_shortest(run):
    found = run("route", "-", "--safest", "--json", book=GORGE).json
    assert (found["route"], found["chance"], found["value"]) == (["1", "3", "4", "5"], 0.5, pytest.approx(2 / 3))
    assert (found["setup"]["dice"], found["steps"][0]["does"]) == (["roll 2 on 1d2 for gold"], ["Buy a rope"])
    assert "wins 66.7% of the time" in run("route", "-", "--safest", book=GORGE).stdout
    assert run("route", "-", "--safest", book="section 1 death").exit_code == 1


@pytest.mark.parametrize("option", ["--to=2", "--via=2", "--avoid=2", "--ignore-items", "--minimize=fights"])
def test_what_safest_cannot_go_with(run, option):
    result = run("route", "-", "--safest", option, book=GORGE)
    assert (result.exit_code, "--safest" in result.stderr) == (2, True)


def test_a_search_that_gives_up_says_so(monkeypatch):
    monkeypatch.setattr(safest, "_EXPANSIONS", 3)
    found = gamebook.route(gamebook.parse(GORGE), safest=True)
    assert (found.route, "gave up" in found.caveats[0].why) == (["1", "3", "4", "5"], True)


def test_the_likeliest_win_adds_up_the_dice_that_lead_one_way():
    ways = "-> 2 if roll <= 2\n-> 3 otherwise\nsection 2 win\nsection 3 -> 4\nsection 4 win"
    found = gamebook.route(gamebook.parse(f"section 1\nroll 1d5\n{ways}"), safest=True)
    assert (found.route, found.chance) == (["1", "3", "4"], pytest.approx(0.6))


@pytest.mark.parametrize("flavour", FLAVOURS)
@pytest.mark.parametrize("seed", range(8))
def test_on_random_books(flavour, seed):
    case = sample(seed, flavour, 1500)
    found, route = gamebook.odds(case.book, detail=True), gamebook.route(case.book, safest=True)
    assert found.win == pytest.approx(best_chance(case.game), rel=1e-9)
    assert sum(found.outcomes.values()) == pytest.approx(1)
    assert route.value == pytest.approx(found.typical.win if found.typical else found.win)
    assert bool(route.route) == bool(route.value)
    if route.route:
        assert next(replay(case.game, route.route), None)
        assert 0 < route.chance <= route.value * (1 + 1e-9)
