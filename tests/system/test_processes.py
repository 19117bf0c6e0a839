"""Workers and Graphviz start however the caller was started, and none outlives Ctrl-C."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.system.test_surroundings import PLAIN

# Only a worker can answer, since the parent's own way of answering is taken away.
ASK = """
import gamebook
from gamebook.analyses.common import rolled
from gamebook.support import workers
from gamebook.engine.odds.explicit.solver import ExplicitSolver

def ask():
    workers.cores, rolled._START_UP_SECONDS, rolled.Question.__call__ = lambda: 2, 0, None
    workers.shared = lambda *given, joins_in, shared=workers.shared: shared(*given)
    ExplicitSolver.groups = lambda self, heroes: [heroes[:3], heroes[3:]]
    book = gamebook.parse("counter wit = 1d6\\nsection 1\\n-> 2 if wit > 4\\nsection 2 win")
    print(gamebook.odds(book, exact=True).win, flush=True)
"""
SPAWNED = """
if __name__ == "__main__":
    import multiprocessing
    with multiprocessing.get_context("spawn").Pool(1) as pool:  # a daemon, which multiprocessing allows no children
        pool.apply(ask)
"""
NOT_POSIX = """
import os, signal, sys
import click, networkx, rich.progress
for name in "fcntl", "resource", "termios", "pty", "pwd", "grp", "readline":
    sys.modules[name] = None
for name in "fork", "sched_getaffinity", "killpg", "setsid", "getuid", "sysconf", "fchmod":
    vars(os).pop(name, None)
for name in "alarm", "setitimer", "SIGALRM", "SIGPIPE", "SIGHUP":
    vars(signal).pop(name, None)
import gamebook.cli
assert workers.cores() > 0
"""


@pytest.mark.parametrize("ending", [f"{NOT_POSIX}ask()", SPAWNED], ids=["unguarded, without POSIX", "spawn"])
def test_workers_answer_a_script_that_runs_once(tmp_path, ending):
    (tmp_path / "script.py").write_text(ASK + ending)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, env=PLAIN, capture_output=True, timeout=120)
    assert (done.stdout.split(), done.stderr) == ([b"1/3"], b"")


def living(group):
    """The command lines in a process group."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            state, _, its_group = (process / "stat").read_bytes().rpartition(b")")[2].split()[:3]
            if int(its_group) == group and state != b"Z":
                found.append((process / "cmdline").read_bytes())
    return found


def soon(is_so, seconds):
    deadline = time.monotonic() + seconds
    while not is_so() and time.monotonic() < deadline:
        time.sleep(0.01)
    return is_so()


TANGLE = "".join(f"section {n} -> {n * 7 % 1500 + 1}, {n * 31 % 1500 + 1}, {n % 1500 + 1}\n" for n in range(1, 1501))
TWO_CORES = "from gamebook.support import workers; workers.cores = lambda: 2; from gamebook.cli import main; main()"


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    ("send", "command", "child"),
    [
        ("killpg", "draw tangle.book -o map.svg", b"graphviz_child"),
        ("kill", "report deathtrap-dungeon -o page.html", b"-m\0gamebook."),
    ],
    ids=["Graphviz, from a terminal", "workers, when only the parent is told"],
)
def test_no_child_outlives_ctrl_c(tmp_path, send, command, child):
    (tmp_path / "tangle.book").write_text(TANGLE)
    with subprocess.Popen(
        [
            sys.executable,
            "-c",
            f"import signal; signal.signal(2, signal.default_int_handler); {TWO_CORES}",
            *command.split(),
        ],
        cwd=tmp_path,
        env=PLAIN,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        try:
            assert soon(lambda: any(child in line for line in living(process.pid)), 60)
            time.sleep(0.3)  # until it is at work
            getattr(os, send)(process.pid, signal.SIGINT)
            assert (process.wait(20), process.stderr.read()) == (130, b"interrupted\n")
            assert soon(lambda: not living(process.pid), 2)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    assert os.listdir(tmp_path) == ["tangle.book"]
