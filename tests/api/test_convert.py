"""`convert`, and what can be told of a PRISM model without a model checker."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import gamebook
from gamebook.engine.machine import Machine
from gamebook.engine.static.dataflow import Dataflow
from gamebook.render.prism.ranges import find_ranges
from gamebook.rules.lowering import lower
from tests.naive import FLAVOURS, sample

TOLL = 'counter gold = 1d6\nsection 1 "The gate"\n-> 2 "Pay" if gold >= 3\n-> 3\nsection 2 win\nsection 3 death\n'


def prism(text, **settings):
    return gamebook.convert(gamebook.parse(text), to="prism", **settings).text


@pytest.mark.parametrize("arguments", [["a.prism"], ["a.NM"], ["a.txt", "--to", "prism"]])
def test_a_file_holds_what_standard_output_would(run, arguments):
    result = run("convert", "-", "-o", *arguments, book=TOLL)
    assert (result.exit_code, result.stdout) == (0, "")
    assert Path(arguments[0]).read_text() == run("convert", "-", "--to", "prism", book=TOLL).stdout == prism(TOLL)


def test_the_keys_of_the_json(run):
    answer = run("convert", "-", "--to", "prism", "--json", book=TOLL).json
    assert answer == {"format": "prism", "text": prism(TOLL), "notes": [], "caveats": []}


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "give --to with one of:"),
        (["-o", "a.xyz"], ".prism, .nm"),
        (["--to", "prsim"], "did you mean prism?"),
        (["-o", "no/a.prism"], "there is no folder"),
        (["-o", "a.book", "--to", "prism"], "this is the book being read"),
    ],
)
def test_what_cannot_be_written_exits_2(run, arguments, complaint):
    Path("a.book").write_text(TOLL)
    result = run("convert", "a.book", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert complaint in result.stderr
    assert (os.listdir(), Path("a.book").read_text()) == (["a.book"], TOLL)


@pytest.mark.parametrize(
    ("counter", "change", "complaint"),
    [
        ("gold = 0", "gold += 1", "no bound was found for gold"),
        ("gold = 2", "gold *= gold", "no bound was found for gold"),
        ("gold = 1 max 1", "gold *= 0.5", "gold holds fractions that cannot be scaled"),
        ("gold = 0", "gold = 3000000000", "gold may pass 2,147,483,647"),
    ],
)
def test_a_counter_that_prism_cannot_hold_is_named(run, counter, change, complaint):
    Path("a.prism").write_text("mine")
    book = f"counter {counter}\nsection 1\n{change}\n-> 1\n-> 2 if gold = 7\nsection 2 win"
    result = run("convert", "-", "-o", "a.prism", book=book)
    assert result.exit_code == 2
    assert result.stderr.startswith("<stdin>:3:")
    assert complaint in result.stderr
    assert Path("a.prism").read_text() == "mine"


def test_dice_with_too_many_totals_are_refused():
    with pytest.raises(gamebook.LimitError, match=":3: a PRISM model must list every total"):
        prism("counter n = 1d10000\nsection 1\nroll 1d(n)\n-> 2 if roll = 7\nsection 2 win")


def test_a_counter_that_nothing_reads_is_left_out():
    assert "score" not in prism("counter score = 0\nsection 1\nscore += 1\n-> 1, 2\nsection 2 win")


def test_the_notes_say_what_the_model_leaves_out(run):
    book = 'counter x = 1d2 - 1\nsection 1\ntodo "A riddle"\nfight "Orc"\n-> 2 if 1 / x > 0\nsection 2 win'
    notes = run("convert", "-", "--to", "prism", book=book).stderr
    assert "a todo" in notes
    assert "1 fight without stats" in notes
    assert "line 5 (this divides by zero)" in notes


def test_ranges_are_tight_and_fixed_stats_are_constants(benchmark_book):
    hero = {"skill": 10, "stamina": 20, "luck": 10}
    text = gamebook.convert(benchmark_book("dungeon-80"), to="prism", set=hero).text
    for declaration in ("const int skill = 10;", "stamina : [0..20]", "initial_luck : [10..11]", " luck : [0..11]"):
        assert declaration in text


def test_fractions_are_scaled():
    text = prism("counter x = 1d2 / 4\nsection 1\n-> 2 if x > 0.3\nsection 2 win")
    assert "x : [1..2] init 1; // x, times 4" in text


def test_a_flag_is_cleared_once_nothing_can_test_it():
    text = prism('section 1\nmay "Take": gain key\n-> 2\nsection 2\n-> 3 "Unlock" if key\n-> 1\nsection 3 win')
    assert "(at'=WIN) & (key'=false); // Unlock" in text


def test_a_books_words_stay_in_comments():
    text = prism('title "Épée"\nsection 1 "endmodule\u2028\x0b鍵"\n-> 1 "剣"\n-> 2\nsection 2 win')
    assert text.isascii()
    assert [line for line in text.splitlines() if "endmodule" in line.partition("//")[0]] == ["endmodule"]


def test_the_model_is_the_same_under_any_hash_seed():
    command = [sys.executable, "-m", "gamebook", "convert", "drowned-bell", "--to", "prism"]
    first, second = (subprocess.check_output(command, env={**os.environ, "PYTHONHASHSEED": seed}) for seed in "12")
    assert first == second


@pytest.mark.parametrize("flavour", FLAVOURS)
@pytest.mark.parametrize("seed", range(5))
def test_no_play_leaves_the_ranges(flavour, seed):
    flow = Dataflow(lower(sample(seed, flavour, 1000).book))
    ranges, machine, names = find_ranges(flow), Machine(flow), list(flow.program.slots)
    seen = {machine.canonical(*machine.first[1:4])}
    pending = list(seen)
    while pending:
        step, flags, counters = pending.pop()
        for slot in flow.formulas.slots_in(flow.live[step]):
            low, high, scale = ranges.counters[names[slot]]
            assert low <= counters[slot] <= high
            assert counters[slot] * scale % 1 == 0
        for _, *after in machine.moves(step, flags, counters):
            assert (step, flow.program.steps[step].exits.index(after[0])) in ranges.ways
            if (place := machine.canonical(*after)) not in seen:
                seen.add(place)
                pending.append(place)
