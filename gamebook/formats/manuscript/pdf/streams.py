"""Measures what PDFium would unpack from a PDF, since it cannot be stopped within a page."""

import base64
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress

from gamebook.formats.source import Source
from gamebook.support import limits
from gamebook.support.errors import LimitError, Problem

_STREAM = re.compile(rb"(?<!end)stream\r?\n")
_FILTER = re.compile(rb"/(Flate|Fl|LZW|RunLength|RL|ASCII85|A85|ASCIIHex|AHx)(?:Decode)?\b")
_NO_DRAWING = re.compile(rb"/Subtype\s*/(?:Image|OpenType|\w+C)\b|/Length1|/EmbeddedFile")
_PIECE = 4096

Unpacker = Callable[[memoryview], Iterator[bytes]]


def check_unpacked(source: Source) -> None:
    """Raises LimitError as soon as a stream, or all of them together, come to too much at any of their filters."""
    total = 0
    for packed, filters in _streams(source.data):
        for unpack in filters:
            unpacked = bytearray()
            for piece in unpack(packed):
                unpacked += piece
                total += len(piece)
                if len(unpacked) > limits.PDF_PAGE_BYTES or total > limits.UNPACKED_BYTES:
                    page, whole = limits.PDF_PAGE_BYTES // 10**6, limits.UNPACKED_BYTES // 10**6
                    message = f"it unpacks to over {page} MB for a page, or {whole} MB in all, which is the limit"
                    raise LimitError(Problem(message, source.file))
            packed = memoryview(unpacked)


def _streams(data: bytes) -> Iterator[tuple[memoryview, list[Unpacker]]]:
    """Each but the pictures and fonts, with its filters in order. One that names none may refer to Flate elsewhere."""
    end = 0
    while found := _STREAM.search(data, end):
        head = data[end : found.start()].rpartition(b" obj")[2]
        end = data.find(b"endstream", found.end()) % (len(data) + 1)
        if not _NO_DRAWING.search(head):
            filters = [_UNPACKERS[name] for name in _FILTER.findall(head)]
            yield memoryview(data)[found.end() : end], filters or [_flate]


def _flate(packed: memoryview) -> Iterator[bytes]:
    unpacker = zlib.decompressobj()
    with suppress(zlib.error):
        for at in range(0, len(packed), _PIECE):
            yield unpacker.decompress(packed[at : at + _PIECE])
            if unpacker.eof:
                return


def _lzw(packed: memoryview) -> Iterator[bytes]:
    """Code 256 clears the table, and 257 ends the stream. Codes widen one entry early, as is the default."""
    table, last, bits, held = [bytes([code % 256]) for code in range(258)], b"", 0, 0
    for byte in packed:
        bits, held = bits << 8 | byte, held + 8
        if held < (width := min((len(table) + 1).bit_length(), 12)):
            continue
        held -= width
        code, bits = divmod(bits, 1 << held)
        if code == 257:
            return
        if code == 256:
            table, last = table[:258], b""
            continue
        word = table[code] if code < len(table) else last + last[:1]
        if last and len(table) < 4096:
            table.append(last + word[:1])
        yield (last := word)


def _run_length(packed: memoryview) -> Iterator[bytes]:
    at = 0
    while at < len(packed) and (count := packed[at]) != 128:
        length, times = (count + 1, 1) if count < 128 else (1, 257 - count)
        yield bytes(packed[at + 1 : at + 1 + length]) * times
        at += 1 + length


def _ascii85(packed: memoryview) -> Iterator[bytes]:
    letters = re.sub(rb"[^!-uz]+", b"", bytes(packed).partition(b"~")[0])
    with suppress(ValueError):
        for groups in re.finditer(rb"(?:z|[!-u]{1,5}){1,1000}", letters):
            yield base64.a85decode(groups[0])


def _hexadecimal(packed: memoryview) -> Iterator[bytes]:
    digits = re.sub(rb"[^0-9A-Fa-f]+", b"", bytes(packed).partition(b">")[0])
    yield bytes.fromhex((digits + b"0" * (len(digits) % 2)).decode())


_UNPACKERS: dict[bytes, Unpacker] = {
    b"Flate": _flate,
    b"Fl": _flate,
    b"LZW": _lzw,
    b"RunLength": _run_length,
    b"RL": _run_length,
    b"ASCII85": _ascii85,
    b"A85": _ascii85,
    b"ASCIIHex": _hexadecimal,
    b"AHx": _hexadecimal,
}
