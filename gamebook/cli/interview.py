"""The to and fro of `annotate`: ask, check the answer, save it, and solve again."""

import re
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext, redirect_stdout, suppress
from dataclasses import replace
from pathlib import Path

from gamebook.analyses.annotate import Standing, standing
from gamebook.analyses.annotate.questions import OpenQuestion
from gamebook.cli.answers import Answers
from gamebook.cli.options import print_json
from gamebook.engine.compiled import CompiledBook
from gamebook.formats.guesses import guesses
from gamebook.formats.overlays import with_lines
from gamebook.formats.overlays.adding import add_to_overlay
from gamebook.model.book import Book, find_section, flags_of
from gamebook.model.names import fold
from gamebook.model.wording import name_text
from gamebook.render.terminal import annotating as screens
from gamebook.render.terminal.page import Page, styled
from gamebook.support.errors import GamebookError, Problem
from gamebook.support.files import STDIN

_KEYWORDS = ("gain", "learn", "lose", "if", "not", "and", "or", "may", "done", "death", "win", "initial", "counter")


class Interview:
    """Answers come from a person, or from a pipe, one a line."""

    def __init__(self, book: Book, overlay: Path, compiling: Callable[[Book], CompiledBook]) -> None:
        self._book, self._overlay, self._compiling = book, overlay, compiling
        self._passed: set[object] = set()
        self._tally: Counter[str] = Counter()
        self._answers = Answers()
        self._names: list[str] = []

    def hold(self, as_json: bool) -> None:
        if self._answers.are_typed and not as_json:
            self._complete_names()
        with redirect_stdout(sys.stderr) if as_json else nullcontext():
            try:
                last = self._ask_all()
            finally:
                counts = ", ".join(f"{self._tally[how]} {how}" for how in ("accepted", "typed", "dismissed", "skipped"))
                saved = f" Saved in {self._overlay}." * (self._tally.total() > self._tally["skipped"])
                Page().line().text(f"Answers: {counts}.{saved}").show()
        if as_json:
            print_json(last.to_dict())

    def _ask_all(self) -> Standing:
        said: object = None
        goes_on = True
        while True:
            now = standing(self._book, self._compiling, self._passed)
            is_last = not (now.questions and goes_on)
            if is_last or (now.length, now.sure) != said:
                page = Page().line().text(styled(screens.verdict(now), "bold"))
                (page.with_caveats(now.caveats) if is_last else page).show()
            if is_last:
                return now
            if not said:
                screens.help_page().show()
            said = now.length, now.sure
            for question in now.questions:
                how = self._ask(question)
                goes_on = how != "quit"
                if how in ("quit", "typed") or (how == "dismissed" and question.guess.lines):  # the route may change
                    break

    def _ask(self, question: OpenQuestion) -> str:
        """How it was answered."""
        screens.question_page(question, self._book.sections.get(question.guess.section or "")).show()
        while (typed := self._answers.read()) not in (None, "q", "quit"):
            try:
                how, lines = self._meaning(question, typed or "")
                book = _checked(self._book, lines)
            except GamebookError as error:
                if not self._answers.are_typed:  # every later answer would go to the wrong question
                    raise GamebookError(Problem(str(error), STDIN, self._answers.line)) from None
                Page().text(styled(str(error), "red"), indent=2).show()
                continue
            if how:
                if lines:
                    add_to_overlay(self._overlay, lines)
                self._book, self._names = book, []
                self._passed.add(question.key)
                self._tally[how] += 1
                return how
        return "quit"

    def _meaning(self, question: OpenQuestion, typed: str) -> tuple[str, str]:
        """What kind of answer it is, and its lines. A request to be shown something is no answer."""
        if typed in ("?", "help"):
            screens.help_page().show()
        elif wanted := re.fullmatch(r"t(?: +(\w+))?", typed):
            key = wanted[1] or question.guess.section or self._book.start
            screens.text_page(self._book.sections[find_section(self._book, key)]).show()
        elif typed in ("s", "skip"):
            return "skipped", ""
        elif typed in ("n", "no"):
            return "dismissed", question.dismissed()
        elif typed not in ("", "y", "yes"):
            return "typed", question.answered(self._book, typed)
        elif question.guess.lines:
            return "accepted", question.accepted()
        else:
            raise GamebookError("there is no guess to accept; ? lists what you can type")
        return "", ""

    def _complete_names(self) -> None:
        with suppress(ImportError):
            import readline

            readline.set_completer_delims(" ,;:|()")
            readline.set_completer(lambda typed, number: [*self._completions(typed), None][number])
            readline.parse_and_bind("bind ^I rl_complete" if "libedit" in (readline.__doc__ or "") else "tab: complete")

    def _completions(self, typed: str) -> list[str]:
        """A name of several words is completed with _ for its spaces, so that it needs no quotes."""
        if not self._names:
            book = self._book
            guessed = (name for guess in guesses(book) for name in guess.gains + guess.asks)
            names = {*flags_of(book), *(counter.name for counter in book.counters), *guessed}
            spelt = (name.replace(" ", "_") if name.replace(" ", "_").isidentifier() else name for name in names)
            self._names = sorted({*map(name_text, spelt), *_KEYWORDS})
        return [name for name in self._names if fold(name).lstrip('"').startswith(fold(typed).lstrip('"'))]


def _checked(book: Book, lines: str) -> Book:
    """The book with the lines laid over it. Raises if one is faulty, or matches nothing."""
    try:
        changed = with_lines(book, lines, "answer") if lines else book
    except GamebookError as error:
        raise GamebookError(*(replace(problem, file="", line=0) for problem in error.problems)) from None
    if stale := changed.stale[len(book.stale) :]:
        raise GamebookError(stale[0].message)
    return changed
