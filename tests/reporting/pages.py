"""A small book, its page, and ways to look at a page in the browser."""

from functools import cache

from playwright.sync_api import expect

import gamebook
from gamebook.api.compiling import compile_book
from gamebook.reporting.data import gather
from gamebook.reporting.page.page import report_page

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
CAVE = """title "The Cave"
rules fighting-fantasy
counter skill = 1d2 + 7
counter stamina = 1d2 + 5
counter luck = 2
section 1 "The mouth"
  > Water drips on the moss.
  -> 2 "Go left"
  -> 3 "Go right"
  -> 7
section 2
  fight "Troll" skill 8 stamina 4
  gain brass_key
  -> 3
section 3 "The gate"
  -> 4 if brass_key
  -> 5
section 4 win
section 5 -> 6
section 6 death "Drowned"
section 7 -> 8, 9, 99
section 8 -> 7, 9
section 9 -> 7, 8, 3
"""


@cache
def dossier(text=CAVE, all_heroes=False):
    return gather(compile_book(gamebook.parse(text)), all_heroes)


@cache
def html(text=CAVE, all_heroes=False):
    return report_page(dossier(text, all_heroes))


def spot(page, section):
    """Where a section is on the screen."""
    return page.evaluate(
        """id => { const [box, map] = [boxOf.get(id), sheet.getBoundingClientRect()];
        return [map.x + (box.x - camera.x) * camera.k, map.y + (box.y - camera.y) * camera.k] }""",
        section,
    )


def picture(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.evaluate("sheet.toDataURL()")


def painted_words(page):
    return page.evaluate(
        """() => { const all = []; pen.fillText = words => all.push(words); paint(); delete pen.fillText;
        paint(); return all }"""
    )


def heading(page):
    return expect(page.locator(".card h2"))
