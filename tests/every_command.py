"""A script that runs every command in the current folder, and saves what each prints. See test_surroundings.py."""

import io
import locale
import sys
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path

from gamebook.cli import main

# Turkish has its own capital of i, German its own decimal point, and both their own order of letters.
BOOK = """title "İzmir → Ægir’s Isle"
rules fighting-fantasy
param price = 1.5
counter skill = 7
counter stamina = 4
counter luck = 3
counter GOLD_COINS = 1d3
section 1 "Café"
  choose 2 of Iron, ivory, Öl, zinc, amber
  may "Buy “Ink”" if gold_coins >= price: gold_coins -= price; gain Ink, quill, wax
  -> "île" "Sail" if iron or ivory or öl
  -> Inn, ash, Zoo
section "île"
  FIGHT "Troll" SKILL 7 STAMINA 2
  -> Inn if zinc and amber
  -> 9 if ink and quill and wax
  -> ash if ghost or wraith or shade
section Inn -> 1, ash
section ash death "Brûlé"
section Zoo -> Zoo
section 9 WIN
section lost end
"""
COMMANDS = [
    *(
        f"{command} isle.book{form}"
        for command in (
            "analyze",
            "route",
            "route --safest",
            "endings",
            "items",
            "check",
            "odds --detail --watch gold_coins",
            "simulate --plays 1200",
            "sweep --vary price=1,2.5",
            "play --seed 1 --hints",
        )
        for form in ("", " --json")
    ),
    *(f"convert isle.book --to {format}" for format in ("book", "json", "graphml", "dot", "mermaid", "prism")),
    "fight --skill 7 --stamina 4 --luck 3 --foe 7/4",
    "books",
    "plugins",
    "convert capitals.dot --to book",
    "draw isle.book --items --doomed --route",
    "draw isle.book --heat visits -o map.svg",
    "draw isle.book -o map.pdf",
    "report isle.book -o page.html",
    "sweep isle.book --vary price=1,2.5 --csv table.csv",
    "route isle.book --via ile",
    "annotate isle.book --draft",
    "--help",
]

if __name__ == "__main__":
    locale.setlocale(locale.LC_ALL, "")  # as a program that embeds the library may
    print(locale.localeconv()["decimal_point"], sys.stdout.encoding)
    Path("isle.book").write_bytes(BOOK.encode())
    Path("capitals.dot").write_bytes(b"STRICT DIGRAPH { 1 -> 2 [label=<<I>Inn</I>>] }")
    for number, command in enumerate(COMMANDS):
        console = io.TextIOWrapper(io.BytesIO(), sys.stdout.encoding, write_through=True)
        with redirect_stdout(console), redirect_stderr(console), suppress(SystemExit):
            main(command.split())
        Path(f"{number}.{command.split()[0]}").write_bytes(console.buffer.getvalue())
