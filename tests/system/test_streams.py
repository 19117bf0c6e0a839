"""Closed streams, a full disk and a damaged cache."""

import os
import subprocess
import sys
from shlex import quote

import pytest

from tests.system.test_surroundings import PLAIN

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a shell, and /dev/full")


def shell(line, folder):
    script = f'python() {{ {quote(sys.executable)} -B "$@"; }}; gamebook() {{ python -m gamebook "$@"; }}; {line}'
    return subprocess.run(["sh", "-c", script], cwd=folder, env=PLAIN, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("export PYTHONUNBUFFERED=1; ulimit -f 1; gamebook convert three-seals --to json > out", 2, "File too large"),
        ("gamebook check treasure-trail >&-", 2, "cannot write the answer"),
        ("gamebook --help > /dev/full", 2, "cannot write the answer"),
        ("gamebook check - <&-", 2, "<stdin>: cannot read it"),
        ("gamebook check - 0> out", 2, "<stdin>: cannot read it"),
        ("gamebook check nothing 2> /dev/full", 2, ""),
        ("gamebook convert treasure-trail -o out.book <&- >&- 2>&- && test -s out.book", 0, ""),
    ],
)
def test_a_stream_that_fails(tmp_path, line, status, said):
    done = shell(line, tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (status, bool(said))
    assert said in done.stderr


KERNEL = """
import resource
from pathlib import Path
from gamebook.engine.odds.grid.compiled import kernel

def double(x):
    return 2 * x

def ask():
    fresh = kernel(double)
    print(fresh(21), "loaded" if fresh.stats.cache_hits else "compiled")

def empty(pattern):
    [path] = Path().rglob(pattern)
    path.write_bytes(b"")

ask()
for pattern in "*.nbi", "*.nbc":
    empty(pattern), ask(), ask()
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
empty("*.nbi"), ask()
"""


def test_a_cache_that_is_damaged_or_cannot_be_written(tmp_path):
    (tmp_path / "script.py").write_text(KERNEL)
    done = shell(f"export NUMBA_CACHE_DIR={quote(os.fspath(tmp_path))}; python script.py", tmp_path)
    assert done.stderr == ""
    assert done.stdout.splitlines() == ["42 compiled", *["42 compiled", "42 loaded"] * 2, "42 compiled"]
