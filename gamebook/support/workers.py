"""Shares jobs between processes.

Each worker is a fresh interpreter that imports only this package. `multiprocessing` would run the user's own script
again in each, which an unguarded script cannot bear. loky's workers import from the working folder, and print their
failures.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

Key = TypeVar("Key")
Job = TypeVar("Job")
Answer = TypeVar("Answer")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def shared(
    work: Callable[[Job], Answer], jobs: Mapping[Key, Job], workers: int, joins_in: bool = False
) -> Generator[tuple[Key, Answer], None, None]:
    """Each job's key and answer, as they come. Every worker gets one copy of `work`, and then jobs in order.

    If this process `joins_in`, it takes jobs too, from the last back. A job that is taken out of `jobs` is not begun.
    A worker that cannot start, or fails, leaves its job undone, for the caller to do. Closing this ends them all.
    """
    pending = deque(jobs)
    answers: SimpleQueue[tuple[Key, Answer] | None] = SimpleQueue()  # None says that a worker has ended
    processes: list[subprocess.Popen[bytes]] = []

    def taken(pop: Callable[[], Key]) -> Iterator[tuple[Key, Job]]:
        while True:
            try:
                key = pop()
            except IndexError:
                return
            if (job := jobs.get(key)) is not None:
                yield key, job

    def feed(process: subprocess.Popen[bytes], pickled_work: bytes) -> None:
        assert process.stdin and process.stdout
        with suppress(Exception), process.stdin, process.stdout:
            process.stdin.write(pickled_work)
            for key, job in taken(pending.popleft):
                pickle.dump(job, process.stdin)
                process.stdin.flush()
                answers.put((key, pickle.load(process.stdout)))
        answers.put(None)

    try:
        with suppress(Exception):
            pickled_work = pickle.dumps(work)  # before this process can change it by working
            for _ in range(workers if sys.executable and not getattr(sys, "frozen", False) else 0):
                processes.append(_start())
                Thread(target=feed, args=[processes[-1], pickled_work], daemon=True).start()
        running = len(processes)
        for key, job in taken(pending.pop) if joins_in else ():
            yield key, work(job)
            while not answers.empty():
                if answer := answers.get():
                    yield answer
                else:
                    running -= 1
        for _ in range(running):
            yield from iter(answers.get, None)
    finally:
        for process in processes:
            process.kill()
        for process in processes:
            process.wait()


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
    )


def _serve() -> None:
    gc.set_threshold(200_000, 50, 50)  # solvers make millions of tuples, and no cycles
    jobs: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                jobs.put(pickle.load(sys.stdin.buffer))
        finally:  # the pipe closes however the parent ends, and then nobody wants the answer
            os._exit(0)

    Thread(target=listen, daemon=True).start()
    try:
        work = jobs.get()
        while True:
            pickle.dump(work(jobs.get()), sys.stdout.buffer)
            sys.stdout.buffer.flush()
    finally:
        os._exit(1)


if __name__ == "__main__":
    _serve()
