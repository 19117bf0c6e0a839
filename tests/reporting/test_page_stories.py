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


def test_a_storys_numbers_are_variables_too_and_keep_their_spelling(story):
    text = "VAR cold_feet = 0\n-> a\n== a\n~ cold_feet += RANDOM(0, 1)\n-> b\n== b\n{cold_feet > 1: Run.}\n-> END"
    page = story("feet.ink", text)
    assert "sets cold_feet" in painted_words(page) and "that set a variable\n1" in page.inner_text(".figures")
    page.get_by_role("tab", name="Checks").click()
    expect(page.locator(".findings")).to_contain_text("cold_feet > 1")


def test_a_books_names_are_spaced_on_the_map_and_in_findings(show):
    page = show(html("section 1\n gain old_boot\n -> 2 if iron_key\n -> 3\nsection 2 win\nsection 3 win"))
    page.click(".spoil")
    assert "iron key" in painted_words(page)
    assert "old boot is given" in (checks := page.text_content(".pane[data-tab=checks]")) and "_" not in checks


def test_a_caveat_on_the_passes_casts_no_doubt_on_the_rest():
    page = gamebook.report(gamebook.load("treasure-trail")).html
    assert "No one item is needed to win." in page and "There is none." in page


def test_a_mean_length_says_that_it_runs_through_restarts():
    assert "A play goes on through an ending" in html("section 1 -> 2, 3\nsection 2 -> 1\nsection 3 end")
    assert "A play goes on through an ending" not in html()


def test_a_card_says_what_is_had_from_the_start(show):
    page = show(html("choose 1 of key, hat\nsection 1 -> 2\nsection 2\n -> 3 if key\nsection 3 win"), "#2")
    page.click(".spoil")
    expect(page.locator(".ticks small")).to_have_text("from the start")
    assert page.locator(".ledger .refs").all_text_contents()[0].strip() == "the start"


def test_a_card_passes_no_hope_off_as_a_fact(story):
    page = story("gate.txt", "1\nIf you have the key, turn to 2.\n\n2\nYou have won.", "#1")
    expect(page.locator(".card header .verdict")).to_have_text("✓ winnable, as far as is known")
    expect(page.locator(".card .chance")).to_contain_text("if what is not known goes your way")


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
