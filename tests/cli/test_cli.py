import subprocess
import sys
from pathlib import Path

import pytest

TOLL = 'param toll = 3\ncounter gold = 2\nsection 1\n-> 2 "[red]Pay\x1b" if gold >= toll\nsection 2 win'
GAMEBOOK = [sys.executable, "-m", "gamebook"]


def test_the_study_and_its_map(run):
    result = run("analyze", "deathtrap-dungeon", "--map", "map.svg")
    assert result.exit_code == 0
    assert "The shortest win takes 98 sections" in result.stdout
    assert "Minotaur" in Path("map.svg").read_text(encoding="utf-8")


def test_the_keys_of_the_json(run):
    assert " ".join(run("analyze", "antevault", "--json").json) == (
        "title sections links reachable kinds death_density bottlenecks forced forced_fights episodes cliques loops "
        "naive_route route caveats assumes"
    )
    found = run("route", "antevault", "--json").json
    assert {"route", "length", "shortest", "value", "steps", "caveats"} <= found.keys()
    assert {"section", "choice", "gains", "loses", "needs", "fights", "dice"} <= found["steps"][0].keys()


def test_no_route_exits_1_and_set_changes_the_answer(run):
    assert run("route", "-", book=TOLL).exit_code == 1
    assert run("route", "-", "--set", "toll=2", "--json", book=TOLL).json["route"] == ["1", "2"]
    assert run("route", "-", "--start", "2", "--json", book=TOLL).json["route"] == ["2"]


def test_a_books_words_are_never_markup_or_control_codes(run):
    text = run("route", "-", "--set", "gold=9", book=TOLL).stdout
    assert "[red]Pay" in text
    assert "\x1b" not in text


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["analyze", "deathtrap"], "did you mean deathtrap-dungeon?"),
        (["analyze", "-", "--set", "tol=1"], "did you mean toll?"),
        (["analyze", "-", "--set", "toll"], "NAME=VALUE"),
        (["analyze", "-", "--set", "toll=1", "--set", "toll=2"], "given twice"),
        (["analyze", "-", "--map", "map.jpg"], ".svg"),
        (["route", "-", "--via", "9"], "there is no section 9"),
        (["route", "-", "--minimize", "gold", "--maximize", "gold"], "only one of"),
    ],
)
def test_what_cannot_be_answered_exits_2(run, arguments, complaint):
    result = run(*arguments, book=TOLL)
    assert (result.exit_code, result.stdout) == (2, "")
    assert complaint in result.stderr


def test_every_error_in_a_file_comes_in_one_run(run):
    Path("a.book").write_text('section 1\n  figth "Orc"\n  gian key\n')
    errors = run("analyze", "a.book").stderr
    assert "a.book:2:3:" in errors
    assert "did you mean fight?" in errors
    assert "a.book:3:3:" in errors


def test_books(run):
    assert {"name": "antevault", "title": "ANTEVAULT", "sections": 35} in run("books", "--json").json["books"]


def test_a_closed_pipe_is_quiet():
    process = subprocess.Popen([*GAMEBOOK, "route", "antevault"], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_help_loads_nothing_heavy():
    code = "import sys, gamebook.cli; print({'lark', 'networkx', 'numpy', 'rich'} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_a_file_in_utf8_loads_no_detector_of_encodings():
    code = "import sys, gamebook; gamebook.load('drowned-bell'); print('chardet' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


def test_many_todos_are_folded(run):
    book = "section 1\n" + "".join(f'todo "riddle {n}"\n' for n in range(12)) + "-> 2\n-> 3\nsection 2 win"
    short, full = (run("check", "-", *more, book=book).stdout for more in ((), ("--todos",)))
    assert (short.count("[todo]"), full.count("[todo]")) == (5, 12)
    assert "7 more todos; --todos prints all 12" in short
    assert "error" in short.splitlines()[0]
    assert sum(found["code"] == "todo" for found in run("check", "-", "--json", book=book).json["findings"]) == 12
