"""A box that the reader ticks, so as to know on coming back that they have been here. It is a flag."""

from dataclasses import dataclass

from gamebook.formats.manuscript import wording as w
from gamebook.formats.manuscript.passages import ManuscriptPassage, ManuscriptSentence
from gamebook.formats.manuscript.phrases import Mention
from gamebook.formats.manuscript.words import Words

_BOX = r"(?:the|this) (?:above )?box(?: above)?"
_IS_TICKED = Words(
    rf"^if (?:{_BOX} (?:is|has been) (?:already )?(?:ticked|checked|marked)|there is a (?:tick|check) in {_BOX})"
    r"(?:, you have [a-z ]+)?[,.]? *(?:(?:turn|go) to \w+(?: now| immediately| at once)?\.)?$"
)
_TICK = w.any_of(rf"(?:tick|check|mark|put a tick in) (?:{_BOX}|it(?= now))")
_OPENING = Words(r"^(?:(?:if not|otherwise|if (?:it is|it's|the box is) (?:empty|not ticked)),? )?$")


@dataclass(frozen=True)
class TickBox:
    """`again` is the way for one who finds it ticked. It is ticked on each of the `ticking` ways."""

    again: Mention
    ticking: list[Mention]
    sentences: list[ManuscriptSentence]


def tick_box(passage: ManuscriptPassage) -> TickBox | None:
    """Only if the section opens by asking about its box, and says plainly when to tick it."""
    sentences = [sentence for sentence in passage.sentences if sentence.text]
    if len(passage.links) < 2 or not _IS_TICKED.search(sentences[0].text):
        return None
    again, *others = passage.links
    asking = [sentence for sentence in sentences if sentence.start < again.end]
    ticks = [(sentence, found) for sentence in sentences if (found := _TICK.search(sentence.text))]
    if len(asking) > 2 or len(ticks) != 1:
        return None
    sentence, found = ticks[0]
    if _OPENING.search(sentence.text[: found.start()]) and not passage.links_in(again.end, sentence.start):
        return TickBox(again, others, [*asking, sentence])
    own = passage.links_in(sentence.start, sentence.end)
    return TickBox(again, own, asking) if len(own) == 1 else None
