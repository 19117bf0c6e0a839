"""What an ending is called, in a story that gives it no name."""

import re
from collections import Counter
from pathlib import PurePath

from gamebook.formats.draft import DraftSection
from gamebook.formats.script.flow import tree as f

_LONGEST = 50
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])[\"'”’]* (?=\W*[A-Z])")


def last_words(lines: list[f.FlowLine]) -> str:
    """The last sentence that a play of these lines can print before it runs off their end."""
    for line in reversed(lines):
        inside = list(f.flow_lines([line]))
        texts = [own.text for own in inside if isinstance(own, f.Printing) and re.search(r"\w", own.text)]
        if texts and not any(isinstance(own, f.Divert | f.Halt) for own in inside):
            text = re.sub(r"</?[a-z]+>", "", texts[-1])
            return _tail(_SENTENCE_BREAK.split(text)[-1].strip('"“” '))
    return ""


def _tail(sentence: str) -> str:
    return sentence if len(sentence) <= _LONGEST else "…" + sentence[-_LONGEST:].split(" ", 1)[-1]


class EndingLabels:
    """An ending is called by its last words. Its line stands in for them, or tells apart two that have the same."""

    def __init__(self, story: f.FlowStory) -> None:
        halts = (line for knot in story.knots for line in knot.lines() if isinstance(line, f.Halt))
        self._uses = Counter((knot, words) for knot, words, _ in {(own.knot, own.words, own.at.line) for own in halts})

    def label(self, halt: f.Halt, section: DraftSection) -> str:
        """It begins with its knot, if that runs as a part of another section."""
        line = f"line {halt.at.line}" + f" of {PurePath(halt.at.file).name}" * (halt.at.file != section.file)
        words = halt.words and halt.words + f" ({line})" * (self._uses[halt.knot, halt.words] > 1)
        return f"{halt.knot}: " * (halt.knot not in ("", section.id)) + (words or line)
