"""A short, seeded run of the fuzzer in tests/fuzz/, and each input that it has broken the product with."""

import json

import pytest

import gamebook
from tests.fuzz import cases, promises


@pytest.mark.parametrize("kind", cases.KINDS)
def test_any_file_gives_a_book_or_an_error(kind):
    count = 12 if kind == "dot" else 50  # each DOT file takes a process
    books = [promises.read(kind, cases.file(kind, number)) for number in range(count)]
    assert any(books)


@pytest.mark.parametrize("path", sorted(cases.SEEDS.iterdir()), ids=lambda path: path.name)
def test_every_seed_is_sound(path):
    assert promises.read(path.suffix[1:], path.read_bytes())


def test_any_folder_gives_a_book_or_an_error(tmp_path):
    for number in range(10):
        (folder := tmp_path / str(number)).mkdir()
        for section, kind in enumerate(("txt", "md", "html", ("docx", "odt", "rtf")[number % 3]), 1):
            (folder / f"{section}.{kind}").write_bytes(cases.file(kind, number))
        try:
            assert list(gamebook.load(folder).sections)[:4] == ["1", "2", "3", "4"]
        except gamebook.GamebookError as error:
            assert str(error).startswith(str(folder))


def test_any_typed_value_gives_an_answer_or_an_error():
    assert {promises.command(cases.typed(number), cases.TYPED_BOOK) for number in range(100)} == {True, False}


def test_a_guessed_encoding_in_a_folder_is_noted(tmp_path):
    (tmp_path / "a.twee").write_bytes(":: Start\nUn café. [[Yard]]".encode("cp1252"))
    (tmp_path / "b.twee").write_bytes(":: Yard\nUn café.".encode())
    notes = [note for note in gamebook.load(tmp_path).notes if "guess" in note]
    assert [note.partition(",")[0] for note in notes] == ["a.twee: not UTF-8"]


def as_json(**keys):
    return json.dumps({"format": "gamebook", "version": 1, "sections": [{"id": "1"}]} | keys)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("book", 'counter "section" = 1\nsection 1\n-> 1 if "section" > 1: "section" = 2'),
        ("book", "section 1\ngain section\n-> 1 if section"),
        ("book", "param section = 1\nsection 1\n-> (section)"),
    ],
)
def test_a_find_that_is_a_book(kind, text):
    assert promises.read(kind, text.encode())


@pytest.mark.parametrize(
    ("format", "text", "complaint"),
    [
        ("json", as_json(start="on line 99"), "start: .* on line 99"),
        ("json", as_json(start="x was already given on line 99"), "start: .* on line 99"),
        ("twee", ':: StoryData\n{"format": "a\\ud800"}\n:: Start\nDark.', r"U\+D800 is not a character"),
        ("twee", ':: StoryData\n{"format": "a\\u0000"}\n:: Start\nDark.', r"U\+0000 is not a character"),
        ("book", 'section 1\nwin "\ud800"', r":2:6: U\+D800 is not a character"),
        ("md", (cases.SEEDS / "all.md").read_text().replace("### 1", f"### {'9' * 5000}"), "1,000 characters"),
    ],
    ids=lambda text: ascii(text[-20:]),
)
def test_a_find_that_is_refused(format, text, complaint):
    with pytest.raises(gamebook.GamebookError, match=complaint):
        gamebook.parse(text, format=format)


def test_an_import_makes_no_number_that_a_book_cannot_hold():
    objects = (cases.SEEDS / "all.objects").read_bytes().replace(b'"4"', b'"%b"' % (b"4" * 1200))
    assert promises.read("objects", objects) is None


@pytest.mark.parametrize("change", ["+=", "*="])
def test_a_number_too_big_for_a_float(change):
    book = gamebook.parse(f"counter x = 1\nsection 1\nx {change} {'9' * 400}\n-> 2 if x > 1\nsection 2 win")
    promises.study(book)
    assert (gamebook.route(book).route, gamebook.odds(book).win) == (["1", "2"], 1)
    with pytest.raises(gamebook.LimitError, match="too big to average"):
        gamebook.odds(book, watch="x")
    assert gamebook.odds(book, watch="x", exact=True).watch["x"].mean == 10**400 - (change == "*=")


def test_a_counter_too_big_for_the_grid():
    book = gamebook.parse(f"counter x = 1d2 max {'9' * 400}\nsection 1\nx += 1d2\n-> 2 if x > 3\nsection 2 win")
    assert gamebook.odds(book).win == 1 / 4


@pytest.mark.parametrize("line_break", ["<br>", "&#10;"])
def test_a_heading_on_two_lines(line_break):
    text = f"### 1\nGo [down](#cellar).\n### The cellar{line_break}Damp {{#cellar}}\nClimb to [2].\n### 2\nDawn."
    book = gamebook.parse(text, format="md")
    assert {id: [way.target for way in section.choices] for id, section in book.sections.items()} == {
        "1": ["cellar"],
        "cellar": ["2"],
        "2": [],
    }
