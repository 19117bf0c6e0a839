"""Whether a book gives its links as bare numbers: "open the red door (2)"."""

from collections.abc import Collection

from gamebook.formats.manuscript.phrases import BARE_FORMS, BareForm, Phrases


def bare_forms(texts: list[str], sections: Collection[str], linked: set[str]) -> list[BareForm]:
    """The forms that lead to enough sections which are not `linked` in any plainer way.

    One number in brackets may be a price or a clue, so only the habit of the whole book makes it a link.
    """
    forms, orphans = [], set(sections) - linked - {"1"}
    for form in BARE_FORMS:
        phrases = Phrases(bare=[form], sections=sections)
        reached = orphans & {link.target for text in texts for link in phrases.bare_links(text)}
        if len(reached) >= max(form.least, form.share * len(sections)):
            forms.append(form)
    return forms
