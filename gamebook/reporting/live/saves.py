"""Notices when a book is saved. It looks by name, since many editors save by renaming a new file over the old."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from gamebook.support.files import folder_files

_PAUSE_SECONDS = 0.2
Stamps = dict[Path, tuple[int, ...]]


def saves(book: Path, *overlays: Path, included: Sequence[Path] = ()) -> Iterator[None]:
    """Yields at once, and then whenever the files have changed and are still again. An overlay may come and go.

    The caller may add to `included` as it learns of more files.
    """
    seen = stamps(book, *overlays)
    while True:
        known = len(included)
        yield
        built = seen = seen | (stamps(*included[known:]) if included[known:] else {})
        while True:
            time.sleep(_PAUSE_SECONDS)
            before, seen = seen, stamps(book, *overlays, *included)
            if before == seen != built:
                break


def stamps(book: Path, *overlays: Path) -> Stamps:
    """In a folder only the book's files count, so the page itself may be written there."""
    found: Stamps = {}
    with suppress(OSError):  # a file that is being replaced is missing for a moment
        for path in (*(folder_files(book) if book.is_dir() else [book]), *overlays):
            with suppress(OSError):
                status = path.stat()
                found[path] = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return found
