"""How a section with no way out ends. The translations, and a few English sections, mark no dead end."""

from gamebook.formats.aon.passage import AonPassage
from gamebook.formats.aon.wording import TURN_TO, any_of
from gamebook.formats.draft import DraftSection
from gamebook.model import statements as s

_OVER = r"(?:ends?|is over|are over|acaban?|terminan?|concluyen?|finalizan?|final|fin|acabado|terminado|concluido)"
_DEATH = any_of(
    rf"(?:your life|tu vida)\b[^.]{{0,80}}\b{_OVER}",
    rf"{_OVER}\b[^.]{{0,40}}\btu vida",
    r"with your life|you are dead|your doom|con tu vida|perdido (?:\w+ )?la vida|tu perdicion|mueres",
)
_FAILURE = any_of(
    rf"(?:your (?:mission|quest|adventure)|tu (?:mision|busqueda|aventura))\b[^.]{{0,40}}\b{_OVER}",
    r"you have failed|has? fracasado",
)


def read_ending(passage: AonPassage, section: DraftSection, is_last: bool) -> None:
    close = " ".join(sentence.plain for sentence in passage.prose[-2:])
    if passage.ways or passage.puzzles:
        for dead_end in passage.dead_ends:
            section.todo("a dead end beside the ways out is not played", dead_end.sourceline)
    elif passage.dead_ends:
        section.ending = s.Ending("death")
    elif is_last:
        section.ending = s.Ending("win")
    elif _DEATH.search(close):
        section.ending = s.Ending("death")
    else:
        section.ending = s.Ending("end")
        # A <choice> with no link is how the translations set off an ending.
        set_off = passage.prose and passage.prose[-1].block.tag == "choice" and not TURN_TO.search(close)
        if not set_off and not _FAILURE.search(close):
            section.todo(s.UNEXPLAINED_ENDING)
