"""The pages of Twine and ink stories and of books with prose, in headless Chromium."""

import pytest
from playwright.sync_api import expect

import gamebook
from gamebook.reporting.page.labels import few_lines, short_name
from tests.reporting.pages import heading, html, painted_words

TWEE = """:: StoryData
{"format": "SugarCube", "start": "Hall"}
:: Hall
<<set $ghost to either("attic", "cellar", "yard")>><<set $me to either("attic", "cellar", "yard")>>
<<if $ghost is $me>>It has you. [[Scream|Caught]]<<else>>All is still. [[Attic]] [[Go out|Yard]]<</if>>
:: Caught
Too late.
:: Attic
Dust.
:: Yard
Rain.
"""
INK = """VAR is_lit = false
VAR nerve = 0
-> hall
=== hall
* [Light the lamp]
  ~ is_lit = true
* [Wait]
  ~ nerve++
- {is_lit or nerve > 0: You see the door.}
The night goes on.
-> END
"""


@pytest.fixture
def story(show, tmp_path):
    def opened(name, text, address=""):
        (tmp_path / name).write_text(text, encoding="utf-8")
        page = show(gamebook.report(gamebook.load(tmp_path / name)).html, address)
        page.click(".spoil")
        return page

    return opened


def test_a_twine_map_names_variables_and_not_each_value(story):
    words = " ".join(painted_words(story("house.twee", TWEE)))
    assert "tests $ghost, $me" in words and "sets $ghost, $me" in words and "$ghost is not $me" in words
    assert "cellar" not in words


def test_the_links_in_a_passages_prose_can_be_clicked(story):
    page = story("house.twee", TWEE, "#Hall")
    assert page.locator(".say a").all_inner_texts() == ["Scream", "Attic", "Go out"]
    page.locator(".say").get_by_role("link", name="Go out").click()
    heading(page).to_have_text("Yard")


def test_a_story_with_no_win_offers_nothing_about_one(story):
    page = story("night.ink", INK, "#hall")
    assert not page.locator(".layers button").count()
    assert page.locator(".legend li:visible").all_inner_texts() == ["sets a variable", "tests a variable", "end"]
    assert "fight" not in page.inner_text(".figures") and "ending" in page.inner_text(".figures")
    expect(page.locator(".card .offer").first).to_contain_text("→ part 2")
    page.get_by_role("tab", name="Endings").click()
    expect(page.locator(".endings")).to_contain_text("An ending: The night goes on. 100%")
    page.get_by_role("tab", name="Variables").click()
    expect(page.locator(".ledger .thing")).to_have_text("is_lit")
    assert page.locator(".numbers td").all_inner_texts()[0] == "nerve"


def test_long_labels_are_cut_where_they_tell_least():
    assert short_name("admitted_to_something.i_know_where").endswith(".i_know_where")
    assert len(lines := few_lines("one word after another " * 9)) == 3 and lines[-1].endswith("…")


def test_a_card_links_its_turnings_and_folds_the_workings_of_a_rule(show):
    text = 'format 2\nsection 1\n > Count to 3. To run, turn to 2.\n may "Rummage": if old_key: gain rope\n'
    text += " if rope: goto 3\n -> 2\nsection 2\n gain old_key\n -> 1\nsection 3 win"
    card = show(html(text), "#1").locator(".card")
    assert card.locator(".prose a").all_inner_texts() == ["2"]
    assert card.locator(".lines > li").all_inner_texts() == ["You may choose “Rummage”", "If you have rope: go to 3."]
    expect(card.locator(".lines .ref")).to_have_text("3")
    card.get_by_text("Rummage").click()
    expect(card.locator(".lines").get_by_role("link", name="old key")).to_be_visible()
