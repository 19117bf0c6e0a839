"""How long each format takes to load, at two sizes, beside the .book reader on the very same book."""

import json
import os
import pkgutil
import statistics
import sys
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import gamebook
from benchmarks import samples
from benchmarks.harness import REPEATS, Figure, run_python

_SMALL, _LARGE = 400, 4000
_SECONDS, _PDF_SECONDS, _GROWTH = 1, 3, 15


def importing() -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        for extension, make in _samples():
            small, large = (Path(folder, f"{size}.{extension}") for size in (_SMALL, _LARGE))
            small.write_bytes(make(_SMALL))
            large.write_bytes(make(_LARGE))
            gamebook.convert(gamebook.load(small), twin := Path(folder, "twin.book"))
            first, tenfold, baseline = _seconds(small, _SMALL), _seconds(large, _LARGE), _seconds(twin, _SMALL)
            measured = f"{first:.2f} s; {_LARGE:,} sections {tenfold:.2f} s, {tenfold / first:.1f} times"
            most = _PDF_SECONDS if extension == "pdf" else _SECONDS
            met = first < most and tenfold < _GROWTH * first
            target = f"< {most} s; < {_GROWTH} times"
            yield Figure(f"load .{extension}, {_SMALL} sections", measured, f".book: {baseline:.2f} s", target, met)


def _samples() -> Iterator[tuple[str, Callable[[int], bytes]]]:
    for module in pkgutil.iter_modules(samples.__path__):
        for extension, make in getattr(import_module(f"{samples.__name__}.{module.name}"), "SAMPLES", {}).items():
            yield extension.removeprefix("."), make


def _seconds(path: Path, sections: int) -> float:
    repeats = REPEATS if sections == _SMALL else 1
    runs = [json.loads(run_python("-m", "benchmarks.importing", str(path)).output) for _ in range(repeats)]
    if runs[0]["sections"] < sections:
        raise RuntimeError(f"{path.name} was read as only {runs[0]['sections']} sections")
    return float(statistics.median(run["seconds"] for run in runs))


def _time_one(path: str) -> None:
    """The CPU time of the first load in a fresh process, so that the reader's imports and child processes count."""
    started = sum(os.times()[:4])
    book = gamebook.load(path)
    print(json.dumps({"seconds": sum(os.times()[:4]) - started, "sections": len(book.sections)}))


if __name__ == "__main__":
    _time_one(sys.argv[1])
