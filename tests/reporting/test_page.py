"""Drives the report's page in headless Chromium: what it shows."""

from dataclasses import replace
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from gamebook.reporting.data import Missing
from gamebook.reporting.page.page import report_page
from gamebook.support.errors import LimitError
from tests.reporting.pages import CAVE, PHONE, dossier, heading, html, painted_words, picture, spot

NASTY = "</script><img src=x onerror=alert(1)><!-- {{ 7*7 }} &amp;"
IDS = ["__proto__", "a b/c%20#?", "item=x", "é☃", "</script>", "page:odds"]


def test_a_click_opens_a_section_and_back_returns(show):
    page = show()
    page.mouse.click(*spot(page, "1"))
    expect(page.locator(".card")).to_contain_text("Water drips on the moss.")
    page.locator(".choice", has_text="Go left").get_by_role("link").click()
    expect(page.locator(".card")).to_contain_text("Troll (skill 8, stamina 4)")
    assert page.url.endswith("#2")
    page.go_back()
    heading(page).to_have_text("1 The mouth")
    page.go_back()
    expect(page.locator(".card")).to_be_hidden()


def test_a_deep_link_tells_the_way_and_the_outlook_when_asked(show):
    page = show(address="#5")
    card = page.locator(".card")
    assert "can’t win" not in card.inner_text()
    card.get_by_role("button", name="Show the outlook").click()
    assert "You can’t win from here" in card.inner_text()
    card.get_by_role("button", name="Show the way").click()
    assert card.locator(".secret .refs .ref").all_inner_texts() == ["1", "3", "5"]
    page.goto(page.url.replace("#5", "#3"))
    card.get_by_role("button", name="Show the outlook").click()
    expect(card.locator(".chance b")).to_have_text("100%")
    page.goto(page.url.replace("#3", "#%zz"))
    expect(card).to_contain_text("no such section")


def test_search_finds_sections_foes_and_items(show):
    page = show()
    for words, found in [("3", "3 The gate"), ("TROL", "2"), ("brass k", "brass key")]:
        page.keyboard.press("/")
        page.keyboard.type(words)
        page.keyboard.press("Enter")
        heading(page).to_have_text(found)
    page.locator(".card .reveal").click()
    assert page.locator(".card .refs").all_inner_texts()[:2] == ["2", "3"]
    expect(page.locator(".card")).to_contain_text("Essential")
    assert {"found", "asked for"} <= set(painted_words(page))
    page.fill(".search input", "moss")
    expect(page.locator(".hits")).to_contain_text("Nothing matches")
    page.click(".spoil")
    page.click(".search input")
    page.locator(".hits li", has_text="moss").click()
    heading(page).to_have_text("1 The mouth")


def test_spoilers_are_hidden_until_asked_for_and_can_be_hidden_again(show):
    page = show()

    def all_that_shows():
        words = painted_words(page)
        for tab in page.get_by_role("tab").all():
            tab.click()
            words.append(page.inner_text("body"))
        return " ".join(words)

    secrets = ["brass key", "Troll", "Drowned", "victory", "Step by step", "Essential"]
    before = picture(page)
    for is_on in (False, True, False):
        shown = all_that_shows()
        assert [secret for secret in secrets if secret in shown] == secrets * is_on
        assert (picture(page) == before) != is_on
        page.click(".spoil")


def test_each_layer_changes_the_map_and_comes_off_again(show):
    page = show()
    pictures = [picture(page)]
    for chip in page.locator(".layers button:not(.empty)").all():
        chip.click()
        expect(chip).to_have_attribute("aria-pressed", "true")
        pictures.append(picture(page))
        chip.click()
        assert picture(page) == pictures[0]
    assert len(set(pictures)) == 9
    page.click(".is-episodes")
    expect(page.locator(".notice")).to_contain_text("does not fall into episodes")


def test_the_map_follows_the_mouse_and_zooms_on_the_pointer(show):
    page = show()
    x, y = spot(page, "3")
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 60, y - 40, steps=3)
    page.mouse.up()
    assert spot(page, "3") == pytest.approx([x + 60, y - 40], abs=1)
    assert "#" not in page.url
    zoom = page.evaluate("camera.k")
    page.mouse.wheel(0, -120)
    picture(page)
    assert page.evaluate("camera.k") > zoom
    assert spot(page, "3") == pytest.approx([x + 60, y - 40], abs=1)


def test_the_strip_travels_down_a_tall_book(show):
    page = show(html("".join(f"section {n} -> {n + 1}\n" for n in range(1, 60)) + "section 60 win"))
    assert "60" not in painted_words(page)
    page.click(".strip", position={"x": 40, "y": 740})
    assert "60" in painted_words(page)


def test_the_keyboard_alone_moves_the_map_and_reads_the_book(show):
    page = show()
    x, y = spot(page, "1")
    page.focus(".sheet")
    page.keyboard.press("ArrowRight")
    assert spot(page, "1")[0] < x
    for key in ("ArrowLeft", "ArrowUp", "ArrowUp", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    heading(page).to_have_text("1 The mouth")
    page.keyboard.press("2")
    heading(page).to_have_text("3 The gate")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    heading(page).to_have_text("4")
    page.keyboard.press("Escape")
    expect(page.locator(".sheet")).to_be_focused()
    page.keyboard.press("0")
    assert spot(page, "1") == pytest.approx([x, y], abs=1)
    page.get_by_role("tab", name="Overview").press("ArrowLeft")
    expect(page.get_by_text("Is the book sound?")).to_be_visible()


def test_a_phone_taps_pinches_and_has_a_dark_map(show):
    page = show(color_scheme="dark", **PHONE)
    assert page.evaluate("document.body.scrollWidth") == 360
    picture(page)
    assert max(page.evaluate("[...pen.getImageData(1, 1, 1, 1).data]")[:3]) < 50
    page.touchscreen.tap(*spot(page, "2"))
    heading(page).to_have_text("2")
    page.get_by_role("tab", name="Odds").tap()
    expect(page.get_by_text("The typical hero")).to_be_visible()
    zoom, screen = page.evaluate("camera.k"), page.context.new_cdp_session(page)
    for kind, gap in (("touchStart", 30), ("touchMove", 45), ("touchMove", 60)):
        fingers = [{"x": 150 + side * gap, "y": 200, "id": side + 1} for side in (-1, 1)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    picture(page)
    assert page.evaluate("camera.k") == pytest.approx(2 * zoom)


def test_a_finding_lights_its_witness_and_todos_do_not_bury_it(show):
    page = show(html(CAVE.replace("section 5 -> 6", "section 5\n" + '  todo "later"\n' * 200 + "  -> 6")))
    assert "%" not in page.inner_text(".figures") and "not all written down" in page.inner_text("body")
    page.get_by_role("tab", name="Checks").click()
    assert "later" not in page.inner_text("body")
    page.locator(".findings.error li", has_text="99").get_by_role("button").click()
    assert page.locator(".notice .ref").all_inner_texts() == ["1", "7"]
    assert "here" in painted_words(page)


def test_all_heroes_make_a_heat_map(show):
    page = show(html(all_heroes=True))
    page.get_by_role("tab", name="Odds").click()
    expected = [str(round(100 * hero.win)) for hero in dossier(all_heroes=True).chances.heroes]
    assert page.locator(".grid td[title]").all_inner_texts() == expected
    assert len(expected) == 4


def test_a_books_words_are_only_ever_text_and_any_id_has_a_link(show):
    text = f'title "{NASTY}"\nauthor "{NASTY}"\nstart 1\nsection 1 "{NASTY}"\n> {NASTY}\ngain "{NASTY}"\n'
    text += f'fight "{NASTY}"\ntodo "{NASTY}"\n' + "".join(f'-> "{name}" "{NASTY}" if "{NASTY}"\n' for name in IDS)
    page = show(html(text + "".join(f'section "{name}" win "{NASTY}"\n' for name in IDS)), "#1")
    page.click(".spoil")
    assert page.title() == f"Section 1 · {NASTY}"
    assert page.inner_text("h1") == page.inner_text(".card .prose") == NASTY
    page.locator(".card .thing").first.click()
    heading(page).to_have_text(NASTY)
    for name in IDS:
        page.goto(page.url.partition("#")[0] + "#" + quote(name, safe=""))
        heading(page).to_have_text(name)
        expect(page.locator(".card")).to_contain_text("You win")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


PARTS = ["analysis", "route", "safest", "ledger", "check", "ways", "hopes", "without", "prospects", "fates", "chances"]
PARTS += ["endings"]


@pytest.mark.parametrize("parts", [PARTS, PARTS[::2], PARTS[1::2]])
def test_a_missing_part_says_why_and_the_rest_shows(show, parts):
    page = show(report_page(replace(dossier(), **{part: Missing(f"no {part} today") for part in parts})), "#2")
    page.click(".spoil")
    said = page.text_content(".study") + page.text_content(".card")
    page.locator(".card .thing").click()
    expect(page.locator(".card .refs").first).to_have_text("2")
    said += page.inner_text(".card")
    hidden_by_ledger = {"without"} if "ledger" in parts else set()
    assert {part for part in PARTS if f"no {part} today" in said} == set(parts) - hidden_by_ledger
    assert "fight Troll" in painted_words(page)


def test_a_map_that_cannot_be_laid_out_leaves_the_rest(show, monkeypatch):
    def refuse(*_):
        raise LimitError("Graphviz gave up")

    monkeypatch.setattr("gamebook.reporting.page.placing.render", refuse)
    page = show(report_page(dossier()), "#2")
    expect(page.locator(".stage")).to_contain_text("Graphviz gave up")
    for chip in page.locator(".layers button").all():
        chip.click()
    picture(page)
    expect(page.locator(".card")).to_contain_text("Troll")
