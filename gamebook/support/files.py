"""Writes a user's file whole or not at all, and never over the book that it came from, or a file of another kind."""

import os
import re
import secrets
import shutil
from collections.abc import Collection
from contextlib import suppress
from itertools import count
from pathlib import Path

from gamebook.support.datafiles import bundled_books
from gamebook.support.errors import GamebookError, Problem
from gamebook.support.kinds import other_kind

FilePath = str | os.PathLike[str]
STDIN = "<stdin>"
OVERLAY = ".overlay"
_SECTION_FILE = re.compile(r"[^\d.~]*([0-9]{1,6}[a-z]?)(?:[-_. ].*)?\.(?:txt|md|markdown|x?html?|docx|odt|rtf)")


def objects_beside(mechanics: Path) -> Path:
    """Where the things are described that these Kai Chronicles mechanics name."""
    return mechanics.parent / "objects.xml"


def overlay_beside(book: Path) -> Path:
    """Where a book's own overlay is, if it has one: NAME.overlay, beside NAME.txt or the folder NAME."""
    if not os.path.isdir(book):
        return book.with_suffix(OVERLAY)
    folder = book.resolve() if book.name in ("", "..") else book
    return folder.parent / (folder.name + OVERLAY)


def twee_files(folder: Path) -> list[Path]:
    """The files of a Twee folder's story, sorted. Hidden files and `node_modules` are no part of it."""
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in (".twee", ".tw")
        and path.is_file()
        and not any(part.startswith(".") or part == "node_modules" for part in path.relative_to(folder).parts)
    ]


def section_of(path: Path) -> str:
    """The number in the name of a manuscript's file, such as sect12.htm, or else nothing."""
    found = _SECTION_FILE.fullmatch(path.name.lower())
    return found[1] if found else ""


def section_files(folder: Path) -> list[Path]:
    """The files of a folder that has one for each section, sorted."""
    return [path for path in sorted(folder.glob("*")) if section_of(path) and path.is_file()]


def folder_files(folder: Path) -> list[Path]:
    """The files that a folder's book is read from."""
    return twee_files(folder) or section_files(folder)


def check_output(
    path: FilePath, sources: tuple[str, ...], suffixes: Collection[str], *, any_name: bool = False
) -> Path:
    """Refuse, before any long work, an output that could not or must not be written.

    `sources` are the book's file, and then its overlays. `suffixes` are those of the output's own kind.
    `any_name` also allows a name that belongs to no kind, such as out.txt or /dev/stdout.
    """
    target, (source, *overlays) = Path(path), sources
    if _is_input(target, source):
        raise GamebookError(Problem("this is the book being read", str(path), fix="write to another file"))
    if any(_is_input(target, overlay) for overlay in overlays):
        raise GamebookError(Problem("this is an overlay", str(path), fix="write to another file"))
    fix = f"end its name with one of: {', '.join(suffixes)}" if suffixes else ""
    if not any_name and target.suffix.lower() not in suffixes:
        raise GamebookError(Problem("cannot tell what to write from this name", str(path), fix=fix))
    for name in (target, Path(os.path.realpath(target))):
        if kind := other_kind(name, suffixes):
            fix = "write to another file" if target.suffix.lower() in suffixes else fix
            what = f"this is {kind}" if os.path.isfile(name) else f"this is a name for {kind}"
            raise GamebookError(Problem(f"{what}, and the output is of another kind", str(path), fix=fix))
    if os.path.isdir(target):
        raise GamebookError(Problem("cannot write it: it is a folder", str(path)))
    if not os.path.isdir(target.parent):
        raise GamebookError(Problem(f"cannot write it: there is no folder {target.parent}", str(path)))
    return target


def _is_input(target: Path, source: str) -> bool:
    """By any name: a link to it, a file of its folder, the bundled book, or what standard input comes from."""
    if not os.path.isfile(target):
        return False
    inputs: list[FilePath | int] = [0 if source == STDIN else source]
    inputs += [path for path in bundled_books().values() if path.name == source]
    if os.path.isdir(source):
        inputs += folder_files(Path(source))
    for given in inputs:
        with suppress(OSError):
            if os.path.samestat(os.stat(given), target.stat()):
                return True
    return False


def write_output(
    path: FilePath, content: bytes | str, sources: tuple[str, ...], suffixes: Collection[str]
) -> str | None:
    """Gives the name of the copy that was kept of the old file, if that may have been hand work.

    It may if it is a .book, or if its name does not tell what it is.
    """
    target = check_output(path, sources, suffixes, any_name=True)
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    is_hand_work = target.suffix.lower() == ".book" or target.suffix.lower() not in suffixes
    kept = _keep_copy(target, data) if is_hand_work and os.path.isfile(target) else None
    write_whole(path, data)
    return kept


def _keep_copy(target: Path, new: bytes) -> str | None:
    """As NAME.1.bak, or the next that is free. None is needed of a file that is empty, or the same as the new."""
    try:
        if target.read_bytes() in (b"", new):
            return None
        for number in count(1):
            with suppress(FileExistsError):
                (copy := target.with_name(f"{target.name}.{number}.bak")).touch(exist_ok=False)
                break
        try:
            shutil.copy2(target, copy)
        except BaseException:
            copy.unlink()
            raise
    except OSError as error:
        message = f"cannot keep a copy of it, so it is left as it is: {error.strerror}"
        raise GamebookError(Problem(message, str(target))) from None
    return str(copy)


def write_whole(path: FilePath, data: bytes) -> None:
    """Replaces the file, whatever it is, at one stroke."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file():  # a pipe or a device cannot be replaced
            target.write_bytes(data)
            return
        target = target.resolve()
        draft = target.with_name(f".gamebook-{secrets.token_hex(6)}")
        try:
            draft.write_bytes(data)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise GamebookError(Problem(f"cannot write it: {error.strerror}", str(path))) from None
