"""What the page tells a reader who asks their own question, in headless Chromium."""

from dataclasses import replace

from playwright.sync_api import expect

import gamebook
from gamebook.api.compiling import compile_book
from gamebook.model.wording import percent
from gamebook.reporting.data import chances, gather
from gamebook.reporting.page import tables
from gamebook.reporting.page.page import report_page
from tests.reporting.pages import CAVE, PHONE, dossier, heading, html, painted_words

VAULT = """
section 1 -> 2, 3, 9
section 2
  may "Take the key": gain key
  may "Take the rope": gain rope
  may "Take the pearl": gain pearl
  may "Take the ruby": gain ruby
  -> 3
section 3
  -> 4 if rope
  -> 5
section 4 -> 5
section 5
  roll 1d6
  -> 6 if key and (pearl or ruby) and roll > 1
  -> 7 otherwise
section 6 win
section 7 death
section 9 -> 10
section 10 -> 5
"""
STORY = """
section hall
  > It is dark. It is light.
  if lamp: say "It is light."
  else: say "It is dark."
  -> scene shelf "Search the shelf": gain lamp; say "You find a lamp."
  -> garden "Go out"
  scene shelf
    -> hall "Look round"
    -> cellar "Go down"
section garden end
section cellar death
"""
DOUBTFUL = """
section 1
  roll 1d2
  -> 2 if roll = 1
  -> 3 otherwise
section 2
  gain key
  -> 4 if key and unknown "you know the word"
  -> 5
section 3 -> 4
section 4 win
section 5 death
"""


def spoilt(show, text, address="", tab=None):
    page = show(html(text), address)
    page.click(".spoil")
    if tab:
        page.get_by_role("tab", name=tab).click()
    return page


def turn_to(page, section):
    page.evaluate("id => { location.hash = id }", section)
    expect(page.locator(".card h2")).to_have_text(section)


def test_a_card_says_what_a_win_needs_and_answers_for_the_ticks(show):
    page = spoilt(show, VAULT, "#3")
    card, answer = page.locator(".card"), page.locator(".answer")
    assert card.locator(".needs").all_inner_texts() == [
        "A win from here needs key.",
        "It also needs one of these:",
        "pearl",
        "ruby",
    ]
    assert card.locator(".ticks li").all_text_contents() == ["keyfrom 2", "pearlfrom 2", "rubyfrom 2"]
    expect(card).to_contain_text("This leaves out dice")
    card.get_by_label("ruby").check()
    expect(answer).to_contain_text("you can’t win from here: you lack key.")
    card.get_by_label("key").check()
    expect(answer).to_contain_text("you carry what a win needs")
    assert card.locator(".secret > .refs").all_inner_texts() == ["1 2 3"]
    expect(card.locator("details", has_text="The shortest way here")).to_contain_text("may leave you unable to win")
    turn_to(page, "5")
    expect(answer).to_contain_text("you carry what a win needs")


def test_a_doomed_card_says_why_and_names_the_last_safe_turning(show):
    card = spoilt(show, VAULT, "#10").locator(".card")
    expect(card.locator(".verdict.bad")).to_contain_text("for want of key.")
    expect(card.locator(".turning")).to_contain_text("on turning 1 → 9.")


def test_a_reader_picks_their_own_hero(show):
    def chance(**stats):
        return percent(gamebook.odds(gamebook.parse(CAVE), set=stats).win, "page")

    page = spoilt(show, CAVE, tab="Odds")
    page.locator("[data-stat=skill]").select_option("8")
    expect(page.locator(".own b")).to_have_text(chance(skill=8, stamina=7))
    page.locator(".grid td[title]").nth(2).click()
    expect(page.locator(".own b")).to_have_text(chance(skill=9, stamina=6))
    expect(page.locator("[data-stat=stamina]")).to_have_value("6")


def test_a_hero_who_is_not_solved_gets_no_figure(show, monkeypatch):
    monkeypatch.setattr(chances, "_FEW_HERO_STEPS", 0)
    page = show(report_page(gather(compile_book(gamebook.parse(CAVE)))))
    page.get_by_role("tab", name="Odds").click()
    expect(page.locator(".own")).to_contain_text("%")
    page.locator("[data-stat=skill]").select_option("8")
    expect(page.locator(".own")).to_contain_text("gamebook odds BOOK --set skill=8 --set stamina=7")
    expect(page.locator(".some-heroes")).to_contain_text("only the 3 heroes above. Make it again with --all-heroes")
    assert "%" not in page.inner_text(".own")


def test_endings_have_their_ways_and_plays_their_length(show):
    page = spoilt(show, DOUBTFUL, tab="Endings")
    expect(page.locator(".length")).to_contain_text("A play reads 3 sections on average")
    death = page.locator(".endings > li", has_text="Death")
    death.locator("summary").click()
    assert death.locator(".refs .ref").all_inner_texts() == ["1", "2", "5"]
    death.get_by_role("button", name="Trace it").click()
    assert "here" in painted_words(page)


def test_a_story_shows_its_branches_apart_and_no_verdict(show):
    page = spoilt(show, STORY, "#hall", "Endings")
    card = page.locator(".card")
    lines = card.locator(".lines li").all_inner_texts()
    assert lines[:4] == ["If you have lamp:", "It is light.", "Otherwise:", "It is dark."]
    assert "win" not in card.inner_text() and not card.locator(".prose").count()
    assert page.locator(".outcomes tr").first.inner_text().split() == ["Death", "33.3%"]
    card.get_by_role("button", name="Search the shelf").click()
    expect(card.locator(".part")).to_be_focused()
    card.get_by_role("link", name="Go down").click()
    heading(page).to_have_text("cellar")
    assert not page.locator(".verdict.bad").count()


def test_each_tab_says_what_it_assumes(show):
    page = spoilt(show, DOUBTFUL.replace("section 3 -> 4", "section 3 -> 6\nsection 6 -> 4"), tab="Odds")
    expect(page.locator(".bounds")).to_contain_text("between 50.0% and 100%")
    assert "? not all known" in painted_words(page)
    for tab, words in [("Route", "Not known: you know the word"), ("Items", "the table is an upper bound")]:
        page.get_by_role("tab", name=tab).click()
        assert words in page.inner_text(".study") and "has an unknown condition" in page.inner_text(".study")


def test_a_division_by_zero_is_one_finding_among_the_rest(show):
    text = "counter n = 0\nsection 1 -> 2, 3, 99\nsection 2\n n = 6 / n\n -> 3 if n > 1\nsection 3 win"
    errors = spoilt(show, text, tab="Checks").locator(".findings.error")
    expect(errors.filter(has_text="divides by zero").locator(".ref")).to_have_text("2")
    expect(errors.filter(has_text="99")).to_have_count(1)


def test_the_tables_agree_with_the_route_and_use_a_readers_words(show):
    text = "counter life_force = 1d2 fatal\nsection 1\n gain key, rope\n life_force -= 1\n -> 2, 3\nsection 2 -> 4\n"
    text += "section 4 -> 5 if key\nsection 3 -> 5 if key and rope\nsection 5 -> 6 if life_force > 0\nsection 6 win"
    page = spoilt(show, text, "#1", "Items")
    assert page.locator(".pane:visible table").first.locator("td").last.inner_text().split() == ["3"]
    said = page.text_content(".study") + page.inner_text(".card")
    for words in ("You need key", "This way uses rope", "open if your life force is over 0", "life force runs out"):
        assert words in said
    assert "life_force" not in said


def test_an_episode_counts_those_who_die_in_its_fights(show):
    text = "rules fighting-fantasy\ncounter skill = 7\ncounter stamina = 2\ncounter luck = 2\n"
    text += (
        "".join(f"section {n} -> {n + 1}\n" for n in range(1, 40)) + 'section 40\n fight "Orc" skill 7 stamina 2\n win'
    )
    page = show(html(text), **PHONE)
    page.get_by_role("tab", name="Overview").tap()
    shares = [cell.strip() for cell in page.locator(".share").all_inner_texts()]
    assert shares[-1] == percent(1 - gamebook.odds(gamebook.parse(text)).win, "page") and set(shares[:-1]) == {"0%"}
    assert page.evaluate("document.body.scrollWidth") == 360


def test_a_sample_of_plays_is_called_an_estimate(show, monkeypatch):
    monkeypatch.setattr(chances, "is_small", lambda *_: False)
    page = show(report_page(gather(compile_book(gamebook.parse(STORY)))))
    page.get_by_role("tab", name="Endings").click()
    said = page.inner_text(".study")
    assert "These are estimates" in said and "reads about" in said and "longest" not in said


def test_a_curse_and_an_empty_purse_are_named_as_the_trouble(show):
    text = "counter gold = 1\nsection 1 -> 2, 3, 4\nsection 2\n gain curse\n -> 4\nsection 3\n gold -= 1\n -> 4\n"
    page = spoilt(show, text + "section 4 -> 5 if gold > 0 and not curse\nsection 5 win", "#4")
    card = page.locator(".card")
    expect(card.locator(".needs")).to_have_text("A win from here needs you to be without curse.")
    card.get_by_label("curse").check()
    expect(card.locator(".answer")).to_contain_text("can’t win from here: you have curse.")
    turn_to(page, "3")
    expect(card.locator(".verdict.bad")).to_contain_text("a number such as health or gold")
    assert card.locator(".turning .ref").all_inner_texts() == ["1"]


def test_the_shopping_list_has_the_things_of_which_one_is_needed(show):
    either = spoilt(show, VAULT, tab="Items").locator(".either")
    expect(either).to_have_text("Every win needs one of these: pearl, ruby.")


def test_the_way_to_a_win_is_no_longer_than_the_walkthrough():
    data = dossier(VAULT)
    [win] = [ending for ending in data.endings.endings if ending.kind == "win"]
    roundabout = replace(win, route=["1", "2", "3", "4", "5", "6"])
    assert tables.way_to(roundabout, [roundabout], data.route).route == ["1", "2", "3", "5", "6"]
    assert tables.way_to(roundabout, [roundabout, replace(win, label="Rich")], data.route) is roundabout


def test_a_table_that_is_not_shown_is_not_called_inexact():
    assert "upper bound" not in gamebook.report(gamebook.load("treasure-trail")).html
