"""`analyze` on real books, against figures that others worked out."""

import pytest

import gamebook
from gamebook.analyses.analyze import forced
from tests.naive import cheapest, sample

BOTTLENECKS = (
    "1 66 37 239 344 107 267 68 237 100 381 128 35 124 81 338 282 22 194 369 288 221 60 55 163 302 379 213 90 134 "
    "364 31 376 62 177 400"
)


@pytest.fixture(scope="module")
def study(dungeon):
    return gamebook.analyze(dungeon)


def test_deathtrap_dungeon(study):
    assert (study.sections, study.links, study.reachable) == (400, 630, 400)
    assert (len(study.kinds["death"]), study.kinds["end"], study.kinds["win"]) == (30, ["3", "347"], ["400"])
    assert study.death_density == 0.075
    assert study.bottlenecks == BOTTLENECKS.split()
    assert (len(study.naive_route), len(study.route)) == (64, 98)
    assert study.cliques == [["16", "132", "249", "287", "392"]]
    assert study.caveats == []


def test_every_win_fetches_the_gems_but_not_the_rope(study):
    assert {"162", "320", "229", *study.bottlenecks} <= set(study.forced)
    assert "171" not in study.forced


def test_episodes_share_out_the_book(study):
    assert sorted(int(s) for episode in study.episodes for s in episode.sections) == list(range(1, 401))
    assert all(len(episode.sections) >= 16 and episode.first in study.bottlenecks for episode in study.episodes)
    assert sum(episode.deaths for episode in study.episodes) == 30


def test_a_short_tail_joins_the_last_episode():
    chain = "".join(f"section {n} -> {n + 1}\n" for n in range(1, 12)) + "section 12 win"
    episodes = gamebook.analyze(gamebook.parse(chain)).episodes
    assert [(episode.first, len(episode.sections)) for episode in episodes] == [("1", 5), ("6", 7)]


def test_antevault():
    study = gamebook.analyze(gamebook.load("antevault"))
    assert (study.sections, len(study.route), len(study.naive_route)) == (35, 26, 16)


def test_a_book_with_no_win_can_be_given_one():
    book = gamebook.parse("section 1 -> 2, 3\nsection 2 end\nsection 3 death")
    study = gamebook.analyze(book)
    assert (study.bottlenecks, study.episodes, study.route, study.forced) == ([], [], None, None)
    assert gamebook.analyze(book, win=2).route == ["1", "2"]


def test_a_todo_is_a_caveat():
    study = gamebook.analyze(gamebook.parse('section 1\ntodo "a trap"\nwin'))
    assert study.route == ["1"]
    assert "todo" in study.caveats[0].why


@pytest.mark.parametrize("flavour", ["counters", "fighting-fantasy"])
def test_beam_searches_strike_off_no_forced_section(monkeypatch, flavour):
    monkeypatch.setattr(forced, "_FEW", 0)
    studies = [(case.game, gamebook.analyze(case.book)) for case in (sample(seed, flavour) for seed in range(8))]
    assert any(study.route for _, study in studies)
    for game, study in studies:
        if study.route:
            assert study.forced == [id for id in dict.fromkeys(study.route) if cheapest(game, avoid=[id]) is None]
