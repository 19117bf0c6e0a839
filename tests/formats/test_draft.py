"""A draft makes the book that the reader makes of the same text, and is refused for the same faults."""

import pytest

import gamebook
from gamebook.formats.draft import Draft
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Counter
from tests.naive import FLAVOURS, random_book


@pytest.mark.parametrize("flavour", FLAVOURS)
def test_random_books(flavour):
    for seed in range(15):
        book = gamebook.parse(random_book(seed, flavour))
        draft = Draft("", rules=book.rules, partial=book.partial, params=book.params, counters=book.counters)
        draft.actions += book.actions
        draft.groups += book.groups
        draft.bonuses += book.bonuses
        draft.defines = dict(book.defines)
        draft.after_fight.add(*book.after_fight)
        draft.after_no_fight.add(*book.after_no_fight)
        draft.each.add(*book.each)
        draft.setup.add(*book.setup)
        for section in book.sections.values():
            own = draft.section(section.id)
            own.add(*section.statements)
            own.choices += section.choices
            for scene in section.scenes:
                inner = own.scene(scene.name)
                inner.add(*scene.statements)
                inner.choices += scene.choices
        assert draft.build() == book


def test_blocks_spellings_and_lines():
    draft = Draft("story.ink")
    section = draft.section("1", "The\n gate", line=5)
    with section.when(e.Flag("Brass_Key"), line=6):
        section.add(s.Lose(("brass key",)))
    with section.otherwise(line=8):
        section.add(s.Ending("death"), line=9)
    section.link("1")
    book = draft.build()
    assert book == gamebook.parse('section 1 "The gate"\nif Brass_Key: lose Brass_Key\nelse: death\n-> 1')
    assert [part.line for part in book.sections["1"].parts()] == [6, 6, 8, 9, 5]


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        (s.Gain(("gold",)), "gold is a counter, not a flag"),
        (s.Change(e.Count("glod"), "=", e.Number(1)), "there is no counter named glod"),
        (s.If(e.Count("gold"), ()), "gold is a number, not a condition"),
        (s.If(e.Word("roll") > 1, ()), "not every way to this point has rolled"),
        (s.If(e.Dice(1, e.Number(6)) > 1, ()), "dice stand only in"),
        (s.If(e.Flag("a"), (s.Goto("1"), s.Gain(("b",)))), "no play gets past the goto"),
        (s.Fight((s.Foe("Orc", (("skill", e.Number(1)),)),)), "names no rules"),
        (s.Todo("\ud800"), "is not a character"),
    ],
)
def test_a_fault_names_the_users_line(statement, said):
    draft = Draft("story", counters=[Counter("gold", e.Number(0))])
    draft.section("1", line=3, file="one.twee").add(statement, line=7)
    with pytest.raises(gamebook.GamebookError, match=f"^one.twee:7: .*{said}"):
        draft.build()
