import pytest
from click.testing import CliRunner

import gamebook
from gamebook.cli import main
from gamebook.reporting.live.saves import stamps

END = "\nsection 2 win\nsection 3 death\n"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def laid(tmp_path):
    def load(book, *overlays):
        (tmp_path / "b.book").write_text(book.replace(" | ", "\n") + END)
        for number, text in enumerate(overlays):
            (tmp_path / f"{number}.txt").write_text(text.replace(" | ", "\n"))
        return gamebook.load("b.book", overlays=[f"{number}.txt" for number in range(len(overlays))])

    return load


def case(line):
    return pytest.param(*(part.strip() for part in line.split("::")), id=line.split("::")[1].strip())


# the book :: the overlay :: the book that they make
CHANGES = """
section 1 gain a | -> 2 :: section 1 gain b | before: gain c :: section 1 gain c; gain a; gain b | -> 2
section 1 gain a; goto 2 :: section 1 gain b :: section 1 gain a; gain b; goto 2
section 1 if a: goto 2 | else: death :: section 1 gain a :: section 1 gain a | if a: goto 2 | else: death
section 1 gain a; death "Oh" :: section 1 "Home" gain b; win :: section 1 "Home" gain a; gain b; win
section 1 -> 2 :: section 1 end :: section 1 allow impossible-choice; end | -> 2
section 1 -> 2 "Go" if a: lose a | -> 3 :: section 1 -> 2 if b :: section 1 -> 2 "Go" if b | -> 3
section 1 -> 2 "A" | -> 2 "B" :: section 1 -> 2 "B" if b :: section 1 -> 2 "A" | -> 2 "B" if b
section 1 -> 2, 3 :: section 1 -> 2 if a | -> 2 if b: lose b :: section 1 -> 2 if a | -> 2 if b: lose b | -> 3
section 1 -> 3 :: section 1 -> (2) if a | section 1 -> (here + 1) if b :: section 1 -> 3 | -> (here + 1) if b
section 1 -> 3 :: section 1 add -> 4 | add section 4 -> 2 :: section 1 -> 3, 4 | section 4 -> 2
section 1 todo "The  KEY’s here"; todo "b" | -> 2 :: section 1 done "key's" :: section 1 todo "b" | -> 2
section 1 todo "a" | -> 2 if unknown "a": todo "b" :: section 1 done :: section 1 -> 2 if unknown "a"
section 1 -> 2 if unknown "x" and a | -> 3 if not unknown "x" :: section 1 done "x" :: section 1 -> 2 if a | -> 3
section 1 -> 2 if unknown "x" | -> 3 otherwise :: section 1 done "x" :: section 1 -> 2, 3
section 1 -> 2 if unknown "x" | -> 3 otherwise :: section 1 done "x" | -> 2 if a :: section 1 -> 2 if a | -> 3 otherwise
section 1 if not unknown "x": goto 3 | -> 2 :: section 1 done "x" if a :: section 1 if not a: goto 3 | -> 2
section 1 gain a; gain b | -> 2 :: section 1 remove gain A | instead: gain c :: section 1 gain c; gain b | -> 2
section 1 gain a; death "Oh" :: section 1 remove death | add -> 2 :: section 1 gain a | -> 2
section 1 if a: gain b | else: gain c | -> 2, 3 :: section 1 remove if a: gain b | remove -> 3 :: section 1 -> 2
section 1 gain a | -> 3 :: section 1 remove all | gain b | -> 2 :: section 1 gain b | -> 2
section 1 roll 1d6 | -> 2, 3 :: section 1 -> 2 if roll > 3 :: section 1 roll 1d6 | -> 2 if roll > 3 | -> 3
section 1 -> 2 :: section 1 before: if a: gain b | else: gain c :: section 1 if a: gain b | else: gain c | -> 2
section 1 -> 2 | section 4 end :: remove section 4 | start 2 | title "T" :: title "T" | start 2 | section 1 -> 2
counter n = 1 max 5 | param p = 1 | section 1 -> 2 \
  :: counter N = 2 | param p = 3 \
  :: counter n = 2 max 5 | param p = 3 | section 1 -> 2
counter luck = 9 | section 1 -> 2 \
  :: rules fighting-fantasy \
  :: rules fighting-fantasy | counter luck = 9 | section 1 -> 2
gain a | action "X": gain b | section 1 -> 2 \
  :: remove action "X": gain b | gain c | before: gain d \
  :: gain d; gain a; gain c | section 1 -> 2
state m = x of x, y | gain a | each: gain b | section 1 -> 2 :: remove all :: state m = x of x, y | section 1 -> 2
group g: a, b | define d: gain a | section 1 -> 2 \
  :: bonus 1 if a | after fight: do d | section 1 lose g \
  :: group g: a, b | define d: gain a | bonus 1 if a | after fight: do d | section 1 lose g | -> 2
define d: todo "x"; gain a | section 1 do d | -> 2 \
  :: done "x" | section 1 do d \
  :: define d: gain a | section 1 do d; do d | -> 2
define d: todo "x" | section 1 do d; todo "x" | -> 2 :: section 1 done "x" :: define d: todo "x" | section 1 do d | -> 2
section 1 -> 2 \
  :: counter done = 0 | counter remove = 0 | section 1 done = 1; remove += 1 \
  :: counter done = 0 | counter remove = 0 | section 1 done = 1; remove += 1 | -> 2
"""


@pytest.mark.parametrize(("book", "overlay", "made"), [case(c) for c in CHANGES.strip().split("\n")])
def test_an_overlay_makes_the_book_that_could_have_been_written(laid, book, overlay, made):
    result = laid(book, overlay)
    assert result == laid(made)
    assert not result.stale
    assert gamebook.parse(gamebook.convert(result, to="book").text) == result


def test_a_way_on_replaces_an_ending_that_was_only_guessed(tmp_path):
    (tmp_path / "m.txt").write_text(
        "1\nA road. Turn to 2. Or turn to 3.\n\n2\nA door stands before you.\n\n3\nYou die.\n"
    )
    assert gamebook.load("m.txt").sections["2"].ending
    (tmp_path / "m.overlay").write_text("section 2 -> (3)")
    assert gamebook.load("m.txt").sections["2"].statements == ()


@pytest.mark.parametrize(
    ("overlay", "words"),
    [
        ("section 9 | gain a", "no section 9"),
        ("add section 2 | gain a", "already has a section 2"),
        ("remove section 9", "no section 9"),
        ("section 1 -> 3 if a", "no link to 3"),
        ("section 1 done", "no todo"),
        ('section 1 done "y"', 'quotes "y"'),
        ('section 1 done "x"', "stays"),
        ("section 1 remove gain z", "no such line"),
        ("section 1 remove gold -= 1 | instead: gain a", "no counter named gold"),
        ("remove gain a", "the header has no such line"),
    ],
)
def test_what_does_not_match_is_a_warning_and_changes_nothing(laid, overlay, words):
    text = 'section 1 if unknown "x": gain a | -> 2'
    book = laid(text, "# a comment | " + overlay)
    assert book == laid(text)
    [found] = [finding for finding in gamebook.check(book).findings if finding.code == "stale-overlay"]
    assert (found.severity, found.file, found.line, found.proved) == ("warning", "0.txt", 2, True)
    assert words in found.message


def test_every_error_names_the_overlays_line(laid):
    overlay = (
        "param n = 1 | counter key = 0 | section 1 | gian a | m += 1 | instead: gain a | section 1 remove roll 1d6"
    )
    with pytest.raises(gamebook.GamebookError) as raised:
        laid("counter n = 0 | section 1 gain key; roll 1d6 | -> 2 if roll > 1", overlay)
    assert [(problem.file, problem.line) for problem in raised.value.problems] == [("0.txt", n) for n in (1, 2, 4, 5)]
    for overlay, words in [
        ("section 1 remove roll 1d6", "never rolls"),
        ("section 1 before: win", "no play gets past"),
        ("section 1 instead: gain a", "follows no remove"),
        ("section 1 | counter c = 1", "belongs in the header"),
        ("-> 2", "above the first section"),
        ("remove section 1", "starts at 1"),
        ("section 1 gain a; done", "done must have a line of its own"),
        ('section 1 done "x"; gain a', "done must have a line of its own"),
        ('section 1 gian "a; done"', "gian"),
    ]:
        with pytest.raises(gamebook.GamebookError, match=f"0.txt:.*{words}"):
            laid("section 1 roll 1d6 | -> 2 if roll > 1", overlay)


def test_findings_name_the_file_that_a_line_came_from(laid):
    book = laid("section 1 gain a | -> 2, 3", "section 1\n\ngain b", "section 1 -> 3 if c")
    places = {(finding.code, finding.file, finding.line) for finding in gamebook.check(book).findings}
    assert places == {("never-used", None, 1), ("never-used", "0.txt", 3), ("never-gained", "1.txt", 1)}


def test_the_books_own_overlay_is_applied_once_and_never_written_over(laid, tmp_path):
    laid("counter n = 0 | section 1 -> 2", "section 1 n *= 3")
    before = stamps(tmp_path / "b.book", tmp_path / "b.overlay")
    (tmp_path / "b.overlay").write_text("section 1 n += 1\nsection 9 win")
    assert stamps(tmp_path / "b.book", tmp_path / "b.overlay") != before

    def run(*words):
        return CliRunner().invoke(main, ["convert", "b.book", "--to", "book", *words])

    unasked = run("--with", "0.txt")
    assert "n += 1\n  n *= 3" in unasked.stdout
    assert "applied b.overlay" in unasked.stderr
    assert "b.overlay:2: note: the book has no section 9" in unasked.stderr
    assert "section 1\n  n *= 3\n  n += 1\n  ->" in run("--with", "0.txt", "--with", "./b.overlay").stdout
    for name in ("b.overlay", "0.txt"):
        with pytest.raises(gamebook.GamebookError, match="this is an overlay"):
            gamebook.convert(gamebook.load("b.book", overlays="0.txt"), name, to="book")
    assert "again" in gamebook.convert(gamebook.load("b.book"), "b.json").caveats[-1].why


def test_a_note_counts_the_gaps_that_an_overlay_leaves(laid):
    book = laid('section 1 todo "a"; todo "b" | -> 2 if unknown "c"', 'section 1 done "a"', "section 1 gain key")
    assert book.notes == ("0.txt leaves 1 todo and 1 unknown",)


def test_an_overlay_is_not_taken_for_a_book(tmp_path):
    (tmp_path / "b.overlay").write_text("section 1 win")
    with pytest.raises(gamebook.GamebookError, match="this is an overlay, not a book"):
        gamebook.load("b.overlay")
    assert list(gamebook.load("b.overlay", format="book").sections) == ["1"]


@pytest.mark.parametrize(
    ("overlay", "ask", "line"),
    [
        ("# | counter n = 0 | section 1 n += 1 | -> 2 if n >= 10", gamebook.odds, 2),
        (
            "counter n = 0 | section 1 | n += 1 | -> 2 if n >= 10",
            lambda book: gamebook.convert(book, to="prism"),
            3,
        ),
        ("counter n = 0 | section 1 | n = 1 / n", gamebook.odds, 3),
    ],
)
def test_an_error_in_play_names_the_overlays_line(laid, overlay, ask, line):
    book = laid("section 1 -> 1, 2", overlay)
    with pytest.raises(gamebook.GamebookError) as raised:
        ask(book)
    assert [(problem.file, problem.line) for problem in raised.value.problems] == [("0.txt", line)]


def test_the_report_names_the_overlays_line(laid):
    assert "(line 2 of 0.txt)" in gamebook.report(laid("section 1 -> 2, 3", "# | section 9 win")).html


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"section 1\n\0\xff\0\0\x80", "save it as UTF-8 text"),
        (b"It was dark.\n" * 500, "no book or manuscript"),
    ],
    ids=["damaged", "prose"],
)
def test_what_is_no_overlay_is_refused_briefly(tmp_path, content, advice):
    (tmp_path / "notes.txt").write_bytes(content)
    with pytest.raises(gamebook.GamebookError) as raised:
        gamebook.load("treasure-trail", overlays="notes.txt")
    assert str(raised.value).endswith(advice) and len(raised.value.problems) <= 21


@pytest.mark.parametrize(
    ("book", "overlay"),
    [
        ("section 1 roll 1d6; goto scene a | scene a | -> 2", "section 1 -> 2 if roll = 1"),
        ("section 1 roll 1d6 | if a: roll 1d4 | -> 2 if roll = 1", "section 1 remove roll 1d6"),
        ("section 1 roll 1d6 | if roll = 1: gain a | roll 1d4 | -> 2", "section 1 remove roll 1d6"),
        ("each: roll 1d6 | section 1 -> 2 if roll = 1", "remove each: roll 1d6"),
    ],
)
def test_roll_is_not_left_to_be_read_before_it_is_rolled(laid, book, overlay):
    with pytest.raises(gamebook.GamebookError, match=r"0\.txt:1.*never rolls before that"):
        laid(book, overlay)
