"""Word files and PDFs, as a teacher would hand them in."""

import io

import docx
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def word(*paragraphs, then=None):
    document = docx.Document()
    for text in paragraphs:
        document.add_paragraph(text)
    if then:
        then(document)
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def pdf(*pages, password=None):
    """Each page is lines of ASCII. An empty one is like a scan."""

    def names(**values):
        return DictionaryObject(
            {NameObject(f"/{k}"): NameObject(v) if isinstance(v, str) else v for k, v in values.items()}
        )

    writer = PdfWriter()
    for text in pages:
        page, stream = writer.add_blank_page(600, 800), DecodedStreamObject()
        lines = "".join(f"({line}) Tj 0 -14 Td " for line in text.splitlines())
        stream.set_data(f"BT /F 12 Tf 50 750 Td {lines} ET".encode())
        page.replace_contents(stream)
        page[NameObject("/Resources")] = names(
            Font=names(F=names(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica"))
        )
    if password:
        writer.encrypt(password)
    writer.write(saved := io.BytesIO())
    return saved.getvalue()
