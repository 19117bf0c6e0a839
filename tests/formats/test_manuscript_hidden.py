"""Text that a style hides, and text that a reader sees though the markup does not show it plainly."""

from zipfile import ZipFile

import pytest

from gamebook import load, parse
from tests.formats.test_manuscript import links
from tests.formats.test_manuscript_links import CASES


@pytest.mark.parametrize("name", ["hidden-para-style.docx", "struck-para-style.docx", "css-hidden.epub"])
def test_hidden_text_is_left_out_with_a_note(name):
    book = load(CASES / name)
    assert links(book) == {"1": ["2"], "2": [], "3": []}
    assert book.notes[-1] in ("left out hidden text in 1 place", "left out struck-out text in 1 place")


@pytest.mark.parametrize("name", ["cdata.epub", "listnum.docx"])
def test_what_a_reader_sees_is_read(name):
    assert links(load(CASES / name)) == {"1": ["2", "3"], "2": [], "3": []}


def rewritten(tmp_path, name, old, new, **more):
    with ZipFile(CASES / name) as case, ZipFile(tmp_path / name, "w") as copy:
        for member in case.namelist():
            copy.writestr(member, case.read(member).decode().replace(old, new))
        for member, text in more.items():
            copy.writestr(member, text)
    return links(load(tmp_path / name))["1"]


def test_a_style_sheet_of_its_own(tmp_path):
    link = '<link rel="stylesheet" href="sheet"/>'
    assert rewritten(tmp_path, "css-hidden.epub", "<style>.note{display:none}</style>", link) == ["2", "3"]
    sheet = "p.note { display: none }"
    assert rewritten(tmp_path, "css-hidden.epub", "<style>.note{display:none}</style>", link, sheet=sheet) == ["2"]


def test_a_word_style_inherits_and_a_run_overrides(tmp_path):
    based = '<w:basedOn w:val="Old"/></w:style><w:style w:styleId="Old">'
    assert rewritten(tmp_path, "hidden-para-style.docx", '<w:name w:val="Note"/>', based) == ["2"]
    shown = '<w:rPr><w:vanish w:val="0"/></w:rPr>'
    assert rewritten(tmp_path, "hidden-para-style.docx", "<w:rPr></w:rPr>", shown) == ["2", "3"]


@pytest.mark.parametrize(
    ("css", "attribute", "seen"),
    [
        ("", "hidden", False),
        ("", 'style="DISPLAY: None"', False),
        ("h2 ~ .a { visibility: hidden }", "", False),
        (".a { text-decoration: red line-through }", "", False),
        (".a { display: none !important }", 'style="display: block"', False),
        ("p.a { display: block } .a { display: none }", "", True),
        (".a::before { display: none } .a:nonsense { display: none }", "", True),
        ("@media print { .a { display: none } }", "", True),
        ("p, h2 { display: none }", "", True),
    ],
)
def test_the_cascade(css, attribute, seen):
    page = f"<style>{css}</style><h2>1</h2><p>A door. Turn to 2.</p><p class=a {attribute}>Turn to 3.</p>"
    book = parse(f"{page}<h2>2</h2><p>You are dead.</p><h2>3</h2><p>You have won.</p>", format="html")
    assert links(book)["1"] == ["2", "3"][: 1 + seen]
