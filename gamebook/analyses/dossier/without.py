"""What becomes of a reader who can never have an item."""

from gamebook.analyses.dossier.contents import Without
from gamebook.analyses.mentions import mentions
from gamebook.analyses.walkthrough import sections_of
from gamebook.engine.finder import Finder
from gamebook.engine.goals import without
from gamebook.model.book import Book
from gamebook.rules.lowering import lower


def doing_without(book: Book) -> dict[str, Without]:
    from gamebook.analyses.necessity import uses

    program = lower(book)
    finder = Finder(program)
    best = finder.find(finder.shortest(finder.wins))
    if not best.play:
        return {}
    length = len(sections_of(program, best.play))
    used = {bit for _, bit in uses(finder, best.play, sum(program.flags.values()))}
    answers = {}
    for name in mentions(book):
        answers[name] = Without("same", "The shortest win does without it.")
        if program.flags[name] in used:
            poor = Finder(without(program, name))
            found = poor.find(poor.shortest(poor.wins))
            if not found.play:
                answers[name] = Without("no win", "You cannot win without it.")
            elif len(path := sections_of(program, found.play)) > length:
                answers[name] = Without("longer", f"Without it, the shortest win has {len(path)} sections.", path)
    return answers
