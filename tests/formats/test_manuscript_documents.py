"""OpenDocument, RTF, and a folder with a file for each section."""

import pytest

import gamebook
from benchmarks.samples import manuscript as samples
from gamebook.support.files import check_output


def loaded(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    return gamebook.load(tmp_path / name)


def links(book):
    return {id: [choice.target for choice in section.choices] for id, section in book.sections.items()}


def folder(tmp_path, files):
    for name, content in files.items():
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return gamebook.load(tmp_path)


@pytest.mark.parametrize("kind", ["odt", "rtf", "pdf"])
def test_the_same_book_as_in_plain_text(tmp_path, kind):
    book, plain = (loaded(tmp_path, f"a.{own}", samples.SAMPLES[own](40)) for own in (kind, "txt"))
    assert links(book) == links(plain)
    assert [own.statements for own in book.sections.values()] == [own.statements for own in plain.sections.values()]
    assert [own.text.split() for own in book.sections.values()] == [own.text.split() for own in plain.sections.values()]


def test_odt_numbers_its_lists_and_follows_its_references(tmp_path):
    style = '<text:list-style style:name="L"><text:list-level-style-number text:level="1" style:num-format="1"/>'
    item = '<text:list text:style-name="L" text:continue-numbering="true"><text:list-item><text:p>{}</text:p>'
    item += "</text:list-item></text:list>"
    body = (
        item.format("Dark") + '<text:p>Try <text:bookmark-ref text:ref-name="b">the door</text:bookmark-ref>.</text:p>'
    )
    body += (
        item.format("Damp") + "<text:p>Turn<text:s/>to 1.</text:p>" + item.format('<text:bookmark text:name="b"/>Out')
    )
    book = loaded(tmp_path, "a.odt", samples.odt_file(body, style + "</text:list-style>"))
    assert links(book) == {"1": ["3"], "2": ["1"], "3": []}


def test_odt_leaves_out_what_is_no_part_of_the_text(tmp_path):
    styles = """<style:style style:name="gone"><style:text-properties text:display="none"/></style:style>
    <style:style style:name="child" style:parent-style-name="gone"/>
    <style:style style:name="cut"><style:text-properties style:text-line-through-style="solid"/></style:style>"""
    body = """<text:tracked-changes><text:p>Turn to 9.</text:p></text:tracked-changes><text:h>1</text:h>
    <text:p>Turn to 2<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>Or turn to 8.</text:p>
    </text:note-body></text:note>. <text:span text:style-name="cut">Turn to 7.</text:span></text:p>
    <text:p text:style-name="child">Turn to 6.</text:p><text:h>2</text:h><text:p>You have won.</text:p>"""
    book = loaded(tmp_path, "a.odt", samples.odt_file(body, styles))
    assert links(book) == {"1": ["2"], "2": []}
    assert {"left out a footnote in 1 place", "left out struck-out text in 1 place"} <= set(book.notes)


def test_rtf_keeps_its_letters_and_says_what_it_cannot_tell(tmp_path):
    text = (
        rb"{\rtf1\ansi\ansicpg1251 1\par \'e4" + b"\xe0" + rb" \u-10179?\u-8704?{\footnote 9} Turn to 2.\par 2\par End}"
    )
    book = loaded(tmp_path, "a.doc", text)
    assert book.sections["1"].text == "да 😀 Turn to 2."
    assert book.notes[-1].startswith("left out its footnotes")


def test_rtf_that_a_script_wrote_in_utf8(tmp_path):
    book = loaded(tmp_path, "a.rtf", r"{\rtf1\ansi 1\par Café. Turn to 2.\par 2\par End}".encode())
    assert book.sections["1"].text == "Café. Turn to 2."


def test_a_folder_of_sections_in_any_kind_of_file(tmp_path):
    files = {
        "1.txt": "1\n\nTurn to 2, or turn to 11.",
        "002 The cave.md": "# Dark\n\n3 rats flee.\n\nTake [the stair](sect10.md).",
        "sect10.md": "Turn to 11.",
        "11.html": '<p>Try <a href="12.docx">the door</a>.</p>',
        "12.docx": samples.word_file("<w:p><w:r><w:t>You have won.</w:t></w:r></w:p>"),
        "notes.txt": "Turn to 99.",
    }
    book = folder(tmp_path, files)
    assert links(book) == {"1": ["2", "11"], "2": ["10"], "10": ["11"], "11": ["12"], "12": []}
    assert book.sections["1"].text == "Turn to 2, or turn to 11."
    assert "left out, not being the file of a section: notes.txt" in book.notes
    with pytest.raises(gamebook.GamebookError, match="the book being read"):
        check_output(tmp_path / "1.txt", book.files, [".txt"])


def test_a_finding_in_a_folder_gives_the_file_and_line(tmp_path):
    book = folder(tmp_path, {"1.txt": "Turn to 2.", "2.txt": "Dark.\n\nTurn to 7."})
    finding = gamebook.check(book).findings[0]
    assert (finding.file, finding.line) == (str(tmp_path / "2.txt"), 3)


def test_two_files_for_one_section_are_refused(tmp_path):
    with pytest.raises(gamebook.GamebookError, match=r"both 01\.md and 1\.txt are section 1"):
        folder(tmp_path, {"1.txt": "Turn to 2.", "01.md": "Turn to 2."})
