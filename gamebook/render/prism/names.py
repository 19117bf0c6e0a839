"""Any name as an identifier, and any text as a comment, that PRISM and Storm both accept."""

import re
import unicodedata

from gamebook.rules.steps import is_private

_KEYWORDS = """
    A bool C ceil clock const csg ctmc ctmdp double dtmc E endinit endinvariant endmodule endobservables endplayer
    endrewards endsystem F false filter floor formula func G global I init int invariant label log LRA ma max mdp min
    mod module multi nondeterministic observable observables of P player Pmax Pmin pomdp popta pow prob probabilistic
    pta R rate rewards Rmax Rmin round S smg stochastic system T true U W X
    maxmax maxmin minmax minmin Pmaxmax Pmaxmin Pminmax Pminmin Rmaxmax Rmaxmin Rminmax Rminmin
"""
_LONGEST = 40


def display_name(name: str) -> str:
    """A variable's name for people, be it the book's or the rules' own."""
    return name[1:] if is_private(name) else name


def comment(text: str) -> str:
    return "// " + " ".join(text.split()).encode("unicode_escape").decode()


class Names:
    """Hands out identifiers, no two alike."""

    def __init__(self) -> None:
        self._taken = set(_KEYWORDS.split())

    def fresh(self, wanted: str) -> str:
        letters = unicodedata.normalize("NFKD", wanted).encode("ascii", "ignore").decode()
        stem = "_".join(re.findall("[A-Za-z0-9]+", letters.replace("'", "")))[:_LONGEST]
        stem = stem if stem[:1].isalpha() else f"x{stem}"
        name, number = stem, 1
        while name in self._taken:
            number += 1
            name = f"{stem}_{number}"
        self._taken.add(name)
        return name
