"""A short, seeded run of the fuzzer in tests/fuzz/, and each input that it has broken the product with."""

import pytest

import gamebook
from tests.fuzz import cases, promises


@pytest.mark.parametrize("kind", cases.KINDS)
def test_any_file_gives_a_book_or_an_error(kind):
    count = 12 if kind == "dot" else 50  # each DOT file takes a process
    books = [promises.read(kind, cases.file(kind, number)) for number in range(count)]
    assert any(books)


def test_any_typed_value_gives_an_answer_or_an_error():
    assert {promises.command(cases.typed(number), cases.TYPED_BOOK) for number in range(100)} == {True, False}


def test_a_guessed_encoding_in_a_folder_is_noted(tmp_path):
    (tmp_path / "a.twee").write_bytes(":: Start\nUn café. [[Yard]]".encode("cp1252"))
    (tmp_path / "b.twee").write_bytes(":: Yard\nUn café.".encode())
    notes = [note for note in gamebook.load(tmp_path).notes if "guess" in note]
    assert [note.partition(",")[0] for note in notes] == ["a.twee: not UTF-8"]
