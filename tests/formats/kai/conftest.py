"""A tiny invented book in Project Aon's XML, with mechanics and objects of our own."""

import pytest

import gamebook

OBJECTS = """<objects>
<weapon id="axe"><name>Axe</name></weapon>
<weapon id="mace"><name>Mace</name></weapon>
<weapon id="spear"><name>Spear</name></weapon>
<weapon id="bow"><name>Bow</name></weapon>
<special id="pearl"><name>Pearl of Tides</name></special>
<special id="quiver"><name>Quiver</name></special>
<special id="cap"><name>Cap</name><effect class="endurance" increment="2"/></special>
<special id="buckler"><name>Buckler</name><effect class="combatSkill" increment="2"/></special>
<object id="backpack"><name>Backpack</name></object>
<object id="arrow"><name>Arrow</name></object>
<object id="meal"><name>Meal</name></object>
<object id="net"><name>Net</name></object>
<object id="tonic"><name>Tonic</name><usage class="endurance" increment="4"/></object>
<object id="salve"><name>Salve</name><description>Rub it in after combat.</description>
  <usage class="endurance" increment="4"/></object>
<object id="brew"><name>Brew</name><usage class="combatSkill" increment="2"/></object>
</objects>"""


def page(id, body):
    return f'\n<section id="{id}"><meta><title></title></meta><data>{body}</data></section>'


@pytest.fixture
def write(tmp_path):
    """Writes the three files. `pages` has each section's text and rules. 8 is a death, and 9 the win."""

    def written(pages, equipment="", number=4, picks=""):
        pages = {**pages, 8: ("<deadend>Gulls.</deadend>", ""), 9: ("<p>Home.</p>", "")}
        scores = "<p>Add 10 to the number for COMBAT SKILL.</p><p>Add 20 to this number for ENDURANCE.</p>"
        text = page("gamerulz", scores) + page("numbered", "".join(page(f"sect{n}", p[0]) for n, p in pages.items()))
        rules = "".join(f'\n<section id="sect{n}">{own}</section>' for n, (_, own) in pages.items())
        front = f'<section id="equipmnt" pickMaximum="{picks}">{equipment}</section>'
        files = {
            "salt.xml": f"<gamebook><meta><title>Salt</title></meta>{text}</gamebook>",
            "mechanics.xml": f'<mechanics book="{number}"><sections>{front}{rules}</sections></mechanics>',
            "objects.xml": OBJECTS,
        }
        for name, content in files.items():
            (tmp_path / name).write_text(content, encoding="utf-8")
        return [tmp_path / name for name in files]

    return written


@pytest.fixture
def load(write):
    def loaded(*args, **options):
        text, mechanics, _ = write(*args, **options)
        return gamebook.load(text, overlays=[mechanics])

    return loaded
