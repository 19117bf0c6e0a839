"""The values that decide where a play can go, as against what it reads on the way."""

from collections import defaultdict

from gamebook.formats.script import tree as t
from gamebook.formats.script import values as v
from gamebook.formats.script.survey import owners
from gamebook.formats.script.walking import names_read, values_of
from gamebook.support.graphs import distances


def steering_values(story: t.ScriptStory) -> list[v.Value]:
    """Those on which an offer, a jump or an include depends, directly or through the variables that it reads."""
    sources: dict[str, list[v.Value]] = defaultdict(list)
    runs = (story.setup, story.header, story.footer, story.menu, *(passage.lines for passage in story.passages))
    pending: list[tuple[t.Line, tuple[v.Value, ...]]] = [(line, ()) for lines in runs for line in lines]
    while pending:
        line, around = pending.pop()
        values = (*around, *values_of(line))
        if isinstance(line, t.When):
            pending += [(inner, values) for inner in (*line.then, *line.otherwise)]
        elif isinstance(line, t.Put | t.Ask):
            sources[line.name] += values
        elif isinstance(line, t.UnreadCode):
            for name in (*line.writes, *[""] * bool(line.targets or line.leads_anywhere)):
                sources[name] += (*values, v.UnreadValue(line.words))
        elif not isinstance(line, t.Show | t.Malformed):
            sources[""] += values
            pending += [(inner, ()) for inner in line.lines] if isinstance(line, t.Offer) else []

    def behind(name: str) -> list[str]:
        return [own for read in names_read(*sources[name]) for own in (read, *owners(read), "*")]

    return [value for name in distances([""], behind) for value in sources[name]]
