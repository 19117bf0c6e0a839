"""The screens of `annotate`."""

from gamebook.analyses.annotate import Standing
from gamebook.analyses.annotate.questions import OpenQuestion
from gamebook.formats.guesses.guess import quote_in
from gamebook.model.book import Section
from gamebook.model.wording import counted
from gamebook.render.terminal.page import Page, styled

_AROUND = 200  # characters of prose that are shown on each side of the sentence
_HELP = (
    ("Enter", "accept the guess"),
    ("gain rope", "any line of an overlay; part several with |. Tab completes names"),
    ("if rope", "the condition that the sentence asks about"),
    ("n", "no rule is here"),
    ("s", "skip it for now"),
    ("t, t 12", "show this section's text, or another's"),
    ("q", "stop; every answer is saved already"),
)


def help_page() -> Page:
    return Page().table(["", ""], _HELP, indent=2)


def question_page(question: OpenQuestion, section: Section | None) -> Page:
    guess = question.guess
    page = Page().line().heading(f"Section {guess.section}" if section else "The whole book")
    prose, words = " ".join(section.text.split()) if section else "", guess.sentence.rstrip("…")
    if words not in prose and quote_in(words) in prose:  # a todo, which gives its reason first
        page.text(styled(words.partition(": ")[0], "yellow"), indent=2)
        words = quote_in(words)
    before, found, after = prose.partition(words)
    before = before if len(before) <= _AROUND else "…" + before[-_AROUND:].partition(" ")[2]
    after = after if len(after) <= _AROUND else after[:_AROUND].rpartition(" ")[0] + "…"
    page.text(
        styled(before + "\n" * bool(before and not found), "dim"), styled(words, "bold"), styled(after, "dim"), indent=2
    )
    for line in guess.lines:
        page.text(styled("guess: ", "dim"), styled(line, "green"), indent=2)
    if question.line:
        page.text(
            styled("Type its sections, or n for none" + f"; {question.hint}" * bool(question.hint), "dim"), indent=2
        )
    elif not guess.lines:
        wanted = "the condition (if …)" if guess.slots else "what it does"
        page.text(styled(f"No guess: type {wanted}, or n if it is no rule", "dim"), indent=2)
    return page


def text_page(section: Section) -> Page:
    return Page().heading(f"Section {section.id}").text(section.text or "It has no prose.", indent=2)


def verdict(standing: Standing) -> str:
    left = counted(standing.open, "open question")
    if standing.length is None:
        if standing.settled:
            return "It is settled that no play wins: no play meets anything that is still open."
        return f"No win is known yet, with {left}."
    size = counted(standing.length, "section")
    if standing.settled:
        rest = f" No answer to the {left} can shorten it, though the odds may hang on them." * bool(standing.open)
        return f"The shortest win is settled: it takes {size}, and is sure.{rest}"
    if standing.sure:
        return f"A sure win takes {size}. It is not yet settled that none is shorter, with {left}."
    return f"The best win so far takes {size}, and is not yet sure, with {left}."
