"""Every command takes any supported file: how the format and the encoding are told, and what the user is told."""

import io
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import gamebook
from gamebook.formats.archive import open_zip
from gamebook.formats.builder import BookBuilder
from gamebook.formats.markup import parse_xml
from gamebook.formats.recognising import format_of
from gamebook.formats.source import Source
from gamebook.support.datafiles import bundled_books
from gamebook.support.files import check_output

TWEE = ':: Start\n(if: (weekday:) is "Monday")[[[Cave]]]\n[[Home]]\n\n:: Cave\nDark.\n\n:: Home\nWarm.\n'
TEXTS = {
    "book": 'section 1 "Gate"\n  > Turn to 2, past the <graphml> sign.\n  -> 2\nsection 2 win\n',
    "txt": "Section 1\nIf you dare: turn to 2.\n\nSection 2\nYou are home.\n",
    "md": "### 1 {#1}\nGo to [2](#2).\n\n### 2 {#2}\nHome.\n",
    "twee": TWEE,
    "twine": '<html><body><tw-storydata name="a"></tw-storydata></body></html>',
    "html": "<!DOCTYPE html><h2>1</h2><p>Turn to 2.</p>",
    "aon": '<?xml version="1.0"?>\n<gamebook version="0.13"></gamebook>',
    "graphml": '<?xml version="1.0"?>\n<graphml><graph/></graphml>',
    "dot": "// a map\ndigraph cave {\n1 -> 2\n}\n",
    "csv": "from\tto\n1\t2\n2\t\n3\t\n",
    "gamebook": "* 1 start\nGo to [[end]].\n* end\nHome.\n",
    "json": '{"format": "gamebook"}',
}


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return data.getvalue()


@pytest.mark.parametrize("format", TEXTS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_content_tells_the_format(format, encoding):
    for name in ("<stdin>", "a.TXT", "a.backup"):
        assert format_of(Source(TEXTS[format].replace("\n", "\r\n").encode(encoding), name)).name == format


@pytest.mark.parametrize(
    ("name", "content", "format"),
    [
        ("a.HTML", "twine", "twine"),
        ("a.htm", "html", "html"),
        ("a.Xml", "aon", "aon"),
        ("a.xml", "graphml", "graphml"),
        ("a.BOOK", "txt", "book"),
        ("a.md", "txt", "md"),
        ("a.TSV", "txt", "csv"),
    ],
)
def test_the_extension_tells_it_first(name, content, format):
    assert format_of(Source(TEXTS[content].encode(), name)).name == format


def test_a_named_format_has_the_last_word():
    assert format_of(Source(TWEE.encode(), "a.twee"), "Markdown").name == "md"
    with pytest.raises(gamebook.GamebookError, match="did you mean twee"):
        gamebook.parse(TWEE, format="twe")
    assert gamebook.parse(TWEE, format=None) == gamebook.parse(TWEE, format="twee")


FOREIGN = {
    "a.pdf": (b"%PDF-1.7\n", "cut off or damaged\n  save or download"),
    "a.docx": (b"\xd0\xcf\x11\xe0\xa1\xb1", "save it as .docx or .csv"),
    "a.doc": (b"{\\rtf1 1 Turn to 2", "cut off or damaged"),
    "a.odt": (zipped({"mimetype": "application/vnd.oasis.opendocument.text"}), "not an OpenDocument text"),
    "a.xlsx": (zipped({"xl/workbook.xml": ""}), "workbook\n  save the sheet of links as .csv"),
    "a.jpg": (b"\xff\xd8\xff\xe0", "a picture"),
    "a.zip": (zipped({"a.book": ""}), "unpack it"),
    "a.xml": (b"<rss/>", "neither Project Aon XML nor GraphML"),
    "a.dat": (b"Dear reader,", "cannot tell what format this is in\n  name it with --format"),
    "a.epub": (b" \n", "the file is empty"),
}


@pytest.mark.parametrize("name", FOREIGN)
def test_what_is_not_read_gets_advice(run, name):
    data, advice = FOREIGN[name]
    Path(name).write_bytes(data)
    result = run("analyze", name)
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith(f"{name}: ")
    assert advice in result.stderr


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", "Où est l’épée ? «Não», disse él: ¿qué pasó? Größe — 5½ m², ¡sí! ÉTÉ"),
        ("cp1251", "Вы стоите у ворот старого замка. Если у вас есть ключ, откройте дверь и войдите во двор."),
        ("cp1250", "Stoisz przed bramą. Jeśli masz złoty klucz, możesz wejść do środka i wziąć księgę, która leżała."),
        ("cp1253", "Στέκεσαι μπροστά στην πύλη του παλιού κάστρου. Αν έχεις το κλειδί, άνοιξε την πόρτα και μπες."),
    ],
)
def test_an_old_encoding_is_guessed_and_said_to_be(tmp_path, encoding, words):
    (path := tmp_path / "a.book").write_bytes(f"section 1\n> {words}\nwin".encode(encoding))
    book = gamebook.load(path)
    assert book.sections["1"].text == words
    assert f"read as Windows-{encoding[2:]}, a guess" in book.notes[0] and "--encoding" in book.notes[0]


def test_a_member_of_an_archive_is_decoded_as_a_file_is():
    member = "<a>Вы стоите у ворот старого замка. Откройте дверь и войдите во двор.</a>".encode("cp1251")
    guessed, named = Source(b"PK", "a.epub"), Source(b"PK", "a.epub", encoding="cp1251")
    assert parse_xml(guessed, member).text == parse_xml(named, member).text
    assert ("Windows-1251" in guessed.notes[0], named.notes) == (True, ())


def test_bombs_are_refused():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    with pytest.raises(gamebook.LimitError, match="entities expand"):
        parse_xml(Source(f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><a>&e10;</a>'.encode(), "a.xml"))
    data = bytearray(zipped({"a": "a"}))
    size = data.index(b"PK\1\2") + 24
    data[size : size + 4] = (10**9).to_bytes(4, "little")
    with pytest.raises(gamebook.LimitError, match="unpacks to over"):
        open_zip(Source(bytes(data), "a.docx"))
    with pytest.raises(gamebook.GamebookError, match="cut off"):
        open_zip(Source(zipped({"a": "a"})[:-30], "a.docx"))


def test_an_external_entity_is_not_followed(tmp_path):
    (other := tmp_path / "other").write_text("outside")
    root = parse_xml(Source(f'<!DOCTYPE a [<!ENTITY e SYSTEM "{other.as_uri()}">]><a>&e;</a>'.encode(), "a.xml"))
    assert "".join(root.itertext()) == "&e;"


def test_notes_go_to_standard_error(run):
    result = run("convert", "-", "--to", "book", "--json", book=TWEE)
    assert result.json["notes"][0].startswith("read as Twee")
    assert result.stderr.startswith(f"<stdin>: {result.json['notes'][0]}\n")


def test_link_phrases(run):
    text = "1\nGa naar 2, of blader tot 3.\n\n2\nThuis.\n\n3\nWeg.\n"
    result = run("analyze", "-", "--json", "--link-phrase", "ga naar", "--link-phrase", "blader tot", book=text)
    assert result.json["links"] == 2
    assert run("analyze", "-", "--link-phrase", " ", book=text).exit_code == 2


ABOUT_PLAYS = ["analyze", "route", "route --safest", "items", "check", "odds", "simulate --plays 9"]
ABOUT_PLAYS += [f"draw {overlay}" for overlay in ("--route", "--doomed", "--states", "--heat odds", "--heat visits")]


@pytest.mark.parametrize("command", ABOUT_PLAYS)
def test_answers_about_plays_carry_the_unknown_before_and_after_convert(run, command):
    Path("a.twee").write_text(TWEE)
    for name in ("a.twee", "a.book", "a.json"):
        run("convert", "a.twee", "-o", name)
        result = run(*command.split(), name, "--win", "Cave", "--json")
        assert any("unknown condition" in caveat["why"] for caveat in result.json["caveats"]), name
        assert "--win" not in result.stderr


def test_a_book_with_no_win_says_how_to_name_one(run):
    for book in (TWEE, run("convert", "-", "--to", "book", book=TWEE).stdout):
        assert "name one with --win ID (it ends at Cave and Home)" in run("odds", "-", book=book).stderr
        assert "--win" not in run("endings", "-", book=book).stderr
    assert run("odds", "-", book="section 1 end").stderr == ""


@pytest.fixture
def folder(run):
    Path("story").mkdir()
    Path("story/a.twee").write_text(":: Start\n[[Cave]]\n")
    Path("story/b.TW").write_text("\n:: Cave\n[[Nowhere]]\n")
    Path("story/notes.json").write_text("mine")


def test_findings_name_the_file_in_a_folder(run, folder):
    assert run("check", "story").stdout.startswith(f"{Path('story/b.TW')}:3: error")
    assert run("check", "story", "--json").json["findings"][0]["file"] == str(Path("story/b.TW"))


def test_where_there_are_no_lines_the_section_is_named(run):
    def as_json(book):
        return run("convert", "-", "--to", "json", book=book).stdout

    assert run("check", "-", book=as_json("section 1 -> 2")).stdout.startswith("<stdin>: error: 1")
    faulty = as_json("counter n = 0\nsection 1 -> 7\nsection 7\nn = 1 / n\n-> 8 if n > 0\nsection 8 win")
    assert run("route", "-", book=faulty).stderr.startswith("<stdin>: in section 7: ")


def test_twins_in_a_draft_are_told_by_the_users_lines():
    draft = BookBuilder(file="a.txt")
    draft.section("1", line=10)
    draft.section("1", line=20)
    with pytest.raises(gamebook.GamebookError, match=r"a\.txt:20: there is already a section 1, on line 10"):
        draft.build()


@pytest.mark.parametrize("name", ["story/a.twee", "story/../story/b.TW", "story/notes.json"])
def test_nothing_in_a_folder_is_overwritten(run, folder, name):
    before = Path(name).read_text()
    assert run("convert", "story", "-o", name, "--to", "book").exit_code == 2
    assert Path(name).read_text() == before
    assert run("convert", "story", "-o", "story/new.book").exit_code == 0


def test_a_bundled_book_is_not_overwritten():
    with pytest.raises(gamebook.GamebookError, match="the book being read"):
        check_output(bundled_books()["three-seals"], gamebook.load("three-seals").files, [".book"])


def test_the_file_on_standard_input_is_not_overwritten(tmp_path):
    (path := tmp_path / "a.book").write_text("section 1 win # mine")
    with path.open() as stream:
        command = [sys.executable, "-m", "gamebook", "convert", "-", "-o", os.fspath(path)]
        assert subprocess.run(command, stdin=stream, capture_output=True).returncode == 2
    assert path.read_text() == "section 1 win # mine"


def test_a_reader_that_runs_out_of_stack_is_refused(monkeypatch):
    def read(source):
        return read(source)

    monkeypatch.setattr("gamebook.formats.ink.read", read)
    with pytest.raises(gamebook.LimitError, match="<text>: this is nested too deep to read"):
        gamebook.parse("Dark.", format="ink")
