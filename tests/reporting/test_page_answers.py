"""What the page tells a reader who asks their own question, in headless Chromium."""

from playwright.sync_api import expect

from tests.reporting.pages import html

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


def spoilt(show, text, address="", tab=None, **options):
    page = show(html(text, **options), address)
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
