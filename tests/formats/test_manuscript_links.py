"""Links that are bare numbers, and numbers that only look like links."""

from pathlib import Path

import pytest

from gamebook import load
from tests.formats.test_manuscript import MAP, STORY, links, read, typed

CASES = Path(__file__).parent / "manuscripts"


def test_bare_links():
    book = load(CASES / "bare-links.txt")
    assert links(book) == {"1": ["2", "3"], "2": ["1", "4"], "3": ["4", "5"], "4": [], "5": []}
    assert "bare numbers were read as links, as in “(12)” and “al 12”" in book.notes


@pytest.mark.parametrize("form", ["({})", "[{}]", "{{{}}}", "al {}", "au {}"])
def test_each_bare_form(form):
    two, three, four = map(form.format, "234")
    assert links(read(typed(STORY | {1: f"Left {two} or right {three}?", 3: f"On {four}."}))) == MAP


def test_numbers_that_end_a_clause():
    story = {1: "Go north 2, east 3 or west 4.", 2: "If you roll 3, climb 5.", 3: "Dead.", 4: "Dead.", 5: "You win."}
    assert links(read(typed(story))) == {"1": ["2", "3", "4"], "2": ["5"], "3": [], "4": [], "5": []}


@pytest.mark.parametrize("words", ["Arrows (2) and meals (4).", "Conta dal 2 al 4.", "Sconto al 2%."])
def test_a_number_is_no_link_where_the_book_has_no_such_habit(words):
    assert links(read(typed(STORY | {3: f"{words} Turn to 4."}))) == MAP


def test_thousands():
    assert links(load(CASES / "thousands.txt"))["1"] == ["1001"]
    assert links(read("1\nTurn to 1001.\n\n1,001\nYou win.")) == {"1": ["1001"], "1001": []}


def test_bracketed_numbers_in_a_question_that_offers_them():
    story = {n: f"Turn to {n + 1}." for n in range(2, 9)} | {9: "You win."}
    book = read(typed({1: "Turn to 2 to rest. Do you go south (3), east (4) or west (5)?"} | story))
    assert links(book)["1"] == ["2", "3", "4", "5"]


def test_hyperlinks_that_lead_to_pages_give_way_to_the_printed_numbers():
    book = load(CASES / "page-anchors.html")
    assert links(book) == {"1": ["2", "4"], "2": ["3", "5"], "3": ["5"], "4": [], "5": []}
    assert book.notes[1:] == ("its hyperlinks lead only to pages, so the printed numbers were followed",)


def test_a_list_of_choices_in_a_section_with_no_other_way_out():
    assert links(read(typed(STORY | {1: "Apri la prima porta 2\n\nAttraversi la passerella 3"}))) == MAP
    assert links(read(typed(STORY | {2: "Un gatto rosso, Forza 3\n\nUn cane nero, Resistenza 4"}))) == MAP
