"""Every load error has a place and, where one can be guessed, a fix. One slip is one error."""

import random
import re

import pytest

from gamebook import GamebookError, LimitError, parse
from gamebook.model.names import RESERVED
from gamebook.support import limits
from gamebook.support.errors import Problem

HEADER = "rules fighting-fantasy\ncounter gold = 3\nparam n = 2\nsection 1\n"
ORC = 'fight "Orc" skill 5 stamina 5'


def problems(text: str) -> tuple[Problem, ...]:
    with pytest.raises(GamebookError) as caught:
        parse(text)
    return caught.value.problems


def assert_one_error(marked: str, said: str) -> None:
    """The error is where "^" stands."""
    before = marked.partition("^")[0].split("\n")
    (problem,) = problems(marked.replace("^", ""))
    assert (problem.line, problem.column) == (len(before), len(before[-1]) + 1)
    assert said in f"{problem.message}: {problem.fix}"


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('^figth "Orc"', "did you mean fight?"),
        ("if a: ^gian b", "did you mean gain?"),
        ("^You walk in.", 'start the line with ">"'),
        ("^wİn", "did you mean win?"),
        ("gain^", "expected a name"),
        ("gain iron ^key", 'iron_key or "iron key"'),
        ("gain ^5 gold", "gold += 5"),
        ("lose 2 ^stamina", "stamina -= 2"),
        ("gain ^gold", "gold is a counter, not a flag"),
        ('gain ^""', "cannot be empty"),
        ("gain ^a€", "put it in quotes"),
        ("lose ^1.5 of a, b", "whole number"),
        ("choose a^, b", "say how many"),
        ("^glod += 1", "did you mean gold?"),
        ("^silver += 1", "counter silver = 0"),
        ("^n = 3", "a param never changes"),
        ("gold ^/= 2", "gold = gold / 2"),
        ("gold ^–= 2", 'a plain "-"'),
        ("gold = (3^", 'expected ")"'),
        ("gold = 1^,5", "decimal"),
        ("gold = ^1d0", "from 1 to 10,000 sides"),
        ("gold = ^60d6 + 41d6", "over 100 dice"),
        pytest.param("gold = ^" + "9" * 1001, "over 1,000 digits", id="a long number"),
        pytest.param("^gold = " + "(" * 101 + "1" + ")" * 101, "100 brackets", id="deep brackets"),
        pytest.param("^gold = " + "-" * 2000 + "1", "too deep", id="many signs"),
        pytest.param("gold = " + "-" * 2000 + "1 ^1", "cannot stand here", id="a slip after a deep tree"),
        ("test ^key", "no counter named key"),
        ("if key ^gain a", 'put a ":" before gain'),
        ("if ^gold: win", "did you mean gold > 0?"),
        ("if ^key > 3: win", "no counter named key"),
        ("if gold ^== 3: win", 'write "="'),
        ("if gold ^≥ 3: win", 'write ">="'),
        ("if gold in 1-3^: win", "in 1..3"),
        ("if a ^&& b: win", 'write "and"'),
        ("if ^1d6 > 3: win", "dice stand only in"),
        ("if a: ^-> 2", "goto"),
        ("if a: roll 1d6\n-> 2 if ^roll = 1", "not every way"),
        ("-> 2: roll 1d6\n-> 3 if ^roll = 1", "not every way"),
        ("roll 1d6 + ^roll", "not every way"),
        ("fight ^Orc", "put the text in quotes"),
        ('fight ^"Orc skill 5', "never closed"),
        ('fight ^"Orc" skill 5', "Orc has no stamina"),
        ('fight "Orc" ^skil 5 stamina 5', "did you mean skill?"),
        (f"{ORC} ^skill 6", "already has its skill"),
        (f"{ORC} attacks ^gold", "a number or a param"),
        (f"{ORC} bonus 1 ^bonus 2", "already has its bonus"),
        (f"{ORC} bonus 1 ^damage 1", "their stats come first"),
        (f'^{ORC} and "Imp"', "give stats to all"),
        ("turn ^to 2", "write: -> 2"),
        ("^=> 2", 'starts with "->"'),
        ("-> 2 ^Go north", "put the text in quotes"),
        ("-> 2 ^otherwse", "did you mean otherwise?"),
        ("-> 2 ^3", "comma"),
        ("-> 2, 3 ^if key", "a line of its own"),
        ("-> here ^+ 20", "in brackets"),
        ("-> ^(gold)", "only numbers, params and here"),
        ("^-> (n / 3)", "whole number"),
        ("^-> (1 / 0)", "whole number"),
        pytest.param(f"^-> ({'9' * 999} * 100)", "1,000 digits", id="a long jump"),
        ("section hall -> (^here + 1)", "there is none"),
        ("-> 2\n^gain a", "after a choice"),
        ("goto 2\n^gain a", "no play gets past the goto"),
        ("win; ^gain a", "no play gets past the win"),
        ("allow ^stuk", "did you mean stuck?"),
        ('^title "T"', "belongs in the header"),
        ("section ^01", "already a section 1, on line 4"),
        ("section Hall\nsection ^hall", "already a section hall"),
        ("section 2 The ^cave", "a title goes in quotes"),
        ("section 2 gain iron ^key", "iron_key"),
    ],
)
def test_errors_in_a_section(line: str, said: str) -> None:
    assert_one_error(HEADER + line, said)


@pytest.mark.parametrize(
    ("header", "said"),
    [
        ("format ^3\nsomething new", "upgrade"),
        ("format ^0", "write: format 1"),
        ('title "A"\n^title "B"', "already given on line 1"),
        ("start ^9", "no section 9"),
        ("rules ^lone-wolve", "did you mean lone-wolf?"),
        ("counter x = 1\nparam ^X = 1", "already declared on line 1"),
        ("rules lone-wolf\nparam ^endurance = 1", "one of the hero's stats"),
        ("counter x = 1 ^min 5 max 2", "above its max"),
        ("counter x = 1 ^max 5 max 2", "twice"),
        ("counter x = ^y\ncounter y = 1", "no value yet"),
        ("param x = 1^d6", "a plain number"),
        ('action "Go": ^goto 1', "an action cannot hold goto"),
        ('action "Go": if a: ^fight "Orc"', "an action cannot hold fight"),
        ('roll 1d6\naction "Go" if ^roll = 1: gain a', "not every way"),
        ("^win", "the set-up cannot hold win"),
        ("if a: ^end", "the set-up cannot hold end"),
        ("^-> 1", "above the first section"),
    ],
)
def test_errors_in_the_header(header: str, said: str) -> None:
    assert_one_error(f"{header}\nsection 1 win", said)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("^", "no sections"),
        (
            'rules lone-wolf\nsection 1 fight "A" combat_skill 1 endurance 1 and ^"B" combat_skill 1 endurance 1',
            "one at",
        ),
        ("rules lone-wolf\nsection 1 -> 2 if ^foe_roll = 2", "foes do not roll"),
        ("rules fighting-fantasy\nsection 1 -> 2 if ^roll(hero) = 2", "for the lone-wolf rules"),
    ],
)
def test_errors_in_a_whole_book(text: str, said: str) -> None:
    assert_one_error(text, said)


@pytest.mark.parametrize("word", [*sorted(RESERVED), "d6"])
def test_a_reserved_word_is_no_flag(word: str) -> None:
    assert_one_error(f"section 1 gain ^{word}", f'put it in quotes: "{word}"')


USES_GOLD = "\ngold += 1\ntest gold\n-> 1 if gold > 3"
USES_RULES = f"\nsection 1\n{ORC}\n{ORC}\ntest luck\n-> 1 if stamina > 3"


@pytest.mark.parametrize(
    "text",
    [
        "^countr gold = 3\ncounter x = gold\nsection 1" + USES_GOLD,
        "counter gold ^3\nsection 1" + USES_GOLD,
        'counter "old gold" ^3\nsection 1\nold_gold += 1',
        "section 1\n^counter gold = 3" + USES_GOLD,
        "section 1\n^gold = 3" + USES_GOLD,
        "rules fighting ^fantasy" + USES_RULES,
        "rules ^other" + USES_RULES,
        "section 0\n^rules fighting-fantasy" + USES_RULES,
        "section 0 ^stamina -= 1" + USES_RULES,
        'section 0 fight "Imp" ^skill 1 stamina 1' + USES_RULES,
        "param n ^2\nsection 1 -> (here + n)",
        "start 2\nsection 1 -> 2\n^sectoin 2\ngain a\n-> 1",
        "section 1 -> 2\n^2\ngain a\ngain b",
        "section 1 -> 2\n^gain a\ngain b\n-> 3",
        "section 1 win\n^gain a\ngain b",
        "section 1\n^rol 1d6\n-> 2 if roll = 1",
        "section 1\n-> 2 if ^roll = 1\n-> 3 if roll = 2",
    ],
)
def test_one_slip_brings_no_errors_after_it(text: str) -> None:
    assert_one_error(text, "")


def test_every_error_is_reported_in_one_run_and_in_order() -> None:
    text = 'counter gold = 1\nwin\nsection 1\nfigth "Orc"\nglod = 1\nglod = 2\n-> 2 if roll = 1\n-> (1 / 2)\nsection 1'
    assert [problem.line for problem in problems(text)] == [2, 4, 5, 6, 7, 8, 9]


def test_how_an_error_is_shown() -> None:
    (problem,) = problems('section 1\n\tfigth "Orc"')
    assert str(problem) == '<text>:2:2: figth is not a statement\n   figth "Orc"\n   ^\n  did you mean fight?'


@pytest.mark.parametrize(("limit", "text"), [("SECTIONS", "section 1\nsection 2"), ("FLAGS", "section 1 gain a, b")])
def test_a_book_past_a_limit_is_refused(limit: str, text: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(LimitError, match=f"over 1 {limit.lower()}"):
        parse(text)


SOUND = f"""{HEADER}> Prose.
roll 2d(n) + min(gold, 1.5); test luck
if roll in 2..6 and not visited(2): initial luck += floor(gold / 2); choose 1 of a, "b c"
may "Pay" if gold >= 3: lose n of a, b; goto 2
{ORC} bonus 2 * a escape 2 after 1 until hits = 2
-> (here + n) "On" otherwise: death "Oh"
section 2 -> 1, 3
"""


def test_a_mangled_book_loads_or_has_errors_inside_the_file() -> None:
    chance, words = random.Random(1), re.findall(r"\w+|\W", SOUND)
    for _ in range(200):
        mangled = list(words)
        for _ in range(3):
            mangled[chance.randrange(len(words))] = chance.choice([*words, "", "“", "\\", "İ", "‸", "\0"])
        lines = "".join(mangled).split("\n")
        try:
            assert parse("\n".join(lines)).sections
        except GamebookError as error:
            assert all(1 <= p.column <= len(lines[p.line - 1]) + 1 for p in error.problems), lines
