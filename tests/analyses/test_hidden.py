"""Hidden names change no answer, and no answer shows them."""

import re

import pytest

import gamebook
from gamebook.model.hiding import shown
from gamebook.model.wording import plain_text
from tests.naive import sample

COMMANDS = ["analyze", "route", "endings", "items", "check", "odds --detail", "simulate --plays 20"]
COMMANDS += ["convert --to graphml", "convert --to dot", "draw --items --route -o map.dot"]


@pytest.mark.parametrize("flavour", ["counters", "things", "scenes"])
@pytest.mark.parametrize("seed", range(3))
def test_no_answer_shows_them(run, tmp_path, flavour, seed):
    text, book, _ = sample(seed, flavour, 1000)
    text = "hidden zzkey, zzgold, zzmood\n" + re.sub(r"\b(key|gold|mood)\b", r"zz\1", text)
    (tmp_path / "a.book").write_text(text)
    veiled = gamebook.parse(text)
    assert gamebook.route(veiled).length == gamebook.route(book).length
    assert gamebook.odds(veiled).win == pytest.approx(gamebook.odds(book).win)
    for form in ("book", "json"):
        (tmp_path / f"b.{form}").write_text(gamebook.convert(veiled, to=form).text)
        assert gamebook.load(tmp_path / f"b.{form}") == veiled
    for command in [*COMMANDS, *(f"{command} --json" for command in COMMANDS[:5])]:
        result = run(*command.split(), "a.book")
        assert result.exit_code < 2 and "zz" not in result.stdout, command
    assert "zz" not in (tmp_path / "map.dot").read_text()
    if not re.search(r" of .*zz|group", text):  # the reader is asked to pick among these by name
        assert "zz" not in run("play", "a.book", "--seed", 1, book="s\na\ny\n2\nn\n3\ns\n").stdout


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("key and not asked and (seen > 1 and gem)", "key and gem"),
        ("not (key or asked)", "not key"),
        ("key or asked or seen = 2", "key or the right earlier choices"),
        ("asked or seen = 2", None),
    ],
)
def test_a_condition_is_shown_without_them(condition, words):
    book = gamebook.parse(f"counter seen = 0\nhidden asked, seen\nsection 1 -> 1 if {condition}")
    told = shown(book, book.sections["1"].choices[0].condition)
    assert (told and plain_text(told)) == words


def test_the_report_leaves_them_out(run, tmp_path):
    (tmp_path / "a.book").write_text(
        "counter zzseen = 0 max 2\nstate zzback = a of a, b\nhidden zzseen, zzasked, zzback\nsection 1\nzzseen += 1\n"
        'if zzseen > 1: say "Back again."\ngoto scene zztalk\nscene zztalk\n'
        '-> scene zztalk "Ask" if not zzasked: learn zzasked; gain pass; zzback = b\n'
        "-> 1\n-> 2 if zzasked and pass and zzback = b\nsection 2 win"
    )
    assert run("report", "a.book", "-o", "a.html").exit_code == 0
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "If you have made the right earlier choices:" in page and "Back again." in page
    assert not re.findall("zz(?:seen|asked|back|talk)", page)


@pytest.mark.parametrize("text", ["param a = 1\nhidden a", "rules lone-wolf\nhidden endurance"])
def test_only_the_books_own_flags_and_counters_can_be(text):
    with pytest.raises(gamebook.GamebookError, match="be hidden"):
        gamebook.parse(text + "\nsection 1 win")
