"""What each line of a .book file means in the model."""

import re
from fractions import Fraction

import pytest

from gamebook import Book, load, parse
from gamebook.formats.book.syntax import column_of, parse_line
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Counter, Section, target_of
from tests import ROOT

HEADER = "rules fighting-fantasy\ncounter gold = 3\nparam n = 2\n"
GOLD, N, A, B, C = e.Count("gold"), e.Param("n"), e.Flag("a"), e.Flag("b"), e.Flag("c")
ONE, TWO, SIX = e.Number(1), e.Number(2), e.Number(6)
GAIN_A, GAIN_B = s.Gain(("a",)), s.Gain(("b",))
ORC = s.Foe("Orc", (("skill", SIX), ("stamina", TWO)))
MANUAL = (ROOT / "docs" / "format.md").read_text(encoding="utf-8")


def op(name: str, *args: e.Expr) -> e.Op:
    return e.Op(name, args)


def section(body: str) -> Section:
    return parse(f"{HEADER}section 1\n{body}").sections["1"]


def with_header(header: str) -> Book:
    return parse(f"{header}\nsection 1 win")


def test_the_header() -> None:
    book = parse('format 1\ntitle "T"\nauthor "A"\n> Long ago.\nstart 2\npartial\nparam p = -1.5\nsection 1\nsection 2')
    assert (book.title, book.author, book.text, book.start, book.partial) == ("T", "A", "Long ago.", "2", True)
    assert (book.params, book.rules, book.counters) == ({"p": Fraction(-3, 2)}, None, ())


@pytest.mark.parametrize(("text", "start"), [("section 5\nsection 1", "1"), ("section hall\nsection 0", "hall")])
def test_the_start_is_section_1_or_else_the_first(text: str, start: str) -> None:
    assert parse(text).start == start


@pytest.mark.parametrize(
    ("line", "counter"),
    [
        ("counter x = 2", Counter("x", TWO, e.Number(0), None, False)),
        ("counter x = d6 min -2 max 6 fatal", Counter("x", e.Dice(1, SIX), e.Number(-2), SIX, True)),
        ("counter x = 2 max initial", Counter("x", TWO, maximum=e.Initial("x"))),
        ("counter x = n max n\nparam n = 2", Counter("x", N, maximum=N)),
    ],
)
def test_counters(line: str, counter: Counter) -> None:
    assert with_header(line).counters == (counter,)


@pytest.mark.parametrize(
    ("rules", "names"),
    [("fighting-fantasy", ["skill", "stamina", "luck", "x"]), ("lone-wolf", ["combat_skill", "endurance", "x"])],
)
def test_the_stats_come_before_other_counters(rules: str, names: list[str]) -> None:
    assert [counter.name for counter in with_header(f"counter x = 1\nrules {rules}").counters] == names


def test_a_redeclared_stat_keeps_what_the_line_leaves_out() -> None:
    stamina = with_header("rules fighting-fantasy\ncounter Stamina = 6 min 1").counters[1]
    assert stamina == Counter("stamina", SIX, ONE, e.Initial("stamina"), fatal=True)


def test_actions_each_and_the_set_up() -> None:
    book = with_header('action "Do" if a: gain b; death\neach: gain a\neach if a: gain b\ngain b\ngain a')
    assert book.actions == (s.Action("Do", A, (GAIN_B, s.Ending("death"))),)
    assert book.each == (GAIN_A, s.If(A, (GAIN_B,)))
    assert book.setup == (GAIN_B, GAIN_A)


@pytest.mark.parametrize(
    ("line", "statement"),
    [
        ("gain a, b", s.Gain(("a", "b"))),
        ("learn a", s.Gain(("a",), learned=True)),
        ("lose a, b", s.Lose(("a", "b"))),
        ("lose 1 of a, b", s.Lose(("a", "b"), ONE)),
        ("choose n of a, b, c", s.Choose(("a", "b", "c"), N)),
        *[(f"gold {sign} 2", s.Change(GOLD, sign, TWO)) for sign in ("=", "+=", "-=", "*=")],
        ("initial luck += 1", s.Change(e.Initial("luck"), "+=", ONE)),
        ("roll 2d6", s.Roll(e.Dice(2, SIX))),
        ("test luck", s.Test(e.Count("luck"))),
        ("test n", s.Test(N)),
        ("if a: gain a; gain b", s.If(A, (GAIN_A, GAIN_B))),
        ("if a: gain a; if b: gain b", s.If(A, (GAIN_A, s.If(B, (GAIN_B,))))),
        ('may "Take": gain a', s.May("Take", None, (GAIN_A,))),
        ('may "Take" if b: gain a; gain b', s.May("Take", B, (GAIN_A, GAIN_B))),
        ("goto 007", s.Goto("7")),
        ('win "Home"', s.Ending("win", "Home")),
        ("DEATH", s.Ending("death")),
        ("end", s.Ending("end")),
        ('todo "riddle"', s.Todo("riddle")),
        ("allow stuck, Never-Used", s.Allow(("stuck", "never-used"))),
        ('fight "Orc"', s.Fight((s.Foe("Orc"),))),
        ('fight "Orc" stamina 2 skill 6', s.Fight((ORC,))),
        ('fight "Orc" skill 6 stamina 2 and "Orc" skill 6 stamina 2', s.Fight((ORC, ORC))),
        (
            'fight "Orc" skill 6 stamina 2 damage 1 attacks n',
            s.Fight((s.Foe("Orc", (*ORC.stats, ("damage", ONE), ("attacks", N))),)),
        ),
        ('fight "Orc" skill 6 stamina 2 bonus a escape 9 after 2', s.Fight((ORC,), A, "9", TWO)),
        ('fight "Orc" skill 6 stamina 2 escape 9 bonus a until b', s.Fight((ORC,), A, "9", until=B)),
    ],
)
def test_statements(line: str, statement: s.Statement) -> None:
    assert section(line).statements == (statement,)


def test_a_lone_wolf_fight() -> None:
    book = parse('rules lone-wolf\nsection 1 fight "Wolf" combat_skill 6 endurance 2')
    assert book.sections["1"].statements == (s.Fight((s.Foe("Wolf", (("combat_skill", SIX), ("endurance", TWO))),)),)


@pytest.mark.parametrize(
    ("line", "choices"),
    [
        ("-> 12, 40, 12", [s.Choice("12"), s.Choice("40"), s.Choice("12")]),
        ('→ 12a "Left" if a: gain b', [s.Choice("12a", "Left", A, effects=(GAIN_B,))]),
        ('-> "dark hall" "On" otherwise: gain a', [s.Choice("dark hall", "On", None, True, (GAIN_A,))]),
        ("-> (here + n) if a", [s.Choice(op("+", e.Here(), N), condition=A)]),
    ],
)
def test_choices(line: str, choices: list[s.Choice]) -> None:
    assert list(section(line).choices) == choices


def test_a_hidden_jump_is_worked_out() -> None:
    book = parse("param n = 2\nsection 30 -> (here + 10 * n)")
    assert target_of(book, "30", book.sections["30"].choices[0]) == "50"


@pytest.mark.parametrize(
    ("text", "expr"),
    [
        ("1.35", e.Number(Fraction(27, 20))),
        ("1 + 2 * gold", op("+", ONE, op("*", TWO, GOLD))),
        ("(1 - n) / +2", op("*", op("+", ONE, op("neg", N)), op("inv", TWO))),
        ("min(1, max(2, -gold))", op("min", ONE, op("max", TWO, op("neg", GOLD)))),
        ("floor(n) + CEIL(n)", op("+", op("floor", N), op("ceil", N))),
        ("2 * a + initial gold", op("+", op("*", TWO, A), e.Initial("gold"))),
        ("D6 + 2d(n)", op("+", e.Dice(1, SIX), e.Dice(2, N))),
        ("not a and b or c", op("or", op("and", op("not", A), B), C)),
        ("not (a or b)", op("not", op("or", A, B))),
        ("not gold in 2..6", op("not", op("in", GOLD, TWO, SIX))),
        ("visited(01)", e.Visited("1")),
        ("roll + rounds", op("+", e.Word("roll"), e.Word("rounds"))),
        *[(f"gold {sign} 1", op(sign, GOLD, ONE)) for sign in ("=", "!=", "<", "<=", ">", ">=")],
    ],
)
def test_expressions(text: str, expr: e.Expr) -> None:
    assert section(f"roll 1\ngold = ({text})").statements[1] == s.Change(GOLD, "=", expr)


def test_a_heading_may_carry_its_section() -> None:
    assert parse('section 1 "T" gain a; win') == parse('section 1 "T"\n  gain a\n\n\twin')
    assert parse("section 1 -> 2, 3") == parse("section 1\n-> 2\n-> 3")


def test_comments_stop_at_quotes_and_prose() -> None:
    read = section('> Room #1\n>\n>  "Indented"\n# aside\n-> 2 "Door #2" # aside')
    assert (read.text, read.choices[0].label) == ('Room #1\n\n "Indented"', "Door #2")


def test_escapes() -> None:
    assert with_header(r'title "a \"b\" \\ c\d"').title == 'a "b" \\ c\\d'


@pytest.mark.parametrize(
    "spellings",
    [("Iron_Key", "iron_key", '"IRON key"'), ("café", "cafe\u0301", "CAFÉ"), ("Straße", "STRASSE"), ("चाबी",)],
)
def test_one_name_however_it_is_spelled(spellings: tuple[str, ...]) -> None:
    read = section("\n".join(f"gain {name}" for name in spellings))
    assert set(read.statements) == {s.Gain((spellings[0],))}


@pytest.mark.parametrize("name", ["action", "escape", "death", "damage", "winch", "iffy", "d6x", "section", '"roll"'])
def test_keywords_that_are_good_flag_names(name: str) -> None:
    read = section(f'gain {name}\nfight "Orc" bonus {name} until {name}\n-> 2 if {name} and not {name}')
    assert read.statements[0] == s.Gain((name.strip('"'),))


@pytest.mark.parametrize("name", ["end", "section", "test", "start", "winch"])
def test_a_keyword_before_an_assignment_is_a_counter(name: str) -> None:
    book = parse(f"counter {name} = 0\nsection 1\n{name} += 1")
    assert book.sections["1"].statements == (s.Change(e.Count(name), "+=", ONE),)


def test_only_an_unquoted_id_may_differ_in_case() -> None:
    book = parse('section Cellar -> cellar, "cellar", "Cellar", "007"')
    assert [choice.target for choice in book.sections["Cellar"].choices] == ["Cellar", "cellar", "Cellar", "007"]


def test_notes_may_follow_an_ending() -> None:
    assert len(section('death\nallow unreachable\ntodo "why?"').statements) == 3


@pytest.mark.parametrize(
    "line",
    [
        "gold = " + "(" * 100 + "1" + ")" * 100,
        "gold = " + "1 + 2 * (" * 100 + "1" + ")" * 100,
        "-> 2 if " + "not (a and " * 100 + "b" + ")" * 100,
        "if a: " * 100 + "win",
        "gold = " + " + ".join(["1"] * 2000),
    ],
    ids=["brackets", "sums", "conditions", "ifs", "a long sum"],
)
def test_deep_and_long_lines_load(line: str) -> None:
    assert list(section(line).parts())


@pytest.mark.parametrize(
    "line",
    [
        *("section 12", " section 007", "  -> 3", "-> 3, 40, 5", '-> 3 "Go “in” # now" ', '-> "a b" ""', "-> 3  "),
        *('section "Hall" ', 'section 3 "Hall"', ' todo "a: “b”"', "section 1 -> 2", " section 10 -> 3, 40"),
    ],
)
def test_the_short_cut_for_plain_lines_agrees_with_the_grammar(line: str) -> None:
    quick, full = parse_line(line), parse_line(line + " # a comment takes it through the grammar")
    assert quick == full
    assert [column_of(p) for p in (quick, *quick.children) if p] == [column_of(p) for p in (full, *full.children) if p]


@pytest.mark.parametrize(("name", "sections"), [("antevault", 35), ("treasure-trail", 3), ("drowned-bell", 40)])
def test_bundled_books_have_no_broken_links(name: str, sections: int) -> None:
    book = load(name)
    targets = {target_of(book, part.id, choice) for part in book.sections.values() for choice in part.choices}
    assert len(book.sections) == sections
    assert targets <= book.sections.keys()


def test_the_examples_in_the_manual_load() -> None:
    examples = re.findall(r"^```book\n(.*?)^```", MANUAL, re.DOTALL | re.MULTILINE)
    assert len(examples) >= 5
    assert all(parse(example).sections for example in examples)
