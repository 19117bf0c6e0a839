"""`annotate`: how far the shortest win is settled, and what to ask a person next."""

import re
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field, replace

from gamebook.analyses.annotate.questions import OpenQuestion, missing, of_doubt, that_matter
from gamebook.analyses.common.result import Caveat, Result
from gamebook.analyses.route import Route, route
from gamebook.engine.compiled import CompiledBook
from gamebook.formats.guesses import ORIGIN, applicable, guesses, with_guesses
from gamebook.model.book import Book
from gamebook.model.readings import bounding, doubts
from gamebook.support.graphs import distances

_WAY_OUT = re.compile(r"section number|section to turn to|\blink\b|\bpuzzle\b|\bjump\b")
_UNMARKED = "a rule that the import neither read, marked nor guessed at is not counted"


@dataclass(frozen=True)
class Standing(Result):
    """`length` is that of the shortest win with the guesses applied, and `sure` says that it rests on nothing open.

    No answer to the `open` questions can make a win shorter than `at_least`; where that is None, any win at all.
    """

    length: int | None
    sure: bool
    at_least: int | None
    settled: bool
    open: int
    caveats: list[Caveat] = field(default_factory=list)
    _next: list[OpenQuestion] = field(default_factory=list, repr=False)

    @property
    def questions(self) -> list[OpenQuestion]:
        """Those to ask before solving again."""
        return self._next


def standing(book: Book, compiling: Callable[[Book], CompiledBook], passed: Container[object] = ()) -> Standing:
    """`passed` has the keys of the questions that are not to be asked again."""
    found = that_matter(book, guesses(book))
    usable = applicable(book, found)
    marks = [guess if guess in usable else replace(guess, lines=(), settles=()) for guess in found]
    compiled = compiling(with_guesses(book, marks))
    lacking, questions = list(missing(compiled.book)), [OpenQuestion(guess) for guess in found]
    questions += {
        (doubt.section, doubt.words): of_doubt(doubt)
        for doubt in doubts(compiled.book)
        if doubt.part.origin != ORIGIN and not any(guess.covers(doubt) for guess in found)
    }.values()
    best = route(compiled)
    # A todo may hide anything, so a play that meets one may win there and then.
    bound = route(CompiledBook(bounding(compiled.book, is_random=False)[1]))
    at_least = 0 if lacking or not bound.shortest else bound.length
    is_sure = best.route is not None and not best.assumes and not lacking
    is_settled = (is_sure or best.length is None) and best.shortest and at_least == best.length
    near = distances([compiled.book.start], compiled.graph.successors)
    nearest = sorted((own for own in questions if own.guess.section in near), key=lambda own: near[str(own.key[0])])
    rounds = (
        [*lacking, *(own for own in questions if own.guess.section is None)],
        _on(best, questions),
        [own for own in nearest if best.route is None and _WAY_OUT.search(own.guess.sentence)],
        _on(bound, questions),
        nearest,
    )
    asked = ([own for own in some if own.key not in passed] for some in rounds)
    caveats = [Caveat("settled", _UNMARKED)]
    if not (best.shortest and bound.shortest):
        caveats.append(Caveat("length", "the search gave up before proving that no win is shorter"))
    following = [] if is_settled else next(filter(None, asked), [])
    return Standing(best.length, is_sure, at_least, is_settled, len(lacking) + len(questions), caveats, following)


def _on(way: Route, questions: Iterable[OpenQuestion]) -> list[OpenQuestion]:
    """Those of the sections in which the route assumes something, in its order."""
    places = {assumption.section for assumption in way.assumes} | set((way.route or [])[-1:])
    order = [section for section in dict.fromkeys(way.route or ()) if section in places]
    return sorted(
        (own for own in questions if own.guess.section in order), key=lambda own: order.index(str(own.key[0]))
    )
