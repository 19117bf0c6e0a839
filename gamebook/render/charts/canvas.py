"""What every chart shares: the paper, the palette, the heading, and writing the file."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from matplotlib import style
from matplotlib.figure import Figure

from gamebook.model.book import Book
from gamebook.render.maps.looks import FRAME, INK, PAPER, PENCIL
from gamebook.support.files import FilePath, check_output, write_output

SUFFIXES = (".png", ".svg", ".pdf")
BLUE, ORANGE = "#3f7fb5", "#e8862e"

_STYLE = {
    **dict.fromkeys(["figure.facecolor", "axes.facecolor"], PAPER),
    **dict.fromkeys(["text.color", "xtick.labelcolor", "ytick.labelcolor"], INK),
    **dict.fromkeys(["axes.edgecolor", "xtick.color", "ytick.color", "grid.color"], FRAME),
    **dict.fromkeys(["axes.spines.top", "axes.spines.right", "axes.spines.left", "legend.frameon"], False),
    "axes.labelcolor": PENCIL,
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.titlesize": 10.5,
    "font.size": 9,
    "grid.linewidth": 0.5,
    "ytick.major.size": 0,
    "text.parse_math": False,  # a $ in a book's words is only a $
    "svg.fonttype": "none",
    "svg.hashsalt": "gamebook",
}
_UNDATED: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}
_CLIP = re.compile(rb'(clip-path="url\(#|<clipPath id=")(p[0-9a-f]+)')
_HEADING, _MARGIN, _DPI = 0.9, 0.2, 130


@contextmanager
def chart(path: FilePath, book: Book, subtitle: str, width: float, height: float) -> Iterator[Figure]:
    """A headed figure with so many inches to draw in, which is written when the block ends."""
    kind = check_output(path, book.files, SUFFIXES).suffix.lower()[1:]
    width, height = max(width, 7), height + _HEADING
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the picture shows a box for it
        figure = Figure((width, height))
        side, foot = _MARGIN / width / 2, _MARGIN / height / 2
        room = (side, foot, 1 - 2 * side, 1 - foot - _HEADING / height)
        figure.set_layout_engine("constrained", rect=room, h_pad=0.1, w_pad=0.1)
        title = short(book.title or Path(book.file).stem, int(width * 5))
        figure.text(2 * side, 1 - 0.48 / height, title, size=19, weight="bold", family="serif")
        figure.text(2 * side, 1 - 0.76 / height, short(subtitle, int(width * 13)), size=10, color=PENCIL)
        yield figure
        content = io.BytesIO()
        figure.savefig(content, format=kind, dpi=_DPI, metadata=_UNDATED[kind])
    write_output(
        path, _numbered_clips(content.getvalue()) if kind == "svg" else content.getvalue(), book.files, SUFFIXES
    )


def _numbered_clips(svg: bytes) -> bytes:
    """Matplotlib names a clip by a hash of its corners, whose last bits vary from run to run."""
    numbers: dict[bytes, int] = {}
    return _CLIP.sub(lambda found: b"%bclip%d" % (found[1], numbers.setdefault(found[2], len(numbers))), svg)


def short(text: object, most: int = 28) -> str:
    line = "".join(c if c.isprintable() else " " for c in str(text))
    return line if len(line) <= most else line[: most - 1] + "…"
