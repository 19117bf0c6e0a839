"""Drives the report's page in headless Chromium: links, steps, what is kept, print and `--live`."""

import pypdfium2
import pytest
from playwright.sync_api import expect

import gamebook
from gamebook.reporting.live.notice import notice_page
from gamebook.reporting.live.server import serving
from gamebook.reporting.page.page import report_page
from gamebook.support.errors import GamebookError
from tests.reporting.pages import CAVE, PHONE, dossier, heading, html, spot

WORDY = CAVE.replace("> Water drips on the moss.", "> The troll’s  den.\n" + "  >\n  > Water drips.\n" * 60)
THERE_AND_BACK = "section 1\n-> 2\n-> 3 if key\nsection 2\ngain key\n-> 1\nsection 3 win"


def test_search_and_links_forgive_what_a_reader_types(show):
    page = show(html(WORDY))
    page.click(".spoil")
    for words, found in [("troll's den", "1"), ("Section  3", "3"), ("turn to 5", "5"), ("§7", "7")]:
        page.fill(".search input", words)
        page.keyboard.press("Enter")
        expect(page).to_have_title(f"Section {found} · The Cave")
    for address in ("item=Brass key", "Item=brass+key", "item=BRASS_KEY", "section 2", "section=2"):
        page.evaluate("address => { location.hash = address; followAddress() }", address)
        assert page.title() == ("Section 2" if "2" in address else "brass key") + " · The Cave"
        assert "no such" not in page.inner_text(".card")
    page.keyboard.press("Escape")
    assert page.title() == "The Cave"


def test_a_long_card_scrolls_by_keyboard_and_the_next_begins_at_its_top(show):
    page = show(html(WORDY), "#1")
    page.keyboard.press("End")
    expect(page.locator(".card .choices")).to_be_in_viewport()
    heading(page).to_be_in_viewport()
    page.keyboard.press("2")
    heading(page).to_have_text("3 The gate")
    assert page.evaluate("card.scrollTop") == 0
    page.go_back()
    expect(page.locator(".card .choices")).to_be_in_viewport()


def test_a_tap_does_not_fall_through_to_the_card_that_it_opens(show):
    page = show(**PHONE)
    page.evaluate("() => { window.clicked = []; addEventListener('click', (e) => clicked.push(e.target.className)) }")
    page.evaluate("y => panBy(0, 560 - y)", spot(page, "3")[1])
    page.touchscreen.tap(*spot(page, "3"))
    heading(page).to_have_text("3 The gate")
    assert page.locator(".card").bounding_box()["y"] < 560
    assert page.evaluate("clicked") == ["sheet"]


def test_a_phones_drawer_fills_the_screen_until_the_map_is_wanted(show):
    page = show(**PHONE)
    page.get_by_role("tab", name="Route").tap()
    page.get_by_role("button", name="Show the walkthrough").tap()
    pane = page.locator(".pane:visible")
    low = pane.bounding_box()
    page.tap(".grip")
    assert page.locator(".grip").bounding_box()["y"] == pytest.approx(page.locator("main").bounding_box()["y"], abs=1)
    assert pane.bounding_box()["height"] > 1.6 * low["height"]
    page.locator("[data-layer=shortest]").tap()
    assert pane.bounding_box() == low


def test_a_story_with_long_names_and_no_title_fits_a_phone(show, tmp_path):
    name = "slam_door_shut_and_gone.find_something_to_smash_the_window"
    (tmp_path / "Escape.book").write_text(f'section "{name}"\ngain key\n-> "{name}.2" if key\nsection "{name}.2" win')
    page = show(gamebook.report(gamebook.load(tmp_path / "Escape.book")).html, f"#{name}", **PHONE)
    assert page.title() == f"Section {name} · Escape"
    page.click(".spoil")
    assert page.evaluate("card.scrollWidth") == 360
    for tab in page.get_by_role("tab").all():
        tab.tap()
        assert page.locator(".pane:visible").evaluate("pane => pane.scrollWidth") == 360, tab.inner_text()


def test_a_card_leaves_the_notice_and_follows_the_layers(show):
    page = show(viewport={"width": 1200, "height": 600})
    page.click(".is-doom")
    page.evaluate("visit('#1')")
    expect(page.locator(".card .choices")).to_contain_text("A point of no return")
    card, notice = (page.locator(part).bounding_box() for part in (".card", ".notice"))
    assert card["x"] + card["width"] < notice["x"]
    page.click(".is-doom")
    expect(page.locator(".card .choices")).not_to_contain_text("A point of no return")


def test_a_route_is_stepped_through_even_where_it_passes_a_section_twice(show):
    page = show(html(THERE_AND_BACK), "#1")
    steps = expect(page.locator(".steps"))
    steps.to_be_hidden()
    page.click(".is-shortest")
    expect(page.locator(".previous")).to_be_disabled()
    for place, section in [(2, "2"), (3, "1"), (4, "3")]:
        page.click(".next")
        heading(page).to_have_text(section)
        steps.to_contain_text(f"Shortest win step {place} of 4")
    expect(page.locator(".next")).to_be_disabled()
    for place in (3, 2, 1):
        page.go_back()
        steps.to_contain_text(f"step {place} of 4")
    page.click(".is-shortest")
    page.get_by_role("tab", name="Route").click()
    page.get_by_role("button", name="Show the walkthrough").click()
    page.locator(".walk > li > .ref").nth(2).click()
    steps.to_contain_text("Shortest win step 3 of 4")
    page.keyboard.press("p")
    heading(page).to_have_text("2")


def test_back_and_a_reload_keep_what_was_revealed(show):
    page = show(address="#3")
    lifted = expect(page.locator(".card .lifted"))
    page.locator(".card .reveal").first.click()
    page.keyboard.press("2")
    heading(page).to_have_text("5")
    lifted.to_have_count(0)
    page.go_back()
    lifted.to_have_count(1)
    page.get_by_label("brass key", exact=True).check()
    page.get_by_role("tab", name="Odds").click()
    page.select_option("[data-stat=skill]", "9")
    page.select_option("[data-stat=stamina]", "6")
    page.reload()
    expect(page.locator(".picked")).to_have_attribute("data-stats", "9 6 2")
    lifted.to_have_count(1)
    expect(page.get_by_label("brass key", exact=True)).to_be_checked()
    page.click(".spoil")
    page.click(".spoil")
    lifted.to_have_count(0)


def test_the_theme_and_layers_last_and_one_book_does_not_spoil_another(show, tmp_path):
    page = show()
    for button in (".theme", ".spoil", ".is-deaths", ".is-bottlenecks"):
        page.click(button)
    page.reload()
    assert page.locator(".layers [aria-pressed=true]").all_inner_texts() == ["Shortest win", "Deaths"]
    expect(page.locator(".spoil")).to_be_checked()
    (tmp_path / "book.html").write_text(html(THERE_AND_BACK), "utf-8")
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    expect(page.locator(".spoil")).not_to_be_checked()


def test_the_page_works_where_storage_is_refused(show):
    page = show(address="#3")
    for store in ("localStorage", "sessionStorage"):
        page.add_init_script(f"Object.defineProperty(window, '{store}', {{ get() {{ throw Error('refused') }} }})")
    page.reload()
    page.click(".theme")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    heading(page).to_have_text("3 The gate")


@pytest.mark.parametrize("device", [{"color_scheme": "dark"}, PHONE])
def test_print_gives_every_tab_and_the_whole_walkthrough(show, device):
    book = "".join(f'section {n}\n-> {n + 1} "Open door {n}."\n' for n in range(1, 60)) + "section 60 win"
    page = show(html(book), "#2", **device)
    opened = page.locator("details[open]").count()
    with pypdfium2.PdfDocument(page.pdf()) as paper:
        words = " ".join(sheet.get_textpage().get_text_range() for sheet in paper)
        assert paper[0].render(scale=0.2).to_numpy().mean() > 220
    assert [n for n in range(1, 60) if words.count(f"Open door {n}.") < 2] == []  # the shortest, and the safest
    assert all(title in words for title in page.locator(".pane h2").all_text_contents())
    assert page.locator("details[open]").count() == opened


def live(title="The Cave"):
    return report_page(dossier(), live=True).replace("The Cave", title)


def test_a_live_page_says_it_is_out_of_date_and_comes_back_as_it_was(show):
    with serving(live()) as server:
        page = show(address="#3", served=server.url, viewport={"width": 1440, "height": 500})
        page.locator(".card .reveal").first.click()
        page.get_by_role("tab", name="Route").click()
        page.get_by_role("button", name="Show the safest way").click()
        page.locator(".pane .lifted summary").first.click()
        page.keyboard.press("+")
        look = "[camera.x, camera.y, camera.k, find('.pane:not([hidden])').scrollTop = 40, card.scrollTop = 30]"
        view = page.evaluate(look)
        server.is_building = True
        expect(page.locator(".stale")).to_contain_text("Out of date")
        server.show(notice_page("cave.book", GamebookError("a slip").problems))
        expect(page.locator("pre")).to_contain_text("a slip")
        server.show(live("The Cavern"))
        expect(page).to_have_title("Section 3 · The Cavern")
        expect(page.locator(".stale")).to_be_hidden()
        expect(page.locator(".pane .lifted .walk")).to_be_visible()
        expect(page.locator(".card .lifted")).to_have_count(1)
        assert page.evaluate(look.replace(" = 40", "").replace(" = 30", "")) == pytest.approx(view)
        page.close()


@pytest.mark.parametrize("first", [live, lambda: notice_page("cave.book")])
def test_a_live_page_misses_no_save_that_comes_before_it_first_asks(browser, first):
    with serving(first()) as server, browser.new_page() as page:

        def save_meanwhile(route):
            if route.request.method == "HEAD":
                server.show(live("The Cavern"))
            route.continue_()

        page.route(server.url, save_meanwhile)
        page.goto(server.url, wait_until="commit")
        expect(page).to_have_title("The Cavern", timeout=15_000)
        page.route(server.url, lambda route: route.abort())
        expect(page.locator(".stale")).to_contain_text("has stopped")
