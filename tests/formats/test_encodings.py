"""However an editor saved a book, it reads as the clean file does."""

import codecs
import re
import unicodedata
from pathlib import Path

import pytest

from gamebook import Book, GamebookError, load, parse

CLEAN = """title "The Café"
counter gold = 1d6 max 20

section 1 "The market"
  > A naïve crowd.
  may "Buy a rope" if gold >= 3: gold -= 3; gain "silk rope", épée  # cheap
  -> 2 "Cross" if silk_rope
section 2 win
"""


def saved(folder: Path, data: bytes, encoding: str | None = None) -> Book:
    (folder / "a.book").write_bytes(data)
    return load(folder / "a.book", encoding=encoding)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_encodings_and_line_ends(encoding: str, line_end: str, tmp_path: Path) -> None:
    assert saved(tmp_path, CLEAN.replace("\n", line_end).encode(encoding)) == parse(CLEAN)


TYPED = {
    "tabs": CLEAN.replace("  ", "\t").replace("> ", ">\t").replace(" if ", "\tif\t"),
    "curly quotes": re.sub(r'"(.*?)"', r"“\1”", CLEAN),
    "low quotes": re.sub(r'"(.*?)"', r"„\1“", CLEAN),
    "half-curled quotes": re.sub(r'"(.*?)"', r'“\1"', CLEAN),
    "quotes curled at the end": re.sub(r'"(.*?)"', r'"\1”', CLEAN),
    "non-breaking spaces": CLEAN.replace(" ", "\u00a0"),
    "trailing spaces": CLEAN.replace("\n", " \t\n"),
    "no last line end": CLEAN.rstrip(),
    "arrows": CLEAN.replace("->", "→"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "two files joined": CLEAN.replace("section 2", "\ufeffsection 2"),
}


@pytest.mark.parametrize("habit", TYPED)
def test_ways_of_typing(habit: str, tmp_path: Path) -> None:
    assert saved(tmp_path, TYPED[habit].encode()) == parse(CLEAN)


def test_a_word_processor_on_windows(tmp_path: Path) -> None:
    text = TYPED["curly quotes"].replace(" ", "\u00a0").replace("\n", "\r\n")
    assert saved(tmp_path, text.encode("cp1252")) == parse(CLEAN)


@pytest.mark.parametrize(("written", "named"), [("mac-roman", "macintosh"), ("cp850", "CP850"), ("utf-8-sig", "utf8")])
def test_a_named_encoding_is_used_and_is_no_guess(written: str, named: str, tmp_path: Path) -> None:
    book = saved(tmp_path, CLEAN.encode(written), named)
    assert (book, book.notes) == (parse(CLEAN), ())


@pytest.mark.parametrize("encoding", ["ascii", "utf-8", "utf-16"])
def test_ascii_and_unicode_get_no_note(encoding: str, tmp_path: Path) -> None:
    assert saved(tmp_path, CLEAN.encode(encoding, "ignore")).notes == ()


def test_seven_bit_japanese_is_not_taken_for_utf8(tmp_path: Path) -> None:
    text = 'title "暗い洞窟の冒険"\nsection 1 win\n'
    assert saved(tmp_path, text.encode("iso2022_jp")) == parse(text)


@pytest.mark.parametrize("name", ["klingon", "", "hex", "a\0"])
def test_an_unknown_encoding_is_refused(name: str, tmp_path: Path) -> None:
    with pytest.raises(GamebookError, match=r"a\.book: there is no text encoding named '"):
        saved(tmp_path, CLEAN.encode(), name)


@pytest.mark.parametrize(("written", "named"), [("cp1252", "utf-8"), ("utf-16", "cp1252"), ("utf-8", "ascii")])
def test_bytes_that_do_not_fit_the_named_encoding_are_refused(written: str, named: str, tmp_path: Path) -> None:
    with pytest.raises(GamebookError, match=rf"a\.book: this is not {named} text"):
        saved(tmp_path, CLEAN.encode(written), named)


def test_a_named_encoding_holds_for_each_file_of_a_folder(tmp_path: Path) -> None:
    (tmp_path / "a.twee").write_bytes(":: Start\nŘeka".encode("iso8859-2"))
    (tmp_path / "b.twee").touch()
    assert load(tmp_path, encoding="iso8859-2").sections["Start"].text == "Řeka"


def test_curly_quotes_inside_straight_ones_are_text() -> None:
    assert parse('title "The “Swan” inn"\nsection 1').title == "The “Swan” inn"


@pytest.mark.parametrize("label", ["5” nails", "“Run!”", "a ” and a “"])
def test_a_stray_curly_quote_is_text_too(label: str) -> None:
    (choice,) = parse(f'section 1 -> 1 "{label}" if "old key"').sections["1"].choices
    assert choice.label == label


def test_two_half_curled_texts_on_a_line_stay_two() -> None:
    assert parse('section 1 -> 1 "Go” if "old key”') == parse('section 1 -> 1 "Go" if "old key"')


def test_either_apostrophe_spells_one_name() -> None:
    first, second = parse('section 1\ngain "king\'s ring"\ngain “king’s ring”').sections["1"].statements
    assert first == second


@pytest.mark.parametrize(
    ("line", "message"),
    [("\x1b[1mwin", "2:1: there is a terminal's colour code"), ("gain a\x07", "2:7: there is an invisible character")],
)
def test_what_cannot_be_seen_is_named(line: str, message: str) -> None:
    with pytest.raises(GamebookError, match=message):
        parse(f"section 1\n{line}")


def test_an_error_keeps_its_place(tmp_path: Path) -> None:
    with pytest.raises(GamebookError, match=r"a\.book:3:3: "):
        saved(tmp_path, "section 1\r\n\r\n\u00a0\tgian key".encode("utf-16"))


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", bytes(64), codecs.BOM_UTF16_LE + b"s\0e"])
def test_what_is_not_text_is_refused(data: bytes, tmp_path: Path) -> None:
    with pytest.raises(GamebookError, match="not a text file"):
        saved(tmp_path, data)
