"""Past each limit the command refuses, and names it. The caps on memory and time only guard against a runaway."""

import io
import os
import re
import subprocess
import sys
import zipfile
import zlib
from fractions import Fraction
from itertools import pairwise

import pytest

from benchmarks.printing import pdf_of
from benchmarks.samples import extremes
from gamebook.support import limits
from tests import ROOT

resource = pytest.importorskip("resource")
MEMORY, SECONDS = 2 * 1024**3, 60


def capped(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))

    command, env = [sys.executable, "-m", "gamebook", *arguments], os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return subprocess.run(command, capture_output=True, encoding="utf-8", preexec_fn=cap, env=env, timeout=5 * SECONDS)


def swollen_document():
    packed = io.BytesIO()
    archive = zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with archive, archive.open("word/document.xml", "w") as member:
        for _ in range(limits.UNPACKED_BYTES // 10**6 + 1):
            member.write(b" " * 10**6)
    return packed.getvalue()


FIGHT = 'rules fighting-fantasy\nsection 1\nfight "Hydra" skill 5 stamina 5 attacks {}\nwin'
PAST = {
    "50 MB": lambda: "#" * (limits.FILE_BYTES + 1),
    "100,000 sections": lambda: extremes.chain(limits.SECTIONS + 1),
    "10,000 flags": lambda: "section 1\ngain " + ", ".join(f"key{n}" for n in range(limits.FLAGS + 1)),
    "100 brackets": lambda: f"section 1\nroll {'(' * (limits.NESTING + 1)}1{')' * (limits.NESTING + 1)}",
    "nested too deep": lambda: f"section 1\nroll {'(' * 20_000}1{')' * 20_000}",
    "100 dice": lambda: extremes.single_dice(limits.DICE + 1),
    "10,000 sides": lambda: extremes.dice(1, limits.DIE_SIDES + 1),
    "over 1,000 digits": lambda: "section 1\nroll " + "9" * (limits.DIGITS + 1),
    "grows past 1,000 digits": lambda: extremes.multiplied(2),
    "over 1,000 things": lambda: f"counter gold = 2\nsection 1\nlose {10**30} of gold, rope\nwin",
    "a number up to 100": lambda: FIGHT.format(limits.FOE_ATTACKS + 1),
}


def doubling(first, link, last):
    """Each of 40 parts uses the next one twice."""
    return first + "".join(link.format(n, n + 1) for n in range(40)) + last.format(40)


def swollen_page():
    return pdf_of([zlib.compress(zlib.compress(b" " * (limits.PDF_PAGE_BYTES + 1)))], filters="/FlateDecode " * 2)


LONG = ":: Start\nA\n:: Long\n" + "(set: $a to $b)" * 2000 + "\n"
CALLS = "~ f0()\n-> END\n", "=== function f{0}\n~ f{1}()\n~ f{1}()\n", "=== function f{}\nA\n"
IMPORTS_PAST = [
    ("docx", "200 MB", swollen_document),
    ("odt", "200 MB", swollen_document),
    ("pdf", "20 MB for a page", swollen_page),
    ("pdf", "5,000 pages", lambda: pdf_of([b""] * (limits.PDF_PAGES + 1))),
    ("twee", "1,000,000 lines", lambda: LONG + "".join(f':: {n}\n(display: "Long")\n' for n in range(600))),
    ("twee", "over 100 deep", lambda: ":: Start\n" + "(if: $a)[" * 20_000),
    ("ink", "200,000 steps", lambda: doubling(*CALLS)),
    ("ink", "over 30 deep", lambda: "{a:" * 20_000 + "}" * 20_000),
]
CASES = [*(("book", named, make) for named, make in PAST.items()), *IMPORTS_PAST]


@pytest.mark.parametrize(("kind", "named", "make"), CASES, ids=[f"{kind}: {named}" for kind, named, _ in CASES])
def test_past_a_limit_the_refusal_names_it(kind, named, make, tmp_path):
    content, file = make(), tmp_path / f"big.{kind}"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    done = capped("route", str(file))
    file.unlink()
    assert (done.returncode, done.stdout) == (2, "")
    assert named in done.stderr and file.name in done.stderr
    assert "Traceback" not in done.stderr and len(done.stderr) < 1_000


ROWS = {
    "File size": "{FILE_BYTES} MB",
    "A `.docx`, `.odt` or `.epub`, unpacked": "{UNPACKED_BYTES} MB, in {UNPACKED_FILES:,} files",
    "A PDF": "{PDF_PAGES:,} pages, and {PDF_LETTERS:,} characters",
    "A PDF unpacked, without its pictures and fonts": "{PDF_PAGE_BYTES} MB for a page, and {UNPACKED_BYTES} MB in all",
    "Lines of one page, with its includes written out": "{PAGE_LINES:,}",
    "Lines of a Twine story, with its includes, headers and menus written out": "{SCRIPT_LINES:,}",
    "Rounds of a `<<for>>`": "{SUGARCUBE_ROUNDS}",
    "Widgets inside one another, with their passage": "{SUGARCUBE_DEPTH}",
    "Pieces of markup in a passage, with its widgets and loops written out": "{SUGARCUBE_PIECES:,}",
    "Pieces of markup that SugarCube's widgets and loops stand for": "{SUGARCUBE_INLINED:,}",
    "Macros and hooks inside one another": "{NESTING}",
    "Words that one value could be": "{CASES:,}",
    "Values of a number that is made into a word or an item": "{FEW_VALUES:,}",
    "How far a number falls below 0": "{LOWEST:,}",
    "Sections": "{SECTIONS:,}",
    "Steps of an ink story, with its calls written out": "{INK_STEPS:,}",
    "Places in a Harlowe passage that its macros are aimed at, counted for each macro": "{HARLOWE_AIMS:,}",
    "Braces, weave or includes inside one another, in ink": "{INK_NESTING}",
    "Calls that follow from one call of a function to itself": "{INK_RECURSION}",
    "Times that a tunnel or a thread is within itself": "{INK_REENTRIES}",
    "Calls and branches inside one another": "{INK_CALLS}",
    "Parts of a formula, with each remainder and the like written out": "{CASES:,}",
    "Includes inside one another": "{INCLUDES}",
    "Rules of one section of Lone Wolf mechanics": "{KAI_RULES}",
    "Flags": "{FLAGS:,}",
    "Brackets inside one another": "{NESTING:,}",
    "Statements that all the uses of `do` stand for": "{EXPANDED:,}",
    "Digits in a number, or characters in a section's id": "{DIGITS:,}",
    "Dice in one expression": "{DICE:,}",
    "Sides of a die": "{DIE_SIDES:,}",
    "Picks of a `lose N of` that lists a counter": "{PICKS:,}",
    "Attacks of one foe": "{FOE_ATTACKS:,}",
    "Sections in all the cliques listed": "{CLIQUE_MEMBERS:,}, and one for each link that goes both ways",
}


def test_the_manual_states_every_limit():
    page = (ROOT / "docs" / "limits.md").read_text(encoding="utf-8")
    rows = [[cell.strip() for cell in line.split("|")] for line in page.splitlines() if line.startswith("|")]
    stated = {cell: beside for row in rows for cell, beside in pairwise(row)}
    values = {name: value for name, value in vars(limits).items() if name.isupper()}
    values |= {name: Fraction(value, 10**6) for name, value in values.items() if name.endswith("BYTES")}
    assert set(re.findall(r"{(\w+)", " ".join(ROWS.values()))) == set(values)
    assert {row: stated[row] for row in ROWS} == {row: cell.format_map(values) for row, cell in ROWS.items()}
