import lxml.html
import pytest

import gamebook

SHARP = """title "<script>x</script>"
section 1 gain "<img src=x>"
-> 2 "<script>y</script>" if "<img src=x>"
section 2 win
"""


def chain(size):
    return gamebook.parse("".join(f"section {n} -> {n + 1}\n" for n in range(1, size)) + f"section {size} win")


def table(result):
    return lxml.html.fromstring(result._repr_html_())


def test_a_book_shows_as_its_map():
    shown = gamebook.parse(SHARP)._repr_mimebundle_()
    assert "&lt;script&gt;x" in shown["image/svg+xml"]
    assert "<script" not in shown["image/svg+xml"] + shown["text/html"]


def test_a_big_book_shows_its_start_and_says_so():
    shown = chain(600)._repr_mimebundle_()
    assert "start of 600 sections" in shown["text/html"] and ">599<" not in shown["image/svg+xml"]


def test_a_tangle_says_why_it_is_not_drawn():
    ids = ", ".join(map(str, range(1, 51)))
    tangle = gamebook.parse("".join(f"section {n} -> {ids}\n" for n in range(1, 51)))
    assert "too many links" in tangle._repr_mimebundle_()["text/html"]


@pytest.mark.parametrize("question", [gamebook.analyze, gamebook.route, gamebook.items])
def test_a_result_is_a_table_of_text(question):
    shown = table(question(gamebook.parse(SHARP)))
    assert {element.tag for element in shown.iter()} <= {"table", "tr", "th", "td", "div", "br"}
    assert "<script>" in shown.text_content() or "<img src=x>" in shown.text_content()


def test_a_long_table_says_what_is_left_out():
    assert "and 10 more" in table(gamebook.route(chain(30))).text_content()


def test_exact_odds_stay_fractions():
    shown = table(gamebook.odds(gamebook.load("treasure-trail"), exact=True)).text_content()
    assert shown == "readerbestwin899/1944bounds899/1944, 899/1944"
