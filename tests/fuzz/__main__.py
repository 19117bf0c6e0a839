"""Fuzzes for a given CPU time, and saves the shortest input for each kind of failure. Needs POSIX, for its timer."""

import argparse
import os
import signal
import time
import traceback
from collections import Counter
from itertools import count
from pathlib import Path

from tests.fuzz import cases, promises


class Slow(BaseException):
    """Not an Exception, so that nothing in the product catches it."""


def give_up(_, frame):
    if not any("numba" in Path(own.f_code.co_filename).parts for own, _ in traceback.walk_stack(frame)):  # compiling
        raise Slow


def cpu_time():
    """In seconds, with that of the processes that have read a file for us."""
    return time.process_time() + sum(os.times()[2:4])


def options():
    parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
    parser.add_argument("finds", type=Path, help="the folder to save failures in")
    parser.add_argument("--seconds", type=float, default=60, help="of CPU time")
    parser.add_argument("--first", type=int, default=0, help="the number of the first input")
    parser.add_argument("--kinds", nargs="+", default=[*cases.KINDS, "typed"], choices=[*cases.KINDS, "typed"])
    parser.add_argument("--seeds", type=Path, help="a folder of more files to start from")
    parser.add_argument("--study", type=int, default=20, help="also analyse one book in this many")
    return parser.parse_args()


def save(folder, kind, data, error):
    frames = traceback.extract_tb(error.__traceback__)
    last = [frame for frame in frames if "gamebook" in Path(frame.filename).parts] or frames
    at = last[0 if isinstance(error, Slow) else -1]
    path = folder / f"{type(error).__name__}-{Path(at.filename).stem}-{at.lineno}.{kind}"
    if not path.exists() or len(data) < path.stat().st_size:
        path.write_bytes(data)
        Path(f"{path}.log").write_text("".join(traceback.format_exception(error)), "utf-8", "backslashreplace")


def main():
    given = options()
    given.finds.mkdir(parents=True, exist_ok=True)
    signal.signal(signal.SIGVTALRM, give_up)
    tried, taken, failed, spent = Counter(), Counter(), Counter(), Counter()
    deadline, studied, cut = cpu_time() + given.seconds, 0, 0
    for number in count(given.first):
        if (began := cpu_time()) > deadline:
            break
        kind = min(given.kinds, key=spent.__getitem__)
        data = ascii(cases.typed(number)).encode() if kind == "typed" else cases.file(kind, number, given.seeds)
        tried[kind] += 1
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, 10, 3)
            if kind == "typed":
                taken[kind] += promises.command(cases.typed(number), cases.TYPED_BOOK)
            elif book := promises.read(kind, data):
                taken[kind] += 1
                if taken[kind] % given.study == 0:
                    studied += 1
                    try:
                        signal.setitimer(signal.ITIMER_VIRTUAL, 2, 3)
                        promises.study(book)
                    except Slow:  # a search may rightly use its whole budget
                        cut += 1
        except (Exception, Slow) as error:
            failed[kind] += 1
            save(given.finds, kind, data, error)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        spent[kind] += cpu_time() - began
    for kind in given.kinds:
        print(f"{kind:11}{tried[kind]:8} tried{taken[kind]:8} accepted{failed[kind]:6} failed or slow")
    print(f"{tried.total()} inputs, {studied} analysed ({cut} cut short), in {cpu_time():.0f} s of CPU time")
    raise SystemExit(bool(failed.total()))


main()
