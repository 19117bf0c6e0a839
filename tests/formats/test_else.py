"""Format 2's else and braces."""

import json

import pytest

import gamebook
from gamebook.model import statements as s
from gamebook.model.expressions import Flag
from gamebook.support import limits
from tests import naive

A, B = Flag("a"), Flag("b")
X, Y, Z = (s.Gain((name,)) for name in "xyz")
CHAIN = s.If(A, (X,), s.Else((s.If(B, (Y,), s.Else((Z,))),)))


def book(body, header=""):
    return gamebook.parse(f"{header}\nsection 1\n{body}")


@pytest.mark.parametrize(
    ("text", "statements"),
    [
        ("if a: gain x\nelse if b: gain y\n# why\nELSE : gain z", [CHAIN]),
        ("if a: {gain x} else if b: {gain y} else: {gain z}", [CHAIN]),
        ("if a: {gain x;} else if b: {gain y} else: gain z", [CHAIN]),
        ("if a: { gain x; if b: gain y } else: { gain z }", [s.If(A, (X, s.If(B, (Y,))), s.Else((Z,)))]),
        ("if a: if b: gain x\nelse: gain y; gain z", [s.If(A, (s.If(B, (X,)),), s.Else((Y, Z)))]),
        ("if a: if b: {gain x} else: gain y", [s.If(A, (s.If(B, (X,), s.Else((Y,))),))]),
        ('if a: {}; may "M": {gain x}; gain y', [s.If(A, ()), s.May("M", None, (X,)), Y]),
        ("if else: gain else", [s.If(Flag("else"), (s.Gain(("else",)),))]),
    ],
)
def test_what_it_means(text, statements):
    assert list(book(text).sections["1"].statements) == statements


def test_else_is_still_a_name():
    assert book("if else > 0: win\nelse += 1", "counter else = 0").sections["1"].statements[1].counter.name == "else"


def test_in_the_header():
    read = book("win", "if a: gain x\nelse: gain y\neach if b: gain y\nelse: gain z")
    assert (read.setup, read.each) == ((s.If(A, (X,), s.Else((Y,))),), (s.If(B, (Y,), s.Else((Z,))),))
    assert gamebook.parse(gamebook.convert(read, to="book").text) == read


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("else: win", 3, "follows no if"),
        ("if a: win\ngain x\nelse: win", 5, "follows no if"),
        ("if a: win\nelse: gain x\nelse: win", 5, "follows no if"),
        ("if a: win\n-> 1\nelse: win", 5, "comes after a choice"),
        ("if a: gian x\nelse if b: win\nelse: win", 3, "gian"),
        ("if a: roll 1d6\nelse if roll = 1: win", 4, "not every way to this point has rolled"),
        ("if a: { win", 3, 'expected "}"'),
        ("if a: win else: death", 3, "a line of its own"),
        pytest.param(
            "if a: win" + "\nelse if a: win" * (limits.NESTING + 2), limits.NESTING + 5, "too deep", id="deep"
        ),
    ],
)
def test_one_slip_is_one_error(text, line, said):
    with pytest.raises(gamebook.GamebookError) as raised:
        book(text)
    (problem,) = raised.value.problems
    assert problem.line == line
    assert said in f"{problem.message} {problem.fix}"


@pytest.mark.parametrize(
    ("text", "version"),
    [("if a: {gain x}; win", 1), ("if a: win\nelse: end", 2), ("-> 1: if a: {gain x}; gain y", 2), ("if a: {}", 2)],
)
def test_version_2_is_written_only_where_it_is_needed(text, version):
    read = book(text, "format 2")
    assert gamebook.convert(read, to="book").text.startswith("format 2\n") == (version == 2)
    assert json.loads(gamebook.convert(read, to="json").text)["version"] == version


def test_the_longest_chain_round_trips():
    read = book("if a: win" + "\nelse if a: win" * (limits.NESTING + 1))
    for format in ("book", "json"):
        assert gamebook.parse(gamebook.convert(read, to=format).text, format=format) == read


@pytest.mark.parametrize("seed", range(25))
def test_odds_agree_with_the_naive_ones(seed):
    read = gamebook.parse(naive.random_book(seed, "branches"))
    game = naive.spell_out(read)
    assert gamebook.odds(read, exact=True).win == pytest.approx(naive.best_chance(game))
