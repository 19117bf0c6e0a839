import os
import sys
from pathlib import Path

import pytest

import gamebook

BOOK = """1
To search, turn to 2. To go on, turn to 3. To read the wall, turn to 6.

2
You pick up an iron key. Turn to 7.

3
If you have the iron key, turn to 4. If not, turn to 5.

4
You have won.

5
You are dead.

6
Add up the letters, and turn to that paragraph. To give up, turn to 5.

7
The stairs go down. Turn to 3.
"""
OVERLAY = Path("key.overlay")


@pytest.fixture
def annotate(run):
    Path("key.txt").write_text(BOOK)
    return lambda answers, *options: run("annotate", "key.txt", *options, book=answers)


def verdict(result):
    return tuple(result.json[key] for key in ("length", "sure", "at_least", "settled"))


def test_a_todo_off_the_route_keeps_the_win_from_being_settled(annotate):
    assert verdict(annotate("\n\nq\n", "--json")) == (5, True, 2, False)
    assert gamebook.route(gamebook.load("key.txt"), sure=True).length == 5
    assert verdict(annotate("-> (4)\n", "--json")) == (3, True, 3, True)


def test_what_is_dismissed_is_not_asked_again_and_what_is_skipped_is(annotate):
    annotate("s\n\nn\n")
    again = annotate("\n").stdout
    assert [line for line in again.splitlines() if line.startswith("Section")] == ["Section 2"]
    assert "settled: it takes 5 sections" in again


def test_a_typed_condition_asks_where_its_flag_is_gained(annotate):
    result = annotate("\nif password\n7\nn\n")
    assert "Where does the hero get password?" in result.stdout
    assert gamebook.route(gamebook.load("key.txt"), sure=True).steps[2].gains == ["password"]


@pytest.mark.parametrize(("answer", "why"), [("gian key", "did you mean gain"), ("-> 9", "has no link to 9")])
def test_a_faulty_answer_is_not_saved(annotate, answer, why):
    result = annotate(f"{answer}\n")
    assert (result.exit_code, OVERLAY.exists()) == (2, False)
    assert why in result.stderr


def test_the_users_lines_stay_as_they_are(annotate):
    OVERLAY.write_bytes("\ufeff# mine\r\nsection 7   gain hat".encode())
    annotate("counter keys = 0 | keys += 1\nq\n")
    assert OVERLAY.read_bytes().startswith(
        "\ufeff# mine\r\ncounter keys = 0\r\nsection 7   gain hat\r\nsection 2".encode()
    )
    assert not gamebook.load("key.txt").stale


def test_a_draft_is_no_fact_until_it_is_accepted(annotate):
    assert annotate("", "--draft", "--json").json["guesses"] == 2
    first = OVERLAY.read_text()
    assert annotate("", "--draft", "--json").json["guesses"] == 0
    assert OVERLAY.read_text() == first
    assert gamebook.route(gamebook.load("key.txt"), sure=True).route is None
    assert verdict(annotate("\n\nn\n", "--json", "--guess")) == (5, True, 5, True)


def test_what_cannot_be_annotated(annotate, run):
    assert "a file of your own" in run("annotate", "antevault").stderr
    Path("more.overlay").write_text("section 7 gain hat")
    assert "read before this" in annotate("", "--with", "more.overlay").stderr
    OVERLAY.write_bytes(b"# caf\xe9\n")
    assert "UTF-8" in annotate("\n").stderr
    assert OVERLAY.read_bytes() == b"# caf\xe9\n"


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pty")
def test_in_a_terminal_a_slip_is_asked_again_tab_completes_and_ctrl_c_loses_nothing(annotate):
    import pty
    import signal
    import subprocess

    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "gamebook", "annotate", "key.txt"]
    surroundings = {**os.environ, "PYTHONPATH": str(Path(gamebook.__file__).parent.parent), "TERM": "dumb"}
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=surroundings) as process:
        os.close(theirs)
        for keys in (b"gian\r", b"gain iro\t\r", b""):
            seen = b""
            while not seen.endswith(b"\n> "):
                seen += os.read(ours, 4096)
            os.write(ours, keys)
        process.send_signal(signal.SIGINT)
        os.write(ours, b"\r")  # readline looks for a signal only between keys
    os.close(ours)
    assert process.returncode == 130
    assert "  gain iron_key\n" in OVERLAY.read_text()
