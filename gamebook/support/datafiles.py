"""Where the grammar and the bundled books are: inside an installed package, or beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_ROOT = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent

GRAMMAR = _ROOT / "grammar" / "gamebook.lark"
OVERLAY_GRAMMAR = _ROOT / "grammar" / "overlay.lark"
LONE_WOLF_OVERLAYS = _ROOT / "books" / "lone-wolf"


def bundled_books() -> dict[str, Path]:
    return {path.stem: path for path in sorted((_ROOT / "books").glob("*.book"))}
