"""The to and fro of `play`: show the session, read an answer from a person or a pipe, and pass it on."""

import io
import sys
from contextlib import ExitStack, redirect_stdout, suppress

import click

from gamebook.analyses.play.menu import COMMANDS
from gamebook.analyses.play.session import Session
from gamebook.cli.answers import Answers
from gamebook.render.terminal import play as screens
from gamebook.render.terminal.page import Page
from gamebook.render.terminal.story import tell
from gamebook.support.errors import GamebookError, Problem
from gamebook.support.files import STDIN


def converse(session: Session, as_json: bool) -> None:
    """With `as_json`, a person sees the play on standard error, and a pipe sees none of it."""
    with ExitStack() as stack:
        if session.book.file == STDIN:
            _turn_to_keyboard(stack)
        answers = Answers()
        if as_json:
            stack.enter_context(redirect_stdout(sys.stderr if answers.are_typed else io.StringIO()))
        if answers.are_typed and sys.stdout.isatty() and not as_json:
            with suppress(ImportError):
                import readline  # noqa: F401 (it gives `input` its arrow keys)
        screens.opening_page(session.book, session.seed, session.wants_hints, session.caveats).show()
        try:
            _Dialogue(session, answers).hold()
        except (GamebookError, KeyboardInterrupt):
            click.echo()
            _part(session)
            raise
        _part(session)


def _part(session: Session) -> None:
    screens.parting_page(session.section, session.outcome is not None, session.seed).show()
    sys.stdout.flush()


def _turn_to_keyboard(stack: ExitStack) -> None:
    with suppress(OSError):
        if sys.stdout.isatty():
            stack.callback(setattr, sys, "stdin", sys.stdin)
            sys.stdin = stack.enter_context(open("CON" if sys.platform == "win32" else "/dev/tty"))  # noqa: SIM115
            return
    message = "the book came from standard input, and there is no terminal to take your answers from"
    raise GamebookError(Problem(message, STDIN, fix="save the book to a file, and play that"))


class _Dialogue:
    def __init__(self, session: Session, answers: Answers) -> None:
        self._session, self._answers = session, answers

    def hold(self) -> None:
        self._show()
        while (answer := self._answers.read()) is not None:
            command = COMMANDS.get(answer.casefold(), answer.casefold())
            if command == "quit" or not self._obey(command, answer):
                return

    def _obey(self, command: str, answer: str) -> bool:
        """False when the reader has done."""
        session, menu = self._session, self._session.menu()
        if command == "help":
            screens.help_page().show()
        elif command == "sheet":
            screens.add_sheet(Page().text("Your adventure sheet:", indent=2), session.sheet()).show()
        elif command == "undo":
            could = session.undo()
            where = f"section {session.section}" if session.section else "the start"
            screens.note_page(f"Undone. You are at {where}." if could else "There is nothing to undo.").show()
            if could:
                self._show()
        elif command == "fight" and menu.in_fight:
            session.fight_on()
            self._show()
        elif (offer := menu.find(answer)) and offer.is_open:
            session.take(offer)
            self._show()
        elif menu.kind == "action" and menu.default and not self._answers.are_typed:  # a script need not foresee it
            session.take(menu.default)
            self._show()
            return self._obey(command, answer)
        elif session.outcome and not (self._answers.are_typed and answer):
            if answer:
                click.echo(f"the play was over, so answers from line {self._answers.line} on were not used", err=True)
            return False
        elif self._answers.are_typed:
            screens.note_page(screens.refusal(menu, answer)).show()
        else:  # every later answer would go to the wrong question
            place = f"in section {session.section}, " * bool(session.section)
            raise GamebookError(Problem(place + screens.refusal(menu, answer), STDIN, self._answers.line))
        return True

    def _show(self) -> None:
        session = self._session
        tell(Page(), session.story).show()
        session.check()
        if session.outcome and not self._answers.are_typed:
            screens.add_sheet(Page(), session.sheet()).show()
            return
        had_hints = not session.no_hints
        with screens.solving(session.is_unsolved):
            chances = session.chances()
        if had_hints and session.no_hints:
            screens.note_page(f"Playing on without hints: {session.no_hints}").show()
        screens.menu_page(session.menu(), session.sheet(), chances).show()
