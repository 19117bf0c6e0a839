"""Includes, slips and limits."""

import threading
from pathlib import Path

import pytest

import gamebook
from gamebook.reporting.live.saves import saves
from gamebook.support import limits


@pytest.fixture
def main(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "cave.ink").write_text("INCLUDE things.ink\n=== cave\nDark.\n-> END\nNever.\n")
    (tmp_path / "things.ink").write_text("VAR lamp = true\n")
    (path := tmp_path / "main.ink").write_text("INCLUDE parts/cave.ink\n{lamp: -> cave}\n")
    return path


def test_a_finding_names_the_included_file(main):
    [found] = gamebook.check(gamebook.load(main)).findings
    assert (found.file, found.line) == (str(main.parent / "parts" / "cave.ink"), 5)


def test_an_included_file_is_never_overwritten(main):
    with pytest.raises(gamebook.GamebookError):
        gamebook.convert(gamebook.load(main), path=main.with_name("things.ink"), to="book")
    assert main.with_name("things.ink").read_text() == "VAR lamp = true\n"


@pytest.mark.parametrize(
    ("things", "expected"),
    [
        ("\nINCLUDE thing.ink", r"things.ink:2: there is no file \S+thing.ink to include\s+did you mean things.ink"),
        ("INCLUDE main.ink", "things.ink:1: main.ink is part of the story already"),
        ("\n\nVAR lamp", "things.ink:3: cannot read"),
    ],
)
def test_a_slip_names_the_included_file(main, things, expected):
    main.with_name("things.ink").write_text(things)
    with pytest.raises(gamebook.GamebookError, match=expected):
        gamebook.load(main)


@pytest.mark.parametrize("name", ["story.json", "story.ink.json", "story.ink"])
def test_compiled_ink_asks_for_the_source(tmp_path, name):
    (path := tmp_path / name).write_text('\ufeff{"inkVersion":21,"root":[["done"],null]}', encoding="utf-8")
    with pytest.raises(gamebook.GamebookError, match=r"compiled ink[\s\S]*\.ink file"):
        gamebook.load(path)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A.\n-> cve\n=== cave\n-> END", r":2: there is no knot, stitch or label called cve\s+did you mean cave"),
        ("VAR lamp = 1\n{lmap: A.}", r":2: there is no variable, item or knot called lmap\s+did you mean lamp"),
        ("~ gold = 1", ":1: there is no variable called gold"),
        ("A.\n{true:\nB.\n\n=== k\nC.", ":2: this { is still open at line 5"),
        ("A {b|c", ":1: expected }"),
        ("A | b", ":1: expected the end of the line"),
        ("* [a", r":1: expected \]"),
        ("~ 1 +", ":1: cannot read “1 \\+”"),
        ("=== k\nA.\n=== k\nB.", ":3: k is also declared on line 1"),
        ("VAR k = 1\n=== k\nB.", ":1: k is also declared on line 2"),
        ("-> k(1)\n=== k\nA.", ":1: k takes 0 arguments, but is given 1"),
        ("=== function f\n* a", ":2: a function cannot hold a choice"),
        ("=== k\n~ return 1", ":2: only a function can return"),
        ("LIST a = x\nLIST b = x\n{x}", ":3: several lists have an item called x"),
        ("CONST A = A\n{A}", ":1: the constant A"),
        ("{" + "9" * 5000 + "}", ":1: this number is too large"),
        ("{true:" * (limits.INK_NESTING + 1), "nested over 30 deep"),
        ("\n".join("* " * depth + "a" for depth in range(1, 40)), "nested over 30 deep"),
        ("{" + "-(" * 500 + "1" + ")" * 500 + "}", "nested over 100 deep"),
    ],
    ids=lambda text: text[:20],
)
def test_a_slip_names_its_line(text, expected):
    with pytest.raises(gamebook.GamebookError, match=expected):
        gamebook.parse(text, format="ink")


def test_calls_that_multiply_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "INK_STEPS", 1000)
    calls = "".join(f"=== function f{n}\n~ f{n + 1}()\n~ f{n + 1}()\n" for n in range(20))
    with pytest.raises(gamebook.GamebookError, match="over 1,000 steps"):
        gamebook.parse(f"~ f0()\n{calls}=== function f20\nA.", format="ink")


def test_a_weave_of_many_gathers():
    book = gamebook.parse("* Left\n* Right\n- On.\n" * 300 + "Home. # win\n-> END", format="ink")
    assert sum(len(step.does) + bool(step.choice) for step in gamebook.route(book).steps) >= 300


def test_a_live_report_follows_an_included_file(main):
    included = []
    watching = saves(main, included=included)
    next(watching)
    included += map(Path, gamebook.load(main).includes)
    change = threading.Timer(0.3, main.with_name("things.ink").write_text, ["VAR lamp = false\n"])
    change.start()
    next(watching)
    assert "false" in main.with_name("things.ink").read_text()
