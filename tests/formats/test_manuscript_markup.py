"""What Word, LibreOffice and pandoc put in a file besides its running text."""

import io

import pytest

from benchmarks.samples.manuscript import epub_file, word_file
from gamebook import GamebookError
from gamebook.formats.loading import read_stream
from tests.formats.test_manuscript import links, rules, todos
from tests.formats.test_manuscript_files import field, run


def opened(extension, data):
    return read_stream(io.BytesIO(data.encode() if isinstance(data, str) else data), f"book.{extension}")


def p(*runs, settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr>{''.join(x if x.startswith('<') else run(x) for x in runs)}</w:p>"


def word(first, **parts):
    return opened("docx", word_file(p("1") + first + p("2") + p("You win.") + p("3") + p("You die."), **parts))


def web(first, last=""):
    return opened("html", f"<h2>1</h2>{first}<h2>2</h2><p>You win.</p><h2>3</h2><p>You die.</p>{last}")


def styled(look, text):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r>"


def row(*cells, settings=""):
    return f"<w:tbl><w:tr><w:trPr>{settings}</w:trPr>{''.join(f'<w:tc>{c}</w:tc>' for c in cells)}</w:tr></w:tbl>"


MAP = {"1": ["2"], "2": [], "3": []}
NOTE = "Cheats turn to 3."


@pytest.mark.parametrize(
    "make",
    [
        lambda: word(
            p("Turn to 2", '<w:r><w:footnoteReference w:id="4"/></w:r>'),
            footnotes=f'<w:footnote w:id="4">{p(NOTE)}</w:footnote>',
        ),
        lambda: word(
            p("Turn to 2", '<w:r><w:endnoteReference w:id="4"/></w:r>'),
            endnotes=f'<w:endnote w:id="4">{p(NOTE)}</w:endnote>',
        ),
        lambda: word(p("Turn to 2. ", styled("<w:strike/>", NOTE))),
        lambda: word(
            p("Turn to 2. ", styled('<w:rStyle w:val="Cut"/>', NOTE)),
            styles='<w:style w:styleId="Cut"><w:rPr><w:strike/></w:rPr></w:style>',
        ),
        lambda: web(
            '<p>Turn to 2<a class="sdfootnoteanc" href="#n"><sup>1</sup></a>.</p>',
            f'<p class="sdfootnote"><a name="n">1</a>{NOTE}</p>',
        ),
        lambda: web(
            '<p>Turn to 2<a role="doc-noteref" href="#n">1</a>.</p>',
            f'<section class="footnotes"><ol><li id="n"><p>{NOTE}</p></li></ol></section>',
        ),
        lambda: web(f'<p>Turn to 2.</p><aside epub:type="footnote">{NOTE}</aside>'),
        lambda: web(f"<p>Turn to 2. <del>{NOTE}</del></p>"),
        lambda: opened("md", f"# 1\nTurn to 2[^a].\n\n# 2\nYou win.\n\n# 3\nYou die.\n\n[^a]: {NOTE}"),
        lambda: opened("md", f"# 1\nTurn to 2. ~~{NOTE}~~\n\n# 2\nYou win.\n\n# 3\nYou die."),
    ],
)
def test_footnotes_and_struck_text_are_left_out_and_quoted(make):
    book = make()
    assert links(book) == MAP
    assert [NOTE in note for note in todos(book.sections["1"])] == [True]


@pytest.mark.parametrize(
    "first",
    [
        p("Turn to ", f"<w:r><w:pict><w:txbxContent>{p('A map')}</w:txbxContent></w:pict></w:r>", "2."),
        p("Turn to 2", styled('<w:vertAlign w:val="superscript"/>', "7")),
        p("North ", '<w:r><w:sym w:font="Wingdings" w:char="F0E0"/></w:r>', " 2"),
        p("Turn to 2.") + row(p("Turn to 3."), settings="<w:del/>"),
        row(row(p("Turn to 2.")) + p()),
        p("Turn ", settings="<w:rPr><w:del/></w:rPr>") + p("to 2."),
        p("Turn to ", field("IF", "2").replace("</w:instrText></w:r>", "</w:instrText></w:r>" + field("REF a", "9"))),
        p("Turn to 2. ", f'<w:hyperlink xmlns:r="r" r:id="x" w:anchor="top">{run("Shop")}</w:hyperlink>'),
    ],
    ids=["text box", "superscript", "arrow", "deleted row", "inner table", "joined", "inner field", "web link"],
)
def test_word_markup(first):
    assert links(word(first)) == MAP


def test_word_numbers_through_a_list_style_and_past_a_deleted_heading():
    style = '<w:pStyle w:val="{}"/>'.format
    styles = "".join(
        f'<w:style w:styleId="{name}"><w:pPr><w:numPr><w:numId w:val="{number}"/></w:numPr></w:pPr></w:style>'
        for name, number in (("Part", 1), ("Entry", 1), ("List", 2))
    )
    numbering = (
        '<w:abstractNum w:abstractNumId="1"><w:numStyleLink w:val="List"/></w:abstractNum>'
        '<w:abstractNum w:abstractNumId="2"><w:lvl w:ilvl="0"><w:numFmt w:val="upperRoman"/></w:lvl><w:lvl w:ilvl="1">'
        f'<w:start w:val="1"/><w:lvlRestart w:val="0"/>{style("Entry")}<w:lvlText w:val="%2"/></w:lvl></w:abstractNum>'
    ) + "".join(f'<w:num w:numId="{n}"><w:abstractNumId w:val="{n}"/></w:num>' for n in (1, 2))
    entry, cut = p(settings=style("Entry")), p(settings=style("Entry") + "<w:rPr><w:del/></w:rPr>")
    body = entry + p("Turn to 2.") + cut + p(settings=style("Part")) + entry + p("You win.")
    assert links(opened("docx", word_file(body, styles=styles, numbering=numbering))) == {"1": ["2"], "2": []}


def test_word_text_in_an_embedded_file_is_refused():
    with pytest.raises(GamebookError, match="embedded"):
        word("<w:altChunk/>")


@pytest.mark.parametrize(
    "first",
    [
        '<div class="pagebreak"><p>Turn to 2.</p></div>',
        '<p class="no-toc">Turn to 2<sup>7</sup></p>',
        '<p>Turn to <span epub:type="pagebreak">9</span>2.</p>',
    ],
)
def test_web_markup(first):
    assert links(web(first)) == MAP


def test_a_table_with_a_paragraph_in_each_cell():
    rows = (("", "SKILL", "STAMINA"), ("Hag", 6, 7))
    table = "".join("<tr>\n" + "".join(f"<td>\n<p>{cell}</p>\n</td>\n" for cell in cells) + "</tr>" for cells in rows)
    book = web(f"<table>{table}</table><p>Turn to 2.</p>")
    assert (links(book), rules(book.sections["1"])[0].foes[0].name) == (MAP, "Hag")


def test_a_heading_run_on_to_its_number():
    book = opened("html", "<h1>1Gate</h1><p>Turn to 2.</p><h1>2Hall</h1><p>You win.</p>")
    assert [(section.id, section.title) for section in book.sections.values()] == [("1", "Gate"), ("2", "Hall")]


def test_epub_notes_and_contents_in_other_files():
    pages = {
        "a.xhtml": b'<h1>1</h1><p>Turn to 2<a epub:type="noteref" href="z.xhtml#n">1</a>.</p>',
        "b.xhtml": b'<h1>2</h1><p>You win.</p><p><a href="z.xhtml#list">Contents</a></p>',
        "z.xhtml": b'<nav epub:type="toc" id="list"/><aside epub:type="endnote" id="n">Or turn to 1.</aside>',
    }
    book = opened("epub", epub_file(pages))
    assert links(book) == {"1": ["2"], "2": []}
    assert "Or turn to 1" in todos(book.sections["1"])[0]
