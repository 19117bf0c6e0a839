"""The .gamebook files of gamebookformat. Their tags mean what they do in the HTML player that it builds."""

from gamebook.formats.draft import Draft, DraftSection
from gamebook.formats.gamebookformat.play import Playing
from gamebook.formats.gamebookformat.sheet import TagSheet
from gamebook.formats.gamebookformat.syntax import parse
from gamebook.formats.source import Source
from gamebook.model.book import Book
from gamebook.model.wording import listed


def read(source: Source) -> Book:
    written = parse(source)
    settings, sections, notes = written.settings, written.sections, []
    text = "\n\n".join(f"{part.name}\n{part.text}".strip() for part in written.introductions)
    draft = Draft(source.file, settings.get("title", ""), settings.get("author", ""), text)
    sheet = TagSheet(written)
    sheet.declare(draft)
    setup = DraftSection("the introduction")
    opening = [tag for part in written.introductions for tag in part.tags if not tag.is_link]
    Playing(sheet, setup, is_setup=True).run(opening)
    draft.setup.add(*setup.statements)
    missing = [tag for part in sections.values() for tag in part.tags if tag.is_link and tag.name not in sections]
    if missing and settings.get("missingto") in sections:
        notes.append(f"by missingto, links to {listed(dict.fromkeys(tag.name for tag in missing))} lead elsewhere")
        for tag in missing:
            tag.name = settings["missingto"]
    for part in sections.values():
        Playing(sheet, draft.section(part.name, "", part.text, part.line)).run(part.tags)
    draft.start = next((part.name for part in sections.values() if part.number == "1"), None)
    if draft.start is None:
        draft.start = "start" if "start" in sections else next(iter(sections))
        notes.append(f"no section is numbered 1, so the start is taken to be {draft.start}; --start names another")
    if written.left_out:
        notes.append(f"left out, being only for outputs other than HTML: {listed(written.left_out)}")
    return draft.imported("gamebookformat", *notes)
