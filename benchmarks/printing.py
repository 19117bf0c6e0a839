"""Small PDFs, written by hand so that the place of every word is known."""

from typing import NamedTuple

_HEIGHT = 842


class Print(NamedTuple):
    """Words in Helvetica. `top` is how far down an A4 page their baseline is, in points."""

    text: str
    left: float
    top: float
    size: float = 10
    bold: bool = False


def pdf_file(pages: list[list[Print]]) -> bytes:
    return pdf_of([b"\n".join(map(drawing, page)) for page in pages])


def drawing(words: Print) -> bytes:
    text = words.text.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
    return f"BT /F{words.bold:d} {words.size} Tf {words.left} {_HEIGHT - words.top} Td ({text}) Tj ET".encode("cp1252")


def pdf_of(contents: list[bytes], trailer: str = "", filters: str = "") -> bytes:
    """A page for each content stream, which has been packed with `filters`."""
    fonts = "".join(
        f"/F{number} << /Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding /WinAnsiEncoding >> "
        for number, name in enumerate(("Helvetica", "Helvetica-Bold"))
    )
    kids = " ".join(f"{4 + 2 * page} 0 R" for page in range(len(contents)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(contents)} /Kids [{kids}] /MediaBox [0 0 595 {_HEIGHT}] >>".encode(),
        f"<< /Font << {fonts}>> >>".encode(),
    ]
    for content in contents:
        objects.append(b"<< /Type /Page /Parent 2 0 R /Resources 3 0 R /Contents %d 0 R >>" % (len(objects) + 2))
        named = f"/Filter [{filters}] ".encode() * bool(filters)
        objects.append(b"<< /Length %d %b>>\nstream\n%b\nendstream" % (len(content), named, content))
    data, table = bytearray(b"%PDF-1.4\n"), [f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"]
    for number, body in enumerate(objects, 1):
        table.append(f"{len(data):010} 00000 n \n")
        data += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    table.append(f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {trailer}>>\nstartxref\n{len(data)}\n%%EOF\n")
    return bytes(data) + "".join(table).encode()
