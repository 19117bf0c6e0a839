"""How a section with no way out ends. The translations, and a few English sections, mark no dead end."""

from gamebook.formats.aon.passage import AonPassage, AonWay
from gamebook.formats.aon.wording import DEATH, FAILURE, TURN_TO
from gamebook.formats.draft import DraftSection
from gamebook.model import expressions as e
from gamebook.model import statements as s


def ending_beside(way: AonWay) -> s.If:
    """An ending that is printed among the choices."""
    is_death = way.element.tag == "deadend" or DEATH.search(way.unread)
    return s.If(way.condition or e.Unknown(way.quote), (s.Ending("death" if is_death else "end"),))


def read_ending(passage: AonPassage, section: DraftSection, is_last: bool) -> None:
    close = " ".join(sentence.plain for sentence in passage.prose[-2:])
    if passage.ways or passage.puzzles:
        for dead_end in passage.dead_ends:
            section.todo("a dead end beside the ways out is not played", dead_end.sourceline)
    elif passage.dead_ends:
        section.ending = s.Ending("death")
    elif is_last:
        section.ending = s.Ending("win")
    elif DEATH.search(close):
        section.ending = s.Ending("death")
    else:
        section.ending = s.Ending("end")
        # A <choice> with no link is how the translations set off an ending.
        set_off = passage.prose and passage.prose[-1].block.tag == "choice" and not TURN_TO.search(close)
        if not set_off and not FAILURE.search(close):
            section.todo(s.UNEXPLAINED_ENDING)
