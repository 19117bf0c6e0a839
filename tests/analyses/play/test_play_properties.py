"""Plays and hints, held against the naive interpreter and the solver."""

import math
import random
from collections import Counter

import pytest

import gamebook
from gamebook.analyses.play.session import Session
from gamebook.api.compiling import compile_book
from gamebook.render.terminal.page import Page
from gamebook.render.terminal.play import menu_page
from gamebook.render.terminal.story import tell
from tests.naive.books import FLAVOURS
from tests.naive.questions import best_chance, replay
from tests.naive.samples import sample

DUEL = """rules fighting-fantasy
counter food = 1
action "Eat" if food > 0: food -= 1; stamina += 4
section 1
  stamina -= 1d6
  -> 2
section 2
  fight "Wolf" skill 7 stamina 4 and "Cub" skill 4 stamina 2 until foe_roll = 12
  test luck
  -> 3 if lucky or slain
  -> 4 otherwise
section 3 win
section 4 end
"""
WOLF = 'rules lone-wolf\nsection 1\n fight "Gourgaz" combat_skill 19 endurance 26\n win'


def open_offers(session):
    return [offer for offer in session.menu().offers if offer.is_open]


def assert_near(wins, plays, chance):
    assert 0.2 < chance < 0.8
    assert abs(wins / plays - chance) < 3.5 * math.sqrt(chance * (1 - chance) / plays)


@pytest.mark.parametrize(
    ("text", "stats"), [(DUEL, {"skill": 7, "stamina": 9, "luck": 7}), (WOLF, {})], ids=["ff", "lw"]
)
def test_plain_plays_win_as_often_as_the_solver_says(text, stats):
    book, outcomes = with_stats(text, stats), Counter()
    compiled = compile_book(book)
    for seed in range(400):
        session = Session(compiled, seed)
        while not session.outcome:
            session.fight_on() if session.menu().in_fight else session.take(open_offers(session)[0])
        outcomes[session.outcome] += 1
    assert_near(outcomes["win"], 400, gamebook.odds(book, reader="random").win)


def test_following_the_hints_wins_as_often_as_the_best_reader():
    book, wins = with_stats(DUEL, {"skill": 6, "stamina": 8, "luck": 9}), 0
    compiled = compile_book(book)
    solved = Session(compiled, 0, hints=True)
    solved.chances()
    for seed in range(400):
        session = Session(compiled, seed, hints=True)
        session._hints = solved._hints  # one hero, so once is enough
        while not session.outcome:
            chances = session.chances()
            session.take(max(chances, key=chances.get))
        wins += session.outcome == "win"
    best = gamebook.odds(book).win
    assert_near(wins, 400, best)
    assert best > gamebook.odds(book, reader="random").win + 0.15


def with_stats(text, stats):
    return compile_book(gamebook.parse(text), set=stats).book


@pytest.mark.parametrize("flavour", FLAVOURS)
@pytest.mark.parametrize("seed", range(8))
def test_any_play_is_legal_and_the_best_option_is_always_on_the_menu(seed, flavour):
    _, book, game = sample(seed, flavour, 1500)
    session, rng, results = Session(compile_book(book), seed, hints=True), random.Random(seed), []
    if not session._at.dice_used and not session.outcome:
        assert max(session.chances().values()) == pytest.approx(best_chance(game))
    while not session.outcome and len(results) < 40:
        chances = session.chances()
        menu_page(session.menu(), session.sheet(), chances), tell(Page(), session.story)
        if not session._at.plan:
            assert max(chances.values()) == pytest.approx(session._hints._solved.value(session._at.state))
        assert all(session.menu().find(offer.key) == offer for offer in open_offers(session))
        results.append(session.result())
        session.take(rng.choice(open_offers(session)))
    if route := session.result().route:
        assert next(replay(game, route, to=None if session.outcome == "win" else route[-1]), None)
    for earlier in reversed(results):
        assert session.undo()
        assert session.result() == earlier
    assert not session.undo()
