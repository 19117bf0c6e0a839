"""Runs Graphviz in a child process, since a layout can take minutes, or crash, and cannot be interrupted."""

import math
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from gamebook.analyses.common.result import Caveat
from gamebook.formats.maps.dot_syntax import graphviz_environment
from gamebook.render.maps.frames import squared
from gamebook.support.errors import GamebookError, LimitError, Problem

_HASTY = ("-Gnslimit=0", "-Gnslimit1=1", "-Gmclimit=0.2")
# Seconds allowed, Graphviz's options, and what is lost by them.
ATTEMPTS: tuple[tuple[float, tuple[str, ...], str], ...] = (
    (10, (), ""),
    (15, _HASTY, "its arrows wander, and more of them cross"),
    (60, (*_HASTY, "-Gsplines=line"), "its arrows are straight lines, which may cross sections"),
)
_PAINT_SECONDS = 120
_BEST_DPI, _LEGIBLE_DPI = 144, 60
_PNG_SIDE = 32_000  # cairo's limit is 32,767
_PNG_PIXELS = 80_000_000  # Pillow and many viewers balk at more
# Acrobat shows no page over 200 inches.
_VECTORS = {"svg": ["-Tsvg"], "pdf": ["-Tpdf", "-Gsize=199,199"], "json": ["-Tjson0"]}
_SMALLER = "draw a part of it with --between or --around"


class _Failed(Exception):
    """Graphviz ran out of time, or gave up."""


def render(
    dot: str, suffix: str, poster: bool = False, overlay: Callable[[bytes], bytes] | None = None
) -> tuple[bytes, list[Caveat]]:
    """The "svg", "png", "pdf" or bare "json" of the best layout that finishes in time. `overlay` adds to it."""
    # A bitmap's resolution and a poster's frames depend on the layout, so those are painted in a second run.
    two_runs = poster or overlay or suffix == "png"
    options = ["-Tdot"] if two_runs else _VECTORS[suffix]
    failures: list[_Failed] = []
    for seconds, settings, loss in ATTEMPTS:
        try:
            image = _graphviz(dot.encode(), seconds, "-Kdot", *options, *settings)
        except _Failed as failure:
            failures.append(failure)
            continue
        caveats = [Caveat("layout", f"the best layout {failures[0]}, so {loss}")] if failures else []
        image = overlay(image) if overlay else image
        return _painted(squared(image), suffix) if two_runs else image, caveats
    raise LimitError(
        Problem(f"cannot lay this picture out: Graphviz {failures[-1]}", fix=f"try --episodes, or {_SMALLER}")
    )


def _painted(laid_out: bytes, suffix: str) -> bytes:
    options = ["-Tpng", f"-Gdpi={_dpi(laid_out)}"] if suffix == "png" else _VECTORS[suffix]
    try:
        return _graphviz(laid_out, _PAINT_SECONDS, "-Knop2", *options)
    except _Failed as failure:
        raise LimitError(Problem(f"cannot paint this picture: Graphviz {failure}", fix=_SMALLER)) from None


def _dpi(laid_out: bytes) -> int:
    box = re.search(rb'\bbb="([^"]+)"', laid_out)
    left, bottom, right, top = map(float, box[1].split(b",")) if box else (0, 0, 0, 0)
    width, height = (right - left) / 72 + 1, (top - bottom) / 72 + 1  # inches, with the margin
    dpi = int(min(_BEST_DPI, _PNG_SIDE / max(width, height), math.sqrt(_PNG_PIXELS / (width * height))))
    fix = f"write .svg or .pdf, or {_SMALLER}"
    if dpi < _LEGIBLE_DPI:
        raise LimitError(Problem(f"at {width:.0f} by {height:.0f} inches, this is too big for a legible PNG", fix=fix))
    return dpi


def _graphviz(dot: bytes, seconds: float, *options: str) -> bytes:
    try:
        # `run` kills the child on a timeout and on Ctrl-C. Capturing keeps Fontconfig's grumbles off the terminal.
        done = subprocess.run(
            [*_command(seconds), *options], input=dot, capture_output=True, timeout=seconds, env=graphviz_environment()
        )
    except subprocess.TimeoutExpired:
        raise _Failed(f"took over {seconds:g} seconds") from None
    except OSError as error:
        raise GamebookError(f"cannot run Graphviz: {error.strerror}") from None
    if done.returncode or not done.stdout:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise _Failed(f"failed ({said or f'status {done.returncode}'})")
    return _undated(done.stdout) if "-Tpdf" in options else done.stdout


def _undated(pdf: bytes) -> bytes:
    """So that the same map is the same bytes. Spaces keep the file's offsets right."""
    return re.sub(rb"/CreationDate \(D:[^()]*\)", lambda found: b" " * len(found[0]), pdf)


def _command(seconds: float) -> list[str]:
    if find_spec("pygraphviz"):
        child = Path(__file__).with_name("graphviz_child.py")
        return [sys.executable, "-P", str(child), str(math.ceil(seconds) + 1)]
    if program := shutil.which("dot"):
        return [program]
    fix = "pip install pygraphviz, or put Graphviz's dot on PATH; .dot needs neither"
    raise GamebookError(Problem("there is no Graphviz to lay the picture out", fix=fix))
