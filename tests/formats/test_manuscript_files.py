"""The five kinds of file that a manuscript comes in."""

import pytest

from benchmarks.samples.manuscript import SAMPLES, as_html, as_text, epub_file, story, word_file
from gamebook import GamebookError, load
from tests.formats.test_manuscript import links, todos


@pytest.fixture
def opened(tmp_path):
    def save_and_load(extension, data):
        path = tmp_path / f"book.{extension}"
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return load(path)

    return save_and_load


@pytest.mark.parametrize("extension", SAMPLES)
def test_one_book_in_every_kind_of_file(opened, extension):
    book = opened(extension, SAMPLES[extension](12))
    assert book == opened("txt", SAMPLES["txt"](12))
    assert (len(book.sections), links(book)["4"], book.sections["12"].ending.outcome) == (12, ["5", "11"], "win")


@pytest.mark.parametrize(("extension", "write"), [("txt", as_text), ("md", as_text), ("html", as_html)])
@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r"), ("utf-16-be", "\n")]
)
def test_encodings_and_line_ends(opened, extension, write, encoding, line_end):
    text = write(story(6) | {1: ["Un café, déjà. Rendez-vous à la section\u00a02."]}).decode()
    book = opened(extension, text.replace("\n", line_end).encode(encoding))
    assert book == opened(extension, text)
    assert links(book)["1"] == ["2"]


@pytest.mark.parametrize("case", [str.upper, str.lower])
def test_letter_case(opened, case):
    def meaning(text):
        sections = opened("txt", text).sections.values()
        return [
            ([type(p) for p in x.statements], [(c.target, repr(c.condition).lower()) for c in x.choices])
            for x in sections
        ]

    text = SAMPLES["txt"](12).decode()
    assert meaning(case(text)) == meaning(text)


MAGEBOOK = """# The Well
author: Ada

### Rules {#rules}
Begin at [1].

### 1
See the [rules](#rules). Climb [down](#cellar), wait [2], or [ring
the bell](#3). ![A map](map.png) [a note] <!-- turn to 9 -->

### The cellar {#cellar}
![][flag-death]
Dark.

### 2.
[group]:<> ("Night")
Vai al [](#3), o al [1](#cellar).

### 3 {#3}
![][flag-final]
Dawn.
"""


def test_magebook(opened):
    book = opened("md", MAGEBOOK)
    assert (book.title, book.author, book.start) == ("The Well", "Ada", "1")
    assert links(book) == {"1": ["cellar", "2", "3"], "cellar": [], "2": ["3", "cellar"], "3": []}
    assert [book.sections[id].ending.outcome for id in ("cellar", "3")] == ["death", "end"]
    assert (book.sections["cellar"].title, book.sections["3"].line) == ("The cellar", 19)


def test_a_lost_magebook_heading(opened):
    book = opened("md", "### 1\nTry [2] or [3].\n\nA hall. On to [3].\n\n### 3\nYou win.")
    assert "2, which has no heading" in todos(book.sections["1"])[0]


def test_markdown_with_titles_and_back_matter(opened):
    text = "## 1. Gate\n[Knock](#2-hall) or turn to **9**.\n\n## 2. Hall\nYou win.\n\n## Hints\nCheats turn to 1.\n"
    book = opened("md", text)
    assert links(book) == {"1": ["2", "9"], "2": []}
    assert book.sections["2"].title == "Hall"
    assert any("Hints" in note for note in book.notes)


def test_html(opened):
    book = opened(
        "html",
        """<title>Moor</title><script>// turn to 7</script><p><a href="#a">1</a></p><p><a href="#b">2</a></p>
        <h2 id="a">1</h2><p>Turn to <span class="pagenum">8</span><a href="#b">3</a> or
        <a href="#last">sleep</a>. <a href="https://example.org/#b">Shop</a></p>
        <a name="b"></a><h2>2</h2><table><tr><td></td><td>SKILL</td><td>STAMINA</td></tr>
        <tr><td>Hag</td><td>6</td><td>7</td></tr></table><p>Turn to 3.</p>
        <div id="3">Fog. Turn to 4.</div><h2>4</h2><p>You are dead.</p><h2 id="last">Epilogue</h2><p>You win.</p>""",
    )
    assert links(book) == {"1": ["2", "Epilogue"], "2": ["3"], "3": ["4"], "4": [], "Epilogue": []}
    assert "the text says 3, but its hyperlink leads to 2" in todos(book.sections["1"])[0]
    assert (book.sections["2"].statements[0].foes[0].name, book.sections["2"].line) == ("Hag", 4)


def test_sections_as_the_items_of_a_list(opened):
    assert links(opened("html", "<ol><li><p>Turn to 2.</p></li><li><p>You win.</p></li></ol>")) == {"1": ["2"], "2": []}


def test_epub_links_between_pages(opened):
    pages = {
        "z.xhtml": b'<html><head><title/></head><body><h1>1</h1><p><a href="a.xhtml">Go in</a></p></body></html>',
        "a.xhtml": b'<html><body><h1><a id="x"/>2</h1><p><a href="z.xhtml">Leave</a></p></body></html>',
    }
    book = opened("epub", epub_file(pages))
    assert links(book) == {"1": ["2"], "2": ["1"]}
    assert book.sections["1"].choices[0].label == "Go in"


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def field(code, result=""):
    begin, middle, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end"))
    return f"{begin}<w:r><w:instrText>{code}</w:instrText></w:r>{middle}{run(result)}{end}"


def test_word_numbering_and_cross_references(opened):
    heading = '<w:p><w:pPr><w:pStyle w:val="Mine"/></w:pPr><w:bookmarkStart w:name="_Ref{}"/></w:p>'.format
    stale = field(r" REF _Ref2 \r \h ", "7")
    body = (
        f"{heading(1)}<w:p>{run('Turn to ')}{stale}{run('. ')}"
        f'<w:hyperlink w:anchor="_Ref3">{run("Hide")}</w:hyperlink></w:p>'
        f"{heading(2)}<w:p><w:del>{run('Turn to 1.')}</w:del><w:ins>{run('Onward: ')}</w:ins>"
        f'<w:fldSimple w:instr="REF _Ref3">{run("3")}</w:fldSimple></w:p>{heading(3)}<w:p>{run("You win.")}</w:p>'
    )
    styles = (
        '<w:style w:styleId="Mine"><w:basedOn w:val="H"/></w:style><w:style w:styleId="H"><w:pPr>'
        '<w:numPr><w:numId w:val="5"/></w:numPr><w:outlineLvl w:val="0"/></w:pPr></w:style>'
    )
    numbering = (
        '<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="decimal"/>'
        '<w:lvlText w:val="%1."/></w:lvl></w:abstractNum><w:num w:numId="5"><w:abstractNumId w:val="0"/></w:num>'
    )
    book = opened("docx", word_file(body, styles=styles, numbering=numbering))
    assert links(book) == {"1": ["2", "3"], "2": ["3"], "3": []}
    assert "the text says 7" in todos(book.sections["1"])[0]


def test_word_autonum_fields(opened):
    body = "".join(f"<w:p>{field('AUTONUM')}{run(text)}</w:p>" for text in ("Turn to 2.", "You win."))
    assert links(opened("docx", word_file(body))) == {"1": ["2"], "2": []}


@pytest.mark.parametrize(
    ("extension", "data", "cause"),
    [
        ("md", b"", "empty"),
        ("txt", b"Dear Ada,\nthe weather is fine.", "no numbered sections"),
        ("docx", SAMPLES["docx"](9)[:200], "cut off"),
        ("docx", word_file(""), "no text"),
        ("epub", SAMPLES["epub"](9)[:900], "cut off"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value,
)
def test_bad_files(opened, extension, data, cause):
    with pytest.raises(GamebookError, match=cause):
        opened(extension, data)
