"""What a person types at a prompt, or a pipe sends in their place."""

import io
import sys

import click

from gamebook.render.terminal.page import Page


class Answers:
    """Standard input, a line at a time. `line` is the number of the last that a pipe sent."""

    def __init__(self) -> None:
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(errors="replace")
        self.are_typed = sys.stdin is not None and sys.stdin.isatty()
        self.line = 0

    def read(self) -> str | None:
        """None at the end of the input. A pipe's answer is shown as if it had been typed."""
        sys.stdout.flush()
        if self.are_typed:
            try:
                return input("> ").strip()
            except EOFError:
                click.echo()
                return None
        if not (text := sys.stdin.readline() if sys.stdin else ""):
            return None
        self.line += 1
        Page().line(f"> {text.strip()}").show()
        return text.strip()
