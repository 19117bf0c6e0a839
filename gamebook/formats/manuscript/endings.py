"""How a section with no way out ends. Only its last words count, and only if they are said outright."""

from gamebook.formats.manuscript import wording as w
from gamebook.formats.manuscript.words import Words

IN_DOUBT = "in doubt"


def outcome_of(sentences: list[str]) -> str:
    """`death`, `win`, `end`, `IN_DOUBT` if it reads as both a win and a death, or "" if it reads as no ending."""
    last = sentences[-3:]
    deaths = [text for text in last if outright(w.DEATH, text)]
    win = any(outright(w.WIN, text) for text in last)
    # "Your adventure is over" is said to a winner too.
    only_over = all(w.OVER.search(text) for text in deaths)
    if deaths and (win or (only_over and any(outright(w.TRIUMPH, text) for text in sentences[-5:]))):
        return IN_DOUBT
    if deaths or win:
        return "death" if deaths else "win"
    return "end" if any(map(w.FAILURE.search, last[-2:])) or any(map(w.THE_END.fullmatch, last[-1:])) else ""


def outright(words: Words, sentence: str) -> bool:
    found = words.search(sentence)
    return bool(found and not (w.HEDGE.search(sentence, 0, found.end()) or w.IF.search(sentence) or "?" in sentence))
