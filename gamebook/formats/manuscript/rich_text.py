"""RTF, as the plain text that striprtf finds in it."""

import re

from striprtf.striprtf import rtf_to_text

from gamebook.formats.manuscript.lines import Manuscript, Typist
from gamebook.formats.source import Source

_NOT_UTF8 = re.compile("[\udc80-\udcff]")
# What striprtf does not tell from the running text, or drops.
_LIMITS = {
    r"\\(?:v|deleted|strike|striked1)(?![a-z0])": "hidden, deleted or struck-out text was read with the rest",
    r"\\footnote\b": "left out its footnotes",
    r"\\(?:shptxt|dptxbxtext)\b": "left out its text boxes",
}


def rtf_manuscript(source: Source) -> Manuscript:
    markup = source.data.decode("utf-8-sig", "surrogateescape").strip(" \t\r\n\0")
    if not markup.startswith("{\\rtf"):
        raise source.error("this is not an RTF document: it does not begin as one does")
    damaged = source.error("the file is cut off or damaged", fix="save or download it again")
    bare = re.sub(r"\\.", "", markup)
    if bare.count("{") > bare.count("}") and "\\bin" not in markup:
        raise damaged
    if _NOT_UTF8.search(markup):  # escaped, so that the file's own code page applies
        markup = re.sub("[\x80-\xff]", lambda byte: f"\\'{ord(byte[0]):02x}", source.data.decode("latin-1"))
    markup = re.sub(r"\\(?:nest)?cell\b", r"\\tab", markup).replace("HYPERLINK", "")  # or addresses join the text
    try:
        text = rtf_to_text(markup, errors="replace")  # type: ignore[no-untyped-call]
    except (ValueError, LookupError, TypeError, OverflowError):
        raise damaged from None
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "").replace("\xad", "")
    typist = Typist()
    for paragraph in text.split("\n"):
        typist.write(paragraph)
        typist.end_paragraph()
    notes = (f"{note}; a .docx of it would be read better" for sign, note in _LIMITS.items() if re.search(sign, markup))
    return Manuscript(typist.lines, notes=tuple(notes))
