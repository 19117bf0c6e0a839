"""The links whose conditions are not read, and the words that each `unknown` quotes."""

from gamebook.formats.manuscript import things
from gamebook.formats.manuscript import wording as w
from gamebook.formats.manuscript.passages import ManuscriptPassage, ManuscriptSentence, shortened
from gamebook.formats.manuscript.phrases import Mention
from gamebook.model import expressions as e

_NEAR = 250  # how many characters after a condition its link can be
_OPENING = 12  # how many characters can come before a condition that opens its sentence


class LinkConditions:
    """Is given a section's sentences in order, each without the words that have become rules."""

    def __init__(self, passage: ManuscriptPassage) -> None:
        self.passage = passage
        self.found: dict[Mention, e.Expr] = {}
        self.needs: dict[Mention, e.Expr] = {}  # of ways that use a thing, and which its owner may still decline
        self._thrown = False  # dice that were not made a rule decide the way on
        self._compelling: e.Expr | None = None  # a reader who meets this reads no further
        self._menu = ""  # the words that open a list of things to use
        self._question = ""  # the sentence before, if it asks about a fact

    def throw(self, sentence: ManuscriptSentence) -> bool:
        """Takes a roll or a test to choose among the links that follow it, if there are several."""
        decides = len(self.passage.links_in(sentence.start, len(self.passage.text))) > 1
        self._thrown |= decides
        return decides

    def read(self, sentence: ManuscriptSentence, text: str) -> None:
        links = self.passage.links_in(sentence.start, sentence.end)
        self._mark(sentence, text, links)
        self._mark_needs(sentence, text, links)

    def _mark_needs(self, sentence: ManuscriptSentence, text: str, links: list[Mention]) -> None:
        """Marks the links that need a thing or a fact, though no "if you have" says so."""
        lead = things.MENU.search(text)
        self._menu = text[: lead.end()].strip() if lead else self._menu
        for link in links:
            if link in self.found:
                continue
            label = self.passage.label(link)
            if self._question and (things.YES.search(label) or (label and self._question.startswith(label))):
                self.found[link] = e.Unknown(self._question)
            elif things.USING.search(label) or things.HOLDING.search(label):
                self.needs[link] = e.Unknown(label)
            elif self._menu and things.THING.search(thing := label.rpartition(":")[2].strip()):
                self.needs[link] = e.Unknown(shortened(f"{' '.join(self._menu.split())} {thing}"))
        self._question = shortened(sentence.text) if things.OF_FACT.search(sentence.text) and not links else ""

    def _mark(self, sentence: ManuscriptSentence, text: str, links: list[Mention]) -> None:
        if not links:
            return
        willing = w.WILLING.search(text)
        asks = w.CONDITION.search(text) or w.LUCKY.search(text) or w.UNLUCKY.search(text)
        forbidden = any(w.FORBIDDEN.search(self.passage.text[max(link.start - 12, 0) : link.start]) for link in links)
        # "If you have the key, turn to 3. Turn to 2." says "otherwise" without the word.
        is_rest = self.found and (w.OTHERWISE.search(text) or w.LACKING.search(text) or self._is_bare(sentence, links))
        declines = len(links) == 1 and w.DECLINING.search(text)
        if ((asks or is_rest) and not declines) or forbidden or (self._thrown and not willing):
            unknown = e.Unknown(shortened(sentence.text))
            self.found |= dict.fromkeys(links, unknown)
            if w.AT_ONCE.search(text) and not willing:
                self._compelling = unknown
        elif self._compelling:
            self.found |= dict.fromkeys(links, ~self._compelling)

    def is_loose(self, sentence: ManuscriptSentence, text: str, has_fight: bool) -> bool:
        """Whether it has no link, and opens with a condition that is not just that of the next link, which it marks."""
        passage, condition = self.passage, w.CONDITION.search(text)
        if not condition or len(text[: condition.start()].strip()) >= _OPENING:
            return False
        if passage.links_in(sentence.start, sentence.end):
            return False
        near = passage.links_in(sentence.end, sentence.end + _NEAR)
        if not near:
            return has_fight
        is_question = sentence.text.endswith("?")
        if is_question or (len(passage.links) > 1 and not w.IF.search(passage.sentence_at(near[0].start).text)):
            self.found[near[0]] = e.Unknown(shortened(sentence.text))
            return has_fight and not is_question
        return True

    def otherwise(self, choices: list[Mention]) -> Mention | None:
        """The second of two links, if it is for just those who cannot take the first."""
        if len(choices) != 2 or not all(link in self.found for link in choices):
            return None
        label = self.passage.label(choices[1])
        lacks = w.OTHERWISE.search(f"{label},") or w.LACKING.search(f"{label},")
        may_decline = w.WILLING.search(self.passage.sentence_at(choices[0].start).text)
        return choices[1] if lacks and lacks.span() == (0, len(label)) and not may_decline else None

    def _is_bare(self, sentence: ManuscriptSentence, links: list[Mention]) -> bool:
        text = self.passage.text
        return not (text[sentence.start : links[0].start] + text[links[0].end : sentence.end]).strip(" .\n")
