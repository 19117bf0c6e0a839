"""Times one call in a fresh process, start-up and reading the book left out: `python -m benchmarks.call NAME BOOK`."""

import json
import sys
import time
from dataclasses import asdict

from benchmarks.plain_route import plain_route
from gamebook import analyze, load, route


def main(name: str, path: str) -> None:
    book = load(path)
    started = time.perf_counter()
    result = plain_route(book) if name == "plain_route" else route(book) if name == "route" else analyze(book)
    seconds = time.perf_counter() - started
    print(json.dumps({"seconds": seconds, **asdict(result)}, default=str))


if __name__ == "__main__":
    main(*sys.argv[1:])
