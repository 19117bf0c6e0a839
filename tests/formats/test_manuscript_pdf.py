import base64
import io
import json
import random
import re
import zlib

import pytest
from click.testing import CliRunner

import gamebook
from benchmarks.printing import Print, drawing, pdf_file, pdf_of
from benchmarks.samples.manuscript import SAMPLES
from gamebook.cli import main
from gamebook.formats.loading import read_stream
from gamebook.formats.manuscript.pdf import pdf_manuscript
from gamebook.formats.source import Source
from gamebook.support import limits

PICTURE = b"BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"


def column(text, left=50, top=100):
    return [Print(row, left, top + 12 * place) for place, row in enumerate(text.split("\n"))]


def prose(name, lines=4):
    return [f"The {name} column goes on, in line {place}," for place in range(lines)]


def lines(data):
    return [line.text for line in pdf_manuscript(Source(data, "a.pdf")).lines if line.text]


def read(data):
    return read_stream(io.BytesIO(data), "a.pdf")


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_columns_are_read_in_turn_however_they_were_drawn(count, seed):
    title = "A title that runs across the whole of the page, over every one of the columns that stand below it"
    texts = [prose(name) for name in ("first", "second", "third")[:count]]
    page = [Print(title, 20, 80)] + [
        own for i, text in enumerate(texts) for own in column("\n".join(text), 20 + 190 * i)
    ]
    random.Random(seed).shuffle(page)
    assert lines(pdf_file([page])) == [title, *[row for text in texts for row in text]]


def test_a_table_is_read_by_rows():
    page = column("First ORC\nSecond ORC\nThird ORC") + column("5\n6\n7", 200) + column("4\n3\n2", 300)
    assert lines(pdf_file([page])) == ["First ORC 5 4", "Second ORC 6 3", "Third ORC 7 2"]


@pytest.mark.parametrize("turn", [b"0 1 -1 0 842 0", b"-1 0 0 -1 595 842", b"0 -1 1 0 -300 595"])
def test_text_on_its_side(turn):
    page = column("\n".join(prose("first"))) + column("\n".join(prose("second")), 300)
    assert lines(pdf_of([turn + b" cm " + b" ".join(map(drawing, page))])) == prose("first") + prose("second")


def test_running_heads_and_page_numbers_are_left_out_of_a_link():
    texts = ["1\nIt is dark. Turn to", "2.\n2\nIt is cold. Turn", "to 3.\n3\nA door. Turn to 4.", "4\nYou have won."]
    pages = [
        [Print(f"The Cave, page {page}", 50, 40), *column(text), Print(str(page + 1), 300, 800)]
        for page, text in enumerate(texts, 1)
    ]
    book = read(pdf_file(pages))
    assert [own.text for own in book.sections.values()][:2] == ["It is dark. Turn to 2.", "It is cold. Turn to 3."]
    assert book.notes[1:] == ("left out 4 running heads, such as “The Cave, page 1”", "left out 4 page numbers")


def test_a_section_to_each_page_keeps_its_numbers():
    texts = ["Dark. Turn to 2.", "Cold. Turn to 3.", "Damp. Turn to 4.", "You have won."]
    book = read(pdf_file([column(f"{page}\n{text}") for page, text in enumerate(texts, 1)]))
    assert [own.text for own in book.sections.values()] == texts


def test_broken_words_are_mended_and_true_hyphens_stay():
    text = "A half-orc asks you to con-\ntinue past the half-\norc and the Anglo-\nSaxon."
    assert " ".join(lines(pdf_file([column(text)]))) == (
        "A half-orc asks you to continue past the half-orc and the Anglo-Saxon."
    )


@pytest.mark.parametrize("type", [{"size": 14}, {"bold": True}])
def test_headings_are_told_by_their_type(type):
    page = [Print("1", 50, 80, **type), *column("The dial shows a figure.\n2\nIt means nothing. Turn to 2.")]
    page += [Print("2", 50, 140, **type), *column("You have won.", top=160)]
    assert read(pdf_file([page])).sections["2"].text == "You have won."


def test_findings_give_the_page(tmp_path):
    path = tmp_path / "a.pdf"
    path.write_bytes(pdf_file([column("1\nDark. Turn to 2.\n2\nIt is cold."), column("So turn to 7.")]))
    assert f"{path}, page 2: error: " in CliRunner().invoke(main, ["check", str(path)]).stdout
    finding = json.loads(CliRunner().invoke(main, ["check", str(path), "--json"]).stdout)["findings"][0]
    assert (finding["line"], finding["page"]) == (0, 2)


def test_a_page_that_is_only_a_picture_is_named():
    text = b" ".join(map(drawing, column("1\nTurn to 2.\n2\nYou have won.")))
    assert read(pdf_of([text, PICTURE])).notes[-1] == "1 page with a picture and no text could not be read: 2"


LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >> /ID [<00> <00>] "
REFUSED = {
    "no text in this PDF: it may be a scan": pdf_of([PICTURE]),
    "locked with a password": pdf_of([PICTURE], LOCK),
    "cut off or damaged": SAMPLES["pdf"](40)[:9000],
    "not a PDF": b"1\nTurn to 2.",
    "page 2 is damaged": pdf_of([PICTURE, PICTURE]).replace(b"6 0 R]", b"0 0 R]"),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_read_says_why(cause):
    with pytest.raises(gamebook.GamebookError, match=cause):
        read(REFUSED[cause])


def test_too_many_pages():
    with pytest.raises(gamebook.LimitError, match="over 5,000 pages"):
        read(pdf_of([b""] * (limits.PDF_PAGES + 1)))


def test_too_many_characters(monkeypatch):
    monkeypatch.setattr(limits, "PDF_LETTERS", 1000)
    with pytest.raises(gamebook.LimitError, match="over 1,000 characters"):
        read(SAMPLES["pdf"](6))


def lzw(data):
    table, word, bits = {bytes([n]): n for n in range(256)}, b"", f"{256:09b}"
    for letter in (data[at : at + 1] for at in range(len(data))):
        if word + letter not in table:
            bits += f"{table[word]:0{(len(table) + 2).bit_length()}b}"
            table[word + letter], word = len(table) + 2, b""
        word += letter
    bits += f"{table[word]:0{(len(table) + 2).bit_length()}b}{257:0{(len(table) + 3).bit_length()}b}"
    return int(bits + "0" * (-len(bits) % 8), 2).to_bytes(-(-len(bits) // 8))


PACKERS = {
    "/FlateDecode": zlib.compress,
    "/LZWDecode": lzw,
    "/RunLengthDecode": lambda data: b"".join(
        bytes([(257 - len(run[0])) % 256]) + run[1] for run in re.finditer(rb"(?s)(.)\1{0,127}", data)
    ),
    "/ASCII85Decode": lambda data: base64.a85encode(data, wrapcol=70) + b"~>",
    "/ASCIIHexDecode": lambda data: data.hex(" ").encode() + b">",
}


@pytest.mark.parametrize("outer", ["", *PACKERS])
@pytest.mark.parametrize("inner", ["/FlateDecode", "/LZWDecode", "/RunLengthDecode"])
def test_a_page_is_measured_through_all_its_filters(monkeypatch, outer, inner):
    content = b"\n".join(map(drawing, column("1\nTurn to 2.\n2\nYou have won."))).ljust(40_000)
    file = pdf_of([PACKERS.get(outer, bytes)(PACKERS[inner](content))], filters=f"{outer} {inner}")
    monkeypatch.setattr(limits, "PDF_PAGE_BYTES", len(content))
    assert list(read(file).sections) == ["1", "2"]
    monkeypatch.setattr(limits, "PDF_PAGE_BYTES", len(content) - 1)
    with pytest.raises(gamebook.LimitError, match="unpacks to over"):
        read(file)


def test_sections_that_head_some_pages_are_not_page_numbers():
    texts = [f"{page}\nRoom {'abcde'[page]}. Turn to {page + 1}.\n{'Drip ' * page}" for page in (1, 2, 3)]
    texts += ["4\nTurn to 5.\n5\nTurn to 6.\n6\nTurn to 7.\n7\nNow turn", "to 8, at once.\n8\nYou have won."]
    assert list(read(pdf_file([column(text) for text in texts])).sections) == list("12345678")


def test_hyperlinks_lead_to_the_number_shown_or_else_to_their_line():
    pages = [column("1\nThe door\nThe stair is 3"), column("2\nDark.\n3\nYou have won.")]
    link = "<< /Subtype /Link /Rect [{} {} 120 {}] /Dest [6 0 R /XYZ 50 752 0] >>"  # both to section 2
    links = f"/Annots [{link.format(50, 728, 738)} {link.format(100, 716, 726)}] /Contents 5"
    book = read(pdf_file(pages).replace(b"/Contents 5", links.encode()))
    assert [choice.target for choice in book.sections["1"].choices] == ["2", "3"]


def test_a_heading_that_is_a_hyperlink_to_itself():
    page = [Print("1", 50, 80, bold=True), *column("Turn to 2.\n2\nYou have won.")]
    link = b"/Annots [<< /Subtype /Link /Rect [50 760 60 770] /Dest [4 0 R /XYZ 50 772 0] >>] /Contents"
    assert list(read(pdf_file([page]).replace(b"/Contents", link)).sections) == ["1", "2"]


def test_headings_with_ornaments():
    book = gamebook.parse("1!\nVai allo 2.\n\n♫2\nLeggete il Capitolo 3\n\n3*!\nFine", format="txt")
    assert [[choice.target for choice in own.choices] for own in book.sections.values()] == [["2"], ["3"], []]


def test_letters_that_run_backwards():
    page = b" ".join(map(drawing, column("\n".join(prose("first"))) + column("\n".join(prose("second")), 300)))
    mirrored = b" -1 0 0 1 595 0 cm " + drawing(Print("x" * 20, 200, 400))
    assert lines(pdf_of([page + mirrored]))[:3] == prose("first", 3)
