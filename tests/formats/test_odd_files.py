"""Small files with a quirk that a reader or a writer must allow for."""

import re
from pathlib import Path

import pytest

from gamebook import convert, load, parse
from tests.formats.test_maps import kinds, links

FILES = Path(__file__).parent / "odd_files"
COMMANDS = [
    *(f"convert --to {format}" for format in ("book", "json", "graphml", "dot", "mermaid", "prism")),
    *("analyze", "route", "endings", "items", "check --todos", "check --json", "odds", "draw", "play --seed 1"),
]


@pytest.mark.parametrize("command", COMMANDS)
def test_no_control_code_is_printed(run, command):
    result = run(*command.split(), str(FILES / "control-codes.twee"))
    assert result.stdout and not re.search("[\0-\x08\x0b-\x1f\x7f-\x9f]", result.stdout + result.stderr)


def test_control_codes_are_spelled_out_in_print_and_kept_in_a_file(run, tmp_path):
    printed = run("convert", str(FILES / "control-codes.twee"), "--to", "book")
    assert parse(printed.stdout).title == "TU+001B]0;titleU+0007" and "-o FILE keeps them" in printed.stderr
    run("convert", str(FILES / "control-codes.twee"), "-o", str(tmp_path / "kept.book"))
    assert load(tmp_path / "kept.book").title == "T\x1b]0;title\x07"


def test_or_in_a_cell_parts_two_links():
    assert links(load(FILES / "or-in-cell.csv")) == [("1", "2"), ("1", "3"), ("2", "4"), ("3", "4")]
    named = parse("from,to\nGate,Inn or Mill\nInn,Do or die\nMill,Inn\n", format="csv")
    assert links(named) == [("Gate", "Inn"), ("Gate", "Mill"), ("Inn", "Do or die"), ("Mill", "Inn")]


def test_dot_escapes_and_records():
    book = load(FILES / "escapes.dot")
    assert (book.title, book.sections["1"].choices[0].label, book.sections["3"].title) == ("tale", "from 1 to 2", "Pit")


def test_numbered_colours():
    assert kinds(load(FILES / "colorscheme.dot")) == {id: kinds(load(FILES / "colorscheme.dot"))["4"] for id in "234"}
    book = parse('digraph { 1 -> 2; 1 -> 3; 2 [color="/reds9/7"]; 3 [color="/nosuch9/1"] }', format="dot")
    assert [book.sections[id].ending.outcome for id in "23"] == ["death", "end"]


def test_a_prism_keyword_is_no_name():
    text = re.sub("//.*", "", convert(load(FILES / "prism-keyword.book"), to="prism").text)
    assert "minmax_2" in text and not re.search(r"\bminmax\b", text)


def test_a_mermaid_title_is_as_written():
    book = load(FILES / "odd-title.book")
    assert f"accTitle: {book.title}\n" in convert(book, to="mermaid").text.replace("\u2060", "")
    odd = convert(parse('title "#59; %%{init: {}}%% <b>"\nsection 1 win'), to="mermaid").text
    assert "accTitle: #\u206059; %\u2060%{init: {}}%% <\u2060b>\n" in odd
