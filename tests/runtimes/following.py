"""Follows a play of an ink story through our own program, with every fall of the dice and every unknown."""

import re
from pathlib import Path

from gamebook.api.compiling import compile_book
from gamebook.model import statements as s
from gamebook.rules.steps import Begin, Decide, Stop

_MOST_STATES = 200_000  # in one turn
_VARYING = re.compile(r"\{.*\}")


class TooManyWays(Exception):
    pass


class Follower:
    """A turn is as inkjs.js gives it. Spaces in its text do not count, and a printed value may be any text."""

    def __init__(self, book):
        self.book = book
        compiled = compile_book(book).with_prose
        self.machine, self.steps = compiled.machine, compiled.program.steps

    def place(self, step, choice):
        file = choice.origin or self.book.sections[step.section].file
        return f"{Path(file).name}:{choice.line}"

    def offers(self, state):
        """The place of each choice that is open, with the state that it leads to."""
        step = self.steps[state[0]]
        moves = self.machine.moves(*state) if isinstance(step, Decide) else ()
        return [(self.place(step, step.options[move[0]].source), move[1:]) for move in moves]

    def fault(self, play):
        """How the play differs from all of ours, or "" if one of ours is the same."""
        first = self.machine.first
        states = {(first.step, first.flags, first.counters)}
        for number, turn in enumerate(play, 1):
            if turn["stop"] == "endless":
                break
            halts = self._halts(states, "".join(turn["text"].split()))
            if any(self._is_cut(state) for state, _ in halts):
                break
            ours = {state: sorted(place for place, _ in self.offers(state)) for state, _ in halts}
            alike = {state for state, _ in halts if ours[state] == sorted(turn["offers"]) and self._stops(state, turn)}
            if not alike:
                return f"turn {number}: inkjs has {turn['offers'] or turn['stop']}, and we have {[*ours.values()][:2]}"
            if not (alike := {state for state, has_text in halts if has_text and state in alike}):
                return f"turn {number}: we do not print {turn['text'][:200]!r}"
            picked = turn["offers"][turn["pick"]] if "pick" in turn else None
            states = {after for state in alike for place, after in self.offers(state) if place == picked}
        return ""

    def _is_cut(self, state):
        return getattr(self.steps[state[0]], "label", "") == "not known from here on"

    def _stops(self, state, turn):
        step = self.steps[state[0]]
        return not isinstance(step, Stop) or (step.outcome != "stuck") == (turn["stop"] == "end")

    def _halts(self, states, text):
        """Each state at the next choice or stop, with whether the way there can print just this text."""
        pending = [(state, frozenset([0])) for state in states]
        seen, found = set(pending), set()
        while pending:
            state, ends = pending.pop()
            step = self.steps[state[0]]
            if isinstance(step, Stop) or (isinstance(step, Decide) and step.kind == "choice"):
                found.add((state, len(text) in ends))
                continue
            if isinstance(step, Begin) and isinstance(step.source, s.Say):
                ends = _after(text, ends, "".join(step.source.text.split()))
            for move in self.machine.moves(*state):
                if (after := (self.machine.canonical(*move[1:]), ends)) not in seen:
                    seen.add(after)
                    pending.append(after)
            if len(seen) > _MOST_STATES:
                raise TooManyWays
        return found


def _after(text, ends, said):
    """Where in the text we may be after saying this, from each of these places."""
    for at, words in enumerate(_VARYING.split(said)):
        starts = range(min(ends), len(text) + 1) if at and ends else ends
        ends = frozenset(start + len(words) for start in starts if text.startswith(words, start))
    return ends
