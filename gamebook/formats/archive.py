"""The zip files that .docx, .odt and .epub are."""

import io
import zlib
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from gamebook.formats.source import Source
from gamebook.support import limits
from gamebook.support.errors import LimitError, Problem

_PIECE = 1 << 20


def open_zip(source: Source) -> ZipFile:
    """An archive whose members can all be read, and together unpack to no more than a file may hold."""
    if not source.data.startswith(b"PK"):
        raise source.error("this is not a .docx, .odt or .epub file: it is not a zip archive inside")
    try:
        archive = ZipFile(io.BytesIO(source.data))
        _check(archive, source)
    except (BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError):
        raise source.error("the file is cut off or damaged", fix="save or download it again") from None
    return archive


def _check(archive: ZipFile, source: Source) -> None:
    members = archive.infolist()
    if len(members) > limits.UNPACKED_FILES or sum(member.file_size for member in members) > limits.UNPACKED_BYTES:
        most = f"{limits.UNPACKED_BYTES // 10**6} MB or {limits.UNPACKED_FILES:,} files"
        raise LimitError(Problem(f"it unpacks to over {most}, which is the limit", source.file))
    for member in members:
        if member.flag_bits & 1:
            raise source.error("the file is locked with a password", fix="save it without one")
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise BadZipFile
        # A piece at a time, since a member that lies about its size shows only in its checksum.
        with archive.open(member) as stream:
            while stream.read(_PIECE):
                pass
