"""The designer's tools: the treasure trail's figures, and the matrices."""

import csv
from fractions import Fraction

import numpy as np
import pytest

import gamebook
from gamebook.analyses import markov
from gamebook.render.matrices import write_matrices
from gamebook.render.spreadsheet import write_csv
from tests.naive import FLAVOURS, sample
from tests.naive.odds import Chain, random_rows

TRAIL = gamebook.load("treasure-trail")


def fractions(text):
    return [Fraction(word) for word in text.split()]


@pytest.mark.parametrize("reader", ["best", "random"])
def test_the_treasure_trails_figures(reader):
    odds = gamebook.odds(TRAIL, reader=reader, exact=True, watch=["rolls", "result"], tally=["result"]).to_dict()
    rolls, result = odds["watch"]["rolls"], odds["watch"]["result"]
    assert rolls["mean"] == odds["visits"]["trail"] == "1223/324"
    assert rolls["distribution"] == {"2": "1/6", "3": "5/18", "4": "5/18", "5": "5/27", "6": "25/324", "7": "5/324"}
    assert odds["endings"] == {"intel": "899/1944", "loot": "1045/1944"}
    assert result["by_ending"]["loot"] == "1808/209"
    clues = [Fraction(odds["tally"]["result"][str(kind)]) for kind in range(1, 7)]
    assert clues == fractions("1/6 1/3 17/36 61/108 11/18 203/324")
    assert sum(clues) == Fraction(899, 324)


@pytest.mark.parametrize(
    ("sides", "stop", "mean"), [(4, 7, "167/32"), (8, 7, "42037/16384"), (6, 9, "1871/324"), (8, 11, "818547/131072")]
)
def test_other_dice_and_stops(sides, stop, mean):
    odds = gamebook.odds(TRAIL, exact=True, watch=["rolls"], set={"sides": sides, "stop": stop})
    assert odds.to_dict()["watch"]["rolls"]["mean"] == mean


def test_the_treasure_trails_matrices(tmp_path):
    paths = write_matrices(gamebook.markov_chain(TRAIL), tmp_path / "trail.csv", TRAIL)
    assert [path.name for path in paths] == ["trail.csv", "trail-fundamental.csv"]
    transition, fundamental = (
        {row["from \\ to"]: row for row in csv.DictReader(path.read_text().splitlines())} for path in paths
    )
    trail = [f"trail (rolls {n})" for n in range(7)]
    assert [float(transition[trail[n]][trail[n + 1]]) for n in range(6)] == [n / 6 for n in range(6, 0, -1)]
    assert float(transition["intel"]["win at intel"]) == float(transition["win at intel"]["win at intel"]) == 1
    assert sum(float(fundamental[trail[0]][state]) for state in trail) == pytest.approx(1223 / 324)


@pytest.mark.parametrize("flavour", FLAVOURS)
@pytest.mark.parametrize("seed", range(4))
def test_the_matrices_give_the_naive_visits(seed, flavour):
    case = sample(seed, flavour, limit=1500)
    chain, naive = gamebook.markov_chain(case.book), Chain(case.game, random_rows(case.game))
    assert chain.transition.sum(axis=1) == pytest.approx(1)
    assert chain.start.sum() == pytest.approx(1)
    starts = np.flatnonzero(chain.start[: len(chain.states)])
    visits = dict.fromkeys(case.book.sections, 0)
    for name, mean in zip(chain.states, chain.start[starts] @ chain.fundamental[starts].toarray(), strict=True):
        visits[name.split()[0]] += mean
    expected = naive.totals("enter", lambda node: node.detail)
    assert visits == pytest.approx({section: expected[section] for section in visits}, rel=1e-9)


def test_a_big_loop_is_inverted():
    book = gamebook.parse("counter x = 1 max 400 fatal\nsection 1\n-> 1: x += 1\n-> 1: x -= 1\n-> 2\nsection 2 win")
    chain = gamebook.markov_chain(book)
    size = len(chain.states)
    inverse = np.linalg.inv(np.eye(size) - chain.transition.toarray()[:size, :size])
    assert np.allclose(chain.fundamental.toarray(), inverse, rtol=1e-9, atol=1e-14)


def test_states_that_never_stop():
    chain = gamebook.markov_chain(gamebook.parse("section 1\n-> 2\n-> 3\nsection 2 -> 2\nsection 3 win"))
    assert (chain.states, chain.endless) == (["1", "2", "3"], ["2"])
    assert chain.fundamental.toarray().tolist() == [[1, np.inf, 0.5], [0, np.inf, 0], [0, 0, 1]]


def test_nothing_is_written_if_the_fundamental_matrix_is_too_big(tmp_path, monkeypatch):
    monkeypatch.setattr(markov, "_MOST_ENTRIES", 10)
    with pytest.raises(gamebook.LimitError, match="fundamental matrix"):
        write_matrices(gamebook.markov_chain(TRAIL), tmp_path / "trail.csv", TRAIL)
    assert not list(tmp_path.iterdir())


def test_text_is_never_a_formula(tmp_path):
    write_csv(tmp_path / "a.csv", [["=1+1", "+a", "-b", "@c", "d,e", -1, None]], TRAIL)
    assert (tmp_path / "a.csv").read_text() == "'=1+1,'+a,'-b,'@c,\"d,e\",-1,\n"


def test_chances_on_arrows_are_out_of_the_dies_sides(run):
    book = (
        "param n = 6\ncounter x = 0\nsection 1 x = 1d(n)\n-> 2 if x < 5\n-> 3 otherwise\nsection 2 win\nsection 3 end"
    )
    dot = run("draw", "-", "--states", book=book).stdout
    assert "4/6" in dot and "2/6" in dot and "needs x" not in dot
    trail = run("draw", "treasure-trail", "--states").stdout
    assert all(f"{n}/6" in trail for n in range(1, 6)) and "2/3" not in trail and "1/2" not in trail


def test_states_that_only_another_reader_reaches_are_left_out():
    book = gamebook.parse('counter a = 1\naction "Eat" if a > 0: a -= 1\nsection 1 -> 2\nsection 2 win')
    assert gamebook.markov_chain(book).states == ["1 (a 1)", "2"]
