"""Small changes to a file that mostly keep its structure, so that they reach past the first check."""

import io
import json
import re
import zlib
from copy import deepcopy
from zipfile import ZipFile, ZipInfo

from lxml import etree

NUMBERS = [
    "0",
    "1",
    "2",
    "007",
    "-1",
    "0.5",
    "1/0",
    "101",
    "10001",
    "1e999",
    "nan",
    "inf",
    "9" * 30,
    "9" * 400,
    "9" * 5000,
]
NUMBERS += ["٣", "²", "①", "½", "１２", "1_0", "0d0", "1d0", "101d6", "1d(0)", "1..0", "1,000", "IV", ""]
SIGNS = [*"\"'“”„\\#;:,.|=<>()[]{}*+-/&$%`_ \t\n\r\0\x0b\x0c\x1b\x1c\x85\xa0\u2028\u200b\u0301\ufeff\uffff\ud800İıßſK🗝"]
SIGNS += [
    "->",
    "::",
    "[[",
    "]]",
    "<<",
    ">>",
    "<!--",
    "<br>",
    "&#0;",
    "&#10;",
    "&#xd800;",
    "&nbsp;",
    "\\ud800",
    "\\u0000",
    "\\n",
]
WORDS = ["if", "not", "section", "win", "end", "here", "roll", "initial", "d6", "skill", "otherwise", "max", "Start"]
VALUES = [None, True, 0, -1, 1.5, 10**30, "", " ", "\ud800", "\0", "a\nb", [], {}, [[]], [None], {"id": 1}]
_TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)


def mutated(rng, data, others):
    """`others` are more files of its kind, to borrow from."""
    if rng.random() < 0.04:
        return _bytes(rng, data)
    if data.startswith(b"PK"):
        return _archive(rng, data)
    other = rng.choice(others)
    if data.startswith(b"%PDF"):
        return _pdf(rng, data, other)
    try:
        if data.startswith(b"{") and rng.random() < 0.8:
            return _json(rng, data, other)
        if data.startswith(b"<") and rng.random() < 0.7:
            return _tree(rng, data, other)
    except (ValueError, RecursionError, etree.LxmlError):
        pass  # an earlier change broke the structure
    return text(rng, data.decode(errors="replace"), other.decode(errors="replace")).encode(errors="replace")


def text(rng, words, other):
    """Changes one line, or one token."""
    split = (lambda whole: whole.splitlines(True)) if rng.random() < 0.25 else _TOKEN.findall
    parts, spare = split(words) or [""], split(other) or [""]
    at, there = rng.randrange(len(parts)), rng.randrange(len(spare))
    numerals = [place for place, part in enumerate(parts) if part.isdigit()]
    names = [place for place, part in enumerate(parts) if part.isidentifier()]
    match rng.randrange(10):
        case 0:
            del parts[at : at + rng.randint(1, 4)]
        case 1 if rng.random() < 0.1:  # enough to run a reader out of stack
            parts[at : at + rng.randint(2, 4)] *= 400
        case 1:
            parts[at] *= rng.choice([2, 3, 120, 1200]) if len(parts[at]) < 30 else 2
        case 2 | 3:
            parts[at : at + rng.randint(0, 1)] = spare[there : there + rng.randint(1, 6)]
        case 4 | 5 if numerals:
            parts[rng.choice(numerals)] = rng.choice(NUMBERS)
        case 6 if names:
            parts[rng.choice(names)] = rng.choice([*WORDS, *(parts[place] for place in names[:60])])
        case 7 if names:  # everywhere, so that the book still hangs together
            old = parts[rng.choice(names + numerals)]
            new = rng.choice([*WORDS, *NUMBERS, old.upper(), old + rng.choice(SIGNS), rng.choice(SIGNS) + old])
            parts = [new if part == old else part for part in parts]
        case _:
            parts[at : at + rng.randint(0, 1)] = [rng.choice(SIGNS)]
    return "".join(parts)


def _bytes(rng, data):
    at = rng.randrange(len(data) + 1)
    match rng.randrange(4):
        case 0:
            return data[:at]
        case 1:
            encoding = rng.choice(["utf-16", "utf-16-be", "utf-32", "cp1252", "shift_jis", "utf-7"])
            return data.decode(errors="replace").encode(encoding, "replace")
    return data[:at] + rng.randbytes(size := rng.randint(1, 4)) + data[at + size :]


def _json(rng, data, other):
    document = json.loads(data)
    holder, key = rng.choice(list(_slots(document)) or [({0: 0}, 0)])
    if isinstance(holder[key], str) and rng.random() < 0.8:
        holder[key] = text(rng, holder[key], other.decode(errors="replace"))
    elif rng.random() < 0.3:
        del holder[key]
    else:
        holder[key] = rng.choice(VALUES)
    return json.dumps(document).encode()


def _slots(holder):
    for key in holder if isinstance(holder, dict) else range(len(holder)) if isinstance(holder, list) else ():
        yield holder, key
        yield from _slots(holder[key])


def _tree(rng, data, other):
    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    root = etree.fromstring(data, parser)
    node, spare = (rng.choice(list(tree.iter("*"))) for tree in (root, etree.fromstring(other, parser)))
    words = " ".join([*spare.itertext(), *spare.values()])
    match rng.randrange(8):
        case 0 if node is not root:
            node.getparent().remove(node)
        case 1:
            node.insert(rng.randint(0, len(node)), deepcopy(spare))
        case 2:
            node.tag = spare.tag
        case 3 if node.keys():
            del node.attrib[rng.choice(node.keys())]
        case 4 | 5 if node.keys():
            key = rng.choice(node.keys())
            node.set(key, rng.choice([text(rng, node.get(key), words), rng.choice(NUMBERS + spare.values())]))
        case 6:
            for _ in range(rng.choice([1, 1, 1, 240])):
                node = etree.SubElement(node, node.tag, node.attrib)
        case _:
            node.text = text(rng, node.text or "", words)
    return etree.tostring(root)


def _pdf(rng, data, other):
    """Changes what a page draws, or else the objects around it. PDFium finds its way past wrong lengths."""
    pieces = re.split(
        rb"(?<=\sstream\n|>stream\n)(.*?)(?=endstream)", data.replace(b"stream\r\n", b"stream\n"), flags=re.DOTALL
    )
    drawn = [at for at in range(1, len(pieces), 2) if b"BT" in _inflated(pieces[at])[:2000]]
    at = rng.choice(drawn) if drawn and rng.random() < 0.7 else rng.randrange(0, len(pieces), 2)
    plain = _inflated(pieces[at])
    words = plain.decode("latin-1")
    changed = text(rng, words, words if at % 2 else other.decode("latin-1")).encode("latin-1", "replace")
    pieces[at] = changed if plain == pieces[at] else zlib.compress(changed) + b"\n"
    return b"".join(pieces)


def _inflated(stream):
    try:
        return zlib.decompressobj().decompress(stream)
    except zlib.error:
        return stream


def _archive(rng, data):
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        name = rng.choice(list(members))
    except Exception:  # an earlier change broke the archive
        return _bytes(rng, data)
    members[name] = mutated(rng, members[name], [members[name]])
    if rng.random() < 0.03:
        del members[name]
    return zipped(members)


def zipped(members):
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(ZipInfo(name), content)
    return packed.getvalue()
