"""`odds`, in the library and as a command."""

import json
import os
import pickle
import sys
import time
from dataclasses import replace
from fractions import Fraction as F
from pathlib import Path

import pytest

import gamebook
from gamebook.analyses.common import rolled
from gamebook.analyses.common.memory import memory_bytes
from gamebook.engine.odds.explicit.solver import ExplicitSolution, ExplicitSolver
from gamebook.render.terminal.chances import how_often
from gamebook.support import workers
from gamebook.support.errors import Problem
from gamebook.support.workers import shared

COIN = "section 1\nroll 1d2\n-> 2 if roll = 1\n-> 3 otherwise\nsection 2 win\nsection 3 death"
TESTS = """rules fighting-fantasy
section 1 "The ledge"
  test skill
  if failed: death
  test luck
  -> 2 if lucky
  -> 3 otherwise
section 2 win
section 3 death "The pit"
"""
UNDER = {7: F(21, 36), 8: F(26, 36), 9: F(30, 36), 10: F(33, 36), 11: F(35, 36), 12: F(1)}


def whys(result):
    return " | ".join(f"{caveat.key}: {caveat.why}" for caveat in result.caveats)


def test_the_treasure_trail_in_fractions(run):
    found = run("odds", "treasure-trail", "--exact", "--watch", "Result", "--tally", "result", "--json").json
    assert " ".join(found) == "reader win outcomes endings deaths visits length watch tally caveats bounds"
    assert found["endings"] == {"intel": "899/1944", "loot": "1045/1944"}
    assert found["outcomes"]["stuck"] == "0"
    assert found["visits"]["trail"] == "1223/324"
    assert (found["length"]["min"], found["length"]["max"], found["length"]["distribution"]["8"]) == (3, 8, "5/324")
    assert found["watch"]["result"]["by_ending"] == {"intel": "7", "loot": "1808/209"}
    assert " ".join(list(found["tally"]["result"].values())[:6]) == "1/6 1/3 17/36 61/108 11/18 203/324"
    assert found["caveats"] == []


def test_only_what_was_asked_for_is_in_the_json(run):
    assert run("odds", "-", "--json", book=COIN).json == {
        "reader": "best",
        "win": 0.5,
        "caveats": [],
        "bounds": [0.5, 0.5],
    }


def test_a_tally_counts_values_that_nothing_reads():
    book = gamebook.parse("counter x = 5\nsection 1\nx = 1d2\nx = 2\nwin")
    assert gamebook.odds(book, tally="x").tally == {"x": {1: 0.5, 2: 1.5}}


def test_endless_plays_and_cut_tails(run):
    book = "section 1 -> 1, 2, 3\nsection 2 win\nsection 3 -> 3"
    found = run("odds", "-", "--reader", "random", "--detail", "--exact", "--json", book=book).json
    assert found["outcomes"]["endless"] == "1/2"
    assert found["visits"] == {"1": "3/2", "2": "1/2", "3": None}
    assert (found["length"]["mean"], found["length"]["min"], found["length"]["max"]) == (None, 2, None)
    assert "cut after" in found["caveats"][0]["why"]
    assert "for ever" in run("odds", "-", "--reader", "random", "--detail", book=book).stdout


def test_lengths_that_a_solver_cannot_give_are_estimated(monkeypatch):
    traffic = ExplicitSolution.traffic
    monkeypatch.setattr(ExplicitSolution, "traffic", lambda *given: replace(traffic(*given), lengths=None))
    found = gamebook.odds(gamebook.load("treasure-trail"), detail=True, exact=True)
    assert found.length.mean == F(1547, 324)
    assert float(found.length.distribution[4]) == pytest.approx(5 / 18, abs=0.04)
    assert "estimated" in whys(found)


def test_what_is_not_written_down_is_owned_up_to():
    book = gamebook.parse('section 1\nfight "Rat"\nfight "Bat"\ntodo "a trap"\n-> 2, 9\nsection 2 win')
    found = gamebook.odds(book, reader="random", detail=True)
    assert found.outcomes["unmapped"] == 0.5
    assert all(words in whys(found) for words in ("a todo", "2 fights without stats", "runs out at section 1"))


def test_deaths_are_ranked_with_their_causes():
    book = gamebook.parse(TESTS.replace("section 2 win", 'section 2\nfight "Ogre" skill 30 stamina 2\nwin'))
    found = gamebook.odds(book, reader="random", detail=True, exact=True, set={"skill": 7, "stamina": 2, "luck": 9})
    deaths = [(death.section, death.cause, death.chance) for death in found.deaths]
    assert deaths == [("2", "Ogre", F(35, 72)), ("1", "The ledge", F(5, 12)), ("3", "The pit", F(7, 72))]


@pytest.mark.parametrize(
    ("chance", "text"),
    [
        (2.2197e-18, "with a chance of 2.2e-18 (1 in 4.5e17)"),
        (F(1, 10**400), "with a chance of 1.0e-400 (1 in 1.0e400)"),
        (1 / 4321, "0.0231% of the time (1 in 4,320)"),
        (0.5, "50.0% of the time"),
        (0.9996, "99.960% of the time"),
        (1 - 1e-9, "over 99.999% of the time"),
    ],
)
def test_no_chance_looks_like_none_or_a_certainty(chance, text):
    assert how_often(chance) == text


def test_a_chance_too_small_for_a_float_is_not_zero():
    book = gamebook.parse(
        "counter n = 0 max 600\nsection 1\nroll 1d4\nif roll > 1: death\nn += 1\nif n = 600: win\n-> 1"
    )
    with pytest.raises(gamebook.LimitError, match="--exact"):
        gamebook.odds(book)
    assert gamebook.odds(book, exact=True).win == F(1, 4**600)


@pytest.mark.parametrize(("bar", "status"), [("0.5", 0), ("1/2", 0), ("49%", 0), ("0", 0), ("0.500001", 1), ("1", 1)])
def test_at_least(run, bar, status):
    result = run("odds", "-", "--at-least", bar, book=COIN)
    assert (result.exit_code, "Yes" in result.stdout) == (status, not status)


def test_only_fractions_settle_a_near_tie():
    book, bar = gamebook.parse(COIN), "0.50000000000001"
    assert "--exact settles it" in whys(gamebook.odds(book, at_least=bar))
    assert gamebook.odds(book, at_least=bar, exact=True).enough is False


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("--at-least 50", "from 0 to 1"),
        ("--at-least nan", "from 0 to 1"),
        ("--watch reslt", "did you mean result?"),
        ("--tally sides", "no counter named sides"),
        ("--max-memory lots", "such as 500M"),
        ("--max-memory 500", "under 1M"),
        ("--matrix m.txt", ".csv"),
        ("--chart nowhere/c.png", "no folder"),
        ("--reader wise", "best"),
    ],
)
def test_bad_options(run, options, complaint):
    result = run("odds", "treasure-trail", *options.split())
    assert (result.exit_code, result.stdout, os.listdir()) == (2, "", [])
    assert complaint in result.stderr


def test_the_library_refuses_an_unknown_reader():
    with pytest.raises(gamebook.GamebookError, match="best or random"):
        gamebook.odds(gamebook.parse(COIN), reader="wise")


def test_sizes():
    assert [memory_bytes(size) for size in ("500M", "1.5 GiB", "4gb", 1 << 21)] == [
        500 << 20,
        3 << 29,
        4 << 30,
        1 << 21,
    ]


def test_a_counter_with_no_bound_is_named(run):
    book = "counter gold = 0\nsection 1\ngold += 1d2\n-> 1, 2\nsection 2 win"
    result = run("odds", "-", "--watch", "gold", "--reader", "random", "--max-memory", "5M", book=book)
    assert (result.exit_code, "gold" in result.stderr) == (2, True)


def test_the_matrix_and_the_chart(run):
    assert run("odds", "treasure-trail", "--matrix", "m.csv", "--chart", "c.svg").exit_code == 0
    assert sorted(os.listdir()) == ["c.svg", "m-fundamental.csv", "m.csv"]
    assert "trail (rolls 1)" in Path("m.csv").read_text(encoding="utf-8")


def test_rolled_heroes():
    seen = []
    found = gamebook.odds(gamebook.parse(TESTS), exact=True, detail=True, progress=seen.append)
    assert len(found.heroes) == 396
    assert all(hero.win == UNDER[hero.stats["skill"]] * UNDER[hero.stats["luck"]] for hero in found.heroes)
    assert found.win == found.outcomes["win"] == (sum(UNDER.values()) / 6) ** 2
    assert found.detail_for == "all"
    assert found.typical.stats == {"skill": 10, "stamina": 19, "luck": 10}
    assert [tuple(hero.stats.values()) for hero in found.even_odds] == [(7, 14, 10), (8, 14, 8), (10, 14, 7)]
    assert (seen[3].done, seen[-1].done, seen[-1].total) == (0, 396, 396)
    assert seen[3].known == {"weakest": found.weakest, "typical": found.typical, "strongest": found.strongest}


def test_a_stat_that_nothing_reads_is_still_rolled():
    found = gamebook.odds(gamebook.parse("rules fighting-fantasy\nsection 1 win"))
    assert (len(found.heroes), found.weakest.stats) == (396, {"skill": 7, "stamina": 14, "luck": 7})


def test_a_big_books_detail_is_the_typical_heros(run, monkeypatch):
    monkeypatch.setattr(rolled, "_FEW_STATES", 400)
    found = gamebook.odds(gamebook.parse(TESTS), exact=True, detail=True)
    assert (found.detail_for, found.outcomes["win"]) == ("typical", UNDER[10] ** 2)
    assert "--all-heroes" in whys(found)
    assert "(for skill 10, stamina 19, luck 10)" in run("odds", "-", "--detail", book=TESTS).stdout
    assert run("odds", "-", "--detail", "--all-heroes", "--json", book=TESTS).json["detail_for"] == "all"


@pytest.fixture
def started(monkeypatch):
    """Makes any work worth sharing with two workers, and lists those that start."""
    processes, start = [], workers._start
    monkeypatch.setattr(workers, "_start", lambda: processes.append(start()) or processes[-1])
    monkeypatch.setattr(workers, "cores", lambda: 3)
    monkeypatch.setattr(rolled, "_START_UP_SECONDS", 0)
    monkeypatch.setattr(ExplicitSolver, "groups", lambda self, heroes: [heroes[i::5] for i in range(5)])
    return processes


def test_workers_give_the_same_bytes(started, monkeypatch):
    book = gamebook.parse(TESTS.replace("test skill", 'fight "Rat" skill 9 stamina 2\ntest skill'))
    options = {"reader": "random", "watch": "luck", "set": {"stamina": 4}}
    alone = json.dumps(gamebook.odds(book, max_memory="300M", **options).to_dict())
    assert not started
    with monkeypatch.context() as patch:
        patch.setattr(rolled.Question, "__call__", None)  # so only a worker can answer
        patch.setattr(workers, "shared", lambda *given, joins_in: shared(*given))
        assert json.dumps(gamebook.odds(book, progress=repr, **options).to_dict()) == alone
    assert [process.poll() is None for process in started] == [False, False]


@pytest.mark.parametrize("fault", ["cannot start", "dies"])
def test_one_process_does_what_workers_cannot(started, monkeypatch, tmp_path, fault):
    if fault == "dies":
        monkeypatch.setenv("PYTHONHOME", str(tmp_path))
    else:
        monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    assert gamebook.odds(gamebook.parse(TESTS), exact=True).win == (sum(UNDER.values()) / 6) ** 2
    assert len(started) == (2 if fault == "dies" else 0)


def test_what_does_not_fit_a_share_of_the_memory_gets_all_of_it(started, monkeypatch):
    answer, refused = rolled.Question.__call__, []

    def needs_all(question, job):
        if question.memory < 2**30:
            refused.append(job)
            raise gamebook.LimitError(Problem("too big"))
        return answer(question, job)

    monkeypatch.setattr(rolled.Question, "__call__", needs_all)
    assert gamebook.odds(gamebook.parse(TESTS), exact=True, max_memory=2**30).win == (sum(UNDER.values()) / 6) ** 2
    assert refused


def test_no_worker_outlives_an_interruption(started):
    def interrupt(progress):
        if progress.known:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        gamebook.odds(gamebook.parse(TESTS), progress=interrupt)
    assert [process.poll() is None for process in started] == [False, False]


def test_a_busy_worker_leaves_when_its_parent_does():
    with workers._start() as worker:
        worker.stdin.write(pickle.dumps(time.sleep) + pickle.dumps(0) + pickle.dumps(60))
        worker.stdin.flush()
        assert pickle.load(worker.stdout) is None
        worker.stdin.close()
        assert worker.wait(20) == 0
