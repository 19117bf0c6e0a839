"""A book written as .book or JSON reads back equal, and JSON that is wrong is told where."""

import json
import random
import re

import pytest

import gamebook
from gamebook.model.names import RESERVED, fold
from gamebook.model.wording import quoted
from gamebook.support.datafiles import bundled_books
from tests import ROOT
from tests.naive import FLAVOURS, random_book

WORDS = [*sorted(RESERVED), "section", "win", "end", "title", "bonus", "escape", "until", "after", "gain", "each", "d6"]
PIECES = ['"', "\\", "“", "”", "„", "#", ";", ":", "->", ">", " ", "  ", "\t", "\x0b", "\x85", "\u2028", "007", "7"]
PIECES += ["é", "İf", "ın", "in·x", "鍵", "a", "A", "_", "'", "’", "(", "=1", "<b>", "&amp;", "🗝", "\x01", "2d6"]
HOSTILE = """title {t[0]}
author {t[1]}
> {t[2]}
rules fighting-fantasy
start {i[1]}
param {n[0]} = -1.5
counter {n[1]} = {n[0]} * -2 min {n[0]} max 9 fatal
counter {n[2]} = 2d({n[1]} + 1) max initial
counter luck = 7 min -1 max 12
choose 1 of {n[3]}, {n[4]}
action {t[3]} if {n[3]}: {n[2]} += 1; lose 1 of {n[3]}, {n[4]}
each if not {n[4]}: initial {n[2]} -= 1
each: roll 1d(0)
section {i[0]} {t[4]}
>  {t[5]}
>
> {t[6]}
fight {t[7]} skill {n[0]} stamina {n[1]} and "B" skill 2 stamina -{n[2]} bonus {n[1]} escape {i[2]} after 2 until {n[3]}
may {t[8]} if visited({i[3]}) or visited({i[1]}): learn {n[4]}; if {n[1]} in {n[0]}..{n[2]}: goto {i[2]}
{n[1]} = (not {n[3]}) + ({n[2]} > 1) - (1 - 2) / (3 / 4) - -floor(min({n[0]}, 2))
{n[2]} *= ({n[3]} and {n[4]})
test {n[1]}
-> {i[1]} {t[9]} if ({n[3]} or {n[4]}) and not not passed: todo {t[0]}
-> {i[3]} otherwise: death {t[1]}
section {i[1]} end {t[2]}
section {i[2]} allow todo, stuck
section 12 -> (here + 2 * {n[0]})
"""


def hostile_book(seed):
    rng = random.Random(seed)

    def some(count, key):
        found = {}
        while len(found) < count:
            text = rng.choice(WORDS) if rng.random() < 0.4 else "".join(rng.choices(PIECES, k=rng.randint(1, 3)))
            if text.strip():
                found.setdefault(key(text), quoted(text))
        return list(found.values())

    return gamebook.parse(HOSTILE.format(t=some(10, str), n=some(5, fold), i=some(4, str)))


def assert_round_trips(book):
    for format in ("book", "json"):
        text = gamebook.convert(book, to=format).text
        again = gamebook.parse(text, format=format)
        assert again == book
        assert list(again.sections) == list(book.sections)
        assert gamebook.convert(again, to=format).text == text


@pytest.mark.parametrize("flavour", FLAVOURS)
def test_random_books(flavour):
    for seed in range(15):
        assert_round_trips(gamebook.parse(random_book(seed, flavour)))


@pytest.mark.parametrize("name", bundled_books())
def test_bundled_books(name):
    assert_round_trips(gamebook.load(name))


def test_hostile_names_ids_labels_and_prose():
    for seed in range(120):
        assert_round_trips(hostile_book(seed))


def test_ids_that_differ_only_in_case_stay_apart():
    assert_round_trips(gamebook.parse('section "a" -> "A" if visited("B")\nsection "A" -> "B"\nsection b -> "007"'))


def test_a_tidy_book():
    book = gamebook.parse('TITLE "T"\nsection 01 gain Key;roll d6\n>Hello.\n-> 2,cave\nsection cave win')
    tidy = 'title "T"\n\nsection 1\n  > Hello.\n  gain Key\n  roll 1d6\n  -> 2\n  -> cave\n\nsection cave\n  win\n'
    assert gamebook.convert(book, to="book").text == tidy


@pytest.mark.parametrize("format", ["book", "json"])
def test_lost_comments_are_counted(format):
    book = gamebook.parse('# one\nsection 1 "not # this" # two\n> nor # this\nwin')
    assert [c.why for c in gamebook.convert(book, to=format).caveats] == ["left out: the original's 2 comments"]
    assert gamebook.convert(gamebook.parse("section 1 win"), to=format).caveats == []


def test_settings_are_written():
    book = gamebook.parse("param n = 1\ncounter c = 0 min -5\nsection 1 -> 2\nsection 2 death")
    text = gamebook.convert(book, to="book", set={"n": 2.5, "c": "-2/3"}, start=2, win=2).text
    assert text.startswith("start 2\n\nparam n = 2.5\ncounter c = (-2/3) min -5\n")
    assert gamebook.odds(gamebook.parse(text)).win == 1
    with pytest.raises(gamebook.GamebookError, match="cannot write the param n as 2/3"):
        gamebook.convert(book, to="book", set={"n": "2/3"})


def document(*sections, **more):
    return json.dumps({"format": "gamebook", "version": 1, "sections": sections, **more})


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{"format": "gamebook",\n"version": 1', "<text>:2:13: the file stops short"),
        ('{"format": gamebook}', "<text>:1:12: this is not JSON"),
        ('{"a": 1, "a": 2}', "a: this key is given twice"),
        pytest.param("[" * 100_000, "nested too deep", id="deep"),
        ("[]", "this JSON is not a book"),
        (document(version=3), "reads up to version 2, not 3"),
        (document(), "sections: the book has no sections"),
        (document(3), "sections[0]: this must be an object"),
        (document({}), "sections[0]: a section needs an id"),
        (document({"id": 1, "choises": []}), "sections[0].choises: there is no such key\n  did you mean choices?"),
        (document({"id": 1, "title": "a\rb"}), "sections[0].title: this must be on one line"),
        (document({"id": 1, "text": "\ud800"}), "sections[0].text: this holds something that is not a character"),
        (document({"id": 1, "statements": "win"}), "sections[0].statements: this must be a list"),
        (document({"id": 1, "statements": ["gain a", "gold += 1"]}), "statements[1]: there is no counter named gold"),
        (document({"id": 1, "statements": ["section 2"]}), "statements[0]: a comment, a heading"),
        (document({"id": 1, "choices": [{"target": 1, "condition": "a #"}]}), "choices[0].condition: a comment"),
        (document({"id": 1, "choices": [{}]}), "choices[0]: a choice needs either"),
        (document({"id": 1}, {"id": "1"}), "sections[1]: there is already a section 1, at sections[0]"),
        (document({"id": 1}, start="9"), "start: there is no section 9"),
    ],
)
def test_json_errors_name_the_place(text, complaint):
    with pytest.raises(gamebook.GamebookError, match=re.escape(complaint)):
        gamebook.parse(text, format="json")


def test_the_manual_shows_real_json():
    page = (ROOT / "docs" / "json.md").read_text()
    book, shown = (re.search(f"```{kind}\n(.*?)```", page, re.S)[1] for kind in ("book", "json"))
    assert json.loads(gamebook.convert(gamebook.parse(book), to="json").text) == json.loads(shown)


@pytest.mark.parametrize("value", ["max(0, (not key))", "min((n > 1), (key or n = 2))", "1d((n > 1))"])
def test_a_condition_that_stands_for_a_number_keeps_its_brackets(value):
    book = gamebook.parse(f"format 2\ncounter n = 2\nsection 1\ngain key\nn += {value}\nwin")
    assert gamebook.parse(gamebook.convert(book, to="book").text) == book
